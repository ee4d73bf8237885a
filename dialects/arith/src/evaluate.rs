//! What each op computes from scalars.
//!
//! Constant folding and the interpreter both use these definitions, so they cannot disagree. They differ in what they
//! do when a flag such as `nsw` is violated. The interpreter gives poison, so that tests notice. Folding takes the
//! wrapped number, which is allowed because poison may become any value.

use std::cmp::Ordering;

use isogloss_ir::Sign::{self, Signed, Unsigned};
use isogloss_ir::{BitInt, Float, FloatFormat, Op, Rounding, Type, Value};
use isogloss_passes::interpreter::Datum::{self, Float as Real, Integer};

use crate::attributes::{FastMathFlags, OverflowFlags, RoundingMode};
use crate::ops::*;

/// The width of the widest integer that is folded or interpreted. Division takes time quadratic in the width.
pub const WIDTH_LIMIT: u32 = 1 << 16;

/// An op that computes its results element by element.
pub(crate) trait Evaluate {
    fn evaluate(&self, inputs: &[Datum]) -> Result<Results, Fault>;
}

/// Why an op gives no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// The result is poison, and there is no obvious number to fold it to. A shift that is too wide is an example.
    Poison,
    DivisionByZero,
    QuotientOverflow,
    /// An input is not the scalar that the op takes.
    NotScalar,
}

/// The one or two results of an op.
pub(crate) struct Results {
    first: Datum,
    second: Option<Datum>,
    /// Whether the operands violate a flag of the op. The result is then poison, and these numbers may stand for it.
    pub(crate) violates_flag: bool,
}

impl Results {
    pub(crate) fn pair(first: impl Into<Datum>, second: impl Into<Datum>) -> Self {
        Self { first: first.into(), second: Some(second.into()), violates_flag: false }
    }

    /// One result, which is poison unless the op's `flags_hold`.
    fn flagged(result: impl Into<Datum>, flags_hold: bool) -> Self {
        Self { first: result.into(), second: None, violates_flag: !flags_hold }
    }

    pub(crate) fn first(&self) -> &Datum {
        &self.first
    }

    pub(crate) fn into_iter(self) -> impl Iterator<Item = Datum> {
        std::iter::once(self.first).chain(self.second)
    }
}

impl<D: Into<Datum>> From<D> for Results {
    fn from(result: D) -> Self {
        Self { first: result.into(), second: None, violates_flag: false }
    }
}

/// Whether no operand or result of `op` is past [`WIDTH_LIMIT`].
pub(crate) fn is_within_limit(op: Op<'_>) -> bool {
    op.operands().chain(op.results()).all(|value| width(value.ty()) <= WIDTH_LIMIT)
}

/// The width of the elements of `ty`, or 0 if they are not numbers.
pub(crate) fn width(ty: Type) -> u32 {
    ty.element_or_self().bit_width().unwrap_or(0)
}

/// The format of the elements of `value`, which must be floats.
pub(crate) fn format(value: Value<'_>) -> FloatFormat {
    value.ty().element_or_self().float_format().expect("the op declares a float")
}

/// Implements [`Evaluate`]. Each line reads `Op(pattern for the op, pattern for the inputs) => results`.
macro_rules! semantics {
    ($($view:ident($op:pat, $inputs:pat) => $results:expr;)*) => {$(
        impl Evaluate for $view<'_> {
            fn evaluate(&self, inputs: &[Datum]) -> Result<Results, Fault> {
                let ($op, $inputs) = (*self, inputs) else { return Err(Fault::NotScalar) };
                Ok(Results::from($results))
            }
        }
    )*};
}

