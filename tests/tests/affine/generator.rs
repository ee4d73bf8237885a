//! Programs whose `@main` returns a digest of all that they compute. None has undefined behaviour.

use std::fmt::Write;

use isogloss_tests::random::Random;

/// The values of type `index` that are visible, by what they may be in a map.
#[derive(Clone)]
struct Scope {
    symbols: Vec<String>,
    dimensions: Vec<String>,
    others: Vec<String>,
    is_top_level: bool,
}

/// The operands of a map that is being written.
#[derive(Default)]
struct Inputs {
    dimensions: Vec<String>,
    symbols: Vec<String>,
    /// Whether the values are written in the expressions, as in a subscript.
    are_inline: bool,
    /// Whether a value that is no valid dimension may be used.
    are_free: bool,
    uses_other: bool,
}

impl Inputs {
    fn add(&mut self, value: impl AsRef<str>, is_symbol: bool) -> String {
        let value = value.as_ref();
        if self.are_inline {
            return if is_symbol { format!("symbol({value})") } else { value.to_owned() };
        }
        let (list, letter) = if is_symbol { (&mut self.symbols, 's') } else { (&mut self.dimensions, 'd') };
        list.push(value.to_owned());
        format!("{letter}{}", list.len() - 1)
    }

    /// `kind<(d0)[s0] body>(%a)[%b]`
    fn applied(&self, kind: &str, body: &str) -> String {
        let names = |letter, count: usize| (0..count).map(|at| format!("{letter}{at}")).collect::<Vec<_>>().join(", ");
        let (dimensions, symbols) = (names('d', self.dimensions.len()), names('s', self.symbols.len()));
        format!("{kind}<({dimensions})[{symbols}] {body}>({})[{}]", self.dimensions.join(", "), self.symbols.join(", "))
    }

    fn map(&self, results: &[String]) -> String {
        self.applied("affine_map", &format!("-> ({})", results.join(", ")))
    }
}

struct Generator {
    random: Random,
    text: String,
    names: usize,
    may_call: bool,
}

/// What each function takes: a number, a positive number, a table, and the cell of the digest.
const PARAMETERS: &str = "%n: index, %positive: index, %table: memref<16xindex>, %digest: memref<index>";
const TYPES: &str = "(index, index, memref<16xindex>, memref<index>) -> index";

impl Generator {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, op: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    fn any(&mut self, scope: &Scope) -> String {
        self.random.pick(&[&scope.symbols[..], &scope.dimensions, &scope.others].concat()).clone()
    }

    fn expression(&mut self, scope: &Scope, inputs: &mut Inputs, depth: usize) -> String {
        if depth == 0 {
            return match self.random.below(6) {
                0 => self.random.below(9).to_string(),
                1 if inputs.are_free && !scope.others.is_empty() => {
                    inputs.uses_other = true;
                    inputs.add(self.random.pick(&scope.others), self.random.one_in(2))
                }
                2.. if !scope.dimensions.is_empty() => inputs.add(self.random.pick(&scope.dimensions), false),
                _ => inputs.add(self.random.pick(&scope.symbols), inputs.are_inline || self.random.one_in(2)),
            };
        }
        let lhs = self.expression(scope, inputs, depth - 1);
        let operator = *self.random.pick(&["+", "+", "-", "*", "floordiv", "ceildiv", "mod"]);
        let rhs = match operator {
            "+" | "-" => self.expression(scope, inputs, depth - 1),
            _ if self.random.one_in(6) => inputs.add("%positive", true),
            _ => (1 + self.random.below(4)).to_string(),
        };
        format!("({lhs} {operator} {rhs})")
    }

    fn small(&mut self, scope: &Scope, inputs: &mut Inputs) -> String {
        let depth = self.random.below(3);
        self.expression(scope, inputs, depth)
    }

    /// A bound of a loop, from `base` to `base + 3`.
    fn bound(&mut self, scope: &Scope, inputs: &mut Inputs, base: i64) -> String {
        if self.random.one_in(2) {
            return (base + self.random.below(4) as i64).to_string();
        }
        format!("{} mod 4 + {base}", self.small(scope, inputs))
    }

    fn bounds(&mut self, scope: &Scope, inputs: &mut Inputs, base: i64) -> Vec<String> {
        (0..1 + self.random.below(3) / 2).map(|_| self.bound(scope, inputs, base)).collect()
    }

    fn inline_inputs() -> Inputs {
        Inputs { are_inline: true, ..Inputs::default() }
    }

