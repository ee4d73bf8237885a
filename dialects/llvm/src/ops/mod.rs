//! The ops of the `llvm` dialect.

/// Declares an op that also has these properties of MLIR's, which are kept in MLIR text but not understood.
///
/// If the list starts with `access`, the op also has the properties that say what is known of an access to memory.
macro_rules! carrying {
    ([access $(, $carried:ident $($spelled:literal)?)*] $(#[$attribute:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        carrying! {
            [$($carried $($spelled)?),*]
            $(#[$attribute])*
            pub struct $name {
                $($fields)*
                /// The groups that it belongs to.
                access_groups: Option<Property<Vec<isogloss_ir::define::Attr<crate::attributes::AccessGroup>>>>,
                /// The alias scopes that it is in.
                alias_scopes: Option<Property<Vec<isogloss_ir::define::Attr<crate::attributes::AliasScope>>>>,
                /// The alias scopes whose accesses it does not alias.
                noalias_scopes: Option<Property<Vec<isogloss_ir::define::Attr<crate::attributes::AliasScope>>>>,
                /// Its type, for type-based alias analysis.
                tbaa: Option<Property<Vec<isogloss_ir::define::Attr<crate::attributes::TbaaTag>>>>,
            }
        }
    };
    ([$($carried:ident $($spelled:literal)?),*] $(#[$attribute:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$attribute])*
        pub struct $name {
            $($fields)*
            $(#[doc = "Carried for MLIR."] $(#[name = $spelled])? $carried: Option<Property<isogloss_ir::Attribute>>,)*
        }

        impl $name<'_> {
            pub(super) fn carried_property(self) -> Option<&'static str> {
                let mut names = self.explicit_properties().map(|(name, _)| name.as_str());
                names.find(|name| [$(stringify!($carried), $($spelled,)?)*].contains(name))
            }
        }
    };
}

mod aggregate;
mod arithmetic;
mod call;
mod cast;
mod constant;
mod control;
mod debug;
mod exception;
mod function;
mod global;
mod memory;
mod metadata;
mod summary;

pub use aggregate::*;
pub(crate) use aggregate::{member_type, shuffled_type};
pub use arithmetic::*;
pub use call::*;
pub(crate) use call::{assembly, bundles};
pub use cast::*;
pub(crate) use cast::{changes_width, keeps_lanes};
pub use constant::*;
pub use control::*;
pub use debug::*;
pub(crate) use exception::first_instruction;
pub use exception::*;
pub use function::*;
pub use global::*;
use isogloss_ir::{Op, Registry};
pub use memory::*;
pub(crate) use memory::{address_type, exchanged_type};
pub use metadata::*;
pub use summary::*;

/// A property that `op` has and only carries.
pub(crate) fn carried_property(op: Op<'_>) -> Option<&'static str> {
    macro_rules! any_of {
        ($($op:ident)*) => { None$(.or_else(|| op.cast::<$op>()?.carried_property()))* };
    }
    let of_cast = || op.cast::<IntToPtr>()?.dereferenceable().map(|_| "dereferenceable");
    any_of!(Load Store Call Invoke CallBr CmpXchg AtomicRmw Func Global).or_else(of_cast)
}

pub(crate) fn register(registry: &mut Registry) {
    macro_rules! each {
        ($($op:ident)*) => { $(registry.op::<$op>();)* };
    }
    each! {
        Add Sub Mul Shl UDiv SDiv URem SRem LShr AShr And Or Xor FAdd FSub FMul FDiv FRem FNeg ICmp FCmp Select Freeze
        Trunc ZExt SExt FPTrunc FPExt FPToUI FPToSI UIToFP SIToFP PtrToInt PtrToAddr IntToPtr Bitcast AddrSpaceCast
        ExtractElement ExtractValue InsertElement InsertValue ShuffleVector
        Alloca AtomicRmw CmpXchg Fence GetElementPtr Load Store VaArg
        AddressOf Constant NoneToken Poison Undef Zero
        BlockTag Br CondBr IndirectBr Phi Return Switch Unreachable
        Call CallBr CallIntrinsic Invoke CatchPad CatchRet CatchSwitch CleanupPad CleanupRet LandingPad Resume
        Func Alias Comdat ComdatSelector Global IFunc
        DbgDeclare DbgLabel DbgValue NoAliasScopeDecl
        DebugRecord DebugTag MetadataEntry MetadataValue NamedMetadata Summary
    }
}
