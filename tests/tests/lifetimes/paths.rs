//! The checker against a plain one that runs each path, on valid programs with a few random edits.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Owned,
    Borrowed,
    Guaranteed,
    Address,
}

#[derive(Clone)]
struct Line {
    name: &'static str,
    operands: Vec<usize>,
    result: Option<usize>,
}

/// Each block but the first takes an owned value, a borrow and a guaranteed value, and each edge passes `passed`.
#[derive(Default)]
struct Block {
    arguments: Vec<usize>,
    lines: Vec<Line>,
    passed: Vec<usize>,
    successors: Vec<usize>,
    halts: bool,
}

struct Program {
    random: TestRng,
    kinds: Vec<Kind>,
    blocks: Vec<Block>,
}

impl Program {
    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn pick(&mut self, among: &[usize]) -> usize {
        among[self.below(among.len())]
    }

    fn value(&mut self, kind: Kind) -> usize {
        self.kinds.push(kind);
        self.kinds.len() - 1
    }

    fn emit(&mut self, name: &'static str, operands: &[usize]) {
        self.blocks.last_mut().unwrap().lines.push(Line { name, operands: operands.to_vec(), result: None });
    }

    fn define(&mut self, name: &'static str, operands: &[usize], kind: Kind) -> usize {
        let result = self.value(kind);
        self.blocks.last_mut().unwrap().lines.push(Line { name, operands: operands.to_vec(), result: Some(result) });
        result
    }

    fn generate(seed: u32) -> Self {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(8));
        let mut this = Self { random, kinds: Vec::new(), blocks: vec![Block::default()] };
        let outer = this.define("make", &[], Kind::Owned);
        let lent = this.define("borrow", &[outer], Kind::Borrowed);
        let slot = this.define("slot", &[], Kind::Address);
        let places =
            [slot, this.define("first", &[slot], Kind::Address), this.define("second", &[slot], Kind::Address)];
        this.emit("fill", &[slot]);
        let count = 2 + this.below(4);
        for number in 0..count {
            let mut held = Vec::new();
            if number > 0 {
                held = [Kind::Owned, Kind::Borrowed, Kind::Guaranteed].map(|kind| this.value(kind)).to_vec();
                this.blocks.push(Block { arguments: held.clone(), ..Block::default() });
                this.emit("read", &held[2..]);
            }
            let place = this.pick(&places);
            ["peek", "clear", "fill"][..this.below(2) * 2 + 1].iter().for_each(|name| this.emit(name, &[place]));
            let leaves = number + 1 == count || number > 0 && this.below(4) == 0;
            if number == 0 || leaves || this.below(2) == 0 {
                let old = held.get(1).map(|&borrow| this.emit("end", &[borrow])).map(|()| held[0]);
                let fresh = this.define("make", &[], Kind::Owned);
                let owner = this.define("pack", &Vec::from_iter(old.into_iter().chain([fresh])), Kind::Owned);
                let lender = this.pick(&[owner, owner, lent]);
                let borrow = this.define("borrow", &[lender], Kind::Borrowed);
                let sources = [this.pick(&[borrow, lent]), this.pick(&[borrow, lent])];
                held = vec![owner, borrow, this.define("pack", &sources, Kind::Guaranteed)];
            }
            let address = this.define("inside", &held[2..], Kind::Address);
            this.emit("read", &[address]);
            if leaves {
                let ends = [
                    ("end", held[1]),
                    ("end", lent),
                    ("drop", held[0]),
                    ("drop", outer),
                    ("clear", slot),
                    ("free", slot),
                ];
                ends.into_iter().for_each(|(name, value)| this.emit(name, &[value]));
                this.blocks[number].halts = this.below(3) == 0;
            } else {
                this.blocks[number].successors = (0..1 + this.below(2)).map(|_| 1 + this.below(count - 1)).collect();
                this.blocks[number].passed = held;
            }
        }
        (0..this.below(3)).for_each(|_| this.edit());
        this
    }

    /// Drops, repeats or delays a line without a result, or gives a line another operand of the same kind.
    fn edit(&mut self) {
        let block = self.below(self.blocks.len());
        let at = self.below(self.blocks[block].lines.len());
        let (line, later) =
            (self.blocks[block].lines[at].clone(), at + self.below(self.blocks[block].lines.len() - at));
        let earlier =
            self.blocks[0].lines[..if block == 0 { 0 } else { 2 }].iter().chain(&self.blocks[block].lines[..at]);
        let known = earlier.filter_map(|line| line.result).chain(self.blocks[block].arguments.iter().copied());
        let kind = line.operands.first().map(|&first| self.kinds[first]).filter(|&kind| kind != Kind::Address);
        let others: Vec<_> = known.filter(|&value| Some(self.kinds[value]) == kind).collect();
        match (self.below(4), line.result) {
            (0, None) => _ = self.blocks[block].lines.remove(at),
            (1, None) => self.blocks[block].lines.insert(later, line),
            (2, None) => self.blocks[block].lines[at..=later].rotate_left(1),
            _ if !others.is_empty() => self.blocks[block].lines[at].operands[0] = self.pick(&others),
            _ => {}
        }
    }

    fn text(&self) -> String {
        let list =
            |values: &[usize], ty| Vec::from_iter(values.iter().map(|value| format!("%v{value}{ty}"))).join(", ");
        let mut text = "func.func @f(%c: i1) {\n".to_owned();
        for (number, block) in self.blocks.iter().enumerate() {
            if let [owned, borrowed, lent] = block.arguments[..] {
                writeln!(text, "^b{number}({}):", list(&block.arguments, ": !res.t")).unwrap();
                writeln!(text, "res.owned %v{owned}\nres.borrowed %v{borrowed}\nres.lent %v{lent}").unwrap();
            }
            for Line { name, operands, result } in &block.lines {
                let result = result.map(|result| format!("%v{result} = ")).unwrap_or_default();
                writeln!(text, "{result}res.{name} {}", list(operands, "")).unwrap();
            }
            let to = |next: usize| format!("^b{next}({} : !res.t, !res.t, !res.t)", list(&block.passed, ""));
            text += &match block.successors[..] {
                [next] => format!("cf.br {}\n", to(next)),
                [left, right] => format!("cf.cond_br %c, {}, {}\n", to(left), to(right)),
                _ => if block.halts { "res.halt\n" } else { "return\n" }.to_owned(),
            };
        }
        text + "}"
    }
}

