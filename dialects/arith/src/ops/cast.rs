//! Conversions between types.

use std::cmp::Ordering;

use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::{Op, Type, Verdict, ensure, op};

use super::shape::{check_cast, check_compatible};
use crate::attributes::{FastMathFlags, OverflowFlags, RoundingMode};
use crate::types::{Bitcastable, FixedIntegerLike, FloatLike, IndexCastable};

macro_rules! plain_casts {
    ($($(#[$doc:meta])* $view:ident = $name:tt, $from:ident -> $to:ident, $verify:ident;)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Mergeable, Pure), syntax = "$input attr-dict `:` type($input) `to` type($result)", verify = $verify)]
        pub struct $view { input: Operand<$from>, result: Output<$to> }
    )*};
}

plain_casts! {
    /// Widens an integer with copies of its top bit.
    ExtSI = "arith.extsi", FixedIntegerLike -> FixedIntegerLike, verify_widens;
    /// The float nearest to a signed integer.
    SIToFP = "arith.sitofp", FixedIntegerLike -> FloatLike, verify_shapes;
    /// Rounds a float toward zero, to an unsigned integer. The result is poison if that does not fit.
    FPToUI = "arith.fptoui", FloatLike -> FixedIntegerLike, verify_shapes;
    /// Rounds a float toward zero, to a signed integer. The result is poison if that does not fit.
    FPToSI = "arith.fptosi", FloatLike -> FixedIntegerLike, verify_shapes;
    /// Converts between `index` and an integer type. It truncates, or widens with copies of the top bit.
    IndexCast = "arith.index_cast", IndexCastable -> IndexCastable, verify_index_cast;
    /// Reads the same bits as another type of the same width.
    Bitcast = "arith.bitcast", Bitcastable -> Bitcastable, verify_keeps_width;
}

macro_rules! unsigned_casts {
    ($($(#[$doc:meta])* $view:ident = $name:tt, $from:ident -> $to:ident, $verify:ident;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure),
            syntax = "$input (`nneg` $is_non_negative^)? attr-dict `:` type($input) `to` type($result)",
            verify = $verify
        )]
        pub struct $view {
            input: Operand<$from>,
            /// Whether the result is poison if the top bit of the input is set.
            #[name = "nonNeg"]
            is_non_negative: Flag,
            result: Output<$to>,
        }
    )*};
}

unsigned_casts! {
    /// Widens an integer with zeros.
    ExtUI = "arith.extui", FixedIntegerLike -> FixedIntegerLike, verify_widens;
    /// The float nearest to an unsigned integer.
    UIToFP = "arith.uitofp", FixedIntegerLike -> FloatLike, verify_shapes;
    /// Converts between `index` and an integer type. It truncates, or widens with zeros.
    IndexCastUI = "arith.index_castui", IndexCastable -> IndexCastable, verify_index_cast;
}

/// Drops the top bits of an integer.
#[op(
    "arith.trunci",
    traits(Mergeable, Pure),
    syntax = "$input (`overflow` `` $overflow^)? attr-dict `:` type($input) `to` type($result)",
    verify = verify_narrows
)]
pub struct TruncI {
    input: Operand<FixedIntegerLike>,
    #[name = "overflowFlags"]
    #[default(OverflowFlags::NONE)]
    overflow: Property<OverflowFlags>,
    result: Output<FixedIntegerLike>,
}

/// Converts a float to a wider format.
#[op(
    "arith.extf",
    traits(Mergeable, Pure),
    syntax = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)",
    verify = verify_widens
)]
pub struct ExtF {
    input: Operand<FloatLike>,
    fastmath: Option<Property<FastMathFlags>>,
    result: Output<FloatLike>,
}

/// Rounds a float to a narrower format: to the nearest value, unless a mode says otherwise.
#[op(
    "arith.truncf",
    traits(Mergeable, Pure),
    syntax = "$input ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)",
    verify = verify_narrows
)]
pub struct TruncF {
    input: Operand<FloatLike>,
    #[name = "roundingmode"]
    rounding: Option<Property<RoundingMode>>,
    fastmath: Option<Property<FastMathFlags>>,
    result: Output<FloatLike>,
}

/// Converts a float to a wider format, and multiplies it by a scale that is first made an `f8E8M0FNU`.
#[op(
    "arith.scaling_extf",
    traits(Mergeable, Pure),
    syntax = "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict
              `:` type($input) `,` type($scale) `to` type($result)",
    verify = |op| verify_widens(op).and_then(|()| verify_scale(op))
)]
pub struct ScalingExtF {
    input: Operand<FloatLike>,
    scale: Operand<FloatLike>,
    fastmath: Option<Property<FastMathFlags>>,
    result: Output<FloatLike>,
}

/// Divides a float by a scale that is first made an `f8E8M0FNU`, and rounds it to a narrower format.
#[op(
    "arith.scaling_truncf",
    traits(Mergeable, Pure),
    syntax = "$input `,` $scale ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict
              `:` type($input) `,` type($scale) `to` type($result)",
    verify = |op| verify_narrows(op).and_then(|()| verify_scale(op))
)]
pub struct ScalingTruncF {
    input: Operand<FloatLike>,
    scale: Operand<FloatLike>,
    #[name = "roundingmode"]
    rounding: Option<Property<RoundingMode>>,
    fastmath: Option<Property<FastMathFlags>>,
    result: Output<FloatLike>,
}

/// The types of the elements that `cast` takes and gives.
fn elements(cast: Op<'_>) -> (Type, Type) {
    (cast.operand(0).ty().element_or_self(), cast.result(0).ty().element_or_self())
}

fn verify_shapes(cast: Op<'_>) -> Verdict {
    check_cast(cast, cast.operand(0).ty(), cast.result(0).ty())
}

fn verify_scale(cast: Op<'_>) -> Verdict {
    let scale = cast.operand(1).ty();
    if scale.is_shaped() { check_compatible(cast, scale, cast.result(0).ty()) } else { Ok(()) }
}

/// Checks that the width of the result compares to that of the input as `change` says. `words` says so in the error.
fn verify_width(cast: Op<'_>, change: Ordering, words: &str) -> Verdict {
    let (from, to) = elements(cast);
    ensure!(cast, to.bit_width().cmp(&from.bit_width()) == change, "must give a type {words} '{from}', not '{to}'");
    verify_shapes(cast)
}

fn verify_widens(cast: Op<'_>) -> Verdict {
    verify_width(cast, Ordering::Greater, "wider than")
}

fn verify_narrows(cast: Op<'_>) -> Verdict {
    verify_width(cast, Ordering::Less, "narrower than")
}

fn verify_keeps_width(cast: Op<'_>) -> Verdict {
    verify_width(cast, Ordering::Equal, "as wide as")
}

fn verify_index_cast(cast: Op<'_>) -> Verdict {
    let (from, to) = elements(cast);
    ensure!(cast, from.is_index() != to.is_index(), "casts between 'index' and an integer, not '{from}' and '{to}'");
    verify_shapes(cast)
}
