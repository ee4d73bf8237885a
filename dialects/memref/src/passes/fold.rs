//! The results that can be found without making any op.

use isogloss_ir::{Attribute, Op, Registry, Type, Value, Values};
use isogloss_passes::rewrite::{Fold, Folded, Known};
use isogloss_shaped::{MixedIndex, Slicing, rank_of, sizes_of};

use crate::ops::*;

pub(super) fn register(registry: &mut Registry) {
    macro_rules! attach {
        ($($op:ident)*) => {$(registry.attach::<dyn Fold, $op>();)*};
    }
    attach!(AssumeAlignment Cast CollapseShape Dim ExpandShape MemorySpaceCast Rank SubView Transpose);
}

fn index(number: i64) -> Folded {
    Attribute::integer(Type::index(), number).into()
}

/// `value`, if it has the type of the result of `op`.
fn if_same_type(op: Op<'_>, value: Value<'_>) -> Option<Folded> {
    (value.ty() == op.result(0).ty()).then(|| value.into())
}

/// Folds a cast to the type that its operand has, and one that undoes another of its kind.
fn fold_cast(op: Op<'_>) -> Option<Folded> {
    let source = op.operand(0);
    if_same_type(op, source)
        .or_else(|| if_same_type(op, source.defining_op().filter(|it| it.name() == op.name())?.operand(0)))
}

impl<'a> Fold<'a> for Cast<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        fold_cast(**self)
    }
}

impl<'a> Fold<'a> for MemorySpaceCast<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        fold_cast(**self)
    }
}

impl<'a> Fold<'a> for AssumeAlignment<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        let earlier = self.memref().defined_by::<AssumeAlignment>()?;
        (earlier.alignment() >= self.alignment()).then(|| self.memref().into())
    }
}

impl<'a> Fold<'a> for Rank<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        Some(index(rank_of(self.memref().ty())? as i64))
    }
}

impl<'a> Fold<'a> for Dim<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let dimension = usize::try_from(known.constant(self.index())?.as_i64()?).ok()?;
        if let Some(size) = *sizes_of(self.source().ty()).get(dimension)? {
            return Some(index(size));
        }
        Some(match given_size(self.source(), dimension)? {
            MixedIndex::Constant(size) => index(size),
            MixedIndex::Value(size) => size.into(),
        })
    }
}

/// The size of a dynamic dimension of `memref`, as the op that made it was given it.
fn given_size<'a>(memref: Value<'a>, dimension: usize) -> Option<MixedIndex<Value<'a>>> {
    let maker = memref.defining_op()?;
    let among = |dynamic_sizes: Values<'a>| {
        let earlier = sizes_of(memref.ty())[..dimension].iter().filter(|size| size.is_none()).count();
        dynamic_sizes.get(earlier).map(MixedIndex::Value)
    };
    if let Some(alloc) = maker.cast::<Alloc>() {
        among(alloc.dynamic_sizes())
    } else if let Some(alloca) = maker.cast::<Alloca>() {
        among(alloca.dynamic_sizes())
    } else if let Some(view) = maker.cast::<View>() {
        among(view.sizes())
    } else if let Some(realloc) = maker.cast::<Realloc>() {
        realloc.dynamic_size().map(MixedIndex::Value)
    } else if let Some(cast) = maker.cast::<ReinterpretCast>() {
        cast.layout().sizes.get(dimension)
    } else if let Some(expansion) = maker.cast::<ExpandShape>() {
        expansion.output_sizes().get(dimension)
    } else {
        let view = maker.cast::<SubView>()?;
        let sizes = view.slice().sizes.iter().zip(view.dropped_dimensions());
        sizes.filter(|(_, is_dropped)| !is_dropped).map(|(size, _)| size).nth(dimension)
    }
}

impl<'a> Fold<'a> for SubView<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        if_same_type(**self, self.source()).filter(|_| self.slice().is_whole(self.source()))
    }
}

impl<'a> Fold<'a> for Transpose<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        if_same_type(**self, self.source()).filter(|_| self.permutation().is_identity())
    }
}

impl<'a> Fold<'a> for CollapseShape<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        if self.reassociation().iter().all(|group| group.len() == 1) && self.source().ty() == self.result().ty() {
            return Some(self.source().into());
        }
        let inverse = self.source().defined_by::<ExpandShape>()?;
        if_same_type(**self, inverse.source()).filter(|_| inverse.reassociation() == self.reassociation())
    }
}

impl<'a> Fold<'a> for ExpandShape<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        let groups = self.reassociation();
        if groups.iter().all(|group| group.len() == 1) && self.source().ty() == self.result().ty() {
            return Some(self.source().into());
        }
        let inverse = self.source().defined_by::<CollapseShape>().filter(|it| it.reassociation() == groups)?;
        // The product of a group fixes one unknown size, but not two, and none beside a size of 0.
        let sizes = sizes_of(self.result().ty());
        let is_fixed = |group: &[Option<i64>]| {
            group.iter().filter(|size| size.is_none()).count() <= usize::from(!group.contains(&Some(0)))
        };
        if_same_type(**self, inverse.source()).filter(|_| groups.iter().all(|group| is_fixed(&sizes[group])))
    }
}
