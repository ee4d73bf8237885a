//! The ops of the `sil` dialect.

mod abi;
mod aggregates;
mod arrays;
mod autodiff;
mod borrows;
mod calls;
mod casts;
mod check;
mod concurrency;
mod control;
mod existentials;
mod intrinsics;
mod literals;
mod memory;
mod module;
mod objects;
mod packs;
mod references;
pub(crate) mod spec;
pub(crate) mod syntax;
mod values;

pub use aggregates::*;
pub use arrays::*;
pub use autodiff::*;
pub use borrows::*;
pub use calls::*;
pub use casts::*;
pub use concurrency::*;
pub use control::*;
pub use existentials::*;
pub use intrinsics::*;
use isogloss_ir::Registry;
pub use literals::*;
pub use memory::*;
pub use module::*;
pub use objects::*;
pub use packs::*;
pub use references::*;
use spec::InstructionSpec;
pub use values::*;

/// All ops that are defined with `instructions!`.
pub(crate) fn specs() -> impl Iterator<Item = &'static InstructionSpec> {
    let groups = [
        aggregates::SPECS,
        arrays::SPECS,
        autodiff::SPECS,
        borrows::SPECS,
        calls::SPECS,
        casts::SPECS,
        concurrency::SPECS,
        control::SPECS,
        existentials::SPECS,
        intrinsics::SPECS,
        literals::SPECS,
        memory::SPECS,
        objects::SPECS,
        packs::SPECS,
        references::SPECS,
        values::SPECS,
    ];
    groups.into_iter().flatten()
}

pub(crate) fn register(registry: &mut Registry) {
    for spec in specs() {
        (spec.register)(registry);
    }
    registry.op::<Br>().op::<CondBr>().op::<Declare>().op::<Entry>().op::<Func>().op::<Global>().op::<Scope>();
    registry.op::<InitialValue>().op::<Source>().op::<Table>().op::<DifferentiabilityWitness>();
}
