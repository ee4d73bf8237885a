//! The patterns of `scf.while`.
//!
//! The `before` region of the loop ends with an `scf.condition`. If its condition is true, it passes its other operands
//! to the arguments of the `after` region; otherwise they become the loop's results. Most patterns here use the fact
//! that the condition is therefore true inside `after`.

use isogloss_arith::ops::{CmpI, Constant, Select};
use isogloss_ir::{Builder, Definition, EditError, InsertPoint, Op, OpId, Value, ValueId};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::FxHashSet;

use super::conditionals::only_yields;
use super::edit::{inline_block, is_defined_directly_in, rebuild, replace_each};
use crate::ops::{Condition, If, While, block_of, terminator_of, types_of};

/// The `scf.condition` that ends the `before` region.
fn condition_op(op: While<'_>) -> Option<Condition<'_>> {
    terminator_of(op.before()).cast()
}

/// Each value that `terminator` passes on, with the argument of the `after` region that receives it.
fn passed_values<'a>(op: While<'a>, terminator: Condition<'a>) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
    terminator.values().zip(block_of(op.after()).arguments())
}

fn replace_by_bool(value: Value<'_>, constant: bool) -> Option<Rewrite> {
    let value = value.id();
    Rewrite::edit(move |b, _| {
        let constant = Constant::bool(b, constant);
        b.replace_all_uses(value, constant);
        Ok(())
    })
}

/// If the condition itself is passed to the `after` region, replaces that argument by `true`.
pub(super) fn passed_condition(op: While<'_>) -> Option<Rewrite> {
    let terminator = condition_op(op)?;
    for (value, argument) in passed_values(op, terminator) {
        if value == terminator.condition() && argument.is_used() {
            return replace_by_bool(argument, true);
        }
    }
    None
}

/// Replaces a comparison in the `after` region by `true` if it repeats the loop's condition, and by `false` if it is
/// the opposite.
///
/// ```text
/// %c = arith.cmpi slt, %x, %n
/// scf.condition(%c) %x
/// } do { ^bb0(%y):
/// %again = arith.cmpi slt, %y, %n    // true
/// ```
pub(super) fn repeated_comparison(op: While<'_>) -> Option<Rewrite> {
    let terminator = condition_op(op)?;
    let original = terminator.condition().defined_by::<CmpI>()?;
    for (value, argument) in passed_values(op, terminator) {
        let Some(side) = original.operands().position(|compared| compared == value) else { continue };
        let other_side = 1 - side;
        for again in argument.users().filter_map(Op::cast::<CmpI>) {
            let has_same_operands =
                again.operand(side) == argument && again.operand(other_side) == original.operand(other_side);
            if !has_same_operands || !again.is_used() {
                continue;
            }
            if again.predicate() == original.predicate() {
                return replace_by_bool(again.result(), true);
            }
            if again.predicate() == original.predicate().negated() {
                return replace_by_bool(again.result(), false);
            }
        }
    }
    None
}

/// Simplifies `condition(c) (select c, x, y)`.
///
/// The `after` region always receives `x`, and the loop's result is always `y`. So if only one of those two is used,
/// its value can be passed without the `select`.
pub(super) fn passed_selection(op: While<'_>) -> Option<Rewrite> {
    let terminator = condition_op(op)?;
    let mut new_operands = Vec::new();
    for (index, ((value, argument), result)) in passed_values(op, terminator).zip(op.results()).enumerate() {
        let Some(select) = value.defined_by::<Select>() else { continue };
        if select.condition() != terminator.condition() || (argument.is_used() && result.is_used()) {
            continue;
        }
        let chosen = if argument.is_used() { select.true_value() } else { select.false_value() };
        // Operand 0 is the condition.
        new_operands.push((1 + index, chosen.id()));
    }
    if new_operands.is_empty() {
        return None;
    }
    let terminator = terminator.id();
    Rewrite::edit(move |b, _| {
        for (position, chosen) in new_operands {
            b.set_operand(terminator, position, chosen);
        }
        Ok(())
    })
}

