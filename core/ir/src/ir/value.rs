//! Reading values and their uses.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};

use super::OpView;
use super::StoreView;
use super::store::{NONE, Owner, ValueData};
use crate::ir::{Block, Op, ValueId};
use crate::values::{Location, Type};

/// A borrowed view of an SSA value: the result of an op or the argument of a block.
///
/// ```
/// use isogloss_ir::{Context, Definition, Ir, Type};
///
/// let text = r#"
///     %x = "t.make"() : () -> i32
///     "t.use"(%x, %x) : (i32, i32) -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let make = ir.root().children().next().unwrap();
/// let x = make.result(0);
/// assert_eq!((x.ty(), x.definition()), (Type::i32(), Definition::Result(make, 0)));
/// assert_eq!(x.uses().count(), 2);
/// assert!(x.users().all(|user| user.name() == "t.use"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(crate) store: StoreView<'a>,
    pub(crate) index: u32,
}

/// What defines a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Definition<'a> {
    /// The result of this op at this position.
    Result(Op<'a>, usize),
    /// The argument of this block at this position.
    Argument(Block<'a>, usize),
    /// Nothing in this isolated body: the text used a value from beyond it. The verifier rejects each use.
    Outside,
}

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn data(self) -> &'a ValueData {
        self.store.data.value(self.index)
    }

    /// Its type.
    #[inline]
    pub fn ty(self) -> Type {
        self.data().ty
    }

    /// What defines it.
    #[inline]
    pub fn definition(self) -> Definition<'a> {
        match self.data().owner() {
            Owner::Op(op) => {
                let op = self.store.op(op);
                Definition::Result(op, (self.index - op.data().results.start) as usize)
            }
            Owner::Argument(argument) => match &self.store.data.arguments[argument as usize] {
                placeholder if placeholder.block == NONE => Definition::Outside,
                argument => Definition::Argument(self.store.block(argument.block), argument.position as usize),
            },
        }
    }

    /// The op whose result it is.
    #[inline]
    pub fn defining_op(self) -> Option<Op<'a>> {
        match self.data().owner() {
            Owner::Op(op) => Some(self.store.op(op)),
            Owner::Argument(_) => None,
        }
    }

    /// The op whose result it is, if that is an `O`.
    #[inline]
    pub fn defined_by<O: OpView<'a>>(self) -> Option<O> {
        self.defining_op()?.cast()
    }

    /// The block that it is an argument of, or that holds its op.
    #[inline]
    pub fn block(self) -> Option<Block<'a>> {
        match self.definition() {
            Definition::Result(op, _) => op.block(),
            Definition::Argument(block, _) => Some(block),
            Definition::Outside => None,
        }
    }

    /// Where it is defined.
    pub fn location(self) -> &'a Location {
        match self.data().owner() {
            Owner::Op(op) => self.store.op(op).location(),
            Owner::Argument(argument) => &self.store.data.arguments[argument as usize].location,
        }
    }

    /// The operands that use it, newest first.
    #[inline]
    pub fn uses(self) -> impl Iterator<Item = Use<'a>> + Clone {
        self.store.data.operands.list(self.data().first_use).map(move |slot| {
            let op = self.store.op(self.store.data.operands.get(slot).op);
            Use { op, position: (slot - op.data().operands.start) as usize }
        })
    }

    /// The ops that use it, once for each use.
    pub fn users(self) -> impl Iterator<Item = Op<'a>> + Clone {
        self.uses().map(Use::op)
    }

    /// Whether it has a use.
    #[inline]
    pub fn is_used(self) -> bool {
        self.data().first_use != NONE
    }

    /// Its use, if it has exactly one.
    pub fn single_use(self) -> Option<Use<'a>> {
        let mut uses = self.uses();
        uses.next().filter(|_| uses.next().is_none())
    }
}

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use<'a> {
    op: Op<'a>,
    position: usize,
}

impl<'a> Use<'a> {
    /// The op that has the operand.
    pub fn op(self) -> Op<'a> {
        self.op
    }

    /// Which of its operands this is.
    pub fn position(self) -> usize {
        self.position
    }
}

/// What the indices in the range of a [`Values`] refer to.
#[derive(Clone, Copy)]
pub(crate) enum ValueSource {
    /// The store's operand slots.
    Operands,
    /// The store's values.
    Results,
    /// The arguments of this block.
    Arguments(u32),
}

/// An iterator over a run of operands, results or block arguments, with access by position.
#[derive(Clone)]
pub struct Values<'a> {
    store: StoreView<'a>,
    source: ValueSource,
    range: Range<u32>,
}

impl<'a> Values<'a> {
    #[inline]
    pub(crate) fn new(store: StoreView<'a>, source: ValueSource, range: Range<u32>) -> Self {
        Self { store, source, range }
    }

    #[inline]
    fn at(&self, index: u32) -> Value<'a> {
        self.store.value(match self.source {
            ValueSource::Operands => self.store.data.operands.get(index).target,
            ValueSource::Results => index,
            ValueSource::Arguments(block) => self.store.data.block(block).arguments[index as usize],
        })
    }

    /// The value at `position` among those that remain.
    #[inline]
    pub fn get(&self, position: usize) -> Option<Value<'a>> {
        self.clone().nth(position)
    }

    /// Whether none remain.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    /// Those at `positions` that exist.
    #[inline]
    #[must_use]
    pub fn slice(&self, positions: impl RangeBounds<usize>) -> Self {
        let index = |position: usize| self.range.start + position.min(self.len()) as u32;
        let start = match positions.start_bound() {
            Bound::Included(&start) => index(start),
            Bound::Excluded(&before) => index(before.saturating_add(1)),
            Bound::Unbounded => self.range.start,
        };
        let end = match positions.end_bound() {
            Bound::Included(&last) => index(last.saturating_add(1)),
            Bound::Excluded(&end) => index(end),
            Bound::Unbounded => self.range.end,
        };
        Self { range: start..end.max(start), ..*self }
    }

    /// Their types.
    #[inline]
    pub fn types(self) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone {
        self.map(Value::ty)
    }

    /// Their ids, which do not borrow the IR.
    pub fn ids(self) -> Vec<ValueId> {
        self.map(Value::id).collect()
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        self.range.next().map(|index| self.at(index))
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Value<'a>> {
        self.range.nth(skipped).map(|index| self.at(index))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.range.size_hint()
    }
}

impl DoubleEndedIterator for Values<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.range.next_back().map(|index| self.at(index))
    }
}

impl ExactSizeIterator for Values<'_> {}

impl fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
