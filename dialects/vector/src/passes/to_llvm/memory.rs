//! Lowering loads and stores. Without an `alignment`, an access is taken to be aligned like one element.

use isogloss_ir::attributes::Array;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Attribute, Builder, Dictionary, Op, Type, ValueId};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::{Descriptor, DescriptorParts, DescriptorType, build_index};
use isogloss_passes::conversion::Converted;
use isogloss_passes::rewrite::Rewrite;

use super::{intrinsic, splat};
use crate::ops::{Load, MaskedAccess, Placement, Store, TypeCast};
use crate::passes::expand::{holds_runs, require_listable_or_flat, require_unmasked};
use crate::types::{count, dimensions, is_scalable, rank};

/// The `stated` alignment, or else that of an element of `memref` which has one of the usual sizes.
fn alignment_of(stated: Option<i64>, memref: &Descriptor) -> i64 {
    let natural = match memref.ty().element().element_or_self().bit_width() {
        Some(width @ (16 | 32 | 64)) => width / 8,
        _ => 1,
    };
    stated.unwrap_or(natural.into())
}

/// Whether one LLVM instruction can move a `vector` to or from the memref type `base`.
fn is_direct(base: Type, vector: Type) -> bool {
    base.element_or_self() == vector || (rank(vector) == 1 && holds_runs(base))
}

pub(super) fn load(op: Load<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let base = Some(op.base()).filter(|base| is_direct(base.ty(), op.result().ty()))?;
    let (memref, indices) = (Descriptor::of(base, converted)?, converted.values(op.indices()));
    let (ty, alignment) = (converted.ty(op.result().ty())?, alignment_of(op.alignment(), &memref));
    let is_nontemporal = op.nontemporal() == Some(true);
    Rewrite::replace(move |b| {
        let address = memref.element_address(b, &indices);
        llvm::Load::builder(address, ty).alignment(alignment).nontemporal(is_nontemporal).build(b)
    })
}

pub(super) fn store(op: Store<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let base = Some(op.base()).filter(|base| is_direct(base.ty(), op.value().ty()))?;
    let (memref, indices) = (Descriptor::of(base, converted)?, converted.values(op.indices()));
    let (value, alignment) = (converted.value(op.value()), alignment_of(op.alignment(), &memref));
    let is_nontemporal = op.nontemporal() == Some(true);
    Rewrite::replace(move |b| {
        let address = memref.element_address(b, &indices);
        llvm::Store::builder(value, address).alignment(alignment).nontemporal(is_nontemporal).build(b)
    })
}

pub(super) fn masked_access(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    require_unmasked(op, converted)?;
    let access = MaskedAccess::of(op)?;
    let (base, vector_type) = (access.base.ty(), access.vector.ty());
    let has_shape = |ty: Type| *dimensions(ty) == *dimensions(vector_type);
    match access.placement {
        _ if !base.is::<MemRefType>() => return converted.refuse("its tensor must first become a memref"),
        Placement::Block if !is_direct(base, vector_type) => return None,
        Placement::Packed if !holds_runs(base) => {
            return converted.refuse("it needs a last stride of 1, and elements that fill their bytes");
        }
        Placement::Offsets(offsets) if !has_shape(offsets.ty()) => {
            return converted.refuse("its offsets and its vector differ in shape");
        }
        _ if !has_shape(access.mask.ty()) => return converted.refuse("its mask and its vector differ in shape"),
        _ => require_listable_or_flat(op, converted)?,
    }

    let (memref, indices) = (Descriptor::of(access.base, converted)?, converted.values(access.indices));
    let (mask, vector) = (converted.value(access.mask), converted.value(access.vector));
    let alignment = i32::try_from(alignment_of(access.alignment, &memref)).unwrap_or(1 << 30);
    let (is_load, result) = (access.is_load, Some(converted.ty(vector_type)?).filter(|_| access.is_load));
    let (offsets, name) = match access.placement {
        Placement::Block => (None, if is_load { "masked.load" } else { "masked.store" }),
        Placement::Packed => (None, if is_load { "masked.expandload" } else { "masked.compressstore" }),
        Placement::Offsets(it) => (Some(converted.value(it)), if is_load { "masked.gather" } else { "masked.scatter" }),
    };
    let is_packed = access.placement == Placement::Packed;
    Rewrite::replace(move |b| {
        let mut address = memref.element_address(b, &indices);
        if let Some(offsets) = offsets {
            address = addresses(b, &memref, address, offsets);
        }
        let operands = if is_load { [address, mask, vector] } else { [vector, address, mask] };
        let mut call = intrinsic(name, &operands, result);
        if is_packed {
            // These two intrinsics have the alignment as an attribute of their pointer.
            let attributes =
                |operand| Dictionary::from_iter((operand == address).then_some(("llvm.align", i64::from(alignment))));
            let lists: Array = operands.into_iter().map(|operand| Attribute::new(attributes(operand))).collect();
            call.set_property("arg_attrs", Attribute::new(lists));
        } else {
            call.set_property("alignment", alignment);
        }
        b.insert(call)
    })
}

