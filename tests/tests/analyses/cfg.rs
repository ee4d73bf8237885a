//! The numbered CFG, against the lists of successors that its function was written from.

use isogloss::cfg::{Cfg, Graph as NumberedGraph, Index, NodeIndex};
use isogloss_tests::read;

use crate::graph::{Graph, cases, function, positions};

#[test]
fn it_has_the_reachable_blocks_and_their_edges_in_order() {
    for mut dice in cases(300) {
        let graph = Graph::random(&mut dice, 12);
        let (ir, blocks) = graph.function(|_| String::new());
        let cfg = Cfg::new(function(&ir).region(0));
        let original = |node| blocks.iter().position(|&block| block == cfg.block(node)).unwrap();
        let reachable = graph.reach([0], None);

        assert_eq!(positions(&blocks, cfg.nodes().map(|node| cfg.block(node))), reachable);
        assert_eq!(cfg.entry().map(original), Some(0));
        for (number, &block) in blocks.iter().enumerate() {
            assert_eq!(cfg.node(block).map(original), reachable.contains(&number).then_some(number));
        }
        assert!(cfg.nodes().flat_map(|node| cfg.outgoing(node).to_vec()).eq(cfg.edges()));
        for node in cfg.nodes() {
            assert_eq!(cfg.successors(node).map(original).collect::<Vec<_>>(), graph.0[original(node)]);
            let incoming: Vec<_> = cfg.edges().filter(|&edge| cfg.target(edge) == node).collect();
            assert_eq!(cfg.incoming(node), incoming);
            assert!(cfg.predecessors(node).eq(incoming.iter().map(|&edge| cfg.source(edge))));
        }
        for edge in cfg.edges() {
            let (source, target) = (original(cfg.source(edge)), original(cfg.target(edge)));
            if cfg.is_retreating(edge) {
                assert!(graph.reach([target], None).contains(&source), "it closes no cycle in {graph:?}");
            } else {
                assert!(!graph.dominates(target, source), "it is a back edge of {graph:?}");
            }
        }

        let found = cfg.immediate_dominators(NodeIndex::FIRST);
        assert_eq!(found.len(), reachable.len() - 1);
        for (node, dominator) in found {
            let (node, dominator) = (original(node), original(dominator));
            for other in graph.nodes().filter(|&other| other != node) {
                assert_eq!(graph.dominates(other, node), graph.dominates(other, dominator), "{graph:?}");
            }
        }
    }
}

#[test]
fn a_graph_numbers_its_edges_in_the_order_given() {
    for mut dice in cases(100) {
        let count = 1 + dice.roll(8);
        let mut edges = Vec::new();
        for _ in 0..dice.roll(20) {
            edges.push((NodeIndex::new(dice.roll(count)), NodeIndex::new(dice.roll(count))));
        }
        let graph = NumberedGraph::new(count, edges.clone());
        assert!(graph.edges().map(|edge| (graph.source(edge), graph.target(edge))).eq(edges.iter().copied()));
        for node in graph.nodes() {
            assert!(graph.successors(node).eq(edges.iter().filter(|edge| edge.0 == node).map(|edge| edge.1)));
            assert!(graph.predecessors(node).eq(edges.iter().filter(|edge| edge.1 == node).map(|edge| edge.0)));
        }
        assert_eq!((graph.node_table(()).len(), graph.edge_table(()).len()), (count, edges.len()));
    }
}

#[test]
fn an_empty_region_has_no_nodes() {
    let ir = read("func.func private @f()");
    let cfg = Cfg::new(function(&ir).region(0));
    assert_eq!((cfg.entry(), cfg.node_count(), cfg.edge_count()), (None, 0, 0));
}