/// One run. Each lifetime that starts gets a new token.
#[derive(Clone, Default)]
struct Run {
    alive: Vec<bool>,
    /// The token of each value, and the tokens that it needs.
    values: BTreeMap<usize, (Option<usize>, BTreeSet<usize>)>,
    is_filled: [bool; 2],
    has_overwritten: bool,
    visits: [u8; 5],
}

impl Run {
    fn start(&mut self, value: usize, kind: Kind, mut needs: BTreeSet<usize>, is_slot: bool) {
        let token = (is_slot || matches!(kind, Kind::Owned | Kind::Borrowed)).then_some(self.alive.len());
        self.alive.extend(token.map(|_| true));
        needs.extend(token);
        self.values.insert(value, (token, needs));
    }

    fn end(&mut self, value: usize) -> Option<()> {
        std::mem::take(&mut self.alive[self.values[&value].0.unwrap()]).then_some(())
    }

    fn needs(&self, values: &[usize]) -> Option<BTreeSet<usize>> {
        let needs: BTreeSet<_> = values.iter().flat_map(|value| self.values[value].1.clone()).collect();
        needs.iter().all(|&token| self.alive[token]).then_some(needs)
    }

    fn line(&mut self, program: &Program, Line { name, operands, result }: &Line) -> Option<()> {
        let mut needs = self.needs(operands)?;
        let kind = result.map(|result| program.kinds[result]);
        // The values 2, 3 and 4 are the slot and its two parts.
        let parts = &mut self.is_filled[match operands.first() {
            Some(3) => 0..1,
            Some(4) => 1..2,
            _ => 0..2,
        }];
        match *name {
            "peek" | "clear" if parts.contains(&false) => return None,
            "fill" | "free" | "clear" => {
                self.has_overwritten |= *name != "clear" && parts.contains(&true);
                parts.fill(*name == "fill");
            }
            _ => {}
        }
        if matches!(*name, "drop" | "end" | "free") || kind == Some(Kind::Owned) {
            operands.iter().try_for_each(|&operand| self.end(operand))?;
            needs.clear();
        }
        result
            .zip(kind)
            .into_iter()
            .for_each(|(result, kind)| self.start(result, kind, needs.clone(), *name == "slot"));
        Some(())
    }

    /// `None` if anything goes wrong on a path from `block` that enters no block more than three times.
    fn explore(mut self, program: &Program, number: usize) -> Option<()> {
        self.visits[number] += 1;
        let block = &program.blocks[number];
        block.lines.iter().try_for_each(|line| self.line(program, line))?;
        if block.successors.is_empty() {
            let is_clean = !self.alive.contains(&true) && !self.is_filled.contains(&true) && !self.has_overwritten;
            return (block.halts || is_clean).then_some(());
        }
        self.needs(&block.passed)?;
        for &next in block.successors.iter().filter(|&&next| self.visits[next] < 3) {
            let mut run = self.clone();
            let given: Vec<_> = block.passed.iter().map(|value| self.values[value].clone()).collect();
            let heir = |&token: &usize| match given.iter().position(|(own, _)| *own == Some(token)) {
                Some(position) => self.alive.len() + position,
                None => token,
            };
            block.passed[..2].iter().try_for_each(|&value| run.end(value))?;
            for (&argument, (_, needs)) in program.blocks[next].arguments.iter().zip(&given) {
                run.start(argument, program.kinds[argument], needs.iter().map(heir).collect(), false);
            }
            run.explore(program, next)?;
        }
        Some(())
    }
}

#[test]
fn agrees_with_running_each_path() {
    let (context, mut valid) = (isogloss_tests::context(), 0);
    for seed in 0..800 {
        let program = Program::generate(seed);
        let text = program.text();
        let verdict = isogloss::verify(isogloss::Ir::parse(&context, text.as_str()).unwrap().root());
        assert_eq!(verdict.is_ok(), Run::default().explore(&program, 0).is_some(), "seed {seed}\n{text}\n{verdict:?}");
        valid += usize::from(verdict.is_ok());
    }
    assert!((250..650).contains(&valid), "{valid} programs were valid");
}
