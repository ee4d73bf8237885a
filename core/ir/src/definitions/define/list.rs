//! Parameters that are lists.

use std::ops::{Deref, Index};
use std::slice::SliceIndex;

use super::Parameter;
use crate::diagnostics::Parsed;
use crate::values::{NewParts, Part};
use crate::{Parser, Printer};

/// What the accessor of a `Vec` parameter gives: an iterator that can also be indexed.
///
/// ```
/// use isogloss_ir::{Type, type_def};
///
/// #[type_def("demo.record")]
/// pub struct Record { fields: Vec<Type> }
///
/// let record = Record::new(vec![Type::i8(), Type::f32()]);
/// assert_eq!(record.fields()[1], Type::f32());
/// assert_eq!(record.fields().get(2), None);
/// assert_eq!(record.fields().filter(|field| field.is_float()).count(), 1);
/// ```
#[derive(Debug)]
pub struct List<'a, T>(std::slice::Iter<'a, T>);

impl<'a, T> List<'a, T> {
    /// A view of `items`.
    pub fn new(items: &'a [T]) -> Self {
        Self(items.iter())
    }

    /// The items that remain.
    pub fn as_slice(&self) -> &'a [T] {
        self.0.as_slice()
    }

    /// The item at `index` among those that remain.
    pub fn get(&self, index: usize) -> Option<&'a T> {
        self.as_slice().get(index)
    }

    /// Whether none remain.
    pub fn is_empty(&self) -> bool {
        self.as_slice().is_empty()
    }
}

// Deriving it would require `T: Clone`.
impl<T> Clone for List<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for List<'_, T> {
    type Output = I::Output;

    fn index(&self, index: I) -> &I::Output {
        &self.as_slice()[index]
    }
}

impl<'a, T> Iterator for List<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        self.0.next()
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<&'a T> {
        self.0.nth(skipped)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T> DoubleEndedIterator for List<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back()
    }
}

impl<T> ExactSizeIterator for List<'_, T> {}

/// A parameter that is a list without brackets: `a, b`. In a `struct(..)`, it ends before the next `name =`.
///
/// The text cannot say that it is empty, so mark it `#[default]` or put it into an optional group.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CommaList<T>(Vec<T>);

impl<T> Default for CommaList<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for CommaList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> FromIterator<T> for CommaList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(Vec::from_iter(items))
    }
}

impl<T: Parameter> Parameter for CommaList<T> {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let mut items = vec![T::parse(p)?];
        while !p.is_at_next_member() && p.eat(",") {
            items.push(T::parse(p)?);
        }
        Ok(Self(items))
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.list_with(&self.0, |p, item| {
            item.print(p);
            p
        });
    }

    fn starts(p: &Parser<'_>) -> bool {
        T::starts(p)
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.0.visit_parts(visit);
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        self.0.replace_parts(new);
    }

    fn text_size(&self) -> usize {
        self.0.text_size()
    }
}
