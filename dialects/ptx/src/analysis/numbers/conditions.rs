//! Predicates as comparisons, so that two tests of the same thing can be related.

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

/// What `value` is a copy of.
pub(in crate::analysis) fn original(mut value: Value<'_>) -> Term<'_> {
    loop {
        match definition(value).filter(|(op, _)| op.opcode().name() == "mov").as_ref().map(|(_, from)| &from[..]) {
            Some(&[Term::Value(source)]) if width_of(source) == width_of(value) => value = source,
            Some(&[Term::Constant(number)]) => return Term::Constant(number),
            _ => return Term::Value(value),
        }
    }
}

impl<'a> Term<'a> {
    /// What it is a copy of. A constant is cut to `width` bits, and is signed.
    pub(super) fn resolved(self, width: u32) -> Self {
        match self.value().map_or(self, original) {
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

/// Whether `comparison` of two integers holds if the first is less, if they are equal, and if the first is greater.
pub(super) fn orderings(comparison: Comparison) -> Option<[bool; 3]> {
    Some(match comparison {
        Comparison::Eq => [false, true, false],
        Comparison::Ne => NOT_EQUAL,
        Comparison::Lt | Comparison::Lo => [true, false, false],
        Comparison::Le | Comparison::Ls => [true, true, false],
        Comparison::Gt | Comparison::Hi => [false, false, true],
        Comparison::Ge | Comparison::Hs => [false, true, true],
        _ => return None,
    })
}

const NOT_EQUAL: [bool; 3] = [true, false, true];

/// That a value compares in some way with a term. A predicate of which nothing is known is one that is not 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::analysis) struct Condition<'a> {
    pub(in crate::analysis) left: Value<'a>,
    pub(in crate::analysis) right: Term<'a>,
    /// See [`orderings`].
    pub(in crate::analysis) orderings: [bool; 3],
    pub(in crate::analysis) is_signed: bool,
}

/// Numbers for the two sides of a [`Condition`]. `right` is not used where that side is a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::analysis) struct Sample {
    pub(in crate::analysis) left: i64,
    pub(in crate::analysis) right: i64,
}

/// What tells equal values apart from others: a special register that never changes is the same at each reading.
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
    /// When `guard` holds.
    pub(in crate::analysis) fn of_guard(guard: Guard<'a>) -> Self {
        Self::of(guard.predicate(), !guard.is_negated())
    }

    /// When `predicate` is `wanted`.
    pub(in crate::analysis) fn of(predicate: Value<'a>, wanted: bool) -> Self {
        let mut condition = Self::is_set(predicate).or_negated(!wanted);
        while let Some(simpler) = condition.simplified() {
            condition = simpler;
        }
        condition
    }

    fn is_set(predicate: Value<'a>) -> Self {
        Self { left: predicate, right: Term::Constant(0), orderings: NOT_EQUAL, is_signed: true }
    }

    pub(in crate::analysis) fn or_negated(self, is_negated: bool) -> Self {
        Self { orderings: self.orderings.map(|holds| holds != is_negated), ..self }
    }

    /// The same with its sides swapped.
    pub(super) fn swapped(self) -> Option<Self> {
        let [less, equal, greater] = self.orderings;
        let (left, right) = (self.right.value()?, Term::Value(self.left));
        Some(Self { left, right, orderings: [greater, equal, less], ..self })
    }

    /// The same condition in terms of what its left side is computed from.
    fn simplified(self) -> Option<Self> {
        let (op, operands) = definition(self.left)?;
        let holds_at = |left: i64| self.holds(Sample { left, right: 0 });
        // If the left side is one of two numbers, the condition is about the predicate that picks it.
        let picked_by = |picker: Self, if_true: i64, if_false: i64| {
            let depends_on_it = self.right.constant().is_some() && holds_at(if_true) != holds_at(if_false);
            depends_on_it.then(|| picker.or_negated(holds_at(if_false)))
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

    fn of_comparison(op: Instruction<'a>, left: Term<'a>, right: Term<'a>) -> Option<Self> {
        let ty = op.modifiers().types().next().filter(|&ty| is_integer(ty) && ty.class() != Class::Predicate)?;
        let [less, equal, greater] = orderings(op.modifiers().comparison()?)?;
        let is_signed = is_signed(ty);
        match (left.resolved(ty.width()), right.resolved(ty.width())) {
            (Term::Value(left), right) => Some(Self { left, right, orderings: [less, equal, greater], is_signed }),
            (right, Term::Value(left)) => Some(Self { left, right, orderings: [greater, equal, less], is_signed }),
            _ => None,
        }
    }

    pub(in crate::analysis) fn holds(self, sample: Sample) -> bool {
        let (left, right) = (sample.left, self.right.constant().unwrap_or(sample.right));
        // Both are sign-extended, which keeps their order as unsigned numbers too.
        let ordering = if self.is_signed { left.cmp(&right) } else { left.cast_unsigned().cmp(&right.cast_unsigned()) };
        self.orderings[(ordering as isize + 1).cast_unsigned()]
    }

    /// The values that it is about.
    fn subjects(self) -> impl Iterator<Item = Identity<'a>> {
        [Some(self.left), self.right.value()].into_iter().flatten().map(identity)
    }

    /// This condition with its sides in the order of those of `other`, if the two are about the same values.
    pub(in crate::analysis) fn aligned_with(self, other: Self) -> Option<Self> {
        [Some(self), self.swapped()].into_iter().flatten().find(|it| it.subjects().eq(other.subjects()))
    }

    /// For some conditions about the same values, their samples together give each combination of outcomes that can occur.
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

    /// Whether `other` holds, if that follows from this condition holding.
    pub(in crate::analysis) fn decides(self, other: Self) -> Option<bool> {
        let other = other.aligned_with(self)?;
        let samples = self.samples().into_iter().chain(other.samples());
        let mut outcomes = samples.filter(|&sample| self.holds(sample)).map(|sample| other.holds(sample));
        let first = outcomes.next()?;
        outcomes.all(|outcome| outcome == first).then_some(first)
    }
}

/// Whether `value` is 0 or 1, as a predicate picks.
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

/// What `value` is made from by copies, conversions and masks alone.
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
