//! Seeded programs that hold records, slices and closures across allocations, in branches and loops.

use sprig::HeapOptions;

use crate::random::Random;
use crate::{outcome, outcome_with};

/// No generated expression is nil or an empty slice, so no check fails.
const PRELUDE: &str = "
record N(id: int, next: N, items: [N]);
fn leaf(id: int) -> N { var n = N(id, nil, []); n.next = n; n.items = [n]; return n; }
fn tail(s: [N]) -> [N] { return s[len(s) / 2..len(s)]; }
fn hash(n: N) -> int { return n.id + 3 * n.next.id + 5 * len(n.items) + 7 * n.items[0].next.id; }
";
/// Each function has that many variables of each type: `n0`, `s0`, `c0` and so on.
const VARIABLES: usize = 2;

struct Generator {
    random: Random,
    /// How many functions are complete, and so may be called.
    functions: usize,
}

impl Generator {
    fn variable(&mut self, prefix: char) -> String {
        format!("{prefix}{}", self.random.below(VARIABLES))
    }

    fn node(&mut self, depth: usize) -> String {
        match self.random.below(if depth == 0 { 3 } else { 8 }) {
            0 | 1 => self.variable('n'),
            2 => format!("leaf({})", self.random.below(1000)),
            3 => format!("{}.next", self.node(depth - 1)),
            4 => format!("{}[0]", self.slice(depth - 1)),
            5 => format!("{}({})", self.variable('c'), self.node(depth - 1)),
            6 if self.functions > 0 => {
                format!("f{}({}, {})", self.random.below(self.functions), self.node(0), self.slice(0))
            }
            _ => format!("N({}, {}, {})", self.random.below(1000), self.node(depth - 1), self.slice(depth - 1)),
        }
    }

    fn slice(&mut self, depth: usize) -> String {
        match self.random.below(if depth == 0 { 1 } else { 5 }) {
            0 => self.variable('s'),
            1 => format!("{}.items", self.node(depth - 1)),
            2 => format!("tail({})", self.slice(depth - 1)),
            3 => format!("[{}, {}]", self.node(depth - 1), self.node(depth - 1)),
            // Under stress, the longer ones count as large.
            _ => format!("[{}; {}]", self.node(depth - 1), 1 + self.random.below(30)),
        }
    }

    /// It calls no other closure, so that the program ends. Only `n0` and `s0` are captured, so the others need no cell.
    fn closure(&mut self) -> String {
        let bodies = ["return N(1, n, s0);", "n0 = N(2, n0, [n]); return n0.next;", "s0 = [n, s0[0]]; return leaf(3);"];
        format!("fn(n: N) -> N {{ {} }}", self.random.pick(&bodies))
    }

    fn block(&mut self, depth: usize) -> String {
        let count = 2 + depth + self.random.below(3);
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.random.below(if depth == 0 { 7 } else { 10 }) {
            0 => format!("{} = {};", self.variable('n'), self.node(2)),
            1 => format!("{} = {};", self.variable('s'), self.slice(2)),
            2 => format!("{} = {};", self.variable('c'), self.closure()),
            3 => format!("{}.next = {};", self.node(1), self.node(2)),
            4 => format!("{}.items = {};", self.node(0), self.slice(2)),
            5 => format!("{}[0] = {};", self.slice(1), self.node(2)),
            6 => format!("print(hash({}));", self.node(2)),
            7 => {
                format!(
                    "if hash({}) % 2 == 0 {{\n{}}} else {{\n{}}}",
                    self.node(1),
                    self.block(depth - 1),
                    self.block(0)
                )
            }
            8 => format!("if hash({}) % 5 == 0 {{ return {}; }}", self.node(0), self.node(1)),
            _ => format!("for i in 0..hash({}) % 4 {{\n{}}}", self.node(0), self.block(depth - 1)),
        }
    }
}

fn program(seed: u64) -> String {
    let mut generator = Generator { random: Random::new(seed), functions: 0 };
    let mut text = PRELUDE.to_owned();
    for function in 0..2 {
        let (first, second, body) = (generator.closure(), generator.closure(), generator.block(2));
        text += &format!(
            "fn f{function}(n0: N, s0: [N]) -> N {{
            var n1 = leaf(4); var s1 = [n0, n1]; var c0 = {first}; var c1 = {second};
            {body}print(hash(n0) + hash(n1) + hash(s0[0]) + hash(s1[0])); return n1; }}\n"
        );
        generator.functions += 1;
    }
    text + "fn main() { for i in 0..3 { print(hash(f1(f0(leaf(i), [leaf(5)]), [leaf(6); 3]))); } }"
}

#[test]
fn collecting_at_every_allocation_changes_nothing() {
    for seed in 0..std::env::var("SPRIG_SEEDS").map_or(2, |count| count.parse().unwrap()) {
        let text = program(seed);
        // These programs do not fill the nursery, so no object moves in this run.
        let wanted = outcome_with(&text, false, HeapOptions::default());
        assert!(!wanted.contains("error"), "seed {seed}: {wanted}\n{text}");
        assert_eq!(outcome(&text), wanted, "seed {seed}:\n{text}");
    }
}
