//! What branches do to threads: which blocks only some of them run, and which ways into a block they split between.

use std::collections::BinaryHeap;

use isogloss_ir::immediate_dominators;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Divergence, Fact};
use crate::analysis::components::components;
use crate::analysis::forest::Forest;

/// The node that follows all ways out. Blocks are the nodes from 1 on.
pub(super) const EXIT: usize = 0;

/// An edge of the IR: the number of its block, and the position of the successor.
pub(super) type Edge = (usize, usize);

#[derive(Clone, Default)]
struct Node {
    /// Where it leads, and by which edge; `None` for one that was added here.
    successors: Vec<(usize, Option<Edge>)>,
    /// That threads take different ones of its edges.
    branch: Option<Fact>,
    /// Its immediate post-dominator, and its depth in that tree.
    parent: usize,
    depth: usize,
    /// A skew-binary jump pointer, by which any ancestor is a logarithmic number of steps away.
    jump: usize,
    /// The nodes that it immediately post-dominates and that lead to it without passing another of those.
    feeders: Vec<usize>,
}

/// One view of the edges of a body, with its post-dominator tree.
pub(super) struct Control {
    nodes: Vec<Node>,
    /// For each node, that only some threads run it.
    pub(super) partial: Vec<Fact>,
    pub(super) is_in_cycle: Vec<bool>,
    /// For each node, the edges into it from the nodes that it immediately post-dominates.
    arrivals: Vec<Vec<(usize, Edge)>>,
    /// For each node, the nodes with an edge to it.
    sources: Vec<Vec<usize>>,
    /// For each node, the number of its block. An endless loop has one block that is two nodes.
    blocks: Vec<usize>,
    /// For each block, the node that has its edges.
    ends: Vec<usize>,
}

impl Control {
    /// `successors` has the targets of each block, and `is_left_out` marks the edges that do not count.
    pub(super) fn new(
        graph: &mut Divergence,
        successors: &[Vec<usize>],
        branches: &[Fact],
        is_left_out: impl Fn(Edge) -> bool,
    ) -> Self {
        let mut nodes = vec![Node::default(); successors.len()];
        for (block, node) in nodes.iter_mut().enumerate().skip(1) {
            let kept = successors[block].iter().enumerate().filter(|&(position, _)| !is_left_out((block, position)));
            node.successors = kept.map(|(position, &target)| (target, Some((block, position)))).collect();
            node.branch = (node.successors.len() > 1).then_some(branches[block]);
            node.successors.extend(node.successors.is_empty().then_some((EXIT, Some((block, 0)))));
        }
        let is_in_cycle = open_endless_loops(&mut nodes, successors);
        let partial = nodes.iter().map(|_| graph.fact()).collect();
        let mut sources = vec![Vec::new(); nodes.len()];
        let mut blocks: Vec<usize> = (0..nodes.len()).collect();
        let mut ends: Vec<usize> = (0..successors.len()).collect();
        for (number, node) in nodes.iter().enumerate() {
            for &(target, edge) in &node.successors {
                sources[target].push(number);
                if let Some((block, _)) = edge {
                    blocks[number] = block;
                    ends[block] = number;
                }
            }
        }
        let arrivals = vec![Vec::new(); nodes.len()];
        let mut control = Self { nodes, partial, is_in_cycle, arrivals, sources, blocks, ends };
        control.link(graph);
        control
    }

    /// Builds the tree, and makes each node depend on the branches that it is control dependent on.
    fn link(&mut self, graph: &mut Divergence) {
        let sources = &self.sources;
        // An edge controls a path up the tree. A span stands for the path from a node to just below its jump.
        let mut spans = self.partial.clone();
        for (number, parent) in immediate_dominators(sources.len(), EXIT, |node| sources[node].iter().copied()) {
            let depth = |node: usize| self.nodes[node].depth;
            let (far, mut jump) = (self.nodes[parent].jump, parent);
            if parent != EXIT && depth(parent) - depth(far) == depth(far) - depth(self.nodes[far].jump) {
                (jump, spans[number]) = (self.nodes[far].jump, graph.fact());
                for part in [self.partial[number], spans[parent], spans[far]] {
                    graph.depend(part, spans[number]);
                }
            }
            let depth = depth(parent) + 1;
            let node = &mut self.nodes[number];
            (node.parent, node.depth, node.jump) = (parent, depth, jump);
        }
        for number in 1..self.nodes.len() {
            let Node { parent: join, depth, branch, .. } = self.nodes[number];
            let causes = [branch, Some(self.partial[number])];
            let mut splits = None;
            for (mut next, edge) in self.nodes[number].successors.clone() {
                if next == join {
                    self.arrivals[join].extend(edge.map(|edge| (number, edge)));
                    continue;
                }
                let splits = *splits.get_or_insert_with(|| graph.any(causes.into_iter().flatten()));
                while self.nodes[next].depth > depth {
                    let Node { parent, jump, .. } = self.nodes[next];
                    let can_jump = self.nodes[jump].depth >= depth;
                    graph.depend(if can_jump { spans[next] } else { self.partial[next] }, splits);
                    next = if can_jump { jump } else { parent };
                }
                graph.depend(self.partial[next], splits);
                self.nodes[next].feeders.push(number);
            }
        }
    }

