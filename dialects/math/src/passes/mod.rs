//! The lowering of `math` to `llvm`. What it gives links with the C math library alone.

mod library;
mod powers;
mod to_llvm;

use isogloss_ir::Registry;
use isogloss_passes::conversion::Lowering;
pub use to_llvm::{ConvertMathToLibm, ConvertMathToLlvm};

pub(crate) fn register(registry: &mut Registry) {
    registry.require::<isogloss_llvm::LlvmDialect>();
    registry.provide(Lowering::new().with_patterns(to_llvm::add_patterns));
    registry.provide(isogloss_llvm::passes::LibraryCalls::new(library::called_by));
}
