//! Exception handling: landing pads, and the funclets of Windows and WebAssembly.

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::traits::{ConstantLike, Terminator};
use isogloss_ir::{Attribute, Block, Op, OpState, Parsed, Parser, Printer, Value, Verdict, ensure, op};

use super::control::check_lists;
use super::function::function_around;
use super::{Bitcast, BlockTag, Func, Invoke, NoneToken, Phi, Zero};
use crate::attributes::CONSTANT_EXPRESSION;
use crate::debug::is_debug_op;
use crate::types::{AnyValue, ArrayType, TokenType};

/// Receives the exception where an `llvm.invoke` unwinds to. A clause that is an array filters, and any other catches.
///
/// ```mlir
/// %0 = llvm.landingpad cleanup (catch %type_info : !llvm.ptr) : !llvm.struct<(ptr, i32)>
/// ```
#[op("llvm.landingpad", parse = parse_landing_pad, print = print_landing_pad, verify = verify_landing_pad)]
pub struct LandingPad {
    clauses: Vec<Operand<AnyValue>>,
    result: Output<AnyValue>,
    cleanup: Flag,
}

fn parse_landing_pad(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if p.eat("cleanup") {
        state.set_attribute("cleanup", Attribute::UNIT);
    }
    while p.eat("(") {
        // The keyword follows from the type.
        if !p.eat("catch") && !p.eat("filter") {
            return Err(p.expected("`catch` or `filter`"));
        }
        let clause = p.value_name()?;
        p.expect(":")?;
        let ty = p.ty()?;
        p.add_operands(state, &[clause], &[ty])?;
        p.expect(")")?;
    }
    p.attributes(state)?;
    p.expect(":")?;
    state.add_result(p.ty()?);
    Ok(())
}

fn print_landing_pad(pad: LandingPad<'_>, p: &mut Printer<'_>) {
    p.text(if pad.cleanup() { " cleanup" } else { "" });
    for clause in pad.clauses() {
        p.text(if clause.ty().is::<ArrayType>() { " (filter " } else { " (catch " });
        p.print(clause).text(" : ").print(clause.ty()).text(")");
    }
    p.attributes(*pad, &["cleanup"]).text(" : ").print(pad.result().ty());
}

fn verify_landing_pad(pad: LandingPad<'_>) -> Verdict {
    ensure!(pad, pad.cleanup() || !pad.clauses().is_empty(), "needs a clause or `cleanup`");
    let is_constant = |op: Op<'_>| {
        op.might_have_trait::<ConstantLike>() || op.is::<Bitcast>() || op.attribute(CONSTANT_EXPRESSION).is_some()
    };
    // A filter may be put together by any ops. The writer of LLVM IR tells whether they give a constant.
    for clause in pad.clauses().filter(|clause| !clause.ty().is::<ArrayType>()) {
        ensure!(pad, clause.defining_op().is_some_and(is_constant), "needs constant clauses");
    }
    check_personality(*pad)
}

fn check_personality(op: Op<'_>) -> Verdict {
    let has_one =
        |function: Func<'_>| function.attribute("personality").or(function.attribute("personality_value")).is_some();
    ensure!(op, function_around(op).is_none_or(has_one), "needs a function with a personality");
    Ok(())
}

/// The first op of `block` that is an instruction in LLVM IR, which is where a pad must stand.
pub(crate) fn first_instruction(block: Block<'_>) -> Option<Op<'_>> {
    let is_note = |op: Op<'_>| op.is::<Phi>() || op.is::<BlockTag>() || is_debug_op(op);
    let is_constant = |op: Op<'_>| op.has_trait::<ConstantLike>() || op.attribute(CONSTANT_EXPRESSION).is_some();
    block.ops().find(|&op| !is_note(op) && !is_constant(op) && !op.is::<UnrealizedConversionCast>())
}

/// Checks the place of a catchswitch, a catchpad or a cleanuppad.
fn check_pad(pad: Op<'_>) -> Verdict {
    let is_first = |block: Block<'_>| !block.is_entry() && first_instruction(block).map(Op::id) == Some(pad.id());
    ensure!(pad, pad.block().is_none_or(is_first), "must start a block, and not the first");
    let mut incoming = pad.block().into_iter().flat_map(Block::incoming);
    let is_unwound_to = incoming.all(|edge| {
        // An op that can unwind has that edge last. The other edges of a catchswitch lead to its catchpads.
        let from = edge.op();
        let is_last = edge.position() + 1 == from.successors().len();
        if from.is::<CatchSwitch>() {
            let is_unwinding = is_last && from.attribute("has_unwind").is_some();
            pad.is::<CatchPad>() != is_unwinding
        } else {
            !pad.is::<CatchPad>() && is_last && (from.is::<Invoke>() || from.is::<CleanupRet>())
        }
    });
    ensure!(pad, is_unwound_to, "must start a block that only unwinding leads to");
    check_personality(pad)
}

/// Checks the pad that a catchswitch or a cleanuppad stands within.
fn check_parent(pad: Op<'_>, parent: Value<'_>) -> Verdict {
    let fits = |op: Op<'_>| op.is::<NoneToken>() || op.is::<Zero>() || op.is::<CatchPad>() || op.is::<CleanupPad>();
    ensure!(pad, parent.defining_op().is_some_and(fits), "must stand within a catchpad, a cleanuppad or `none`");
    Ok(())
}

/// Checks the block that a funclet unwinds to, unless that is the caller.
fn check_unwinding(op: Op<'_>, target: Option<Block<'_>>) -> Verdict {
    let fits = |block| first_instruction(block).is_some_and(|op| op.is::<CatchSwitch>() || op.is::<CleanupPad>());
    ensure!(op, target.is_none_or(fits), "must unwind to a block that starts with a catchswitch or cleanuppad");
    Ok(())
}

/// Goes on unwinding with an exception that a landing pad received.
#[op(
    "llvm.resume",
    traits(Terminator),
    syntax = "$exception attr-dict `:` type($exception)",
    verify = |resume: Resume<'_>| check_personality(*resume)
)]
pub struct Resume {
    exception: Operand<AnyValue>,
}

