//! The patterns of `scf.while`.

use isogloss_arith::ops::{CmpI, Constant, Select};
use isogloss_ir::{Definition, InsertPoint, Op, Value, ValueId};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::FxHashSet;

use super::conditionals::does_nothing;
use super::edit::{block_and_end, inline, is_inside, remake, replace_each};
use crate::ops::{Condition, If, While, block_of, end_of, types_of};

fn test_of(op: While<'_>) -> Option<Condition<'_>> {
    end_of(op.before()).cast()
}

/// Each value that the condition passes on, with the argument of the second region that gets it.
fn passed<'a>(op: While<'a>, test: Condition<'a>) -> impl Iterator<Item = (Value<'a>, Value<'a>)> + Clone {
    test.values().zip(block_of(op.after()).arguments())
}

fn replace_by_bool(value: Value<'_>, holds: bool) -> Option<Rewrite> {
    let value = value.id();
    Rewrite::edit(move |b, _| {
        let known = Constant::bool(b, holds);
        b.replace_all_uses(value, known);
        Ok(())
    })
}

/// A condition that is passed to the second region is true there.
pub(super) fn passed_condition(op: While<'_>) -> Option<Rewrite> {
    let test = test_of(op)?;
    let (_, argument) = passed(op, test).find(|&(value, argument)| value == test.condition() && argument.is_used())?;
    replace_by_bool(argument, true)
}

/// The comparison that let the second region run is true there, and its opposite is false.
pub(super) fn repeated_comparison(op: While<'_>) -> Option<Rewrite> {
    let test = test_of(op)?;
    let first = test.condition().defined_by::<CmpI>()?;
    passed(op, test).find_map(|(value, argument)| {
        let side = first.operands().position(|compared| compared == value)?;
        let repeats = |again: &CmpI<'_>| {
            again.operand(side).id() == argument.id() && again.operand(1 - side).id() == first.operand(1 - side).id()
        };
        let mut repeated = argument.users().filter_map(Op::cast::<CmpI>).filter(repeats);
        let related = [first.predicate(), first.predicate().negated()];
        let again = repeated.find(|again| again.is_used() && related.contains(&again.predicate()))?;
        replace_by_bool(again.result(), again.predicate() == first.predicate())
    })
}

/// condition(c) (select c, x, y) passes x if only the second region uses it, and y if only the result is used.
pub(super) fn passed_selection(op: While<'_>) -> Option<Rewrite> {
    let test = test_of(op)?;
    let mut changes = Vec::new();
    for (at, ((value, argument), result)) in passed(op, test).zip(op.results()).enumerate() {
        let Some(select) = value.defined_by::<Select>().filter(|select| select.condition() == test.condition()) else {
            continue;
        };
        match (argument.is_used(), result.is_used()) {
            (true, true) => {}
            (true, false) => changes.push((1 + at, select.true_value().id())),
            (false, _) => changes.push((1 + at, select.false_value().id())),
        }
    }
    let test = Some(test.id()).filter(|_| !changes.is_empty())?;
    Rewrite::edit(move |b, _| {
        for (position, chosen) in changes {
            b.set_operand(test, position, chosen);
        }
        Ok(())
    })
}

/// In `x = if c { a } else { yield y }; condition(c) x`, `a` runs just when the second region does, so it moves there.
pub(super) fn move_if_down(op: While<'_>) -> Option<Rewrite> {
    let test = test_of(op)?;
    let guard = test.previous()?.cast::<If>().filter(|guard| guard.condition() == test.condition())?;
    if !does_nothing(guard.else_region()) {
        return None;
    }
    // What the moved ops use of the first region must now be passed on too.
    let mut seen = FxHashSet::default();
    let used = guard.then_region().ops().flat_map(Op::walk).flat_map(Op::operands);
    let captured: Vec<_> = used.filter(|&v| is_inside(v, *op) && seen.insert(v.id())).map(Value::id).collect();
    let (mut values, mut guarded) = (test.values().ids(), Vec::new());
    for (at, (value, argument)) in passed(op, test).enumerate() {
        if let Definition::Result(source, position) = value.definition()
            && source == *guard
        {
            values[at] = end_of(guard.else_region()).operand(position).id();
            guarded.push((argument.id(), position));
        }
    }
    let (test, guard, initial, results) = (test.id(), guard.id(), op.initial().ids(), op.results().len());
    Rewrite::try_replace(move |b| {
        let op = b.op(test).parent().expect("the condition is in its loop").id();
        let ((after, _), (moved, _), location) =
            (block_and_end(b, op, 1), block_and_end(b, guard, 0), b.location().clone());
        for (&value, ty) in captured.iter().zip(types_of(b, &captured)) {
            let argument = b.add_argument(after, ty, location.clone());
            b.replace_uses_if(value, argument, |used| used.op().ancestors().any(|outer| outer.id() == guard));
        }
        values.extend(captured);
        Condition::set_values(b, test, &values);
        let yielded = inline(&mut b.fork(InsertPoint::Start(after)), moved, &[])?;
        replace_each(b, guarded.into_iter().map(|(argument, position)| (argument, yielded[position])));
        b.erase_op(guard)?;
        let types = types_of(b, &values);
        let twin = remake(b, op, &initial, &types)?;
        Ok(b.op(twin).results().slice(..results).ids())
    })
}

/// A condition that passes on just the arguments of its block does so in their order.
pub(super) fn align_passed_values(op: While<'_>) -> Option<Rewrite> {
    let (test, before) = (test_of(op)?, block_of(op.before()));
    if test.values().len() != before.arguments().len() || test.values().eq(before.arguments()) {
        return None;
    }
    let mut seen = FxHashSet::default();
    let position = |value: Value<'_>| match value.definition() {
        Definition::Argument(block, position) if block.id() == before.id() && seen.insert(position) => Some(position),
        _ => None,
    };
    let order: Vec<usize> = test.values().map(position).collect::<Option<_>>()?;
    let (op, test, aligned, initial) = (op.id(), test.id(), before.arguments().ids(), op.initial().ids());
    Rewrite::try_replace(move |b| {
        let ((after, _), types, location) = (block_and_end(b, op, 1), types_of(b, &aligned), b.location().clone());
        let old = b.block(after).arguments().ids();
        let new: Vec<ValueId> = types.iter().map(|&ty| b.add_argument(after, ty, location.clone())).collect();
        replace_each(b, old.into_iter().zip(order.iter().map(|&position| new[position])));
        let mut remaining = 0..new.len();
        b.erase_arguments(after, |_| remaining.next().is_some())?;
        Condition::set_values(b, test, &aligned);
        let twin = remake(b, op, &initial, &types)?;
        Ok(order.into_iter().map(|position| b.op(twin).result(position).id()).collect::<Vec<_>>())
    })
}