/// The address for each of `offsets`, which count from `start` along the last dimension of `memref`.
fn addresses(b: &mut Builder<'_>, memref: &Descriptor, start: ValueId, mut offsets: ValueId) -> ValueId {
    let given = b.value(offsets).ty();
    let shaped = |element| given.with_element(element).expect("an integer or a pointer can be an element");
    let descriptor = memref.ty();
    if !descriptor.static_layout().has_unit_inner_stride() {
        let (indices, index_width) = (shaped(descriptor.index()), descriptor.index().bit_width());
        offsets = match given.element_or_self().bit_width().cmp(&index_width) {
            std::cmp::Ordering::Less => llvm::SExt::build(b, offsets, indices),
            std::cmp::Ordering::Equal => offsets,
            std::cmp::Ordering::Greater => llvm::Trunc::build(b, offsets, indices),
        };
        let stride = memref.stride(b, descriptor.rank() - 1);
        let strides = splat(b, stride, indices);
        offsets = llvm::Mul::build(b, offsets, strides);
    }
    let steps = vec![llvm::GetElementPtr::DYNAMIC];
    llvm::GetElementPtr::build(b, start, &[offsets], steps, descriptor.element(), shaped(descriptor.pointer()))
}

/// Whether the elements of the memref type `ty`, which are numbers or vectors of them, lie in memory with no padding.
fn is_dense(ty: Type) -> bool {
    let element = ty.element_or_self();
    let is_whole_bytes =
        element.element_or_self().bit_width().is_some_and(|width| width >= 8 && width.is_power_of_two());
    // A single vector may be padded at its end.
    let is_single = ty.shape().is_some_and(|shape| shape.element_count() == Some(1));
    is_whole_bytes && !is_scalable(element) && (is_single || count(element).is_power_of_two())
}

pub(super) fn type_cast(op: TypeCast<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    if !is_dense(op.memref().ty()) || !is_dense(op.result().ty()) {
        return converted.refuse("the elements of one of its memrefs are padded");
    }
    let (source, target) = (Descriptor::of(op.memref(), converted)?, DescriptorType::of(op.result().ty(), converted)?);
    let sizes: Vec<i64> = target.static_sizes().iter().copied().collect::<Option<_>>()?;
    let strides: Vec<i64> = target.static_layout().strides.iter().copied().collect::<Option<_>>()?;
    Rewrite::replace(move |b| {
        let index = target.index();
        let parts = DescriptorParts {
            allocated: source.allocated(b),
            aligned: source.aligned(b),
            offset: build_index(b, index, 0),
            sizes: sizes.into_iter().map(|size| build_index(b, index, size)).collect(),
            strides: strides.into_iter().map(|stride| build_index(b, index, stride)).collect(),
        };
        target.build(b, &parts)
    })
}
