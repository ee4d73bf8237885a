//! Divergence, against its definition and against threads that really run.

use std::collections::BTreeSet;

use isogloss::passes::analysis::{Divergence, Fact, Spread};
use isogloss::{BlockId, Ir};

use crate::graph::{Dice, Graph, cases, function};

const VARIABLES: usize = 3;

/// What a block does: it may change a variable, and then branches on one.
#[derive(Clone, Copy, Debug)]
struct Step {
    written: Option<(usize, Source)>,
    selector: usize,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Thread,
    Constant,
    /// A function of this variable.
    Variable(usize),
}

struct Case {
    graph: Graph,
    steps: Vec<Step>,
    is_ending: Vec<bool>,
    facts: Divergence,
    divergent: Spread,
    blocks: Vec<BlockId>,
    /// The variables at the end of each reachable block.
    at_end: Vec<Option<[Fact; VARIABLES]>>,
}

impl Case {
    fn random(dice: &mut Dice, has_endings: bool) -> Self {
        let graph = Graph::random(dice, 10);
        let step = |_| {
            let source = [Source::Thread, Source::Constant, Source::Constant, Source::Variable(dice.roll(VARIABLES))];
            let written = (dice.roll(VARIABLES), source[dice.roll(7).min(3)]);
            Step { written: (dice.roll(3) > 0).then_some(written), selector: dice.roll(VARIABLES) }
        };
        let steps: Vec<Step> = graph.nodes().map(step).collect();
        let is_ending: Vec<_> = graph.0.iter().map(|next| has_endings && next.is_empty() && dice.roll(3) > 0).collect();
        let (ir, blocks): (Ir, _) = graph.function(|_| String::new());
        let node = |block| blocks.iter().position(|&other| other == block).unwrap();

        let (mut facts, mut at_end) = (Divergence::new(), vec![None; blocks.len()]);
        let (thread, zero) = (facts.fact(), facts.fact());
        let mut body = facts.body(function(&ir).region(0), |block| is_ending[node(block)]);
        let variables = [(); VARIABLES].map(|()| body.declare(zero));
        for block in body.blocks().map(|block| block.id()) {
            let step = steps[node(block)];
            if let Some((written, source)) = step.written {
                let cause = match source {
                    Source::Thread => Some(thread),
                    Source::Constant => None,
                    Source::Variable(read) => Some(body.read(variables[read], block)),
                };
                let fact = body.any(cause);
                body.write(variables[written], block, fact);
            }
            let held = variables.map(|variable| body.read(variable, block));
            let branch = body.branch(block).unwrap();
            body.depend(branch, held[step.selector]);
            at_end[node(block)] = Some(held);
        }
        body.finish();
        Self { divergent: facts.spread([thread]), graph, steps, is_ending, facts, blocks, at_end }
    }

    fn has(&self, fact: fn(&Divergence, BlockId) -> Option<Fact>, node: usize) -> bool {
        fact(&self.facts, self.blocks[node]).is_some_and(|fact| self.divergent.contains(fact))
    }

