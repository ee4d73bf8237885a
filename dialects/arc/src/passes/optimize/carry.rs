//! Carrying a reference into a join, in place of releasing it before the branch and retaining it again after.
//!
//! This moves a pair out of a loop:
//!
//! ```text
//!                           retain x
//! loop {                    loop {
//!   retain x
//!   call f            =>      call f
//!   release x
//! }                         }
//!                           release x
//! ```
//!
//! The retain needs a live object, so the release before it was not the last. Only [transparent](is_transparent) ops
//! lie between the two, and they cannot tell that the count is higher.

use isogloss_ir::cfg::Cfg;
use isogloss_ir::define::TypeConstraint;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, EditError, InsertPoint, Op, OpId, RegionId, ValueId};
use isogloss_passes::Run;

use super::Optimize;
use super::edit::{imitate, recount, start_of};
use crate::passes::queries::{Counting, has_no_effect, is_transparent};
use crate::types::Object;

/// How far from the start or the end of a block an op is looked for.
const SEARCH_LIMIT: usize = 64;
/// How many successors a branch may have for a release to move into them.
const SUCCESSOR_LIMIT: usize = 4;
/// How many of the retains at the head of a join are tried.
const RETAIN_LIMIT: usize = 8;

/// An op like `model` that is to count `object` at another place.
struct MovedOp {
    model: OpId,
    object: ValueId,
    point: InsertPoint,
}

#[derive(Default)]
struct Plan {
    removed: Vec<OpId>,
    added: Vec<MovedOp>,
}

pub(super) fn apply(run: &mut Run<'_>, region: RegionId) -> Result<(), EditError> {
    let cfg = Cfg::new(run.region(region));
    let mut carried = 0;
    // Inner loops come first, so that their pairs can go on out of the outer ones.
    for node in cfg.nodes().rev() {
        let join = cfg.block(node);
        if run.block(join).incoming().nth(1).is_none() {
            continue;
        }
        let is_latch = |source: Block<'_>| cfg.node(source.id()).is_some_and(|source| source >= node);
        for retain in leading_retains(run.block(join)) {
            let Some(plan) = plan(run.op(retain), is_latch) else { continue };
            for MovedOp { model, object, point } in plan.added {
                imitate(run, model, object, point);
            }
            for op in plan.removed {
                recount(run, op, -1)?;
            }
            carried += 1;
        }
    }
    run.count(Optimize::CARRIED, carried);
    Ok(())
}

/// The ops that are sure to run once `block` is entered, before any count can matter.
fn leading_ops(block: Block<'_>) -> impl Iterator<Item = Op<'_>> {
    block.ops().take(SEARCH_LIMIT).take_while(|&op| is_transparent(op))
}

/// The retains of `block` that only transparent ops stand before.
fn leading_retains(block: Block<'_>) -> Vec<OpId> {
    let retains =
        leading_ops(block).filter(|&op| Counting::of(op).is_some_and(|retain| retain.count == 1 && !op.is_used()));
    retains.take(RETAIN_LIMIT).map(Op::id).collect()
}

/// How `retain` can leave its block, if that leaves fewer ops, or as many with none of them in the loop.
fn plan(retain: Op<'_>, is_latch: impl Fn(Block<'_>) -> bool) -> Option<Plan> {
    let (join, retain) = (retain.block()?, Counting::of(retain)?);
    let names = [retain.op.operand(0), retain.root()];
    let object = names.into_iter().find(|name| name.block() != Some(join) && Object::accepts(name.ty()))?;
    let mut plan = Plan { removed: vec![retain.op.id()], added: Vec::new() };
    let mut leaves_a_loop = false;
    for edge in join.incoming() {
        let branch = edge.op();
        if !branch.is::<BranchOp>() || !has_no_effect(branch) || branch.successors().len() > SUCCESSOR_LIMIT {
            return None;
        }
        let is_back_edge = is_latch(branch.block()?);
        let others: Vec<Block<'_>> =
            branch.successors().enumerate().filter(|&(at, _)| at != edge.position()).map(|(_, block)| block).collect();
        if let Some(release) = trailing_release(branch, retain, &others) {
            plan.removed.push(release.id());
            for &other in &others {
                let (model, object) = (release.id(), release.operand(0).id());
                plan.added.push(MovedOp { model, object, point: start_of(other) });
            }
            leaves_a_loop |= is_back_edge;
        } else if others.is_empty() && !is_back_edge {
            let point = InsertPoint::Before(branch.id());
            plan.added.push(MovedOp { model: retain.op.id(), object: object.id(), point });
        } else {
            return None;
        }
    }
    let (removed, added) = (plan.removed.len(), plan.added.len());
    (added < removed || added == removed && leaves_a_loop).then_some(plan)
}

/// A release of the object of `retain` that can move past `branch`, and so to the start of its `other` successors.
fn trailing_release<'a>(branch: Op<'a>, retain: Counting<'a>, others: &[Block<'a>]) -> Option<Op<'a>> {
    if others.iter().any(|other| other.incoming().nth(1).is_some()) {
        return None;
    }
    let counts_it = |op: Op<'a>| Counting::of(op).filter(|counting| counting.root() == retain.root());
    // If the object is counted again on every path, the release runs no destructor, and so can pass ops with effects.
    let counts_it_again = |other: &Block<'a>| {
        let mut ops = other.ops().take(SEARCH_LIMIT);
        ops.find(|&op| counts_it(op).is_some() || !is_transparent(op)).and_then(counts_it).is_some()
    };
    let is_never_last = others.iter().all(counts_it_again);
    for op in std::iter::successors(branch.previous(), |op| op.previous()).take(SEARCH_LIMIT) {
        if let Some(found) = counts_it(op) {
            return (!found.is_retain && found.count == 1 && found.family == retain.family).then_some(op);
        }
        let can_pass = has_no_effect(op) || is_never_last && is_transparent(op);
        if !can_pass {
            return None;
        }
    }
    None
}
