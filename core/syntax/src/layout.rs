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
    last: Last,
    /// Whether what follows an optional group is spaced as if the group were there. So it is in ops, but not in types
    /// and attributes.
    assumes_groups: bool,
}

/// What the spacing depends on of the element before.
#[derive(Clone, Copy)]
struct Last {
    wants_space: bool,
    is_punctuation: bool,
    is_comma: bool,
}

impl<V, C> Layout<V, C> {
    pub(crate) fn for_op() -> Self {
        let last = Last { wants_space: true, is_punctuation: false, is_comma: false };
        Self { steps: Vec::new(), last, assumes_groups: true }
    }

    pub(crate) fn for_payload() -> Self {
        Self { assumes_groups: false, ..Self::for_op() }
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
        if may_break || self.last.is_comma { self.steps.push(Print::SoftBreak) } else { self.text(" ") }
    }

    pub(crate) fn literal(&mut self, literal: &str) {
        let takes_no_space = if self.last.is_punctuation { ">)}]," } else { "<>(){}[]," };
        if self.last.wants_space && !(literal.len() == 1 && takes_no_space.contains(literal)) {
            self.space(matches!(literal, ":" | "->"));
        }
        self.text(literal);
        self.last = Last {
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
        self.last = Last { wants_space: false, is_punctuation: space == Space::None, is_comma: false };
    }

    pub(crate) fn value(&mut self, value: V) {
        if self.last.wants_space || !self.last.is_punctuation {
            self.space(false);
        }
        self.last.wants_space = true;
        self.value_with_own_space(value);
    }

    /// Appends a value that prints its own leading space, if it prints anything.
    pub(crate) fn value_with_own_space(&mut self, value: V) {
        self.last.is_punctuation = false;
        self.last.is_comma = false;
        self.steps.push(Print::Value(value));
    }

    /// Appends an optional group. `branch` lays out its main part when it is given true, and then the other part. Returns
    /// what `branch` made of the two.
    pub(crate) fn choice<R>(
        &mut self,
        condition: C,
        mut branch: impl FnMut(&mut Self, bool) -> Result<R, Mistake>,
    ) -> Result<[R; 2], Mistake> {
        let mut then = Self { steps: Vec::new(), ..*self };
        let mut otherwise = Self { steps: Vec::new(), ..*self };
        let made = [branch(&mut then, true)?, branch(&mut otherwise, false)?];
        self.last = if self.assumes_groups && otherwise.steps.is_empty() { then.last } else { otherwise.last };
        self.steps.push(Print::Choice { condition, then: then.steps, otherwise: otherwise.steps });
        Ok(made)
    }
}
