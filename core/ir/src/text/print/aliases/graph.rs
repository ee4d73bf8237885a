//! The graph of the values that may need an alias, and the choice of their names.
//!
//! A node is a distinct type, attribute or location, and its children are its parts. The nodes are in the order in
//! which a depth-first search from the candidates first meets them. Each has a *height*, which is greater than that of
//! any alias nested in it. So sorting by height puts each definition before its uses. MLIR breaks ties by putting types
//! first, then by name, and then by the order of first use, and so does this.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{AliasCandidates, Aliases, Definition, Key, MentionedAlias, Placement};
use crate::support::limits::with_stack;
use crate::values::Part;
use crate::values::attributes::{Distinct, Resource, ResourceElements};
use crate::values::opaque::Mention;

struct Node {
    key: Key,
    /// 0 if it neither has nor contains an alias. Otherwise it is greater than the height of each child.
    height: usize,
    placement: Placement,
    /// A range of `AliasGraph::children`.
    children: Range<usize>,
    /// The names by which the text of unknown dialects refers to it.
    mentioned_as: Vec<MentionedAlias>,
}

/// The candidates for aliases and all that is nested in them.
#[derive(Default)]
pub(in crate::text::print) struct AliasGraph {
    /// Whether to define only the aliases that cannot be avoided: mentioned ones, and those of very long attributes.
    is_local: bool,
    nodes: Vec<Node>,
    /// The position of each key in `nodes`.
    positions: FxHashMap<Key, usize>,
    /// The children of all nodes, as positions in `nodes`.
    children: Vec<usize>,
    /// All that is in the `mentioned_as` of some node.
    mentioned: FxHashSet<MentionedAlias>,
    /// The numbers of the distinct attributes that the text of unknown dialects refers to.
    reserved_numbers: FxHashSet<u64>,
}

impl AliasGraph {
    pub(in crate::text::print) fn new(candidates: AliasCandidates, is_local: bool) -> Self {
        let mut graph = Self { is_local, ..Self::default() };
        for candidate in candidates.order {
            graph.visit(candidate.key, candidate.placement, 0);
        }
        graph
    }

    /// Records a use of `key` at this `depth` of the search, and returns the position of its node.
    fn visit(&mut self, key: Key, placement: Placement, depth: usize) -> usize {
        let position = match self.positions.get(&key) {
            Some(&known) => known,
            None => with_stack(depth, || self.add_node(key, placement, depth)),
        };
        if placement == Placement::BeforeOps {
            self.move_before_ops(position);
        }
        position
    }

    /// Visits the value of `alias`, and records that it must be defined under that name.
    fn visit_mentioned(&mut self, alias: MentionedAlias, depth: usize) -> usize {
        let position = self.visit(Key::new(Part::Attribute(&alias.value)), Placement::BeforeOps, depth);
        if self.mentioned.insert(alias.clone()) {
            let node = &mut self.nodes[position];
            node.mentioned_as.push(alias);
            node.height = node.height.max(1);
        }
        position
    }

    /// Adds a node for `key`, and visits its children.
    fn add_node(&mut self, key: Key, placement: Placement, depth: usize) -> usize {
        let position = self.nodes.len();
        let height = if key.stem().is_some() { 1 } else { 0 };
        self.positions.insert(key.clone(), position);
        self.nodes.push(Node { key: key.clone(), height, placement, children: 0..0, mentioned_as: Vec::new() });

        let mut children = Vec::new();
        for mention in key.mentions() {
            if let Mention::Distinct(number) = mention {
                self.reserved_numbers.insert(*number);
            } else if let Some(alias) = MentionedAlias::new(mention) {
                children.push(self.visit_mentioned(alias, depth + 1));
            }
        }
        if let Some(payload) = key.payload() {
            payload.visit_parts(&mut |part| {
                if part.footprint().needs_state {
                    children.push(self.visit(Key::new(part), placement, depth + 1));
                }
            });
        }

        let highest_child = children.iter().map(|&child| self.nodes[child].height).max().unwrap_or(0);
        if highest_child > 0 {
            self.nodes[position].height = highest_child + 1;
        }
        self.nodes[position].children = self.children.len()..self.children.len() + children.len();
        self.children.append(&mut children);
        position
    }

