//! The folds of integer arithmetic.

use isogloss_ir::{BitInt, Op, Sign, Value};
use isogloss_passes::rewrite::{Folded, Known};

use crate::ops;
use crate::optimize::constants::{Operand, integer, poison, undef, zero};
use crate::optimize::facts::{possible_bits, shift_count};

super::folds! {
    Add = |op, known| fold(*op, known, |x, y| Some(x.wrapping_add(y)), &[add, |op| add(&op.commuted())]);
    Sub = |op, known| fold(*op, known, |x, y| Some(x.wrapping_sub(y)), &[sub]);
    Mul = |op, known| fold(*op, known, |x, y| Some(x.wrapping_mul(y)), &[mul, |op| mul(&op.commuted())]);
    And = |op, known| fold(*op, known, |x, y| Some(x & y), &[and, |op| and(&op.commuted())]);
    Or = |op, known| fold(*op, known, |x, y| Some(x | y), &[or, |op| or(&op.commuted())]);
    Xor = |op, known| fold(*op, known, |x, y| Some(x ^ y), &[xor, |op| xor(&op.commuted())]);
    Shl = |op, known| fold(*op, known, |x, y| Some(x.shift_left(shift_count(y)?)), &[shift, no_bits_left]);
    LShr = |op, known| fold(*op, known, |x, y| Some(x.shift_right(shift_count(y)?, Sign::Unsigned)), &[shift, no_bits_left]);
    AShr = |op, known| fold(*op, known, |x, y| Some(x.shift_right(shift_count(y)?, Sign::Signed)), &[shift]);
    UDiv = |op, known| divide(*op, known, |x, y| x.checked_div(y, Sign::Unsigned), false);
    SDiv = |op, known| divide(*op, known, |x, y| x.checked_div(y, Sign::Signed), false);
    URem = |op, known| divide(*op, known, |x, y| x.checked_rem(y, Sign::Unsigned), true);
    SRem = |op, known| divide(*op, known, |x, y| x.checked_rem(y, Sign::Signed), true);
}

/// `x op y`
struct Binary<'a> {
    result: Value<'a>,
    x: Value<'a>,
    y: Value<'a>,
    known_x: Operand,
    known_y: Operand,
}

impl<'a> Binary<'a> {
    fn new(op: Op<'a>, known: Known<'_>) -> Self {
        let (x, y) = (op.operand(0), op.operand(1));
        Self { result: op.result(0), x, y, known_x: Operand::of(x, known), known_y: Operand::of(y, known) }
    }

    fn commuted(&self) -> Self {
        Self { x: self.y, y: self.x, known_x: self.known_y.clone(), known_y: self.known_x.clone(), ..*self }
    }

    fn zero(&self) -> Option<Folded> {
        Some(zero(self.x.ty()).into())
    }

    fn all_ones(&self) -> Option<Folded> {
        Some(integer(BitInt::new(self.x.ty().integer_width()?, -1)).into())
    }
}

