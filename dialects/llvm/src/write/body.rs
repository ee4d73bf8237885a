//! The body of a function: its blocks, their phis, and the uses of values.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::{Attribute, Block, Op, Region, Value};

use super::Writer;
use super::locals::{Label, Locals, written_blocks};
use crate::attributes::PHI_ORDER;
use crate::ops::{self, constant_of};
use crate::types::void;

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
        for op in block.ops() {
            if !self.locals.is_instruction(op) {
                continue;
            }
            self.begin(op);
            self.check_instruction(op);
            if is_record(op) {
                self.debug_record(op);
                continue;
            }
            self.text("  ");
            for result in op.results().filter(|result| result.ty() != void()) {
                self.value(result).text(" = ");
            }
            self.instruction(op).text("\n");
        }
    }

    /// Writes a phi for each argument of `block`.
    fn phis(&mut self, block: Block<'a>) {
        let edges = self.locals.incoming.remove(&block.id()).unwrap_or_default();
        let orders = block.last_op().and_then(|terminator| terminator.discardable_attributes().get(PHI_ORDER));
        let orders: Vec<i64> = orders.and_then(Attribute::get).into_iter().flat_map(DenseArray::integers).collect();
        for (position, argument) in block.arguments().enumerate() {
            let annotation = self.locals.phi_annotations.get(&argument.id()).copied();
            self.text("  ").value(argument).text(" = phi");
            if let Some(annotation) = annotation {
                self.flags(*annotation);
            }
            self.text(" ").ty(argument.ty()).text(" ");
            self.list(entry_order(&orders, annotation, position, edges.len()), |w, index| {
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
        } else if value.defining_op().is_some_and(|op| self.locals.is_expression(op)) {
            self.computed(value)
        } else if let Some(op) = value.defined_by::<ops::MetadataValue>()
            && let Some(field) = op.contents().fields().next()
        {
            self.metadata(field.value(), *op)
        } else {
            self.fail("uses a value that LLVM IR cannot spell")
        }
    }

    /// Writes `value` as one constant, however many ops compute it.
    pub(super) fn computed(&mut self, value: Value<'a>) -> &mut Self {
        match self.locals.evaluator.evaluate(value) {
            Ok(constant) => self.constant(value.ty(), &constant),
            Err(failure) => self.fail(failure.message()),
        }
    }

    pub(super) fn typed_value(&mut self, value: Value<'a>) -> &mut Self {
        self.ty(value.ty()).text(" ").value(value)
    }
}

/// For each entry of the phi at `position`, which of the `count` edges it is for. `orders` is the block's [`PHI_ORDER`].
fn entry_order(orders: &[i64], annotation: Option<ops::Phi<'_>>, position: usize, count: usize) -> Vec<usize> {
    let order: Vec<usize> = match annotation.and_then(ops::Phi::order) {
        Some(order) => order.integers().map(|index| index as usize).collect(),
        None => {
            let start = if orders.len() == count { 0 } else { position * count };
            orders.get(start..start + count).unwrap_or_default().iter().map(|&index| index as usize).collect()
        }
    };
    // A pass may have added or removed edges since the order was recorded.
    let mut sorted = order.clone();
    sorted.sort_unstable();
    if sorted.into_iter().eq(0..count) { order } else { (0..count).collect() }
}

fn is_record(op: Op<'_>) -> bool {
    op.is::<ops::DebugRecord>() || op.is::<ops::DbgValue>() || op.is::<ops::DbgDeclare>() || op.is::<ops::DbgLabel>()
}
