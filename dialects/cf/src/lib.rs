//! MLIR's `cf` dialect for isogloss: branches between the blocks of a region.

#![forbid(unsafe_code)]

mod cases;
pub mod ops;

/// Branches between the blocks of a region, and assertions.
#[isogloss_ir::dialect("cf", ops(ops::Assert, ops::Br, ops::CondBr, ops::Switch))]
pub struct CfDialect;
