//! The facts about a target that decide how types are laid out.

use std::collections::BTreeMap;

use super::{Alignment, Layout, Record};
use crate::diagnostics::Diagnostic;
use crate::ir::Op;
use crate::support::Identifier;
use crate::values::{Attribute, Invalid};

/// How the pointers of one address space are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    /// The width of a pointer.
    pub bits: u32,
    /// Its alignment.
    pub alignment: Alignment,
    /// The width of the integers in which offsets from it are computed.
    pub offset_bits: u32,
}

/// The sizes, alignments and byte order of a target.
///
/// The default is that of LLVM and MLIR: little-endian, with pointers and `index` of 64 bits, and an `i64` that needs an
/// alignment of only four bytes. The maps are keyed by a width in bits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DataLayout {
    /// Whether the IR states a layout. If not, a back end may yet choose one that differs from the default.
    pub is_stated: bool,
    /// Whether the most significant byte of a number comes first.
    pub is_big_endian: bool,
    /// The width of `index`.
    pub index_bits: u32,
    /// The alignment of integers. One that is not listed takes that of the next wider one, or else of the widest.
    pub integers: BTreeMap<u32, Alignment>,
    /// The alignment of floats. One that is not listed is aligned to its size, rounded up to a power of two.
    pub floats: BTreeMap<u32, Alignment>,
    /// The alignment of vectors, with the same rule as for floats.
    pub vectors: BTreeMap<u64, Alignment>,
    /// Pointers, keyed by their address space. A space that is not listed is like space 0.
    pub pointers: BTreeMap<u32, PointerLayout>,
    /// The least alignment of a record that is not packed.
    pub records: Alignment,
    /// The address space of stack slots.
    pub stack_address_space: u32,
}

const WORD: Alignment = Alignment { required: 8, preferred: 8 };
const DEFAULT_POINTER: PointerLayout = PointerLayout { bits: 64, alignment: WORD, offset_bits: 64 };

impl Default for DataLayout {
    fn default() -> Self {
        let mut integers: BTreeMap<u32, Alignment> =
            [8, 16, 32].map(|bits| (bits, Alignment::natural(bits.into()))).into();
        integers.insert(64, Alignment { required: 4, preferred: 8 });
        Self {
            is_stated: false,
            is_big_endian: false,
            index_bits: 64,
            integers,
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            pointers: BTreeMap::new(),
            records: Alignment { required: 1, preferred: 8 },
            stack_address_space: 0,
        }
    }
}

/// A service by which a dialect says that some of its discardable attributes state a data layout.
///
/// Its function is given the name and value of such an attribute. If that states a layout, the function changes the layout
/// accordingly and returns `true`.
#[derive(Clone, Copy, Debug)]
pub struct LayoutSource(pub fn(Identifier, &Attribute, &mut DataLayout) -> Result<bool, Invalid>);

impl DataLayout {
    /// The layout that holds in `op`: the default, changed by the attributes of each op from the root down to `op`.
    pub fn of(op: Op<'_>) -> Result<Self, Diagnostic> {
        let mut scopes: Vec<Op<'_>> = std::iter::once(op).chain(op.ancestors()).collect();
        scopes.reverse();
        let mut layout = Self::default();
        for scope in scopes {
            for (name, value) in scope.discardable_attributes().iter() {
                let dialect = name.namespace().and_then(|namespace| op.context().dialect(namespace));
                let Some(LayoutSource(apply)) = dialect.and_then(|dialect| dialect.service()) else { continue };
                let states_layout = apply(name, value, &mut layout);
                layout.is_stated |=
                    states_layout.map_err(|why| scope.error(format_args!("has a wrong `{name}`: {why}")))?;
            }
        }
        Ok(layout)
    }

    /// This layout if the IR states it, and otherwise that of a 64-bit machine, on which each integer of up to 128 bits is
    /// aligned to its size. The defaults of LLVM and MLIR align an `i64` to 4 bytes, which no such machine does.
    #[must_use]
    pub fn or_natural(mut self) -> Self {
        if !self.is_stated {
            self.integers.extend([64, 128].map(|bits| (bits, Alignment::natural(bits.into()))));
        }
        self
    }

    /// The layout of an integer of `bits` bits.
    pub fn integer(&self, bits: u32) -> Layout {
        let listed = self.integers.range(bits..).next().or(self.integers.last_key_value());
        Layout::new(bits.into(), listed.map_or(Alignment::ONE, |(_, &alignment)| alignment))
    }

    /// The layout of a float of `bits` bits.
    pub fn float(&self, bits: u32) -> Layout {
        Layout::new(bits.into(), self.floats.get(&bits).copied().unwrap_or(Alignment::natural(bits.into())))
    }

    /// The layout of a vector of `bits` bits in all.
    pub fn vector(&self, bits: u64) -> Layout {
        Layout::new(bits, self.vectors.get(&bits).copied().unwrap_or(Alignment::natural(bits)))
    }

    /// The facts about pointers into `address_space`.
    pub fn address_space(&self, address_space: u32) -> PointerLayout {
        self.pointers.get(&address_space).or(self.pointers.get(&0)).copied().unwrap_or(DEFAULT_POINTER)
    }

    /// The layout of a pointer into `address_space`.
    pub fn pointer(&self, address_space: u32) -> Layout {
        let pointer = self.address_space(address_space);
        Layout::new(pointer.bits.into(), pointer.alignment)
    }

    /// Lays out `fields` in order, each at the next offset that suits it, or with no padding between them if `is_packed`.
    /// It is `None` if the size in bits does not fit a `u64`.
    pub fn record(&self, fields: impl IntoIterator<Item = Layout>, is_packed: bool) -> Option<Record> {
        let mut offsets = Vec::new();
        let mut end: u64 = 0;
        let mut strictest = 1;
        for field in fields {
            let alignment = if is_packed { 1 } else { field.alignment().required };
            let offset = end.checked_next_multiple_of(alignment)?;
            offsets.push(offset);
            end = offset.checked_add(field.stride())?;
            strictest = strictest.max(alignment);
        }
        let alignment = Alignment {
            required: if is_packed { 1 } else { strictest.max(self.records.required) },
            preferred: strictest.max(self.records.preferred),
        };
        let bits = end.checked_next_multiple_of(strictest)?.checked_mul(8)?;
        Some(Record { layout: Layout::new(bits, alignment), offsets })
    }
}
