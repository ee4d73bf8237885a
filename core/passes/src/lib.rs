//! Passes, rewriting, analyses and an interpreter for any isogloss dialect.
//!
//! | To | See |
//! |---|---|
//! | Run passes | [`Pipeline`], [`PassRegistry`] |
//! | Write a pass | [`pass!`], [`Run`], [`Analysis`] |
//! | Optimise any mix of dialects | [`optimize`], [`Optimize`] |
//! | Simplify any dialect | [`Canonicalize`], [`Cse`], [`Inline`], [`Sccp`], [`SimplifyCfg`], [`SymbolDce`] |
//! | Get values out of memory | [`Mem2Reg`], [`Sroa`], [`ForwardStores`], [`RemoveDeadStores`], [`memory`] |
//! | Move code out of loops | [`LoopInvariantCodeMotion`], [`LoopLike`], [`Speculatable`] |
//! | Write folds and patterns | [`rewrite`] |
//! | Lower one dialect to another | [`conversion`] |
//! | Ask about calls, loops, liveness or dataflow | [`analysis`] |
//! | Turn variables into values, and back | [`ssa`] |
//! | Run a program | [`interpreter`] |
//! | Draw control flow | [`dot`] |
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::{Pipeline, SymbolDce};
//!
//! let mut ir = Ir::parse(&Context::new(), r#"module @unused attributes {sym_visibility = "private"} {}"#)?;
//! Pipeline::new().with(SymbolDce::default()).run(&mut ir)?;
//! assert_eq!(ir.root().children().count(), 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod analysis;
pub mod conversion;
pub mod dot;
pub mod interpreter;
pub mod memory;
pub mod ssa;

mod linking;
mod loops;
mod manager;
mod repair;
pub mod rewrite;
mod transforms;

pub use linking::{LinkedSymbol, LinkedSymbolOp, Preemption, PreemptionOp};
pub use loops::{CarriedValue, InductionVariable, LoopBound, LoopLike, LoopLikeOp};
pub use manager::{
    Analysis, Observer, OptionValue, Options, Pass, PassInfo, PassRegistry, Pipeline, PipelineError, Report, Run,
    Stage, Statistic, Target, name_passes_in_panics,
};
pub use repair::Repair;
pub use transforms::{
    Canonicalize, Cse, ForwardStores, Inline, InlinedCopy, Inlining, InliningRules, Jump, LoopInvariantCodeMotion,
    Mem2Reg, Optimize, Preference, RemoveDeadStores, Sccp, SimplifyCfg, Speculatable, SpeculatableOp, Sroa, SymbolDce,
    optimize,
};

/// What the macros' output needs. No part of the API.
#[doc(hidden)]
pub mod __private {
    pub use inventory;
    pub use isogloss_ir::{Diagnostic, Op, Verdict};

    pub use crate::manager::LinkedPass;
}
