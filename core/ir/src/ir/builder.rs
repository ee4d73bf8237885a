//! Making ops at a place.

use std::ops::{Deref, DerefMut};

use super::id::Stamp;
use super::store::{BODY, NONE, Store};
use crate::ir::traits::IsolatedFromAbove;
use crate::ir::{BlockId, Change, EditError, Ir, Mapping, OpId, OpState, RegionId};
use crate::values::{Location, Type};

/// A place for an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InsertPoint {
    /// First in the block.
    Start(BlockId),
    /// Last in the block.
    End(BlockId),
    /// Just before the op, which must be in a block.
    Before(OpId),
    /// Just after the op, which must be in a block.
    After(OpId),
}

/// A place for a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlockPoint {
    /// First in the region.
    Start(RegionId),
    /// Last in the region.
    End(RegionId),
    /// Just before the block.
    Before(BlockId),
    /// Just after the block.
    After(BlockId),
}

/// An [`InsertPoint`] or a [`BlockPoint`], resolved to indices of a store.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) stamp: Stamp,
    /// The block or region.
    pub(super) parent: u32,
    /// The op or block to insert before, or `NONE` to insert at the end.
    pub(super) next: u32,
}

impl Ir {
    /// A builder that inserts at `point`, with the unknown location.
    #[track_caller]
    pub fn builder(&mut self, point: InsertPoint) -> Builder<'_> {
        Builder { point: self.stable_point(point), ir: self, location: Location::UNKNOWN }
    }

    /// A builder that inserts just before `op`, with the location of `op`.
    #[track_caller]
    pub fn builder_before(&mut self, op: OpId) -> Builder<'_> {
        Builder { location: self.op(op).location().clone(), ..self.builder(InsertPoint::Before(op)) }
    }

    /// A builder that appends to the first block of the root, such as the body of a module. Panics if there is none.
    #[track_caller]
    pub fn builder_at_end(&mut self) -> Builder<'_> {
        let body = self.root().regions().find_map(|region| region.entry()).expect("the root op has no block");
        self.builder(InsertPoint::End(body.id()))
    }

    /// Makes an op at `point`.
    ///
    /// # Panics
    /// If an operand or successor was erased, or is in another isolated body than `point`.
    #[track_caller]
    pub fn create_op(&mut self, point: InsertPoint, state: OpState) -> OpId {
        let place = self.op_place(point);
        let op = self.add_op(place.stamp, state);
        self.store_mut(place.stamp).insert_op(op.index, place.parent, place.next);
        op
    }

    /// Makes an op that is in no block. It belongs to the isolated body of its operands, or else stands beside the
    /// root.
    #[track_caller]
    pub fn create_detached_op(&mut self, state: OpState) -> OpId {
        let used = (state.operands.first().map(|value| value.stamp)).or(state.successors.first().map(|to| to.stamp));
        self.add_op(used.unwrap_or(self.root.stamp), state)
    }

    #[track_caller]
    pub(super) fn add_op(&mut self, stamp: Stamp, mut state: OpState) -> OpId {
        self.check_uses(stamp, &state.operands, &state.successors);
        let store = self.store_mut(stamp);
        let index = store.add_op(&mut state);
        self.journal.note(Change::Placed(OpId { stamp, index }));
        OpId { stamp, index }
    }

    /// Makes an empty block at `point`, with arguments of these types at the location of the region's op.
    #[track_caller]
    pub fn create_block(&mut self, point: BlockPoint, arguments: impl IntoIterator<Item = Type>) -> BlockId {
        let owner = self.op(self.owner_at(point));
        let (owner, location) = (owner.id(), owner.location().clone());
        let place = self.block_place(point);
        let store = self.store_mut(place.stamp);
        let index = store.add_block();
        store.insert_block(index, place.parent, place.next);
        for ty in arguments {
            store.add_argument(index, ty, location.clone());
        }
        let block = store.block_id(index);
        self.journal.note(Change::Modified(owner));
        self.journal.note(Change::BlockModified(block));
        block
    }

    #[track_caller]
    pub(super) fn op_place(&self, point: InsertPoint) -> Place {
        let holder = |op: OpId| self.op(op).block().expect("nothing can be placed beside a detached op");
        let (block, next) = match point {
            InsertPoint::Start(block) => (self.block(block), self.block(block).data().ops.first),
            InsertPoint::End(block) => (self.block(block), NONE),
            InsertPoint::Before(op) => (holder(op), op.index),
            InsertPoint::After(op) => (holder(op), self.op(op).data().links.next),
        };
        Place { stamp: block.id().stamp, parent: block.index, next }
    }

    /// The same place as `Before` or `End`. Ops that are inserted there one after another keep their order, whereas at
    /// `Start` or `After` they would be reversed.
    #[track_caller]
    pub(super) fn stable_point(&self, point: InsertPoint) -> InsertPoint {
        match self.op_place(point) {
            Place { stamp, parent, next: NONE } => InsertPoint::End(BlockId { stamp, index: parent }),
            Place { stamp, next, .. } => InsertPoint::Before(OpId { stamp, index: next }),
        }
    }

    /// The op whose region holds `point`.
    #[track_caller]
    pub(super) fn owner_at(&self, point: BlockPoint) -> OpId {
        match point {
            BlockPoint::Start(region) | BlockPoint::End(region) => self.region(region).parent().id(),
            BlockPoint::Before(block) | BlockPoint::After(block) => {
                self.block(block).parent().expect("nothing can be placed beside a detached block").id()
            }
        }
    }

    /// Finds `point`, and gives a region of an isolated op its store if it has none yet.
    #[track_caller]
    pub(super) fn block_place(&mut self, point: BlockPoint) -> Place {
        let region = match point {
            BlockPoint::Start(region) | BlockPoint::End(region) => region,
            BlockPoint::Before(block) | BlockPoint::After(block) => {
                let links = self.block(block).data().links;
                let next = if point == BlockPoint::Before(block) { block.index } else { links.next };
                return Place { stamp: block.stamp, parent: links.parent, next };
            }
        };
        let view = self.region(region);
        if view.data().body.is_none() && view.parent().has_trait::<IsolatedFromAbove>() {
            let body = Store::new(Stamp::fresh());
            let stamp = body.stamp;
            self.stores.insert(stamp, body);
            self.attach_body(region, stamp);
        }
        let view = self.region(region);
        let (store, blocks) = view.contents();
        let parent = if view.data().body.is_some() { BODY } else { region.index };
        Place {
            stamp: store.data.stamp,
            parent,
            next: if point == BlockPoint::End(region) { NONE } else { blocks.first },
        }
    }

    /// Makes the store `body` hold the blocks of `region`.
    pub(super) fn attach_body(&mut self, region: RegionId, body: Stamp) {
        self.store_mut(body).owner = Some(region);
        self.store_mut(region.stamp).regions[region.index as usize].body = Some(body);
    }
}

