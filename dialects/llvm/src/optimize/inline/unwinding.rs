//! Inlining at an `llvm.invoke`.
//!
//! An exception that leaves the copy must go to the invoke's landing pad. So each call in the copy that may throw
//! becomes an invoke of that pad. The copy's own pads take on its clauses, since the unwinder stops only for what a pad
//! asks for. And a `resume` becomes a jump to just after the outer pad.

use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Attribute, BlockId, EditError, InsertPoint, Ir, Op, OpDef, OpId, OpState, Value, ValueId};
use isogloss_passes::InlinedCopy;

use crate::ops::{self, CallSiteOp, Invoke, LandingPad, assembly, build_constant, constant_of, first_instruction};
use crate::optimize::function_attributes::has_attribute;
use crate::optimize::intrinsics::IntrinsicCall;

fn landing_pad(invoke: Invoke<'_>) -> Option<LandingPad<'_>> {
    first_instruction(invoke.unwind_target())?.cast()
}

fn may_throw(call: Op<'_>) -> bool {
    let code = call.cast::<CallSiteOp>().and_then(|call| assembly(call.code()?));
    !has_attribute(call, "nounwind")
        && IntrinsicCall::name_of(call).is_none()
        && code.is_none_or(|code| code.flags().any(|flag| flag.as_str() == "unwind"))
}

pub(super) fn can_inline(invoke: Invoke<'_>, callee: CallableOp<'_>) -> bool {
    let Some(pad) = landing_pad(invoke) else { return false };
    let fits = |op: Op<'_>| match op.cast::<ops::Resume>() {
        Some(resume) => resume.exception().ty() == pad.result().ty(),
        // Only a call of this dialect that is directly in the body can become an invoke.
        None if op.is::<ops::Call>() => !may_throw(op) || !has_attribute(op, "convergent"),
        None => op.is::<Invoke>() || (op.name().dialect() == "llvm" && !op.has_regions() && !op.is::<CallOp>()),
    };
    // The pad's values get other names when its block is split.
    let is_of_pad = |value: Value<'_>| value.block().is_some_and(|block| block.id() == invoke.unwind_target().id());
    callee.is::<ops::Func>()
        && !invoke.operands().any(is_of_pad)
        && pad.clauses().all(|clause| constant_of(clause).is_some())
        && callee.children().all(fits)
}

pub(super) fn inline_invoke(ir: &mut Ir, copy: &mut InlinedCopy<'_>) -> Result<(), EditError> {
    let invoke: Invoke<'_> = ir.op(copy.call).cast().expect("the call is an invoke");
    let pad = landing_pad(invoke).expect("the invoke was found to have a landing pad").id();
    let (unwind_target, unwind_arguments) = (invoke.unwind_target().id(), invoke.unwind_arguments().ids());
    let (normal_target, normal_arguments) = (invoke.normal_target().id(), invoke.normal_arguments().ids());
    let returned = invoke.returned().map(|result| result.ty());

    let ops: Vec<OpId> = copy.blocks.iter().flat_map(|&block| ir.block(block).ops()).map(Op::id).collect();
    let mut handler = None;
    // From the bottom up, so that splitting a block moves only the ops up to the next call.
    for op in ops.into_iter().rev() {
        let view = ir.op(op);
        if view.is::<ops::Call>() && may_throw(view) {
            copy.blocks.push(make_invoke(ir, op, unwind_target, &unwind_arguments)?);
        } else if view.is::<LandingPad>() {
            inherit_clauses(ir, op, pad, copy.blocks[0]);
        } else if let Some(resume) = view.cast::<ops::Resume>() {
            let passed: Vec<ValueId> = unwind_arguments.iter().copied().chain([resume.exception().id()]).collect();
            let target = match handler {
                Some(block) => block,
                None => *handler.insert(split_after_pad(ir, pad)?),
            };
            ops::Br::build(&mut ir.builder_before(op), target, &passed);
            ir.erase_op(op)?;
        }
    }

    // The inliner goes on as for a plain call, which it then replaces.
    let name = ir.op(copy.callee).symbol_name().expect("the callee is a symbol").clone();
    let b = &mut ir.builder_before(copy.call);
    let call = ops::Call::direct(b, isogloss_ir::SymbolRef::new(name), &[], returned);
    ops::Br::build(b, normal_target, &normal_arguments);
    let results = ir.op(call).results().ids();
    ir.replace_op(std::mem::replace(&mut copy.call, call), &results)
}

