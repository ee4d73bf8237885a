//! The value of a memref in the interpreter, and checked access to its elements.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use isogloss_ir::{BitInt, Float, Location, ShortList, Type, Value, separated};
use isogloss_passes::interpreter::{Datum, Machine, Trap, TrapKind};
use isogloss_shaped::rank_of;

use super::buffer::{Buffer, Storage};

/// A memref while a program runs: a buffer, an offset, and a size and a stride for each dimension.
///
/// A clone shares the buffer. Each access is checked, and the trap of one that is undefined names the cause.
///
/// ```
/// use isogloss_ir::{Context, Ir, Type};
/// use isogloss_memref::interpret::MemRef;
/// use isogloss_passes::interpreter::Machine;
///
/// let ir = Ir::new(&Context::new());
/// let machine = Machine::new(ir.root());
/// let matrix = MemRef::new(Type::i32(), &[2, 2], [1, 2, 3].map(Into::into)).unwrap();
/// matrix.write(&machine, &[0, 1], 7.into())?;
/// assert_eq!(matrix.to_string(), "[[1, 7], [3, ?]]");
/// assert!(matrix.read(&machine, &[1, 1]).is_err());
/// # Ok::<(), isogloss_passes::interpreter::Trap>(())
/// ```
#[derive(Clone)]
pub struct MemRef {
    pub(super) buffer: Arc<Buffer>,
    pub(super) element: Type,
    /// For a `memref.view` of a buffer of bytes, the byte at which its element 0 starts. Otherwise each element is a
    /// cell.
    pub(super) byte_shift: Option<i64>,
    pub(super) offset: i64,
    pub(super) sizes: ShortList<i64>,
    pub(super) strides: ShortList<i64>,
    pub(super) flaw: Option<Arc<Flaw>>,
}

/// Why a view must not be used.
///
/// The ops that make views are pure, so a pass may run one where the program would not have. A view that breaks a rule
/// therefore stops nothing, until an element is accessed through it.
#[derive(Debug)]
pub(super) struct Flaw {
    /// What follows "a view that".
    pub(super) description: String,
    pub(super) location: Location,
}

/// The most elements of a buffer, or of a view that is copied. A copy is one step, so without this no limit on steps
/// would hold.
pub(super) const LENGTH_LIMIT: i64 = 1 << 28;

pub(super) fn too_long() -> Trap {
    Trap::new(TrapKind::Limit, format_args!("passes the limit of {LENGTH_LIMIT} elements in a buffer"))
}

/// The strides of a row-major layout.
pub(super) fn row_major(sizes: &[i64]) -> ShortList<i64> {
    let mut strides: ShortList<i64> = sizes.iter().copied().collect();
    let mut stride = 1_i64;
    for entry in strides.iter_mut().rev() {
        let size = std::mem::replace(entry, stride);
        stride = stride.wrapping_mul(size);
    }
    strides
}

/// The product of `sizes`, unless one is negative or it overflows.
pub(super) fn element_count(sizes: &[i64]) -> Option<i64> {
    sizes.iter().try_fold(1_i64, |count, &size| count.checked_mul(size).filter(|_| size >= 0))
}

/// How many bytes an element of this type takes in a `memref.view`, if it is a number.
pub(super) fn byte_size(element: Type) -> Option<u64> {
    Some(u64::from(element.bit_width()?).div_ceil(8).next_power_of_two())
}

impl MemRef {
    /// A new buffer on the heap with these sizes, which starts with `elements` in row-major order. Those that are left
    /// have no values. It is `None` if a size is negative, if their product overflows, or if there are too many elements.
    pub fn new(element: Type, sizes: &[i64], elements: impl IntoIterator<Item = Datum>) -> Option<Self> {
        let buffer = Buffer::new(element_count(sizes)?.cast_unsigned(), Storage::Heap, Location::UNKNOWN);
        for (position, value) in (0..).zip(elements) {
            (position < buffer.len()).then(|| buffer.set(position, Some(value)))?;
        }
        Some(Self::whole(buffer, element, sizes))
    }

    pub(super) fn whole(buffer: Arc<Buffer>, element: Type, sizes: &[i64]) -> Self {
        let (sizes, strides) = (sizes.iter().copied().collect(), row_major(sizes));
        Self { buffer, element, byte_shift: None, offset: 0, sizes, strides, flaw: None }
    }

