//! Building the stores of an IR directly, for the reader of bytecode.
//!
//! The edits of [`Ir`] check their arguments, look up a store for each id and write the journal. A reader that has checked its
//! input needs none of that. It names ops, blocks and values by their indices in the store, and fills stores on several threads.

use super::id::Stamp;
use super::properties::{PropertyList, StoredProperty};
use super::state::Contents;
use super::store::{BODY, ERASED, NONE, Store};
use crate::ir::{Block, Ir, Op, OpState, RegionDraft, Value};
use crate::values::{Dictionary, Location, Type};
use crate::{Context, OpName};

/// Names an isolated body before it is built.
#[derive(Clone, Copy, Debug)]
pub struct BodyId(Stamp);

impl BodyId {
    /// A name that no body has had.
    pub fn fresh() -> Self {
        Self(Stamp::fresh())
    }
}

/// A finished isolated body.
pub struct Body(Box<Store>);

/// The name, the properties and the discardable attributes of an op. Many ops share them.
#[derive(Clone)]
pub struct Header {
    name: OpName,
    properties: PropertyList,
    attributes: Dictionary,
}

impl Header {
    /// The name.
    pub fn name(&self) -> OpName {
        self.name
    }
}

impl From<OpState> for Header {
    fn from(state: OpState) -> Self {
        Self { name: state.name, properties: state.properties, attributes: state.attributes }
    }
}

/// The [`Header`] of an existing op, as a key of a hash table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct HeaderKey<'a> {
    name: OpName,
    properties: &'a [StoredProperty],
    attributes: &'a Dictionary,
}

impl<'a> HeaderKey<'a> {
    /// That of `op`.
    #[inline]
    pub fn of(op: Op<'a>) -> Self {
        Self { name: op.name(), properties: op.stored_properties(), attributes: op.discardable_attributes() }
    }
}

/// An op, block or value, which has a small number that is unique among those of its kind in its isolated body.
pub trait Indexed: Copy {
    /// The number.
    fn store_index(self) -> usize;
}

macro_rules! indexed {
    ($($view:ident),*) => {$(
        impl Indexed for $view<'_> {
            #[inline]
            fn store_index(self) -> usize {
                self.index as usize
            }
        }
    )*};
}

indexed!(Op, Block, Value);

/// Builds one isolated body after another.
pub struct BodyBuilder {
    store: Box<Store>,
    /// The next op. It keeps the capacity of its lists.
    state: OpState,
    placeholder: Option<u32>,
}

impl BodyBuilder {
    /// The region that the body is.
    pub const OUTER_REGION: u32 = BODY;

    /// A builder of an empty body.
    pub fn new() -> Self {
        Self { store: Store::new(Stamp::fresh()), state: OpState::new(OpName::unread()), placeholder: None }
    }

    /// Appends an empty block to `region`. Blocks are numbered in the order in which they are added.
    pub fn add_block(&mut self, region: u32) -> u32 {
        let block = self.store.add_block();
        self.store.insert_block(block, region, NONE);
        block
    }

    /// Appends an argument to `block`, and returns its value.
    pub fn add_argument(&mut self, block: u32, ty: Type, location: Location) -> u32 {
        self.store.add_argument(block, ty, location)
    }

    /// A value to use in place of one that is not defined yet. No use of it may be left at the end.
    pub fn placeholder(&mut self) -> u32 {
        *self.placeholder.get_or_insert_with(|| self.store.add_argument(NONE, Type::none(), Location::UNKNOWN))
    }

    /// Gives the next op a result.
    #[inline]
    pub fn push_result(&mut self, ty: Type) {
        self.state.results.push(ty);
    }

    /// Gives the next op an operand, and returns the number of that use.
    #[inline]
    pub fn push_operand(&mut self, value: u32) -> u32 {
        self.state.operands.push(self.store.value_id(value));
        (self.store.operands.0.len() + self.state.operands.len() - 1) as u32
    }

    /// Gives the next op a successor.
    pub fn push_successor(&mut self, block: u32) {
        self.state.successors.push(self.store.block_id(block));
    }

    /// Gives the next op a region, which is either an isolated body or empty.
    pub fn push_region(&mut self, body: Option<BodyId>) {
        self.state.regions.push(body.map_or_else(RegionDraft::default, |body| RegionDraft(Contents::Body(body.0))));
    }

    /// Appends the next op to `block`, and returns it.
    #[inline]
    pub fn add_op(&mut self, block: u32, header: &Header, location: Location) -> u32 {
        self.state.name = header.name;
        self.state.location = location;
        for property in &header.properties {
            self.state.properties.push(property.clone());
        }
        if !header.attributes.is_empty() {
            self.state.attributes = header.attributes.clone();
        }
        let op = self.store.add_op(&mut self.state);
        self.store.insert_op(op, block, NONE);
        self.state.operands.clear();
        self.state.results.clear();
        self.state.successors.clear();
        op
    }

    /// The values that are the results of `op`.
    #[inline]
    pub fn results(&self, op: u32) -> std::ops::Range<u32> {
        self.store.op(op).results.range()
    }

    /// The regions of `op`.
    pub fn regions(&self, op: u32) -> std::ops::Range<u32> {
        self.store.extra(op).regions.range()
    }

    /// Makes a use one of `value`, and the first in its list.
    pub fn set_use(&mut self, operand: u32, value: u32) {
        self.store.operands.retarget(&mut self.store.values, operand, value);
    }

    /// The uses of `value`, in the order of its list.
    pub fn uses(&self, value: u32) -> impl Iterator<Item = u32> {
        self.store.operands.list(self.store.value(value).first_use)
    }

    /// Takes what was built as the body `id`, and starts an empty one.
    pub fn finish(&mut self, id: BodyId) -> Body {
        if let Some(placeholder) = self.placeholder.take() {
            self.store.argument_mut(placeholder).block = ERASED;
        }
        self.store.stamp = id.0;
        Body(self.store.take_compacted())
    }
}

/// The IR whose root is the first op of `top`, which holds no other at its top level. `bodies` are all that it refers to.
pub fn assemble(context: &Context, mut top: Body, bodies: Vec<Body>) -> Ir {
    top.0.detach_op(0);
    top.0.summary = None;
    let root = top.0.op_id(0);
    Ir::assemble(context, root, bodies.into_iter().chain([top]).map(|body| body.0))
}

impl Default for BodyBuilder {
    fn default() -> Self {
        Self::new()
    }
}
