//! The debug records of variables that leave their stack slots.

use std::ops::Range;

use isogloss_ir::traits::Pure;
use isogloss_ir::{Builder, InsertPoint, Op, OpId, Registry, Value, ValueId};
use isogloss_passes::memory::DebugUse;
use isogloss_passes::rewrite::OriginAttributes;

use crate::attributes::{DEBUG_LOCATION, INLINED_AT};
use crate::debug::{RecordKind, VariableRecord};
use crate::ops::{self, first_instruction};

macro_rules! debug_uses {
    ($($op:ident)*) => {
        $(impl<'a> DebugUse<'a> for ops::$op<'a> {
            fn declared_address(&self) -> Option<Value<'a>> {
                let mut kinds = records(**self).map(|record| record.map(|record| record.kind())).peekable();
                kinds.peek()?;
                self.operands().next().filter(|_| kinds.all(|kind| kind == Some(RecordKind::Declare)))
            }
        })*

        pub(super) fn register(registry: &mut Registry) {
            $(registry.attach::<dyn DebugUse, ops::$op>();)*
            registry.provide(OriginAttributes::new(&[DEBUG_LOCATION, INLINED_AT]));
        }
    };
}
debug_uses!(DbgDeclare DbgValue DbgLabel DebugRecord DebugTag MetadataValue);

/// What `op` says about a variable. If it only wraps a value as metadata, that is what each call that takes it says.
fn records(op: Op<'_>) -> impl Iterator<Item = Option<VariableRecord>> {
    let itself = op.results().is_empty().then_some(op);
    itself.into_iter().chain(op.results().flat_map(Value::users)).map(VariableRecord::of)
}

/// See [`SlotRules::describe`](isogloss_passes::memory::SlotRules::describe).
pub(super) fn describe(b: &mut Builder<'_>, declaration: OpId, value: ValueId, part: Option<Range<u64>>) {
    let block = b.block(b.current_block());
    // Asking first how the block is reached spares a search past all the records at its start.
    let may_start_with_pad = block.incoming().next().is_some_and(|edge| !edge.op().has_trait::<Pure>());
    if may_start_with_pad
        && let Some(first) = first_instruction(block)
        && matches!(b.point(), InsertPoint::Before(op) if op == first.id() || b.op(op).is_before(first))
    {
        // Nothing may come before a pad, and a catchswitch is all of its block.
        if first.is::<ops::CatchSwitch>() {
            return;
        }
        if first.is::<ops::LandingPad>() || first.is::<ops::CatchPad>() || first.is::<ops::CleanupPad>() {
            let pad = first.id();
            b.move_to(InsertPoint::After(pad));
        }
    }
    for record in records(b.op(declaration)).flatten().collect::<Vec<_>>() {
        let described = match &part {
            Some(part) => record.for_part(8 * part.start, 8 * (part.end - part.start)),
            None => Some(record),
        };
        if let Some(record) = described {
            record.build_stored(b, value);
        }
    }
}
