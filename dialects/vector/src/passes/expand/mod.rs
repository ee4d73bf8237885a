//! Rewriting the ops that no machine has in terms of simpler ones, of `vector`, `arith`, `memref` and `scf`.
//!
//! These are conversion patterns that keep the original types. Each named pass applies some of them, and the lowering to LLVM
//! applies all. Outer ops are converted first, so the pattern for a `vector.mask` deals with the op inside it.

#[cfg(feature = "to-llvm")]
mod accesses;
mod accumulations;
mod build;
mod masks;
mod print;
mod transfers;
#[cfg(feature = "to-llvm")]
mod values;

use isogloss_ir::{Op, Type, Verdict};
use isogloss_passes::conversion::{Conversion, Converted, Refusal};
use isogloss_passes::{Run, pass};

#[cfg(feature = "to-llvm")]
pub(super) use self::{build::combine, transfers::holds_runs};
use crate::ops::{Mask, MultiReduction, TransferRead, TransferWrite};
use crate::types::{count, is_scalable, rank};

pass! {
    /// Moves the mask of a `vector.mask` into the transfer or gather that it holds.
    ///
    /// A mask around any other op stays, for `--convert-vector-to-llvm`.
    pub struct LowerVectorMask("lower-vector-mask", Bodies, |_, run| apply(run, Conversion::new().with(masks::mask_access)));
}

pass! {
    /// Turns each `vector.multi_reduction` into a `vector.reduction`, or into shuffles and ops of `arith`.
    pub struct LowerVectorMultiReduction("lower-vector-multi-reduction", Bodies, lower_multi_reductions);
}

pass! {
    /// Leaves only transfers of adjacent elements along one dimension, and prints of scalars.
    ///
    /// A transfer with more dimensions is split into its rows. Any other transfer that moves elements which are not adjacent,
    /// and the print of a vector, becomes a loop. Transfers on tensors stay.
    pub struct ConvertVectorToScf("convert-vector-to-scf", Bodies, |_, run| apply(run, add_loops(Conversion::new())));
}

fn apply(run: &mut Run<'_>, conversion: Conversion<'_>) -> Verdict {
    let root = run.root().id();
    conversion.apply(run, root)
}

fn lower_multi_reductions(_: &LowerVectorMultiReduction, run: &mut Run<'_>) -> Verdict {
    let conversion = Conversion::new()
        .with_for::<MultiReduction>(|op, converted| accumulations::expand_unmasked(*op, converted))
        .with_for::<Mask>(|op, converted| {
            op.masked_op()?.cast::<MultiReduction>()?;
            accumulations::expand_masked(op, converted)
        });
    apply(run, conversion)
}

/// Adds the patterns of [`ConvertVectorToScf`].
fn add_loops(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion
        .with(masks::mask_access)
        .with_for::<TransferRead>(|op, converted| transfers::break_up(*op, converted))
        .with_for::<TransferWrite>(|op, converted| transfers::break_up(*op, converted))
        .with(print::print_elements)
}

/// Adds all patterns. They leave only the ops that LLVM has instructions or intrinsics for.
#[cfg(feature = "to-llvm")]
pub(super) fn add_all(conversion: Conversion<'_>) -> Conversion<'_> {
    use isogloss_ir::OpDef;

    use crate::ops::{Contract, Load, MaskedLoad, MaskedStore, OuterProduct, Store};

    let mut conversion = add_loops(conversion)
        .with(accumulations::expand_masked)
        .with(values::empty_mask)
        .with(values::create_mask)
        .with(values::constant_mask)
        .with(values::scan);
    for name in [Contract::op_name(), MultiReduction::op_name(), OuterProduct::op_name()] {
        conversion = conversion.with_for_name(name, accumulations::expand_unmasked);
    }
    for name in [TransferRead::op_name(), TransferWrite::op_name()] {
        conversion = conversion.with_for_name(name, accesses::transfer_as_access);
    }
    for name in [Load::op_name(), Store::op_name(), MaskedLoad::op_name(), MaskedStore::op_name()] {
        conversion = conversion.with_for_name(name, accesses::access_as_transfer);
    }
    conversion
}

/// The most elements that a lowering lists one by one, and the most dimensions that it takes.
const ELEMENT_LIMIT: u64 = 1 << 16;
const RANK_LIMIT: usize = 32;

/// Refuses the op unless the elements of a `ty` can be listed.
pub(super) fn require_listable(ty: Type, converted: &Converted<'_>) -> Option<()> {
    let reason = if is_scalable(ty) {
        format!("this needs a fixed size, which '{ty}' does not have")
    } else if count(ty) > ELEMENT_LIMIT || rank(ty) > RANK_LIMIT {
        format!("'{ty}' is past the limit of {ELEMENT_LIMIT} elements in {RANK_LIMIT} dimensions")
    } else {
        return Some(());
    };
    converted.accept(Err(Refusal::new(reason)))
}

/// Refuses `op` unless all its vectors are [listable](require_listable), or are scalable and have one dimension.
pub(super) fn require_listable_or_flat(op: Op<'_>, converted: &Converted<'_>) -> Option<()> {
    let mut others = op.operand_types().chain(op.result_types()).filter(|&ty| rank(ty) != 1 || !is_scalable(ty));
    others.try_for_each(|ty| require_listable(ty, converted))
}

/// Refuses `op` if it has signed or unsigned integers.
fn require_signless(op: Op<'_>, converted: &Converted<'_>) -> Option<()> {
    let has_sign = op.operand_types().map(Type::element_or_self).any(|ty| ty.is_integer() && !ty.is_signless_integer());
    if has_sign {
        converted.accept(Err(Refusal::new("`arith` computes only with signless integers")))
    } else {
        Some(())
    }
}

/// Refuses `op` if it is still in a `vector.mask`, whose own pattern has then failed.
pub(super) fn require_unmasked(op: Op<'_>, converted: &Converted<'_>) -> Option<()> {
    if Mask::of(op).is_some() { converted.accept(Err(Refusal::new("the mask around it cannot be"))) } else { Some(()) }
}
