//! What the ops do in the interpreter.

use isogloss_passes::interpreter::{Interpret, Machine, Outcome, Step};

use crate::ops::{Call, CallIndirect, Constant, Return};

impl<'a> Interpret<'a> for Call<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.invoke(*self)
    }
}

impl<'a> Interpret<'a> for CallIndirect<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.invoke(*self)
    }
}

impl<'a> Interpret<'a> for Constant<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.function(*self, self.value()).map(Step::result)
    }
}

impl<'a> Interpret<'a> for Return<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.all(self.values()).map(Step::leave)
    }
}
