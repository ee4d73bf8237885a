//! The `arc` dialect for isogloss: objects that count their references, and an optimiser of that counting.
//!
//! ```
//! use isogloss_arc::ArcDialect;
//! use isogloss_arc::ops::{Alloc, Release, Retain};
//! use isogloss_ir::{Context, Ir};
//!
//! let mut ir = Ir::new(&Context::new().with::<ArcDialect>()?);
//! let mut builder = ir.builder_at_end();
//! let object = Alloc::build(&mut builder, 2);
//! Retain::native(&mut builder, object);
//! let release = Release::native(&mut builder, object);
//! Release::set_count(&mut builder, release, 2);
//! assert_eq!(ir.op(release).to_string(), "arc.release %0 by 2 : !arc.ref");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod attributes;
pub mod interfaces;
mod interpret;
#[cfg(feature = "llvm")]
mod llvm;
pub mod ops;
pub mod passes;
pub mod types;

use interfaces::{NullTest, WordAccess};
use isogloss_ir::Registry;
use isogloss_passes::Inlining;
use ops::{
    AddressOf, Alloc, AllocObject, Field, FixLifetime, Global, IsUnique, Load, Null, Release, Retain,
    RetainAndReturnThree, Same, Slot, Store,
};

/// Automatic reference counting, after Swift's runtime.
///
/// The ops that count take an `!arc.ref` or a pointer of another dialect. The ops on memory serve a compiler that has no
/// pointers of its own.
#[isogloss_ir::dialect(
    "arc",
    ops(
        AddressOf, Alloc, AllocObject, Field, FixLifetime, Global, IsUnique, Load, Null, Release, Retain,
        RetainAndReturnThree, Same, Slot, Store
    ),
    types(types::AddressType, types::ReferenceType),
    register = register
)]
pub struct ArcDialect;

fn register(registry: &mut Registry) {
    #[cfg(feature = "bytecode")]
    registry.provide(isogloss_bytecode::Encodings::new().properties_by_name());
    registry.provide(Inlining::all());
    // Private interfaces are attached, since those in an op's declaration show on its reference page.
    registry.attach::<dyn WordAccess, Load>().attach::<dyn WordAccess, Store>().attach::<dyn NullTest, Same>();
    #[cfg(feature = "llvm")]
    llvm::register(registry);
}
