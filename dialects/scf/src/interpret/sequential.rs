//! What the sequential ops do in the interpreter.
//!
//! An op does not run its regions itself. Its `interpret` tells the machine which region to enter, and for a loop,
//! `resume` decides what comes next each time that a region is left.

use isogloss_ir::{BitInt, Sign};
use isogloss_passes::interpreter::{Datum, Exit, Interpret, Machine, Outcome, Step, Trap};

use crate::ops::{Condition, ExecuteRegion, For, If, IndexSwitch, While, Yield};

impl<'a> Interpret<'a> for Yield<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.all(self.values()).map(Step::leave)
    }
}

impl<'a> Interpret<'a> for ExecuteRegion<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::enter(self.body(), []))
    }
}

impl<'a> Interpret<'a> for If<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        match self.region_for(machine.boolean(self.condition())?) {
            Some(region) => Ok(Step::enter(region, [])),
            None => Ok(Step::done()),
        }
    }
}

impl<'a> Interpret<'a> for IndexSwitch<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::enter(self.region_for(machine.i64(self.index())?), []))
    }
}

impl<'a> Interpret<'a> for For<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        start_iteration(*self, machine, machine.integer(self.lower_bound())?, machine.all(self.initial())?)
    }

    fn resume(&self, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
        let (counter, step) = (machine.integer(self.counter())?, machine.integer(self.step())?);
        if step.is_zero() || (step.is_negative() && !self.is_unsigned()) {
            return Err(Trap::undefined(format_args!("runs with the step {step}")));
        }
        let (next, wraps) = counter.overflowing_add(&step, sign_of(*self));
        if wraps {
            return Err(Trap::undefined("makes its counter wrap"));
        }
        start_iteration(*self, machine, next, exit.into_values())
    }
}

fn sign_of(op: For<'_>) -> Sign {
    if op.is_unsigned() { Sign::Unsigned } else { Sign::Signed }
}

/// Enters the body with these arguments, or ends the loop if `counter` has reached the upper bound.
fn start_iteration<'a>(
    op: For<'a>,
    machine: &Machine<'a>,
    counter: BitInt,
    carried: impl Iterator<Item = Datum>,
) -> Outcome<'a> {
    let is_in_range = counter.compare(&machine.integer(op.upper_bound())?, sign_of(op)).is_lt();
    Ok(if is_in_range {
        Step::enter(op.body(), [counter.into()].into_iter().chain(carried))
    } else {
        Step::results(carried)
    })
}

impl<'a> Interpret<'a> for While<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::enter(self.before(), machine.all(self.initial())?))
    }

    fn resume(&self, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
        Ok(match exit.terminator().and_then(|exit| exit.cast::<Condition>()) {
            // The second region has yielded.
            None => Step::enter(self.before(), exit.into_values()),
            Some(test) if machine.boolean(test.condition())? => Step::enter(self.after(), exit.into_values()),
            Some(_) => Step::results(exit.into_values()),
        })
    }
}

impl<'a> Interpret<'a> for Condition<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.all(self.values()).map(Step::leave)
    }
}
