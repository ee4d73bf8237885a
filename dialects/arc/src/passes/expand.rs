//! `--arc-expand`: making each retain return its operand.
//!
//! Each retain is rebuilt with a result, and that result is treated as a new definition of the object. SSA updating
//! then makes each use take the latest one, through new block arguments where paths meet. With `return-three`, a retain
//! that only ops without influence separate from a return of three words is first fused with that return.

use isogloss_ir::define::TypeConstraint;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::{ConstantLike, IsolatedFromAbove, ReturnLike, Terminator};
use isogloss_ir::{EditError, InsertPoint, Ir, Op, OpId, Region, RegionId, Value, ValueId, Verdict};
use isogloss_passes::ssa::SsaUpdater;
use isogloss_passes::{Run, pass};
use rustc_hash::FxHashMap;

use super::queries::{is_allocation, own_influence};
use crate::attributes::Family;
use crate::interfaces::{Influence, PackingOp};
use crate::ops::{Alloc, AllocObject, Retain, RetainAndReturnThree};
use crate::types::Register;

pass! {
    /// Makes each retain return its operand, and later uses take that result, so that no register holds the object over
    /// the call.
    ///
    /// It is the inverse of the canonical form of `arc-optimize`, and belongs just before lowering.
    pub struct Expand("arc-expand", Bodies, expand) {
        /// Also makes one op of a retain and the return of three words after it. Today's runtime lacks its function.
        return_three: bool = false,
    }
    statistics {
        /// Retains that return their operand again.
        EXPANDED = "num-expanded",
        /// Retains that became a retain-and-return-three.
        RETURN_THREES = "num-return-threes",
    }
}

fn expand(pass: &Expand, run: &mut Run<'_>) -> Verdict {
    if pass.return_three && run.root().is::<CallableOp>() {
        repack_returns(run);
        let found: Vec<RetainThenReturn> = run.root().children().filter_map(RetainThenReturn::at).collect();
        run.count(Expand::RETURN_THREES, found.len());
        for pair in found {
            pair.fuse(run)?;
        }
    }
    let mut regions = Vec::new();
    let mut walk = run.root().walk();
    while let Some(op) = walk.next() {
        if op != run.root() && op.might_have_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        } else {
            regions.extend(op.regions().filter(|region| !region.is_graph()).map(Region::id));
        }
    }
    for region in regions {
        let expanded = expand_region(run, region)?;
        run.count(Expand::EXPANDED, expanded);
    }
    Ok(())
}

/// Whether the users of `value` can take another that is equal to it. Some need a constant or a stack slot itself, and
/// the result of a terminator cannot be passed along that terminator's own edges.
fn can_be_renamed(value: Value<'_>) -> bool {
    value.defining_op().is_none_or(|op| {
        let is_slot = is_allocation(value) && !op.is::<Alloc>() && !op.is::<AllocObject>();
        !(is_slot || op.has_trait::<ConstantLike>() || op.has_trait::<Terminator>())
    })
}

fn expand_region(ir: &mut Ir, region: RegionId) -> Result<usize, EditError> {
    let retains = ir.region(region).ops().filter_map(Op::cast::<Retain>).filter(|retain| retain.returned().is_none());
    let retains: Vec<OpId> = retains.map(|retain| retain.id()).collect();
    // Each object with the result that takes over from it, in the order of the retains.
    let mut renamed = Vec::new();
    for &old in &retains {
        let operand = ir.op(old).operand(0);
        let is_renamed = can_be_renamed(operand);
        let (object, ty) = (operand.id(), operand.ty());
        let mut state = ir.op(old).header();
        state.add_operand(object).add_result(ty);
        let new = ir.create_op(InsertPoint::Before(old), state);
        ir.erase_op(old)?;
        if is_renamed {
            renamed.push((object, ir.op(new).result(0).id()));
        }
    }
    // The updater would visit all uses of a value from outside once for each of many small regions.
    let is_nested = ir.region(region).parent() != ir.root();
    if is_nested && ir.region(region).single_block().is_some() {
        rename_in_block(ir, region, &renamed);
    } else if !renamed.is_empty() {
        let mut updater = SsaUpdater::new(region);
        for (object, result) in renamed {
            updater.define(object, result);
        }
        // It fails if a branch can pass no further operand. The uses then keep the operands, which is right too.
        updater.finish(ir).ok();
    }
    Ok(retains.len())
}

