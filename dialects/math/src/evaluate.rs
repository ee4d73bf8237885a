//! What each op computes from scalars, for the interpreter and for folds.
//!
//! Rounding, signs and classes are exact in every float format. The elementary functions are those of the host's C
//! library where Rust offers them, so that a program gives the same bits when it is interpreted, folded or compiled for
//! this machine. A format narrower than `f32` is computed in `f32`, as the lowered code does.

use std::cmp::Ordering;

use isogloss_arith::attributes::FastMathFlags;
use isogloss_arith::fold_elementwise;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{BitInt, Float, FloatFormat, Op, Registry, Rounding, Sign};
use isogloss_passes::interpreter::Datum::{self, Float as Real, Integer};
use isogloss_passes::interpreter::{Interpret, Machine, Outcome, Step, Trap, TrapKind};
use isogloss_passes::rewrite::{Fold, Folded, Known};

use crate::ops::*;

/// The width of the widest integer whose power is computed. That takes time cubic in the width.
const POWER_WIDTH_LIMIT: u32 = 1024;

/// Why an op gives no number.
enum Fault {
    Poison,
    /// The host has no such function for this format.
    Format(FloatFormat),
    TooWide,
    /// An input is not the scalar that the op takes.
    NotScalar,
}

type Evaluate = fn(&[Datum]) -> Result<Vec<Datum>, Fault>;

/// Implements [`Fold`] and [`Interpret`], and defines the `register` that attaches them. Each line reads
/// `Op[patterns for the inputs] => results`.
macro_rules! semantics {
    ($($view:ident [$($input:pat),*] => $($result:expr),+;)*) => {
        $(impl $view<'_> {
            const EVALUATE: Evaluate = |inputs| {
                let [$($input),*] = inputs else { return Err(Fault::NotScalar) };
                Ok(vec![$(Datum::from($result)),+])
            };
        }

        impl<'a> Fold<'a> for $view<'a> {
            fn fold(&self, known: Known<'_>) -> Option<Folded> {
                fold_elementwise(**self, known, &|inputs| Self::EVALUATE(inputs).ok())
            }
        }

        impl<'a> Interpret<'a> for $view<'a> {
            fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
                run(**self, Self::EVALUATE, machine)
            }
        })*

        pub(crate) fn register(registry: &mut Registry) {
            $(registry.attach::<dyn Fold, $view>().attach::<dyn Interpret, $view>();)*
        }
    };
}

