//! How values lie in objects.
//!
//! An object is a header word, then the words that the collector scans, and then integers and booleans. The collector follows
//! a scanned word only if it points into the heap. So null, the address of code and the bounds of a slice may be among them.

use isogloss::Type;

use super::Slice;

pub(crate) const WORD_BYTES: i64 = 8;
pub(crate) const HEADER_BYTES: i64 = WORD_BYTES;
/// It keeps the size of an array within the header, and the bounds of a slice within one word.
pub(crate) const LONGEST_ARRAY: i64 = 1 << 28;

pub(crate) fn words_of(ty: Type) -> i64 {
    if ty.is::<Slice>() { 2 } else { 1 }
}

pub(crate) fn is_scanned(ty: Type) -> bool {
    !ty.is_integer()
}

/// Where an object has its fields.
pub(crate) struct Layout {
    /// In bytes from the start of the object, in the order in which the fields were given.
    pub(crate) offsets: Vec<i64>,
    pub(crate) scanned_words: i64,
    pub(crate) bytes: i64,
}

impl Layout {
    pub(crate) fn of(fields: &[Type]) -> Self {
        let scanned_words: i64 = fields.iter().filter(|&&ty| is_scanned(ty)).map(|&ty| words_of(ty)).sum();
        let mut next_scanned = HEADER_BYTES;
        let mut next_other = HEADER_BYTES + scanned_words * WORD_BYTES;
        let mut offsets = Vec::new();
        for &ty in fields {
            let next = if is_scanned(ty) { &mut next_scanned } else { &mut next_other };
            offsets.push(*next);
            *next += words_of(ty) * WORD_BYTES;
        }
        Self { offsets, scanned_words, bytes: next_other }
    }
}
