//! The handles by which IR is edited.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

/// Names one store among all of the process, so that an id is never taken for one of another store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(NonZeroU32);

impl Stamp {
    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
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

        impl std::hash::Hash for $name {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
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