    /// The branches whose ways meet again at `join`, and can get there by edges of different classes.
    pub(super) fn deciders(&self, join: usize, class: impl Fn(Edge) -> Option<usize>) -> Vec<Fact> {
        // The class that each node leads to; `None` for several.
        let mut leads_to = FxHashMap::<usize, Option<usize>>::default();
        let classed = self.arrivals[join].iter().filter_map(|&(node, edge)| Some((node, Some(class(edge)?))));
        let (mut pending, mut found): (Vec<_>, _) = (classed.collect(), Vec::new());
        while let Some((node, class)) = pending.pop() {
            let class = match leads_to.get(&node) {
                None => class,
                Some(&known) if known.is_some() && known != class => None,
                Some(_) => continue,
            };
            leads_to.insert(node, class);
            found.extend(self.nodes[node].branch.filter(|_| class.is_none()));
            pending.extend(self.nodes[node].feeders.iter().map(|&feeder| (feeder, class)));
        }
        found
    }

    /// The block at which the ways out of `block` meet again, or [`EXIT`].
    pub(super) fn join(&self, block: usize) -> usize {
        self.blocks[self.nodes[self.ends[block]].parent]
    }

    /// The branches from which a thread can come to `target` before it meets the threads that went another way.
    ///
    /// With `is_from_inside`, these are the branches of the loop whose header `target` is. Otherwise they are those from
    /// the immediate dominator of `target` on. An earlier branch decides who comes, but not by which edge or how often.
    ///
    /// The search goes backwards. A path avoids the post-dominator of its first node exactly if it never rises above that
    /// node in the tree, so the paths that stay deepest are tried first. Each node takes one of `steps`, and the result
    /// is `None` if they run out.
    pub(super) fn open_branches(
        &self,
        dominators: &Forest,
        target: usize,
        is_from_inside: bool,
        steps: &mut usize,
    ) -> Option<Vec<Fact>> {
        let first = if is_from_inside { target } else { dominators.parent(target) };
        let is_back_edge =
            |source: usize, node: usize| dominators.subtree(self.blocks[node]).contains(&self.blocks[source]);
        let mut pending = BinaryHeap::new();
        for &source in &self.sources[target] {
            if !is_from_inside || is_back_edge(source, target) {
                pending.push((self.nodes[target].depth, source));
            }
        }
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some((least_depth, number)) = pending.pop() {
            let is_in_reach = dominators.subtree(first).contains(&self.blocks[number]);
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
            for &source in &self.sources[number] {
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
fn open_endless_loops(nodes: &mut Vec<Node>, real_successors: &[Vec<usize>]) -> Vec<bool> {
    let mut is_in_cycle = vec![false; nodes.len()];
    for members in components(nodes.len(), |node| nodes[node].successors.iter().map(|&(target, _)| target)) {
        let targets = |node: usize| nodes[node].successors.iter().map(|&(target, _)| target);
        let header = members[0];
        if members.len() == 1 && targets(header).all(|target| target != header) {
            continue;
        }
        members.iter().for_each(|&member| is_in_cycle[member] = true);
        let is_member = |node: &usize| members.binary_search(node).is_ok();
        if !members.iter().flat_map(|&member| targets(member)).all(|target| is_member(&target)) {
            continue;
        }
        let leaving: Vec<_> =
            members.iter().filter(|&&member| !real_successors[member].iter().all(is_member)).collect();
        let opened = match leaving[..] {
            [&latch] if targets(latch).any(|target| target == header) => latch,
            _ => header,
        };
        let ways = Node { successors: vec![(EXIT, None), (nodes.len(), None)], ..Node::default() };
        let rest = std::mem::replace(&mut nodes[opened], ways);
        nodes.push(rest);
    }
    is_in_cycle
}
