//! Plain loads and stores, taken apart.

use isogloss_ir::{BlockId, Value};

use crate::attributes::{Argument, StateSpace};
use crate::ops::Instruction;

/// An `ld`, `ldu` or `st`.
pub(super) struct Access<'a> {
    pub(super) block: BlockId,
    pub(super) is_store: bool,
    pub(super) space: Option<StateSpace>,
    /// The register or variable that the address starts from, which is the first source.
    pub(super) base: Option<Value<'a>>,
    /// What is added to that; `None` if it is computed.
    pub(super) offset: Option<i64>,
    /// The register of each element; `None` for a constant or a sink.
    pub(super) elements: Vec<Option<Value<'a>>>,
    pub(super) element_size: i64,
}

/// If `argument` starts from the op's next source, what it adds to that, or `None` inside if that is computed.
pub(super) fn displacement(argument: &Argument) -> Option<Option<i64>> {
    match argument {
        Argument::Read => Some(Some(0)),
        Argument::Offset(inner, offset) => Some(displacement(inner)?.map(|first| first.wrapping_add(*offset))),
        Argument::Element(array, _) => displacement(array).map(|_| None),
        Argument::Address(parts) => displacement(parts.first()?),
        _ => None,
    }
}

/// How many of the op's sources are in `argument`.
pub(super) fn reads_in(argument: &Argument) -> usize {
    let mut count = 0;
    argument.walk(&mut |part| count += usize::from(*part == Argument::Read));
    count
}

impl<'a> Access<'a> {
    pub(super) fn of(op: Instruction<'a>) -> Option<Self> {
        let modifiers = op.modifiers();
        let (is_store, address, data) = match (op.opcode().name(), op.arguments().as_slice()) {
            ("ld" | "ldu", [data, address, ..]) => (false, address, data),
            ("st", [address, data, ..]) if !modifiers.has("async") && !modifiers.has("bulk") => (true, address, data),
            _ => return None,
        };
        let mut values = if is_store { op.sources().slice(reads_in(address)..) } else { op.destinations() };
        let mut element = |part: &Argument| match part {
            Argument::Write => values.next(),
            _ => (0..reads_in(part)).filter_map(|_| values.next()).last(),
        };
        let elements = match data {
            Argument::Vector(parts) => parts.iter().map(element).collect(),
            _ => vec![element(data)],
        };
        let (offset, element_size) = (displacement(address), i64::from(modifiers.types().next()?.width().div_ceil(8)));
        let base = offset.and_then(|_| op.sources().next());
        Some(Self {
            block: op.block()?.id(),
            is_store,
            space: modifiers.space(),
            base,
            offset: offset.flatten(),
            elements,
            element_size,
        })
    }
}
