//! Dead ops, dead block arguments and unreachable blocks.
//!
//! An unused op without effects can simply be erased. That misses ops and block arguments which only use each other,
//! such as the counter of a loop that nothing reads. So [`erase_dead_code`] is a mark and sweep: all starts as dead,
//! ops with effects are live, and so is whatever something live uses. An operand that a branch passes on is live only
//! if its block argument is. This takes linear time.

use isogloss_ir::__private::OpSet;
use isogloss_ir::interfaces::{BranchOp, EffectKind, MemoryEffectsOp};
use isogloss_ir::traits::{NoEffects, Pure, RecursiveEffects, Symbol, Terminator};
use isogloss_ir::{Block, BlockId, Definition, EditError, Ir, Op, OpId, Region, RegionId, Value, ValueId, Values};
use rustc_hash::{FxHashMap, FxHashSet};

/// How much an op may do to memory. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EffectLevel {
    None,
    Reads,
    /// It allocates memory that it returns.
    AllocatesResult,
    Allocates,
    /// It may write, free, or do anything else.
    Writes,
}

impl EffectLevel {
    /// The level of `op` alone, without the ops in its regions.
    #[inline]
    pub(crate) fn own(op: Op<'_>) -> Self {
        if op.has_trait::<Pure>() || op.has_trait::<NoEffects>() {
            return Self::None;
        }
        let Some(listed) = op.cast::<MemoryEffectsOp>() else {
            return if op.has_trait::<RecursiveEffects>() { Self::None } else { Self::Writes };
        };
        let mut level = Self::None;
        listed.visit_effects(&mut |effect| {
            level = level.max(match effect.kind() {
                EffectKind::Read => Self::Reads,
                EffectKind::Allocate if effect.target().and_then(Value::defining_op) == Some(op) => {
                    Self::AllocatesResult
                }
                EffectKind::Allocate => Self::Allocates,
                _ => Self::Writes,
            });
        });
        level
    }

    /// The level of `op` with the ops in its regions, where those count.
    #[inline]
    pub(crate) fn of(op: Op<'_>) -> Self {
        if !op.has_trait::<RecursiveEffects>() {
            return Self::own(op);
        }
        let mut level = Self::None;
        let mut walk = op.walk();
        while level < Self::Writes
            && let Some(op) = walk.next()
        {
            level = level.max(Self::own(op));
            if !op.has_trait::<RecursiveEffects>() {
                walk.skip_regions();
            }
        }
        level
    }
}

/// Whether `op` is a terminator or a symbol. Such an op is needed even if it has no used results and no effects.
#[inline]
pub(crate) fn is_structural(op: Op<'_>) -> bool {
    op.has_trait::<Terminator>() || op.has_trait::<Symbol>()
}

/// Whether `op` could be erased if its results were unused: it only reads, or allocates what it returns, and is neither
/// a terminator nor a symbol.
pub fn is_removable(op: Op<'_>) -> bool {
    !is_structural(op) && EffectLevel::of(op) <= EffectLevel::AllocatesResult
}

/// Whether `op` is unused and [removable](is_removable).
#[inline]
pub fn is_dead(op: Op<'_>) -> bool {
    !op.is_used() && is_removable(op)
}

/// Erases the blocks of `region` that its entry does not lead to, and returns how many.
pub(crate) fn erase_unreachable_blocks(ir: &mut Ir, region: RegionId) -> Result<usize, EditError> {
    let Some(region) = ir.try_region(region) else { return Ok(0) };
    let mut pending: Vec<Block<'_>> = region.entry().into_iter().collect();
    let mut reached: FxHashSet<BlockId> = pending.iter().map(|entry| entry.id()).collect();
    while let Some(block) = pending.pop() {
        pending.extend(block.successors().filter(|next| reached.insert(next.id())));
    }
    let unreachable: Vec<BlockId> = region.blocks().map(Block::id).filter(|block| !reached.contains(block)).collect();
    ir.erase_blocks(&unreachable)?;
    Ok(unreachable.len())
}

/// The ops and block arguments that something with an effect depends on.
#[derive(Default)]
struct LiveCode<'a> {
    ops: OpSet,
    arguments: FxHashSet<ValueId>,
    pending_ops: Vec<Op<'a>>,
    /// Each as its block and its position.
    pending_arguments: Vec<(Block<'a>, usize)>,
    /// For each branch with many successors, the values that it passes to each of them.
    switches: FxHashMap<OpId, Vec<Values<'a>>>,
    /// The regions whose ops were looked at.
    regions: Vec<Region<'a>>,
}

impl<'a> LiveCode<'a> {
    fn mark_op(&mut self, op: Op<'a>) {
        if self.ops.insert(op.id()) {
            self.pending_ops.push(op);
        }
    }

    fn mark_value(&mut self, value: Value<'a>) {
        match value.definition() {
            Definition::Result(op, _) => self.mark_op(op),
            Definition::Argument(block, index) if !block.is_entry() && self.arguments.insert(value.id()) => {
                self.pending_arguments.push((block, index));
            }
            _ => {}
        }
    }

