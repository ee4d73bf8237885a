//! MLIR's `scf` dialect for isogloss: conditionals and loops that hold their bodies as regions.

#![forbid(unsafe_code)]

mod interpret;
pub mod ops;
pub mod passes;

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
    ),
    requires(isogloss_arith::ArithDialect),
    register = passes::register
)]
pub struct ScfDialect;
