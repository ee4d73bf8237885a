//! Arithmetic on floats.

use isogloss_ir::op;
use isogloss_ir::traits::{Commutative, Mergeable, Pure, SameType};

use crate::attributes::FastMathFlags;
use crate::types::FloatLike;

/// Flips the sign.
#[op(
    "arith.negf",
    traits(Mergeable, Pure, SameType),
    syntax = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
)]
pub struct NegF {
    input: Operand<FloatLike>,
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    result: Output<FloatLike>,
}

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $view:ident = $name:tt, traits($($traits:ident),*);)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Mergeable, $($traits,)* SameType),
            syntax = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
        )]
        pub struct $view {
            lhs: Operand<FloatLike>,
            rhs: Operand<FloatLike>,
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            result: Output<FloatLike>,
        }
    )*};
}

binary_ops! {
    /// Float addition.
    AddF = "arith.addf", traits(Pure, Commutative);
    /// Float subtraction.
    SubF = "arith.subf", traits(Pure);
    /// Float multiplication.
    MulF = "arith.mulf", traits(Pure, Commutative);
    /// Float division.
    DivF = "arith.divf", traits(Pure);
    /// The remainder of a division that rounds toward zero. It has the sign of `lhs`.
    RemF = "arith.remf", traits(Pure);
    /// The greater float, or a NaN if either is one. Negative zero is less than positive zero.
    MaximumF = "arith.maximumf", traits(Pure, Commutative);
    /// The lesser float, or a NaN if either is one. Negative zero is less than positive zero.
    MinimumF = "arith.minimumf", traits(Pure, Commutative);
    /// The greater float; if one is a NaN, the other. Negative zero is less than positive zero.
    MaxNumF = "arith.maxnumf", traits(Pure, Commutative);
    /// The lesser float; if one is a NaN, the other. Negative zero is less than positive zero.
    MinNumF = "arith.minnumf", traits(Pure, Commutative);
}
