//! Strongly connected components of a graph whose nodes are numbers.
//!
//! This is Tarjan's algorithm ("Depth-First Search and Linear Graph Algorithms", 1972), with an explicit stack. A
//! depth-first search keeps each node that it has entered on a stack until the node's component is complete. A node
//! that reaches nothing lower on that stack is the first of its component, and all above it are the rest. It takes
//! linear time, apart from sorting.

use isogloss_ir::cfg::{Graph, Index, NodeIndex};

/// A node whose successors are being searched.
struct Frame<I> {
    node: usize,
    /// Its height on the stack of open nodes, from 1.
    height: usize,
    successors: I,
}

/// The components of the nodes below `count`, each after all that it can reach, and each in ascending order.
pub fn components<I: Iterator<Item = usize>>(count: usize, successors: impl Fn(usize) -> I) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    // It is greater than any height, so an edge into a complete component changes nothing.
    const COMPLETE: usize = usize::MAX;

    // The least height that each node is known to reach.
    let mut low = vec![UNSEEN; count];
    let mut open = Vec::new();
    let mut path: Vec<Frame<I>> = Vec::new();
    let mut found = Vec::new();
    for start in 0..count {
        let mut reached = Some(start);
        while let Some(node) = reached {
            if low[node] == UNSEEN {
                open.push(node);
                low[node] = open.len();
                path.push(Frame { node, height: open.len(), successors: successors(node) });
            } else if let Some(source) = path.last() {
                low[source.node] = low[source.node].min(low[node]);
            }
            let Some(top) = path.last_mut() else { break };
            reached = top.successors.next();
            if reached.is_some() {
                continue;
            }
            if low[top.node] == top.height {
                let mut component = open.split_off(top.height - 1);
                for &member in &component {
                    low[member] = COMPLETE;
                }
                component.sort_unstable();
                found.push(component);
            }
            // Meeting the finished node again hands its `low` to the one that led to it.
            reached = Some(top.node);
            path.pop();
        }
    }
    found
}

/// [`components`] for the nodes of `graph`, along the edges that `onward` gives.
pub(crate) fn node_components<I: Iterator<Item = NodeIndex>>(
    graph: &Graph,
    onward: impl Fn(NodeIndex) -> I,
) -> Vec<Vec<NodeIndex>> {
    let found = components(graph.node_count(), |node| onward(NodeIndex::new(node)).map(NodeIndex::index));
    found.into_iter().map(|members| members.into_iter().map(NodeIndex::new).collect()).collect()
}
