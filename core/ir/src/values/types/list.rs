//! A borrowed list of types.

use std::fmt;

use crate::support::separated;
use crate::values::Type;

/// An iterator over the types in another type. `Display` gives them in parentheses.
#[derive(Clone, PartialEq, Eq)]
pub struct Types<'a>(&'a [Type]);

impl<'a> Types<'a> {
    /// A view of `types`.
    pub fn new(types: &'a [Type]) -> Self {
        Self(types)
    }

    /// The type at `index` among those that remain.
    pub fn get(&self, index: usize) -> Option<Type> {
        self.0.get(index).copied()
    }

    /// Whether none remain.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Iterator for Types<'_> {
    type Item = Type;

    #[inline]
    fn next(&mut self) -> Option<Type> {
        self.0.split_off_first().copied()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl DoubleEndedIterator for Types<'_> {
    fn next_back(&mut self) -> Option<Type> {
        self.0.split_off_last().copied()
    }
}

impl ExactSizeIterator for Types<'_> {}

impl fmt::Display for Types<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", separated(self.clone(), ", "))
    }
}

impl fmt::Debug for Types<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
