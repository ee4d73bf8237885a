//! Lowering `func` and `cf`.

use isogloss_cf::ops as cf;
use isogloss_func::ops as func;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::symbols::Visibility;
use isogloss_ir::types::VectorType;
use isogloss_ir::{
    Attribute, BlockPoint, Builder, InsertPoint, Ir, Op, OpDef, OpId, OpName, OpState, SymbolRef, Text, Type, ValueId,
};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::FxHashSet;

use super::counterpart;
use crate::attributes::{Linkage, UnnamedAddress};
use crate::ops;
use crate::types::{ArrayType, FunctionType, StructType, pointer, void};

pub(super) fn patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion
        .with(function)
        .with(ret)
        .with(address)
        .with_for_name(func::Call::op_name(), call)
        .with_for_name(func::CallIndirect::op_name(), call)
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
        let values = DenseElements::new(VectorType::new([cases.len() as u64], ty).into(), values).ok()?;
        let lists = || cases.iter().map(|(_, (_, passed))| passed.clone());
        state = OpState::new(ops::Switch::op_name());
        state.set_attributes(op.discardable_attributes().clone()).set_attribute("case_values", values);
        state.add_successors([op.default_target().id()].into_iter().chain(cases.iter().map(|(_, case)| case.0.id())));
        let operands = [op.flag()].into_iter().chain(op.default_arguments()).chain(lists().flatten());
        state.add_operands(operands.map(|value| converted.value(value)));
        state.set_operand_sizes(&[1, op.default_arguments().len(), lists().flatten().count()]);
        state.set_list_sizes(2, lists().map(|list| list.len()));
    }
    Rewrite::replace(move |b| b.insert(state))
}

/// The one type for any number of results, or `None` for no result.
fn packed_type(types: &[Type]) -> Option<Type> {
    if types.len() > 1 { Some(StructType::new(types.iter().copied()).into()) } else { types.first().copied() }
}

/// Gives `state` what a function or call of either dialect can have.
fn copy_shared(op: Op<'_>, results: usize, state: &mut OpState) {
    let shared = [ARGUMENT_ATTRIBUTES, "no_inline", "callee", "sym_name", "sym_visibility"];
    for name in shared.into_iter().chain((results == 1).then_some(RESULT_ATTRIBUTES)) {
        op.attribute(name).into_iter().for_each(|value| _ = state.set_attribute(name, value.clone()));
    }
    state.set_attributes(op.discardable_attributes().clone());
}

fn function(op: func::Func<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (signature, body) = (op.function_type(), op.body().id());
    let (inputs, results) = (converted.types(signature.inputs())?, converted.types(signature.results())?);
    let is_local = op.visibility() == Visibility::Private && !op.body().is_empty();
    let mut state = OpState::new(ops::Func::op_name());
    state.set_attribute(
        "function_type",
        Type::new(FunctionType::new(packed_type(&results).unwrap_or(void()), inputs, false)),
    );
    state.set_attribute("linkage", if is_local { Linkage::Internal } else { Linkage::External });
    copy_shared(*op, results.len(), state.set_attribute("unnamed_addr", UnnamedAddress::None).add_empty_regions(1));
    Rewrite::try_replace(move |b| {
        let function = b.insert(state);
        let end = BlockPoint::End(b.op(function).region(0).id());
        b.move_blocks(body, end).map(|()| function)
    })
}

fn ret(op: func::Return<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (values, types) = (converted.values(op.values()), converted.types(op.values().types())?);
    Rewrite::replace(move |b| {
        let value = match packed_type(&types) {
            Some(ty) if values.len() > 1 => {
                let empty = ops::Poison::build(b, ty);
                Some(
                    (0..)
                        .zip(values)
                        .fold(empty, |all, (at, value)| ops::InsertValue::build(b, all, value, vec![at as i64])),
                )
            }
            _ => values.first().copied(),
        };
        ops::Return::build(b, value)
    })
}