/// Tries handlers in turn. With `has_unwind` the last target is where to go if none fits; else that is the caller.
#[op("llvm.catchswitch", traits(Terminator), verify = verify_catch_switch)]
pub struct CatchSwitch {
    parent_pad: Operand<TokenType>,
    #[operands(arguments)]
    targets: Vec<Successor>,
    #[sizes = "target_segments"]
    arguments: Vec<Vec<Operand<AnyValue>>>,
    token: Output<TokenType>,
    has_unwind: Flag,
}

fn verify_catch_switch(switch: CatchSwitch<'_>) -> Verdict {
    let handlers = switch.targets().len().saturating_sub(switch.has_unwind().into());
    ensure!(switch, handlers > 0, "needs a handler");
    let catches = |block| first_instruction(block).is_some_and(|op| op.is::<CatchPad>());
    ensure!(switch, switch.targets().take(handlers).all(catches), "needs each handler to start with a catchpad");
    check_unwinding(*switch, switch.targets().nth(handlers))?;
    check_lists(*switch, 1)?;
    check_parent(*switch, switch.parent_pad()).and_then(|()| check_pad(*switch))
}

/// Starts a handler of an `llvm.catchswitch`.
#[op("llvm.catchpad", verify = verify_catch_pad)]
pub struct CatchPad {
    parent_pad: Operand<TokenType>,
    arguments: Vec<Operand<AnyValue>>,
    token: Output<TokenType>,
}

fn verify_catch_pad(pad: CatchPad<'_>) -> Verdict {
    ensure!(pad, pad.parent_pad().defined_by::<CatchSwitch>().is_some(), "must stand within a catchswitch");
    check_pad(*pad)
}

/// Starts code that runs while an exception passes.
#[op("llvm.cleanuppad", verify = verify_cleanup_pad)]
pub struct CleanupPad {
    parent_pad: Operand<TokenType>,
    arguments: Vec<Operand<AnyValue>>,
    token: Output<TokenType>,
}

fn verify_cleanup_pad(pad: CleanupPad<'_>) -> Verdict {
    check_parent(*pad, pad.parent_pad()).and_then(|()| check_pad(*pad))
}

/// Ends a handler and its exception.
#[op("llvm.catchret", traits(Terminator), verify = verify_catch_return)]
pub struct CatchRet {
    pad: Operand<TokenType>,
    #[operands(arguments)]
    target: Successor,
    arguments: Vec<Operand<AnyValue>>,
}

fn verify_catch_return(op: CatchRet<'_>) -> Verdict {
    ensure!(op, op.pad().defined_by::<CatchPad>().is_some(), "must return from a catchpad");
    Ok(())
}

/// Ends a cleanup, and unwinds to its target, or without one to the caller.
#[op("llvm.cleanupret", traits(Terminator), verify = verify_cleanup_return)]
pub struct CleanupRet {
    pad: Operand<TokenType>,
    #[operands(arguments)]
    targets: Vec<Successor>,
    #[sizes = "target_segments"]
    arguments: Vec<Vec<Operand<AnyValue>>>,
}

fn verify_cleanup_return(op: CleanupRet<'_>) -> Verdict {
    ensure!(op, op.targets().len() <= 1, "has at most one target");
    ensure!(op, op.pad().defined_by::<CleanupPad>().is_some(), "must return from a cleanuppad");
    check_unwinding(*op, op.targets().next()).and_then(|()| check_lists(*op, 1))
}
