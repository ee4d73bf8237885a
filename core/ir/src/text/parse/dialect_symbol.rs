//! What starts with `!` or `#`: aliases, and the types and attributes of dialects.
//!
//! If the dialect defines the name, its hook reads the rest. Otherwise the text up to the matching bracket is kept as
//! it is, in an opaque type or attribute. That text is also scanned for what it *mentions*: aliases, symbols, resources
//! and distinct attributes. The printer must keep those defined, and a pass must not take a mentioned symbol for
//! unused.

use std::collections::BTreeMap;

use super::cursor::{bare_identifier, is_bare_identifier, suffix_name};
use super::literal::{digits, unescape};
use super::{Parsed, Parser};
use crate::definitions::Registry;
use crate::definitions::define::dialect::Entry;
use crate::definitions::define::{Mnemonic, ParametricAttribute};
use crate::diagnostics::Diagnostic;
use crate::support::Identifier;
use crate::support::brackets::{bracketed_length, string_length};
use crate::values::opaque::{Mention, OpaqueAttribute, OpaqueType, Spelling};
use crate::values::{Attribute, SymbolRef, Text, Type};

/// A type or attribute of a dialect: either as its definition has read it, or as plain text if there is no definition.
enum Resolved<T> {
    Known(T),
    Unknown(Spelling),
}

/// The name after a sigil, and what follows it.
#[derive(Clone, Copy)]
struct Head<'s> {
    name: &'s [u8],
    /// Whether a `<` follows the name directly.
    has_body: bool,
}

impl Head<'_> {
    fn is_alias(self) -> bool {
        !self.has_body && !self.name.contains(&b'.')
    }
}

/// The name in the `@name` or `@"name"` that starts `text`, and the length of that text.
fn symbol_name_at(text: &[u8]) -> Option<(Text, usize)> {
    let rest = text.strip_prefix(b"@")?;
    if rest.starts_with(b"\"") {
        let length = string_length(rest)?;
        let name = unescape(&rest[1..length - 1]).ok()?;
        return Some((name.into_owned().into(), 1 + length));
    }
    let name = bare_identifier(rest);
    if name.is_empty() { None } else { Some((name.to_vec().into(), 1 + name.len())) }
}

/// The `@name` or `@outer::@name` that starts `text`, and its length.
fn symbol_at(text: &[u8]) -> Option<(SymbolRef, usize)> {
    let (root, mut end) = symbol_name_at(text)?;
    let mut symbol = SymbolRef::new(root);
    while let Some((name, length)) = text[end..].strip_prefix(b"::").and_then(symbol_name_at) {
        symbol = symbol.then(name);
        end += "::".len() + length;
    }
    Some((symbol, end))
}

