//! Everything that names the `llvm` dialect.
//!
//! - [`raise`] turns calls of Swift's runtime into `arc` ops, and [`lower`] turns those back into calls. Both go by the
//!   table in [`runtime`]. [`symbols`] adds to a module what the lowered code refers to.
//! - The optimiser knows other dialects only through [`interfaces`](crate::interfaces). They are implemented for LLVM's
//!   ops in [`calls`], [`values`], [`layout`] and [`metadata`].

mod calls;
mod layout;
mod lower;
mod metadata;
mod raise;
mod runtime;
mod signs;
mod symbols;
mod values;

use isogloss_ir::Registry;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{TypeLowering, pointer};
use isogloss_passes::conversion::Lowering;
pub use lower::ConvertArcToLlvm;
pub use raise::ConvertLlvmToArc;

use crate::interfaces::{CountInfluence, Metadata, NullTest, Packing, PointerUse, WordAccess};
use crate::types::{address, reference};

/// References and addresses both become `!llvm.ptr`.
const POINTERS: TypeLowering = TypeLowering::new(|ty| (ty == reference() || ty == address()).then(|| pointer(0)));

pub(crate) fn register(registry: &mut Registry) {
    macro_rules! attach {
        ($interface:ident: $($op:ident)*) => { $(registry.attach::<dyn $interface, llvm::$op>();)* };
    }
    attach! {
        PointerUse: Bitcast Call Constant DebugRecord DebugTag ExtractValue GetElementPtr ICmp IntToPtr LifetimeEnd
        LifetimeStart Load Memcpy MemcpyInline Memmove Memset MemsetInline MetadataValue Phi PtrToInt Store Zero
    }
    attach! {
        CountInfluence: Assume Call CallIntrinsic DebugRecord DebugTag DebugTrap Func InlineAsm LifetimeEnd LifetimeStart
        Memcpy MemcpyInline Memmove Memset MemsetInline NoAliasScopeDecl StackRestore StackSave Trap Unreachable
    }
    attach!(Metadata: Constant GetElementPtr);
    attach!(NullTest: ICmp Xor);
    attach! {
        WordAccess: Assume Call DebugRecord DebugTag DebugTrap InlineAsm LifetimeEnd LifetimeStart Load NoAliasScopeDecl
        StackRestore StackSave Store Trap
    }
    attach!(Packing: InsertValue);
    registry.provide(POINTERS).provide(Lowering::new().with_pass(ConvertArcToLlvm::default()));
}
