//! Lowering the branches of `cf`.

use isogloss_cf::ops as cf;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Attribute, Op, OpDef, OpName, OpState, Type};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::FxHashSet;

use super::counterpart;
use crate::ops;

pub(super) fn patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion
        .with_for_name(cf::Br::op_name(), |op, converted| branch(op, converted, ops::Br::op_name()))
        .with_for_name(cf::CondBr::op_name(), |op, converted| branch(op, converted, ops::CondBr::op_name()))
        .with(switch)
}

/// The branches of the two dialects have the same properties.
fn branch_state(op: Op<'_>, converted: &Converted<'_>, name: OpName) -> Option<OpState> {
    let mut state = counterpart(name, op, converted)?;
    op.properties().for_each(|(property, value)| _ = state.set_attribute(property, value.clone()));
    Some(state)
}

fn branch(op: Op<'_>, converted: &Converted<'_>, name: OpName) -> Option<Rewrite> {
    let state = branch_state(op, converted, name)?;
    Rewrite::replace(move |b| b.insert(state))
}

/// In `cf` the first of two cases for one value wins. LLVM allows only one.
fn switch(op: cf::Switch<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (mut state, mut seen) = (branch_state(*op, converted, ops::Switch::op_name())?, FxHashSet::default());
    let cases = op.values().zip(op.case_targets().zip(op.case_arguments()));
    let cases: Vec<_> = cases.filter(|(value, _)| seen.insert(value.clone())).collect();
    if cases.len() < op.case_targets().len() {
        let ty = converted.ty(op.flag().ty())?;
        let values = cases.iter().map(|(value, _)| Attribute::from_bits(ty, value.clone()));
        let values = DenseElements::new(Type::new(VectorType::new([cases.len() as u64], ty)), values).ok()?;
        let lists = || cases.iter().map(|(_, (_, passed))| passed.clone());
        state = OpState::new(ops::Switch::op_name());
        // Weights would be for the cases as they were.
        let mut attributes = op.discardable_attributes().clone();
        attributes.remove("branch_weights");
        state.set_attributes(attributes).set_attribute("case_values", Attribute::new(values));
        state.add_successors([op.default_target().id()].into_iter().chain(cases.iter().map(|(_, case)| case.0.id())));
        let operands = [op.flag()].into_iter().chain(op.default_arguments()).chain(lists().flatten());
        state.add_operands(operands.map(|value| converted.value(value)));
        state.set_operand_sizes(&[1, op.default_arguments().len(), lists().flatten().count()]);
        state.set_list_sizes(2, lists().map(|list| list.len()));
    }
    Rewrite::replace(move |b| b.insert(state))
}
