//! The handles by which IR is edited.

use std::collections::HashMap;
use std::fmt;
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

/// The identity of a [store](super::store): a number from a counter that the whole process shares.
///
/// Every id holds the stamp of its store beside its index. An id from another function or another `Ir` is therefore
/// never mistaken for a local one, and "are these in the same isolated body?" is a comparison of two stamps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(NonZeroU32);

/// A hash table with an entry for each store.
pub(crate) type ByStamp<T> = HashMap<Stamp, T, BuildHasherDefault<RunHasher>>;

impl Hash for Stamp {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.0.get());
    }
}

/// Hashes each run of 8 consecutive stamps to 8 consecutive buckets, and scatters the runs.
///
/// Stores are usually visited in the order in which they were made, so this saves most of the cache misses of a large
/// table.
#[derive(Default)]
pub(crate) struct RunHasher(u64);

impl Hasher for RunHasher {
    #[inline]
    fn write_u32(&mut self, number: u32) {
        let run = u64::from(number >> 3);
        let within = u64::from(number & 7);
        // The table takes the bucket from the low bits, and compares the top seven bits before it compares keys. So the
        // position within the run goes into both. The multiplier is 2^64 divided by the golden ratio.
        self.0 = (run.wrapping_mul(0x9E37_79B9_7F4A_7C15) << 3 | within) ^ within << 61;
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("a stamp hashes as one u32");
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

impl Stamp {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        // If the counter wraps around, zero is skipped.
        NonZeroU32::new(NEXT.fetch_add(1, Ordering::Relaxed)).map_or_else(Self::fresh, Self)
    }
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $noun:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// An id is never reused. Using one that was erased, or one of another [`Ir`](crate::Ir), panics.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $name {
            pub(crate) stamp: Stamp,
            pub(crate) index: u32,
        }

        impl Hash for $name {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                state.write_u64(u64::from(self.stamp.0.get()) << 32 | u64::from(self.index));
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} {}.{}", $noun, self.stamp.0, self.index)
            }
        }
    )*};
}

ids! {
    /// The handle of an [`Op`](crate::Op).
    OpId "op";
    /// The handle of a [`Block`](crate::Block).
    BlockId "block";
    /// The handle of a [`Region`](crate::Region).
    RegionId "region";
    /// The handle of a [`Value`](crate::Value).
    ValueId "value";
}
