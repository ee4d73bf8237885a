//! What the placement of roots needs to know of the types and ops of `llvm`, and of the conventions of Julia's IR.

use isogloss_ir::define::Enumeration;
use isogloss_ir::interfaces::CallOp;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, attributes_at};
use isogloss_ir::{Attribute, Dictionary, Ir, Op, OpId, PayloadInterface, Registry, Type, Value, attributes::Array};
use isogloss_llvm::attributes::{MemoryEffects, ModRef, TbaaTag, TbaaType, has_attribute, memory_effects_of};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{ArrayType, PointerType, StructType, pointer};

use super::LOWERING;
use super::intrinsics::{Intrinsic, callee_name};
use crate::roots::Role;
use crate::roots::flow::Borrow;
use crate::types::{Aggregate, CollectedPointer, Space};

/// The functions of Julia's runtime and of C that never run the collector, although their attributes do not say so.
const LEAF_FUNCTIONS: [&str; 8] = [
    "jl_egal__unboxed",
    "jl_lock_field",
    "jl_lock_value",
    "jl_pop_handler_noexcept",
    "jl_unlock_field",
    "jl_unlock_value",
    "julia.typeof",
    "memcmp",
];

/// The functions that give the address of the head of the list of frames. The second first attaches a foreign thread.
pub(super) const FRAME_LIST_GETTERS: [&str; 2] = ["julia.get_pgcstack", "julia.get_pgcstack_or_new"];

/// The types by which Julia marks the accesses to memory that does not change.
const IMMUTABLE_MEMORY: [&str; 6] =
    ["jtbaa_const", "jtbaa_datatype", "jtbaa_immut", "jtbaa_memorylen", "jtbaa_memoryown", "jtbaa_memoryptr"];

pub(super) fn register_types(registry: &mut Registry) {
    registry.attach_to_payload(PayloadInterface::new::<PointerType, dyn CollectedPointer>(|pointer| pointer));
    registry.attach_to_payload(PayloadInterface::new::<StructType, dyn Aggregate>(|structure| structure));
    registry.attach_to_payload(PayloadInterface::new::<ArrayType, dyn Aggregate>(|array| array));
}

impl CollectedPointer for PointerType {
    fn pointer_space(&self) -> Option<Space> {
        Space::from_bits(self.address_space().into())
    }

    fn in_space(&self, space: Space) -> Type {
        pointer(space.bits() as u32)
    }
}

impl Aggregate for StructType {
    fn member_count(&self) -> Option<u64> {
        (!self.is_opaque()).then(|| self.fields().len() as u64)
    }

    fn member(&self, position: u64) -> Type {
        self.field(position as usize).expect("the position is less than the count")
    }
}

impl Aggregate for ArrayType {
    fn member_count(&self) -> Option<u64> {
        Some(self.length())
    }

    fn member(&self, _: u64) -> Type {
        self.element()
    }
}