semantics! {
    AddI(op, [Integer(a), Integer(b)]) => wrapping(op.overflow(), |sign| a.overflowing_add(b, sign));
    SubI(op, [Integer(a), Integer(b)]) => wrapping(op.overflow(), |sign| a.overflowing_sub(b, sign));
    MulI(op, [Integer(a), Integer(b)]) => wrapping(op.overflow(), |sign| a.overflowing_mul(b, sign));
    ShLI(op, [Integer(a), Integer(b)]) => shift_left(a, shift_count(b)?, op.overflow());
    ShRUI(op, [Integer(a), Integer(b)]) => shift_right(a, shift_count(b)?, Unsigned, op.is_exact());
    ShRSI(op, [Integer(a), Integer(b)]) => shift_right(a, shift_count(b)?, Signed, op.is_exact());
    DivUI(op, [Integer(a), Integer(b)]) => truncating_division(a, b, Unsigned, op.is_exact())?;
    DivSI(op, [Integer(a), Integer(b)]) => truncating_division(a, b, Signed, op.is_exact())?;
    CeilDivUI(_, [Integer(a), Integer(b)]) => rounding_division(a, b, Unsigned, Direction::Up)?;
    CeilDivSI(_, [Integer(a), Integer(b)]) => rounding_division(a, b, Signed, Direction::Up)?;
    FloorDivSI(_, [Integer(a), Integer(b)]) => rounding_division(a, b, Signed, Direction::Down)?;
    RemUI(_, [Integer(a), Integer(b)]) => remainder(a, b, Unsigned)?;
    RemSI(_, [Integer(a), Integer(b)]) => remainder(a, b, Signed)?;
    AndI(_, [Integer(a), Integer(b)]) => a & b;
    OrI(_, [Integer(a), Integer(b)]) => a | b;
    XOrI(_, [Integer(a), Integer(b)]) => a ^ b;
    MaxSI(_, [Integer(a), Integer(b)]) => std::cmp::max_by(a, b, |a, b| a.compare(b, Signed)).clone();
    MaxUI(_, [Integer(a), Integer(b)]) => std::cmp::max_by(a, b, |a, b| a.compare(b, Unsigned)).clone();
    MinSI(_, [Integer(a), Integer(b)]) => std::cmp::min_by(a, b, |a, b| a.compare(b, Signed)).clone();
    MinUI(_, [Integer(a), Integer(b)]) => std::cmp::min_by(a, b, |a, b| a.compare(b, Unsigned)).clone();
    AddUIExtended(_, [Integer(a), Integer(b)]) => Results::pair(a.wrapping_add(b), a.overflowing_add(b, Unsigned).1);
    MulSIExtended(_, [Integer(a), Integer(b)]) => full_product(a, b, Signed);
    MulUIExtended(_, [Integer(a), Integer(b)]) => full_product(a, b, Unsigned);

    NegF(op, &[Real(a)]) => with_fastmath(op.fastmath(), [a], -a);
    AddF(op, &[Real(a), Real(b)]) => with_fastmath(op.fastmath(), [a, b], a + b);
    SubF(op, &[Real(a), Real(b)]) => with_fastmath(op.fastmath(), [a, b], a - b);
    MulF(op, &[Real(a), Real(b)]) => with_fastmath(op.fastmath(), [a, b], a * b);
    DivF(op, &[Real(a), Real(b)]) => with_fastmath(op.fastmath(), [a, b], a / b);
    RemF(op, &[Real(a), Real(b)]) => with_fastmath(op.fastmath(), [a, b], a % b);
    MaximumF(op, &[Real(a), Real(b)]) => with_fastmath(op.fastmath(), [a, b], extreme(a, b, Ordering::Greater));
    MinimumF(op, &[Real(a), Real(b)]) => with_fastmath(op.fastmath(), [a, b], extreme(a, b, Ordering::Less));
    MaxNumF(op, &[Real(a), Real(b)]) => with_fastmath(op.fastmath(), [a, b], extreme_number(a, b, Ordering::Greater));
    MinNumF(op, &[Real(a), Real(b)]) => with_fastmath(op.fastmath(), [a, b], extreme_number(a, b, Ordering::Less));

    CmpI(op, [Integer(a), Integer(b)]) => op.predicate().holds(a.compare(b, op.predicate().sign()));
    CmpF(op, &[Real(a), Real(b)]) =>
        Results::flagged(op.predicate().holds(a.compare(b)), allows(op.fastmath(), a) && allows(op.fastmath(), b));
    Select(_, [Integer(condition), a, b]) => (if condition.is_zero() { b } else { a }).clone();

    ExtUI(op, [Integer(a)]) => unsigned_cast(a, op.is_non_negative(), a.resize(width(op.result().ty()), Unsigned));
    ExtSI(op, [Integer(a)]) => a.resize(width(op.result().ty()), Signed);
    IndexCastUI(op, [Integer(a)]) =>
        unsigned_cast(a, op.is_non_negative(), a.resize(width(op.result().ty()), Unsigned));
    IndexCast(op, [Integer(a)]) => a.resize(width(op.result().ty()), Signed);
    TruncI(op, [Integer(a)]) => truncate(a, width(op.result().ty()), op.overflow());
    UIToFP(op, [Integer(a)]) =>
        unsigned_cast(a, op.is_non_negative(), Float::from_integer(format(op.result()), a, Unsigned));
    SIToFP(op, [Integer(a)]) => Float::from_integer(format(op.result()), a, Signed);
    FPToUI(op, [Real(a)]) => a.to_integer(width(op.result().ty()), Unsigned).ok_or(Fault::Poison)?;
    FPToSI(op, [Real(a)]) => a.to_integer(width(op.result().ty()), Signed).ok_or(Fault::Poison)?;
    ExtF(op, &[Real(a)]) => with_fastmath(op.fastmath().unwrap_or_default(), [a], a.convert(format(op.result())));
    TruncF(op, &[Real(a)]) => with_fastmath(op.fastmath().unwrap_or_default(), [a], round(a, op.result(), op.rounding()));
    ScalingExtF(op, &[Real(a), Real(scale)]) => {
        let wide = a.convert(format(op.result()));
        with_fastmath(op.fastmath().unwrap_or_default(), [a, scale], wide * power_of_two(scale, wide.format()))
    };
    ScalingTruncF(op, &[Real(a), Real(scale)]) => {
        let result = round(a / power_of_two(scale, a.format()), op.result(), op.rounding());
        with_fastmath(op.fastmath().unwrap_or_default(), [a, scale], result)
    };
    Bitcast(op, [a]) => bitcast(a, op.result().ty().element_or_self()).ok_or(Fault::NotScalar)?;
}

