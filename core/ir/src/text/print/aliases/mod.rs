//! Aliases, such as `#map` and `#loc1`: which types, attributes and locations get one, and in which order they are
//! defined.
//!
//! MLIR numbers aliases in the order in which their values are printed, and only an op's print hook knows that order.
//! So the work has three steps:
//!
//! 1. A dry run of the printer records the [`AliasCandidates`]: each value that it is asked to print and that has or
//!    contains something with an alias. A flag in each value's footprint tells that without a walk.
//! 2. The [`AliasGraph`] adds all that is nested in the candidates. It visits each distinct value once, so its cost is
//!    linear even where the expanded text would be exponential.
//! 3. The graph sorts the values so that each alias is defined before its use, and gives out the names. The result is
//!    [`Aliases`].
//!
//! The text of a type or attribute of an unknown dialect may *mention* aliases of the source file. Since that text
//! cannot be understood, those aliases must be defined again, under the same names where possible.

mod graph;

pub(super) use graph::AliasGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Printer;
use crate::values::opaque::{Mention, Spelling};
use crate::values::payload::Erased;
use crate::values::{Attribute, Location, Part, Type};

/// A value that may get an alias. Unlike a [`Part`], it is owned, and a type or location has the same key whether or
/// not it is wrapped in an attribute.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Type(Type),
    Attribute(Attribute),
    Location(Location),
}

impl Key {
    fn new(part: Part<'_>) -> Self {
        match part {
            Part::Symbol(symbol) => Self::Attribute(symbol.clone().into()),
            Part::Type(ty) => Self::Type(ty),
            Part::Location(location) => Self::Location(location.clone()),
            Part::Attribute(attribute) => {
                if let Some(ty) = attribute.as_type() {
                    Self::Type(ty)
                } else if let Some(location) = attribute.get::<Location>() {
                    Self::Location(location.clone())
                } else {
                    Self::Attribute(attribute.clone())
                }
            }
        }
    }

    fn is_type(&self) -> bool {
        matches!(self, Self::Type(_))
    }

    /// `None` for an attribute that is stored inline, such as an integer.
    fn payload(&self) -> Option<&dyn Erased> {
        match self {
            Self::Type(ty) => Some(ty.payload()),
            Self::Attribute(attribute) => attribute.payload(),
            Self::Location(location) => Some(location),
        }
    }

    /// The name that it asks for, without sigil and number: `map` for `#map2`.
    fn stem(&self) -> Option<&str> {
        self.payload()?.alias()
    }

    /// Whether it keeps its alias even in a local scope, since its text could be exponential in that of the file.
    fn is_too_long(&self) -> bool {
        self.stem().is_some() && matches!(self, Self::Attribute(it) if it.footprint().is_too_long_to_repeat())
    }

    /// Its text, if it belongs to an unknown dialect.
    fn spelling(&self) -> Option<&Spelling> {
        Spelling::of(self.payload()?)
    }

    /// What its text refers to, if it belongs to an unknown dialect.
    fn mentions(&self) -> &[Mention] {
        self.spelling().map_or(&[], |spelling| &spelling.mentions)
    }
}

/// An alias that the text of an unknown dialect mentions.
#[derive(Clone, PartialEq, Eq, Hash)]
struct MentionedAlias {
    /// Whether its sigil is `!` and not `#`.
    is_type: bool,
    /// Its name in the source, without the sigil.
    name: Box<str>,
    value: Attribute,
}

impl MentionedAlias {
    fn new(mention: &Mention) -> Option<Self> {
        let Mention::Alias { name, is_type, value, .. } = mention else { return None };
        Some(Self { is_type: *is_type, name: name.clone(), value: value.clone() })
    }
}

/// Where in the file an alias is defined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Placement {
    BeforeOps,
    /// Only for what nothing but the locations of ops refers to, since those may use an alias before its definition.
    AfterOps,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Candidate {
    key: Key,
    /// The latest place at which this use allows the definition.
    placement: Placement,
}

/// The values that the ops refer to directly and that may need aliases, in the order of their first use.
#[derive(Default)]
pub(super) struct AliasCandidates {
    order: Vec<Candidate>,
    seen: FxHashSet<Candidate>,
}

impl AliasCandidates {
    /// Records a use of `part`, unless neither it nor anything in it can have an alias.
    #[inline]
    pub(super) fn visit(&mut self, part: Part<'_>, placement: Placement) {
        if part.footprint().needs_state {
            self.insert(Candidate { key: Key::new(part), placement });
        }
    }

    fn insert(&mut self, candidate: Candidate) {
        if !self.seen.contains(&candidate) {
            self.seen.insert(candidate.clone());
            self.order.push(candidate);
        }
    }

    /// Adds the candidates of the text that follows.
    pub(super) fn append(&mut self, later: Self) {
        for candidate in later.order {
            self.insert(candidate);
        }
    }
}

/// The aliases of one file. Names include their sigil.
#[derive(Default)]
pub(super) struct Aliases {
    /// The name to print in place of each value.
    names: FxHashMap<Key, String>,
    /// The name that each mentioned alias has in this file.
    mentioned: FxHashMap<MentionedAlias, String>,
    /// In the order in which they are printed.
    definitions: Vec<Definition>,
}

/// A line `name = value`.
struct Definition {
    name: String,
    value: Key,
    placement: Placement,
}

impl Printer<'_> {
    /// Prints the alias of `part` if it has one, and returns whether that dealt with it. The dry run only records
    /// `part`.
    pub(super) fn print_by_alias(&mut self, part: Part<'_>) -> bool {
        if let Some(candidates) = &mut self.alias_candidates {
            candidates.visit(part, Placement::BeforeOps);
            return true;
        }
        let names = &self.file.aliases.names;
        if names.is_empty() {
            return false;
        }
        let Some(name) = names.get(&Key::new(part)) else { return false };
        self.text(name);
        true
    }

    /// Prints the name of a mentioned alias, without its sigil. That is `spelled`, unless another value has taken that
    /// name.
    pub(crate) fn mentioned_alias(&mut self, mention: &Mention, spelled: &str) {
        let name = MentionedAlias::new(mention).and_then(|alias| self.file.aliases.mentioned.get(&alias));
        self.text(name.map_or(spelled, |name| &name[1..]));
    }

    /// Prints the definitions that have this `placement`.
    pub(super) fn alias_definitions(&mut self, placement: Placement) {
        for definition in &self.file.aliases.definitions {
            if definition.placement != placement {
                continue;
            }
            self.text(&definition.name).text(" = ");
            // The payload is printed directly, because printing the value would only give its alias again.
            match (definition.value.payload(), &definition.value) {
                (Some(payload), _) => self.payload(payload),
                (None, Key::Attribute(scalar)) => _ = self.print(scalar),
                (None, _) => unreachable!("types and locations have payloads"),
            }
            self.end_line();
        }
    }
}
