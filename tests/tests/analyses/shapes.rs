//! Loops and control dependence.

use std::collections::BTreeSet;
use std::sync::Arc;

use isogloss::passes::analysis::{ControlDependence, Loops};
use isogloss::passes::{Pass, Pipeline, Run};
use isogloss::{BlockId, Verdict};

use crate::graph::{Graph, cases, function, positions};

/// The blocks of the natural loop at `header`; none if it has no back edge.
fn natural_loop(graph: &Graph, header: usize) -> BTreeSet<usize> {
    let latches: Vec<_> = graph.reversed().0[header].iter().copied().filter(|&n| graph.dominates(header, n)).collect();
    let mut body = graph.reversed().reach(latches.clone(), Some(header));
    body.extend(latches.first().map(|_| header));
    &body & &graph.reach([0], None)
}

#[test]
fn loops_are_as_defined() {
    let (mut nested, mut irreducible) = (0, 0);
    for mut dice in cases(600) {
        let graph = Graph::random(&mut dice, 12);
        let (ir, blocks) = graph.function(|_| String::new());
        let loops = Loops::new(ir.root());
        let bodies: Vec<_> = graph.nodes().map(|header| natural_loop(&graph, header)).collect();
        assert_eq!(loops.iter().len(), bodies.iter().filter(|body| !body.is_empty()).count(), "{graph:?}");
        for node in graph.nodes() {
            let mut around: Vec<_> = graph.nodes().filter(|&header| bodies[header].contains(&node)).collect();
            around.sort_by_key(|&header| bodies[header].len());
            let found = std::iter::successors(loops.innermost(blocks[node]), |inner| inner.parent());
            assert!(found.map(|found| found.header()).eq(around.iter().map(|&header| blocks[header])), "{graph:?}");
            assert_eq!(loops.depth(blocks[node]), around.len());
            nested += usize::from(around.len() > 1);
        }
        for found in loops.iter() {
            let header = blocks.iter().position(|&block| block == found.header()).unwrap();
            let body = &bodies[header];
            assert_eq!(&positions(&blocks, found.blocks()), body, "{graph:?}");
            assert!(graph.nodes().all(|node| found.contains(blocks[node]) == body.contains(&node)));
            assert!(
                positions(&blocks, found.latches()).iter().eq(body.iter().filter(|&&n| graph.0[n].contains(&header)))
            );
            assert!(found.children().eq(loops.iter().filter(|inner| inner.parent() == Some(found))));
            let leaving = body.iter().flat_map(|&node| &graph.0[node]).filter(|next| !body.contains(next));
            assert_eq!(found.exits(&ir).count(), leaving.count());
        }

        let onward = |node: usize| graph.0[node].iter().copied().filter(|&to| !graph.dominates(to, node)).collect();
        let forward = Graph(graph.nodes().map(onward).collect());
        let mut in_cycles = graph.reach([0], None);
        in_cycles.retain(|&node| forward.reach(forward.0[node].clone(), None).contains(&node));
        assert_eq!(positions(&blocks, loops.irreducible_cycles().flatten()), in_cycles, "{graph:?}");
        assert_eq!(loops.is_reducible(), in_cycles.is_empty());
        irreducible += usize::from(!in_cycles.is_empty());
    }
    assert!(nested > 20 && irreducible > 20, "the generator gave {nested} and {irreducible}");
}

#[test]
fn control_dependence_is_as_defined() {
    for mut dice in cases(600) {
        let graph = Graph::random(&mut dice, 12);
        let (ir, blocks) = graph.function(|_| String::new());
        let (dependence, backward) = (ControlDependence::new(function(&ir)), graph.reversed());
        // A way out is a block with no successors, or the last block of a loop that is never left.
        let onward: Vec<_> = graph.nodes().map(|node| graph.reach(vec![node], None)).collect();
        let is_exit = |&node: &usize| onward[node].iter().all(|&other| other <= node && onward[other].contains(&node));
        let exits: Vec<_> = graph.nodes().filter(is_exit).collect();
        let escapes: Vec<_> = graph.nodes().map(|avoided| backward.reach(exits.clone(), Some(avoided))).collect();
        let follows = |later: usize, node: usize| !escapes[later].contains(&node);
        let by_edge = |node, from, to| follows(node, to) && (node == from || !follows(node, from));
        let depends = |node: usize, from: usize| graph.0[from].iter().any(|&to| by_edge(node, from, to));
        let such_that = |holds: &dyn Fn(usize) -> bool| graph.nodes().filter(|&node| holds(node)).collect();
        for node in graph.nodes() {
            let block = blocks[node];
            assert_eq!(
                positions(&blocks, dependence.controllers(block)),
                such_that(&|n| depends(node, n)),
                "{graph:?}"
            );
            assert_eq!(positions(&blocks, dependence.dependents(ir.block(block))), such_that(&|n| depends(n, node)));
            for &to in &graph.0[node] {
                let found = positions(&blocks, dependence.edge_dependents(block, blocks[to]));
                assert_eq!(found, such_that(&|other| by_edge(other, node, to)));
            }
            let later: BTreeSet<usize> = such_that(&|other| other != node && follows(other, node));
            let first = later.iter().find(|&&first| later.iter().all(|&other| follows(other, first)));
            assert_eq!(dependence.join(block), first.map(|&first| blocks[first]));
        }
    }
}

/// Loops in each other, where the frontiers of all blocks together are of quadratic size.
#[test]
fn deeply_nested_loops_need_no_stack_and_no_quadratic_table() {
    const DEPTH: usize = 20_000;
    let successors = |node| match node {
        0..=DEPTH => vec![node + 1],
        _ if node > 2 * DEPTH => vec![],
        _ => vec![2 * DEPTH + 1 - node, node + 1],
    };
    let (ir, blocks) = Graph((0..2 * DEPTH + 2).map(successors).collect()).function(|_| String::new());
    assert_eq!(Loops::new(ir.root()).depth(blocks[DEPTH]), DEPTH);
    assert_eq!(ControlDependence::new(ir.root()).controllers(blocks[DEPTH]).count(), DEPTH);
}

#[test]
fn the_pass_manager_keeps_an_analysis_until_an_edit() {
    #[derive(Default)]
    struct Unloop;

    impl Pass for Unloop {
        const NAME: &'static str = "unloop";
        const DOC: &'static str = "";

        fn run(&self, run: &mut Run<'_>) -> Verdict {
            let loops = run.analysis::<Loops>();
            assert!(Arc::ptr_eq(&loops, &run.analysis()));
            let header = run.block(loops.iter().next().unwrap().header());
            let (branch, exit): (_, BlockId) = (header.last_op().unwrap().id(), header.next().unwrap().id());
            run.set_successor(branch, 0, exit);
            assert_eq!(run.analysis::<Loops>().iter().len(), 0);
            Ok(())
        }
    }

    let (mut ir, _) = Graph(vec![vec![1], vec![1], vec![]]).function(|_| String::new());
    Pipeline::new().with(Unloop).run(&mut ir).unwrap();
    assert_eq!(Loops::new(ir.root()).iter().len(), 0);
}
