//! Finds loop counters (basic induction variables), and computes trip counts.
//!
//! A counter is recognised from a loop's exit test. The test must run in every iteration, and compare a loop-invariant
//! bound with an argument of the header that grows by a constant. It may test the counter before or after the
//! increment. Each block is looked at once, for its innermost loop.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, Definition, DominatorTree, Value};
use isogloss_passes::analysis::{Loop, Loops};
use rustc_hash::FxHashMap;

use super::bounds::{Bounds, gcd, is_integer, width_of};
use super::conditions::{Condition, Sample, Term, copy_source, definition};
use crate::ops::{CondBra, Instruction};
use crate::types::Scalar;

/// An argument of a loop's header that grows by `step` in each iteration, and is tested against an invariant bound.
pub(in crate::analysis) struct Counter<'a> {
    pub(super) value: Value<'a>,
    pub(in crate::analysis) start: Term<'a>,
    pub(in crate::analysis) step: i64,
    /// The condition under which the loop continues. The counter is on the left, and the bound on the right.
    pub(in crate::analysis) continues_if: Condition<'a>,
    /// Whether the test sees the counter after the increment, as in a rotated loop.
    pub(in crate::analysis) tests_next: bool,
    /// The block that ends with the test.
    pub(in crate::analysis) test: BlockId,
    /// The position of the test's successor that is in the loop.
    pub(in crate::analysis) continue_successor: usize,
    /// That successor, if it runs only after this iteration's `value` has passed the test.
    pub(super) body: Option<BlockId>,
}

/// The first counter of each loop that has any, by the loop's header.
pub(super) fn find<'a>(
    blocks: &[Block<'a>],
    loops: &Loops,
    dominators: &DominatorTree,
) -> FxHashMap<BlockId, Counter<'a>> {
    let mut counters = FxHashMap::default();
    for &block in blocks {
        let Some(innermost) = loops.innermost(block.id()) else { continue };
        let mut latches = innermost.latches();
        let runs_in_each_iteration = latches.len() == 1 && latches.all(|latch| dominators.dominates(block.id(), latch));
        if runs_in_each_iteration && let Some(counter) = Counter::tested_by(block, innermost) {
            counters.entry(innermost.header()).or_insert(counter);
        }
    }
    counters
}

/// Splits `value` into a base and a constant, if it is defined as their sum.
pub(in crate::analysis) fn split_constant(value: Value<'_>) -> Option<(Value<'_>, i64)> {
    let (op, operands) = definition(copy_source(value).value()?)?;
    let [base, added] = operands[..] else { return None };
    let base = base.resolved(width_of(value));
    let added = added.resolved(width_of(value)).constant()?;
    match op.opcode().name() {
        _ if op.modifiers().has("sat") || !op.modifiers().types().all(is_integer) => None,
        "add" => Some((base.value()?, added)),
        "sub" => Some((base.value()?, added.checked_neg()?)),
        _ => None,
    }
}

