//! What branches do to threads: which blocks only some of them run, and which ways into a block they split between.
//!
//! Threads that part at a branch meet again at its immediate post-dominator. Each edge of the branch controls the
//! blocks on a path up the post-dominator tree, from the edge's target to just below that meeting point. To link the
//! branch to each of them could take quadratic space. So each node has a skew-binary jump pointer up the tree, and a
//! fact that leads to all the nodes which the jump passes. Any path is then covered by a logarithmic number of such
//! facts.
//!
//! Post-dominance needs every node to reach the exit. A loop that is never left therefore gets an extra way out, by
//! splitting one of its blocks into two nodes.

use std::collections::BinaryHeap;

use isogloss_ir::cfg::{Graph, NodeIndex, Table};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Divergence, Fact};
use crate::analysis::components::node_components;
use crate::analysis::forest::{Forest, ROOT};

/// The node that follows all ways out. Blocks have the nodes that they have in the dominator [`Forest`].
pub(super) const EXIT: NodeIndex = ROOT;

/// An edge of the IR. A block without successors has one to [`EXIT`], at position 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge {
    pub(super) source: NodeIndex,
    /// The position of the successor.
    pub(super) position: usize,
}

#[derive(Clone, Copy)]
struct Successor {
    target: NodeIndex,
    /// `None` for one that was added to open an endless loop.
    edge: Option<Edge>,
}

#[derive(Clone)]
struct Node {
    successors: Vec<Successor>,
    /// The fact that threads take different edges out of it.
    branch: Option<Fact>,
    /// Its immediate post-dominator, and its depth in that tree.
    parent: NodeIndex,
    depth: usize,
    /// A skew-binary jump pointer, by which any ancestor is a logarithmic number of steps away.
    jump: NodeIndex,
    /// Its siblings in that tree which have an edge to it, or to a node that it post-dominates.
    earlier_siblings: Vec<NodeIndex>,
}

impl Node {
    fn new(successors: Vec<Successor>, branch: Option<Fact>) -> Self {
        Self { successors, branch, parent: EXIT, depth: 0, jump: EXIT, earlier_siblings: Vec::new() }
    }

    fn targets(&self) -> impl Iterator<Item = NodeIndex> + use<'_> {
        self.successors.iter().map(|successor| successor.target)
    }
}

/// An edge into a node from one that it immediately post-dominates.
#[derive(Clone, Copy)]
struct Arrival {
    from: NodeIndex,
    edge: Edge,
}

/// By which edges the paths from a node arrive at a join.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrives {
    ByClass(usize),
    BySeveralClasses,
}

/// One view of the edges of a body, with its post-dominator tree.
pub(super) struct Control {
    nodes: Table<NodeIndex, Node>,
    /// The edges of `nodes`, each turned round.
    reversed: Graph,
    /// For each node, the fact that only some threads run it.
    pub(super) partial: Table<NodeIndex, Fact>,
    pub(super) is_in_cycle: Table<NodeIndex, bool>,
    arrivals: Table<NodeIndex, Vec<Arrival>>,
    /// For each node, the first node of its block. That is itself, unless it is the second half of a block that was
    /// split.
    blocks: Table<NodeIndex, NodeIndex>,
    /// For each block, the node that has its edges.
    ends: Table<NodeIndex, NodeIndex>,
}

