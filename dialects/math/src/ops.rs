//! The ops of the `math` dialect.

use isogloss_arith::attributes::FastMathFlags;
use isogloss_arith::types::{BoolLike, FloatLike, IntegerLike, bools_like, check_compatible};
use isogloss_ir::traits::{Mergeable, Pure, SameType};
use isogloss_ir::{ResultNames, Verdict, op};

/// Declares ops that take the named operands and give a result, all of one float type.
macro_rules! float_functions {
    ($operands:tt, $syntax:tt: $($(#[$doc:meta])* $view:ident = $name:tt;)*) => {
        $(float_functions!(@one $operands, $syntax, $(#[$doc])* $view = $name);)*
    };
    (@one ($($operand:ident),*), $syntax:tt, $(#[$doc:meta])* $view:ident = $name:tt) => {
        $(#[$doc])*
        #[op($name, traits(Mergeable, Pure, SameType), syntax = $syntax)]
        pub struct $view {
            $($operand: Operand<FloatLike>,)*
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            result: Output<FloatLike>,
        }
    };
}

float_functions! {
    (input), "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)":
    /// The float with its sign cleared.
    AbsF = "math.absf";
    /// The least whole number that is not below the input.
    Ceil = "math.ceil";
    /// The greatest whole number that is not above the input.
    Floor = "math.floor";
    /// The nearest whole number. A tie goes away from zero.
    Round = "math.round";
    /// The nearest whole number. A tie goes to the even one.
    RoundEven = "math.roundeven";
    /// The input without its fraction.
    Trunc = "math.trunc";
    /// The square root.
    Sqrt = "math.sqrt";
    /// 1 divided by the square root.
    Rsqrt = "math.rsqrt";
    /// The cube root.
    Cbrt = "math.cbrt";
    /// e to the power of the input.
    Exp = "math.exp";
    /// 2 to the power of the input.
    Exp2 = "math.exp2";
    /// `exp(input) - 1`, without the loss of precision near zero.
    ExpM1 = "math.expm1";
    /// The natural logarithm.
    Log = "math.log";
    /// The logarithm to base 2.
    Log2 = "math.log2";
    /// The logarithm to base 10.
    Log10 = "math.log10";
    /// `log(1 + input)`, without the loss of precision near zero.
    Log1p = "math.log1p";
    /// The sine of an angle in radians.
    Sin = "math.sin";
    /// The cosine of an angle in radians.
    Cos = "math.cos";
    /// The tangent of an angle in radians.
    Tan = "math.tan";
    /// The inverse sine.
    Asin = "math.asin";
    /// The inverse cosine.
    Acos = "math.acos";
    /// The inverse tangent.
    Atan = "math.atan";
    /// The hyperbolic sine.
    Sinh = "math.sinh";
    /// The hyperbolic cosine.
    Cosh = "math.cosh";
    /// The hyperbolic tangent.
    Tanh = "math.tanh";
    /// The inverse hyperbolic sine.
    Asinh = "math.asinh";
    /// The inverse hyperbolic cosine.
    Acosh = "math.acosh";
    /// The inverse hyperbolic tangent.
    Atanh = "math.atanh";
    /// The error function.
    Erf = "math.erf";
    /// `1 - erf(input)`, without the loss of precision for a large input.
    Erfc = "math.erfc";
}

float_functions! {
    (lhs, rhs), "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)":
    /// The angle of the point whose y is `lhs` and whose x is `rhs`, from -π to π.
    Atan2 = "math.atan2";
    /// `lhs` with the sign of `rhs`.
    CopySign = "math.copysign";
    /// `lhs` to the power of `rhs`.
    PowF = "math.powf";
}

float_functions! {
    (a, b, c), "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)":
    /// `a * b + c`, rounded only once.
    Fma = "math.fma";
}

float_functions! {
    (value, min, max), "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)":
    /// `maximumf(minimumf(value, max), min)`: the float of a range that is nearest to `value`. It is poison if `min` is
    /// above `max`.
    ClampF = "math.clampf";
}

/// The sine and the cosine of an angle in radians.
#[op(
    "math.sincos",
    traits(Mergeable, Pure, SameType),
    syntax = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)",
    names = |op: SinCos<'_>, names: &mut ResultNames<'_>| {
        names.suggest(op.sin(), "sin");
        names.suggest(op.cos(), "cos");
    }
)]
pub struct SinCos {
    input: Operand<FloatLike>,
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    sin: Output<FloatLike>,
    cos: Output<FloatLike>,
}

/// A float to the power of a signed integer. The order of the multiplications, and so the rounding, is not specified.
#[op(
    "math.fpowi",
    traits(Mergeable, Pure),
    same_type(lhs, result),
    syntax = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)",
    verify = |op: FPowI<'_>| -> Verdict { check_compatible(*op, op.lhs().ty(), op.rhs().ty()) }
)]
pub struct FPowI {
    lhs: Operand<FloatLike>,
    rhs: Operand<IntegerLike>,
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    result: Output<FloatLike>,
}

macro_rules! float_tests {
    ($($(#[$doc:meta])* $view:ident = $name:tt;)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Mergeable, Pure), syntax = "$input attr-dict `:` type($input)")]
        pub struct $view {
            input: Operand<FloatLike>,
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            #[infer(bools_like(input))]
            result: Output<BoolLike>,
        }
    )*};
}

float_tests! {
    /// Whether a float is neither infinite nor a NaN.
    IsFinite = "math.isfinite";
    /// Whether a float is infinite.
    IsInf = "math.isinf";
    /// Whether a float is a NaN.
    IsNaN = "math.isnan";
    /// Whether a float is finite, and neither zero nor subnormal.
    IsNormal = "math.isnormal";
}

macro_rules! integer_functions {
    ($($(#[$doc:meta])* $view:ident = $name:tt;)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Mergeable, Pure, SameType), syntax = "$input attr-dict `:` type($result)")]
        pub struct $view {
            input: Operand<IntegerLike>,
            result: Output<IntegerLike>,
        }
    )*};
}

integer_functions! {
    /// The magnitude of a signed integer. That of the least integer is itself.
    AbsI = "math.absi";
    /// The number of zeros above the highest set bit. For 0, it is the width.
    CountLeadingZeros = "math.ctlz";
    /// The number of zeros below the lowest set bit. For 0, it is the width.
    CountTrailingZeros = "math.cttz";
    /// The number of set bits.
    CtPop = "math.ctpop";
}

/// A signed integer to the power of another, wrapping. A negative power is rounded toward zero, and is poison for a
/// base of 0.
#[op("math.ipowi", traits(Mergeable, Pure, SameType), syntax = "$lhs `,` $rhs attr-dict `:` type($result)")]
pub struct IPowI {
    lhs: Operand<IntegerLike>,
    rhs: Operand<IntegerLike>,
    result: Output<IntegerLike>,
}
