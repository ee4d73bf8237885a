//! What variables hold within blocks, while the accesses of each block are given in order.

use isogloss_ir::BlockId;
use rustc_hash::FxHashMap;

use super::Variable;

#[derive(Clone, Copy)]
struct Current<T> {
    value: T,
    /// If not, `value` stands for what the block starts with.
    is_written: bool,
}

/// What each variable holds so far in each block.
pub(crate) struct CurrentValues<T> {
    values: FxHashMap<(Variable, BlockId), Current<T>>,
    /// The keys that were written, oldest first, so that no result depends on the order of the hash table.
    written: Vec<(Variable, BlockId)>,
}

impl<T: Copy> CurrentValues<T> {
    pub(crate) fn new() -> Self {
        Self { values: FxHashMap::default(), written: Vec::new() }
    }

    /// `None` if `block` has not accessed `variable` yet.
    pub(crate) fn get(&self, variable: Variable, block: BlockId) -> Option<T> {
        Some(self.values.get(&(variable, block))?.value)
    }

    /// Lets `value` stand for what `variable` holds at the start of `block`, which has not accessed it yet.
    pub(crate) fn start_with(&mut self, variable: Variable, block: BlockId, value: T) {
        self.values.insert((variable, block), Current { value, is_written: false });
    }

    pub(crate) fn write(&mut self, variable: Variable, block: BlockId, value: T) {
        let old = self.values.insert((variable, block), Current { value, is_written: true });
        if !old.is_some_and(|old| old.is_written) {
            self.written.push((variable, block));
        }
    }

    /// The last write of each variable in each block.
    pub(crate) fn writes(&self) -> impl Iterator<Item = (Variable, BlockId, T)> {
        self.written.iter().map(|&(variable, block)| (variable, block, self.values[&(variable, block)].value))
    }
}
