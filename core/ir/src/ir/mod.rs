//! The fourth layer: the IR itself. An [`Ir`] owns ops, regions, blocks and values; borrowed views read them, and edits
//! go through ids. The control-flow graph and dominance are here too, since they need nothing but that structure.

mod block;
mod builder;
mod census;
pub mod cfg;
mod clone;
mod dominance;
mod edit_blocks;
mod edit_ops;
mod erase;
pub(crate) mod id;
mod integrity;
mod journal;
mod named_types;
mod op;
pub(crate) mod op_set;
pub(crate) mod properties;
mod reading;
mod region;
mod split;
pub(crate) mod state;
pub(crate) mod store;
pub(crate) mod traits;
mod value;
mod view;
mod walk;

use std::fmt;

pub use block::{Block, Edge};
pub use builder::{BlockPoint, Builder, InsertPoint};
pub use clone::Mapping;
pub use dominance::{Dominance, DominatorTree, immediate_dominators};
pub use id::{BlockId, OpId, RegionId, ValueId};
use id::{ByStamp, Stamp};
pub use journal::Change;
use journal::Journal;
pub use op::Op;
pub use reading::Reading;
pub use region::Region;
use rustc_hash::FxHashMap;
pub use state::{OpState, RegionDraft};
use store::Store;
pub use traits::OpTrait;
pub use value::{Definition, Use, Value, Values};
pub use view::{AsOp, OpView};
pub use walk::Walk;

use crate::Context;
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::values::attributes::ResourceEntry;

/// Why an edit was refused. A refused edit changes nothing.
///
/// `?` turns it into a [`Diagnostic`]. That has no location of its own, but gets one when a pass returns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EditError {
    /// A value or block that would go is still used by this op.
    StillUsed(OpId),
    /// A use would be in another isolated body than what it uses.
    CrossesIsolation,
    /// Something would end up inside itself.
    IntoItself,
    /// The root would be erased or put into a block.
    Root,
    /// There are not as many replacements as values to replace.
    #[non_exhaustive]
    CountMismatch {
        /// How many values are to be replaced.
        wanted: usize,
        /// How many replacements there are.
        given: usize,
    },
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StillUsed(user) => write!(f, "what would be erased is still used by {user:?}"),
            Self::CrossesIsolation => f.write_str("a use would cross the boundary of an isolated op"),
            Self::IntoItself => f.write_str("IR cannot be moved into itself"),
            Self::Root => f.write_str("the root op cannot be erased or moved"),
            Self::CountMismatch { wanted, given } => write!(f, "{given} values cannot replace {wanted}"),
        }
    }
}

impl std::error::Error for EditError {}

impl From<EditError> for Diagnostic {
    fn from(error: EditError) -> Self {
        Self::caused_by(error)
    }
}

impl From<EditError> for Diagnostics {
    fn from(error: EditError) -> Self {
        Diagnostic::from(error).into()
    }
}

/// A tree of operations, and the owner of all in it.
///
/// Read it through borrowed views ([`Op`], [`Block`], [`Region`], [`Value`]). Edit it through `&mut` and their ids.
/// Each region of an op that is isolated from above has tables of its own, so no use can cross into or out of it.
/// A clone of an `Ir` answers to the same ids.
///
/// ```
/// use isogloss_ir::{Context, Ir};
///
/// let context = Context::new().allow_unregistered(true);
/// let mut ir = Ir::parse(&context, r#"%0 = "t.unused"() : () -> i32"#)?;
/// let unused = ir.root().walk().find(|op| op.name() == "t.unused").unwrap().id();
/// ir.erase_op(unused)?;
/// assert_eq!(ir.to_string(), "module {\n}\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Ir {
    context: Context,
    stores: ByStamp<Box<Store>>,
    root: OpId,
    resources: Vec<ResourceEntry>,
    journal: Journal,
    /// For each op that was edited apart, the stamp of the root that stands in for it.
    stand_ins: FxHashMap<OpId, Stamp>,
}

/// The store `stamp`, to change it. Every edit goes through here.
#[inline]
fn edited(stores: &mut ByStamp<Box<Store>>, stamp: Stamp) -> Option<&mut Store> {
    let store = stores.get_mut(&stamp)?;
    store.as_read = None;
    Some(store)
}

#[cold]
#[track_caller]
fn stale(id: impl fmt::Debug) -> ! {
    panic!("{id:?} was erased, or belongs to other IR")
}

macro_rules! lookups {
    ($($name:ident, $try_name:ident, $has:ident: $id:ident -> $view:ident;)*) => {$(
        #[doc = concat!("The view of `", stringify!($name), "`.")]
        ///
        /// # Panics
        /// If it was erased, or belongs to other IR.
        #[inline]
        #[track_caller]
        pub fn $name(&self, $name: $id) -> $view<'_> {
            match self.$try_name($name) {
                Some(view) => view,
                None => stale($name),
            }
        }

        #[doc = concat!("The view of `", stringify!($name), "`, unless it was erased or belongs to other IR.")]
        #[inline]
        pub fn $try_name(&self, $name: $id) -> Option<$view<'_>> {
            let store = self.stores.get(&$name.stamp)?;
            store.$has($name.index).then_some($view { home: Home { ir: self, store }, index: $name.index })
        }
    )*};
}

impl Ir {
    /// IR whose root is the op that `state` describes.
    ///
    /// # Panics
    /// If it has operands or successors.
    pub fn with_root(context: &Context, mut state: OpState) -> Self {
        assert!(state.operands.is_empty() && state.successors.is_empty(), "a root op uses nothing");
        let mut store = Store::new(Stamp::fresh());
        let root = store.add_op(&mut state);
        Self::assemble(context, store.op_id(root), [store])
    }

