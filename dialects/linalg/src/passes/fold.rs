//! Folds.

use isogloss_ir::{Attribute, Type};
use isogloss_passes::rewrite::{Fold, Folded, Known};
use isogloss_shaped::sizes_of;

use crate::StructuredOp;
use crate::ops::{Index, Pack, Unpack};

/// The counter of a loop that runs once is 0.
impl<'a> Fold<'a> for Index<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        let extent = self.parent()?.cast::<StructuredOp>()?.static_extents()[self.dim() as usize];
        (extent == Some(1)).then(|| Attribute::integer(Type::index(), 0).into())
    }
}

/// Packing undoes unpacking, unless it writes padding where the first tensor may have held anything.
impl<'a> Fold<'a> for Pack<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        let unpack = self.source().defined_by::<Unpack>().filter(|_| self.padding_value().is_none())?;
        let undoes =
            unpack.source().ty() == self.result().ty() && unpack.tiling().is_same_as(&self.tiling(), self.ir());
        undoes.then(|| unpack.source().into())
    }
}

/// Unpacking undoes packing, if the types show that it drops no more than the padding.
impl<'a> Fold<'a> for Unpack<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        let (pack, tiling, ty) = (self.source().defined_by::<Pack>()?, self.tiling(), self.result().ty());
        let sizes = sizes_of(ty);
        let are_tiled_sizes_known = tiling.dimensions.iter().all(|&dimension| sizes[dimension as usize].is_some());
        let undoes = pack.source().ty() == ty && are_tiled_sizes_known && pack.tiling().is_same_as(&tiling, self.ir());
        undoes.then(|| pack.source().into())
    }
}
