//! The passes that lower the dialect. This module also registers its part in the generic passes.
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::Pipeline;
//! use isogloss_vector::passes::ConvertVectorToScf;
//!
//! let text = "%v = arith.constant dense<[1, 2]> : vector<2xi32>  vector.print %v : vector<2xi32>";
//! let mut ir = Ir::parse(&Context::with_linked_dialects()?, text)?;
//! Pipeline::new().with(ConvertVectorToScf::default()).run(&mut ir)?;
//! assert!(ir.to_string().contains("scf.for"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accesses;
mod expand;
mod simplify;
#[cfg(feature = "to-llvm")]
mod to_llvm;

pub use expand::{ConvertVectorToScf, LowerVectorMask, LowerVectorMultiReduction};
use isogloss_ir::Registry;
use isogloss_passes::Inlining;
#[cfg(feature = "to-llvm")]
pub use to_llvm::ConvertVectorToLlvm;

pub(crate) fn register(registry: &mut Registry) {
    accesses::register(registry);
    simplify::register(registry);
    registry.provide(Inlining::all());
    #[cfg(feature = "to-llvm")]
    to_llvm::register(registry);
}
