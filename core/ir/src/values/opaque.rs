//! Types and attributes of dialects that are not loaded, kept as their text.

use crate::Printer;
use crate::support::Identifier;
use crate::values::attributes::Resource;
use crate::values::footprint::Footprint;
use crate::values::payload::Erased;
use crate::values::{AttrDef, Attribute, Invalid, NewParts, Part, Payload, SymbolRef, Type, TypeDef};

/// Something outside an unknown body that its text names, and that printed output must therefore keep.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mention {
    /// `#name`, or `!name` with a type attribute, at this offset of the text.
    Alias { offset: usize, name: Box<str>, is_type: bool, value: Attribute },
    /// The number in `distinct[0]<>`.
    Distinct(u64),
    /// The name in `dense_resource<name>`.
    Resource(Resource),
    /// `@name`, or `@outer::@name`.
    Symbol(SymbolRef),
}

/// A dialect's name and the text that only that dialect can read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spelling {
    pub(crate) dialect: Identifier,
    pub(crate) text: Box<str>,
    pub(crate) mentions: Box<[Mention]>,
}

impl Spelling {
    /// That of `payload`, if it is a type or attribute of an unknown dialect.
    pub(crate) fn of(payload: &dyn Erased) -> Option<&Self> {
        (payload.downcast_ref().map(OpaqueType::spelling))
            .or_else(|| payload.downcast_ref().map(OpaqueAttribute::spelling))
    }

    /// `footprint` with the mentions counted. They add depth but no size, since they always print by name.
    pub(crate) fn extend(&self, footprint: Footprint) -> Result<Footprint, Invalid> {
        let with = |whole: Footprint, mention: &Mention| match mention {
            Mention::Alias { value, .. } => whole.above(value.footprint()).needing_state(),
            Mention::Distinct(_) | Mention::Resource(_) => whole.needing_state(),
            Mention::Symbol(_) => whole.naming_symbols(),
        };
        self.mentions.iter().fold(footprint, with).within_limit()
    }

    /// Whether it is written `dialect.text` instead of `dialect<text>`.
    fn is_dotted(&self) -> bool {
        // Only a dotted name can end so, and in brackets its end would read as an arrow.
        if self.text.ends_with('-') {
            return true;
        }
        let rest = self.text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
        let closes_last = || crate::support::brackets::bracketed_length(rest.as_bytes()) == Some(rest.len());
        self.text.starts_with(|c: char| c.is_ascii_alphabetic())
            && (rest.is_empty() || (rest.starts_with('<') && closes_last()))
    }

    fn print(&self, sigil: &str, p: &mut Printer<'_>) {
        let (open, close) = if self.is_dotted() { (".", "") } else { ("<", ">") };
        p.text(sigil).text(self.dialect.as_str()).text(open);
        let mut printed = 0;
        for mention in &self.mentions {
            match mention {
                Mention::Alias { offset, name, value, .. } if p.is_printing_fragments() => {
                    p.text(&self.text[printed..*offset]).print(value);
                    printed = offset + 1 + name.len();
                }
                Mention::Alias { offset, name, .. } => {
                    p.text(&self.text[printed..=*offset]).mentioned_alias(mention, name);
                    printed = offset + 1 + name.len();
                }
                Mention::Resource(resource) => p.keep_resource(resource),
                Mention::Distinct(number) => p.mention_distinct(*number),
                Mention::Symbol(_) => {}
            }
        }
        p.text(&self.text[printed..]).text(close);
    }
}

/// A type of a dialect that is not loaded, such as `!llvm.ptr<1>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpaqueType(Spelling);

impl OpaqueType {
    pub(crate) fn new(spelling: Spelling) -> Self {
        Self(spelling)
    }

    /// The namespace: `llvm`.
    pub fn dialect(&self) -> Identifier {
        self.0.dialect
    }

    /// What follows the namespace: `ptr<1>`.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn spelling(&self) -> &Spelling {
        &self.0
    }
}

impl Payload for OpaqueType {
    fn print(&self, p: &mut Printer<'_>) {
        self.0.print("!", p);
    }

    fn text_size(&self) -> usize {
        self.0.text.len()
    }
}

impl TypeDef for OpaqueType {
    fn can_be_element(&self) -> bool {
        true
    }
}

/// An attribute of a dialect that is not loaded, such as `#gpu.address_space<global>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpaqueAttribute {
    spelling: Spelling,
    ty: Option<Type>,
}

impl OpaqueAttribute {
    pub(crate) fn new(spelling: Spelling, ty: Option<Type>) -> Self {
        Self { spelling, ty: ty.filter(|ty| *ty != Type::none()) }
    }

    /// The namespace: `gpu`.
    pub fn dialect(&self) -> Identifier {
        self.spelling.dialect
    }

    /// What follows the namespace: `address_space<global>`.
    pub fn text(&self) -> &str {
        &self.spelling.text
    }

    /// What the alias stands for whose `#` is at `offset` of the [text](Self::text).
    pub fn alias_at(&self, offset: usize) -> Option<&Attribute> {
        self.spelling.mentions.iter().find_map(|mention| match mention {
            Mention::Alias { offset: start, value, .. } if *start == offset => Some(value),
            _ => None,
        })
    }

    pub(crate) fn spelling(&self) -> &Spelling {
        &self.spelling
    }
}

impl Payload for OpaqueAttribute {
    fn print(&self, p: &mut Printer<'_>) {
        self.spelling.print("#", p);
        if let Some(ty) = self.ty {
            p.text(" : ").print(ty);
        }
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.ty.into_iter().map(Part::Type).for_each(visit);
    }

    fn text_size(&self) -> usize {
        self.spelling.text.len()
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut ty = self.ty?;
        new.ty(&mut ty);
        Some(Self::new(self.spelling.clone(), Some(ty)))
    }
}

impl AttrDef for OpaqueAttribute {
    fn dialect(&self) -> Option<&str> {
        Some(Self::dialect(self).as_str())
    }

    fn ty(&self) -> Option<Type> {
        Some(self.ty.unwrap_or_else(Type::none))
    }
}