type Evaluate = fn(&BitInt, &BitInt) -> Option<BitInt>;
type Identity = fn(&Binary<'_>) -> Option<Folded>;

/// Folds an op that is defined for all operands. Where `evaluate` gives nothing, the result is poison.
fn fold(op: Op<'_>, known: Known<'_>, evaluate: Evaluate, identities: &[Identity]) -> Option<Folded> {
    let binary = Binary::new(op, known);
    match (&binary.known_x, &binary.known_y) {
        (Operand::Poison, _) | (_, Operand::Poison) => Some(poison().into()),
        (Operand::Integer(x), Operand::Integer(y)) => Some(evaluate(x, y).map_or_else(poison, integer).into()),
        _ => identities.iter().find_map(|identity| identity(&binary)),
    }
}

fn divide(op: Op<'_>, known: Known<'_>, evaluate: Evaluate, is_remainder: bool) -> Option<Folded> {
    let binary = Binary::new(op, known);
    match (&binary.known_x, &binary.known_y) {
        (Operand::Integer(x), Operand::Integer(y)) => evaluate(x, y).map(|result| integer(result).into()),
        (_, y) if y.is_one() && is_remainder => binary.zero(),
        (_, y) if y.is_one() => Some(binary.x.into()),
        _ => None,
    }
}

/// x + 0 = x, x + undef = undef, (a - y) + y = a
fn add(op: &Binary<'_>) -> Option<Folded> {
    match &op.known_y {
        y if y.is_zero() => Some(op.x.into()),
        Operand::Undef => Some(undef().into()),
        _ => op.x.defined_by::<ops::Sub>().filter(|sub| sub.rhs() == op.y).map(|sub| sub.lhs().into()),
    }
}

/// x - 0 = x, x - x = 0, (a + y) - y = a, x - (x - a) = a
fn sub(op: &Binary<'_>) -> Option<Folded> {
    if op.known_y.is_zero() {
        Some(op.x.into())
    } else if op.x == op.y {
        op.zero()
    } else if matches!(op.known_x, Operand::Undef) || matches!(op.known_y, Operand::Undef) {
        Some(undef().into())
    } else if let Some(other) = op.x.defined_by::<ops::Add>().and_then(|add| other_operand(*add, op.y)) {
        Some(other.into())
    } else {
        op.y.defined_by::<ops::Sub>().filter(|sub| sub.lhs() == op.x).map(|sub| sub.rhs().into())
    }
}

/// The operand of the binary `op` that is not `operand`, if one is.
fn other_operand<'a>(op: Op<'a>, operand: Value<'a>) -> Option<Value<'a>> {
    op.operands().position(|found| found == operand).map(|position| op.operand(1 - position))
}

/// x * 0 = 0, x * 1 = x
fn mul(op: &Binary<'_>) -> Option<Folded> {
    match &op.known_y {
        y if y.is_zero() || matches!(y, Operand::Undef) => op.zero(),
        y => y.is_one().then(|| op.x.into()),
    }
}

/// x & x = x, (a & y) & y = a & y, and a mask that keeps all or none of the bits that x may have
fn and(op: &Binary<'_>) -> Option<Folded> {
    if op.known_y.is_zero() || matches!(op.known_y, Operand::Undef) {
        return op.zero();
    }
    if op.x == op.y || op.x.defined_by::<ops::And>().is_some_and(|and| other_operand(*and, op.y).is_some()) {
        return Some(op.x.into());
    }
    let (mask, bits) = (op.known_y.integer()?, possible_bits(op.x)?);
    match mask & &bits {
        kept if kept.is_zero() => op.zero(),
        kept => (kept == bits).then(|| op.x.into()),
    }
}

/// x | 0 = x, x | x = x, x | -1 = -1, (a | y) | y = a | y
fn or(op: &Binary<'_>) -> Option<Folded> {
    if op.known_y.is_all_ones() || matches!(op.known_y, Operand::Undef) {
        return op.all_ones();
    }
    let repeats = op.x.defined_by::<ops::Or>().is_some_and(|or| other_operand(*or, op.y).is_some());
    (op.known_y.is_zero() || op.x == op.y || repeats).then(|| op.x.into())
}

/// x ^ 0 = x, x ^ x = 0, (a ^ y) ^ y = a
fn xor(op: &Binary<'_>) -> Option<Folded> {
    match &op.known_y {
        y if y.is_zero() => Some(op.x.into()),
        _ if op.x == op.y => op.zero(),
        Operand::Undef => Some(undef().into()),
        _ => other_operand(*op.x.defined_by::<ops::Xor>()?, op.y).map(Into::into),
    }
}

/// A shift by 0 does nothing, one of 0 gives 0, and one by the width or more gives poison.
fn shift(op: &Binary<'_>) -> Option<Folded> {
    match (&op.known_x, &op.known_y) {
        (_, count) if count.is_zero() => Some(op.x.into()),
        (_, Operand::Integer(count)) if shift_count(count).is_none() => Some(poison().into()),
        (x, _) if x.is_zero() || matches!(x, Operand::Undef) => op.zero(),
        _ => None,
    }
}

/// A shift that loses all the bits that may be set gives 0.
fn no_bits_left(op: &Binary<'_>) -> Option<Folded> {
    if possible_bits(op.result)?.is_zero() { op.zero() } else { None }
}
