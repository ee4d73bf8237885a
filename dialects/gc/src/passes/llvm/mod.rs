//! Raising Julia's LLVM IR to the `gc` dialect, and lowering that dialect to `llvm`.

mod conventions;
mod frames;
mod globals;
mod guard;
mod intrinsics;
mod lower;
mod raise;
mod runtime;
mod values;

pub(crate) use conventions::*;
pub use frames::LowerFrames;
use isogloss_ir::{Op, OpDef, OpName, OpState, Registry};
use isogloss_llvm::ops as llvm;
use isogloss_passes::conversion::{Converted, Lowering};
use isogloss_passes::rewrite::Rewrite;
pub use lower::ConvertGcToLlvm;
pub use raise::ConvertLlvmToGc;

use crate::ops;

/// The property in which a `gc` op keeps the properties of its `llvm` op that it does not have itself.
const LOWERING: &str = "lowering";

pub(crate) fn register(registry: &mut Registry) {
    conventions::register_types(registry);
    registry.provide(lower::POINTERS).provide(Lowering::new().with_final_pass(guard::FinishLowering));
}

/// A `gc` op and an `llvm` op that have the same operands and results, so that one converts to the other by its name.
struct Counterparts {
    gc: OpName,
    llvm: OpName,
}

fn counterparts() -> [Counterparts; 5] {
    [
        Counterparts { gc: ops::Cast::op_name(), llvm: llvm::AddrSpaceCast::op_name() },
        Counterparts { gc: ops::IntToPtr::op_name(), llvm: llvm::IntToPtr::op_name() },
        Counterparts { gc: ops::Load::op_name(), llvm: llvm::Load::op_name() },
        Counterparts { gc: ops::Store::op_name(), llvm: llvm::Store::op_name() },
        Counterparts { gc: ops::Return::op_name(), llvm: llvm::Return::op_name() },
    ]
}

/// `state` with the converted operands and results of `op`.
fn with_values(mut state: OpState, op: Op<'_>, converted: &Converted<'_>) -> Option<OpState> {
    state.add_operands(converted.values(op.operands())).add_results(converted.types(op.results().types())?);
    Some(state)
}

fn replace_by(state: OpState) -> Option<Rewrite> {
    Rewrite::replace(move |b| b.insert(state))
}
