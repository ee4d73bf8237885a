//! The patterns of `--canonicalize`.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::types::TensorType;
use isogloss_ir::{Definition, Op, Type, Value, ValueId};
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::{have_compatible_shapes, is_at_least_as_static};
use isogloss_tensor::ops as tensor;

use crate::StructuredOp;
use crate::ops::{Broadcast, Map, Named, NamedKind, Reduce, Transpose};
use crate::structured::check_maps;

pub(super) fn simplify_structured(op: Op<'_>) -> Option<Rewrite> {
    let op = op.cast::<StructuredOp>()?;
    without_iterations(op).or_else(|| only_forwards(op)).or_else(|| look_through_casts(op))
}

/// Removes an op that has a loop which never runs.
fn without_iterations(op: StructuredOp<'_>) -> Option<Rewrite> {
    if !op.static_extents().contains(&Some(0)) {
        return None;
    }
    if op.is_on_tensors() { Rewrite::replace_by(op.outputs()) } else { Rewrite::erase() }
}

/// Removes an op whose body only yields its arguments, if each output then is an operand that the op already has.
fn only_forwards(op: StructuredOp<'_>) -> Option<Rewrite> {
    if op.body().ops().nth(1).is_some() {
        return None;
    }
    let maps = op.operand_maps();
    let mut sources = Vec::new();
    for (yielded, position) in op.yielded().zip(op.inputs().len()..) {
        let source = match yielded.definition() {
            Definition::Argument(block, source) if block == op.body() && maps[source] == maps[position] => source,
            _ => return None,
        };
        let (source, output) = (op.operand(source), op.operand(position));
        if source != output && !can_stand_for(op, source, output, &maps[position]) {
            return None;
        }
        sources.push((source.id(), output.ty()));
    }
    if !op.is_on_tensors() {
        return Rewrite::erase();
    }
    Rewrite::replace(move |b| {
        sources.iter().map(|&(source, ty)| tensor::Cast::if_needed(b, source, ty)).collect::<Vec<_>>()
    })
}

/// Whether `source` can be the result of `op`, which copies it to `output` with one `map` for both.
fn can_stand_for(op: StructuredOp<'_>, source: Value<'_>, output: Value<'_>, map: &AffineMap) -> bool {
    // A copy of a tensor is a request for another buffer, which is kept.
    let is_copy = op.cast::<Named>().is_some_and(|named| named.kind() == NamedKind::Copy);
    op.is_on_tensors()
        && !is_copy
        && map.is_permutation()
        && have_compatible_shapes(source.ty(), output.ty())
        && have_one_encoding(source.ty(), output.ty())
}

fn have_one_encoding(a: Type, b: Type) -> bool {
    a.get::<TensorType>().zip(b.get::<TensorType>()).is_some_and(|(a, b)| a.encoding() == b.encoding())
}

/// What `value` is cast from, if that cast only forgets something about an array.
fn before_cast(value: Value<'_>) -> Option<Value<'_>> {
    let cast = value.defining_op().filter(|op| op.is::<tensor::Cast>() || op.is::<isogloss_memref::ops::Cast>())?;
    let (source, ty) = (cast.operand(0), value.ty());
    let keeps_storage = !cast.is::<tensor::Cast>() || have_one_encoding(source.ty(), ty);
    (keeps_storage && is_at_least_as_static(source.ty(), ty)).then_some(source)
}

/// Gives the op the arrays that its operands are cast from, which know more sizes.
fn look_through_casts(op: StructuredOp<'_>) -> Option<Rewrite> {
    if op.operands().all(|operand| before_cast(operand).is_none()) {
        return None;
    }
    // These need their operands to agree on which sizes are known.
    if op.is::<Map>() || op.is::<Reduce>() || op.is::<Transpose>() || op.is::<Broadcast>() {
        return None;
    }
    let operands: Vec<_> = op.operands().map(|operand| before_cast(operand).unwrap_or(operand)).collect();
    let types: Vec<Type> = operands.iter().map(|operand| operand.ty()).collect();
    // Sizes that disagree make the op undefined if it runs. It may never run, and must stay valid.
    check_maps(&op.operand_maps(), op.loop_kinds().len(), &types).ok()?;
    let results: Vec<(ValueId, Type)> = op.results().map(Value::id).zip(types[op.inputs().len()..].to_vec()).collect();
    let operands: Vec<ValueId> = operands.into_iter().map(Value::id).collect();
    Rewrite::edit(move |b, op| {
        b.set_operands(op, &operands);
        for (result, ty) in results {
            tensor::Cast::retype_result(b, result, ty);
        }
        Ok(())
    })
}

/// Whether the body of a transposition or a broadcast is the usual one, which the generic form can replace.
fn copies_input(op: Op<'_>) -> bool {
    let op: StructuredOp<'_> = op.cast().expect("the op is structured");
    op.body().ops().nth(1).is_none() && op.yielded().eq([op.body().argument(0)])
}

pub(super) fn transpose_of_transpose(outer: Transpose<'_>) -> Option<Rewrite> {
    let inner = outer.input().defined_by::<Transpose>().filter(|inner| copies_input(**inner))?;
    let first: Vec<i64> = inner.permutation().integers().collect();
    let both: Vec<i64> = outer.permutation().integers().map(|dimension| first[dimension as usize]).collect();
    let input = inner.input().id();
    Rewrite::edit(move |b, op| {
        Transpose::set_input(b, op, input);
        Transpose::set_permutation(b, op, both);
        Ok(())
    })
}

pub(super) fn broadcast_of_broadcast(outer: Broadcast<'_>) -> Option<Rewrite> {
    let inner = outer.input().defined_by::<Broadcast>().filter(|inner| copies_input(**inner))?;
    let kept = outer.kept_dimensions();
    let added_earlier = inner.dimensions().integers().map(|dimension| kept[dimension as usize] as i64);
    let mut both: Vec<i64> = outer.dimensions().integers().chain(added_earlier).collect();
    both.sort_unstable();
    let input = inner.input().id();
    Rewrite::edit(move |b, op| {
        Broadcast::set_input(b, op, input);
        Broadcast::set_dimensions(b, op, both);
        Ok(())
    })
}

/// The value of each element, if `tensor` is the result of a `linalg.fill`.
fn fill_value(tensor: Value<'_>) -> Option<ValueId> {
    let fill =
        tensor.defined_by::<Named>().filter(|named| named.kind() == NamedKind::Fill && named.has_implied_body())?;
    Some(fill.operand(0).id())
}

/// Fills the destination of a transposition or a broadcast of a filled tensor.
pub(super) fn rearranged_fill(op: Op<'_>) -> Option<Rewrite> {
    let (value, init) = (fill_value(op.operand(0)).filter(|_| copies_input(op))?, op.operand(1).id());
    Rewrite::replace(move |b| Named::builder(NamedKind::Fill, &[value], init).build(b))
}

pub(super) fn extract_of_fill(extract: tensor::Extract<'_>) -> Option<Rewrite> {
    Rewrite::replace_by([fill_value(extract.tensor())?])
}
