//! MLIR's memref descriptors, which are what a memref becomes in LLVM.
//!
//! A ranked memref is the struct `{allocated, aligned, offset, sizes, strides}`. The first pointer is only for freeing
//! the buffer. The element at the indices `i` lies `offset + Σ i[k] * strides[k]` elements after the second. A memref of
//! rank 0 lacks the two arrays. An unranked memref is `{rank, pointer}`, which points to such a struct.

use isogloss_ir::types::{ComplexType, MemRefType};
use isogloss_ir::{Attribute, Builder, ShortList, Type, Value, ValueId};
use isogloss_passes::conversion::{Converted, Refusal, TypeConverter};
use isogloss_shaped::{Extent, Strides, sizes_of};

use crate::attributes::NoWrapFlags;
use crate::ops;
use crate::types::{ArrayType, StructType, pointer};

// The positions of the fields of a ranked descriptor.
const ALLOCATED: i64 = 0;
const ALIGNED: i64 = 1;
const OFFSET: i64 = 2;
const SIZES: i64 = 3;
const STRIDES: i64 = 4;

/// The type of a pointer to the elements of `memref`.
fn pointer_into(memref: &MemRefType) -> Result<Type, Refusal> {
    let Some(space) = memref.memory_space() else { return Ok(pointer(0)) };
    let number = space.as_i64().and_then(|number| u32::try_from(number).ok()).filter(|&number| number < 1 << 24);
    number
        .map(pointer)
        .ok_or_else(|| Refusal::new(format_args!("the memory space {space} is no address space of LLVM")))
}

/// The type that holds an `element` in a buffer. Some elements have one although no value of their type can be lowered,
/// so that a function can still pass, view and copy such a memref.
fn stored_type(element: Type, types: &TypeConverter<'_>) -> Result<Type, Refusal> {
    if let Some(complex) = element.get::<ComplexType>() {
        return Ok(Type::new(StructType::new([stored_type(complex.element(), types)?; 2])));
    }
    types.packed(element.integer_width().map_or(element, Type::integer))
}

fn strides_of(ty: Type) -> Result<Strides, Refusal> {
    Strides::of(ty).ok_or_else(|| Refusal::new(format_args!("the layout of '{ty}' is not an offset and strides")))
}

fn ranked_struct(pointer: Type, index: Type, rank: usize) -> Type {
    let arrays = (rank > 0).then(|| [Type::new(ArrayType::new(rank as u64, index)); 2]);
    Type::new(StructType::new([pointer, pointer, index].into_iter().chain(arrays.into_iter().flatten())))
}

/// The descriptor of `memref`, which is the type `ty`.
pub(super) fn lower_memref(
    ty: Type,
    memref: &MemRefType,
    index: Type,
    types: &TypeConverter<'_>,
) -> Result<Type, Refusal> {
    let elements = pointer_into(memref)?;
    stored_type(memref.element(), types)?;
    if memref.shape().is_none() {
        return Ok(Type::new(StructType::new([index, pointer(0)])));
    }
    Ok(ranked_struct(elements, index, strides_of(ty)?.strides.len()))
}

/// Builds the integer `value` of the type `ty`.
pub fn build_index(b: &mut Builder<'_>, ty: Type, value: i64) -> ValueId {
    ops::Constant::build(b, Attribute::integer(ty, value), ty)
}

/// Builds the address that is `count` values of the type `element` after `base`.
pub fn build_offset(b: &mut Builder<'_>, base: ValueId, element: Type, count: ValueId) -> ValueId {
    let ty = b.value(base).ty();
    ops::GetElementPtr::build(b, base, &[count], vec![ops::GetElementPtr::DYNAMIC], element, ty)
}

/// The values that a ranked descriptor is made of.
#[derive(Clone, Debug)]
pub struct DescriptorParts {
    /// The pointer that frees the buffer.
    pub allocated: ValueId,
    /// The pointer that the offset counts from.
    pub aligned: ValueId,
    /// Where the first element lies, in elements.
    pub offset: ValueId,
    /// The size of each dimension.
    pub sizes: Vec<ValueId>,
    /// The stride of each dimension, in elements.
    pub strides: Vec<ValueId>,
}