/// The result of an op with overflow flags. For each way to read the operands, `operate` gives the wrapped result and
/// whether it overflowed. The result itself is the same for both ways.
fn wrapping(flags: OverflowFlags, operate: impl Fn(Sign) -> (BitInt, bool)) -> Results {
    let flag_holds = |sign| !flags.contains(OverflowFlags::no_wrap(sign)) || !operate(sign).1;
    let (result, _) = operate(Signed);
    Results::flagged(result, flag_holds(Signed) && flag_holds(Unsigned))
}

/// The amount of a shift. The result is poison unless that is less than the width.
fn shift_count(count: &BitInt) -> Result<u32, Fault> {
    match count.to_u64() {
        Some(small) if small < u64::from(count.width()) => Ok(small as u32),
        _ => Err(Fault::Poison),
    }
}

fn shift_left(a: &BitInt, count: u32, flags: OverflowFlags) -> Results {
    let shifted = a.shift_left(count);
    // The shift overflows if shifting back does not restore the operand.
    wrapping(flags, |sign| (shifted.clone(), shifted.shift_right(count, sign) != *a))
}

fn shift_right(a: &BitInt, count: u32, sign: Sign, is_exact: bool) -> Results {
    let shifted = a.shift_right(count, sign);
    let holds = !is_exact || shifted.shift_left(count) == *a;
    Results::flagged(shifted, holds)
}

fn truncate(a: &BitInt, width: u32, flags: OverflowFlags) -> Results {
    wrapping(flags, |sign| (a.resize(width, sign), a.resize_exactly(width, sign).is_none()))
}

/// The `result` of an unsigned cast. It is poison if the op has the flag `nneg` and `input` is negative.
fn unsigned_cast(input: &BitInt, is_non_negative: bool, result: impl Into<Datum>) -> Results {
    Results::flagged(result, !(is_non_negative && input.is_negative()))
}

fn remainder(a: &BitInt, b: &BitInt, sign: Sign) -> Result<BitInt, Fault> {
    a.checked_rem(b, sign).ok_or(Fault::DivisionByZero)
}

