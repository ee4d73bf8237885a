//! Putting variables into SSA form, with block arguments where their definitions meet.
//!
//! [`SsaBuilder`] is for a front end that is making blocks, and [`SsaUpdater`] for a pass that gives a value more
//! definitions. Both add an argument only where it is used and can get two different values, also in irreducible
//! control flow. Both take any number of variables at once, which is much faster than one at a time.
//!
//! [`Coalescer`] and [`sequence_copies`] go the other way, from values to variables.

mod builder;
mod coalesce;
mod copies;
pub(crate) mod current;
pub(crate) mod joins;
mod materialize;
mod updater;

pub use builder::SsaBuilder;
pub use coalesce::{Coalescer, Coalescing};
pub use copies::sequence_copies;
use isogloss_ir::{BlockId, OpId};
pub use updater::SsaUpdater;

/// A variable of an [`SsaBuilder`] or a [`Coalescing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(usize);

impl Variable {
    /// How many variables were declared before it.
    pub fn index(self) -> usize {
        self.0
    }
}

/// Why variables could not be put into SSA form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SsaError {
    /// Some path from the entry reaches a read with no write on the way.
    #[error("variable #{} may be read in {block:?} before it is written", variable.0)]
    #[non_exhaustive]
    Undefined {
        /// What is read. For an [`SsaUpdater`], its index counts the originals in the order that they were first given.
        variable: Variable,
        /// Where it is read.
        block: BlockId,
    },
    /// A successor of this op needs an argument, but the op has no operands for it.
    #[error("{0:?} cannot pass a value to its successor")]
    CannotPass(OpId),
    /// This op branches to the entry block, which can take no more arguments.
    #[error("{0:?} branches to the entry block")]
    BranchToEntry(OpId),
    /// The joins are more than [`SsaBuilder::with_limit`] allows.
    #[error("the joins of the variables go past the limit")]
    Limit,
}
