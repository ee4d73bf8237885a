//! Simplifying one carried value of a loop, when an operand that feeds it has changed.
//!
//! These are the rules of [`forwarding`](super::forwarding) for a single position, at a cost that does not depend on
//! how many values the loop carries. They exist for speed only. A carried value that turns out to be invariant may let
//! a fold show that the next one is invariant too, and so on. If each step of such a chain looked at the whole loop,
//! the chain would take quadratic time.

use isogloss_ir::interfaces::RegionEdge;
use isogloss_ir::{Definition, Op, Value};

use super::forwarding::{Redundant, forwarding_edges, replace_redundant};
use crate::LoopLikeOp;
use crate::rewrite::{Rewrite, is_defined_directly_in};

/// How many receivers or uses one search looks at. The rules for the whole loop find what it misses.
const SEARCH_LIMIT: usize = 16;

/// Replaces the receivers of one operand if they are invariant, or duplicate another receiver.
///
/// `source` is a loop or one of its terminators, and `position` is that of the operand which has changed.
pub(super) fn simplify_operand(source: Op<'_>, position: usize) -> Option<Rewrite> {
    let owner = if source.has_regions() { source } else { source.parent()? };
    let loop_op = *owner.cast::<LoopLikeOp>()?;
    let edges = forwarding_edges(loop_op, &|_| None)?;

    let mut redundant = Vec::new();
    for edge in edges.iter().filter(|edge| edge.source() == source) {
        let Some(receiver) = receiver_of_operand(edge, position) else { continue };
        match invariant_value(loop_op, &edges, receiver) {
            Some(value) if receiver.is_used() => {
                redundant.push(Redundant { receiver: receiver.id(), replacement: value.id() });
            }
            Some(_) => {}
            None => redundant.extend(find_duplicate(&edges, edge, position)),
        }
    }
    replace_redundant(redundant)
}

/// The receiver to which `edge` forwards the operand of its source at `position`, if it forwards that operand.
fn receiver_of_operand<'a>(edge: &RegionEdge<'a>, position: usize) -> Option<Value<'a>> {
    let index = position.checked_sub(edge.operand_positions().start)?;
    edge.receivers().get(index)
}

/// The position of `value` among the results of its op or the arguments of its block.
fn position_of(value: Value<'_>) -> Option<usize> {
    match value.definition() {
        Definition::Result(_, position) | Definition::Argument(_, position) => Some(position),
        _ => None,
    }
}

/// The value that `edge` forwards to `receiver`, if that is one of its receivers.
fn input_on_edge<'a>(edge: &RegionEdge<'a>, receiver: Value<'a>) -> Option<Value<'a>> {
    // The receivers of an edge are consecutive results or arguments, so a subtraction does the work of a search.
    let first_receiver = edge.receivers().get(0)?;
    let index = position_of(receiver)?.checked_sub(position_of(first_receiver)?)?;
    if edge.receivers().get(index) != Some(receiver) {
        return None;
    }
    edge.operands().get(index)
}

/// The values that `edges` forward to `value`, in the order of the edges. There are none unless it is a receiver.
fn inputs_of<'a>(edges: &[RegionEdge<'a>], value: Value<'a>) -> Vec<Value<'a>> {
    edges.iter().filter_map(|edge| input_on_edge(edge, value)).collect()
}

/// The value from outside the loop that `receiver` always holds, if a short search backwards along the edges finds one.
fn invariant_value<'a>(loop_op: Op<'a>, edges: &[RegionEdge<'a>], receiver: Value<'a>) -> Option<Value<'a>> {
    let mut outer_value = None;
    // This list is both the queue and the visited set of a breadth-first search.
    let mut found = vec![receiver];
    let mut next = 0;
    while let Some(&value) = found.get(next) {
        next += 1;
        let inputs = inputs_of(edges, value);
        // A value without inputs is computed in the loop, so it may differ between iterations.
        if inputs.is_empty() || found.len() > SEARCH_LIMIT {
            return None;
        }
        for input in inputs {
            if is_defined_directly_in(input, loop_op) {
                if !found.contains(&input) {
                    found.push(input);
                }
            } else if outer_value.is_none_or(|known| known == input) {
                outer_value = Some(input);
            } else {
                return None;
            }
        }
    }
    // In a graph region a loop may start from its own result.
    outer_value.filter(|value| value.defining_op() != Some(loop_op))
}

/// Looks for two receivers of `edge` that have the same inputs, one of which gets the operand at `position`. The later
/// of the two is the redundant one.
fn find_duplicate<'a>(edges: &[RegionEdge<'a>], edge: &RegionEdge<'a>, position: usize) -> Option<Redundant> {
    // A duplicate gets the same value on this edge too, so only the other uses of that value can lead to one.
    for other in edge.source().operand(position).uses().take(SEARCH_LIMIT) {
        if other.op() == edge.source()
            && other.position() != position
            && let Some(earlier) = receiver_of_operand(edge, position.min(other.position()))
            && let Some(later) = receiver_of_operand(edge, position.max(other.position()))
            && later.is_used()
            && inputs_of(edges, earlier) == inputs_of(edges, later)
        {
            return Some(Redundant { receiver: later.id(), replacement: earlier.id() });
        }
    }
    None
}
