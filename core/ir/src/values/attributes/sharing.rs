//! Attributes that form graphs: those of a dialect that have an alias.
//!
//! Debug information is the example. Its attributes share their parts so heavily that one, spelled out, can be
//! exponentially larger than its file. So such an attribute counts toward the expansion limit as its alias does, and
//! all that walks it must visit each part once. To compare two equal copies would also walk the whole tree, so there
//! are no copies: a large one is interned while it lives, and equal ones then have one address.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use hashbrown::HashTable;

use super::{AttrDef, Distinct, Node, Shared};
use crate::values::Location;
use crate::values::affine::{AffineMap, IntegerSet};
use crate::values::payload::ErasedAttribute;

/// To compare two attributes of up to this many bytes is quicker than to take a lock.
const QUICKLY_COMPARED: u32 = 1024;

/// Whether `payload` is a dialect's attribute with an alias.
pub(super) fn is_shared(payload: &impl AttrDef) -> bool {
    let any: &dyn Any = payload;
    let is_builtin = any.is::<Location>() || any.is::<Distinct>() || any.is::<AffineMap>() || any.is::<IntegerSet>();
    !is_builtin && payload.alias().is_some()
}

struct Entry {
    hash: u64,
    node: Weak<Node<dyn ErasedAttribute>>,
}

/// The attribute in use that is equal to `new`, or else `new`. The table holds weak references, so it keeps nothing
/// alive.
pub(super) fn intern(new: Shared) -> Shared {
    static INTERNED: Mutex<HashTable<Entry>> = Mutex::new(HashTable::new());
    if new.0.footprint.spelled_size <= QUICKLY_COMPARED {
        return new;
    }
    let hash = new.0.hash;
    let mut table = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut candidates = table.iter_hash(hash).filter_map(|entry| entry.node.upgrade()).map(Shared);
    if let Some(known) = candidates.find(|known| *known == new) {
        return known;
    }
    // Entries of dropped attributes are removed when the table is full. It then gets room for twice the rest, so the
    // sweeps cost amortised constant time.
    if table.len() == table.capacity() {
        table.retain(|entry| entry.node.strong_count() > 0);
        let live = table.len();
        table.reserve(live + 1, |entry| entry.hash);
    }
    table.insert_unique(hash, Entry { hash, node: Arc::downgrade(&new.0) }, |entry| entry.hash);
    new
}
