//! What dialects say about memory, and the alias analysis that is built on it.
//!
//! A dialect describes its pointers and accesses through these interfaces. The generic passes then do the rest:
//!
//! | A dialect gives | And gets |
//! |---|---|
//! | [`MemoryAccess`] for loads and stores | `forward-stores` and `remove-dead-stores` |
//! | [`DerivedPointer`], [`GlobalAddress`], [`PointerParameters`] | A sharper [`AliasAnalysis`] |
//! | [`StackSlot`] and [`SlotRules`] | `mem2reg`, and `sroa` for slots whose parts are accessed one by one |
//! | [`ByteRules`] | `sroa` for slots that are copied, filled, or read as another type |
//! | [`CarriesValues`] for an op with regions | Promotion of slots that are written inside it |
//! | [`DebugUse`] | Debug records that follow a variable out of its slot |

mod alias;
mod environment;
mod interfaces;
mod rules;
pub(crate) mod timeline;

pub(crate) use alias::Start;
pub use alias::{Alias, AliasAnalysis, Place, Touch, TouchKind};
pub use environment::Environment;
pub(crate) use environment::Environments;
pub use interfaces::{
    Access, Address, CarriesValues, CarriesValuesOp, Carrying, DebugUse, DebugUseOp, DerivedPointer, DerivedPointerOp,
    GlobalAddress, GlobalAddressOp, GlobalVariable, GlobalVariableOp, MemoryAccess, MemoryAccessOp, Passing,
    PointerParameters, PointerParametersOp, StackSlot, StackSlotOp,
};
pub use rules::{ByteRules, Member, Representation, SlotRules, Slots};
