//! MLIR's `index` dialect for isogloss: arithmetic on `index`, whose width the target decides.
//!
//! ```
//! use isogloss_index::IndexDialect;
//! use isogloss_index::attributes::Predicate;
//! use isogloss_index::ops::{Cmp, Constant, SizeOf};
//! use isogloss_ir::{Context, Ir};
//!
//! let mut ir = Ir::new(&Context::new().with::<IndexDialect>()?);
//! let b = &mut ir.builder_at_end();
//! let (width, narrow) = (SizeOf::build(b), Constant::build(b, 32));
//! Cmp::build(b, Predicate::Ugt, width, narrow);
//! assert!(ir.to_string().contains("%1 = index.cmp ugt(%0, %idx32)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod attributes;
mod evaluate;
pub mod ops;
pub mod passes;

use ops::*;

/// Arithmetic on scalars of type `index`. The ops are signless: each says how it reads the top bit.
///
/// An `index` has 32 or 64 bits, and only the target tells which. So an op on constants is folded only if the result is
/// right for both. The interpreter uses 64 bits.
#[isogloss_ir::dialect(
    "index",
    ops(
        Add, And, BoolConstant, CastS, CastU, CeilDivS, CeilDivU, Cmp, Constant, DivS, DivU, FloorDivS, MaxS, MaxU,
        MinS, MinU, Mul, Or, RemS, RemU, Shl, ShrS, ShrU, SizeOf, Sub, XOr
    ),
    enums(attributes::Predicate),
    register = passes::register
)]
pub struct IndexDialect;