semantics! {
    AbsF[Real(x)] => with_sign(*x, false);
    CopySign[Real(x), Real(sign)] => with_sign(*x, sign.is_negative());
    Ceil[Real(x)] => whole(*x, Rounding::Up);
    Floor[Real(x)] => whole(*x, Rounding::Down);
    Round[Real(x)] => whole(*x, Rounding::NearestAway);
    RoundEven[Real(x)] => whole(*x, Rounding::NearestEven);
    Trunc[Real(x)] => whole(*x, Rounding::TowardZero);
    ClampF[Real(x), Real(min), Real(max)] => clamp(*x, *min, *max)?;
    IsFinite[Real(x)] => is_finite(*x);
    IsInf[Real(x)] => x.is_infinite();
    IsNaN[Real(x)] => x.is_nan();
    IsNormal[Real(x)] => is_finite(*x) && !x.is_zero() && !x.is_subnormal();

    Sqrt[Real(x)] => unary(*x, f32::sqrt, f64::sqrt)?;
    Rsqrt[Real(x)] => one(x.format()) / unary(*x, f32::sqrt, f64::sqrt)?;
    Exp[Real(x)] => unary(*x, f32::exp, f64::exp)?;
    Exp2[Real(x)] => unary(*x, f32::exp2, f64::exp2)?;
    ExpM1[Real(x)] => unary(*x, f32::exp_m1, f64::exp_m1)?;
    Log[Real(x)] => unary(*x, f32::ln, f64::ln)?;
    Log2[Real(x)] => unary(*x, f32::log2, f64::log2)?;
    Log10[Real(x)] => unary(*x, f32::log10, f64::log10)?;
    Log1p[Real(x)] => unary(*x, f32::ln_1p, f64::ln_1p)?;
    Sin[Real(x)] => unary(*x, f32::sin, f64::sin)?;
    Cos[Real(x)] => unary(*x, f32::cos, f64::cos)?;
    SinCos[Real(x)] => unary(*x, f32::sin, f64::sin)?, unary(*x, f32::cos, f64::cos)?;
    Tan[Real(x)] => unary(*x, f32::tan, f64::tan)?;
    Asin[Real(x)] => unary(*x, f32::asin, f64::asin)?;
    Acos[Real(x)] => unary(*x, f32::acos, f64::acos)?;
    Atan[Real(x)] => unary(*x, f32::atan, f64::atan)?;
    Sinh[Real(x)] => unary(*x, f32::sinh, f64::sinh)?;
    Cosh[Real(x)] => unary(*x, f32::cosh, f64::cosh)?;
    Tanh[Real(x)] => unary(*x, f32::tanh, f64::tanh)?;
    // Rust does not offer the C library's version of these.
    Cbrt[Real(x)] => unary(*x, libm::cbrtf, libm::cbrt)?;
    Asinh[Real(x)] => unary(*x, libm::asinhf, libm::asinh)?;
    Acosh[Real(x)] => unary(*x, libm::acoshf, libm::acosh)?;
    Atanh[Real(x)] => unary(*x, libm::atanhf, libm::atanh)?;
    Erf[Real(x)] => unary(*x, libm::erff, libm::erf)?;
    Erfc[Real(x)] => unary(*x, libm::erfcf, libm::erfc)?;
    Atan2[Real(y), Real(x)] => on_host([*y, *x], |[y, x]| y.atan2(x), |[y, x]| y.atan2(x))?;
    PowF[Real(x), Real(y)] => on_host([*x, *y], |[x, y]| x.powf(y), |[x, y]| x.powf(y))?;
    Fma[Real(a), Real(b), Real(c)] => fused_multiply_add([*a, *b, *c])?;
    FPowI[Real(x), Integer(n)] => float_power(*x, n)?;

    AbsI[Integer(x)] => magnitude(x);
    CountLeadingZeros[Integer(x)] => count(x, bits_of(x).rev().take_while(|&is_set| !is_set));
    CountTrailingZeros[Integer(x)] => count(x, bits_of(x).take_while(|&is_set| !is_set));
    CtPop[Integer(x)] => count(x, bits_of(x).filter(|&is_set| is_set));
    IPowI[Integer(x), Integer(n)] => integer_power(x, n)?;
}

fn run<'a>(op: Op<'a>, evaluate: Evaluate, machine: &mut Machine<'a>) -> Outcome<'a> {
    let flags = op.attribute("fastmath").and_then(FastMathFlags::from_attribute).unwrap_or(FastMathFlags::NONE);
    let breaks_promise = |datum: &Datum| {
        datum.as_float().is_some_and(|x| {
            (x.is_nan() && flags.contains(FastMathFlags::NNAN))
                || (x.is_infinite() && flags.contains(FastMathFlags::NINF))
        })
    };
    machine.elementwise(op, |machine| {
        let mut inputs = Vec::new();
        for operand in op.operands() {
            let is_float = operand.ty().element_or_self().is_float();
            inputs.push(if is_float { Real(machine.float(operand)?) } else { Integer(machine.integer(operand)?) });
        }
        match evaluate(&inputs) {
            Ok(results) if !inputs.iter().chain(&results).any(breaks_promise) => Ok(Step::results(results)),
            Ok(_) | Err(Fault::Poison) => Ok(Step::results(op.results().map(|_| Datum::Poison(op.id())))),
            Err(Fault::Format(format)) => {
                Err(Trap::unsupported(format_args!("has no semantics in the interpreter for '{}'", format.name())))
            }
            Err(Fault::TooWide) => {
                Err(Trap::new(TrapKind::Limit, format_args!("passes the limit of {POWER_WIDTH_LIMIT} bits in a power")))
            }
            Err(Fault::NotScalar) => Err(Trap::unsupported("has semantics in the interpreter only for numbers")),
        }
    })
}

fn one(format: FloatFormat) -> Float {
    Float::from_f64(format, 1.0)
}

fn is_finite(x: Float) -> bool {
    !x.is_nan() && !x.is_infinite()
}

fn with_sign(x: Float, is_negative: bool) -> Float {
    if x.is_negative() == is_negative { x } else { -x }
}

