//! MLIR's `arith` dialect for isogloss: constants, arithmetic, comparisons and casts.
//!
//! ```
//! use isogloss_arith::ArithDialect;
//! use isogloss_arith::attributes::{CmpIPredicate, OverflowFlags};
//! use isogloss_arith::ops::{AddI, CmpI, Constant};
//! use isogloss_ir::{Context, Ir, Type};
//!
//! let mut ir = Ir::new(&Context::new().with::<ArithDialect>()?);
//! let mut builder = ir.builder_at_end();
//! let one = Constant::integer(&mut builder, Type::i32(), 1);
//! let two = AddI::builder(one, one).overflow(OverflowFlags::NSW).build(&mut builder).result();
//! CmpI::build(&mut builder, CmpIPredicate::Slt, one, two);
//! assert!(ir.to_string().contains("%0 = arith.addi %c1_i32, %c1_i32 overflow<nsw> : i32"));
//! assert!(ir.to_string().contains("%1 = arith.cmpi slt, %c1_i32, %0 : i32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod attributes;
mod evaluate;
mod interpret;
pub mod ops;
mod passes;
mod reduction;
pub mod types;

pub use evaluate::WIDTH_LIMIT;
use ops::*;
pub use passes::fold_elementwise;

/// Constants, arithmetic, comparisons and casts on integers and floats. On vectors and tensors, each op works element
/// by element.
///
/// Integers are signless: each op says how it reads the top bit. An `index` is folded and interpreted as 64 bits.
///
/// An op gives *poison* where its entry says so, and where it breaks the promise of `nsw`, `nuw`, `exact`, `nneg`,
/// `nnan` or `ninf`. Poison spreads to the results of other ops, and a fold may replace it by any value. To divide by
/// it, or to branch on it, is undefined. A NaN that an op computes may be any NaN.
///
/// `--canonicalize` computes ops on constants, scalar or dense, and applies algebraic rules. It leaves these alone:
///
/// - a division that is undefined, a shift that is too wide, and a float that does not fit its integer;
/// - a conversion between floats that changes the number, and the scaling conversions;
/// - integers of more than 65,536 bits, or of more than 1,024 in a constant whose elements differ.
///
/// The interpreter runs every op on scalars and vectors, with integers of up to 65,536 bits.
#[isogloss_ir::dialect(
    "arith",
    ops(
        Constant,
        Select,
        CmpI,
        CmpF,
        AddI,
        SubI,
        MulI,
        ShLI,
        DivUI,
        DivSI,
        ShRUI,
        ShRSI,
        CeilDivUI,
        CeilDivSI,
        FloorDivSI,
        RemUI,
        RemSI,
        AndI,
        OrI,
        XOrI,
        MaxSI,
        MaxUI,
        MinSI,
        MinUI,
        AddUIExtended,
        MulSIExtended,
        MulUIExtended,
        NegF,
        AddF,
        SubF,
        MulF,
        DivF,
        RemF,
        MaximumF,
        MinimumF,
        MaxNumF,
        MinNumF,
        ExtUI,
        ExtSI,
        TruncI,
        ExtF,
        TruncF,
        ScalingExtF,
        ScalingTruncF,
        UIToFP,
        SIToFP,
        FPToUI,
        FPToSI,
        IndexCast,
        IndexCastUI,
        Bitcast
    ),
    enums(attributes::OverflowFlags, attributes::FastMathFlags),
    register = register
)]
pub struct ArithDialect;

fn register(registry: &mut isogloss_ir::Registry) {
    // MLIR 22 does not have this property, and carries it as a discardable attribute.
    #[cfg(feature = "bytecode")]
    registry.provide(isogloss_bytecode::Encodings::new().properties(|_, layout| _ = layout.remove("nonNeg")));
    interpret::register(registry);
    passes::register(registry);
}
