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
pub(crate) mod form;
mod intrinsics;
mod literals;
mod memory;
mod module;
mod objects;
mod packs;
mod references;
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
use form::Form;
pub use intrinsics::*;
use isogloss_ir::{OpName, Registry};
pub use literals::*;
pub use memory::*;
pub use module::*;
pub use objects::*;
pub use packs::*;
pub use references::*;
pub use values::*;

pub(crate) fn forms() -> impl Iterator<Item = &'static Form> {
    let groups = [
        aggregates::FORMS,
        arrays::FORMS,
        autodiff::FORMS,
        borrows::FORMS,
        calls::FORMS,
        casts::FORMS,
        concurrency::FORMS,
        control::FORMS,
        existentials::FORMS,
        intrinsics::FORMS,
        literals::FORMS,
        memory::FORMS,
        objects::FORMS,
        packs::FORMS,
        references::FORMS,
        values::FORMS,
    ];
    groups.into_iter().flatten()
}

/// Whether ops called `name` can have operands or successors.
fn may_list(name: OpName) -> bool {
    forms().any(|form| form.template.contains(['%', '^']) && (form.name)() == name)
}

pub(crate) fn register(registry: &mut Registry) {
    forms().for_each(|form| (form.register)(registry));
    registry.op::<Br>().op::<CondBr>().op::<Declare>().op::<Entry>().op::<Func>().op::<Global>().op::<Scope>();
    registry.op::<InitialValue>().op::<Source>().op::<Table>().op::<DifferentiabilityWitness>();
}
