//! The parser and printer of an op's syntax string.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, LitStr, Result};

use super::declaration::{Arity, Declaration, Field, Kind};
use super::inference::type_variable;
use super::view::property_value;
use crate::common::{core_crate, fail, local, snake_case};
use crate::spacing::Output;
use crate::syntax::Element;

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
}

/// The variable in which a parser holds the names, blocks or regions of `field`.
pub(super) fn variable(field: &Field) -> Ident {
    local(&format!("{}_{}", field.kind.noun(), field.index))
}

impl Format<'_> {
    fn fail<T>(&self, why: impl std::fmt::Display) -> Result<T> {
        fail(self.syntax, format!("in this syntax: {why}"))
    }

    fn piece(&self, element: &Element) -> Result<Piece> {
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
            _ => self.fail("expected a field such as `$name`, or `type(..)` of one"),
        }
    }

    /// Notes that the syntax spells `piece`.
    fn spell(&mut self, piece: Piece, is_optional: bool) -> Result<Piece> {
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
    fn values(&self, piece: Piece) -> TokenStream {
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
    fn starts(&self, piece: Piece) -> TokenStream {
        let p = local("p");
        let Piece::Field(at) = piece else { return quote!(#p.is_at_type()) };
        let (field, value) = (&self.op.fields[at], property_value(&self.op.fields[at]));
        match (field.kind, field.arity) {
            (Kind::Property | Kind::Flag, _) => quote!(#value::starts(#p)),
            (Kind::Region, _) => quote!(#p.is_at("{")),
            (Kind::Successor, _) => quote!(#p.is_at("^")),
            (_, Arity::Lists) => quote!(#p.is_at("(")),
            _ => quote!(#p.is_at("%")),
        }
    }

    /// Whether the op being printed has `piece`.
    fn is_present(&self, piece: Piece) -> TokenStream {
        let op = local("op");
        let values = self.values(piece);
        let Piece::Field(at) = piece else { return quote!(!#values.is_empty()) };
        let Field { ident, index, kind, arity, .. } = &self.op.fields[at];
        match (kind, arity) {
            (Kind::Property | Kind::Flag, _) => quote!(#op.op.is_property_set(#index)),
            (Kind::Region, Arity::One) => quote!(!#op.#ident().is_empty()),
            _ => quote!(#op.#ident().into_iter().next().is_some()),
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
        let (name, slot, value, starts) = (&field.ident, field.index, property_value(field), self.starts(piece));
        // `item` stands for one element in the printer.
        let (read, print) = match field.kind {
            _ if piece == Piece::Types(at) => (quote!(#p.ty()), quote!(#p.print(item.ty()))),
            Kind::Region => {
                (quote!(#p.region(&[])), quote!(#p.region(item, #ir::RegionStyle::new().hide_terminator())))
            }
            Kind::Successor => (quote!(#p.successor()), quote!(#p.print(item))),
            Kind::Operand | Kind::Output => (quote!(#p.value_name()), quote!(#p.print(item))),
            Kind::Property | Kind::Flag => {
                let store = self.store(piece, &quote!(#value::parse(#p)?));
                let print = quote!(if let Some(item) = #op.op.property_at(#slot) { #value::print(item, #p); });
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
                quote!(if #p.is_at("(") { #target = #p.separated(|#p| #p.delimited("(", ")", |#p| #read))?; }),
                quote!(#p.list_with(#op.#name(), |#p, list| #p.text("(").list_with(list, |#p, item| #print).text(")"));),
            ),
        }
    }

    /// Appends the printer of `elements` to `out`, and returns their parser.
    pub(super) fn elements(
        &mut self,
        elements: &[Element],
        is_optional: bool,
        out: &mut Output,
    ) -> Result<TokenStream> {
        let (p, op, state) = (local("p"), local("op"), local("state"));
        let mut parse = TokenStream::new();
        for element in elements {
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
                    self.spell(Piece::Attributes, is_optional)?;
                    let (method, elided) = (
                        format_ident!("{}", word.replace("attr-dict", "attributes").replace('-', "_")),
                        local("elided"),
                    );
                    out.spaced_by_itself(quote!(#p.#method(#op.op, #elided);));
                    quote!(#p.#method(#state)?;)
                }
                Element::Directive(name, sides) if name == "functional-type" => {
                    self.functional_type(sides, is_optional, out)?
                }
                Element::Custom(name, arguments) => self.custom(name, arguments, is_optional, out)?,
                Element::Optional { then, otherwise, anchor } => self.optional(then, otherwise, anchor, out)?,
                _ => match self.piece(element).and_then(|piece| self.spell(piece, is_optional))? {
                    // The group around a flag is all that spells it.
                    piece @ Piece::Field(at) if is_optional && self.op.fields[at].kind == Kind::Flag => {
                        let ir = core_crate();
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

    fn functional_type(&mut self, sides: &[Element], is_optional: bool, out: &mut Output) -> Result<TokenStream> {
        let p = local("p");
        if sides.len() != 2 {
            return self.fail("`functional-type` takes the inputs and the results");
        }
        let (mut stores, mut lists) = (Vec::new(), Vec::new());
        let (start, read) = (local("start"), [local("inputs"), local("results")]);
        for (side, types) in sides.iter().zip(&read) {
            let piece = self.piece(&Element::Directive("type".into(), vec![side.clone()]))?;
            self.spell(piece, is_optional)?;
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

    fn custom(
        &mut self,
        name: &str,
        arguments: &[Element],
        is_optional: bool,
        out: &mut Output,
    ) -> Result<TokenStream> {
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
                    Arity::One => quote!(#target.expect("read before")),
                    _ => quote!(#target.as_slice()),
                });
            } else {
                let (piece, value) = (self.piece(argument)?, local(&format!("read_{}", read.len())));
                self.spell(piece, is_optional)?;
                stores.push(self.store(piece, &quote!(#value)));
                read.push(value);
            }
        }
        let [reader, writer] =
            ["parse", "print"].map(|verb| format_ident!("{verb}_{}", snake_case(name), span = self.syntax.span()));
        out.value(quote!(#writer(#op, #p);));
        Ok(quote!(#[allow(unused_parens)] let (#(#read),*) = #reader(#p, #(#given),*)?; #(#stores)*))
    }

    fn optional(
        &mut self,
        then: &[Element],
        otherwise: &[Element],
        anchor: &Element,
        out: &mut Output,
    ) -> Result<TokenStream> {
        let p = local("p");
        let starts = match then.iter().find(|first| !matches!(first, Element::Space(_))) {
            Some(Element::Literal(literal)) => quote!(#p.is_at(#literal)),
            Some(first @ (Element::Variable(_) | Element::Directive(..))) => self.starts(self.piece(first)?),
            _ => return self.fail("an optional group starts with a literal, a field or a type"),
        };
        let anchor = match anchor {
            Element::Custom(_, arguments) => arguments.iter().find_map(|argument| self.piece(argument).ok()),
            anchor => Some(self.piece(anchor)?),
        };
        let Some(anchor) = anchor else { return self.fail("a custom directive that is an anchor must spell a field") };
        let mut branches = Vec::new();
        out.choice(self.is_present(anchor), |out, is_main| {
            self.elements(if is_main { then } else { otherwise }, true, out).map(|code| branches.push(code))
        })?;
        Ok(quote!(if #starts #({ #branches })else*))
    }
}
