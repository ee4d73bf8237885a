//! The limit on what a foreign text may stand for without spelling it out.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::diagnostics::Source;
use crate::values::Invalid;

const FOR_ANY_TEXT: usize = 8 << 20;
const FOR_EACH_BYTE: usize = 64;

/// Amounts up to this are not counted: they cannot outgrow the text, and threads would contend for the count.
const NEGLIGIBLE: usize = 256;

/// How many bytes the aliases, ranges and other shorthands of a text may stand for: 8 MiB, plus 64 times its size.
///
/// A reader spends from it before it expands a shorthand, so that a small input cannot ask for much.
///
/// ```
/// use isogloss_ir::{Allowance, Source};
///
/// let allowance = Allowance::of(&Source::new("a", "repeat 5000000 x; repeat 5000000 y"));
/// assert!(allowance.spend(5_000_000).is_ok());
/// assert!(allowance.spend(5_000_000).unwrap_err().to_string().contains("limit of 8 MiB"));
/// ```
#[derive(Debug)]
pub struct Allowance {
    limit: usize,
    spent: AtomicUsize,
}

impl Allowance {
    /// All that `source` may spend.
    pub fn of(source: &Source) -> Self {
        let limit = source.bytes().len().saturating_mul(FOR_EACH_BYTE).saturating_add(FOR_ANY_TEXT);
        Self { limit, spent: AtomicUsize::new(0) }
    }

    /// Counts `bytes`, and fails if that passes the limit. Up to 256 are not counted, so spend for a whole shorthand at once.
    #[inline]
    pub fn spend(&self, bytes: usize) -> Result<(), Invalid> {
        if bytes <= NEGLIGIBLE {
            return Ok(());
        }
        _ = self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |spent| Some(spent.saturating_add(bytes)));
        Invalid::unless(!self.is_overspent(), || {
            format!("the input expands past the limit of {} MiB", self.limit >> 20)
        })
    }

    /// Whether [`spend`](Self::spend) has failed.
    ///
    /// If threads share the allowance, chance decides which of them fail. Read again on one thread to get a stable error.
    pub fn is_overspent(&self) -> bool {
        self.spent.load(Ordering::Relaxed) > self.limit
    }
}
