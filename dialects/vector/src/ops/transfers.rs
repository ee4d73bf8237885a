//! The reads and writes that may permute, broadcast, and run past the end of a memref or tensor.

use isogloss_ir::affine::{AffineExpr, AffineMap};
use isogloss_ir::constraints::{AnyType, AnyVector, Index, RankedTensor};
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::types::{ComplexType, Dimension, TensorType, VectorType};
use isogloss_ir::{Builder, Ir, Op, OpId, ShortList, Type, Value, ValueId, Values, Verdict, counted, ensure, op};
use isogloss_shaped::{DestinationStyle, rank_of};

use super::shapes::innermost_bits;
use super::transfer_syntax::{parse_read, parse_write, print_read, print_write};
use super::{Maskable, check_index_count};
use crate::attributes::BoolList;
use crate::types::{MaskVector, RankedStorage, dimensions, mask_of, rank, vector_of};

/// Reads a block of a memref or tensor that starts at the indices.
///
/// Each result of the permutation map says along which dimension of the base that dimension of the vector runs. Where it is
/// 0, the vector repeats one element. By default the vector runs along the last dimensions.
///
/// An element is the padding where the mask is false, or where it lies past the end of a dimension that is not `in_bounds`.
/// Any other element must be in bounds. The mask has the dimensions of the vector that do not repeat, in the order of the base.
///
/// ```mlir
/// %row = vector.transfer_read %m[%i, %j], %zero : memref<?x?xf32>, vector<8xf32>
/// %column = vector.transfer_read %m[%i, %j], %zero, %mask
///   {in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>} : memref<?x?xf32>, vector<8xf32>
/// ```
#[op(
    "vector.transfer_read",
    interfaces(MemoryEffects, Maskable),
    parse = parse_read,
    print = print_read,
    verify = verify_read
)]
pub struct TransferRead {
    base: Operand<RankedStorage>,
    indices: Vec<Operand<Index>>,
    permutation_map: Property<AffineMap>,
    #[infer(base.element_or_self())]
    padding: Operand<AnyType>,
    mask: Option<Operand<MaskVector>>,
    /// For each result of the map, whether the op promises not to run past the end.
    #[takes(Vec<bool>)]
    in_bounds: Property<BoolList>,
    vector: Output<AnyVector>,
}

impl TransferRead<'_> {
    /// Makes a read of a `vector` along the last dimensions of `base`, with no mask and no promise about bounds.
    ///
    /// # Panics
    /// If `base` has too few dimensions.
    #[track_caller]
    pub fn padded(b: &mut Builder<'_>, base: ValueId, indices: &[ValueId], padding: ValueId, vector: Type) -> ValueId {
        let map = default_map(b.value(base).ty(), vector).expect("the base has the dimensions of the vector");
        let in_bounds = vec![false; map.result_count()];
        Self::build(b, base, indices, map, padding, None, in_bounds, vector)
    }
}

/// Writes the elements that a `vector.transfer_read` would read, and skips those that it would pad. No dimension may repeat.
/// For a tensor, it gives the new tensor.
///
/// ```mlir
/// vector.transfer_write %row, %m[%i, %j] : vector<8xf32>, memref<?x?xf32>
/// %new = vector.transfer_write %row, %t[%i] {in_bounds = [true]} : vector<8xf32>, tensor<16xf32>
/// ```
#[op(
    "vector.transfer_write",
    interfaces(DestinationStyle, MemoryEffects, Maskable),
    parse = parse_write,
    print = print_write,
    verify = verify_write
)]
pub struct TransferWrite {
    value: Operand<AnyVector>,
    base: Operand<RankedStorage>,
    indices: Vec<Operand<Index>>,
    permutation_map: Property<AffineMap>,
    mask: Option<Operand<MaskVector>>,
    /// For each result of the map, whether the op promises not to run past the end.
    #[takes(Vec<bool>)]
    in_bounds: Property<BoolList>,
    #[infer(Some(written_type(base)))]
    result: Option<Output<RankedTensor>>,
}

