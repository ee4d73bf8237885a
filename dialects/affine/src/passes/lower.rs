//! `--lower-affine`: the maps become arithmetic, and the ops those of `scf`, `memref` and `vector`.
//!
//! Each op is lowered on its own, and its regions are moved and not copied. So the order does not matter, and the pass
//! takes linear time.

use isogloss_arith::attributes::{AtomicRmwKind, CmpIPredicate};
use isogloss_arith::ops::{self as arith, Constant};
use isogloss_ir::affine::Constraint;
use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{
    BlockPoint, Builder, Diagnostics, InsertPoint, Ir, Op, OpDef, OpId, OpState, Type, ValueId, Verdict, ensure,
};
use isogloss_memref::ops as memref;
use isogloss_passes::rewrite::inline_block;
use isogloss_passes::{Run, pass};
use isogloss_scf::ops as scf;

use super::{expand_map, indices};
use crate::interfaces::AppliesMapsOp;
use crate::ops::*;
use crate::reductions;

pass! {
    /// Turns the ops of `affine` into those of `arith`, `scf`, `memref` and `vector`.
    ///
    /// It fails on a loop whose step is not positive. Unlike MLIR's pass, it also expands `affine.delinearize_index` and
    /// `affine.linearize_index`.
    pub struct LowerAffine("lower-affine", Bodies, lower_all);
    statistics {
        /// Ops lowered.
        LOWERED = "num-lowered",
    }
}

fn lower_all(_: &LowerAffine, run: &mut Run<'_>) -> Verdict {
    let ops =
        ops_of_body(run.root(), |op| op.name().is_registered() && op.name().dialect() == "affine" && !op.is::<Yield>());
    run.count(LowerAffine::LOWERED, ops.len());
    ops.into_iter().try_for_each(|op| lower(run, op))
}

/// The ops in `root` that are `wanted`, without those in the isolated ops within it.
pub(super) fn ops_of_body(root: Op<'_>, wanted: fn(Op<'_>) -> bool) -> Vec<OpId> {
    let mut found = Vec::new();
    let mut walk = root.walk();
    while let Some(op) = walk.next() {
        if op != root && op.has_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        } else if wanted(op) {
            found.push(op.id());
        }
    }
    found
}

/// Replaces one op of the dialect, together with its terminators. The other ops in its regions stay as they are.
pub(super) fn lower(ir: &mut Ir, op: OpId) -> Verdict {
    let view = ir.op(op);
    let Some(applied) =
        view.cast::<AppliesMapsOp>().map(|op| op.map_uses().iter().map(|used| used.applied()).collect::<Vec<_>>())
    else {
        let results = indices::as_arith(&mut ir.builder_before(op), op);
        return Ok(ir.replace_op(op, &results)?);
    };
    let is_min = view.is::<Min>();
    let computes = is_min || view.is::<Max>() || view.is::<Apply>();
    let b = &mut ir.builder_before(op);
    // The values of the results of each map.
    let values: Vec<Vec<ValueId>> = applied.iter().map(|applied| expand_map(b, applied)).collect();
    if computes {
        let result = if is_min { least(b, &values[0]) } else { greatest(b, &values[0]) };
        return Ok(b.replace_op(op, &[result])?);
    }
    let view = b.op(op);
    if view.is::<Parallel>() {
        return lower_parallel(b, op, &values[0], &values[1]);
    }
    let new_op = if view.is::<For>() {
        lower_for(b, op, &values[0], &values[1])?
    } else if view.is::<If>() {
        lower_if(b, op, &values[0])?
    } else if view.is::<DmaStart>() || view.is::<DmaWait>() {
        lower_dma(b, op, &values)?
    } else {
        lower_access(b, op, &values[0])?
    };
    copy_attributes(b, op, new_op);
    let results = b.op(new_op).results().ids();
    Ok(b.replace_op(op, &results)?)
}

/// Copies the discardable attributes, such as the annotations of a loop. Those that are maps have been lowered.
fn copy_attributes(ir: &mut Ir, from: OpId, to: OpId) {
    for (name, value) in ir.op(from).discardable_attributes().clone().iter() {
        if !["src_map", "dst_map", "tag_map"].contains(&name.as_str()) && ir.op(to).attribute(name.as_str()).is_none() {
            ir.set_attribute(to, name, value.clone());
        }
    }
}

fn least(b: &mut Builder<'_>, values: &[ValueId]) -> ValueId {
    values.iter().copied().reduce(|lhs, rhs| arith::MinSI::build(b, lhs, rhs)).expect("the map has a result")
}

fn greatest(b: &mut Builder<'_>, values: &[ValueId]) -> ValueId {
    values.iter().copied().reduce(|lhs, rhs| arith::MaxSI::build(b, lhs, rhs)).expect("the map has a result")
}

