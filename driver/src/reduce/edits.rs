//! The edits that make IR smaller. One that finds it cannot go on just stops, since the verifier judges the result.

use isogloss_ir::define::{Arity, FieldKind};
use isogloss_ir::traits::{IsolatedFromAbove, Terminator};
use isogloss_ir::{Block, BlockId, Identifier, InsertPoint, Ir, Op, OpId, RegionId, ValueId};

use super::values::{Substitute, replace_value};
use super::{blocks, signatures};

#[derive(Clone, Copy, Debug)]
pub(super) enum Edit {
    /// Erases an op, and gives the uses of its results a substitute.
    EraseOp(OpId, Substitute),
    /// Puts the ops of the only block of a region in the place of the region's op.
    Unwrap(BlockId),
    EmptyRegion(RegionId),
    EraseBlock(BlockId),
    /// Replaces a branch by the ops of one of its successors.
    TakeEdge {
        branch: OpId,
        successor: usize,
    },
    /// Replaces a branch by a copy of an op that leaves its region.
    ExitEarly {
        branch: OpId,
        exit: OpId,
    },
    EraseOperand {
        op: OpId,
        position: usize,
    },
    EraseResult {
        function: OpId,
        position: usize,
    },
    EraseArgument(ValueId),
    EraseAttribute(OpId, Identifier),
    /// Erases the `<...>` of an unregistered op.
    EraseProperties(OpId),
}

impl Edit {
    /// Whether all that it names is still there.
    pub(super) fn is_possible(self, ir: &Ir) -> bool {
        match self {
            Self::EraseOp(op, _)
            | Self::TakeEdge { branch: op, .. }
            | Self::EraseOperand { op, .. }
            | Self::EraseResult { function: op, .. }
            | Self::EraseAttribute(op, _)
            | Self::EraseProperties(op) => ir.try_op(op).is_some(),
            Self::ExitEarly { branch, exit } => ir.try_op(branch).is_some() && ir.try_op(exit).is_some(),
            Self::Unwrap(block) | Self::EraseBlock(block) => ir.try_block(block).is_some(),
            Self::EmptyRegion(region) => ir.try_region(region).is_some(),
            Self::EraseArgument(argument) => ir.try_value(argument).is_some(),
        }
    }

    /// Makes the edit, as far as that is possible.
    pub(super) fn apply(self, ir: &mut Ir) {
        if !self.is_possible(ir) {
            return;
        }
        match self {
            Self::EraseOp(op, substitute) => _ = erase_op(ir, op, substitute),
            Self::Unwrap(block) => _ = unwrap(ir, block),
            Self::EmptyRegion(region) => {
                let blocks: Vec<_> = ir.region(region).blocks().map(Block::id).collect();
                _ = ir.erase_blocks(&blocks);
            }
            Self::EraseBlock(block) => _ = ir.erase_blocks(&[block]),
            Self::TakeEdge { branch, successor } => _ = blocks::take_edge(ir, branch, successor),
            Self::ExitEarly { branch, exit } => _ = blocks::exit_early(ir, branch, exit),
            Self::EraseOperand { op, position } => erase_operand(ir, op, position),
            Self::EraseResult { function, position } => _ = signatures::erase_result(ir, function, position),
            Self::EraseArgument(argument) => _ = signatures::erase_argument(ir, argument),
            Self::EraseAttribute(op, name) => ir.remove_attribute(op, name),
            Self::EraseProperties(op) => ir.set_property_at(op, 0, None),
        }
    }
}

pub(super) fn erase_op(ir: &mut Ir, op: OpId, substitute: Substitute) -> Option<()> {
    for result in ir.op(op).results().ids() {
        replace_value(ir, result, op, substitute)?;
    }
    ir.erase_op(op).ok()
}

fn unwrap(ir: &mut Ir, block: BlockId) -> Option<()> {
    let body = ir.block(block);
    let owner = body.parent()?;
    let is_isolated = owner.has_trait::<IsolatedFromAbove>();
    let terminator = body.last_op().filter(|last| last.has_trait::<Terminator>());
    if is_isolated && (!body.arguments().is_empty() || terminator.is_some()) {
        return None;
    }
    let contents: Vec<_> = body.ops().filter(|&op| Some(op) != terminator).map(Op::id).collect();
    let (owner, arguments, terminator) = (owner.id(), body.arguments().ids(), terminator.map(Op::id));

    for argument in arguments {
        replace_value(ir, argument, owner, Substitute::Constant(0))?;
    }
    for op in contents {
        ir.move_op(op, InsertPoint::Before(owner)).ok()?;
    }
    // The results are mostly the last values that the terminator hands on.
    let handed_on = terminator.map(|terminator| ir.op(terminator).operands().ids()).unwrap_or_default();
    for (result, value) in ir.op(owner).results().ids().into_iter().rev().zip(handed_on.into_iter().rev()) {
        if ir.value(result).ty() == ir.value(value).ty() {
            ir.replace_all_uses(result, value);
        }
    }
    erase_op(ir, owner, Substitute::Constant(0))
}

pub(super) fn erase_operand(ir: &mut Ir, op: OpId, position: usize) {
    let view = ir.op(op);
    let mut operands = view.operands().ids();
    if position >= operands.len() {
        return;
    }
    if view.name().property_slot("operandSegmentSizes").is_none() {
        operands.remove(position);
        return ir.set_operands(op, &operands);
    }
    for field in view.name().description().fields() {
        if !matches!(field.kind(), FieldKind::Operand(_)) || !matches!(field.arity(), Arity::Optional | Arity::Many) {
            continue;
        }
        let group = view.operand_group_range(field.index());
        if group.contains(&position) {
            operands.remove(position);
            return ir.set_operand_group(op, field.index(), &operands[group.start..group.end - 1]);
        }
    }
}
