//! The passes of the dialect, and what it gives to the generic ones.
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

mod carried;
mod conditionals;
mod edit;
mod flow;
mod grids;
mod loops;
mod straight;
#[cfg(feature = "cf")]
mod to_cf;
mod unused;

use isogloss_ir::{OpDef, Registry};
use isogloss_passes::Inlining;
use isogloss_passes::rewrite::Patterns;
#[cfg(feature = "cf")]
pub use to_cf::ConvertScfToCf;

use crate::ops::{Condition, ExecuteRegion, For, If, IndexSwitch, While, Yield};

pub(crate) fn register(registry: &mut Registry) {
    let sequential =
        [ExecuteRegion::op_name(), For::op_name(), If::op_name(), IndexSwitch::op_name(), While::op_name()];
    let patterns = Patterns::new()
        .with(straight::constant_if)
        .with(straight::constant_switch)
        .with(straight::inline_one_block)
        .with(straight::inline_many_blocks)
        .with(straight::for_without_turns)
        .with(straight::while_without_turns)
        .with_for_each(sequential, flow::replace_invariants)
        .with_for_each(sequential, flow::replace_duplicates)
        .with_for_each(sequential, unused::drop_unused)
        .with_for_operands(
            [For::op_name(), While::op_name(), Yield::op_name(), Condition::op_name()],
            carried::simplify_operand,
        )
        .with(conditionals::swap_negated)
        .with(conditionals::select_outer_values)
        .with(conditionals::drop_empty_else)
        .with(conditionals::propagate_condition)
        .with(conditionals::combine_nested)
        .with(conditionals::combine_neighbours)
        .with(loops::passed_condition)
        .with(loops::repeated_comparison)
        .with(loops::passed_selection)
        .with(loops::move_if_down)
        .with(loops::align_passed_values)
        .with(grids::drop_parallel_dimensions)
        .with(grids::merge_parallel_loops)
        .with(grids::absorb_constant_bounds)
        .with(grids::drop_unwritten_outputs)
        .with(grids::drop_forall_dimensions);
    registry.provide(patterns).provide(Inlining::all());
    #[cfg(feature = "cf")]
    registry.require::<isogloss_cf::CfDialect>();
}