/// `x`, rounded to a whole number.
fn whole(x: Float, rounding: Rounding) -> Float {
    // A float that does not fit 128 bits has no fraction in any format. Nor has an infinity or a NaN.
    let Some(integer) = x.to_integer(128, Sign::Signed) else { return x };
    let truncated = Float::from_integer(x.format(), &integer, Sign::Signed);
    // The fraction is exact in `f128`, which can also hold one half, as the smallest formats cannot.
    let fraction = with_sign(x.convert(FloatFormat::F128) - truncated.convert(FloatFormat::F128), false);
    let against_half = fraction.compare(Float::from_f64(FloatFormat::F128, 0.5));
    let is_odd = bits_of(&integer).next() == Some(true);
    let goes_away_from_zero = match rounding {
        Rounding::Up => !x.is_negative() && !fraction.is_zero(),
        Rounding::Down => x.is_negative() && !fraction.is_zero(),
        Rounding::NearestAway => against_half != Some(Ordering::Less),
        Rounding::NearestEven => {
            against_half == Some(Ordering::Greater) || (against_half == Some(Ordering::Equal) && is_odd)
        }
        _ => false,
    };
    let size = magnitude(&integer).wrapping_add(&BitInt::new(128, goes_away_from_zero.into()));
    with_sign(Float::from_integer(x.format(), &size, Sign::Unsigned), x.is_negative())
}

fn clamp(x: Float, min: Float, max: Float) -> Result<Float, Fault> {
    if let Some(nan) = [x, min, max].into_iter().find(|float| float.is_nan()) {
        return Ok(nan);
    }
    if min.compare(max) == Some(Ordering::Greater) {
        return Err(Fault::Poison);
    }
    // Negative zero counts as less than positive zero.
    let is_less = |a: Float, b: Float| a.compare(b) == Some(Ordering::Less) || (a.is_negative() && !b.is_negative());
    let capped = if is_less(max, x) { max } else { x };
    Ok(if is_less(capped, min) { min } else { capped })
}

/// Applies whichever of two host functions suits the format of `inputs`.
fn on_host<const N: usize>(
    inputs: [Float; N],
    single: impl Fn([f32; N]) -> f32,
    double: impl Fn([f64; N]) -> f64,
) -> Result<Float, Fault> {
    match inputs[0].format() {
        FloatFormat::F64 => Ok(double(inputs.map(Float::to_f64)).into()),
        format if format.width() > 64 => Err(Fault::Format(format)),
        format => Ok(Float::from(single(inputs.map(|input| input.to_f64() as f32))).convert(format)),
    }
}

fn unary(x: Float, single: fn(f32) -> f32, double: fn(f64) -> f64) -> Result<Float, Fault> {
    on_host([x], |[x]| single(x), |[x]| double(x))
}

fn fused_multiply_add([a, b, c]: [Float; 3]) -> Result<Float, Fault> {
    a.mul_add(b, c).ok_or(Fault::Format(a.format()))
}

/// The bits of `x`, from the lowest.
fn bits_of(x: &BitInt) -> impl DoubleEndedIterator<Item = bool> + use<> {
    let mut bytes = Vec::new();
    x.write_le_bytes(&mut bytes);
    (0..x.width() as usize).map(move |position| bytes[position / 8] >> (position % 8) & 1 == 1)
}

/// The number of `items`, as an integer like `x`.
fn count(x: &BitInt, items: impl Iterator) -> BitInt {
    BitInt::from_u128(x.width(), items.count() as u128)
}

fn magnitude(x: &BitInt) -> BitInt {
    if x.is_negative() { x.wrapping_neg() } else { x.clone() }
}

/// `base` to the power of the magnitude of `exponent`, by repeated squaring. The lowered code takes the same steps.
fn power<T>(one: T, mut base: T, exponent: &BitInt, multiply: impl Fn(&T, &T) -> T) -> Result<T, Fault> {
    if exponent.width() > POWER_WIDTH_LIMIT {
        return Err(Fault::TooWide);
    }
    let mut product = one;
    for is_set in bits_of(&magnitude(exponent)) {
        if is_set {
            product = multiply(&product, &base);
        }
        base = multiply(&base, &base);
    }
    Ok(product)
}

fn float_power(base: Float, exponent: &BitInt) -> Result<Float, Fault> {
    let one = one(base.format());
    let product = power(one, base, exponent, |&a, &b| a * b)?;
    Ok(if exponent.is_negative() { one / product } else { product })
}

fn integer_power(base: &BitInt, exponent: &BitInt) -> Result<BitInt, Fault> {
    let is_unit = base.is_one() || base.is_all_ones();
    if exponent.is_negative() && !is_unit {
        return if base.is_zero() { Err(Fault::Poison) } else { Ok(BitInt::new(base.width(), 0)) };
    }
    power(BitInt::new(base.width(), 1), base.clone(), exponent, BitInt::wrapping_mul)
}
