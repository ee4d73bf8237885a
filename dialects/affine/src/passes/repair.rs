//! Making the operands of maps valid again after a generic pass.
//!
//! Such a pass may replace a value by any other that is equal to it, and the two need not have the same
//! [role](crate::Role). For example, an `affine.apply` may take a loaded value as a symbol, and `--mem2reg` may find that
//! value to be the counter of a loop. If so, the symbol becomes a dimension. Where that is not enough, the op is lowered,
//! since the ops of `arith`, `scf` and `memref` take any values. Its results may then be invalid for later ops in turn.

use isogloss_ir::affine::Variable;
use isogloss_ir::{Ir, Op, OpId, Verdict};

use super::lower::lower;
use super::simplify::{NewInputs, is_well_formed, renumber};
use crate::interfaces::{AppliesMapsOp, set_map};
use crate::roles::{RoleChecker, Violation};
use crate::{AppliedMap, Role};

pub(super) fn repair(ir: &mut Ir) -> Verdict {
    let root = ir.root();
    let broken = root.context().map(root.children().collect(), |child| has_violation(child).then(|| child.id()));
    if broken.iter().all(Option::is_none) {
        return Ok(());
    }
    // The functions of a module are repaired one by one. But a repair in a function may affect the ops after it.
    let is_isolated = |&op: &OpId| ir.op(op).has_trait::<isogloss_ir::traits::IsolatedFromAbove>();
    let mut parts: Vec<OpId> = broken.into_iter().flatten().collect();
    if !parts.iter().all(is_isolated) {
        parts = vec![root.id()];
    }
    for part in parts {
        // Ops are visited in the order of the text, which nearly always has definitions before their uses.
        while repair_once(ir, part)? {}
    }
    Ok(())
}

fn has_violation(root: Op<'_>) -> bool {
    let mut checker = RoleChecker::new();
    root.walk().filter_map(Op::cast).any(|op| checker.check(op).is_some())
}

/// Repairs each op in `root`, and returns whether there was any to repair.
fn repair_once(ir: &mut Ir, root: OpId) -> Result<bool, isogloss_ir::Diagnostics> {
    let ops: Vec<OpId> = ir.op(root).walk().filter(|op| op.is::<AppliesMapsOp>()).map(Op::id).collect();
    let mut checker = RoleChecker::new();
    let mut has_changed = false;
    for op in ops {
        while let Some(view) = ir.try_op(op).and_then(Op::cast::<AppliesMapsOp>)
            && let Some(violation) = checker.check(view)
        {
            has_changed = true;
            match with_symbol_as_dimension(view, violation) {
                Some(applied) => set_map(ir, op, violation.map, applied),
                None => lower(ir, op)?,
            }
        }
    }
    Ok(has_changed)
}

/// The map of `violation` with a dimension for the value at fault, if that mends it and the map stays affine.
fn with_symbol_as_dimension(op: AppliesMapsOp<'_>, violation: Violation) -> Option<AppliedMap> {
    let old = op.map_uses()[violation.map].applied();
    let (dimensions, culprit) = (old.map.dimension_count(), old.operands[violation.input]);
    let mut inputs = NewInputs::default();
    let mut variables = Vec::new();
    for (position, &operand) in old.operands.iter().enumerate() {
        variables.push(inputs.add(operand, position >= dimensions && operand != culprit));
    }
    let replace = |variable: Variable| variables[variable.input_position(dimensions)].clone();
    let new = renumber(&inputs.finish(old.map.results().map(|result| result.substitute_with(replace)).collect()));
    let is_mended = violation.found == Role::Dimension && new.map.results().all(is_well_formed);
    is_mended.then_some(new)
}
