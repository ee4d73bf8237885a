//! Strings and references to symbols.

use std::fmt;

use smallvec::SmallVec;

use crate::Printer;
use crate::values::{AttrDef, Attribute, NewParts, Part, Payload, Type};

/// A string of any bytes. `Display` shows bytes that are not UTF-8 as replacement characters.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Text(SmallVec<[u8; 16]>);

impl Text {
    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The string, if the bytes are UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(&self.0).ok()
    }

    /// The number of bytes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Self {
        Self(SmallVec::from_slice(bytes))
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Self {
        let mut bytes = SmallVec::from_vec(bytes);
        bytes.shrink_to_fit();
        Self(bytes)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<&Text> for Text {
    fn from(text: &Text) -> Self {
        text.clone()
    }
}

impl From<&str> for Attribute {
    fn from(text: &str) -> Self {
        Self::new(Text::from(text))
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.0))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}

impl Payload for Text {
    fn print(&self, p: &mut Printer<'_>) {
        p.string(self);
    }

    fn text_size(&self) -> usize {
        self.len()
    }
}

impl AttrDef for Text {
    fn ty(&self) -> Option<Type> {
        Some(Type::none())
    }
}

/// `"text" : type`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypedText {
    text: Text,
    ty: Type,
}

impl TypedText {
    /// `text` as a constant of `ty`.
    pub fn new(text: impl Into<Text>, ty: Type) -> Self {
        Self { text: text.into(), ty }
    }

    /// The string.
    pub fn text(&self) -> &Text {
        &self.text
    }
}

impl Payload for TypedText {
    fn print(&self, p: &mut Printer<'_>) {
        p.string(&self.text).text(" : ").print(self.ty);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.ty));
    }

    fn text_size(&self) -> usize {
        self.text.len()
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut copy = self.clone();
        new.ty(&mut copy.ty);
        Some(copy)
    }
}

impl AttrDef for TypedText {
    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}

impl Attribute {
    /// The bytes of a string attribute, with a type or without.
    pub fn as_text(&self) -> Option<&Text> {
        self.get().or_else(|| self.get().map(TypedText::text))
    }
}

/// `@function`, or `@module::@function`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SymbolRef {
    root: Text,
    nested: Vec<Text>,
}

impl SymbolRef {
    /// A reference to `name` in the nearest symbol table.
    pub fn new(name: impl Into<Text>) -> Self {
        Self { root: name.into(), nested: Vec::new() }
    }

    /// A reference to `name` in the symbol table that this one refers to.
    #[must_use]
    pub fn then(mut self, name: impl Into<Text>) -> Self {
        self.nested.push(name.into());
        self
    }

    /// The first name.
    pub fn root(&self) -> &Text {
        &self.root
    }

    /// The names after the first.
    pub fn nested(&self) -> impl ExactSizeIterator<Item = &Text> {
        self.nested.iter()
    }

    /// Whether it has only one name.
    pub fn is_flat(&self) -> bool {
        self.nested.is_empty()
    }
}

impl From<&str> for SymbolRef {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<&Text> for SymbolRef {
    fn from(name: &Text) -> Self {
        Self::new(name)
    }
}

impl From<&SymbolRef> for SymbolRef {
    fn from(symbol: &SymbolRef) -> Self {
        symbol.clone()
    }
}

impl Payload for SymbolRef {
    fn print(&self, p: &mut Printer<'_>) {
        p.symbol_name(&self.root);
        for name in &self.nested {
            p.text("::").symbol_name(name);
        }
    }

    fn text_size(&self) -> usize {
        self.root.len() + self.nested().map(|name| name.len() + 3).sum::<usize>()
    }
}

impl AttrDef for SymbolRef {}

impl fmt::Display for SymbolRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::render(|p| Payload::print(self, p)))
    }
}
