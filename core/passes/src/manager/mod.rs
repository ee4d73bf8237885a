//! Passes, and the pipelines that run them.

mod declare;
mod execute;
mod options;
mod pass;
mod pipeline;
mod registry;
mod run;
mod text;

pub use execute::{Observer, Report, Stage};
pub use options::{OptionValue, Options};
pub use pass::{Pass, Statistic, Target};
pub use pipeline::{Pipeline, PipelineError};
pub use registry::{LinkedPass, PassInfo, PassRegistry};
pub use run::{Analysis, Run};
