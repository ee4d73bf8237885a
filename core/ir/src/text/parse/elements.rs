//! `dense`, `sparse` and `dense_resource`.
//!
//! In `dense<[1, 2]> : tensor<2xi8>`, the literal comes before the type that says what its numbers mean. To keep its
//! tokens would take many times the memory of the data. So the literal is read twice: the first pass only checks its
//! syntax and finds its shape, and once the type is known, the second goes back and converts each element straight into
//! bytes.

use std::sync::PoisonError;

use super::{Parsed, Parser};
use crate::values::attributes::{
    DenseElements, DenseStrings, ElementLayout, Resource, ResourceElements, SparseElements, decode_hex, static_count,
};
use crate::values::types::{Dimension, Shape, TensorType};
use crate::values::{Attribute, BitInt, Text, Type};

/// A literal whose elements are not read yet.
struct Literal {
    start: usize,
    /// The lengths of its nested lists; empty for one element, or for none.
    shape: Vec<u64>,
    /// The number of elements in the text.
    count: usize,
}

impl Parser<'_> {
    pub(super) fn dense_elements(&mut self, ty: Option<Type>) -> Parsed<Attribute> {
        self.expect("dense")?;
        let literal = self.enclosed("<", ">", Self::scan_literal)?;
        let ty = self.shaped_type(ty)?;
        self.read_elements(&literal, ty)
    }

    /// Reads `sparse<indices, values> : type`. The types of the two literals are not written, and are made from their
    /// shapes.
    pub(super) fn sparse_elements(&mut self, ty: Option<Type>) -> Parsed<Attribute> {
        let start = self.offset;
        self.expect("sparse")?;
        let (indices, values) = self.enclosed("<", ">", |p| {
            let indices = p.scan_literal()?;
            if !p.is_at(">") || indices.count > 0 {
                p.expect(",")?;
            }
            Ok((indices, p.scan_literal()?))
        })?;
        let ty = self.shaped_type(ty)?;
        let rank = ty.shape().map_or(0, Shape::rank) as u64;
        // Indices that are all equal print as one number, which then stands for a row for each value.
        let count = values.shape.first().copied().filter(|_| indices.count > 0).unwrap_or(indices.count as u64);
        let rows = if indices.shape.is_empty() { vec![count, rank] } else { indices.shape.clone() };
        let length = if values.shape.is_empty() { vec![rows[0]] } else { values.shape.clone() };
        let list_of = |shape, element| Type::try_new(TensorType::ranked(shape, element));
        let types = list_of(rows, Type::i64()).and_then(|rows| Ok((rows, list_of(length, ty.element_or_self())?)));
        let (indices_type, values_type) = types.map_err(|why| self.error_at(start, why))?;
        if self.text[indices.start] == b'"' {
            return Err(self.error_at(indices.start, "the indices of a sparse constant are integers"));
        }
        let indices = self.read_elements(&indices, indices_type)?.get().cloned().expect("a list of i64 is dense");
        let sparse = SparseElements::new(ty, indices, self.read_elements(&values, values_type)?);
        Attribute::try_new(sparse).map_err(|why| self.error_at(start, why))
    }

    pub(super) fn resource_elements(&mut self, ty: Option<Type>) -> Parsed<Attribute> {
        self.expect("dense_resource")?;
        let name = self.enclosed("<", ">", Self::identifier_or_string)?;
        let ty = self.required_type(ty)?;
        self.make_attribute(ResourceElements::new(ty, self.resource(&name)))
    }

    /// The resource of this file that is called `name`.
    pub(super) fn resource(&self, name: &[u8]) -> Resource {
        let mut resources = self.file.resources.lock().unwrap_or_else(PoisonError::into_inner);
        resources.entry(Text::from(name)).or_insert_with(|| Resource::new(name, None)).clone()
    }

    fn required_type(&mut self, known: Option<Type>) -> Parsed<Type> {
        self.trailing_type(known)?.ok_or_else(|| self.expected("':' and the type of the elements"))
    }

    fn shaped_type(&mut self, known: Option<Type>) -> Parsed<Type> {
        self.checked(|p| p.required_type(known).map(|ty| static_count(ty).map(|_| ty)))
    }

    /// The first pass: moves past a literal and finds its shape. It uses a stack, since the lists may nest to any
    /// depth.
    fn scan_literal(&mut self) -> Parsed<Literal> {
        let mut literal = Literal { start: self.offset, shape: Vec::new(), count: 0 };
        if self.is_at(">") {
            return Ok(literal);
        }
        // For each open list, how many items it has so far.
        let mut open: Vec<u64> = Vec::new();
        // For each depth, the length of the first list that ended there. All others must have the same.
        let mut lengths: Vec<Option<u64>> = Vec::new();
        // The depth of the first element. All others must be as deep.
        let mut rank = None;
        let ragged = |p: &Self| p.error("the lists of this literal differ in length or depth");
        loop {
            // Descend to the next element.
            while self.eat("[") {
                open.push(0);
            }
            if *rank.get_or_insert(open.len()) != open.len() {
                return Err(ragged(self));
            }
            lengths.resize(open.len(), None);
            let is_empty_list = self.is_at("]") && self.text[self.previous_end - 1] == b'[';
            let mut new_items = 0;
            if !is_empty_list {
                self.skip_element()?;
                literal.count += 1;
                new_items = 1;
            }
            // Close lists until one continues with a comma. A list that ends is itself a new item of the list around
            // it.
            while let Some(earlier_items) = open.pop() {
                let items = earlier_items + new_items;
                if self.eat(",") {
                    open.push(items);
                    break;
                }
                if !self.is_at("]") {
                    return Err(self.expected("',' or ']'"));
                }
                if *lengths[open.len()].get_or_insert(items) != items {
                    return Err(ragged(self));
                }
                self.advance(1);
                new_items = 1;
            }
            if open.is_empty() {
                return Ok(Literal { shape: lengths.into_iter().flatten().collect(), ..literal });
            }
        }
    }

    fn skip_element(&mut self) -> Parsed<()> {
        let scalar = |p: &mut Self| match p.peek() {
            b'"' => p.string_bytes().map(drop),
            b't' | b'f' => p.boolean().map(drop),
            _ => p.number().map(drop),
        };
        if self.is_at("(") { self.pair(scalar) } else { scalar(self) }
    }

    /// Reads a complex number, `(real, imaginary)`, with `part` for each half.
    fn pair(&mut self, mut part: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.enclosed("(", ")", |p| {
            part(p)?;
            p.expect(",")?;
            part(p)
        })
    }

    /// The second pass: goes back to `literal`, reads its elements as those of `ty`, and returns to where the cursor
    /// was.
    fn read_elements(&mut self, literal: &Literal, ty: Type) -> Parsed<Attribute> {
        let sizes = ty.shape().into_iter().flat_map(Shape::dimensions).filter_map(Dimension::size);
        if !literal.shape.is_empty() && !sizes.eq(literal.shape.iter().copied()) {
            return Err(
                self.error_at(literal.start, format_args!("a literal of shape {:?} is not a '{ty}'", literal.shape))
            );
        }
        let resume = self.checkpoint();
        self.offset = literal.start;
        self.previous_end = literal.start;
        let made = self.checked(|p| {
            let Some(layout) = ElementLayout::of(ty.element_or_self()) else {
                let mut strings = Vec::new();
                p.each_element(literal, |p| p.string().map(|string| strings.push(string)))?;
                return Ok(DenseStrings::new(ty, strings).and_then(Attribute::try_new));
            };
            let numbers = if p.is_at("\"") {
                let bytes = decode_hex(&p.string_bytes()?);
                let refusal = || p.error_at(literal.start, "numbers in a string are `0x` and pairs of hex digits");
                DenseElements::from_hex_form(ty, bytes.ok_or_else(refusal)?)
            } else {
                let mut data = Vec::new();
                let mut scalar = |p: &mut Self| p.scalar(layout, &mut data);
                p.each_element(literal, |p| if layout.is_complex { p.pair(&mut scalar) } else { scalar(p) })?;
                DenseElements::from_le_bytes(ty, data)
            };
            Ok(numbers.and_then(Attribute::try_new))
        });
        self.backtrack(resume);
        made
    }

    /// Calls `element` at each element of `literal`. The first pass has checked the brackets, so here they are only
    /// skipped.
    fn each_element(&mut self, literal: &Literal, mut element: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        for _ in 0..literal.count {
            while self.eat(",") || self.eat("[") || self.eat("]") {}
            element(self)?;
        }
        Ok(())
    }

    /// Reads one number and appends its bytes.
    pub(super) fn scalar(&mut self, layout: ElementLayout, data: &mut Vec<u8>) -> Parsed<()> {
        // One digit of a very wide integer type stands for many bytes.
        self.expand(self.offset, layout.scalar_bytes() as u64)?;
        let bits = match layout.scalar.float_format() {
            Some(format) => BitInt::from_u128(layout.width, self.float(format)?.bits()),
            None => self.integer_of(layout.scalar)?,
        };
        layout.write(&bits, data);
        Ok(())
    }
}
