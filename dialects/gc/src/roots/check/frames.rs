//! Which frames are on the collector's list at each safepoint.

use isogloss_ir::{BlockId, Diagnostic, OpId, Region, ValueId};
use rustc_hash::FxHashMap;

use crate::ops;
use crate::roots::place::frame::is_exit;
use crate::roots::survey::Safepoints;

/// The frames of the function that are pushed at each of its safepoints. It fails unless frames are popped in the reverse
/// order, all paths to a block agree, and none is left when the function returns.
pub(super) fn pushed_frames(
    body: Region<'_>,
    safepoints: &Safepoints,
) -> Result<FxHashMap<OpId, Vec<ValueId>>, Diagnostic> {
    let mut at_safepoints = FxHashMap::default();
    let mut at_start: FxHashMap<BlockId, Vec<ValueId>> = FxHashMap::default();
    for block in body.reverse_postorder() {
        let mut pushed = at_start.entry(block.id()).or_default().clone();
        for op in block.ops() {
            if let Some(push) = op.cast::<ops::FramePush>() {
                if pushed.contains(&push.frame().id()) {
                    return Err(op.error("pushes a frame that is on the list already"));
                }
                pushed.push(push.frame().id());
            } else if op.cast::<ops::FramePop>().is_some_and(|pop| pushed.pop() != Some(pop.frame().id())) {
                return Err(op.error("pops a frame that is not the newest on the list"));
            } else if is_exit(op) && !pushed.is_empty() {
                return Err(op.error("leaves the function while its frame is on the list"));
            }
            if safepoints.contains_key(&op.id()) {
                at_safepoints.insert(op.id(), pushed.clone());
            }
            for successor in op.successors() {
                if *at_start.entry(successor.id()).or_insert_with(|| pushed.clone()) != pushed {
                    return Err(op.error("goes to a block that another path reaches with other frames on the list"));
                }
            }
        }
    }
    Ok(at_safepoints)
}
