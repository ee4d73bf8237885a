//! The parts of a dialect's types and attributes.

use crate::diagnostics::Parsed;
use crate::support::Identifier;
use crate::values::types::FunctionType;
use crate::values::{Attribute, NewParts, Part, Payload, SymbolRef, Text, Type};
use crate::{Parser, Printer};

/// A type or attribute of a dialect, written as a name and a body: `!mach.reg<64>`.
///
/// [`type_def`](crate::type_def) and [`attr_def`](crate::attr_def) implement it.
pub trait Mnemonic: Payload + Sized {
    /// The name with its dialect and without a sigil: `mach.reg`.
    const NAME: &'static str;
    /// The Markdown of its reference page.
    const DOC: &'static str = "";
    /// The syntax of the body, for its reference page.
    const SYNTAX: &'static str = "";

    /// Reads what follows the name: nothing, or a text in angle brackets.
    fn parse_body(p: &mut Parser<'_>) -> Parsed<Self>;

    /// Prints what follows the name.
    fn print_body(&self, p: &mut Printer<'_>);
}

/// A field of a declared type or attribute.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be a parameter of a type or attribute")]
pub trait Parameter: Sized {
    /// Reads it.
    fn parse(p: &mut Parser<'_>) -> Parsed<Self>;

    /// Prints it.
    fn print(&self, p: &mut Printer<'_>);

    /// Whether one stands next in the text. It is asked where the parameter starts an optional group.
    fn starts(p: &Parser<'_>) -> bool {
        !(p.is_at(">") || p.is_at(",") || p.is_at(")") || p.is_at("]"))
    }

    /// Shows `visit` the types, attributes and symbol references in it.
    fn visit_parts(&self, _visit: &mut dyn FnMut(Part<'_>)) {}

    /// Has `new` replace each part that [`visit_parts`](Self::visit_parts) shows.
    fn replace_parts(&mut self, _new: &mut NewParts) {}

    /// About how many bytes it prints as, apart from those parts.
    fn text_size(&self) -> usize {
        4
    }
}

macro_rules! parameters {
    ($($rust:ty = |$p:ident| $parse:expr, |$value:ident| $print:expr $(, $more:item)*;)*) => {$(
        impl Parameter for $rust {
            fn parse($p: &mut Parser<'_>) -> Parsed<Self> {
                $parse
            }

            fn print(&self, $p: &mut Printer<'_>) {
                let $value = self;
                $print;
            }

            $($more)*
        }
    )*};
}

parameters! {
    u8 = |p| p.integer(), |value| p.print(*value);
    u16 = |p| p.integer(), |value| p.print(*value);
    u32 = |p| p.integer(), |value| p.print(*value);
    u64 = |p| p.integer(), |value| p.print(*value);
    i32 = |p| p.integer(), |value| p.print(*value);
    i64 = |p| p.integer(), |value| p.print(*value);
    bool = |p| p.boolean(), |value| p.print(*value);
    Identifier = |p| p.name(), |name| p.identifier_or_string(name.as_str()),
        fn text_size(&self) -> usize { self.as_str().len() };
    Text = |p| p.string(), |text| p.string(text),
        fn starts(p: &Parser<'_>) -> bool { p.is_at("\"") },
        fn text_size(&self) -> usize { self.len() };
    SymbolRef = |p| p.symbol_ref(), |symbol| Payload::print(symbol, p),
        fn starts(p: &Parser<'_>) -> bool { p.is_at("@") },
        fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) { visit(Part::Symbol(self)) },
        fn replace_parts(&mut self, new: &mut NewParts) { new.symbol(self) },
        fn text_size(&self) -> usize { Payload::text_size(self) };
    Type = |p| p.ty(), |ty| p.print(*ty),
        fn starts(p: &Parser<'_>) -> bool { p.is_at_type() },
        fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) { visit(Part::Type(*self)) },
        fn replace_parts(&mut self, new: &mut NewParts) { new.ty(self) };
    Attribute = |p| p.attribute(), |attribute| p.print(attribute),
        fn starts(p: &Parser<'_>) -> bool { p.is_at_attribute() },
        fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) { visit(Part::Attribute(self)) },
        fn replace_parts(&mut self, new: &mut NewParts) { new.attribute(self) };
}

/// `(i32, i32) -> i1`
impl Parameter for FunctionType {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let start = p.offset();
        let ty = p.ty()?;
        ty.get().cloned().ok_or_else(|| p.error_at(start, format_args!("expected a function type, not '{ty}'")))
    }

    fn print(&self, p: &mut Printer<'_>) {
        Payload::print(self, p);
    }

    fn starts(p: &Parser<'_>) -> bool {
        p.is_at_type()
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        Payload::visit_parts(self, visit);
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        if let Some(copy) = Payload::replace_parts(self, new) {
            *self = copy;
        }
    }
}

/// `[a, b]`
impl<T: Parameter> Parameter for Vec<T> {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        p.delimited("[", "]", T::parse)
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.text("[");
        p.list_with(self, |p, element| {
            element.print(p);
            p
        });
        p.text("]");
    }

    fn starts(p: &Parser<'_>) -> bool {
        p.is_at("[")
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.iter().for_each(|element| element.visit_parts(visit));
    }

    fn text_size(&self) -> usize {
        self.iter().map(T::text_size).sum()
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        for element in self {
            element.replace_parts(new);
        }
    }
}

/// The value, or nothing.
impl<T: Parameter> Parameter for Option<T> {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        T::starts(p).then(|| T::parse(p)).transpose()
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.iter().for_each(|value| value.print(p));
    }

    fn starts(p: &Parser<'_>) -> bool {
        T::starts(p)
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.iter().for_each(|value| value.visit_parts(visit));
    }

    fn text_size(&self) -> usize {
        self.as_ref().map_or(0, T::text_size)
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        if let Some(value) = self {
            value.replace_parts(new);
        }
    }
}

#[diagnostic::do_not_recommend]
impl<E: super::Enumeration> Parameter for E {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        E::parse_keywords(p)
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.print_keywords(p);
    }

    fn starts(p: &Parser<'_>) -> bool {
        E::info().starts_keywords(p)
    }
}
