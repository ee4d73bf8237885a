//! Lowering the branches of `cf`.

use isogloss_cf::ops as cf;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Attribute, Op, OpDef, OpName, OpState, Type};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::FxHashSet;

use super::arith::header_like;
use crate::ops;

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion
        .with_for::<cf::Br>(|op, converted| branch(*op, converted, ops::Br::op_name()))
        .with_for::<cf::CondBr>(|op, converted| branch(*op, converted, ops::CondBr::op_name()))
        .with(switch)
}

/// Turns `op` into the branch called `name`, which has the same properties and groups of operands.
fn branch(op: Op<'_>, converted: &Converted<'_>, name: OpName) -> Option<Rewrite> {
    let mut state = header_like(op, name);
    for (property, value) in op.explicit_properties() {
        state.set_attribute(property, value.clone());
    }
    if !converted.splits_operand() {
        return Rewrite::rename(state);
    }
    converted.add_operands(op, &mut state);
    state.add_successors(op.successors().map(Into::into));
    Rewrite::replace(move |b| b.insert(state))
}

/// In `cf` the first of two cases for one value wins. LLVM allows only one.
fn switch(op: cf::Switch<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let ty = converted.ty(op.flag().ty())?;
    let mut seen = FxHashSet::default();
    let mut values = Vec::new();
    let mut targets = vec![op.default_target().id()];
    let mut lists = Vec::new();
    for ((value, target), passed) in op.values().zip(op.case_targets()).zip(op.case_arguments()) {
        if seen.insert(value.clone()) {
            values.push(Attribute::from_bits(ty, value));
            targets.push(target.id());
            lists.push(converted.values(passed));
        }
    }
    if values.len() == op.case_targets().len() {
        return branch(*op, converted, ops::Switch::op_name());
    }

    let mut state = OpState::new(ops::Switch::op_name());
    // Weights would be for the cases as they were.
    let mut attributes = op.discardable_attributes().clone();
    attributes.remove("branch_weights");
    let values = DenseElements::new(Type::new(VectorType::new([values.len() as u64], ty)), values).ok()?;
    state.set_attributes(attributes).set_attribute("case_values", Attribute::new(values)).add_successors(targets);
    let default_arguments = converted.values(op.default_arguments());
    state.set_operand_sizes(&[1, default_arguments.len(), lists.iter().map(Vec::len).sum()]);
    state.set_list_sizes(2, lists.iter().map(Vec::len));
    state.add_operand(converted.value(op.flag())).add_operands(default_arguments).add_operands(lists.concat());
    Rewrite::replace(move |b| b.insert(state))
}
