//! MLIR's `affine` dialect for isogloss: loops, conditions and accesses whose bounds and subscripts are affine maps.
//!
//! ```
//! use isogloss_affine::ops::{Apply, For, Yield};
//! use isogloss_affine::{AffineDialect, AppliedMap};
//! use isogloss_ir::affine::{AffineExpr, AffineMap};
//! use isogloss_ir::{Context, InsertPoint, Ir};
//!
//! let mut ir = Ir::new(&Context::new().with::<AffineDialect>()?);
//! let b = &mut ir.builder_at_end();
//! let (_, body) = For::define(b, AppliedMap::constant(0), AppliedMap::constant(64), 2, &[]);
//! let counter = b.block(body).argument(0).id();
//! let tile = AffineMap::from_results([AffineExpr::dimension(0).floor_div(8)]);
//! Apply::build(b.move_to(InsertPoint::End(body)), tile, &[counter]);
//! Yield::build(b, &[]);
//! assert!(ir.to_string().contains("affine.for %arg0 = 0 to 64 step 2 {\n    %0 = affine.apply #map(%arg0)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod applied;
pub mod interfaces;
mod interpret;
pub mod ops;
pub mod passes;
mod reductions;
mod roles;

pub use applied::AppliedMap;
// The crate `isogloss` has one module `affine`, for both the maps of the core and this dialect.
pub use isogloss_ir::affine::*;
use ops::*;
pub use roles::Role;

/// Loops, conditions and accesses to memrefs whose bounds and subscripts are affine maps.
///
/// An op gives each of its maps one operand for each dimension, and then one for each symbol. A symbol must not change
/// within the nearest function, and a dimension may only follow the counters of affine loops.
/// [Affine maps and loops](../reference/affine.md#dimensions-and-symbols) has the exact rules.
///
/// Maps compute on whole numbers. A result that does not fit an `index` is poison, and it is undefined to divide by zero,
/// or to take a remainder by a number that is not positive.
#[isogloss_ir::dialect(
    "affine",
    ops(
        Apply, DelinearizeIndex, DmaStart, DmaWait, For, If, LinearizeIndex, Load, Max, Min, Parallel, Prefetch, Store,
        VectorLoad, VectorStore, Yield
    ),
    requires(isogloss_memref::MemRefDialect, isogloss_scf::ScfDialect),
    register = register
)]
pub struct AffineDialect;

fn register(registry: &mut isogloss_ir::Registry) {
    registry.verify_body(|body, _| roles::verify_body(body));
    #[cfg(feature = "bytecode")]
    registry.provide(isogloss_bytecode::Encodings::new().properties(|op, layout| {
        // MLIR does not keep this property as an attribute.
        if op.property_slot("disjoint").is_some() {
            layout.set(
                "disjoint",
                isogloss_bytecode::PropertyEncoding::Native(isogloss_ir::define::NativeEncoding::Flag),
            );
        }
    }));
    interpret::register(registry);
    passes::register(registry);
}
