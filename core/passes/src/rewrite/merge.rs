//! Merging blocks that hold the same ops, also known as tail merging.
//!
//! Blocks are hashed, and those that differ only in the values that they use from outside form a *cluster*. Its first
//! block gets an argument for each difference, and the edges to the others go to it. Their predecessors may then be
//! alike in turn. Every op that this changes must be [`Mergeable`]: those in the blocks, and the branches to them.

use std::hash::{Hash, Hasher};

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::{Mergeable, Terminator};
use isogloss_ir::{Block, BlockId, EditError, Ir, Op, OpId, RegionId, Type, Value, ValueId};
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

/// The source of each operand in `block`, in order. Blocks can be merged only if these lists are equal.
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
    let can_pass_more = |op: Op<'_>, index| {
        op.has_trait::<Mergeable>() && op.cast::<BranchOp>().is_some_and(|branch| branch.forwarding(index).is_some())
    };
    !block.is_entry()
        && block.ops().all(|op| op.has_trait::<Mergeable>() && !op.has_regions())
        && block.incoming().all(|edge| can_pass_more(edge.op(), edge.position()))
        && defined(block).flat_map(Value::users).all(|user| user.block() == Some(block))
}

fn hash_block(block: Block<'_>) -> u64 {
    let mut hasher = FxHasher::default();
    for op in block.ops() {
        hash_header(op, &mut hasher);
    }
    for ty in block.arguments().types() {
        ty.hash(&mut hasher);
    }
    for next in block.successors() {
        next.hash(&mut hasher);
    }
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
    let mut clusters: Vec<Vec<BlockId>> = Vec::new();
    let mut by_hash = FxHashMap::default();
    for block in blocks.iter().filter_map(|&block| ir.try_block(block)).filter(|&block| is_mergeable(block)) {
        let index = *by_hash.entry(hash_block(block)).or_insert(clusters.len());
        match clusters.get_mut(index) {
            Some(cluster) if are_alike(ir.block(cluster[0]), block) => cluster.push(block.id()),
            // The hashes collide, which at worst loses a merge.
            Some(_) => {}
            None => clusters.push(vec![block.id()]),
        }
    }
    clusters.retain(|cluster| cluster.len() > 1);
    clusters
}

/// Merges the blocks of `region` that differ only in the values that they use from outside, and returns how many it
/// erased.
pub(super) fn merge_like_blocks(ir: &mut Ir, region: RegionId) -> Result<usize, EditError> {
    let mut candidates: Vec<BlockId> =
        ir.try_region(region).iter().flat_map(|region| region.blocks()).map(Block::id).collect();
    let mut merger = Merger::default();
    while !candidates.is_empty() {
        let mut pending = clusters(ir, &candidates);
        while let Some(cluster) = pending.pop() {
            // An earlier merge may have given these blocks more to pass on.
            let Some(cluster) = clusters(ir, &merger.ready(cluster)).pop() else { continue };
            merger.merge(ir, &cluster)?;
            let predecessors = ir.block(cluster[0]).predecessors().map(Block::id).collect();
            pending.extend(clusters(ir, &merger.ready(predecessors)));
        }
        candidates = merger.finish_switches(ir);
    }
    Ok(merger.erased)
}

/// The values that one successor is to be passed after those that it gets now.
struct Extension {
    successor: usize,
    values: Vec<ValueId>,
}

#[derive(Default)]
struct Merger {
    /// What is yet to be added to each branch with many successors. Its operands are one list, so to add to them for
    /// each edge in turn would take quadratic time.
    switches: FxHashMap<OpId, Vec<Extension>>,
    /// The blocks that end in such a branch, or define a value for one. They cannot be compared until it is finished.
    unsettled: FxHashSet<BlockId>,
    /// Those of them that were to be compared.
    postponed: Vec<BlockId>,
    erased: usize,
}

/// Each of `blocks` once, in their order.
fn distinct(mut blocks: Vec<BlockId>) -> Vec<BlockId> {
    let mut seen = FxHashSet::default();
    blocks.retain(|&block| seen.insert(block));
    blocks
}

