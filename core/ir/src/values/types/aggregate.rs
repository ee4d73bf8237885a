//! Functions, tuples and complex numbers.

use super::Types;
use crate::Printer;
use crate::values::{Invalid, NewParts, Part, Payload, Type, TypeDef};

/// `(i32, f32) -> i1`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    inputs: Box<[Type]>,
    results: Box<[Type]>,
}

impl FunctionType {
    /// The type of functions from `inputs` to `results`.
    pub fn new(inputs: impl IntoIterator<Item = Type>, results: impl IntoIterator<Item = Type>) -> Self {
        Self { inputs: inputs.into_iter().collect(), results: results.into_iter().collect() }
    }

    /// The types of the parameters.
    pub fn inputs(&self) -> Types<'_> {
        Types::new(&self.inputs)
    }

    /// The types of the results.
    pub fn results(&self) -> Types<'_> {
        Types::new(&self.results)
    }
}

impl Payload for FunctionType {
    fn print(&self, p: &mut Printer<'_>) {
        p.functional_type(self.inputs(), self.results());
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.inputs().chain(self.results()).map(Part::Type).for_each(visit);
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        for ty in copy.inputs.iter_mut().chain(&mut copy.results) {
            new.ty(ty);
        }
        Some(copy)
    }
}

impl TypeDef for FunctionType {}

/// `tuple<i32, f32>`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TupleType(Box<[Type]>);

impl TupleType {
    /// Longer tuples print through an alias.
    const LONGEST_INLINE: usize = 16;

    /// The tuple of `elements`.
    pub fn new(elements: impl IntoIterator<Item = Type>) -> Self {
        Self(elements.into_iter().collect())
    }

    /// The types of the elements.
    pub fn elements(&self) -> Types<'_> {
        Types::new(&self.0)
    }
}

impl Payload for TupleType {
    fn print(&self, p: &mut Printer<'_>) {
        p.text("tuple<").list(self.elements()).text(">");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.elements().map(Part::Type).for_each(visit);
    }

    fn alias(&self) -> Option<&str> {
        (self.0.len() > Self::LONGEST_INLINE).then_some("tuple")
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        for ty in &mut copy.0 {
            new.ty(ty);
        }
        Some(copy)
    }
}

impl TypeDef for TupleType {}

/// `complex<f32>`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ComplexType(Type);

impl ComplexType {
    /// Complex numbers whose two parts are of `element`, an integer or float type.
    pub fn new(element: Type) -> Self {
        Self(element)
    }

    /// The type of each part.
    pub fn element(&self) -> Type {
        self.0
    }
}

impl Payload for ComplexType {
    fn print(&self, p: &mut Printer<'_>) {
        p.text("complex<").print(self.0).text(">");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.0));
    }

    fn verify(&self) -> Result<(), Invalid> {
        Invalid::unless(self.0.is_integer() || self.0.is_float(), || {
            format!("the parts of a complex number are integers or floats, not '{}'", self.0)
        })
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        new.ty(&mut copy.0);
        Some(copy)
    }
}

impl TypeDef for ComplexType {}
