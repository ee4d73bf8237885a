//! Following a pointer back through the ops that carry it. The placement and the checker share this account of the ops.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Definition, Op, Region, Value, ValueId};
use isogloss_passes::memory::{DerivedPointerOp, Environment, StackSlotOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Role;
use super::role::role_of;
use super::shapes::Shapes;
use crate::ops;
use crate::types::Space;

/// How many values are looked at to tell whether an untracked pointer is a constant.
const CONSTANT_SEARCH_LIMIT: usize = 32;

/// One collected pointer in a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pointer<'a> {
    pub(super) value: Value<'a>,
    /// Its position among the [leaves](Shapes::leaves) of the value's type.
    pub(super) leaf: usize,
}

/// Where a pointer gets its object from.
pub(super) enum Source<'a> {
    /// It points into the same object as this one.
    Pointer(Pointer<'a>),
    /// It points into no object that is ever freed or moved.
    Permanent,
    /// Its definition is the first to know its object.
    Own,
}

/// An address in a frame or a stack slot.
#[derive(Clone, Copy)]
pub(super) struct LocalAddress<'a> {
    /// The result of the op that makes the memory.
    pub(super) memory: Value<'a>,
    /// The offset in that memory, if it is a constant.
    pub(super) offset: Option<i64>,
    /// The `gc.slot` that it was computed from.
    pub(super) slots: Option<ops::Slot<'a>>,
}

pub(crate) struct Flow {
    pub(crate) shapes: Shapes,
    pub(super) environment: Environment,
}

impl Flow {
    pub(super) fn new(environment: Environment) -> Self {
        Self { shapes: Shapes::default(), environment }
    }

