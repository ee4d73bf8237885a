//! The names of values that are in scope.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use crate::ir::ValueId;

/// The consecutive values that one name stands for.
#[derive(Clone, Copy)]
pub(super) struct Binding<'s> {
    /// The name at its definition, so it also tells where that is.
    pub(super) name: &'s [u8],
    pub(super) first: ValueId,
    pub(super) count: u32,
}

#[derive(Default)]
pub(super) struct Bindings<'s> {
    /// Oldest first, each with its key.
    stack: Vec<(u64, Binding<'s>)>,
    /// Positions in `stack`. They are small, so that the table of a huge function stays in the cache.
    table: HashTable<u32>,
}

const IS_HASHED: u64 = 1 << 63;

/// A number that is the name itself if that is short, as nearly all are, and else its hash.
#[inline]
fn key(name: &[u8]) -> u64 {
    let length = name.len();
    match (name.first_chunk(), name.last_chunk()) {
        _ if length > 8 => FxBuildHasher.hash_one(name) | IS_HASHED,
        // The two may overlap. A name is ASCII, so the top bit stays clear.
        (Some(&head), Some(&tail)) => {
            u64::from(u32::from_le_bytes(head)) | u64::from(u32::from_le_bytes(tail)) << (8 * (length - 4))
        }
        _ => name.iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte)),
    }
}

/// Names that differ only in their last byte, as counted ones do, lie near each other in the table.
#[inline]
fn hash(key: u64) -> u64 {
    let shift = (key | 1).ilog2() & !7;
    let (last, stem) = (key >> shift, key & ((1 << shift) - 1));
    let product = u128::from(stem) * 0x9E37_79B9_7F4A_7C15;
    // The table takes its position from the low bits, and tells neighbours apart by the top seven.
    ((product >> 64) as u64 ^ product as u64).wrapping_add(last.wrapping_mul(3 | 1 << 57))
}

#[inline]
fn is_match((other_key, other): &(u64, Binding<'_>), key: u64, name: &[u8]) -> bool {
    *other_key == key && (key & IS_HASHED == 0 || other.name == name)
}

impl<'s> Bindings<'s> {
    pub(super) fn len(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    pub(super) fn get(&self, name: &[u8]) -> Option<&Binding<'s>> {
        let key = key(name);
        let position = self.table.find(hash(key), |&position| is_match(&self.stack[position as usize], key, name))?;
        Some(&self.stack[*position as usize].1)
    }

    /// Adds `binding`, unless its name is taken.
    #[inline]
    pub(super) fn insert(&mut self, binding: Binding<'s>) -> bool {
        let (key, stack) = (key(binding.name), &self.stack);
        let is_same = |&position: &u32| is_match(&stack[position as usize], key, binding.name);
        let Entry::Vacant(free) = self.table.entry(hash(key), is_same, |&position| hash(stack[position as usize].0))
        else {
            return false;
        };
        free.insert(self.stack.len() as u32);
        self.stack.push((key, binding));
        true
    }

    /// Forgets all but the oldest `count`.
    #[inline]
    pub(super) fn truncate(&mut self, count: usize) {
        // Clearing takes time for the whole table, which a larger function may have left behind.
        if count == 0 && self.table.capacity() < 64 * self.stack.len() {
            self.table.clear();
        } else {
            for (&(key, _), position) in self.stack[count..].iter().zip(count as u32..) {
                let _ = self.table.find_entry(hash(key), |&other| other == position).map(|entry| entry.remove());
            }
        }
        self.stack.truncate(count);
    }
}
