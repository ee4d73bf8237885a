//! The symbol table for the names of values.
//!
//! Every operand is looked up here, so this is the hottest table of the reader. Scopes nest and names cannot be
//! shadowed, so the bindings form a stack, and leaving a region pops those that it added. A hash table of positions in
//! the stack finds a name. Each operation takes constant time for each binding.
//!
//! Two things make it faster than a plain map from strings. A name of up to 8 bytes is packed into an integer [`key`],
//! so that comparing it does not touch the source text. And [`hash`] puts names like `%120` to `%129` near each other
//! in the table, since they tend to be defined and used together.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use crate::ir::ValueId;

/// The consecutive values that one name stands for.
#[derive(Clone, Copy)]
pub(super) struct Binding<'s> {
    /// The name as a slice of the source at its definition, so its address also tells where that is.
    pub(super) name: &'s [u8],
    pub(super) first: ValueId,
    pub(super) count: u32,
}

impl Binding<'_> {
    /// The offset of its `%` in the `text` that was read.
    pub(super) fn offset_in(&self, text: &[u8]) -> usize {
        self.name.as_ptr().addr() - text.as_ptr().addr() - 1
    }
}

struct KeyedBinding<'s> {
    /// The [`key`] of the binding's name.
    key: u64,
    binding: Binding<'s>,
}

impl KeyedBinding<'_> {
    /// Whether this binds `name`, whose key is `key`.
    #[inline]
    fn has_name(&self, key: u64, name: &[u8]) -> bool {
        self.key == key && (key & IS_HASHED == 0 || self.binding.name == name)
    }
}

/// The value names that are in scope.
#[derive(Default)]
pub(super) struct Bindings<'s> {
    /// The bindings, from the oldest to the newest.
    stack: Vec<KeyedBinding<'s>>,
    /// Positions in `stack`. They are small, so that the table of a huge function stays in the cache.
    table: HashTable<u32>,
}

/// Set in a key that is only a hash, so that equal keys do not prove equal names.
const IS_HASHED: u64 = 1 << 63;

/// The bytes of `name` as a little-endian integer if there are at most 8, and otherwise its hash with [`IS_HASHED`]
/// set.
///
/// A name is ASCII without zero bytes, so different short names have different keys, and their top bit is clear.
#[inline]
fn key(name: &[u8]) -> u64 {
    let length = name.len();
    if length > 8 {
        return FxBuildHasher.hash_one(name) | IS_HASHED;
    }
    match (name.first_chunk(), name.last_chunk()) {
        // Two loads of 4 bytes cover a name of 4 to 8 bytes. Where they overlap, they have the same bits.
        (Some(&head), Some(&tail)) => {
            u64::from(u32::from_le_bytes(head)) | u64::from(u32::from_le_bytes(tail)) << (8 * (length - 4))
        }
        _ => name.iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte)),
    }
}

/// Scrambles all but the last byte of a name and then adds that byte, so that consecutive numbers get nearby buckets.
#[inline]
fn hash(key: u64) -> u64 {
    // The last byte of the name is the highest byte of the key that is not zero.
    let shift = (key | 1).ilog2() & !7;
    let last_byte = key >> shift;
    let stem = key & ((1 << shift) - 1);
    let product = u128::from(stem) * 0x9E37_79B9_7F4A_7C15;
    let scrambled = (product >> 64) as u64 ^ product as u64;
    // The table takes the bucket from the low bits, and compares the top seven bits before it compares keys. So the
    // last byte is added to both.
    scrambled.wrapping_add(last_byte.wrapping_mul(3 | 1 << 57))
}

impl<'s> Bindings<'s> {
    pub(super) fn len(&self) -> usize {
        self.stack.len()
    }

    #[inline(always)]
    pub(super) fn get(&self, name: &[u8]) -> Option<&Binding<'s>> {
        let key = key(name);
        let position = self.table.find(hash(key), |&position| self.stack[position as usize].has_name(key, name))?;
        Some(&self.stack[*position as usize].binding)
    }

    /// All but the oldest `count` bindings.
    pub(super) fn after(&self, count: usize) -> impl Iterator<Item = &Binding<'s>> {
        self.stack[count..].iter().map(|keyed| &keyed.binding)
    }

    /// Adds `binding` and returns true, or returns false if its name is already bound.
    #[inline]
    pub(super) fn insert(&mut self, binding: Binding<'s>) -> bool {
        let key = key(binding.name);
        let has_same_name = |&position: &u32| self.stack[position as usize].has_name(key, binding.name);
        let rehash = |&position: &u32| hash(self.stack[position as usize].key);
        let Entry::Vacant(vacant) = self.table.entry(hash(key), has_same_name, rehash) else { return false };
        vacant.insert(self.stack.len() as u32);
        self.stack.push(KeyedBinding { key, binding });
        true
    }

    /// Removes all but the oldest `count` bindings.
    #[inline]
    pub(super) fn truncate(&mut self, count: usize) {
        // Clearing is fastest, but takes time for the whole capacity, which an earlier and much larger function may
        // have left.
        if count == 0 && self.table.capacity() < 64 * self.stack.len() {
            self.table.clear();
        } else {
            for (removed, position) in self.stack[count..].iter().zip(count as u32..) {
                if let Ok(entry) = self.table.find_entry(hash(removed.key), |&other| other == position) {
                    entry.remove();
                }
            }
        }
        self.stack.truncate(count);
    }
}
