//! Recovers the objects in a stack frame, and recognises loops that copy memory.
//!
//! LLVM merges all of a function's stack objects into one byte array. If that were a single object, an unbounded index
//! into one array would reach every other variable too. But the compiler forms each object's address by adding a
//! constant to the frame's base, so those constants show where the objects start. Debug information adds the objects
//! whose address is never formed.

use isogloss_ir::{Op, OpId, Text, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::access::Access;
use crate::analysis::integers::{FunctionInfo, Term, copy_source, plain_operands};
use crate::attributes::{Argument, Constant, SectionEntry, TargetOption};
use crate::ops::{Instruction, Section, declaration_of, target_of};
use crate::types::Scalar;

/// What LLVM, and so NVIDIA's compiler, calls the one variable that holds all the objects on a function's stack.
const STACK_FRAME: &[u8] = b"__local_depot";

/// How a variable is divided into objects.
#[derive(Default)]
pub(super) struct Layout {
    /// The values that hold the address of the variable.
    pub(super) bases: FxHashSet<ValueId>,
    /// The offsets at which the objects after the first start, in order.
    pub(super) starts: Vec<i64>,
}

/// The offsets at which debug information says that variables start, by the module and the name of their frame.
#[derive(Default)]
pub(super) struct DebugOffsets(FxHashMap<(OpId, Text), Vec<i64>>);

impl DebugOffsets {
    /// Reads the offsets for the modules that hold `functions`. Optimised modules are skipped, since an optimiser may
    /// let variables share bytes.
    pub(super) fn new(functions: &[FunctionInfo<'_>]) -> Self {
        let is_unoptimised = |op: Op<'_>| target_of(op).is_some_and(|target| target.has(TargetOption::Debug));
        let functions = functions.iter().map(|info| *info.function).filter(|&function| is_unoptimised(function));
        let modules: FxHashSet<Op<'_>> = functions.filter_map(Op::parent).collect();
        let mut offsets = Self::default();
        for module in modules {
            for section in module.children().filter_map(Op::cast::<Section>) {
                if section.title().as_bytes() == b".debug_info" {
                    offsets.add_section(module.id(), section);
                }
            }
        }
        offsets
    }

    /// Finds the DWARF expressions `frame + offset` by their bytes, without parsing the rest of the section.
    fn add_section(&mut self, module: OpId, section: Section<'_>) {
        let mut entries = section.data().iter();
        while let Some(entry) = entries.next() {
            if let SectionEntry::Data(_, Constant::Name(name, 0)) = entry
                && name.as_bytes().starts_with(STACK_FRAME)
            {
                self.0.entry((module, name.clone())).or_default().extend(added_offset(entries.clone()));
            }
        }
    }
}

/// The operand of `DW_OP_plus_uconst`, if `entries` start with that operation. It is encoded as unsigned LEB128.
fn added_offset<'e>(entries: impl Iterator<Item = &'e SectionEntry>) -> Option<i64> {
    const PLUS_UCONST: i64 = 0x23;
    let mut bytes = entries.map_while(|entry| match entry {
        SectionEntry::Data(Scalar::B8, Constant::Integer(byte)) => Some(*byte),
        _ => None,
    });
    bytes.next().filter(|&operation| operation == PLUS_UCONST)?;
    let mut offset = 0;
    for (byte, shift) in bytes.zip((0..i64::BITS - 7).step_by(7)) {
        offset |= (byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(offset);
        }
    }
    None
}

/// The layout of `handle`, if it is a stack frame of a function in `module`.
///
/// The frame's base may only be copied, have a constant added, or be accessed at a constant offset. After any other
/// use, a pointer might cross from one object into another, so the result is `None` and the frame stays one object.
pub(super) fn layout(handle: Value<'_>, module: OpId, debug: &DebugOffsets) -> Option<Layout> {
    let declaration =
        declaration_of(handle).filter(|declaration| declaration.name().as_bytes().starts_with(STACK_FRAME))?;
    let size = i64::try_from(declaration.byte_size()?).ok()?;
    let mut layout = Layout::default();
    let mut pending = vec![handle];
    while let Some(base) = pending.pop() {
        if !layout.bases.insert(base.id()) {
            continue;
        }
        for used in base.uses() {
            let op = used.op().cast::<Instruction>()?;
            match (op.opcode().name(), op.arguments().as_slice()) {
                _ if used.position() != 0 => return None,
                ("add", [Argument::Write, Argument::Read, Argument::Integer(offset)]) => layout.starts.push(*offset),
                ("mov" | "cvta" | "cvt", [Argument::Write, Argument::Read]) => pending.push(op.result(0)),
                _ if Access::of(op).is_some_and(|access| access.offset.is_some()) => {}
                _ => return None,
            }
        }
    }
    layout.starts.extend(debug.0.get(&(module, declaration.name().clone())).into_iter().flatten());
    layout.starts.retain(|start| (1..size).contains(start));
    layout.starts.sort_unstable();
    layout.starts.dedup();
    Some(layout)
}

/// The two values whose sum is the base of `access`.
pub(super) fn summands<'a>(access: &Access<'a>) -> Option<[Value<'a>; 2]> {
    let sum =
        copy_source(access.base?).value()?.defined_by::<Instruction>().filter(|op| op.opcode().name() == "add")?;
    let [Term::Value(first), Term::Value(second)] = plain_operands(sum)?[..] else { return None };
    Some([first, second])
}

/// Finds the pairs of a load and a store of the form `to[index] = from[index]`, and maps each op to its partner.
///
/// A large struct is copied by such a loop. Treated as an ordinary load and store, it would mix all fields together.
pub(super) fn copies(function: &FunctionInfo<'_>) -> FxHashMap<OpId, OpId> {
    let mut pairs = FxHashMap::default();
    for store in function.ops().filter_map(Op::cast::<Instruction>) {
        if let Some(load) = copied_load(store) {
            pairs.insert(store.id(), load.id());
            pairs.insert(load.id(), store.id());
        }
    }
    pairs
}

/// The load that `store` copies from: one in the same block, with the same index, whose result has no other use.
fn copied_load(store: Instruction<'_>) -> Option<Instruction<'_>> {
    let to = Access::of(store).filter(|access| access.is_store && store.guard().is_none())?;
    let [Some(value)] = to.elements[..] else { return None };
    let load =
        value.defined_by::<Instruction>().filter(|load| load.guard().is_none() && value.uses().nth(1).is_none())?;
    let from = Access::of(load).filter(|from| from.elements.len() == 1 && from.element_size == to.element_size)?;
    (from.block == to.block && summands(&from)?[1] == summands(&to)?[1]).then_some(load)
}
