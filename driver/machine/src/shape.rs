//! How a value of an LLVM type is held in values of Cranelift.
//!
//! Cranelift has integers of 8, 16, 32, 64 and 128 bits, `f32`, `f64` and vectors of 128 bits. A value of any other type
//! is split into *parts* of those:
//!
//! - An integer lives in the smallest part that holds it. **The bits above its width are always zero.**
//! - A pointer is an integer of 64 bits.
//! - `f16`, `bf16` and `f128` are integers that hold their bits.
//! - A vector is a list of 128-bit *chunks* if it fills them exactly, and otherwise has one part for each lane.
//! - A struct or an array is the parts of its *leaves*, the scalars and vectors in it, in order.

use std::rc::Rc;

use cranelift_codegen::ir::{self, types};
use isogloss_ir::layout::{DataLayout, Layout, Layouts};
use isogloss_ir::types::VectorType;
use isogloss_ir::{FloatFormat, Type};
use isogloss_llvm::types::{ArrayType, ByteType, PointerType, StructType, member_at, member_count};
use rustc_hash::FxHashMap;

use crate::unsupported::{Fallible, Unsupported, refuse};

/// The most members, at any depth, and the most lanes that one value may have.
const MOST_MEMBERS: u64 = 4096;

/// On x86, a pointer in these address spaces is relative to a segment register.
const SEGMENT_SPACES: std::ops::RangeInclusive<u32> = 256..=258;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatKind {
    F16,
    BF16,
    F32,
    F64,
    F128,
}

impl FloatKind {
    pub(crate) fn format(self) -> FloatFormat {
        match self {
            Self::F16 => FloatFormat::F16,
            Self::BF16 => FloatFormat::BF16,
            Self::F32 => FloatFormat::F32,
            Self::F64 => FloatFormat::F64,
            Self::F128 => FloatFormat::F128,
        }
    }

    pub(crate) fn width(self) -> u32 {
        self.format().width()
    }

    /// Whether it has 16 bits, and is computed with as an `f32`.
    pub(crate) fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }
}

/// A value that is one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    /// With its width in bits.
    Integer(u32),
    Float(FloatKind),
}

impl Scalar {
    pub(crate) const POINTER: Self = Self::Integer(64);

    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Integer(width) => width,
            Self::Float(kind) => kind.width(),
        }
    }

    /// The type of its part.
    pub(crate) fn part(self) -> ir::Type {
        match self {
            Self::Float(FloatKind::F32) => types::F32,
            Self::Float(FloatKind::F64) => types::F64,
            _ => container(self.width()),
        }
    }

    /// Whether a vector register can hold such lanes side by side, as memory does.
    pub(crate) fn is_packable(self) -> bool {
        matches!(self.width(), 8 | 16 | 32 | 64)
    }
}

/// The smallest integer type of Cranelift that has `width` bits.
pub(crate) fn container(width: u32) -> ir::Type {
    match width {
        0..=8 => types::I8,
        9..=16 => types::I16,
        17..=32 => types::I32,
        33..=64 => types::I64,
        _ => types::I128,
    }
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Leaf {
    pub(crate) lane: Scalar,
    /// The length of a vector.
    pub(crate) length: Option<u32>,
}

impl Leaf {
    pub(crate) fn lane_count(self) -> usize {
        self.length.unwrap_or(1) as usize
    }

    pub(crate) fn width(self) -> u32 {
        self.lane.width() * self.length.unwrap_or(1)
    }

    /// The type of its chunks, if it is held in chunks.
    pub(crate) fn chunk(self) -> Option<ir::Type> {
        let is_chunked = self.length.is_some() && self.lane.is_packable() && self.width().is_multiple_of(128);
        is_chunked.then(|| chunk_of(self.lane))
    }

    /// The type that all its parts have.
    pub(crate) fn part(self) -> ir::Type {
        self.chunk().unwrap_or(self.lane.part())
    }

    pub(crate) fn part_count(self) -> usize {
        if self.chunk().is_some() { self.width() as usize / 128 } else { self.lane_count() }
    }
}

impl From<Scalar> for Leaf {
    fn from(lane: Scalar) -> Self {
        Self { lane, length: None }
    }
}

/// The 128-bit vector of a packable lane.
pub(crate) fn chunk_of(lane: Scalar) -> ir::Type {
    lane.part().by(128 / lane.width()).expect("Cranelift has this vector")
}

/// A leaf with its offset in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) leaf: Leaf,
    pub(crate) offset: i32,
}

/// The leaves of a type, and the types of all their parts.
#[derive(Debug, Default)]
pub(crate) struct Shape {
    pub(crate) members: Vec<Member>,
    pub(crate) parts: Vec<ir::Type>,
}

/// Computes the shapes and the layouts of types, and remembers them.
pub(crate) struct Shapes {
    layouts: Layouts,
    known: FxHashMap<Type, Rc<Shape>>,
}

impl Shapes {
    pub(crate) fn new(data_layout: &DataLayout) -> Self {
        Self { layouts: Layouts::new(data_layout.clone()), known: FxHashMap::default() }
    }

    pub(crate) fn layout(&mut self, ty: Type) -> Fallible<Layout> {
        self.layouts.of(ty).ok_or_else(|| Unsupported::new(format_args!("the type '{ty}' has no known size")))
    }