    /// Places a node before the ops, together with all that its definition refers to.
    fn move_before_ops(&mut self, position: usize) {
        let mut pending = SmallVec::<[usize; 4]>::from_elem(position, 1);
        while let Some(position) = pending.pop() {
            let node = &mut self.nodes[position];
            if node.placement == Placement::AfterOps {
                node.placement = Placement::BeforeOps;
                pending.extend_from_slice(&self.children[node.children.clone()]);
            }
        }
    }

    /// The resources that the nodes refer to, in order.
    pub(in crate::text::print) fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.nodes.iter().flat_map(|node| {
            let mentioned = node.key.mentions().iter().filter_map(|mention| match mention {
                Mention::Resource(resource) => Some(resource),
                _ => None,
            });
            let elements = node.key.payload().and_then(|payload| payload.downcast_ref::<ResourceElements>());
            mentioned.chain(elements.map(ResourceElements::resource))
        })
    }

    /// Whether the file has distinct attributes or resource data, which are numbered and listed as they are printed.
    pub(in crate::text::print) fn depends_on_print_order(&self) -> bool {
        self.resources().any(|resource| resource.blob().is_some())
            || self.nodes.iter().any(|node| node.key.payload().is_some_and(|payload| payload.is::<Distinct>()))
    }

    pub(in crate::text::print) fn into_reserved_numbers(self) -> FxHashSet<u64> {
        self.reserved_numbers
    }

    /// The name of the alias of `node` without sigil and number, or `None` if it gets no alias.
    fn stem_of<'n>(&self, node: &'n Node) -> Option<&'n str> {
        if let Some(alias) = node.mentioned_as.first() {
            return Some(alias.name.trim_end_matches(|c: char| c.is_ascii_digit()));
        }
        if self.is_local && !node.key.is_too_long() { None } else { node.key.stem() }
    }

    /// Whether the ops refer to `node` by its alias. An integer that is only defined because it is mentioned is still
    /// spelled out.
    fn is_printed_by_name(&self, node: &Node) -> bool {
        if self.is_local { node.key.is_too_long() } else { node.key.stem().is_some() || node.key.spelling().is_some() }
    }

    /// Orders the aliases and gives each a unique name.
    pub(in crate::text::print) fn assign_names(&self) -> Aliases {
        let mut named: Vec<(&str, &Node)> =
            self.nodes.iter().filter_map(|node| Some((self.stem_of(node)?, node))).collect();
        // The sort is stable, so the order of first use breaks the remaining ties.
        named.sort_by_key(|&(stem, node)| (node.height, !node.key.is_type(), stem));

        let mut aliases = Aliases::default();
        let mut unique_names = UniqueNames::default();
        // Mentioned aliases choose first, so that they keep their names where they can.
        for (_, node) in &named {
            for alias in &node.mentioned_as {
                aliases.mentioned.insert(alias.clone(), unique_names.claim(alias.is_type, &alias.name));
            }
        }
        for (stem, node) in named {
            let is_type = node.key.is_type();
            let mut names: Vec<String> =
                node.mentioned_as.iter().map(|alias| aliases.mentioned[alias].clone()).collect();
            if names.is_empty() {
                names.push(unique_names.claim(is_type, stem));
            }
            // A type may be mentioned as an attribute, with `#`. Such a name cannot stand where a type is expected.
            if self.is_printed_by_name(node)
                && let Some(name) = names.iter().find(|name| name.starts_with('!') == is_type)
            {
                aliases.names.insert(node.key.clone(), name.clone());
            }
            for name in names {
                aliases.definitions.push(Definition { name, value: node.key.clone(), placement: node.placement });
            }
        }
        aliases
    }
}

/// Gives out the names of aliases.
#[derive(Default)]
struct UniqueNames {
    taken: FxHashSet<String>,
    /// For each stem, the first suffix that has not been tried, so that n names with one stem take linear time.
    next_suffix: FxHashMap<String, usize>,
}

impl UniqueNames {
    /// Takes the first of `stem`, `stem1`, `stem2` and so on that is free, and returns it with its sigil.
    fn claim(&mut self, is_type: bool, stem: &str) -> String {
        let stem = format!("{}{stem}", if is_type { '!' } else { '#' });
        let suffix = self.next_suffix.entry(stem.clone()).or_default();
        loop {
            let name = if *suffix == 0 { stem.clone() } else { format!("{stem}{suffix}") };
            *suffix += 1;
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}
