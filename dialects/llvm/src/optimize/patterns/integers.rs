//! The patterns of integer arithmetic.

use isogloss_ir::{BitInt, Builder, Op, OpDef, OpName, OpState, Sign, ValueId};
use isogloss_passes::rewrite::Rewrite;

use crate::ops;
use crate::optimize::constants::{build_integer, integer_of};
use crate::optimize::facts::{is_non_negative, possible_bits, shift_count};

/// Builds the binary op called `name`, with no flags.
fn build(b: &mut Builder<'_>, name: OpName, x: ValueId, y: ValueId) -> ValueId {
    let mut state = OpState::new(name);
    state.add_operands([x, y]).add_result(b.value(x).ty());
    let op = b.insert(state);
    b.op(op).result(0).id()
}

/// Replaces the matched op by `x name constant`.
pub(super) fn with_constant(name: OpName, x: ValueId, constant: BitInt) -> Option<Rewrite> {
    Rewrite::replace(move |b| {
        let constant = build_integer(b, constant);
        build(b, name, x, constant)
    })
}

/// x - c = x + (-c)
pub(super) fn subtract_constant(sub: ops::Sub<'_>) -> Option<Rewrite> {
    with_constant(ops::Add::op_name(), sub.lhs().id(), integer_of(sub.rhs())?.wrapping_neg())
}

/// (x op c) op d = x op (c op d)
pub(super) fn join_constants(op: Op<'_>) -> Option<Rewrite> {
    let inner = op.operand(0).defining_op().filter(|inner| inner.name() == op.name() && *inner != op)?;
    let (first, second) = (integer_of(inner.operand(1))?, integer_of(op.operand(1))?);
    let joined = match op.name() {
        name if name == ops::Add::op_name() => first.wrapping_add(&second),
        name if name == ops::Mul::op_name() => first.wrapping_mul(&second),
        name if name == ops::And::op_name() => &first & &second,
        name if name == ops::Or::op_name() => &first | &second,
        _ => &first ^ &second,
    };
    with_constant(op.name(), inner.operand(0).id(), joined)
}

/// (x << c) << d = x << (c + d), and likewise to the right
pub(super) fn join_shifts(op: Op<'_>) -> Option<Rewrite> {
    let inner = op.operand(0).defining_op().filter(|inner| inner.name() == op.name() && *inner != op)?;
    let (first, second) = (integer_of(inner.operand(1))?, integer_of(op.operand(1))?);
    let count = Some(shift_count(&first)? + shift_count(&second)?).filter(|&count| count < first.width())?;
    with_constant(op.name(), inner.operand(0).id(), BitInt::from_u128(first.width(), count.into()))
}

/// (x << c) >> c = x & mask
pub(super) fn shift_back(op: ops::LShr<'_>) -> Option<Rewrite> {
    let (left, count) = (op.lhs().defined_by::<ops::Shl>()?, integer_of(op.rhs())?);
    let shift = shift_count(&count).filter(|_| integer_of(left.rhs()).as_ref() == Some(&count))?;
    with_constant(
        ops::And::op_name(),
        left.lhs().id(),
        BitInt::new(count.width(), -1).shift_right(shift, Sign::Unsigned),
    )
}

/// An op that sees only some bits of `x | y` takes `x` instead, if `y` has none of those. This undoes the packing of
/// fields into one integer.
pub(super) fn drop_unseen_bits(op: Op<'_>) -> Option<Rewrite> {
    let or = op.operand(0).defined_by::<ops::Or>()?;
    let width = or.result().ty().integer_width()?;
    let seen = if op.is::<ops::Trunc>() {
        BitInt::new(op.result(0).ty().integer_width()?, -1).resize(width, Sign::Unsigned)
    } else if op.is::<ops::And>() {
        integer_of(op.operand(1))?
    } else {
        BitInt::new(width, -1).shift_left(shift_count(&integer_of(op.operand(1))?)?)
    };
    let is_unseen = |position| possible_bits(or.operand(position)).is_some_and(|bits| (&bits & &seen).is_zero());
    let kept = or.operand(1 - [0, 1].into_iter().find(|&position| is_unseen(position))?).id();
    if kept == or.result().id() {
        return None;
    }
    Rewrite::edit(move |b, op| {
        b.set_operand(op, 0, kept);
        // These speak of the bits that are not seen.
        let flags = if b.op(op).is::<ops::Trunc>() { "overflowFlags" } else { "isExact" };
        b.remove_attribute(op, flags);
        Ok(())
    })
}

/// A signed op on numbers that are not negative is the unsigned one, which is cheaper.
pub(super) fn without_sign(op: Op<'_>) -> Option<Rewrite> {
    let is_shift = op.is::<ops::AShr>();
    if !is_non_negative(op.operand(0)) || !(is_shift || is_non_negative(op.operand(1))) {
        return None;
    }
    let name = match op.name() {
        name if name == ops::SDiv::op_name() => ops::UDiv::op_name(),
        name if name == ops::SRem::op_name() => ops::URem::op_name(),
        _ => ops::LShr::op_name(),
    };
    let (x, y) = (op.operand(0).id(), op.operand(1).id());
    Rewrite::replace(move |b| build(b, name, x, y))
}

/// The `n` for which the second operand of `op` is 2 to the power of `n`.
fn exponent(op: Op<'_>) -> Option<BitInt> {
    let constant = integer_of(op.operand(1))?;
    let number = constant.to_u128().filter(|number| number.is_power_of_two())?;
    Some(BitInt::from_u128(constant.width(), number.ilog2().into()))
}

pub(super) fn multiply_by_power_of_two(mul: ops::Mul<'_>) -> Option<Rewrite> {
    with_constant(ops::Shl::op_name(), mul.lhs().id(), exponent(*mul)?)
}

pub(super) fn divide_by_power_of_two(div: ops::UDiv<'_>) -> Option<Rewrite> {
    with_constant(ops::LShr::op_name(), div.lhs().id(), exponent(*div)?)
}

pub(super) fn remainder_by_power_of_two(rem: ops::URem<'_>) -> Option<Rewrite> {
    let one = BitInt::from_u128(exponent(*rem)?.width(), 1);
    with_constant(ops::And::op_name(), rem.lhs().id(), integer_of(rem.rhs())?.wrapping_sub(&one))
}
