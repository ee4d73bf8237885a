//! The interfaces by which ops describe memory. Offsets and sizes are in bytes.

use isogloss_ir::{Attribute, Op, SymbolRef, Type, Value, Values, interface};

use super::Environment;

/// Where a load or store goes.
#[derive(Clone, Debug)]
pub struct Address<'a> {
    pub(crate) pointer: Value<'a>,
    pub(crate) offset: i64,
    pub(crate) indices: Option<Values<'a>>,
    pub(crate) map: Option<&'a Attribute>,
}

impl<'a> Address<'a> {
    /// Where `pointer` points.
    pub fn new(pointer: Value<'a>) -> Self {
        Self::at(pointer, 0)
    }

    /// `offset` bytes after where `pointer` points.
    pub fn at(pointer: Value<'a>, offset: i64) -> Self {
        Self { pointer, offset, indices: None, map: None }
    }

    /// Somewhere in the object that `pointer` points into. The same pointer and indices give the same place.
    pub fn indexed(pointer: Value<'a>, indices: Values<'a>) -> Self {
        Self { pointer, offset: 0, indices: Some(indices), map: None }
    }

    /// Says that the indices lead to the place through `map`, such as an affine map. They then give the same place only
    /// under the same map.
    #[must_use]
    pub fn mapped_by(self, map: &'a Attribute) -> Self {
        Self { map: Some(map), ..self }
    }

    /// The pointer that it starts from.
    pub fn pointer(&self) -> Value<'a> {
        self.pointer
    }

    /// Whether it is just where that pointer points, with no offset and no indices.
    pub fn is_at_pointer(&self) -> bool {
        self.offset == 0 && self.indices.is_none()
    }
}

/// All that a [`MemoryAccess`] does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Access<'a> {
    /// It reads a value, which is its one result.
    Load(Address<'a>),
    /// It writes this value.
    Store(Address<'a>, Value<'a>),
    /// It copies bytes. The two ranges may overlap.
    Copy {
        /// Where they go.
        target: Value<'a>,
        /// Where they come from.
        source: Value<'a>,
        /// How many, if that is a constant.
        size: Option<u64>,
    },
    /// It sets bytes to one value.
    Fill {
        /// The first of them.
        target: Value<'a>,
        /// The value, an `i8`.
        byte: Value<'a>,
        /// How many, if that is a constant.
        size: Option<u64>,
    },
    /// It marks the start or end of the life of the slot that this points to. The contents are undefined afterwards.
    Lifetime(Value<'a>),
}

/// An op that can be a plain access to memory: one that may be merged with others, split, or left out where no
/// program can tell.
#[interface]
pub trait MemoryAccess<'a> {
    /// What it does. `None` if it is not plain, as a volatile or atomic access is not; its
    /// [effects](isogloss_ir::Op::effects) then speak for it.
    fn access(&self, environment: &Environment) -> Option<Access<'a>>;

    /// Whether the dialect knows that it touches none of the memory that `other` does, as by the types of the source
    /// language. This is asked only where the addresses do not tell.
    fn is_disjoint_from(&self, _other: Op<'a>) -> bool {
        false
    }

    /// For a load: whether the result may be undefined where memory holds a defined value, because the op makes
    /// promises about it. Such a result does not stand in for that of another load.
    fn makes_promises(&self) -> bool {
        false
    }

    /// For a load: the constant that it gives at `offset` in a global that holds `contents`, of type `ty`.
    fn read_constant(&self, _contents: &Attribute, _ty: Type, _offset: u64, _: &Environment) -> Option<Attribute> {
        None
    }
}

/// An op without effects whose one result points into the same object as an operand does.
#[interface]
pub trait DerivedPointer<'a> {
    /// That operand.
    fn base_pointer(&self) -> Value<'a>;

    /// How far the result is from it, if that is a constant.
    fn constant_offset(&self, environment: &Environment) -> Option<i64>;
}

/// An op whose one result points to new memory that lasts no longer than the call of the function around it.
///
/// It is promoted only if its dialect provides [`Slots`](super::Slots).
#[interface]
pub trait StackSlot<'a> {
    /// The type of all that it holds. `None` if its size is not a constant, or it must stay in memory.
    fn content_type(&self) -> Option<Type>;

    /// Whether nothing can be said of what it holds at first. Only then may one slot serve each turn of a loop.
    fn starts_undefined(&self) -> bool {
        false
    }

    /// How many bytes it has.
    fn slot_size(&self, environment: &Environment) -> Option<u64> {
        environment.stride_of(self.content_type()?)
    }
}

/// An op whose one result is the address of a symbol.
#[interface]
pub trait GlobalAddress<'a> {
    /// The symbol.
    fn addressed_symbol(&self) -> &'a SymbolRef;
}

/// A symbol that stands for memory.
#[interface]
pub trait GlobalVariable<'a> {
    /// Whether it shares its memory with no other symbol that says so too.
    fn has_own_memory(&self) -> bool;

    /// Its type and value, if nothing can change or replace them.
    fn constant_contents(&self) -> Option<(Type, Attribute)> {
        None
    }
}

/// How a function takes one of its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Passing {
    /// It is the argument, and nothing more is known.
    Plain,
    /// Memory that is written during the call is reached either only through this pointer, or not through it at all.
    Exclusive,
    /// It points to a copy of what the argument points to, so it is not the argument.
    Copied,
}

/// A function that knows more about its parameters than their types.
#[interface]
pub trait PointerParameters<'a> {
    /// How it takes the parameter at `position`.
    fn passing(&self, position: usize) -> Passing;
}

/// An op that only tells a debugger about its operands. It touches no memory, and does not keep a slot from promotion.
#[interface]
pub trait DebugUse<'a> {
    /// The operand that points to the variable for all of its life, if the op says that. Once that slot is
    /// promoted, the op is erased together with those that use its results.
    fn declared_address(&self) -> Option<Value<'a>> {
        None
    }
}

/// How more values can pass through the regions of a [`CarriesValues`] op.
///
/// Either way, each new value is one more operand of each exit, and one more result of the op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Carrying {
    /// Exactly one region runs, once. An empty region is given a block that ends as those of the others do.
    Choice,
    /// Each new value is also one more argument of each region, and starts as one more operand of the op.
    Loop {
        /// The position of the declared group of operands that those are appended to.
        initial_group: usize,
    },
}

/// A [`RegionBranch`](isogloss_ir::interfaces::RegionBranch) op that can be rebuilt to pass more values through its
/// regions. All its results, and all operands that an exit passes on, are one list that can grow at its end.
#[interface]
pub trait CarriesValues<'a> {
    /// How it does so; `None` if this one cannot.
    fn carrying(&self) -> Option<Carrying>;
}