fn call(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let results = converted.types(op.results().types())?;
    let mut state = OpState::new(ops::Call::op_name());
    state.add_operands(converted.values(op.operands())).add_results(packed_type(&results));
    state.set_attribute("op_bundle_sizes", isogloss_ir::attributes::DenseArray::from_iter([0i32; 0]));
    copy_shared(op, results.len(), state.set_operand_sizes(&[op.operands().len(), 0]));
    Rewrite::replace(move |b| {
        let call = b.insert(state);
        match b.op(call).results().ids()[..] {
            [all] if results.len() > 1 => {
                (0..results.len() as i64).map(|at| ops::ExtractValue::build(b, all, vec![at])).collect()
            }
            ref values => values.to_vec(),
        }
    })
}

fn address(op: func::Constant<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    let symbol = op.value().clone();
    Rewrite::replace(move |b| ops::AddressOf::build(b, symbol, pointer(0)))
}

/// Turns each `cf.assert` of the module's functions into a branch to a block that writes its message and traps.
pub(super) fn expand_assertions(ir: &mut Ir, are_located: bool) {
    let in_functions = ir.root().children().filter(|op| op.is::<CallableOp>()).flat_map(Op::children);
    let assertions: Vec<OpId> = in_functions.filter(|op| op.is::<cf::Assert>()).map(Op::id).collect();
    if assertions.is_empty() {
        return;
    }
    let taken: FxHashSet<Text> = ir.root().children().filter_map(Op::symbol_name).cloned().collect();
    if !taken.contains(&Text::from("write")) {
        let signature = FunctionType::new(Type::i64(), vec![Type::i32(), pointer(0), Type::i64()], false);
        ops::Func::declare(&mut ir.builder_at_end(), "write", signature);
    }
    let names = (0..).map(|number| Text::from(format!("assertion.{number}"))).filter(|name| !taken.contains(name));
    // From the back, so that no op is moved by more than one split.
    assertions
        .into_iter()
        .rev()
        .zip(names)
        .for_each(|(assertion, name)| expand_assertion(ir, assertion, name, are_located));
}

fn expand_assertion(ir: &mut Ir, assertion: OpId, name: Text, is_located: bool) {
    let op = ir.op(assertion);
    let (Some(view), Some(block)) = (op.cast::<cf::Assert>(), op.block()) else { return };
    let (condition, location, block) = (view.condition().id(), op.location().clone(), block.id());
    let place = location.position().filter(|_| is_located).map(|at| format!("{at}: error: ")).unwrap_or_default();
    let message = [place.as_bytes(), view.message().as_bytes(), b"\n"].concat();
    let length = message.len() as i64;
    let ty = ArrayType::new(length as u64, Type::i8());
    let global = ops::Global::build(ir.builder_at_end().at(location.clone()), &name, ty, Linkage::Private);
    ops::Global::set_value(ir, global, Some(Text::from(message).into()));
    ops::Global::set_is_constant(ir, global, true);
    ops::Global::set_unnamed_addr(ir, global, Some(UnnamedAddress::Global));

    let rest = ir.split_block(assertion);
    ir.erase_op(assertion).expect("an assertion has no results");
    let failure = ir.create_block(BlockPoint::After(block), []);
    let mut b = ir.builder(InsertPoint::End(block));
    ops::CondBr::build(b.at(location), condition, rest, &[], failure, &[]);
    let b: &mut Builder<'_> = b.move_to(InsertPoint::End(failure));
    let standard_error = ops::Constant::build(b, 2, Type::i32());
    let arguments: [ValueId; 3] = [
        standard_error,
        ops::AddressOf::build(b, SymbolRef::new(name), pointer(0)),
        ops::Constant::build(b, length, Type::i64()),
    ];
    ops::Call::direct(b, "write", &arguments, Some(Type::i64()));
    ops::CallIntrinsic::build(b, "llvm.trap", &[], &[], None);
    ops::Unreachable::build(b);
}
