//! Random programs of `func`, `arith`, `cf` and `scf` that end, and whose behaviour is defined.

use std::cell::RefCell;
use std::fmt::Write;
use std::ops::Range;

use isogloss::Ir;
use isogloss::passes::interpreter::{Datum, Machine};

use crate::random::Random;

const TYPES: [&str; 4] = ["i1", "i8", "i32", "i64"];
const TOTAL: [&str; 10] = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"];
const DIVISIONS: [&str; 7] = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/// The seeds that a test tries: `usual` many, or as many as the environment variable `PROGRAMS` says.
pub fn seeds(usual: u64) -> Range<u64> {
    0..std::env::var("PROGRAMS").map_or(usual, |count| count.parse().expect("PROGRAMS is a count"))
}

/// All that the `@main` of a [`program`] shows and returns, for a few arguments.
pub fn behaviour(ir: &Ir) -> Vec<i64> {
    let trace = RefCell::new(Vec::new());
    let mut machine = Machine::new(ir.root()).with_step_limit(50_000_000);
    machine.supply("observe", |_, seen| {
        trace.borrow_mut().push(seen[0].as_i64().unwrap());
        Ok(Vec::new())
    });
    for (x, y) in [(0_i64, 0_i32), (-1, 3), (0x1234_5678_9abc_def1, i32::MIN + 6)] {
        let results = machine.call("main", [Datum::from(x), Datum::from(y)]).unwrap();
        trace.borrow_mut().push(results[0].as_i64().unwrap());
    }
    drop(machine);
    trace.into_inner()
}

/// The text of the program with this seed. Its `@main(i64, i32) -> i64` and the functions below it also call
/// `@observe(i64)`, which has no body, so the order of effects can be compared too.
pub fn program(seed: u64) -> String {
    let text = String::from("func.func private @observe(i64)\n");
    let mut writer =
        Writer { random: Random::new(seed), text, names: 0, values: Vec::new(), recent: Vec::new(), functions: 0 };
    (0..3).for_each(|number| writer.function(&format!("private @f{number}")));
    writer.function("@main");
    writer.text
}

type Ty = &'static str;

fn width(ty: Ty) -> u32 {
    ty[1..].parse().expect("an integer type")
}