    /// Makes `value` visible, and a part of the digest.
    fn add(&mut self, scope: &mut Scope, value: String, is_dimension: bool) {
        if self.random.one_in(2) {
            let old = self.define("affine.load %digest[] : memref<index>");
            let scaled = self.define(format!("index.mul {old}, %c31"));
            let new = self.define(format!("arith.addi {scaled}, {value} : index"));
            self.line(format!("affine.store {new}, %digest[] : memref<index>"));
        }
        match (scope.is_top_level, is_dimension) {
            (true, _) => scope.symbols.push(value),
            (_, true) => scope.dimensions.push(value),
            _ => scope.others.push(value),
        }
    }

    /// Writes some ops, and returns a small value.
    fn block(&mut self, mut scope: Scope, depth: usize) -> String {
        for _ in 0..if scope.is_top_level { 5 } else { 2 + self.random.below(3) } {
            if depth > 0 && self.random.one_in(2) {
                self.region_op(&mut scope, depth - 1)
            } else {
                self.plain_op(&mut scope)
            }
        }
        let last = self.any(&scope);
        if self.random.one_in(4) { "%n".to_owned() } else { self.define(format!("index.rems {last}, %c31")) }
    }

    fn plain_op(&mut self, scope: &mut Scope) {
        let mut inputs = Inputs { are_free: true, ..Inputs::default() };
        let (value, is_dimension) = match self.random.below(11) {
            0..3 => {
                let result = self.small(scope, &mut inputs);
                let value = self.define(format!("affine.apply {}", inputs.map(&[result])));
                // Whether it is a dimension depends on which operands simplification has left, so it is not reused.
                if inputs.uses_other {
                    (self.define(format!("index.rems {value}, %c31")), false)
                } else {
                    (value, true)
                }
            }
            3 => {
                let results: Vec<_> = (0..1 + self.random.below(3)).map(|_| self.small(scope, &mut inputs)).collect();
                let op = *self.random.pick(&["min", "max"]);
                (self.define(format!("affine.{op} {}", inputs.map(&results))), false)
            }
            4 => {
                let subscript = self.small(scope, &mut Self::inline_inputs());
                (self.define(format!("affine.load %table[{subscript} mod 16] : memref<16xindex>")), false)
            }
            5 => {
                let (subscript, value) = (self.small(scope, &mut Self::inline_inputs()), self.any(scope));
                let small = self.define(format!("index.rems {value}, %c31"));
                return self.line(format!("affine.store {small}, %table[{subscript} mod 16] : memref<16xindex>"));
            }
            // A value passes through a slot, so that a pass can find it to be a counter after all.
            6 => {
                let value = self.any(scope);
                self.line(format!("affine.store {value}, %slot[] : memref<index>"));
                (self.define("affine.load %slot[] : memref<index>"), false)
            }
            7 => (self.define("memref.load %slot[] : memref<index>"), false),
            8 => {
                let linear = self.random.pick(&[&scope.symbols[..], &scope.dimensions].concat()).clone();
                let [radix, other] = [(); 2].map(|()| *self.random.pick(&["3", "4", "%positive"]));
                let (high, low) = (self.name(), self.name());
                self.line(format!("{high}, {low} = affine.delinearize_index {linear} into ({radix}) : index, index"));
                let disjoint = if radix == other { "disjoint" } else { "" };
                (self.define(format!("affine.linearize_index {disjoint} [{high}, {low}] by ({other}) : index")), true)
            }
            9 if self.may_call => {
                let argument = self.any(scope);
                let small =
                    if self.random.one_in(2) { argument } else { self.define(format!("index.rems {argument}, %c31")) };
                (self.define(format!("func.call @helper({small}, %positive, %table, %digest) : {TYPES}")), false)
            }
            _ => {
                let (op, value) = (*self.random.pick(&["absi", "ctpop", "cttz", "ctlz"]), self.any(scope));
                (self.define(format!("math.{op} {value} : index")), false)
            }
        };
        self.add(scope, value, is_dimension);
    }

