//! `--convert-scf-to-cf`: lowering structured control flow to blocks and branches.
//!
//! Every op is lowered in the same three steps. Its block is split just before it, into a *head* and a *tail*. The
//! blocks of its regions are moved in between, and their terminators become branches. Last, the head gets a branch into
//! those blocks, and the op's results are replaced by values that the tail can see. Each `lower_` function shows the
//! blocks that it makes.
//!
//! The pass first lists and checks all ops to lower, so that it changes nothing if one of them is refused. The order of
//! that list makes the pass linear. Outer ops come first, because moving a region costs time for each block in it, and
//! lowering the ops inside would add blocks. Within a block the last op comes first, because splitting a block moves
//! all ops after the split.

use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops::{AddI, CmpI, IndexCast};
use isogloss_cf::ops::{Br, CondBr, Switch};
use isogloss_ir::traits::{IsolatedFromAbove, Terminator};
use isogloss_ir::{
    BitInt, BlockPoint, Builder, Diagnostics, EditError, InsertPoint, Op, OpDef, OpId, Region, RegionId, Type, Verdict,
    bail, ensure,
};
use isogloss_passes::{Run, pass};

use super::edit::{
    SplitBlock, copy_llvm_attributes, inline_execute_region, inline_region, replace_by_block_arguments, split_block_at,
    unregistered_exit, uses_own_result,
};
use super::sequential::replace_by_nest;
use crate::ops::{ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, Reduce, While, block_of, terminator_of};

pass! {
    /// Turns the conditionals and loops of `scf` into blocks and `cf` branches.
    ///
    /// Parallel loops become sequential ones. A loop's attributes whose values are of the `llvm` dialect, such as an
    /// `#llvm.loop_annotation`, go to the branch that repeats it. The pass fails on an `scf.forall` that writes shared
    /// tensors, and on an op in a region that must keep to one block.
    pub struct ConvertScfToCf("convert-scf-to-cf", Bodies, convert);
    statistics {
        /// Conditionals and loops converted.
        CONVERTED = "num-converted",
    }
}

fn convert(_: &ConvertScfToCf, run: &mut Run<'_>) -> Verdict {
    let steps = plan(run.root())?;
    run.count(ConvertScfToCf::CONVERTED, steps.len());
    for Step { op, lower } in steps {
        lower(&mut run.builder_before(op), op)?;
    }
    Ok(())
}

/// Replaces an op by blocks. It is given a builder that inserts before the op.
type Lowering = fn(&mut Builder<'_>, OpId) -> Result<(), EditError>;

/// The function that lowers `op`, if this pass lowers it.
fn lowering_of(op: Op<'_>) -> Option<Lowering> {
    if op.is::<If>() {
        Some(lower_if)
    } else if op.is::<For>() {
        Some(lower_for)
    } else if op.is::<While>() {
        Some(lower_while)
    } else if op.is::<IndexSwitch>() {
        Some(lower_switch)
    } else if op.is::<ExecuteRegion>() {
        Some(lower_execute_region)
    } else if op.is::<Parallel>() || op.is::<Forall>() {
        Some(lower_parallel_loop)
    } else {
        None
    }
}

struct Step {
    op: OpId,
    lower: Lowering,
}

/// The ops under `root` in the order in which to lower them, or an error for each that cannot be lowered.
fn plan(root: Op<'_>) -> Result<Vec<Step>, Diagnostics> {
    let mut steps = Vec::new();
    let mut errors = Diagnostics::new();
    let mut walk = root.walk();
    while let Some(op) = walk.next() {
        // The pass runs on each isolated op separately.
        if op != root && op.has_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
            continue;
        }
        if !op.has_regions() {
            continue;
        }
        if lowering_of(op).is_some() {
            errors.record(check_lowerable(op));
        }
        for child in op.children().rev() {
            if child.has_regions()
                && let Some(lower) = lowering_of(child)
            {
                steps.push(Step { op: child.id(), lower });
            }
        }
    }
    errors.into_verdict()?;
    Ok(steps)
}

fn check_lowerable(op: Op<'_>) -> Verdict {
    if let Some(forall) = op.cast::<Forall>() {
        ensure!(op, forall.writes_nothing(), "cannot become blocks while it writes shared tensors");
    }
    if let Some(exit) = op.regions().find_map(unregistered_exit) {
        bail!(op, "cannot become blocks while the unknown '{}' may leave it", exit.name());
    }

    // The region around the op must be able to hold a control-flow graph. It does not matter what the parent allows if
    // that is lowered too, or is an `scf.reduce`, whose regions are inlined when its loop is lowered.
    let (Some(block), Some(region)) = (op.block(), op.parent_region()) else { return Ok(()) };
    let parent = region.parent();
    if lowering_of(parent).is_some() || parent.is::<Reduce>() {
        return Ok(());
    }
    let name = parent.name();
    ensure!(op, region.allows_several_blocks(), "cannot become blocks in '{name}', which allows only one");

    // A region of several blocks is never a graph region. So its blocks will need terminators, and each value will have
    // to be defined before it is used. The whole block is searched for that only once, for its first op to lower.
    let has_terminator = block.last_op().is_some_and(Op::might_have_trait::<Terminator>);
    let has_early_use = region.is_graph() && is_first_to_lower(op) && block.ops().any(is_used_before_definition);
    ensure!(
        op,
        has_terminator && !uses_own_result(op) && !has_early_use,
        "cannot become blocks in '{name}', whose region is a graph"
    );
    Ok(())
}

/// Whether this pass lowers no op that comes before `op` in its block.
fn is_first_to_lower(op: Op<'_>) -> bool {
    let mut earlier_ops = std::iter::successors(op.previous(), |op| op.previous());
    earlier_ops.all(|earlier| lowering_of(earlier).is_none())
}

