//! Generic signatures.

use isogloss_ir::define::Parameter;
use isogloss_ir::{NewParts, Parsed, Parser, Part, Printer, Type};

use super::kinds::print_list;

/// What a [`Requirement`] says of its two types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Relation {
    /// The subject conforms to a protocol, or derives from a class.
    Conforms,
    /// They are the same.
    Equals,
}

/// What a generic parameter, or an associated type of one, must meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    subject: Type,
    relation: Relation,
    constraint: Type,
}

impl Requirement {
    /// `subject : constraint` or `subject == constraint`.
    pub fn new(subject: Type, relation: Relation, constraint: Type) -> Self {
        Self { subject, relation, constraint }
    }

    /// The type on the left.
    pub fn subject(self) -> Type {
        self.subject
    }

    /// How the two are related.
    pub fn relation(self) -> Relation {
        self.relation
    }

    /// The type on the right.
    pub fn constraint(self) -> Type {
        self.constraint
    }
}

impl Parameter for Requirement {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let subject = p.ty()?;
        let relation = if p.eat("=") {
            Relation::Equals
        } else {
            p.expect(":")?;
            Relation::Conforms
        };
        Ok(Self { subject, relation, constraint: p.ty()? })
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.print(self.subject)
            .text(if self.relation == Relation::Equals { " = " } else { " : " })
            .print(self.constraint);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.subject));
        visit(Part::Type(self.constraint));
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        new.ty(&mut self.subject);
        new.ty(&mut self.constraint);
    }
}

/// A number of generic parameters, with what they must meet: `<2 where !sil.parameter<0> : !sil.named<P>>`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Generics {
    count: u32,
    requirements: Vec<Requirement>,
}

impl Generics {
    /// `count` parameters that may be any types.
    pub const fn new(count: u32) -> Self {
        Self { count, requirements: Vec::new() }
    }

    /// Adds a requirement.
    #[must_use]
    pub fn with(mut self, requirement: Requirement) -> Self {
        self.requirements.push(requirement);
        self
    }

    /// How many parameters there are.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// What they must meet.
    pub fn requirements(&self) -> impl ExactSizeIterator<Item = Requirement> + Clone {
        self.requirements.iter().copied()
    }
}

impl Parameter for Generics {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        p.enclosed("<", ">", |p| {
            let count = p.integer()?;
            let requirements = if p.eat("where") { p.separated(Requirement::parse)? } else { Vec::new() };
            Ok(Self { count, requirements })
        })
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.text("<").print(self.count);
        print_list(p, if self.requirements.is_empty() { "" } else { " where " }, &self.requirements, ">");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.requirements.visit_parts(visit);
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        self.requirements.replace_parts(new);
    }
}
