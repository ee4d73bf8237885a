//! `--convert-scf-to-cf`

use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops::{AddI, CmpI, IndexCast};
use isogloss_cf::ops::{Br, CondBr, Switch};
use isogloss_ir::attributes::OpaqueAttribute;
use isogloss_ir::traits::{IsolatedFromAbove, Terminator};
use isogloss_ir::{
    Attribute, BlockPoint, Builder, Diagnostics, EditError, InsertPoint, Ir, Op, OpId, Type, Verdict, ensure,
};
use isogloss_passes::{Run, pass};

use super::edit::{block_and_end, cut_at, dissolve, inline_point, replace_by_arguments, splice, uses_itself};
use super::grids::dimensions_of;
use crate::ops::{ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, Reduce, While, Yield, block_of, end_of};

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

/// Replaces an op by blocks. It is given a builder before the op.
type Lowering = fn(&mut Builder<'_>, OpId) -> Result<(), EditError>;

fn lowering_of(op: Op<'_>) -> Option<Lowering> {
    Some(match op {
        _ if op.is::<If>() => lower_if,
        _ if op.is::<For>() => lower_for,
        _ if op.is::<While>() => lower_while,
        _ if op.is::<IndexSwitch>() => lower_switch,
        _ if op.is::<ExecuteRegion>() => |b, op| dissolve(b, op, Br::build),
        _ if op.is::<Parallel>() || op.is::<Forall>() => lower_grid,
        _ => return None,
    })
}

fn convert(_: &ConvertScfToCf, run: &mut Run<'_>) -> Verdict {
    let plan = plan(run.root())?;
    run.count(ConvertScfToCf::CONVERTED, plan.len());
    for (op, lower) in plan {
        let location = run.op(op).location().clone();
        lower(&mut run.builder_before(op), op).map_err(|why| {
            isogloss_ir::Diagnostic::error(location, format_args!("this op cannot become blocks: {why}"))
        })?;
    }
    Ok(())
}

/// The ops to lower: outer ones first, and from the end of each block, so that no op or block moves more than twice.
fn plan(root: Op<'_>) -> Result<Vec<(OpId, Lowering)>, Diagnostics> {
    let (mut plan, mut errors, mut walk) = (Vec::new(), Diagnostics::new(), root.walk());
    while let Some(holder) = walk.next() {
        if holder != root && holder.has_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        } else if holder.has_regions() {
            if lowering_of(holder).is_some() {
                errors.record(check(holder));
            }
            let children = holder.children().rev().filter(|op| op.has_regions());
            plan.extend(children.filter_map(|op| Some((op.id(), lowering_of(op)?))));
        }
    }
    errors.into_verdict().map(|()| plan)
}

fn check(op: Op<'_>) -> Verdict {
    if let Some(forall) = op.cast::<Forall>() {
        let writes_nothing = forall.outputs().is_empty() && end_of(forall.body()).children().next().is_none();
        ensure!(op, writes_nothing, "cannot become blocks while it writes shared tensors");
    }
    if let Some(exit) = op.regions().find_map(super::edit::foreign_exit) {
        isogloss_ir::bail!(op, "cannot become blocks while the unknown '{}' may leave it", exit.name());
    }
    let (Some(block), Some(region)) = (op.block(), op.parent_region()) else { return Ok(()) };
    let holder = region.parent();
    if lowering_of(holder).is_none() && !holder.is::<Reduce>() {
        let name = holder.name();
        ensure!(op, region.allows_several_blocks(), "cannot become blocks in '{name}', which allows only one");
        let has_end = block.last_op().is_some_and(Op::might_have_trait::<Terminator>);
        // The whole block is looked at once, for the first op in it that is lowered.
        let is_first = || std::iter::successors(op.previous(), |op| op.previous()).all(|op| lowering_of(op).is_none());
        let is_graph = region.is_graph() && is_first() && block.ops().any(is_used_early);
        ensure!(
            op,
            has_end && !uses_itself(op) && !is_graph,
            "cannot become blocks in '{name}', whose region is a graph"
        );
    }
    Ok(())
}

/// Whether a result of `op` is used above it in its block.
fn is_used_early(op: Op<'_>) -> bool {
    let users = op.results().flat_map(|result| result.users());
    users.flat_map(|user| std::iter::once(user).chain(user.ancestors())).any(|user| user == op || user.is_before(op))
}

fn lower_if(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let (head, tail) = cut_at(b, op);
    let (condition, regions) = (b.op(op).operand(0).id(), [0, 1].map(|position| b.op(op).region(position).id()));
    let [then_block, else_block] = regions.map(|region| splice(b, region, tail, tail, Br::build));
    CondBr::build(b.move_to(InsertPoint::End(head)), condition, then_block?, &[], else_block?, &[]);
    replace_by_arguments(b, op, tail)
}

