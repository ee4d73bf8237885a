//! `--loop-invariant-code-motion`: moving ops out of the loops in which they always give the same result.
//!
//! Structured loops and the natural loops of a control-flow graph form one tree. The ops are visited with definitions before
//! their uses, and each moves once, straight out of the outermost loop that defines none of its operands. Finding that loop
//! takes logarithmic time, so the pass is near linear however deep the loops are.
//!
//! A moved op may run where it did not before. So it must have no effect and be defined for all operands that it can get. A
//! load may trap, so it moves only if it was sure to run anyway, and nothing in the loop may write what it reads.

mod interfaces;
mod tree;
mod writes;

pub use interfaces::{Speculatable, SpeculatableOp};
use isogloss_ir::traits::{NoEffects, Pure, Terminator};
use isogloss_ir::{InsertPoint, Ir, Op, Verdict};
use tree::{LoopTree, Member, Scope};
use writes::Writes;

use crate::memory::{Access, Environment, MemoryAccessOp};
use crate::{Run, pass};

pass! {
    /// Moves the ops that give the same result in each turn of a loop to before that loop.
    ///
    /// It takes the ops that are `LoopLike`, and the natural loops that branches form.
    pub struct LoopInvariantCodeMotion("loop-invariant-code-motion", Bodies, |_, run| hoist_invariants(run));
    statistics {
        /// Ops moved out of loops.
        HOISTED = "num-hoisted",
    }
    reads_environment = true;
    replaces_values = true;
}

fn hoist_invariants(run: &mut Run<'_>) -> Verdict {
    let environment = run.environment();
    let (mut tree, members) = LoopTree::new(run.root(), |op| always_completes(op, &environment));
    // Most loops have no load that could move, so the writes are not gathered before one turns up.
    let mut writes = None;
    let mut hoisted = 0;
    for member in &members {
        let Some(mut left) = outermost_loop_to_leave(run, &tree, member, &environment) else { continue };
        if is_load(run.op(member.op), &environment) {
            let writes = writes.get_or_insert_with(|| Writes::new(run, &tree, &members, &environment));
            let Some(unwritten) = writes.outermost_without_write(run.op(member.op), member.scope, left, &tree) else {
                continue;
            };
            left = unwritten;
        }
        let point = tree.point_before(run, left);
        run.move_op(member.op, InsertPoint::Before(point))?;
        hoisted += 1;
    }
    run.count(LoopInvariantCodeMotion::HOISTED, hoisted);
    Ok(())
}

/// The outermost loop that `member` may leave, as far as its operands and its need to run are concerned.
fn outermost_loop_to_leave(ir: &Ir, tree: &LoopTree, member: &Member, environment: &Environment) -> Option<Scope> {
    let op = ir.op(member.op);
    // An op without results is there for its place, as a note for a debugger is.
    if op.results().is_empty() || op.has_regions() || op.has_trait::<Terminator>() {
        return None;
    }
    let is_speculatable = || op.cast::<SpeculatableOp>().is_some_and(|op| op.is_speculatable());
    let least_depth = if op.has_trait::<Pure>() || (op.has_trait::<NoEffects>() && is_speculatable()) {
        0
    } else if is_load(op, environment) {
        if is_speculatable() { 0 } else { member.sure_from? }
    } else {
        return None;
    };
    let mut outermost = tree.outermost_loop(member.scope, |scope| tree.depth(scope) >= least_depth)?;
    for operand in op.operands() {
        let home = tree.scope_of(operand)?;
        if tree.contains(outermost, home) {
            outermost = tree.outermost_loop(member.scope, |scope| !tree.contains(scope, home))?;
        }
    }
    Some(outermost)
}

/// Whether `op` is a load that is neither volatile nor atomic.
fn is_load(op: Op<'_>, environment: &Environment) -> bool {
    matches!(op.cast::<MemoryAccessOp>().and_then(|op| op.access(environment)), Some(Access::Load(_)))
}

/// Whether the op after `op` runs whenever `op` does, in a program whose behaviour is defined. A call may unwind or never
/// return, and an assertion may fail.
fn always_completes(op: Op<'_>, environment: &Environment) -> bool {
    let is_plain_access = || op.cast::<MemoryAccessOp>().is_some_and(|op| op.access(environment).is_some());
    !op.has_regions() && (op.has_trait::<Pure>() || op.has_trait::<NoEffects>() || is_plain_access())
}
