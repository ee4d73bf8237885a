//! Finds the types that Swift's text leaves out.
//!
//! Since Swift 6.1 most operands have no printed type. The type of a result follows from its instruction, but only as
//! far as that of its operands is known: the field of an imported struct, an associated type and a value that is
//! defined further down are not. So once a body is read, types flow forwards from operands to results, and backwards
//! from what a use [expects](super::expectations), until nothing changes. A guess is replaced only by a more
//! [precise](Precision) one that [`may_equal`] it, so each value changes at most four times, and a real mismatch is
//! left for the verifier.
//!
//! Some results must have exactly the type that follows from an operand. Guesses that are equally precise may still
//! differ in what `may_equal` overlooks, so a last walk derives each of those results from its operand again.

use std::collections::VecDeque;

use isogloss_ir::{Allowance, Diagnostic, Invalid, Ir, Op, OpId, Parsed, Type, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expectations::{Expectation, Expectations};
use super::instruction::FORMS;
use super::results::{Derivation, exact_source, lowered_or_unknown};
use crate::Typing;
use crate::ops::form::Gives;
use crate::types::{self, AddressType, UnknownType, may_equal};

/// What reading a body leaves open.
#[derive(Default)]
pub(super) struct Guesses {
    /// The values whose type is neither printed nor follows exactly from one that is.
    pub(super) values: FxHashSet<ValueId>,
    /// The ops that were read while the type of an operand could still change.
    pub(super) users: Vec<OpId>,
}

/// How much a type tells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    Unknown,
    /// It is the address of an unknown type.
    Address,
    /// It is or holds an associated type, or another that may be anything.
    Open,
    /// It is all known, apart from labels and the like.
    Closed,
    /// It is the very type that Swift means.
    Exact,
}

struct Inference<'i> {
    ir: &'i mut Ir,
    typing: &'i Typing,
    allowance: &'i Allowance,
    /// The values whose type may still change, and which no exact type has reached.
    guesses: FxHashSet<ValueId>,
    precisions: FxHashMap<Type, Precision>,
    pending: VecDeque<OpId>,
    is_pending: FxHashSet<OpId>,
}

/// Improves the `guesses` in the function or global that is the root of `ir`.
pub(super) fn run(ir: &mut Ir, typing: &Typing, allowance: &Allowance, guesses: Guesses) -> Parsed<()> {
    if guesses.users.is_empty() {
        return Ok(());
    }
    let expectations = Expectations::new(ir.root(), typing);
    let has_derived_guess = guesses.users.iter().any(|&op| gives(ir.op(op)).and_then(exact_source).is_some());
    let (precisions, pending, is_pending) = Default::default();
    let mut inference = Inference { ir, typing, allowance, guesses: guesses.values, precisions, pending, is_pending };
    for op in guesses.users {
        inference.enqueue(op);
    }
    while let Some(op) = inference.pending.pop_front() {
        inference.is_pending.remove(&op);
        inference.improve_results(op)?;
        inference.improve_source(op)?;
        for Expectation { value, ty, is_exact } in expectations.of(inference.ir.op(op)) {
            inference.propose(value, if is_exact { ty } else { lowered_or_unknown(ty) }, is_exact)?;
        }
    }
    if has_derived_guess { inference.derive_exact_results() } else { Ok(()) }
}

fn gives(op: Op<'_>) -> Option<Gives> {
    FORMS.get(op.name().as_str().strip_prefix("sil.")?).map(|(form, _)| form.gives)
}

