//! The blocks of a region that can be reached, numbered in reverse post-order.

use std::ops::Range;

use isogloss_ir::{Block, Region};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) from: usize,
    pub(crate) to: usize,
}

pub(crate) struct Node<'a> {
    pub(crate) block: Block<'a>,
    /// Its edges, in the order of its successors.
    pub(crate) outgoing: Range<usize>,
    pub(crate) incoming: Vec<usize>,
    /// Whether the region is left at its end.
    pub(crate) is_exit: bool,
    /// Whether a path from it leaves the region. If not, nothing there needs cleaning up.
    pub(crate) reaches_exit: bool,
}

pub(crate) struct Graph<'a> {
    pub(crate) region: Region<'a>,
    pub(crate) nodes: Vec<Node<'a>>,
    pub(crate) edges: Vec<Edge>,
}

impl<'a> Graph<'a> {
    /// `None` for an empty region.
    pub(crate) fn new(region: Region<'a>) -> Option<Self> {
        let entry = region.entry()?;
        let mut numbers: FxHashMap<Block<'a>, usize> = [(entry, 0)].into_iter().collect();
        // The last successor is searched first, so that the order tends to be that of the text.
        let (mut order, mut open) = (Vec::new(), vec![(entry, entry.successors())]);
        while let Some((block, successors)) = open.last_mut() {
            match successors.rfind(|&next| numbers.insert(next, 0).is_none()) {
                Some(next) => open.push((next, next.successors())),
                None => {
                    order.push(*block);
                    open.pop();
                }
            }
        }
        order.reverse();
        numbers.extend(order.iter().copied().zip(0..));
        let (mut nodes, mut edges) = (Vec::with_capacity(order.len()), Vec::new());
        for (from, block) in order.into_iter().enumerate() {
            let first = edges.len();
            edges.extend(block.successors().map(|next| Edge { from, to: numbers[&next] }));
            let outgoing = first..edges.len();
            nodes.push(Node { block, outgoing, incoming: Vec::new(), is_exit: false, reaches_exit: false });
        }
        edges.iter().enumerate().for_each(|(number, edge)| nodes[edge.to].incoming.push(number));
        Some(Self { region, nodes, edges })
    }

    pub(crate) fn mark_exit(&mut self, node: usize) {
        self.nodes[node].is_exit = true;
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut self.nodes[node].reaches_exit, true) {
                pending.extend(self.nodes[node].incoming.iter().map(|&edge| self.edges[edge].from));
            }
        }
    }

    pub(crate) fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        self.edges[self.nodes[node].outgoing.clone()].iter().map(|edge| edge.to)
    }
}
