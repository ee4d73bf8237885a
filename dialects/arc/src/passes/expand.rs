//! `--arc-expand`

use isogloss_ir::define::TypeConstraint;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::{ConstantLike, ReturnLike, Terminator};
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
    let failure = |run: &Run<'_>, why: EditError| run.root().error(why);
    if pass.return_three && run.root().is::<CallableOp>() {
        repack_returns(run);
        let endings: Vec<Ending> = run.root().children().filter_map(Ending::at).collect();
        run.count(Expand::RETURN_THREES, endings.len());
        endings.into_iter().try_for_each(|ending| ending.fuse(run)).map_err(|why| failure(run, why))?;
    }
    let (mut regions, mut walk) = (Vec::new(), run.root().walk());
    while let Some(op) = walk.next() {
        match op != run.root() && op.might_have_trait::<isogloss_ir::traits::IsolatedFromAbove>() {
            true => walk.skip_regions(),
            false => regions.extend(op.regions().filter(|region| !region.is_graph()).map(Region::id)),
        }
    }
    for region in regions {
        let expanded = expand_region(run, region).map_err(|why| failure(run, why))?;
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
    let mut renamed = Vec::new();
    for &old in &retains {
        let (mut state, object) = (ir.op(old).header(), ir.op(old).operand(0));
        let (is_renamed, object, ty) = (can_be_renamed(object), object.id(), object.ty());
        state.add_operand(object).add_result(ty);
        let new = ir.create_op(InsertPoint::Before(old), state);
        ir.erase_op(old)?;
        renamed.extend(is_renamed.then(|| (object, ir.op(new).result(0).id())));
    }
    // The updater would visit all uses of a value from outside once for each of many small regions.
    let is_nested = ir.region(region).parent() != ir.root();
    if is_nested && ir.region(region).single_block().is_some() {
        rename_in_block(ir, region, &renamed);
    } else if !renamed.is_empty() {
        let mut updater = SsaUpdater::new(region);
        renamed.into_iter().for_each(|(object, result)| _ = updater.define(object, result));
        // It fails if a branch can pass no further operand. The uses then keep the operands, which is right too.
        updater.finish(ir).ok();
    }
    Ok(retains.len())
}

fn rename_in_block(ir: &mut Ir, region: RegionId, renamed: &[(ValueId, ValueId)]) {
    let (mut pending, mut latest) = (renamed.iter().peekable(), FxHashMap::default());
    for op in ir.region(region).ops().map(Op::id).collect::<Vec<_>>() {
        for (position, operand) in ir.op(op).operands().ids().into_iter().enumerate() {
            latest.get(&operand).into_iter().for_each(|&result| ir.set_operand(op, position, result));
        }
        latest.extend(pending.next_if(|(_, result)| ir.value(*result).defining_op() == Some(ir.op(op))).copied());
    }
}

/// The last native retain before `ret`, if it can move down to there.
fn retain_before(ret: Op<'_>) -> Option<Retain<'_>> {
    let earlier = std::iter::successors(Some(ret), |op| {
        op.previous().or_else(|| {
            let block = op.block().filter(|block| block.incoming().nth(1).is_none())?;
            block.incoming().next().map(|edge| edge.op()).filter(|branch| branch.successors().len() == 1)
        })
    });
    let mut inert = earlier.skip(1).take_while(|&op| own_influence(op) == Influence::None && !op.has_regions());
    let is_plain =
        |retain: &Retain<'_>| retain.family() == Family::Native && !retain.is_nonatomic() && !retain.is_used();
    inert.find_map(|op| op.cast().filter(is_plain))
}

/// Gives each return of a struct after a retain its own three insertions, where they were shared or folded away.
fn repack_returns(ir: &mut Ir) {
    let returns = ir.root().children().filter(|op| op.has_trait::<ReturnLike>() && op.operands().len() == 1);
    let loose = returns.filter(|&ret| Ending::at(ret).is_none() && retain_before(ret).is_some());
    let loose = loose.filter_map(|ret| Some((ret.id(), ret.operand(0).defined_by::<PackingOp>()?.repacker()?)));
    for (ret, repack) in loose.collect::<Vec<_>>() {
        let all = ir.op(ret).operand(0).id();
        let packed = repack(&mut ir.builder_before(ret), all);
        ir.set_operand(ret, 0, packed);
    }
}

/// A retain, and then the return of three words.
struct Ending {
    retain: OpId,
    ret: OpId,
    /// Where each word is used: by the return, or by the ops that pack what it returns.
    words: [(OpId, usize); 3],
}

impl Ending {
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
        attributes.iter().for_each(|(name, value)| ir.set_attribute(fused, name, value.clone()));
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
