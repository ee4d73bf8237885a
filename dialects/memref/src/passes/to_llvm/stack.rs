//! Keeping the stack from growing with each iteration of a loop.
//!
//! The buffer of a `memref.alloca` in a structured loop lives for one iteration, but an `llvm.alloca` lives until its
//! function returns. So before loops become branches, each such buffer of a fixed size moves to the start of its
//! function, where one buffer serves all iterations. After `--lower-to-llvm` those run one after the other.

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::{IsolatedFromAbove, Terminator};
use isogloss_ir::types::MemRefType;
use isogloss_ir::{BlockId, InsertPoint, Op, OpId, Value, Verdict};
use isogloss_passes::LoopLikeOp;
use isogloss_passes::{Run, pass};
use rustc_hash::FxHashSet;

use crate::ops::{Alloca, AllocaScope, Store};

pass! {
    /// Moves each `memref.alloca` of a fixed size from a structured loop to the start of its function, where all
    /// iterations share it. The iterations must not run in parallel afterwards.
    pub struct HoistLoopAllocas("hoist-loop-allocas", Anchor, |_, run| hoist(run));
}

fn hoist(run: &mut Run<'_>) -> Verdict {
    let allocas = run.root().walk().filter_map(Op::cast::<Alloca>);
    let moves: Vec<(OpId, BlockId)> = allocas.filter_map(|alloca| Some((alloca.id(), destination(alloca)?))).collect();
    for (alloca, entry) in moves {
        run.move_op(alloca, InsertPoint::Start(entry))?;
    }
    Ok(())
}

/// The entry block that `alloca` is to move to.
fn destination(alloca: Alloca<'_>) -> Option<BlockId> {
    let mut is_in_loop = false;
    for outer in alloca.ancestors() {
        if let Some(function) = outer.cast::<CallableOp>() {
            let moves = is_in_loop && alloca.operands().is_empty() && !may_be_kept(alloca.memref());
            return Some(function.callable_region().filter(|_| moves)?.entry()?.id());
        }
        if outer.is::<AllocaScope>() || outer.has_trait::<IsolatedFromAbove>() {
            return None;
        }
        is_in_loop |= outer.is::<LoopLikeOp>();
    }
    None
}

/// Whether `memref` or a view of it may still be in use when the op that made it runs again: that is, whether one is
/// stored, or passed to a block or a region.
pub(super) fn may_be_kept(memref: Value<'_>) -> bool {
    let mut pending = vec![memref];
    let mut seen = FxHashSet::default();
    while let Some(view) = pending.pop() {
        for used in view.uses() {
            let user = used.op();
            if user.might_have_trait::<Terminator>()
                || user.has_regions()
                || (user.is::<Store>() && used.position() == 0)
            {
                return true;
            }
            if seen.insert(user.id()) {
                pending.extend(user.results().filter(|result| result.ty().is::<MemRefType>()));
            }
        }
    }
    false
}
