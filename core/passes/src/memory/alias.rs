//! Alias analysis: whether two accesses can touch the same bytes.
//!
//! A pointer is traced back through [`DerivedPointer`](super::DerivedPointer) ops to its *object*: an allocation, a
//! global, a parameter, or a pointer of which nothing is known. Different objects often cannot overlap. Two places at
//! constant offsets from one pointer are compared as ranges. An allocation is *private* if its address is only ever
//! accessed, never stored or passed on: no other pointer and no call can reach it. What is still open is put to the
//! dialect, through [`is_disjoint_from`](super::MemoryAccess::is_disjoint_from).
//!
//! Each pointer is traced once and the uses of each allocation are searched once, so a query takes constant time on
//! average.

use isogloss_ir::interfaces::{CallableOp, EffectKind, MemoryEffectsOp};
use isogloss_ir::traits::{IsolatedFromAbove, NoEffects, Pure, RecursiveEffects};
use isogloss_ir::{Attribute, Definition, Ir, Op, OpId, Region, Type, Value, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::environment::GlobalIndex;
use super::{
    Access, Address, DebugUseOp, DerivedPointerOp, Environment, GlobalAddressOp, MemoryAccessOp, Passing,
    PointerParametersOp, StackSlotOp,
};

/// How two [`Place`]s relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alias {
    /// They have no byte in common.
    No,
    /// They may have some.
    May,
    /// They are the same bytes.
    Must,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ObjectKind {
    StackSlot,
    /// Memory that an op of the function allocates, and that may outlast the call.
    Allocation,
    /// A parameter that is [exclusive](Passing::Exclusive) or [copied](Passing::Copied).
    ExclusiveParameter,
    Parameter,
    Global(GlobalIndex),
    Unknown,
}

/// What a pointer points into.
#[derive(Clone, Copy, Debug)]
struct Object {
    /// The pointer that all others into it are derived from.
    root: ValueId,
    kind: ObjectKind,
    /// Whether a pointer that is not derived from `root` may be based on it.
    escapes: bool,
}

impl Object {
    fn is_disjoint_from(self, other: Self) -> bool {
        use ObjectKind::{Allocation, ExclusiveParameter, Global, Parameter, StackSlot, Unknown};
        if self.root == other.root {
            return false;
        }
        match (self.kind, other.kind) {
            _ if !self.escapes || !other.escapes => true,
            (Unknown, _) | (_, Unknown) => false,
            (StackSlot | Allocation | ExclusiveParameter, _) | (_, StackSlot | Allocation | ExclusiveParameter) => true,
            (Global(first), Global(second)) => first != second,
            (Parameter, _) | (_, Parameter) => false,
        }
    }
}

/// A pointer as a constant offset from the first pointer behind it that is not one.
#[derive(Clone, Copy, Debug)]
struct Origin {
    base: ValueId,
    offset: i64,
    object: Object,
}

/// Where a place starts. Two places with one start have one address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Start {
    base: ValueId,
    indices: SmallVec<[ValueId; 1]>,
    map: Option<Attribute>,
    offset: i64,
}

/// Some bytes of memory. It holds ids, so it does not borrow the IR.
#[derive(Clone, Debug)]
pub struct Place {
    object: Object,
    /// `None` if it may be anywhere in the object.
    start: Option<Start>,
    size: Option<u64>,
    /// The type that it is loaded or stored as.
    ty: Option<Type>,
    /// The plain access that touches it.
    access: Option<OpId>,
}

impl Place {
    /// Whether only accesses through pointers that the analysis can trace reach it. Calls and other ops that touch
    /// "any memory" then do not.
    pub fn is_private(&self) -> bool {
        !self.object.escapes && matches!(self.object.kind, ObjectKind::StackSlot | ObjectKind::Allocation)
    }

    /// Whether it is in a [`StackSlot`](super::StackSlot).
    pub fn is_on_stack(&self) -> bool {
        self.object.kind == ObjectKind::StackSlot
    }

