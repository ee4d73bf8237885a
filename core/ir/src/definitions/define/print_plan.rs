//! A syntax string's printer, arranged for speed, as the [reader](super::read_plan) is.

use isogloss_syntax::Print;
use isogloss_syntax::op::{Anchors, Item, Kind, Piece, Program};

use crate::definitions::define::custom_form::SyntaxField;

/// Some text, perhaps a soft break, and then an action.
pub(crate) struct PrintStep {
    /// Only ASCII, which can be appended byte by byte.
    pub(crate) text: String,
    pub(crate) has_soft_break: bool,
    pub(crate) action: Action,
}

/// A number is a position among the op's operands or results.
#[repr(u8)]
pub(crate) enum Action {
    Operand(usize),
    OperandType(usize),
    ResultType(usize),
    /// The property in this slot.
    Property(usize),
    /// A step that prints nothing for an op that has no attributes, and no properties but those in the slots `ignored`.
    IfAnyAttribute {
        /// A bit for each slot.
        ignored: u64,
        step: Print<Item, Anchors>,
    },
    Other(Print<Item, Anchors>),
    Nothing,
}

pub(crate) fn plan(program: &Program, fields: &[SyntaxField]) -> Vec<PrintStep> {
    let mut steps = Vec::new();
    let (mut text, mut has_soft_break) = (String::new(), false);
    for step in &program.print {
        match step {
            Print::Text(more) if !has_soft_break && more.is_ascii() => text += more,
            Print::SoftBreak if !has_soft_break => has_soft_break = true,
            _ => {
                steps.push(PrintStep {
                    text: std::mem::take(&mut text),
                    has_soft_break,
                    action: action(step, program, fields),
                });
                has_soft_break = false;
            }
        }
    }
    if has_soft_break || !text.is_empty() {
        steps.push(PrintStep { text, has_soft_break, action: Action::Nothing });
    }
    steps
}

fn action(step: &Print<Item, Anchors>, program: &Program, fields: &[SyntaxField]) -> Action {
    let is_property = |anchor: &Piece| matches!(*anchor, Piece::Field(at) if fields[at].kind.is_property());
    match *step {
        Print::Value(Item::Piece(Piece::Field(at))) if fields[at].is_fixed && fields[at].kind == Kind::Operand => {
            Action::Operand(fields[at].index)
        }
        Print::Value(Item::Piece(Piece::Types(at))) if fields[at].is_fixed => match fields[at].kind {
            Kind::Output => Action::ResultType(fields[at].index),
            _ => Action::OperandType(fields[at].index),
        },
        Print::Value(Item::Piece(Piece::Field(at))) if fields[at].kind == Kind::Property => {
            Action::Property(fields[at].index)
        }
        Print::Value(Item::Attributes { .. }) => {
            Action::IfAnyAttribute { ignored: always_spelled(program, fields), step: step.clone() }
        }
        Print::Choice { ref condition, ref otherwise, .. }
            if otherwise.is_empty() && condition.iter().all(is_property) =>
        {
            Action::IfAnyAttribute { ignored: 0, step: step.clone() }
        }
        _ => Action::Other(step.clone()),
    }
}

/// A bit for the slot of each property that the syntax prints outside of any optional group, and `attr-dict` so never shows.
fn always_spelled(program: &Program, fields: &[SyntaxField]) -> u64 {
    let mut slots = 0;
    for property in program.properties.iter().filter(|property| property.within.is_empty()) {
        slots |= slot_bit(fields[property.field].index);
    }
    slots
}

/// The bit of `slot` in a set of slots. One that is too large has none, and so is in no set.
#[inline]
pub(crate) fn slot_bit(slot: usize) -> u64 {
    if slot < 64 { 1 << slot } else { 0 }
}
