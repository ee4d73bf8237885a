//! Seeded programs of a collected language, with no roots placed. What `@start` returns does not depend on when the collector runs.
//!
//! An object has two pointers and then four numbers. No object in scope is null, and each derived pointer points to a number.

use isogloss_tests::random::Random;

const OBJECT: &str = "!gc.ptr<tracked>";
const INNER: &str = "!gc.ptr<derived>";
const RAW: &str = "!gc.ptr<untracked>";
const NUMBER: &str = "i64";
const PAIR: &str = "tuple<!gc.ptr<tracked>, i64>";
const CURSOR: &str = "tuple<!gc.ptr<derived>, i64>";
const VECTOR: &str = "vector<2x!gc.ptr<tracked>>";
const TYPES: [&str; 7] = [OBJECT, OBJECT, INNER, INNER, PAIR, CURSOR, VECTOR];

#[derive(Clone)]
struct Variable {
    name: String,
    ty: &'static str,
}

struct Function<'r> {
    random: &'r mut Random,
    /// How many functions there are to call.
    callees: usize,
    text: String,
    names: usize,
    scope: Vec<Variable>,
    depth: usize,
}

impl Function<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("  {line}\n");
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn emit(&mut self, op: &str) -> String {
        let name = self.fresh("%v");
        self.line(&format!("{name} = {op}"));
        name
    }

    fn constant(&mut self, number: usize) -> String {
        self.emit(&format!("arith.constant {number} : i64"))
    }

    fn pick(&mut self, ty: &'static str) -> String {
        let recent: Vec<String> =
            self.scope.iter().rev().filter(|it| it.ty == ty).take(5).map(|it| it.name.clone()).collect();
        if recent.is_empty() || self.random.one_in(6) { self.make(ty) } else { self.random.pick(&recent).clone() }
    }

    fn field(&mut self, object: &str, word: usize) -> String {
        self.emit(&format!("gc.field {object}[{}] : {OBJECT}", 8 * word))
    }

    fn make(&mut self, ty: &'static str) -> String {
        match ty {
            NUMBER => {
                let number = self.random.below(1000);
                self.constant(number)
            }
            OBJECT => {
                let (size, number) = (self.constant(48), self.pick(NUMBER));
                let object = self.emit(&format!("gc.alloc {size} : i64"));
                for word in 2..6 {
                    let (field, step) = (self.field(&object, word), self.constant(word));
                    let sum = self.emit(&format!("arith.addi {number}, {step} : i64"));
                    self.line(&format!("gc.store {sum}, {field} : i64, {INNER}"));
                }
                object
            }
            INNER => {
                let (object, word) = (self.pick(OBJECT), 2 + self.random.below(4));
                self.field(&object, word)
            }
            _ => {
                let first = self.pick(if ty == CURSOR { INNER } else { OBJECT });
                let second = self.pick(if ty == VECTOR { OBJECT } else { NUMBER });
                let empty = self.emit(&format!("gc.null : {ty}"));
                let half = self.emit(&format!("gc.insert {first}, {empty}[0] : {ty}"));
                self.emit(&format!("gc.insert {second}, {half}[1] : {ty}"))
            }
        }
    }

    /// A number that depends on the object of `variable`.
    fn number(&mut self, variable: &Variable) -> String {
        let Variable { name, ty } = variable;
        let inner = match *ty {
            NUMBER => return name.clone(),
            INNER => return self.emit(&format!("gc.load {name} : {INNER} -> i64")),
            OBJECT => {
                let word = 2 + self.random.below(4);
                Variable { name: self.field(name, word), ty: INNER }
            }
            _ => self.member(variable),
        };
        self.number(&inner)
    }

    fn member(&mut self, Variable { name, ty }: &Variable) -> Variable {
        let position = if *ty == VECTOR { self.random.below(2) } else { 0 };
        Variable {
            name: self.emit(&format!("gc.extract {name}[{position}] : {ty}")),
            ty: if *ty == CURSOR { INNER } else { OBJECT },
        }
    }

    fn condition(&mut self) -> String {
        if self.random.one_in(5) {
            let (first, second) = (self.pick(OBJECT), self.pick(OBJECT));
            return self.emit(&format!("gc.same {first}, {second} : {OBJECT}"));
        }
        let name = self.pick(INNER);
        let number = self.number(&Variable { name, ty: INNER });
        self.emit(&format!("arith.trunci {number} : i64 to i1"))
    }

    /// Makes `steps` steps, and returns a number that depends on about half of what they made.
    fn body(&mut self, steps: usize) -> String {
        let start = self.scope.len();
        for _ in 0..steps {
            self.step();
        }
        let mut total = self.constant(1);
        for position in start..self.scope.len() {
            let variable = self.scope[position].clone();
            if variable.ty == NUMBER || self.random.one_in(2) {
                let (number, factor) = (self.number(&variable), self.constant(31));
                let scaled = self.emit(&format!("arith.muli {total}, {factor} : i64"));
                total = self.emit(&format!("arith.addi {scaled}, {number} : i64"));
            }
        }
        total
    }

    fn define(&mut self, name: String, ty: &'static str) {
        self.scope.push(Variable { name, ty });
    }

    fn step(&mut self) {
        let ty = *self.random.pick(&TYPES);
        match self.random.below(20) {
            0 | 1 if self.depth < 2 => self.diamond(ty),
            2 if self.depth < 2 => self.repeat(ty),
            3 if self.depth < 2 && self.callees > 0 => {
                let (callee, first, second) = (self.random.below(self.callees), self.pick(OBJECT), self.pick(PAIR));
                let result =
                    self.emit(&format!("func.call @f{callee}({first}, {second}) : ({OBJECT}, {PAIR}) -> {OBJECT}"));
                self.define(result, OBJECT);
            }
            4 | 5 => self.line("gc.safepoint"),
            6 | 7 => {
                let (parent, child, word) = (self.pick(OBJECT), self.pick(OBJECT), self.random.below(2));
                let field = self.field(&parent, word);
                self.line(&format!("gc.store {child}, {field} : {OBJECT}, {INNER}"));
                self.line(&format!("gc.write_barrier {parent} : {OBJECT} stores {child} : {OBJECT}"));
            }
            8 => {
                let (number, field) = (self.pick(NUMBER), self.pick(INNER));
                self.line(&format!("gc.store {number}, {field} : i64, {INNER}"));
            }
            9 | 10 => {
                let (place, ty) = *self.random.pick(&[("%local", OBJECT), ("%mixed", PAIR), ("%global", OBJECT)]);
                if self.random.one_in(2) {
                    let value = self.pick(ty);
                    self.line(&format!("gc.store {value}, {place} : {ty}, {RAW}"));
                } else {
                    let value = self.emit(&format!("gc.load {place} : {RAW} -> {ty}"));
                    self.define(value, ty);
                }
            }
            11 | 12 => self.take_child(),
            13 => self.read_immutable_box(),
            14 | 15 => {
                let (first, second, condition) = (self.pick(ty), self.pick(ty), self.condition());
                let chosen = self.emit(&format!("arith.select {condition}, {first}, {second} : {ty}"));
                self.define(chosen, ty);
            }
            16 => {
                let ty = *self.random.pick(&[PAIR, CURSOR, VECTOR]);
                let name = self.pick(ty);
                let member = self.member(&Variable { name, ty });
                self.scope.push(member);
            }
            _ => {
                let value = self.make(ty);
                self.define(value, ty);
            }
        }
    }

    /// Reads a pointer from an object. The field may be cleared, so that only the value keeps its object alive.
    fn take_child(&mut self) {
        let (parent, word) = (self.pick(OBJECT), self.random.below(2));
        let (field, null) = (self.field(&parent, word), self.emit(&format!("gc.null : {OBJECT}")));
        let child = self.emit(&format!("gc.load {field} : {INNER} -> {OBJECT}"));
        if self.random.one_in(2) {
            self.line(&format!("gc.store {null}, {field} : {OBJECT}, {INNER}"));
        }
        let is_null = self.emit(&format!("gc.same {child}, {null} : {OBJECT}"));
        let chosen = self.emit(&format!("arith.select {is_null}, {parent}, {child} : {OBJECT}"));
        self.define(chosen, OBJECT);
    }

    /// Puts an object into a box that nothing else writes, and reads it out again. The box stays in scope through its number.
    fn read_immutable_box(&mut self) {
        let (content, holder) = (self.pick(OBJECT), self.make(OBJECT));
        self.line(&format!("gc.store {content}, {holder} : {OBJECT}, {OBJECT}"));
        self.line(&format!("gc.write_barrier {holder} : {OBJECT} stores {content} : {OBJECT}"));
        self.line("gc.safepoint");
        let (read, number) =
            (self.emit(&format!("gc.load immutable {holder} : {OBJECT} -> {OBJECT}")), self.field(&holder, 3));
        self.define(read, OBJECT);
        self.define(number, INNER);
    }

    fn diamond(&mut self, ty: &'static str) {
        let [left, right, join] = [(); 3].map(|()| self.fresh("^b"));
        let (condition, outer) = (self.condition(), self.scope.len());
        self.line(&format!("cf.cond_br {condition}, {left}, {right}"));
        self.depth += 1;
        for block in [left, right] {
            self.line(&format!("{block}:"));
            let (total, value) = (self.body(3), self.pick(ty));
            self.line(&format!("cf.br {join}({value}, {total} : {ty}, i64)"));
            self.scope.truncate(outer);
        }
        self.depth -= 1;
        let [value, total] = [(); 2].map(|()| self.fresh("%v"));
        self.line(&format!("{join}({value}: {ty}, {total}: i64):"));
        self.define(value, ty);
        self.define(total, NUMBER);
    }

    /// A cursor walks over the numbers of an object, which nothing else need keep alive. Some loops have two entries.
    fn repeat(&mut self, ty: &'static str) {
        let [head, latch, after] = [(); 3].map(|()| self.fresh("^b"));
        let (object, first, zero) = (self.pick(OBJECT), self.pick(ty), self.constant(0));
        let (start, types, outer) = (self.field(&object, 2), format!("i64, {INNER}, i64, {ty}"), self.scope.len());
        let initial = format!("({zero}, {start}, {zero}, {first} : {types})");
        if self.random.one_in(4) {
            let condition = self.condition();
            self.line(&format!("cf.cond_br {condition}, {head}{initial}, {latch}{initial}"));
        } else {
            self.line(&format!("cf.br {head}{initial}"));
        }
        let [turn, cursor, total, carried] = [(); 4].map(|()| self.fresh("%v"));
        self.line(&format!("{head}({turn}: i64, {cursor}: {INNER}, {total}: i64, {carried}: {ty}):"));
        self.define(cursor.clone(), INNER);
        self.define(carried, ty);
        self.depth += 1;
        let (made, next) = (self.body(3), self.pick(ty));
        self.depth -= 1;
        self.scope.truncate(outer);
        let sum = self.emit(&format!("arith.addi {total}, {made} : i64"));
        self.line(&format!("cf.br {latch}({turn}, {cursor}, {sum}, {next} : {types})"));

        let [turn, cursor, total, carried] = [(); 4].map(|()| self.fresh("%v"));
        self.line(&format!("{latch}({turn}: i64, {cursor}: {INNER}, {total}: i64, {carried}: {ty}):"));
        let turns = 1 + self.random.below(4);
        let (one, turns) = (self.constant(1), self.constant(turns));
        let count = self.emit(&format!("arith.addi {turn}, {one} : i64"));
        let moved = self.emit(&format!("gc.offset {cursor}[{one}] : ({INNER}, i64) -> {INNER}, i64"));
        let again = self.emit(&format!("arith.cmpi ult, {count}, {turns} : i64"));
        self.line(&format!("cf.cond_br {again}, {head}({count}, {moved}, {total}, {carried} : {types}), {after}"));
        self.line(&format!("{after}:"));
        self.define(cursor, INNER);
        self.define(total, NUMBER);
        self.define(carried, ty);
    }

    fn start(&mut self, header: &str) {
        self.text += &format!("func.func {header} {{\n");
        self.line(&format!("%local = gc.alloca {OBJECT}"));
        self.line(&format!("%mixed = gc.alloca {PAIR}"));
        self.line("%global = gc.address_of @global");
        for (place, ty) in [("%local", OBJECT), ("%mixed", PAIR), ("%global", OBJECT)] {
            let value = self.pick(ty);
            self.line(&format!("gc.store {value}, {place} : {ty}, {RAW}"));
        }
    }
}

pub(crate) fn program(seed: u64) -> String {
    const CALLEES: usize = 2;
    let random = &mut Random::new(seed);
    let mut text = format!("gc.global \"private\" @global : {OBJECT}\n");
    for callees in 0..=CALLEES {
        let mut function = Function { random, callees, text: String::new(), names: 0, scope: Vec::new(), depth: 0 };
        if callees < CALLEES {
            function.define("%first".into(), OBJECT);
            function.define("%second".into(), PAIR);
            function.start(&format!("private @f{callees}(%first: {OBJECT}, %second: {PAIR}) -> {OBJECT}"));
            let (total, field, result) = (function.body(8), function.pick(INNER), function.pick(OBJECT));
            function.line(&format!("gc.store {total}, {field} : i64, {INNER}"));
            function.line(&format!("return {result} : {OBJECT}"));
        } else {
            function.start("@start() -> i64");
            let total = function.body(20);
            function.line(&format!("return {total} : i64"));
        }
        text += &function.text;
        text += "}\n";
    }
    text
}
