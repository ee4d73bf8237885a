//! The fourth layer: the IR itself.
//!
//! An [`Ir`] owns ops, regions, blocks and values. They are entries in [stores](store), one store for each isolated
//! body. There are two ways to refer to an entry:
//!
//! - An *id*, such as [`OpId`], is the [stamp](Stamp) of a store and an index. It borrows nothing, so edits take ids.
//!   Each use of an id looks its store up in a hash table, and checks that the entry is not erased.
//! - A *view*, such as [`Op`], is a reference to the store and an index. It borrows the `Ir`, so it stays valid, and
//!   moving from one view to another in the same store needs no lookup.
//!
//! An edit checks all that can fail before it changes anything, and then records its effects in the [journal].
//!
//! The control-flow graph and dominance are here too, since they need nothing but this structure.

pub(crate) mod assembly;
mod block;
mod builder;
pub mod cfg;
mod clone;
mod dominance;
mod edit_blocks;
mod edit_isolated;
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
pub(crate) mod state;
pub(crate) mod store;
mod summary;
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
use store::{ListIter, Store};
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
    /// The entries of the file's resource section that no attribute owns.
    resources: Vec<ResourceEntry>,
    journal: Journal,
    /// For each op that [`Ir::edit_isolated`] was given, the stamp of the store of its proxy. Reusing the stamp gives
    /// the proxy the same id each time.
    proxy_stamps: FxHashMap<OpId, Stamp>,
    pub(crate) is_partial: bool,
}

/// The store `stamp`, to change it. Every edit goes through here, which is what keeps the store's summary from going
/// stale.
///
/// It takes the table and not the `Ir`, so that the caller can write the journal while it holds the store.
#[inline]
fn store_for_edit(stores: &mut ByStamp<Box<Store>>, stamp: Stamp) -> Option<&mut Store> {
    let store = stores.get_mut(&stamp)?;
    store.summary = None;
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
            store.$has($name.index).then_some($view { store: StoreView { ir: self, data: store }, index: $name.index })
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

    /// Makes IR from `stores`. Their regions already name the stores of their bodies; this adds the links in the other
    /// direction.
    pub(crate) fn assemble(context: &Context, root: OpId, stores: impl IntoIterator<Item = Box<Store>>) -> Self {
        let stores = stores.into_iter();
        let mut table = ByStamp::default();
        table.reserve(stores.size_hint().0);
        let mut owners = Vec::new();
        for store in stores {
            for (region, index) in store.regions.iter().zip(0..) {
                if let Some(body) = region.body {
                    owners.push((body, RegionId { stamp: store.stamp, index }));
                }
            }
            table.insert(store.stamp, store);
        }
        for (body, owner) in owners {
            table.get_mut(&body).expect("each body is among the stores").owner = Some(owner);
        }
        Self {
            context: context.clone(),
            stores: table,
            root,
            resources: Vec::new(),
            journal: Journal::default(),
            proxy_stamps: FxHashMap::default(),
            is_partial: false,
        }
    }

    /// The dialects and settings that it was made with.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Changes whether its context [uses several threads](Context::threading).
    pub fn set_threading(&mut self, threading: bool) {
        self.context = self.context.clone().threading(threading);
    }

    /// Whether it is what [could be read](crate::ParseOptions::parse_partly) of a text with errors. It may then hold
    /// [unread ops](crate::OpName::is_unread). It can be inspected and verified, but is no input for passes or writers.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// The outermost op.
    pub fn root(&self) -> Op<'_> {
        self.op(self.root)
    }

    /// Makes `op` the root and detaches it. The old root stays, as a detached op.
    ///
    /// If `op` was in an isolated body, it gets a new id. Fails if it has operands, successors or uses.
    pub fn set_root(&mut self, op: OpId) -> Result<(), EditError> {
        if op != self.root {
            let view = self.op(op);
            if !view.operands().is_empty() || view.successors().len() > 0 || view.is_used() {
                return Err(EditError::CrossesIsolation);
            }
            let moved = if op.stamp == self.root.stamp { op } else { self.move_to_store(op, self.root.stamp)? };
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

    pub(crate) fn store(&self, stamp: Stamp) -> StoreView<'_> {
        StoreView { ir: self, data: &self.stores[&stamp] }
    }

    #[inline]
    pub(crate) fn store_mut(&mut self, stamp: Stamp) -> &mut Store {
        store_for_edit(&mut self.stores, stamp).expect("the store of a live id")
    }

    /// The store of `op`, which is checked to be live.
    #[track_caller]
    fn store_of(&mut self, op: OpId) -> &mut Store {
        match store_for_edit(&mut self.stores, op.stamp) {
            Some(store) if store.has_op(op.index) => store,
            _ => stale(op),
        }
    }
}

/// A store together with the IR around it. The view of an op, block, region or value is one of these and an index.
#[derive(Clone, Copy)]
pub(crate) struct StoreView<'a> {
    /// Needed only to step into another store: to the parent of an isolated body, or into one.
    pub(crate) ir: &'a Ir,
    pub(crate) data: &'a Store,
}

impl<'a> StoreView<'a> {
    #[inline]
    pub(crate) fn op(self, index: u32) -> Op<'a> {
        Op { store: self, index }
    }

    #[inline]
    pub(crate) fn block(self, index: u32) -> Block<'a> {
        Block { store: self, index }
    }

    #[inline]
    pub(crate) fn value(self, index: u32) -> Value<'a> {
        Value { store: self, index }
    }
}

macro_rules! views {
    ($($view:ident $id:ident;)*) => {$(
        impl<'a> $view<'a> {
            /// The handle, which outlives this borrow.
            #[inline]
            pub fn id(self) -> $id {
                $id { stamp: self.store.data.stamp, index: self.index }
            }

            /// The IR that it is part of.
            #[inline]
            pub fn ir(self) -> &'a Ir {
                self.store.ir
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
                self.index == other.index && std::ptr::eq(self.store.data, other.store.data)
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