    /// How it relates to `other`. Both must be of `ir`.
    ///
    /// The answer holds as long as no value that both addresses are computed from is defined anew between the two
    /// accesses, as it may be in the next turn of a loop.
    pub fn alias(&self, other: &Self, ir: &Ir) -> Alias {
        if self.object.is_disjoint_from(other.object) {
            return Alias::No;
        }
        let Some(distance) = self.distance_to(other) else {
            return if self.is_declared_disjoint(other, ir) { Alias::No } else { Alias::May };
        };
        let first = if distance < 0 { other } else { self };
        if distance == 0 && self.has_extent_of(other) {
            Alias::Must
        } else if first.size.is_some_and(|size| u128::from(size) <= distance.unsigned_abs()) {
            Alias::No
        } else {
            Alias::May
        }
    }

    /// Whether each byte of `other` is sure to be in it.
    pub fn contains(&self, other: &Self) -> bool {
        match (self.distance_to(other), self.size, other.size) {
            (Some(0), ..) if self.has_extent_of(other) => true,
            (Some(distance @ 0..), Some(size), Some(inner)) => distance + i128::from(inner) <= i128::from(size),
            _ => false,
        }
    }

    fn has_extent_of(&self, other: &Self) -> bool {
        (self.size.is_some() && self.size == other.size) || (self.ty.is_some() && self.ty == other.ty)
    }

    /// How many bytes after its start `other` starts, if that is a constant.
    fn distance_to(&self, other: &Self) -> Option<i128> {
        let (from, to) = (self.start.as_ref()?, other.start.as_ref()?);
        let is_comparable = from.base == to.base && from.indices == to.indices && from.map == to.map;
        is_comparable.then(|| i128::from(to.offset) - i128::from(from.offset))
    }

    fn is_declared_disjoint(&self, other: &Self, ir: &Ir) -> bool {
        let access = |place: &Self| ir.try_op(place.access?)?.cast::<MemoryAccessOp>();
        access(self).zip(access(other)).is_some_and(|(first, second)| first.is_disjoint_from(*second))
    }

    /// The same bytes, without what the dialect promises of the access that touches them.
    pub(crate) fn without_access(self) -> Self {
        Self { access: None, ..self }
    }

    pub(crate) fn start(&self) -> Option<&Start> {
        self.start.as_ref()
    }

    pub(crate) fn is_in_object_of(&self, other: &Self) -> bool {
        self.object.root == other.object.root
    }

    /// How far into its object it starts, if that is a constant.
    pub(crate) fn offset_in_object(&self) -> Option<i64> {
        let start = self.start.as_ref()?;
        (start.base == self.object.root && start.indices.is_empty()).then_some(start.offset)
    }

    pub(crate) fn global(&self) -> Option<GlobalIndex> {
        if let ObjectKind::Global(global) = self.object.kind { Some(global) } else { None }
    }
}

/// What a [`Touch`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TouchKind {
    /// It may read the place.
    Read,
    /// It may change the place, or free it.
    Write,
    /// It is a plain access that writes all of the place, if that has a known extent.
    Overwrite,
    /// It makes the whole stack slot undefined.
    Expire,
}

/// One thing that an op does to memory.
#[derive(Clone, Debug)]
pub struct Touch {
    kind: TouchKind,
    place: Option<Place>,
}

impl Touch {
    /// What it does.
    pub fn kind(&self) -> TouchKind {
        self.kind
    }

    /// Where; `None` for any memory that is not [private](Place::is_private).
    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    /// Whether it may concern a byte of `place`. See [`Place::alias`].
    pub fn may_reach(&self, place: &Place, ir: &Ir) -> bool {
        match &self.place {
            Some(own) => own.alias(place, ir) != Alias::No,
            None => !place.is_private(),
        }
    }
}

/// Finds the [`Place`]s that pointers and ops stand for, within one function.
///
/// It keeps ids, so ops may be moved or erased between queries. Make a new one once a pointer has gained a use.
#[derive(Debug)]
pub struct AliasAnalysis<'e> {
    environment: &'e Environment,
    origins: FxHashMap<ValueId, Origin>,
}

impl<'e> AliasAnalysis<'e> {
    /// An analysis that knows nothing yet.
    pub fn new(environment: &'e Environment) -> Self {
        Self { environment, origins: FxHashMap::default() }
    }

