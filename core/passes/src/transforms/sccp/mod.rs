//! `--sccp`

mod facts;
mod solver;

use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{BlockId, InsertPoint, Ir, Op, OpId, Region, ValueId, Verdict};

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
}

fn sccp(_: &Sccp, run: &mut Run<'_>) -> Verdict {
    let calls = run.analysis();
    let facts = solver::solve(run.root(), &calls);
    let blocks = run.root().walk().flat_map(Op::regions).flat_map(Region::blocks);
    let blocks: Vec<BlockId> = blocks.map(|block| block.id()).filter(|&block| facts.can_run(block)).collect();
    let mut rewriter = Rewriter { facts, constants: Constants::new(run.root().id()), replaced: 0 };
    blocks.into_iter().for_each(|block| rewriter.block(run, block));
    run.count(Sccp::REPLACED, rewriter.replaced);
    Ok(())
}

struct Rewriter {
    facts: Facts,
    constants: Constants,
    replaced: usize,
}

impl Rewriter {
    fn block(&mut self, ir: &mut Ir, block: BlockId) {
        // It is gone if the op around it was replaced.
        let Some(view) = ir.try_block(block) else { return };
        let (arguments, ops) = (view.arguments().ids(), view.ops().map(Op::id).collect::<Vec<_>>());
        for op in ops {
            let view = ir.op(op);
            if view.has_trait::<ConstantLike>() {
                self.hoist(ir, op);
            } else if !view.results().is_empty() {
                let results = view.results().ids().into_iter();
                let left = results.filter(|&result| !self.replace(ir, result, InsertPoint::Before(op))).count();
                if left == 0 && is_dead(ir.op(op)) {
                    ir.erase_op(op).expect("a dead op has no uses");
                }
            }
        }
        arguments.into_iter().for_each(|argument| _ = self.replace(ir, argument, InsertPoint::Start(block)));
    }

    /// Returns whether `value` is a constant, and has no uses left.
    fn replace(&mut self, ir: &mut Ir, value: ValueId, point: InsertPoint) -> bool {
        let Some((constant, dialect)) = self.facts.constant(value) else { return false };
        let view = ir.value(value);
        if !view.is_used() {
            return true;
        }
        let (ty, location) = (view.ty(), view.location().clone());
        let Some(made) = make_constant(ir.builder(point).at(location), dialect, constant, ty) else { return false };
        ir.replace_all_uses(value, made);
        ir.value(made).defining_op().map(Op::id).into_iter().for_each(|op| self.hoist(ir, op));
        self.replaced += 1;
        true
    }

    fn hoist(&mut self, ir: &mut Ir, constant: OpId) {
        self.constants.hoist(ir, constant).expect("a constant stays in its isolated body");
    }
}