    pub(super) fn role<'a>(&self, op: Op<'a>) -> Role<'a> {
        role_of(op, &self.environment)
    }

    pub(super) fn pointers<'a>(&self, value: Value<'a>) -> impl Iterator<Item = Pointer<'a>> + use<'a> {
        (0..self.shapes.count(value.ty())).map(move |leaf| Pointer { value, leaf })
    }

    pub(super) fn space(&self, pointer: Pointer<'_>) -> Space {
        self.shapes.leaves(pointer.value.ty())[pointer.leaf].space
    }

    /// One step back from `pointer`, which is in a result of `op`.
    pub(super) fn source<'a>(&self, pointer: Pointer<'a>, op: Op<'a>, role: &Role<'a>) -> Source<'a> {
        let at = |value, leaf| Source::Pointer(Pointer { value, leaf });
        let leaf = pointer.leaf;
        match *role {
            Role::Same => {
                let earlier = op.results().take_while(|&result| result != pointer.value);
                let position = earlier.map(|result| self.shapes.count(result.ty())).sum::<usize>() + leaf;
                match self.pointer_in_operands(op, position) {
                    Some(source) => Source::Pointer(source),
                    None => self.adopted(pointer, op.operands().next()),
                }
            }
            Role::Inside(base) => match self.shapes.count(base.ty()) {
                0 => self.adopted(pointer, Some(base)),
                count => at(base, leaf % count),
            },
            Role::Extract(ref path) => at(op.operand(0), self.shapes.range_of(op.operand(0).ty(), path).start + leaf),
            Role::Insert(ref path) => {
                let replaced = self.shapes.range_of(op.operand(0).ty(), path);
                if replaced.contains(&leaf) {
                    at(op.operand(1), leaf - replaced.start)
                } else {
                    at(op.operand(0), leaf)
                }
            }
            Role::Shuffle(ref lanes) => lanes[leaf]
                .and_then(|lane| self.pointer_in_operands(op, lane))
                .map_or(Source::Permanent, Source::Pointer),
            Role::Null | Role::Constant | Role::Undefined => Source::Permanent,
            // The memory that a loaded pointer points to belongs to the object that it was read from.
            Role::Load { address, .. } if self.space(pointer) == Space::Loaded => {
                self.pointers(address).next().map_or(Source::Own, Source::Pointer)
            }
            _ => Source::Own,
        }
    }

    /// The pointer at `position` among those in all operands of `op`.
    fn pointer_in_operands<'a>(&self, op: Op<'a>, mut position: usize) -> Option<Pointer<'a>> {
        for value in op.operands() {
            match position.checked_sub(self.shapes.count(value.ty())) {
                Some(rest) => position = rest,
                None => return Some(Pointer { value, leaf: position }),
            }
        }
        None
    }

    /// The source of a `pointer` that is made from the untracked `address`. A derived one points outside the heap, as
    /// Julia's pointers to values on the stack do.
    fn adopted<'a>(&self, pointer: Pointer<'a>, address: Option<Value<'a>>) -> Source<'a> {
        let is_constant = || address.is_some_and(|address| self.is_constant(address));
        if !self.space(pointer).names_object() || is_constant() { Source::Permanent } else { Source::Own }
    }

    /// The first pointer from which `pointer` is carried; `None` if its object is permanent.
    pub(super) fn origin<'a>(&self, mut pointer: Pointer<'a>) -> Option<Pointer<'a>> {
        while let Some(op) = pointer.value.defining_op() {
            match self.source(pointer, op, &self.role(op)) {
                Source::Pointer(source) => pointer = source,
                Source::Permanent => return None,
                Source::Own => break,
            }
        }
        Some(pointer)
    }

    /// The pointers between which the choice `op` picks for `pointer`.
    pub(super) fn alternatives<'a>(&self, pointer: Pointer<'a>, op: Op<'a>, role: &Role<'a>) -> Vec<Pointer<'a>> {
        match role {
            Role::Select => {
                vec![Pointer { value: op.operand(1), ..pointer }, Pointer { value: op.operand(2), ..pointer }]
            }
            _ => op.operands().flat_map(|operand| self.pointers(operand)).collect(),
        }
    }

    /// Whether the untracked `value` is a constant, or is read from a table of constants.
    fn is_constant(&self, value: Value<'_>) -> bool {
        let mut seen = FxHashSet::from_iter([value]);
        let mut pending = vec![value];
        // A loop that adds to a constant address may be an allocator that walks through a static heap.
        let (mut adds, mut merges) = (false, false);
        while let Some(value) = pending.pop() {
            merges |= value.defining_op().is_none();
            let inputs = match value.definition() {
                Definition::Result(op, _) => match self.role(op) {
                    Role::Null | Role::Constant | Role::Undefined => Vec::new(),
                    Role::Same => op.operands().collect(),
                    Role::Inside(_) => {
                        adds = true;
                        op.operands().collect()
                    }
                    Role::Select => vec![op.operand(1), op.operand(2)],
                    Role::Load { address, is_immutable: true } => vec![self.start_of(address)],
                    _ => return false,
                },
                _ => match passed_values(value) {
                    Some(passed) => passed,
                    None => return false,
                },
            };
            pending.extend(inputs.into_iter().filter(|&input| seen.insert(input)));
            if seen.len() > CONSTANT_SEARCH_LIMIT || (adds && merges) {
                return false;
            }
        }
        true
    }

    /// The operand that `op` computes its address from, if it only converts one or adds to it.
    pub(super) fn address_operand<'a>(&self, op: Op<'a>) -> Option<Value<'a>> {
        match self.role(op) {
            Role::Same if op.operands().len() == 1 && op.results().len() == 1 => Some(op.operand(0)),
            Role::Inside(base) => Some(base),
            _ => None,
        }
    }

    /// What such an op adds to that operand, if that is a constant.
    pub(super) fn added_offset(&self, op: Op<'_>) -> Option<i64> {
        match self.role(op) {
            Role::Same => Some(0),
            _ => op.cast::<DerivedPointerOp>()?.constant_offset(&self.environment),
        }
    }

    /// The pointer that `address` is computed from, as far as a short search finds.
    fn start_of<'a>(&self, mut address: Value<'a>) -> Value<'a> {
        for _ in 0..CONSTANT_SEARCH_LIMIT {
            match address.defining_op().and_then(|op| self.address_operand(op)) {
                Some(operand) => address = operand,
                None => break,
            }
        }
        address
    }

    /// Whether a pointer that is loaded from `address` is kept alive from outside the function. That is so
    /// for the constant memory of the module and of the caller, which would otherwise hold a dangling pointer.
    pub(super) fn is_rooted_memory(&self, address: Value<'_>, is_immutable: bool) -> bool {
        if !is_immutable && self.shapes.count(address.ty()) > 0 {
            return false;
        }
        let start = self.start_of(address);
        match start.definition() {
            Definition::Argument(block, position) if block.is_entry() => {
                is_immutable || block.parent().is_some_and(|function| is_frozen_parameter(function, position))
            }
            _ => is_immutable && self.is_constant(start),
        }
    }

    /// Where `address` points, if that is into a frame or a stack slot.
    pub(super) fn local_address<'a>(&self, mut address: Value<'a>) -> Option<LocalAddress<'a>> {
        let mut offset = Some(0i64);
        let mut slots = None;
        loop {
            let op = address.defining_op()?;
            if op.is::<StackSlotOp>() || op.is::<ops::Frame>() {
                return Some(LocalAddress { memory: address, offset, slots });
            }
            address = self.address_operand(op)?;
            offset = offset.and_then(|offset| offset.checked_add(self.added_offset(op)?));
            slots = slots.or(op.cast());
        }
    }
}

