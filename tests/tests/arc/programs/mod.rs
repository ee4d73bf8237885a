//! Random programs that count their objects rightly, and end.
//!
//! Their traces show when each object dies and what each uniqueness check says. Objects have several names: arguments,
//! words of memory, results of calls, selects and block arguments.

use std::fmt::Write;

use isogloss_tests::random::Random;

const FUNCTIONS: usize = 4;
const REF: &str = "!arc.ref";

#[derive(Clone, PartialEq)]
struct Name {
    text: String,
    may_be_null: bool,
}

#[derive(Clone, Default)]
struct Scope {
    /// A name for each reference that the code at hand must give up.
    owned: Vec<Name>,
    /// Objects that a caller or the code around keeps alive.
    lent: Vec<Name>,
}

#[derive(Clone)]
struct Signature {
    /// Whether it takes over a reference with each of its two objects.
    consumes: [bool; 2],
    returns: bool,
}

struct Writer {
    random: Random,
    text: String,
    names: usize,
    signatures: Vec<Signature>,
    function: usize,
    scope: Scope,
    depth: usize,
    is_nested: bool,
    /// Where uniqueness is checked: nowhere, in functions, or in destructors too.
    testing: usize,
    /// Out of 8, how many of the steps that can run a destructor or print are taken.
    noise: usize,
}

macro_rules! emit {
    ($writer:ident, $($format:tt)*) => {{
        let line = format!($($format)*);
        writeln!($writer.text, "{line}").unwrap()
    }};
}

mod close_calls;
mod control;
mod dips;

fn texts(names: &[Name]) -> String {
    names.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(", ")
}

fn types(count: usize) -> String {
    vec![REF; count].join(", ")
}

/// The operands of a yield, or with parentheses round them those of a branch.
fn typed(names: &[Name]) -> String {
    if names.is_empty() { String::new() } else { format!("{} : {}", texts(names), types(names.len())) }
}

impl Signature {
    fn ty(&self) -> String {
        format!("(i64, {REF}, {REF}) -> ({})", types(self.returns.into()))
    }
}

/// The text of the program with this seed, whose `@main` takes a number that steers its branches.
pub(crate) fn program(seed: u64) -> String {
    let mut random = Random::new(seed);
    let mut signature = |_| Signature { consumes: [0; 2].map(|_| random.below(3) == 0), returns: random.below(2) == 0 };
    let signatures = (0..FUNCTIONS).map(&mut signature).collect();
    let (testing, text, scope) = ([0, 0, 1, 2][random.below(4)], include_str!("prelude.mlir").into(), Scope::default());
    let mut writer = Writer {
        random,
        text,
        names: 0,
        signatures,
        function: 0,
        scope,
        depth: 0,
        is_nested: false,
        testing,
        noise: 0,
    };
    (0..=FUNCTIONS).for_each(|number| writer.define(number));
    writer.text
}

impl Writer {
    fn chance(&mut self, one_in: usize) -> bool {
        self.random.below(one_in) == 0
    }

    fn fresh(&mut self, sigil: char) -> String {
        self.names += 1;
        format!("{sigil}v{}", self.names)
    }

    fn value(&mut self, op: &str) -> String {
        let name = self.fresh('%');
        emit!(self, "{name} = {op}");
        name
    }

    fn object(&mut self, op: &str, may_be_null: bool) -> Name {
        Name { text: self.value(op), may_be_null }
    }

    fn flip(&mut self) -> String {
        self.value("func.call @flip() : () -> i1")
    }

    fn define(&mut self, number: usize) {
        (self.function, self.scope, self.noise) = (number, Scope::default(), [0, 1, 3, 8][self.random.below(4)]);
        if let Some(Signature { consumes, returns }) = self.signatures.get(number).cloned() {
            emit!(
                self,
                "func.func private @f{number}(%fuel: i64, %x: {REF}, %y: {REF}) -> ({}) {{",
                types(returns.into())
            );
            for (text, is_consumed) in ["%x", "%y"].into_iter().zip(consumes) {
                let names = if is_consumed { &mut self.scope.owned } else { &mut self.scope.lent };
                names.push(Name { text: text.into(), may_be_null: false });
            }
        } else {
            emit!(
                self,
                "func.func @main(%start: i64) {{\n%fuel = arith.constant 2 : i64\ncall @mix(%start) : (i64) -> ()"
            );
            self.noise = 8;
        }
        emit!(self, "%null = arc.null\n%zero = arith.constant 0 : i64\n%one = arith.constant 1 : i64");
        emit!(self, "%cells = arc.address_of @cells\n%slot = arc.slot 1\narc.store %null, %slot : {REF}");
        if number < FUNCTIONS {
            let [spent, going] = [(); 2].map(|()| self.fresh('^'));
            emit!(self, "%spent = arith.cmpi slt, %fuel, %zero : i64\ncf.cond_br %spent, {spent}, {going}\n{spent}:");
            self.aside(Self::leave);
            emit!(self, "{going}:");
        }
        self.steps(14);
        self.leave();
        emit!(self, "}}");
    }

