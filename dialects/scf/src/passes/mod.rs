//! The lowering of `scf` to `cf`, and of its parallel loops to others. This module also registers the dialect's canonicalization patterns.
//!
//! ```
//! # #[cfg(feature = "cf")] {
//! use isogloss_ir::{Context, Ir};
//! use isogloss_passes::Pipeline;
//! use isogloss_scf::passes::ConvertScfToCf;
//!
//! let text = r#""t.function"() ({ ^entry(%flag: i1): scf.if %flag { }  "t.return"() : () -> () }) : () -> ()"#;
//! let mut ir = Ir::parse(&Context::with_linked_dialects()?.allow_unregistered(true), text)?;
//! Pipeline::new().with(ConvertScfToCf::default()).run(&mut ir)?;
//! assert!(ir.to_string().contains("cf.cond_br %arg0, ^bb1, ^bb2"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod conditionals;
mod dimensions;
mod edit;
mod inline;
mod loop_like;
mod parallel_loops;
mod promotion;
mod sequential;
#[cfg(feature = "cf")]
mod to_cf;
mod while_loops;

use isogloss_ir::{OpDef, Registry};
use isogloss_passes::Inlining;
use isogloss_passes::rewrite::Patterns;
pub use sequential::{ForallToFor, ForallToParallel, ParallelToFor};
#[cfg(feature = "cf")]
pub use to_cf::ConvertScfToCf;

use crate::ops::{Condition, ExecuteRegion, For, If, IndexSwitch, While, Yield};

pub(crate) fn register(registry: &mut Registry) {
    let sequential =
        [ExecuteRegion::op_name(), For::op_name(), If::op_name(), IndexSwitch::op_name(), While::op_name()];
    // The first pattern that matches an op is applied, so those that remove a whole op come first.
    let patterns = Patterns::new()
        .with(inline::constant_if)
        .with(inline::constant_switch)
        .with(inline::inline_one_block)
        .with(inline::inline_many_blocks)
        .with(inline::for_with_at_most_one_iteration)
        .with(inline::while_with_false_condition)
        .with_carried_values(&sequential, &[Yield::op_name(), Condition::op_name()])
        .with(conditionals::swap_negated)
        .with(conditionals::select_outer_values)
        .with(conditionals::drop_empty_else)
        .with(conditionals::propagate_condition)
        .with(conditionals::combine_nested)
        .with(conditionals::combine_neighbours)
        .with(while_loops::passed_condition)
        .with(while_loops::repeated_comparison)
        .with(while_loops::passed_selection)
        .with(while_loops::move_if_down)
        .with(while_loops::align_passed_values)
        .with(parallel_loops::drop_parallel_dimensions)
        .with(parallel_loops::merge_parallel_loops)
        .with(parallel_loops::absorb_constant_bounds)
        .with(parallel_loops::drop_unwritten_outputs)
        .with(parallel_loops::drop_forall_dimensions);
    loop_like::register(registry);
    promotion::register(registry);
    registry.provide(patterns).provide(Inlining::all());
    #[cfg(feature = "cf")]
    registry.require::<isogloss_cf::CfDialect>();
    #[cfg(feature = "cf")]
    registry.provide(isogloss_passes::conversion::Lowering::new().with_pass(ConvertScfToCf::default()).last());
}
