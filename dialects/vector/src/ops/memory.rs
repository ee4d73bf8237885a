//! The loads and stores that are close to what a machine has. Each has an index for each dimension of its base.

use isogloss_ir::constraints::{AnyVector, Index, RankedTensor};
use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::types::{MemRefType, VectorType};
use isogloss_ir::{Op, Type, Value, Values, Verdict, counted, ensure, op};
use isogloss_shaped::{Strides, has_unknown_layout, rank_of};

use super::{Maskable, TransferRead, TransferWrite, check_same_elements};
use crate::attributes::Alignment;
use crate::types::{
    FixedMaskVector, MaskVector, NonScalarVector, OffsetVector, RankedMemRef, RankedStorage, count, dimensions,
    is_scalable, mask_of, rank, sizes,
};

/// Reads the block of elements that starts at the indices. The vector stands for the last dimensions of the memref, whose
/// last stride must be 1 if more than one element is read. From a memref of vectors, it reads one of those.
///
/// ```mlir
/// %v = vector.load %m[%i, %j] : memref<8x16xf32>, vector<4xf32>
/// ```
#[op(
    "vector.load",
    interfaces(MemoryEffects),
    syntax = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
    verify = verify_load
)]
pub struct Load {
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// Whether the memory is unlikely to be used again soon.
    nontemporal: Option<Property<bool>>,
    /// A number of bytes of which the address is a multiple.
    #[takes(i64)]
    alignment: Option<Property<Alignment>>,
    result: Output<AnyVector>,
}

/// Writes the elements that a `vector.load` would read.
#[op(
    "vector.store",
    interfaces(MemoryEffects),
    syntax = "$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)",
    verify = verify_store
)]
pub struct Store {
    value: Operand<AnyVector>,
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// Whether the memory is unlikely to be used again soon.
    nontemporal: Option<Property<bool>>,
    #[takes(i64)]
    alignment: Option<Property<Alignment>>,
}

pub(super) fn check_index_count(op: Op<'_>, base: Type, indices: &Values<'_>) -> Verdict {
    let (rank, given) = (rank_of(base).unwrap_or_default(), indices.len());
    ensure!(op, rank == given, "needs an index for each of {}, not {given}", counted(rank, "dimension"));
    Ok(())
}

/// Whether neighbours along the last dimension of the memref type `base` are known to be neighbours in memory.
pub(crate) fn has_unit_inner_stride(base: Type) -> bool {
    base.get::<MemRefType>().is_some_and(|memref| memref.layout().is_none())
        || Strides::of(base).is_some_and(|layout| layout.has_unit_inner_stride())
}

fn check_plain_access(op: Op<'_>, base: Type, indices: &Values<'_>, vector: Type) -> Verdict {
    let is_single = count(vector) == 1 && !is_scalable(vector);
    let is_adjacent = is_single || has_unit_inner_stride(base) || has_unknown_layout(base);
    ensure!(op, is_adjacent, "needs the last stride of '{base}' to be 1");
    ensure!(op, Some(rank(vector)) <= rank_of(base), "needs '{base}' to have at least the dimensions of '{vector}'");
    let element = base.element_or_self();
    if element.is::<VectorType>() {
        ensure!(op, element == vector, "accesses a memref of '{element}' as '{vector}'");
    } else {
        check_same_elements(op, base, vector)?;
    }
    check_index_count(op, base, indices)
}

fn verify_load(op: Load<'_>) -> Verdict {
    check_plain_access(*op, op.base().ty(), &op.indices(), op.result().ty())
}

fn verify_store(op: Store<'_>) -> Verdict {
    check_plain_access(*op, op.base().ty(), &op.indices(), op.value().ty())
}

