//! Finding the types, attributes and locations that print through an alias, and naming and ordering them as MLIR does.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Printer;
use crate::support::limits::with_stack;
use crate::values::attributes::{Distinct, Resource, ResourceElements};
use crate::values::opaque::{Mention, Spelling};
use crate::values::payload::Erased;
use crate::values::{Attribute, Location, Part, Type};

/// A [`Part`] that is owned, and the same for a location whether or not it is wrapped in an attribute.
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
            Part::Attribute(attribute) => (attribute.as_type().map(Self::Type))
                .or_else(|| attribute.get().cloned().map(Self::Location))
                .unwrap_or_else(|| Self::Attribute(attribute.clone())),
        }
    }

    fn payload(&self) -> Option<&dyn Erased> {
        match self {
            Self::Type(ty) => Some(ty.payload()),
            Self::Attribute(attribute) => attribute.payload(),
            Self::Location(location) => Some(location),
        }
    }

    fn stem(&self) -> Option<&str> {
        self.payload()?.alias()
    }

    /// Whether it keeps its alias even in a local scope, since its text could be exponential in that of the file.
    fn is_too_long(&self) -> bool {
        self.stem().is_some() && matches!(self, Self::Attribute(it) if it.footprint().is_too_long_to_repeat())
    }

    fn spelling(&self) -> Option<&Spelling> {
        Spelling::of(self.payload()?)
    }
}

/// A name by which the body of an unknown type or attribute refers to a value, and which must therefore be defined.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Mentioned {
    is_type: bool,
    name: Box<str>,
    value: Attribute,
}

impl Mentioned {
    fn new(mention: &Mention) -> Option<Self> {
        let Mention::Alias { name, is_type, value, .. } = mention else { return None };
        Some(Self { is_type: *is_type, name: name.clone(), value: value.clone() })
    }
}

struct Node {
    key: Key,
    /// 0 unless it has or holds an alias; otherwise more than that of any of its children.
    depth: usize,
    /// Whether its alias may be defined after the ops, as that of an op's location may.
    is_deferred: bool,
    children: Range<usize>,
    mentions: Vec<Mentioned>,
}

/// What the ops hold that may need an alias, in order, each with whether that alias could follow the ops.
#[derive(Default)]
pub(super) struct Sightings {
    order: Vec<(Key, bool)>,
    seen: FxHashSet<(Key, bool)>,
}

impl Sightings {
    #[inline]
    pub(super) fn visit(&mut self, part: Part<'_>, is_deferred: bool) {
        if part.footprint().needs_state {
            self.note((Key::new(part), is_deferred));
        }
    }

    fn note(&mut self, sighting: (Key, bool)) {
        if !self.seen.contains(&sighting) {
            self.seen.insert(sighting.clone());
            self.order.push(sighting);
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        later.order.into_iter().for_each(|sighting| self.note(sighting));
    }
}

/// The sightings and all that is nested in them, in the order in which it is met.
#[derive(Default)]
pub(super) struct Collector {
    /// Whether only the aliases that unknown bodies mention are wanted.
    is_local: bool,
    positions: FxHashMap<Key, usize>,
    nodes: Vec<Node>,
    children: Vec<usize>,
    mentioned: FxHashSet<Mentioned>,
    distinct_numbers: FxHashSet<u64>,
}

impl Collector {
    pub(super) fn new(sightings: Sightings, is_local: bool) -> Self {
        let mut collector = Self { is_local, ..Self::default() };
        sightings.order.into_iter().for_each(|(key, is_deferred)| _ = collector.visit_key(key, None, is_deferred, 0));
        collector
    }

    fn visit_key(&mut self, key: Key, mentioned: Option<Mentioned>, is_deferred: bool, level: usize) -> usize {
        let position = match self.positions.get(&key) {
            Some(&known) => known,
            None => with_stack(level, || self.add(key, is_deferred, level)),
        };
        if !is_deferred {
            self.bring_forward(position);
        }
        let node = &mut self.nodes[position];
        if let Some(mentioned) = mentioned.filter(|mentioned| self.mentioned.insert(mentioned.clone())) {
            node.mentions.push(mentioned);
            node.depth = node.depth.max(1);
        }
        position
    }

    fn add(&mut self, key: Key, is_deferred: bool, level: usize) -> usize {
        let position = self.nodes.len();
        let depth = usize::from(key.stem().is_some());
        self.positions.insert(key.clone(), position);
        self.nodes.push(Node { key: key.clone(), depth, is_deferred, children: 0..0, mentions: Vec::new() });
        let mut children = Vec::new();
        for mention in key.spelling().iter().flat_map(|spelling| &spelling.mentions) {
            if let Mention::Distinct(number) = mention {
                self.distinct_numbers.insert(*number);
            } else if let Some(mentioned) = Mentioned::new(mention) {
                let value = Key::new(Part::Attribute(&mentioned.value));
                children.push(self.visit_key(value, Some(mentioned), false, level + 1));
            }
        }
        if let Some(payload) = key.payload() {
            payload.visit_parts(&mut |part| {
                if part.footprint().needs_state {
                    children.push(self.visit_key(Key::new(part), None, is_deferred, level + 1));
                }
            });
        }
        if let Some(deepest @ 1..) = children.iter().map(|&child| self.nodes[child].depth).max() {
            self.nodes[position].depth = deepest + 1;
        }
        self.nodes[position].children = self.children.len()..self.children.len() + children.len();
        self.children.append(&mut children);
        position
    }

