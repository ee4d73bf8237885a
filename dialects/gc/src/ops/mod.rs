//! The ops of the `gc` dialect.
//!
//! An op that was raised from an LLVM instruction keeps, in its property `lowering`, those properties of the
//! instruction that it has no use for. Lowering puts them back.

mod frames;
mod heap;
mod instructions;
mod storage;
mod values;

pub use frames::*;
pub use heap::*;
pub use instructions::*;
use isogloss_ir::Registry;
use isogloss_ir::interfaces::{Effect, EffectKind};
pub use storage::*;
pub use values::*;

pub(crate) fn register(registry: &mut Registry) {
    macro_rules! each {
        ($($op:ident)*) => { $(registry.op::<$op>();)* };
    }
    each! {
        AtomicRmw Call Cast CmpXchg IntToPtr Load Offset PtrToInt Return Store
        Address Alloc Loaded PreserveBegin PreserveEnd Runtime Safepoint WriteBarrier
        Derive Distance Frame FramePop FramePush Reload Root Slot
        AddressOf Alloca Global GlobalRoots
        Extract Field Insert Null Same
    }
}

/// Visits the effects of an op that no access to memory may be moved across.
fn visit_any_access<'a>(visit: &mut dyn FnMut(Effect<'a>)) {
    visit(Effect::anywhere(EffectKind::Read));
    visit(Effect::anywhere(EffectKind::Write));
}
