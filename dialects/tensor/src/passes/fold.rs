//! Folds: ops on constants, and ops that undo or read back the work of another.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::ComplexType;
use isogloss_ir::{Attribute, Type, Value, Values};
use isogloss_passes::rewrite::{Fold, Folded, Known};
use isogloss_shaped::{IndexList, MixedIndex, Slicing, dynamic_count, has_static_shape, rank_of, sizes_of};

use crate::ops::*;
use crate::types::encoding_of;

/// `value`, if it can stand for a result of type `ty`.
fn if_typed(value: Value<'_>, ty: Type) -> Option<Folded> {
    (value.ty() == ty).then(|| value.into())
}

fn index(number: i64) -> Folded {
    Attribute::integer(Type::index(), number).into()
}

/// Whether a dense constant can have the type `ty`. An encoding may ask for storage that a constant does not have.
fn can_be_constant(ty: Type) -> bool {
    has_static_shape(ty) && encoding_of(ty).is_none()
}

/// The constant of type `ty` with these elements, or with one element for all.
fn constant(ty: Type, elements: impl IntoIterator<Item = Attribute>) -> Option<Folded> {
    if !can_be_constant(ty) || ty.element_or_self().is::<ComplexType>() {
        return None;
    }
    Some(Attribute::try_new(DenseElements::new(ty, elements).ok()?).ok()?.into())
}

/// The constant `source` with the type `ty`, which has as many elements or is that of a part of a splat.
fn reshaped(source: &Attribute, ty: Type) -> Option<Folded> {
    let elements = source.get::<DenseElements>().filter(|_| can_be_constant(ty))?;
    Some(Attribute::try_new(DenseElements::from_le_bytes(ty, elements.as_le_bytes().to_vec()).ok()?).ok()?.into())
}

/// A part of `source` that has the type `ty`, if all elements of `source` are one constant.
fn part_of_splat(source: Value<'_>, ty: Type, known: Known<'_>) -> Option<Folded> {
    let source = known.constant(source).filter(|it| it.get::<DenseElements>().is_some_and(DenseElements::is_splat))?;
    reshaped(&source, ty)
}

impl<'a> Fold<'a> for Cast<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let ty = self.dest().ty();
        if_typed(self.source(), ty).or_else(|| reshaped(&known.constant(self.source())?, ty))
    }
}

impl<'a> Fold<'a> for Bitcast<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        if_typed(self.source(), self.dest().ty())
    }
}

impl<'a> Fold<'a> for Concat<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        if_typed(self.inputs().next().filter(|_| self.inputs().len() == 1)?, self.result().ty())
    }
}

impl<'a> Fold<'a> for Rank<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        Some(index(rank_of(self.tensor().ty())? as i64))
    }
}

impl<'a> Fold<'a> for Dim<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let dimension = self.dimension_at(known.constant(self.index())?.as_i64()?)?;
        Some(match size_of(self.source(), dimension)? {
            MixedIndex::Constant(size) => index(size),
            MixedIndex::Value(size) => size.into(),
        })
    }
}

/// The size of a dimension of the ranked `tensor`, if its type or the op that made it has that.
fn size_of(tensor: Value<'_>, dimension: usize) -> Option<MixedIndex<Value<'_>>> {
    let sizes = sizes_of(tensor.ty());
    if let Some(size) = sizes[dimension] {
        return Some(MixedIndex::Constant(size));
    }
    let op = tensor.defining_op()?;
    if let Some(expand) = op.cast::<ExpandShape>() {
        return expand.output_sizes().get(dimension);
    }
    // The others have an operand for each `?` in the type. A slice leaves out only dimensions of size 1.
    let operands = (op.cast::<Empty>().map(Empty::dynamic_sizes))
        .or_else(|| op.cast::<Generate>().map(Generate::dynamic_sizes))
        .or_else(|| op.cast::<Splat>().map(Splat::dynamic_sizes))
        .or_else(|| op.cast::<ExtractSlice>().map(ExtractSlice::sizes))?;
    let earlier = sizes[..dimension].iter().filter(|size| size.is_none()).count();
    operands.get(earlier).map(MixedIndex::Value)
}

/// The row-major position of the element at `indices`, if they are constants within the static shape of `ty`.
fn position_of(ty: Type, indices: Values<'_>, known: Known<'_>) -> Option<usize> {
    let mut position = 0_i64;
    for (size, index) in sizes_of(ty).into_iter().zip(indices) {
        let (size, index) = (size?, known.constant(index)?.as_i64()?);
        if !(0..size).contains(&index) {
            return None;
        }
        position = position.checked_mul(size)?.checked_add(index)?;
    }
    position.try_into().ok()
}

impl<'a> Fold<'a> for Extract<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let tensor = self.tensor();
        let position = || position_of(tensor.ty(), self.indices(), known);
        if let Some(splat) = tensor.defined_by::<Splat>() {
            return Some(splat.input().into());
        }
        if let Some(insert) = tensor.defined_by::<Insert>().filter(|insert| insert.indices().eq(self.indices())) {
            return Some(insert.scalar().into());
        }
        if let Some(listed) = tensor.defined_by::<FromElements>() {
            return listed.elements().get(position()?).map(Folded::from);
        }
        let constant = known.constant(tensor).filter(|_| !self.result().ty().is::<ComplexType>())?;
        let elements = constant.get::<DenseElements>()?;
        elements.splat_value().or_else(|| elements.scalar(position()?)).map(Folded::from)
    }
}

