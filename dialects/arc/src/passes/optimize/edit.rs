//! Changing and copying retains and releases.

use isogloss_ir::traits::Pure;
use isogloss_ir::{Attribute, Block, Dictionary, EditError, InsertPoint, Ir, OpId, ValueId};

use crate::passes::queries::Counting;

/// Adds `change` to the count of a retain or release, and erases it at 0.
pub(super) fn recount(ir: &mut Ir, op: OpId, change: i32) -> Result<(), EditError> {
    match Counting::of(ir.op(op)).map_or(0, |counting| counting.count) + change {
        0 => return ir.erase_op(op),
        _ if change == 0 => {}
        count => ir.set_attribute(op, "count", count),
    }
    Ok(())
}

/// Makes an op like the retain or release `model` that counts `object` by 1, atomically.
pub(super) fn imitate(ir: &mut Ir, model: OpId, object: ValueId, point: InsertPoint) {
    let mut state = ir.op(model).header();
    state.add_operand(object).set_attribute("count", 1);
    // What the model's call promised of its argument, such as that it is not null, need not hold here.
    if let Some(lowering) = ir.op(model).attribute("lowering").and_then(Attribute::get::<Dictionary>) {
        let general = lowering.iter().filter(|(name, _)| ["callee", "CConv"].contains(&name.as_str()));
        state.set_attribute(
            "lowering",
            Attribute::new(general.map(|(name, value)| (name, value.clone())).collect::<Dictionary>()),
        );
    }
    let op = ir.create_op(point, state);
    ir.remove_attribute(op, "nonatomic");
}

/// The first place in `block` after any notes on its arguments.
pub(super) fn start_of(block: Block<'_>) -> InsertPoint {
    let notes = block.ops().take_while(|op| op.has_trait::<Pure>() && op.results().is_empty() && op.next().is_some());
    notes.last().map_or(InsertPoint::Start(block.id()), |note| InsertPoint::After(note.id()))
}