/// Reads the elements for which a mask is true, and takes the others from `pass_thru`. Those may be out of bounds.
///
/// ```mlir
/// %v = vector.maskedload %m[%i], %inside, %zeros : memref<?xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
/// ```
#[op(
    "vector.maskedload",
    interfaces(MemoryEffects),
    same_type(pass_thru, result),
    syntax = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
              `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
    verify = verify_masked_load
)]
pub struct MaskedLoad {
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    mask: Operand<MaskVector>,
    pass_thru: Operand<NonScalarVector>,
    #[takes(i64)]
    alignment: Option<Property<Alignment>>,
    result: Output<NonScalarVector>,
}

/// Writes the elements for which a mask is true. The others may be out of bounds.
#[op(
    "vector.maskedstore",
    interfaces(MemoryEffects),
    syntax = "$base `[` $indices `]` `,` $mask `,` $value attr-dict `:` type($base) `,` type($mask) `,` type($value)",
    verify = verify_masked_store
)]
pub struct MaskedStore {
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    mask: Operand<MaskVector>,
    value: Operand<NonScalarVector>,
    #[takes(i64)]
    alignment: Option<Property<Alignment>>,
}

fn check_same_sizes(op: Op<'_>, a: Value<'_>, b: Value<'_>) -> Verdict {
    let (a, b) = (a.ty(), b.ty());
    ensure!(op, *sizes(a) == *sizes(b), "needs '{a}' and '{b}' to have the same sizes");
    Ok(())
}

fn check_base(op: Op<'_>, base: Value<'_>, indices: &Values<'_>, vector: Value<'_>) -> Verdict {
    check_same_elements(op, base.ty(), vector.ty())?;
    check_index_count(op, base.ty(), indices)
}

fn verify_masked_load(op: MaskedLoad<'_>) -> Verdict {
    check_base(*op, op.base(), &op.indices(), op.result())?;
    check_same_sizes(*op, op.mask(), op.result())
}

fn verify_masked_store(op: MaskedStore<'_>) -> Verdict {
    check_base(*op, op.base(), &op.indices(), op.value())?;
    check_same_sizes(*op, op.mask(), op.value())
}

/// Reads each element for which a mask is true from a place of its own, and takes the others from `pass_thru`. The place is
/// at the indices, with the element's signed offset added to the last of them.
///
/// ```mlir
/// %v = vector.gather %m[%i] [%offsets], %mask, %zeros
///   : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
/// ```
#[op(
    "vector.gather",
    interfaces(MemoryEffects, Maskable),
    same_type(pass_thru, result),
    syntax = "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $pass_thru attr-dict
              `:` type($base) `,` type($offsets) `,` type($mask) `,` type($pass_thru) `into` type($result)",
    verify = verify_gather
)]
pub struct Gather {
    base: Operand<RankedStorage>,
    indices: Vec<Operand<Index>>,
    offsets: Operand<OffsetVector>,
    mask: Operand<MaskVector>,
    pass_thru: Operand<NonScalarVector>,
    #[takes(i64)]
    alignment: Option<Property<Alignment>>,
    result: Output<NonScalarVector>,
}

impl<'a> Maskable<'a> for Gather<'a> {
    fn mask_type(&self) -> Type {
        mask_of(&dimensions(self.offsets().ty()))
    }
}

/// Writes each element for which a mask is true to the place that `vector.gather` would read, from the first element to the
/// last. For a tensor, it gives the new tensor.
#[op(
    "vector.scatter",
    interfaces(MemoryEffects),
    syntax = "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $value attr-dict
              `:` type($base) `,` type($offsets) `,` type($mask) `,` type($value) (`->` type($result)^)?",
    verify = verify_scatter
)]
pub struct Scatter {
    base: Operand<RankedStorage>,
    indices: Vec<Operand<Index>>,
    offsets: Operand<OffsetVector>,
    mask: Operand<MaskVector>,
    value: Operand<NonScalarVector>,
    #[takes(i64)]
    alignment: Option<Property<Alignment>>,
    result: Option<Output<RankedTensor>>,
}

fn verify_gather(op: Gather<'_>) -> Verdict {
    check_base(*op, op.base(), &op.indices(), op.result())?;
    check_same_sizes(*op, op.offsets(), op.result())?;
    check_same_sizes(*op, op.mask(), op.result())
}

fn verify_scatter(op: Scatter<'_>) -> Verdict {
    check_base(*op, op.base(), &op.indices(), op.value())?;
    check_same_sizes(*op, op.offsets(), op.value())?;
    check_same_sizes(*op, op.mask(), op.value())
}

