//! The nodes that the writer adds to a module's table.
//!
//! Attributes share their parts, so a small module can stand for a huge tree. Each attribute is therefore exported
//! once, and nodes with equal contents get one id. That makes the time linear in the number of different attributes.

use std::collections::BTreeMap;

use isogloss_ir::{Attribute, Invalid, Op, with_stack};
use rustc_hash::FxHashMap;

use super::debug::DebugExports;
use super::location::LocationExports;
use super::loops::LoopExports;
use super::{DEBUG_VERSION, Exported, Table, constant, tuple};
use crate::attributes::{Metadata, Node};

/// Turns attributes into nodes, which get the ids that the module's own table leaves free.
pub(crate) struct Exporter<'a> {
    table: Table<'a>,
    added: BTreeMap<u32, Node>,
    /// No id below this is free.
    next_id: u32,
    by_contents: FxHashMap<Node, u32>,
    by_attribute: FxHashMap<Attribute, Metadata>,
    depth: usize,
    /// What was left out because LLVM IR has no place for it, with the number of times.
    omissions: BTreeMap<&'static str, usize>,
    pub(super) debug: DebugExports,
    pub(super) locations: LocationExports,
    pub(super) loops: LoopExports,
}

impl<'a> Exporter<'a> {
    pub(crate) fn new(module: Op<'a>) -> Self {
        Self::beside(Table::of(module))
    }

    pub(super) fn beside(table: Table<'a>) -> Self {
        Self {
            table,
            added: BTreeMap::new(),
            next_id: 0,
            by_contents: FxHashMap::default(),
            by_attribute: FxHashMap::default(),
            depth: 0,
            omissions: BTreeMap::new(),
            debug: DebugExports::default(),
            locations: LocationExports::default(),
            loops: LoopExports::default(),
        }
    }

    /// The node with this id, in the module's table or among those added.
    pub(crate) fn get(&self, id: u32) -> Option<&Node> {
        self.table.0.get(&id).copied().or_else(|| self.added.get(&id))
    }

    /// The node that `value` is or refers to.
    pub(super) fn node<'v>(&'v self, value: &'v Metadata) -> Option<&'v Node> {
        if let &Metadata::Id(id) = value { self.get(id) } else { self.table.node(value) }
    }

    /// The ids of the nodes that were added, in order.
    pub(crate) fn added_ids(&self) -> impl Iterator<Item = u32> {
        self.added.keys().copied()
    }

    /// The module flag for the version of debug information that is written, which only warns of a mismatch.
    pub(crate) fn debug_version_flag(&mut self) -> Metadata {
        self.tuple([constant(32, 2), Metadata::String(DEBUG_VERSION.into()), constant(32, 3)])
    }

    /// Each kind of thing that was left out, with the number of times.
    pub(crate) fn omissions(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.omissions.iter().map(|(&what, &count)| (what, count))
    }

    pub(super) fn omit(&mut self, what: &'static str) {
        *self.omissions.entry(what).or_default() += 1;
    }

    /// An id for a node that is [defined](Self::define) later, so that its parts can refer to it.
    pub(crate) fn reserve(&mut self) -> u32 {
        while self.table.0.contains_key(&self.next_id) {
            self.next_id += 1;
        }
        self.next_id += 1;
        self.next_id - 1
    }

    pub(super) fn define(&mut self, id: u32, node: Node) -> Metadata {
        self.added.insert(id, node);
        Metadata::Id(id)
    }

    /// Adds `node`, unless an equal one was added in this way. That holds for a distinct node too, since attributes
    /// with equal contents are one attribute.
    pub(crate) fn intern(&mut self, node: Node) -> Metadata {
        if let Some(&id) = self.by_contents.get(&node) {
            return Metadata::Id(id);
        }
        let id = self.reserve();
        self.by_contents.insert(node.clone(), id);
        self.define(id, node)
    }

    /// Adds a tuple that is not distinct.
    pub(crate) fn tuple(&mut self, elements: impl IntoIterator<Item = Metadata>) -> Metadata {
        self.intern(tuple(elements))
    }

    /// Adds a distinct tuple that holds itself, followed by `rest`.
    pub(super) fn self_referring(&mut self, rest: impl IntoIterator<Item = Metadata>) -> Metadata {
        let id = self.reserve();
        let fields = tuple([Metadata::Id(id)].into_iter().chain(rest)).fields().cloned().collect();
        self.define(id, Node::new(true, None, fields))
    }

    /// What `attribute` has become. The first time, `export` says that.
    pub(super) fn once(
        &mut self,
        attribute: &Attribute,
        export: impl FnOnce(&mut Self) -> Exported + Send,
    ) -> Exported {
        if let Some(known) = self.by_attribute.get(attribute) {
            return Ok(known.clone());
        }
        let exported = self.nested(export)?;
        self.by_attribute.insert(attribute.clone(), exported.clone());
        Ok(exported)
    }

    /// Runs `export` one level deeper in an attribute or location.
    pub(super) fn nested<T: Send>(&mut self, export: impl FnOnce(&mut Self) -> T + Send) -> T {
        self.depth += 1;
        let exported = with_stack(self.depth, || export(self));
        self.depth -= 1;
        exported
    }
}

/// The error for an attribute that stands where only `wanted` can.
pub(super) fn expected(wanted: &str, found: &Attribute) -> Invalid {
    Invalid::rule(format_args!("expected {wanted}, not {found}"))
}