/// The quotient, rounded toward zero, and the remainder.
fn divide(a: &BitInt, b: &BitInt, sign: Sign) -> Result<(BitInt, BitInt), Fault> {
    let rest = remainder(a, b, sign)?;
    Ok((a.checked_div(b, sign).ok_or(Fault::QuotientOverflow)?, rest))
}

fn truncating_division(a: &BitInt, b: &BitInt, sign: Sign, is_exact: bool) -> Result<Results, Fault> {
    let (quotient, rest) = divide(a, b, sign)?;
    Ok(Results::flagged(quotient, !is_exact || rest.is_zero()))
}

enum Direction {
    Up,
    Down,
}

/// The quotient, rounded in `direction`.
fn rounding_division(a: &BitInt, b: &BitInt, sign: Sign, direction: Direction) -> Result<BitInt, Fault> {
    let (quotient, rest) = divide(a, b, sign)?;
    if rest.is_zero() {
        return Ok(quotient);
    }
    // Rounding toward zero has already rounded a negative quotient up, and a positive one down.
    let is_negative = sign == Signed && a.is_negative() != b.is_negative();
    let correction = match direction {
        Direction::Up if !is_negative => 1,
        Direction::Down if is_negative => -1,
        _ => return Ok(quotient),
    };
    Ok(quotient.wrapping_add(&BitInt::new(a.width(), correction)))
}

/// The low and the high half of the product.
fn full_product(a: &BitInt, b: &BitInt, sign: Sign) -> Results {
    let half = a.width();
    let product = a.resize(2 * half, sign).wrapping_mul(&b.resize(2 * half, sign));
    Results::pair(product.resize(half, sign), product.shift_right(half, sign).resize(half, sign))
}

/// Whether `value` may occur in an op with these `flags`.
fn allows(flags: FastMathFlags, value: Float) -> bool {
    !(flags.contains(FastMathFlags::NNAN) && value.is_nan()
        || flags.contains(FastMathFlags::NINF) && value.is_infinite())
}

/// The result of a float op, which is poison if its flags rule out an input or the result. The other fast-math flags
/// only permit rewrites, so the exact result is always right for them.
fn with_fastmath<const N: usize>(flags: FastMathFlags, inputs: [Float; N], result: Float) -> Results {
    Results::flagged(result, inputs.into_iter().chain([result]).all(|value| allows(flags, value)))
}

/// The greater or the lesser operand, as `side` says. If either is a NaN, so is the result.
pub(crate) fn extreme(a: Float, b: Float, side: Ordering) -> Float {
    // The sum of a NaN and anything is a NaN.
    let Some(order) = a.compare(b) else { return a + b };
    // The two zeros compare as equal, but here the negative one is less.
    let order = order.then(b.is_negative().cmp(&a.is_negative()));
    if order == side { a } else { b }
}

/// Like [`extreme`], but a NaN loses to any number.
pub(crate) fn extreme_number(a: Float, b: Float, side: Ordering) -> Float {
    match (a.is_nan(), b.is_nan()) {
        (_, true) => a,
        (true, _) => b,
        _ => extreme(a, b, side),
    }
}

fn round(a: Float, result: Value<'_>, mode: Option<RoundingMode>) -> Float {
    a.convert_rounding(format(result), mode.map_or(Rounding::NearestEven, Rounding::from))
}

/// `scale` cut down to a power of two, as a value of `format`.
fn power_of_two(scale: Float, format: FloatFormat) -> Float {
    scale.convert_rounding(FloatFormat::F8E8M0FNU, Rounding::TowardZero).convert(format)
}

fn bitcast(a: &Datum, ty: Type) -> Option<Datum> {
    Some(match (a, ty.float_format()) {
        (Integer(a), Some(format)) => Float::from_bits(format, a.to_u128()?).into(),
        (Real(a), Some(format)) => Float::from_bits(format, a.bits()).into(),
        (Real(a), None) => BitInt::from_u128(width(ty), a.bits()).into(),
        _ => a.as_integer()?.clone().into(),
    })
}
