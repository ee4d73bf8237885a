//! What a module says of a struct, enum, class or protocol.

use isogloss_ir::define::{Enumeration, Parameter};
use isogloss_ir::types::Types;
use isogloss_ir::{
    AttrDef, Attribute, Identifier, Invalid, NewParts, Parsed, Parser, Part, Payload, Printer, Type, enumeration,
};
use rustc_hash::FxHashSet;

/// What a [`Declaration`] declares.
#[enumeration(i32)]
#[non_exhaustive]
pub enum DeclarationKind {
    /// A value with fields.
    Struct,
    /// A value that is one of several cases.
    Enum,
    /// A counted reference to an object with fields.
    Class,
    /// A constraint on types.
    Protocol,
}

/// What is known of a type whose members are not.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Contents {
    /// Nothing.
    Unknown,
    /// It is trivial.
    Trivial,
    /// It is not trivial.
    Nontrivial,
    /// It is trivial if and only if its generic arguments are.
    LikeArguments,
}

/// A stored field, or a case of an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    name: Identifier,
    ty: Option<Type>,
    is_indirect: bool,
}

impl Member {
    /// The name.
    pub fn name(self) -> Identifier {
        self.name
    }

    /// The formal type of the field or payload, in terms of the declaration's generic parameters.
    pub fn ty(self) -> Option<Type> {
        self.ty
    }

    /// Whether it is a case whose payload is in a box.
    pub fn is_indirect(self) -> bool {
        self.is_indirect
    }
}

impl Parameter for Member {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let name = p.name()?;
        if !p.eat(":") {
            return Ok(Self { name, ty: None, is_indirect: false });
        }
        let is_indirect = p.eat("indirect");
        Ok(Self { name, ty: Some(p.ty()?), is_indirect })
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.name.print(p);
        if let Some(ty) = self.ty {
            p.text(if self.is_indirect { ": indirect " } else { ": " }).print(ty);
        }
    }
}

/// The declaration of a [named type](crate::types::NamedType). [`Declare`](crate::ops::Declare) puts it in a module.
///
/// ```
/// use isogloss_ir::{Attribute, Type};
/// use isogloss_sil::attributes::{Declaration, DeclarationKind};
/// use isogloss_sil::types;
///
/// let node = Declaration::new(DeclarationKind::Class, "Node")
///     .with_field("value", Type::i64())
///     .with_field("next", types::optional(types::named("Node")));
/// let text = "#sil.declaration<class Node members [value: i64, next: !sil.optional<!sil.named<Node>>]>";
/// assert_eq!(Attribute::new(node).to_string(), text);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    kind: DeclarationKind,
    name: Identifier,
    parameter_count: u32,
    supertypes: Vec<Type>,
    is_noncopyable: bool,
    contents: Option<Contents>,
    members: Vec<Member>,
}

impl Declaration {
    /// A type with no members so far.
    pub fn new(kind: DeclarationKind, name: impl Into<Identifier>) -> Self {
        Self {
            kind,
            name: name.into(),
            parameter_count: 0,
            supertypes: Vec::new(),
            is_noncopyable: false,
            contents: None,
            members: Vec::new(),
        }
    }

    /// Sets the number of generic parameters, which includes those of the enclosing types.
    #[must_use]
    pub fn with_parameters(self, parameter_count: u32) -> Self {
        Self { parameter_count, ..self }
    }

    /// Adds a protocol or a superclass. A superclass must be added first.
    #[must_use]
    pub fn with_supertype(mut self, ty: Type) -> Self {
        self.supertypes.push(ty);
        self
    }

    /// Sets whether its values cannot be copied.
    #[must_use]
    pub fn with_noncopyable(self, is_noncopyable: bool) -> Self {
        Self { is_noncopyable, ..self }
    }

    /// Makes it opaque, as an imported type is: its members and supertypes are not known, only `contents`.
    #[must_use]
    pub fn with_contents(self, contents: Contents) -> Self {
        Self { contents: Some(contents), ..self }
    }

    fn with_member(mut self, name: Identifier, ty: Option<Type>, is_indirect: bool) -> Self {
        self.members.push(Member { name, ty, is_indirect });
        self
    }

    /// Adds a stored field.
    #[must_use]
    pub fn with_field(self, name: impl Into<Identifier>, ty: Type) -> Self {
        self.with_member(name.into(), Some(ty), false)
    }

    /// Adds a case.
    #[must_use]
    pub fn with_case(self, name: impl Into<Identifier>, payload: Option<Type>) -> Self {
        self.with_member(name.into(), payload, false)
    }

    /// Adds a case whose payload is in a box.
    #[must_use]
    pub fn with_indirect_case(self, name: impl Into<Identifier>, payload: Type) -> Self {
        self.with_member(name.into(), Some(payload), true)
    }

