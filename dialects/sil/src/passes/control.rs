//! Branches, calls and traps.

use isogloss_arith::ops as arith;
use isogloss_cf::ops as cf;
use isogloss_func::ops as func;
use isogloss_ir::{Block, BlockPoint, Builder, InsertPoint, OpDef, SymbolRef, Text, Type, ValueId, Values};
use isogloss_passes::rewrite::Rewrite;

use super::function::{Instruction, Matched, Pattern};
use super::{Lowered, refuse};
use crate::ops;
use crate::types::{Convention, Slot};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        (ops::Apply::op_name(), call),
        (ops::Br::op_name(), branch),
        (ops::CondBr::op_name(), conditional_branch),
        (ops::CondFail::op_name(), conditional_failure),
        (ops::FunctionRef::op_name(), function_reference),
        (ops::Return::op_name(), function_return),
        (ops::Unreachable::op_name(), unreachable),
    ]
}

pub(super) fn trap(b: &mut Builder<'_>, message: &str) {
    let never = arith::Constant::bool(b, false);
    cf::Assert::build(b, never, Text::from(message));
}

/// Ends the block with a trap. `cf` has no terminator that goes nowhere, so an empty loop follows.
pub(super) fn unreachable(_: Instruction<'_>) -> Matched {
    Ok(Rewrite::replace(|b| {
        trap(b, "unreachable code was reached");
        let end = b.create_block(BlockPoint::After(b.current_block()), []);
        cf::Br::build(b, end, &[]);
        cf::Br::build(b.move_to(InsertPoint::End(end)), end, &[])
    }))
}

/// The words that a branch passes to `target`, whose arguments the conversion has already lowered.
fn passed(it: Instruction<'_>, arguments: Values<'_>, target: Block<'_>) -> Lowered<Vec<ValueId>> {
    let words = it.converted.values(arguments);
    check_edge(it, words.iter().map(|&word| it.op.ir().value(word).ty()), target)?;
    Ok(words)
}

/// Checks that `target` takes words of these types. The verifier has seen to that, unless it did not know a type.
pub(super) fn check_edge(it: Instruction<'_>, words: impl Iterator<Item = Type>, target: Block<'_>) -> Lowered {
    if !words.eq(target.arguments().types()) {
        let position = it.op.successors().position(|successor| successor == target).unwrap_or_default();
        refuse!("it passes other values than successor #{position} takes");
    }
    Ok(())
}

fn branch(it: Instruction<'_>) -> Matched {
    let op: ops::Br<'_> = it.view();
    let target = op.target().id();
    let words = passed(it, op.arguments(), op.target())?;
    Ok(Rewrite::replace(move |b| cf::Br::build(b, target, &words)))
}

fn conditional_branch(it: Instruction<'_>) -> Matched {
    let op: ops::CondBr<'_> = it.view();
    let condition = it.words(op.condition(), Type::i1())?[0];
    let (then_target, else_target) = (op.then_target().id(), op.else_target().id());
    let then_words = passed(it, op.then_arguments(), op.then_target())?;
    let else_words = passed(it, op.else_arguments(), op.else_target())?;
    Ok(Rewrite::replace(move |b| cf::CondBr::build(b, condition, then_target, &then_words, else_target, &else_words)))
}

fn conditional_failure(it: Instruction<'_>) -> Matched {
    let op: ops::CondFail<'_> = it.view();
    let fails = it.words(op.condition(), Type::i1())?[0];
    let message = op.message().cloned().unwrap_or_else(|| "a check failed".into());
    Ok(Rewrite::replace(move |b| {
        let all = arith::Constant::bool(b, true);
        let holds = arith::XOrI::build(b, fails, all);
        cf::Assert::build(b, holds, message)
    }))
}

fn function_return(it: Instruction<'_>) -> Matched {
    let words = it.words(it.op.operand(0), it.function.return_type)?;
    Ok(Rewrite::replace(move |b| func::Return::build(b, &words)))
}

/// A function as a value has no words.
fn function_reference(it: Instruction<'_>) -> Matched {
    let op: ops::FunctionRef<'_> = it.view();
    if it.function.module.deallocators.contains_key(op.function().root()) {
        refuse!("only the last release can call a deallocator");
    }
    Ok(Rewrite::replace(|_| []))
}

fn call(it: Instruction<'_>) -> Matched {
    let op: ops::Apply<'_> = it.view();
    let Some(name) = it.function.callees.get(&op.id()) else {
        refuse!("there is no lowering for a call of anything but a `function_ref`")
    };
    let callee = SymbolRef::new(name);
    let declared = it.function.module.signatures.get(name).copied();
    let Some(signature) = declared.filter(|signature| signature.arguments().count() == op.arguments().len()) else {
        refuse!("it does not fit the function {callee}")
    };
    let results: Vec<Type> = it.layouts().signature(signature)?.results().collect();
    let arguments = it.all_words(op.arguments(), signature.arguments().map(Slot::value_type))?;
    // The callee takes the value out of the memory that it is given as `@in`.
    let mut emptied = Vec::new();
    for (argument, parameter) in op.arguments().zip(signature.arguments()) {
        if parameter.convention() == Convention::In {
            emptied.push(it.place(argument)?);
        }
    }
    Ok(Rewrite::replace(move |b| {
        let call = func::Call::build(b, callee, &arguments, &results);
        for place in emptied {
            place.clear(b);
        }
        call
    }))
}
