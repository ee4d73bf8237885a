//! Vectors, tensors and memrefs.

use super::{ComplexType, FunctionType, NoneType, TupleType};
use crate::Printer;
use crate::support::counted;
use crate::values::affine::AffineMap;
use crate::values::attributes::{StridedLayout, is_builtin};
use crate::values::{Attribute, Dictionary, Invalid, NewParts, Part, Payload, Text, Type, TypeDef};

/// The size of one dimension of a shaped type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dimension {
    /// `4`
    Fixed(u64),
    /// `[4]`: a multiple of 4 that the target chooses. Only in vectors.
    Scalable(u64),
    /// `?`: known when the program runs. Not in vectors.
    Dynamic,
}

impl Dimension {
    /// The number written, if there is one.
    pub fn size(self) -> Option<u64> {
        match self {
            Self::Fixed(size) | Self::Scalable(size) => Some(size),
            Self::Dynamic => None,
        }
    }
}

impl From<u64> for Dimension {
    fn from(size: u64) -> Self {
        Self::Fixed(size)
    }
}

/// The dimensions of a ranked type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape(Box<[Dimension]>);

impl<D: Into<Dimension>> FromIterator<D> for Shape {
    fn from_iter<I: IntoIterator<Item = D>>(dimensions: I) -> Self {
        Self(dimensions.into_iter().map(Into::into).collect())
    }
}

impl Shape {
    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.0.len()
    }

    /// The dimensions, outermost first.
    pub fn dimensions(&self) -> impl ExactSizeIterator<Item = Dimension> + DoubleEndedIterator + Clone {
        self.0.iter().copied()
    }

    /// The product of the sizes, which stops at `u64::MAX`; `None` if one is dynamic.
    pub fn element_count(&self) -> Option<u64> {
        self.dimensions().try_fold(1u64, |count, dimension| Some(count.saturating_mul(dimension.size()?)))
    }
}

fn print_shape(shape: Option<&Shape>, element: Type, p: &mut Printer<'_>) {
    if shape.is_none() {
        p.text("*x");
    }
    for dimension in shape.into_iter().flat_map(Shape::dimensions) {
        match dimension {
            Dimension::Fixed(size) => p.print(size).text("x"),
            Dimension::Scalable(size) => p.text("[").print(size).text("]x"),
            Dimension::Dynamic => p.text("?x"),
        };
    }
    p.print(element);
}

/// Checks each dimension of a `kind` of type. `rule` says in words what `allowed` requires.
fn verify_shape(kind: &str, shape: Option<&Shape>, allowed: fn(Dimension) -> bool, rule: &str) -> Result<(), Invalid> {
    for dimension in shape.into_iter().flat_map(Shape::dimensions) {
        Invalid::unless(allowed(dimension), || format!("the dimensions of a {kind} {rule}"))?;
        let fits = dimension.size().is_none_or(|size| i64::try_from(size).is_ok());
        Invalid::unless(fits, || "a dimension is past the limit of 2^63 - 1")?;
    }
    Ok(())
}

fn verify_unscaled_shape(kind: &str, shape: Option<&Shape>) -> Result<(), Invalid> {
    verify_shape(kind, shape, |dimension| !matches!(dimension, Dimension::Scalable(_)), "cannot be scalable")
}

fn verify_element(kind: &str, element: Type, allowed: bool) -> Result<(), Invalid> {
    Invalid::unless(allowed, || format!("a {kind} cannot hold elements of type '{element}'"))
}

/// `vector<2x[4]xf32>`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    shape: Shape,
    element: Type,
}

impl VectorType {
    /// A vector of `element`.
    pub fn new(shape: impl IntoIterator<Item = impl Into<Dimension>>, element: Type) -> Self {
        Self { shape: shape.into_iter().collect(), element }
    }

    /// The dimensions.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The type of the elements.
    pub fn element(&self) -> Type {
        self.element
    }
}

