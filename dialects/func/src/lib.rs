//! MLIR's `func` dialect for isogloss: functions, calls and returns.
//!
//! ```
//! use isogloss_func::FuncDialect;
//! use isogloss_func::ops::{Call, Func, Return};
//! use isogloss_ir::types::FunctionType;
//! use isogloss_ir::{Context, InsertPoint, Ir, Type};
//!
//! let mut ir = Ir::new(&Context::new().with::<FuncDialect>()?);
//! let mut builder = ir.builder_at_end();
//! let signature = FunctionType::new([], [Type::i32()]);
//! Func::declare(&mut builder, "input", signature.clone());
//! let (_, entry) = Func::define(&mut builder, "main", signature);
//! let call = Call::build(builder.move_to(InsertPoint::End(entry)), "input", &[], &[Type::i32()]);
//! let results = builder.op(call).results().ids();
//! Return::build(&mut builder, &results);
//! assert!(ir.to_string().contains("%0 = call @input() : () -> i32\n    return %0 : i32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
