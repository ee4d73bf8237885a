//! Changing, moving and splitting blocks.

use super::store::{ERASED, NONE};
use crate::ir::traits::IsolatedFromAbove;
use crate::ir::{Block, BlockId, BlockPoint, Change, Definition, EditError, Ir, OpId, RegionId, Value, ValueId};
use crate::values::{Location, Type};

impl Ir {
    /// Appends an argument to `block`. Branches to it are left as they are.
    #[track_caller]
    pub fn add_argument(&mut self, block: BlockId, ty: Type, location: Location) -> ValueId {
        self.block(block); // Panics if `block` is stale.
        let index = self.store_mut(block.stamp).add_argument(block.index, ty, location);
        self.journal.note(Change::BlockModified(block));
        ValueId { stamp: block.stamp, index }
    }

    /// Gives `block` a new argument at `position`. Panics if `position` is greater than the number of its arguments.
    #[track_caller]
    pub fn insert_argument(&mut self, block: BlockId, position: usize, ty: Type, location: Location) -> ValueId {
        let count = self.block(block).arguments().len();
        assert!(position <= count, "there is no position {position} among {count} arguments");
        let value = self.add_argument(block, ty, location);
        let store = self.store_mut(block.stamp);
        store.blocks[block.index as usize].arguments[position..].rotate_right(1);
        store.renumber_arguments(block.index);
        value
    }

    /// Erases the arguments of `block` that `choose` picks, which must be unused. Branches to it are left as they are.
    #[track_caller]
    pub fn erase_arguments(
        &mut self,
        block: BlockId,
        mut choose: impl FnMut(Value<'_>) -> bool,
    ) -> Result<(), EditError> {
        let (chosen, kept): (Vec<_>, Vec<_>) = self.block(block).arguments().partition(|&argument| choose(argument));
        if let Some(user) = chosen.iter().find_map(|argument| argument.users().next()) {
            return Err(EditError::StillUsed(user.id()));
        }
        let chosen: Vec<u32> = chosen.iter().map(|argument| argument.index).collect();
        let kept = kept.iter().map(|argument| argument.index).collect();
        if !chosen.is_empty() {
            let store = self.store_mut(block.stamp);
            for argument in chosen {
                store.argument_mut(argument).block = ERASED;
            }
            store.blocks[block.index as usize].arguments = kept;
            store.renumber_arguments(block.index);
            self.journal.note(Change::BlockModified(block));
        }
        Ok(())
    }

    /// Sets the location of a block argument. Panics if `argument` is a result.
    #[track_caller]
    pub fn set_argument_location(&mut self, argument: ValueId, location: Location) {
        if let Definition::Argument(block, _) = self.value(argument).definition() {
            self.journal.note(Change::BlockModified(block.id()));
        }
        self.store_mut(argument.stamp).argument_mut(argument.index).location = location;
    }

    /// Moves `op` and the ops after it into a new block that follows theirs, and returns that block.
    #[track_caller]
    pub fn split_block(&mut self, op: OpId) -> BlockId {
        let block = self.op(op).block().expect("a detached op has no block to split").id();
        let tail = self.create_block(BlockPoint::After(block), []);
        self.splice_ops(block, op.index, tail.index, NONE);
        tail
    }

    /// Makes every edge to `old` lead to `new`.
    #[track_caller]
    pub fn replace_all_edges(&mut self, old: BlockId, new: BlockId) {
        let edges: Vec<_> = self.block(old).incoming().map(|edge| (edge.op().id(), edge.position())).collect();
        for (op, position) in edges {
            self.set_successor(op, position, new);
        }
    }

    /// Whether `inner` is `block` or is nested in it.
    pub(super) fn encloses(&self, block: BlockId, inner: Option<Block<'_>>) -> bool {
        std::iter::successors(inner, |inner| inner.parent()?.block()).any(|outer| outer.id() == block)
    }

    /// Moves `block` to `point`, in the same isolated body.
    #[track_caller]
    pub fn move_block(&mut self, block: BlockId, point: BlockPoint) -> Result<(), EditError> {
        let owner = self.owner_at(point);
        let old_owner = self.block(block).parent().map(|op| op.id());
        if self.encloses(block, self.op(owner).block()) {
            return Err(EditError::IntoItself);
        }
        let place = self.block_place(point);
        if place.stamp != block.stamp {
            return Err(EditError::CrossesIsolation);
        }
        if place.next != block.index {
            let store = self.store_mut(block.stamp);
            store.detach_block(block.index);
            store.insert_block(block.index, place.parent, place.next);
            if let Some(old_owner) = old_owner {
                self.journal.note(Change::Modified(old_owner));
            }
            self.journal.note(Change::Modified(owner));
            self.journal.note(Change::BlockModified(block));
        }
        Ok(())
    }

    /// Moves all blocks of `region` to `point`, in order and with all ids intact.
    ///
    /// Both must be in one isolated body; or else both must be regions of isolated ops, and that of `point` empty,
    /// which is how a function's body passes to another function op.
    #[track_caller]
    pub fn move_blocks(&mut self, region: RegionId, point: BlockPoint) -> Result<(), EditError> {
        let (source, owner) = (self.region(region), self.op(self.owner_at(point)));
        let target = match point {
            BlockPoint::Start(target) | BlockPoint::End(target) => Some(self.region(target)),
            BlockPoint::Before(block) | BlockPoint::After(block) => self.block(block).region(),
        };
        let is_around =
            self.enclosing_bodies(owner.id().stamp).any(|body| body == source || source.contains(body.parent()));
        if target == Some(source) || source.contains(owner) || is_around {
            return Err(EditError::IntoItself);
        }
        let blocks: Vec<BlockId> = source.blocks().map(Block::id).collect();
        let changed = [source.parent().id(), owner.id()];
        match (source.data().body, target.filter(|target| target.is_empty())) {
            _ if blocks.is_empty() => return Ok(()),
            (Some(body), Some(target)) if owner.has_trait::<IsolatedFromAbove>() => {
                // A whole body passes from one isolated op to another: only the link to its store changes.
                let empty_body = target.data().body;
                let target = target.id();
                self.store_mut(region.stamp).regions[region.index as usize].body = None;
                self.attach_body(target, body);
                // An empty body may still hold detached ops, so it goes to the source region instead of being freed.
                if let Some(empty_body) = empty_body {
                    self.attach_body(region, empty_body);
                }
            }
            _ => {
                let place = self.block_place(point);
                if place.stamp != blocks[0].stamp {
                    return Err(EditError::CrossesIsolation);
                }
                let store = self.store_mut(place.stamp);
                for block in &blocks {
                    store.detach_block(block.index);
                    store.insert_block(block.index, place.parent, place.next);
                }
            }
        }
        for op in changed {
            self.journal.note(Change::Modified(op));
        }
        for block in blocks {
            self.journal.note(Change::BlockModified(block));
        }
        Ok(())
    }
}