/// What a conversion pattern needs to know of a ranked memref type. It borrows nothing, so a rewrite can keep it.
#[derive(Clone, Debug)]
pub struct DescriptorType {
    element: Type,
    pointer: Type,
    index: Type,
    sizes: ShortList<Extent>,
    layout: Strides,
}

impl DescriptorType {
    /// That of `ty`. If it is no ranked memref or cannot be lowered, the error about the op will say so.
    pub fn of(ty: Type, converted: &Converted<'_>) -> Option<Self> {
        converted.accept(Self::lower(ty, &converted.type_converter()))
    }

    pub(super) fn lower(ty: Type, types: &TypeConverter<'_>) -> Result<Self, Refusal> {
        let layout = strides_of(ty)?;
        let UnrankedType { element, pointer, index } = UnrankedType::lower(ty, types)?;
        Ok(Self { element, pointer, index, sizes: sizes_of(ty), layout })
    }

    /// Whether the memref type states all its sizes, its offset and its strides.
    pub(super) fn is_static(&self) -> bool {
        self.sizes.iter().chain(&self.layout.strides).chain([&self.layout.offset]).all(Option::is_some)
    }

    /// The type of the struct.
    pub fn ty(&self) -> Type {
        ranked_struct(self.pointer, self.index, self.rank())
    }

    /// The lowered type of the elements.
    pub fn element(&self) -> Type {
        self.element
    }

    /// The type of the two pointers.
    pub fn pointer(&self) -> Type {
        self.pointer
    }

    /// The integer type of the offset, the sizes and the strides.
    pub fn index(&self) -> Type {
        self.index
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// The sizes that the memref type states.
    pub fn static_sizes(&self) -> &[Extent] {
        &self.sizes
    }

    /// The offset and the strides that the memref type states.
    pub fn static_layout(&self) -> &Strides {
        &self.layout
    }

    /// Builds a descriptor.
    pub fn build(&self, b: &mut Builder<'_>, parts: &DescriptorParts) -> ValueId {
        let mut value = ops::Poison::build(b, self.ty());
        for (field, part) in [(ALLOCATED, parts.allocated), (ALIGNED, parts.aligned), (OFFSET, parts.offset)] {
            value = ops::InsertValue::build(b, value, part, vec![field]);
        }
        for (field, list) in [(SIZES, &parts.sizes), (STRIDES, &parts.strides)] {
            for (dimension, &part) in (0..).zip(list) {
                value = ops::InsertValue::build(b, value, part, vec![field, dimension]);
            }
        }
        value
    }

    /// Builds the descriptor of the elements at `buffer`. It builds nothing unless the memref type states all its
    /// sizes, its offset and its strides.
    pub fn build_static(&self, b: &mut Builder<'_>, buffer: ValueId) -> Option<ValueId> {
        let offset = self.layout.offset?;
        let sizes: Vec<i64> = self.sizes.iter().copied().collect::<Option<_>>()?;
        let strides: Vec<i64> = self.layout.strides.iter().copied().collect::<Option<_>>()?;
        let offset = build_index(b, self.index, offset);
        let [sizes, strides] =
            [sizes, strides].map(|list| list.iter().map(|&it| build_index(b, self.index, it)).collect());
        Some(self.build(b, &DescriptorParts { allocated: buffer, aligned: buffer, offset, sizes, strides }))
    }

    /// The descriptor in `value`, which is a struct of this type.
    pub fn wrap(self, value: ValueId) -> Descriptor {
        Descriptor { value, ty: self }
    }
}

/// The descriptor of a ranked memref. Its methods build the ops that read it, or a constant for what its type states.
///
/// ```
/// use isogloss_ir::Op;
/// use isogloss_llvm::{ops, passes::Descriptor};
/// use isogloss_passes::conversion::Converted;
/// use isogloss_passes::rewrite::Rewrite;
///
/// /// Lowers an op that reads an element of its first operand. The others are the indices.
/// fn lower_read(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
///     let memref = Descriptor::of(op.operand(0), converted)?;
///     let indices = converted.values(op.operands().skip(1));
///     Rewrite::replace(move |b| {
///         let address = memref.element_address(b, &indices);
///         ops::Load::build(b, address, memref.ty().element())
///     })
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Descriptor {
    value: ValueId,
    ty: DescriptorType,
}

impl Descriptor {
    /// That of `operand`, a ranked memref that is an operand of the op being converted.
    pub fn of(operand: Value<'_>, converted: &Converted<'_>) -> Option<Self> {
        Some(DescriptorType::of(operand.ty(), converted)?.wrap(converted.value(operand)))
    }

