//! Moving the mask of a `vector.mask` into the access that it holds.

use isogloss_arith::ops::Select;
use isogloss_ir::{Mapping, Value};
use isogloss_passes::conversion::Converted;
use isogloss_passes::rewrite::Rewrite;

use super::build::{both, flatten, pick, reshape};
use super::require_listable;
use crate::ops::{Gather, Mask, Transfer, set_transfer_mask};
use crate::semantics::Window;
use crate::types::{dimensions, mask_of};

pub(super) fn mask_access(op: Mask<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (masked, mask) = (op.masked_op()?, op.mask().id());
    let masked_id = masked.id();
    if let Some(gather) = masked.cast::<Gather>() {
        if gather.mask().ty() != op.mask().ty() {
            return converted.refuse("the masks of the gather differ in which dimensions are scalable");
        }
        let own = gather.mask().id();
        return Rewrite::try_replace(move |b| {
            let mask = both(b, Some(mask), Some(own)).unwrap_or(mask);
            let gather = b.clone_op(masked_id, b.point(), &mut Mapping::new())?;
            Gather::set_mask(b, gather, mask);
            Ok(gather)
        });
    }

    let transfer = Transfer::of(masked)?;
    if transfer.base.ty().element_or_self().is_shaped() {
        return converted.refuse("a transfer whose base holds vectors cannot have a mask");
    }
    let own = transfer.mask.map(Value::id);
    let passthru = op.passthru().map(Value::id);
    // A `passthru` is chosen element by element, so the mask may have to be brought into the shape of the vector.
    let selector_type = mask_of(&dimensions(transfer.vector.ty()));
    let is_in_shape = transfer.map.is_minor_identity() && selector_type == op.mask().ty();
    let mut spread = None;
    if passthru.is_some() && !is_in_shape {
        require_listable(selector_type, converted)?;
        spread = Some(Window::of_mask(&transfer, op.mask().ty()));
    }
    Rewrite::try_replace(move |b| {
        let combined = both(b, Some(mask), own);
        let transfer = b.clone_op(masked_id, b.point(), &mut Mapping::new())?;
        set_transfer_mask(b, transfer, combined);
        let results = b.op(transfer).results().ids();
        let Some(passthru) = passthru else { return Ok(results) };
        let mut selector = mask;
        if let Some(spread) = spread {
            let flat = flatten(b, mask);
            let picked = pick(b, flat, &spread);
            selector = reshape(b, picked, selector_type);
        }
        Ok(vec![Select::build(b, selector, results[0], passthru)])
    })
}