/// Moves the regions of `from` to `to`, and turns each `affine.yield` that ends one into an `scf.yield`.
fn move_regions(ir: &mut Ir, from: OpId, to: OpId) -> Verdict {
    let region_count = ir.op(from).regions().len();
    for position in 0..region_count {
        let (old, new) = (ir.op(from).region(position), ir.op(to).region(position).id());
        let (old, terminator) = (old.id(), old.entry().and_then(|block| block.last_op()).map(Op::id));
        if let Some(terminator) = terminator {
            ir.set_header(terminator, OpState::new(scf::Yield::op_name()));
        }
        ir.move_blocks(old, BlockPoint::End(new))?;
    }
    Ok(())
}

fn check_step(op: Op<'_>, step: i64) -> Verdict {
    ensure!(op, step > 0, "cannot be lowered with the step {step}, which is not positive");
    Ok(())
}

fn lower_for(b: &mut Builder<'_>, op: OpId, lower: &[ValueId], upper: &[ValueId]) -> Result<OpId, Diagnostics> {
    let view = For::wrap(b.op(op));
    check_step(*view, view.step())?;
    let (step, initial, types) = (view.step(), view.initial().ids(), view.results().types().collect::<Vec<_>>());
    let (lower, upper, step) = (greatest(b, lower), least(b, upper), Constant::index(b, step));
    let new_op = scf::For::build(b, lower, upper, step, &initial, &types);
    move_regions(b, op, new_op)?;
    Ok(new_op)
}

fn lower_if(b: &mut Builder<'_>, op: OpId, expressions: &[ValueId]) -> Result<OpId, Diagnostics> {
    let view = If::wrap(b.op(op));
    let predicate = |constraint: &Constraint| match constraint {
        Constraint::Zero(_) => CmpIPredicate::Eq,
        _ => CmpIPredicate::Sge,
    };
    let predicates: Vec<_> = view.condition().constraints().map(predicate).collect();
    let types: Vec<_> = view.results().types().collect();
    let zero = Constant::index(b, 0);
    let mut condition = None;
    for (predicate, &value) in predicates.into_iter().zip(expressions) {
        let holds = arith::CmpI::build(b, predicate, value, zero);
        condition = Some(condition.map_or(holds, |earlier| arith::AndI::build(b, earlier, holds)));
    }
    let new_op = scf::If::build(b, condition.expect("a set has a constraint"), &types);
    move_regions(b, op, new_op)?;
    Ok(new_op)
}