    /// All that `pointer` may reach: any part of the object that it points into.
    pub fn reach_of(&mut self, pointer: Value<'_>) -> Place {
        Place { object: self.origin(pointer).object, start: None, size: None, ty: None, access: None }
    }

    /// The `size` bytes that `pointer` points to; for `None`, any number of bytes from there on.
    pub fn bytes_at(&mut self, pointer: Value<'_>, size: Option<u64>) -> Place {
        Place { size, ..self.place_at(&Address::new(pointer)) }
    }

    /// Shows `visit` what `op` does to memory, reads first. If it has [`RecursiveEffects`], that leaves out the ops in
    /// its regions.
    pub fn visit_touches(&mut self, op: Op<'_>, mut visit: impl FnMut(Touch)) {
        if op.has_trait::<Pure>() || op.has_trait::<NoEffects>() {
            return;
        }
        let mut visit = |kind, place| visit(Touch { kind, place });
        if let Some(access) = op.cast::<MemoryAccessOp>().and_then(|op| op.access(self.environment)) {
            self.visit_access(op, &access, |kind, place| visit(kind, Some(Place { access: Some(op.id()), ..place })));
        } else if op.is::<DebugUseOp>() {
            // It declares effects only so as not to be erased.
        } else if let Some(listed) = op.cast::<MemoryEffectsOp>() {
            let mut writes: SmallVec<[Option<Value<'_>>; 2]> = SmallVec::new();
            listed.visit_effects(&mut |effect| match effect.kind() {
                EffectKind::Allocate => {}
                EffectKind::Read => visit(TouchKind::Read, effect.target().map(|target| self.reach_of(target))),
                _ => writes.push(effect.target()),
            });
            for target in writes {
                visit(TouchKind::Write, target.map(|target| self.reach_of(target)));
            }
        } else if !op.has_trait::<RecursiveEffects>() {
            visit(TouchKind::Read, None);
            visit(TouchKind::Write, None);
        }
    }

    fn visit_access(&mut self, op: Op<'_>, access: &Access<'_>, mut visit: impl FnMut(TouchKind, Place)) {
        match *access {
            Access::Load(ref address) => visit(TouchKind::Read, self.value_at(address, op.result(0).ty())),
            Access::Store(ref address, value) => visit(TouchKind::Overwrite, self.value_at(address, value.ty())),
            Access::Copy { target, source, size } => {
                visit(TouchKind::Read, self.bytes_at(source, size));
                visit(TouchKind::Overwrite, self.bytes_at(target, size));
            }
            Access::Fill { target, size, .. } => visit(TouchKind::Overwrite, self.bytes_at(target, size)),
            Access::Lifetime(pointer) => {
                let is_whole_slot = pointer.defined_by::<StackSlotOp>().is_some();
                visit(if is_whole_slot { TouchKind::Expire } else { TouchKind::Write }, self.reach_of(pointer));
            }
        }
    }

    /// The place of a value of type `ty` at `address`.
    pub(crate) fn value_at(&mut self, address: &Address<'_>, ty: Type) -> Place {
        Place { size: self.environment.size_of(ty), ty: Some(ty), ..self.place_at(address) }
    }

    fn place_at(&mut self, address: &Address<'_>) -> Place {
        let origin = self.origin(address.pointer);
        let start = match &address.indices {
            // What the indices mean may depend on the very pointer, so that is not traced back.
            Some(indices) if !indices.is_empty() => Some(Start {
                base: address.pointer.id(),
                indices: indices.clone().map(Value::id).collect(),
                map: address.map.cloned(),
                offset: 0,
            }),
            Some(_) => None,
            None => {
                let offset = origin.offset.checked_add(address.offset);
                offset.map(|offset| Start { base: origin.base, indices: SmallVec::new(), map: None, offset })
            }
        };
        Place { object: origin.object, start, size: None, ty: None, access: None }
    }

    fn origin(&mut self, pointer: Value<'_>) -> Origin {
        let mut steps: SmallVec<[DerivedPointerOp<'_>; 4]> = SmallVec::new();
        let mut current = pointer;
        let mut origin = loop {
            if let Some(&known) = self.origins.get(&current.id()) {
                break known;
            }
            let Some(step) = current.defined_by::<DerivedPointerOp>() else {
                let origin = Origin { base: current.id(), offset: 0, object: self.object(current) };
                self.origins.insert(current.id(), origin);
                break origin;
            };
            // In a block that cannot be reached, a pointer may be derived from itself. This entry ends such a cycle.
            let object = Object { root: current.id(), kind: ObjectKind::Unknown, escapes: true };
            self.origins.insert(current.id(), Origin { base: current.id(), offset: 0, object });
            steps.push(step);
            current = step.base_pointer();
        };
        for step in steps.into_iter().rev() {
            let derived = step.result(0).id();
            origin = match step.constant_offset(self.environment).and_then(|step| origin.offset.checked_add(step)) {
                Some(offset) => Origin { offset, ..origin },
                None => Origin { base: derived, offset: 0, ..origin },
            };
            self.origins.insert(derived, origin);
        }
        origin
    }

    fn object(&self, root: Value<'_>) -> Object {
        let kind = match root.definition() {
            Definition::Result(op, _) if op.is::<StackSlotOp>() => ObjectKind::StackSlot,
            Definition::Result(op, _) if allocates(op, root) => ObjectKind::Allocation,
            Definition::Result(op, _) => {
                let global = op.cast::<GlobalAddressOp>().and_then(|op| self.environment.global(op.addressed_symbol()));
                global.map_or(ObjectKind::Unknown, ObjectKind::Global)
            }
            Definition::Argument(block, position) if block.is_entry() => match block.parent() {
                // The parameter of a closure may point to a slot of the function around it.
                Some(function) if function.is::<CallableOp>() && function.has_trait::<IsolatedFromAbove>() => {
                    match function.cast::<PointerParametersOp>().map(|function| function.passing(position)) {
                        Some(Passing::Exclusive | Passing::Copied) => ObjectKind::ExclusiveParameter,
                        _ => ObjectKind::Parameter,
                    }
                }
                _ => ObjectKind::Unknown,
            },
            _ => ObjectKind::Unknown,
        };
        let is_fresh = matches!(kind, ObjectKind::StackSlot | ObjectKind::Allocation | ObjectKind::ExclusiveParameter);
        Object { root: root.id(), kind, escapes: !is_fresh || self.escapes(root) }
    }

    fn escapes(&self, root: Value<'_>) -> bool {
        let home = root.block().and_then(|block| block.region());
        let mut pending = vec![root];
        while let Some(pointer) = pending.pop() {
            for user in pointer.users() {
                if let Some(derived) = user.cast::<DerivedPointerOp>().filter(|op| op.base_pointer() == pointer) {
                    pending.push(derived.result(0));
                    continue;
                }
                let is_accessed_in_place = self.only_accesses(user, pointer) && runs_in_place(user, home);
                if !is_accessed_in_place && !user.is::<DebugUseOp>() {
                    return true;
                }
            }
        }
        false
    }

    /// Whether `user` is a plain access that takes `pointer` as an address, and not as data.
    fn only_accesses<'a>(&self, user: Op<'a>, pointer: Value<'a>) -> bool {
        match user.cast::<MemoryAccessOp>().and_then(|user| user.access(self.environment)) {
            Some(Access::Store(_, value)) => value != pointer,
            Some(_) => true,
            None => false,
        }
    }
}

fn allocates<'a>(op: Op<'a>, result: Value<'a>) -> bool {
    let mut allocates = false;
    if let Some(listed) = op.cast::<MemoryEffectsOp>() {
        listed.visit_effects(&mut |effect| {
            allocates |= effect.kind() == EffectKind::Allocate && effect.target() == Some(result);
        });
    }
    allocates
}

/// Whether each op between `op` and the region `home` runs its regions right away, and does not keep them for later as
/// a closure does.
fn runs_in_place<'a>(op: Op<'a>, home: Option<Region<'a>>) -> bool {
    let mut current = op;
    while current.parent_region() != home {
        match current.parent() {
            Some(parent) if parent.has_trait::<RecursiveEffects>() => current = parent,
            _ => return false,
        }
    }
    true
}
