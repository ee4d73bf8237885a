//! All that names the `llvm` dialect: what its ops mean for counting, raising, and lowering.

mod calls;
mod classes;
mod layout;
mod lower;
mod raise;
mod runtime;
mod signs;
mod values;

use isogloss_ir::Registry;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{TypeLowering, pointer};
pub use lower::ConvertArcToLlvm;
pub use raise::ConvertLlvmToArc;

use crate::interfaces::{CountInfluence, Metadata, NullTest, Packing, PointerUse, WordAccess};
use crate::types::{address, reference};

const POINTERS: TypeLowering = TypeLowering::new(|ty| (ty == reference() || ty == address()).then(|| pointer(0)));

pub(crate) fn register(registry: &mut Registry) {
    macro_rules! attach {
        ($interface:ident: $($op:ident)*) => { $(registry.attach::<dyn $interface, llvm::$op>();)* };
    }
    attach! {
        PointerUse: Bitcast Call Constant DebugRecord DebugTag ExtractValue GetElementPtr ICmp IntToPtr Load MetadataValue
        Phi PtrToInt Store Zero
    }
    attach!(CountInfluence: Call CallIntrinsic DebugRecord DebugTag Func Unreachable);
    attach!(Metadata: Constant);
    attach!(NullTest: ICmp Xor);
    attach!(WordAccess: Call DebugRecord DebugTag Load Store);
    attach!(Packing: InsertValue);
    registry.provide(POINTERS);
}
