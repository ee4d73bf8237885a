//! Where the ops, regions and names of IR are in its text, for tools such as a language server.
//!
//! The IR keeps neither the names of values nor the ends of ops. So the reader can record, on request, a tree of the
//! ranges of all ops and regions, and the definition of each name. Uses are not recorded. They are found when they are
//! needed, by looking a [`Token`] up in the regions around it.

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use super::tokens::{Token, TokenKind, Tokens};
use crate::ir::{OpId, ValueId};

/// The text of an op or of a region.
#[derive(Clone, Debug)]
struct Node {
    text: Range<usize>,
    parent: Option<usize>,
    /// `None` for a region, and for the definition of an alias.
    op: Option<OpId>,
}

/// Where a `%value` or a `^block` gets its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameDefinition {
    text: Range<usize>,
    /// The region that the name belongs to; `None` at the top of the file.
    region: Option<usize>,
    /// The first of the values that the name stands for, and their number.
    values: Option<(ValueId, u32)>,
}

impl NameDefinition {
    /// The name with its sigil.
    pub fn range(&self) -> Range<usize> {
        self.text.clone()
    }

    /// The values that it stands for. There are none for a block, or if the defining op could not be read.
    pub fn values(&self) -> impl Iterator<Item = ValueId> + use<> {
        let each = |(first, count): (ValueId, u32)| {
            (first.index..first.index + count).map(move |index| ValueId { index, ..first })
        };
        self.values.into_iter().flat_map(each)
    }
}

/// The ranges of the ops of a text, and the definitions of its names.
///
/// ```
/// use isogloss_ir::outline::{TokenKind, Tokens};
/// use isogloss_ir::{Context, ParseOptions, Source};
///
/// let source = Source::new("a.mlir", r#"%x = "t.make"() : () -> i8  "t.use"(%x) : (i8) -> ()"#);
/// let context = Context::new().allow_unregistered(true);
/// let read = ParseOptions::new().outline(true).parse_partly(&context, &source);
///
/// let tokens = Tokens::new(source.bytes(), 0..source.bytes().len());
/// let used = tokens.filter(|token| token.kind() == TokenKind::Value).last().unwrap();
/// assert_eq!(read.outline.names(source.bytes()).definition(used).unwrap().range(), 0..2);
/// let user = read.outline.op_at(used.range().start).unwrap().0;
/// assert_eq!(read.ir.unwrap().op(user).name(), "t.use");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// In the order of their starts.
    nodes: Vec<Node>,
    /// The innermost node that the reader is in.
    open: Option<usize>,
    definitions: Vec<NameDefinition>,
}

impl Outline {
    pub(super) fn enter(&mut self, start: usize) {
        self.nodes.push(Node { text: start..start, parent: self.open, op: None });
        self.open = Some(self.nodes.len() - 1);
    }

    pub(super) fn leave(&mut self, end: usize, op: Option<OpId>) {
        let Some(node) = self.open.map(|open| &mut self.nodes[open]) else { return };
        node.text.end = end;
        node.op = op;
        self.open = node.parent;
    }

    /// Records a name of the region that the reader is directly in.
    pub(super) fn define(&mut self, text: Range<usize>, values: Option<(ValueId, u32)>) {
        self.definitions.push(NameDefinition { text, region: self.open, values });
    }

    /// The indices of the nodes that hold `offset`, from the inside out.
    fn around(&self, offset: usize) -> impl Iterator<Item = usize> {
        let last_before = self.nodes.partition_point(|node| node.text.start <= offset).checked_sub(1);
        let candidates = std::iter::successors(last_before, |&index| self.nodes[index].parent);
        candidates.filter(move |&index| offset < self.nodes[index].text.end)
    }

    /// Each op that is written in the text, with its range from its results to its end, in the order of the text.
    pub fn ops(&self) -> impl Iterator<Item = (OpId, Range<usize>)> {
        self.nodes.iter().filter_map(|node| Some((node.op?, node.text.clone())))
    }

    /// The innermost op whose text holds `offset`, with its range.
    pub fn op_at(&self, offset: usize) -> Option<(OpId, Range<usize>)> {
        self.around(offset).find_map(|index| Some((self.nodes[index].op?, self.nodes[index].text.clone())))
    }

    /// Indexes the names of values and blocks. `text` is all of the source that was read.
    pub fn names<'a>(&'a self, text: &'a [u8]) -> Names<'a> {
        let mut names = Names { outline: self, by_offset: FxHashMap::default(), by_name: FxHashMap::default(), text };
        for definition in &self.definitions {
            names.by_offset.insert(definition.text.start, definition);
            names.by_name.insert((definition.region, &text[definition.range()]), definition);
        }
        names
    }
}

/// Finds the definitions of the `%values` and `^blocks` of an [`Outline`].
#[derive(Debug)]
pub struct Names<'a> {
    outline: &'a Outline,
    text: &'a [u8],
    /// The argument of a function is named outside the region that it belongs to, so its place cannot tell the region.
    by_offset: FxHashMap<usize, &'a NameDefinition>,
    by_name: FxHashMap<(Option<usize>, &'a [u8]), &'a NameDefinition>,
}

impl<'a> Names<'a> {
    /// The definition that `token` is, or refers to.
    pub fn definition(&self, token: Token<'a>) -> Option<&'a NameDefinition> {
        let in_region = |region| self.by_name.get(&(region, token.text));
        let mut regions = self.outline.around(token.offset).map(Some).chain([None]);
        self.by_offset.get(&token.offset).or_else(|| regions.find_map(in_region)).copied()
    }

    /// Whether `definition` cannot be renamed to `name`, because another definition of that name would be in its scope, or
    /// it in that one's.
    pub fn would_clash(&self, definition: &NameDefinition, name: &[u8]) -> bool {
        let holds = |outer: Option<usize>, inner: Option<usize>| {
            let mut around = std::iter::successors(inner, |&index| self.outline.nodes[index].parent);
            // A label is not visible in nested regions.
            outer == inner || (name.starts_with(b"%") && outer.is_none_or(|outer| around.any(|index| index == outer)))
        };
        let mut others =
            self.outline.definitions.iter().filter(|&other| other != definition && self.text[other.range()] == *name);
        others.any(|other| holds(other.region, definition.region) || holds(definition.region, other.region))
    }

    /// The definitions that can be named at `offset`, from the innermost region outwards.
    pub fn visible_at(&self, offset: usize) -> Vec<&'a NameDefinition> {
        let mut visible = Vec::new();
        let regions: FxHashMap<Option<usize>, usize> =
            self.outline.around(offset).map(Some).chain([None]).zip(0..).collect();
        visible.extend(self.outline.definitions.iter().filter(|definition| regions.contains_key(&definition.region)));
        visible.sort_by_key(|definition| regions[&definition.region]);
        visible
    }
}
