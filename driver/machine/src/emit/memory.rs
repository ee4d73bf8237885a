//! Loads, stores, copies and fills. None of them needs an aligned address, and none touches a byte outside its value.

use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value, types};
use isogloss_ir::Type;

use super::{Emitter, Parts, Sign};
use crate::shape::{Leaf, Scalar, container};
use crate::unsupported::Fallible;

/// The most bytes that are copied or filled without a call.
const LONGEST_INLINE_RUN: u64 = 128;

/// A pointer with an offset that fits into an instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    base: Value,
    offset: i32,
    is_volatile: bool,
}

impl Address {
    pub(crate) fn of(base: Value) -> Self {
        Self { base, offset: 0, is_volatile: false }
    }

    pub(crate) fn plus(self, offset: i32) -> Self {
        Self { offset: self.offset + offset, ..self }
    }

    /// A volatile access is never removed, merged or reordered.
    pub(crate) fn volatile(self, is_volatile: bool) -> Self {
        Self { is_volatile, ..self }
    }

    fn flags(self) -> MemFlagsData {
        // Cranelift removes an unused load only if that cannot trap.
        if self.is_volatile { MemFlagsData::new() } else { MemFlagsData::new().with_notrap() }
    }
}

/// A run of bytes that one access covers.
#[derive(Clone, Copy)]
struct Access {
    offset: i32,
    ty: ir::Type,
}

/// Accesses of integers that cover `size` bytes without overlapping.
fn exact_cover(size: u32) -> Vec<Access> {
    let mut accesses = Vec::new();
    let mut offset = 0;
    while offset < size {
        let bytes = 1 << (size - offset).min(8).ilog2();
        accesses.push(Access { offset: offset as i32, ty: container(8 * bytes) });
        offset += bytes;
    }
    accesses
}

/// The fewest accesses of one type that cover `size` bytes. The last may overlap the one before it.
fn overlapping_cover(size: u32) -> Vec<Access> {
    let Some(log) = size.min(16).checked_ilog2() else { return Vec::new() };
    let bytes = 1 << log;
    let ty = if bytes == 16 { types::I8X16 } else { container(8 * bytes) };
    (0..size.div_ceil(bytes)).map(|index| Access { offset: (index * bytes).min(size - bytes) as i32, ty }).collect()
}

/// The offset and the width of each word that memory holds the bits of `leaf` in.
fn words_of(leaf: Leaf) -> impl Iterator<Item = (i32, u32)> {
    (0..leaf.width()).step_by(64).map(move |start| (start as i32 / 8, (leaf.width() - start).min(64)))
}

