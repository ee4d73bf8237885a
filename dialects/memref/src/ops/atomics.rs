//! Updating an element in one indivisible step.

use isogloss_arith::attributes::AtomicRmwKind;
use isogloss_ir::constraints::{AnyType, Index};
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::traits::{HasParent, NoEffects, Pure, RecursiveEffects, ReturnLike, Terminator};
use isogloss_ir::{Op, Verdict, ensure, op};

use super::{effects, verify_indices};
use crate::types::{Number, NumberMemRef, element_of};

/// Combines an element with a value, atomically, and gives the element as it was before.
///
/// ```mlir
/// %old = memref.atomic_rmw addf %x, %sums[%i] : (f32, memref<10xf32>) -> f32
/// ```
#[op(
    "memref.atomic_rmw",
    interfaces(MemoryEffects),
    same_type(value, result),
    syntax = "$kind $value `,` $memref `[` $indices `]` attr-dict
              `:` `(` type($value) `,` type($memref) `)` `->` type($result)",
    verify = verify_update
)]
pub struct AtomicRmw {
    kind: Property<AtomicRmwKind>,
    value: Operand<Number>,
    memref: Operand<NumberMemRef>,
    indices: Vec<Operand<Index>>,
    result: Output<Number>,
}

fn verify_update(op: AtomicRmw<'_>) -> Verdict {
    let (kind, ty, memref) = (op.kind(), op.value().ty(), op.memref().ty());
    ensure!(op, element_of(memref) == Some(ty), "cannot update an element of '{memref}' with a '{ty}'");
    verify_indices(*op, memref, op.indices())?;
    // MLIR does not check these two kinds, so they are an error only when the op is run or lowered.
    let is_unchecked = matches!(kind, AtomicRmwKind::MaxNumF | AtomicRmwKind::MinNumF);
    ensure!(op, is_unchecked || kind.applies_to(ty), "cannot apply `{}` to a '{ty}'", kind.keyword());
    Ok(())
}

/// Replaces an element, atomically, by what its body computes from it, and gives the element as it was before. The body
/// may run more than once, so it must have no effects.
///
/// ```mlir
/// %old = memref.generic_atomic_rmw %cells[%i] : memref<10xf32> {
/// ^bb0(%current: f32):
///   %new = arith.mulf %current, %current : f32
///   memref.atomic_yield %new : f32
/// }
/// ```
#[op(
    "memref.generic_atomic_rmw",
    interfaces(MemoryEffects),
    terminator = AtomicYield,
    syntax = "$memref `[` $indices `]` `:` type($memref) $body attr-dict",
    verify = verify_generic_update,
    verify_regions = verify_no_effects
)]
pub struct GenericAtomicRmw {
    memref: Operand<NumberMemRef>,
    indices: Vec<Operand<Index>>,
    #[infer(element_of(memref))]
    result: Output<Number>,
    body: Region<OneBlock>,
}

fn verify_generic_update(op: GenericAtomicRmw<'_>) -> Verdict {
    let ty = op.result().ty();
    let takes_element = op.body().entry().is_some_and(|entry| entry.arguments().types().eq([ty]));
    ensure!(op, takes_element, "needs its body to take one '{ty}'");
    Ok(())
}

fn verify_no_effects(op: GenericAtomicRmw<'_>) -> Verdict {
    let has_effect = |inner: &Op<'_>| {
        let may_be_free = inner.might_have_trait::<Pure>() || inner.has_trait::<NoEffects>();
        // An op that is not valid has an error of its own, and its effects cannot be asked for.
        !may_be_free && !inner.has_trait::<RecursiveEffects>() && inner.check().is_ok() && !inner.is_effect_free()
    };
    match op.walk().skip(1).find(has_effect) {
        Some(inner) => {
            Err(inner.error("has an effect, but the body of an atomic update may run more than once").into())
        }
        None => Ok(()),
    }
}

/// Ends the body of a `memref.generic_atomic_rmw`, and gives the new element.
#[op(
    "memref.atomic_yield",
    traits(Terminator, HasParent<GenericAtomicRmw>, ReturnLike, Pure),
    syntax = "$value attr-dict `:` type($value)",
    verify = verify_yield
)]
pub struct AtomicYield {
    value: Operand<AnyType>,
}

fn verify_yield(op: AtomicYield<'_>) -> Verdict {
    let Some(wanted) = op.parent().and_then(|update| update.result_types().next()) else { return Ok(()) };
    ensure!(op, op.value().ty() == wanted, "gives a '{}', but the element is a '{wanted}'", op.value().ty());
    Ok(())
}

effects! {
    AtomicRmw: Read(memref), Write(memref);
    GenericAtomicRmw: Read(memref), Write(memref);
}