struct Writer {
    random: Random,
    text: String,
    names: usize,
    /// The values in scope.
    values: Vec<(String, Ty)>,
    /// The ops whose operands are in scope, to be repeated.
    recent: Vec<(String, Ty)>,
    functions: usize,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn name(&mut self, sigil: char) -> String {
        self.names += 1;
        format!("{sigil}n{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "{}", line.as_ref());
    }

    /// Writes `op`, whose result is not yet in scope.
    fn start(&mut self, op: impl AsRef<str>) -> String {
        let name = self.name('%');
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    fn define(&mut self, op: String, ty: Ty) -> String {
        let name = self.start(&op);
        self.recent.push((op, ty));
        self.values.push((name.clone(), ty));
        name
    }

    /// Brings new block arguments into scope, and returns their names.
    fn arguments<const N: usize>(&mut self, types: [Ty; N]) -> [String; N] {
        let names = types.map(|_| self.name('%'));
        self.values.extend(names.iter().cloned().zip(types));
        names
    }

    /// What `write` defines is out of scope afterwards.
    fn scoped<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        let (values, recent) = (self.values.len(), self.recent.len());
        let outcome = write(self);
        self.values.truncate(values);
        self.recent.truncate(recent);
        outcome
    }

    fn constant(&mut self, value: i64, ty: Ty) -> String {
        self.define(format!("arith.constant {value} : {ty}"), ty)
    }

    fn value(&mut self, ty: Ty) -> String {
        let known: Vec<_> = self.values.iter().rev().filter(|(_, of)| *of == ty).take(5).cloned().collect();
        if !known.is_empty() && self.below(4) > 0 {
            return self.pick(&known).0;
        }
        let spare = 64 - width(ty);
        let any = self.below(usize::MAX) as i64;
        let value = self.pick(&[0, 0, 1, 1, -1, 2, 7, i64::MIN >> spare, i64::MAX >> spare, any]);
        self.constant(value << spare >> spare, ty)
    }

    fn binary(&mut self, op: &str, x: &str, y: &str, ty: Ty) -> String {
        self.define(format!("arith.{op} {x}, {y} : {ty}"), ty)
    }

    /// A value from 0 to `mask`.
    fn small(&mut self, mask: i64, ty: Ty) -> String {
        let (x, mask) = (self.value(ty), self.constant(mask, ty));
        self.binary("andi", &x, &mask, ty)
    }

    fn convert(&mut self, x: String, from: Ty, to: Ty) -> String {
        let op = if width(from) > width(to) { "trunci" } else { self.pick(&["extsi", "extui"]) };
        if from == to { x } else { self.define(format!("arith.{op} {x} : {from} to {to}"), to) }
    }

    fn arithmetic(&mut self) {
        let ty = self.pick(&TYPES);
        let (x, y) = (self.value(ty), self.value(ty));
        match self.below(12) {
            0 | 1 => {
                let predicate = self.pick(&PREDICATES);
                self.define(format!("arith.cmpi {predicate}, {x}, {y} : {ty}"), "i1")
            }
            2 => {
                let condition = self.value("i1");
                self.define(format!("arith.select {condition}, {x}, {y} : {ty}"), ty)
            }
            3 | 4 => {
                let to = self.pick(&TYPES);
                self.convert(x, ty, to)
            }
            5 if ty != "i1" => {
                let (op, amount) = (self.pick(&["shli", "shrsi", "shrui"]), self.small(7, ty));
                self.binary(op, &x, &amount, ty)
            }
            6 if ty != "i1" => {
                let (op, low, one) = (self.pick(&DIVISIONS), self.small(15, ty), self.constant(1, ty));
                let divisor = self.binary("addi", &low, &one, ty);
                self.binary(op, &x, &divisor, ty)
            }
            7 if !self.recent.is_empty() => {
                let at = self.below(self.recent.len());
                let (op, ty) = self.recent[at].clone();
                self.define(op, ty)
            }
            _ => {
                let op = self.pick(&TOTAL);
                self.binary(op, &x, &y, ty)
            }
        };
    }

    /// Writes some ops, and returns an `i64` that depends on the last of them.
    fn statements(&mut self, depth: usize, may_branch: bool) -> String {
        let first = self.values.len();
        for _ in 0..=self.below(3 + 3 * depth) {
            match self.below(18) {
                0 => {
                    let seen = self.value("i64");
                    self.line(format!("func.call @observe({seen}) : (i64) -> ()"));
                }
                1 if self.functions > 0 => {
                    let (callee, x, y) = (self.below(self.functions), self.value("i64"), self.value("i32"));
                    self.define(format!("func.call @f{callee}({x}, {y}) : (i64, i32) -> i64"), "i64");
                }
                2..=4 if depth > 0 => self.structured(depth - 1),
                5 | 6 if depth > 0 && may_branch => self.diamond(depth - 1),
                7 if depth > 0 && may_branch => self.back_edge(depth - 1),
                _ => self.arithmetic(),
            }
        }
        let mut sum = self.value("i64");
        for (x, ty) in self.values[first..].iter().rev().take(self.names % 5).cloned().collect::<Vec<_>>() {
            let x = self.convert(x, ty, "i64");
            sum = self.binary("addi", &sum, &x, "i64");
        }
        sum
    }

    /// The rest of a region that yields an `i64` and an `i8`, and the text that follows it.
    fn yielding(&mut self, depth: usize, may_branch: bool, then: &str) {
        self.scoped(|this| {
            let (x, y) = (this.statements(depth, may_branch), this.value("i8"));
            this.line(format!("scf.yield {x}, {y} : i64, i8\n{then}"));
        });
    }

    fn index(&mut self, mask: i64) -> String {
        let small = self.small(mask, "i32");
        self.start(format!("arith.index_cast {small} : i32 to index"))
    }

    fn structured(&mut self, depth: usize) {
        let (x, y, results) = (self.value("i64"), self.value("i8"), [self.name('%'), self.name('%')]);
        let head = results.join(", ");
        self.scoped(|this| match this.below(5) {
            0 => {
                let (from, to, step) = (this.index(1), this.index(3), 1 + this.below(2));
                let (step, i) = (this.start(format!("arith.constant {step} : index")), this.name('%'));
                let [a, b] = this.arguments(["i64", "i8"]);
                let carried = format!("iter_args({a} = {x}, {b} = {y}) -> (i64, i8)");
                this.line(format!("{head} = scf.for {i} = {from} to {to} step {step} {carried} {{"));
                this.define(format!("arith.index_cast {i} : index to i64"), "i64");
                this.yielding(depth, false, "}");
            }
            1 => {
                let (count, zero, one) = (this.small(3, "i8"), this.constant(0, "i8"), this.constant(1, "i8"));
                this.scoped(|this| {
                    let [a, left] = this.arguments(["i64", "i8"]);
                    this.line(format!("{head} = scf.while ({a} = {x}, {left} = {count}) : (i64, i8) -> (i64, i8) {{"));
                    let (more, a) =
                        (this.define(format!("arith.cmpi ne, {left}, {zero} : i8"), "i1"), this.value("i64"));
                    this.line(format!("scf.condition({more}) {a}, {left} : i64, i8"));
                });
                let [a, left] = this.arguments(["i64", "i8"]);
                this.line(format!("}} do {{\n^body({a}: i64, {left}: i8):"));
                let (a, left) = (this.statements(depth, false), this.binary("subi", &left, &one, "i8"));
                this.line(format!("scf.yield {a}, {left} : i64, i8\n}}"));
            }
            2 => {
                let index = this.index(3);
                this.line(format!("{head} = scf.index_switch {index} -> i64, i8\ncase 0 {{"));
                ["}\ncase 2 {", "}\ndefault {", "}"].into_iter().for_each(|then| this.yielding(depth, false, then));
            }
            3 => {
                this.line(format!("{head} = scf.execute_region -> (i64, i8) {{"));
                this.yielding(depth, true, "}");
            }
            _ => {
                let condition = this.value("i1");
                this.line(format!("{head} = scf.if {condition} -> (i64, i8) {{"));
                ["} else {", "}"].into_iter().for_each(|then| this.yielding(depth, false, then));
            }
        });
        self.values.extend(results.into_iter().zip(["i64", "i8"]));
    }

    fn diamond(&mut self, depth: usize) {
        let [left, right, join] = [(); 3].map(|()| self.name('^'));
        let (condition, flag, x) = (self.value("i1"), self.small(3, "i8"), self.value("i64"));
        let skip = format!("{join}({x}, {flag} : i64, i8)");
        match self.below(3) {
            0 => self.line(format!("cf.switch {flag} : i8, [default: {left}, 1: {right}, 2: {skip}]")),
            1 => self.line(format!("cf.cond_br {condition}, {left}, {skip}")),
            _ => self.line(format!("cf.cond_br {condition}, {left}, {right}")),
        }
        for side in [left, right] {
            self.line(format!("{side}:"));
            self.scoped(|this| {
                let x = if this.below(3) == 0 { this.value("i64") } else { this.statements(depth, true) };
                let y = this.value("i8");
                this.line(format!("cf.br {join}({x}, {y} : i64, i8)"));
            });
        }
        let [x, y] = self.arguments(["i64", "i8"]);
        self.line(format!("{join}({x}: i64, {y}: i8):"));
    }

    fn back_edge(&mut self, depth: usize) {
        let (head, exit) = (self.name('^'), self.name('^'));
        let (x, count) = (self.value("i64"), self.small(1, "i8"));
        let [a, left] = self.arguments(["i64", "i8"]);
        self.line(format!("cf.br {head}({x}, {count} : i64, i8)\n{head}({a}: i64, {left}: i8):"));
        let (next, one) = (self.statements(depth, true), self.constant(1, "i8"));
        let (fewer, more) =
            (self.binary("subi", &left, &one, "i8"), self.start(format!("arith.cmpi sge, {left}, {one} : i8")));
        self.line(format!("cf.cond_br {more}, {head}({next}, {fewer} : i64, i8), {exit}\n{exit}:"));
    }

    fn function(&mut self, name: &str) {
        self.scoped(|this| {
            let [x, y] = this.arguments(["i64", "i32"]);
            this.line(format!("func.func {name}({x}: i64, {y}: i32) -> i64 {{"));
            let result = this.statements(this.functions.clamp(1, 2), true);
            this.line(format!("return {result} : i64\n}}"));
        });
        self.functions += 1;
    }
}