/// Moves the `then` region of an `scf.if` on the loop's condition to the start of the `after` region, since the one runs
/// exactly when the other does.
///
/// ```text
/// %x = if %c { a; yield %t } else { yield %e }        condition(%c) %e
/// condition(%c) %x                               =>   } do {
/// } do { ^bb0(%y): use(%y)                            a; use(%t)
/// ```
pub(super) fn move_if_down(op: While<'_>) -> Option<Rewrite> {
    let terminator = condition_op(op)?;
    let guard = terminator.previous()?.cast::<If>()?;
    if guard.condition() != terminator.condition() || !only_yields(guard.else_region()) {
        return None;
    }

    let mut captured = Vec::new();
    let mut seen = FxHashSet::default();
    for value in guard.then_region().ops().flat_map(Op::walk).flat_map(Op::operands) {
        if is_defined_directly_in(value, *op) && seen.insert(value.id()) {
            captured.push(value.id());
        }
    }

    let mut passed = terminator.values().ids();
    let mut guarded_arguments = Vec::new();
    for (index, (value, argument)) in passed_values(op, terminator).enumerate() {
        if let Definition::Result(defining_op, result) = value.definition()
            && defining_op == *guard
        {
            // What is passed now matters only to the loop's result, for which the condition is false.
            passed[index] = terminator_of(guard.else_region()).operand(result).id();
            guarded_arguments.push(GuardedArgument { argument: argument.id(), result });
        }
    }

    let motion = IfMotion {
        loop_op: op.id(),
        terminator: terminator.id(),
        guard: guard.id(),
        captured,
        passed,
        guarded_arguments,
    };
    Rewrite::try_replace(move |b| motion.apply(b))
}

/// The edits that [`move_if_down`] has decided on.
struct IfMotion {
    loop_op: OpId,
    /// The `scf.condition`.
    terminator: OpId,
    /// The `scf.if` just before it.
    guard: OpId,
    /// The values of the `before` region that the moved ops use. They must now be passed to `after` as well.
    captured: Vec<ValueId>,
    /// What the terminator is to pass in place of its present values.
    passed: Vec<ValueId>,
    guarded_arguments: Vec<GuardedArgument>,
}

/// An argument of the `after` region that receives a result of the `scf.if`.
struct GuardedArgument {
    argument: ValueId,
    /// The position of that result.
    result: usize,
}

impl IfMotion {
    /// Makes the edits, and returns the values that replace the results of the loop.
    fn apply(self, b: &mut Builder<'_>) -> Result<Vec<ValueId>, EditError> {
        let Self { loop_op, terminator, guard, captured, mut passed, guarded_arguments } = self;
        let after = block_of(b.op(loop_op).region(1)).id();
        let then_block = block_of(b.op(guard).region(0)).id();
        let initial = b.op(loop_op).operands().ids();
        let result_count = b.op(loop_op).results().len();
        let location = b.location().clone();

        for value in captured {
            let ty = b.value(value).ty();
            let argument = b.add_argument(after, ty, location.clone());
            b.replace_uses_if(value, argument, |used| used.op().ancestors().any(|ancestor| ancestor.id() == guard));
            passed.push(value);
        }
        Condition::set_values(b, terminator, &passed);

        let yielded = inline_block(&mut b.fork(InsertPoint::Start(after)), then_block, &[])?;
        for GuardedArgument { argument, result } in guarded_arguments {
            b.replace_all_uses(argument, yielded[result]);
        }
        b.erase_op(guard)?;

        // The loop has a result for each passed value. Those for the captured values stay unused.
        let types = types_of(b, &passed);
        let new_loop = rebuild(b, loop_op, &initial, &types)?;
        Ok(b.op(new_loop).results().slice(..result_count).ids())
    }
}

/// If the `scf.condition` passes a permutation of the arguments of its block, makes it pass them in order. The arguments
/// of the `after` region and the results of the loop are permuted to match.
pub(super) fn align_passed_values(op: While<'_>) -> Option<Rewrite> {
    let terminator = condition_op(op)?;
    let before = block_of(op.before());
    if terminator.values().len() != before.arguments().len() || terminator.values().eq(before.arguments()) {
        return None;
    }
    // For each passed value, its position among the arguments of `before`.
    let mut permutation = Vec::new();
    let mut seen = FxHashSet::default();
    for value in terminator.values() {
        let Definition::Argument(block, position) = value.definition() else { return None };
        if block != before || !seen.insert(position) {
            return None;
        }
        permutation.push(position);
    }

    let loop_op = op.id();
    let terminator = terminator.id();
    let after = block_of(op.after()).id();
    let aligned = before.arguments().ids();
    let initial = op.initial().ids();
    Rewrite::try_replace(move |b| {
        let permute = |values: &[ValueId]| permutation.iter().map(|&position| values[position]).collect::<Vec<_>>();
        let types = types_of(b, &aligned);
        let location = b.location().clone();

        // Block arguments cannot be reordered, so new ones are added and the old ones erased.
        let old_arguments = b.block(after).arguments().ids();
        let mut new_arguments = Vec::new();
        for &ty in &types {
            new_arguments.push(b.add_argument(after, ty, location.clone()));
        }
        replace_each(b, &old_arguments, &permute(&new_arguments));
        let old_arguments: FxHashSet<ValueId> = old_arguments.into_iter().collect();
        b.erase_arguments(after, |argument| old_arguments.contains(&argument.id()))?;

        Condition::set_values(b, terminator, &aligned);
        let new_loop = rebuild(b, loop_op, &initial, &types)?;
        Ok(permute(&b.op(new_loop).results().ids()))
    })
}
