//! Raising Julia's LLVM IR to the `gc` dialect, and lowering that dialect to `llvm`.
//!
//! ```
//! use isogloss_gc::passes::ConvertLlvmToGc;
//! use isogloss_ir::{Context, Source};
//! use isogloss_passes::Pipeline;
//!
//! let context = Context::new().with::<isogloss_llvm::LlvmDialect>()?.with::<isogloss_gc::GcDialect>()?;
//! let text = "define ptr addrspace(11) @f(ptr addrspace(11) %inner) { ret ptr addrspace(11) %inner }";
//! let mut ir = isogloss_llvm::read(&context, &Source::new("f.ll", text))?.into_ir();
//! let errors = Pipeline::new().with(ConvertLlvmToGc::default().strong(true)).run(&mut ir).unwrap_err();
//! assert!(errors.to_string().contains("the returned value `%inner` is a derived pointer"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod lower;
mod raise;

use isogloss_ir::{Op, OpDef, OpName, OpState};
use isogloss_llvm::ops as llvm;
use isogloss_passes::conversion::Converted;
use isogloss_passes::rewrite::Rewrite;
pub use lower::ConvertGcToLlvm;
pub(crate) use lower::POINTERS;
pub use raise::ConvertLlvmToGc;

use crate::ops;

/// The property in which a `gc` op keeps the properties of its `llvm` op that it does not have itself.
const LOWERING: &str = "lowering";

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
