//! Address arithmetic, loads and stores, and the intrinsics that copy and fill memory.

use cranelift_codegen::ir::{self, InstBuilder};
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::{Type, Value};
use isogloss_llvm::attributes::Ordering;
use isogloss_llvm::ops::{self, Index, constant_of};
use isogloss_llvm::types::StructType;
use smallvec::SmallVec;

use super::Translator;
use super::values::constant_bits;
use crate::data::{is_blank, signed};
use crate::emit::{Address, Parts, Sign};
use crate::shape::{Scalar, element_of, is_aggregate};
use crate::unsupported::{Fallible, refuse};

/// An index of a `getelementptr` that is not constant, and the bytes that each unit of it adds.
struct Scaled<'a> {
    index: Value<'a>,
    stride: u64,
}

/// The number of bytes that are copied or filled.
#[derive(Clone, Copy)]
pub(super) enum Size {
    Known(u64),
    Computed(ir::Value),
}

/// The number that `index` is, also as a vector of equal constants.
fn known_index(index: Index<'_>) -> Option<i64> {
    let value = match index {
        Index::Constant(number) => return Some(number.into()),
        Index::Dynamic(value) => value,
    };
    if let Some(bits) = constant_bits(value) {
        return Some(signed(bits, value.ty().integer_width()?) as i64);
    }
    let constant = constant_of(value)?;
    if is_blank(&constant) { Some(0) } else { constant.get::<DenseElements>()?.splat_value()?.as_i64() }
}

