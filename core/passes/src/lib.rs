//! Passes, rewriting, analyses and an interpreter for any isogloss dialect.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod conversion;
pub mod dot;
pub mod interpreter;
pub mod ssa;

mod manager;
pub mod rewrite;
mod transforms;

pub use manager::{
    Analysis, Observer, OptionValue, Options, Pass, PassInfo, PassRegistry, Pipeline, PipelineError, Report, Run,
    Stage, Statistic, Target,
};
pub use transforms::{Canonicalize, Cse, Inline, Inlining, Jump, Sccp, SymbolDce};

/// What the macros' output needs. No part of the API.
#[doc(hidden)]
pub mod __private {
    pub use inventory;
    pub use isogloss_ir::Verdict;

    pub use crate::manager::LinkedPass;
}
