//! What is known of a body for as long as it is just as it was read.

use super::store::{NONE, Store};

/// Facts that the reader notes while a body is still in the cache, so that the printer need not visit it for them.
#[derive(Clone, Copy)]
pub(crate) struct Census {
    /// The ops with results, and the arguments of blocks that are no entry.
    pub(crate) numbered: u32,
    pub(crate) entry_arguments: u32,
    pub(crate) needs_state: bool,
}

impl Store {
    /// Whether any type or attribute in it may need an alias.
    pub(crate) fn needs_state(&self) -> bool {
        let mut attributes = self.extras.iter().flat_map(|extra| extra.attributes.iter()).map(|(_, value)| value);
        self.values.iter().any(|value| value.ty.footprint().needs_state)
            || self.properties.iter().any(|property| property.value.footprint().needs_state)
            || attributes.any(|attribute| attribute.footprint().needs_state)
    }

    /// Counts the tables, which is right while they hold nothing that is erased or detached.
    pub(super) fn take_census(&self) -> Census {
        let arguments = |of_entries: bool| {
            let blocks = self.blocks.iter().filter(|block| (block.links.prev == NONE) == of_entries);
            blocks.map(|block| block.arguments.len() as u32).sum::<u32>()
        };
        Census {
            numbered: self.ops.iter().filter(|op| op.results.len > 0).count() as u32 + arguments(false),
            entry_arguments: arguments(true),
            needs_state: self.needs_state(),
        }
    }
}
