//! Keeping debug information right when a function is inlined.
//!
//! Where the scopes are in the ops' locations, the call-site locations that the inliner makes say nearly all. A module
//! that was read from LLVM IR has them in `llvm.dbg`, mostly as ids in the module's table, which a pass on one function
//! can neither read nor extend. So an inlined op only lists its call sites in `llvm.inlined_at`, and the writer makes
//! the nodes.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Attr;
use isogloss_ir::{Attribute, Ir, Location, Op, OpId, SymbolRef};

use super::is_debug_op;
use crate::attributes::{ATTACHMENTS, DEBUG_LOCATION, Field, INLINED_AT, LoopAnnotation, Node};
use crate::ops;

/// Records in `op`, which is a copy of an op of the callee, that it has been inlined at `call`.
///
/// It leaves the location of `op` itself to the inliner. If the call has no debug location, it erases a debug record.
pub fn note_inlining(ir: &mut Ir, op: OpId, call: OpId) {
    let (inlined, call) = (ir.op(op), ir.op(call));
    let has_location = inlined.attribute(DEBUG_LOCATION).is_some() || inlined.is::<ops::DebugRecord>();
    let Some(site) = call.attribute(DEBUG_LOCATION).cloned() else {
        if has_location && is_debug_op(inlined) {
            ir.erase_op(op).expect("a debug record has no result");
            return;
        }
        if let Some(annotation) = inlined_loop(inlined, call.location()) {
            ir.set_attribute(op, "loop_annotation", annotation);
        }
        forget_debug_info(ir, op);
        return;
    };
    let outer_sites = sites_of(call).cloned();
    let sites: Array = if has_location || !may_be_inlined(inlined) {
        // Even an op without a location may have a loop or an assignment's id that must be copied.
        if !has_location && inlined.attribute(ATTACHMENTS).is_none() && inlined.successors().len() == 0 {
            return;
        }
        sites_of(inlined).cloned().chain([site]).chain(outer_sites).collect()
    } else {
        // LLVM requires a location of such a call, so it counts as part of the call that it replaces.
        let sites = outer_sites.collect();
        ir.set_attribute(op, DEBUG_LOCATION, site);
        sites
    };
    match Attribute::try_new(sites) {
        Ok(sites) => ir.set_attribute(op, INLINED_AT, sites),
        Err(_) => forget_debug_info(ir, op),
    }
}

/// Whether `op` calls something other than an intrinsic.
fn may_be_inlined(op: Op<'_>) -> bool {
    let is_intrinsic = |callee: &SymbolRef| callee.root().as_bytes().starts_with(b"llvm.");
    op.cast::<ops::CallSiteOp>().is_some_and(|call| !call.direct_callee().is_some_and(is_intrinsic))
}

/// Removes the attributes of `op` that tie it to the subprogram that it came from.
fn forget_debug_info(ir: &mut Ir, op: OpId) {
    let is_assignment = |field: &&Field| field.name().is_some_and(|name| name.as_str() == "DIAssignID");
    if let Some(attached) = ir.op(op).attribute(ATTACHMENTS).and_then(Attribute::get::<Node>)
        && attached.fields().any(|field| is_assignment(&field))
    {
        let others = Node::tuple(attached.fields().filter(|field| !is_assignment(field)).cloned().collect());
        ir.set_attribute(op, ATTACHMENTS, Attribute::new(others));
    }
    ir.remove_attribute(op, DEBUG_LOCATION);
    ir.remove_attribute(op, INLINED_AT);
}

fn sites_of(op: Op<'_>) -> impl Iterator<Item = &Attribute> {
    op.attribute(INLINED_AT).and_then(Attribute::get).into_iter().flat_map(Array::iter)
}

/// The loop annotation of `branch` with its start and end called from `site`, if it has either.
fn inlined_loop(branch: Op<'_>, site: &Location) -> Option<Attribute> {
    let mut annotation = branch.attribute("loop_annotation")?.get::<LoopAnnotation>()?.clone();
    if annotation.start_loc.is_none() && annotation.end_loc.is_none() {
        return None;
    }
    for place in [&mut annotation.start_loc, &mut annotation.end_loc] {
        // The unit only keeps the location fused, as the annotation requires. Past the nesting limit it is left out.
        *place = place.take().and_then(|inner| {
            let called = Location::call_site(Location::clone(&inner), site.clone()).ok()?;
            Attr::try_new(Location::fused([called], Some(Attribute::UNIT)).ok()?).ok()
        });
    }
    Attribute::try_new(annotation).ok()
}
