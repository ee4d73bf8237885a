//! MLIR's `cf` dialect for isogloss: branches between the blocks of a region.

#![forbid(unsafe_code)]

mod cases;
mod interpret;
pub mod ops;
mod passes;

/// Branches between the blocks of a region, and assertions.
#[isogloss_ir::dialect(
    "cf",
    ops(ops::Assert, ops::Br, ops::CondBr, ops::Switch),
    requires(isogloss_arith::ArithDialect),
    register = passes::register
)]
pub struct CfDialect;
