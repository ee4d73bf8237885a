//! Function types and generic signatures, and the tuples and boxes that start as they do.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Identifier, Parsed, Scanner, Type};

use super::results::lowered_or_unknown;
use super::{Cursor, Mode, Names, Reader};
use crate::types::{
    self, BoxType, Convention, Coroutine, Element, ExpansionType, FunctionType, Generics, Relation, Representation,
    Requirement, Slot, TupleType,
};

/// One entry in parentheses, before it is known whether they are those of a function or of a tuple.
struct Entry<'s> {
    start: usize,
    label: Option<&'s str>,
    /// The conventions and other marks before it, without `@`.
    marks: Vec<&'s str>,
    ty: Type,
}

/// The one attribute of a function type that has no `@`.
pub(super) const NONSENDING: &str = "nonisolated(nonsending)";

const SPECIFIERS: [&str; 9] =
    ["inout", "__owned", "__shared", "borrowing", "consuming", "isolated", "sending", "transferring", "_const"];

fn is_mark(word: &str) -> bool {
    const OTHERS: [&str; 11] = [
        "error",
        "error_indirect",
        "error_unowned",
        "yields",
        "sil_isolated",
        "sil_sending",
        "sil_implicit_leading_param",
        "noDerivative",
        "const",
        "addressable",
        "_addressable",
    ];
    OTHERS.contains(&word) || Convention::from_keyword(word).is_some()
}

/// Reads a word that says on which parameters a value depends, such as `@lifetime(borrow 0)`, if one is next.
fn lifetime<'s>(c: &mut Cursor<'s>) -> Option<&'s str> {
    let mut ahead = *c;
    ahead.eat("@");
    let start = ahead.offset;
    if !matches!(ahead.token(), "lifetime" | "_lifetime" | "_inherit" | "_scope") || !ahead.touches(b'(') {
        return None;
    }
    ahead.enclosed("()").ok()?;
    *c = ahead;
    Some(c.since(start))
}

impl Entry<'_> {
    fn slot(&self) -> Slot {
        let convention = |mark: &str| match mark {
            "error" | "__owned" | "consuming" => Some(Convention::Owned),
            "error_indirect" => Some(Convention::Out),
            "error_unowned" => Some(Convention::Unowned),
            _ => Convention::from_keyword(mark),
        };
        let slot = self.marks.iter().rev().find_map(|mark| convention(mark)).unwrap_or(Convention::Unowned).of(self.ty);
        let words = self.marks.iter().filter(|&&mark| convention(mark).is_none() && mark != "yields");
        words.fold(slot, |slot, word| slot.with_attribute(Identifier::new(word)))
    }
}

impl<'s> Reader<'s> {
    /// Reads `<A, B where ..><C>`, and puts its names in scope in the place of all others.
    pub(super) fn generics(&mut self) -> Parsed<Generics> {
        self.names = Names::default();
        let (mut count, mut depth, mut requirements) = (0, 0, Vec::new());
        while self.c.eat("<") {
            let first = count;
            while count == first || self.c.eat(",") {
                self.c.made(self.c.offset, super::outline::limit_parameters(count as usize + 1))?;
                let is_value = self.c.eat("let");
                self.c.eat("each");
                let (name, parameter) = (self.c.name("a generic parameter")?, types::parameter(count));
                // Where one name stands for two parameters, which is meant cannot be told.
                let meaning = if self.names.contains_key(name) { types::unknown() } else { parameter };
                self.names.insert(name.into(), meaning);
                self.names.entry(format!("τ_{depth}_{}", count - first).into()).or_insert(parameter);
                count += 1;
                if is_value && self.c.eat(":") {
                    // The type of the value, which is always `Int`.
                    self.ty(Mode::Sugared)?;
                } else if self.c.eat(":") {
                    self.conformances(parameter, &mut requirements)?;
                }
            }
            let mut has_more = self.c.eat("where");
            while has_more {
                let subject = self.ty(Mode::Formal)?;
                if self.c.eat("==") {
                    requirements.push(Requirement::new(subject, Relation::Equals, self.ty(Mode::Sugared)?));
                } else {
                    self.c.expect(":").and_then(|()| self.conformances(subject, &mut requirements))?;
                }
                has_more = self.c.eat(",");
            }
            self.c.expect(">")?;
            depth += 1;
        }
        Ok(requirements.into_iter().fold(Generics::new(count), Generics::with))
    }

    fn conformances(&mut self, subject: Type, requirements: &mut Vec<Requirement>) -> Parsed<()> {
        let start = self.c.offset;
        let is_layout = ["_Class", "_NativeClass", "_RefCounted", "_NativeRefCounted", "_Trivial", "_BridgeObject"];
        let constraints = if is_layout.iter().any(|layout| self.c.word().starts_with(layout)) {
            self.c.token();
            self.c.touches(b'(').then(|| self.c.enclosed("()")).transpose()?;
            vec![types::named(self.c.since(start))]
        } else {
            self.constraints(Mode::Formal)?
        };
        requirements.extend(constraints.into_iter().map(|it| Requirement::new(subject, Relation::Conforms, it)));
        Ok(())
    }

