//! The folds of comparisons, `select` and `freeze`.

use std::cmp::Ordering;

use isogloss_ir::{Attribute, BitInt, Sign, Type, Value};
use isogloss_passes::rewrite::{Folded, Known};

use crate::attributes::{FCmpPredicate, ICmpPredicate};
use crate::ops;
use crate::optimize::constants::{Operand, poison, zero};
use crate::optimize::facts::{is_well_defined, possible_bits};
use crate::optimize::function_attributes::has_attribute;
use crate::types::{address_space, lanes};

super::folds! {
    ICmp = compare_integers;
    FCmp = compare_floats;
    Select = select;
    Freeze = freeze;
}

/// An [`ICmpPredicate`] as the outcomes for which it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::optimize) struct Comparison {
    if_less: bool,
    if_equal: bool,
    if_greater: bool,
    is_signed: bool,
}

impl Comparison {
    pub(in crate::optimize) fn new(predicate: ICmpPredicate) -> Self {
        use ICmpPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        Self {
            if_less: matches!(predicate, Ne | Slt | Sle | Ult | Ule),
            if_equal: matches!(predicate, Eq | Sle | Sge | Ule | Uge),
            if_greater: matches!(predicate, Ne | Sgt | Sge | Ugt | Uge),
            is_signed: matches!(predicate, Slt | Sle | Sgt | Sge),
        }
    }

    pub(in crate::optimize) fn predicate(self) -> ICmpPredicate {
        use ICmpPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let all = [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge];
        all.into_iter().find(|&predicate| Self::new(predicate) == self).expect("it was derived from a predicate")
    }

    /// The one that holds exactly if this does not.
    pub(in crate::optimize) fn inverted(self) -> Self {
        Self { if_less: !self.if_less, if_equal: !self.if_equal, if_greater: !self.if_greater, ..self }
    }

    /// The one that means the same with the operands exchanged.
    pub(in crate::optimize) fn swapped(self) -> Self {
        Self { if_less: self.if_greater, if_greater: self.if_less, ..self }
    }

    pub(in crate::optimize) fn unsigned(self) -> Self {
        Self { is_signed: false, ..self }
    }

    pub(in crate::optimize) fn is_equality(self) -> bool {
        self.if_less == self.if_greater
    }

    pub(in crate::optimize) fn sign(self) -> Sign {
        if self.is_signed { Sign::Signed } else { Sign::Unsigned }
    }

    pub(in crate::optimize) fn holds(self, x: &BitInt, y: &BitInt) -> bool {
        match x.compare(y, self.sign()) {
            Ordering::Less => self.if_less,
            Ordering::Equal => self.if_equal,
            Ordering::Greater => self.if_greater,
        }
    }

    /// The outcome of comparing `x` with `y`, if it is the same for all the bits that `x` may have.
    fn decide(self, x: Value<'_>, y: &BitInt) -> Option<bool> {
        let bits = possible_bits(x)?;
        if self.is_equality() {
            return (&(y & &bits) != y).then_some(self.if_less);
        }
        let (least, greatest) = if self.is_signed && bits.is_negative() {
            (BitInt::min_value(y.width(), Sign::Signed), BitInt::max_value(y.width(), Sign::Signed))
        } else {
            (BitInt::new(y.width(), 0), bits)
        };
        Some(self.holds(&least, y)).filter(|&outcome| outcome == self.holds(&greatest, y))
    }
}

fn compare_integers(op: ops::ICmp<'_>, known: Known<'_>) -> Option<Folded> {
    let comparison = Comparison::new(op.predicate());
    let outcome = match (Operand::of(op.lhs(), known), Operand::of(op.rhs(), known)) {
        (Operand::Poison, _) | (_, Operand::Poison) => return Some(poison().into()),
        _ if lanes(op.result().ty()).is_some() => return None,
        (Operand::Integer(x), Operand::Integer(y)) => comparison.holds(&x, &y),
        (Operand::Zero, Operand::Zero) => comparison.if_equal,
        _ if op.lhs() == op.rhs() => comparison.if_equal,
        (_, Operand::Integer(y)) => match comparison.decide(op.lhs(), &y) {
            Some(outcome) => outcome,
            None => return boolean_tested(op.lhs(), comparison, &y).map(Into::into),
        },
        (_, Operand::Zero) if comparison.is_equality() && is_never_null(op.lhs()) => comparison.if_greater,
        _ => return None,
    };
    Some(Attribute::from(outcome).into())
}

