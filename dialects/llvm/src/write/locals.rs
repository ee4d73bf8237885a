//! What the writer must know of a function before it writes it: the names of its values and blocks, and its phis.
//!
//! Values and blocks are numbered in the order of the text. A block argument becomes a phi, whose entries are the values
//! that the branches to the block pass. The two CFGs differ in two ways:
//!
//! - A phi has one value for each predecessor, but a terminator may pass different values on two edges to one block.
//!   Such an edge is split by a block that only the text has.
//! - The reader adds a block to an edge on which a terminator passes its own result. That block is left out again.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Block, BlockId, Op, OpId, Region, Value, ValueId, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::{CONSTANT_EXPRESSION, EDGE};
use crate::evaluate::Evaluator;
use crate::ops;
use crate::types::void;

/// The name of a block in the text.
#[derive(Clone, Copy)]
pub(super) enum Label {
    Number(u32),
    /// That of a block whose address is taken, by its tag.
    Tag(u32),
    /// That of a block which splits an edge, by its position in [`Locals::splits`].
    Split(usize),
}

/// An edge into a block with arguments.
pub(super) struct IncomingEdge<'a> {
    pub(super) source: Label,
    pub(super) passed: Values<'a>,
}

/// A block that the writer adds to an edge. It stands right after the terminator that the edge leaves.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub(super) terminator: OpId,
    pub(super) target: BlockId,
}

/// What is known of the function that is being written.
#[derive(Default)]
pub(super) struct Locals<'a> {
    pub(super) numbers: FxHashMap<ValueId, u32>,
    pub(super) labels: FxHashMap<BlockId, Label>,
    /// The next number, for a value or a block. The two share one sequence.
    next_number: u32,
    /// The edges into each block with arguments, in the order of the text.
    pub(super) incoming: FxHashMap<BlockId, Vec<IncomingEdge<'a>>>,
    /// Where a terminator goes instead of its successor at a position, if that edge gains or loses a block.
    pub(super) redirected: FxHashMap<(OpId, usize), Label>,
    /// In the order of the text.
    pub(super) splits: Vec<Split>,
    /// The `llvm.phi` op of each block argument that has one.
    pub(super) phi_annotations: FxHashMap<ValueId, ops::Phi<'a>>,
    /// The ops that are written as constant expressions where they are used.
    expressions: FxHashSet<OpId>,
    pub(super) evaluator: Evaluator,
    /// The value that each `llvm.dbg_tag` numbers.
    pub(super) tagged: FxHashMap<i64, Value<'a>>,
}

fn is_constant(op: Op<'_>) -> bool {
    op.has_trait::<ConstantLike>() && op.name().dialect() == "llvm"
}

/// Whether `op` is always written as part of something else.
fn is_implicit(op: Op<'_>) -> bool {
    is_constant(op)
        || op.is::<ops::MetadataValue>()
        || op.is::<ops::Phi>()
        || op.is::<ops::BlockTag>()
        || op.is::<ops::DebugTag>()
}

/// The branch of `block`, if the reader made that block to pass a terminator's result and it still does only that.
fn edge_branch(block: Block<'_>) -> Option<ops::Br<'_>> {
    let branch: ops::Br<'_> = block.ops().find(|op| !op.is::<ops::DebugTag>())?.cast()?;
    branch.attribute(EDGE)?;
    let mut incoming = block.incoming();
    let is_only_edge = incoming.next().is_some_and(|edge| !edge.op().results().is_empty()) && incoming.next().is_none();
    (is_only_edge && block.arguments().is_empty()).then_some(branch)
}

/// The blocks of `body` that the text has too.
pub(super) fn written_blocks(body: Region<'_>) -> impl Iterator<Item = Block<'_>> {
    body.blocks().filter(|&block| edge_branch(block).is_none())
}

impl<'a> Locals<'a> {
    pub(super) fn of(body: Region<'a>) -> Self {
        let mut locals = Self::default();
        for block in written_blocks(body) {
            locals.number_block(block);
        }
        for block in written_blocks(body) {
            locals.add_edges(block);
        }
        locals
    }

    /// Whether `op` has a line of its own.
    pub(super) fn is_instruction(&self, op: Op<'_>) -> bool {
        !is_implicit(op) && !self.is_expression(op)
    }

    pub(super) fn is_expression(&self, op: Op<'_>) -> bool {
        !self.expressions.is_empty() && self.expressions.contains(&op.id())
    }

    /// Whether `op` was a constant expression, and no pass has given it an operand that is not constant.
    fn is_still_constant(&self, op: Op<'_>) -> bool {
        let is_known =
            |value: Value<'_>| value.defining_op().is_some_and(|op| is_constant(op) || self.is_expression(op));
        op.discardable_attributes().get(CONSTANT_EXPRESSION).is_some()
            && op.is_effect_free()
            && op.operands().all(is_known)
    }

    fn take_number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number - 1
    }

    fn number_value(&mut self, value: Value<'a>) {
        let number = self.take_number();
        self.numbers.insert(value.id(), number);
    }

    fn label_block(&mut self, block: Block<'a>) {
        let label = match block.ops().find_map(Op::cast::<ops::BlockTag>) {
            Some(op) => Label::Tag(op.tag().id()),
            None => Label::Number(self.take_number()),
        };
        self.labels.insert(block.id(), label);
    }

    fn number_block(&mut self, block: Block<'a>) {
        // The arguments of the entry block are the parameters, which stand before it. Those of any other are its phis.
        if !block.is_entry() {
            self.label_block(block);
        }
        for argument in block.arguments() {
            self.number_value(argument);
        }
        if block.is_entry() {
            self.label_block(block);
        }
        for op in block.ops() {
            if is_implicit(op) {
                self.note_annotation(op);
                continue;
            }
            if self.is_still_constant(op) {
                self.expressions.insert(op.id());
                continue;
            }
            // MLIR lets the op of an intrinsic give a `void`, which LLVM IR does not name.
            for result in op.results().filter(|result| result.ty() != void()) {
                self.number_value(result);
            }
        }
    }

    /// Records `op` if it says something about a value.
    fn note_annotation(&mut self, op: Op<'a>) {
        if let Some(phi) = op.cast::<ops::Phi>() {
            self.phi_annotations.insert(phi.argument().id(), phi);
        } else if let Some(tag) = op.cast::<ops::DebugTag>() {
            self.tagged.insert(tag.tag(), tag.value());
        }
    }

    /// Records the edges that leave `block`.
    fn add_edges(&mut self, block: Block<'a>) {
        let Some(branch) = block.last_op().and_then(Op::cast::<BranchOp>) else { return };
        let mut passed_on_first_edge: FxHashMap<BlockId, Values<'a>> = FxHashMap::default();
        for (position, (mut target, mut passed)) in branch.edges().enumerate() {
            if let Some(jump) = edge_branch(target) {
                for op in target.ops() {
                    self.note_annotation(op);
                }
                target = jump.target();
                passed = jump.arguments();
                self.redirected.insert((branch.id(), position), self.labels[&target.id()]);
            }
            if passed.is_empty() {
                continue;
            }
            let mut source = self.labels[&block.id()];
            let first = passed_on_first_edge.entry(target.id()).or_insert(passed.clone());
            if !first.clone().eq(passed.clone()) {
                source = Label::Split(self.splits.len());
                self.splits.push(Split { terminator: branch.id(), target: target.id() });
                self.redirected.insert((branch.id(), position), source);
            }
            self.incoming.entry(target.id()).or_default().push(IncomingEdge { source, passed });
        }
    }
}
