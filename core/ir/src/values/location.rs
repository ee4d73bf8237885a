//! Where IR came from.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::Printer;
use crate::support::Identifier;
use crate::values::footprint::Footprint;
use crate::values::payload::hash_of;
use crate::values::{AttrDef, Attribute, Invalid, NewParts, Part, Payload, Replacer, Text};

/// A line and column of a file, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FilePosition {
    file: Identifier,
    line: u32,
    column: u32,
}

impl FilePosition {
    /// The position at `line` and `column` of `file`.
    pub fn new(file: impl Into<Identifier>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
    }

    /// The file's name.
    pub fn file(self) -> Identifier {
        self.file
    }

    /// The line.
    pub fn line(self) -> u32 {
        self.line
    }

    /// The column, in bytes.
    pub fn column(self) -> u32 {
        self.column
    }
}

impl fmt::Display for FilePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The origin of an op or block argument. The default is the unknown location.
///
/// ```
/// use isogloss_ir::Location;
///
/// let inlined = Location::call_site(Location::file("lib.src", 2, 5), Location::file("main.src", 7, 1))?;
/// assert_eq!(inlined.position().unwrap().to_string(), "lib.src:2:5");
/// assert!(Location::default().is_unknown());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Location(Repr);

/// A file position, which nearly every op has, is stored inline. Everything else is behind a reference count.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Point(FilePosition),
    /// `None` is the unknown location; sharing a variant keeps a location at two words.
    Other(Option<Arc<Node>>),
}

#[derive(PartialEq, Eq)]
struct Node {
    hash: u64,
    footprint: Footprint,
    composite: Composite,
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Composite {
    Range { start: FilePosition, end: FilePosition },
    Named { name: Text, child: Location },
    CallSite { callee: Location, caller: Location },
    Fused { parts: Box<[Location]>, metadata: Option<Attribute> },
}

/// A [`Location`] taken apart.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LocationKind<'a> {
    /// `unknown`
    Unknown,
    /// `"file":1:2`
    File(FilePosition),
    /// `"file":1:2 to 3:4`
    Range {
        /// The first position.
        start: FilePosition,
        /// The last position.
        end: FilePosition,
    },
    /// `"name"(child)`
    Named {
        /// The name.
        name: &'a Text,
        /// What is named; unknown if nothing.
        child: &'a Location,
    },
    /// `callsite(callee at caller)`
    CallSite {
        /// The place in the inlined function.
        callee: &'a Location,
        /// The call.
        caller: &'a Location,
    },
    /// `fused<metadata>[parts]`, whose parts [`Location::fused_parts`] gives.
    Fused {
        /// Why they were merged.
        metadata: Option<&'a Attribute>,
    },
}

impl Default for Location {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl From<FilePosition> for Location {
    fn from(position: FilePosition) -> Self {
        Self(Repr::Point(position))
    }
}

impl Location {
    /// The location that says nothing.
    pub const UNKNOWN: Self = Self(Repr::Other(None));

    /// A line and column of a file.
    #[inline]
    pub fn file(file: impl Into<Identifier>, line: u32, column: u32) -> Self {
        FilePosition::new(file, line, column).into()
    }

    /// The text from `start` to another position in the same file.
    pub fn range(start: FilePosition, end_line: u32, end_column: u32) -> Self {
        let end = FilePosition { line: end_line, column: end_column, ..start };
        if start == end {
            return start.into();
        }
        Self::composite(Composite::Range { start, end }).expect("a range nests nothing")
    }

    /// A name for `child`. Fails past the nesting limit.
    pub fn named(name: impl Into<Text>, child: Location) -> Result<Self, Invalid> {
        Self::composite(Composite::Named { name: name.into(), child })
    }

    /// A place in a function, as reached from a call. Fails past the nesting limit.
    pub fn call_site(callee: Location, caller: Location) -> Result<Self, Invalid> {
        Self::composite(Composite::CallSite { callee, caller })
    }

    /// Several locations as one, without repeats or unknown ones. Fails past the nesting limit.
    pub fn fused(locations: impl IntoIterator<Item = Location>, metadata: Option<Attribute>) -> Result<Self, Invalid> {
        let mut parts = Vec::new();
        let mut seen = FxHashSet::default();
        let mut add = |part: &Location| {
            if seen.insert(part.clone()) {
                parts.push(part.clone());
            }
        };
        for location in locations {
            match location.kind() {
                // A fused location with the same metadata is flattened into this one.
                LocationKind::Fused { metadata: inner } if inner == metadata.as_ref() => {
                    location.fused_parts().for_each(&mut add);
                }
                LocationKind::Unknown => {}
                _ => add(&location),
            }
        }
        if parts.is_empty() {
            parts.push(Self::UNKNOWN);
        }
        match (parts.as_slice(), metadata) {
            ([only], None) => Ok(only.clone()),
            (_, metadata) => Self::composite(Composite::Fused { parts: parts.into(), metadata }),
        }
    }

