//! Passes, and the pipelines that run them.

mod blame;
mod declare;
mod execute;
mod options;
mod pass;
mod pipeline;
mod registry;
mod report;
mod run;
mod targets;
mod text;

pub use blame::name_passes_in_panics;
pub use options::{OptionValue, Options};
pub use pass::{Pass, Statistic, Target};
pub use pipeline::{Pipeline, PipelineError};
pub use registry::{LinkedPass, PassInfo, PassRegistry};
pub use report::{Observer, Report, Stage};
pub use run::{Analysis, Run};