impl Control {
    /// `branches` has the fact for the branch of each block of `cfg`, and `is_left_out` marks the edges that do not
    /// count.
    pub(super) fn new(
        graph: &mut Divergence,
        cfg: &Graph,
        branches: &Table<NodeIndex, Fact>,
        is_left_out: impl Fn(Edge, NodeIndex) -> bool,
    ) -> Self {
        let mut nodes = Table::filled(1, Node::new(Vec::new(), None));
        for source in cfg.nodes().skip(1) {
            let mut successors = Vec::new();
            for (position, target) in cfg.successors(source).enumerate() {
                let edge = Edge { source, position };
                if !is_left_out(edge, target) {
                    successors.push(Successor { target, edge: Some(edge) });
                }
            }
            if successors.is_empty() {
                successors.push(Successor { target: EXIT, edge: Some(Edge { source, position: 0 }) });
            }
            let branch = (successors.len() > 1).then_some(branches[source]);
            nodes.push(Node::new(successors, branch));
        }
        let is_in_cycle = open_endless_loops(&mut nodes, cfg);
        let partial = nodes.keys().map(|_| graph.fact()).collect();
        let mut reversed_edges = Vec::new();
        let mut blocks: Table<NodeIndex, NodeIndex> = nodes.keys().collect();
        let mut ends: Table<NodeIndex, NodeIndex> = cfg.nodes().collect();
        for (index, node) in nodes.iter() {
            for successor in &node.successors {
                reversed_edges.push((successor.target, index));
                if let Some(edge) = successor.edge {
                    blocks[index] = edge.source;
                    ends[edge.source] = index;
                }
            }
        }
        let reversed = Graph::new(nodes.len(), reversed_edges);
        let arrivals = reversed.node_table(Vec::new());
        let mut control = Self { nodes, reversed, partial, is_in_cycle, arrivals, blocks, ends };
        let spans = control.build_tree(graph);
        control.add_control_dependences(graph, &spans);
        control
    }

    /// Builds the post-dominator tree. Returns the *span* of each node: a fact that leads to the `partial` of all nodes
    /// from that one up to just below its jump.
    fn build_tree(&mut self, graph: &mut Divergence) -> Table<NodeIndex, Fact> {
        let mut spans = self.partial.clone();
        for (node, parent) in self.reversed.immediate_dominators(EXIT) {
            let depth = |node: NodeIndex| self.nodes[node].depth;
            let far = self.nodes[parent].jump;
            let farther = self.nodes[far].jump;
            let mut jump = parent;
            // Two jumps of equal length merge into one that is a step longer than both together.
            if parent != EXIT && depth(parent) - depth(far) == depth(far) - depth(farther) {
                jump = farther;
                spans[node] = graph.fact();
                for part in [self.partial[node], spans[parent], spans[far]] {
                    graph.depend(part, spans[node]);
                }
            }
            self.nodes[node].depth = depth(parent) + 1;
            self.nodes[node].parent = parent;
            self.nodes[node].jump = jump;
        }
        spans
    }

    /// Makes each node depend on the branches that it is control dependent on.
    fn add_control_dependences(&mut self, graph: &mut Divergence, spans: &Table<NodeIndex, Fact>) {
        for source in self.nodes.keys().skip(1) {
            let Node { parent: join, depth, branch, .. } = self.nodes[source];
            // Only some threads take an edge if they disagree on the branch, or if only some came to it.
            let causes = [branch, Some(self.partial[source])];
            let mut splits = None;
            for Successor { target, edge } in self.nodes[source].successors.clone() {
                if target == join {
                    if let Some(edge) = edge {
                        self.arrivals[join].push(Arrival { from: source, edge });
                    }
                    continue;
                }
                let splits = *splits.get_or_insert_with(|| graph.any(causes.into_iter().flatten()));
                // Climb to the child of `join`, which is as deep as `source`.
                let mut next = target;
                while self.nodes[next].depth > depth {
                    let Node { parent, jump, .. } = self.nodes[next];
                    if self.nodes[jump].depth >= depth {
                        graph.depend(spans[next], splits);
                        next = jump;
                    } else {
                        graph.depend(self.partial[next], splits);
                        next = parent;
                    }
                }
                graph.depend(self.partial[next], splits);
                self.nodes[next].earlier_siblings.push(source);
            }
        }
    }

    /// The branches whose ways meet again at `join`, and can get there by edges of different classes.
    ///
    /// Classes spread backwards over the children of `join`. Each child changes at most twice: to one class, then to
    /// several.
    pub(super) fn deciders(&self, join: NodeIndex, class: impl Fn(Edge) -> Option<usize>) -> Vec<Fact> {
        let mut pending = Vec::new();
        for arrival in &self.arrivals[join] {
            if let Some(class) = class(arrival.edge) {
                pending.push((arrival.from, Arrives::ByClass(class)));
            }
        }
        let mut known = FxHashMap::<NodeIndex, Arrives>::default();
        let mut found = Vec::new();
        while let Some((node, new)) = pending.pop() {
            let arrives = match known.get(&node) {
                None => new,
                Some(&old) if old == new || old == Arrives::BySeveralClasses => continue,
                Some(_) => Arrives::BySeveralClasses,
            };
            known.insert(node, arrives);
            if arrives == Arrives::BySeveralClasses {
                found.extend(self.nodes[node].branch);
            }
            for &sibling in &self.nodes[node].earlier_siblings {
                pending.push((sibling, arrives));
            }
        }
        found
    }

