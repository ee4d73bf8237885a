//! Regions that an op's custom form implies and does not spell out.

use super::{Parsed, Parser};
use crate::ir::state::Contents;
use crate::ir::store::{Ends, NONE, Store};
use crate::ir::{OpState, RegionDraft, ValueId};
use crate::support::NESTING_LIMIT;
use crate::values::{FilePosition, Invalid, Type};

/// The block of a region that [`Parser::implied_region`] makes. All in it is located at the op that is being read.
pub struct ImpliedBlock<'p> {
    store: &'p mut Store,
    block: u32,
    location: FilePosition,
}

impl std::fmt::Debug for ImpliedBlock<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ImpliedBlock").finish_non_exhaustive()
    }
}

impl ImpliedBlock<'_> {
    /// Adds an argument.
    pub fn add_argument(&mut self, ty: Type) -> ValueId {
        let value = self.store.add_argument(self.block, ty, self.location.into());
        self.store.value_id(value)
    }

    /// Appends an op, and returns its first result if it has any.
    pub fn append(&mut self, mut state: OpState) -> Option<ValueId> {
        state.location = self.location.into();
        let op = self.store.add_op(&mut state);
        self.store.insert_op(op, self.block, NONE);
        let results = self.store.op(op).results;
        (results.len > 0).then(|| self.store.value_id(results.start))
    }
}

impl Parser<'_> {
    /// Makes a region of one block without reading anything, for a custom form that implies its region. `fill` adds the
    /// arguments and ops. If it gives a reason why it cannot, that is an error at the op.
    ///
    /// The op must not be isolated from above.
    pub fn implied_region(
        &mut self,
        fill: impl FnOnce(&mut ImpliedBlock<'_>) -> Result<(), String>,
    ) -> Parsed<RegionDraft> {
        if self.region_depth > NESTING_LIMIT {
            return Err(self.op_error(Invalid::TooDeep));
        }
        let mut blocks = Ends::default();
        let block = self.store.add_block();
        self.store.append_block(&mut blocks, block);
        match fill(&mut ImpliedBlock { store: &mut self.store, block, location: self.current.location }) {
            Ok(()) => Ok(RegionDraft(Contents::Blocks(blocks))),
            Err(why) => Err(self.op_error(format_args!("'{}' op {why}", self.current.name))),
        }
    }
}