fn lower_switch(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let switch: IndexSwitch<'_> = view(b, op);
    let (index, values): (_, Vec<_>) = (switch.index().id(), switch.cases().iter().collect::<Vec<Attribute>>());
    let regions: Vec<_> = switch.case_regions().chain([switch.default_region()]).map(|region| region.id()).collect();
    let flag = IndexCast::build(b, index, Type::i64());
    let (head, tail) = cut_at(b, op);
    let blocks: Vec<_> = regions.into_iter().map(|r| splice(b, r, tail, tail, Br::build)).collect::<Result<_, _>>()?;
    let cases = values.iter().zip(&blocks).filter_map(|(value, &block)| Some((value.as_integer()?, block, Vec::new())));
    Switch::with_cases(b.move_to(InsertPoint::End(head)), flag, blocks[values.len()], &[], cases);
    replace_by_arguments(b, op, tail)
}

fn view<'a, O: isogloss_ir::OpDef<'a>>(ir: &'a Ir, op: OpId) -> O {
    O::wrap(ir.op(op))
}

/// Gives `target` the attributes of the loop `source` that are meant for LLVM, which expects them on the back edge.
fn copy_llvm_attributes(ir: &mut Ir, source: OpId, target: OpId) {
    for (name, value) in ir.op(source).discardable_attributes().clone().iter() {
        if value.get::<OpaqueAttribute>().is_some_and(|carried| carried.dialect().as_str() == "llvm") {
            ir.set_attribute(target, name, value.clone());
        }
    }
}

/// The body's block keeps its arguments and becomes the test, so that they can stand for the results.
fn lower_for(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let looped: For<'_> = view(b, op);
    let (counter, carried, region) = (looped.counter().id(), looped.carried().ids(), looped.body().id());
    let (upper, step) = (looped.upper_bound().id(), looped.step().id());
    let less = if looped.is_unsigned() { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let first: Vec<_> = [looped.lower_bound()].into_iter().chain(looped.initial()).map(Into::into).collect();
    let (test, end) = block_and_end(b, op, 0);
    let (head, tail) = cut_at(b, op);
    Br::build(b.move_to(InsertPoint::End(head)), test, &first);

    let next = AddI::build(b.move_to(InsertPoint::Before(end)), counter, step);
    let again = [vec![next], b.op(end).operands().ids()].concat();
    let back_edge = Br::build(b, test, &again);
    copy_llvm_attributes(b, op, back_edge);
    b.erase_op(end)?;

    let body = b.create_block(BlockPoint::After(test), []);
    b.move_ops(test, InsertPoint::End(body))?;
    let goes_on = CmpI::build(b.move_to(InsertPoint::End(test)), less, counter, upper);
    CondBr::build(b, goes_on, body, &[], tail, &[]);
    b.move_blocks(region, BlockPoint::Before(tail))?;
    b.replace_op(op, &carried)
}

fn lower_while(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let looped: While<'_> = view(b, op);
    let (initial, before, after) = (looped.initial().ids(), looped.before().id(), looped.after().id());
    let ((first, test), operands) = (block_and_end(b, op, 0), end_of(looped.before()).operands().ids());
    let (head, tail) = cut_at(b, op);
    Br::build(b.move_to(InsertPoint::End(head)), first, &initial);
    b.move_blocks(before, BlockPoint::Before(tail))?;
    let second = splice(b, after, tail, first, Br::build)?;
    let back_edge = b.block(second).last_op().expect("the yield became a branch").id();
    copy_llvm_attributes(b, op, back_edge);
    CondBr::build(&mut b.builder_before(test), operands[0], second, &operands[1..], tail, &[]);
    b.erase_op(test)?;
    b.replace_op(op, &operands[1..])
}

/// Makes a nest of `scf.for`, which carries the totals of the reductions, and lowers that.
fn lower_grid(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let mut totals = b.op(op).cast::<Parallel>().map(|parallel| parallel.initial().ids()).unwrap_or_default();
    let dimensions: Vec<_> = dimensions_of(b.op(op)).into_iter().map(|limits| limits.map(|l| l.value(b))).collect();
    let (mut nest, mut counters) = (Vec::new(), Vec::new());
    for [lower, upper, step] in dimensions {
        let (looped, body) = For::define(b, lower, upper, step, &totals);
        totals = b.block(body).arguments().ids();
        counters.push(totals.remove(0));
        b.move_to(InsertPoint::End(body));
        nest.push(looped);
    }
    if let Some(&innermost) = nest.last() {
        copy_llvm_attributes(b, op, innermost);
    }
    totals = inline_point(b, op, &counters, &totals)?;
    for &looped in nest.iter().rev() {
        let body = block_of(b.op(looped).region(0)).id();
        Yield::build(b.move_to(InsertPoint::End(body)), &totals);
        totals = b.op(looped).results().ids();
    }
    b.replace_op(op, &totals)?;
    nest.into_iter().try_for_each(|looped| lower_for(&mut b.builder_before(looped), looped))
}
