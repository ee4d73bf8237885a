//! Reading a region.

use rustc_hash::FxHashSet;

use super::store::{BODY, Ends, RegionData};
use super::{ListIter, StoreView};
use crate::ir::traits::{GraphRegions, IsolatedFromAbove, UnknownRegionKinds};
use crate::ir::{Block, Op, Value};

/// A borrowed view of a region: the list of blocks that an op holds.
///
/// ```
/// use isogloss_ir::{Context, Ir};
///
/// let text = r#""t.if"() ({ "t.yield"() : () -> () }, {}) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let conditional = ir.root().children().next().unwrap();
/// let (then, otherwise) = (conditional.region(0), conditional.region(1));
/// assert_eq!((then.blocks().count(), then.parent()), (1, conditional));
/// assert!(otherwise.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) store: StoreView<'a>,
    pub(crate) index: u32,
}

impl<'a> Region<'a> {
    #[inline]
    pub(crate) fn data(self) -> &'a RegionData {
        &self.store.data.regions[self.index as usize]
    }

    /// The store that holds the blocks, and their list.
    #[inline]
    pub(crate) fn contents(self) -> (StoreView<'a>, Ends) {
        match self.data().body {
            None => (self.store, self.data().blocks),
            Some(body) => {
                let store = self.store.ir.store(body);
                (store, store.data.regions[BODY as usize].blocks)
            }
        }
    }

    /// The op that holds it.
    #[inline]
    pub fn parent(self) -> Op<'a> {
        self.store.op(self.data().op)
    }

    /// Which of that op's regions it is.
    pub fn position(self) -> usize {
        (self.index - self.parent().extra().regions.start) as usize
    }

    /// Its blocks, in order.
    #[inline]
    pub fn blocks(self) -> impl DoubleEndedIterator<Item = Block<'a>> + Clone {
        let (store, ends) = self.contents();
        ListIter { ends, links: move |block| store.data.block(block).links }.map(move |block| store.block(block))
    }

    /// The ops of its blocks, without those nested deeper.
    #[inline]
    pub fn ops(self) -> impl DoubleEndedIterator<Item = Op<'a>> + Clone {
        self.blocks().flat_map(Block::ops)
    }

    /// Its first block.
    #[inline]
    pub fn entry(self) -> Option<Block<'a>> {
        self.blocks().next()
    }

    /// Its block, if it has exactly one.
    pub fn single_block(self) -> Option<Block<'a>> {
        self.entry().filter(|entry| entry.next().is_none())
    }

    /// Whether it has no blocks.
    pub fn is_empty(self) -> bool {
        self.entry().is_none()
    }

    /// Whether `op` is nested in it, at any depth.
    pub fn contains(self, op: Op<'a>) -> bool {
        std::iter::successors(op.parent_region(), |region| region.parent().parent_region()).any(|outer| outer == self)
    }

    /// The values that are defined outside it and used in it, at any depth. Each comes once, in the order of first use.
    ///
    /// ```
    /// use isogloss_ir::{Context, Ir};
    ///
    /// let text = r#"
    ///     %x = "t.input"() : () -> i32
    ///     "t.closure"() ({
    ///       %y = "t.add"(%x, %x) : (i32, i32) -> i32
    ///       "t.yield"(%y) : (i32) -> ()
    ///     }) : () -> ()"#;
    /// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
    /// let ops: Vec<_> = ir.root().children().collect();
    /// assert_eq!(ops[1].region(0).captures(), [ops[0].result(0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn captures(self) -> Vec<Value<'a>> {
        // An op is visited before those nested in it, so a region is in this set before any use of its values is met.
        let mut inside = FxHashSet::from_iter([self]);
        let mut seen = FxHashSet::default();
        let mut captures = Vec::new();
        for outermost in self.ops() {
            let mut walk = outermost.walk();
            while let Some(op) = walk.next() {
                for value in op.operands() {
                    let defined_in = value.block().and_then(Block::region);
                    if !defined_in.is_some_and(|region| inside.contains(&region)) && seen.insert(value) {
                        captures.push(value);
                    }
                }
                if op.has_trait::<IsolatedFromAbove>() {
                    walk.skip_regions();
                } else {
                    inside.extend(op.regions());
                }
            }
        }
        captures
    }

    /// Whether an op in it, at any depth, may be isolated from above. For an isolated body that holds none, this finds
    /// that out from its few regions, without a walk over its ops.
    pub fn may_hold_isolated_ops(self) -> bool {
        let store = self.contents().0.data;
        // An isolated op without regions is not found in this way, but has nothing to isolate.
        let is_of_isolated_op = |region: &RegionData| store.op(region.op).name.has_trait::<IsolatedFromAbove>();
        // The first region of a store is the isolated body itself.
        self.data().body.is_none() || store.regions[1..].iter().any(is_of_isolated_op)
    }

    /// Whether its ops may use values that are defined after them: it has one block, and its op has
    /// [`GraphRegions`] or [`UnknownRegionKinds`], or is not registered.
    pub fn is_graph(self) -> bool {
        let op = self.parent();
        (op.might_have_trait::<GraphRegions>() || op.has_trait::<UnknownRegionKinds>()) && self.single_block().is_some()
    }
}