/// The boolean that `x` is or extends, if the comparison with `y` gives just that.
fn boolean_tested<'a>(x: Value<'a>, comparison: Comparison, y: &BitInt) -> Option<Value<'a>> {
    let boolean = x.defined_by::<ops::ZExt>().map_or(x, |extension| extension.value());
    let holds_for = |number| comparison.holds(&BitInt::from_u128(y.width(), number), y);
    (boolean.ty() == Type::i1() && holds_for(1) && !holds_for(0)).then_some(boolean)
}

fn is_never_null(pointer: Value<'_>) -> bool {
    pointer.defined_by::<ops::Alloca>().is_some_and(|slot| {
        address_space(pointer.ty()) == Some(0)
            && !slot.ancestors().any(|outer| has_attribute(outer, "null_pointer_is_valid"))
    })
}

fn compare_floats(op: ops::FCmp<'_>, known: Known<'_>) -> Option<Folded> {
    use FCmpPredicate::{False, Oeq, Oge, Ogt, Ole, Olt, One, Ord, True, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};
    let predicate = op.predicate();
    let outcome = match (Operand::of(op.lhs(), known), Operand::of(op.rhs(), known)) {
        (Operand::Poison, _) | (_, Operand::Poison) => return Some(poison().into()),
        _ if lanes(op.result().ty()).is_some() => return None,
        _ if matches!(predicate, False | True) => predicate == True,
        (Operand::Float(x), Operand::Float(y)) => match x.compare(y) {
            Some(Ordering::Less) => matches!(predicate, Olt | Ole | One | Ord | Ult | Ule | Une),
            Some(Ordering::Equal) => matches!(predicate, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule),
            Some(Ordering::Greater) => matches!(predicate, Ogt | Oge | One | Ord | Ugt | Uge | Une),
            None => matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno),
        },
        _ => return None,
    };
    Some(Attribute::from(outcome).into())
}

fn select(op: ops::Select<'_>, known: Known<'_>) -> Option<Folded> {
    let (if_true, if_false) = (op.true_value(), op.false_value());
    match Operand::of(op.condition(), known) {
        Operand::Poison => return Some(poison().into()),
        condition if condition.is_zero() => return Some(if_false.into()),
        Operand::Integer(_) | Operand::Undef => return Some(if_true.into()),
        _ if if_true == if_false => return Some(if_true.into()),
        _ => {}
    }
    match (Operand::of(if_true, known), Operand::of(if_false, known)) {
        (_, Operand::Poison) => Some(if_true.into()),
        (Operand::Poison, _) => Some(if_false.into()),
        // Poison is worse than `undef`, so only a value that is neither can take its place.
        (_, Operand::Undef) if is_well_defined(if_true) => Some(if_true.into()),
        (Operand::Undef, _) if is_well_defined(if_false) => Some(if_false.into()),
        (yes, no) => (if_true.ty() == Type::i1() && yes.is_one() && no.is_zero()).then(|| op.condition().into()),
    }
}

fn freeze(op: ops::Freeze<'_>, known: Known<'_>) -> Option<Folded> {
    let ty = op.value().ty();
    let has_zero = ty.is_integer() || ty.is_float() || address_space(ty).is_some();
    match Operand::of(op.value(), known) {
        Operand::Undef | Operand::Poison => has_zero.then(|| zero(ty).into()),
        Operand::Unknown => is_well_defined(op.value()).then(|| op.value().into()),
        _ => Some(op.value().into()),
    }
}
