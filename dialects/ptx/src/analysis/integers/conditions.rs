//! Normalises predicates to comparisons, so that two tests of the same thing can be related.
//!
//! A predicate is traced back through copies, negations and the integer forms of a `bool`, to a [`Condition`]: one
//! value compared with another, or with a constant.
//!
//! Whether one condition implies another is decided by testing rather than by a solver. A comparison with a constant
//! changes its outcome only next to that constant, and where the signed and unsigned orders wrap around. A comparison
//! of two values depends only on their order. So a handful of [samples](Condition::samples) yields every combination of
//! outcomes that conditions on the same values can have.

use std::cmp::Ordering;

use isogloss_ir::Value;

use super::bounds::{Bounds, is_integer, is_signed, width_of};
use crate::attributes::{Argument, Comparison};
use crate::isa::SpecialRegister;
use crate::ops::{Guard, Instruction, Special};
use crate::types::{Class, Scalar};

/// An integer operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::analysis) enum Term<'a> {
    Constant(i64),
    Value(Value<'a>),
}

/// The operands of `op` after its one destination, if each is a register or an integer and it has no guard or carry.
pub(in crate::analysis) fn plain_operands(op: Instruction<'_>) -> Option<Vec<Term<'_>>> {
    let [Argument::Write, rest @ ..] = op.arguments().as_slice() else { return None };
    if op.results().len() != 1 || op.operands().len() != op.sources().len() {
        return None;
    }
    // A constant stands for a true predicate if it is not zero.
    let is_logical = op.modifiers().has("pred");
    let mut sources = op.sources();
    let term = |argument: &Argument| match *argument {
        Argument::Read => sources.next().filter(|source| Scalar::of(source.ty()).is_some()).map(Term::Value),
        Argument::Integer(number) => Some(Term::Constant(if is_logical { (number != 0).into() } else { number })),
        _ => None,
    };
    rest.iter().map(term).collect()
}

/// The instruction that gives `value`, with its [`plain_operands`].
pub(super) fn definition(value: Value<'_>) -> Option<(Instruction<'_>, Vec<Term<'_>>)> {
    let op = value.defined_by::<Instruction>()?;
    Some((op, plain_operands(op)?))
}

/// Follows `mov`s back from `value`, to the value or constant that it is a copy of.
pub(in crate::analysis) fn copy_source(mut value: Value<'_>) -> Term<'_> {
    loop {
        let Some((op, operands)) = definition(value) else { return Term::Value(value) };
        match (op.opcode().name(), &operands[..]) {
            ("mov", &[Term::Value(source)]) if width_of(source) == width_of(value) => value = source,
            ("mov", &[Term::Constant(number)]) => return Term::Constant(number),
            _ => return Term::Value(value),
        }
    }
}

impl<'a> Term<'a> {
    /// The term with copies followed. A constant is truncated to `width` bits and sign-extended.
    pub(super) fn resolved(self, width: u32) -> Self {
        match self.value().map_or(self, copy_source) {
            Self::Constant(number) => {
                Self::Constant(Bounds::exactly(number.into()).wrapped(width, width > 1).min as i64)
            }
            value => value,
        }
    }

    pub(in crate::analysis) fn value(self) -> Option<Value<'a>> {
        match self {
            Self::Value(value) => Some(value),
            Self::Constant(_) => None,
        }
    }

    pub(in crate::analysis) fn constant(self) -> Option<i64> {
        match self {
            Self::Constant(number) => Some(number),
            Self::Value(_) => None,
        }
    }
}

/// A comparison of two integers, as the set of their orderings for which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::analysis) struct Relation {
    pub(super) less: bool,
    pub(super) equal: bool,
    pub(super) greater: bool,
}

impl Relation {
    const NOT_EQUAL: Self = Self { less: true, equal: false, greater: true };

    /// `None` for a comparison that only floats have.
    pub(super) fn of(comparison: Comparison) -> Option<Self> {
        Some(match comparison {
            Comparison::Eq => Self { less: false, equal: true, greater: false },
            Comparison::Ne => Self::NOT_EQUAL,
            Comparison::Lt | Comparison::Lo => Self { less: true, equal: false, greater: false },
            Comparison::Le | Comparison::Ls => Self { less: true, equal: true, greater: false },
            Comparison::Gt | Comparison::Hi => Self { less: false, equal: false, greater: true },
            Comparison::Ge | Comparison::Hs => Self { less: false, equal: true, greater: true },
            _ => return None,
        })
    }