    /// The block at which the ways out of `block` meet again, or [`EXIT`].
    pub(super) fn join(&self, block: NodeIndex) -> NodeIndex {
        self.blocks[self.nodes[self.ends[block]].parent]
    }

    /// The branches from which a thread can come to `target` before it meets the threads that went another way.
    ///
    /// With `is_from_inside`, these are the branches of the loop whose header `target` is. Otherwise they are those
    /// from the immediate dominator of `target` on. An earlier branch decides who comes, but not by which edge or how
    /// often.
    ///
    /// The search goes backwards. A path avoids the post-dominator of its first node exactly if it never rises above
    /// that node in the tree, so the paths that stay deepest are tried first. Each node takes one of `steps`, and the
    /// result is `None` if they run out.
    pub(super) fn open_branches(
        &self,
        dominators: &Forest,
        target: NodeIndex,
        is_from_inside: bool,
        steps: &mut usize,
    ) -> Option<Vec<Fact>> {
        let first = if is_from_inside { target } else { dominators.parent(target) };
        let is_back_edge =
            |source: NodeIndex, node: NodeIndex| dominators.dominates(self.blocks[node], self.blocks[source]);
        // Each node with the least depth on its path to `target`.
        let mut pending = BinaryHeap::new();
        for source in self.reversed.successors(target) {
            if !is_from_inside || is_back_edge(source, target) {
                pending.push((self.nodes[target].depth, source));
            }
        }
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some((least_depth, number)) = pending.pop() {
            let is_in_reach = dominators.dominates(first, self.blocks[number]);
            if !is_in_reach || !seen.insert(number) {
                continue;
            }
            *steps = steps.checked_sub(1)?;
            let node = &self.nodes[number];
            if least_depth >= node.depth {
                found.extend(node.branch);
            }
            if number == first || number == target {
                continue;
            }
            // All ways from the dominator may meet here. Then no branch between the two is still open.
            let dominator = self.ends[dominators.parent(self.blocks[number])];
            let is_closed = self.nodes[dominator].parent == number;
            for source in self.reversed.successors(number) {
                let next = if is_closed && !is_back_edge(source, number) { dominator } else { source };
                pending.push((least_depth.min(node.depth), next));
            }
        }
        Some(found)
    }
}

/// Gives each loop that is never left a way out that no thread decides on, and returns which blocks are in a cycle.
///
/// Threads meet again where that way out is: at the header, unless the loop's one real way out was at a latch.
fn open_endless_loops(nodes: &mut Table<NodeIndex, Node>, cfg: &Graph) -> Table<NodeIndex, bool> {
    let mut is_in_cycle = cfg.node_table(false);
    for members in node_components(cfg, |node| nodes[node].targets()) {
        let header = members[0];
        if members.len() == 1 && nodes[header].targets().all(|target| target != header) {
            continue;
        }
        for &member in &members {
            is_in_cycle[member] = true;
        }
        let is_member = |node: NodeIndex| members.binary_search(&node).is_ok();
        if !members.iter().all(|&member| nodes[member].targets().all(is_member)) {
            continue;
        }
        // The members that leave the loop by an edge which this view leaves out.
        let leaving: Vec<_> = members.iter().filter(|&&member| !cfg.successors(member).all(is_member)).collect();
        let opened = match leaving[..] {
            [&latch] if nodes[latch].targets().any(|target| target == header) => latch,
            _ => header,
        };
        let ways = [EXIT, nodes.next_key()].map(|target| Successor { target, edge: None });
        let second_half = std::mem::replace(&mut nodes[opened], Node::new(ways.into(), None));
        nodes.push(second_half);
    }
    is_in_cycle
}
