//! The parser and printer of an op's syntax string.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, LitStr, Result};

use super::declaration::{Arity, Declaration, Field, Kind};
use super::inference::type_variable;
use super::view::property_item;
use crate::common::{core_crate, fail, local};
use crate::spacing::Output;
use crate::syntax::{self, Element};

/// A piece of an op that its syntax can spell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Piece {
    /// The field at this position.
    Field(usize),
    /// The types of the field at this position.
    Types(usize),
    /// `operands`
    Operands,
    /// `type(operands)` or `type(results)`
    AllTypes(Kind),
    Attributes,
}

/// Turns the elements of a syntax into code, and notes which pieces they spell.
pub(super) struct Format<'a> {
    pub(super) op: &'a Declaration,
    pub(super) syntax: &'a LitStr,
    pub(super) spelled: Vec<Piece>,
    /// For each optional group around the current element, the test of whether it is printed.
    pub(super) guards: Vec<TokenStream>,
    /// The piece that alone decides whether the innermost of them is.
    pub(super) sole_anchor: Option<Piece>,
    /// For each property that is spelled, an expression for its name, which is empty if it was not printed.
    pub(super) elided: Vec<TokenStream>,
}

/// The variable in which a parser holds the names, blocks or regions of `field`.
pub(super) fn variable(field: &Field) -> Ident {
    local(&format!("{}_{}", field.kind.noun(), field.index))
}

impl<'a> Format<'a> {
    pub(super) fn new(op: &'a Declaration, syntax: &'a LitStr) -> Self {
        Self { op, syntax, spelled: Vec::new(), guards: Vec::new(), sole_anchor: None, elided: Vec::new() }
    }

    pub(super) fn fail<T>(&self, why: impl std::fmt::Display) -> Result<T> {
        syntax::fail(self.syntax, why)
    }

    pub(super) fn bare_flag<T>(&self, at: usize) -> Result<T> {
        let name = &self.op.fields[at].ident;
        fail(name, format!("a flag is spelled by a keyword in a group of its own: (`{name}` ${name}^)?"))
    }

    pub(super) fn piece(&self, element: &Element) -> Result<Piece> {
        let only = |kind: Kind| {
            let mut positions = (0..self.op.fields.len()).filter(|&at| self.op.fields[at].kind == kind);
            positions.next().filter(|_| positions.next().is_none())
        };
        match element {
            Element::Variable(name) => {
                let position =
                    self.op.fields.iter().position(|field| field.ident.unraw() == name || field.name == *name);
                position.map(Piece::Field).map_or_else(|| self.fail(format!("`${name}` is no field of the op")), Ok)
            }
            Element::Word(word) if word == "operands" => Ok(only(Kind::Operand).map_or(Piece::Operands, Piece::Field)),
            Element::Directive(name, arguments) if name == "type" && arguments.len() == 1 => match &arguments[0] {
                Element::Word(word) if word == "results" => {
                    Ok(only(Kind::Output).map_or(Piece::AllTypes(Kind::Output), Piece::Types))
                }
                inner => match self.piece(inner)? {
                    Piece::Field(at) if self.op.fields[at].is_value() => Ok(Piece::Types(at)),
                    Piece::Operands => Ok(Piece::AllTypes(Kind::Operand)),
                    _ => self.fail("`type` takes an operand, a result, `operands` or `results`"),
                },
            },
            Element::Word(word) | Element::Directive(word, _) if word != "type" => {
                self.fail(format!("`{word}` cannot stand here"))
            }
            _ => self.fail("expected a field such as `$name`, or `type(..)` of one"),
        }
    }

