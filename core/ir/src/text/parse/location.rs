//! Locations.

use super::cursor::suffix_name;
use super::{Parsed, Parser};
use crate::ir::{OpId, ValueId};
use crate::support::Identifier;
use crate::values::{Attribute, FilePosition, Location};

/// The `loc(...)` after an op or block argument.
#[derive(Clone, Debug)]
pub(super) enum TrailingLocation {
    Absent,
    Known(Location),
    /// An alias at this offset, which the file may define further down.
    ForwardAlias(usize),
}

/// The op or block argument that a location belongs to.
#[derive(Clone, Copy)]
pub(super) enum LocationOwner {
    Op(OpId),
    Argument(ValueId),
}

impl Parser<'_> {
    /// Reads `loc(...)`.
    pub fn location(&mut self) -> Parsed<Location> {
        self.expect("loc")?;
        self.enclosed("(", ")", Self::location_contents)
    }

    #[inline]
    pub(super) fn trailing_location(&mut self) -> Parsed<TrailingLocation> {
        if !self.eat("loc") {
            return Ok(TrailingLocation::Absent);
        }
        self.enclosed("(", ")", |p| {
            let alias = p.rest().strip_prefix(b"#").map(suffix_name).filter(|name| !name.contains(&b'.'));
            if alias.is_none_or(|name| p.aliases.attributes.contains_key(name)) {
                let location = p.location_contents()?;
                return Ok(if p.ignores_locations() {
                    TrailingLocation::Absent
                } else {
                    TrailingLocation::Known(location)
                });
            }
            let start = p.offset;
            p.prefixed_name(b'#', "the name of an alias").map(|_| TrailingLocation::ForwardAlias(start))
        })
    }

    /// The location of the alias at `offset`, once the whole file is read.
    pub(super) fn location_of_alias(&self, offset: usize) -> Parsed<Location> {
        self.as_location(&self.attribute_alias(offset, suffix_name(&self.text[offset + 1..]))?, offset)
    }

    fn as_location(&self, attribute: &Attribute, offset: usize) -> Parsed<Location> {
        attribute.get().cloned().ok_or_else(|| self.error_at(offset, format_args!("{attribute} is not a location")))
    }

    fn location_contents(&mut self) -> Parsed<Location> {
        let start = self.offset;
        match self.peek() {
            b'#' => self.attribute().and_then(|attribute| self.as_location(&attribute, start)),
            b'"' => self.file_or_name_location(),
            _ if self.eat("unknown") => Ok(Location::UNKNOWN),
            _ if self.eat("callsite") => self.nested(|p| p.checked(Self::call_site_location)),
            _ if self.eat("fused") => self.nested(|p| p.checked(Self::fused_location)),
            _ => Err(self.expected("a location")),
        }
    }

    fn call_site_location(&mut self) -> Parsed<Result<Location, crate::values::Invalid>> {
        self.enclosed("(", ")", |p| {
            let callee = p.location_contents()?;
            p.expect("at")?;
            Ok(Location::call_site(callee, p.location_contents()?))
        })
    }

    fn fused_location(&mut self) -> Parsed<Result<Location, crate::values::Invalid>> {
        let metadata = self.is_at("<").then(|| self.enclosed("<", ">", Self::attribute)).transpose()?;
        Ok(Location::fused(self.delimited::<_, Vec<_>>("[", "]", Self::location_contents)?, metadata))
    }

    fn file_or_name_location(&mut self) -> Parsed<Location> {
        let (start, name) = (self.offset, self.string_bytes()?);
        if !self.eat(":") {
            let child = |p: &mut Self| p.nested(|p| p.enclosed("(", ")", Self::location_contents));
            let child = if self.is_at("(") { child(self)? } else { Location::UNKNOWN };
            return Location::named(name.into_owned(), child).map_err(|why| self.error_at(start, why));
        }
        let file = Identifier::from_utf8(&name).ok_or_else(|| self.error_at(start, "a file name must be UTF-8"))?;
        let line = self.integer()?;
        if !self.eat(":") {
            return Ok(Location::file(file, line, 0));
        }
        let first = FilePosition::new(file, line, self.integer()?);
        if !self.eat("to") {
            return Ok(first.into());
        }
        let end_line = if self.is_at(":") { line } else { self.integer()? };
        self.expect(":")?;
        Ok(Location::range(first, end_line, self.integer()?))
    }
}