impl<'a> Counter<'a> {
    /// The counter of `the_loop` that the branch at the end of `block` tests, if that branch is an exit test.
    fn tested_by(block: Block<'a>, the_loop: Loop<'_>) -> Option<Self> {
        let branch = block.last_op()?.cast::<CondBra>()?;
        let continue_successor = match [0, 1].map(|position| the_loop.contains(branch.successor(position).id())) {
            [true, false] => 0,
            [false, true] => 1,
            _ => return None,
        };
        let continues_if = Condition::of(branch.predicate(), branch.negated() == (continue_successor == 1));
        let with_counter_on_left = |continues_if: Condition<'a>| {
            let tested = untruncated(continues_if.left);
            let (value, added) = split_constant(tested).unwrap_or((tested, 0));
            let (start, step) = recurrence(value, the_loop)?;
            // The tested value is the counter itself, or the counter after its increment.
            let is_fixed = continues_if.right.value().is_none_or(|bound| is_invariant(bound, the_loop));
            if !is_fixed || added != 0 && added != step {
                return None;
            }
            let next = branch.successor(continue_successor);
            let is_only_way_in = next.id() != the_loop.header() && next.predecessors().nth(1).is_none();
            let body = (added == 0 && is_only_way_in).then_some(next.id());
            Some(Self {
                value,
                start,
                step,
                continues_if,
                tests_next: added != 0,
                test: block.id(),
                continue_successor,
                body,
            })
        };
        with_counter_on_left(continues_if).or_else(|| with_counter_on_left(continues_if.swapped()?))
    }

    /// How often the test runs, including the time that it fails, for this `start` and `bound`. `None` if the counter
    /// would wrap around first, or never fail the test.
    pub(in crate::analysis) fn test_count(&self, start: i64, bound: i64) -> Option<i64> {
        let first = start.checked_add(if self.tests_next { self.step } else { 0 })?;
        let all = Bounds::of_register(self.continues_if.left);
        let lowest = if self.continues_if.is_signed { all.min } else { 0 };
        let continues_in = |iteration: i64| {
            let left = first.checked_add(iteration.checked_mul(self.step)?)?;
            let does_not_wrap =
                [start, left, bound].into_iter().all(|number| (lowest..=all.max).contains(&number.into()));
            does_not_wrap.then(|| self.continues_if.holds(Sample { left, right: bound }))
        };
        // The outcome can change only where the counter reaches or passes the bound, so three iterations are enough to
        // try.
        let crossing = bound.checked_sub(first)?.checked_div(self.step)?.max(0);
        for iteration in [0, crossing, crossing.checked_add(1)?] {
            if !continues_in(iteration)? {
                return iteration.checked_add(1);
            }
        }
        None
    }

    /// The bounds of the counter, if its start and bound are constants. With `is_in_body`, only values that pass the
    /// test count.
    pub(super) fn bounds(&self, is_in_body: bool) -> Option<Bounds> {
        let start = self.start.constant()?;
        let tests = self.test_count(start, self.continues_if.right.constant()?)?;
        let steps = (tests - 1 - i64::from(is_in_body)).max(0);
        let first = i128::from(start);
        let last = first + i128::from(steps) * i128::from(self.step);
        Some(Bounds::between(first.min(last), first.max(last)).with_factor(gcd(start, self.step)))
    }

    /// The bound, if the counter rises towards it and is less than it in the body, as a pointer into an array is.
    pub(in crate::analysis) fn exclusive_end(&self) -> Option<Value<'a>> {
        let relation = self.continues_if.relation;
        self.continues_if.right.value().filter(|_| self.step > 0 && relation.less && !relation.equal)
    }
}

/// Looks through a truncation from 64 to 32 bits. An optimiser may widen a counter and still test its low half.
fn untruncated(value: Value<'_>) -> Value<'_> {
    let is_truncation = |op: Instruction<'_>| {
        op.opcode().name() == "cvt"
            && op.modifiers().iter().len() == 2
            && op.modifiers().types().eq([Scalar::U32, Scalar::U64])
    };
    let source = definition(value).filter(|&(op, _)| is_truncation(op) && width_of(value) == 32);
    source.and_then(|(_, operands)| copy_source(operands.first()?.value()?).value()).unwrap_or(value)
}

/// Whether `value` is defined outside the loop, or is such a value plus a constant.
fn is_invariant(value: Value<'_>, the_loop: Loop<'_>) -> bool {
    let base = split_constant(value).map_or(value, |(base, _)| base);
    base.block().is_some_and(|block| !the_loop.contains(block.id()))
}

/// The start and the step of `value`, if it is an argument of the loop's header that is passed a start on entry and
/// itself plus a constant on the back edge.
fn recurrence<'a>(value: Value<'a>, the_loop: Loop<'_>) -> Option<(Term<'a>, i64)> {
    let Definition::Argument(header, position) = value.definition() else { return None };
    if header.id() != the_loop.header() || header.incoming().count() != 2 {
        return None;
    }
    let mut start = None;
    let mut step = None;
    for edge in header.incoming() {
        let (_, passed) = edge.op().cast::<BranchOp>()?.edges().nth(edge.position())?;
        let passed = passed.get(position)?;
        if the_loop.contains(edge.op().block()?.id()) {
            step = split_constant(passed).filter(|&(base, step)| base == value && step != 0).map(|(_, step)| step);
        } else {
            start = Some(passed);
        }
    }
    Some((Term::Value(start?).resolved(width_of(value)), step?))
}
