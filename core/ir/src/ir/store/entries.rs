//! The entries of a store's tables. Each `u32` in them is an index into a table of the same store, or `NONE`.

use smallvec::SmallVec;

use super::{Ends, Links, NONE, Span};
use crate::OpName;
use crate::ir::id::Stamp;
use crate::values::{Dictionary, Location, Type};

/// Set in [`ValueData::owner`] if the value is a block argument.
pub(super) const ARGUMENT_BIT: u32 = 1 << 31;

#[derive(Clone)]
pub(crate) struct OpData {
    pub(crate) name: OpName,
    pub(crate) location: Location,
    pub(crate) links: Links,
    /// Slots of `Store::operands`.
    pub(crate) operands: Span,
    /// Entries of `Store::values`.
    pub(crate) results: Span,
    /// Entries of `Store::properties`.
    pub(crate) properties: Span,
    /// An entry of `Store::extras`, or `NONE` if the op needs none.
    pub(crate) extra: u32,
}

/// The parts that most ops do not have. They are in a table of their own, to keep [`OpData`] small.
#[derive(Clone, Default)]
pub(crate) struct Extra {
    /// The discardable attributes.
    pub(crate) attributes: Dictionary,
    /// Slots of `Store::successors`.
    pub(crate) successors: Span,
    /// Entries of `Store::regions`.
    pub(crate) regions: Span,
}

#[derive(Clone)]
pub(crate) struct BlockData {
    pub(crate) links: Links,
    pub(crate) ops: Ends,
    /// The first slot of `Store::successors` that leads here.
    pub(crate) first_use: u32,
    /// Entries of `Store::values`. They need not be consecutive, since arguments can be added later.
    pub(crate) arguments: SmallVec<[u32; 4]>,
}

#[derive(Clone)]
pub(crate) struct RegionData {
    /// The op that has this region. It is `NONE` in the entry at [`BODY`](super::BODY), whose op is in another store.
    pub(crate) op: u32,
    /// The blocks, unless they are in the store `body`.
    pub(crate) blocks: Ends,
    /// For a region of an isolated op, the store that holds its blocks. It is `None` until the region gets a first
    /// block.
    pub(crate) body: Option<Stamp>,
}

impl RegionData {
    /// The entry at [`BODY`](super::BODY) of an empty store.
    pub(super) const BODY: Self = Self { op: NONE, blocks: Ends { first: NONE, last: NONE }, body: None };
}

#[derive(Clone)]
pub(crate) struct ValueData {
    pub(crate) ty: Type,
    /// An [`Owner`], packed into 32 bits with [`ARGUMENT_BIT`].
    pub(super) owner: u32,
    /// The first slot of `Store::operands` that uses this value.
    pub(crate) first_use: u32,
}

/// What defines a value.
pub(crate) enum Owner {
    /// The op that has it as a result.
    Op(u32),
    /// An entry of `Store::arguments`.
    Argument(u32),
}

/// What a block argument has in addition to its [`ValueData`].
#[derive(Clone)]
pub(crate) struct ArgumentData {
    /// `ERASED` for an erased argument, and `NONE` for a *placeholder*: a value whose definition is not in this store.
    pub(crate) block: u32,
    pub(crate) position: u32,
    pub(crate) location: Location,
}

impl ValueData {
    #[inline]
    pub(crate) fn owner(&self) -> Owner {
        if self.owner & ARGUMENT_BIT == 0 { Owner::Op(self.owner) } else { Owner::Argument(self.owner ^ ARGUMENT_BIT) }
    }
}