    fn marks(&mut self) -> Vec<&'s str> {
        let mut marks = Vec::new();
        loop {
            if let Some(dependence) = lifetime(&mut self.c) {
                marks.push(dependence);
                continue;
            }
            let mut ahead = self.c;
            let (is_attribute, word) = (ahead.eat("@"), ahead.token());
            if !(if is_attribute {
                is_mark(word)
            } else {
                SPECIFIERS.contains(&word) && !matches!(ahead.peek(), b',' | b')')
            }) {
                return marks;
            }
            marks.push(word);
            self.c = ahead;
        }
    }

    fn entry(&mut self, mode: Mode) -> Parsed<Entry<'s>> {
        let (start, mut ahead) = (self.c.offset, self.c);
        let mut name =
            || (!ahead.word().is_empty() || ahead.peek() == b'`').then(|| ahead.name("a label").ok()).flatten();
        let (label, _inner_name) = (name(), name());
        let label = label.filter(|_| ahead.eat(":")).inspect(|_| self.c = ahead).filter(|&label| label != "_");
        let mut marks = self.marks();
        let ty = self.ty(mode)?;
        marks.extend(self.c.eat("...").then_some("variadic"));
        // In a declaration, the payload of a case may have a default value.
        if self.is_in_declaration && self.c.eat("=") {
            self.c.balanced(&[*b"()", *b"[]", *b"{}"], |c| c.peek() == b',')?;
        }
        Ok(Entry { start, label, marks, ty })
    }

    fn entries(&mut self, mode: Mode) -> Parsed<Vec<Entry<'s>>> {
        self.c.expect("(")?;
        self.list(")", |r| r.entry(mode))
    }

    /// Reads the payload of a case, which is a tuple if it has a label.
    pub(super) fn payload(&mut self) -> Parsed<Type> {
        self.entries(Mode::Sugared).and_then(|entries| self.tuple(entries))
    }

    fn tuple(&self, entries: Vec<Entry<'s>>) -> Parsed<Type> {
        if let Some((start, mark)) = entries.iter().find_map(|it| Some((it.start, it.marks.first()?))) {
            return Err(self
                .c
                .error_at(start, format_args!("`{mark}` can mark a parameter or result, but no element of a tuple")));
        }
        match &entries[..] {
            [Entry { label: None, ty, .. }] if !ty.is::<ExpansionType>() => Ok(*ty),
            _ => self
                .make(TupleType::new(entries.iter().map(|it| Element::new(it.label.map(Into::into), it.ty)).collect())),
        }
    }

    /// Reads a type that starts with `@`, `<` or `(`.
    pub(super) fn function_or_tuple(&mut self, mode: Mode) -> Parsed<Type> {
        let outer =
            (self.c.peek() != b'(').then(|| self.has_signature_ahead()).filter(|&has| has).map(|_| self.names.clone());
        let outcome = self.function(mode, outer.as_ref());
        if let Some(outer) = outer {
            self.names = outer;
        }
        outcome
    }

    fn has_signature_ahead(&self) -> bool {
        let mut ahead = self.c;
        while ahead.peek() == b'@' && attribute(&mut ahead).is_ok() {}
        ahead.peek() == b'<'
    }

    /// Reads the type of a function of the module, and leaves its generic parameters in scope.
    pub(super) fn own_type(&mut self) -> Parsed<Type> {
        self.c.expect("$")?;
        self.function(Mode::Lowered, None)
    }

    /// `outer` is what is in scope around it, if it has generic parameters of its own.
    fn function(&mut self, mut mode: Mode, outer: Option<&Names<'s>>) -> Parsed<Type> {
        let (start, mut attributes, mut generics, mut pattern) = (self.c.offset, Vec::new(), None, None);
        while matches!(self.c.peek(), b'@' | b'<') || self.c.is_at(NONSENDING) {
            if self.c.eat("@substituted") {
                let around = std::mem::take(&mut self.names);
                pattern = Some((self.generics()?, around));
            } else if self.c.peek() == b'<' {
                generics = Some(self.generics()?);
            } else {
                attributes.push(attribute(&mut self.c)?);
            }
        }
        if generics.is_some() && self.c.peek() == b'{' {
            let layout = self.boxed()?;
            self.names = outer.cloned().unwrap_or_default();
            let arguments = self.arguments(Mode::Sugared)?;
            let boxed: &BoxType =
                self.c.made(start, types::substitute(layout, &arguments))?.get().expect("a box stays one");
            return self.make(BoxType::new(lowered_or_unknown(boxed.field()), boxed.is_constant()));
        }
        let callee = attributes.iter().find_map(|it| Representation::from_keyword(it).filter(|it| it.is_thick()));
        mode = if callee.is_some() { Mode::Lowered } else { mode };
        if self.c.peek() != b'(' && mode == Mode::Sugared {
            // An attribute on an alias of a function type.
            return self.ty(mode).map(|_| types::unknown());
        }
        let entries = self.entries(mode)?;
        let is_async = self.c.eat("async");
        let thrown = match self.c.eat("throws") || self.c.eat("rethrows") {
            true if self.c.touches(b'(') => Some(self.payload()?),
            throws => throws.then(|| Type::new(types::ExistentialType::new(vec![types::named("Error")]))),
        };
        if !self.c.is_at("->") && attributes.is_empty() && generics.is_none() && pattern.is_none() {
            return self.tuple(entries).and_then(|ty| self.suffixes(ty, false));
        }
        self.c.expect("->")?;
        attributes.extend(std::iter::from_fn(|| lifetime(&mut self.c)));
        if mode == Mode::Lowered
            && (thrown.is_some() || is_async || entries.iter().any(|it| it.marks.contains(&"variadic")))
        {
            return Err(self.c.error_at(start, "a function type with `throws`, `async` or `...` is not lowered"));
        }
        let is_list = mode == Mode::Lowered && self.c.peek() == b'(';
        let given = if is_list { self.entries(mode)? } else { vec![self.entry_without_label(mode)?] };
        let having = |test: fn(&[&str]) -> bool| given.iter().filter(move |it| test(&it.marks)).map(Entry::slot);
        let results = having(|marks| !marks.iter().any(|mark| mark.starts_with("error") || *mark == "yields"));
        let mut function =
            FunctionType::new(Representation::Formal, entries.iter().map(Entry::slot), results).with_async(is_async);
        let errors = having(|marks| marks.iter().any(|mark| mark.starts_with("error")));
        if errors.clone().count() > 1 {
            return Err(self.c.error_at(start, "a function can have only one error result"));
        }
        function = errors.chain(thrown.map(|ty| Convention::Owned.of(ty))).fold(function, FunctionType::with_error);
        function = self.with_attributes(
            function,
            &attributes,
            mode,
            having(|marks| marks.contains(&"yields")).collect(),
            start,
        )?;
        if let Some((generics, around)) = pattern {
            self.names = around;
            function =
                function.with_pattern(generics, self.c.expect("for").and_then(|()| self.arguments(Mode::Sugared))?);
        }
        self.c.made(start, types::make(function.with_generics(generics.unwrap_or_default())))
    }

    /// Reads a lone result. What follows it may look like the rest of a label.
    fn entry_without_label(&mut self, mode: Mode) -> Parsed<Entry<'s>> {
        let (start, marks) = (self.c.offset, self.marks());
        Ok(Entry { start, label: None, marks, ty: self.ty(mode)? })
    }

    fn with_attributes(
        &self,
        mut function: FunctionType,
        attributes: &[&str],
        mode: Mode,
        mut yields: Vec<Slot>,
        start: usize,
    ) -> Parsed<FunctionType> {
        let mut representation = None;
        for &text in attributes {
            let convention = text.strip_prefix("convention(").map(|it| it.split([':', ',', ')']).next().unwrap_or(it));
            let given = Representation::from_keyword(convention.unwrap_or(text)).filter(|_| mode == Mode::Lowered);
            // A block says how it is called too.
            representation = if convention.is_some() { given.or(representation) } else { representation.or(given) };
            function = match (text, Coroutine::from_keyword(text)) {
                (_, Some(coroutine)) => function.with_yields(coroutine, std::mem::take(&mut yields)),
                ("async", _) => function.with_async(true),
                ("noescape", _) => function.with_noescape(true),
                _ if given.is_some() && !text.contains([':', ',']) => function,
                _ => function.with_attribute(Identifier::new(text)),
            };
        }
        if !yields.is_empty() {
            return Err(self.c.error_at(start, "only a coroutine can yield"));
        }
        let otherwise = if mode == Mode::Lowered { Representation::CalleeUnowned } else { Representation::Formal };
        Ok(function.with_representation(representation.unwrap_or(otherwise)))
    }
}

/// Reads `@name` or `@name(..)`, and returns it without the `@`.
pub(super) fn attribute<'s>(c: &mut Cursor<'s>) -> Parsed<&'s str> {
    if c.eat(NONSENDING) {
        return Ok(NONSENDING);
    }
    c.expect("@")?;
    let start = c.offset;
    let name = c.name("an attribute")?;
    while c.touches(b'.') || (c.touches(b'<') && name != "substituted") {
        _ = if c.eat(".") { c.name("a type")? } else { c.enclosed("<>")? };
    }
    c.touches(b'(').then(|| c.enclosed("()")).transpose()?;
    Ok(c.since(start))
}