    /// Marks the ops directly in `parent` that must stay whether or not they are used.
    fn enter(&mut self, parent: Op<'a>) {
        self.regions.extend(parent.regions());
        for op in parent.children().filter(|&op| !is_removable(op)) {
            self.mark_op(op);
        }
    }

    fn mark_operands(&mut self, op: Op<'a>) {
        let branch = if op.successors().len() > 0 { op.cast::<BranchOp>() } else { None };
        let Some(branch) = branch else {
            // Nothing is known of what it passes, so its successors keep their arguments.
            for value in op.operands().chain(op.successors().flat_map(Block::arguments)) {
                self.mark_value(value);
            }
            return;
        };
        // The groups of operands that it passes on.
        let mut groups: Vec<usize> = Vec::new();
        for (position, block) in op.successors().enumerate() {
            // An argument that the branch itself produces cannot be taken away.
            for argument in block.arguments().take(branch.produced(position)) {
                self.mark_value(argument);
            }
            if let Some((group, _)) = branch.forwarding(position) {
                groups.push(group);
            }
        }
        groups.dedup();
        let forwarded: Vec<_> = groups.into_iter().map(|group| op.operand_group_range(group)).collect();
        for (position, value) in op.operands().enumerate() {
            if !forwarded.iter().any(|range| range.contains(&position)) {
                self.mark_value(value);
            }
        }
    }

    /// What `branch` passes along one edge. Asking a switch for each edge in turn would take quadratic time.
    fn forwarded(&mut self, branch: BranchOp<'a>, position: usize) -> Values<'a> {
        if branch.successors().len() <= 2 {
            return branch.forwarded(position);
        }
        let lists = self.switches.entry(branch.id());
        lists.or_insert_with(|| branch.edges().map(|(_, passed)| passed).collect())[position].clone()
    }

    fn mark(&mut self, scope: Op<'a>, enters: impl Fn(Op<'a>) -> bool) {
        self.enter(scope);
        loop {
            if let Some(op) = self.pending_ops.pop() {
                self.mark_operands(op);
                if op.has_regions() && enters(op) {
                    self.enter(op);
                }
            } else if let Some((block, index)) = self.pending_arguments.pop() {
                for edge in block.incoming() {
                    // The first arguments may be produced by the branch itself, and then have no operand.
                    if let Some(branch) = edge.op().cast::<BranchOp>()
                        && let Some(index) = index.checked_sub(branch.produced(edge.position()))
                        && let Some(value) = self.forwarded(branch, edge.position()).get(index)
                    {
                        self.mark_value(value);
                    }
                }
            } else {
                return;
            }
        }
    }
}

/// Erases the dead ops and block arguments in `scope`, and in the ops with regions that `enters` picks. It returns how
/// many it erased.
pub(super) fn erase_dead_code(ir: &mut Ir, scope: OpId, enters: impl Fn(Op<'_>) -> bool) -> Result<usize, EditError> {
    let mut live = LiveCode::default();
    live.mark(ir.op(scope), enters);

    let mut ops = Vec::new();
    let mut arguments = FxHashSet::default();
    // The blocks that have dead arguments, and the branches to them.
    let mut blocks = Vec::new();
    let mut branches = Vec::new();
    let mut seen_branches = FxHashSet::default();
    for block in live.regions.iter().flat_map(|region| region.blocks()) {
        ops.extend(block.ops().map(Op::id).filter(|&op| !live.ops.contains(op)));
        if block.is_entry() {
            continue;
        }
        let known = arguments.len();
        arguments.extend(block.arguments().map(Value::id).filter(|argument| !live.arguments.contains(argument)));
        if arguments.len() > known {
            blocks.push(block.id());
            branches.extend(block.incoming().map(|edge| edge.op().id()).filter(|&op| seen_branches.insert(op)));
        }
    }

    // In this order, nothing is still used when it is erased.
    for branch in branches {
        stop_forwarding(ir, branch, &arguments);
    }
    ir.erase_ops(&ops)?;
    for block in blocks {
        ir.erase_arguments(block, |argument| arguments.contains(&argument.id()))?;
    }
    Ok(ops.len() + arguments.len())
}

/// Drops the operands of `branch` that go to `arguments`.
fn stop_forwarding(ir: &mut Ir, branch: OpId, arguments: &FxHashSet<ValueId>) {
    let Some(view) = ir.op(branch).cast::<BranchOp>() else { return };
    let mut kept = Vec::new();
    for (position, (block, passed)) in view.edges().enumerate() {
        let mut kept_on_edge = Vec::new();
        for (value, argument) in passed.zip(block.arguments().skip(view.produced(position))) {
            if !arguments.contains(&argument.id()) {
                kept_on_edge.push(value.id());
            }
        }
        kept.push(kept_on_edge);
    }
    ir.set_all_forwarded(branch, kept);
}
