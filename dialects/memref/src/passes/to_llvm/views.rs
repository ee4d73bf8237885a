//! Lowering the ops that make descriptors from descriptors, and those that read their fields.

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{BlockId, Builder, InsertPoint, Op, OpDef, Type, ValueId};
use isogloss_llvm::attributes::ICmpPredicate;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::{
    Descriptor, DescriptorParts, DescriptorType, UnrankedType, build_index, build_offset, heap,
};
use isogloss_llvm::types::pointer;
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::memory::CarriesValuesOp;
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::{IndexList, MixedIndex};

use super::allocation::{fill_in, row_major};
use super::loops::{Loop, define_function};
use super::stack::may_be_kept;
use super::{AnyDescriptor, Pointers, byte_size, cast_pointer, field, load_header};
use crate::ops::*;
use crate::passes::expand::expand_reshape;
use crate::passes::metadata::expand_view;

pub(super) fn add_patterns(mut conversion: Conversion<'_>) -> Conversion<'_> {
    for name in [CollapseShape::op_name(), ExpandShape::op_name(), SubView::op_name(), Transpose::op_name()] {
        conversion = conversion.with_for_name(name, |op, converted| {
            expand_view(op).or_else(|| converted.refuse("its type states a negative offset"))
        });
    }
    for name in [AssumeAlignment::op_name(), DistinctObjects::op_name()] {
        conversion =
            conversion.with_for_name(name, |op, converted| Rewrite::replace_by(converted.values(op.operands())));
    }
    conversion
        .with(cast)
        .with(space_cast)
        .with(reinterpretation)
        .with(reshape)
        .with(byte_view)
        .with(dim)
        .with(rank)
        .with(address)
        .with(metadata)
}

/// Builds a descriptor in row-major order, from the allocated and the aligned pointer.
pub(super) fn row_major_view(
    b: &mut Builder<'_>,
    ty: &DescriptorType,
    [allocated, aligned]: [ValueId; 2],
    dynamic_sizes: &[ValueId],
) -> ValueId {
    let offset = build_index(b, ty.index(), 0);
    let sizes = fill_in(b, ty.index(), ty.static_sizes(), &mut dynamic_sizes.iter());
    let (strides, _) = row_major(b, ty, &sizes);
    ty.build(b, &DescriptorParts { allocated, aligned, offset, sizes, strides })
}

/// The entry block of the function around `op`, if one stack slot there can serve each run of `op`. The stack then does
/// not grow if `op` is in a loop.
fn block_for_slot(op: Op<'_>) -> Option<BlockId> {
    let function = op.ancestors().find(|outer| !outer.is::<CarriesValuesOp>())?.cast::<CallableOp>()?;
    Some(function.callable_region().filter(|_| !may_be_kept(op.result(0)))?.entry()?.id())
}

fn cast(op: Cast<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let result = op.result().ty();
    match (AnyDescriptor::of(op.source(), converted)?, result.shape()) {
        (AnyDescriptor::Ranked(source), Some(_)) => Rewrite::replace_by([source.value()]),
        (AnyDescriptor::Unranked(unranked, source), _) => {
            let ty = converted.ty(result)?;
            Rewrite::replace(move |b| {
                let ranked = unranked.ranked(b, source);
                llvm::Load::build(b, ranked, ty)
            })
        }
        (AnyDescriptor::Ranked(source), None) => {
            let (unranked, entry) = (UnrankedType::of(result, converted)?, block_for_slot(*op));
            Rewrite::replace(move |b| {
                let here = b.point();
                let one = build_index(b.move_to(entry.map_or(here, InsertPoint::Start)), unranked.index(), 1);
                let after_one = b.value(one).defining_op().map_or(here, |one| InsertPoint::After(one.id()));
                let slot = llvm::Alloca::build(b.move_to(after_one), one, source.ty().ty(), pointer(0));
                llvm::Store::build(b.move_to(here), source.value(), slot);
                let rank = build_index(b, unranked.index(), source.ty().rank() as i64);
                unranked.build(b, rank, slot)
            })
        }
    }
}

/// Stores the two pointers and the offset of a ranked descriptor at `ranked`.
fn store_header(b: &mut Builder<'_>, ty: UnrankedType, ranked: ValueId, fields: [ValueId; 3]) {
    let mut header = llvm::Poison::build(b, ty.header());
    for (position, value) in (0_i64..).zip(fields) {
        header = llvm::InsertValue::build(b, header, value, vec![position]);
    }
    llvm::Store::build(b, header, ranked);
}

fn space_cast(op: MemorySpaceCast<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    match AnyDescriptor::of(op.source(), converted)? {
        AnyDescriptor::Ranked(source) => {
            let ty = DescriptorType::of(op.result().ty(), converted)?;
            Rewrite::replace(move |b| {
                let parts = source.parts(b);
                let [allocated, aligned] = [parts.allocated, parts.aligned].map(|it| cast_pointer(b, it, ty.pointer()));
                ty.build(b, &DescriptorParts { allocated, aligned, ..parts })
            })
        }
        AnyDescriptor::Unranked(from, source) => {
            let to = UnrankedType::of(op.result().ty(), converted)?;
            Rewrite::replace(move |b| {
                let (rank, old) = (from.rank(b, source), from.ranked(b, source));
                let new = to.allocate_ranked(b, rank);
                let header = load_header(b, from, source);
                let [allocated, aligned, offset] = [0, 1, 2].map(|position| field(b, header, position));
                let [allocated, aligned] = [allocated, aligned].map(|it| cast_pointer(b, it, to.pointer()));
                store_header(b, to, new, [allocated, aligned, offset]);
                let (old_sizes, new_sizes) = (from.sizes_address(b, old), to.sizes_address(b, new));
                let count = llvm::Add::build(b, rank, rank);
                let size = byte_size(b, to.index(), count);
                heap::build_memcpy(b, new_sizes, old_sizes, size);
                to.build(b, rank, new)
            })
        }
    }
}

fn reinterpretation(op: ReinterpretCast<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (source, ty) = (AnyDescriptor::of(op.source(), converted)?, DescriptorType::of(op.result().ty(), converted)?);
    let convert = |list: &IndexList<'_>| -> Vec<MixedIndex> {
        list.iter().map(|index| index.as_value().map_or(index.id(), |value| converted.value(value).into())).collect()
    };
    let layout = op.layout();
    let lists = [&layout.offsets, &layout.sizes, &layout.strides].map(convert);
    Rewrite::replace(move |b| {
        let Pointers { allocated, aligned } = source.pointers(b);
        let [offsets, sizes, strides]: [Vec<ValueId>; 3] = lists.map(|list| {
            list.into_iter().map(|index| index.value_or_else(|number| build_index(b, ty.index(), number))).collect()
        });
        ty.build(b, &DescriptorParts { allocated, aligned, offset: offsets[0], sizes, strides })
    })
}

