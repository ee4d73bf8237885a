//! The keywords that ops of the `gc` dialect hold, and the names of their attributes.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Identifier, Op, Verdict, ensure, enumeration};

/// The attribute that turns on strong mode for all that is nested in its op.
pub const STRONG: &str = "gc.strong";

/// The attribute of a function or call that never runs the collector, and so is no safepoint.
pub const LEAF: &str = "gc.leaf";

/// The attribute of a function whose roots are placed. Its value is the keyword of a [`Collector`], as a string.
pub const ROOTS: &str = "gc.roots";

/// The kinds of collector that roots can be placed for.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Collector {
    /// It frees the objects that no root leads to, and leaves the others where they are.
    Marking,
    /// It may also move any object, and then updates the roots.
    Moving,
}

impl Collector {
    /// The kind for which the roots of `function` are placed, as its attribute [`ROOTS`] says.
    pub fn of(function: Op<'_>) -> Option<Self> {
        Self::from_keyword(function.attribute(ROOTS)?.as_text()?.as_str()?)
    }
}

pub(crate) fn verify(op: Op<'_>, name: Identifier, _: &Attribute) -> Verdict {
    let is_valid = name.as_str() != ROOTS || Collector::of(op).is_some();
    ensure!(op, is_valid, "needs \"marking\" or \"moving\" as its `{ROOTS}`");
    Ok(())
}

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