fn rename_in_block(ir: &mut Ir, region: RegionId, renamed: &[(ValueId, ValueId)]) {
    let mut pending = renamed.iter().peekable();
    let mut latest = FxHashMap::default();
    for op in ir.region(region).ops().map(Op::id).collect::<Vec<_>>() {
        for (position, operand) in ir.op(op).operands().ids().into_iter().enumerate() {
            if let Some(&result) = latest.get(&operand) {
                ir.set_operand(op, position, result);
            }
        }
        if let Some(&(object, result)) =
            pending.next_if(|(_, result)| ir.value(*result).defining_op() == Some(ir.op(op)))
        {
            latest.insert(object, result);
        }
    }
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

/// Gives each return of a struct after a retain its own three insertions, where they were shared or folded away.
fn repack_returns(ir: &mut Ir) {
    let returns = ir.root().children().filter(|op| op.has_trait::<ReturnLike>() && op.operands().len() == 1);
    let loose = returns.filter(|&ret| RetainThenReturn::at(ret).is_none() && retain_before(ret).is_some());
    let loose = loose.filter_map(|ret| Some((ret.id(), ret.operand(0).defined_by::<PackingOp>()?.repacker()?)));
    for (ret, repack) in loose.collect::<Vec<_>>() {
        let all = ir.op(ret).operand(0).id();
        let packed = repack(&mut ir.builder_before(ret), all);
        ir.set_operand(ret, 0, packed);
    }
}

/// A retain, and then the return of three words.
struct RetainThenReturn {
    retain: OpId,
    ret: OpId,
    /// Where each word is used: by the return, or by the ops that pack what it returns.
    words: [(OpId, usize); 3],
}

impl RetainThenReturn {
    fn at(ret: Op<'_>) -> Option<Self> {
        let words = match ret.operands().len() {
            _ if !ret.has_trait::<ReturnLike>() => return None,
            1 => ret.operand(0).single_use().and(ret.operand(0).defined_by::<PackingOp>())?.three_members()?,
            3 => [0, 1, 2].map(|position| (ret, position)),
            _ => return None,
        };
        let retain = retain_before(ret)?;
        let are_words = words.iter().all(|&(user, position)| Register::accepts(user.operand(position).ty()));
        are_words.then(|| Self { retain: retain.id(), ret: ret.id(), words: words.map(|(user, at)| (user.id(), at)) })
    }

    fn fuse(self, ir: &mut Ir) -> Result<(), EditError> {
        let [first, second, third] = self.words.map(|(user, position)| ir.op(user).operand(position).id());
        let retain = ir.op(self.retain);
        let (object, attributes) = (retain.operand(0).id(), retain.discardable_attributes().clone());
        let location = retain.location().clone();
        let fused = RetainAndReturnThree::build(ir.builder_before(self.ret).at(location), object, first, second, third);
        for (name, value) in attributes.iter() {
            ir.set_attribute(fused, name, value.clone());
        }
        for ((user, position), result) in self.words.into_iter().zip(ir.op(fused).results().ids()) {
            ir.set_operand(user, position, result);
            if user != self.ret {
                ir.move_op(user, InsertPoint::Before(self.ret))?;
            }
        }
        match ir.op(self.retain).cast::<Retain>().map_or(1, |retain| retain.count()) {
            1 => return ir.erase_op(self.retain),
            count => ir.set_attribute(self.retain, "count", count - 1),
        }
        Ok(())
    }
}
