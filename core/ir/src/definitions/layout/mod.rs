//! The size and alignment of types in memory.
//!
//! A [`DataLayout`] holds the facts about a target. [`Layouts`] answers questions about types under one data layout, and
//! remembers the answers. It knows the builtin types, and asks any other through the interface [`HasLayout`].
//!
//! ```
//! use isogloss_ir::layout::{DataLayout, HasLayout, Layout, Layouts};
//! use isogloss_ir::{Type, type_def};
//!
//! /// A pointer and a length.
//! #[type_def("demo.slice", interfaces(HasLayout))]
//! pub struct Slice;
//!
//! impl HasLayout for Slice {
//!     fn layout(&self, layouts: &mut Layouts) -> Option<Layout> {
//!         let fields = [layouts.data_layout().pointer(0), layouts.of(Type::index())?];
//!         Some(layouts.data_layout().record(fields, false)?.layout)
//!     }
//! }
//!
//! let mut layouts = Layouts::new(DataLayout::default());
//! assert_eq!(layouts.of(Type::new(Slice)).unwrap().size(), 16);
//! assert_eq!(layouts.of(Type::integer(24)).unwrap().stride(), 4);
//! ```

mod query;
mod target;

pub use query::{HasLayout, Layouts};
pub use target::{DataLayout, LayoutSource, PointerLayout};

/// An alignment in bytes. Both of its numbers are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alignment {
    required: u64,
    preferred: u64,
}

impl Alignment {
    /// That of a byte.
    pub const ONE: Self = Self { required: 1, preferred: 1 };

    /// `None` unless both are powers of two, and `preferred` is at least `required`.
    pub fn new(required: u64, preferred: u64) -> Option<Self> {
        let is_valid = required.is_power_of_two() && preferred.is_power_of_two() && preferred >= required;
        is_valid.then_some(Self { required, preferred })
    }

    /// The smallest power of two that holds `bits`.
    fn natural(bits: u64) -> Self {
        let bytes = bits.div_ceil(8).next_power_of_two();
        Self { required: bytes, preferred: bytes }
    }

    /// What the ABI requires.
    pub fn required(self) -> u64 {
        self.required
    }

    /// What a global or a stack slot gets, where the compiler is free to choose.
    pub fn preferred(self) -> u64 {
        self.preferred
    }
}

/// The size and alignment of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    bits: u64,
    alignment: Alignment,
}

impl Layout {
    /// The layout of a value of `bits` bits.
    pub fn new(bits: u64, alignment: Alignment) -> Self {
        Self { bits, alignment }
    }

    /// How many bits a value has: 1 for `i1`.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// How many bytes a load or store touches: 3 for `i24`.
    pub fn size(self) -> u64 {
        self.bits.div_ceil(8)
    }

    /// How many bytes lie between two elements of an array, which is the size rounded up to the alignment: 4 for `i24`.
    pub fn stride(self) -> u64 {
        self.size().next_multiple_of(self.alignment.required)
    }

    /// The alignment.
    pub fn alignment(self) -> Alignment {
        self.alignment
    }

    /// The layout of an array of `count` such values, unless its size in bits does not fit a `u64`.
    pub fn repeated(self, count: u64) -> Option<Self> {
        Some(Self { bits: self.stride().checked_mul(count)?.checked_mul(8)?, ..self })
    }
}

/// The layout of a sequence of fields, as C lays out a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// That of the whole, with any padding at its end.
    pub layout: Layout,
    /// Where each field starts, in bytes.
    pub offsets: Vec<u64>,
}
