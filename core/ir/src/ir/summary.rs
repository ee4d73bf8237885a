//! Facts about a store that the reader computes for the printer.
//!
//! The printer needs these facts about every body before it prints the first. To compute them then would load the whole
//! IR into the CPU's cache one more time, whereas the reader has just had each body there. Any edit of a store drops
//! its summary, and the printer then computes the facts itself.

use super::store::{NONE, Store};

/// Facts about a store that has not changed since it was read.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    /// How many names like `%0` the generic form needs: one for each op with results, and one for each argument of a
    /// block that is not an entry block.
    pub(crate) numbered: u32,
    /// How many names like `%arg0` it needs.
    pub(crate) entry_arguments: u32,
    /// The result of [`Store::needs_state`].
    pub(crate) needs_state: bool,
}

impl Store {
    /// Whether the text of any type or attribute in it depends on the file around it, as it does if there is an alias
    /// for it.
    pub(crate) fn needs_state(&self) -> bool {
        let mut attributes = self.extras.iter().flat_map(|extra| extra.attributes.iter());
        self.values.iter().any(|value| value.ty.footprint().needs_state)
            || self.properties.iter().any(|property| property.value.footprint().needs_state)
            || attributes.any(|(_, attribute)| attribute.footprint().needs_state)
    }

    /// Scans the tables instead of following the lists, so the store must hold nothing that is erased or detached.
    pub(super) fn summarize(&self) -> Summary {
        let mut numbered = self.ops.iter().filter(|op| op.results.len > 0).count() as u32;
        let mut entry_arguments = 0;
        for block in &self.blocks {
            let is_entry = block.links.prev == NONE;
            if is_entry {
                entry_arguments += block.arguments.len() as u32;
            } else {
                numbered += block.arguments.len() as u32;
            }
        }
        Summary { numbered, entry_arguments, needs_state: self.needs_state() }
    }
}