fn extend_branch(ir: &mut Ir, branch: OpId, extensions: Vec<Extension>) {
    if extensions.iter().all(|extension| extension.values.is_empty()) {
        return;
    }
    // A switch may have gone with its block.
    let Some(view) = ir.try_op(branch).and_then(Op::cast::<BranchOp>) else { return };
    let mut lists: Vec<Vec<ValueId>> = view.edges().map(|(_, passed)| passed.ids()).collect();
    for Extension { successor, values } in extensions {
        lists[successor].extend(values);
    }
    ir.set_all_forwarded(branch, lists);
}

impl Merger {
    /// Those of `blocks` that can be compared now. The others are postponed.
    fn ready(&mut self, blocks: Vec<BlockId>) -> Vec<BlockId> {
        let (unsettled, ready): (Vec<_>, _) =
            distinct(blocks).into_iter().partition(|block| self.unsettled.contains(block));
        self.postponed.extend(unsettled);
        ready
    }

    /// Makes the edits that have waited, and returns the blocks that have waited for them.
    fn finish_switches(&mut self, ir: &mut Ir) -> Vec<BlockId> {
        for (branch, extensions) in self.switches.drain() {
            extend_branch(ir, branch, extensions);
        }
        self.unsettled.clear();
        distinct(std::mem::take(&mut self.postponed))
    }

    /// Redirects all edges into `cluster` to its first block, and erases the others.
    fn merge(&mut self, ir: &mut Ir, cluster: &[BlockId]) -> Result<(), EditError> {
        let passed = add_arguments(ir, cluster);
        for (&block, values) in cluster.iter().zip(passed) {
            let edges: Vec<_> = ir.block(block).incoming().map(|edge| (edge.op().id(), edge.position())).collect();
            for (branch, successor) in edges {
                ir.set_successor(branch, successor, cluster[0]);
                let extension = Extension { successor, values: values.clone() };
                if ir.op(branch).successors().len() <= 2 {
                    extend_branch(ir, branch, vec![extension]);
                } else {
                    let homes = values.iter().filter_map(|&value| ir.value(value).block());
                    self.unsettled.extend(homes.chain(ir.op(branch).block()).map(Block::id));
                    self.switches.entry(branch).or_default().push(extension);
                }
            }
        }
        self.erased += cluster.len() - 1;
        ir.erase_blocks(&cluster[1..])
    }
}

/// Gives the first of `cluster` a new argument wherever the blocks use different values. Returns, for each block, the
/// values that make the first do what it did.
fn add_arguments(ir: &mut Ir, cluster: &[BlockId]) -> Vec<Vec<ValueId>> {
    let leader = ir.block(cluster[0]);
    let used: Vec<Vec<ValueId>> = cluster.iter().map(|&b| operands(ir.block(b)).map(Value::id).collect()).collect();
    let slots = leader.ops().flat_map(|op| (0..op.operands().len()).map(move |position| (op.id(), position)));
    let slots: Vec<_> = slots.zip(sources(leader)).collect();

    let mut passed = vec![Vec::new(); cluster.len()];
    let mut arguments: FxHashMap<Vec<ValueId>, ValueId> = FxHashMap::default();
    for (number, ((op, position), source)) in slots.into_iter().enumerate() {
        // What each block uses for this operand. Operands with equal columns share an argument.
        let column: Vec<ValueId> = used.iter().map(|values| values[number]).collect();
        if !matches!(source, Source::Outside(_)) || column.iter().all(|&value| value == column[0]) {
            continue;
        }
        let argument = *arguments.entry(column).or_insert_with_key(|column| {
            for (values, &value) in passed.iter_mut().zip(column) {
                values.push(value);
            }
            let (ty, location) = (ir.value(column[0]).ty(), ir.value(column[0]).location().clone());
            ir.add_argument(cluster[0], ty, location)
        });
        ir.set_operand(op, position, argument);
    }
    passed
}
