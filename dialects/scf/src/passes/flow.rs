//! The patterns on the values that flow along the edges of a sequential op. A *receiver* is a result or block argument
//! that gets such values.

use isogloss_ir::interfaces::{KnownConstants, RegionBranchOp, RegionEdge};
use isogloss_ir::{Op, Region, Value, ValueId};
use isogloss_passes::rewrite::{Rewrite, constant_of};
use rustc_hash::FxHashMap;

use super::edit::{is_inside, replace_each, uses_itself};
use crate::ops::{Condition, For, Yield};

/// The edges of `op` that hand over a value, unless it has an exit of which that is not known.
pub(super) fn edges_of<'a>(op: Op<'a>, known: KnownConstants<'_, 'a>) -> Option<Vec<RegionEdge<'a>>> {
    let (branch, mut edges) = (op.cast::<RegionBranchOp>()?, Vec::new());
    if op.name().dialect() != "scf" || !branch.exits().all(|exit| exit.is::<Yield>() || exit.is::<Condition>()) {
        return None;
    }
    for source in [op].into_iter().chain(branch.exits()) {
        branch.visit_edges(source, known, &mut |edge| edges.extend((!edge.receivers().is_empty()).then_some(edge)));
    }
    Some(edges)
}

/// Each receiver of `edge`, with what it gets.
fn transfers<'a>(edge: &RegionEdge<'a>) -> impl Iterator<Item = (Value<'a>, Value<'a>)> + use<'a> {
    edge.receivers().zip(edge.operands())
}

pub(super) fn replace(pairs: Vec<(ValueId, ValueId)>) -> Option<Rewrite> {
    if pairs.is_empty() {
        return None;
    }
    Rewrite::edit(move |b, _| {
        replace_each(b, pairs);
        Ok(())
    })
}

/// A receiver that can only ever hold one value from outside the op is that value.
pub(super) fn replace_invariants(op: Op<'_>) -> Option<Rewrite> {
    // A loop that is sure to run does not give its initial values. Other ops with constant conditions go whole.
    let edges = edges_of(op, &|value| op.is::<For>().then(|| constant_of(value))?)?;
    let all = || edges.iter().flat_map(transfers);
    if all().all(|(_, given)| is_inside(given, op)) || uses_itself(op) {
        return None;
    }
    let mut flows_to: FxHashMap<ValueId, Vec<ValueId>> = all().map(|(to, _)| (to.id(), Vec::new())).collect();
    // A receiver with what it may hold: one outer value, or `None` for anything.
    let mut pending = Vec::new();
    for (to, given) in all() {
        match flows_to.get_mut(&given.id()) {
            Some(later) => later.push(to.id()),
            None => pending.push((to.id(), (!is_inside(given, op)).then(|| given.id()))),
        }
    }
    let mut holds: FxHashMap<ValueId, Option<ValueId>> = FxHashMap::default();
    while let Some((receiver, value)) = pending.pop() {
        let joined = value.filter(|_| holds.get(&receiver).is_none_or(|&earlier| earlier == value));
        if holds.insert(receiver, joined) != Some(joined) {
            pending.extend(flows_to[&receiver].iter().map(|&later| (later, joined)));
        }
    }
    let used = all().map(|(to, _)| to).filter(|to| to.is_used());
    replace(used.filter_map(|to| Some((to.id(), holds.remove(&to.id())??))).collect())
}

/// Two receivers that get the same value on each edge are the same.
pub(super) fn replace_duplicates(op: Op<'_>) -> Option<Rewrite> {
    if op.results().len() < 2 && op.operands().len() < 2 {
        return None;
    }
    let mut edges = edges_of(op, &|_| None)?;
    edges.retain(|edge| edge.receivers().len() > 1);
    let target = |edge: &RegionEdge<'_>| edge.target().map(Region::position);
    edges.sort_by_key(target);
    let mut pairs = Vec::new();
    for incoming in edges.chunk_by(|a, b| target(a) == target(b)) {
        let mut first_with = FxHashMap::default();
        for (at, receiver) in incoming[0].receivers().enumerate() {
            let given: Vec<ValueId> = incoming.iter().filter_map(|edge| Some(edge.operands().get(at)?.id())).collect();
            let first = *first_with.entry(given).or_insert(receiver.id());
            pairs.extend((first != receiver.id() && receiver.is_used()).then_some((receiver.id(), first)));
        }
    }
    replace(pairs)
}
