//! Finding the ops that a pass runs on.
//!
//! This takes two steps. The nesting of the pipeline, as in `builtin.module(func.func(cse))`, leads from the root to
//! the pass's *anchors*. From each anchor, the pass's [`Target`] then picks the anchor itself or ops inside it.

use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Ir, Op, OpId, Region};

use super::pipeline::{ANY, Step};
use crate::Target;

pub(super) fn matches_anchor(anchor: &str, op: Op<'_>) -> bool {
    anchor == ANY || op.name() == anchor
}

/// The outermost ops that `step` runs on.
pub(super) fn outermost_targets(root: Op<'_>, step: &Step) -> Vec<OpId> {
    let mut anchors = vec![root];
    for name in &step.path {
        let children = anchors.into_iter().flat_map(Op::children);
        anchors = children.filter(|&op| op.has_trait::<IsolatedFromAbove>() && matches_anchor(name, op)).collect();
    }
    let mut targets = Vec::new();
    for anchor in anchors {
        if step.target == Target::Bodies || step.target.accepts(anchor.name()) {
            targets.push(anchor.id());
        } else {
            targets.extend(outermost_inside(anchor, step.target));
        }
    }
    targets
}

/// The outermost isolated ops inside `parent` that `target` accepts.
pub(super) fn outermost_inside(parent: Op<'_>, target: Target) -> Vec<OpId> {
    let mut found = Vec::new();
    if !parent.regions().any(Region::may_hold_isolated_ops) {
        return found;
    }
    let mut walk = parent.walk();
    // The walk starts with `parent` itself.
    walk.next();
    while let Some(op) = walk.next() {
        if op.has_trait::<IsolatedFromAbove>() && target.accepts(op.name()) {
            found.push(op.id());
            walk.skip_regions();
        }
    }
    found
}

/// `outermost`, then the isolated ops directly in their bodies, and so on. No op of a level holds another of that
/// level, so they can be edited in parallel.
pub(super) fn nesting_levels(ir: &Ir, outermost: &[OpId]) -> Vec<Vec<OpId>> {
    let mut levels = Vec::new();
    let mut level = outermost.to_vec();
    loop {
        let next = ir.context().map(level.clone(), |op| outermost_inside(ir.op(op), Target::Bodies)).concat();
        levels.push(level);
        if next.is_empty() {
            return levels;
        }
        level = next;
    }
}