    fn negated(self) -> Self {
        Self { less: !self.less, equal: !self.equal, greater: !self.greater }
    }

    /// The relation with its sides swapped: `<` becomes `>`.
    fn swapped(self) -> Self {
        Self { less: self.greater, equal: self.equal, greater: self.less }
    }

    fn holds_for(self, ordering: Ordering) -> bool {
        match ordering {
            Ordering::Less => self.less,
            Ordering::Equal => self.equal,
            Ordering::Greater => self.greater,
        }
    }
}

/// The comparison `left relation right`. A predicate that cannot be traced to a comparison is the condition `p != 0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::analysis) struct Condition<'a> {
    pub(in crate::analysis) left: Value<'a>,
    pub(in crate::analysis) right: Term<'a>,
    pub(in crate::analysis) relation: Relation,
    pub(in crate::analysis) is_signed: bool,
}

/// Numbers for the two sides of a [`Condition`]. `right` is not used where that side is a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::analysis) struct Sample {
    pub(in crate::analysis) left: i64,
    pub(in crate::analysis) right: i64,
}

/// A key under which equal values compare equal. Each read of a special register is an SSA value of its own, so a
/// register that never changes is identified by its name and the width at which it is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity<'a> {
    Special(SpecialRegister, u32),
    Value(Value<'a>),
}