    /// The blocks that no thread is said to skip, as one thread runs them, with what is said to be uniform there; and
    /// whether the thread was cut short.
    fn trace(&self, thread: u64) -> (Vec<(usize, Vec<u64>)>, bool) {
        let (mut node, mut variables, mut seen) = (0, [0u64; VARIABLES], Vec::new());
        let mix = |number: u64| (number ^ 0x5bd1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20;
        for _ in 0..60 {
            if self.is_ending[node] {
                break;
            }
            let step = self.steps[node];
            if let Some((written, source)) = step.written {
                variables[written] = match source {
                    Source::Thread => mix(thread),
                    Source::Constant => mix(node as u64),
                    Source::Variable(read) => mix(variables[read]),
                };
            }
            if !self.has(Divergence::skipped, node) {
                let held = self.at_end[node].unwrap().into_iter().zip(variables);
                seen.push((node, held.filter(|&(fact, _)| !self.divergent.contains(fact)).map(|(_, v)| v).collect()));
            }
            match &self.graph.0[node][..] {
                [] => return (seen, false),
                next => node = next[variables[step.selector] as usize % next.len()],
            }
        }
        (seen, true)
    }
}

#[test]
fn threads_agree_on_all_that_is_called_uniform() {
    let mut compared = 0;
    for (number, mut dice) in cases(3000).enumerate() {
        let case = Case::random(&mut dice, number % 2 == 0);
        let traces: Vec<_> = (0..6).map(|thread| case.trace(thread)).collect();
        let (longest, _) = traces.iter().max_by_key(|(seen, _)| seen.len()).unwrap();
        for (seen, is_cut) in &traces {
            let agrees = longest.starts_with(seen) && (*is_cut || seen.len() == longest.len());
            assert!(agrees, "{:?} {:?} {:?}\n{traces:?}", case.graph, case.steps, case.is_ending);
        }
        compared += usize::from(longest.len() > 2 && case.graph.nodes().any(|n| case.has(Divergence::skipped, n)));
    }
    assert!(compared > 100, "only {compared} programs diverged and met again");
}

#[test]
fn a_block_is_skipped_if_it_lies_between_a_divergent_branch_and_its_join() {
    let mut found = 0;
    for mut dice in cases(3000) {
        let case = Case::random(&mut dice, false);
        let (graph, reachable) = (&case.graph, case.graph.reach([0], None));
        let can_end = |from: usize, avoided| graph.reach([from], avoided).iter().any(|&node| graph.0[node].is_empty());
        if !reachable.iter().all(|&node| can_end(node, None)) {
            continue;
        }
        let mut skipped = BTreeSet::new();
        for &branch in reachable.iter().filter(|&&node| case.has(Divergence::branch, node)) {
            let after = graph.nodes().filter(|&node| node != branch && !can_end(branch, Some(node)));
            let between = after.map(Some).chain([None]).map(|join| graph.reach(graph.0[branch].clone(), join));
            skipped.extend(between.min_by_key(BTreeSet::len).unwrap());
        }
        for node in graph.nodes() {
            assert_eq!(case.has(Divergence::skipped, node), skipped.contains(&node), "{node} in {graph:?}");
            assert_eq!(case.has(Divergence::missed, node), skipped.contains(&node));
        }
        found += skipped.len();
    }
    assert!(found > 200, "only {found} blocks were skipped");
}

/// The divergent arguments of the last block that has any, if the first argument of the function is divergent.
fn divergent_arguments(blocks: &str) -> Vec<bool> {
    let ir = isogloss_tests::read(&format!("func.func @f(%t: i1, %u: i1, %x: i8, %y: i8) {{ {blocks} }}"));
    let (mut graph, body) = (Divergence::new(), function(&ir).region(0));
    graph.body(body, |block| ir.block(block).ops().any(|op| op.name() == "t.end")).finish();
    let divergent = graph.spread(graph.value(body.entry().unwrap().argument(0).id()));
    let join = body.blocks().rfind(|block| !block.arguments().is_empty()).unwrap();
    join.arguments().map(|argument| divergent.contains(graph.value(argument.id()).unwrap())).collect()
}

#[test]
fn only_a_branch_between_different_values_makes_an_argument_divergent() {
    let shared_join = "cf.cond_br %u, ^a, ^end(%y, %y : i8, i8)
        ^a: cf.cond_br %t, ^b, ^end(%x, %x : i8, i8)
        ^b: cf.br ^end(%x, %y : i8, i8)
        ^end(%kept: i8, %chosen: i8): return";
    assert_eq!(divergent_arguments(shared_join), [false, true]);
    let carried_round_a_loop = "cf.br ^loop(%x, %x : i8, i8)
        ^loop(%kept: i8, %changed: i8): cf.cond_br %t, ^loop(%kept, %y : i8, i8), ^end
        ^end: return";
    assert_eq!(divergent_arguments(carried_round_a_loop), [false, true]);
}

#[test]
fn a_branch_that_only_picks_who_comes_leaves_an_argument_uniform() {
    let in_a_loop = |stays: &str| {
        format!(
            "cf.cond_br %t, ^loop(%x : i8), ^end
            ^loop(%changed: i8): cf.cond_br {stays}, ^loop(%y : i8), ^end
            ^end: return"
        )
    };
    assert_eq!(divergent_arguments(&in_a_loop("%u")), [false]);
    assert_eq!(divergent_arguments(&in_a_loop("%t")), [true]);
    let at_a_choice = |chooses: &str| {
        format!(
            "cf.cond_br %t, ^a, ^end
            ^a: cf.cond_br {chooses}, ^b, ^choice(%x : i8)
            ^b: cf.cond_br %u, ^choice(%y : i8), ^end
            ^choice(%chosen: i8): cf.br ^end
            ^end: return"
        )
    };
    assert_eq!(divergent_arguments(&at_a_choice("%u")), [false]);
    assert_eq!(divergent_arguments(&at_a_choice("%t")), [true]);
}

#[test]
fn choices_that_take_too_long_to_trace_are_listed_as_estimates() {
    // Each rung of a ladder can be reached from all that comes before it.
    let estimates = |rungs: usize| {
        let rung = |at: usize| {
            let next = at + 1;
            format!(
                "^l{at}: cf.cond_br %u, ^l{next}, ^r{at}(%x : i8) ^r{at}(%v{at}: i8): cf.cond_br %u, ^r{next}(%y : i8), ^end "
            )
        };
        let (blocks, last) = ((0..rungs).map(rung).collect::<String>(), rungs);
        let ir = isogloss_tests::read(&format!(
            "func.func @f(%u: i1, %x: i8, %y: i8) {{ cf.br ^l0 {blocks} ^l{last}: return ^r{last}(%v: i8): return ^end: return }}"
        ));
        let mut graph = Divergence::new();
        graph.body(function(&ir).region(0), |_| false).finish();
        graph.estimates().len()
    };
    assert!(estimates(50) == 0 && estimates(1000) > 0);
}

#[test]
fn threads_can_drop_out_along_one_edge() {
    let text = "func.func @f(%t: i1) { cf.cond_br %t, ^a, ^b  ^a: cf.br ^b  ^b: return }";
    let ir = isogloss_tests::read(text);
    let body = function(&ir).region(0);
    let blocks: Vec<BlockId> = body.blocks().map(|block| block.id()).collect();
    for drops_out in [false, true] {
        let mut graph = Divergence::new();
        graph
            .body_with_ending_edges(body, |_| false, |block, way| drops_out && (block, way) == (blocks[0], 1))
            .finish();
        let divergent = graph.spread(graph.branch(blocks[0]));
        assert_eq!(divergent.contains(graph.skipped(blocks[1]).unwrap()), !drops_out);
        assert!(divergent.contains(graph.missed(blocks[1]).unwrap()));
        assert_eq!(graph.join(blocks[0]), Some(blocks[if drops_out { 1 } else { 2 }]));
    }
}

#[test]
fn threads_that_end_leave_the_others_together() {
    let program = |last: &str| {
        format!(
            "cf.cond_br %u, ^a, ^join(%y : i8)
            ^a: cf.cond_br %t, ^out, ^join(%x : i8)
            ^out: \"{last}\"() : () -> ()  return
            ^join(%z: i8): return"
        )
    };
    assert_eq!(divergent_arguments(&program("t.end")), [false]);
    assert_eq!(divergent_arguments(&program("t.run_on")), [true]);
}
