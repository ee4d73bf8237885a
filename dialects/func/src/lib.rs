//! MLIR's `func` dialect for isogloss: functions, calls and returns.

#![forbid(unsafe_code)]

mod interpret;
pub mod ops;
mod passes;
mod signature;

/// Functions, direct and indirect calls, and returns.
#[isogloss_ir::dialect(
    "func",
    ops(ops::Call, ops::CallIndirect, ops::Constant, ops::Func, ops::Return),
    register = passes::register
)]
pub struct FuncDialect;
