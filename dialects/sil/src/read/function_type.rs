//! Reads function types, and the tuples and generic boxes that start as they do.
//!
//! ```text
//! @callee_guaranteed <T> @substituted <A> (@in A) -> (@out A, @error any Error) for <T>
//! ```
//!
//! `(A, B)` is known to be a list of parameters only when a `->` follows it. So the parentheses are read as a list of
//! [`Entry`]s, which then become parameters or the elements of a tuple.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Identifier, Parsed, Scanner, Type};

use super::results::lowered_or_unknown;
use super::{Cursor, GenericScope, Mode, Reader};
use crate::types::{
    self, BoxType, Convention, Coroutine, Element, ExistentialType, ExpansionType, FunctionType, Generics,
    Representation, Slot, TupleType,
};

/// The one attribute of a function type that has no `@`.
pub(super) const NONSENDING: &str = "nonisolated(nonsending)";

/// The modifiers of a parameter that have no `@`.
const SPECIFIERS: [&str; 9] =
    ["inout", "__owned", "__shared", "borrowing", "consuming", "isolated", "sending", "transferring", "_const"];

/// The attributes that belong to a parameter or result and not to its type, besides the conventions.
const ENTRY_ATTRIBUTES: [&str; 11] = [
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

/// A parameter, a result, or an element of a tuple.
struct Entry<'s> {
    start: usize,
    label: Option<&'s str>,
    /// Its convention, attributes and specifiers, without any `@`.
    modifiers: Vec<&'s str>,
    ty: Type,
}

impl Entry<'_> {
    fn is_error(&self) -> bool {
        self.modifiers.iter().any(|modifier| modifier.starts_with("error"))
    }

    fn is_yield(&self) -> bool {
        self.modifiers.contains(&"yields")
    }

    fn is_variadic(&self) -> bool {
        self.modifiers.contains(&"variadic")
    }

    /// The entry as a parameter or result. Of several conventions the last one counts.
    fn slot(&self) -> Slot {
        let convention = self.modifiers.iter().rev().find_map(|modifier| convention_of(modifier));
        let mut slot = convention.unwrap_or(Convention::Unowned).of(self.ty);
        for &modifier in &self.modifiers {
            if convention_of(modifier).is_none() && modifier != "yields" {
                slot = slot.with_attribute(Identifier::new(modifier));
            }
        }
        slot
    }
}

fn convention_of(modifier: &str) -> Option<Convention> {
    match modifier {
        "error" | "__owned" | "consuming" => Some(Convention::Owned),
        "error_indirect" => Some(Convention::Out),
        "error_unowned" => Some(Convention::Unowned),
        _ => Convention::from_keyword(modifier),
    }
}

/// What comes before the parameters of a function type.
#[derive(Default)]
struct Prefix<'s> {
    /// Each without its `@`.
    attributes: Vec<&'s str>,
    generics: Option<Generics>,
    pattern: Option<Pattern<'s>>,
}

/// The signature after `@substituted`, in terms of which the parameters and results are written.
struct Pattern<'s> {
    generics: Generics,
    /// The names that the signature hides. They are in scope again in the `for <..>` at the end of the type.
    hidden_names: GenericScope<'s>,
}

impl Prefix<'_> {
    fn is_empty(&self) -> bool {
        self.attributes.is_empty() && self.generics.is_none() && self.pattern.is_none()
    }

    /// Whether it has an attribute such as `@callee_guaranteed`, which only a lowered type can have.
    fn has_callee_convention(&self) -> bool {
        self.attributes.iter().any(|word| Representation::from_keyword(word).is_some_and(Representation::is_thick))
    }
}

