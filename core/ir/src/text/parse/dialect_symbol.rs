//! What starts with `!` or `#`: aliases, and the types and attributes of dialects, known or not.

use std::collections::BTreeMap;

use super::cursor::{bare_identifier, is_bare_identifier, suffix_name};
use super::literal::{digits, unescape};
use super::{Parsed, Parser};
use crate::definitions::Registry;
use crate::definitions::define::Mnemonic;
use crate::definitions::define::dialect::Entry;
use crate::diagnostics::Diagnostic;
use crate::support::Identifier;
use crate::support::brackets::{bracketed_length, string_length};
use crate::values::opaque::{Mention, OpaqueAttribute, OpaqueType, Spelling};
use crate::values::{Attribute, SymbolRef, Text, Type};

enum Read<T> {
    Known(T),
    Unknown(Spelling),
}

/// The name after a sigil, and what follows it.
#[derive(Clone, Copy)]
struct Head<'s> {
    name: &'s [u8],
    has_body: bool,
}

impl Head<'_> {
    fn is_alias(self) -> bool {
        !self.has_body && !self.name.contains(&b'.')
    }
}

/// The symbol reference that starts `text`, and its length.
fn symbol_at(text: &[u8]) -> (Option<SymbolRef>, usize) {
    let name_at = |offset: usize| -> Option<(Text, usize)> {
        let rest = text.get(offset..)?.strip_prefix(b"@")?;
        let (name, length) = match bare_identifier(rest) {
            [] => {
                let length = rest.starts_with(b"\"").then(|| string_length(rest))??;
                (unescape(&rest[1..length - 1]).ok()?.into_owned(), length)
            }
            name => (name.to_vec(), name.len()),
        };
        Some((name.into(), offset + 1 + length))
    };
    let Some((root, mut end)) = name_at(0) else { return (None, 0) };
    let mut symbol = SymbolRef::new(root);
    while let Some((name, next_end)) = name_at(end + 2).filter(|_| text[end..].starts_with(b"::")) {
        (symbol, end) = (symbol.then(name), next_end);
    }
    (Some(symbol), end)
}

