//! The option `return-three` of `--arc-expand`: fuses a retain with a return of three words after it.
//!
//! A function that retains an object and then returns three words must save those words around the call. With
//! `arc.retain_and_return_three` it can pass them along, and end in a tail call.
//!
//! The retain moves down to the return. That is safe if control goes straight from one to the other, and nothing on the
//! way may release an object or read a count.

use isogloss_ir::define::TypeConstraint;
use isogloss_ir::traits::ReturnLike;
use isogloss_ir::{EditError, InsertPoint, Ir, Op, OpId};

use super::queries::own_influence;
use crate::attributes::Family;
use crate::interfaces::{Influence, PackingOp};
use crate::ops::{Retain, RetainAndReturnThree};
use crate::types::Register;

/// Fuses what it can in the function that is the root of `ir`, and returns how many retains it fused.
pub(super) fn fuse_returns(ir: &mut Ir) -> Result<usize, EditError> {
    repack_returns(ir);
    let candidates: Vec<Candidate> = ir.root().children().filter_map(Candidate::at).collect();
    for candidate in &candidates {
        candidate.fuse(ir)?;
    }
    Ok(candidates.len())
}

/// The op that always runs just before `op`, and always leads to it.
fn only_predecessor(op: Op<'_>) -> Option<Op<'_>> {
    if let Some(previous) = op.previous() {
        return Some(previous);
    }
    let mut edges = op.block()?.incoming();
    let branch = edges.next()?.op();
    (edges.next().is_none() && branch.successors().len() == 1).then_some(branch)
}

/// The last native retain before `ret`, if it can move down to there.
fn retain_before(ret: Op<'_>) -> Option<Retain<'_>> {
    let mut op = ret;
    loop {
        op = only_predecessor(op)?;
        if own_influence(op) != Influence::None || op.has_regions() {
            return None;
        }
        if let Some(retain) = op.cast::<Retain>()
            && retain.family() == Family::Native
            && !retain.is_nonatomic()
            && !retain.is_used()
        {
            return Some(retain);
        }
    }
}

/// Rebuilds each returned struct that only its form keeps from being fused. Earlier passes may have folded away some of
/// the ops that insert its three words, or made several returns share them.
fn repack_returns(ir: &mut Ir) {
    let mut repacks = Vec::new();
    for ret in ir.root().children() {
        if ret.has_trait::<ReturnLike>()
            && ret.operands().len() == 1
            && Candidate::at(ret).is_none()
            && retain_before(ret).is_some()
            && let Some(repack) = ret.operand(0).defined_by::<PackingOp>().and_then(|op| op.repacker())
        {
            repacks.push((ret.id(), repack));
        }
    }
    for (ret, repack) in repacks {
        let original = ir.op(ret).operand(0).id();
        let copy = repack(&mut ir.builder_before(ret), original);
        ir.set_operand(ret, 0, copy);
    }
}

/// An operand that holds one of the returned words. `user` is the return, or an op that inserts the word in a struct.
#[derive(Clone, Copy)]
struct WordUse {
    user: OpId,
    position: usize,
}

/// A retain and a return that can be fused.
struct Candidate {
    retain: OpId,
    ret: OpId,
    words: [WordUse; 3],
}

impl Candidate {
    /// The candidate that ends at `ret`, if that op returns three words or a struct of them.
    fn at(ret: Op<'_>) -> Option<Self> {
        if !ret.has_trait::<ReturnLike>() {
            return None;
        }
        let words = match ret.operands().len() {
            1 if ret.operand(0).single_use().is_some() => ret.operand(0).defined_by::<PackingOp>()?.three_members()?,
            3 => [0, 1, 2].map(|position| (ret, position)),
            _ => return None,
        };
        let retain = retain_before(ret)?;
        if !words.iter().all(|&(user, position)| Register::accepts(user.operand(position).ty())) {
            return None;
        }
        let words = words.map(|(user, position)| WordUse { user: user.id(), position });
        Some(Self { retain: retain.id(), ret: ret.id(), words })
    }

    fn fuse(&self, ir: &mut Ir) -> Result<(), EditError> {
        let [first, second, third] = self.words.map(|word| ir.op(word.user).operand(word.position).id());
        let retain = ir.op(self.retain);
        let object = retain.operand(0).id();
        let count = retain.cast::<Retain>().map_or(1, |retain| retain.count());
        let attributes = retain.discardable_attributes().clone();
        let location = retain.location().clone();

        let fused = RetainAndReturnThree::build(ir.builder_before(self.ret).at(location), object, first, second, third);
        for (name, value) in attributes.iter() {
            ir.set_attribute(fused, name, value.clone());
        }
        for (word, result) in self.words.into_iter().zip(ir.op(fused).results().ids()) {
            ir.set_operand(word.user, word.position, result);
            // The struct is now built from the results of the new op, and so must be built after it.
            if word.user != self.ret {
                ir.move_op(word.user, InsertPoint::Before(self.ret))?;
            }
        }
        // The new op retains once. Any further references are left to the old one.
        if count == 1 {
            return ir.erase_op(self.retain);
        }
        ir.set_attribute(self.retain, "count", count - 1);
        Ok(())
    }
}
