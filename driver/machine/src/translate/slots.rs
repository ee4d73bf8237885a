//! `alloca`, and the ops that save and restore the stack.

use cranelift_codegen::ir::{self, InstBuilder};
use isogloss_ir::cfg::{Cfg, Index};
use isogloss_ir::{BlockId, Value};
use isogloss_llvm::ops;
use rustc_hash::FxHashSet;

use super::values::{Held, constant_bits};
use super::{Survey, Translator};
use crate::emit::Sign;
use crate::unsupported::{Fallible, refuse};

/// The greatest alignment of a slot.
const GREATEST_ALIGNMENT: u64 = 1 << 24;

/// The blocks that may be part of a cycle.
///
/// To come back to a block, a path must at some point go from that block or a later one to that block or an earlier
/// one. So it is enough to find the blocks that lie between the two ends of an edge that leads backward.
pub(super) fn repeated_blocks(cfg: &Cfg) -> FxHashSet<BlockId> {
    let mut repeated = FxHashSet::default();
    let mut earliest_target = usize::MAX;
    for node in cfg.nodes().rev() {
        for successor in cfg.successors(node) {
            earliest_target = earliest_target.min(successor.index());
        }
        if earliest_target <= node.index() {
            repeated.insert(cfg.block(node));
        }
    }
    repeated
}

impl Survey {
    /// The number of objects that `slot` holds, if it can be part of the frame: that is constant, and the op runs at most
    /// once in a call.
    pub(super) fn fixed_count(&self, slot: ops::Alloca<'_>) -> Option<u128> {
        let is_repeated = slot.block().is_some_and(|block| self.repeated_blocks.contains(&block.id()));
        constant_bits(slot.count()).filter(|_| !is_repeated)
    }
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn alloca(&mut self, op: ops::Alloca<'a>) -> Fallible<()> {
        if op.inalloca() {
            refuse!("`inalloca` is not supported");
        }
        self.scalar_of(op.result())?;
        let layout = self.emit.shapes.layout(op.elem_type())?;
        let alignment =
            op.alignment().filter(|&bytes| bytes != 0).map_or(layout.alignment().preferred(), |it| it as u64);
        if !alignment.is_power_of_two() || alignment > GREATEST_ALIGNMENT {
            refuse!("its alignment is no power of 2 up to {GREATEST_ALIGNMENT}");
        }
        if let Some(count) = self.survey.fixed_count(op) {
            let size = u64::try_from(count).unwrap_or(u64::MAX).saturating_mul(layout.stride());
            let slot = self.emit.padded_slot(size, alignment)?;
            self.values.insert(op.result().id(), Held::SlotAddress { slot, alignment });
            return Ok(());
        }
        let stack = self.dynamic_stack.expect("the survey has seen this op");
        let (count, stride) = (self.get_word(op.count(), Sign::Unsigned)?, self.emit.word(layout.stride() as i64));
        let size = self.emit.ins().imul(count, stride);
        let address = self.emit.allocate_dynamic(stack, size, alignment)?;
        self.set_scalar(op.result(), address)
    }

    pub(super) fn save_stack(&mut self) -> ir::Value {
        match self.dynamic_stack {
            Some(stack) => self.emit.save_stack(stack),
            None => self.emit.word(0),
        }
    }

    pub(super) fn restore_stack(&mut self, saved: Value<'a>) -> Fallible<()> {
        let Some(stack) = self.dynamic_stack else { return Ok(()) };
        let saved = self.get_pointer(saved)?;
        self.emit.restore_stack(stack, saved)
    }

    /// Frees all dynamic slots, before the function is left.
    pub(super) fn free_dynamic_slots(&mut self) -> Fallible<()> {
        let Some(stack) = self.dynamic_stack else { return Ok(()) };
        let empty = self.emit.word(0);
        self.emit.restore_stack(stack, empty)
    }
}
