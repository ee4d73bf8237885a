//! The patterns of `scf.if`.
//!
//! In the comments, `c` and `d` are conditions, `x` and `y` are values, and `A`, `B` and so on are lists of ops.

use isogloss_arith::ops::{Constant, Select, XOrI};
use isogloss_ir::{BlockPoint, Builder, Definition, EditError, InsertPoint, Op, OpId, Region, Type, Value, ValueId};
use isogloss_passes::rewrite::{Rewrite, constant_of};
use rustc_hash::FxHashMap;

use super::edit::{OperandSlot, inline_block, is_defined_directly_in, replace_each, uses_own_result};
use crate::ops::{If, Yield, block_of, terminator_of};

/// Up to this many uses of a condition are looked at one by one. Beyond that, it is cheaper to search the regions.
const FEW_USES: usize = 16;

/// Whether `region` is left out, or holds nothing but its terminator.
pub(super) fn only_yields(region: Region<'_>) -> bool {
    region.ops().nth(1).is_none()
}

/// `c`, if `condition` is `xori c, true`.
fn negated_value(condition: Value<'_>) -> Option<Value<'_>> {
    let xor = condition.defined_by::<XOrI>()?;
    let is_negation = constant_of(xor.rhs())?.as_bool()?;
    // In a graph region the `xori` may use its own result.
    (is_negation && xor.lhs() != condition).then(|| xor.lhs())
}

/// Rewrites `if !c { A } else { B }` to `if c { B } else { A }`.
pub(super) fn swap_negated(op: If<'_>) -> Option<Rewrite> {
    let condition = negated_value(op.condition())?;
    // A double negation is left to its fold. In a graph region it may be a cycle, and the swaps would never end.
    if negated_value(condition).is_some() || op.else_region().is_empty() {
        return None;
    }
    let condition = condition.id();
    let (then_region, else_region) = (op.then_region().id(), op.else_region().id());
    let else_block = block_of(op.else_region()).id();
    Rewrite::edit(move |b, op| {
        If::set_condition(b, op, condition);
        b.move_blocks(then_region, BlockPoint::End(else_region))?;
        b.move_block(else_block, BlockPoint::End(then_region))
    })
}

/// Replaces a result of `if c { A; yield x } else { B; yield y }` by `select c, x, y`, if both `x` and `y` are defined
/// outside the op.
pub(super) fn select_outer_values(op: If<'_>) -> Option<Rewrite> {
    struct Selection {
        result: ValueId,
        if_true: ValueId,
        if_false: ValueId,
    }

    let then_values = terminator_of(op.then_region()).operands();
    let else_values = terminator_of(op.region_for(false)?).operands();
    let mut selections = Vec::new();
    for (result, (x, y)) in op.results().zip(then_values.zip(else_values)) {
        if result.is_used() && !is_defined_directly_in(x, *op) && !is_defined_directly_in(y, *op) {
            selections.push(Selection { result: result.id(), if_true: x.id(), if_false: y.id() });
        }
    }
    if selections.is_empty() || uses_own_result(*op) {
        return None;
    }
    let condition = op.condition().id();
    Rewrite::edit(move |b, _| {
        for Selection { result, if_true, if_false } in selections {
            let selected = Select::build(b, condition, if_true, if_false);
            b.replace_all_uses(result, selected);
        }
        Ok(())
    })
}

/// Rewrites `if c { A } else {}` to `if c { A }`.
pub(super) fn drop_empty_else(op: If<'_>) -> Option<Rewrite> {
    let else_region = op.region_for(false)?;
    if !op.results().is_empty() || !only_yields(else_region) {
        return None;
    }
    let block = block_of(else_region).id();
    Rewrite::edit(move |b, _| b.erase_blocks(&[block]))
}

/// The operands that use `value` in `region`, at any depth.
fn uses_in<'a>(region: Region<'a>, value: Value<'a>) -> Vec<OperandSlot> {
    let mut uses = Vec::new();
    if value.uses().nth(FEW_USES).is_none() {
        for used in value.uses() {
            if region.contains(used.op()) {
                uses.push(OperandSlot { op: used.op().id(), position: used.position() });
            }
        }
    } else {
        for op in region.ops().flat_map(Op::walk) {
            for (position, operand) in op.operands().enumerate() {
                if operand == value {
                    uses.push(OperandSlot { op: op.id(), position });
                }
            }
        }
    }
    uses
}

/// Replaces `c` by `true` in the `then` region of `if c`, and by `false` in its `else` region. One rewrite handles one
/// region.
pub(super) fn propagate_condition(op: If<'_>) -> Option<Rewrite> {
    let condition = op.condition();
    if condition.single_use().is_some() || constant_of(condition).is_some() {
        return None;
    }
    for truth in [true, false] {
        let Some(region) = op.region_for(truth) else { continue };
        let uses = uses_in(region, condition);
        if uses.is_empty() {
            continue;
        }
        return Rewrite::edit(move |b, _| {
            let constant = Constant::bool(b, truth);
            for slot in uses {
                b.set_operand(slot.op, slot.position, constant);
            }
            Ok(())
        });
    }
    None
}

