//! The ops of the `llvm` dialect.

/// Declares an op that accesses memory, and so has the properties that hold metadata about the access.
macro_rules! accessing_memory {
    ($(#[$attribute:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$attribute])*
        pub struct $name {
            $($fields)*
            /// The groups of accesses that it belongs to.
            access_groups: Option<Property<Vec<isogloss_ir::define::Attr<crate::attributes::AccessGroup>>>>,
            /// The alias scopes that it belongs to.
            alias_scopes: Option<Property<Vec<isogloss_ir::define::Attr<crate::attributes::AliasScope>>>>,
            /// The alias scopes whose accesses it cannot alias.
            noalias_scopes: Option<Property<Vec<isogloss_ir::define::Attr<crate::attributes::AliasScope>>>>,
            /// Its type, for type-based alias analysis.
            tbaa: Option<Property<Vec<isogloss_ir::define::Attr<crate::attributes::TbaaTag>>>>,
        }
    };
}

mod aggregate;
mod arithmetic;
mod call;
mod call_syntax;
mod cast;
mod constant;
mod control;
mod debug;
mod exception;
mod function;
mod global;
mod intrinsics;
mod linking;
mod memory;
mod metadata;
mod module;
mod summary;
mod value_attributes;

pub use aggregate::*;
pub(crate) use aggregate::{member_type, shuffled_type};
pub use arithmetic::*;
pub use call::*;
pub(crate) use call::{assembly, bundles, check_bundles};
pub use cast::*;
pub(crate) use cast::{changes_width, keeps_lanes};
pub use constant::*;
pub use control::*;
pub use debug::*;
pub(crate) use exception::first_instruction;
pub use exception::*;
pub use function::*;
pub use global::*;
pub(crate) use global::{may_be_zero, returned};
pub use intrinsics::*;
pub(crate) use intrinsics::{Argument, Definition, Effects, Extra};
use isogloss_ir::Registry;
pub use linking::*;
pub use memory::*;
pub(crate) use memory::{address_type, exchanged_type};
pub use metadata::*;
pub use module::*;
pub use summary::*;

pub(crate) fn register(registry: &mut Registry) {
    macro_rules! each {
        ($($op:ident)*) => { $(registry.op::<$op>();)* };
    }
    each! {
        Add Sub Mul Shl UDiv SDiv URem SRem LShr AShr And Or Xor FAdd FSub FMul FDiv FRem FNeg ICmp FCmp Select Freeze
        Trunc ZExt SExt FPTrunc FPExt FPToUI FPToSI UIToFP SIToFP PtrToInt PtrToAddr IntToPtr Bitcast AddrSpaceCast
        ExtractElement ExtractValue InsertElement InsertValue ShuffleVector
        Alloca AtomicRmw CmpXchg Fence GetElementPtr Load Store VaArg
        AddressOf BlockAddress Constant DsoLocalEquivalent NoneToken Poison Undef Zero
        BlockTag Br CondBr IndirectBr Phi Return Switch Unreachable
        Call CallBr CallIntrinsic InlineAsm Invoke CatchPad CatchRet CatchSwitch CleanupPad CleanupRet LandingPad Resume
        Func Alias Comdat ComdatSelector Global GlobalCtors GlobalDtors IFunc LinkerOptions ModuleFlags
        DbgDeclare DbgLabel DbgValue NoAliasScopeDecl
        DebugRecord DebugTag MetadataEntry MetadataValue NamedMetadata Summary
    }
    intrinsics::register(registry);
}
