//! The blocks of a function: their numbers, their phis, and the edges between them.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Block, BlockId, Op, OpId, Region, Value, ValueId, Values};
use rustc_hash::FxHashMap;

use super::Writer;
use crate::attributes::EDGE;
use crate::ops::{self, constant_of};

/// The name of a block in the text.
#[derive(Clone, Copy)]
enum Label {
    Number(u32),
    /// That of a block whose address is taken.
    Tag(u32),
    /// That of a block which the writer adds, since a phi cannot tell two edges from one block apart.
    Split(usize),
}

/// What is known of the function that is being written.
#[derive(Default)]
pub(super) struct Locals<'a> {
    numbers: FxHashMap<ValueId, u32>,
    labels: FxHashMap<BlockId, Label>,
    /// The edges into each block with arguments, in the order of the text.
    incoming: FxHashMap<BlockId, Vec<(Label, Values<'a>)>>,
    /// The successors that are not written as themselves.
    detours: FxHashMap<(OpId, usize), Label>,
    /// For each added block, the terminator that it follows and where it goes.
    splits: Vec<(OpId, BlockId)>,
    notes: FxHashMap<ValueId, ops::Phi<'a>>,
    pub(super) tagged: FxHashMap<i64, Value<'a>>,
}

/// Whether `op` is written as part of something else, and not as an instruction.
fn is_implicit(op: Op<'_>) -> bool {
    (op.has_trait::<ConstantLike>() && op.name().dialect() == "llvm")
        || op.is::<ops::MetadataValue>()
        || op.is::<ops::Phi>()
        || op.is::<ops::BlockTag>()
        || op.is::<ops::DebugTag>()
}

