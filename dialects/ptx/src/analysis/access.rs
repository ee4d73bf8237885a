//! A view of plain loads and stores: the address, and the register of each element.

use isogloss_ir::{BlockId, Value};

use crate::attributes::{Argument, StateSpace};
use crate::ops::Instruction;

/// An `ld`, `ldu` or `st`.
pub(super) struct Access<'a> {
    pub(super) block: BlockId,
    pub(super) is_store: bool,
    pub(super) space: Option<StateSpace>,
    /// The register or variable that the address is based on. It is the op's first source.
    pub(super) base: Option<Value<'a>>,
    /// The bytes that are added to `base`. `None` if that is not a constant.
    pub(super) offset: Option<i64>,
    /// The register of each element; `None` for a constant or a sink.
    pub(super) elements: Vec<Option<Value<'a>>>,
    /// In bytes.
    pub(super) element_size: i64,
}

/// What an address adds to the register or variable that it is based on.
#[derive(Clone, Copy)]
pub(super) enum Displacement {
    Constant(i64),
    /// An index into an array.
    Computed,
}

impl Displacement {
    /// The displacement of `argument`, if it is based on a source of its op rather than on a symbol or a constant.
    pub(super) fn of(argument: &Argument) -> Option<Self> {
        match argument {
            Argument::Read => Some(Self::Constant(0)),
            Argument::Offset(inner, offset) => match Self::of(inner)? {
                Self::Constant(first) => Some(Self::Constant(first.wrapping_add(*offset))),
                Self::Computed => Some(Self::Computed),
            },
            Argument::Element(array, _) => Self::of(array).map(|_| Self::Computed),
            Argument::Address(parts) => Self::of(parts.first()?),
            _ => None,
        }
    }

    pub(super) fn constant(self) -> Option<i64> {
        match self {
            Self::Constant(offset) => Some(offset),
            Self::Computed => None,
        }
    }
}

/// How many of the op's sources are in `argument`.
pub(super) fn reads_in(argument: &Argument) -> usize {
    let mut count = 0;
    argument.walk(&mut |part| count += usize::from(*part == Argument::Read));
    count
}

impl<'a> Access<'a> {
    /// `op` as an access, if it is a plain load or store.
    pub(super) fn of(op: Instruction<'a>) -> Option<Self> {
        let modifiers = op.modifiers();
        let (is_store, address, data) = match (op.opcode().name(), op.arguments().as_slice()) {
            ("ld" | "ldu", [data, address, ..]) => (false, address, data),
            ("st", [address, data, ..]) if !modifiers.has("async") && !modifiers.has("bulk") => (true, address, data),
            _ => return None,
        };
        // The registers of a store come after the sources of its address.
        let mut values = if is_store { op.sources().slice(reads_in(address)..) } else { op.destinations() };
        let mut element = |part: &Argument| match part {
            Argument::Write => values.next(),
            _ => (0..reads_in(part)).filter_map(|_| values.next()).last(),
        };
        let elements = match data {
            Argument::Vector(parts) => parts.iter().map(element).collect(),
            _ => vec![element(data)],
        };
        let displacement = Displacement::of(address);
        let element_size = i64::from(modifiers.types().next()?.width().div_ceil(8));
        let base = displacement.and_then(|_| op.sources().next());
        Some(Self {
            block: op.block()?.id(),
            is_store,
            space: modifiers.space(),
            base,
            offset: displacement.and_then(Displacement::constant),
            elements,
            element_size,
        })
    }
}