/// The role of an op of `llvm`; `None` if the interfaces of the core tell it.
pub(crate) fn role_of(op: Op<'_>) -> Option<Role<'_>> {
    let path = |positions: &isogloss_ir::attributes::DenseArray| positions.integers().map(|it| it as u64).collect();
    Some(if let Some(load) = op.cast::<llvm::Load>() {
        Role::Load { address: load.address(), is_immutable: reads_immutable(op) }
    } else if let Some(store) = op.cast::<llvm::Store>() {
        Role::Store { address: store.address(), value: store.value() }
    } else if op.is::<llvm::AddrSpaceCast>()
        || op.is::<llvm::Bitcast>()
        || op.is::<llvm::Freeze>()
        || op.is::<llvm::IntToPtr>()
    {
        Role::Same
    } else if let Some(extract) = op.cast::<llvm::ExtractValue>() {
        Role::Extract(path(extract.position()))
    } else if let Some(insert) = op.cast::<llvm::InsertValue>() {
        Role::Insert(path(insert.position()))
    } else if let Some(extract) = op.cast::<llvm::ExtractElement>() {
        lane(extract.vector(), extract.position()).map_or(Role::PickLanes, |lane| Role::Extract(vec![lane]))
    } else if let Some(insert) = op.cast::<llvm::InsertElement>() {
        lane(insert.vector(), insert.position()).map_or(Role::PickLanes, |lane| Role::Insert(vec![lane]))
    } else if let Some(shuffle) = op.cast::<llvm::ShuffleVector>() {
        Role::Shuffle(shuffle.mask().integers().map(|lane| lane.try_into().ok()).collect())
    } else if op.is::<llvm::Select>() {
        Role::Select
    } else if op.is::<llvm::Zero>() {
        Role::Null
    } else if op.is::<llvm::Undef>() || op.is::<llvm::Poison>() {
        Role::Undefined
    } else if op.is::<llvm::Phi>() {
        Role::Ignored
    } else {
        return role_of_call(op);
    })
}

/// The lane of `vector` that `position` names, if that is a constant and in range.
fn lane(vector: Value<'_>, position: Value<'_>) -> Option<u64> {
    let bits = llvm::integer_bits(&llvm::constant_of(position)?, position.ty().integer_width()?)?;
    bits.to_u64().filter(|&lane| crate::types::member_type(vector.ty(), lane).is_some())
}

/// The role of a call of one of Julia's intrinsics that has not been raised, or for which there is no op.
fn role_of_call(op: Op<'_>) -> Option<Role<'_>> {
    let name = callee_name(op)?;
    match Intrinsic::called_by(op) {
        Some(Intrinsic::PreserveBegin) => Some(Role::PreserveBegin),
        Some(Intrinsic::PreserveEnd) => Some(Role::PreserveEnd),
        Some(Intrinsic::Address) => Some(Role::Expose),
        Some(Intrinsic::Loaded) => Some(Role::Inside(op.operand(0))),
        _ if name == "julia.typeof" => Some(Role::KeptByRuntime),
        _ => FRAME_LIST_GETTERS.contains(&name).then_some(Role::EnterRuntime),
    }
}

/// The property `name` of an op of `llvm`, or of the one that a `gc` op was raised from.
pub(super) fn llvm_property<'a>(op: Op<'a>, name: &str) -> Option<&'a Attribute> {
    op.attribute(name).or_else(|| op.attribute(LOWERING)?.get::<Dictionary>()?.get(name))
}

/// Removes that property.
pub(super) fn remove_llvm_property(ir: &mut Ir, op: OpId, name: &str) {
    let kept = ir.op(op).attribute(LOWERING).and_then(Attribute::get::<Dictionary>);
    if let Some(mut kept) = kept.filter(|kept| kept.get(name).is_some()).cloned() {
        kept.remove(name);
        ir.set_attribute(op, LOWERING, Attribute::new(kept));
    } else if ir.op(op).attribute(name).is_some() {
        ir.remove_attribute(op, name);
    }
}

/// Whether the metadata of `load` says that what it reads does not change.
pub(crate) fn reads_immutable(load: Op<'_>) -> bool {
    let tags = llvm_property(load, "tbaa").and_then(Attribute::get::<Array>).into_iter().flat_map(Array::iter);
    let is_immutable = |tag: &TbaaTag| {
        let mut types = std::iter::successors(Some((**tag.access_type()).clone()), parent_type);
        tag.constant() || types.any(|ty| IMMUTABLE_MEMORY.iter().any(|name| ty.id() == *name))
    };
    llvm_property(load, "invariant").is_some() || tags.filter_map(Attribute::get::<TbaaTag>).any(is_immutable)
}

fn parent_type(ty: &TbaaType) -> Option<TbaaType> {
    ty.members().0.first()?.ty().get::<TbaaType>().cloned()
}

fn has_parameter_attribute(op: Op<'_>, position: usize, name: &str) -> bool {
    attributes_at(op, ARGUMENT_ATTRIBUTES, position).is_some_and(|attributes| attributes.get(name).is_some())
}

