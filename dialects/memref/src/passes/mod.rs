//! The passes that expand and lower the dialect. This module also registers what the generic passes need of it.

mod expand;
mod fold;
mod memory;
mod metadata;
mod patterns;
#[cfg(feature = "to-llvm")]
mod to_llvm;

pub use expand::{ExpandRealloc, MemRefExpand};
use isogloss_arith::ops::Constant;
use isogloss_ir::{Op, OpId, Registry, Verdict};
use isogloss_passes::Run;
use isogloss_passes::rewrite::{ConstantMaker, Rewrite};
pub use memory::{constant_address, constant_element};
pub use metadata::ExpandStridedMetadata;
#[cfg(feature = "to-llvm")]
pub use to_llvm::{FinalizeMemRefToLlvm, HoistLoopAllocas};

pub(crate) fn register(registry: &mut Registry) {
    fold::register(registry);
    memory::register(registry);
    registry.provide(patterns::canonical());
    registry.provide(ConstantMaker::new(|builder, value, ty| {
        let is_number = ty.is_signless_integer() || ty.is_index() || ty.is_float();
        (is_number && value.ty() == Some(ty)).then(|| Constant::build(builder, value.clone()))
    }));
    #[cfg(feature = "to-llvm")]
    to_llvm::register(registry);
}

/// Applies `pattern` once to each op of the dialect in the root of `run`, in the order of the text.
fn rewrite_each(run: &mut Run<'_>, pattern: impl Fn(Op<'_>) -> Option<Rewrite>) -> Verdict {
    let ops: Vec<OpId> = run.root().walk().filter(|op| op.name().dialect() == "memref").map(Op::id).collect();
    for op in ops {
        if let Some(rewrite) = pattern(run.op(op)) {
            rewrite.apply(run, op)?;
        }
    }
    Ok(())
}