impl Payload for VectorType {
    fn print(&self, p: &mut Printer<'_>) {
        print_shape(Some(&self.shape), self.element, p.text("vector<"));
        p.text(">");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.element));
    }

    fn verify(&self) -> Result<(), Invalid> {
        verify_element("vector", self.element, self.element.can_be_element())?;
        let positive = |dimension: Dimension| dimension.size().is_some_and(|size| size > 0);
        verify_shape("vector", Some(&self.shape), positive, "must be positive constants")
    }

    fn text_size(&self) -> usize {
        2 * self.shape.rank()
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        new.ty(&mut copy.element);
        Some(copy)
    }
}

impl TypeDef for VectorType {}

/// `tensor<?x4xf32>` or `tensor<*xf32>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TensorType {
    shape: Option<Shape>,
    element: Type,
    encoding: Option<Attribute>,
}

impl TensorType {
    /// A tensor of known rank.
    pub fn ranked(shape: impl IntoIterator<Item = impl Into<Dimension>>, element: Type) -> Self {
        Self { shape: Some(shape.into_iter().collect()), element, encoding: None }
    }

    /// A tensor of unknown rank.
    pub fn unranked(element: Type) -> Self {
        Self { shape: None, element, encoding: None }
    }

    /// Sets the attribute that says how a ranked tensor is stored.
    #[must_use]
    pub fn with_encoding(self, encoding: impl Into<Option<Attribute>>) -> Self {
        Self { encoding: encoding.into(), ..self }
    }

    /// The dimensions, unless it is unranked.
    pub fn shape(&self) -> Option<&Shape> {
        self.shape.as_ref()
    }

    /// The type of the elements.
    pub fn element(&self) -> Type {
        self.element
    }

    /// How it is stored.
    pub fn encoding(&self) -> Option<&Attribute> {
        self.encoding.as_ref()
    }
}

impl Payload for TensorType {
    fn print(&self, p: &mut Printer<'_>) {
        print_shape(self.shape(), self.element, p.text("tensor<"));
        if let Some(encoding) = &self.encoding {
            p.text(", ").print(encoding);
        }
        p.text(">");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.element));
        self.encoding.iter().map(Part::Attribute).for_each(visit);
    }

    fn verify(&self) -> Result<(), Invalid> {
        let ty = self.element;
        let barred = ty.is::<Self>() || ty.is::<MemRefType>() || ty.is::<FunctionType>() || ty.is::<TupleType>();
        verify_element("tensor", ty, !barred && !ty.is::<NoneType>())?;
        Invalid::unless(self.shape.is_some() || self.encoding.is_none(), || "an unranked tensor has no encoding")?;
        verify_unscaled_shape("tensor", self.shape())
    }

    fn text_size(&self) -> usize {
        2 * self.shape().map_or(0, Shape::rank)
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        new.ty(&mut copy.element);
        if let Some(encoding) = &mut copy.encoding {
            new.attribute(encoding);
        }
        Some(copy)
    }
}

impl TypeDef for TensorType {}

/// `memref<4x?xf32, strided<[?, 1]>, 1>` or `memref<*xf32>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemRefType {
    shape: Option<Shape>,
    element: Type,
    layout: Option<Attribute>,
    memory_space: Option<Attribute>,
}

impl MemRefType {
    /// A buffer of known rank.
    pub fn ranked(shape: impl IntoIterator<Item = impl Into<Dimension>>, element: Type) -> Self {
        Self { shape: Some(shape.into_iter().collect()), ..Self::unranked(element) }
    }

    /// A buffer of unknown rank.
    pub fn unranked(element: Type) -> Self {
        Self { shape: None, element, layout: None, memory_space: None }
    }

    /// Sets the map from indices to addresses. The identity map is the same as none.
    #[must_use]
    pub fn with_layout(self, layout: impl Into<Option<Attribute>>) -> Self {
        let is_default = |map: &AffineMap| map.is_identity() && Some(map.dimension_count()) == self.rank();
        Self { layout: layout.into().filter(|layout| !layout.get().is_some_and(is_default)), ..self }
    }

