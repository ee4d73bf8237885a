//! Lowering the ops that make and free buffers.

use isogloss_ir::attributes::StridedLayout;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Builder, Op, OpDef, OpState, Type, ValueId};
use isogloss_llvm::attributes::ICmpPredicate;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::{DescriptorParts, DescriptorType, build_index, build_offset, heap};
use isogloss_llvm::types::pointer;
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::{Extent, sizes_of};

use super::{AnyDescriptor, byte_size, cast_pointer};
use crate::ops::{Alloc, Alloca, AllocaScope, Dealloc, Realloc};
use crate::passes::expand::{expand_realloc, inline_body};
use crate::types::{has_identity_layout, layout_of};

/// What `malloc` aligns to on the targets that matter.
const MALLOC_ALIGNMENT: i64 = 16;

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion.with(alloc).with(alloca).with(dealloc).with(scope).with_for::<Realloc>(|op, _| expand_realloc(op, true))
}

/// What a `memref.alloc` or `memref.alloca` asks for.
struct Request {
    ty: DescriptorType,
    is_row_major: bool,
    dynamic_sizes: Vec<ValueId>,
    symbols: Vec<ValueId>,
}

impl Request {
    fn of(op: Op<'_>, converted: &Converted<'_>) -> Option<Self> {
        let ty = op.result(0).ty();
        let [dynamic_sizes, symbols] = [0, 1].map(|group| converted.values(op.operand_group(group)));
        if !symbols.is_empty() && !layout_of(ty)?.is::<StridedLayout>() {
            converted.refuse("its layout is an affine map with symbols; write it as `strided<..>`");
            return None;
        }
        Some(Self {
            ty: DescriptorType::of(ty, converted)?,
            is_row_major: has_identity_layout(ty),
            dynamic_sizes,
            symbols,
        })
    }

    /// Builds the descriptor. `allocate` is given the number of elements, and returns the allocated and the aligned
    /// pointer.
    fn build(self, b: &mut Builder<'_>, allocate: impl FnOnce(&mut Builder<'_>, ValueId) -> [ValueId; 2]) -> ValueId {
        let (index, stated) = (self.ty.index(), self.ty.static_layout());
        let sizes = fill_in(b, index, self.ty.static_sizes(), &mut self.dynamic_sizes.iter());
        let mut symbols = self.symbols.iter();
        let offset = fill_in(b, index, &[stated.offset], &mut symbols)[0];
        let (strides, count) = if self.is_row_major {
            row_major(b, &self.ty, &sizes)
        } else {
            let strides = fill_in(b, index, &stated.strides, &mut symbols);
            let count = span(b, offset, &sizes, &strides);
            (strides, count)
        };
        let [allocated, aligned] = allocate(b, count);
        self.ty.build(b, &DescriptorParts { allocated, aligned, offset, sizes, strides })
    }
}

/// `extents` as values, with the next of `operands` in the place of each that is dynamic.
pub(super) fn fill_in<'v>(
    b: &mut Builder<'_>,
    index: Type,
    extents: &[Extent],
    operands: &mut impl Iterator<Item = &'v ValueId>,
) -> Vec<ValueId> {
    let value_of = |extent: &Extent| match extent {
        Some(number) => build_index(b, index, *number),
        None => *operands.next().expect("a valid op has an operand for each dynamic extent"),
    };
    extents.iter().map(value_of).collect()
}

/// The strides of a memref in row-major order that has these sizes, and the number of its elements.
pub(super) fn row_major(b: &mut Builder<'_>, ty: &DescriptorType, sizes: &[ValueId]) -> (Vec<ValueId>, ValueId) {
    let mut strides = Vec::new();
    let mut stated = Some(1);
    let mut count = build_index(b, ty.index(), 1);
    for (&size, &stated_size) in sizes.iter().zip(ty.static_sizes()).rev() {
        strides.push(count);
        let is_first = stated == Some(1);
        stated = isogloss_shaped::extent::product(stated, stated_size);
        count = match stated {
            Some(number) => build_index(b, ty.index(), number),
            None if is_first => size,
            None => llvm::Mul::build(b, count, size),
        };
    }
    strides.reverse();
    (strides, count)
}