/// Whether a result of `op` is used by or inside `op` itself, or by or inside an earlier op of its block.
fn is_used_before_definition(op: Op<'_>) -> bool {
    op.results().flat_map(|result| result.users()).any(|user| {
        std::iter::once(user).chain(user.ancestors()).any(|ancestor| ancestor == op || ancestor.is_before(op))
    })
}

/// ```text
/// head:           cond_br %condition, then, else
/// then:           ...; br tail(yielded)
/// else:           ...; br tail(yielded)
/// tail(results):
/// ```
fn lower_if(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let view = If::wrap(b.op(op));
    let condition = view.condition().id();
    let (then_region, else_region) = (view.then_region().id(), view.else_region().id());

    let SplitBlock { head, tail } = split_block_at(b, op);
    let then_block = inline_region(b, then_region, tail, tail, Br::build)?;
    let else_block = inline_region(b, else_region, tail, tail, Br::build)?;
    CondBr::build(b.move_to(InsertPoint::End(head)), condition, then_block, &[], else_block, &[]);
    replace_by_block_arguments(b, op, tail)
}

/// ```text
/// head:           switch (index_cast %index), [default: default, 1: case1, ...]
/// case1:          ...; br tail(yielded)
/// default:        ...; br tail(yielded)
/// tail(results):
/// ```
fn lower_switch(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let view = IndexSwitch::wrap(b.op(op));
    let index = view.index().id();
    let case_values: Vec<i64> = view.cases().integers().collect();
    let case_regions: Vec<RegionId> = view.case_regions().map(Region::id).collect();
    let default_region = view.default_region().id();

    // `cf.switch` takes no `index`.
    let flag = IndexCast::build(b, index, Type::i64());
    let SplitBlock { head, tail } = split_block_at(b, op);
    let mut cases = Vec::new();
    for (value, region) in case_values.into_iter().zip(case_regions) {
        let block = inline_region(b, region, tail, tail, Br::build)?;
        cases.push((BitInt::new(64, value), block, Vec::new()));
    }
    let default_block = inline_region(b, default_region, tail, tail, Br::build)?;
    Switch::with_cases(b.move_to(InsertPoint::End(head)), flag, default_block, &[], cases);
    replace_by_block_arguments(b, op, tail)
}

fn lower_execute_region(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    inline_execute_region(b, op, Br::build)
}

/// ```text
/// head:                      br header(%lower, initial)
/// header(%counter, carried): cond_br (%counter < %upper), body, tail
/// body:                      ...; br header(%counter + %step, yielded)
/// tail:
/// ```
///
/// The loop's own block keeps its arguments and becomes the header, and its ops move to a new block. The header
/// dominates the tail, so the carried arguments can replace the loop's results.
fn lower_for(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let view = For::wrap(b.op(op));
    let counter = view.counter().id();
    let carried = view.carried().ids();
    let (upper, step) = (view.upper_bound().id(), view.step().id());
    let less_than = if view.is_unsigned() { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let first_arguments = view.first_arguments();
    let region = view.body().id();
    let header = block_of(view.body()).id();
    let yield_op = terminator_of(view.body()).id();

    let SplitBlock { head, tail } = split_block_at(b, op);
    Br::build(b.move_to(InsertPoint::End(head)), header, &first_arguments);

    let next_counter = AddI::build(b.move_to(InsertPoint::Before(yield_op)), counter, step);
    let mut next_arguments = vec![next_counter];
    next_arguments.extend(b.op(yield_op).operands().ids());
    let back_edge = Br::build(b, header, &next_arguments);
    copy_llvm_attributes(b, op, back_edge);
    b.erase_op(yield_op)?;

    let body = b.create_block(BlockPoint::After(header), []);
    b.move_ops(header, InsertPoint::End(body))?;
    let is_in_range = CmpI::build(b.move_to(InsertPoint::End(header)), less_than, counter, upper);
    CondBr::build(b, is_in_range, body, &[], tail, &[]);
    b.move_blocks(region, BlockPoint::Before(tail))?;
    b.replace_op(op, &carried)
}

/// ```text
/// head:         br before(initial)
/// before(...):  ...; cond_br %condition, after(passed), tail
/// after(...):   ...; br before(yielded)
/// tail:
/// ```
///
/// `before` dominates the tail, so the passed values can replace the loop's results.
fn lower_while(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let view = While::wrap(b.op(op));
    let initial = view.initial().ids();
    let (before_region, after_region) = (view.before().id(), view.after().id());
    let before = block_of(view.before()).id();
    let terminator = terminator_of(view.before());
    let condition = terminator.operand(0).id();
    let passed = terminator.operands().slice(1..).ids();
    let terminator = terminator.id();

    let SplitBlock { head, tail } = split_block_at(b, op);
    Br::build(b.move_to(InsertPoint::End(head)), before, &initial);
    b.move_blocks(before_region, BlockPoint::Before(tail))?;
    let after = inline_region(b, after_region, tail, before, Br::build)?;
    let back_edge = b.block(after).last_op().expect("the yield became a branch").id();
    copy_llvm_attributes(b, op, back_edge);
    CondBr::build(&mut b.builder_before(terminator), condition, after, &passed, tail, &[]);
    b.erase_op(terminator)?;
    b.replace_op(op, &passed)
}

/// Turns an `scf.parallel` or `scf.forall` into a nest of `scf.for`, and lowers those.
fn lower_parallel_loop(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    for for_op in replace_by_nest(b, op)? {
        lower_for(&mut b.builder_before(for_op), for_op)?;
    }
    Ok(())
}
