//! What ops tell the pass.

use isogloss_ir::interface;

/// An op that is undefined for some operands, but can tell when its own are harmless. A division by a constant other than
/// zero is the usual case.
///
/// It is asked of ops with the trait [`NoEffects`](isogloss_ir::traits::NoEffects), and of plain loads. One that is
/// [`Pure`](isogloss_ir::traits::Pure) can always run.
#[interface]
pub trait Speculatable<'a> {
    /// Whether it is defined wherever its operands are, so that it may run where it did not before.
    fn is_speculatable(&self) -> bool;
}
