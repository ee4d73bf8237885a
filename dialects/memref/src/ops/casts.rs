//! Ops that give the same elements at the same indices, with another type or with a promise.

use isogloss_ir::constraints::AnyMemRef;
use isogloss_ir::traits::{Mergeable, Pure, SameType};
use isogloss_ir::{OpState, Parsed, Parser, Printer, ResultNames, Type, Verdict, ensure, op};
use isogloss_shaped::{Strides, extent, has_unknown_layout, have_compatible_shapes};

use super::{name_after_op, verify_alignment, verify_same_element, verify_same_space};
use crate::types::{RankedMemRef, element_of, layout_of, memory_space_of};

/// Forgets or asserts what a type says of the rank, the sizes, the offset or the strides. What is asserted must be true.
///
/// ```mlir
/// %any = memref.cast %square : memref<4x4xf32> to memref<?x?xf32>
/// ```
#[op(
    "memref.cast",
    traits(Mergeable, Pure),
    syntax = "$source attr-dict `:` type($source) `to` type($result)",
    verify = verify_cast,
    names = name_after_op
)]
pub struct Cast {
    source: Operand<AnyMemRef>,
    result: Output<AnyMemRef>,
}

impl Cast<'_> {
    /// Whether there is a cast between these two memref types.
    pub fn is_possible(from: Type, to: Type) -> bool {
        let is_one_ranked = from.shape().is_some() || to.shape().is_some();
        is_one_ranked
            && element_of(from) == element_of(to)
            && memory_space_of(from) == memory_space_of(to)
            && have_compatible_shapes(from, to)
            && have_compatible_layouts(from, to)
    }

    /// Whether both types are ranked, and the source knows all that the result does. Its users can then take the source.
    pub fn only_forgets(self) -> bool {
        let (from, to) = (self.source().ty(), self.result().ty());
        let (Some(known), Some(kept)) = (Strides::of(from), Strides::of(to)) else { return false };
        let mut pairs = known.strides.iter().zip(&kept.strides).chain([(&known.offset, &kept.offset)]);
        isogloss_shaped::is_at_least_as_static(from, to) && pairs.all(|(known, kept)| kept.is_none() || known == kept)
    }
}

fn have_compatible_layouts(a: Type, b: Type) -> bool {
    if a.shape().is_none() || b.shape().is_none() || layout_of(a) == layout_of(b) {
        return true;
    }
    let (Some(first), Some(second)) = (Strides::of(a), Strides::of(b)) else {
        return has_unknown_layout(a) || has_unknown_layout(b);
    };
    extent::are_compatible(first.offset, second.offset)
        && first.strides.iter().zip(&second.strides).all(|(&a, &b)| extent::are_compatible(a, b))
}

fn verify_cast(op: Cast<'_>) -> Verdict {
    let (from, to) = (op.source().ty(), op.result().ty());
    verify_same_element(*op, from, to)?;
    verify_same_space(*op, from, to)?;
    ensure!(op, from.shape().is_some() || to.shape().is_some(), "needs one of its two types to be ranked");
    ensure!(op, have_compatible_shapes(from, to), "cannot cast '{from}' to '{to}', whose shape differs");
    ensure!(op, have_compatible_layouts(from, to), "cannot cast '{from}' to '{to}', whose layout differs");
    Ok(())
}

/// Gives the same elements as seen from another memory space. The two types differ in nothing else.
#[op(
    "memref.memory_space_cast",
    traits(Mergeable, Pure),
    syntax = "$source attr-dict `:` type($source) `to` type($result)",
    verify = verify_space_cast,
    names = |op: MemorySpaceCast<'_>, names: &mut ResultNames<'_>| names.suggest(op.result(), "memspacecast")
)]
pub struct MemorySpaceCast {
    source: Operand<AnyMemRef>,
    result: Output<AnyMemRef>,
}

fn verify_space_cast(op: MemorySpaceCast<'_>) -> Verdict {
    let (from, to) = (op.source().ty(), op.result().ty());
    verify_same_element(*op, from, to)?;
    ensure!(op, from.shape() == to.shape(), "needs '{from}' and '{to}' to have one shape");
    ensure!(op, layout_of(from) == layout_of(to), "needs '{from}' and '{to}' to have one layout");
    Ok(())
}

/// Gives its operand, with the promise that the address of its first element is a multiple of `alignment`.
#[op(
    "memref.assume_alignment",
    traits(Pure, SameType),
    syntax = "$memref `,` $alignment attr-dict `:` type($memref)",
    verify = |op: AssumeAlignment<'_>| verify_alignment(*op, Some(op.alignment().into())),
    names = |op: AssumeAlignment<'_>, names: &mut ResultNames<'_>| names.suggest(op.result(), "assume_align")
)]
pub struct AssumeAlignment {
    memref: Operand<RankedMemRef>,
    /// A power of two, in bytes.
    alignment: Property<i32>,
    result: Output<RankedMemRef>,
}

/// Gives its operands, with the promise that no element is reached through two of the results.
///
/// ```mlir
/// %from, %to = memref.distinct_objects %a, %b : memref<?xf32>, memref<?xf32>
/// ```
#[op("memref.distinct_objects", traits(Pure), parse = parse_distinct, print = print_distinct, verify = verify_distinct)]
pub struct DistinctObjects {
    memrefs: Vec<Operand<RankedMemRef>>,
    distinct: Vec<Output<RankedMemRef>>,
}

fn parse_distinct(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let names = p.value_names()?;
    p.attributes(state)?;
    p.expect(":")?;
    let types = p.type_list()?;
    state.add_results(types.iter().copied());
    p.add_operands(state, &names, &types)
}

fn print_distinct(op: DistinctObjects<'_>, p: &mut Printer<'_>) {
    p.text(" ").list(op.memrefs()).attributes(*op, &[]).soft_break().text(": ").list(op.memrefs().types());
}

fn verify_distinct(op: DistinctObjects<'_>) -> Verdict {
    ensure!(op, !op.memrefs().is_empty(), "needs at least one operand");
    ensure!(op, op.operand_types().eq(op.result_types()), "needs results of the types of its operands");
    Ok(())
}