impl Emitter<'_> {
    /// Keeps Cranelift from using, after this point, what it knew of memory before it. It makes no instruction.
    pub(crate) fn compiler_barrier(&mut self) {
        self.ins().sequence_point();
    }

    pub(crate) fn load_part(&mut self, ty: ir::Type, address: Address) -> Value {
        if address.is_volatile {
            self.compiler_barrier();
        }
        let value = self.ins().load(ty, address.flags(), address.base, address.offset);
        if address.is_volatile {
            self.compiler_barrier();
        }
        value
    }

    pub(crate) fn store_part(&mut self, value: Value, address: Address) {
        if address.is_volatile {
            self.compiler_barrier();
        }
        self.ins().store(address.flags(), value, address.base, address.offset);
        if address.is_volatile {
            self.compiler_barrier();
        }
    }

    pub(crate) fn load_scalar(&mut self, scalar: Scalar, address: Address) -> Value {
        let (ty, size) = (scalar.part(), scalar.width().div_ceil(8));
        let mut value;
        if size == ty.bytes() {
            value = self.load_part(ty, address);
        } else {
            value = self.constant(ty, 0);
            for access in exact_cover(size) {
                let piece = self.load_part(access.ty, address.plus(access.offset));
                let piece = self.ins().uextend(ty, piece);
                let in_place = self.shift_left_by(piece, 8 * access.offset as u32);
                value = self.ins().bor(value, in_place);
            }
        }
        if scalar.width().is_multiple_of(8) { value } else { self.wrap(value, scalar.width()) }
    }

    pub(crate) fn store_scalar(&mut self, scalar: Scalar, value: Value, address: Address) {
        let size = scalar.width().div_ceil(8);
        if size == scalar.part().bytes() {
            return self.store_part(value, address);
        }
        for access in exact_cover(size) {
            let at_bottom = self.shift_right_by(value, 8 * access.offset as u32);
            let piece = self.resize_part(at_bottom, access.ty, Sign::Unsigned);
            self.store_part(piece, address.plus(access.offset));
        }
    }

    fn load_leaf(&mut self, leaf: Leaf, address: Address) -> Parts {
        if let Some(chunk) = leaf.chunk() {
            return (0..leaf.part_count() as i32)
                .map(|index| self.load_part(chunk, address.plus(16 * index)))
                .collect();
        }
        if leaf.length.is_some() && !leaf.lane.width().is_multiple_of(8) {
            let mut words = Parts::new();
            for (offset, width) in words_of(leaf) {
                let bits = self.load_scalar(Scalar::Integer(width), address.plus(offset));
                words.push(self.resize(bits, width, 64, Sign::Unsigned));
            }
            return self.unpack_words(leaf, &words);
        }
        let stride = leaf.lane.width() as i32 / 8;
        (0..leaf.lane_count() as i32).map(|index| self.load_scalar(leaf.lane, address.plus(stride * index))).collect()
    }

    fn store_leaf(&mut self, leaf: Leaf, parts: &[Value], address: Address) {
        if leaf.chunk().is_some() {
            for (index, &chunk) in (0..).zip(parts) {
                self.store_part(chunk, address.plus(16 * index));
            }
        } else if leaf.length.is_some() && !leaf.lane.width().is_multiple_of(8) {
            for ((offset, width), word) in words_of(leaf).zip(self.pack_words(leaf, parts)) {
                let bits = self.resize(word, 64, width, Sign::Unsigned);
                self.store_scalar(Scalar::Integer(width), bits, address.plus(offset));
            }
        } else {
            for (index, &lane) in (0..).zip(parts) {
                self.store_scalar(leaf.lane, lane, address.plus(leaf.lane.width() as i32 / 8 * index));
            }
        }
    }

    pub(crate) fn load(&mut self, ty: Type, address: Address) -> Fallible<Parts> {
        let mut parts = Parts::new();
        for member in &self.shapes.of(ty)?.members {
            parts.extend(self.load_leaf(member.leaf, address.plus(member.offset)));
        }
        Ok(parts)
    }

    pub(crate) fn store(&mut self, ty: Type, mut parts: &[Value], address: Address) -> Fallible<()> {
        for member in &self.shapes.of(ty)?.members {
            let (own, rest) = parts.split_at(member.leaf.part_count());
            self.store_leaf(member.leaf, own, address.plus(member.offset));
            parts = rest;
        }
        Ok(())
    }

    /// Copies `size` bytes without a call, if that is short. The two runs may overlap.
    pub(crate) fn copy_inline(&mut self, to: Address, from: Address, size: u64) -> bool {
        if size > LONGEST_INLINE_RUN {
            return false;
        }
        let accesses = overlapping_cover(size as u32);
        let values: Vec<Value> = accesses.iter().map(|it| self.load_part(it.ty, from.plus(it.offset))).collect();
        for (access, value) in accesses.iter().zip(values) {
            self.store_part(value, to.plus(access.offset));
        }
        true
    }

    /// Fills `size` bytes with `byte` without a call, if that is short.
    pub(crate) fn fill_inline(&mut self, to: Address, byte: u8, size: u64) -> bool {
        if size > LONGEST_INLINE_RUN {
            return false;
        }
        for access in overlapping_cover(size as u32) {
            let pattern = self.constant(access.ty, u128::from_le_bytes([byte; 16]));
            self.store_part(pattern, to.plus(access.offset));
        }
        true
    }
}
