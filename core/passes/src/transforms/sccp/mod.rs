//! `--sccp`: sparse conditional constant propagation. [`solver`] finds the constants, and this module puts them in the
//! IR.

mod facts;
mod solver;

use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{BlockId, EditError, InsertPoint, Ir, Op, OpId, Region, ValueId, Verdict};

use self::facts::Facts;
use crate::rewrite::{Constants, is_dead, make_constant};
use crate::{Run, pass};

pass! {
    /// Propagates constants along the paths that can run: through branches, regions and calls.
    ///
    /// It replaces each value that is always one constant, and erases the ops that this leaves dead. It removes no
    /// branch or block; `canonicalize` does that afterwards.
    pub struct Sccp("sccp", Anchor, sccp);
    statistics {
        /// Results and block arguments replaced by constants.
        REPLACED = "num-replaced",
    }
    replaces_values = true;
}

fn sccp(_: &Sccp, run: &mut Run<'_>) -> Verdict {
    let calls = run.analysis();
    let facts = solver::solve(run.root(), &calls);
    let blocks = run.root().walk().flat_map(Op::regions).flat_map(Region::blocks);
    let blocks: Vec<BlockId> = blocks.map(|block| block.id()).filter(|&block| facts.is_executable(block)).collect();
    let mut rewriter = Rewriter { facts, constants: Constants::new(run.root().id()), replaced: 0 };
    for block in blocks {
        rewriter.block(run, block)?;
    }
    run.count(Sccp::REPLACED, rewriter.replaced);
    Ok(())
}

struct Rewriter {
    facts: Facts,
    constants: Constants,
    replaced: usize,
}

impl Rewriter {
    fn block(&mut self, ir: &mut Ir, block: BlockId) -> Result<(), EditError> {
        // It is gone if the op around it was replaced.
        let Some(view) = ir.try_block(block) else { return Ok(()) };
        let arguments = view.arguments().ids();
        let ops: Vec<OpId> = view.ops().map(Op::id).collect();
        for op in ops {
            let view = ir.op(op);
            if view.has_trait::<ConstantLike>() {
                self.constants.hoist(ir, op)?;
            } else if !view.results().is_empty() {
                let mut are_all_replaced = true;
                for result in view.results().ids() {
                    are_all_replaced &= self.replace(ir, result, InsertPoint::Before(op))?;
                }
                if are_all_replaced && is_dead(ir.op(op)) {
                    ir.erase_op(op)?;
                }
            }
        }
        for argument in arguments {
            self.replace(ir, argument, InsertPoint::Start(block))?;
        }
        Ok(())
    }

    /// Returns whether `value` is a constant, and has no uses left.
    fn replace(&mut self, ir: &mut Ir, value: ValueId, point: InsertPoint) -> Result<bool, EditError> {
        let Some((constant, dialect)) = self.facts.constant(value) else { return Ok(false) };
        let view = ir.value(value);
        if !view.is_used() {
            return Ok(true);
        }
        let (ty, location) = (view.ty(), view.location().clone());
        let Some(made) = make_constant(ir.builder(point).at(location), dialect, constant, ty) else { return Ok(false) };
        ir.replace_all_uses(value, made);
        if let Some(op) = ir.value(made).defining_op().map(Op::id) {
            self.constants.hoist(ir, op)?;
        }
        self.replaced += 1;
        Ok(true)
    }
}
