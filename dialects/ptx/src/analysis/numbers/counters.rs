//! The counters of loops.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, Definition, DominatorTree, Value};
use isogloss_passes::analysis::{Loop, Loops};
use rustc_hash::FxHashMap;

use super::bounds::{Bounds, gcd, is_integer, width_of};
use super::conditions::{Condition, Sample, Term, definition, original};
use crate::ops::{CondBra, Instruction};
use crate::types::Scalar;

/// An argument of a loop's header that grows by a constant in each round, and is tested against a fixed bound in each.
pub(in crate::analysis) struct Counter<'a> {
    pub(super) value: Value<'a>,
    pub(in crate::analysis) start: Term<'a>,
    pub(in crate::analysis) step: i64,
    /// When a thread stays in the loop. The counter is on the left, and the bound on the right.
    pub(in crate::analysis) stays_if: Condition<'a>,
    /// Whether what is tested is the counter of the next round.
    pub(in crate::analysis) tests_next: bool,
    /// The block that ends with the test, and the position of its successor that is in the loop.
    pub(in crate::analysis) test: BlockId,
    pub(in crate::analysis) staying_way: usize,
    /// That successor, if it is run only when the counter of this round has passed the test.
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
        let is_in_each_round = latches.len() == 1 && latches.all(|latch| dominators.dominates(block.id(), latch));
        if is_in_each_round && let Some(counter) = Counter::tested_by(block, innermost) {
            counters.entry(innermost.header()).or_insert(counter);
        }
    }
    counters
}

/// `value` as another value plus a constant.
pub(in crate::analysis) fn split_constant(value: Value<'_>) -> Option<(Value<'_>, i64)> {
    let (op, operands) = definition(original(value).value()?)?;
    let [base, Term::Constant(added)] = operands.iter().map(|it| it.resolved(width_of(value))).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    match op.opcode().name() {
        _ if op.modifiers().has("sat") || !op.modifiers().types().all(is_integer) => None,
        "add" => Some((base.value()?, added)),
        "sub" => Some((base.value()?, added.checked_neg()?)),
        _ => None,
    }
}

impl<'a> Counter<'a> {
    fn tested_by(block: Block<'a>, its_loop: Loop<'_>) -> Option<Self> {
        let branch = block.last_op()?.cast::<CondBra>()?;
        let staying_way = match [0, 1].map(|way| its_loop.contains(branch.successor(way).id())) {
            [true, false] => 0,
            [false, true] => 1,
            _ => return None,
        };
        let stays_if = Condition::of(branch.predicate(), branch.negated() == (staying_way == 1));
        let with_counter_on_left = |stays_if: Condition<'a>| {
            let tested = untruncated(stays_if.left);
            let (value, added) = split_constant(tested).unwrap_or((tested, 0));
            let (start, step) = recurrence(value, its_loop)?;
            let is_fixed = stays_if.right.value().is_none_or(|bound| is_invariant(bound, its_loop));
            if !is_fixed || added != 0 && added != step {
                return None;
            }
            let next = branch.successor(staying_way);
            let is_only_way_in = next.id() != its_loop.header() && next.predecessors().nth(1).is_none();
            let body = (added == 0 && is_only_way_in).then_some(next.id());
            Some(Self { value, start, step, stays_if, tests_next: added != 0, test: block.id(), staying_way, body })
        };
        with_counter_on_left(stays_if).or_else(|| with_counter_on_left(stays_if.swapped()?))
    }

    /// How often a thread that leaves by the test runs it, if the start and the bound are these.
    pub(in crate::analysis) fn tests_between(&self, start: i64, bound: i64) -> Option<i64> {
        let first = start.checked_add(if self.tests_next { self.step } else { 0 })?;
        let all = Bounds::of_register(self.stays_if.left);
        let lowest = if self.stays_if.is_signed { all.min } else { 0 };
        let stays_in_round = |round: i64| {
            let left = first.checked_add(round.checked_mul(self.step)?)?;
            let does_not_wrap = [start, left, bound].into_iter().all(|it| (lowest..=all.max).contains(&it.into()));
            does_not_wrap.then(|| self.stays_if.holds(Sample { left, right: bound }))
        };
        // The outcome can change only where the counter meets or passes the bound.
        let meeting = bound.checked_sub(first)?.checked_div(self.step)?.max(0);
        for round in [0, meeting, meeting.checked_add(1)?] {
            if !stays_in_round(round)? {
                return round.checked_add(1);
            }
        }
        None
    }

    /// Its bounds, or with `is_in_body` those after it has passed the test.
    pub(super) fn bounds(&self, is_in_body: bool) -> Option<Bounds> {
        let start = self.start.constant()?;
        let tests = self.tests_between(start, self.stays_if.right.constant()?)?;
        let steps = (tests - 1 - i64::from(is_in_body)).max(0);
        let (first, last) = (i128::from(start), i128::from(start) + i128::from(steps) * i128::from(self.step));
        Some(Bounds::between(first.min(last), first.max(last)).with_factor(gcd(start, self.step)))
    }

    /// The bound, if the counter rises towards it and is less than it in the body, as a pointer into an array is.
    pub(in crate::analysis) fn exclusive_end(&self) -> Option<Value<'a>> {
        let [if_less, if_equal, _] = self.stays_if.orderings;
        self.stays_if.right.value().filter(|_| self.step > 0 && if_less && !if_equal)
    }
}

/// What `value` is the low half of, or else `value`. An optimiser may widen a counter, and still test it as it was.
fn untruncated(value: Value<'_>) -> Value<'_> {
    let is_truncation = |op: Instruction<'_>| {
        op.opcode().name() == "cvt"
            && op.modifiers().iter().len() == 2
            && op.modifiers().types().eq([Scalar::U32, Scalar::U64])
    };
    let source = definition(value).filter(|&(op, _)| is_truncation(op) && width_of(value) == 32);
    source.and_then(|(_, operands)| original(operands.first()?.value()?).value()).unwrap_or(value)
}

/// Whether `value` is made outside of the loop, or is such a value plus a constant.
fn is_invariant(value: Value<'_>, its_loop: Loop<'_>) -> bool {
    let base = split_constant(value).map_or(value, |(base, _)| base);
    base.block().is_some_and(|block| !its_loop.contains(block.id()))
}

/// The start and the step of `value`, if it is an argument of the header that has one of each.
fn recurrence<'a>(value: Value<'a>, its_loop: Loop<'_>) -> Option<(Term<'a>, i64)> {
    let Definition::Argument(header, position) = value.definition() else { return None };
    if header.id() != its_loop.header() || header.incoming().count() != 2 {
        return None;
    }
    let (mut start, mut step) = (None, None);
    for edge in header.incoming() {
        let (_, passed) = edge.op().cast::<BranchOp>()?.edges().nth(edge.position())?;
        let passed = passed.get(position)?;
        if its_loop.contains(edge.op().block()?.id()) {
            step = split_constant(passed).filter(|&(base, step)| base == value && step != 0).map(|(_, step)| step);
        } else {
            start = Some(passed);
        }
    }
    Some((Term::Value(start?).resolved(width_of(value)), step?))
}
