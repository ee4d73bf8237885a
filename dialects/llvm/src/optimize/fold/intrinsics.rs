//! The folds of intrinsics.

use std::cmp::Ordering;

use isogloss_ir::attributes::Array;
use isogloss_ir::{AsOp, Attribute, BitInt, Op, OpDef, OpName, Registry, Sign};
use isogloss_passes::rewrite::{Fold, Folded, Known};

use crate::ops;
use crate::optimize::constants::{Operand, integer};
use crate::optimize::intrinsics::IntrinsicCall;

pub(super) fn register(registry: &mut Registry) {
    let named = families().filter_map(ops::Intrinsic::op_named);
    for op in named.chain([ops::Call::op_name(), ops::CallIntrinsic::op_name()]) {
        registry.attach_as::<dyn Fold, Folding>(op);
    }
}

/// The view through which each form of a call gets its fold.
#[derive(Clone, Copy)]
struct Folding<'a>(Op<'a>);

impl<'a> AsOp<'a> for Folding<'a> {
    fn op(&self) -> Op<'a> {
        self.0
    }
}

impl<'a> OpDef<'a> for Folding<'a> {
    type View<'b> = Folding<'b>;

    /// Nothing is cast to this view, so any of its ops will do.
    fn op_name() -> OpName {
        ops::CallIntrinsic::op_name()
    }

    fn wrap(op: Op<'a>) -> Self {
        Self(op)
    }
}

impl<'a> Fold<'a> for Folding<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        fold(self.0, known)
    }
}

/// Computes an intrinsic from its leading operands, which are integers of one width, of at most 128 bits.
type Evaluate = fn(&[BitInt]) -> Option<Attribute>;

/// The intrinsics on integers, each with the number of operands that decide its result. A flag that follows those can
/// only make the result poison.
const ON_INTEGERS: [(&str, usize, Evaluate); 18] = [
    ("abs", 1, |x| Some(integer(if x[0].is_negative() { x[0].wrapping_neg() } else { x[0].clone() }))),
    ("ctpop", 1, |x| of_bits(&x[0], |bits, _| bits.count_ones().into())),
    ("ctlz", 1, |x| of_bits(&x[0], |bits, width| (bits.leading_zeros() - (128 - width)).into())),
    ("cttz", 1, |x| of_bits(&x[0], |bits, width| bits.trailing_zeros().min(width).into())),
    ("bswap", 1, |x| of_bits(&x[0], |bits, width| bits.swap_bytes() >> (128 - width))),
    ("bitreverse", 1, |x| of_bits(&x[0], |bits, width| bits.reverse_bits() >> (128 - width))),
    ("smax", 2, |x| pick(x, Sign::Signed, Ordering::Greater)),
    ("smin", 2, |x| pick(x, Sign::Signed, Ordering::Less)),
    ("umax", 2, |x| pick(x, Sign::Unsigned, Ordering::Greater)),
    ("umin", 2, |x| pick(x, Sign::Unsigned, Ordering::Less)),
    ("fshl", 3, |x| funnel(x, rotation(&x[2])?)),
    ("fshr", 3, |x| funnel(x, x[2].width() - rotation(&x[2])?)),
    ("sadd.with.overflow", 2, |x| with_overflow(x[0].overflowing_add(&x[1], Sign::Signed))),
    ("uadd.with.overflow", 2, |x| with_overflow(x[0].overflowing_add(&x[1], Sign::Unsigned))),
    ("ssub.with.overflow", 2, |x| with_overflow(x[0].overflowing_sub(&x[1], Sign::Signed))),
    ("usub.with.overflow", 2, |x| with_overflow(x[0].overflowing_sub(&x[1], Sign::Unsigned))),
    ("smul.with.overflow", 2, |x| with_overflow(x[0].overflowing_mul(&x[1], Sign::Signed))),
    ("umul.with.overflow", 2, |x| with_overflow(x[0].overflowing_mul(&x[1], Sign::Unsigned))),
];

/// The intrinsics that give their first operand. They only carry a hint.
const IDENTITIES: [&str; 3] = ["expect", "expect.with.probability", "ssa.copy"];

/// The names of all the intrinsics that can fold.
fn families() -> impl Iterator<Item = &'static str> {
    ON_INTEGERS.into_iter().map(|(family, ..)| family).chain(IDENTITIES).chain(["fabs", "is.constant"])
}

fn fold(op: Op<'_>, known: Known<'_>) -> Option<Folded> {
    let call = IntrinsicCall::of(op).filter(|_| op.results().len() == 1)?;
    let (first, ty) = (call.arguments.get(0)?, op.result(0).ty());
    if IDENTITIES.into_iter().any(|family| call.is(family)) {
        return (first.ty() == ty).then(|| first.into());
    }
    match Operand::of(first, known) {
        // That a value is no constant can be said only once nothing will make it one, so that is left to the back end.
        Operand::Integer(_) | Operand::Float(_) if call.is("is.constant") => {
            ty.is_bool().then(|| Attribute::from(true).into())
        }
        Operand::Float(x) if call.is("fabs") && first.ty() == ty => {
            Some(Attribute::from(if x.is_negative() { -x } else { x }).into())
        }
        Operand::Integer(x) if (1..=128).contains(&x.width()) => {
            let (_, count, evaluate) = ON_INTEGERS.into_iter().find(|(family, ..)| call.is(family))?;
            let operand = |position| {
                let value = call.arguments.get(position).filter(|value| value.ty() == first.ty())?;
                Operand::of(value, known).integer().cloned()
            };
            let result = evaluate(&(0..count).map(operand).collect::<Option<Vec<BitInt>>>()?)?;
            // Nothing has checked the types of a call.
            let fits = result.ty().map_or_else(|| crate::types::member_count(ty) == Some(2), |found| found == ty);
            fits.then(|| result.into())
        }
        _ => None,
    }
}

fn of_bits(x: &BitInt, compute: fn(u128, u32) -> u128) -> Option<Attribute> {
    Some(integer(BitInt::from_u128(x.width(), compute(x.to_u128()?, x.width()))))
}

fn pick(x: &[BitInt], sign: Sign, wanted: Ordering) -> Option<Attribute> {
    Some(integer(x[usize::from(x[1].compare(&x[0], sign) == wanted)].clone()))
}

/// The count of a funnel shift, which wraps at the width.
fn rotation(count: &BitInt) -> Option<u32> {
    Some((count.to_u128()? % u128::from(count.width())) as u32)
}

/// The high half of the first two operands, joined and shifted left by `count`, which is at most their width.
fn funnel(x: &[BitInt], count: u32) -> Option<Attribute> {
    let width = x[0].width();
    let high = x[0].to_u128()?.checked_shl(count).unwrap_or(0);
    let low = x[1].to_u128()?.checked_shr(width - count).unwrap_or(0);
    Some(integer(BitInt::from_u128(width, high | low)))
}

fn with_overflow((result, overflows): (BitInt, bool)) -> Option<Attribute> {
    Some(Attribute::new(Array::from_iter([integer(result), overflows.into()])))
}