    /// Sets the memory space. The integer 0 is the same as none.
    #[must_use]
    pub fn with_memory_space(self, space: impl Into<Option<Attribute>>) -> Self {
        Self { memory_space: space.into().filter(|space| space.as_i64() != Some(0)), ..self }
    }

    /// The dimensions, unless it is unranked.
    pub fn shape(&self) -> Option<&Shape> {
        self.shape.as_ref()
    }

    /// The type of the elements.
    pub fn element(&self) -> Type {
        self.element
    }

    /// The layout, unless it is the identity.
    pub fn layout(&self) -> Option<&Attribute> {
        self.layout.as_ref()
    }

    /// The memory space, unless it is the default.
    pub fn memory_space(&self) -> Option<&Attribute> {
        self.memory_space.as_ref()
    }

    fn rank(&self) -> Option<usize> {
        self.shape().map(Shape::rank)
    }

    fn verify_layout(&self, layout: &Attribute) -> Result<(), Invalid> {
        let rank = self.rank().ok_or_else(|| Invalid::rule("an unranked memref has no layout"))?;
        let covered = (layout.get().map(AffineMap::dimension_count))
            .or_else(|| layout.get().map(|strided: &StridedLayout| strided.strides().len()));
        match covered {
            Some(covered) => Invalid::unless(covered == rank, || {
                format!("the layout covers {}, but the memref has {rank}", counted(covered, "dimension"))
            }),
            // Any attribute of a dialect may be a layout.
            None => Invalid::unless(!is_builtin(layout), || format!("{layout} is not a layout")),
        }
    }
}

impl Payload for MemRefType {
    fn print(&self, p: &mut Printer<'_>) {
        print_shape(self.shape(), self.element, p.text("memref<"));
        for attribute in self.layout.iter().chain(&self.memory_space) {
            p.text(", ").element_attribute(attribute);
        }
        p.text(">");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.element));
        self.layout.iter().chain(&self.memory_space).map(Part::Attribute).for_each(visit);
    }

    fn verify(&self) -> Result<(), Invalid> {
        let ty = self.element;
        let builtin = ty.is::<Self>() || ty.is::<VectorType>() || ty.is::<ComplexType>();
        verify_element("memref", ty, builtin || ty.can_be_element())?;
        self.layout.iter().try_for_each(|layout| self.verify_layout(layout))?;
        if let Some(space) = &self.memory_space {
            let simple = space.as_integer().is_some() || space.is::<Text>() || space.is::<Dictionary>();
            Invalid::unless(simple || !is_builtin(space), || format!("{space} cannot name a memory space"))?;
        }
        verify_unscaled_shape("memref", self.shape())
    }

    fn text_size(&self) -> usize {
        2 * self.rank().unwrap_or(0)
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut element = self.element;
        let mut layout = self.layout.clone();
        let mut memory_space = self.memory_space.clone();
        new.ty(&mut element);
        for attribute in layout.iter_mut().chain(&mut memory_space) {
            new.attribute(attribute);
        }
        // The setters drop a layout or space that has become the default.
        Some(Self { element, ..self.clone() }.with_layout(layout).with_memory_space(memory_space))
    }
}

impl TypeDef for MemRefType {}

impl Type {
    /// The dimensions of a vector, or of a ranked tensor or memref.
    pub fn shape(self) -> Option<&'static Shape> {
        (self.get().map(VectorType::shape))
            .or_else(|| self.get().and_then(TensorType::shape))
            .or_else(|| self.get().and_then(MemRefType::shape))
    }

    /// The same vector, tensor or memref type with another element type; for any other type, `element` itself.
    pub fn with_element(self, element: Type) -> Result<Type, Invalid> {
        if !self.is_shaped() {
            Ok(element)
        } else if let Some(vector) = self.get::<VectorType>() {
            Type::try_new(VectorType { element, ..vector.clone() })
        } else if let Some(tensor) = self.get::<TensorType>() {
            Type::try_new(TensorType { element, ..tensor.clone() })
        } else {
            let memref = self.get::<MemRefType>().expect("the remaining shaped type");
            Type::try_new(MemRefType { element, ..memref.clone() })
        }
    }
}
