//! The steps of a printer, and where MLIR's rules put spaces between them.
//!
//! Whether a space stands between two elements depends only on the two, so it is settled here, once. Literals and the
//! spaces around them are joined into one text.

use crate::Mistake;
use crate::element::Space;

/// One step of a printer. `V` stands for a value to print, and `C` for a condition on what is being printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Print<V, C> {
    /// This text.
    Text(String),
    /// A space, or a line break if the line is too long.
    SoftBreak,
    /// A line break.
    Newline,
    /// A field or a directive.
    Value(V),
    /// An optional group.
    Choice {
        /// What decides.
        condition: C,
        /// What is printed if it holds.
        then: Vec<Self>,
        /// What is printed if it does not.
        otherwise: Vec<Self>,
    },
}

/// Collects the steps of a printer.
pub(crate) struct Layout<V, C> {
    steps: Vec<Print<V, C>>,
    previous: Previous,
    /// Whether the element after an optional group is spaced as if the group had been printed. MLIR does so for ops,
    /// but not for types and attributes.
    spaces_as_if_present: bool,
}

/// The facts about the previous element on which the spacing depends.
#[derive(Clone, Copy)]
struct Previous {
    /// Whether a space may follow it. None follows an opening bracket, or explicit white space.
    wants_space: bool,
    is_punctuation: bool,
    /// A long line may be broken after a comma.
    is_comma: bool,
}

impl<V, C> Layout<V, C> {
    pub(crate) fn for_op() -> Self {
        // The first element follows the name of the op, which counts as a keyword.
        let previous = Previous { wants_space: true, is_punctuation: false, is_comma: false };
        Self { steps: Vec::new(), previous, spaces_as_if_present: true }
    }

    pub(crate) fn for_payload() -> Self {
        Self { spaces_as_if_present: false, ..Self::for_op() }
    }

    pub(crate) fn finish(self) -> Vec<Print<V, C>> {
        self.steps
    }

    fn text(&mut self, text: &str) {
        match self.steps.last_mut() {
            Some(Print::Text(earlier)) => earlier.push_str(text),
            _ => self.steps.push(Print::Text(text.to_owned())),
        }
    }

    fn space(&mut self, may_break: bool) {
        if may_break || self.previous.is_comma { self.steps.push(Print::SoftBreak) } else { self.text(" ") }
    }

    pub(crate) fn literal(&mut self, literal: &str) {
        // An opening bracket clings to a word or value before it, as in `foo(`, but not to punctuation, as in `: (`.
        let clinging = if self.previous.is_punctuation { ">)}]," } else { "<>(){}[]," };
        let clings = literal.len() == 1 && clinging.contains(literal);
        if self.previous.wants_space && !clings {
            // The types of an op are a good place to break a long line.
            self.space(matches!(literal, ":" | "->"));
        }
        self.text(literal);
        self.previous = Previous {
            wants_space: !matches!(literal, "<" | "(" | "{" | "["),
            is_punctuation: !literal.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'),
            is_comma: literal == ",",
        };
    }

    pub(crate) fn whitespace(&mut self, space: Space) {
        match space {
            Space::Newline => return self.steps.push(Print::Newline),
            Space::One => self.space(false),
            Space::None => {}
        }
        self.previous = Previous { wants_space: false, is_punctuation: space == Space::None, is_comma: false };
    }

    pub(crate) fn value(&mut self, value: V) {
        if self.previous.wants_space || !self.previous.is_punctuation {
            self.space(false);
        }
        self.previous.wants_space = true;
        self.value_with_own_space(value);
    }

    /// Appends a value that prints its own leading space, if it prints anything.
    pub(crate) fn value_with_own_space(&mut self, value: V) {
        self.previous.is_punctuation = false;
        self.previous.is_comma = false;
        self.steps.push(Print::Value(value));
    }

    /// Appends an optional group. `compile_part` is called twice to fill a layout: with `true` for the main part, and
    /// then with `false` for the part after the `:`. Its two results are returned in that order.
    pub(crate) fn choice<R>(
        &mut self,
        condition: C,
        mut compile_part: impl FnMut(&mut Self, bool) -> Result<R, Mistake>,
    ) -> Result<[R; 2], Mistake> {
        let mut then = Self { steps: Vec::new(), ..*self };
        let mut otherwise = Self { steps: Vec::new(), ..*self };
        let results = [compile_part(&mut then, true)?, compile_part(&mut otherwise, false)?];
        // Which part is printed is known only at run time, but the spacing after the group is fixed now.
        self.previous =
            if self.spaces_as_if_present && otherwise.steps.is_empty() { then.previous } else { otherwise.previous };
        self.steps.push(Print::Choice { condition, then: then.steps, otherwise: otherwise.steps });
        Ok(results)
    }
}