    /// The struct.
    pub fn value(&self) -> ValueId {
        self.value
    }

    /// What is known from the memref type.
    pub fn ty(&self) -> &DescriptorType {
        &self.ty
    }

    fn number(&self, b: &mut Builder<'_>, stated: Extent, position: Vec<i64>) -> ValueId {
        match stated {
            Some(number) => build_index(b, self.ty.index, number),
            None => ops::ExtractValue::build(b, self.value, position),
        }
    }

    /// The pointer that frees the buffer.
    pub fn allocated(&self, b: &mut Builder<'_>) -> ValueId {
        ops::ExtractValue::build(b, self.value, vec![ALLOCATED])
    }

    /// The pointer that the offset counts from.
    pub fn aligned(&self, b: &mut Builder<'_>) -> ValueId {
        ops::ExtractValue::build(b, self.value, vec![ALIGNED])
    }

    /// Where the first element lies, in elements.
    pub fn offset(&self, b: &mut Builder<'_>) -> ValueId {
        self.number(b, self.ty.layout.offset, vec![OFFSET])
    }

    /// The size of a dimension.
    pub fn size(&self, b: &mut Builder<'_>, dimension: usize) -> ValueId {
        self.number(b, self.ty.sizes[dimension], vec![SIZES, dimension as i64])
    }

    /// The stride of a dimension, in elements.
    pub fn stride(&self, b: &mut Builder<'_>, dimension: usize) -> ValueId {
        self.number(b, self.ty.layout.strides[dimension], vec![STRIDES, dimension as i64])
    }

    /// All its fields.
    pub fn parts(&self, b: &mut Builder<'_>) -> DescriptorParts {
        DescriptorParts {
            allocated: self.allocated(b),
            aligned: self.aligned(b),
            offset: self.offset(b),
            sizes: (0..self.ty.rank()).map(|dimension| self.size(b, dimension)).collect(),
            strides: (0..self.ty.rank()).map(|dimension| self.stride(b, dimension)).collect(),
        }
    }

    /// The address of the element at `indices`, which are lowered already. With none, it is that of the first element.
    /// The indices may be out of bounds, as those of a masked access are.
    pub fn element_address(&self, b: &mut Builder<'_>, indices: &[ValueId]) -> ValueId {
        let aligned = self.aligned(b);
        match self.position(b, indices) {
            Some(position) => build_offset(b, aligned, self.ty.element, position),
            None => aligned,
        }
    }

    /// The same for indices that must be within bounds, which tells LLVM more.
    pub fn address_within_bounds(&self, b: &mut Builder<'_>, indices: &[ValueId]) -> ValueId {
        let address = self.element_address(b, indices);
        if let Some(step) = b.value(address).defined_by::<ops::GetElementPtr>().map(|step| step.id()) {
            ops::GetElementPtr::set_no_wrap(b, step, NoWrapFlags::INBOUNDS);
        }
        address
    }