/// How many elements a buffer needs to hold the last position of this layout.
fn span(b: &mut Builder<'_>, offset: ValueId, sizes: &[ValueId], strides: &[ValueId]) -> ValueId {
    let index = b.value(offset).ty();
    let [zero, one] = [0, 1].map(|number| build_index(b, index, number));
    let mut count = llvm::Add::build(b, offset, one);
    for (&size, &stride) in sizes.iter().zip(strides) {
        let steps = llvm::Sub::build(b, size, one);
        let reach = llvm::Mul::build(b, steps, stride);
        // A dimension that is empty or runs backwards adds nothing.
        let is_forward = llvm::ICmp::build(b, ICmpPredicate::Sgt, reach, zero);
        let reach = llvm::Select::build(b, is_forward, reach, zero);
        count = llvm::Add::build(b, count, reach);
    }
    count
}

/// The alignment that LLVM assumes for a vector, which is its size rounded up to a power of two.
fn vector_alignment(element: Type) -> Option<i64> {
    let scalar = element.get::<VectorType>()?.element();
    let lanes = sizes_of(element).last().copied().flatten().unwrap_or(1).cast_unsigned();
    let bytes = lanes.checked_mul(scalar.bit_width().unwrap_or(64).into())?.div_ceil(8);
    bytes.checked_next_power_of_two()?.try_into().ok()
}

fn alloc(op: Alloc<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let request = Request::of(*op, converted)?;
    let (element, pointer, index) = (request.ty.element(), request.ty.pointer(), request.ty.index());
    let natural = vector_alignment(op.memref().ty().element_or_self()).filter(|&bytes| bytes > MALLOC_ALIGNMENT);
    let alignment = op.alignment().max(natural);
    heap::declare_malloc(converted)?;
    Rewrite::replace(move |b| {
        request.build(b, |b, count| {
            let size = byte_size(b, element, count);
            let Some(alignment) = alignment else {
                let buffer = heap::build_malloc(b, size);
                return [cast_pointer(b, buffer, pointer); 2];
            };
            let mask = build_index(b, index, alignment - 1);
            let padded = llvm::Add::build(b, size, mask);
            let allocated = heap::build_malloc(b, padded);
            // The distance to the next multiple of the alignment is `-address & mask`.
            let address = llvm::PtrToInt::build(b, allocated, index);
            let zero = build_index(b, index, 0);
            let negated = llvm::Sub::build(b, zero, address);
            let padding = llvm::And::build(b, negated, mask);
            let aligned = build_offset(b, allocated, Type::i8(), padding);
            [allocated, aligned].map(|address| cast_pointer(b, address, pointer))
        })
    })
}

fn alloca(op: Alloca<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let request = Request::of(*op, converted)?;
    let (element, pointer) = (request.ty.element(), request.ty.pointer());
    let alignment = op.alignment().map(|bytes| bytes.max(natural_bound(op.memref().ty().element_or_self())));
    Rewrite::replace(move |b| {
        request.build(b, |b, count| {
            [llvm::Alloca::builder(count, element, pointer).alignment(alignment).build(b).result(); 2]
        })
    })
}

/// An alignment that is enough for `element` on any target. Loads and stores assume that of the target, so a buffer
/// must have it even if its op asks for less.
pub(super) fn natural_bound(element: Type) -> i64 {
    let scalar = element.bit_width().map(|bits| i64::from(bits.div_ceil(8).next_power_of_two()));
    vector_alignment(element).or(scalar).unwrap_or(MALLOC_ALIGNMENT)
}

fn dealloc(op: Dealloc<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let memref = AnyDescriptor::of(op.memref(), converted)?;
    heap::declare_free(converted);
    Rewrite::replace(move |b| {
        let allocated = memref.pointers(b).allocated;
        let allocated = cast_pointer(b, allocated, pointer(0));
        heap::build_free(b, allocated)
    })
}

fn scope(op: AllocaScope<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    let body = op.body().entry()?.id();
    Rewrite::try_replace(move |b| {
        let mut save = OpState::new(llvm::StackSave::op_name());
        save.add_result(pointer(0));
        let saved = b.insert(save);
        let values = inline_body(b, body)?;
        let mut restore = OpState::new(llvm::StackRestore::op_name());
        restore.add_operand(b.op(saved).result(0).id());
        b.insert(restore);
        Ok(values)
    })
}
