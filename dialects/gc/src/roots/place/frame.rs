//! Where a function's frame is pushed and popped.
//!
//! The frame is made in the lowest block that dominates all stores, and that control never leaves except by leaving the
//! function. So a path that needs no roots, such as the base case of a recursion, may not pay for a frame.

use isogloss_ir::cfg::{Index, NodeIndex, Table};
use isogloss_ir::traits::ReturnLike;
use isogloss_ir::{InsertPoint, Ir, Op, OpId, Region, ValueId};

use super::Placement;
use super::rewrite::builder_at;
use crate::ops;
use crate::roots::Role;
use crate::roots::epochs::Epochs;
use crate::roots::survey::Survey;

/// Builds a frame at the start of `function`. It gets its size and its place from [`Extent::apply`].
pub(super) fn start(ir: &mut Ir, function: OpId) -> ValueId {
    let location = ir.op(function).location().clone();
    let entry = crate::roots::survey::body_of(ir.op(function)).entry().expect("a body has a block").id();
    ops::Frame::build(ir.builder(InsertPoint::Start(entry)).at(location), 0)
}

/// Where the ops of the frame go. The ids are those of the ops that they come before.
pub(super) struct Extent {
    /// Whether the frame is made where it is pushed, and not at the start of the function.
    is_sunk: bool,
    push: OpId,
    exits: Vec<OpId>,
}

impl Extent {
    pub(super) fn new(body: Region<'_>, survey: &Survey, placement: &Placement, has_stack_slots: bool) -> Self {
        let (ir, epochs) = (body.ir(), &placement.epochs);
        let entry = body.entry().expect("a body has a block");
        let before_safepoints = entry.ops().take_while(|op| !survey.safepoints.contains_key(&op.id()));
        let enter = before_safepoints.filter(|&op| survey.flow.role(op) == Role::EnterRuntime).last();
        // Frames are popped in the reverse order, so this one encloses any that inlining has brought in.
        let has_inner_frame = body.ops().any(Op::is::<ops::FramePush>);
        let may_sink = !has_stack_slots && !has_inner_frame && enter.is_none();
        let home = if may_sink { lowest_home(placement) } else { NodeIndex::FIRST };

        let block = ir.block(epochs.cfg.block(home));
        let push = match enter.filter(|_| !has_inner_frame).and_then(Op::next) {
            Some(next) => next.id(),
            // The first ops of a block may have to stay first, as LLVM's phis and landing pads do.
            None if may_sink => {
                first_needing_frame(home, placement).unwrap_or(block.last_op().expect("a block has a terminator").id())
            }
            // The frame of the stack slots is the first op already.
            None => block.ops().nth(usize::from(has_stack_slots)).expect("a block has a terminator").id(),
        };
        let dominated = epochs.cfg.nodes().filter(|&node| epochs.node_dominates(home, node));
        let exits = dominated.filter_map(|node| ir.block(epochs.cfg.block(node)).last_op()).filter(|&op| is_exit(op));
        Self { is_sunk: may_sink, push, exits: exits.map(Op::id).collect() }
    }

    /// Sizes and pushes `frame`. This comes before any store is built, so that those follow the push.
    pub(super) fn apply(&self, ir: &mut Ir, frame: ValueId, slots: usize) -> Result<(), isogloss_ir::EditError> {
        let op = ir.value(frame).defining_op().expect("a frame is a result").id();
        ops::Frame::set_slots(ir, op, slots as i64);
        if self.is_sunk {
            ir.move_op(op, InsertPoint::Before(self.push))?;
        }
        ops::FramePush::build(&mut builder_at(ir, self.push), frame);
        Ok(())
    }

    /// This comes after the reloads are built, so that those precede the pop.
    pub(super) fn pop(&self, ir: &mut Ir, frame: ValueId) {
        for &exit in &self.exits {
            ops::FramePop::build(&mut builder_at(ir, exit), frame);
        }
    }
}

/// Whether `op` leaves its function for the caller.
pub(in crate::roots) fn is_exit(op: Op<'_>) -> bool {
    #[cfg(feature = "llvm")]
    if crate::passes::llvm::unwinds_to_caller(op) {
        return true;
    }
    op.has_trait::<ReturnLike>()
}

/// The op in `node` before which its first store stands.
fn first_needing_frame(node: NodeIndex, placement: &Placement) -> Option<OpId> {
    let points = placement.assignment.stores.values().flatten().map(|store| store.point);
    points.filter(|point| point.node == node).min_by_key(|point| point.position).map(|point| point.op)
}

fn lowest_home(placement: &Placement) -> NodeIndex {
    let Epochs { cfg, .. } = &placement.epochs;
    let parents: Table<NodeIndex, _> = cfg.nodes().map(|node| placement.epochs.immediate_dominator(node)).collect();
    // For each subtree of the dominator tree: how many stores it has, and the highest block that immediately dominates the
    // target of one of its edges. Dominators come first in reverse postorder, so no edge leaves the subtree or returns to
    // its root just if that block is not before the root.
    let mut stores = cfg.node_table(0usize);
    let mut highest: Table<NodeIndex, NodeIndex> = cfg.nodes().collect();
    for store in placement.assignment.stores.values().flatten() {
        stores[store.point.node] += 1;
    }
    let total: usize = stores.values().sum();
    for node in cfg.nodes().rev() {
        for dominator in cfg.successors(node).filter_map(|successor| parents[successor]) {
            highest[node] = highest[node].min(dominator);
        }
        if stores[node] == total && highest[node] == node {
            return node;
        }
        if let Some(parent) = parents[node] {
            stores[parent] += stores[node];
            highest[parent] = highest[parent].min(highest[node]);
        }
    }
    NodeIndex::FIRST
}
