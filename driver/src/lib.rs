//! An MLIR-style compiler IR framework in pure Rust.
//!
//! This crate is all of `isogloss-ir`, the [`verify`] function, a module for each dialect whose feature is on, and
//! with the feature `opt` the command line of `isogloss-opt`.
//!
//! ```
//! use isogloss::func::ops::{Func, Return};
//! use isogloss::types::FunctionType;
//! use isogloss::{Context, InsertPoint, Ir, Type};
//!
//! let mut ir = Ir::new(&Context::with_linked_dialects()?);
//! let mut builder = ir.builder_at_end();
//! let (_, entry) = Func::define(&mut builder, "identity", FunctionType::new([Type::i32()], [Type::i32()]));
//! let argument = builder.block(entry).argument(0).id();
//! Return::build(builder.move_to(InsertPoint::End(entry)), &[argument]);
//!
//! isogloss::verify(ir.root())?;
//! assert!(ir.to_string().contains("return %arg0 : i32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

#[cfg(feature = "opt")]
pub mod opt;

#[cfg(feature = "arc")]
pub use isogloss_arc as arc;
#[cfg(feature = "arith")]
pub use isogloss_arith as arith;
#[cfg(feature = "cf")]
pub use isogloss_cf as cf;
#[cfg(feature = "func")]
pub use isogloss_func as func;
#[cfg(feature = "gc")]
pub use isogloss_gc as gc;
pub use isogloss_ir::*;
#[cfg(feature = "lifetime")]
pub use isogloss_lifetime as lifetime;
#[cfg(feature = "llvm")]
pub use isogloss_llvm as llvm;
pub use isogloss_macros::{
    facade_attr_def as attr_def, facade_dialect as dialect, facade_enumeration as enumeration, facade_flags as flags,
    facade_interface as interface, facade_op as op, facade_type_def as type_def,
};
#[cfg(feature = "passes")]
pub use isogloss_passes as passes;
#[cfg(feature = "ptx")]
pub use isogloss_ptx as ptx;
#[cfg(feature = "scf")]
pub use isogloss_scf as scf;
#[cfg(feature = "sil")]
pub use isogloss_sil as sil;
pub use isogloss_verifier::verify;