/// Whether `op` only adds a constant to the address of a symbol. It is then made at each use, as a constant is.
fn is_constant_address(op: ops::GetElementPtr<'_>) -> bool {
    op.base().defined_by::<ops::AddressOf>().is_some() && op.indices().all(|index| known_index(index).is_some())
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn address_op(&mut self, op: ops::GetElementPtr<'a>) -> Fallible<()> {
        if is_constant_address(op) {
            return Ok(());
        }
        let parts = self.address(op)?;
        self.set(op.result(), parts)
    }

    pub(super) fn address(&mut self, op: ops::GetElementPtr<'a>) -> Fallible<Parts> {
        let mut offset = 0i64;
        let mut scaled: SmallVec<[Scaled<'a>; 2]> = SmallVec::new();
        // The type that the indices so far have led to. The first one steps over whole objects.
        let mut inside: Option<Type> = None;
        for index in op.indices() {
            let known = known_index(index);
            if let Some(structure) = inside.filter(|ty| ty.is::<StructType>()) {
                let Some(field) = known else { refuse!("it picks a field by an index that is not one constant") };
                let (field_type, field_offset) = self.emit.shapes.member(structure, field)?;
                offset = offset.wrapping_add(field_offset);
                inside = Some(field_type);
                continue;
            }
            let Some(element) = inside.map_or(Some(op.elem_type()), element_of) else {
                refuse!("it has too many indices")
            };
            inside = Some(element);
            match (known, index) {
                // This needs no size, which an array of unknown length may lack.
                (Some(0), _) => {}
                (None, Index::Dynamic(index)) => {
                    scaled.push(Scaled { index, stride: self.emit.shapes.layout(element)?.stride() })
                }
                _ => {
                    let stride = self.emit.shapes.layout(element)?.stride() as i64;
                    offset = offset.wrapping_add(known.unwrap_or(0).wrapping_mul(stride));
                }
            }
        }
        let leaf = self.leaf_of(op.result())?;
        let mut lanes = self.get_lanes(op.base(), leaf.lane_count())?;
        for Scaled { index, stride } in scaled {
            let (width, indices) = (self.width_of(index)?, self.get_lanes(index, leaf.lane_count())?);
            for (lane, index) in lanes.iter_mut().zip(indices) {
                let index = self.emit.resize(index, width, 64, Sign::Signed);
                let distance = self.scale(index, stride);
                *lane = self.emit.ins().iadd(*lane, distance);
            }
        }
        for lane in &mut lanes {
            *lane = self.emit.offset_by(*lane, offset);
        }
        self.checked_join(leaf, &lanes)
    }

    fn scale(&mut self, index: ir::Value, stride: u64) -> ir::Value {
        if stride.is_power_of_two() {
            return self.emit.shift_left_by(index, stride.ilog2());
        }
        let stride = self.emit.word(stride as i64);
        self.emit.ins().imul(index, stride)
    }

    pub(super) fn load(&mut self, op: ops::Load<'a>) -> Fallible<()> {
        if op.ordering() != Ordering::NotAtomic {
            return self.load_atomically(op);
        }
        let address = Address::of(self.get_pointer(op.address())?).volatile(op.is_volatile());
        let parts = self.emit.load(op.result().ty(), address)?;
        self.set(op.result(), parts)
    }

    pub(super) fn store(&mut self, op: ops::Store<'a>) -> Fallible<()> {
        if op.ordering() != Ordering::NotAtomic {
            return self.store_atomically(op);
        }
        let (ty, pointer) = (op.value().ty(), self.get_pointer(op.address())?);
        // Front ends clear objects of any size in this way.
        if is_aggregate(ty) && !op.is_volatile() && constant_of(op.value()).is_some_and(|value| is_blank(&value)) {
            let size = self.emit.shapes.layout(ty)?.size();
            if self.emit.fill_inline(Address::of(pointer), 0, size) {
                return Ok(());
            }
            let zero = self.emit.word(0);
            return self.call_on_run("memset", [pointer, zero], Size::Known(size));
        }
        let parts = self.get(op.value())?;
        self.emit.store(ty, &parts, Address::of(pointer).volatile(op.is_volatile()))
    }

    /// Calls `memcpy`, `memmove` or `memset`.
    fn call_on_run(&mut self, name: &'static str, [to, source]: [ir::Value; 2], size: Size) -> Fallible<()> {
        let size = match size {
            Size::Known(bytes) => self.emit.word(bytes as i64),
            Size::Computed(bytes) => bytes,
        };
        self.emit.call_library_for_effect(name, &[to, source, size].map(|word| (Scalar::POINTER, word)))
    }

    pub(super) fn size_of_run(&mut self, size: Value<'a>) -> Fallible<Size> {
        match constant_bits(size) {
            Some(bytes) => Ok(Size::Known(bytes as u64)),
            None => self.get_word(size, Sign::Unsigned).map(Size::Computed),
        }
    }

    /// `memcpy` or `memmove`, as `name` says.
    pub(super) fn copy_bytes(
        &mut self,
        name: &'static str,
        [to, from]: [Value<'a>; 2],
        size: Size,
        is_volatile: bool,
    ) -> Fallible<()> {
        let (to, from) = (self.get_pointer(to)?, self.get_pointer(from)?);
        let address = |pointer| Address::of(pointer).volatile(is_volatile);
        if matches!(size, Size::Known(bytes) if self.emit.copy_inline(address(to), address(from), bytes)) {
            return Ok(());
        }
        self.call_on_run(name, [to, from], size)
    }

    pub(super) fn fill_bytes(&mut self, to: Value<'a>, byte: Value<'a>, size: Size, is_volatile: bool) -> Fallible<()> {
        let to = self.get_pointer(to)?;
        if let (Size::Known(bytes), Some(byte)) = (size, constant_bits(byte))
            && self.emit.fill_inline(Address::of(to).volatile(is_volatile), byte as u8, bytes)
        {
            return Ok(());
        }
        let byte = self.get_word(byte, Sign::Unsigned)?;
        self.call_on_run("memset", [to, byte], size)
    }

    /// `llvm.load.relative`: an entry of a table that holds offsets from its own start.
    pub(super) fn load_relative(&mut self, [table, offset]: [Value<'a>; 2], result: Value<'a>) -> Fallible<()> {
        let (table, offset) = (self.get_pointer(table)?, self.get_word(offset, Sign::Signed)?);
        let entry = self.emit.ins().iadd(table, offset);
        let distance = self.emit.load_scalar(Scalar::Integer(32), Address::of(entry));
        let distance = self.emit.resize(distance, 32, 64, Sign::Signed);
        let address = self.emit.ins().iadd(table, distance);
        self.set_scalar(result, address)
    }
}
