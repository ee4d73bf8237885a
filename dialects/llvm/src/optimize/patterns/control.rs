//! The patterns of branches.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::interfaces::ConditionalBranchOp;
use isogloss_ir::{Op, Value};
use isogloss_passes::rewrite::branches::{merge_with_only_successor, replace_by_jump};
use isogloss_passes::rewrite::{Rewrite, constant_of};

use super::choices::negated;
use crate::ops::{BlockTag, Br, CondBr, Select};
use crate::types::member_count;

/// The most values that take a `select` each to do without a branch.
const MOST_SELECTS: usize = 2;

/// A block whose address is taken must stay one of its own.
pub(super) fn merge_blocks(br: Br<'_>) -> Option<Rewrite> {
    merge_with_only_successor(*br, |target| !target.ops().any(|op| op.is::<BlockTag>()))
}

/// A branch on a constant, and a switch with no cases, is a jump.
pub(super) fn known_successor(op: Op<'_>) -> Option<Rewrite> {
    let branch = op.cast::<ConditionalBranchOp>()?;
    let position =
        if op.successors().len() == 1 { 0 } else { branch.successor_for(&constant_of(branch.selector())?)? };
    replace_by_jump(op, position, Br::build)
}

/// cond_br !c, ^a, ^b = cond_br c, ^b, ^a
pub(super) fn branch_on_negation(branch: CondBr<'_>) -> Option<Rewrite> {
    let condition = negated(branch.condition())?.id();
    let targets = [branch.else_target().id(), branch.then_target().id()];
    let passed = vec![branch.else_arguments().ids(), branch.then_arguments().ids()];
    let weights: Option<Vec<i32>> =
        branch.branch_weights().map(|all| all.integers().rev().map(|it| it as i32).collect());
    Rewrite::edit(move |b, branch| {
        b.set_operand(branch, 0, condition);
        b.set_successors(branch, &targets);
        b.set_all_forwarded(branch, passed);
        if let Some(weights) = weights {
            b.set_attribute(branch, "branch_weights", DenseArray::from_iter(weights));
        }
        Ok(())
    })
}

/// cond_br c, ^a(x), ^a(y) = br ^a(select c, x, y)
pub(super) fn same_target(branch: CondBr<'_>) -> Option<Rewrite> {
    let target = Some(branch.then_target()).filter(|&target| target == branch.else_target())?.id();
    let pairs = || branch.then_arguments().zip(branch.else_arguments());
    let choices = || pairs().filter(|(x, y)| x != y);
    if choices().count() > MOST_SELECTS || choices().any(|(x, _)| member_count(x.ty()).is_some()) {
        return None;
    }
    let condition = branch.condition().id();
    let pairs: Vec<_> = pairs().map(|(x, y)| [x, y].map(Value::id)).collect();
    Rewrite::replace(move |b| {
        let chosen: Vec<_> =
            pairs.into_iter().map(|[x, y]| if x == y { x } else { Select::build(b, condition, x, y) }).collect();
        Br::build(b, target, &chosen)
    })
}
