//! The numbers in `distinct[0]<...>`.
//!
//! Distinct attributes are numbered from 0 in the order in which they are printed. But the text of a type or attribute
//! of an unknown dialect is printed unchanged, and may hold such numbers from the source. Those numbers are reserved:
//! the attribute that had one keeps it, and no other attribute gets it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Printer;

/// The numbers of the distinct attributes of one file.
#[derive(Default)]
pub(super) struct DistinctNumbers {
    /// The number of each attribute that was printed, by its identity.
    assigned: FxHashMap<u64, u64>,
    /// The numbers that occur in the text of unknown dialects.
    reserved: FxHashSet<u64>,
    /// The reserved numbers that an attribute has taken. Attributes from different sources may have had the same
    /// number.
    claimed: FxHashSet<u64>,
    /// Every number below this one is assigned or reserved.
    next: u64,
}

impl DistinctNumbers {
    pub(super) fn new(reserved: FxHashSet<u64>) -> Self {
        Self { reserved, ..Self::default() }
    }

    fn number_of(&mut self, identity: u64, number_in_source: Option<u64>) -> u64 {
        if let Some(&number) = self.assigned.get(&identity) {
            return number;
        }
        let number = match number_in_source {
            Some(old) if self.reserved.contains(&old) && self.claimed.insert(old) => old,
            _ => self.next_free(),
        };
        self.assigned.insert(identity, number);
        number
    }

    fn next_free(&mut self) -> u64 {
        while self.reserved.contains(&self.next) {
            self.next += 1;
        }
        let number = self.next;
        self.next += 1;
        number
    }
}

impl Printer<'_> {
    /// The number to print for the distinct attribute with this `identity`.
    pub(crate) fn distinct_number(&mut self, identity: u64, number_in_source: Option<u64>) -> u64 {
        self.file.distinct_numbers().number_of(identity, number_in_source)
    }
}
