//! Hoisting cheap ops out of the arms of a conditional.
//!
//! Where both ways of a branch meet again at once, and do no more than a few pure ops on the way, those run before the
//! branch instead. Both edges then lead to one block, and the dialect can choose between their operands with no branch.

use isogloss_ir::traits::Pure;
use isogloss_ir::{Block, EditError, InsertPoint, Ir, Op, OpId, RegionId};

use super::{as_plain_branch, is_plain_jump};
use crate::rewrite::branches::only_incoming_edge;
use crate::transforms::inline::rules::cost_of;

/// The most ops that may be hoisted above one branch.
const MOST_OPS: usize = 2;
/// The most values that the two ways may pass differently.
const MOST_CHOICES: usize = 2;

/// Returns how many ops were moved.
pub(super) fn hoist_short_arms(ir: &mut Ir, region: RegionId) -> Result<usize, EditError> {
    let terminators = ir.region(region).blocks().filter_map(Block::last_op);
    let moves: Vec<(OpId, Vec<OpId>)> = terminators.filter_map(|op| Some((op.id(), ops_to_hoist(op)?))).collect();
    let mut moved = 0;
    for (branch, ops) in moves {
        for op in ops {
            ir.move_op(op, InsertPoint::Before(branch))?;
            moved += 1;
        }
    }
    Ok(moved)
}

fn ops_to_hoist(terminator: Op<'_>) -> Option<Vec<OpId>> {
    let branch = as_plain_branch(terminator).filter(|branch| branch.successors().len() == 2)?;
    let mut hoisted = Vec::new();
    let mut ends = Vec::new();
    for (target, passed) in branch.edges() {
        match short_arm(target) {
            Some(jump) => {
                hoisted.extend(target.ops().take_while(|&op| op != jump).map(Op::id));
                ends.push((jump.successor(0), jump.operands()));
            }
            None => ends.push((target, passed)),
        }
    }
    let [(first, first_passed), (second, second_passed)] = <[_; 2]>::try_from(ends).ok()?;
    let choices = first_passed.zip(second_passed).filter(|(first, second)| first != second).count();
    (first == second && hoisted.len() <= MOST_OPS && choices <= MOST_CHOICES).then_some(hoisted)
}

/// The jump that ends `block`, if one edge leads there and all before the jump may be hoisted.
fn short_arm(block: Block<'_>) -> Option<Op<'_>> {
    only_incoming_edge(block).filter(|_| block.arguments().is_empty())?;
    let is_cheap =
        |op: &Op<'_>| op.has_trait::<Pure>() && !op.has_regions() && op.next().is_some() && cost_of(*op) <= 1;
    block.ops().take(MOST_OPS + 1).find(|op| !is_cheap(op)).filter(|&last| is_plain_jump(last))
}