    /// Notes that the syntax spells `piece`.
    fn spell(&mut self, piece: Piece) -> Result<Piece> {
        let is_optional = !self.guards.is_empty();
        if let Piece::Field(at) | Piece::Types(at) = piece {
            let (field, name) = (&self.op.fields[at], &self.op.fields[at].ident);
            if self.spelled.contains(&piece) {
                return fail(name, format!("the syntax spells `{name}` or its type twice"));
            } else if is_optional && !field.is_optional() {
                return fail(name, format!("`{name}` is required, so it cannot stand in an optional group"));
            } else if field.kind == Kind::Output && piece == Piece::Field(at) {
                return fail(
                    name,
                    format!("a result is named before the op, so the syntax can only spell `type(${name})`"),
                );
            } else if field.is_property() {
                let (name, guards) = (&field.name, &self.guards);
                self.elided.push(if is_optional {
                    quote!(if #(#guards)&&* { #name } else { "" })
                } else {
                    quote!(#name)
                });
            }
        } else if is_optional || self.spelled.contains(&piece) {
            return self.fail("`attr-dict`, `operands` and `results` stand once, and outside of optional groups");
        }
        self.spelled.push(piece);
        Ok(piece)
    }

    /// The statement that stores `value` as `piece`.
    fn store(&self, piece: Piece, value: &TokenStream) -> TokenStream {
        let state = local("state");
        let target = match piece {
            Piece::Field(at) if self.op.fields[at].is_property() => {
                let slot = self.op.fields[at].index;
                return quote!(#state.set_property_at(#slot, #value.into()););
            }
            piece => self.target(piece),
        };
        quote!(#target = #value.into();)
    }

    pub(super) fn target(&self, piece: Piece) -> Ident {
        match piece {
            Piece::Field(at) => variable(&self.op.fields[at]),
            Piece::Types(at) => type_variable(&self.op.fields[at]),
            Piece::AllTypes(kind) => local(&format!("all_{}_types", kind.noun())),
            Piece::Operands | Piece::Attributes => local("all_operands"),
        }
    }

    /// An expression for the operands or results that `piece` is about.
    pub(super) fn values(&self, piece: Piece) -> TokenStream {
        let op = local("op");
        match piece {
            Piece::Field(at) | Piece::Types(at) => {
                let (index, group) =
                    (self.op.fields[at].index, format_ident!("{}_group", self.op.fields[at].kind.noun()));
                quote!(#op.op.#group(#index))
            }
            Piece::AllTypes(Kind::Output) => quote!(#op.op.results()),
            _ => quote!(#op.op.operands()),
        }
    }

    /// Whether `piece` is next in the text.
    pub(super) fn starts(&self, piece: Piece) -> TokenStream {
        let p = local("p");
        let Piece::Field(at) = piece else { return quote!(#p.is_at_type()) };
        let (field, starts) = (&self.op.fields[at], property_item(&self.op.fields[at], "starts"));
        match (field.kind, field.arity) {
            (Kind::Property | Kind::Flag, _) => quote!(#starts(#p)),
            (Kind::Region, _) => quote!(#p.is_at("{")),
            (Kind::Successor, _) => quote!(#p.is_at("^")),
            (_, Arity::Lists) => quote!(#p.is_at("(")),
            _ => quote!(#p.is_at("%")),
        }
    }

    /// The statements that read `piece`, and those that print it.
    fn piece_code(&self, piece: Piece) -> (TokenStream, TokenStream) {
        let (ir, p, op) = (core_crate(), local("p"), local("op"));
        let (Piece::Field(at) | Piece::Types(at)) = piece else {
            let values = self.values(piece);
            return match piece {
                Piece::Operands => (self.store(piece, &quote!(#p.value_names()?)), quote!(#p.list(#values);)),
                _ => (self.store(piece, &quote!(#p.type_list()?)), quote!(#p.list(#values.types());)),
            };
        };
        let field = &self.op.fields[at];
        let (name, slot, starts) = (&field.ident, field.index, self.starts(piece));
        // `item` stands for one element in the printer.
        let (read, print) = match field.kind {
            _ if piece == Piece::Types(at) => (quote!(#p.ty()), quote!(#p.print(item.ty()))),
            Kind::Region => {
                (quote!(#p.region(&[])), quote!(#p.region(item, #ir::RegionStyle::new().hide_terminator())))
            }
            Kind::Successor => (quote!(#p.successor()), quote!(#p.print(item))),
            Kind::Operand | Kind::Output => (quote!(#p.value_name()), quote!(#p.print(item))),
            Kind::Property | Kind::Flag => {
                let [parse, print] = ["parse", "print"].map(|item| property_item(field, item));
                let store = self.store(piece, &quote!(#parse(#p)?));
                let print = quote!(if let Some(item) = #op.op.property_at(#slot) { #print(item, #p); });
                return (if field.is_optional() { quote!(if #starts { #store }) } else { store }, print);
            }
        };
        let (target, store) = (self.target(piece), self.store(piece, &quote!(#read?)));
        match field.arity {
            Arity::One => (store, quote!({ let item = #op.#name(); #print; })),
            Arity::Optional => (quote!(if #starts { #store }), quote!(if let Some(item) = #op.#name() { #print; })),
            Arity::Many => (
                quote!(if #starts { #target = #p.separated(|#p| #read)?; }),
                quote!(#p.list_with(#op.#name(), |#p, item| #print);),
            ),
            Arity::Lists => (
                quote!(if #p.is_at("(") { #target = #p.separated(|#p| #p.delimited::<_, ::std::vec::Vec<_>>("(", ")", |#p| #read))?; }),
                quote!(#p.list_with(#op.#name(), |#p, list| #p.text("(").list_with(list, |#p, item| #print).text(")"));),
            ),
        }
    }

    /// Appends the printer of `elements` to `out`, and returns their parser.
    pub(super) fn elements(&mut self, elements: &[Element], out: &mut Output) -> Result<TokenStream> {
        let (p, op, state) = (local("p"), local("op"), local("state"));
        let mut parse = TokenStream::new();
        for (position, element) in elements.iter().enumerate() {
            self.check_neighbours(
                element,
                elements[position + 1..].iter().find(|it| !matches!(it, Element::Space(_))),
            )?;
            parse.extend(match element {
                Element::Literal(literal) => {
                    out.literal(literal);
                    quote!(#p.expect(#literal)?;)
                }
                Element::Space(space) => {
                    out.whitespace(*space);
                    continue;
                }
                Element::Word(word) if word.starts_with("attr-dict") => {
                    self.spell(Piece::Attributes)?;
                    let (method, elided) = (
                        format_ident!("{}", word.replace("attr-dict", "attributes").replace('-', "_")),
                        local("elided"),
                    );
                    out.spaced_by_itself(quote!(#p.#method(#op.op, #elided);));
                    quote!(#p.#method(#state)?;)
                }
                Element::Word(word) if word == "operands" && self.has_fixed_operands() => {
                    let each = self.op.of_kind(Kind::Operand).map(|field| Element::Variable(field.name.clone()));
                    self.elements(&syntax::with_commas(each), out)?
                }
                Element::Directive(name, sides) if name == "functional-type" => self.functional_type(sides, out)?,
                Element::Custom(name, arguments) => self.custom(name, arguments, out)?,
                Element::Optional { then, otherwise, anchor } => self.optional(then, otherwise, anchor, out)?,
                Element::Clauses(clauses) => self.clauses(clauses, out)?,
                _ => match self.piece(element).and_then(|piece| self.spell(piece))? {
                    // The group around a flag is all that spells it.
                    piece @ Piece::Field(at) if self.op.fields[at].kind == Kind::Flag => {
                        let ir = core_crate();
                        if self.sole_anchor != Some(piece) {
                            return self.bare_flag(at);
                        }
                        self.store(piece, &quote!(#ir::Attribute::UNIT))
                    }
                    piece => {
                        let (read, print) = self.piece_code(piece);
                        out.value(print);
                        read
                    }
                },
            });
        }
        Ok(parse)
    }

    fn has_fixed_operands(&self) -> bool {
        let mut operands = self.op.of_kind(Kind::Operand).peekable();
        operands.peek().is_some() && operands.all(|field| field.arity == Arity::One)
    }

    /// Fails if the parser of `element` would take the start of `next` for its own.
    fn check_neighbours(&self, element: &Element, next: Option<&Element>) -> Result<()> {
        let field = |element| match self.piece(element) {
            Ok(Piece::Field(at) | Piece::Types(at)) => Some(&self.op.fields[at]),
            _ => None,
        };
        match (element, field(element), next, next.and_then(field)) {
            (Element::Word(word), _, _, Some(Field { kind: Kind::Region, name, .. })) if word == "attr-dict" => self
                .fail(format!(
                    "the region `{name}` would be read as attributes; use `attr-dict-with-keyword`, or put it first"
                )),
            (_, Some(Field { arity: Arity::Many | Arity::Lists, name, .. }), Some(Element::Literal(next)), _)
                if next == "," =>
            {
                self.fail(format!("the list `{name}` would take the `,` after it for its own; put it in brackets"))
            }
            _ => Ok(()),
        }
    }

    fn functional_type(&mut self, sides: &[Element], out: &mut Output) -> Result<TokenStream> {
        let p = local("p");
        if sides.len() != 2 {
            return self.fail("`functional-type` takes the inputs and the results");
        }
        let (mut stores, mut lists) = (Vec::new(), Vec::new());
        let (start, read) = (local("start"), [local("inputs"), local("results")]);
        for (side, types) in sides.iter().zip(&read) {
            let piece = self.piece(&Element::Directive("type".into(), vec![side.clone()]))?;
            self.spell(piece)?;
            let arity = if let Piece::Types(at) = piece { self.op.fields[at].arity } else { Arity::Many };
            let least = usize::from(arity == Arity::One);
            let why =
                format!("expected {} type on this side of the arrow", if least == 1 { "one" } else { "at most one" });
            let one = self.store(piece, &quote!(#types.first().copied()));
            stores.push(match arity {
                Arity::Many => self.store(piece, &quote!(#types)),
                Arity::Lists => return self.fail("lists of operands cannot stand in `functional-type`"),
                _ => quote!(if !(#least..=1).contains(&#types.len()) { return Err(#p.error_at(#start, #why)); } #one),
            });
            lists.push(self.values(piece));
        }
        out.value(quote!(#p.functional_type(#(#lists.types()),*);));
        Ok(quote!(let #start = #p.offset(); let (#(#read),*) = #p.functional_type()?; #(#stores)*))
    }

    fn custom(&mut self, name: &str, arguments: &[Element], out: &mut Output) -> Result<TokenStream> {
        let (p, op, state) = (local("p"), local("op"), local("state"));
        let (mut given, mut read, mut stores) = (Vec::new(), Vec::new(), Vec::new());
        for argument in arguments {
            if let Element::Directive(word, inner) = argument
                && let ("ref", [inner]) = (word.as_str(), &inner[..])
            {
                let piece = self.piece(inner)?;
                let (Piece::Field(at) | Piece::Types(at)) = piece else {
                    return self.fail("`ref` takes one field or its type");
                };
                if !self.spelled.contains(&piece) {
                    return self.fail("`ref` takes what the syntax has spelled before");
                }
                let (field, target, slot) = (&self.op.fields[at], self.target(piece), self.op.fields[at].index);
                given.push(match field.arity {
                    _ if field.is_property() => quote!(#state.property_at(#slot)),
                    _ if field.kind == Kind::Region => return self.fail("`ref` cannot take a region"),
                    Arity::One => quote!(#target.expect("read before")),
                    _ => quote!(#target.as_slice()),
                });
            } else {
                let (piece, value) = (self.piece(argument)?, local(&format!("read_{}", read.len())));
                self.spell(piece)?;
                stores.push(self.store(piece, &quote!(#value)));
                read.push(value);
            }
        }
        let ([reader, writer], span) = (syntax::custom_functions(name, self.syntax), self.syntax.span());
        out.value(quote_spanned!(span=> #writer(#op, #p);));
        let call = quote_spanned!(span=> #reader(#p, #(#given),*)?);
        Ok(quote!(#[allow(unused_parens)] let (#(#read),*) = #call; #(#stores)*))
    }
}