fn reshape(op: Reshape<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    if op.result().ty().shape().is_some() {
        return expand_reshape(op);
    }
    let (source, shape) = (AnyDescriptor::of(op.source(), converted)?, Descriptor::of(op.shape(), converted)?);
    let ty = UnrankedType::of(op.result().ty(), converted)?;
    let (listed, index, shape_pointer) = (shape.ty().element(), ty.index(), shape.ty().pointer());
    let name = format!("memref.reshape.p{}.{listed}", isogloss_llvm::types::address_space(shape_pointer)?);
    let function =
        define_function(converted, &name, vec![shape_pointer, index, index, pointer(0)], move |b, arguments| {
            fill_dimensions(b, listed, [arguments[0], arguments[1], arguments[2], arguments[3]]);
        });
    Rewrite::replace(move |b| {
        let rank = shape.size(b, 0);
        let ranked = ty.allocate_ranked(b, rank);
        let Pointers { allocated, aligned } = source.pointers(b);
        let offset = build_index(b, index, 0);
        store_header(b, ty, ranked, [allocated, aligned, offset]);
        let arguments = [shape.element_address(b, &[]), shape.stride(b, 0), rank, ty.sizes_address(b, ranked)];
        llvm::Call::direct(b, function, &arguments, None);
        ty.build(b, rank, ranked)
    })
}

