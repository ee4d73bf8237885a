//! The record of edits. Every edit goes through the [`Ir`], so none can be missed.

use crate::ir::{BlockId, Ir, OpId, ValueId};

/// One effect of an edit. What it names may have been erased since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The op was made, or put in another place.
    Placed(OpId),
    /// The op's name, operands, successors, attributes, location, result types or lists of blocks changed.
    Modified(OpId),
    /// The operand at this position has another value or type. It comes beside `Modified`, and only for an op that
    /// [is wide](crate::Op::is_wide), so that nobody has to search all of its operands.
    OperandSet(OpId, usize),
    /// The op was erased or detached, with all that is nested in it.
    Removed(OpId),
    /// The value lost a use.
    UseDropped(ValueId),
    /// The block was made or moved, or its arguments changed, or it lost an op or an incoming edge.
    BlockModified(BlockId),
}

#[derive(Clone, Default)]
pub(super) struct Journal {
    revision: u64,
    /// `None` unless somebody has asked to record the changes.
    changes: Option<Vec<Change>>,
}

impl Journal {
    #[inline]
    pub(super) fn note(&mut self, change: Change) {
        self.revision += 1;
        if let Some(changes) = &mut self.changes {
            changes.push(change);
        }
    }
}

/// A state of the journal, to [rewind](Journal::rewind) to.
pub(super) struct Mark {
    revision: u64,
    change_count: usize,
}

impl Journal {
    pub(super) fn mark(&self) -> Mark {
        Mark { revision: self.revision, change_count: self.changes.as_ref().map_or(0, Vec::len) }
    }

    /// Forgets the edits since `mark`, which the caller has undone.
    pub(super) fn rewind(&mut self, mark: Mark) {
        self.revision = mark.revision;
        if let Some(changes) = &mut self.changes {
            changes.truncate(mark.change_count);
        }
    }
}

impl Ir {
    /// A number that grows with each edit.
    pub fn revision(&self) -> u64 {
        self.journal.revision
    }

    /// Starts or stops keeping a list of changes, and returns whether one was being kept.
    pub fn record_changes(&mut self, record: bool) -> bool {
        let kept = self.journal.changes.take();
        let was_recording = kept.is_some();
        self.journal.changes = record.then(|| kept.unwrap_or_default());
        was_recording
    }

    /// Takes the changes recorded since the last call, oldest first.
    pub fn drain_changes(&mut self) -> impl Iterator<Item = Change> {
        self.journal.changes.iter_mut().flat_map(|changes| changes.drain(..))
    }
}