fn identity(value: Value<'_>) -> Identity<'_> {
    match value.defined_by::<Special>().map(Special::register) {
        Some(register) if !register.is_volatile() => Identity::Special(register, width_of(value)),
        _ => Identity::Value(value),
    }
}

impl<'a> Condition<'a> {
    /// The condition under which `guard` holds.
    pub(in crate::analysis) fn of_guard(guard: Guard<'a>) -> Self {
        Self::of(guard.predicate(), !guard.is_negated())
    }

    /// The condition under which `predicate` has the value `wanted`.
    pub(in crate::analysis) fn of(predicate: Value<'a>, wanted: bool) -> Self {
        let mut condition = Self::is_set(predicate).negated_if(!wanted);
        while let Some(simpler) = condition.simplified() {
            condition = simpler;
        }
        condition
    }

    fn is_set(predicate: Value<'a>) -> Self {
        Self { left: predicate, right: Term::Constant(0), relation: Relation::NOT_EQUAL, is_signed: true }
    }

    /// The opposite condition if `is_negated`, and else this one.
    pub(in crate::analysis) fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self { relation: self.relation.negated(), ..self } } else { self }
    }

    /// The same condition with its sides swapped. `None` if the right side is a constant.
    pub(super) fn swapped(self) -> Option<Self> {
        let left = self.right.value()?;
        Some(Self { left, right: Term::Value(self.left), relation: self.relation.swapped(), ..self })
    }

    /// One step of normalisation: the same condition, on the operands of the op that defines its left side.
    fn simplified(self) -> Option<Self> {
        let (op, operands) = definition(self.left)?;
        let holds_at = |left: i64| self.holds(Sample { left, right: 0 });
        // Where the left side is `picker ? if_true : if_false`, the condition is `picker` or its opposite, unless both
        // numbers give the same outcome.
        let picked_by = |picker: Self, if_true: i64, if_false: i64| {
            let depends_on_it = self.right.constant().is_some() && holds_at(if_true) != holds_at(if_false);
            depends_on_it.then(|| picker.negated_if(holds_at(if_false)))
        };
        let is_predicate = width_of(self.left) == 1;
        match (op.opcode().name(), &operands[..]) {
            ("mov", &[Term::Value(left)]) if width_of(left) == width_of(self.left) => Some(Self { left, ..self }),
            ("not", &[Term::Value(source)]) | ("xor", &[Term::Value(source), Term::Constant(1)]) if is_predicate => {
                picked_by(Self::is_set(source), 0, 1)
            }
            ("setp", &[left, right]) => picked_by(Self::of_comparison(op, left, right)?, 1, 0),
            ("selp", &[Term::Constant(first @ 0..=1), Term::Constant(second @ 0..=1), Term::Value(predicate)]) => {
                picked_by(Self::is_set(predicate), first, second)
            }
            // Unoptimised code keeps a `bool` in an integer, and masks and widens it.
            ("and", &[Term::Value(left), Term::Constant(mask)]) if mask & 1 == 1 && is_boolean(left) => {
                Some(Self { left, ..self })
            }
            ("cvt", &[Term::Value(left)]) if op.modifiers().types().all(is_integer) && is_boolean(left) => {
                matches!(self.right, Term::Constant(0..=1)).then_some(Self { left, ..self })
            }
            _ => None,
        }
    }

    /// The condition that an integer `setp` computes. A constant goes on the right.
    fn of_comparison(op: Instruction<'a>, left: Term<'a>, right: Term<'a>) -> Option<Self> {
        let ty = op.modifiers().types().next().filter(|&ty| is_integer(ty) && ty.class() != Class::Predicate)?;
        let relation = Relation::of(op.modifiers().comparison()?)?;
        let is_signed = is_signed(ty);
        match (left.resolved(ty.width()), right.resolved(ty.width())) {
            (Term::Value(left), right) => Some(Self { left, right, relation, is_signed }),
            (right, Term::Value(left)) => Some(Self { left, right, relation: relation.swapped(), is_signed }),
            _ => None,
        }
    }

    /// Whether the condition holds if its sides have the values of `sample`.
    pub(in crate::analysis) fn holds(self, sample: Sample) -> bool {
        let left = sample.left;
        let right = self.right.constant().unwrap_or(sample.right);
        // Both are sign-extended, which keeps their order as unsigned numbers too.
        let ordering = if self.is_signed { left.cmp(&right) } else { left.cast_unsigned().cmp(&right.cast_unsigned()) };
        self.relation.holds_for(ordering)
    }

    /// The values that it compares.
    fn subjects(self) -> impl Iterator<Item = Identity<'a>> {
        [Some(self.left), self.right.value()].into_iter().flatten().map(identity)
    }

    /// This condition with its sides in the same order as those of `other`, if the two compare the same values.
    pub(in crate::analysis) fn aligned_with(self, other: Self) -> Option<Self> {
        [Some(self), self.swapped()].into_iter().flatten().find(|form| form.subjects().eq(other.subjects()))
    }

    /// Values to try for the two sides. For any conditions on the same values, the union of their samples produces
    /// every combination of outcomes that is possible.
    pub(in crate::analysis) fn samples(self) -> Vec<Sample> {
        let Term::Constant(constant) = self.right else {
            // The sides in each order, as signed and as unsigned numbers.
            return [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)].map(|(left, right)| Sample { left, right }).to_vec();
        };
        let all = Bounds::of_register(self.left);
        let edges =
            [constant.saturating_sub(1), constant, constant.saturating_add(1), -1, 0, all.min as i64, all.max as i64];
        let possible = edges.into_iter().filter(|&left| (all.min..=all.max).contains(&left.into()));
        possible.map(|left| Sample { left, right: 0 }).collect()
    }

    /// The outcome of `other`, if it follows from this condition being true.
    pub(in crate::analysis) fn implied_outcome(self, other: Self) -> Option<bool> {
        let other = other.aligned_with(self)?;
        let samples = self.samples().into_iter().chain(other.samples());
        let mut outcomes = samples.filter(|&sample| self.holds(sample)).map(|sample| other.holds(sample));
        let first = outcomes.next()?;
        outcomes.all(|outcome| outcome == first).then_some(first)
    }
}

/// Whether `value` is sure to be 0 or 1, because it derives from a `selp` between those.
fn is_boolean(mut value: Value<'_>) -> bool {
    while let Some((op, operands)) = definition(value).filter(|(op, _)| op.modifiers().types().all(is_integer)) {
        match (op.opcode().name(), &operands[..]) {
            ("selp", [Term::Constant(0..=1), Term::Constant(0..=1), _]) => return true,
            ("mov" | "cvt" | "and", &[Term::Value(source), ..]) => value = source,
            _ => break,
        }
    }
    false
}

/// Follows copies, conversions and constant masks back from `value`.
pub(in crate::analysis) fn converted_from(mut value: Value<'_>) -> Value<'_> {
    while let Some((op, operands)) = definition(value) {
        match (op.opcode().name(), &operands[..]) {
            ("mov" | "cvt", &[Term::Value(source)]) | ("and", &[Term::Value(source), Term::Constant(_)]) => {
                value = source
            }
            _ => break,
        }
    }
    value
}