/// Builds the loop that copies `rank` sizes of the type `listed`, which lie `step` apart from `shape` on, to `sizes`, and
/// puts their row-major strides after them. It goes from the last dimension to the first.
fn fill_dimensions(b: &mut Builder<'_>, listed: Type, [shape, step, rank, sizes]: [ValueId; 4]) {
    let index = b.value(rank).ty();
    let one = build_index(b, index, 1);
    let last = llvm::Sub::build(b, rank, one);
    let strides = build_offset(b, sizes, index, rank);
    let looped = Loop::open(b, rank, &[one]);
    let (dimension, stride) = (llvm::Sub::build(b, last, looped.counter), looped.carried[0]);
    let position = llvm::Mul::build(b, dimension, step);
    let entry = build_offset(b, shape, listed, position);
    let size = llvm::Load::build(b, entry, listed);
    let size = match listed.integer_width().cmp(&index.integer_width()) {
        std::cmp::Ordering::Less => llvm::SExt::build(b, size, index),
        std::cmp::Ordering::Equal => size,
        std::cmp::Ordering::Greater => llvm::Trunc::build(b, size, index),
    };
    for (list, value) in [(sizes, size), (strides, stride)] {
        let address = build_offset(b, list, index, dimension);
        llvm::Store::build(b, value, address);
    }
    let outer_stride = llvm::Mul::build(b, stride, size);
    looped.close(b, &[outer_stride]);
}

fn byte_view(op: View<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (source, ty) = (Descriptor::of(op.source(), converted)?, DescriptorType::of(op.result().ty(), converted)?);
    let (shift, sizes) = (converted.value(op.byte_shift()), converted.values(op.sizes()));
    Rewrite::replace(move |b| {
        let pointers = [source.allocated(b), source.element_address(b, &[shift])];
        row_major_view(b, &ty, pointers, &sizes)
    })
}

fn dim(op: Dim<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (source, index) = (AnyDescriptor::of(op.source(), converted)?, converted.value(op.index()));
    // The index may already have been lowered, and is then a constant of LLVM.
    let constant = [op.index(), op.ir().value(index)].into_iter().find_map(|index| MixedIndex::Value(index).constant());
    let known = constant.and_then(|index| usize::try_from(index).ok());
    Rewrite::replace(move |b| match source {
        AnyDescriptor::Unranked(ty, source) => {
            let ranked = ty.ranked(b, source);
            let sizes = ty.sizes_address(b, ranked);
            let address = build_offset(b, sizes, ty.index(), index);
            llvm::Load::build(b, address, ty.index())
        }
        AnyDescriptor::Ranked(source) => match known.filter(|&dimension| dimension < source.ty().rank()) {
            Some(dimension) => source.size(b, dimension),
            None => chosen_size(b, &source, index),
        },
    })
}

/// The size of the dimension at `index`, which is not a constant.
fn chosen_size(b: &mut Builder<'_>, memref: &Descriptor, index: ValueId) -> ValueId {
    let mut chosen = memref.size(b, 0);
    for dimension in 1..memref.ty().rank() {
        let position = build_index(b, memref.ty().index(), dimension as i64);
        let is_this = llvm::ICmp::build(b, ICmpPredicate::Eq, index, position);
        let size = memref.size(b, dimension);
        chosen = llvm::Select::build(b, is_this, size, chosen);
    }
    chosen
}

fn rank(op: Rank<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let memref = AnyDescriptor::of(op.memref(), converted)?;
    Rewrite::replace(move |b| match memref {
        AnyDescriptor::Ranked(memref) => build_index(b, memref.ty().index(), memref.ty().rank() as i64),
        AnyDescriptor::Unranked(ty, memref) => ty.rank(b, memref),
    })
}

fn address(op: ExtractAlignedPointerAsIndex<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (source, index) = (AnyDescriptor::of(op.source(), converted)?, converted.ty(Type::index())?);
    Rewrite::replace(move |b| {
        let aligned = source.pointers(b).aligned;
        llvm::PtrToInt::build(b, aligned, index)
    })
}

fn metadata(op: ExtractStridedMetadata<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (source, base) =
        (Descriptor::of(op.source(), converted)?, DescriptorType::of(op.base_buffer().ty(), converted)?);
    Rewrite::replace(move |b| {
        let DescriptorParts { allocated, aligned, offset, sizes, strides } = source.parts(b);
        let buffer = row_major_view(b, &base, [allocated, aligned], &[]);
        [vec![buffer, offset], sizes, strides].concat()
    })
}
