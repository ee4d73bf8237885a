//! Generated control-flow graphs, and facts about them straight from their definitions.

use std::collections::BTreeSet;

use isogloss::{Block, BlockId, Ir, Op};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// A seeded source of choices.
pub(crate) struct Dice(TestRng);

impl Dice {
    pub(crate) fn roll(&mut self, sides: usize) -> usize {
        self.0.next_u32() as usize % sides
    }

    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.roll(items.len())].clone()
    }
}

/// The same `count` sources on every run.
pub(crate) fn cases(count: u64) -> impl Iterator<Item = Dice> {
    (0..count).map(|seed| Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4))))
}

/// The successors of each node.
#[derive(Debug)]
pub(crate) struct Graph(pub(crate) Vec<Vec<usize>>);

impl Graph {
    /// Any graph with no edge to node 0. It may have unreachable nodes, endless and irreducible cycles, and repeated edges.
    pub(crate) fn random(dice: &mut Dice, largest: usize) -> Self {
        let count = 1 + dice.roll(largest);
        let mut successors = |node: usize| {
            let edges = if count == 1 { 0 } else { dice.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 3]) };
            let mut target = || if dice.roll(2) == 0 && node + 1 < count { node + 1 } else { 1 + dice.roll(count - 1) };
            (0..edges).map(|_| target()).collect()
        };
        Self((0..count).map(&mut successors).collect())
    }

    pub(crate) fn nodes(&self) -> std::ops::Range<usize> {
        0..self.0.len()
    }

    /// The nodes on the paths from `starts` that keep clear of `avoided`.
    pub(crate) fn reach(&self, starts: impl IntoIterator<Item = usize>, avoided: Option<usize>) -> BTreeSet<usize> {
        let (mut seen, mut pending) = (BTreeSet::new(), Vec::from_iter(starts));
        while let Some(node) = pending.pop() {
            if Some(node) != avoided && seen.insert(node) {
                pending.extend(&self.0[node]);
            }
        }
        seen
    }

    pub(crate) fn reversed(&self) -> Self {
        Self(self.nodes().map(|to| self.nodes().filter(|&from| self.0[from].contains(&to)).collect()).collect())
    }

    /// Whether `node` can be reached, and only through `dominator`.
    pub(crate) fn dominates(&self, dominator: usize, node: usize) -> bool {
        self.reach([0], None).contains(&node) && !self.reach([0], Some(dominator)).contains(&node)
    }

    /// The blocks of a region, each with `body(node)`. `%i` must be an `i32`.
    pub(crate) fn blocks(&self, exit: &str, mut body: impl FnMut(usize) -> String) -> String {
        let block = |node: usize| {
            let label = if node == 0 { String::new() } else { format!("^b{node}:\n") };
            let end = match &self.0[node][..] {
                [] => exit.to_owned(),
                [only] => format!("cf.br ^b{only}"),
                [first, cases @ ..] => {
                    let cases: String =
                        cases.iter().enumerate().map(|(case, to)| format!(", {case}: ^b{to}")).collect();
                    format!("cf.switch %i : i32, [default: ^b{first}{cases}]")
                }
            };
            format!("{label}{}{end}\n", body(node))
        };
        self.nodes().map(block).collect()
    }

    /// A function of this shape, with its blocks.
    pub(crate) fn function(&self, body: impl FnMut(usize) -> String) -> (Ir, Vec<BlockId>) {
        let ir = isogloss_tests::read(&format!("func.func @f(%i: i32) {{\n{}}}", self.blocks("return", body)));
        let blocks = function(&ir).region(0).blocks().map(Block::id).collect();
        (ir, blocks)
    }
}

/// The first op of the module.
pub(crate) fn function(ir: &Ir) -> Op<'_> {
    ir.root().children().next().unwrap()
}

/// The positions of `items` in `all`, each of which must come once.
#[track_caller]
pub(crate) fn positions<T: PartialEq>(all: &[T], items: impl Iterator<Item = T>) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    items.for_each(|item| assert!(found.insert(all.iter().position(|other| *other == item).unwrap()), "a repeat"));
    found
}
