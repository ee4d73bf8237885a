//! The lowering of `affine`. This module also registers the dialect's part in the generic passes.
//!
//! ```
//! use isogloss_affine::passes::LowerAffine;
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::Pipeline;
//!
//! let context = Context::new().with::<isogloss_affine::AffineDialect>()?;
//! let mut ir = Ir::parse(&context, "affine.for %i = 0 to 8 {}")?;
//! Pipeline::new().with(LowerAffine::default()).run(&mut ir)?;
//! assert!(ir.to_string().contains("scf.for %arg0 = %c0 to %c8 step %c1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod control;
mod expand;
mod extremes;
mod indices;
mod interfaces;
mod lower;
mod ranges;
mod repair;
mod simplify;

pub use expand::expand_map;
pub use indices::{ExpandIndexOps, ExpandIndexOpsAsAffine};
use isogloss_ir::{OpDef, Registry};
use isogloss_passes::conversion::Lowering;
use isogloss_passes::rewrite::{ConstantMaker, Patterns, make_constant};
use isogloss_passes::{Inlining, Repair};
pub use lower::LowerAffine;

use crate::ops::*;
use crate::roles;

pub(crate) fn register(registry: &mut Registry) {
    let with_maps = [
        Apply::op_name(),
        DmaStart::op_name(),
        DmaWait::op_name(),
        For::op_name(),
        If::op_name(),
        Load::op_name(),
        Max::op_name(),
        Min::op_name(),
        Parallel::op_name(),
        Prefetch::op_name(),
        Store::op_name(),
        VectorLoad::op_name(),
        VectorStore::op_name(),
    ];
    // The other patterns expect simplified maps, so that pattern comes first.
    let patterns = Patterns::new()
        .with_for_each(with_maps, simplify::simplify_maps)
        .with_for_each([Min::op_name(), Max::op_name()], extremes::merge_nested)
        .with_for_each([Min::op_name(), Max::op_name()], extremes::drop_candidates)
        .with(extremes::drop_bounds)
        .with(control::for_with_at_most_one_iteration)
        .with(control::forward_invariant_results)
        .with(control::parallel_without_iterations)
        .with(control::decide_constraints)
        .with(control::drop_empty_else)
        .with_carried_values(&[For::op_name(), If::op_name()], &[Yield::op_name()])
        .with_for_each([DelinearizeIndex::op_name(), LinearizeIndex::op_name()], indices::absorb_constant_radices);
    interfaces::register(registry);
    registry.provide(patterns).provide(Repair::new(repair::repair));
    registry.provide(ConstantMaker::new(|builder, value, ty| make_constant(builder, "arith", value, ty)));
    registry.provide(Inlining::all().with_placement(roles::hold_when_inlined));
    registry.provide(Lowering::new().with_pass(LowerAffine::default()));
    #[cfg(feature = "vector")]
    registry.require::<isogloss_vector::VectorDialect>();
}
