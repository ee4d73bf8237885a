//! What the dialect tells the generic passes: its folds and patterns, how it uses memory, and what may be inlined.

mod aliasing;
mod constants;
mod debug;
mod facts;
mod fold;
mod function_attributes;
mod inline;
mod intrinsics;
mod linking;
mod memory;
mod patterns;
mod slots;
mod speculation;

use isogloss_ir::Registry;

pub(crate) fn register(registry: &mut Registry) {
    debug::register(registry);
    fold::register(registry);
    linking::register(registry);
    memory::register(registry);
    speculation::register(registry);
    registry.provide(patterns::all()).provide(slots::SLOTS).provide(inline::inlining());
}