    fn region_op(&mut self, scope: &mut Scope, depth: usize) {
        let mut inner = Scope { is_top_level: false, ..scope.clone() };
        let (result, counter, initial) = (self.name(), self.name(), self.any(scope));
        let step = 1 + self.random.below(3);
        match self.random.below(7) {
            0..3 => {
                let [lower, upper] = [-1, 1].map(|base| {
                    let mut inputs = Inputs::default();
                    let bounds = self.bounds(scope, &mut inputs, base);
                    inputs.map(&bounds)
                });
                let carried = self.name();
                self.line(format!("{result} = affine.for {counter} = max {lower} to min {upper} step {step}"));
                self.line(format!("iter_args({carried} = {initial}) -> index {{"));
                inner.dimensions.push(counter);
                inner.others.push(carried);
                let last = self.block(inner, depth);
                self.line(format!("affine.yield {last} : index }}"));
            }
            3 | 4 => {
                let mut inputs = Inputs::default();
                let constraints: Vec<_> = (0..1 + self.random.below(2))
                    .map(|_| {
                        format!("{} - 1 {} 0", self.small(scope, &mut inputs), self.random.pick(&[">=", ">=", "=="]))
                    })
                    .collect();
                let set = inputs.applied("affine_set", &format!(": ({})", constraints.join(", ")));
                self.line(format!("{result} = affine.if {set} -> index {{"));
                let last = self.block(inner, depth);
                self.line(format!("affine.yield {last} : index }} else {{ affine.yield {initial} : index }}"));
            }
            // The iterations of the parallel loops write only what they reduce.
            5 => {
                let [lower, upper] =
                    [-1, 1].map(|base| self.bounds(scope, &mut Self::inline_inputs(), base).join(", "));
                let (second, kind) = (self.name(), *self.random.pick(&["addi", "muli", "ori", "andi"]));
                self.line(format!(
                    "{result}_ = affine.parallel ({counter}, {second}) = (max({lower}), 0) to (min({upper}), 2)"
                ));
                self.line(format!("step ({step}, 1) reduce (\"{kind}\") -> i8 {{"));
                inner.dimensions.extend([counter, second]);
                let mut inputs = Inputs::default();
                let term = self.expression(&inner, &mut inputs, 2);
                let term = self.define(format!("affine.apply {}", inputs.map(&[term])));
                let narrow = self.define(format!("index.casts {term} : index to i8"));
                self.line(format!("affine.yield {narrow} : i8 }}\n{result} = index.casts {result}_ : i8 to index"));
            }
            _ => {
                let upper = self.define(format!("index.remu {initial}, %positive"));
                self.line(format!(
                    "{result} = scf.parallel ({counter}) = (%c0) to ({upper}) step (%c1) init (%n) -> index {{"
                ));
                let term = self.define(format!("affine.apply affine_map<()[s0] -> (s0 * {step} + 1)>()[{counter}]"));
                self.line(format!("scf.reduce({term} : index) {{ ^bb0(%a: index, %b: index):"));
                self.line("%sum = index.add %a, %b scf.reduce.return %sum : index } }");
                self.line(format!("scf.forall (%k) in ({upper}) {{ memref.store %k, %table[%k] : memref<16xindex> }}"));
            }
        }
        self.add(scope, result, false);
    }

    fn function(&mut self, name: &str, depth: usize) {
        self.line(format!("func.func {name}({PARAMETERS}) -> index {{"));
        self.line("%c0 = arith.constant 0 : index %c1 = index.constant 1 %c31 = index.constant 31");
        self.line("%slot = memref.alloca() : memref<index> affine.store %n, %slot[] : memref<index>");
        let symbols = ["%n", "%positive", "%c1"].map(String::from).to_vec();
        let last = self.block(Scope { symbols, dimensions: Vec::new(), others: Vec::new(), is_top_level: true }, depth);
        self.line(format!("return {last} : index }}"));
    }
}

pub(crate) fn program(seed: u64) -> String {
    let mut generator = Generator { random: Random::new(seed), text: String::new(), names: 0, may_call: false };
    generator.function("private @helper", 1);
    generator.may_call = true;
    // It is public, so that it is also optimised without its arguments being known.
    generator.function("@work", 3);
    let (n, positive) = (generator.random.below(21) as i64 - 10, 1 + generator.random.below(5));
    let no_inline = if generator.random.one_in(2) { "{no_inline}" } else { "" };
    generator.line(format!(
        "func.func @main() -> i64 {{
          %n = index.constant {n}
          %positive = index.constant {positive}
          %table = memref.alloca() : memref<16xindex>
          %digest = memref.alloca() : memref<index>
          affine.store %n, %digest[] : memref<index>
          affine.for %i = 0 to 16 {{ affine.store %i, %table[%i] : memref<16xindex> }}
          %result = func.call @work(%n, %positive, %table, %digest) {no_inline} : {TYPES}
          %start = affine.load %digest[] : memref<index>
          %mixed = index.xor %start, %result
          %total = affine.for %i = 0 to 16 iter_args(%sum = %mixed) -> index {{
            %entry = affine.load %table[%i] : memref<16xindex>
            %twice = index.add %sum, %sum
            %next = index.add %twice, %entry
            affine.yield %next : index
          }}
          %wide = index.casts %total : index to i64
          return %wide : i64
        }}"
    ));
    generator.text
}
