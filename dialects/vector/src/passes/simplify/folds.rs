//! The folds: finding a constant or an existing value that an op equals.

use isogloss_ir::{Attribute, Op, Registry, Type, Value};
use isogloss_passes::interpreter::{Datum, Trap};
use isogloss_passes::rewrite::{Fold, FoldResult, Folded, Known};
use isogloss_ub::attributes::Poison;

use super::constants::{LISTED_LIMIT, constant_from, constant_with, poison, uniform_mask, uniform_value};
use super::origins::{Origins, broadcast_scalar, only_source};
use crate::ops::*;
use crate::semantics::{Accumulation, cast_bits, rearranging_ops};
use crate::types::{count, is_scalable, sizes};

macro_rules! fold_by {
    ($function:ident: $($view:ident)*) => {$(
        impl<'a> Fold<'a> for $view<'a> {
            fn fold(&self, known: Known<'_>) -> Option<Folded> {
                $function(**self, known)
            }
        }
    )*};
}

macro_rules! fold_by_rearranging {
    ($($view:ident)*) => { fold_by!(fold_rearrangement: $($view)*); };
}

rearranging_ops!(fold_by_rearranging);
fold_by!(fold_accumulation: Contract MultiReduction OuterProduct Reduction);

pub(super) fn register(registry: &mut Registry) {
    macro_rules! attach {
        ($($view:ident)*) => {$(registry.attach::<dyn Fold, $view>();)*};
    }
    rearranging_ops!(attach);
    attach!(BitCast ConstantMask Contract ExpandLoad Gather MaskedLoad MultiReduction OuterProduct Reduction);
    attach!(TransferRead);
}

fn fold_rearrangement(op: Op<'_>, known: Known<'_>) -> Option<Folded> {
    op.results().map(|result| fold_by_source(op, result, known).or_else(|| fold_by_origins(result, known))).collect()
}

/// The folds that need not look at single elements, and so hold for scalable and large vectors and unknown indices too.
fn fold_by_source(op: Op<'_>, result: Value<'_>, known: Known<'_>) -> Option<FoldResult> {
    let source = only_source(op)?;
    let is_reordered = op.cast::<Transpose>().is_some_and(|it| !it.permutation().integers().is_sorted());
    if source.ty() == result.ty() && !is_reordered && source != result {
        return Some(source.into());
    }
    match known.constant(source) {
        Some(constant) if constant.is::<Poison>() => Some(constant.into()),
        Some(constant) => constant_with(result.ty(), vec![uniform_value(&constant)?]).map(Into::into),
        None => broadcast_scalar(source).filter(|scalar| scalar.ty() == result.ty()).map(Into::into),
    }
}

fn fold_by_origins(result: Value<'_>, known: Known<'_>) -> Option<FoldResult> {
    let mut origins = Origins::of(result, known)?;
    loop {
        if let Some(same) = origins.same_elements().filter(|same| same.ty() == result.ty()) {
            return Some(same.into());
        }
        if !origins.step_back() {
            return if origins.is_poison() { Some(poison().into()) } else { origins.constant().map(Into::into) };
        }
    }
}

/// Whether a constant of this type is small enough to compute with.
fn is_small(ty: Type) -> bool {
    let has_narrow_elements = ty.element_or_self().bit_width().is_some_and(|width| width <= 128);
    has_narrow_elements && !is_scalable(ty) && count(ty) <= LISTED_LIMIT
}

fn fold_accumulation(op: Op<'_>, known: Known<'_>) -> Option<Folded> {
    let is_constant = |operand: Value<'_>| is_small(operand.ty()) && known.constant(operand).is_some();
    if Mask::of(op).is_some() || !is_small(op.result(0).ty()) || !op.operands().all(is_constant) {
        return None;
    }
    let elements_of = |operand: Value<'_>| {
        let constant = known.constant(operand).ok_or_else(|| Trap::unsupported("is not constant"))?;
        Datum::from_constant(&constant)?.elements(operand.ty())
    };
    let elements = Accumulation::of(op)?.ok()?.evaluate(None, &elements_of).ok()?;
    constant_from(op.result(0).ty(), elements).map(Folded::from)
}

impl<'a> Fold<'a> for BitCast<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let (from, to) = (self.source().ty(), self.result().ty());
        if from == to {
            return Some(self.source().into());
        }
        let constant = known.constant(self.source()).filter(|_| is_small(from) && is_small(to))?;
        let (from_element, to_element) = (from.element_or_self(), to.element_or_self());
        // How elements of different widths overlap depends on the byte order of the target, unless all bits are the same.
        let is_zero = uniform_value(&constant).and_then(|it| it.as_integer()).is_some_and(|it| it.is_zero());
        let has_known_width = !from_element.is_index() && !to_element.is_index();
        if !has_known_width || (from_element.bit_width() != to_element.bit_width() && !is_zero) {
            return None;
        }
        let elements = Datum::from_constant(&constant).ok()?.elements(from).ok()?;
        constant_from(to, cast_bits(&elements, from_element, to_element)?).map(Folded::from)
    }
}

impl<'a> Fold<'a> for ConstantMask<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        let ty = self.result().ty();
        let is_empty = self.bounds().integers().any(|bound| bound == 0);
        let is_full = self.bounds().integers().zip(sizes(ty)).all(|(bound, size)| bound == size);
        (is_empty || is_full).then(|| constant_with(ty, vec![Attribute::from(!is_empty)]))?.map(Folded::from)
    }
}

/// A load under a mask that is false everywhere gives its `pass_thru`.
macro_rules! fold_to_pass_thru {
    ($($view:ident)*) => {$(
        impl<'a> Fold<'a> for $view<'a> {
            fn fold(&self, known: Known<'_>) -> Option<Folded> {
                let loads_nothing = uniform_mask(self.mask(), known) == Some(false) && Mask::of(**self).is_none();
                loads_nothing.then(|| self.pass_thru().into())
            }
        }
    )*};
}
fold_to_pass_thru!(ExpandLoad Gather MaskedLoad);

impl<'a> Fold<'a> for TransferRead<'a> {
    /// To read from a tensor the very block that was written to make it gives the vector that was written.
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        let (read, written) = (Transfer::from(*self), Transfer::from(self.base().defined_by::<TransferWrite>()?));
        let is_whole = |transfer: &Transfer<'_>| transfer.mask.is_none() && !transfer.in_bounds.contains(&false);
        let is_same_block = read.map == written.map
            && read.vector.ty() == written.vector.ty()
            && read.indices.clone().eq(written.indices.clone());
        (is_same_block && is_whole(&read) && is_whole(&written) && Mask::of(**self).is_none())
            .then(|| written.vector.into())
    }
}
