//! What folds and patterns ask about the operands of an op.

use std::ops::Deref;

use isogloss_ir::{Attribute, BitInt, Builder, Float, Op, OpView, Sign, Type, Value, ValueId};
use isogloss_passes::interpreter::Datum;
use isogloss_passes::rewrite::{FoldResult, Known};

use super::constants::uniform;
use crate::ops::{ExtSI, ExtUI, SIToFP, UIToFP, XOrI};

/// A value, with the constant that it is known to be. A test of that constant asks the same of every element.
pub(super) struct Input<'a> {
    value: Value<'a>,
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

    pub(super) fn constant(&self) -> Option<&Attribute> {
        self.constant.as_ref()
    }

    #[inline]
    pub(super) fn integer(&self) -> Option<BitInt> {
        if let Datum::Integer(integer) = uniform(self.constant()?)? { Some(integer) } else { None }
    }

    pub(super) fn float(&self) -> Option<Float> {
        uniform(self.constant()?)?.as_float()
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

    /// Whether it is exactly the float `number`, with the same sign if that is a zero.
    pub(super) fn is_float(&self, number: f64) -> bool {
        let number = Float::from(number);
        let is_same = |float: Float| float.compare(number).is_some_and(|order| order.is_eq());
        self.float().is_some_and(|float| is_same(float) && float.is_negative() == number.is_negative())
    }
}

impl<'a> Deref for Input<'a> {
    type Target = Value<'a>;

    fn deref(&self) -> &Value<'a> {
        &self.value
    }
}

impl From<&Input<'_>> for FoldResult {
    fn from(input: &Input<'_>) -> Self {
        input.value.into()
    }
}

/// The op of kind `O` that gives `value`, if its operands come before it. In a graph region they need not, and a rule
/// that looks through ops could then chase a cycle for ever.
#[inline]
pub(super) fn producer<'a, O: OpView<'a>>(value: Value<'a>) -> Option<O> {
    let follows = |op: Op<'a>, source: Op<'a>| source.block() != op.block() || source.is_before(op);
    let is_ordered = |op: Op<'a>| op.operands().filter_map(Value::defining_op).all(|source| follows(op, source));
    value.defined_by::<O>().filter(|view| is_ordered(view.op()))
}

/// The operand that `op`, which has two, has besides `one`.
pub(super) fn other_operand<'a>(op: Op<'a>, one: Value<'a>) -> Option<Value<'a>> {
    let (lhs, rhs) = (op.operand(0), op.operand(1));
    if rhs == one { Some(lhs) } else { (lhs == one).then_some(rhs) }
}

/// `x`, if `value` is `~x`.
pub(super) fn complemented(value: Value<'_>) -> Option<Value<'_>> {
    producer::<XOrI>(value).filter(|xor| Input::of(xor.rhs()).is_all_ones()).map(XOrI::lhs)
}

fn signed_source<'a, S: OpView<'a>, U: OpView<'a>>(value: Value<'a>) -> Option<(Value<'a>, Sign)> {
    let signed = producer::<S>(value).map(|cast| (cast.op().operand(0), Sign::Signed));
    let source = signed.or_else(|| producer::<U>(value).map(|cast| (cast.op().operand(0), Sign::Unsigned)));
    // A cast may change which dimension is scalable.
    source.filter(|(x, _)| x.ty().shape() == value.ty().shape())
}

/// `x`, if `value` is `extsi x` or `extui x`.
pub(super) fn extended(value: Value<'_>) -> Option<(Value<'_>, Sign)> {
    signed_source::<ExtSI, ExtUI>(value)
}

/// `x` and `y`, if `lhs` and `rhs` extend them from one type in one way.
pub(super) fn both_extended<'a>(lhs: Value<'a>, rhs: Value<'a>) -> Option<(Value<'a>, Value<'a>, Sign)> {
    let ((x, sign), (y, other_sign)) = (extended(lhs)?, extended(rhs)?);
    (sign == other_sign && x.ty() == y.ty()).then_some((x, y, sign))
}

/// `x`, if `value` is `sitofp x` or `uitofp x`.
pub(super) fn made_float(value: Value<'_>) -> Option<(Value<'_>, Sign)> {
    signed_source::<SIToFP, UIToFP>(value)
}

/// Whether `value` is the result of an `extui` or `uitofp` with the flag `nneg`.
pub(super) fn has_non_negative_input(value: Value<'_>) -> bool {
    value.defined_by::<ExtUI>().is_some_and(ExtUI::is_non_negative)
        || value.defined_by::<UIToFP>().is_some_and(UIToFP::is_non_negative)
}

/// Makes `extsi x` or `extui x`. The latter can promise that `x` is not negative.
pub(super) fn extend(builder: &mut Builder<'_>, x: ValueId, sign: Sign, is_non_negative: bool, ty: Type) -> ValueId {
    match sign {
        Sign::Signed => ExtSI::build(builder, x, ty),
        Sign::Unsigned => ExtUI::builder(x, ty).is_non_negative(is_non_negative).build(builder).result(),
    }
}
