//! The `sprig` dialect: objects, slices, and the ops that the runtime carries out.

pub(crate) mod layout;
pub(crate) mod ops;
pub(crate) mod to_gc;
mod to_llvm;

use isogloss::gc::GcDialect;
use isogloss::passes::Inlining;
use isogloss::passes::conversion::Lowering;
use isogloss::prelude::*;

/// The objects and slices of Sprig. A reference to an object is a `!gc.ptr<tracked>`.
#[dialect(
    "sprig",
    types(Slice),
    ops(
        ops::New, ops::Get, ops::Set,
        ops::NewArray, ops::Length, ops::Subslice, ops::GetElement, ops::SetElement,
        ops::Print, ops::StackHasRoom, ops::Fail,
    ),
    requires(GcDialect),
    register = register
)]
pub(crate) struct SprigDialect;

fn register(registry: &mut Registry) {
    registry.provide(Inlining::all());
    registry.provide(Lowering::new().with_patterns(to_llvm::add_patterns));
}

/// Some consecutive elements of an array: `!sprig.slice<i64>`. Its null value is an empty slice.
#[type_def("sprig.slice")]
pub(crate) struct Slice {
    element: Type,
}

/// The type of the elements, if `slice` is a slice.
pub(crate) fn element_of(slice: Type) -> Option<Type> {
    slice.get().map(Slice::element)
}
