//! Merging blocks that do the same.

use std::hash::{Hash, Hasher};

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::{KeepsBlockApart, Terminator};
use isogloss_ir::{Block, BlockId, EditError, Ir, Op, RegionId, Type, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::equivalence::{hash_header, have_same_header};

/// Where an operand comes from.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    /// The value of its own block with this number.
    Inside(usize),
    /// Another block; a new argument can stand for it.
    Outside(Type),
    /// A terminator, which cannot pass its own result.
    Fixed(ValueId),
}

fn defined(block: Block<'_>) -> impl Iterator<Item = Value<'_>> {
    block.arguments().chain(block.ops().flat_map(Op::results))
}

fn operands(block: Block<'_>) -> impl Iterator<Item = Value<'_>> {
    block.ops().flat_map(Op::operands)
}

fn sources(block: Block<'_>) -> Vec<Source> {
    let numbers: FxHashMap<Value<'_>, usize> = defined(block).zip(0..).collect();
    let source = |operand: Value<'_>| match numbers.get(&operand) {
        Some(&number) => Source::Inside(number),
        None if operand.defining_op().is_some_and(|op| op.has_trait::<Terminator>() || op.successors().len() > 0) => {
            Source::Fixed(operand.id())
        }
        None => Source::Outside(operand.ty()),
    };
    operands(block).map(source).collect()
}

fn is_mergeable(block: Block<'_>) -> bool {
    let can_pass_more = |op: Op<'_>, at| op.cast::<BranchOp>().is_some_and(|branch| branch.forwarding(at).is_some());
    !block.is_entry()
        && !block.ops().any(|op| op.has_regions() || op.has_trait::<KeepsBlockApart>())
        && block.incoming().all(|edge| can_pass_more(edge.op(), edge.position()))
        && defined(block).flat_map(Value::users).all(|user| user.block() == Some(block))
}

fn hash_block(block: Block<'_>) -> u64 {
    let mut hasher = FxHasher::default();
    block.ops().for_each(|op| hash_header(op, &mut hasher));
    block.arguments().types().for_each(|ty| ty.hash(&mut hasher));
    block.successors().for_each(|next| next.hash(&mut hasher));
    sources(block).hash(&mut hasher);
    hasher.finish()
}

fn are_alike<'a>(a: Block<'a>, b: Block<'a>) -> bool {
    a.arguments().types().eq(b.arguments().types())
        && a.successors().eq(b.successors())
        && a.ops().count() == b.ops().count()
        && a.ops().zip(b.ops()).all(|(a, b)| have_same_header(a, b))
        && sources(a) == sources(b)
}

/// The sets of two or more among `blocks` that are alike, in order.
fn clusters(ir: &Ir, blocks: &[BlockId]) -> Vec<Vec<BlockId>> {
    let (mut clusters, mut by_hash) = (Vec::<Vec<BlockId>>::new(), FxHashMap::default());
    for block in blocks.iter().filter_map(|&block| ir.try_block(block)).filter(|&block| is_mergeable(block)) {
        let at = *by_hash.entry(hash_block(block)).or_insert(clusters.len());
        match clusters.get_mut(at) {
            Some(cluster) => cluster.extend(are_alike(ir.block(cluster[0]), block).then(|| block.id())),
            None => clusters.push(vec![block.id()]),
        }
    }
    clusters.retain(|cluster| cluster.len() > 1);
    clusters
}

/// Lets the first of `cluster` stand for all, with a new argument wherever they use different values.
fn merge(ir: &mut Ir, cluster: &[BlockId]) -> Result<(), EditError> {
    let leader = ir.block(cluster[0]);
    let used: Vec<Vec<ValueId>> = cluster.iter().map(|&b| operands(ir.block(b)).map(Value::id).collect()).collect();
    let slots = leader.ops().flat_map(|op| (0..op.operands().len()).map(move |position| (op.id(), position)));
    let outer = slots.zip(sources(leader)).enumerate().filter(|(_, (_, source))| matches!(source, Source::Outside(_)));
    let columns = outer.map(|(at, (slot, _))| (slot, used.iter().map(|values| values[at]).collect::<Vec<_>>()));
    let differing: Vec<_> = columns.filter(|(_, column)| column.iter().any(|&value| value != column[0])).collect();

    let (mut arguments, mut passed) = (FxHashMap::default(), Vec::new());
    for ((op, position), column) in &differing {
        let argument = *arguments.entry(column).or_insert_with(|| {
            passed.push(column);
            let (ty, location) = (ir.value(column[0]).ty(), ir.value(column[0]).location().clone());
            ir.add_argument(cluster[0], ty, location)
        });
        ir.set_operand(*op, *position, argument);
    }
    for (member, &block) in cluster.iter().enumerate() {
        for (op, position) in ir.block(block).incoming().map(|e| (e.op().id(), e.position())).collect::<Vec<_>>() {
            if let Some(branch) = ir.op(op).cast::<BranchOp>().filter(|_| !passed.is_empty()) {
                let mut values = branch.forwarded(position).ids();
                values.extend(passed.iter().map(|column| column[member]));
                ir.set_forwarded(op, position, &values);
            }
            ir.set_successor(op, position, cluster[0]);
        }
    }
    ir.erase_blocks(&cluster[1..])
}

/// Merges the blocks of `region` that differ only in the values that they use from outside, and returns how many went.
pub(super) fn merge_like_blocks(ir: &mut Ir, region: RegionId) -> Result<usize, EditError> {
    let blocks = ir.try_region(region).into_iter().flat_map(|region| region.blocks());
    let (mut pending, mut merged) = (clusters(ir, &blocks.map(Block::id).collect::<Vec<_>>()), 0);
    while let Some(cluster) = pending.pop() {
        // An earlier merge may have given these blocks more to pass on.
        let Some(cluster) = clusters(ir, &cluster).pop() else { continue };
        merge(ir, &cluster)?;
        merged += cluster.len() - 1;
        let mut seen = FxHashSet::default();
        let before: Vec<_> = ir.block(cluster[0]).predecessors().map(Block::id).filter(|&b| seen.insert(b)).collect();
        pending.extend(clusters(ir, &before));
    }
    Ok(merged)
}
