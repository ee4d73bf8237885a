//! The keywords that ops of the `gc` dialect hold, and the names of their attributes.

use isogloss_ir::enumeration;

/// The attribute that turns on strong mode for all that is nested in its op.
pub const STRONG: &str = "gc.strong";

/// How an atomic access is ordered with others, as in LLVM.
#[enumeration(i64)]
#[non_exhaustive]
pub enum Ordering {
    /// It is never torn, but has no order with other accesses.
    Unordered = 1,
    /// All accesses to its address have one order.
    Monotonic = 2,
    /// No later access moves before it.
    Acquire = 4,
    /// No earlier access moves after it.
    Release = 5,
    /// No access moves past it, in either direction.
    AcqRel = 6,
    /// All accesses of this kind have one order.
    SeqCst = 7,
}