impl TransferWrite<'_> {
    /// Makes a write along the last dimensions of `base`, with no mask and no promise about bounds.
    ///
    /// # Panics
    /// If `base` has too few dimensions.
    #[track_caller]
    pub fn clipped(b: &mut Builder<'_>, value: ValueId, base: ValueId, indices: &[ValueId]) -> OpId {
        let map = default_map(b.value(base).ty(), b.value(value).ty());
        let map = map.expect("the base has the dimensions of the vector");
        let in_bounds = vec![false; map.result_count()];
        Self::build(b, value, base, indices, map, None, in_bounds)
    }
}

/// The result of a write to `base`, if it has one.
pub(super) fn written_type(base: Type) -> Option<Type> {
    base.is::<TensorType>().then_some(base)
}

/// The map that the custom form leaves out, if `base` has enough dimensions for it.
pub(crate) fn default_map(base: Type, vector: Type) -> Option<AffineMap> {
    let (base_rank, moved) = (rank_of(base)?, rank(vector).checked_sub(rank(base.element_or_self()))?);
    (moved <= base_rank).then(|| AffineMap::minor_identity(base_rank, moved))
}

/// The dimensions of the vector that do not repeat, in the order in which the base has them.
pub(crate) fn mask_order(map: &AffineMap) -> ShortList<usize> {
    let mut order: ShortList<usize> =
        (0..map.result_count()).filter(|&position| map.result(position).as_dimension().is_some()).collect();
    order.sort_by_key(|&position| map.result(position).as_dimension());
    order
}

/// The type of the mask of a transfer, unless `map` has too many results for `vector`.
pub(super) fn mask_type(map: &AffineMap, vector: Type) -> Option<Type> {
    let shape = dimensions(vector);
    let masked: ShortList<_> = mask_order(map).iter().map(|&at| shape.get(at).copied()).collect::<Option<_>>()?;
    // A mask always has a dimension.
    Some(mask_of(if masked.is_empty() { &[Dimension::Fixed(1)] } else { &masked }))
}

/// What a [`TransferRead`] and a [`TransferWrite`] have in common.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transfer<'a> {
    /// The memref or tensor.
    pub base: Value<'a>,
    /// Where the block starts.
    pub indices: Values<'a>,
    /// The vector that is read or written.
    pub vector: Value<'a>,
    /// The permutation map.
    pub map: &'a AffineMap,
    /// The op's own mask.
    pub mask: Option<Value<'a>>,
    /// For each result of the map, whether the op promises not to run past the end.
    pub in_bounds: ShortList<bool>,
    /// The padding, which only a read has.
    pub padding: Option<Value<'a>>,
}

impl<'a> Transfer<'a> {
    /// The fields of `op`, if it is a transfer.
    pub fn of(op: Op<'a>) -> Option<Self> {
        op.cast::<TransferRead>().map(Self::from).or_else(|| op.cast::<TransferWrite>().map(Self::from))
    }

    /// For each result of the map, the dimension of the base that it runs along, or `None` if it repeats.
    pub fn axes(&self) -> ShortList<Option<usize>> {
        self.map.results().map(AffineExpr::as_dimension).collect()
    }

    /// Whether each step of the map moves one element of the base. If not, the op sees the bits of the base as another type.
    pub(crate) fn moves_whole_elements(&self) -> bool {
        let (element, vector) = (self.base.ty().element_or_self(), self.vector.ty());
        element.element_or_self() == vector.element_or_self() && dimensions(vector).ends_with(&dimensions(element))
    }

    fn mask_type(&self) -> Type {
        mask_type(self.map, self.vector.ty()).expect("a valid map fits its vector")
    }
}

/// Gives the transfer `op` another mask.
pub(crate) fn set_transfer_mask(ir: &mut Ir, op: OpId, mask: Option<ValueId>) {
    if ir.op(op).is::<TransferRead>() {
        TransferRead::set_mask(ir, op, mask)
    } else {
        TransferWrite::set_mask(ir, op, mask)
    }
}

impl<'a> From<TransferRead<'a>> for Transfer<'a> {
    fn from(op: TransferRead<'a>) -> Self {
        Self {
            base: op.base(),
            indices: op.indices(),
            vector: op.vector(),
            map: op.permutation_map(),
            mask: op.mask(),
            in_bounds: op.in_bounds(),
            padding: Some(op.padding()),
        }
    }
}

