//! Restoring a dialect's rules about where the operands of its ops come from.

use isogloss_ir::{Ir, Verdict};

/// How a dialect makes its ops valid again after a pass has replaced or moved values. The dialect offers it by
/// [`Registry::provide`](isogloss_ir::Registry::provide).
///
/// Generic passes assume that a value may be replaced by any other that is equal to it. A dialect needs a repair if its
/// verifier asks more of an operand than its type, as `affine` does of a subscript. A pipeline runs the repairs after
/// each pass that sets [`REPLACES_VALUES`](crate::Pass::REPLACES_VALUES) and has changed the IR.
#[derive(Clone, Copy, Debug)]
pub struct Repair(fn(&mut Ir) -> Verdict);

impl Repair {
    /// `repair` rewrites the dialect's ops in the root, at any depth, that break such a rule. It keeps their meaning.
    pub fn new(repair: fn(&mut Ir) -> Verdict) -> Self {
        Self(repair)
    }

    /// Runs the repairs of all dialects.
    pub(crate) fn run_all(ir: &mut Ir) -> Verdict {
        let repairs: Vec<Self> = ir.context().dialects().filter_map(|dialect| dialect.service().copied()).collect();
        repairs.into_iter().try_for_each(|Self(repair)| repair(ir))
    }
}