    /// Writes a way that does not come back.
    fn aside(&mut self, write: impl FnOnce(&mut Self)) {
        let scope = self.scope.clone();
        write(self);
        self.scope = scope;
    }

    fn leave(&mut self) {
        let results = usize::from(self.signatures.get(self.function).is_some_and(|signature| signature.returns));
        let results = self.settle(&vec![false; results]);
        if self.noise > 1 {
            emit!(self, "call @empty(%slot) : (!arc.address) -> ()");
        }
        emit!(self, "return {}", typed(&results));
    }

    /// Gives up all references but one for each of `slots`, which say whether null will do.
    fn settle(&mut self, slots: &[bool]) -> Vec<Name> {
        let kept: Vec<Name> = slots.iter().map(|&may_be_null| self.take(may_be_null)).collect();
        while !self.scope.owned.is_empty() {
            self.release();
        }
        kept
    }

    fn allocate(&mut self) -> Name {
        let destructors = ["loud", "loud", "loud", "clearing", "scrubbing", "tallying", "", "testing"];
        let destructor = destructors[self.random.below(destructors.len() - usize::from(self.testing < 2))];
        self.allocate_with(destructor)
    }

    fn allocate_with(&mut self, destructor: &str) -> Name {
        let clause = if destructor.is_empty() { String::new() } else { format!("destructor @{destructor}") };
        let object = self.object(&format!("arc.alloc 2 {clause}"), false);
        let number = self.value(&format!("arith.constant {} : i64", self.names));
        let [first, second] = [0, 1].map(|word| self.value(&format!("arc.field {}[{word}] : {REF}", object.text)));
        emit!(self, "arc.store {number}, {first} : i64\narc.store %null, {second} : {REF}");
        object
    }

    /// Some object that is alive.
    fn pick(&mut self, may_be_null: bool) -> Name {
        let names = self.scope.owned.iter().chain(&self.scope.lent);
        let names: Vec<Name> = names.filter(|name| may_be_null || !name.may_be_null).cloned().collect();
        if names.is_empty() {
            let object = self.allocate();
            self.scope.owned.push(object.clone());
            return object;
        }
        names[self.random.below(names.len())].clone()
    }

