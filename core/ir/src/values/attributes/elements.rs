//! Constants of shaped types whose elements are sparse or kept apart.

use super::{DenseElements, DenseStrings, Resource, static_count};
use crate::Printer;
use crate::values::types::{Dimension, Shape};
use crate::values::{AttrDef, Attribute, Invalid, Part, Payload, Type};

/// `sparse<[[0, 1]], [5]> : tensor<2x2xi32>`: the elements that are not zero, with their indices.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SparseElements {
    ty: Type,
    indices: DenseElements,
    values: Attribute,
}

fn sizes(ty: Type) -> Vec<u64> {
    ty.shape().into_iter().flat_map(Shape::dimensions).filter_map(Dimension::size).collect()
}

impl SparseElements {
    /// The constant of type `ty` that has `values`, a dense list, at the rows of `indices`.
    pub fn new(ty: Type, indices: DenseElements, values: Attribute) -> Self {
        Self { ty, indices, values }
    }

    /// One row of coordinates for each value.
    pub fn indices(&self) -> &DenseElements {
        &self.indices
    }

    /// The values, as [`DenseElements`] or [`DenseStrings`].
    pub fn values(&self) -> &Attribute {
        &self.values
    }
}

impl SparseElements {
    pub(crate) fn print_without_type<'p, 'a>(&self, p: &'p mut Printer<'a>) -> &'p mut Printer<'a> {
        p.text("sparse<");
        if !self.indices.is_empty() {
            self.indices.print_literal(p, false);
            p.text(", ");
            match self.values.get::<DenseElements>() {
                Some(numbers) => numbers.print_literal(p, true),
                None => self.values.get().into_iter().for_each(|strings| DenseStrings::print_literal(strings, p)),
            }
        }
        p.text(">")
    }
}

impl Payload for SparseElements {
    fn print(&self, p: &mut Printer<'_>) {
        self.print_without_type(p).text(" : ").print(self.ty);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.ty));
    }

    fn verify(&self) -> Result<(), Invalid> {
        static_count(self.ty)?;
        let is_dense = self.values.is::<DenseElements>() || self.values.is::<DenseStrings>();
        let values = self.values.ty().filter(|ty| is_dense && ty.element_or_self() == self.ty.element_or_self());
        let &[count] = &values.map(sizes).unwrap_or_default()[..] else {
            return Err(Invalid::rule("the values of a sparse constant are one flat list of its elements"));
        };
        let bounds = sizes(self.ty);
        let rows = sizes(self.indices.ty());
        let fits = rows == [count, bounds.len() as u64] || (rows == [count] && bounds.len() == 1);
        Invalid::unless(fits, || {
            format!("{count} values of '{}' need indices of shape [{count}, {}], not {rows:?}", self.ty, bounds.len())
        })?;
        // All rows of a splat are equal and there may be very many, so only the first is checked.
        let checked = if self.indices.is_splat() { bounds.len() } else { usize::MAX };
        for (position, (index, bound)) in self.indices.scalars().zip(bounds.iter().cycle()).take(checked).enumerate() {
            let inside = index.as_i64().and_then(|index| u64::try_from(index).ok()).is_some_and(|index| index < *bound);
            Invalid::unless(inside, || format!("index #{} lies outside '{}'", position / bounds.len(), self.ty))?;
        }
        Ok(())
    }

    fn text_size(&self) -> usize {
        self.indices.text_size() + self.values.footprint().size as usize
    }
}

impl AttrDef for SparseElements {
    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}

/// `dense_resource<name> : tensor<4xf32>`: elements whose bytes stand at the end of the file, or nowhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResourceElements {
    ty: Type,
    resource: Resource,
}

impl ResourceElements {
    /// The constant of type `ty` whose bytes are those of `resource`.
    pub fn new(ty: Type, resource: Resource) -> Self {
        Self { ty, resource }
    }

    /// Where the bytes are.
    pub fn resource(&self) -> &Resource {
        &self.resource
    }
}

impl ResourceElements {
    pub(crate) fn print_without_type<'p, 'a>(&self, p: &'p mut Printer<'a>) -> &'p mut Printer<'a> {
        p.text("dense_resource<").resource_name(&self.resource).text(">")
    }
}

impl Payload for ResourceElements {
    fn print(&self, p: &mut Printer<'_>) {
        self.print_without_type(p).text(" : ").print(self.ty);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.ty));
    }

    fn verify(&self) -> Result<(), Invalid> {
        Invalid::unless(self.ty.is_shaped(), || format!("a dense resource needs a shaped type, not '{}'", self.ty))
    }

    fn text_size(&self) -> usize {
        self.resource.name().len()
    }
}

impl AttrDef for ResourceElements {
    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}
