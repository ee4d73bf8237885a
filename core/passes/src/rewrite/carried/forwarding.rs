//! Replacing results and block arguments that always equal another value.
//!
//! Control enters and leaves the regions of an op along *edges* ([`RegionEdge`]), and each edge forwards operands
//! to block arguments or results. Those are the edge's *receivers*; MLIR calls them successor inputs. A receiver is
//! like a phi node whose inputs are the operands that are forwarded to it, and the two patterns here are the usual ways
//! to remove a redundant phi node: it has only one real input, or it has the same inputs as another.
//!
//! The patterns see only edges, so they serve conditionals, switches, counted loops and
//! `while` loops alike. Apart from sorting the edges, they take time linear in the number of forwarded operands. They
//! only replace uses; [`unused`](super::unused) then removes the receiver.

use isogloss_ir::interfaces::{KnownConstants, RegionBranchOp, RegionEdge};
use isogloss_ir::{Op, Region, Value, ValueId};
use rustc_hash::FxHashMap;

use crate::LoopLikeOp;
use crate::memory::CarriesValuesOp;
use crate::rewrite::{Rewrite, constant_of, is_defined_directly_in, uses_own_result};

/// The edges of `op` that forward at least one value and can be taken, given the `known` constants.
///
/// It is `None` unless `op` says that it can be rebuilt to carry other values.
pub(super) fn forwarding_edges<'a>(op: Op<'a>, known: KnownConstants<'_, 'a>) -> Option<Vec<RegionEdge<'a>>> {
    let branch = op.cast::<RegionBranchOp>()?;
    op.cast::<CarriesValuesOp>()?.carrying()?;
    let mut edges = Vec::new();
    for source in std::iter::once(op).chain(branch.exits()) {
        branch.visit_edges(source, known, &mut |edge| {
            if !edge.receivers().is_empty() {
                edges.push(edge);
            }
        });
    }
    Some(edges)
}

/// A receiver, and the value that it always equals.
pub(super) struct Redundant {
    pub(super) receiver: ValueId,
    pub(super) replacement: ValueId,
}

/// The rewrite that replaces the uses of each redundant receiver, if there is any.
pub(super) fn replace_redundant(redundant: Vec<Redundant>) -> Option<Rewrite> {
    if redundant.is_empty() {
        return None;
    }
    Rewrite::edit(move |b, _| {
        for Redundant { receiver, replacement } in redundant {
            b.replace_all_uses(receiver, replacement);
        }
        Ok(())
    })
}

/// One value that one edge forwards.
struct Transfer<'a> {
    input: Value<'a>,
    receiver: Value<'a>,
}

fn transfers<'a>(edges: &[RegionEdge<'a>]) -> impl Iterator<Item = Transfer<'a>> {
    let pairs = edges.iter().flat_map(|edge| edge.operands().zip(edge.receivers()));
    pairs.map(|(input, receiver)| Transfer { input, receiver })
}

/// What is known of a receiver that some input has reached.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    /// All inputs so far were this value, which is defined outside the op.
    Invariant(ValueId),
    Varying,
}

/// Replaces each receiver that can only ever hold one value from outside the op by that value.
pub(super) fn replace_invariants(op: Op<'_>) -> Option<Rewrite> {
    // Constants matter only for a counted loop: if it is sure to run, its initial values do not reach its results. Any other
    // op with a constant condition is inlined as a whole.
    let is_counted = op.cast::<LoopLikeOp>().is_some_and(|looped| !looped.induction_variables().is_empty());
    let known = |value| if is_counted { constant_of(value) } else { None };
    let edges = forwarding_edges(op, &known)?;
    let has_outer_input = transfers(&edges).any(|transfer| !is_defined_directly_in(transfer.input, op));
    if !has_outer_input || uses_own_result(op) {
        return None;
    }

    let mut contents = propagate_inputs(op, &edges);
    let mut redundant = Vec::new();
    for Transfer { receiver, .. } in transfers(&edges) {
        // Several edges lead to one receiver. Removing its entry keeps it from being listed twice.
        if receiver.is_used()
            && let Some(Contents::Invariant(replacement)) = contents.remove(&receiver.id())
        {
            redundant.push(Redundant { receiver: receiver.id(), replacement });
        }
    }
    replace_redundant(redundant)
}

/// Finds the contents of each receiver of `op`.
///
/// An input may itself be a receiver, as when a loop yields one of its arguments. So this is an optimistic dataflow
/// analysis: the other inputs are pushed along such links until nothing changes. A receiver changes at most twice.
fn propagate_inputs(op: Op<'_>, edges: &[RegionEdge<'_>]) -> FxHashMap<ValueId, Contents> {
    // For each receiver, the receivers to which it is forwarded in turn.
    let mut forwarded_to: FxHashMap<ValueId, Vec<ValueId>> =
        transfers(edges).map(|transfer| (transfer.receiver.id(), Vec::new())).collect();
    let mut worklist = Vec::new();
    for Transfer { input, receiver } in transfers(edges) {
        if let Some(receivers) = forwarded_to.get_mut(&input.id()) {
            receivers.push(receiver.id());
        } else if is_defined_directly_in(input, op) {
            worklist.push((receiver.id(), Contents::Varying));
        } else {
            worklist.push((receiver.id(), Contents::Invariant(input.id())));
        }
    }

    let mut contents = FxHashMap::default();
    while let Some((receiver, incoming)) = worklist.pop() {
        let old = contents.get(&receiver).copied();
        let new = if old.is_none_or(|old| old == incoming) { incoming } else { Contents::Varying };
        if old != Some(new) {
            contents.insert(receiver, new);
            worklist.extend(forwarded_to[&receiver].iter().map(|&next| (next, new)));
        }
    }
    contents
}

/// Replaces a receiver by an earlier one of the same block or op, if every edge forwards the same value to both.
pub(super) fn replace_duplicates(op: Op<'_>) -> Option<Rewrite> {
    if op.results().len() < 2 && op.operands().len() < 2 {
        return None;
    }
    let mut edges = forwarding_edges(op, &|_| None)?;
    edges.retain(|edge| edge.receivers().len() > 1);
    let target = |edge: &RegionEdge<'_>| edge.target().map(Region::position);
    edges.sort_by_key(target);

    let mut redundant = Vec::new();
    // All edges into one target have the same receivers.
    for incoming in edges.chunk_by(|a, b| target(a) == target(b)) {
        let mut first_with_inputs = FxHashMap::default();
        for (index, receiver) in incoming[0].receivers().enumerate() {
            let inputs: Vec<ValueId> =
                incoming.iter().filter_map(|edge| edge.operands().get(index)).map(Value::id).collect();
            let first = *first_with_inputs.entry(inputs).or_insert(receiver.id());
            if first != receiver.id() && receiver.is_used() {
                redundant.push(Redundant { receiver: receiver.id(), replacement: first });
            }
        }
    }
    replace_redundant(redundant)
}