    /// What it declares.
    pub fn kind(&self) -> DeclarationKind {
        self.kind
    }

    /// The name.
    pub fn name(&self) -> Identifier {
        self.name
    }

    /// How many generic parameters it has.
    pub fn parameter_count(&self) -> usize {
        self.parameter_count as usize
    }

    /// Its superclass, if any, and then its protocols.
    pub fn supertypes(&self) -> Types<'_> {
        Types::new(&self.supertypes)
    }

    /// Whether its values cannot be copied.
    pub fn is_noncopyable(&self) -> bool {
        self.is_noncopyable
    }

    /// What is known in the place of its members, if it is [opaque](Self::with_contents).
    pub fn contents(&self) -> Option<Contents> {
        self.contents
    }

    /// Its own fields or cases, in order.
    pub fn members(&self) -> impl ExactSizeIterator<Item = Member> + Clone {
        self.members.iter().copied()
    }

    /// Parses it without the `#sil.declaration<..>` around it, as `sil.declare` writes it.
    fn parse_bare(p: &mut Parser<'_>) -> Parsed<Self> {
        let mut declaration = Self::new(DeclarationKind::parse_keywords(p)?, p.name()?);
        if p.is_at("<") {
            declaration.parameter_count = p.enclosed("<", ">", Parser::integer)?;
        }
        if p.eat(":") {
            declaration.supertypes = Vec::parse(p)?;
        }
        declaration.is_noncopyable = p.eat("noncopyable");
        if p.eat("opaque") {
            declaration.contents = Some(Contents::parse_keywords(p)?);
        }
        if p.eat("members") {
            declaration.members = Vec::parse(p)?;
        }
        Ok(declaration)
    }

    fn print_bare(&self, p: &mut Printer<'_>) {
        self.kind.print_keywords(p);
        self.name.print(p.text(" "));
        if self.parameter_count > 0 {
            p.text("<").print(self.parameter_count).text(">");
        }
        if !self.supertypes.is_empty() {
            self.supertypes.print(p.text(" : "));
        }
        if self.is_noncopyable {
            p.text(" noncopyable");
        }
        if let Some(contents) = self.contents {
            contents.print_keywords(p.text(" opaque "));
        }
        if !self.members.is_empty() {
            self.members.print(p.text(" members "));
        }
    }
}

impl Payload for Declaration {
    fn print(&self, p: &mut Printer<'_>) {
        p.mnemonic("#", self);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.supertypes().chain(self.members().filter_map(Member::ty)).map(Part::Type).for_each(visit);
    }

    fn verify(&self) -> Result<(), Invalid> {
        let mut names = FxHashSet::default();
        for Member { name, ty, is_indirect } in self.members() {
            Invalid::unless(names.insert(name), || format!("`{}` has two members called `{name}`", self.name))?;
            let is_field = ty.is_some() && !is_indirect && self.kind != DeclarationKind::Protocol;
            let why = || format!("`{name}` is no member that a {} can have", self.kind);
            Invalid::unless(is_field || self.kind == DeclarationKind::Enum, why)?;
        }
        Invalid::unless(self.contents.is_none() || names.is_empty(), || "an opaque type lists no members")
    }

    fn text_size(&self) -> usize {
        self.members().map(Member::name).chain([self.name]).map(|name| name.as_str().len()).sum()
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        copy.supertypes.replace_parts(new);
        for member in &mut copy.members {
            member.ty.replace_parts(new);
        }
        Some(copy)
    }
}

impl AttrDef for Declaration {}

impl isogloss_ir::define::Mnemonic for Declaration {
    const NAME: &'static str = "sil.declaration";
    const DOC: &'static str = "What `sil.declare` holds.";

    fn parse_body(p: &mut Parser<'_>) -> Parsed<Self> {
        p.enclosed("<", ">", Self::parse_bare)
    }

    fn print_body(&self, p: &mut Printer<'_>) {
        self.print_bare(p.text("<"));
        p.text(">");
    }
}

impl isogloss_ir::define::PropertyValue for Declaration {
    type Owned = Self;
    type Ref<'a> = &'a Self;

    fn summary() -> String {
        "a #sil.declaration".into()
    }

    fn read(attribute: &Attribute) -> Option<&Self> {
        attribute.get()
    }

    fn write(value: Self) -> Attribute {
        Attribute::new(value)
    }

    fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> {
        p.checked(|p| Self::parse_bare(p).map(Attribute::try_new))
    }

    fn print(attribute: &Attribute, p: &mut Printer<'_>) {
        if let Some(declaration) = attribute.get::<Self>() {
            declaration.print_bare(p);
        }
    }
}
