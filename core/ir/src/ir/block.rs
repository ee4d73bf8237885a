//! Reading a block.

use super::store::{BODY, BlockData, optional};
use super::value::ValueSource;
use super::{ListIter, StoreView};
use crate::ir::traits::Terminator;
use crate::ir::{Op, Region, Value, Values};

/// A borrowed view of a block: arguments, then a list of ops.
///
/// ```
/// use isogloss_ir::{Context, Ir};
///
/// let text = r#"
///     "t.function"() ({
///       "t.branch"()[^then, ^end] : () -> ()
///     ^then:
///       "t.branch"()[^end] : () -> ()
///     ^end:
///       "t.return"() : () -> ()
///     }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let entry = ir.root().children().next().unwrap().region(0).entry().unwrap();
/// let end = entry.terminator().unwrap().successor(1);
/// assert_eq!(end.predecessors().count(), 2);
/// assert!(end.ops().map(|op| op.name()).eq(["t.return"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub(crate) store: StoreView<'a>,
    pub(crate) index: u32,
}

impl<'a> Block<'a> {
    #[inline]
    pub(crate) fn data(self) -> &'a BlockData {
        self.store.data.block(self.index)
    }

    /// The values that it takes.
    #[inline]
    pub fn arguments(self) -> Values<'a> {
        Values::new(self.store, ValueSource::Arguments(self.index), 0..self.data().arguments.len() as u32)
    }

    /// The argument at `position`. Panics if there is none.
    #[track_caller]
    pub fn argument(self, position: usize) -> Value<'a> {
        self.store.value(self.data().arguments[position])
    }

    /// Its ops, in order.
    #[inline]
    pub fn ops(self) -> impl DoubleEndedIterator<Item = Op<'a>> + Clone {
        ListIter { ends: self.data().ops, links: move |op| self.store.data.op(op).links }
            .map(move |op| self.store.op(op))
    }

    /// Its first op.
    #[inline]
    pub fn first_op(self) -> Option<Op<'a>> {
        optional(self.data().ops.first).map(|op| self.store.op(op))
    }

    /// Its last op.
    #[inline]
    pub fn last_op(self) -> Option<Op<'a>> {
        optional(self.data().ops.last).map(|op| self.store.op(op))
    }

    /// Its last op, if that is a terminator or, being unregistered, may be one.
    pub fn terminator(self) -> Option<Op<'a>> {
        self.last_op().filter(|op| op.might_have_trait::<Terminator>())
    }

    /// Whether it has no ops.
    pub fn is_empty(self) -> bool {
        self.first_op().is_none()
    }

    /// The region that holds it, unless it is detached.
    #[inline]
    pub fn region(self) -> Option<Region<'a>> {
        match optional(self.data().links.parent)? {
            // The region of an isolated body is recorded in the store of its op.
            BODY => self.store.data.owner.map(|owner| self.store.ir.region(owner)),
            index => Some(Region { store: self.store, index }),
        }
    }

    /// The op that holds its region.
    pub fn parent(self) -> Option<Op<'a>> {
        self.region().map(Region::parent)
    }

    /// Whether it is the first block of a region.
    pub fn is_entry(self) -> bool {
        optional(self.data().links.parent).is_some() && self.previous().is_none()
    }

    /// Whether `other` is a block of the same region.
    #[inline]
    pub fn is_beside(self, other: Block<'a>) -> bool {
        let region = optional(self.data().links.parent);
        std::ptr::eq(self.store.data, other.store.data) && region == Some(other.data().links.parent)
    }

    /// The block after it in its region.
    pub fn next(self) -> Option<Block<'a>> {
        optional(self.data().links.next).map(|block| self.store.block(block))
    }

    /// The block before it in its region.
    pub fn previous(self) -> Option<Block<'a>> {
        optional(self.data().links.prev).map(|block| self.store.block(block))
    }

    /// The blocks that its last op can branch to, once for each edge.
    pub fn successors(self) -> impl ExactSizeIterator<Item = Block<'a>> + DoubleEndedIterator + Clone {
        let slots = self.last_op().map_or(0..0, |op| op.extra().successors.range());
        slots.map(move |slot| self.store.block(self.store.data.successors.get(slot).target))
    }

    /// The edges that lead to it, newest first.
    pub fn incoming(self) -> impl Iterator<Item = Edge<'a>> + Clone {
        self.store.data.successors.list(self.data().first_use).map(move |slot| {
            let op = self.store.op(self.store.data.successors.get(slot).op);
            Edge { op, position: (slot - op.extra().successors.start) as usize }
        })
    }

    /// The blocks that can branch to it, once for each edge.
    pub fn predecessors(self) -> impl Iterator<Item = Block<'a>> + Clone {
        self.incoming().filter_map(|edge| edge.op.block())
    }
}

/// One successor of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge<'a> {
    op: Op<'a>,
    position: usize,
}

impl<'a> Edge<'a> {
    /// The op that branches.
    pub fn op(self) -> Op<'a> {
        self.op
    }

    /// Which of its successors this is.
    pub fn position(self) -> usize {
        self.position
    }
}