impl<'s> Parser<'s> {
    #[inline]
    fn head(&self) -> Parsed<Head<'s>> {
        let name = suffix_name(&self.rest()[1..]);
        if name.is_empty() {
            return Err(self.error(format_args!("expected a name after '{}'", char::from(self.peek()))));
        }
        Ok(Head { name, has_body: self.rest().get(1 + name.len()) == Some(&b'<') })
    }

    pub(super) fn dialect_type(&mut self) -> Parsed<Type> {
        let (start, head) = (self.offset, self.head()?);
        let spelled = &self.rest()[..=head.name.len()];
        if head.is_alias() {
            let ty = *self.aliases.types.get(head.name).ok_or_else(|| self.undefined_alias(start))?;
            self.advance(spelled.len());
            return self.expand(start, ty.footprint().size.into()).map(|()| ty);
        }
        let rule = move |p: &mut Self| match p.dialect_symbol(head, "type", |dialect| &dialect.types)? {
            Read::Known(ty) => Ok(ty),
            Read::Unknown(spelling) => Type::try_new(OpaqueType::new(spelling)).map_err(|why| p.error_at(start, why)),
        };
        if head.has_body {
            return self.cached_type(rule);
        }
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

    pub(super) fn dialect_attribute(&mut self, ty: Option<Type>) -> Parsed<Attribute> {
        let (start, head) = (self.offset, self.head()?);
        if head.is_alias() {
            self.advance(1 + head.name.len());
            return self.attribute_alias(start, head.name);
        }
        let rule = move |p: &mut Self| match p.dialect_symbol(head, "attribute", |dialect| &dialect.attributes)? {
            Read::Known(attribute) => Ok(attribute),
            Read::Unknown(spelling) => p.made(OpaqueAttribute::new(spelling, None)),
        };
        let attribute = if head.has_body { self.cached_attribute(rule)? } else { self.nested(rule)? };
        let Some(opaque) = attribute.get::<OpaqueAttribute>() else { return Ok(attribute) };
        match self.nested(|p| p.trailing_type(ty))? {
            None => Ok(attribute),
            ty => self.made(OpaqueAttribute::new(opaque.spelling().clone(), ty)),
        }
    }

    /// The value of the alias `name`, which is used at `offset`.
    pub(super) fn attribute_alias(&self, offset: usize, name: &[u8]) -> Parsed<Attribute> {
        let attribute = self.aliases.attributes.get(name).ok_or_else(|| self.undefined_alias(offset))?;
        self.expand(offset, attribute.footprint().size.into()).map(|()| attribute.clone())
    }

    fn undefined_alias(&self, offset: usize) -> Diagnostic {
        let spelled = &self.text[offset..=offset + suffix_name(&self.text[offset + 1..]).len()];
        self.error_at(offset, format_args!("the alias `{}` is not defined", spelled.escape_ascii()))
    }

    /// Reads the type or attribute `T` as it stands in an op's syntax: in full, or from its `<` on.
    pub fn mnemonic_or<T: Mnemonic, R: Send>(
        &mut self,
        make: fn(T) -> Result<R, crate::values::Invalid>,
        in_full: fn(&mut Self) -> Parsed<R>,
    ) -> Parsed<R> {
        if self.is_at("<") { self.nested(|p| p.checked(|p| T::parse_body(p).map(make))) } else { in_full(self) }
    }

    /// Reads `!dialect.name<body>` or `!dialect<name body>`, or the same with `#`.
    fn dialect_symbol<T>(
        &mut self,
        head: Head<'s>,
        noun: &str,
        entries: fn(&Registry) -> &BTreeMap<&'static str, Entry<T>>,
    ) -> Parsed<Read<T>> {
        let start = self.offset;
        let name = &*String::from_utf8_lossy(head.name);
        let (namespace, mnemonic) = name.split_once('.').map_or((name, None), |(dialect, rest)| (dialect, Some(rest)));
        let body_start = start + 1 + name.len();
        let entry = |mnemonic: &str| entries(self.file.context.dialect(namespace)?).get(mnemonic);
        let inner = if head.has_body { bare_identifier(self.text[body_start + 1..].trim_ascii_start()) } else { &[] };
        if let Some(entry) = entry(mnemonic.unwrap_or(&String::from_utf8_lossy(inner))) {
            self.advance(1 + name.len());
            let read = match mnemonic {
                Some(_) => (entry.parse)(self),
                None => self.enclosed("<", ">", |p| p.identifier().and_then(|_| (entry.parse)(p))),
            };
            return read.map(Read::Known);
        }
        if !is_bare_identifier(namespace.as_bytes()) {
            return Err(self.error(format_args!("`{namespace}` cannot be the name of a dialect")));
        }
        self.check_unknown(start, noun, namespace, name)?;
        let body = if head.has_body { bracketed_length(&self.text[body_start..]) } else { Some(0) };
        let end =
            body_start + body.ok_or_else(|| self.error_at(body_start, "the brackets from here on do not pair up"))?;
        let text = &self.text[start + 2 + namespace.len()..end - usize::from(mnemonic.is_none())];
        let text = str::from_utf8(text).map_err(|_| self.error(format_args!("this {noun} is not UTF-8")))?;
        let text = text.replace("\r\n", "\n");
        self.advance_over_lines(end - start);
        let mentions = self.mentions(text.as_bytes()).into();
        Ok(Read::Unknown(Spelling { dialect: Identifier::new(namespace), text: text.into(), mentions }))
    }

    /// An error unless something called `name`, which has no definition, may be carried.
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

    /// What an unknown body names outside of itself.
    fn mentions(&self, text: &[u8]) -> Vec<Mention> {
        let mut mentions = Vec::new();
        let mut offset = 0;
        while let Some(&first) = text.get(offset) {
            let rest = &text[offset..];
            let length = match first {
                b'"' => string_length(rest).unwrap_or(rest.len()),
                b'@' => {
                    let (symbol, length) = symbol_at(rest);
                    mentions.extend(symbol.map(Mention::Symbol));
                    length.max(1)
                }
                b'#' | b'!' => {
                    let name = suffix_name(&rest[1..]);
                    let value = match first {
                        _ if rest.get(1 + name.len()) == Some(&b'<') => None,
                        b'#' => self.aliases.attributes.get(name).cloned(),
                        _ => self.aliases.types.get(name).map(|&ty| ty.into()),
                    };
                    let alias = |value| Mention::Alias {
                        offset,
                        name: String::from_utf8_lossy(name).into(),
                        is_type: first == b'!',
                        value,
                    };
                    mentions.extend(value.map(alias));
                    1 + name.len()
                }
                _ => {
                    if let Some(number) = rest.strip_prefix(b"distinct[") {
                        mentions.extend(String::from_utf8_lossy(digits(number)).parse().map(Mention::Distinct));
                    } else if let Some(name) = rest.strip_prefix(b"dense_resource<") {
                        let quoted = string_length(name).filter(|_| name[0] == b'"').map(|length| &name[1..length - 1]);
                        mentions.push(Mention::Resource(self.resource(quoted.unwrap_or(bare_identifier(name)))));
                    }
                    bare_identifier(rest).len().max(1)
                }
            };
            offset += length;
        }
        mentions
    }
}
