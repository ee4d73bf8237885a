//! Finds the types that Swift's text leaves out.
//!
//! Since Swift 6.1 most operands have no printed type. The type of a result follows from its instruction, but only as
//! far as the types of its operands are known. Those of a field of an imported struct, of an associated type, and of a
//! value that is defined further down are not, and the reader has to guess them.
//!
//! Once a body is read, a worklist of ops improves the guesses until nothing changes. Types flow forwards from operands
//! to results, and backwards from what a use [expects](super::expectations). A guess is replaced only by a type of
//! higher [`Precision`] that [`may_equal`] it. So each value changes at most four times, which keeps the work linear in
//! the number of uses, and a real mismatch is left in place for the verifier to report.
//!
//! Some results must have exactly the type that follows from an operand: a `copy_value` has that of its operand. Two
//! guesses of equal precision can still differ in what `may_equal` ignores, such as tuple labels. So a last walk
//! derives each such result from its operand again.

use std::collections::VecDeque;

use isogloss_ir::{Allowance, Diagnostic, Invalid, Ir, Op, OpId, Parsed, Type, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expectations::{Expectation, Expectations};
use super::results::{Derivation, exact_source, lowered_or_unknown};
use super::template::template_of;
use crate::Typing;
use crate::ops::spec::ResultRule;
use crate::types::{self, AddressType, UnknownType, may_equal};

/// The types in a body that are not settled when it has been read.
#[derive(Default)]
pub(super) struct Guesses {
    /// The values whose type is neither printed nor follows exactly from one that is.
    pub(super) values: FxHashSet<ValueId>,
    /// The ops that were read while the type of an operand could still change.
    pub(super) users: Vec<OpId>,
}

/// How much is known of a type, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    Unknown,
    /// It is the address of an unknown type.
    Address,
    /// It is or holds a wildcard, such as an associated type.
    Partial,
    /// All of it is known, apart from tuple labels and the like.
    Complete,
    /// It is the very type that Swift means.
    Exact,
}

struct Inference<'i> {
    ir: &'i mut Ir,
    typing: &'i Typing,
    allowance: &'i Allowance,
    /// The values whose type may still change.
    guesses: FxHashSet<ValueId>,
    /// The results of [`precision_of`], which walks the whole type.
    precisions: FxHashMap<Type, Precision>,
    /// The worklist, and the same ops as a set.
    pending: VecDeque<OpId>,
    is_pending: FxHashSet<OpId>,
}

/// Improves the `guesses` in the function or global that is the root of `ir`.
pub(super) fn run(ir: &mut Ir, typing: &Typing, allowance: &Allowance, guesses: Guesses) -> Parsed<()> {
    if guesses.users.is_empty() {
        return Ok(());
    }
    let expectations = Expectations::new(ir.root(), typing);
    let has_derived_guess = guesses.users.iter().any(|&op| result_rule(ir.op(op)).and_then(exact_source).is_some());
    let mut inference = Inference {
        ir,
        typing,
        allowance,
        guesses: guesses.values,
        precisions: FxHashMap::default(),
        pending: VecDeque::new(),
        is_pending: FxHashSet::default(),
    };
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

fn result_rule(op: Op<'_>) -> Option<ResultRule> {
    let opcode = op.name().as_str().strip_prefix("sil.")?;
    Some(template_of(opcode)?.spec.result_rule)
}

/// The operand of `op` whose type determines that of its last result.
fn source_of(op: Op<'_>) -> Option<Value<'_>> {
    result_rule(op).and_then(exact_source).map(|position| op.operand(position))
}

fn precision_of(ty: Type) -> Precision {
    if types::object(ty).is::<UnknownType>() {
        return if ty.is::<AddressType>() { Precision::Address } else { Precision::Unknown };
    }
    let mut pending = vec![ty];
    while let Some(part) = pending.pop() {
        if types::is_wildcard(part) {
            return Precision::Partial;
        }
        pending.extend(types::parts(part));
    }
    Precision::Complete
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

    /// Gives `value` the type `ty` if that is more precise than its guess, and then revisits the ops that touch it.
    fn propose(&mut self, value: ValueId, ty: Type, is_exact: bool) -> Parsed<()> {
        if !self.guesses.contains(&value) {
            return Ok(());
        }
        let old = self.ir.value(value).ty();
        let new_precision = match self.precision(ty) {
            Precision::Partial | Precision::Complete if is_exact => Precision::Exact,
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

    /// Changes the type of `value`. The printed module spells a type at each use, so the allowance is charged for each.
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
        let Some(result_rule) = result_rule(op) else { return Ok(Vec::new()) };
        let derivation = Derivation {
            typing: self.typing,
            operand: &|position| op.operand(position).ty(),
            operand_count: op.operands().len(),
            property: &|name| op.attribute(name),
            result_count: op.results().len(),
        };
        let located = |why: Invalid| Diagnostic::error(op.location().clone(), why);
        match derivation.results(result_rule).map_err(located)? {
            Some(types) if types.len() == op.results().len() => Ok(op.results().ids().into_iter().zip(types).collect()),
            // The verifier reports a wrong number of results.
            _ => Ok(Vec::new()),
        }
    }

    /// Lets types flow forwards, from the operands of `op` to its results.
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

    /// Lets a type flow backwards, from the last result of `op` to the operand that determines it.
    fn improve_source(&mut self, op: OpId) -> Parsed<()> {
        let op = self.ir.op(op);
        let (Some(source), Some(result)) = (source_of(op), op.results().next_back()) else { return Ok(()) };
        let wanted = match result_rule(op) {
            Some(ResultRule::Derived(_, inverse)) => inverse(result.ty()),
            _ => Some(result.ty()),
        };
        let is_exact = !self.guesses.contains(&result.id()) && !types::object(result.ty()).is::<UnknownType>();
        match wanted {
            Some(ty) => self.propose(source.id(), ty, is_exact),
            None => Ok(()),
        }
    }

    /// Gives each result that an operand determines exactly the type that follows from that operand.
    fn derive_exact_results(&mut self) -> Parsed<()> {
        let ops: Vec<OpId> = self.ir.root().children().map(Op::id).collect();
        let mut seen = FxHashSet::default();
        for op in ops {
            // An operand must be settled before its user, but may be defined further down. So follow the operands back
            // to one that is settled, and then go forwards.
            let mut chain = Vec::new();
            let mut next = Some(self.ir.op(op));
            while let Some(op) = next
                && let Some(source) = source_of(op)
                && seen.insert(op.id())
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