impl<'a> From<TransferWrite<'a>> for Transfer<'a> {
    fn from(op: TransferWrite<'a>) -> Self {
        Self {
            base: op.base(),
            indices: op.indices(),
            vector: op.value(),
            map: op.permutation_map(),
            mask: op.mask(),
            in_bounds: op.in_bounds(),
            padding: None,
        }
    }
}

impl<'a> Maskable<'a> for TransferRead<'a> {
    fn mask_type(&self) -> Type {
        Transfer::from(*self).mask_type()
    }

    fn allows_pass_through(&self) -> bool {
        true
    }
}

impl<'a> DestinationStyle<'a> for TransferWrite<'a> {
    fn destination_positions(&self) -> std::ops::Range<usize> {
        1..2
    }
}

impl<'a> Maskable<'a> for TransferWrite<'a> {
    fn mask_type(&self) -> Type {
        Transfer::from(*self).mask_type()
    }
}

fn verify_map(op: Op<'_>, transfer: &Transfer<'_>) -> Verdict {
    let (base, vector, map) = (transfer.base.ty(), transfer.vector.ty(), transfer.map);
    let inputs = transfer.indices.len();
    let takes_indices = map.dimension_count() == inputs && map.symbol_count() == 0;
    ensure!(op, takes_indices, "needs its permutation map to take just {}", counted(inputs, "dimension"));

    // The last dimensions of the vector may be those of the elements of the base.
    let inner = rank(base.element_or_self());
    ensure!(op, inner <= rank(vector), "needs '{vector}' to have at least the dimensions of the elements of '{base}'");
    let moved = rank(vector) - inner;
    ensure!(op, map.result_count() == moved, "needs its permutation map to have {}", counted(moved, "result"));
    ensure!(op, transfer.in_bounds.len() == moved, "needs {} in `in_bounds`", counted(moved, "flag"));

    let mut is_taken: ShortList<bool> = std::iter::repeat_n(false, inputs).collect();
    for result in map.results() {
        let fits = match result.as_dimension() {
            Some(dimension) => !std::mem::replace(&mut is_taken[dimension], true),
            None => result.as_constant() == Some(0),
        };
        ensure!(op, fits, "needs each result of its permutation map to be 0, or a dimension that no other is");
    }
    Ok(())
}

fn verify_transfer(op: Op<'_>, transfer: &Transfer<'_>) -> Verdict {
    let (base, vector) = (transfer.base.ty(), transfer.vector.ty());
    ensure!(op, op.discardable_attributes().get("masked").is_none(), "has `masked`, which `in_bounds` has replaced");
    check_index_count(op, base, &transfer.indices)?;
    verify_map(op, transfer)?;

    let element = base.element_or_self();
    let element_bits = match element.get::<ComplexType>() {
        Some(complex) => innermost_bits(complex.element()).map(|bits| 2 * bits),
        None => innermost_bits(element),
    };
    if let (Some(row_bits), Some(element_bits @ 1..)) = (innermost_bits(vector), element_bits) {
        let is_whole = row_bits.is_multiple_of(element_bits);
        ensure!(op, is_whole, "needs a row of '{vector}' to have the bits of whole elements of '{base}'");
    }
    if let Some(mask) = transfer.mask {
        ensure!(op, !element.is::<VectorType>(), "cannot have a mask, since the elements of '{base}' are vectors");
        let (needed, given) = (transfer.mask_type(), mask.ty());
        ensure!(op, needed == given, "needs a mask of type '{needed}', not '{given}'");
    }
    Ok(())
}

fn verify_read(op: TransferRead<'_>) -> Verdict {
    let padding = op.padding().ty();
    let is_element = padding.bit_width().is_some() || padding.is::<VectorType>() || vector_of(&[], padding).is_some();
    ensure!(op, is_element, "cannot pad a vector with '{padding}'");
    verify_transfer(*op, &op.into())
}

fn verify_write(op: TransferWrite<'_>) -> Verdict {
    verify_transfer(*op, &op.into())?;
    ensure!(op, op.permutation_map().broadcast_results().next().is_none(), "cannot repeat along a dimension");
    Ok(())
}