/// Replaces `call` by an invoke that unwinds to `target`, and returns the new block that it goes on in.
fn make_invoke(ir: &mut Ir, call: OpId, target: BlockId, passed: &[ValueId]) -> Result<BlockId, EditError> {
    let next = ir.op(call).next().expect("a call is no terminator").id();
    let rest = ir.split_block(next);
    let view: ops::Call<'_> = ir.op(call).cast().expect("the op is a call");
    let mut state = OpState::new(Invoke::op_name());
    // What only a call can have is a hint, or a promise that may be forgotten. One weight counts calls.
    for (name, value) in view.explicit_properties() {
        if Invoke::op_name().property_slot(name.as_str()).is_some() && name.as_str() != "operandSegmentSizes" {
            state.set_property(name.as_str(), value.clone());
        }
    }
    let (inputs, bundled) = (view.callee_operands(), view.operands().slice(view.callee_operands().len()..));
    state.set_operand_sizes(&[inputs.len(), 0, passed.len(), bundled.len()]);
    state.add_operands(inputs.ids()).add_operands(passed.iter().copied()).add_operands(bundled.ids());
    state.add_results(view.result_types()).add_successors([rest, target]);
    state.set_attributes(view.discardable_attributes().clone());
    let invoke = ir.builder_before(call).insert(state);
    let results = ir.op(invoke).results().ids();
    ir.replace_op(call, &results)?;
    Ok(rest)
}

/// Appends the clauses of `outer` to those of `inner`. Their constants are built at the start of `entry`.
fn inherit_clauses(ir: &mut Ir, inner: OpId, outer: OpId, entry: BlockId) {
    let constants = |pad: OpId| ir.op(pad).operands().filter_map(|clause| Some((clause.ty(), constant_of(clause)?)));
    let own: Vec<_> = constants(inner).collect();
    let inherited: Vec<_> = constants(outer).filter(|clause| !own.contains(clause)).collect();
    let mut clauses = ir.op(inner).operands().ids();
    for (ty, constant) in inherited {
        clauses.push(build_constant(&mut ir.builder(InsertPoint::Start(entry)), ty, &constant));
    }
    ir.set_operands(inner, &clauses);
    if ir.op(outer).attribute("cleanup").is_some() {
        ir.set_attribute(inner, "cleanup", Attribute::UNIT);
    }
}

/// Moves all that follows `pad` into a new block, which takes the arguments of the old one and then the exception.
fn split_after_pad(ir: &mut Ir, pad: OpId) -> Result<BlockId, EditError> {
    let view = ir.op(pad);
    let block = view.block().expect("the pad is in a block");
    let entry = block.region().and_then(|region| region.entry()).expect("the block is in a region").id();
    let values: Vec<ValueId> = block.arguments().chain(view.results()).map(Into::into).collect();
    let before: Vec<Op<'_>> = block.ops().take_while(|&op| op != view).collect();
    let constants: Vec<OpId> = before.into_iter().filter(|op| op.has_trait::<ConstantLike>()).map(Op::id).collect();
    let (block, next, location) =
        (block.id(), view.next().expect("a pad is no terminator").id(), view.location().clone());
    // The pad's block will no longer dominate the uses of these.
    for constant in constants {
        ir.move_op(constant, InsertPoint::Start(entry))?;
    }
    let handler = ir.split_block(next);
    for &value in &values {
        let argument = ir.add_argument(handler, ir.value(value).ty(), location.clone());
        ir.replace_uses_if(value, argument, |used| used.op().block().is_none_or(|user| user.id() != block));
    }
    ops::Br::build(ir.builder(InsertPoint::End(block)).at(location), handler, &values);
    Ok(handler)
}
