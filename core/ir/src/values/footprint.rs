//! Facts about a type, attribute or location and all that is nested in it.
//!
//! Values share their parts, so the tree of one can be exponentially larger than the memory that it takes, and nobody
//! can afford to walk it. Instead each value gets a [`Footprint`] when it is made, computed from those of its direct
//! parts. The limits on nesting and expansion are checked on it, and the searches for aliases, symbols and named types
//! use it to skip what has none.

use crate::support::NESTING_LIMIT;
use crate::values::attributes::{Distinct, ResourceElements};
use crate::values::opaque::Spelling;
use crate::values::payload::Erased;
use crate::values::{Invalid, Part, SymbolRef};

/// A summary of a value together with its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Footprint {
    /// About how many bytes its text has with the aliases expanded, except those of [shared](Self::shared) attributes.
    /// This is what the expansion limit counts.
    pub(crate) size: u32,
    /// The same with every alias expanded.
    pub(crate) spelled_size: u32,
    /// How many levels of parts are nested in it.
    depth: u16,
    /// Whether its text depends on the file around it: aliases, distinct numbers, resources.
    pub(crate) needs_state: bool,
    /// What is somewhere in it, as a set of the bits below.
    contents: u8,
}

/// About how long the name of an alias is.
const ALIAS_BYTES: u32 = 16;

/// The longest text of a shared attribute that is repeated in place of its alias.
const REPEATED_BYTES: u32 = 16 << 10;

/// A reference to a symbol.
const SYMBOLS: u8 = 1;

/// A named type, or a reference to one.
const NAMED_TYPES: u8 = 2;

/// A reference to a named type whose body is not around it.
const UNBOUND_REFERENCES: u8 = 4;

impl Footprint {
    /// The footprint of a small value without parts.
    pub(crate) const LEAF: Self = Self { size: 4, spelled_size: 4, depth: 0, needs_state: false, contents: 0 };

    /// The footprint of a file position, which may be printed through an alias.
    pub(crate) const POSITION: Self = Self { size: 32, spelled_size: 32, depth: 0, needs_state: true, contents: 0 };

    /// The footprint of a value that has these `parts` and `own_size` bytes of text besides. Fails past the nesting
    /// limit.
    pub(crate) fn enclosing(parts: impl FnOnce(&mut dyn FnMut(Part<'_>)), own_size: usize) -> Result<Self, Invalid> {
        let mut whole = Self::LEAF.grown(own_size);
        parts(&mut |part| {
            let part = part.footprint();
            whole = whole.above(part);
            whole.size = whole.size.saturating_add(part.size);
            whole.spelled_size = whole.spelled_size.saturating_add(part.spelled_size);
            whole.needs_state |= part.needs_state;
        });
        whole.within_limit()
    }

    /// The footprint of `payload`. Fails if that passes the nesting limit or breaks its own rules.
    pub(crate) fn of_valid(payload: &dyn Erased) -> Result<Self, Invalid> {
        let mut whole = Self::enclosing(|visit| payload.visit_parts(visit), payload.text_size())?;
        payload.verify()?;
        whole.needs_state |= payload.alias().is_some() || payload.is::<Distinct>() || payload.is::<ResourceElements>();
        if payload.is::<SymbolRef>() {
            whole = whole.naming_symbols();
        }
        Spelling::of(payload).map_or(Ok(whole), |spelling| spelling.extend(whole))
    }

    /// Includes the depth and the contents of `part`, but not its size.
    pub(crate) fn above(self, part: Self) -> Self {
        Self { depth: self.depth.max(part.depth + 1), contents: self.contents | part.contents, ..self }
    }

    pub(crate) fn within_limit(self) -> Result<Self, Invalid> {
        if usize::from(self.depth) > NESTING_LIMIT { Err(Invalid::TooDeep) } else { Ok(self) }
    }

    pub(crate) fn needing_state(self) -> Self {
        Self { needs_state: true, ..self }
    }

    /// Makes it the footprint of a *shared* attribute: one of a dialect that has an alias. A use of it costs only the
    /// name of its alias.
    pub(crate) fn shared(self) -> Self {
        Self { size: self.size.min(ALIAS_BYTES), ..self }
    }

    /// Whether this is a shared attribute that is too long to be spelled out at each use.
    pub(crate) fn is_too_long_to_repeat(self) -> bool {
        self.size <= ALIAS_BYTES && self.spelled_size > REPEATED_BYTES
    }

    pub(crate) fn naming_symbols(self) -> Self {
        Self { contents: self.contents | SYMBOLS, ..self }
    }

    /// Makes it the footprint of a named type or a reference. It `is_closed` if each reference in it is inside the type
    /// it refers to.
    pub(crate) fn named(self, is_closed: bool) -> Self {
        let unbound = if is_closed { 0 } else { UNBOUND_REFERENCES };
        Self { contents: self.contents & !UNBOUND_REFERENCES | unbound | NAMED_TYPES, ..self }
    }

    pub(crate) fn names_symbols(self) -> bool {
        self.contents & SYMBOLS != 0
    }

    pub(crate) fn has_named_types(self) -> bool {
        self.contents & NAMED_TYPES != 0
    }

    /// Whether it contains a reference to a named type without the body of that type around it.
    pub(crate) fn is_open(self) -> bool {
        self.contents & UNBOUND_REFERENCES != 0
    }

    fn grown(self, bytes: usize) -> Self {
        let bytes = bytes.try_into().unwrap_or(u32::MAX);
        Self { size: self.size.saturating_add(bytes), spelled_size: self.spelled_size.saturating_add(bytes), ..self }
    }
}