/// Reads `@name` or `@name(..)`, and returns it without the `@`. The name of a global actor may be qualified or
/// generic.
pub(super) fn attribute<'s>(cursor: &mut Cursor<'s>) -> Parsed<&'s str> {
    if cursor.eat(NONSENDING) {
        return Ok(NONSENDING);
    }
    cursor.expect("@")?;
    let start = cursor.offset;
    let name = cursor.name("an attribute")?;
    while cursor.touches(b'.') || (cursor.touches(b'<') && name != "substituted") {
        if cursor.eat(".") {
            cursor.name("a type")?;
        } else {
            cursor.enclosed("<>")?;
        }
    }
    if cursor.touches(b'(') {
        cursor.enclosed("()")?;
    }
    Ok(cursor.since(start))
}

/// Reads an attribute that says on which parameters a value depends, such as `@lifetime(borrow 0)`, if one is next.
fn lifetime_dependence<'s>(cursor: &mut Cursor<'s>) -> Option<&'s str> {
    let mut ahead = *cursor;
    ahead.eat("@");
    let start = ahead.offset;
    if !matches!(ahead.token(), "lifetime" | "_lifetime" | "_inherit" | "_scope") || !ahead.touches(b'(') {
        return None;
    }
    ahead.enclosed("()").ok()?;
    *cursor = ahead;
    Some(cursor.since(start))
}

/// Reads one modifier of an entry, if one is next.
fn modifier<'s>(cursor: &mut Cursor<'s>) -> Option<&'s str> {
    if let Some(dependence) = lifetime_dependence(cursor) {
        return Some(dependence);
    }
    let mut ahead = *cursor;
    let is_attribute = ahead.eat("@");
    let word = ahead.token();
    let is_modifier = if is_attribute {
        ENTRY_ATTRIBUTES.contains(&word) || Convention::from_keyword(word).is_some()
    } else {
        // With no type after it, the word is itself the name of a type.
        SPECIFIERS.contains(&word) && !matches!(ahead.peek(), b',' | b')')
    };
    if !is_modifier {
        return None;
    }
    *cursor = ahead;
    Some(word)
}

/// Reads `label:` or `label name:`, if that is next. The label `_` is no label.
fn label<'s>(cursor: &mut Cursor<'s>) -> Option<&'s str> {
    let name = |cursor: &mut Cursor<'s>| {
        let is_at_name = !cursor.word().is_empty() || cursor.peek() == b'`';
        if is_at_name { cursor.name("a label").ok() } else { None }
    };
    let mut ahead = *cursor;
    let label = name(&mut ahead)?;
    name(&mut ahead);
    if !ahead.eat(":") {
        return None;
    }
    *cursor = ahead;
    (label != "_").then_some(label)
}

impl<'s> Reader<'s> {
    /// Reads a type that starts with `@`, `<` or `(`.
    pub(super) fn function_or_tuple(&mut self, mode: Mode) -> Parsed<Type> {
        if !self.has_signature_ahead() {
            return self.function_like(mode, None);
        }
        // Its generic parameters are in scope only inside it.
        let outer_names = self.names.clone();
        let outcome = self.function_like(mode, Some(&outer_names));
        self.names = outer_names;
        outcome
    }

    /// Reads the type in the header of a function, and leaves its generic parameters in scope for the body.
    pub(super) fn header_type(&mut self) -> Parsed<Type> {
        self.cursor.expect("$")?;
        self.function_like(Mode::Lowered, None)
    }

    /// Reads the payload of an enum case. It is a tuple, unless it is one type without a label.
    pub(super) fn payload(&mut self) -> Parsed<Type> {
        let entries = self.entries(Mode::Sugared)?;
        self.tuple(&entries)
    }

    /// Whether a generic signature is next, apart from attributes.
    fn has_signature_ahead(&self) -> bool {
        let mut ahead = self.cursor;
        while ahead.peek() == b'@' && attribute(&mut ahead).is_ok() {}
        ahead.peek() == b'<'
    }