    /// The memref that `value` holds.
    pub fn of<'m, 'a>(machine: &'m Machine<'a>, value: Value<'a>) -> Result<&'m Self, Trap> {
        let memref: &Self = machine.object(value)?;
        // Only the host can give a memref of another rank.
        if rank_of(value.ty()).is_some_and(|rank| rank != memref.sizes.len()) {
            let why = format_args!("is given a memref of rank {} for a '{}'", memref.sizes.len(), value.ty());
            return Err(Trap::new(TrapKind::Mismatch, why));
        }
        Ok(memref)
    }

    /// The type of the elements.
    pub fn element(&self) -> Type {
        self.element
    }

    /// Where the first element lies in the buffer.
    pub fn offset(&self) -> i64 {
        self.offset
    }

    /// The size of each dimension.
    pub fn sizes(&self) -> &[i64] {
        &self.sizes
    }

    /// The stride of each dimension.
    pub fn strides(&self) -> &[i64] {
        &self.strides
    }

    /// A view of the same buffer with another layout. An access through it is still checked against the buffer.
    ///
    /// # Panics
    /// If the numbers of sizes and strides differ.
    #[must_use]
    pub fn with_layout(&self, offset: i64, sizes: &[i64], strides: &[i64]) -> Self {
        assert_eq!(sizes.len(), strides.len(), "each dimension has a size and a stride");
        let (sizes, strides) = (sizes.iter().copied().collect(), strides.iter().copied().collect());
        Self { offset, sizes, strides, ..self.clone() }
    }

    /// A view of the `count` elements that follow each other in memory from the one at `indices` on. If there is no such
    /// element, the trap says that the op `verb` it, as in "reads".
    pub fn run_from(&self, indices: &[i64], count: i64, verb: &str) -> Result<Self, Trap> {
        let start = self.position_of(indices, verb)?;
        Ok(self.with_layout(i64::try_from(start).unwrap_or(i64::MAX), &[count], &[1]))
    }

    /// Whether there is an element at `indices`.
    pub fn contains(&self, indices: &[i64]) -> bool {
        indices.len() == self.sizes.len()
            && indices.iter().zip(&self.sizes).all(|(index, &size)| (0..size).contains(index))
    }

    /// The element at `indices`. It traps if that is out of bounds, has never been written, or is in a buffer whose life
    /// has ended.
    pub fn read(&self, machine: &Machine<'_>, indices: &[i64]) -> Result<Datum, Trap> {
        self.read_if_written(machine, indices)?.ok_or_else(|| {
            let place = separated(indices, ", ");
            self.buffer.explain(Trap::undefined(format_args!("reads the unwritten element [{place}]")))
        })
    }

    /// The same, but `None` for an element that has never been written.
    pub fn read_if_written(&self, machine: &Machine<'_>, indices: &[i64]) -> Result<Option<Datum>, Trap> {
        self.buffer.check_alive(machine, "reads")?;
        Ok(self.get(self.cells_at(indices, "reads")?))
    }

    /// Sets the element at `indices`. It traps if that is out of bounds, constant, or in a buffer whose life has ended.
    pub fn write(&self, machine: &Machine<'_>, indices: &[i64], value: Datum) -> Result<(), Trap> {
        self.overwrite(machine, indices, Some(value))
    }

    /// The same, but `None` makes the element unwritten, as a copy of such an element does.
    pub fn overwrite(&self, machine: &Machine<'_>, indices: &[i64], value: Option<Datum>) -> Result<(), Trap> {
        self.buffer.check_writable(machine)?;
        let cells = self.cells_at(indices, "writes")?;
        if self.byte_shift.is_none() {
            self.buffer.set(cells.start, value);
            return Ok(());
        }
        let mut bytes = Vec::new();
        match &value {
            Some(Datum::Integer(integer)) => integer.write_le_bytes(&mut bytes),
            Some(Datum::Float(float)) => bytes.extend(float.bits().to_le_bytes()),
            // Poison, or the lack of a value, is in each byte.
            _ => {
                cells.for_each(|cell| self.buffer.set(cell, value.clone()));
                return Ok(());
            }
        }
        for (cell, byte) in cells.zip(bytes.into_iter().chain(std::iter::repeat(0))) {
            self.buffer.set(cell, Some(BitInt::new(8, byte.into()).into()));
        }
        Ok(())
    }

    /// Copies each element to the same indices of `target`. Those that are unwritten become so there too.
    pub fn copy_to(&self, machine: &Machine<'_>, target: &Self) -> Result<(), Trap> {
        if self.sizes != target.sizes {
            let (from, to) = (separated(&self.sizes, ", "), separated(&target.sizes, ", "));
            return Err(Trap::undefined(format_args!("copies a memref of the sizes [{from}] to one of [{to}]")));
        }
        if self.is_too_long() {
            return Err(too_long());
        }
        self.for_each_index(|indices| target.overwrite(machine, indices, self.read_if_written(machine, indices)?))
    }

    /// Whether it has more elements than any buffer, as a view with a stride of 0 may.
    fn is_too_long(&self) -> bool {
        self.sizes.iter().fold(1_i64, |count, &size| count.saturating_mul(size.max(0))) > LENGTH_LIMIT
    }

    /// Shows `visit` the indices of each element in row-major order, until it fails.
    pub fn for_each_index<E>(&self, mut visit: impl FnMut(&[i64]) -> Result<(), E>) -> Result<(), E> {
        if self.sizes.iter().any(|&size| size <= 0) {
            return Ok(());
        }
        let mut indices = vec![0; self.sizes.len()];
        loop {
            visit(&indices)?;
            let Some(raised) = indices.iter().zip(&self.sizes).rposition(|(index, size)| index + 1 < *size) else {
                return Ok(());
            };
            indices[raised] += 1;
            indices[raised + 1..].fill(0);
        }
    }

    /// Where the element at `indices` lies in the buffer, counted in elements.
    pub(super) fn position_of(&self, indices: &[i64], verb: &str) -> Result<i128, Trap> {
        if let Some(flaw) = &self.flaw {
            let trap = Trap::undefined(format_args!("{verb} through a view that {}", flaw.description));
            return Err(trap.with_note(flaw.location.clone(), "the view is made here"));
        }
        if !self.contains(indices) {
            let (indices, sizes) = (separated(indices, ", "), separated(&self.sizes, ", "));
            return Err(Trap::undefined(format_args!("{verb} out of bounds, at [{indices}] of the sizes [{sizes}]")));
        }
        let steps = indices.iter().zip(&self.strides).map(|(&index, &stride)| i128::from(index) * i128::from(stride));
        Ok(steps.fold(self.offset.into(), i128::saturating_add))
    }

    /// The cells of the buffer that hold the element at `indices`.
    fn cells_at(&self, indices: &[i64], verb: &str) -> Result<Range<u64>, Trap> {
        let position = self.position_of(indices, verb)?;
        let width = self.byte_shift.and_then(|_| byte_size(self.element)).unwrap_or(1);
        let start = position.saturating_mul(width.into()).saturating_add(self.byte_shift.unwrap_or(0).into());
        let length = self.buffer.len();
        match u64::try_from(start) {
            Ok(start) if start.saturating_add(width) <= length => Ok(start..start + width),
            _ => {
                let why = format_args!("{verb} out of bounds, at position {start} of a buffer of length {length}");
                Err(self.buffer.explain(Trap::undefined(why)))
            }
        }
    }

    /// The element in `cells`, if it has a value.
    fn get(&self, cells: Range<u64>) -> Option<Datum> {
        if self.byte_shift.is_none() {
            return self.buffer.get(cells.start);
        }
        let width = self.element.bit_width()?;
        let mut bytes = Vec::new();
        for cell in cells.take(width.div_ceil(8) as usize) {
            match self.buffer.get(cell)? {
                Datum::Integer(byte) => byte.write_le_bytes(&mut bytes),
                poison => return Some(poison),
            }
        }
        let bits = BitInt::from_le_bytes(width, &bytes);
        Some(match self.element.float_format() {
            Some(format) => Float::from_bits(format, bits.to_u128()?).into(),
            None => bits.into(),
        })
    }
}

/// Two memrefs are equal if they view one buffer in one way.
impl PartialEq for MemRef {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.buffer, &other.buffer)
            && (self.element, self.byte_shift, self.offset) == (other.element, other.byte_shift, other.offset)
            && (&self.sizes, &self.strides) == (&other.sizes, &other.strides)
    }
}

