//! The patterns of `scf.if`.

use isogloss_arith::ops::{Constant, Select, XOrI};
use isogloss_ir::{Builder, EditError, InsertPoint, Op, OpId, Region, Value, ValueId};
use isogloss_passes::rewrite::{Rewrite, constant_of};

use super::edit::{block_and_end, inline, is_inside, move_region, replace_each, uses_itself};
use crate::ops::{If, Yield, block_of, end_of};

/// Up to this many uses of a condition are looked at one by one. Beyond that, it is cheaper to search the regions.
const FEW_USES: usize = 16;

/// Whether `region` is left out or only yields.
pub(super) fn does_nothing(region: Region<'_>) -> bool {
    region.ops().nth(1).is_none()
}

/// The `c` of `xori c, true`.
fn negation_of(condition: Value<'_>) -> Option<Value<'_>> {
    let xor = condition.defined_by::<XOrI>()?;
    (constant_of(xor.rhs())?.as_bool()? && xor.lhs() != condition).then(|| xor.lhs())
}

/// if !c { a } else { b } = if c { b } else { a }
pub(super) fn swap_negated(op: If<'_>) -> Option<Rewrite> {
    // A double negation is left to its fold; in a graph it may be a cycle.
    let condition = negation_of(op.condition()).filter(|&inner| negation_of(inner).is_none());
    let condition = condition.filter(|_| !op.else_region().is_empty())?.id();
    let (otherwise, then_region) = (block_of(op.else_region()).id(), op.then_region().id());
    Rewrite::edit(move |b, op| {
        If::set_condition(b, op, condition);
        move_region(b, (op, 0), (op, 1))?;
        b.move_block(otherwise, isogloss_ir::BlockPoint::End(then_region))
    })
}

/// if c { ..; yield x } else { ..; yield y } = select c, x, y, where both are defined outside.
pub(super) fn select_outer_values(op: If<'_>) -> Option<Rewrite> {
    let yielded = end_of(op.then_region()).operands().zip(end_of(op.region_for(false)?).operands());
    let is_outer = |value| !is_inside(value, *op);
    let outer = op.results().zip(yielded).filter(|&(result, (x, y))| result.is_used() && is_outer(x) && is_outer(y));
    let outer: Vec<_> = outer.map(|(result, (x, y))| (result.id(), x.id(), y.id())).collect();
    let condition = Some(op.condition().id()).filter(|_| !outer.is_empty() && !uses_itself(*op))?;
    Rewrite::edit(move |b, _| {
        for (result, x, y) in outer {
            let chosen = Select::build(b, condition, x, y);
            b.replace_all_uses(result, chosen);
        }
        Ok(())
    })
}

/// if c { a } else {} = if c { a }
pub(super) fn drop_empty_else(op: If<'_>) -> Option<Rewrite> {
    let otherwise = op.region_for(false).filter(|&region| op.results().is_empty() && does_nothing(region))?;
    let block = block_of(otherwise).id();
    Rewrite::edit(move |b, _| b.erase_blocks(&[block]))
}

/// The operands that use `value` in `region`, at any depth.
fn uses_in<'a>(region: Region<'a>, value: Value<'a>) -> Vec<(OpId, usize)> {
    if value.uses().nth(FEW_USES).is_none() {
        let inner = value.uses().filter(|used| region.contains(used.op()));
        return inner.map(|used| (used.op().id(), used.position())).collect();
    }
    let positions = |op: Op<'a>| (0..op.operands().len()).map(move |position| (op, position));
    let operands = region.ops().flat_map(Op::walk).flat_map(positions);
    operands.filter(|&(op, position)| op.operand(position) == value).map(|(op, position)| (op.id(), position)).collect()
}

/// Inside `if c`, `c` is a constant.
pub(super) fn propagate_condition(op: If<'_>) -> Option<Rewrite> {
    let condition = Some(op.condition()).filter(|c| c.single_use().is_none() && constant_of(*c).is_none())?;
    let mut sides =
        [true, false].into_iter().filter_map(|holds| Some((holds, uses_in(op.region_for(holds)?, condition))));
    let (holds, uses) = sides.find(|(_, uses)| !uses.is_empty())?;
    Rewrite::edit(move |b, _| {
        let known = Constant::bool(b, holds);
        uses.into_iter().for_each(|(user, position)| b.set_operand(user, position, known));
        Ok(())
    })
}

