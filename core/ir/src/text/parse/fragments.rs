//! Reading the texts of single types and attributes that lie within another format, as they do in bytecode.

use std::ops::Range;
use std::sync::PoisonError;

use super::lines::Line;
use super::{File, Parsed, Parser};
use crate::definitions::Context;
use crate::diagnostics::Source;
use crate::values::attributes::Resource;
use crate::values::{Attribute, FilePosition, Type};

/// Reads texts that share their resources and the numbers of their distinct attributes.
pub struct FragmentParser<'s> {
    source: &'s [u8],
    file: File<'s>,
}

impl<'s> FragmentParser<'s> {
    /// A parser for ranges of `source`.
    pub fn new(context: &'s Context, source: &'s Source) -> Self {
        Self { source: source.bytes(), file: File::new(context, source.name(), source.bytes(), 0..0) }
    }

    /// Makes `dense_resource<name>` refer to `resource`. Returns false if the name is taken.
    pub fn add_resource(&mut self, resource: &Resource) -> bool {
        let resources = self.file.resources.get_mut().unwrap_or_else(PoisonError::into_inner);
        resources.insert(resource.name().clone(), resource.clone()).is_none()
    }

    /// Makes the numbers in `distinct[0]<>` stand for new attributes from here on.
    pub fn forget_distinct_numbers(&mut self) {
        self.file.distinct = Default::default();
    }

    /// Reads the attribute that fills `range`.
    pub fn attribute(&mut self, range: Range<usize>) -> Parsed<Attribute> {
        self.read(range, |p| p.attribute())
    }

    /// Reads the type that fills `range`.
    pub fn ty(&mut self, range: Range<usize>) -> Parsed<Type> {
        self.read(range, |p| p.ty())
    }

    fn read<T>(&mut self, range: Range<usize>, rule: fn(&mut Parser<'_>) -> Parsed<T>) -> Parsed<T> {
        self.file.text = &self.source[..range.end];
        self.file.start = range.start;
        let mut parser = Parser::new(&self.file, Line::at(range.start, FilePosition::new(self.file.name, 1, 1)));
        parser.advance(0);
        let read = rule(&mut parser)?;
        if parser.is_at_end() { Ok(read) } else { Err(parser.expected("nothing more")) }
    }
}
