//! Printing single types and attributes for another format, which has no aliases, as bytecode needs.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::Printer;
use super::distinct::DistinctNumbers;
use super::file::FileState;
use crate::values::attributes::Resource;
use crate::values::{Attribute, Text};

/// The texts of attributes that share their resources and the numbers of their distinct attributes.
pub struct Fragments {
    /// One for each attribute.
    pub texts: Vec<String>,
    /// The resources that were given and then those that the texts refer to, each with a name of its own.
    pub resources: Vec<(Text, Resource)>,
}

impl Fragments {
    /// Prints `attributes`. Fails with the position of the one at which the texts together pass `limit` bytes.
    pub fn print(attributes: &[Attribute], resources: &[Resource], limit: usize) -> Result<Self, usize> {
        let mut reserved = FxHashSet::default();
        // The bodies of unknown attributes keep their distinct numbers. If the first round finds any, a second one avoids them.
        loop {
            let mut file = FileState::default();
            file.mentioned_numbers = Some(Mutex::default());
            *file.distinct_numbers() = DistinctNumbers::new(reserved.clone());
            for resource in resources {
                file.resources().add(resource);
            }
            let mut texts = Vec::with_capacity(attributes.len());
            let mut bytes_left = limit;
            for attribute in attributes {
                let mut p = Printer { length_limit: bytes_left, ..Printer::new(&file) };
                p.print(attribute);
                bytes_left = bytes_left.checked_sub(p.out.len()).ok_or(texts.len())?;
                texts.push(p.out);
            }
            let mentioned = file.mentioned_numbers.take().unwrap_or_default();
            let mentioned = mentioned.into_inner().unwrap_or_else(PoisonError::into_inner);
            if mentioned.is_subset(&reserved) {
                return Ok(Self { texts, resources: file.resources().named() });
            }
            reserved.extend(mentioned);
        }
    }
}

impl Printer<'_> {
    /// Whether the text has no file around it, so that an alias in the body of an unknown attribute must be spelled out.
    pub(crate) fn is_printing_fragments(&self) -> bool {
        self.file.mentioned_numbers.is_some()
    }

    /// Notes that the body of an unknown attribute holds `distinct[number]`.
    pub(crate) fn mention_distinct(&mut self, number: u64) {
        if let Some(numbers) = &self.file.mentioned_numbers {
            numbers.lock().unwrap_or_else(PoisonError::into_inner).insert(number);
        }
    }
}