/// if c { if d { a } else { yield y } } else { yield y } = if (c ? d : false) { a } else { yield y }
///
/// Where `c` is false, `d` may be poison. `c & d` would then be poison too, and a branch on it undefined.
pub(super) fn combine_nested(outer: If<'_>) -> Option<Rewrite> {
    let end = end_of(outer.then_region());
    let inner = block_of(outer.then_region()).first_op().filter(|first| first.next() == Some(end))?.cast::<If>()?;
    if !does_nothing(outer.else_region()) || !does_nothing(inner.else_region()) {
        return None;
    }
    for (at, yielded) in end.operands().enumerate() {
        let if_only_inner_fails = match yielded.definition() {
            isogloss_ir::Definition::Result(op, position) if op == *inner => {
                end_of(inner.else_region()).operand(position)
            }
            _ => yielded,
        };
        if if_only_inner_fails != end_of(outer.else_region()).operand(at) {
            return None;
        }
    }
    let (c, d, inner) = (outer.condition().id(), inner.condition().id(), inner.id());
    Rewrite::edit(move |b, outer| {
        let never = Constant::bool(b, false);
        let both = Select::build(b, c, d, never);
        If::set_condition(b, outer, both);
        let (block, _) = block_and_end(b, inner, 0);
        let yielded = inline(&mut b.fork(InsertPoint::Before(inner)), block, &[])?;
        b.replace_op(inner, &yielded)
    })
}

/// The value that decides `op`, and whether it is negated first.
fn decider(op: If<'_>) -> (Value<'_>, bool) {
    negation_of(op.condition()).map_or((op.condition(), false), |condition| (condition, true))
}

/// `neighbour`, if it is an `scf.if` that the same value decides as `op`.
fn partner<'a>(op: If<'a>, neighbour: Option<Op<'a>>) -> Option<If<'a>> {
    neighbour?.cast().filter(|&neighbour| decider(neighbour).0 == decider(op).0)
}

/// if c { a } else { b }; if c { d } else { e } = if c { a; d } else { b; e }, and likewise with `!c`.
pub(super) fn combine_neighbours(first: If<'_>) -> Option<Rewrite> {
    // The first of a row combines all of it, so that no op moves twice.
    if partner(first, first.next()).is_none() || partner(first, first.previous()).is_some() {
        return None;
    }
    let row = std::iter::successors(Some(first), |&op| partner(op, op.next()));
    let types: Vec<_> = row.clone().flat_map(|op| op.results().types()).collect();
    if !types.is_empty() && first.parent_region()?.is_graph() && !is_in_order(row.clone()) {
        return None;
    }
    let condition = first.condition().id();
    let row: Vec<_> = row.map(|op| (op.id(), decider(op).1 != decider(first).1)).collect();
    Rewrite::edit(move |b, _| {
        let (combined, then_block, else_block) = If::define(b, condition, &types);
        for (block, holds) in [(then_block, true), (else_block, false)] {
            gather(&mut b.fork(InsertPoint::End(block)), &row, holds)?;
        }
        let old: Vec<_> = row.iter().flat_map(|&(op, _)| b.op(op).results().ids()).collect();
        let pairs = old.into_iter().zip(b.op(combined).results().ids());
        replace_each(b, pairs);
        row.into_iter().try_for_each(|(op, _)| b.erase_op(op))
    })
}

/// Whether the results of `row` are used only after the op that gives them, which a graph region does not promise.
fn is_in_order<'a>(mut row: impl Iterator<Item = If<'a>>) -> bool {
    row.all(|op| {
        let mut users = op.results().flat_map(Value::users);
        users.all(|user| [user].into_iter().chain(user.ancestors()).any(|outer| op.is_before(outer)))
    })
}

/// Fills one block of the combined op with what each op of `row` does if the condition is `holds`.
fn gather(b: &mut Builder<'_>, row: &[(OpId, bool)], holds: bool) -> Result<(), EditError> {
    let regions = row.iter().map(|&(op, is_negated)| (op, b.op(op).region(usize::from(holds == is_negated))));
    let blocks: Vec<_> = regions.filter_map(|(op, region)| Some((op, region.entry()?.id()))).collect();
    let (mut all, mut meanings): (Vec<ValueId>, _) = (Vec::new(), rustc_hash::FxHashMap::default());
    for (op, block) in blocks {
        let nested = b.block(block).ops().flat_map(Op::walk).filter(|_| !meanings.is_empty());
        let operands = nested.flat_map(|user| user.operands().enumerate().map(move |(at, used)| (user.id(), at, used)));
        let stale = operands.filter_map(|(user, at, used)| Some((user, at, *meanings.get(&used.id())?)));
        stale.collect::<Vec<_>>().into_iter().for_each(|(user, at, value)| b.set_operand(user, at, value));
        let yielded = inline(b, block, &[])?;
        meanings.extend(b.op(op).results().map(Value::id).zip(yielded.iter().copied()));
        all.extend(yielded);
    }
    Yield::build(b, &all);
    Ok(())
}
