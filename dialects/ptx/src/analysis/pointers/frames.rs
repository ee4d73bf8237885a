//! What can be told of a function's memory from the shape of its code: the objects on its stack, and loops that copy.

use isogloss_ir::{Op, OpId, Text, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::access::Access;
use crate::analysis::numbers::{Numbers, Term, original, plain_operands};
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
    /// Those of the unoptimised modules that hold `functions`. An optimiser may put variables on top of each other.
    pub(super) fn new(functions: &[Numbers<'_>]) -> Self {
        let is_unoptimised = |op: Op<'_>| target_of(op).is_some_and(|target| target.has(TargetOption::Debug));
        let functions = functions.iter().map(|it| *it.function).filter(|&function| is_unoptimised(function));
        let modules: FxHashSet<Op<'_>> = functions.filter_map(Op::parent).collect();
        let mut offsets = Self::default();
        for module in modules {
            for section in
                module.children().filter_map(Op::cast::<Section>).filter(|it| it.title().as_bytes() == b".debug_info")
            {
                let mut entries = section.data().iter();
                while let Some(entry) = entries.next() {
                    if let SectionEntry::Data(_, Constant::Name(name, 0)) = entry
                        && name.as_bytes().starts_with(STACK_FRAME)
                    {
                        offsets.0.entry((module.id(), name.clone())).or_default().extend(added_offset(entries.clone()));
                    }
                }
            }
        }
        offsets
    }
}

/// The operand of `DW_OP_plus_uconst`, if `entries` start with that. It has seven bits in each byte, the lowest first.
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

/// The layout of the stack frame `handle` in `module`.
///
/// A compiler adds an object's offset to the frame, and then indexes from there. `None` if anything else is done. An
/// object whose address is never needed shows only in the debug information.
pub(super) fn layout(handle: Value<'_>, module: OpId, debug: &DebugOffsets) -> Option<Layout> {
    let declaration = declaration_of(handle).filter(|it| it.name().as_bytes().starts_with(STACK_FRAME))?;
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
    let sum = original(access.base?).value()?.defined_by::<Instruction>().filter(|it| it.opcode().name() == "add")?;
    let [Term::Value(first), Term::Value(second)] = plain_operands(sum)?[..] else { return None };
    Some([first, second])
}

/// The loads and stores of the form `to[index] = from[index]`, each with the other. A large struct is copied by a loop of
/// those, which keeps its fields apart.
pub(super) fn copies(function: &Numbers<'_>) -> FxHashMap<OpId, OpId> {
    let mut pairs = FxHashMap::default();
    for store in function.ops().filter_map(Op::cast::<Instruction>) {
        if let Some(load) = copied_load(store) {
            pairs.insert(store.id(), load.id());
            pairs.insert(load.id(), store.id());
        }
    }
    pairs
}

fn copied_load(store: Instruction<'_>) -> Option<Instruction<'_>> {
    let to = Access::of(store).filter(|access| access.is_store && store.guard().is_none())?;
    let [Some(value)] = to.elements[..] else { return None };
    let load = value.defined_by::<Instruction>().filter(|it| it.guard().is_none() && value.uses().nth(1).is_none())?;
    let from = Access::of(load).filter(|from| from.elements.len() == 1 && from.element_size == to.element_size)?;
    (from.block == to.block && summands(&from)?[1] == summands(&to)?[1]).then_some(load)
}
