//! Interned names.

use std::cell::RefCell;
use std::{cmp, fmt};

use rustc_hash::FxHashMap;
use ustr::Ustr;

/// A name interned for the life of the process: an op name, attribute key, dialect namespace or file name.
///
/// It compares for equality by address and orders by its text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identifier(Ustr);

/// The cache of a thread is emptied at this size, so that it does not grow with a process that lives long.
const MOST_SEEN: usize = 1 << 14;

thread_local! {
    // A cache in front of the global table of `ustr`, which takes a lock even for a name that it already has.
    static SEEN: RefCell<FxHashMap<&'static [u8], Ustr>> = RefCell::default();
}

impl Identifier {
    /// Interns `text`.
    pub fn new(text: &str) -> Self {
        Self::from_utf8(text.as_bytes()).expect("a str is UTF-8")
    }

    pub(crate) fn from_utf8(bytes: &[u8]) -> Option<Self> {
        SEEN.with_borrow_mut(|seen| {
            if let Some(&known) = seen.get(bytes) {
                return Some(Self(known));
            }
            let fresh = Ustr::from(str::from_utf8(bytes).ok()?);
            if seen.len() == MOST_SEEN {
                seen.clear();
            }
            seen.insert(fresh.as_str().as_bytes(), fresh);
            Some(Self(fresh))
        })
    }

    /// The text.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }

    /// The part before the first dot, which names a dialect.
    pub fn namespace(self) -> Option<&'static str> {
        self.as_str().split_once('.').map(|(namespace, _)| namespace)
    }
}

impl From<&str> for Identifier {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl Ord for Identifier {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Identifier {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