    /// How many elements after the aligned pointer that at `indices` lies; `None` for 0.
    fn position(&self, b: &mut Builder<'_>, indices: &[ValueId]) -> Option<ValueId> {
        let mut position = (self.ty.layout.offset != Some(0)).then(|| self.offset(b));
        for (dimension, &index) in indices.iter().enumerate() {
            let mut step = index;
            if self.ty.layout.strides[dimension] != Some(1) {
                let stride = self.stride(b, dimension);
                step = ops::Mul::build(b, index, stride);
            }
            position = Some(position.map_or(step, |earlier| ops::Add::build(b, earlier, step)));
        }
        position
    }
}

/// What a conversion pattern needs to know of an unranked memref type, and the ops that read its descriptors.
#[derive(Clone, Copy, Debug)]
pub struct UnrankedType {
    element: Type,
    pointer: Type,
    index: Type,
}

impl UnrankedType {
    /// That of the memref type `ty`, whose rank is ignored. If it cannot be lowered, the error about the op will say so.
    pub fn of(ty: Type, converted: &Converted<'_>) -> Option<Self> {
        converted.accept(Self::lower(ty, &converted.type_converter()))
    }

    pub(super) fn lower(ty: Type, types: &TypeConverter<'_>) -> Result<Self, Refusal> {
        let memref = ty.get::<MemRefType>().ok_or_else(|| Refusal::new(format_args!("'{ty}' is not a memref")))?;
        let (element, index) = (stored_type(memref.element(), types)?, types.packed(Type::index())?);
        Ok(Self { element, pointer: pointer_into(memref)?, index })
    }

    /// The lowered type of the elements.
    pub fn element(self) -> Type {
        self.element
    }

    /// The type of a pointer to the elements.
    pub fn pointer(self) -> Type {
        self.pointer
    }

    /// The integer type of the rank, the offset, the sizes and the strides.
    pub fn index(self) -> Type {
        self.index
    }

    /// Builds an unranked descriptor. `ranked` points to a ranked one.
    pub fn build(self, b: &mut Builder<'_>, rank: ValueId, ranked: ValueId) -> ValueId {
        super::functions::pack(b, &[rank, ranked])
    }

    /// The rank of the unranked `descriptor`.
    pub fn rank(self, b: &mut Builder<'_>, descriptor: ValueId) -> ValueId {
        ops::ExtractValue::build(b, descriptor, vec![0_i64])
    }

    /// The pointer to the ranked descriptor of the unranked `descriptor`.
    pub fn ranked(self, b: &mut Builder<'_>, descriptor: ValueId) -> ValueId {
        ops::ExtractValue::build(b, descriptor, vec![1_i64])
    }

    /// The fields that all ranked descriptors have: the two pointers and the offset.
    pub fn header(self) -> Type {
        ranked_struct(self.pointer, self.index, 0)
    }

    /// The address of the sizes in the descriptor that `ranked` points to. The strides follow them.
    pub fn sizes_address(self, b: &mut Builder<'_>, ranked: ValueId) -> ValueId {
        let layout = ranked_struct(self.pointer, self.index, 1);
        ops::GetElementPtr::build(b, ranked, &[], vec![0, SIZES as i32], layout, pointer(0))
    }

    /// How many bytes a ranked descriptor of this `rank` takes.
    pub fn ranked_size(self, b: &mut Builder<'_>, rank: ValueId) -> ValueId {
        let null = ops::Zero::build(b, pointer(0));
        let sizes = self.sizes_address(b, null);
        let count = ops::Add::build(b, rank, rank);
        let end = build_offset(b, sizes, self.index, count);
        ops::PtrToInt::build(b, end, self.index)
    }

    /// Makes room on the stack for a ranked descriptor of this `rank`.
    pub fn allocate_ranked(self, b: &mut Builder<'_>, rank: ValueId) -> ValueId {
        // One of these units has room for the header, or for the size and the stride of a dimension.
        let one = build_index(b, self.index, 1);
        let count = ops::Add::build(b, rank, one);
        let unit = Type::new(StructType::new([self.pointer, self.pointer, self.index, self.index]));
        ops::Alloca::build(b, count, unit, pointer(0))
    }
}
