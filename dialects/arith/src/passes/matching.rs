//! Recognising the operands of an op: constants, and the results of certain other ops.

use isogloss_ir::{Attribute, BitInt, Float, FloatFormat, Op, OpView, Sign, Type, Value};
use isogloss_passes::interpreter::Datum;
use isogloss_passes::rewrite::{FoldResult, Known};

use super::constants::splat_value;
use crate::evaluate::format;
use crate::ops::{ExtF, ExtSI, ExtUI, SIToFP, UIToFP, XOrI};

/// An operand, with the constant that it is known to be, if any. For a vector or tensor, tests such as
/// [`is_zero`](Self::is_zero) are true if they hold for every element.
pub(super) struct Input<'a> {
    pub(super) value: Value<'a>,
    constant: Option<Attribute>,
}

impl<'a> Input<'a> {
    #[inline]
    pub(super) fn new(value: Value<'a>, known: Known<'_>) -> Self {
        // Another dialect's constant may hold an attribute of another type.
        Self { value, constant: known.constant(value).filter(|constant| constant.ty() == Some(value.ty())) }
    }

    #[inline]
    pub(super) fn of(value: Value<'a>) -> Self {
        Self::new(value, Known::new())
    }

    pub(super) fn ty(&self) -> Type {
        self.value.ty()
    }

    pub(super) fn constant(&self) -> Option<&Attribute> {
        self.constant.as_ref()
    }

    #[inline]
    pub(super) fn integer(&self) -> Option<BitInt> {
        if let Datum::Integer(integer) = splat_value(self.constant()?)? { Some(integer) } else { None }
    }

    pub(super) fn float(&self) -> Option<Float> {
        splat_value(self.constant()?)?.as_float()
    }

    pub(super) fn is_zero(&self) -> bool {
        self.integer().is_some_and(|integer| integer.is_zero())
    }

    pub(super) fn is_one(&self) -> bool {
        self.integer().is_some_and(|integer| integer.is_one())
    }

    pub(super) fn is_all_ones(&self) -> bool {
        self.integer().is_some_and(|integer| integer.is_all_ones())
    }

    pub(super) fn is_nan(&self) -> bool {
        self.float().is_some_and(Float::is_nan)
    }

    /// Whether it is exactly the float `number`, with the same sign if that is a zero.
    pub(super) fn is_float(&self, number: f64) -> bool {
        let number = Float::from(number);
        let is_same = |float: Float| float.compare(number).is_some_and(|order| order.is_eq());
        self.float().is_some_and(|float| is_same(float) && float.is_negative() == number.is_negative())
    }
}

impl From<&Input<'_>> for FoldResult {
    fn from(input: &Input<'_>) -> Self {
        input.value.into()
    }
}

/// The op of kind `O` that defines `value`, provided that its operands are defined before it. In a graph region they
/// need not be, and a rule that looks through ops could then follow a cycle for ever.
#[inline]
pub(super) fn producer<'a, O: OpView<'a>>(value: Value<'a>) -> Option<O> {
    let view = value.defined_by::<O>()?;
    let op = view.op();
    let mut definitions = op.operands().filter_map(Value::defining_op);
    definitions.all(|definition| definition.block() != op.block() || definition.is_before(op)).then_some(view)
}

/// If `one` is an operand of the binary `op`, its other operand.
pub(super) fn other_operand<'a>(op: Op<'a>, one: Value<'a>) -> Option<Value<'a>> {
    let (lhs, rhs) = (op.operand(0), op.operand(1));
    if rhs == one {
        Some(lhs)
    } else if lhs == one {
        Some(rhs)
    } else {
        None
    }
}

/// `x`, if `value` is `~x`, which is written `xori x, -1`.
pub(super) fn complemented(value: Value<'_>) -> Option<Value<'_>> {
    let xor = producer::<XOrI>(value)?;
    Input::of(xor.rhs()).is_all_ones().then(|| xor.lhs())
}

/// A cast of an integer, of a kind that has a signed and an unsigned op.
#[derive(Clone, Copy)]
pub(super) struct IntegerCast<'a> {
    pub(super) input: Value<'a>,
    pub(super) sign: Sign,
    /// Whether it has the flag `nneg`, which only the unsigned ops can have.
    pub(super) is_non_negative: bool,
}

impl<'a> IntegerCast<'a> {
    /// It is `None` if the cast to `result` changes the shape, as it may by making another dimension scalable.
    fn new(input: Value<'a>, result: Value<'a>, sign: Sign, is_non_negative: bool) -> Option<Self> {
        (input.ty().shape() == result.ty().shape()).then_some(Self { input, sign, is_non_negative })
    }
}

/// The `extsi` or `extui` that defines `value`.
pub(super) fn extension(value: Value<'_>) -> Option<IntegerCast<'_>> {
    if let Some(signed) = producer::<ExtSI>(value) {
        return IntegerCast::new(signed.input(), value, Sign::Signed, false);
    }
    let unsigned = producer::<ExtUI>(value)?;
    IntegerCast::new(unsigned.input(), value, Sign::Unsigned, unsigned.is_non_negative())
}

/// The extensions that define `lhs` and `rhs`, if they have the same sign and start from the same type.
pub(super) fn matching_extensions<'a>(lhs: Value<'a>, rhs: Value<'a>) -> Option<(IntegerCast<'a>, IntegerCast<'a>)> {
    let lhs = extension(lhs)?;
    let rhs = extension(rhs)?;
    (lhs.sign == rhs.sign && lhs.input.ty() == rhs.input.ty()).then_some((lhs, rhs))
}

/// The `sitofp` or `uitofp` that defines `value`.
pub(super) fn integer_to_float(value: Value<'_>) -> Option<IntegerCast<'_>> {
    if let Some(signed) = producer::<SIToFP>(value) {
        return IntegerCast::new(signed.input(), value, Sign::Signed, false);
    }
    let unsigned = producer::<UIToFP>(value)?;
    IntegerCast::new(unsigned.input(), value, Sign::Unsigned, unsigned.is_non_negative())
}

/// `x`, if `wide` is `extf x` and that loses nothing. A format with more bits may still have less range.
pub(super) fn exactly_widened(wide: Value<'_>) -> Option<Value<'_>> {
    let x = producer::<ExtF>(wide)?.input();
    includes(format(wide), format(x)).then_some(x)
}

/// Whether every value of the format `narrow` is also one of `wide`.
fn includes(wide: FloatFormat, narrow: FloatFormat) -> bool {
    let survives = |value: Float| {
        let widened = value.convert(wide);
        (value.is_nan() && widened.is_nan()) || widened.convert(narrow) == value
    };
    // The small formats are irregular, but have so few values that all can be tried.
    if narrow.width() <= 8 {
        return (0..1 << narrow.width()).all(|bits| survives(Float::from_bits(narrow, bits)));
    }
    // The larger formats all follow IEEE 754, so the precision and the least positive value decide.
    wide.precision() >= narrow.precision() && survives(Float::from_bits(narrow, 1))
}
