//! The values of the dialect at run time, and how one block of memory holds values.

use std::collections::BTreeMap;
use std::fmt;

use isogloss_ir::layout::Layouts;
use isogloss_ir::types::VectorType;
use isogloss_ir::{BitInt, Float, Type, separated, with_stack};
use isogloss_passes::interpreter::{Datum, Trap};

use crate::layout::{layout_of, member_at};
use crate::types::{Space, member_count};

/// The most members that an aggregate may have.
const MEMBER_LIMIT: u64 = 1 << 20;

/// An address. The blocks of memory lie 2^32 bytes apart, so a pointer a little outside its block still names that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pointer(pub(super) u64);

/// The number of a block of memory. Null is in block 0, which does not exist.
pub(super) type BlockNumber = u32;

impl Pointer {
    pub(super) fn to_start_of(block: BlockNumber) -> Self {
        Self(u64::from(block) << 32)
    }

    pub(super) fn block(self) -> BlockNumber {
        (self.0.wrapping_add(1 << 31) >> 32) as BlockNumber
    }

    pub(super) fn offset(self) -> i64 {
        i64::from(self.0 as i32)
    }

    pub(super) fn plus(self, bytes: i64) -> Self {
        Self(self.0.wrapping_add_signed(bytes))
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 { f.write_str("null") } else { write!(f, "{:#x}", self.0) }
    }
}

impl From<Pointer> for Datum {
    fn from(pointer: Pointer) -> Self {
        Self::object(pointer)
    }
}

/// The value of an aggregate that is no vector.
#[derive(Clone, Debug, PartialEq)]
struct Members(Vec<Datum>);

impl fmt::Display for Members {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", separated(&self.0, ", "))
    }
}

/// The aggregate of the type `ty` that has these `members`. A vector is held as all dialects hold one.
fn aggregate(ty: Type, members: Vec<Datum>) -> Datum {
    if ty.is::<VectorType>() { Datum::Vector(members.into()) } else { Datum::object(Members(members)) }
}

/// The members of `value`, if it is an aggregate.
pub(super) fn members(value: &Datum) -> Option<&[Datum]> {
    match value {
        Datum::Vector(lanes) => Some(lanes),
        _ => value.as_object::<Members>().map(|members| members.0.as_slice()),
    }
}

/// The member of the aggregate `value` at `position`. Each member of poison is poison.
pub(super) fn member(value: &Datum, position: u64) -> Result<&Datum, Trap> {
    if let Datum::Poison(_) = value {
        return Ok(value);
    }
    let found = members(value).and_then(|members| members.get(position as usize));
    found.ok_or_else(|| Trap::unsupported(format_args!("cannot take {value} apart")))
}

/// The aggregate `value`, of the type `ty`, with `new` as its member at `position`.
pub(super) fn with_member(value: &Datum, ty: Type, position: u64, new: Datum) -> Result<Datum, Trap> {
    let mut members = Vec::new();
    for old in 0..members_of(ty)?.expect("the type is an aggregate") {
        members.push(member(value, old)?.clone());
    }
    members[position as usize] = new;
    Ok(aggregate(ty, members))
}

/// How many members the aggregate `ty` has; `None` for any other type.
fn members_of(ty: Type) -> Result<Option<u64>, Trap> {
    match member_count(ty) {
        Some(count) if count > MEMBER_LIMIT => Err(Trap::unsupported(format_args!("cannot hold a whole '{ty}'"))),
        count => Ok(count),
    }
}

/// Like [`members_of`], for a value that is read or written member by member. That would be wrong for lanes such as `i1` or
/// `i24`, which a vector packs closer than an array does.
fn members_in_memory(ty: Type) -> Result<Option<u64>, Trap> {
    let lane_width = ty.get::<VectorType>().and_then(|vector| vector.element().bit_width());
    if lane_width.is_some_and(|width| width < 8 || !width.is_power_of_two()) {
        return Err(Trap::unsupported(format_args!("cannot keep the packed lanes of a '{ty}' in memory")));
    }
    members_of(ty)
}

/// The value of the type `ty` that has these bytes, least significant first. Any type that is no number counts as a pointer.
fn from_bytes(ty: Type, bytes: &[u8]) -> Datum {
    let bits = |width| BitInt::from_le_bytes(width, bytes);
    match (ty.float_format(), ty.bit_width()) {
        (Some(format), _) => Float::from_bits(format, bits(format.width()).to_u128().unwrap_or(0)).into(),
        (None, Some(width)) => bits(width).into(),
        (None, None) => Pointer(bits(64).to_u64().unwrap_or(0)).into(),
    }
}

