//! The MLIR text of a function type.

use isogloss_ir::define::{Enumeration, Mnemonic, Parameter, TypeConstraint};
use isogloss_ir::{Identifier, Invalid, NewParts, Parsed, Parser, Part, Payload, Printer, Type, TypeDef};

use super::kinds::print_list;
use super::{Convention, Coroutine, FunctionType, Generics, Representation, Slot};

fn parse_words(p: &mut Parser<'_>) -> Parsed<Vec<Identifier>> {
    if p.is_at("[") { Vec::parse(p) } else { Ok(Vec::new()) }
}

impl Parameter for Slot {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let (attributes, convention) = (parse_words(p)?, Option::parse(p)?.unwrap_or(Convention::Unowned));
        Ok(Self { convention, ty: p.ty()?, attributes })
    }

    fn print(&self, p: &mut Printer<'_>) {
        if !self.attributes.is_empty() {
            print_list(p, "[", &self.attributes, "] ");
        }
        if self.convention != Convention::Unowned {
            self.convention.print_keywords(p);
            p.text(" ");
        }
        p.print(self.ty);
    }
}

impl Payload for FunctionType {
    fn print(&self, p: &mut Printer<'_>) {
        p.mnemonic("!", self);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.generics.visit_parts(visit);
        if let Some((generics, arguments)) = &self.pattern {
            generics.visit_parts(visit);
            arguments.visit_parts(visit);
        }
        self.slots().for_each(|slot| visit(Part::Type(slot.ty)));
    }

    fn verify(&self) -> Result<(), Invalid> {
        self.check()
    }

    fn text_size(&self) -> usize {
        32 + self.attributes.text_size() + self.slots().map(|slot| 12 + slot.attributes.text_size()).sum::<usize>()
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        copy.generics.replace_parts(new);
        if let Some((generics, arguments)) = &mut copy.pattern {
            generics.replace_parts(new);
            arguments.replace_parts(new);
        }
        for slot in copy.parameters.iter_mut().chain(&mut copy.results).chain(&mut copy.yields).chain(&mut copy.error) {
            new.ty(&mut slot.ty);
        }
        Some(copy)
    }
}

impl TypeDef for FunctionType {}

impl TypeConstraint for FunctionType {
    fn summary() -> String {
        "a !sil.function".into()
    }

    fn accepts(ty: Type) -> bool {
        ty.is::<Self>()
    }
}

impl Mnemonic for FunctionType {
    const NAME: &'static str = "sil.function";
    const DOC: &'static str = "A function, with its representation and the convention of each parameter and result: \
        `!sil.function<thin (guaranteed !sil.named<Node>, i64) -> (i64)>`.\n\n\
        After the representation may stand, in this order: `async`, `noescape`, `yield_once`, `yield_once_2` or \
        `yield_many`, words \
        that no rule reads as `[Sendable]`, generic parameters as `<1 where A : P, B = C>`, and a pattern as \
        `pattern <1> for [i64]`. After the results may stand `yields (inout i64)` and `throws owned T`.";

    fn parse_body(p: &mut Parser<'_>) -> Parsed<Self> {
        p.enclosed("<", ">", |p| {
            let representation = Representation::parse_keywords(p)?;
            let (is_async, is_noescape) = (p.eat("async"), p.eat("noescape"));
            let (coroutine, attributes) = (Option::<Coroutine>::parse(p)?, parse_words(p)?);
            let generics = if p.is_at("<") { Generics::parse(p)? } else { Generics::default() };
            let pattern = match p.eat("pattern") {
                true => Some((Generics::parse(p)?, p.expect("for").and_then(|()| Vec::parse(p))?)),
                false => None,
            };
            let slots = |p: &mut Parser<'_>| p.delimited("(", ")", Slot::parse);
            let (parameters, results) = (slots(p)?, p.expect("->").and_then(|()| slots(p))?);
            let yields = if p.eat("yields") { slots(p)? } else { Vec::new() };
            let error = p.eat("throws").then(|| Slot::parse(p)).transpose()?;
            Ok(Self {
                representation,
                is_async,
                is_noescape,
                coroutine,
                attributes,
                generics,
                pattern,
                parameters,
                results,
                yields,
                error,
            })
        })
    }

    fn print_body(&self, p: &mut Printer<'_>) {
        self.representation.print_keywords(p.text("<"));
        p.text(if self.is_async { " async" } else { "" }).text(if self.is_noescape { " noescape" } else { "" });
        self.coroutine.into_iter().for_each(|coroutine| coroutine.print_keywords(p.text(" ")));
        if !self.attributes.is_empty() {
            print_list(p, " [", &self.attributes, "]");
        }
        if self.generics != Generics::default() {
            self.generics.print(p.text(" "));
        }
        if let Some((generics, arguments)) = &self.pattern {
            generics.print(p.text(" pattern "));
            print_list(p, " for [", arguments, "]");
        }
        print_list(p, " (", &self.parameters, ") -> ");
        print_list(p, "(", &self.results, ")");
        if !self.yields.is_empty() {
            print_list(p, " yields (", &self.yields, ")");
        }
        self.error.iter().for_each(|error| error.print(p.text(" throws ")));
        p.text(">");
    }
}
