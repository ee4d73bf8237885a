//! `--arc-expand`: makes each retain return its operand.
//!
//! The runtime's retain returns the object. If later code uses that result, the object need not be kept in a register
//! or on the stack during the call. The optimiser removes those results, because they hide that two values are the same
//! object, and this pass puts them back.
//!
//! Each retain is rebuilt with a result, which counts as a new definition of the object. [`SsaUpdater`] then makes each
//! use take the latest definition, through new block arguments where paths meet.

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::{ConstantLike, IsolatedFromAbove, Terminator};
use isogloss_ir::{EditError, InsertPoint, Ir, Op, OpId, Region, RegionId, Value, ValueId, Verdict};
use isogloss_passes::ssa::SsaUpdater;
use isogloss_passes::{Run, pass};
use rustc_hash::FxHashMap;

use super::queries::is_allocation;
use super::return_three::fuse_returns;
use crate::ops::{Alloc, AllocObject, Retain};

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
        let fused = fuse_returns(run)?;
        run.count(Expand::RETURN_THREES, fused);
    }
    for region in own_regions(run.root()) {
        let expanded = expand_region(run, region)?;
        run.count(Expand::EXPANDED, expanded);
    }
    Ok(())
}

/// The regions with control flow in `root`. Those of nested isolated ops are left to the pass's own run on those ops.
fn own_regions(root: Op<'_>) -> Vec<RegionId> {
    let mut regions = Vec::new();
    let mut walk = root.walk();
    while let Some(op) = walk.next() {
        if op != root && op.might_have_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        } else {
            regions.extend(op.regions().filter(|region| !region.is_graph()).map(Region::id));
        }
    }
    regions
}

/// The result of a retain, which takes the place of its operand from there on.
#[derive(Clone, Copy)]
struct Renaming {
    retain: OpId,
    object: ValueId,
    result: ValueId,
}

/// Whether the users of `value` can take another that is equal to it. Some need a constant or a stack slot itself, and
/// the result of a terminator cannot be passed along that terminator's own edges.
fn can_be_renamed(value: Value<'_>) -> bool {
    value.defining_op().is_none_or(|op| {
        let is_slot = is_allocation(value) && !op.is::<Alloc>() && !op.is::<AllocObject>();
        !(is_slot || op.has_trait::<ConstantLike>() || op.has_trait::<Terminator>())
    })
}

/// Gives each retain in `region` a result, and returns how many there were.
fn expand_region(ir: &mut Ir, region: RegionId) -> Result<usize, EditError> {
    let retains = ir.region(region).ops().filter_map(Op::cast::<Retain>).filter(|retain| retain.returned().is_none());
    let retains: Vec<OpId> = retains.map(|retain| retain.id()).collect();
    let mut renamings = Vec::new();
    for &old in &retains {
        let operand = ir.op(old).operand(0);
        let is_renamed = can_be_renamed(operand);
        let (object, ty) = (operand.id(), operand.ty());
        let mut state = ir.op(old).header();
        state.add_operand(object).add_result(ty);
        let new = ir.create_op(InsertPoint::Before(old), state);
        ir.erase_op(old)?;
        if is_renamed {
            renamings.push(Renaming { retain: new, object, result: ir.op(new).result(0).id() });
        }
    }
    // The updater visits all uses of an object, also those outside the region. With many small regions, such as the
    // arms of `scf.if`s, that would take quadratic time.
    let is_nested = ir.region(region).parent() != ir.root();
    if is_nested && ir.region(region).single_block().is_some() {
        rename_in_block(ir, region, &renamings);
    } else if !renamings.is_empty() {
        let mut updater = SsaUpdater::new(region);
        for Renaming { object, result, .. } in renamings {
            updater.define(object, result);
        }
        // This fails if a terminator cannot pass one more argument. The uses then keep the old value, which is correct.
        updater.finish(ir).ok();
    }
    Ok(retains.len())
}

/// Applies `renamings`, which are in the order of their retains, in one walk over the only block of `region`.
fn rename_in_block(ir: &mut Ir, region: RegionId, renamings: &[Renaming]) {
    let mut upcoming = renamings.iter().peekable();
    let mut latest = FxHashMap::default();
    let ops: Vec<OpId> = ir.region(region).ops().map(Op::id).collect();
    for op in ops {
        for (position, operand) in ir.op(op).operands().ids().into_iter().enumerate() {
            if let Some(&result) = latest.get(&operand) {
                ir.set_operand(op, position, result);
            }
        }
        if let Some(renaming) = upcoming.next_if(|renaming| renaming.retain == op) {
            latest.insert(renaming.object, renaming.result);
        }
    }
}
