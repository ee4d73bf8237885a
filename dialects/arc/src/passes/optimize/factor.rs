//! Making one op of a retain or release that stands in every arm of a branch.
//!
//! One at the start of each successor moves up before the branch, and one at the end of each predecessor moves down
//! into the join. It passes only ops without effects, so each path counts just as it did, with less code.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, EditError, InsertPoint, Op, OpId, RegionId, Value, ValueId};
use isogloss_passes::Run;

use super::Optimize;
use super::edit::{imitate, start_of};
use crate::passes::queries::{Counting, has_no_effect};

/// How many ops may move into or out of one block.
const OP_LIMIT: usize = 8;

/// Ops that are alike, and the one that is to take their place.
struct Plan {
    copies: Vec<OpId>,
    object: ValueId,
    point: InsertPoint,
}

pub(super) fn apply(run: &mut Run<'_>, region: RegionId) -> Result<(), EditError> {
    let blocks: Vec<BlockId> = run.region(region).reverse_postorder().map(Block::id).collect();
    // Each direction goes the way that its ops move, so that they can move again.
    for &block in blocks.iter().rev() {
        factor(run, block, from_successors)?;
    }
    for &block in &blocks {
        factor(run, block, from_predecessors)?;
    }
    Ok(())
}

fn factor(run: &mut Run<'_>, block: BlockId, find: fn(Block<'_>) -> Option<Plan>) -> Result<(), EditError> {
    for _ in 0..OP_LIMIT {
        let Some(Plan { copies, object, point }) = find(run.block(block)) else { break };
        imitate(run, copies[0], object, point);
        run.count(Optimize::MERGED, copies.len() - 1);
        run.erase_ops(&copies)?;
    }
    Ok(())
}

/// The first of `ops` that has an effect, if it is a retain or release by 1.
fn first_counting<'a>(mut ops: impl Iterator<Item = Op<'a>>) -> Option<Counting<'a>> {
    let first = ops.find(|&op| !has_no_effect(op))?;
    Counting::of(first).filter(|counting| counting.count == 1 && first.results().is_empty())
}

fn are_alike(copies: &[Counting<'_>]) -> bool {
    let is_alike = |other: &Counting<'_>| other.is_retain == copies[0].is_retain && other.family == copies[0].family;
    copies.len() > 1 && copies.iter().all(is_alike)
}

/// The value that all of `copies` count, unless `block` defines it.
fn shared_operand<'a>(copies: &[Counting<'a>], block: Block<'a>) -> Option<Value<'a>> {
    let object = copies[0].op.operand(0);
    (object.block() != Some(block) && copies.iter().all(|copy| copy.op.operand(0) == object)).then_some(object)
}

fn plain_branch(op: Op<'_>) -> Option<BranchOp<'_>> {
    op.cast::<BranchOp>().filter(|_| has_no_effect(op))
}

fn from_successors(block: Block<'_>) -> Option<Plan> {
    let branch = plain_branch(block.last_op()?)?;
    let mut copies = Vec::new();
    for successor in branch.successors() {
        if successor.incoming().nth(1).is_some() {
            return None;
        }
        copies.push(first_counting(successor.ops())?);
    }
    if !are_alike(&copies) {
        return None;
    }
    let object = shared_operand(&copies, branch.successor(0)).filter(|object| object.defining_op() != Some(*branch))?;
    let copies = copies.iter().map(|copy| copy.op.id()).collect();
    Some(Plan { copies, object: object.id(), point: InsertPoint::Before(branch.id()) })
}

fn from_predecessors(join: Block<'_>) -> Option<Plan> {
    let mut branches = Vec::new();
    let mut copies = Vec::new();
    for edge in join.incoming() {
        let branch =
            plain_branch(edge.op()).filter(|branch| branch.successors().len() == 1 && branch.produced(0) == 0)?;
        copies.push(first_counting(std::iter::successors(branch.previous(), |op| op.previous()))?);
        branches.push(branch);
    }
    if !are_alike(&copies) {
        return None;
    }
    // The objects may differ if one argument of the join receives each of them.
    let as_argument = || {
        let position = branches[0].forwarded(0).position(|passed| passed == copies[0].op.operand(0))?;
        let mut edges = branches.iter().zip(&copies);
        let is_passed = edges.all(|(branch, copy)| branch.forwarded(0).get(position) == Some(copy.op.operand(0)));
        is_passed.then(|| join.argument(position))
    };
    let object = shared_operand(&copies, join).or_else(as_argument)?;
    let copies = copies.iter().map(|copy| copy.op.id()).collect();
    Some(Plan { copies, object: object.id(), point: start_of(join) })
}