    /// Reads a function, a tuple or a generic box. If it has a generic signature, `outer_names` are those around it.
    fn function_like(&mut self, mode: Mode, outer_names: Option<&GenericScope<'s>>) -> Parsed<Type> {
        let start = self.cursor.offset;
        let mut prefix = self.prefix()?;
        if prefix.generics.is_some() && self.cursor.peek() == b'{' {
            return self.generic_box(start, outer_names);
        }
        let mode = if prefix.has_callee_convention() { Mode::Lowered } else { mode };
        if mode == Mode::Sugared && self.cursor.peek() != b'(' {
            // The attributes are on an alias of a function type, as in `@escaping Handler`.
            self.ty(mode)?;
            return Ok(types::unknown());
        }

        let parameters = self.entries(mode)?;
        let is_async = self.cursor.eat("async");
        let thrown = self.thrown_type()?;
        if prefix.is_empty() && !self.cursor.is_at("->") {
            let tuple = self.tuple(&parameters)?;
            return self.suffixes(tuple, false);
        }
        self.cursor.expect("->")?;
        while let Some(dependence) = lifetime_dependence(&mut self.cursor) {
            prefix.attributes.push(dependence);
        }
        if mode == Mode::Lowered && (thrown.is_some() || is_async || parameters.iter().any(Entry::is_variadic)) {
            return Err(self.cursor.error_at(start, "a function type with `throws`, `async` or `...` is not lowered"));
        }

        // A lowered function lists its results, its error and its yields together. A formal one has a single result.
        let is_list = mode == Mode::Lowered && self.cursor.peek() == b'(';
        let outputs = if is_list { self.entries(mode)? } else { vec![self.unlabelled_entry(mode)?] };
        let results = outputs.iter().filter(|it| !it.is_error() && !it.is_yield()).map(Entry::slot);
        let yields = outputs.iter().filter(|it| it.is_yield()).map(Entry::slot).collect();
        let mut errors = outputs.iter().filter(|it| it.is_error()).map(Entry::slot);
        let error = errors.next();
        if errors.next().is_some() {
            return Err(self.cursor.error_at(start, "a function can have only one error result"));
        }

        let mut function =
            FunctionType::new(Representation::Formal, parameters.iter().map(Entry::slot), results).with_async(is_async);
        if let Some(error) = thrown.map(|ty| Convention::Owned.of(ty)).or(error) {
            function = function.with_error(error);
        }
        function = self.apply_attributes(function, &prefix.attributes, mode, yields, start)?;
        if let Some(pattern) = prefix.pattern {
            self.names = pattern.hidden_names;
            self.cursor.expect("for")?;
            function = function.with_pattern(pattern.generics, self.arguments(Mode::Sugared)?);
        }
        self.cursor.made(start, types::make(function.with_generics(prefix.generics.unwrap_or_default())))
    }