    fn bring_forward(&mut self, position: usize) {
        let mut pending = smallvec::SmallVec::<[usize; 4]>::from_elem(position, 1);
        while let Some(position) = pending.pop() {
            if std::mem::take(&mut self.nodes[position].is_deferred) {
                pending.extend_from_slice(&self.children[self.nodes[position].children.clone()]);
            }
        }
    }

    /// The resources that it met.
    pub(super) fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.nodes.iter().flat_map(|Node { key, .. }| {
            let mentions = key.spelling().into_iter().flat_map(|spelling| &spelling.mentions);
            let mentioned =
                mentions.filter_map(|it| if let Mention::Resource(resource) = it { Some(resource) } else { None });
            mentioned.chain(key.payload().and_then(|payload| payload.downcast_ref()).map(ResourceElements::resource))
        })
    }

    /// Whether it met something that is numbered or listed in the order of printing.
    pub(super) fn needs_order(&self) -> bool {
        self.resources().any(|resource| resource.blob().is_some())
            || self.nodes.iter().any(|node| node.key.payload().is_some_and(|payload| payload.is::<Distinct>()))
    }

    /// Gives each alias its name. Those that are mentioned keep theirs where they can.
    pub(super) fn finish(self) -> (Aliases, FxHashSet<u64>) {
        let stem_of = |node: &Node| match node.mentions.first() {
            Some(mentioned) => Some(mentioned.name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned()),
            None => node.key.stem().filter(|_| !self.is_local || node.key.is_too_long()).map(str::to_owned),
        };
        let mut named: Vec<(String, &Node)> =
            self.nodes.iter().filter_map(|node| Some((stem_of(node)?, node))).collect();
        let rank = |node: &Node| (node.depth, !matches!(node.key, Key::Type(_)));
        named.sort_by(|(a_stem, a), (b_stem, b)| rank(a).cmp(&rank(b)).then_with(|| a_stem.cmp(b_stem)));

        let mut aliases = Aliases::default();
        let mut namer = Namer::default();
        for mentioned in named.iter().flat_map(|(_, node)| &node.mentions) {
            aliases.mentioned.insert(mentioned.clone(), namer.claim(mentioned.is_type, &mentioned.name));
        }
        for (stem, node) in named {
            let is_type = matches!(node.key, Key::Type(_));
            let mut names: Vec<String> = node.mentions.iter().map(|known| aliases.mentioned[known].clone()).collect();
            if names.is_empty() {
                names.push(namer.claim(is_type, &stem));
            }
            let has_name = node.key.stem().is_some() || node.key.spelling().is_some();
            let is_used_by_name = if self.is_local { node.key.is_too_long() } else { has_name };
            if let Some(name) = names.iter().find(|name| is_used_by_name && name.starts_with('!') == is_type) {
                aliases.names.insert(node.key.clone(), name.clone());
            }
            aliases.definitions.extend(names.into_iter().map(|name| (name, node.key.clone(), node.is_deferred)));
        }
        (aliases, self.distinct_numbers)
    }
}

#[derive(Default)]
struct Namer {
    taken: FxHashSet<String>,
    tried: FxHashMap<String, usize>,
}

impl Namer {
    /// The first of `stem`, `stem1`, `stem2` that is free, with its sigil.
    fn claim(&mut self, is_type: bool, stem: &str) -> String {
        let stem = format!("{}{stem}", if is_type { '!' } else { '#' });
        let tried = self.tried.entry(stem.clone()).or_default();
        loop {
            let name = if *tried == 0 { stem.clone() } else { format!("{stem}{tried}") };
            *tried += 1;
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// The aliases of one file. Names include their sigil.
#[derive(Default)]
pub(super) struct Aliases {
    names: FxHashMap<Key, String>,
    mentioned: FxHashMap<Mentioned, String>,
    /// Each name with its value and whether it follows the ops.
    definitions: Vec<(String, Key, bool)>,
}

impl Printer<'_> {
    /// Prints the alias of `part` if it has one. While aliases are collected, it only notes `part`.
    pub(super) fn print_by_alias(&mut self, part: Part<'_>) -> bool {
        if let Some(sightings) = &mut self.sightings {
            sightings.visit(part, false);
            return true;
        }
        let names = &self.file.aliases.names;
        let name = if names.is_empty() { None } else { names.get(&Key::new(part)) };
        name.map(|name| self.text(name)).is_some()
    }

    /// Prints the name, without its sigil, of an alias in an unknown body: `spelled`, unless another value took that.
    pub(crate) fn mentioned_alias(&mut self, mention: &Mention, spelled: &str) {
        let name = Mentioned::new(mention).and_then(|mentioned| self.file.aliases.mentioned.get(&mentioned));
        self.text(name.map_or(spelled, |name| &name[1..]));
    }

    /// Prints the definitions that go before the ops, or those that go after them.
    pub(super) fn alias_definitions(&mut self, deferred: bool) {
        for (name, key, _) in self.file.aliases.definitions.iter().filter(|definition| definition.2 == deferred) {
            self.text(name).text(" = ");
            match (key.payload(), key) {
                (Some(payload), _) => self.payload(payload),
                (None, Key::Attribute(scalar)) => _ = self.print(scalar),
                (None, _) => unreachable!("types and locations have payloads"),
            }
            self.end_line();
        }
    }
}
