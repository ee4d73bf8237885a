//! Liveness and the dataflow solver, against a graph with a node for each moment of a function.

use std::collections::{BTreeSet, HashMap};

use isogloss::passes::analysis::{Dataflow, Direction, Liveness};
use isogloss::{Block, Definition, Ir, Op, Region, Value};
use isogloss_tests::read;

use crate::graph::{Dice, Graph, cases, function, positions};

/// Writes valid functions with branches and nested regions.
struct Writer {
    dice: Dice,
    names: usize,
}

impl Writer {
    fn blocks(&mut self, exit: &str, outer: &[String], depth: usize) -> String {
        let graph = Graph::random(&mut self.dice, 6 - 2 * depth.min(2));
        let dominators = |node| graph.nodes().filter(|&other| graph.dominates(other, node)).collect::<Vec<_>>();
        let mut order: Vec<usize> = graph.nodes().collect();
        order.sort_by_key(|&node| dominators(node).len());
        let mut written = vec![(String::new(), Vec::new()); order.len()];
        for node in order {
            let mut values = outer.to_vec();
            values.extend(dominators(node).into_iter().flat_map(|dominator| written[dominator].1.clone()));
            written[node] = (self.ops(&mut values, depth), values);
        }
        graph.blocks(exit, |node| written[node].0.clone())
    }

    fn ops(&mut self, values: &mut Vec<String>, depth: usize) -> String {
        (0..self.dice.roll(4)).map(|_| self.op(values, depth) + "\n").collect()
    }

    /// The ops of a region that takes `argument`, and a value for it to yield.
    fn region(&mut self, outer: &[String], argument: Option<&str>, depth: usize) -> (String, String) {
        let mut values = [outer, &Vec::from_iter(argument.map(String::from))].concat();
        (self.ops(&mut values, depth + 1), self.dice.pick(&values))
    }

