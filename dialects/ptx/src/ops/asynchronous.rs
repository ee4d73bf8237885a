//! Finds out whether an asynchronous instruction may use the register that holds a value.
//!
//! A value shares its register with the block arguments that it is passed to, and with the results that keep it under a
//! guard. A breadth-first search follows those links from the value in question. Passes ask about every op, so to keep
//! them linear, a search gives up after [`STEP_LIMIT`] steps and answers "yes", which forbids the rewrite.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Definition, Op, Use, Value};

use super::{Instruction, Undef, kept};
use crate::types::Scalar;

/// How many uses and edges one search looks at.
const STEP_LIMIT: usize = 256;

/// Whether an asynchronous instruction may still be writing the register that holds `value`.
pub(super) fn may_be_written_asynchronously(value: Value<'_>) -> bool {
    Search::default().run(value, false).is_err()
}

/// Whether an asynchronous instruction may read or write the register that holds `value`.
pub(super) fn may_be_used_asynchronously(value: Value<'_>) -> bool {
    Search::default().run(value, true).is_err()
}

/// Ends a search that has found an asynchronous instruction, or cannot rule one out.
struct Possible;

#[derive(Default)]
struct Search<'a> {
    /// The values of the register that were found besides the first. There are few, so a list serves as a set.
    found: Vec<Value<'a>>,
    steps: usize,
}

impl<'a> Search<'a> {
    /// Searches backwards from `start` through definitions, and with `follows_uses` also forwards.
    fn run(mut self, start: Value<'a>, follows_uses: bool) -> Result<(), Possible> {
        // Asynchronous instructions work on registers of 32 bits only.
        if Scalar::of(start.ty()).is_none_or(|scalar| scalar.width() != 32) {
            return Ok(());
        }
        let mut next = Some(start);
        let mut visited = 0;
        while let Some(value) = next {
            self.follow_definition(value)?;
            if follows_uses {
                for used in value.uses() {
                    self.follow_use(used)?;
                }
            }
            next = self.found.get(visited).copied();
            visited += 1;
        }
        Ok(())
    }

    /// Takes a step, which may have led to another value of the register.
    fn step(&mut self, to: Option<Value<'a>>) -> Result<(), Possible> {
        self.steps += 1;
        // One `ptx.undef` serves all unwritten registers of a type, so it does not link them.
        if let Some(value) = to
            && value.defined_by::<Undef>().is_none()
            && !self.found.contains(&value)
        {
            self.found.push(value);
        }
        if self.steps > STEP_LIMIT { Err(Possible) } else { Ok(()) }
    }

    fn follow_definition(&mut self, value: Value<'a>) -> Result<(), Possible> {
        match value.definition() {
            Definition::Result(op, position) => {
                if op.cast::<Instruction>().is_some_and(Instruction::is_asynchronous) {
                    return Err(Possible);
                }
                self.step(kept(op).and_then(|kept| kept.get(position)))
            }
            Definition::Argument(block, position) => {
                for edge in block.incoming() {
                    let branch = small_branch(edge.op())?;
                    self.step(branch.forwarded(edge.position()).get(position))?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn follow_use(&mut self, used: Use<'a>) -> Result<(), Possible> {
        let user = used.op();
        if user.cast::<Instruction>().is_some_and(|user| user.asynchronous_sources().contains(&used.position())) {
            return Err(Possible);
        }
        // The values that an op keeps or passes on are its last operands, so they are counted from the end.
        let mut from_end = user.operands().len() - used.position();
        if let Some(kept) = kept(user) {
            return self.step(kept.len().checked_sub(from_end).and_then(|position| user.results().get(position)));
        }
        if user.successors().len() > 0 {
            let branch = small_branch(user)?;
            for (successor, target) in user.successors().enumerate().rev() {
                let passed = branch.forwarded(successor).len();
                if from_end <= passed {
                    return self.step(target.arguments().get(passed - from_end));
                }
                from_end -= passed;
            }
        }
        self.step(None)
    }
}

/// `op` as a branch whose edges can be looked up in constant time.
fn small_branch(op: Op<'_>) -> Result<BranchOp<'_>, Possible> {
    op.cast::<BranchOp>().filter(|_| op.successors().len() <= 2).ok_or(Possible)
}
