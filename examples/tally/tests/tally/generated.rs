//! Seeded programs that copy, move and drop references in branches and loops.

use std::collections::BTreeSet;

use crate::outcome;
use crate::random::Random;

const PRELUDE: &str = "\
class N(id: int, next: N) deinit { print(-id); if next != nil && id % 3 == 0 { print(id(move next)); } }
fn id(n: N) -> int { if n == nil { return 0; } return n.id; }
fn next(n: N) -> N { if n == nil { return nil; } return n.next; }";

pub(crate) struct Generator {
    random: Random,
    /// Whether fields are assigned, which can make cycles.
    links: bool,
    lines: Vec<String>,
    count: usize,
    functions: usize,
    variables: Vec<usize>,
    /// The variables that are moved on some path to here.
    moved: BTreeSet<usize>,
    /// Lines before which a variable must not be used.
    traps: Vec<(usize, usize)>,
}

impl Generator {
    pub(crate) fn new(seed: u64) -> Self {
        let lines = PRELUDE.lines().map(str::to_owned).collect();
        let mut it = Self {
            random: Random::new(seed),
            links: seed % 2 == 1,
            lines,
            count: 2,
            functions: 0,
            variables: Vec::new(),
            moved: BTreeSet::new(),
            traps: Vec::new(),
        };
        for function in 0..3 {
            it.lines.push(format!("fn f{function}(v0: N, v1: N) -> N {{"));
            (it.variables, it.moved) = (vec![0, 1], BTreeSet::new());
            it.block(2, true);
            it.lines.push("}".into());
            it.functions += 1;
        }
        it.lines.push("fn main() { var a = N(1, N(2, nil)); f2(f1(a, N(3, a)), f2(move a, nil)); print(0); }".into());
        it
    }

    pub(crate) fn text(&self) -> String {
        self.lines.join("\n")
    }

    fn fresh(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn variable(&mut self) -> usize {
        let position = self.random.below(self.variables.len());
        self.variables[position]
    }

    fn reference(&mut self, depth: usize) -> String {
        let variable = self.variable();
        match self.random.below(if depth == 0 { 5 } else { 9 }) {
            0..=2 if !self.moved.contains(&variable) => format!("v{variable}"),
            3 if self.moved.insert(variable) => format!("move v{variable}"),
            0..=4 => format!("N({}, nil)", self.fresh()),
            5 => format!("next({})", self.reference(depth - 1)),
            6 if self.functions > 0 => {
                format!("f{}({}, {})", self.random.below(self.functions), self.reference(0), self.reference(0))
            }
            _ => format!("N({}, {})", self.fresh(), self.reference(depth - 1)),
        }
    }

    fn block(&mut self, depth: usize, returns: bool) {
        let outer = self.variables.len();
        for _ in 0..=depth + self.random.below(3) {
            let moved = self.variables.iter().filter(|it| self.moved.contains(it));
            self.traps.extend(moved.map(|&variable| (self.lines.len(), variable)));
            let line = self.statement(depth);
            self.lines.push(line);
        }
        if returns {
            let value = self.reference(1);
            self.lines.push(format!("return {value};"));
        }
        self.variables.truncate(outer);
    }

    /// Adds all lines of a statement but the last, which it returns.
    fn statement(&mut self, depth: usize) -> String {
        let (variable, new) = (self.variable(), self.fresh());
        let is_usable = !self.moved.contains(&variable);
        match self.random.below(if depth == 0 { 6 } else { 9 }) {
            0 | 1 => {
                let value = self.reference(2);
                self.variables.push(new);
                format!("var v{new} = {value};")
            }
            2 => {
                let value = self.reference(2);
                self.moved.remove(&variable);
                format!("v{variable} = {value};")
            }
            3 if is_usable => format!("if v{variable} != nil {{ print(v{variable}.id + id(v{variable}.next)); }}"),
            4 if is_usable && self.links => {
                format!("if v{variable} != nil {{ v{variable}.next = {}; }}", self.reference(1))
            }
            3..=5 => format!("print(id({}));", self.reference(1)),
            6 | 7 => {
                let (tested, returns) = (self.reference(0), self.random.below(4) == 0);
                self.lines.push(format!("if id({tested}) % 2 == 0 {{"));
                let before = self.moved.clone();
                self.block(depth - 1, returns);
                let first = std::mem::replace(&mut self.moved, before);
                self.lines.push("} else {".into());
                self.block(depth - 1, false);
                self.moved.extend(first.into_iter().filter(|_| !returns));
                "}".into()
            }
            _ => {
                let (rounds, before) = (self.random.below(3), self.moved.clone());
                self.lines.push(format!("var i{new} = 0; while i{new} < {rounds} {{ i{new} = i{new} + 1;"));
                self.block(depth - 1, false);
                let lost = self.variables.iter().filter(|it| self.moved.contains(it) && !before.contains(it));
                self.lines.extend(lost.map(|variable| format!("v{variable} = N({new}, nil);")));
                self.moved = before;
                "}".into()
            }
        }
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("TALLY_SEEDS").map_or(12, |count| count.parse().unwrap())
}

#[test]
fn the_optimiser_keeps_the_output_and_the_order_of_deinits() {
    for seed in seeds() {
        let generator = Generator::new(seed);
        let found = outcome(&generator.text());
        let is_clean = !found.contains("error") && (generator.links || !found.contains("warning"));
        assert!(is_clean, "seed {seed}: {found}\n{}", generator.text());
    }
}

#[test]
fn the_verifier_finds_a_use_after_a_move_on_any_path() {
    let mut tried = 0;
    for mut generator in seeds().map(Generator::new).filter(|it| !it.traps.is_empty()) {
        let position = generator.random.below(generator.traps.len());
        let (line, variable) = generator.traps[position];
        generator.lines.insert(line, format!("id(v{variable});"));
        let found = outcome(&generator.text());
        let wanted = format!("t:{}:4: error: 'v{variable}' is used after its value was consumed", line + 1);
        assert_eq!(found, wanted, "\n{}", generator.text());
        tried += 1;
    }
    assert!(tried > 6);
}
