//! Jump threading and loop rotation, which both give some edges into a short block a copy of it.
//!
//! An edge is *threaded* if the way out of the block follows from the constants that the edge passes, or from the
//! condition under which it is taken. Its copy then ends with a jump. A loop is *rotated* by giving the edge that enters
//! it a copy of the test at its top; the original is then only reached from the end of the loop. The values of a copied
//! block have two definitions afterwards, which an [`SsaUpdater`] joins for all blocks at once.

use isogloss_ir::cfg::Cfg;
use isogloss_ir::interfaces::{BranchOp, ConditionalBranchOp};
use isogloss_ir::traits::Mergeable;
use isogloss_ir::{
    Attribute, Block, BlockId, BlockPoint, EditError, InsertPoint, Ir, Mapping, Op, OpId, RegionId, Value, ValueId,
    Values,
};
use rustc_hash::FxHashMap;

use super::as_plain_branch;
use super::conditions::{always_take, known_condition};
use crate::analysis::Loops;
use crate::memory::{DebugUseOp, DerivedPointerOp, Environment, MemoryAccessOp};
use crate::rewrite::{FoldResult, Known, constant_of, erase_unreachable_blocks, fold};
use crate::ssa::SsaUpdater;
use crate::{Inlining, Jump};

/// The most ops that a block may have if it is to be copied, without debug records.
const MOST_OPS: usize = 10;
/// The most successors, and the most debug records, that it may have.
const MOST_OF_THE_REST: usize = 64;

/// An edge that is to get a copy of its target.
struct Detour {
    source: OpId,
    position: usize,
    target: BlockId,
    /// The position of the one successor that the copy goes on to, and how to build the jump there.
    way_out: Option<(usize, Jump)>,
}

/// Returns how many edges were threaded.
pub(super) fn thread_jumps(ir: &mut Ir, region: RegionId) -> Result<usize, EditError> {
    let cfg = Cfg::new(ir.region(region));
    let mut is_candidate = cfg.node_table(true);
    // To thread an edge past the header of a loop would give the loop a second entry.
    for edge in cfg.edges().filter(|&edge| cfg.is_retreating(edge)) {
        is_candidate[cfg.target(edge)] = false;
    }
    for node in cfg.nodes() {
        is_candidate[node] = is_candidate[node] && short_test(ir.block(cfg.block(node))).is_some();
    }
    let mut detours = Vec::new();
    for source in ir.region(region).blocks().filter_map(Block::last_op).filter_map(as_plain_branch) {
        for (position, (target, passed)) in source.edges().enumerate() {
            if cfg.node(target.id()).is_some_and(|node| is_candidate[node])
                && let Some(way_out) = way_out(source, position, passed)
            {
                detours.push(Detour { source: source.id(), position, target: target.id(), way_out: Some(way_out) });
            }
        }
    }
    make_detours(ir, region, &detours)
}

/// Returns how many loops were rotated.
pub(super) fn rotate_loops(ir: &mut Ir, region: RegionId, loops: &Loops) -> Result<usize, EditError> {
    let mut detours = Vec::new();
    for header in ir.region(region).blocks() {
        let Some(repeated) = loops.innermost(header.id()).filter(|found| found.header() == header.id()) else {
            continue;
        };
        let can_leave = |block: Block<'_>| block.successors().any(|next| !repeated.contains(next.id()));
        let is_rotated = repeated.latches().any(|latch| can_leave(ir.block(latch)));
        if is_rotated || header.successors().len() != 2 || !can_leave(header) || short_test(header).is_none() {
            continue;
        }
        let entries =
            header.incoming().filter(|edge| edge.op().block().is_some_and(|from| !repeated.contains(from.id())));
        if entries.clone().all(|edge| edge.op().successors().len() <= 2 && as_plain_branch(edge.op()).is_some()) {
            for edge in entries {
                detours.push(Detour {
                    source: edge.op().id(),
                    position: edge.position(),
                    target: header.id(),
                    way_out: None,
                });
            }
        }
    }
    make_detours(ir, region, &detours)
}

