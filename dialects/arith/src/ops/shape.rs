//! How the shapes of an op's operands and results must agree.

use isogloss_ir::types::{Dimension, MemRefType, TensorType, VectorType};
use isogloss_ir::{Op, Type, Verdict, ensure};

pub(super) fn is_scalable(ty: Type) -> bool {
    let is_scaled = |dimension| matches!(dimension, Dimension::Scalable(_));
    ty.get::<VectorType>().is_some_and(|vector| vector.shape().dimensions().any(is_scaled))
}

fn is_same_container(a: Type, b: Type) -> bool {
    a.is_shaped() == b.is_shaped()
        && a.is::<VectorType>() == b.is::<VectorType>()
        && a.is::<TensorType>() == b.is::<TensorType>()
        && a.shape().is_some() == b.shape().is_some()
}

/// Whether `a` and `b` can have the same sizes at run time. An unknown rank or size agrees with any other.
fn sizes_can_agree(a: Type, b: Type) -> bool {
    let (Some(a), Some(b)) = (a.shape(), b.shape()) else { return true };
    let can_be_equal = |(a, b): (Dimension, Dimension)| match (a.size(), b.size()) {
        (Some(a), Some(b)) => a == b,
        _ => true,
    };
    a.rank() == b.rank() && a.dimensions().zip(b.dimensions()).all(can_be_equal)
}

/// Checks that `a` and `b` are two scalars, or containers of one kind that can have one shape when the program runs.
pub fn check_compatible(op: Op<'_>, a: Type, b: Type) -> Verdict {
    let agree = is_same_container(a, b) && is_scalable(a) == is_scalable(b) && sizes_can_agree(a, b);
    ensure!(op, agree, "works element by element, so '{a}' and '{b}' must have one shape");
    Ok(())
}

/// Checks that a cast from `from` to `to` changes nothing but the elements.
pub(super) fn check_cast(op: Op<'_>, from: Type, to: Type) -> Verdict {
    if !from.is_shaped() && !to.is_shaped() {
        return Ok(());
    }
    check_compatible(op, from, to)?;
    // For tensors, it is not enough that the sizes can agree.
    if !from.is::<MemRefType>() && !from.is::<VectorType>() {
        let encoding = |ty: Type| ty.get().and_then(TensorType::encoding);
        ensure!(op, from.shape() == to.shape(), "cannot change the dimensions of '{from}' to those of '{to}'");
        ensure!(op, encoding(from) == encoding(to), "cannot change the encoding of '{from}' to that of '{to}'");
    }
    Ok(())
}
