//! The body of a function: its blocks, their phis, and the uses of values.

use isogloss_ir::{Block, Op, Region, Value};

use super::Writer;
use super::locals::{Label, Locals, is_implicit, written_blocks};
use crate::ops::{self, constant_of};

impl<'a> Writer<'a> {
    /// Writes the blocks of `body`, whose [`Locals`] the writer must have.
    pub(super) fn body(&mut self, body: Region<'a>) -> &mut Self {
        let mut next_split = 0;
        for block in written_blocks(body) {
            self.block(block);
            let terminator = block.last_op().map(Op::id);
            while let Some(&split) = self.locals.splits.get(next_split)
                && Some(split.terminator) == terminator
            {
                let target = self.locals.labels[&split.target];
                self.text("\n").label(Label::Split(next_split)).text(":\n  br label %").label(target).text("\n");
                next_split += 1;
            }
        }
        self.locals = Locals::default();
        self.check_body(body);
        self
    }

    fn block(&mut self, block: Block<'a>) {
        if !block.is_entry() {
            let label = self.locals.labels[&block.id()];
            self.text("\n").label(label).text(":\n").phis(block);
        }
        for op in block.ops().filter(|&op| !is_implicit(op)) {
            self.begin(op);
            self.check_instruction(op);
            if is_record(op) {
                self.debug_record(op);
                continue;
            }
            self.text("  ");
            for result in op.results() {
                self.value(result).text(" = ");
            }
            self.instruction(op).text("\n");
        }
    }

    /// Writes a phi for each argument of `block`.
    fn phis(&mut self, block: Block<'a>) {
        let edges = self.locals.incoming.remove(&block.id()).unwrap_or_default();
        for (position, argument) in block.arguments().enumerate() {
            let annotation = self.locals.phi_annotations.get(&argument.id()).copied();
            self.text("  ").value(argument).text(" = phi");
            if let Some(annotation) = annotation {
                self.flags(*annotation);
            }
            self.text(" ").ty(argument.ty()).text(" ");
            self.list(entry_order(annotation, edges.len()), |w, index| {
                let edge = &edges[index];
                w.text("[ ");
                if let Some(value) = edge.passed.get(position) {
                    w.value(value);
                }
                w.text(", %").label(edge.source).text(" ]")
            });
            match annotation {
                Some(annotation) => self.attachments(*annotation, ", "),
                None => self.phi_location(argument),
            };
            self.text("\n");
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
        let redirected = self.locals.redirected.get(&(op.id(), position));
        match redirected.or_else(|| self.locals.labels.get(&op.successor(position).id())) {
            Some(&label) => self.text("label %").label(label),
            None => self.fail("goes to a block that LLVM IR cannot name"),
        }
    }

    /// Writes a use of `value`: its name, or the constant or metadata that it is.
    pub(super) fn value(&mut self, value: Value<'a>) -> &mut Self {
        if let Some(&number) = self.locals.numbers.get(&value.id()) {
            self.text("%").number(number)
        } else if let Some(constant) = constant_of(value) {
            self.constant(value.ty(), &constant)
        } else if let Some(op) = value.defined_by::<ops::MetadataValue>()
            && let Some(field) = op.contents().fields().next()
        {
            self.metadata(field.value(), *op)
        } else {
            self.fail("uses a value that LLVM IR cannot spell")
        }
    }

    pub(super) fn typed_value(&mut self, value: Value<'a>) -> &mut Self {
        self.ty(value.ty()).text(" ").value(value)
    }
}

fn is_record(op: Op<'_>) -> bool {
    op.is::<ops::DebugRecord>() || op.is::<ops::DbgValue>() || op.is::<ops::DbgDeclare>() || op.is::<ops::DbgLabel>()
}

/// For each entry of a phi, which of the `count` edges it is for.
fn entry_order(annotation: Option<ops::Phi<'_>>, count: usize) -> Vec<usize> {
    if let Some(order) = annotation.and_then(ops::Phi::order) {
        let order: Vec<usize> = order.integers().map(|index| index as usize).collect();
        // A pass may have added or removed edges since the order was recorded.
        let mut sorted = order.clone();
        sorted.sort_unstable();
        if sorted.into_iter().eq(0..count) {
            return order;
        }
    }
    (0..count).collect()
}
