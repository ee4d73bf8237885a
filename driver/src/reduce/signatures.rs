//! The edits of the arguments of blocks, and of the arguments and results of functions.

use isogloss_ir::interfaces::{BranchOp, CallOp, CallableOp, Callee};
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::traits::ReturnLike;
use isogloss_ir::types::FunctionType;
use isogloss_ir::{Definition, Identifier, Ir, Location, Op, OpId, Type, ValueId};

use super::edits::erase_operand;
use super::values::regions_around;

/// The property of a function that holds its type, if that is the builtin one, and the type.
fn signature(op: Op<'_>) -> Option<(Identifier, &'static FunctionType)> {
    op.cast::<CallableOp>()?;
    op.properties().find_map(|(name, value)| Some((name, value.as_type()?.get::<FunctionType>()?)))
}

pub(super) fn function_type(op: Op<'_>) -> Option<&'static FunctionType> {
    signature(op).map(|(_, ty)| ty)
}

/// Lets `edit` change the argument types and the result types of `function`.
fn edit_signature(ir: &mut Ir, function: OpId, edit: impl FnOnce(&mut Vec<Type>, &mut Vec<Type>)) -> Option<()> {
    let (property, old) = signature(ir.op(function))?;
    let (mut inputs, mut results): (Vec<_>, Vec<_>) = (old.inputs().collect(), old.results().collect());
    edit(&mut inputs, &mut results);
    for (attributes, has_changed) in [
        (ARGUMENT_ATTRIBUTES, inputs.len() != old.inputs().len()),
        (RESULT_ATTRIBUTES, results.len() != old.results().len()),
    ] {
        if has_changed {
            ir.remove_attribute(function, attributes);
        }
    }
    ir.set_attribute(function, property, Type::try_new(FunctionType::new(inputs, results)).ok()?);
    Some(())
}

/// Adds an argument of type `ty` to the function around `place`, or to the outermost unregistered op around it.
pub(super) fn add_argument(ir: &mut Ir, place: OpId, ty: Type) -> Option<ValueId> {
    let may_take_more = |owner: Op<'_>| function_type(owner).is_some() || !owner.name().is_registered();
    let region = regions_around(ir.op(place)).filter(|region| may_take_more(region.parent())).last()?;
    let (owner, entry) = (region.parent().id(), region.entry()?.id());
    edit_signature(ir, owner, |inputs, _| inputs.push(ty));
    Some(ir.add_argument(entry, ty, Location::UNKNOWN))
}

pub(super) fn erase_result(ir: &mut Ir, function: OpId, position: usize) -> Option<()> {
    function_type(ir.op(function))?.results().get(position)?;
    let returns: Vec<_> = ir.op(function).children().filter(|op| op.has_trait::<ReturnLike>()).map(Op::id).collect();
    for op in returns {
        erase_operand(ir, op, position);
    }
    edit_signature(ir, function, |_, results| _ = results.remove(position))
}

/// Erases an unused argument, and what each branch or call passes to it.
pub(super) fn erase_argument(ir: &mut Ir, argument: ValueId) -> Option<()> {
    let Definition::Argument(block, position) = ir.value(argument).definition() else { return None };
    // An op may pass its own operands, or produce arguments, before those that are handed on. So these count from the end.
    let from_end = block.arguments().len() - position;
    let function = block.parent().filter(|&owner| block.is_entry() && function_type(owner).is_some());
    let calls = function.map(calls_of).unwrap_or_default();
    let edges: Vec<_> = block.incoming().map(|edge| (edge.op().id(), edge.position())).collect();
    let (block, function) = (block.id(), function.map(Op::id));

    ir.erase_arguments(block, |other| other.id() == argument).ok()?;
    for (branch, successor) in edges {
        let Some(view) = ir.op(branch).cast::<BranchOp>() else { continue };
        let mut passed = view.forwarded(successor).ids();
        passed.remove(passed.len().checked_sub(from_end)?);
        ir.set_forwarded(branch, successor, &passed);
    }
    for call in calls {
        erase_operand(ir, call, ir.op(call).operands().len().checked_sub(from_end)?);
    }
    function_type(ir.op(function?))?.inputs().get(position)?;
    edit_signature(ir, function?, |inputs, _| _ = inputs.remove(position))
}

/// The calls of `function` in its symbol table.
fn calls_of(function: Op<'_>) -> Vec<OpId> {
    let is_callee = |callee| matches!(callee, Callee::Symbol(symbol) if symbol.is_flat() && Some(symbol.root()) == function.symbol_name());
    let ops = function.parent().into_iter().flat_map(Op::walk);
    ops.filter(|op| op.cast::<CallOp>().is_some_and(|call| is_callee(call.target()))).map(Op::id).collect()
}