    fn family(&mut self) -> &'static str {
        if self.chance(24) { "unknown" } else { "" }
    }

    fn retain(&mut self, name: &Name) -> Name {
        let retain = format!("arc.retain {} {} : {REF}", self.family(), name.text);
        if self.chance(6) {
            return self.object(&format!("{retain} -> {REF}"), name.may_be_null);
        }
        emit!(self, "{retain}");
        name.clone()
    }

    /// A reference to give away: one that is owned, or else a new one.
    fn take(&mut self, may_be_null: bool) -> Name {
        if may_be_null && self.chance(5) {
            return Name { text: "%null".into(), may_be_null };
        }
        let name = self.pick(may_be_null);
        match self.scope.owned.iter().rposition(|owned| *owned == name).filter(|_| self.random.below(4) > 0) {
            Some(position) => self.scope.owned.remove(position),
            None => self.retain(&name),
        }
    }

    fn release(&mut self) {
        let Some(last) = self.scope.owned.len().checked_sub(1) else { return };
        let position = if self.chance(2) { last } else { self.random.below(last + 1) };
        let name = self.scope.owned.remove(position);
        let twin = self.scope.owned.iter().position(|owned| *owned == name).filter(|_| self.chance(4));
        let count = twin.map_or(1, |twin| {
            self.scope.owned.remove(twin);
            2
        });
        emit!(self, "arc.release {} {} by {count} : {REF}", self.family(), name.text);
    }

    /// The address of a word that holds a reference.
    fn place(&mut self) -> String {
        match self.random.below(4) {
            0 if self.noise > 1 => "%slot".into(),
            1 => {
                let object = self.pick(false);
                self.value(&format!("arc.field {}[1] : {REF}", object.text))
            }
            word => self.value(&format!("arc.field %cells[{}] : !arc.address", word / 3)),
        }
    }

    fn steps(&mut self, most: usize) {
        (0..=self.random.below(most)).for_each(|_| self.step());
    }

    fn step(&mut self) {
        match self.random.below(32) {
            0..=5 => self.copy(),
            6..=8 => self.release(),
            9 | 10 => self.bracket(),
            11 | 12 => self.read(),
            13 => self.load(),
            14 => self.rename(),
            15 => {
                let name = self.pick(true).text;
                self.check(&name);
            }
            26..=28 if self.depth < 3 => {
                self.depth += 1;
                self.guard();
                self.depth -= 1;
            }
            29 if self.noise > 1 => self.reload(),
            30 if self.noise > 0 => self.dip(),
            31 if self.noise > 1 && !self.is_nested => self.guard_in_loop(),
            16 | 17 => self.call(),
            18..=20 if self.depth < 3 => {
                self.depth += 1;
                self.control();
                self.depth -= 1;
            }
            21.. if self.random.below(8) < self.noise => self.disturb(),
            _ => {}
        }
    }

    fn check(&mut self, name: &str) {
        if self.testing > 0 {
            let unique = self.value(&format!("arc.is_unique {name} : {REF}"));
            let number = self.value(&format!("arith.extui {unique} : i1 to i64"));
            emit!(self, "func.call @mix({number}) : (i64) -> ()");
        }
    }

    fn copy(&mut self) {
        let name = self.pick(true);
        if self.chance(8) {
            emit!(self, "arc.retain {} by 2 : {REF}", name.text);
            self.scope.owned.extend([name.clone(), name]);
        } else {
            let name = self.retain(&name);
            self.scope.owned.push(name);
        }
    }

    /// A pair round a few steps.
    fn bracket(&mut self) {
        let name = self.pick(true);
        emit!(self, "arc.retain {} : {REF}", name.text);
        self.scope.lent.push(name.clone());
        self.steps(2);
        self.scope.lent.pop();
        emit!(self, "arc.release {} : {REF}", name.text);
    }

    fn read(&mut self) {
        let name = self.pick(false).text;
        if self.chance(8) {
            return emit!(self, "arc.fix_lifetime {name} : {REF}");
        }
        let address = self.value(&format!("arc.field {name}[0] : {REF}"));
        let number = self.value(&format!("arc.load {address} : i64"));
        emit!(self, "func.call @mix({number}) : (i64) -> ()");
    }

    /// Copies a reference out of memory, or moves it out.
    fn load(&mut self) {
        let place = self.place();
        let name = self.object(&format!("arc.load {place} : {REF}"), true);
        match self.chance(4) {
            true => emit!(self, "arc.store %null, {place} : {REF}"),
            false => emit!(self, "arc.retain {} : {REF}", name.text),
        }
        self.scope.owned.push(name);
    }

    /// Gives a reference a name that does not show its object.
    fn rename(&mut self) {
        let name = match self.random.below(3) {
            0 => {
                let (name, flip) = (self.take(true), self.flip());
                self.object(&format!("arith.select {flip}, {0}, {0} : {REF}", name.text), name.may_be_null)
            }
            1 => {
                let (flip, first, second) = (self.flip(), self.pick(false).text, self.pick(false).text);
                let name = self.object(&format!("arith.select {flip}, {first}, {second} : {REF}"), false);
                self.retain(&name)
            }
            _ => {
                let (name, all) = (self.pick(true), self.fresh('%'));
                let (text, types) = (&name.text, format!("{REF}, i64, {REF}, i64"));
                emit!(self, "{all}:3 = arc.retain_and_return_three {text}, %one, {text}, %zero : {types}");
                Name { text: format!("{all}#1"), ..name }
            }
        };
        self.scope.owned.push(name);
    }

    fn disturb(&mut self) {
        match self.random.below(8) {
            0 => emit!(self, "func.call @announce(%one) : (i64) -> ()"),
            1 => emit!(self, "func.call @outside() : () -> ()"),
            2 => emit!(self, "func.call @clear_all() : () -> ()"),
            3 if self.chance(2) => {
                let destructor = ["tallying", "scrubbing"][self.random.below(2)];
                let object = self.value(&format!("arc.alloc 1 destructor @{destructor}"));
                emit!(self, "arc.retain {object} : {REF}\narc.release {object} by 2 : {REF}");
            }
            3 | 4 => {
                let object = self.allocate();
                self.scope.owned.push(object);
            }
            _ => {
                // Swift retains before the store or after it.
                let is_late = self.chance(3);
                let name = if is_late { self.pick(true) } else { self.take(true) };
                let place = self.place();
                let old = self.value(&format!("arc.load {place} : {REF}"));
                emit!(self, "arc.store {}, {place} : {REF}", name.text);
                is_late.then(|| self.retain(&name));
                emit!(self, "arc.release {old} : {REF}");
            }
        }
    }

    fn call(&mut self) {
        let is_anywhere = self.function == 0 || self.chance(5);
        let callee = self.random.below(if is_anywhere { FUNCTIONS } else { self.function });
        let signature = self.signatures[callee].clone();
        let mut arguments = signature.consumes.map(|is_consumed| is_consumed.then(|| self.take(false)));
        arguments.iter_mut().for_each(|argument| _ = argument.get_or_insert_with(|| self.pick(false)));
        let (fuel, ty) = (self.value("arith.subi %fuel, %one : i64"), signature.ty());
        let target = match self.chance(6) {
            true => format!("func.call_indirect {}", self.value(&format!("func.constant @f{callee} : {ty}"))),
            false => format!("func.call @f{callee}"),
        };
        let call = format!("{target}({fuel}, {}) : {ty}", texts(&arguments.map(Option::unwrap)));
        if signature.returns {
            let result = self.object(&call, false);
            self.scope.owned.push(result);
        } else {
            emit!(self, "{call}");
        }
    }
}
