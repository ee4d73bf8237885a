//! MLIR's `scf` dialect for isogloss: conditionals and loops that hold their bodies as regions.

#![forbid(unsafe_code)]

pub mod ops;

use ops::{
    Condition, ExecuteRegion, For, Forall, If, InParallel, IndexSwitch, Parallel, Reduce, ReduceReturn, While, Yield,
};

/// Structured control flow: conditionals and loops that hold their bodies as regions.
#[isogloss_ir::dialect(
    "scf",
    ops(
        Condition,
        ExecuteRegion,
        For,
        Forall,
        If,
        InParallel,
        IndexSwitch,
        Parallel,
        Reduce,
        ReduceReturn,
        While,
        Yield
    )
)]
pub struct ScfDialect;
