//! Branches, loops and nested regions.

use std::fmt::Write;

use super::{Name, REF, Scope, Writer, texts, typed, types};

fn passed(names: &[Name]) -> String {
    if names.is_empty() { String::new() } else { format!("({})", typed(names)) }
}

fn declared(names: &[Name]) -> String {
    names.iter().map(|name| format!("{}: {REF}", name.text)).collect::<Vec<_>>().join(", ")
}

impl Writer {
    /// The references that stay outside a branch or loop are lent to it. It gives up the others, or passes them on.
    pub(super) fn control(&mut self) {
        if !self.is_nested
            && self.depth == 1
            && self.scope.lent.iter().all(|name| name.text.len() == 2)
            && self.chance(6)
        {
            let (flip, early, rest) = (self.flip(), self.fresh('^'), self.fresh('^'));
            emit!(self, "cf.cond_br {flip}, {early}, {rest}\n{early}:");
            self.aside(Self::leave);
            return emit!(self, "{rest}:");
        }
        let mut outer = self.scope.clone();
        let (random, mut moving) = (&mut self.random, Vec::new());
        moving.extend(outer.owned.extract_if(.., |_| random.below(2) == 0));
        self.scope = Scope { owned: moving, lent: outer.lent.iter().chain(&outer.owned).cloned().collect() };
        let gained = match self.random.below(8) {
            0 => self.structured(),
            _ if self.is_nested => self.structured(),
            1 | 2 => self.repeat(),
            3 => self.skip(),
            _ => self.choose(),
        };
        outer.owned.extend(gained);
        self.scope = outer;
    }

    fn arguments(&mut self, slots: &[bool]) -> Vec<Name> {
        slots.iter().map(|&may_be_null| Name { text: self.fresh('%'), may_be_null }).collect()
    }

    fn slots(&mut self) -> Vec<bool> {
        (0..self.random.below(3)).map(|_| self.chance(3)).collect()
    }

    /// Some steps that end with a reference for each slot, and one more to each of `shared`.
    fn arm(&mut self, slots: &[bool], shared: &[Name]) -> Vec<Name> {
        let is_early = self.chance(2);
        shared.iter().filter(|_| is_early).for_each(|name| emit!(self, "arc.retain {} : {REF}", name.text));
        self.steps(4);
        let kept = self.settle(slots);
        shared.iter().filter(|_| !is_early).for_each(|name| emit!(self, "arc.retain {} : {REF}", name.text));
        kept
    }

    /// A branch on chance or on null, and the name that is null on the first way.
    fn condition(&mut self) -> (String, Option<Name>) {
        match self.scope.owned.iter().find(|name| name.may_be_null).cloned() {
            Some(name) => (self.value(&format!("arc.same {}, %null", name.text)), Some(name)),
            None => (self.flip(), None),
        }
    }

    fn choose(&mut self) -> Vec<Name> {
        let ([first, second, join], slots) = ([(); 3].map(|()| self.fresh('^')), self.slots());
        let ((condition, null), shared) = (self.condition(), self.scope.lent.last().cloned());
        let shared = Vec::from_iter(shared.filter(|_| self.chance(2)));
        emit!(self, "cf.cond_br {condition}, {first}, {second}");
        for (label, null) in [(first, null), (second, None)] {
            self.aside(|writer| {
                emit!(writer, "{label}:");
                let is_forgotten = writer.chance(2);
                writer.scope.owned.retain(|name| !is_forgotten || Some(name) != null.as_ref());
                let kept = writer.arm(&slots, &shared);
                emit!(writer, "cf.br {join}{}", passed(&kept));
            });
        }
        let arguments = self.arguments(&slots);
        emit!(self, "{join}({}):", declared(&arguments));
        [shared, arguments].concat()
    }

    /// A branch with one arm, so that an edge has no block of its own.
    fn skip(&mut self) -> Vec<Name> {
        let ([arm, join], (condition, _)) = ([(); 2].map(|()| self.fresh('^')), self.condition());
        let slots: Vec<bool> = self.scope.owned.iter().map(|name| name.may_be_null).collect();
        emit!(self, "cf.cond_br {condition}, {join}{}, {arm}\n{arm}:", passed(&self.scope.owned));
        let (kept, arguments) = (self.arm(&slots, &[]), self.arguments(&slots));
        emit!(self, "cf.br {join}{}\n{join}({}):", passed(&kept), declared(&arguments));
        arguments
    }

    /// A loop that runs twice, and may be entered in its middle.
    fn repeat(&mut self) -> Vec<Name> {
        let ([head, tail, exit], slots) = ([(); 3].map(|()| self.fresh('^')), self.slots());
        let (counter, kept) = (self.value("arc.slot 1"), self.settle(&slots));
        emit!(self, "arc.store %zero, {counter} : i64");
        let (flip, other) = (self.flip(), if self.chance(4) { &tail } else { &head });
        match self.chance(2) {
            true => emit!(self, "cf.br {head}{}", passed(&kept)),
            false => emit!(self, "cf.cond_br {flip}, {head}{0}, {other}{0}", passed(&kept)),
        }
        self.scope.owned = self.arguments(&slots);
        emit!(self, "{head}({}):", declared(&self.scope.owned));
        let (kept, arguments) = (self.arm(&slots, &[]), self.arguments(&slots));
        emit!(self, "cf.br {tail}{}\n{tail}({}):", passed(&kept), declared(&arguments));
        let count = self.value(&format!("arc.load {counter} : i64"));
        let again = self.value(&format!("arith.cmpi eq, {count}, %zero : i64"));
        emit!(
            self,
            "arc.store %one, {counter} : i64\ncf.cond_br {again}, {head}{}, {exit}\n{exit}:",
            passed(&arguments)
        );
        arguments
    }

    fn structured(&mut self) -> Vec<Name> {
        let (slots, flip, was_nested) = (self.slots(), self.flip(), std::mem::replace(&mut self.is_nested, true));
        let results = self.arguments(&slots);
        let bound = if slots.is_empty() { String::new() } else { format!("{} = ", texts(&results)) };
        emit!(self, "{bound}scf.if {flip} -> ({}) {{", types(slots.len()));
        for end in ["} else {", "}"] {
            self.aside(|writer| {
                let kept = writer.arm(&slots, &[]);
                emit!(writer, "scf.yield {}\n{end}", typed(&kept));
            });
        }
        self.is_nested = was_nested;
        results
    }
}