fn lower_parallel(b: &mut Builder<'_>, op: OpId, lower_values: &[ValueId], upper_values: &[ValueId]) -> Verdict {
    let view = Parallel::wrap(b.op(op));
    view.step_sizes().try_for_each(|step| check_step(*view, step))?;
    let dimensions: Vec<_> =
        view.lower_bounds().groups().zip(view.upper_bounds().groups()).zip(view.step_sizes()).collect();
    let reductions: Vec<_> = view.kinds().zip(view.results().types()).collect();
    let old_body = block_of(view.body()).id();

    let (mut lower, mut upper, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for ((lower_group, upper_group), step) in dimensions {
        lower.push(greatest(b, &lower_values[lower_group]));
        upper.push(least(b, &upper_values[upper_group]));
        steps.push(Constant::index(b, step));
    }
    // An `scf.parallel` needs a dimension, so a loop without any gets one with a single iteration.
    if steps.is_empty() {
        lower.push(Constant::index(b, 0));
        upper.push(Constant::index(b, 1));
        steps.push(upper[0]);
    }
    let mut initial = Vec::new();
    for &(kind, ty) in &reductions {
        initial.push(match reductions::identity(kind, ty) {
            Some(identity) => Constant::build(b, identity),
            None => isogloss_ub::ops::Poison::build(b, ty),
        });
    }
    let (new_op, body) = scf::Parallel::define(b, &lower, &upper, &steps, &initial);
    copy_attributes(b, op, new_op);

    let counters = b.block(body).arguments().ids();
    let mut yielded = inline_block(b.move_to(InsertPoint::End(body)), old_body, &counters)?;
    for (value, &start) in yielded.iter_mut().zip(&initial) {
        let ty = b.value(start).ty();
        *value = cast(b, *value, ty);
    }
    let reduce = scf::Reduce::build(b, &yielded, yielded.len());
    for (position, &(kind, _)) in reductions.iter().enumerate() {
        let (region, ty) = (b.op(reduce).region(position).id(), b.value(initial[position]).ty());
        let block = b.add_block(region, &[ty, ty]);
        let [lhs, rhs] = [0, 1].map(|position| b.block(block).argument(position).id());
        let combined = combine(b.move_to(InsertPoint::End(block)), kind, lhs, rhs);
        scf::ReduceReturn::build(b, combined);
    }

    b.move_to(InsertPoint::Before(op));
    let reduced = b.op(new_op).results().ids();
    let results: Vec<_> = reduced.into_iter().zip(reductions).map(|(value, (_, ty))| cast(b, value, ty)).collect();
    Ok(b.replace_op(op, &results)?)
}

/// `value` with the type `ty`. They differ only where a reduction has a signed or unsigned type, which `arith` lacks.
fn cast(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.value(value).ty() == ty {
        return value;
    }
    let cast = UnrealizedConversionCast::build(b, &[value], &[ty]);
    b.op(cast).result(0).id()
}

fn combine(b: &mut Builder<'_>, kind: AtomicRmwKind, lhs: ValueId, rhs: ValueId) -> ValueId {
    let build = match kind {
        AtomicRmwKind::Assign => return rhs,
        AtomicRmwKind::AddF => arith::AddF::build,
        AtomicRmwKind::MulF => arith::MulF::build,
        AtomicRmwKind::MaximumF => arith::MaximumF::build,
        AtomicRmwKind::MinimumF => arith::MinimumF::build,
        AtomicRmwKind::MaxNumF => arith::MaxNumF::build,
        AtomicRmwKind::MinNumF => arith::MinNumF::build,
        AtomicRmwKind::AddI => arith::AddI::build,
        AtomicRmwKind::MulI => arith::MulI::build,
        AtomicRmwKind::AndI => arith::AndI::build,
        AtomicRmwKind::OrI => arith::OrI::build,
        AtomicRmwKind::XOrI => arith::XOrI::build,
        AtomicRmwKind::MaxS => arith::MaxSI::build,
        AtomicRmwKind::MinS => arith::MinSI::build,
        AtomicRmwKind::MaxU => arith::MaxUI::build,
        AtomicRmwKind::MinU => arith::MinUI::build,
    };
    build(b, lhs, rhs)
}

fn lower_access(b: &mut Builder<'_>, op: OpId, indices: &[ValueId]) -> Result<OpId, Diagnostics> {
    let view = b.op(op);
    if let Some(load) = view.cast::<Load>() {
        Ok(memref::Load::builder(load.memref().id(), indices).build(b).id())
    } else if let Some(store) = view.cast::<Store>() {
        Ok(memref::Store::builder(store.value().id(), store.memref().id(), indices).build(b).id())
    } else if let Some(hint) = view.cast::<Prefetch>() {
        let (memref, is_write, locality, is_data) =
            (hint.memref().id(), hint.is_write(), hint.locality(), hint.is_data_cache());
        Ok(memref::Prefetch::build(b, memref, indices, is_write, locality, is_data))
    } else {
        lower_vector_access(b, op, indices)
    }
}

#[cfg(feature = "vector")]
fn lower_vector_access(b: &mut Builder<'_>, op: OpId, indices: &[ValueId]) -> Result<OpId, Diagnostics> {
    use isogloss_vector::ops as vector;

    // These ops have stricter rules, such as a stride of 1 in the last dimension.
    if let Some(load) = b.op(op).cast::<VectorLoad>() {
        return Ok(vector::Load::builder(load.memref().id(), indices, load.result().ty()).try_build(b)?.id());
    }
    let store = VectorStore::wrap(b.op(op));
    Ok(vector::Store::builder(store.value().id(), store.memref().id(), indices).try_build(b)?.id())
}

#[cfg(not(feature = "vector"))]
fn lower_vector_access(b: &mut Builder<'_>, op: OpId, _: &[ValueId]) -> Result<OpId, Diagnostics> {
    Err(b.op(op).error("cannot be lowered without the cargo feature `vector`").into())
}

/// The ops of `memref` need an index for each dimension, which those of `affine` do not check.
fn lower_dma(b: &mut Builder<'_>, op: OpId, indices: &[Vec<ValueId>]) -> Result<OpId, Diagnostics> {
    let view = b.op(op);
    let DmaLayout { elements, counts } =
        view.cast::<DmaStart>().map_or_else(|| DmaWait::wrap(view).layout(), DmaStart::layout);
    let (mut memrefs, counts) = (Vec::new(), counts.ids());
    for (element, indices) in elements.into_iter().zip(indices) {
        let ty = element.memref.ty();
        let fits = isogloss_shaped::rank_of(ty) == Some(indices.len());
        ensure!(view, fits, "cannot be lowered without a subscript for each dimension of '{ty}'");
        memrefs.push(element.memref.id());
    }
    if b.op(op).is::<DmaWait>() {
        return Ok(memref::DmaWait::builder(memrefs[0], &indices[0], counts[0]).try_build(b)?.id());
    }
    let [source, target, tag] = [0, 1, 2].map(|role| [&[memrefs[role]], &indices[role][..]].concat());
    let operands = [&source, &target, &counts[..1], &tag, &counts[1..]].concat();
    Ok(memref::DmaStart::builder(&operands).try_build(b)?.id())
}