/// Reads adjacent elements of memory into the elements for which a mask is true, and takes the others from `pass_thru`.
#[op(
    "vector.expandload",
    interfaces(MemoryEffects),
    same_type(pass_thru, result),
    syntax = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
              `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
    verify = verify_expand_load
)]
pub struct ExpandLoad {
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    mask: Operand<FixedMaskVector>,
    pass_thru: Operand<NonScalarVector>,
    #[takes(i64)]
    alignment: Option<Property<Alignment>>,
    result: Output<NonScalarVector>,
}

/// Writes the elements for which a mask is true to adjacent elements of memory.
#[op(
    "vector.compressstore",
    interfaces(MemoryEffects),
    syntax = "$base `[` $indices `]` `,` $mask `,` $value attr-dict `:` type($base) `,` type($mask) `,` type($value)",
    verify = verify_compress_store
)]
pub struct CompressStore {
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    mask: Operand<FixedMaskVector>,
    value: Operand<NonScalarVector>,
    #[takes(i64)]
    alignment: Option<Property<Alignment>>,
}

/// MLIR compares only the first dimensions for these two ops.
fn check_same_first_size(op: Op<'_>, a: Value<'_>, b: Value<'_>) -> Verdict {
    let (a, b) = (a.ty(), b.ty());
    ensure!(op, sizes(a)[0] == sizes(b)[0], "needs the first dimensions of '{a}' and '{b}' to have one size");
    Ok(())
}

fn verify_expand_load(op: ExpandLoad<'_>) -> Verdict {
    check_base(*op, op.base(), &op.indices(), op.result())?;
    check_same_first_size(*op, op.mask(), op.result())
}

fn verify_compress_store(op: CompressStore<'_>) -> Verdict {
    check_base(*op, op.base(), &op.indices(), op.value())?;
    check_same_first_size(*op, op.mask(), op.value())
}

/// What the six masked loads and stores have in common.
#[derive(Clone, Debug)]
pub(crate) struct MaskedAccess<'a> {
    pub(crate) base: Value<'a>,
    pub(crate) indices: Values<'a>,
    pub(crate) mask: Value<'a>,
    /// The value of a store, or the `pass_thru` of a load.
    pub(crate) vector: Value<'a>,
    pub(crate) alignment: Option<i64>,
    pub(crate) placement: Placement<'a>,
    pub(crate) is_load: bool,
}

/// Where the elements of a [`MaskedAccess`] lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement<'a> {
    /// In a block with the shape of the vector.
    Block,
    /// Each at its offset in this vector.
    Offsets(Value<'a>),
    /// Those for which the mask is true lie next to each other.
    Packed,
}

impl<'a> MaskedAccess<'a> {
    pub(crate) fn of(op: Op<'a>) -> Option<Self> {
        macro_rules! describe {
            ($($view:ident($it:ident): $vector:ident, $placement:expr, is_load = $is_load:literal;)*) => {$(
                if let Some($it) = op.cast::<$view>() {
                    return Some(Self {
                        base: $it.base(),
                        indices: $it.indices(),
                        mask: $it.mask(),
                        vector: $it.$vector(),
                        alignment: $it.alignment(),
                        placement: $placement,
                        is_load: $is_load,
                    });
                }
            )*};
        }
        describe! {
            MaskedLoad(it): pass_thru, Placement::Block, is_load = true;
            MaskedStore(it): value, Placement::Block, is_load = false;
            Gather(it): pass_thru, Placement::Offsets(it.offsets()), is_load = true;
            Scatter(it): value, Placement::Offsets(it.offsets()), is_load = false;
            ExpandLoad(it): pass_thru, Placement::Packed, is_load = true;
            CompressStore(it): value, Placement::Packed, is_load = false;
        }
        None
    }
}

/// Gives ops their one effect, on their `base`. A tensor is a value, so an access to it has none.
macro_rules! effects {
    ($($kind:ident: $($view:ident)*;)*) => {$($(
        impl<'a> MemoryEffects<'a> for $view<'a> {
            fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
                if self.base().ty().is::<MemRefType>() {
                    visit(Effect::on(EffectKind::$kind, self.base()));
                }
            }
        }
    )*)*};
}

effects! {
    Read: Load MaskedLoad Gather ExpandLoad TransferRead;
    Write: Store MaskedStore Scatter CompressStore TransferWrite;
}
