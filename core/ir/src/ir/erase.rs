//! Erasing ops and blocks, with all that is nested in them.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::id::Stamp;
use super::store::{ERASED, Ends, Extra, NONE, Store};
use crate::ir::{Block, BlockId, Change, EditError, Ir, Op, OpId, Region};
use crate::values::Location;

/// What goes in one erasure. It lists what is in one store; the bodies of isolated ops go whole.
#[derive(Default)]
pub(super) struct Doomed {
    ops: SmallVec<[OpId; 4]>,
    blocks: SmallVec<[BlockId; 2]>,
    /// How many of the first ops and blocks are the outermost.
    outermost: (usize, usize),
}

impl Doomed {
    fn add_block(&mut self, block: Block<'_>) {
        self.blocks.push(block.id());
        self.ops.extend(block.ops().map(Op::id));
    }

    /// Adds what is nested in the ops so far, and checks that no op that stays uses any of it. The results of the
    /// first `exempt` ops are about to be replaced, so their uses do not count.
    fn close(mut self, ir: &Ir, exempt: usize) -> Result<Self, EditError> {
        let mut done = 0;
        while let Some(&op) = self.ops.get(done) {
            let inline = ir.op(op).regions().filter(|region| region.data().body.is_none());
            inline.flat_map(Region::blocks).for_each(|block| self.add_block(block));
            done += 1;
        }
        let blocks = self.blocks.iter().map(|&block| ir.block(block));
        let results = self.ops[exempt..].iter().flat_map(|&op| ir.op(op).results());
        let values = results.chain(blocks.clone().flat_map(Block::arguments));
        let mut users = values.flat_map(|value| value.users()).chain(blocks.flat_map(Block::incoming).map(|e| e.op()));
        let mut going: Option<FxHashSet<OpId>> = None;
        match users.find(|user| !going.get_or_insert_with(|| self.ops.iter().copied().collect()).contains(&user.id())) {
            Some(user) => Err(EditError::StillUsed(user.id())),
            None => {
                drop(users);
                Ok(self)
            }
        }
    }
}

impl Ir {
    /// Erases `op` and all that is nested in it. Fails if an op outside it uses any of that.
    #[track_caller]
    pub fn erase_op(&mut self, op: OpId) -> Result<(), EditError> {
        self.erase_ops(&[op])
    }

    /// Erases `ops` together, so they may use each other. Fails if any other op uses one.
    #[track_caller]
    pub fn erase_ops(&mut self, ops: &[OpId]) -> Result<(), EditError> {
        if ops.contains(&self.root) {
            return Err(EditError::Root);
        }
        let doomed = Doomed { ops: ops.into(), outermost: (ops.len(), 0), ..Doomed::default() }.close(self, 0)?;
        self.bury(doomed);
        Ok(())
    }

    /// Erases `blocks` together with their ops. Fails if an op outside them uses any of that.
    #[track_caller]
    pub fn erase_blocks(&mut self, blocks: &[BlockId]) -> Result<(), EditError> {
        let mut doomed = Doomed { outermost: (0, blocks.len()), ..Doomed::default() };
        blocks.iter().for_each(|&block| doomed.add_block(self.block(block)));
        let doomed = doomed.close(self, 0)?;
        self.bury(doomed);
        Ok(())
    }

    pub(super) fn doomed_with_op(&self, op: OpId, results_count: bool) -> Result<Doomed, EditError> {
        if op == self.root {
            return Err(EditError::Root);
        }
        Doomed { ops: [op][..].into(), outermost: (1, 0), ..Doomed::default() }.close(self, usize::from(!results_count))
    }

    pub(super) fn bury(&mut self, doomed: Doomed) {
        for &op in &doomed.ops[..doomed.outermost.0] {
            match self.op(op).block() {
                Some(_) => self.detach_op(op),
                None => self.journal.note(Change::Removed(op)),
            }
        }
        for &block in &doomed.blocks[..doomed.outermost.1] {
            if let Some(owner) = self.block(block).parent() {
                self.journal.note(Change::Modified(owner.id()));
            }
            self.store_mut(block.stamp).detach_block(block.index);
        }
        let mut bodies = Vec::new();
        for &op in &doomed.ops {
            self.drop_operands(op);
            self.drop_successors(op);
            self.store_mut(op.stamp).bury_op(op.index, &mut bodies);
        }
        for &block in &doomed.blocks {
            let store = self.store_mut(block.stamp);
            let data = &mut store.blocks[block.index as usize];
            (data.links.parent, data.ops) = (ERASED, Ends::default());
            for argument in std::mem::take(&mut data.arguments) {
                store.argument_mut(argument).block = ERASED;
            }
        }
        while let Some(body) = bodies.pop() {
            if let Some(store) = self.stores.remove(&body) {
                bodies.extend(store.bodies());
            }
        }
    }
}

impl Store {
    /// Marks `op` erased, frees what it shares, and adds its bodies to `bodies`.
    fn bury_op(&mut self, op: u32, bodies: &mut Vec<Stamp>) {
        if self.op(op).properties.len > 0 {
            self.edit_properties(op, |stored| stored.clear());
        }
        if self.op(op).extra != NONE {
            let Extra { regions, .. } = std::mem::take(self.extra_mut(op));
            bodies.extend(regions.range().filter_map(|region| self.regions[region as usize].body.take()));
        }
        let data = &mut self.ops[op as usize];
        (data.links.parent, data.location) = (ERASED, Location::UNKNOWN);
    }
}