    fn op(&mut self, values: &mut Vec<String>, depth: usize) -> String {
        self.names += 1;
        let (name, used) = (format!("%v{}", self.names), self.dice.pick(values));
        let inner = format!("{name}_in");
        let text = match self.dice.roll(if depth < 2 { 11 } else { 6 }) {
            0..3 => return format!(r#""t.use"({used}) : (i32) -> ()"#),
            3..6 => r#""t.def"() : () -> i32"#.to_owned(),
            6 => {
                let ((yes, first), (no, second)) = (self.region(values, None, depth), self.region(values, None, depth));
                format!(
                    "scf.if %c -> i32 {{\n{yes}scf.yield {first} : i32\n}} else {{\n{no}scf.yield {second} : i32\n}}"
                )
            }
            7 => {
                let (body, last) = self.region(values, Some(&inner), depth);
                format!(
                    "scf.for {name}_n = %i to {used} step %i iter_args({inner} = %i) -> i32 : i32 {{\n\
                     {body}scf.yield {last} : i32\n}}"
                )
            }
            8 => {
                let (test, passed) = self.region(values, Some(&inner), depth);
                let (body, last) = self.region(values, Some(&inner), depth);
                format!(
                    "scf.while ({inner} = {used}) : (i32) -> i32 {{\n{test}scf.condition(%c) {passed} : i32\n}} do {{\n\
                     ^body({inner}: i32):\n{body}scf.yield {last} : i32\n}}"
                )
            }
            9 => format!("scf.execute_region -> i32 {{\n{}}}", self.blocks("scf.yield %i : i32", values, depth + 1)),
            _ => {
                let ((first, _), (second, _)) = (self.region(values, None, depth), self.region(values, None, depth));
                let end = r#""t.end"() : () -> ()"#;
                format!("\"t.unknown\"({used}) ({{\n{first}{end}\n}}, {{\n{second}{end}\n}}) : (i32) -> i32")
            }
        };
        values.push(name.clone());
        format!("{name} = {text}")
    }
}

pub(crate) fn programs(count: u64) -> impl Iterator<Item = Ir> {
    let body = |dice| Writer { dice, names: 0 }.blocks("return", &["%i".into()], 0);
    cases(count).map(move |dice| read(&format!("func.func @f(%i: i32, %c: i1) {{\n{}}}", body(dice))))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Moment<'a> {
    Before(Op<'a>),
    After(Op<'a>),
}

/// The moments of a function, and which can follow which. Moment 0 is the first.
struct Moments<'a> {
    all: Vec<Moment<'a>>,
    numbers: HashMap<Moment<'a>, usize>,
    graph: Graph,
}

fn start(block: Block<'_>) -> Moment<'_> {
    Moment::Before(block.first_op().unwrap())
}

fn next_moments(moment: Moment<'_>) -> Vec<Moment<'_>> {
    let (op, from) = match moment {
        Moment::Before(op) => (op, None),
        Moment::After(op) => match op.next() {
            Some(next) => return vec![Moment::Before(next)],
            None if op.successors().len() > 0 => return op.successors().map(start).collect(),
            None => (op.parent().unwrap(), op.parent_region().map(Region::position)),
        },
    };
    let (regions, ends): (&[usize], bool) = match (op.name().as_str(), from) {
        ("func.func", _) => (&[], false),
        ("scf.if", None) => (&[0, 1], false),
        ("scf.for", _) => (&[0], true),
        ("scf.execute_region", None) | ("scf.while", None | Some(1)) => (&[0], false),
        ("scf.while", _) => (&[1], true),
        ("t.unknown", _) => (&[0, 1], true),
        _ => (&[], true),
    };
    let entries = regions.iter().map(|&region| start(op.region(region).entry().unwrap()));
    entries.chain(ends.then_some(Moment::After(op))).collect()
}

impl<'a> Moments<'a> {
    fn new(function: Op<'a>) -> Self {
        let all: Vec<_> = function.walk().skip(1).flat_map(|op| [Moment::Before(op), Moment::After(op)]).collect();
        let numbers: HashMap<_, _> = all.iter().copied().zip(0..).collect();
        let successors = |&moment: &Moment<'a>| next_moments(moment).iter().map(|next| numbers[next]).collect();
        Self { graph: Graph(all.iter().map(successors).collect()), all, numbers }
    }

    /// The moments from which a use of `value` can be reached, up to the one where it is defined.
    fn live(&self, backward: &Graph, value: Value<'a>) -> BTreeSet<usize> {
        let birth = self.numbers[&match value.definition() {
            Definition::Result(op, _) => Moment::After(op),
            _ => start(value.block().unwrap()),
        }];
        let uses: Vec<usize> = value.users().map(|user| self.numbers[&Moment::Before(user)]).collect();
        let mut live = backward.reach(uses.clone(), Some(birth));
        if uses.contains(&birth) || self.graph.0[birth].iter().any(|next| live.contains(next)) {
            live.insert(birth);
        }
        live
    }
}

fn blocks(function: Op<'_>) -> impl Iterator<Item = Block<'_>> {
    function.walk().flat_map(Op::regions).flat_map(Region::blocks)
}

#[test]
fn a_value_is_live_where_a_path_leads_to_a_use() {
    for ir in programs(120) {
        let (liveness, moments) = (Liveness::new(ir.root()), Moments::new(function(&ir)));
        let values = blocks(function(&ir)).flat_map(|block| block.arguments().chain(block.ops().flat_map(Op::results)));
        let (values, backward): (Vec<_>, _) = (values.collect(), moments.graph.reversed());
        let lives: Vec<_> = values.iter().map(|&value| moments.live(&backward, value)).collect();
        for (value, live) in values.iter().zip(&lives) {
            for (number, moment) in moments.all.iter().enumerate() {
                let found = match moment {
                    Moment::Before(op) => liveness.is_live_before(value.id(), op.id()),
                    Moment::After(op) => liveness.is_live_after(value.id(), op.id()),
                };
                assert_eq!(found, live.contains(&number), "{value:?} at moment {number} of {ir}");
            }
        }
        let ids: Vec<_> = values.iter().map(|value| value.id()).collect();
        for (number, moment) in moments.all.iter().enumerate() {
            let found = match moment {
                Moment::Before(op) => positions(&ids, liveness.live_before(op.id())),
                Moment::After(op) => positions(&ids, liveness.live_after(op.id())),
            };
            let wanted: BTreeSet<_> = (0..ids.len()).filter(|&at| lives[at].contains(&number)).collect();
            assert_eq!(found, wanted, "at moment {number} of {ir}");
        }
        for block in blocks(function(&ir)) {
            let live_at = |moment| (0..ids.len()).filter(|&at| lives[at].contains(&moments.numbers[&moment])).collect();
            let (mut inward, outward): (BTreeSet<_>, _) =
                (live_at(start(block)), live_at(Moment::After(block.last_op().unwrap())));
            inward.retain(|&at| !block.arguments().any(|argument| argument == values[at]));
            assert_eq!(positions(&ids, liveness.live_in(block.id())), inward, "{ir}");
            assert_eq!(positions(&ids, liveness.live_out(block.id())), outward, "{ir}");
            for (at, &value) in ids.iter().enumerate() {
                assert_eq!(liveness.is_live_in(value, block.id()), inward.contains(&at));
                assert_eq!(liveness.is_live_out(value, block.id()), outward.contains(&at));
            }
        }
    }
}

#[test]
fn a_region_captures_what_it_uses_and_does_not_define() {
    for ir in programs(120) {
        for region in ir.root().walk().flat_map(Op::regions) {
            let mut wanted = Vec::new();
            for value in region.ops().flat_map(Op::walk).flat_map(Op::operands) {
                let is_inside = region.contains(value.block().unwrap().first_op().unwrap());
                if !is_inside && !wanted.contains(&value) {
                    wanted.push(value);
                }
            }
            assert_eq!(region.captures(), wanted, "{ir}");
        }
    }
}

/// The ops that can have been passed since the last `t.def`, that one included.
struct Passed<'m, 'a, const FORWARD: bool>(&'m Moments<'a>);

impl<const FORWARD: bool> Dataflow for Passed<'_, '_, FORWARD> {
    type State = BTreeSet<usize>;
    const DIRECTION: Direction = if FORWARD { Direction::Forward } else { Direction::Backward };

    fn boundary(&self, _: Region<'_>) -> Self::State {
        BTreeSet::new()
    }

    fn transfer(&self, op: Op<'_>, state: &mut Self::State) {
        if op.name() == "t.def" {
            state.clear();
        }
        state.insert(self.0.numbers[&Moment::Before(op)]);
    }
}

/// Applies every edge in turn until nothing changes.
fn plain_solution<const FORWARD: bool>(moments: &Moments<'_>) -> Vec<Option<BTreeSet<usize>>> {
    let mut states: Vec<_> = moments.graph.nodes().map(|node| (node == 0 || !FORWARD).then(BTreeSet::new)).collect();
    loop {
        let old = states.clone();
        for (earlier, later) in moments.graph.nodes().flat_map(|n| moments.graph.0[n].iter().map(move |&to| (n, to))) {
            let (from, to) = if FORWARD { (earlier, later) } else { (later, earlier) };
            let Some(mut state) = states[from].clone() else { continue };
            if let Moment::Before(op) = moments.all[earlier] {
                Passed::<FORWARD>(moments).transfer(op, &mut state);
            }
            states[to].get_or_insert_default().extend(state);
        }
        if states == old {
            return states;
        }
    }
}

fn check_solver<const FORWARD: bool>() {
    for ir in programs(80) {
        let moments = Moments::new(function(&ir));
        let (solution, wanted) =
            (Passed::<FORWARD>(&moments).solve(function(&ir)), plain_solution::<FORWARD>(&moments));
        let wanted_at = |moment| wanted[moments.numbers[&moment]].clone();
        for block in blocks(function(&ir)) {
            for op in block.ops() {
                assert_eq!(solution.before(op), wanted_at(Moment::Before(op)), "{ir}");
                assert_eq!(solution.after(op), wanted_at(Moment::After(op)), "{ir}");
            }
            assert_eq!(solution.at_start(block), wanted_at(start(block)));
            assert_eq!(solution.at_end(block), wanted_at(Moment::After(block.last_op().unwrap())));
            assert_eq!(solution.reaches(block.id()), wanted_at(start(block)).is_some());
            let mut visited = Vec::new();
            solution.visit(block, |op, state| {
                let mut state = state.clone();
                if !FORWARD {
                    solution.problem().transfer(op, &mut state);
                    visited.insert(0, state);
                } else {
                    visited.push(state);
                }
            });
            assert!(visited.into_iter().eq(block.ops().filter_map(|op| wanted_at(Moment::Before(op)))));
        }
    }
}

#[test]
fn the_forward_solver_finds_the_least_solution() {
    check_solver::<true>();
}

#[test]
fn the_backward_solver_finds_the_least_solution() {
    check_solver::<false>();
}

#[test]
fn the_solver_calls_each_hook_at_its_place() {
    /// Numbers each event by how many came before it.
    struct Events<const FORWARD: bool>;

    impl<const FORWARD: bool> Dataflow for Events<FORWARD> {
        type State = BTreeSet<(usize, String)>;
        const DIRECTION: Direction = if FORWARD { Direction::Forward } else { Direction::Backward };

        fn boundary(&self, body: Region<'_>) -> Self::State {
            [(0, body.parent().name().to_string())].into()
        }

        fn transfer(&self, op: Op<'_>, state: &mut Self::State) {
            state.insert((state.len(), op.name().to_string()));
        }

        fn transfer_after_regions(&self, _: Op<'_>, state: &mut Self::State) {
            state.insert((state.len(), "results".into()));
        }

        fn transfer_arguments(&self, _: Block<'_>, state: &mut Self::State) {
            state.insert((state.len(), "arguments".into()));
        }

        fn transfer_edge(&self, _: Op<'_>, position: usize, state: &mut Self::State) {
            state.insert((state.len(), format!("edge#{position}")));
        }
    }

    let ir = read("func.func @f() { scf.execute_region { scf.yield } cf.br ^end ^end: return }");
    let words = |state: Option<BTreeSet<(usize, String)>>| Vec::from_iter(state.unwrap().into_iter().map(|e| e.1));
    let (first, last) = (function(&ir).children().next().unwrap(), function(&ir).children().last().unwrap());
    assert_eq!(
        words(Events::<true>.solve(ir.root()).after(last)).join(" "),
        "func.func arguments scf.execute_region arguments scf.yield results cf.br edge#0 arguments func.return"
    );
    assert_eq!(
        words(Events::<false>.solve(ir.root()).before(first)).join(" "),
        "func.func func.return arguments edge#0 cf.br results scf.yield arguments scf.execute_region"
    );
}