/// The branch of `block`, if the reader made that block to pass a terminator's result and it still does only that.
fn edge_branch(block: Block<'_>) -> Option<ops::Br<'_>> {
    let branch = block
        .ops()
        .find(|op| !op.is::<ops::DebugTag>())?
        .cast::<ops::Br>()
        .filter(|branch| branch.attribute(EDGE).is_some())?;
    let mut incoming = block.incoming();
    let is_only_edge = incoming.next().is_some_and(|edge| !edge.op().results().is_empty()) && incoming.next().is_none();
    (is_only_edge && block.arguments().is_empty()).then_some(branch)
}

fn written_blocks(body: Region<'_>) -> impl Iterator<Item = Block<'_>> {
    body.blocks().filter(|&block| edge_branch(block).is_none())
}

impl<'a> Locals<'a> {
    fn of(body: Region<'a>) -> Self {
        let (mut locals, mut numbers) = (Self::default(), 0..);
        for block in written_blocks(body) {
            if block.is_entry() {
                locals.numbers.extend(block.arguments().map(Value::id).zip(&mut numbers));
            }
            let tag = block.ops().find_map(Op::cast::<ops::BlockTag>).map(|tag| Label::Tag(tag.tag().id()));
            locals.labels.extend(tag.or_else(|| numbers.next().map(Label::Number)).map(|label| (block.id(), label)));
            if !block.is_entry() {
                locals.numbers.extend(block.arguments().map(Value::id).zip(&mut numbers));
            }
            for op in block.ops() {
                locals.notes.extend(op.cast::<ops::Phi>().map(|note| (note.argument().id(), note)));
                locals.note_tag(op);
                if !is_implicit(op) {
                    op.results()
                        .zip(&mut numbers)
                        .for_each(|(result, number)| _ = locals.numbers.insert(result.id(), number));
                }
            }
        }
        written_blocks(body).for_each(|block| locals.add_edges(block));
        locals
    }

    fn note_tag(&mut self, op: Op<'a>) {
        self.tagged.extend(op.cast::<ops::DebugTag>().map(|tag| (tag.tag(), tag.value())));
    }

    fn add_edges(&mut self, block: Block<'a>) {
        let Some(branch) = block.last_op().and_then(Op::cast::<BranchOp>) else { return };
        let mut first_passed: FxHashMap<BlockId, Values<'a>> = FxHashMap::default();
        for (position, (successor, passed)) in branch.edges().enumerate() {
            let (target, passed) =
                edge_branch(successor).map_or((successor, passed), |jump| (jump.target(), jump.arguments()));
            if target != successor {
                successor.ops().for_each(|op| self.note_tag(op));
                self.detours.insert((branch.id(), position), self.labels[&target.id()]);
            }
            if passed.is_empty() {
                continue;
            }
            let mut source = self.labels[&block.id()];
            if !first_passed.entry(target.id()).or_insert(passed.clone()).clone().eq(passed.clone()) {
                source = Label::Split(self.splits.len());
                self.splits.push((branch.id(), target.id()));
                self.detours.insert((branch.id(), position), source);
            }
            self.incoming.entry(target.id()).or_default().push((source, passed));
        }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn number_locals(&mut self, body: Region<'a>) -> &mut Self {
        self.locals = Locals::of(body);
        self
    }

    pub(super) fn body(&mut self, body: Region<'a>) -> &mut Self {
        let mut next_split = 0;
        for block in written_blocks(body) {
            if !block.is_entry() {
                let label = self.locals.labels[&block.id()];
                self.text("\n").label(label).text(":\n").phis(block);
            }
            for op in block.ops().filter(|&op| !is_implicit(op)) {
                self.begin(op);
                self.check_instruction(op);
                self.text("  ");
                op.results().for_each(|result| _ = self.value(result).text(" = "));
                self.instruction(op).text("\n");
            }
            while let Some(&(_, target)) = self.locals.splits.get(next_split).filter(|split| split.0 == self.op.id()) {
                self.text("\n").label(Label::Split(next_split));
                let label = self.locals.labels[&target];
                self.text(":\n  br label %").label(label).text("\n");
                next_split += 1;
            }
        }
        self.locals = Locals::default();
        self.check_body(body);
        self
    }

    fn phis(&mut self, block: Block<'a>) {
        let edges = self.locals.incoming.remove(&block.id()).unwrap_or_default();
        for (position, argument) in block.arguments().enumerate() {
            let note = self.locals.notes.get(&argument.id()).copied();
            self.text("  ").value(argument).text(" = phi");
            note.into_iter().fold(&mut *self, |w, note| w.flags(*note)).text(" ").ty(argument.ty()).text(" ");
            let mut order: Vec<usize> = note
                .and_then(ops::Phi::order)
                .iter()
                .flat_map(|order| order.integers())
                .map(|at| at as usize)
                .collect();
            if !is_permutation(&order, edges.len()) {
                order = (0..edges.len()).collect();
            }
            self.list(order.into_iter().map(|at| &edges[at]), |w, (source, passed)| {
                passed.get(position).into_iter().fold(w.text("[ "), Self::value).text(", %").label(*source).text(" ]")
            });
            note.into_iter().fold(&mut *self, |w, note| w.attachments(*note, ", ")).text("\n");
        }
    }

    fn label(&mut self, label: Label) -> &mut Self {
        match label {
            Label::Number(number) => self.number(number),
            Label::Tag(tag) => self.text("tag.").number(tag),
            Label::Split(number) => self.text("edge.").number(number),
        }
    }

    /// Writes `label %name` for the successor of `op` at `position`.
    pub(super) fn target(&mut self, op: Op<'a>, position: usize) -> &mut Self {
        let detour = self.locals.detours.get(&(op.id(), position));
        let label = detour.or_else(|| self.locals.labels.get(&op.successor(position).id())).copied();
        label.into_iter().fold(self.text("label %"), Self::label)
    }

    pub(super) fn value(&mut self, value: Value<'a>) -> &mut Self {
        if let Some(&number) = self.locals.numbers.get(&value.id()) {
            self.text("%").number(number)
        } else if let Some(constant) = constant_of(value) {
            self.constant(value.ty(), &constant)
        } else if let Some(op) = value.defined_by::<ops::MetadataValue>() {
            op.contents().fields().fold(self, |w, field| w.metadata(field.value(), *op))
        } else {
            self.fail("uses a value that LLVM IR cannot spell")
        }
    }

    pub(super) fn typed_value(&mut self, value: Value<'a>) -> &mut Self {
        self.ty(value.ty()).text(" ").value(value)
    }
}

/// Whether `order` still fits a block with `count` edges.
fn is_permutation(order: &[usize], count: usize) -> bool {
    let mut seen = vec![false; order.len()];
    order.len() == count && order.iter().all(|&at| seen.get_mut(at).is_some_and(|seen| !std::mem::replace(seen, true)))
}
