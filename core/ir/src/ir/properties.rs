//! The properties that are set on an op. Only those are stored, since an op may declare dozens.

use smallvec::SmallVec;

use super::store::{Span, Store, next_index};
use crate::values::Attribute;

/// A property that differs from its default. The properties of one op are sorted by slot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StoredProperty {
    /// Its position among the properties that the op declares.
    pub(crate) slot: u32,
    pub(crate) value: Attribute,
}

pub(crate) type PropertyList = SmallVec<[StoredProperty; 2]>;

/// What fills an entry that no op has any longer.
const VACANT: StoredProperty = StoredProperty { slot: 0, value: Attribute::UNIT };

#[inline]
pub(crate) fn find(stored: &[StoredProperty], slot: usize) -> Option<&Attribute> {
    stored.iter().find(|entry| entry.slot as usize == slot).map(|entry| &entry.value)
}

/// Sets or removes the property at `slot`, and keeps the list sorted.
#[inline]
pub(super) fn set(stored: &mut PropertyList, slot: usize, value: Option<Attribute>) {
    let slot = slot as u32;
    let at = stored.iter().position(|entry| entry.slot >= slot);
    match (at, value) {
        (None, Some(value)) => stored.push(StoredProperty { slot, value }),
        (Some(at), Some(value)) if stored[at].slot == slot => stored[at].value = value,
        (Some(at), Some(value)) => stored.insert(at, StoredProperty { slot, value }),
        (Some(at), None) if stored[at].slot == slot => drop(stored.remove(at)),
        (_, None) => {}
    }
}

impl Store {
    /// Moves `list` to the end of the table.
    #[inline]
    pub(super) fn append_properties(&mut self, list: &mut PropertyList) -> Span {
        if list.is_empty() {
            return Span::default();
        }
        let span = Span { start: next_index(&self.properties), len: list.len() as u32 };
        self.properties.extend(list.drain(..));
        span
    }

    /// Lets `edit` change the properties of `op`. If they no longer fit their old entries, they move to the end of the
    /// table.
    pub(super) fn edit_properties(&mut self, op: u32, edit: impl FnOnce(&mut PropertyList)) {
        let old = self.op(op).properties;
        let range = old.start as usize..old.range().end as usize;
        let entries = &mut self.properties[range.clone()];
        let mut list: PropertyList = entries.iter_mut().map(|entry| std::mem::replace(entry, VACANT)).collect();
        edit(&mut list);
        self.ops[op as usize].properties = if list.len() <= entries.len() {
            entries[..list.len()].swap_with_slice(&mut list);
            Span { start: old.start, len: list.len() as u32 }
        } else {
            // If the old entries are the last of the table, the list can grow in place.
            if range.end == self.properties.len() {
                self.properties.truncate(range.start);
            }
            self.append_properties(&mut list)
        };
    }
}
