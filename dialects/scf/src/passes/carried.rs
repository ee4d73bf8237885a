//! Simplifying one carried value of a loop, when an operand for it has changed.
//!
//! These are the rules of [`flow`](super::flow) for a single position, at a cost that does not depend on the width of the
//! loop. A carried value that turns out to be invariant may let a fold show that the next one is, and so on. With only the
//! rules for the whole loop, such a chain would take quadratic time.

use isogloss_ir::interfaces::RegionEdge;
use isogloss_ir::{Definition, Op, Value, ValueId};
use isogloss_passes::rewrite::Rewrite;

use super::edit::is_inside;
use super::flow::{edges_of, replace};
use crate::ops::{For, While};

/// How many receivers or uses are looked at. The rules for the whole loop find the rest.
const SEARCH_LIMIT: usize = 16;

/// Replaces the receivers of the operand of `source` at `position` if they are invariant, or repeat another.
pub(super) fn simplify_operand(source: Op<'_>, position: usize) -> Option<Rewrite> {
    let is_loop = |op: &Op<'_>| op.is::<For>() || op.is::<While>();
    let op = Some(source).filter(is_loop).or(source.parent().filter(is_loop))?;
    let edges = edges_of(op, &|_| None)?;
    let mut pairs = Vec::new();
    for edge in edges.iter().filter(|edge| edge.source() == source) {
        let Some(receiver) = receiver_at(edge, position) else { continue };
        match invariant_value(op, &edges, receiver) {
            Some(value) if receiver.is_used() => pairs.push((receiver.id(), value.id())),
            Some(_) => {}
            None => pairs.extend(duplicate(&edges, edge, position)),
        }
    }
    replace(pairs)
}

/// What `edge` hands the operand of its source at `position` to.
fn receiver_at<'a>(edge: &RegionEdge<'a>, position: usize) -> Option<Value<'a>> {
    edge.receivers().get(position.checked_sub(edge.operand_positions().start)?)
}

/// The values that `edges` hand to `receiver`, in their order. It is empty for any other value.
fn inputs<'a>(edges: &[RegionEdge<'a>], receiver: Value<'a>) -> Vec<Value<'a>> {
    let number = |value: Value<'a>| match value.definition() {
        Definition::Result(_, number) | Definition::Argument(_, number) => Some(number),
        _ => None,
    };
    let input = |edge: &RegionEdge<'a>| {
        let index = number(receiver)?.checked_sub(number(edge.receivers().get(0)?)?)?;
        edge.operands().get(index).filter(|_| edge.receivers().get(index) == Some(receiver))
    };
    edges.iter().filter_map(input).collect()
}

/// The one value from outside `op` that `receiver` can hold.
fn invariant_value<'a>(op: Op<'a>, edges: &[RegionEdge<'a>], receiver: Value<'a>) -> Option<Value<'a>> {
    let (mut receivers, mut done, mut outer) = (vec![receiver], 0, None);
    while let Some(&receiver) = receivers.get(done) {
        let inputs = inputs(edges, receiver);
        if inputs.is_empty() || receivers.len() > SEARCH_LIMIT {
            return None;
        }
        for input in inputs {
            if is_inside(input, op) {
                receivers.extend((!receivers.contains(&input)).then_some(input));
            } else if *outer.get_or_insert(input) != input {
                return None;
            }
        }
        done += 1;
    }
    // In a graph region a loop may start from its own result.
    outer.filter(|value| value.defining_op() != Some(op))
}

/// Two receivers of `edge` with the same inputs, of which one gets the operand at `position`: the later, and the earlier.
fn duplicate<'a>(edges: &[RegionEdge<'a>], edge: &RegionEdge<'a>, position: usize) -> Option<(ValueId, ValueId)> {
    let uses = edge.source().operand(position).uses().take(SEARCH_LIMIT);
    let mut others = uses.filter(|used| used.op() == edge.source() && used.position() != position);
    others.find_map(|other| {
        let earlier = receiver_at(edge, position.min(other.position()))?;
        let later = receiver_at(edge, position.max(other.position()))?;
        (later.is_used() && inputs(edges, earlier) == inputs(edges, later)).then(|| (later.id(), earlier.id()))
    })
}
