//! A syntax string's printer, arranged for speed, as the [reader](super::read_plan) is.
//!
//! A plan is for lines of any width, so a soft break is only a space. All text between two actions is joined into one piece.
//! Most ops have no attributes, and no properties but those that the syntax always spells. They get a second plan without the
//! steps that would print nothing, which makes its pieces fewer and longer.

use isogloss_syntax::Print;
use isogloss_syntax::op::{Anchors, Item, Kind, Piece, Program};

use crate::definitions::define::custom_form::SyntaxField;

pub(crate) struct PrintPlan {
    /// For any op.
    pub(crate) full: Vec<PrintStep>,
    /// For an op that stores nothing but properties that [are always spelled](Self::always_spells).
    pub(crate) short: Vec<PrintStep>,
    /// A bit for the slot of each such property.
    spelled_slots: u64,
}

/// Some text, and then an action.
pub(crate) struct PrintStep {
    /// Only ASCII, which can be appended byte by byte.
    pub(crate) text: String,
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
    Other(Print<Item, Anchors>),
    Nothing,
}

impl PrintPlan {
    pub(crate) fn new(program: &Program, fields: &[SyntaxField]) -> Self {
        let mut spelled_slots = 0;
        for property in program.properties.iter().filter(|property| property.within.is_empty()) {
            spelled_slots |= slot_bit(fields[property.field].index);
        }
        let is_unset_property = |anchor: &Piece| matches!(*anchor, Piece::Field(at) if fields[at].kind.is_property() && spelled_slots & slot_bit(fields[at].index) == 0);
        let prints_nothing = |step: &Print<Item, Anchors>| match step {
            Print::Value(Item::Attributes { .. }) => true,
            Print::Choice { condition, otherwise, .. } => {
                otherwise.is_empty() && condition.iter().all(is_unset_property)
            }
            _ => false,
        };
        Self {
            full: steps(program.print.iter(), fields),
            short: steps(program.print.iter().filter(|step| !prints_nothing(step)), fields),
            spelled_slots,
        }
    }

    /// Whether the syntax prints the property in `slot` outside of any optional group, so that `attr-dict` never shows it.
    #[inline]
    pub(crate) fn always_spells(&self, slot: usize) -> bool {
        self.spelled_slots & slot_bit(slot) != 0
    }
}

/// The bit of `slot` in a set of slots. One that is too large has none, and so is in no set.
#[inline]
fn slot_bit(slot: usize) -> u64 {
    if slot < 64 { 1 << slot } else { 0 }
}

fn steps<'p>(program: impl Iterator<Item = &'p Print<Item, Anchors>>, fields: &[SyntaxField]) -> Vec<PrintStep> {
    let mut steps = Vec::new();
    let mut text = String::new();
    for step in program {
        match step {
            Print::Text(more) if more.is_ascii() => text += more,
            Print::SoftBreak => text.push(' '),
            _ => steps.push(PrintStep { text: std::mem::take(&mut text), action: action(step, fields) }),
        }
    }
    if !text.is_empty() {
        steps.push(PrintStep { text, action: Action::Nothing });
    }
    steps
}

fn action(step: &Print<Item, Anchors>, fields: &[SyntaxField]) -> Action {
    match *step {
        Print::Value(Item::Piece(Piece::Field(at))) if fields[at].is_fixed && fields[at].kind == Kind::Operand => {
            Action::Operand(fields[at].index)
        }
        Print::Value(Item::Piece(Piece::Field(at))) if fields[at].kind == Kind::Property => {
            Action::Property(fields[at].index)
        }
        Print::Value(Item::Piece(Piece::Types(at))) if fields[at].is_fixed && fields[at].implied_name.is_none() => {
            match fields[at].kind {
                Kind::Output => Action::ResultType(fields[at].index),
                _ => Action::OperandType(fields[at].index),
            }
        }
        _ => Action::Other(step.clone()),
    }
}
