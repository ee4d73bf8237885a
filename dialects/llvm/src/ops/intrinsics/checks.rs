//! The rules that relate the types of an intrinsic to each other.

use isogloss_ir::types::Dimension;
use isogloss_ir::{Op, Type, Verdict, ensure};

use crate::types::{StructType, lanes, scalar, scalar_width};

/// The most bits that MLIR lets either vector of `vector.insert` and `vector.extract` have.
const SUBVECTOR_BITS: u128 = 1 << 17;

pub(super) fn check_bundles(op: Op<'_>) -> Verdict {
    crate::ops::check_bundles(op, 1)
}

pub(super) fn check_sincos(op: Op<'_>) -> Verdict {
    let operand = op.operand(0).ty();
    let is_pair = op.result(0).ty().get::<StructType>().is_some_and(|result| result.fields().eq([operand; 2]));
    ensure!(op, is_pair, "must give a struct of two '{operand}'");
    Ok(())
}

pub(super) fn check_same_lane_type(op: Op<'_>) -> Verdict {
    let (lhs, rhs) = (scalar(op.operand(0).ty()), scalar(op.operand(1).ty()));
    ensure!(op, lhs == rhs, "needs operands of one type, not of '{lhs}' and '{rhs}'");
    Ok(())
}

pub(super) fn check_reduction(op: Op<'_>) -> Verdict {
    let result = scalar(op.result(0).ty());
    for operand in op.operand_types() {
        ensure!(op, scalar(operand) == result, "cannot reduce a '{operand}' to a '{result}'");
    }
    Ok(())
}

fn is_scalable(vector: Type) -> bool {
    matches!(lanes(vector), Some(Dimension::Scalable(_)))
}

/// Checks `vector.extract` or `vector.insert`.
pub(super) fn check_subvector(op: Op<'_>) -> Verdict {
    let whole = op.operand(0).ty();
    let part = op.operands().get(1).unwrap_or(op.result(0)).ty();
    ensure!(op, is_scalable(whole) || !is_scalable(part), "cannot take the scalable '{part}' as part of a '{whole}'");
    for vector in [whole, part] {
        let count = lanes(vector).and_then(Dimension::size).unwrap_or(0);
        let bits = u128::from(count) * u128::from(scalar_width(scalar(vector)).unwrap_or(0));
        ensure!(op, bits <= SUBVECTOR_BITS, "has a '{vector}', which is past the limit of {SUBVECTOR_BITS} bits");
    }
    Ok(())
}

pub(super) fn check_interleave(op: Op<'_>) -> Verdict {
    let (half, whole) = (op.operand(0).ty(), op.result(0).ty());
    let count = |vector| lanes(vector).and_then(Dimension::size).map(u128::from);
    let is_twice = count(whole) == count(half).map(|count| 2 * count) && is_scalable(whole) == is_scalable(half);
    ensure!(op, is_twice && scalar(whole) == scalar(half), "must give twice the lanes of '{half}', not a '{whole}'");
    Ok(())
}

fn check_address_lanes(op: Op<'_>, addresses: Type, values: Type) -> Verdict {
    ensure!(op, lanes(addresses) == lanes(values), "needs an address for each lane of '{values}', not a '{addresses}'");
    Ok(())
}

pub(super) fn check_gather(op: Op<'_>) -> Verdict {
    check_address_lanes(op, op.operand(0).ty(), op.result(0).ty())
}

pub(super) fn check_scatter(op: Op<'_>) -> Verdict {
    check_address_lanes(op, op.operand(1).ty(), op.operand(0).ty())
}
