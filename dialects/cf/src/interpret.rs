//! What the ops do in the interpreter.

use isogloss_ir::Attribute;
use isogloss_passes::interpreter::{Interpret, Machine, Outcome, Step, Trap};

use crate::ops::{Assert, Br, CondBr, Switch};

impl<'a> Interpret<'a> for Assert<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        if machine.boolean(self.condition())? {
            return Ok(Step::done());
        }
        Err(Trap::aborted(format_args!("fails: {}", Attribute::from(self.message().clone()))))
    }
}

impl<'a> Interpret<'a> for Br<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.branch(*self, 0)
    }
}

impl<'a> Interpret<'a> for CondBr<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.branch(*self, if machine.boolean(self.condition())? { 0 } else { 1 })
    }
}

impl<'a> Interpret<'a> for Switch<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.branch(*self, self.successor_for_value(&machine.integer(self.flag())?))
    }
}
