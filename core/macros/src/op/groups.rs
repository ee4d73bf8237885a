//! The parts of an op's syntax that may be absent: optional groups and the clauses of `oilist`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;

use super::declaration::{Arity, Field, Kind};
use super::format::{Format, Piece};
use crate::common::local;
use crate::spacing::Output;
use crate::syntax::Element;

impl Format<'_> {
    /// Whether the op being printed has `piece`.
    fn is_present(&self, piece: Piece) -> TokenStream {
        let op = local("op");
        let Piece::Field(at) = piece else {
            let values = self.values(piece);
            return quote!(!#values.is_empty());
        };
        let Field { ident, index, kind, arity, .. } = &self.op.fields[at];
        match (kind, arity) {
            (Kind::Property | Kind::Flag, _) => quote!(#op.op.is_property_set(#index)),
            (Kind::Region, Arity::One) => quote!(!#op.#ident().is_empty()),
            _ => quote!(#op.#ident().into_iter().next().is_some()),
        }
    }

    /// The pieces that `element` spells.
    fn pieces_in(&self, element: &Element) -> Vec<Piece> {
        match element {
            Element::Custom(_, inner) | Element::Optional { then: inner, .. } => {
                inner.iter().flat_map(|inner| self.pieces_in(inner)).collect()
            }
            _ => self.piece(element).into_iter().collect(),
        }
    }

    /// Prints `then` if the op has any of `anchors`, and `otherwise` if not. Returns the parsers of the two.
    fn choice(
        &mut self,
        anchors: &[Piece],
        [then, otherwise]: [&[Element]; 2],
        out: &mut Output,
    ) -> Result<[TokenStream; 2]> {
        let tests = anchors.iter().map(|&anchor| self.is_present(anchor));
        let condition = quote!(#(#tests)||*);
        out.choice(&condition, |out, is_main| {
            self.guards.push(if is_main { quote!((#condition)) } else { quote!(!(#condition)) });
            self.sole_anchor = anchors.first().copied().filter(|_| is_main && anchors.len() == 1);
            let parse = self.elements(if is_main { then } else { otherwise }, out);
            self.guards.pop();
            parse
        })
    }

    pub(super) fn optional(
        &mut self,
        then: &[Element],
        otherwise: &[Element],
        anchor: &Element,
        out: &mut Output,
    ) -> Result<TokenStream> {
        let p = local("p");
        let starts = match then.iter().find(|first| !matches!(first, Element::Space(_))) {
            Some(Element::Literal(literal)) => quote!(#p.is_at(#literal)),
            Some(first @ (Element::Variable(_) | Element::Directive(..))) => match self.piece(first)? {
                Piece::Field(at) if self.op.fields[at].kind == Kind::Flag => return self.bare_flag(at),
                first => self.starts(first),
            },
            _ => return self.fail("an optional group starts with a literal, a field or a type"),
        };
        let mut anchors = match anchor {
            Element::Custom(..) => self.pieces_in(anchor),
            Element::Variable(_) | Element::Directive(..) => vec![self.piece(anchor)?],
            _ => Vec::new(),
        };
        if anchors.is_empty() {
            return self.fail("`^` must follow a field, a type, or a custom directive that spells one");
        }
        // `attr-dict` takes the properties of a group that is left out. Anything else would be lost, so it counts too.
        let field = |piece| if let Piece::Field(at) | Piece::Types(at) = piece { Some(at) } else { None };
        let is_flag = |piece| field(piece).is_some_and(|at| self.op.fields[at].kind == Kind::Flag);
        for piece in then.iter().flat_map(|element| self.pieces_in(element)) {
            let is_new = anchors.iter().all(|&anchor| field(anchor) != field(piece));
            if is_new && field(piece).is_some_and(|at| !self.op.fields[at].is_property()) && !is_flag(anchors[0]) {
                anchors.push(piece);
            }
        }
        let outer = self.sole_anchor;
        let [then, otherwise] = self.choice(&anchors, [then, otherwise], out)?;
        self.sole_anchor = outer;
        Ok(quote!(if #starts { #then } else { #otherwise }))
    }

    pub(super) fn clauses(&mut self, clauses: &[Vec<Element>], out: &mut Output) -> Result<TokenStream> {
        let (p, seen, outer) = (local("p"), local("seen"), self.sole_anchor);
        let mut branches = Vec::new();
        for (position, clause) in clauses.iter().enumerate() {
            let anchors: Vec<_> = clause.iter().flat_map(|element| self.pieces_in(element)).collect();
            let (Some(Element::Literal(keyword)), false) = (clause.first(), anchors.is_empty()) else {
                return self.fail("each clause of `oilist` starts with a keyword, and spells a field");
            };
            let [parse, _] = self.choice(&anchors, [clause, &[]], out)?;
            let why = format!("`{keyword}` is given twice");
            branches.push(quote! {
                if #p.is_at(#keyword) {
                    if ::core::mem::replace(&mut #seen[#position], true) { return Err(#p.error(#why)); }
                    #parse
                }
            });
        }
        self.sole_anchor = outer;
        let count = clauses.len();
        Ok(quote!({ let mut #seen = [false; #count]; loop { #(#branches else)* { break } } }))
    }
}