/// The conditional branch that ends `block`, if the block is short and may be copied.
fn short_test(block: Block<'_>) -> Option<ConditionalBranchOp<'_>> {
    let last = block.last_op().filter(|last| last.successors().len() <= MOST_OF_THE_REST)?;
    let test = as_plain_branch(last)?.cast::<ConditionalBranchOp>()?;
    let (mut ops, mut records) = (0, 0);
    for op in block.ops() {
        if op.is::<DebugUseOp>() {
            records += 1;
        } else {
            ops += 1;
            let is_plain_access =
                || op.cast::<MemoryAccessOp>().is_some_and(|op| op.access(&Environment::default()).is_some());
            if op.has_regions() || !(op.has_trait::<Mergeable>() || op.is::<DerivedPointerOp>() || is_plain_access()) {
                return None;
            }
        }
        if ops > MOST_OPS || records > MOST_OF_THE_REST {
            return None;
        }
    }
    Some(test)
}

/// How control leaves the successor of `source` at `position` if it comes that way, with the operands `passed`.
fn way_out<'a>(source: BranchOp<'a>, position: usize, passed: Values<'a>) -> Option<(usize, Jump)> {
    let target = source.successor(position);
    let condition = known_condition(*source, position);
    let mut constants: FxHashMap<ValueId, Attribute> = condition.clone().into_iter().collect();
    for (argument, value) in target.arguments().zip(passed) {
        let implied = || condition.clone().filter(|(selector, _)| *selector == value.id()).map(|(_, truth)| truth);
        constants.extend(constant_of(value).or_else(implied).map(|constant| (argument.id(), constant)));
    }
    if constants.is_empty() {
        return None;
    }
    for op in target.ops().filter(|op| op.results().len() == 1) {
        let assumed = |value: Value<'_>| constants.get(&value.id()).cloned();
        let constant = match fold(op, Known::assuming(&assumed)).and_then(|folded| folded.iter().next().cloned()) {
            Some(FoldResult::Constant(constant)) => Some(constant),
            Some(FoldResult::Value(value)) => assumed(op.ir().value(value)),
            None => None,
        };
        constants.extend(constant.map(|constant| (op.result(0).id(), constant)));
    }
    let test = target.last_op()?.cast::<ConditionalBranchOp>()?;
    Some((test.successor_for(constants.get(&test.selector().id())?)?, Inlining::jump_of(*test)?))
}

/// Makes the copies and leads the edges to them. Returns how many edges that were.
fn make_detours(ir: &mut Ir, region: RegionId, detours: &[Detour]) -> Result<usize, EditError> {
    let can_pass_more = |op: Op<'_>| {
        let branch = op.cast::<BranchOp>();
        (0..op.successors().len()).all(|position| branch.is_some_and(|branch| branch.forwarding(position).is_some()))
    };
    let entry_has_edges = ir.region(region).entry().is_some_and(|entry| entry.incoming().next().is_some());
    if detours.is_empty()
        || entry_has_edges
        || !ir.region(region).blocks().filter_map(Block::last_op).all(can_pass_more)
    {
        return Ok(0);
    }
    // All copies are made before any edge changes, so each does just what its original did.
    let mut copies: FxHashMap<(BlockId, Option<usize>), BlockId> = FxHashMap::default();
    let mut definitions = Vec::new();
    let mut new_targets = Vec::new();
    for detour in detours {
        let key = (detour.target, detour.way_out.map(|(position, _)| position));
        let copy = match copies.get(&key) {
            Some(&copy) => copy,
            None => copy_block(ir, detour, &mut definitions)?,
        };
        copies.insert(key, copy);
        new_targets.push(copy);
    }
    for (detour, copy) in detours.iter().zip(new_targets) {
        ir.set_successor(detour.source, detour.position, copy);
    }

    let mut used_elsewhere = FxHashMap::default();
    let mut updater = SsaUpdater::new(region);
    for (original, copy) in definitions {
        let value = ir.value(original);
        if *used_elsewhere.entry(original).or_insert_with(|| value.users().any(|user| user.block() != value.block())) {
            updater.define(original, copy);
        }
    }
    updater.finish(ir).expect("each path to a use goes through the block or a copy, and each edge can pass values");
    erase_unreachable_blocks(ir, region)?;
    Ok(detours.len())
}

/// Copies the target of `detour`, and adds each of its values with its copy to `definitions`.
fn copy_block(ir: &mut Ir, detour: &Detour, definitions: &mut Vec<(ValueId, ValueId)>) -> Result<BlockId, EditError> {
    let original = ir.block(detour.target);
    let ops: Vec<OpId> = original.ops().map(Op::id).collect();
    let arguments = original.arguments().ids();
    let values: Vec<ValueId> =
        original.arguments().chain(original.ops().flat_map(Op::results)).map(Value::id).collect();
    let copy = ir.create_block(BlockPoint::Before(detour.target), []);
    let mut mapping = Mapping::new();
    for argument in arguments {
        let (ty, location) = (ir.value(argument).ty(), ir.value(argument).location().clone());
        mapping.map_value(argument, ir.add_argument(copy, ty, location));
    }
    let mut last = None;
    for op in ops {
        last = Some(ir.clone_op(op, InsertPoint::End(copy), &mut mapping)?);
    }
    if let Some(((position, jump), test)) = detour.way_out.zip(last) {
        always_take(ir, test, position, jump)?;
    }
    definitions.extend(values.into_iter().map(|value| (value, mapping.value(value))));
    Ok(copy)
}