impl<'s> Parser<'s> {
    /// Looks at the name after the `!` or `#` that is next, without reading it.
    #[inline]
    fn head(&self) -> Parsed<Head<'s>> {
        let name = suffix_name(&self.rest()[1..]);
        if name.is_empty() {
            return Err(self.error(format_args!("expected a name after '{}'", char::from(self.peek()))));
        }
        Ok(Head { name, has_body: self.rest().get(1 + name.len()) == Some(&b'<') })
    }

    /// Reads a type that starts with `!`.
    pub(super) fn dialect_type(&mut self) -> Parsed<Type> {
        let (start, head) = (self.offset, self.head()?);
        let spelled = &self.rest()[..=head.name.len()];
        if head.is_alias() {
            let ty = *self.aliases.types.get(head.name).ok_or_else(|| self.undefined_alias(start))?;
            self.advance(spelled.len());
            return self.expand(start, ty.footprint().size.into()).map(|()| ty);
        }
        let rule = move |p: &mut Self| match p.dialect_symbol(head, "type", |dialect| &dialect.types)? {
            Resolved::Known(ty) => Ok(ty),
            Resolved::Unknown(spelling) => {
                Type::try_new(OpaqueType::new(spelling)).map_err(|why| p.error_at(start, why))
            }
        };
        if head.has_body {
            return self.cached_type(rule);
        }
        // Without a body, the name alone is the key of the cache.
        if let Some(&known) = self.caches.types.get(spelled) {
            self.advance(spelled.len());
            return Ok(known);
        }
        let ty = self.nested(rule)?;
        if self.previous_end == start + spelled.len() {
            self.caches.types.insert(spelled, ty);
        }
        Ok(ty)
    }

    /// Reads an attribute that starts with `#`. `ty` is its type, if the context fixes that.
    pub(super) fn dialect_attribute(&mut self, ty: Option<Type>) -> Parsed<Attribute> {
        let (start, head) = (self.offset, self.head()?);
        if head.is_alias() {
            self.advance(1 + head.name.len());
            return self.attribute_alias(start, head.name);
        }
        let rule = move |p: &mut Self| match p.dialect_symbol(head, "attribute", |dialect| &dialect.attributes)? {
            Resolved::Known(attribute) => Ok(attribute),
            Resolved::Unknown(spelling) => p.make_attribute(OpaqueAttribute::new(spelling, None)),
        };
        let attribute = if head.has_body { self.cached_attribute(rule)? } else { self.nested(rule)? };
        // A typed or unknown attribute may be followed by `: type`, which is not part of the cached text.
        if let Some(typed) = attribute.get::<ParametricAttribute>().filter(|known| known.name().is_typed())
            && let Some(ty) = self.nested(|p| p.trailing_type(ty))?
        {
            return self.make_attribute(typed.with_type(ty));
        }
        let Some(opaque) = attribute.get::<OpaqueAttribute>() else { return Ok(attribute) };
        match self.nested(|p| p.trailing_type(ty))? {
            None => Ok(attribute),
            ty => self.make_attribute(OpaqueAttribute::new(opaque.spelling().clone(), ty)),
        }
    }

    /// The value of the alias `name`, which is used at `offset`.
    pub(super) fn attribute_alias(&self, offset: usize, name: &[u8]) -> Parsed<Attribute> {
        let attribute = self.aliases.attributes.get(name).ok_or_else(|| self.undefined_alias(offset))?;
        self.expand(offset, attribute.footprint().size.into()).map(|()| attribute.clone())
    }

    fn undefined_alias(&self, offset: usize) -> Diagnostic {
        let spelled = &self.text[offset..=offset + suffix_name(&self.text[offset + 1..]).len()];
        self.error_at(offset, Self::undefined_alias_message(spelled))
    }

    pub(super) fn undefined_alias_message(spelled: &[u8]) -> String {
        format!("the alias `{}` is not defined", spelled.escape_ascii())
    }

    /// Reads the type or attribute `T` as it stands in an op's syntax: in full, or from its `<` on.
    pub fn mnemonic_or<T: Mnemonic, R: Send>(
        &mut self,
        make: fn(T) -> Result<R, crate::values::Invalid>,
        in_full: fn(&mut Self) -> Parsed<R>,
    ) -> Parsed<R> {
        if self.is_at("<") { self.nested(|p| p.checked(|p| T::parse_body(p).map(make))) } else { in_full(self) }
    }

    /// Reads a type in full, or else what follows the name of one called `name`, such as `demo.queue`.
    pub fn type_without_name(&mut self, name: &str) -> Parsed<Type> {
        if self.is_at("!") {
            return self.ty();
        }
        let start = self.offset;
        match self.nested(|p| p.symbol_without_name(name, "type", |dialect| &dialect.types))? {
            Some(Resolved::Known(ty)) => Ok(ty),
            Some(Resolved::Unknown(text)) => {
                Type::try_new(OpaqueType::new(text)).map_err(|why| self.error_at(start, why))
            }
            None => self.ty(),
        }
    }

    /// Reads an attribute in full, or else what follows the name of one called `name`, such as `demo.point`.
    pub fn attribute_without_name(&mut self, name: &str) -> Parsed<Attribute> {
        if self.is_at("#") {
            return self.attribute();
        }
        match self.nested(|p| p.symbol_without_name(name, "attribute", |dialect| &dialect.attributes))? {
            Some(Resolved::Known(attribute)) => Ok(attribute),
            Some(Resolved::Unknown(text)) => self.make_attribute(OpaqueAttribute::new(text, None)),
            None => self.attribute(),
        }
    }

    /// Reads what follows `name`. Without a definition only a body in angle brackets can be read, and anything else
    /// gives `None`.
    fn symbol_without_name<T>(
        &mut self,
        name: &str,
        noun: &str,
        entries: fn(&Registry) -> &BTreeMap<&'static str, Entry<T>>,
    ) -> Parsed<Option<Resolved<T>>> {
        let Some((namespace, mnemonic)) = name.split_once('.') else { return Ok(None) };
        match self.context().dialect(namespace) {
            Some(dialect) if let Some(entry) = entries(dialect).get(mnemonic) => {
                return Ok(Some(Resolved::Known((entry.parse)(self)?)));
            }
            _ if !self.is_at("<") => return Ok(None),
            Some(dialect) if dialect.undefined.is_some() => {}
            _ => self.check_unknown(self.offset, noun, namespace, name)?,
        }
        let length =
            bracketed_length(self.rest()).ok_or_else(|| self.error("the brackets from here on do not pair up"))?;
        let body =
            str::from_utf8(&self.rest()[..length]).map_err(|_| self.error(format_args!("this {noun} is not UTF-8")))?;
        let text = format!("{mnemonic}{}", body.replace("\r\n", "\n"));
        self.advance_over_lines(length);
        let mentions = self.mentions(text.as_bytes()).into();
        Ok(Some(Resolved::Unknown(Spelling { dialect: Identifier::new(namespace), text: text.into(), mentions })))
    }

    /// Reads `!dialect.name<body>` or `!dialect<name body>`, or the same with `#`.
    fn dialect_symbol<T>(
        &mut self,
        head: Head<'s>,
        noun: &str,
        entries: fn(&Registry) -> &BTreeMap<&'static str, Entry<T>>,
    ) -> Parsed<Resolved<T>> {
        let start = self.offset;
        let name = &*String::from_utf8_lossy(head.name);
        let (namespace, mnemonic) = name.split_once('.').map_or((name, None), |(dialect, rest)| (dialect, Some(rest)));
        let body_start = start + 1 + name.len();
        let entry = |mnemonic: &str| entries(self.file.context.dialect(namespace)?).get(mnemonic);
        // In the form `!dialect<name body>`, the mnemonic is the first word in the brackets.
        let inner = if head.has_body { bare_identifier(self.text[body_start + 1..].trim_ascii_start()) } else { &[] };
        if let Some(entry) = entry(mnemonic.unwrap_or(&String::from_utf8_lossy(inner))) {
            self.advance(1 + name.len());
            let read = match mnemonic {
                Some(_) => (entry.parse)(self),
                None => self.enclosed("<", ">", |p| p.identifier().and_then(|_| (entry.parse)(p))),
            };
            return read.map(Resolved::Known);
        }
        if !is_bare_identifier(namespace.as_bytes()) {
            return Err(self.error(format_args!("`{namespace}` cannot be the name of a dialect")));
        }
        let exists = self.context().dialect(namespace).and_then(|dialect| dialect.undefined).is_some_and(|exists| {
            let inner = String::from_utf8_lossy(inner);
            exists(&format!("{}{namespace}.{}", char::from(self.peek()), mnemonic.unwrap_or(&inner)))
        });
        if !exists {
            self.check_unknown(start, noun, namespace, name)?;
        }
        let body = if head.has_body { bracketed_length(&self.text[body_start..]) } else { Some(0) };
        let end =
            body_start + body.ok_or_else(|| self.error_at(body_start, "the brackets from here on do not pair up"))?;
        // The text starts after the `.` or `<` that follows the namespace. In the second case it ends before the last
        // `>`.
        let text = &self.text[start + 2 + namespace.len()..end - usize::from(mnemonic.is_none())];
        let text = str::from_utf8(text).map_err(|_| self.error(format_args!("this {noun} is not UTF-8")))?;
        let text = text.replace("\r\n", "\n");
        self.advance_over_lines(end - start);
        let mentions = self.mentions(text.as_bytes()).into();
        Ok(Resolved::Unknown(Spelling { dialect: Identifier::new(namespace), text: text.into(), mentions }))
    }

    /// Fails unless the context allows the op, type or attribute `name`, which has no definition.
    pub(super) fn check_unknown(&self, offset: usize, noun: &str, namespace: &str, name: &str) -> Parsed<()> {
        let message = match self.context().dialect(namespace) {
            _ if self.context().allows_unknown_in(namespace) => return Ok(()),
            Some(_) => format!("the dialect '{namespace}' has no {noun} '{name}'"),
            None => {
                format!("the {noun} '{name}' is of no loaded dialect; --allow-unregistered-dialect carries it as it is")
            }
        };
        Err(self.error_at(offset, message))
    }

    /// All that `text`, the body of an unknown type or attribute, refers to outside of itself.
    fn mentions(&self, text: &[u8]) -> Vec<Mention> {
        let mut mentions = Vec::new();
        let mut offset = 0;
        while let Some(&first) = text.get(offset) {
            let rest = &text[offset..];
            offset += match first {
                b'"' => string_length(rest).unwrap_or(rest.len()),
                b'@' => match symbol_at(rest) {
                    Some((symbol, length)) => {
                        mentions.push(Mention::Symbol(symbol));
                        length
                    }
                    None => 1,
                },
                b'#' | b'!' => {
                    mentions.extend(self.alias_mention(rest, offset));
                    1 + suffix_name(&rest[1..]).len()
                }
                _ => {
                    mentions.extend(self.keyword_mention(rest));
                    bare_identifier(rest).len().max(1)
                }
            };
        }
        mentions
    }

    /// The alias that starts `text`, if it is a defined one. `offset` is the place of `text` in the unknown body.
    fn alias_mention(&self, text: &[u8], offset: usize) -> Option<Mention> {
        let name = suffix_name(&text[1..]);
        if text.get(1 + name.len()) == Some(&b'<') {
            // This is `#dialect<...>`, even if an alias has the same name.
            return None;
        }
        let is_type = text[0] == b'!';
        let value =
            if is_type { (*self.aliases.types.get(name)?).into() } else { self.aliases.attributes.get(name)?.clone() };
        Some(Mention::Alias { offset, name: String::from_utf8_lossy(name).into(), is_type, value })
    }

    /// The `distinct[number]` or `dense_resource<name>` that starts `text`, if one does.
    fn keyword_mention(&self, text: &[u8]) -> Option<Mention> {
        if let Some(number) = text.strip_prefix(b"distinct[") {
            return String::from_utf8_lossy(digits(number)).parse().ok().map(Mention::Distinct);
        }
        let name = text.strip_prefix(b"dense_resource<")?;
        let name = match string_length(name) {
            Some(length) if name[0] == b'"' => &name[1..length - 1],
            _ => bare_identifier(name),
        };
        Some(Mention::Resource(self.resource(name)))
    }
}
