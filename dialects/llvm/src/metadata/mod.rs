//! Translation between MLIR's attributes and LLVM's nodes of metadata.
//!
//! The [`Exporter`] turns attributes into nodes for the writer. The [`Importer`](import::Importer) does the reverse for
//! the reader, which first puts all nodes into the module's table and then calls [`raise`] to replace what it can.
//! [`debug`], [`location`], [`access`] and [`loops`] each hold both directions for one family of attributes, and
//! [`attachments`] says which property of an op becomes which attachment. [`named`](mod@named) does the same for named
//! metadata, and [`plain`] for the tuples that MLIR has no attribute for.

mod access;
mod attachments;
mod compare;
mod debug;
mod export;
mod expression;
mod import;
mod location;
mod loops;
mod named;
mod plain;
mod raise;
mod records;

use std::sync::LazyLock;

pub(crate) use export::Exporter;
pub(crate) use expression::{expression_node, read_expression};
use isogloss_ir::{Attribute, Identifier, Invalid, Op, Text, Type};
pub(crate) use raise::raise;
use rustc_hash::FxHashMap;

use crate::attributes::{ATTACHMENTS, DEBUG_LOCATION, Field, Metadata, Node, TypedValue};
use crate::ops;

/// The name of the list of a module's compile units.
pub(crate) const COMPILE_UNITS: &str = "llvm.dbg.cu";
/// The key of the module flag without which LLVM ignores debug information.
pub(crate) const DEBUG_VERSION: &str = "Debug Info Version";

// Most instructions get one of these attributes, so their names are interned only once.
pub(crate) static ATTACHMENTS_NAME: LazyLock<Identifier> = LazyLock::new(|| Identifier::new(ATTACHMENTS));
pub(crate) static DEBUG_LOCATION_NAME: LazyLock<Identifier> = LazyLock::new(|| Identifier::new(DEBUG_LOCATION));

/// The outcome of an export. The error says why LLVM IR cannot hold the attribute.
type Exported<T = Metadata> = Result<T, Invalid>;

/// The nodes of a module's `llvm.metadata` ops, by their ids.
#[derive(Clone, Default)]
struct Table<'a>(FxHashMap<u32, &'a Node>);

impl<'a> Table<'a> {
    fn of(module: Op<'a>) -> Self {
        let entries = module.children().filter_map(Op::cast::<ops::MetadataEntry>);
        Self(entries.filter_map(|entry| Some((entry.id().try_into().ok()?, entry.node()))).collect())
    }

    /// The number of its nodes and their fields.
    fn size(&self) -> usize {
        self.0.values().map(|node| 1 + node.fields().len()).sum()
    }

    /// The node that `value` is or refers to.
    fn node<'v>(&self, value: &'v Metadata) -> Option<&'v Node>
    where
        'a: 'v,
    {
        match value {
            Metadata::Id(id) => self.0.get(id).copied(),
            Metadata::Node(node) => node.get(),
            _ => None,
        }
    }

    /// The elements of the tuple that `value` is or refers to.
    fn tuple<'v>(&self, value: &'v Metadata) -> Option<Vec<&'v Metadata>>
    where
        'a: 'v,
    {
        let node = self.node(value).filter(|node| node.kind().is_none())?;
        Some(node.fields().map(Field::value).collect())
    }
}

/// Whether `module` has the flag that says which version of debug information it holds.
pub(crate) fn states_debug_version(module: Op<'_>) -> bool {
    let table = Table::of(module);
    let is_version = |flag: &Field| {
        table.tuple(flag.value()).and_then(|flag| as_string(flag.get(1)?)).is_some_and(|key| key == DEBUG_VERSION)
    };
    let mut lists = module.children().filter_map(Op::cast::<ops::NamedMetadata>);
    named::has_debug_version(module)
        || lists.any(|list| list.key() == "llvm.module.flags" && list.nodes().fields().any(is_version))
}

fn tuple(elements: impl IntoIterator<Item = Metadata>) -> Node {
    Node::tuple(elements.into_iter().map(|element| Field::new(None, element)).collect())
}

fn distinct_tuple(elements: impl IntoIterator<Item = Metadata>) -> Node {
    Node::new(true, None, elements.into_iter().map(|element| Field::new(None, element)).collect())
}

fn named(name: &str, value: Metadata) -> Field {
    Field::new(Some(name.into()), value)
}

fn words(words: impl Into<Text>) -> Metadata {
    Metadata::Words(words.into())
}

fn null() -> Metadata {
    words("null")
}

fn as_words(value: &Metadata) -> Option<&str> {
    if let Metadata::Words(words) = value { words.as_str() } else { None }
}

fn as_string(value: &Metadata) -> Option<&Text> {
    if let Metadata::String(text) = value { Some(text) } else { None }
}

/// A number in a field of debug information.
fn number(value: u64) -> Metadata {
    i64::try_from(value).map_or_else(|_| words(value.to_string()), Metadata::Integer)
}

pub(crate) fn as_number(value: &Metadata) -> Option<u64> {
    match value {
        &Metadata::Integer(number) => number.try_into().ok(),
        _ => as_words(value)?.parse().ok(),
    }
}

/// An integer constant of `width` bits, as an element of a tuple.
pub(crate) fn constant(width: u32, value: i64) -> Metadata {
    let ty = Type::integer(width);
    Metadata::Constant(TypedValue::new(ty, Attribute::integer(ty, value)))
}

fn as_constant(value: &Metadata) -> Option<i64> {
    if let Metadata::Constant(constant) = value { constant.value().as_i64() } else { None }
}

fn is_kind(node: &Node, kind: &str) -> bool {
    node.kind().is_some_and(|own| own.as_str() == kind)
}

pub(crate) fn field_of<'n>(node: &'n Node, name: &str) -> Option<&'n Metadata> {
    node.fields().find(|field| field.name().is_some_and(|own| own.as_str() == name)).map(Field::value)
}

/// A copy of `node` whose field `name` is `value`. A new field comes last.
fn with_field(node: &Node, name: &str, value: Metadata) -> Node {
    let is_other = |field: &&Field| field.name().is_none_or(|own| own.as_str() != name);
    let fields = node.fields().filter(is_other).cloned().chain([named(name, value)]);
    Node::new(node.is_distinct(), node.kind(), fields.collect())
}