    /// The type and the offset of the member of an aggregate or a vector at `index`. Only for a struct must that be in
    /// range.
    pub(crate) fn member(&mut self, ty: Type, index: i64) -> Fallible<(Type, i64)> {
        if let Some(element) = element_of(ty) {
            return Ok((element, index.wrapping_mul(self.layout(element)?.stride() as i64)));
        }
        let offset = self.layouts.field_offsets(ty).and_then(|offsets| offsets.get(usize::try_from(index).ok()?));
        match (offset, member_at(ty, index as u64)) {
            (Some(&offset), Some(field)) => Ok((field, offset as i64)),
            _ => refuse!("the type '{ty}' has no member {index} at a known offset"),
        }
    }

    pub(crate) fn scalar(&self, ty: Type) -> Fallible<Scalar> {
        if let Some(width) = ty.integer_width().or_else(|| ty.get().map(ByteType::width)) {
            if !(1..=128).contains(&width) {
                refuse!("the type '{ty}' does not have from 1 to 128 bits");
            }
            return Ok(Scalar::Integer(width));
        }
        if let Some(space) = ty.get().map(PointerType::address_space) {
            let is_plain = space == 0 || self.layouts.data_layout().pointer(space).bits() == 64;
            if !is_plain || SEGMENT_SPACES.contains(&space) {
                refuse!("a '{ty}' is no plain pointer of 64 bits");
            }
            return Ok(Scalar::POINTER);
        }
        Ok(Scalar::Float(match ty.float_format() {
            Some(FloatFormat::F16) => FloatKind::F16,
            Some(FloatFormat::BF16) => FloatKind::BF16,
            Some(FloatFormat::F32) => FloatKind::F32,
            Some(FloatFormat::F64) => FloatKind::F64,
            Some(FloatFormat::F128) => FloatKind::F128,
            Some(FloatFormat::F80) => refuse!("the type 'f80', which is LLVM's x86_fp80, is not supported"),
            _ => refuse!("the type '{ty}' is not supported here"),
        }))
    }

    pub(crate) fn leaf(&self, ty: Type) -> Fallible<Leaf> {
        let Some(vector) = ty.get::<VectorType>() else { return self.scalar(ty).map(Leaf::from) };
        match member_count(ty).filter(|_| vector.shape().rank() == 1) {
            Some(length @ 1..=MOST_MEMBERS) => {
                Ok(Leaf { lane: self.scalar(vector.element())?, length: Some(length as u32) })
            }
            Some(_) => refuse!("the type '{ty}' is past the limit of {MOST_MEMBERS} lanes"),
            None => refuse!("the type '{ty}' is scalable or has several dimensions"),
        }
    }

    pub(crate) fn of(&mut self, ty: Type) -> Fallible<Rc<Shape>> {
        if let Some(known) = self.known.get(&ty) {
            return Ok(known.clone());
        }
        let shape = Rc::new(self.flatten(ty)?);
        self.known.insert(ty, shape.clone());
        Ok(shape)
    }

    fn flatten(&mut self, whole: Type) -> Fallible<Shape> {
        let too_large = || {
            Unsupported::new(format_args!("a value of the type '{whole}' is past the limit of {MOST_MEMBERS} members"))
        };
        let mut shape = Shape::default();
        let mut member_total = 0u64;
        let mut pending = vec![(whole, 0)];
        while let Some((ty, offset)) = pending.pop() {
            if !is_aggregate(ty) {
                let leaf = self.leaf(ty)?;
                shape.members.push(Member { leaf, offset: i32::try_from(offset).map_err(|_| too_large())? });
                shape.parts.extend(std::iter::repeat_n(leaf.part(), leaf.part_count()));
                member_total += leaf.part_count() as u64 - 1;
            } else {
                let Some(count) = member_count(ty) else { refuse!("the type '{ty}' has no known size") };
                member_total = member_total.saturating_add(count);
                for index in (0..count.min(MOST_MEMBERS) as i64).rev() {
                    let (member, inner_offset) = self.member(ty, index)?;
                    pending.push((member, inner_offset.wrapping_add(offset)));
                }
            }
            if member_total > MOST_MEMBERS {
                return Err(too_large());
            }
        }
        Ok(shape)
    }

    /// Which of the parts of the aggregate `ty` are those of its member at `position`.
    pub(crate) fn parts_of_member(
        &mut self,
        mut ty: Type,
        position: impl Iterator<Item = i64>,
    ) -> Fallible<std::ops::Range<usize>> {
        let mut start = 0;
        for index in position {
            let (member, _) = self.member(ty, index)?;
            match ty.get::<StructType>() {
                Some(structure) => {
                    for earlier in structure.fields().take(index as usize) {
                        start += self.of(earlier)?.parts.len();
                    }
                }
                None => start += index as usize * self.of(member)?.parts.len(),
            }
            ty = member;
        }
        Ok(start..start + self.of(ty)?.parts.len())
    }
}

pub(crate) fn is_aggregate(ty: Type) -> bool {
    ty.is::<StructType>() || ty.is::<ArrayType>()
}

/// The element of an array or a vector.
pub(crate) fn element_of(ty: Type) -> Option<Type> {
    ty.get().map(ArrayType::element).or_else(|| ty.get().map(VectorType::element))
}