// It leaves out the buffer, which may be huge.
impl fmt::Debug for MemRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("MemRef");
        fields.field("offset", &self.offset).field("sizes", &self.sizes()).field("strides", &self.strides());
        fields.finish_non_exhaustive()
    }
}

/// The elements in nested brackets, with `?` for one that cannot be read.
impl fmt::Display for MemRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sizes.iter().any(|&size| size <= 0) {
            return f.write_str("[]");
        }
        if self.is_too_long() {
            return write!(f, "a memref of the sizes [{}]", separated(&self.sizes, ", "));
        }
        self.for_each_index(|indices| {
            let opened = indices.iter().rev().take_while(|&&index| index == 0).count();
            let closed = indices.iter().zip(&self.sizes).rev().take_while(|&(index, size)| index + 1 == *size).count();
            let separator = if opened == indices.len() { "" } else { ", " };
            write!(f, "{separator}{}", "[".repeat(opened))?;
            match self.cells_at(indices, "reads").ok().and_then(|cells| self.get(cells)) {
                Some(value) => write!(f, "{value}")?,
                None => f.write_str("?")?,
            }
            f.write_str(&"]".repeat(closed))
        })
    }
}

impl From<MemRef> for Datum {
    fn from(memref: MemRef) -> Self {
        Self::object(memref)
    }
}