/// Whether nothing writes to what the parameter at `position` points to while `function` runs.
fn is_frozen_parameter(_function: Op<'_>, _position: usize) -> bool {
    #[cfg(feature = "llvm")]
    return crate::passes::llvm::is_frozen_parameter(_function, _position);
    #[cfg(not(feature = "llvm"))]
    false
}

/// What a call does with an address that it is given.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "llvm"), expect(dead_code, reason = "only the calls of `llvm` make promises"))]
pub(crate) enum Borrow {
    Reads,
    Writes,
    /// It may keep the address, so that any later op may write there.
    Keeps,
}

pub(super) fn borrow_by<'a>(_op: Op<'a>, _address: Value<'a>) -> Borrow {
    #[cfg(feature = "llvm")]
    return crate::passes::llvm::borrow_by(_op, _address);
    #[cfg(not(feature = "llvm"))]
    Borrow::Keeps
}

/// The value that the branch `op` passes to the argument at `position` of its successor at `successor`; `None` if it makes
/// that argument itself, or is no [`BranchOp`].
pub(super) fn passed_value(op: Op<'_>, successor: usize, position: usize) -> Option<Value<'_>> {
    let branch = op.cast::<BranchOp>()?;
    branch.forwarded(successor).get(position.checked_sub(branch.produced(successor))?)
}

/// What each edge passes to `argument`; `None` unless it is the argument of a block that gets all its values that way.
pub(super) fn passed_values(argument: Value<'_>) -> Option<Vec<Value<'_>>> {
    match argument.definition() {
        Definition::Argument(block, position) if !block.is_entry() => {
            block.incoming().map(|edge| passed_value(edge.op(), edge.position(), position)).collect()
        }
        _ => None,
    }
}

/// For each value that a branch of `region` passes on, the block arguments that get it. Numbers are left out.
pub(super) fn receivers_in(region: Region<'_>) -> FxHashMap<ValueId, Vec<Value<'_>>> {
    let mut receivers: FxHashMap<ValueId, Vec<Value<'_>>> = FxHashMap::default();
    for branch in region.blocks().filter_map(|block| block.last_op()?.cast::<BranchOp>()) {
        for (successor, (block, passed)) in branch.edges().enumerate() {
            for (value, argument) in passed.zip(block.arguments().skip(branch.produced(successor))) {
                if value.ty().bit_width().is_none() {
                    receivers.entry(value.id()).or_default().push(argument);
                }
            }
        }
    }
    receivers
}