/// Rewrites `if c { if d { A } else { yield y } } else { yield y }` to `if (select c, d, false) { A } else { yield y
/// }`.
///
/// The new condition is not `c & d`, because `d` may be poison where `c` is false. `c & d` would then be poison too,
/// and to branch on it is undefined.
pub(super) fn combine_nested(outer: If<'_>) -> Option<Rewrite> {
    let outer_yield = terminator_of(outer.then_region());
    let inner = block_of(outer.then_region()).first_op()?.cast::<If>()?;
    if inner.next() != Some(outer_yield) || !only_yields(outer.else_region()) || !only_yields(inner.else_region()) {
        return None;
    }
    // The new op cannot tell which of the two conditions was false, so the results must be the same in both cases.
    for (index, yielded) in outer_yield.operands().enumerate() {
        let if_inner_is_false = match yielded.definition() {
            Definition::Result(op, position) if op == *inner => terminator_of(inner.else_region()).operand(position),
            _ => yielded,
        };
        let if_outer_is_false = terminator_of(outer.else_region()).operand(index);
        if if_inner_is_false != if_outer_is_false {
            return None;
        }
    }

    let (c, d) = (outer.condition().id(), inner.condition().id());
    let inner_block = block_of(inner.then_region()).id();
    let inner = inner.id();
    Rewrite::edit(move |b, outer| {
        let constant_false = Constant::bool(b, false);
        let both = Select::build(b, c, d, constant_false);
        If::set_condition(b, outer, both);
        let yielded = inline_block(&mut b.fork(InsertPoint::Before(inner)), inner_block, &[])?;
        b.replace_op(inner, &yielded)
    })
}

/// The condition of an `scf.if`, as a value or the negation of one.
struct Literal<'a> {
    value: Value<'a>,
    is_negated: bool,
}

impl<'a> Literal<'a> {
    fn of(op: If<'a>) -> Self {
        match negated_value(op.condition()) {
            Some(value) => Self { value, is_negated: true },
            None => Self { value: op.condition(), is_negated: false },
        }
    }
}

/// `neighbour`, if it is an `scf.if` whose condition is that of `op` or its opposite.
fn combinable<'a>(op: If<'a>, neighbour: Option<Op<'a>>) -> Option<If<'a>> {
    let neighbour = neighbour?.cast::<If>()?;
    (Literal::of(neighbour).value == Literal::of(op).value).then_some(neighbour)
}

/// One of the adjacent `scf.if`s that [`combine_neighbours`] combines.
struct CombinedIf {
    op: OpId,
    /// Whether its condition is the opposite of the first one's.
    is_opposite: bool,
}

/// Rewrites `if c { A } else { B }; if c { C } else { D }` to `if c { A; C } else { B; D }`, for any number of adjacent
/// ops. One whose condition is `!c` takes part with its regions swapped.
pub(super) fn combine_neighbours(first: If<'_>) -> Option<Rewrite> {
    // Only the first op of a sequence matches, and it combines all of them. Pair by pair, ops would move many times.
    if combinable(first, first.next()).is_none() || combinable(first, first.previous()).is_some() {
        return None;
    }
    let sequence = std::iter::successors(Some(first), |&op| combinable(op, op.next()));
    let result_types: Vec<Type> = sequence.clone().flat_map(|op| op.results().types()).collect();
    if !result_types.is_empty() && first.parent_region()?.is_graph() && !sequence.clone().all(precedes_its_users) {
        return None;
    }

    let condition = first.condition().id();
    let first_is_negated = Literal::of(first).is_negated;
    let sequence: Vec<CombinedIf> = sequence
        .map(|op| CombinedIf { op: op.id(), is_opposite: Literal::of(op).is_negated != first_is_negated })
        .collect();
    Rewrite::edit(move |b, _| {
        let (combined, then_block, else_block) = If::define(b, condition, &result_types);
        fill_combined_block(&mut b.fork(InsertPoint::End(then_block)), &sequence, true)?;
        fill_combined_block(&mut b.fork(InsertPoint::End(else_block)), &sequence, false)?;

        let old_results: Vec<ValueId> = sequence.iter().flat_map(|old| b.op(old.op).results().ids()).collect();
        let new_results = b.op(combined).results().ids();
        replace_each(b, &old_results, &new_results);
        for old in sequence {
            b.erase_op(old.op)?;
        }
        Ok(())
    })
}

/// Whether the results of `op` are used only in or under later ops of its block. A graph region does not promise that.
fn precedes_its_users(op: If<'_>) -> bool {
    let is_later = |user: Op<'_>| std::iter::once(user).chain(user.ancestors()).any(|ancestor| op.is_before(ancestor));
    op.results().flat_map(Value::users).all(is_later)
}

/// Fills one block of the combined op with the regions of `sequence` that run if its condition is `truth`.
fn fill_combined_block(b: &mut Builder<'_>, sequence: &[CombinedIf], truth: bool) -> Result<(), EditError> {
    let mut all_yielded = Vec::new();
    // For each result of the ops handled so far, the value that it has in this block.
    let mut value_of_result: FxHashMap<ValueId, ValueId> = FxHashMap::default();
    for &CombinedIf { op, is_opposite } in sequence {
        let view = b.op(op).cast::<If>().expect("only `scf.if`s are combined");
        let Some(region) = view.region_for(truth != is_opposite) else { continue };
        let block = block_of(region).id();

        for (slot, value) in operands_to_remap(region, &value_of_result) {
            b.set_operand(slot.op, slot.position, value);
        }
        let yielded = inline_block(b, block, &[])?;
        for (result, &value) in b.op(op).results().zip(&yielded) {
            value_of_result.insert(result.id(), value);
        }
        all_yielded.extend(yielded);
    }
    Yield::build(b, &all_yielded);
    Ok(())
}

/// The operands in `region`, at any depth, that use a key of `mapping`. Each comes with the value that it maps to.
fn operands_to_remap(region: Region<'_>, mapping: &FxHashMap<ValueId, ValueId>) -> Vec<(OperandSlot, ValueId)> {
    let mut found = Vec::new();
    if mapping.is_empty() {
        return found;
    }
    for op in region.ops().flat_map(Op::walk) {
        for (position, operand) in op.operands().enumerate() {
            if let Some(&value) = mapping.get(&operand.id()) {
                found.push((OperandSlot { op: op.id(), position }, value));
            }
        }
    }
    found
}
