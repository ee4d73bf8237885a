//! MLIR's native traits that relate the shapes and the elements of an op's types.
//!
//! Two shapes are *compatible* if some shape refines both: a size that is dynamic, or a rank that is unknown, fits any.
//! A type that is carried as text may be shaped, so nothing is concluded from it.

use isogloss_ir::define::Trait;
use isogloss_ir::types::{OpaqueType, TensorType, VectorType};
use isogloss_ir::{Op, Type, Verdict, ensure};

use crate::cpp::methods::{DYNAMIC, element_or_self, sizes};

/// The trait that MLIR calls `name`, if it is one of these.
pub(super) fn shape_trait(name: &str) -> Option<Trait> {
    let check: fn(Op<'_>) -> Verdict = match name {
        "SameTypeOperands" => |op| {
            ensure!(op, all_equal(op.operand_types()), "needs one type for all operands");
            Ok(())
        },
        "SameOperandsAndResultType" => same_type,
        "SameOperandsShape" => |op| same_shape(op, op.operand_types(), "operands"),
        "SameOperandsAndResultShape" => |op| same_shape(op, all_types(op), "operands and results"),
        "SameOperandsElementType" => |op| same_element(op, op.operand_types(), "operands"),
        "SameOperandsAndResultElementType" => |op| same_element(op, all_types(op), "operands and results"),
        "SameOperandsAndResultRank" => |op| {
            let ranks = all_types(op).filter_map(Type::shape).map(|shape| shape.rank());
            ensure!(op, all_equal(ranks), "needs one rank for all operands and results");
            Ok(())
        },
        "ResultsAreFloatLike" => |op| {
            let is_float = |ty: Type| ty.is_float() || ty.is::<OpaqueType>();
            ensure!(
                op,
                op.result_types().filter_map(element_or_self).all(is_float),
                "needs its results to hold floats"
            );
            Ok(())
        },
        "ResultsBroadcastableShape" => broadcastable,
        "Elementwise" => elementwise,
        _ => return None,
    };
    Some(Trait::new(name).verify(check))
}

fn all_types(op: Op<'_>) -> impl Iterator<Item = Type> + Clone {
    op.operand_types().chain(op.result_types())
}

/// Whether all operands and results have one type. That is so in most ops, and then meets most of these traits.
#[inline]
fn has_one_type(op: Op<'_>) -> bool {
    let Some(first) = op.result_types().next() else { return false };
    op.operand_types().all(|ty| ty == first) && op.result_types().all(|ty| ty == first)
}

fn all_equal<T: PartialEq>(mut items: impl Iterator<Item = T>) -> bool {
    let Some(first) = items.next() else { return true };
    items.all(|item| item == first)
}

fn have_compatible_shapes(types: impl Iterator<Item = Type> + Clone) -> bool {
    if all_equal(types.clone()) {
        return true;
    }
    let known = types.filter(|ty| !ty.is::<OpaqueType>());
    if !all_equal(known.clone().map(|ty| ty.is_shaped() || sizes(ty).is_some())) {
        return false;
    }
    let shapes: Vec<Vec<i128>> = known.filter_map(sizes).collect();
    let rank = shapes.first().map_or(0, Vec::len);
    shapes.iter().all(|shape| shape.len() == rank)
        && (0..rank).all(|axis| all_equal(shapes.iter().map(|shape| shape[axis]).filter(|&size| size != DYNAMIC)))
}

fn same_shape(op: Op<'_>, types: impl Iterator<Item = Type> + Clone, what: &str) -> Verdict {
    ensure!(op, have_compatible_shapes(types), "needs one shape for all {what}");
    Ok(())
}

fn same_element(op: Op<'_>, types: impl Iterator<Item = Type>, what: &str) -> Verdict {
    let elements = types.filter_map(element_or_self).filter(|element| !element.is::<OpaqueType>());
    ensure!(op, all_equal(elements), "needs one element type for all {what}");
    Ok(())
}

/// Despite its name, MLIR's trait allows shapes that are only compatible.
fn same_type(op: Op<'_>) -> Verdict {
    if has_one_type(op) {
        return Ok(());
    }
    same_element(op, all_types(op), "operands and results")?;
    same_shape(op, all_types(op), "operands and results")
}

fn elementwise(op: Op<'_>) -> Verdict {
    if has_one_type(op) || all_types(op).any(Type::is::<OpaqueType>) {
        return Ok(());
    }
    let is_mapped = |ty: &Type| ty.is::<VectorType>() || ty.is::<TensorType>();
    let has_mapped_operand = op.operand_types().any(|ty| is_mapped(&ty));
    ensure!(
        op,
        op.result_types().all(|ty| is_mapped(&ty) == has_mapped_operand),
        "works on elements, so its results must be vectors or tensors just if an operand is"
    );
    let mapped = all_types(op).filter(is_mapped);
    ensure!(op, all_equal(mapped.clone().map(Type::is::<VectorType>)), "cannot mix vectors and tensors");
    same_shape(op, mapped, "vectors and tensors")
}

/// The shapes of the operands must broadcast, by NumPy's rule, to a shape that fits each result.
fn broadcastable(op: Op<'_>) -> Verdict {
    if has_one_type(op) {
        return Ok(());
    }
    // The sizes so far, from the last axis to the first.
    let mut broadcast: Vec<i128> = Vec::new();
    for shape in op.operand_types().filter_map(sizes) {
        broadcast.resize(broadcast.len().max(shape.len()), 1);
        for (known, size) in broadcast.iter_mut().zip(shape.into_iter().rev()) {
            if *known == 1 || (*known == DYNAMIC && size > 1) {
                *known = size;
            } else {
                let fits = size == *known || size == 1 || size == DYNAMIC || *known == DYNAMIC;
                ensure!(op, fits, "has operands whose shapes cannot be broadcast together");
            }
        }
    }
    for shape in op.result_types().filter_map(sizes) {
        let mut axes = broadcast.iter().zip(shape.iter().rev());
        let fits = shape.len() >= broadcast.len() && axes.all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC);
        ensure!(op, fits, "has a result whose shape does not follow from broadcasting its operands");
    }
    Ok(())
}
