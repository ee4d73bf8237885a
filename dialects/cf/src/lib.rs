//! MLIR's `cf` dialect for isogloss: branches between the blocks of a region.
//!
//! ```
//! use isogloss_cf::CfDialect;
//! use isogloss_cf::ops::{Br, CondBr};
//! use isogloss_ir::{BlockPoint, Context, InsertPoint, Ir, Type};
//!
//! let context = Context::new().with::<CfDialect>()?.allow_unregistered(true);
//! let mut ir = Ir::parse(&context, r#""t.function"() ({ ^entry(%flag: i1): }) : () -> ()"#)?;
//! let entry = ir.root().children().next().unwrap().region(0).entry().unwrap();
//! let (entry, flag) = (entry.id(), entry.argument(0).id());
//!
//! let right = ir.create_block(BlockPoint::After(entry), [Type::i1()]);
//! let left = ir.create_block(BlockPoint::After(entry), []);
//! CondBr::build(&mut ir.builder(InsertPoint::End(entry)), flag, left, &[], right, &[flag]);
//! Br::build(&mut ir.builder(InsertPoint::End(left)), right, &[flag]);
//! Br::build(&mut ir.builder(InsertPoint::End(right)), left, &[]);
//! assert!(ir.to_string().contains("cf.cond_br %arg0, ^bb1, ^bb2(%arg0 : i1)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