    /// Joins `stores`, which name their bodies but need not know their owners yet.
    pub(crate) fn assemble(context: &Context, root: OpId, stores: impl IntoIterator<Item = Box<Store>>) -> Self {
        let mut owners = Vec::new();
        let note_bodies = |store: Box<Store>| {
            let id = |index| RegionId { stamp: store.stamp, index };
            owners.extend(store.regions.iter().zip(0..).filter_map(|(region, index)| Some((region.body?, id(index)))));
            (store.stamp, store)
        };
        let stores = stores.into_iter().map(note_bodies).collect();
        let mut ir = Self {
            context: context.clone(),
            stores,
            root,
            resources: Vec::new(),
            journal: Journal::default(),
            stand_ins: FxHashMap::default(),
        };
        for (body, owner) in owners {
            ir.stores.get_mut(&body).expect("each body is among the stores").owner = Some(owner);
        }
        ir
    }

    /// The dialects and settings that it was made with.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The outermost op.
    pub fn root(&self) -> Op<'_> {
        self.op(self.root)
    }

    /// Makes `op` the root and detaches it. The old root stays, as a detached op. It gets a new id if it was
    /// in an isolated body. Fails if it has operands, successors or uses.
    pub fn set_root(&mut self, op: OpId) -> Result<(), EditError> {
        if op != self.root {
            let view = self.op(op);
            if !view.operands().is_empty() || view.successors().len() > 0 || view.is_used() {
                return Err(EditError::CrossesIsolation);
            }
            let moved = if op.stamp == self.root.stamp { op } else { self.transplant(op, self.root.stamp)? };
            self.detach_op(moved);
            self.root = moved;
        }
        Ok(())
    }

    lookups! {
        op, try_op, has_op: OpId -> Op;
        block, try_block, has_block: BlockId -> Block;
        region, try_region, has_region: RegionId -> Region;
        value, try_value, has_value: ValueId -> Value;
    }

    /// The entries of the file's resource section that no attribute owns.
    pub fn resources(&self) -> impl ExactSizeIterator<Item = &ResourceEntry> {
        self.resources.iter()
    }

    /// Replaces the entries of the file's resource section that no attribute owns.
    pub fn set_resources(&mut self, entries: impl IntoIterator<Item = ResourceEntry>) {
        self.resources = entries.into_iter().collect();
    }

    pub(crate) fn home(&self, stamp: Stamp) -> Home<'_> {
        Home { ir: self, store: &self.stores[&stamp] }
    }

    #[inline]
    pub(crate) fn store_mut(&mut self, stamp: Stamp) -> &mut Store {
        edited(&mut self.stores, stamp).expect("the store of a live id")
    }

    /// The store of `op`, which is checked to be live.
    #[track_caller]
    fn store_of(&mut self, op: OpId) -> &mut Store {
        match edited(&mut self.stores, op.stamp) {
            Some(store) if store.has_op(op.index) => store,
            _ => stale(op),
        }
    }
}

/// What every view holds besides its index.
#[derive(Clone, Copy)]
pub(crate) struct Home<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) store: &'a Store,
}

impl<'a> Home<'a> {
    #[inline]
    pub(crate) fn op(self, index: u32) -> Op<'a> {
        Op { home: self, index }
    }

    #[inline]
    pub(crate) fn block(self, index: u32) -> Block<'a> {
        Block { home: self, index }
    }

    #[inline]
    pub(crate) fn value(self, index: u32) -> Value<'a> {
        Value { home: self, index }
    }
}

macro_rules! views {
    ($($view:ident $id:ident;)*) => {$(
        impl<'a> $view<'a> {
            /// The handle, which outlives this borrow.
            #[inline]
            pub fn id(self) -> $id {
                $id { stamp: self.home.store.stamp, index: self.index }
            }

            /// The IR that it is part of.
            #[inline]
            pub fn ir(self) -> &'a Ir {
                self.home.ir
            }
        }

        impl From<$view<'_>> for $id {
            fn from(view: $view<'_>) -> Self {
                view.id()
            }
        }

        impl PartialEq for $view<'_> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.index == other.index && std::ptr::eq(self.home.store, other.home.store)
            }
        }

        impl Eq for $view<'_> {}

        impl std::hash::Hash for $view<'_> {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id().hash(state);
            }
        }

        impl fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.id().fmt(f)
            }
        }
    )*};
}

views! {
    Op OpId;
    Block BlockId;
    Region RegionId;
    Value ValueId;
}

/// Walks a linked list from either end.
#[derive(Clone)]
struct Chain<F> {
    ends: store::Ends,
    links: F,
}

impl<F: Fn(u32) -> store::Links> Chain<F> {
    /// Takes `item`, one of the ends, and gives its links unless it was the only one left.
    #[inline]
    fn take_end(&mut self, item: u32) -> Option<store::Links> {
        if self.ends.first == self.ends.last {
            self.ends = store::Ends::default();
            return None;
        }
        Some((self.links)(item))
    }
}

impl<F: Fn(u32) -> store::Links> Iterator for Chain<F> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let item = store::some(self.ends.first)?;
        if let Some(links) = self.take_end(item) {
            self.ends.first = links.next;
        }
        Some(item)
    }
}

impl<F: Fn(u32) -> store::Links> DoubleEndedIterator for Chain<F> {
    #[inline]
    fn next_back(&mut self) -> Option<u32> {
        let item = store::some(self.ends.last)?;
        if let Some(links) = self.take_end(item) {
            self.ends.last = links.prev;
        }
        Some(item)
    }
}
