//! What the printer must know about each isolated body before it prints anything.
//!
//! The [`BodyFacts`] of a body include those of all bodies nested in it. So this is a sum over the tree of bodies, from
//! the leaves up. The tree is kept in breadth-first order, where a child comes after its parent: one pass forwards
//! finds the bodies, and one backwards adds each to its parent, without recursion.
//!
//! To use threads, the top of the tree is expanded until enough subtrees hang from it, and those are summed in
//! parallel. A body costs time linear in its size, or only in its number of regions if the reader left a summary in its
//! store.

use super::PrintOptions;
use super::names::{Counts, generic_counts};
use crate::definitions::traits::IsolatedFromAbove;
use crate::ir::id::{ByStamp, Stamp};
use crate::ir::{Ir, Op, StoreView};

/// This many subtrees are enough to keep the threads busy.
const ENOUGH_SUBTREES: usize = 64;

/// Facts about an isolated body together with all bodies in it.
#[derive(Clone, Copy, Default)]
pub(super) struct BodyFacts {
    /// How many value names the generic form uses up here. It is zero for the custom form, where sibling bodies reuse
    /// names.
    pub(super) counts: Counts,
    /// The number of ops, including erased ones. It only serves to divide the work among threads.
    pub(super) op_count: usize,
    /// Whether anything may need an alias. If not, the dry run skips the body.
    pub(super) needs_state: bool,
}

impl BodyFacts {
    /// The facts about one store, without the bodies nested in it.
    fn of_store(store: StoreView<'_>, options: &PrintOptions) -> Self {
        let needs_state = match store.data.summary {
            // Locations are printed through aliases.
            _ if options.debug_info => true,
            Some(summary) => summary.needs_state,
            None => store.data.needs_state(),
        };
        let counts = if options.generic { generic_counts(store) } else { Counts::default() };
        Self { counts, op_count: store.data.ops.len(), needs_state }
    }

    fn include(&mut self, nested: Self) {
        self.counts += nested.counts;
        self.op_count += nested.op_count;
        self.needs_state |= nested.needs_state;
    }
}

/// A body in a list that is in breadth-first order.
struct Node {
    body: Stamp,
    /// The position in the list of the body around this one.
    parent: Option<usize>,
    facts: BodyFacts,
}

impl Node {
    fn new(body: Stamp, parent: Option<usize>) -> Self {
        Self { body, parent, facts: BodyFacts::default() }
    }
}

/// The facts about each isolated body in `op`.
pub(super) fn facts_of_bodies(op: Op<'_>, options: &PrintOptions) -> ByStamp<BodyFacts> {
    let ir = op.ir();
    let mut top = outermost_bodies(op);
    let expanded = expand(ir, &mut top, options, ENOUGH_SUBTREES);
    let subtrees = op.context().map(top[expanded..].iter_mut().collect(), |root: &mut Node| {
        let mut subtree = vec![Node::new(root.body, None)];
        expand(ir, &mut subtree, options, usize::MAX);
        add_to_parents(&mut subtree);
        root.facts = subtree[0].facts;
        subtree
    });
    add_to_parents(&mut top);

    let mut facts = ByStamp::default();
    facts.reserve(expanded + subtrees.iter().map(Vec::len).sum::<usize>());
    for node in top[..expanded].iter().chain(subtrees.iter().flatten()) {
        facts.insert(node.body, node.facts);
    }
    facts
}

/// The isolated bodies in `op` that are not inside another one.
fn outermost_bodies(op: Op<'_>) -> Vec<Node> {
    let mut bodies = Vec::new();
    let mut walk = op.walk();
    while let Some(op) = walk.next() {
        for body in op.regions().filter_map(|region| region.data().body) {
            bodies.push(Node::new(body, None));
        }
        if op.has_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        }
    }
    bodies
}

/// Expands the nodes in order: computes the facts about a node's own store, and appends its children. It stops early
/// once `frontier_limit` nodes are waiting. Returns how many nodes it expanded.
fn expand(ir: &Ir, nodes: &mut Vec<Node>, options: &PrintOptions, frontier_limit: usize) -> usize {
    let mut next = 0;
    while next < nodes.len() && nodes.len() - next < frontier_limit {
        let store = ir.store(nodes[next].body);
        nodes[next].facts = BodyFacts::of_store(store, options);
        nodes.extend(store.data.bodies().map(|child| Node::new(child, Some(next))));
        next += 1;
    }
    next
}

/// Makes the facts of each node include those of all its descendants.
fn add_to_parents(nodes: &mut [Node]) {
    for position in (0..nodes.len()).rev() {
        let Node { parent, facts, .. } = nodes[position];
        if let Some(parent) = parent {
            nodes[parent].facts.include(facts);
        }
    }
}
