//! Constraints on memref types, and questions about them.

use isogloss_ir::attributes::StridedLayout;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Attribute, Type, type_constraint};
use isogloss_shaped::{Extent, Strides, has_static_shape, has_unknown_layout, rank_of, shape_of};

type_constraint! {
    /// A memref of known rank.
    pub RankedMemRef = "a ranked memref", |ty| memref_rank(ty).is_some();
    /// A ranked memref whose layout is an offset and strides. The layout of a dialect is taken to be one.
    pub StridedMemRef = "a strided memref", |ty| is_strided(ty);
    /// A memref all of whose sizes are constants.
    pub StaticMemRef = "a memref of static shape", |ty| ty.is::<MemRefType>() && has_static_shape(ty);
    /// A memref of rank 1.
    pub FlatMemRef = "a memref of rank 1", |ty| memref_rank(ty) == Some(1);
    /// A memref that is unranked, or has a dimension.
    pub DimensionedMemRef = "a memref that is not of rank 0", |ty| ty.is::<MemRefType>() && rank_of(ty) != Some(0);
    /// A memref of rank 1 that holds `i8`.
    pub ByteMemRef = "a memref of rank 1 that holds i8", |ty| {
        memref_rank(ty) == Some(1) && ty.element_or_self() == Type::i8()
    };
    /// A memref that lists sizes.
    pub ShapeMemRef = "a memref of rank 1 that holds signless integers or indices", |ty| {
        let element = ty.element_or_self();
        memref_rank(ty) == Some(1) && (element.is_signless_integer() || element.is_index())
    };
    /// What an atomic op can update.
    pub Number = "a signless integer or a float", |ty| is_number(ty);
    /// A ranked memref whose elements an atomic op can update.
    pub NumberMemRef = "a ranked memref of signless integers or floats", |ty| {
        memref_rank(ty).is_some() && is_number(ty.element_or_self())
    };
}

fn is_number(ty: Type) -> bool {
    ty.is_signless_integer() || ty.is_float()
}

/// The rank of `ty`, if it is a ranked memref.
#[inline]
pub fn memref_rank(ty: Type) -> Option<usize> {
    Some(ty.get::<MemRefType>()?.shape()?.rank())
}

/// The type of the elements of `ty`, if it is a memref.
#[inline]
pub fn element_of(ty: Type) -> Option<Type> {
    ty.get().map(MemRefType::element)
}

pub(crate) fn layout_of(ty: Type) -> Option<&'static Attribute> {
    ty.get::<MemRefType>()?.layout()
}

pub(crate) fn memory_space_of(ty: Type) -> Option<&'static Attribute> {
    ty.get::<MemRefType>()?.memory_space()
}

fn is_strided(ty: Type) -> bool {
    let has_strides = |layout: &Attribute| layout.is::<StridedLayout>() || Strides::of(ty).is_some();
    memref_rank(ty).is_some() && (layout_of(ty).is_none_or(has_strides) || has_unknown_layout(ty))
}

/// Whether the memref type `ty` has no layout, or has `strided<[1]>`, which is the identity map too.
pub fn has_identity_layout(ty: Type) -> bool {
    layout_of(ty).is_none_or(|layout| {
        layout.get::<StridedLayout>().is_some_and(|it| it.offset() == Some(0) && it.strides().eq([Some(1)]))
    })
}

/// The ranked memref type with these sizes and this layout, and with the elements and the memory space of `model`.
pub fn memref_like(model: Type, sizes: impl IntoIterator<Item = Extent>, layout: Option<&Strides>) -> Type {
    let memref = MemRefType::ranked(shape_of(sizes), model.element_or_self());
    Type::new(memref.with_layout(layout.map(Strides::to_attribute)).with_memory_space(memory_space_of(model).cloned()))
}