impl<'a> Fold<'a> for Insert<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let read = self.scalar().defined_by::<Extract>();
        if read.is_some_and(|read| read.tensor() == self.dest() && read.indices().eq(self.indices())) {
            return Some(self.dest().into());
        }
        let (scalar, dest) = (known.constant(self.scalar())?, known.constant(self.dest())?);
        (dest.get::<DenseElements>()?.splat_value()? == scalar).then(|| dest.into())
    }
}

impl<'a> Fold<'a> for Splat<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        constant(self.aggregate().ty(), [known.constant(self.input())?])
    }
}

impl<'a> Fold<'a> for FromElements<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let elements: Option<Vec<_>> = self.elements().map(|element| known.constant(element)).collect();
        constant(self.result().ty(), elements?)
    }
}

impl<'a> Fold<'a> for Gather<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        part_of_splat(self.source(), self.result().ty(), known)
    }
}

impl<'a> Fold<'a> for ExtractSlice<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let (source, ty) = (self.source(), self.result().ty());
        if source.ty() == ty && self.slice().is_whole(source) {
            return Some(source.into());
        }
        match source.defined_by::<InsertSlice>() {
            Some(insert) if insert.slice().is_same_as(&self.slice()) => if_typed(insert.source(), ty),
            _ => part_of_splat(source, ty, known),
        }
    }
}

impl<'a> Fold<'a> for InsertSlice<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        let (source, dest, slice) = (self.source(), self.dest(), self.slice());
        if source.ty() == dest.ty() && slice.is_whole(dest) {
            return Some(source.into());
        }
        let read = source.defined_by::<ExtractSlice>();
        let writes_back = read.is_some_and(|read| read.source() == dest && read.slice().is_same_as(&slice));
        let is_empty = slice.sizes.iter().any(|size| size.constant() == Some(0));
        (writes_back || is_empty).then(|| dest.into())
    }
}

impl<'a> Fold<'a> for Pad<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        let is_zero = |padding: IndexList<'_>| padding.iter().all(|amount| amount.constant() == Some(0));
        let adds_nothing = !self.nofold() && is_zero(self.low_padding()) && is_zero(self.high_padding());
        if_typed(self.source(), self.result().ty()).filter(|_| adds_nothing)
    }
}

/// `source`, if a reshape of it to the type `ty` is sure to have the same shape. The number of elements determines one
/// dynamic size, unless another size is 0.
fn if_same_shape(source: Value<'_>, ty: Type) -> Option<Folded> {
    let dynamic = dynamic_count(ty);
    let is_determined = rank_of(ty).is_some() && (dynamic == 0 || (dynamic == 1 && !sizes_of(ty).contains(&Some(0))));
    if_typed(source, ty).filter(|_| is_determined)
}

impl<'a> Fold<'a> for Reshape<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let ty = self.result().ty();
        if_same_shape(self.source(), ty).or_else(|| reshaped(&known.constant(self.source())?, ty))
    }
}

impl<'a> Fold<'a> for CollapseShape<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let (source, ty) = (self.src(), self.result().ty());
        if source.ty() == ty {
            return Some(source.into());
        }
        match source.defined_by::<ExpandShape>() {
            Some(expand) if expand.reassociation() == self.reassociation() => if_typed(expand.src(), ty),
            Some(expand) => if_same_shape(expand.src(), ty),
            None => reshaped(&known.constant(source)?, ty),
        }
    }
}

impl<'a> Fold<'a> for ExpandShape<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let (source, ty) = (self.src(), self.result().ty());
        if source.ty() == ty {
            return Some(source.into());
        }
        let Some(collapse) = source.defined_by::<CollapseShape>() else {
            return reshaped(&known.constant(source)?, ty);
        };
        // With the same groups, each of them determines one dynamic size.
        let sizes = sizes_of(ty);
        let is_determined =
            |group: &[Option<i64>]| group.iter().filter(|size| size.is_none_or(|size| size == 0)).count() <= 1;
        let undoes = collapse.reassociation() == self.reassociation()
            && self.reassociation().iter().all(|group| is_determined(&sizes[group]));
        if undoes { if_typed(collapse.src(), ty) } else { if_same_shape(collapse.src(), ty) }
    }
}