/// The operand of `op` from whose type that of its last result follows exactly.
fn source_of(op: Op<'_>) -> Option<isogloss_ir::Value<'_>> {
    gives(op).and_then(exact_source).map(|position| op.operand(position))
}

fn precision_of(ty: Type) -> Precision {
    if types::object(ty).is::<UnknownType>() {
        return if ty.is::<AddressType>() { Precision::Address } else { Precision::Unknown };
    }
    let mut pending = vec![ty];
    while let Some(part) = pending.pop() {
        if types::is_open(part) {
            return Precision::Open;
        }
        pending.extend(types::parts(part));
    }
    Precision::Closed
}

impl Inference<'_> {
    fn enqueue(&mut self, op: OpId) {
        if self.is_pending.insert(op) {
            self.pending.push_back(op);
        }
    }

    fn precision(&mut self, ty: Type) -> Precision {
        *self.precisions.entry(ty).or_insert_with(|| precision_of(ty))
    }

    /// Gives `value` the type `ty`, if that tells more than the one that it has.
    fn propose(&mut self, value: ValueId, ty: Type, is_exact: bool) -> Parsed<()> {
        if !self.guesses.contains(&value) {
            return Ok(());
        }
        let old = self.ir.value(value).ty();
        let new_precision = match self.precision(ty) {
            Precision::Open | Precision::Closed if is_exact => Precision::Exact,
            other => other,
        };
        if new_precision <= self.precision(old) || !may_equal(old, ty) {
            return Ok(());
        }
        if new_precision == Precision::Exact {
            self.guesses.remove(&value);
        }
        self.set_type(value, ty)?;
        let value = self.ir.value(value);
        let affected: Vec<OpId> = value.defining_op().into_iter().chain(value.users()).map(Op::id).collect();
        for op in affected {
            self.enqueue(op);
        }
        Ok(())
    }

    /// The printed module spells the type at each use, so each counts toward the limit on what the text stands for.
    fn set_type(&mut self, value: ValueId, ty: Type) -> Parsed<()> {
        let view = self.ir.value(value);
        let growth = ty.expanded_size().saturating_sub(view.ty().expanded_size());
        let spent = self.allowance.spend(growth.saturating_mul(1 + view.users().count()));
        spent.map_err(|why| Diagnostic::error(view.location().clone(), why))?;
        self.ir.set_type(value, ty);
        Ok(())
    }

    /// The types that follow for the results of `op` from its operands as they are now.
    fn derived_results(&self, op: OpId) -> Parsed<Vec<(ValueId, Type)>> {
        let op = self.ir.op(op);
        let Some(gives) = gives(op) else { return Ok(Vec::new()) };
        let derivation = Derivation {
            typing: self.typing,
            operand: &|position| op.operand(position).ty(),
            operand_count: op.operands().len(),
            property: &|name| op.attribute(name),
            result_count: op.results().len(),
        };
        let located = |why: Invalid| Diagnostic::error(op.location().clone(), why);
        let types = derivation.results(gives).map_err(located)?.filter(|types| types.len() == op.results().len());
        Ok(op.results().ids().into_iter().zip(types.unwrap_or_default()).collect())
    }

    fn improve_results(&mut self, op: OpId) -> Parsed<()> {
        let view = self.ir.op(op);
        if !view.results().any(|result| self.guesses.contains(&result.id())) {
            return Ok(());
        }
        let is_exact = source_of(view).is_some_and(|source| !self.guesses.contains(&source.id()));
        for (result, ty) in self.derived_results(op)? {
            self.propose(result, ty, is_exact)?;
        }
        Ok(())
    }

    /// Lets the type of a result flow back to the operand from which it follows exactly.
    fn improve_source(&mut self, op: OpId) -> Parsed<()> {
        let op = self.ir.op(op);
        let (Some(source), Some(result)) = (source_of(op), op.results().next_back()) else { return Ok(()) };
        let wanted = match gives(op) {
            Some(Gives::Derived(_, inverse)) => inverse(result.ty()),
            _ => Some(result.ty()),
        };
        let is_exact = !self.guesses.contains(&result.id()) && !types::object(result.ty()).is::<UnknownType>();
        let source = source.id();
        wanted.map_or(Ok(()), |ty| self.propose(source, ty, is_exact))
    }

    fn derive_exact_results(&mut self) -> Parsed<()> {
        let ops: Vec<OpId> = self.ir.root().children().map(Op::id).collect();
        let mut seen = FxHashSet::default();
        for op in ops {
            // The op that makes the operand comes first, wherever it stands.
            let mut chain = Vec::new();
            let mut next = Some(self.ir.op(op));
            while let Some(op) = next
                && let Some(source) = source_of(op).filter(|_| seen.insert(op.id()))
            {
                chain.push(op.id());
                next = source.defining_op();
            }
            for op in chain.into_iter().rev() {
                for (result, ty) in self.derived_results(op)? {
                    let old = self.ir.value(result).ty();
                    if old != ty && may_equal(old, ty) {
                        self.set_type(result, ty)?;
                    }
                }
            }
        }
        Ok(())
    }
}
