//! Exception handling: landing pads, and the funclets of Windows and WebAssembly.

use isogloss_ir::traits::{ConstantLike, Terminator};
use isogloss_ir::{Op, Verdict, ensure, op};

use super::control::check_lists;
use super::{BlockTag, Func, Phi};
use crate::types::{AnyValue, TokenType};

/// Receives the exception where an `llvm.invoke` unwinds to. A clause that is an array filters, and any other catches.
#[op("llvm.landingpad", verify = verify_landing_pad)]
pub struct LandingPad {
    clauses: Vec<Operand<AnyValue>>,
    result: Output<AnyValue>,
    cleanup: Flag,
}

fn verify_landing_pad(pad: LandingPad<'_>) -> Verdict {
    ensure!(pad, pad.cleanup() || !pad.clauses().is_empty(), "needs a clause or `cleanup`");
    let is_constant = |op: Op<'_>| op.might_have_trait::<ConstantLike>() || op.name() == "llvm.bitcast";
    ensure!(pad, pad.clauses().all(|clause| clause.defining_op().is_some_and(is_constant)), "needs constant clauses");
    check_personality(*pad)
}

fn check_personality(op: Op<'_>) -> Verdict {
    let function = op.parent().filter(|parent| parent.is::<Func>());
    let has_one =
        |function: Op<'_>| function.attribute("personality").or(function.attribute("personality_value")).is_some();
    ensure!(op, function.is_none_or(has_one), "needs a function with a personality");
    Ok(())
}

/// Whether `op` is no instruction in LLVM IR, so that it may stand before a pad.
pub(super) fn is_preamble(op: Op<'_>) -> bool {
    op.is::<Phi>() || op.is::<BlockTag>() || op.is::<super::DebugTag>() || op.has_trait::<ConstantLike>()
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
    ensure!(switch, switch.targets().len() > usize::from(switch.has_unwind()), "needs a handler");
    check_lists(*switch, 1, 0).and_then(|()| check_personality(*switch))
}

/// Starts a handler of an `llvm.catchswitch`.
#[op("llvm.catchpad", verify = |pad: CatchPad<'_>| check_personality(*pad))]
pub struct CatchPad {
    parent_pad: Operand<TokenType>,
    arguments: Vec<Operand<AnyValue>>,
    token: Output<TokenType>,
}

/// Starts code that runs while an exception passes.
#[op("llvm.cleanuppad", verify = |pad: CleanupPad<'_>| check_personality(*pad))]
pub struct CleanupPad {
    parent_pad: Operand<TokenType>,
    arguments: Vec<Operand<AnyValue>>,
    token: Output<TokenType>,
}

/// Ends a handler and its exception.
#[op("llvm.catchret", traits(Terminator))]
pub struct CatchRet {
    pad: Operand<TokenType>,
    #[operands(arguments)]
    target: Successor,
    arguments: Vec<Operand<AnyValue>>,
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
    check_lists(*op, 1, 0)
}