    /// The same kind of location, with each location and attribute directly inside replaced.
    pub fn replace_parts(&self, replacer: &mut dyn Replacer) -> Result<Self, Invalid> {
        let Repr::Other(Some(node)) = &self.0 else { return Ok(self.clone()) };
        let Some(mut new) = NewParts::collect(|visit| node.composite.visit_parts(visit), replacer)? else {
            return Ok(self.clone());
        };
        let mut replaced = |location: &Location| {
            let mut copy = location.clone();
            new.location(&mut copy);
            copy
        };
        match &node.composite {
            Composite::Range { .. } => Ok(self.clone()),
            Composite::Named { name, child } => Self::named(name, replaced(child)),
            Composite::CallSite { callee, caller } => Self::call_site(replaced(callee), replaced(caller)),
            Composite::Fused { parts, metadata } => {
                let parts: Vec<Location> = parts.iter().map(replaced).collect();
                let mut metadata = metadata.clone();
                if let Some(metadata) = &mut metadata {
                    new.attribute(metadata);
                }
                Self::fused(parts, metadata)
            }
        }
    }

    fn composite(composite: Composite) -> Result<Self, Invalid> {
        let footprint = Footprint::enclosing(|visit| composite.visit_parts(visit), composite.own_size())?;
        let node = Node { hash: hash_of(&composite), footprint: footprint.needing_state(), composite };
        Ok(Self(Repr::Other(Some(Arc::new(node)))))
    }

    /// Whether it is the unknown location.
    pub fn is_unknown(&self) -> bool {
        matches!(self.0, Repr::Other(None))
    }

    /// What it is made of.
    pub fn kind(&self) -> LocationKind<'_> {
        match &self.0 {
            Repr::Point(position) => LocationKind::File(*position),
            Repr::Other(None) => LocationKind::Unknown,
            Repr::Other(Some(node)) => match &node.composite {
                &Composite::Range { start, end } => LocationKind::Range { start, end },
                Composite::Named { name, child } => LocationKind::Named { name, child },
                Composite::CallSite { callee, caller } => LocationKind::CallSite { callee, caller },
                Composite::Fused { metadata, .. } => LocationKind::Fused { metadata: metadata.as_ref() },
            },
        }
    }

    /// The locations that were merged into it; none unless it is [fused](LocationKind::Fused).
    pub fn fused_parts(&self) -> impl ExactSizeIterator<Item = &Self> + DoubleEndedIterator + Clone {
        match &self.0 {
            Repr::Other(Some(node)) if let Composite::Fused { parts, .. } = &node.composite => parts.iter(),
            _ => [].iter(),
        }
    }

    /// The first file position in it: where a diagnostic points.
    pub fn position(&self) -> Option<FilePosition> {
        let mut pending = vec![self];
        while let Some(location) = pending.pop() {
            match location.kind() {
                LocationKind::File(start) | LocationKind::Range { start, .. } => return Some(start),
                LocationKind::Named { child, .. } => pending.push(child),
                LocationKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocationKind::Fused { .. } => pending.extend(location.fused_parts().rev()),
                LocationKind::Unknown => {}
            }
        }
        None
    }

    pub(crate) fn footprint(&self) -> Footprint {
        match &self.0 {
            Repr::Other(Some(node)) => node.footprint,
            _ => Footprint::POSITION,
        }
    }

    /// Prints what stands inside `loc(...)`.
    pub(crate) fn print_contents(&self, p: &mut Printer<'_>) {
        let print_position = |p: &mut Printer<'_>, position: FilePosition| {
            p.string(position.file.as_str()).text(":").print(position.line).text(":").print(position.column);
        };
        match self.kind() {
            LocationKind::Unknown => _ = p.text("unknown"),
            LocationKind::File(position) => print_position(p, position),
            LocationKind::Range { start, end } => {
                print_position(p, start);
                p.text(" to ");
                if end.line != start.line {
                    p.print(end.line);
                }
                p.text(":").print(end.column);
            }
            LocationKind::Named { name, child } => {
                p.string(name);
                if !child.is_unknown() {
                    p.text("(").nested_location(child).text(")");
                }
            }
            LocationKind::CallSite { callee, caller } => {
                p.text("callsite(").nested_location(callee).text(" at ").nested_location(caller).text(")");
            }
            LocationKind::Fused { metadata } => {
                p.text("fused");
                if let Some(metadata) = metadata {
                    p.text("<").print(metadata).text(">");
                }
                p.text("[").list_with(self.fused_parts(), |p, part| p.nested_location(part)).text("]");
            }
        }
    }
}

impl Composite {
    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        match self {
            Self::Range { .. } => {}
            Self::Named { child, .. } if child.is_unknown() => {}
            Self::Named { child, .. } => visit(Part::Location(child)),
            Self::CallSite { callee, caller } => [callee, caller].into_iter().map(Part::Location).for_each(visit),
            Self::Fused { parts, metadata } => {
                metadata.iter().map(Part::Attribute).chain(parts.iter().map(Part::Location)).for_each(visit);
            }
        }
    }

    fn own_size(&self) -> usize {
        if let Self::Named { name, .. } = self { name.len() } else { 0 }
    }
}

impl Payload for Location {
    fn print(&self, p: &mut Printer<'_>) {
        p.text("loc(");
        self.print_contents(p);
        p.text(")");
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        if let Repr::Other(Some(node)) = &self.0 {
            node.composite.visit_parts(visit);
        }
    }

    fn alias(&self) -> Option<&str> {
        Some("loc")
    }
}

impl AttrDef for Location {}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::render(|p| Payload::print(self, p)))
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
