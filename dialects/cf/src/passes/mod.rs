//! The dialect's canonicalization patterns, and its rules for inlining.

mod bypass;
mod conditions;
mod edges;
mod switches;

use isogloss_ir::{OpDef, Registry};
use isogloss_passes::Inlining;
use isogloss_passes::rewrite::branches::merge_with_only_successor;
use isogloss_passes::rewrite::{Patterns, Rewrite};

use crate::ops::{Br, CondBr, Switch};

pub(crate) fn register(registry: &mut Registry) {
    let patterns = Patterns::new()
        .with(conditions::true_assertion)
        .with(merge_blocks)
        .with(conditions::constant_condition)
        .with(switches::known_flag)
        .with_for_each([Br::op_name(), CondBr::op_name(), Switch::op_name()], bypass::bypass_empty_blocks)
        .with(conditions::same_target)
        .with(conditions::propagate_condition)
        .with(switches::drop_redundant_cases);
    registry.provide(patterns).provide(Inlining::all().with_jump(Br::build));
}

fn merge_blocks(br: Br<'_>) -> Option<Rewrite> {
    merge_with_only_successor(*br, |_| true)
}
