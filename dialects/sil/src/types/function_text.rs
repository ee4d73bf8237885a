//! The MLIR text of a function type.

use isogloss_ir::define::{Enumeration, Mnemonic, Parameter, TypeConstraint};
use isogloss_ir::{Identifier, Invalid, NewParts, Parsed, Parser, Part, Payload, Printer, Type, TypeDef};

use super::kinds::print_list;
use super::{Convention, Coroutine, FunctionType, Generics, Representation, Slot};

/// Parses `[a, b]`, if that is next.
fn parse_words(p: &mut Parser<'_>) -> Parsed<Vec<Identifier>> {
    if p.is_at("[") { Vec::parse(p) } else { Ok(Vec::new()) }
}

impl Parameter for Slot {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let attributes = parse_words(p)?;
        let convention = Option::parse(p)?.unwrap_or(Convention::Unowned);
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
        for slot in self.slots() {
            visit(Part::Type(slot.ty));
        }
    }

    fn verify(&self) -> Result<(), Invalid> {
        self.check()
    }

    fn text_size(&self) -> usize {
        // The constants are estimates for the keywords and punctuation of the type, and of each slot.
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
            let is_async = p.eat("async");
            let is_noescape = p.eat("noescape");
            let coroutine = Option::<Coroutine>::parse(p)?;
            let attributes = parse_words(p)?;
            let generics = if p.is_at("<") { Generics::parse(p)? } else { Generics::default() };
            let mut pattern = None;
            if p.eat("pattern") {
                let generics = Generics::parse(p)?;
                p.expect("for")?;
                pattern = Some((generics, Vec::parse(p)?));
            }
            let slots = |p: &mut Parser<'_>| p.delimited("(", ")", Slot::parse);
            let parameters = slots(p)?;
            p.expect("->")?;
            let results = slots(p)?;
            let yields = if p.eat("yields") { slots(p)? } else { Vec::new() };
            let error = if p.eat("throws") { Some(Slot::parse(p)?) } else { None };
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
        if self.is_async {
            p.text(" async");
        }
        if self.is_noescape {
            p.text(" noescape");
        }
        if let Some(coroutine) = self.coroutine {
            coroutine.print_keywords(p.text(" "));
        }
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
        if let Some(error) = &self.error {
            error.print(p.text(" throws "));
        }
        p.text(">");
    }
}
