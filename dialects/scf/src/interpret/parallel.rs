//! What the parallel loops do in the interpreter.
//!
//! The iterations run one after the other, with the last counter changing fastest. That is also the order of the lowered
//! code, so that reductions of floats round in the same way. A race between iterations is not detected.

use std::fmt;

use isogloss_ir::{Op, Value};
use isogloss_passes::interpreter::{
    CounterRange, Datum, Exit, Interpret, IterationSpace, Machine, Outcome, Step, Trap,
};
use isogloss_shaped::MixedIndex;

use crate::ops::{Forall, InParallel, Parallel, Reduce, ReduceReturn, terminator_of};

fn space_of<'a, B: Iterator<Item = MixedIndex<Value<'a>>>>(
    machine: &Machine<'a>,
    [lower, upper, steps]: [B; 3],
) -> Result<IterationSpace, Trap> {
    let number = |bound| match bound {
        MixedIndex::Constant(number) => Ok(number),
        MixedIndex::Value(value) => machine.i64(value),
    };
    let range =
        |((lower, upper), step)| Ok(CounterRange { lower: number(lower)?, upper: number(upper)?, step: number(step)? });
    lower.zip(upper).zip(steps).map(range).collect()
}

impl<'a> Interpret<'a> for Forall<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        if !self.writes_nothing() {
            return Err(Trap::unsupported("has semantics in the interpreter only without shared tensors"));
        }
        let first = space_of(machine, self.bounds().map(|bounds| bounds.iter()))?.first()?;
        Ok(first.map_or_else(Step::done, |counters| Step::enter(self.body(), counters)))
    }

    fn resume(&self, machine: &mut Machine<'a>, _: Exit<'a>) -> Outcome<'a> {
        let next = space_of(machine, self.bounds().map(|bounds| bounds.iter()))?.next(machine, self.counters())?;
        Ok(next.map_or_else(Step::done, |counters| Step::enter(self.body(), counters)))
    }
}

impl<'a> Interpret<'a> for InParallel<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::leave([]))
    }
}

/// The value of each reduction so far. An `scf.parallel` keeps it as its memo.
#[derive(Clone, Debug, PartialEq)]
struct Accumulators(Vec<Datum>);

impl fmt::Display for Accumulators {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", isogloss_ir::separated(self.0.iter(), ", "))
    }
}

fn parallel_space<'a>(op: Parallel<'a>, machine: &Machine<'a>) -> Result<IterationSpace, Trap> {
    space_of(machine, [op.lower_bounds(), op.upper_bounds(), op.steps()].map(|bounds| bounds.map(MixedIndex::Value)))
}

/// Runs the iteration with these `counters`, or ends the loop if there is none.
fn iterate(op: Parallel<'_>, counters: Option<Vec<Datum>>, accumulators: Accumulators) -> Step<'_> {
    match counters {
        Some(counters) => Step::enter(op.body(), counters).with_memo(Datum::object(accumulators)),
        None => Step::results(accumulators.0),
    }
}

/// After the body, the loop itself enters each region of its `scf.reduce`, since only the loop has the accumulators.
impl<'a> Interpret<'a> for Parallel<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let initial = Accumulators(machine.all(self.initial())?.collect());
        Ok(iterate(*self, parallel_space(*self, machine)?.first()?, initial))
    }

    fn resume(&self, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
        let memo = exit.memo().and_then(Datum::as_object::<Accumulators>);
        let mut accumulators = memo.expect("each region is entered with the accumulators").clone();
        let mut next_reduction = 0;
        if let Some(reduction) = exit.region().filter(|&region| region != self.body()) {
            let combined = exit.into_values().next().expect("an `scf.reduce.return` has an operand");
            accumulators.0[reduction.position()] = combined;
            next_reduction = reduction.position() + 1;
        }
        let reduce: Op<'a> = terminator_of(self.body());
        if let Some(value) = reduce.operands().get(next_reduction) {
            let pair = [accumulators.0[next_reduction].clone(), machine.get(value)?];
            return Ok(Step::enter(reduce.region(next_reduction), pair).with_memo(Datum::object(accumulators)));
        }
        Ok(iterate(*self, parallel_space(*self, machine)?.next(machine, self.counters())?, accumulators))
    }
}

impl<'a> Interpret<'a> for Reduce<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::leave([]))
    }
}

impl<'a> Interpret<'a> for ReduceReturn<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::leave([machine.get(self.value())?]))
    }
}
