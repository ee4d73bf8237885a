//! Editing several isolated ops in parallel, as a pass manager does with the functions of a module.
//!
//! Each thread needs a `&mut Ir`, and no two may overlap. So each op gets a small `Ir` of its own. Its root is a
//! *proxy*: a copy of the op without its uses. The stores of the op's bodies are moved under the proxy, and moved back
//! after the edit, together with any change to the proxy's name, attributes or location. The op itself stays in place
//! meanwhile, with empty regions.
//!
//! A store moves as one pointer and keeps its stamp. So the cost does not depend on the size of a body, and the ids of
//! everything in it stay valid.

use rustc_hash::FxHashSet;

use super::id::Stamp;
use super::store::{NONE, Store};
use crate::ir::traits::IsolatedFromAbove;
use crate::ir::{Change, Ir, OpId};
use crate::values::Location;

/// How many ops are split off at a time. It is small enough for their proxies to stay in the cache, and for each batch
/// to reuse the memory of the one before.
const BATCH: usize = 1024;

impl Ir {
    /// Runs `edit` on each of `ops`, in parallel where the context allows, and returns the results in order.
    ///
    /// Each call gets the position of its op in `ops`, and an [`Ir`] of its own whose root stands in for that op. The
    /// root has no parent, and its operands are defined [outside](crate::Definition::Outside). It and its regions have
    /// other ids, the same each time. Its attributes and location, and all in its regions, are the op's own, ids
    /// included.
    ///
    /// # Panics
    /// If an op is not isolated from above, repeats, or is nested in another of `ops`; or if `edit` replaces the root.
    #[track_caller]
    pub fn edit_isolated<R: Send>(&mut self, ops: &[OpId], edit: impl Fn(usize, &mut Ir) -> R + Sync) -> Vec<R> {
        let distinct: FxHashSet<OpId> = ops.iter().copied().collect();
        assert!(distinct.len() == ops.len(), "an op to edit apart is listed twice");
        for op in ops.iter().map(|&op| self.op(op)) {
            assert!(op.has_trait::<IsolatedFromAbove>(), "'{}' is not isolated from above", op.name());
            assert!(!op.ancestors().any(|outer| distinct.contains(&outer.id())), "ops to edit apart are nested");
        }
        let mut results = Vec::with_capacity(ops.len());
        for batch in ops.chunks(BATCH) {
            let mut parts = Vec::with_capacity(batch.len());
            for &op in batch {
                let position = results.len() + parts.len();
                parts.push((position, self.split_off(op)));
            }
            let edited = self.context.map(parts, |(position, mut part): (usize, Ir)| {
                let root = part.root;
                let result = edit(position, &mut part);
                assert!(part.root == root, "the root of IR that is edited apart cannot be replaced");
                if part.revision() > 0 {
                    for store in part.stores.values_mut() {
                        store.trim();
                    }
                }
                (part, result)
            });
            for (&op, (part, result)) in batch.iter().zip(edited) {
                self.rejoin(op, part);
                results.push(result);
            }
        }
        results
    }

    /// Makes IR whose root is a proxy for `op`, and moves the bodies of `op` there.
    fn split_off(&mut self, op: OpId) -> Ir {
        let mut root_store = Store::new(*self.proxy_stamps.entry(op).or_insert_with(Stamp::fresh));
        let mut state = self.state_without_uses(op);
        // The real operands stay behind, so the proxy uses placeholders of the same types.
        for ty in self.op(op).operands().types() {
            let placeholder = root_store.add_argument(NONE, ty, Location::UNKNOWN);
            state.add_operand(root_store.value_id(placeholder));
        }
        let root = root_store.add_op(&mut state);
        let mut part = Ir::assemble(&self.context, root_store.op_id(root), [root_store]);
        let root = part.root;
        move_bodies(self, op, &mut part, root);
        part
    }

    /// Moves the bodies back from `part` to `op`. If `part` was edited at all, `op` also takes over the header of the
    /// proxy.
    fn rejoin(&mut self, op: OpId, mut part: Ir) {
        let root = part.root;
        move_bodies(&mut part, root, self, op);
        if part.revision() > 0 {
            let header = part.root().header();
            let store = self.store_of(op);
            store.edit_properties(op.index, |stored| *stored = header.properties);
            store.extra_mut(op.index).attributes = header.attributes;
            store.ops[op.index as usize].name = header.name;
            store.ops[op.index as usize].location = header.location;
            self.journal.note(Change::Modified(op));
        }
    }
}

/// Moves the bodies of the op `from`, with all stores nested in them, to the corresponding regions of the op `to`.
fn move_bodies(giver: &mut Ir, from: OpId, taker: &mut Ir, to: OpId) {
    let regions = giver.op(from).regions().len();
    for position in 0..regions {
        let region = giver.op(from).region(position).index;
        let Some(body) = giver.store_of(from).regions[region as usize].body.take() else { continue };
        let mut pending = vec![body];
        while let Some(store) = pending.pop().and_then(|stamp| giver.stores.remove(&stamp)) {
            pending.extend(store.bodies());
            taker.stores.insert(store.stamp, store);
        }
        taker.attach_body(taker.op(to).region(position).id(), body);
    }
}
