//! The patterns that simplify what a loop carries and what a conditional yields, for the ops of any dialect.

mod forwarding;
mod operand;
mod unused;

use isogloss_ir::OpName;

use super::Patterns;

impl Patterns {
    /// Adds the patterns that remove a result or carried value of these `ops` if it always holds one value from outside,
    /// always equals another, or is not used. `terminators` are the ops that end their regions.
    ///
    /// The ops must have the interfaces `RegionBranch` and [`CarriesValues`](crate::memory::CarriesValues). Two results
    /// or block arguments that receive one operand must receive all the same operands.
    #[must_use]
    pub fn with_carried_values(self, ops: &[OpName], terminators: &[OpName]) -> Self {
        self.with_for_each(ops.iter().copied(), forwarding::replace_invariants)
            .with_for_each(ops.iter().copied(), forwarding::replace_duplicates)
            .with_for_each(ops.iter().copied(), unused::drop_unused)
            .with_for_operands(ops.iter().chain(terminators).copied(), operand::simplify_operand)
    }
}