/// Makes ops one after another at an insertion point, all with one location. It derefs to its [`Ir`].
///
/// Each declared op has a `build` function that takes one.
///
/// ```
/// use isogloss_ir::builtin::Module;
/// use isogloss_ir::{BlockPoint, Context, InsertPoint, Ir, Location};
///
/// let mut ir = Ir::new(&Context::new());
/// let mut builder = ir.builder_at_end();
/// let module = Module::build(builder.at(Location::file("main.src", 3, 1)));
/// let region = builder.op(module).region(0).id();
/// let body = builder.create_block(BlockPoint::End(region), []);
/// let inner = Module::build(builder.move_to(InsertPoint::End(body)));
///
/// assert_eq!(ir.op(inner).parent(), Some(ir.op(module)));
/// assert_eq!(ir.op(inner).location().position().unwrap().line(), 3);
/// ```
#[derive(Debug)]
pub struct Builder<'a> {
    ir: &'a mut Ir,
    point: InsertPoint,
    location: Location,
}

impl Builder<'_> {
    /// Makes an op at the insertion point. See [`Ir::create_op`].
    #[track_caller]
    pub fn insert(&mut self, mut state: OpState) -> OpId {
        if state.location.is_unknown() {
            state.location = self.location.clone();
        }
        self.ir.create_op(self.point, state)
    }

    /// Where the next op goes.
    pub fn point(&self) -> InsertPoint {
        self.point
    }

    /// Moves the insertion point.
    #[track_caller]
    pub fn move_to(&mut self, point: InsertPoint) -> &mut Self {
        self.point = self.ir.stable_point(point);
        self
    }

    /// The block of the insertion point.
    pub fn current_block(&self) -> BlockId {
        let place = self.ir.op_place(self.point);
        BlockId { stamp: place.stamp, index: place.parent }
    }

    /// The location of the next op.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Sets the location of the ops that follow.
    pub fn at(&mut self, location: Location) -> &mut Self {
        self.location = location;
        self
    }

    /// Appends a block with arguments of these types to `region`. The insertion point stays where it is.
    #[track_caller]
    pub fn add_block(&mut self, region: RegionId, arguments: &[Type]) -> BlockId {
        self.ir.create_block(BlockPoint::End(region), arguments.iter().copied())
    }

    // The next three repeat methods of `Ir`. A call that goes through `DerefMut` borrows the builder before its
    // arguments are evaluated, so `b.clone_op(op, b.point(), ..)` would not compile.

    /// See [`Ir::create_block`].
    #[track_caller]
    pub fn create_block(&mut self, point: BlockPoint, arguments: impl IntoIterator<Item = Type>) -> BlockId {
        self.ir.create_block(point, arguments)
    }

    /// See [`Ir::clone_op`].
    #[track_caller]
    pub fn clone_op(&mut self, op: OpId, point: InsertPoint, mapping: &mut Mapping) -> Result<OpId, EditError> {
        self.ir.clone_op(op, point, mapping)
    }

    /// See [`Ir::clone_blocks`].
    #[track_caller]
    pub fn clone_blocks(
        &mut self,
        region: RegionId,
        point: BlockPoint,
        mapping: &mut Mapping,
    ) -> Result<Vec<BlockId>, EditError> {
        self.ir.clone_blocks(region, point, mapping)
    }

    /// A second builder with the same location, for a detour to `point`.
    #[track_caller]
    pub fn fork(&mut self, point: InsertPoint) -> Builder<'_> {
        Builder { location: self.location.clone(), ..self.ir.builder(point) }
    }
}

impl Deref for Builder<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}
