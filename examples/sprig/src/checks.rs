//! The checks that a program makes while it runs. Compiled code knows each by its position in a list of them.

use isogloss::{Diagnostic, Location};

use crate::dialect::layout::LONGEST_ARRAY;

/// What a check guards against.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Nil,
    /// It reports the index and the length.
    Index,
    /// It reports both ends and the length.
    Range,
    /// It reports the length that a new array was to have.
    Length,
    DivisionByZero,
    DivisionOverflow,
    StackOverflow,
    OutOfMemory,
}

#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) fault: Fault,
    pub(crate) location: Location,
}

/// The numbers that a failed check reports. Those that it does not need are zero.
pub(crate) type Details = [i64; 3];

impl Check {
    pub(crate) fn error(&self, [first, second, third]: Details) -> Diagnostic {
        let message = match self.fault {
            Fault::Nil => "the value is nil".to_owned(),
            Fault::Index => format!("the index {first} is out of bounds for a length of {second}"),
            Fault::Range => format!("the range {first}..{second} is out of bounds for a length of {third}"),
            Fault::Length => format!("an array has from 0 to {LONGEST_ARRAY} elements, and not {first}"),
            Fault::DivisionByZero => "division by zero".to_owned(),
            Fault::DivisionOverflow => "the quotient does not fit in 64 bits".to_owned(),
            Fault::StackOverflow => "the stack is full, because calls nest too deeply".to_owned(),
            Fault::OutOfMemory => "the heap has no room for this object".to_owned(),
        };
        Diagnostic::error(self.location.clone(), message)
    }
}