    fn prefix(&mut self) -> Parsed<Prefix<'s>> {
        let mut prefix = Prefix::default();
        while matches!(self.cursor.peek(), b'@' | b'<') || self.cursor.is_at(NONSENDING) {
            if self.cursor.eat("@substituted") {
                let hidden_names = std::mem::take(&mut self.names);
                prefix.pattern = Some(Pattern { generics: self.generics()?, hidden_names });
            } else if self.cursor.peek() == b'<' {
                prefix.generics = Some(self.generics()?);
            } else {
                prefix.attributes.push(attribute(&mut self.cursor)?);
            }
        }
        Ok(prefix)
    }

    /// Reads the `{ var A } <Int>` of `<A> { var A } <Int>`, and gives the box with those arguments substituted.
    fn generic_box(&mut self, start: usize, outer_names: Option<&GenericScope<'s>>) -> Parsed<Type> {
        let layout = self.box_type()?;
        self.names = outer_names.cloned().unwrap_or_default();
        let arguments = self.arguments(Mode::Sugared)?;
        let substituted = self.cursor.made(start, types::substitute(layout, &arguments))?;
        let boxed: &BoxType = substituted.get().expect("substitution keeps a box a box");
        self.make(BoxType::new(lowered_or_unknown(boxed.field()), boxed.is_constant()))
    }

    /// Reads `throws`, `throws(E)` or `rethrows` if it is next, and returns the type of the error.
    fn thrown_type(&mut self) -> Parsed<Option<Type>> {
        if !self.cursor.eat("throws") && !self.cursor.eat("rethrows") {
            Ok(None)
        } else if self.cursor.touches(b'(') {
            self.payload().map(Some)
        } else {
            Ok(Some(Type::new(ExistentialType::new(vec![types::named("Error")]))))
        }
    }

    fn entries(&mut self, mode: Mode) -> Parsed<Vec<Entry<'s>>> {
        self.cursor.expect("(")?;
        self.list(")", |reader| reader.entry(mode))
    }

    fn entry(&mut self, mode: Mode) -> Parsed<Entry<'s>> {
        let start = self.cursor.offset;
        let label = label(&mut self.cursor);
        let mut entry = Entry { start, label, ..self.unlabelled_entry(mode)? };
        if self.cursor.eat("...") {
            entry.modifiers.push("variadic");
        }
        // In a declaration, the payload of a case may have a default value.
        if self.is_in_declaration && self.cursor.eat("=") {
            self.cursor.balanced(&[*b"()", *b"[]", *b"{}"], |cursor| cursor.peek() == b',')?;
        }
        Ok(entry)
    }

    /// Reads modifiers and a type. A lone result is read with this, since a `:` after it does not make it a label.
    fn unlabelled_entry(&mut self, mode: Mode) -> Parsed<Entry<'s>> {
        let start = self.cursor.offset;
        let mut modifiers = Vec::new();
        while let Some(modifier) = modifier(&mut self.cursor) {
            modifiers.push(modifier);
        }
        Ok(Entry { start, label: None, modifiers, ty: self.ty(mode)? })
    }

    /// The tuple of `entries`. Parentheses around a single type only group it.
    fn tuple(&self, entries: &[Entry<'s>]) -> Parsed<Type> {
        for entry in entries {
            if let Some(modifier) = entry.modifiers.first() {
                let message = format_args!("`{modifier}` can mark a parameter or result, but no element of a tuple");
                return Err(self.cursor.error_at(entry.start, message));
            }
        }
        if let [Entry { label: None, ty, .. }] = entries
            && !ty.is::<ExpansionType>()
        {
            return Ok(*ty);
        }
        let elements = entries.iter().map(|entry| Element::new(entry.label.map(Into::into), entry.ty));
        self.make(TupleType::new(elements.collect()))
    }

    /// Gives `function` its representation, its `yields`, and whatever else `attributes` say.
    fn apply_attributes(
        &self,
        mut function: FunctionType,
        attributes: &[&str],
        mode: Mode,
        mut yields: Vec<Slot>,
        start: usize,
    ) -> Parsed<FunctionType> {
        let mut representation = None;
        for &text in attributes {
            // The `witness_method` of `convention(witness_method: P)`.
            let convention = text.strip_prefix("convention(").and_then(|rest| rest.split([':', ',', ')']).next());
            let stated =
                if mode == Mode::Lowered { Representation::from_keyword(convention.unwrap_or(text)) } else { None };
            // A block has both `@convention(block)` and `@callee_unowned`, and the convention wins.
            if stated.is_some() && (convention.is_some() || representation.is_none()) {
                representation = stated;
            }
            if let Some(coroutine) = Coroutine::from_keyword(text) {
                function = function.with_yields(coroutine, std::mem::take(&mut yields));
            } else if text == "async" {
                function = function.with_async(true);
            } else if text == "noescape" {
                function = function.with_noescape(true);
            } else if stated.is_none() || text.contains([':', ',']) {
                // It says something that the representation does not, so it is kept as text.
                function = function.with_attribute(Identifier::new(text));
            }
        }
        if !yields.is_empty() {
            return Err(self.cursor.error_at(start, "only a coroutine can yield"));
        }
        let default = if mode == Mode::Lowered { Representation::CalleeUnowned } else { Representation::Formal };
        Ok(function.with_representation(representation.unwrap_or(default)))
    }
}