/// Whether the function only reads through its parameter at `position`. Julia passes the arguments of a boxed call and the
/// roots of an unboxed value in such an array, which the caller keeps alive and unchanged.
pub(crate) fn is_frozen_parameter(function: Op<'_>, position: usize) -> bool {
    let has = |name| has_parameter_attribute(function, position, name);
    has("llvm.readonly") && (has("llvm.noalias") || has("llvm.nocapture"))
}

/// Whether the call `op` only reads through its argument `address`, or writes its result there just before it returns.
/// Julia passes a value that the callee must not change by a derived pointer.
pub(crate) fn is_passed_safely(op: Op<'_>, address: Value<'_>) -> bool {
    let Some(call) = op.cast::<CallOp>().filter(|_| op.next().is_some()) else { return false };
    let is_safe =
        |position| ["llvm.readonly", "llvm.sret"].iter().any(|name| has_parameter_attribute(op, position, name));
    let mut positions = call.call_arguments().enumerate().filter(|(_, argument)| argument.id() == address.id());
    op.is::<llvm::Call>()
        && (Space::of_any(address.ty()) == Some(Space::Derived) || positions.all(|(at, _)| is_safe(at)))
}

/// What the attributes of the call `op` promise about its argument `address`.
pub(crate) fn borrow_by<'a>(op: Op<'a>, address: Value<'a>) -> Borrow {
    let Some(call) = op.cast::<CallOp>().filter(|_| op.is::<llvm::Call>()) else { return Borrow::Keeps };
    let positions = || call.call_arguments().enumerate().filter(|&(_, it)| it == address).map(|(position, _)| position);
    let all_have = |name| positions().all(|position| has_parameter_attribute(op, position, name));
    if positions().next().is_none() || !all_have("llvm.nocapture") {
        Borrow::Keeps
    } else if all_have("llvm.readonly") {
        Borrow::Reads
    } else {
        Borrow::Writes
    }
}

pub(crate) fn returns_twice<'a>(call: Op<'a>, callee: Option<Op<'a>>) -> bool {
    has_attribute(call, "returns_twice") || callee.is_some_and(|callee| has_attribute(callee, "returns_twice"))
}

/// Whether LLVM's attributes or Julia's conventions say that `call` never runs the collector.
pub(crate) fn is_leaf_call<'a>(call: CallOp<'a>, callee: Option<Op<'a>>) -> bool {
    if let Some(intrinsic) = Intrinsic::called_by(*call) {
        return !matches!(intrinsic, Intrinsic::Alloc | Intrinsic::Safepoint);
    }
    // Inside Julia, the names of its runtime have the prefix `ijl_`.
    let name = callee_name(*call).map(|name| if name.starts_with("ijl_") { &name[1..] } else { name });
    let is_listed =
        |name: &str| name.starts_with("llvm.") || LEAF_FUNCTIONS.contains(&name) || FRAME_LIST_GETTERS.contains(&name);
    let says_so = |op: Op<'_>| {
        has_attribute(op, "gc-leaf-function") || memory_effects_of(op).is_some_and(|it| cannot_collect(&it))
    };
    name.is_some_and(is_listed) || says_so(*call) || callee.is_some_and(says_so)
}

/// A collection writes to the collector's own state, which no argument points to.
fn cannot_collect(effects: &MemoryEffects) -> bool {
    effects.only_reads() || (*effects.other() == ModRef::None && *effects.inaccessible() == ModRef::None)
}

pub(crate) fn unwinds_to_caller(op: Op<'_>) -> bool {
    op.is::<llvm::Resume>() || (op.is::<llvm::CleanupRet>() && op.successors().len() == 0)
}

/// Does for a raised `op`, which has been inlined at `call`, what `llvm` does for its own ops.
pub(crate) fn adapt_inlined(ir: &mut Ir, op: OpId, call: OpId) {
    for name in ["alias_scopes", "noalias_scopes", "TailCallKind"] {
        remove_llvm_property(ir, op, name);
    }
    isogloss_llvm::debug::note_inlining(ir, op, call);
}