/// The value of the type `ty` whose bits are all zero.
pub(super) fn zero(ty: Type, depth: usize) -> Result<Datum, Trap> {
    let Some(count) = members_of(ty)? else { return Ok(from_bytes(ty, &[])) };
    let member = |position| zero(crate::types::member_type(ty, position).expect("the member exists"), depth + 1);
    Ok(aggregate(ty, with_stack(depth, || (0..count).map(member).collect::<Result<_, _>>())?))
}

/// What memory holds besides plain bytes: a pointer, a function, poison, or a value of another dialect.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    size: usize,
    pub(super) value: Datum,
    /// Whether it was stored as a tracked pointer, so that the collector follows it.
    pub(super) is_tracked: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    bytes: Vec<u8>,
    /// By their offsets.
    pub(super) cells: BTreeMap<usize, Cell>,
}

/// A value that is no aggregate, at some place in a [`Memory`].
struct Scalar {
    start: usize,
    size: usize,
}

impl Memory {
    pub(super) fn zeroed(size: usize) -> Self {
        Self { bytes: vec![0; size], cells: BTreeMap::new() }
    }

    fn scalar(&self, offset: i64, ty: Type, layouts: &mut Layouts) -> Result<Scalar, Trap> {
        let size = layout_of(ty, layouts).ok_or_else(|| no_layout(ty))?.size() as usize;
        match usize::try_from(offset) {
            Ok(start) if start.saturating_add(size) <= self.bytes.len() => Ok(Scalar { start, size }),
            _ => Err(Trap::undefined(format_args!(
                "accesses {size} bytes at offset {offset} of memory that has {}",
                self.bytes.len()
            ))),
        }
    }

    /// The offsets of the cells that share a byte with `scalar`.
    fn overlapping(&self, scalar: &Scalar) -> Vec<usize> {
        let before_end = self.cells.range(..scalar.start + scalar.size).rev();
        before_end.take_while(|&(start, cell)| start + cell.size > scalar.start).map(|(&start, _)| start).collect()
    }

    pub(super) fn read(&self, offset: i64, ty: Type, layouts: &mut Layouts, depth: usize) -> Result<Datum, Trap> {
        if let Some(count) = members_in_memory(ty)? {
            let mut members = Vec::new();
            for position in 0..count {
                let member = member_at(ty, &[position], layouts).ok_or_else(|| no_layout(ty))?;
                members.push(with_stack(depth, || {
                    self.read(offset.saturating_add(member.offset), member.ty, layouts, depth + 1)
                })?);
            }
            return Ok(aggregate(ty, members));
        }
        let scalar = self.scalar(offset, ty, layouts)?;
        let Some(&start) = self.overlapping(&scalar).first() else {
            return Ok(from_bytes(ty, &self.bytes[scalar.start..][..scalar.size]));
        };
        let cell = &self.cells[&start];
        let is_whole = start == scalar.start && cell.size == scalar.size && ty.bit_width().is_none();
        if is_whole || matches!(cell.value, Datum::Poison(_)) {
            Ok(cell.value.clone())
        } else {
            Err(Trap::unsupported(format_args!("reads a '{ty}' from the bytes of {}", cell.value)))
        }
    }

    pub(super) fn write(
        &mut self,
        offset: i64,
        ty: Type,
        value: &Datum,
        layouts: &mut Layouts,
        depth: usize,
    ) -> Result<(), Trap> {
        if let Some(count) = members_in_memory(ty)? {
            for position in 0..count {
                let part = member(value, position)?;
                let member = member_at(ty, &[position], layouts).ok_or_else(|| no_layout(ty))?;
                with_stack(depth, || {
                    self.write(offset.saturating_add(member.offset), member.ty, part, layouts, depth + 1)
                })?;
            }
            return Ok(());
        }
        let scalar = self.scalar(offset, ty, layouts)?;
        for start in self.overlapping(&scalar) {
            self.cells.remove(&start);
        }
        let mut bytes = Vec::new();
        match value {
            Datum::Integer(integer) => integer.write_le_bytes(&mut bytes),
            Datum::Float(float) => bytes.extend(float.bits().to_le_bytes()),
            // Null is all zeros, so it may be read as a number too.
            _ if value.as_object() == Some(&Pointer(0)) => {}
            _ => {
                let is_tracked = Space::of_any(ty).is_some_and(Space::names_object);
                self.cells.insert(scalar.start, Cell { size: scalar.size, value: value.clone(), is_tracked });
            }
        }
        bytes.resize(scalar.size, 0);
        self.bytes[scalar.start..][..scalar.size].copy_from_slice(&bytes);
        Ok(())
    }
}

pub(super) fn no_layout(ty: Type) -> Trap {
    Trap::unsupported(format_args!("needs the layout of '{ty}', which is not known"))
}
