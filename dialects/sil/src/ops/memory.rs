//! The stack, boxes, and what is done through an address.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Builder, Op, Text, Type, ValueId, Verdict, ensure};

use super::check::{expect_defined_by, expect_kind, expect_type};
use super::spec::instructions;
use super::{AllocVector, BeginApply, Func, PartialApply};
use crate::Typing;
use crate::attributes::{AccessKind, Enforcement, LoadKind, StoreKind, Variable};
use crate::types::{
    self, Address, AnyBox, BoxType, ExistentialType, Function, Integer, Object, ParameterType, RawPointer, StorageType,
    Strength, TupleType, pointee,
};

instructions! {
    /// Makes uninitialized memory on the stack. The type of the result is its address.
    AllocStack("sil.alloc_stack", "$ &variable", AddressOfWritten) {
        result: Output<Address>,
        variable: Option<Property<Variable>>,
        /// Whether it is initialized on some paths only, as a flag at run time tells.
        dynamic_lifetime: Flag,
        lexical: Flag,
        var_decl: Flag,
    }
    /// Frees the latest allocation on the stack: an `alloc_stack`, an `alloc_vector`, a `partial_apply [on_stack]`, or
    /// the frame of a `yield_once_2` coroutine.
    DeallocStack("sil.dealloc_stack", "%", Nothing, verify = verify_dealloc_stack) { allocation: Operand<AnyType> }
    /// Makes a box that is not initialized.
    AllocBox("sil.alloc_box", "$ &variable", Written) {
        result: Output<AnyBox>,
        variable: Option<Property<Variable>>,
        dynamic_lifetime: Flag,
    }
    /// Frees a box that is not initialized.
    DeallocBox("sil.dealloc_box", "%", Nothing) { value: Operand<AnyBox> }
    /// The address of the value in a box.
    ProjectBox("sil.project_box", "% , 0", AddressOfPart, verify = verify_project_box) {
        value: Operand<AnyBox>,
        result: Output<Address>,
    }
    /// Reads a value.
    Load("sil.load", "%", Derived(pointee, address_of), verify_symbols = verify_loadable) {
        /// It is there if and only if the function has ownership.
        load_kind: Option<Property<LoadKind>>,
        address: Operand<Address>,
        #[infer(pointee(address))]
        result: Output<Object>,
    }
    /// Borrows a value where it is, until an `end_borrow`.
    LoadBorrow("sil.load_borrow", "% &hint", Derived(pointee, address_of), verify_symbols = verify_loadable) {
        address: Operand<Address>,
        #[infer(pointee(address))]
        result: Output<Object>,
    }
    /// Writes a value.
    Store("sil.store", "%_ to %", Nothing, verify = verify_store) {
        value: Operand<Object>,
        /// It is there if and only if the function has ownership.
        store_kind: Option<Property<StoreKind>>,
        address: Operand<Address>,
    }
    /// Lends a value to memory, until an `end_borrow` of the address that it gives.
    StoreBorrow("sil.store_borrow", "%_ to %", Same(1), same_type(address, result), verify = verify_store) {
        value: Operand<Object>,
        address: Operand<Address>,
        result: Output<Address>,
    }
    /// In raw SIL: writes a value to memory that may be initialized or not.
    Assign("sil.assign", "%_ to %", Nothing, verify = verify_store) {
        value: Operand<Object>,
        address: Operand<Address>,
    }
    /// In raw SIL: initializes the storage of a property wrapper, or else calls the property's setter.
    AssignByWrapper("sil.assign_by_wrapper", "% to % , init % , set %", Nothing) {
        value: Operand<AnyType>,
        address: Operand<Address>,
        initializer: Operand<Function>,
        setter: Operand<Function>,
    }
    /// In raw SIL: calls the `init` accessor of a property, or else its setter.
    AssignOrInit("sil.assign_or_init", "#field , { self } { local } % , value % , init % , set %", Nothing) {
        field: Property<Text>,
        base: Operand<AnyType>,
        value: Operand<AnyType>,
        initializer: Operand<Function>,
        setter: Operand<AnyType>,
    }
    /// Copies or moves a value from one address to another.
    CopyAddr("sil.copy_addr", "%_ to %", Nothing, verify = verify_copy) {
        source: Operand<Address>,
        destination: Operand<Address>,
        /// Whether the source is left uninitialized.
        take: Flag,
        /// Whether the destination is uninitialized before.
        init: Flag,
    }
    /// A `copy_addr` that the source program asks for.
    ExplicitCopyAddr("sil.explicit_copy_addr", "%_ to %", Nothing, verify = verify_copy) {
        source: Operand<Address>,
        destination: Operand<Address>,
        take: Flag,
        init: Flag,
    }
    /// In raw SIL: a `copy_addr [init]` that a later pass is to make a move.
    MarkUnresolvedMoveAddr("sil.mark_unresolved_move_addr", "%_ to %", Nothing, verify = verify_copy) {
        source: Operand<Address>,
        destination: Operand<Address>,
    }
    /// Destroys a value in memory, which is then uninitialized.
    DestroyAddr("sil.destroy_addr", "%", Nothing, verify = verify_destroy) {
        address: Operand<Address>,
        /// Whether the memory may hold no value, and is then left alone. Swift has no such flag. With it, a front end
        /// can end a variable without knowing on which paths it was moved.
        if_initialized: Flag,
    }
    /// In raw SIL: writes a tuple from its innermost elements, which are values or addresses.
    TupleAddrConstructor("sil.tuple_addr_constructor", "% with ( %, )", Nothing, verify = verify_constructor) {
        store_kind: Property<StoreKind>,
        address: Operand<Address>,
        elements: Vec<Operand<AnyType>>,
    }
    /// Starts an access to memory, which goes through the address that it gives.
    BeginAccess("sil.begin_access", "%", Same(0), same_type(address, result)) {
        access_kind: Property<AccessKind>,
        enforcement: Property<Enforcement>,
        address: Operand<Address>,
        result: Output<Address>,
        no_nested_conflict: Flag,
    }
    /// Ends an access.
    EndAccess("sil.end_access", "%", Nothing, verify = verify_end_access) { address: Operand<Address>, abort: Flag }
    /// Starts an access that may end in another function.
    BeginUnpairedAccess("sil.begin_unpaired_access", "% , %", Nothing) {
        access_kind: Property<AccessKind>,
        enforcement: Property<Enforcement>,
        address: Operand<Address>,
        buffer: Operand<Address>,
    }
    /// Ends the access that a buffer records.
    EndUnpairedAccess("sil.end_unpaired_access", "%", Nothing) {
        enforcement: Property<Enforcement>,
        buffer: Operand<Address>,
    }
    /// The address some elements further on.
    IndexAddr("sil.index_addr", "% , %", Same(0), same_type(address, result)) {
        address: Operand<Address>,
        index: Operand<Integer>,
        result: Output<Address>,
    }
    /// The first address for another type after some elements.
    TailAddr("sil.tail_addr", "% , % , $", AddressOfWritten) {
        address: Operand<Address>,
        count: Operand<Integer>,
        result: Output<Address>,
    }
    /// The pointer some bytes further on.
    IndexRawPointer("sil.index_raw_pointer", "% , %", Same(0), same_type(pointer, result)) {
        pointer: Operand<RawPointer>,
        offset: Operand<Integer>,
        result: Output<RawPointer>,
    }
    /// Says which type some memory holds, and gives a token for what it held.
    BindMemory("sil.bind_memory", "% , % to $bound_type", Fixed(Type::index)) {
        pointer: Operand<RawPointer>,
        count: Operand<Integer>,
        bound_type: Property<Type>,
        #[infer(Type::index())]
        result: Output<Integer>,
    }
    /// Says that some memory again holds the type that a token stands for.
    RebindMemory("sil.rebind_memory", "% to %", Fixed(Type::index)) {
        pointer: Operand<RawPointer>,
        token: Operand<Integer>,
        #[infer(Type::index())]
        result: Output<Integer>,
    }
}

impl AllocStack<'_> {
    /// Makes the slot of a `variable` of the type `ty`. Errors about the slot give the variable's name.
    #[track_caller]
    pub fn for_variable(builder: &mut Builder<'_>, variable: Variable, ty: Type) -> ValueId {
        Self::builder(types::address(ty)).variable(variable).build(builder).result()
    }
}

/// The address of a `ty`. It is `None` if `ty` is an address itself, or if the type would be too large.
pub(crate) fn address_of(ty: Type) -> Option<Type> {
    types::make(types::AddressType::new(ty)).ok()
}

fn verify_dealloc_stack(op: DeallocStack<'_>) -> Verdict {
    expect_defined_by(*op, "an `alloc_stack` or a `partial_apply [on_stack]`", |producer| {
        let is_frame = producer.cast_checked().and_then(BeginApply::frame) == Some(op.allocation());
        let is_closure = producer.cast_checked().is_some_and(PartialApply::on_stack);
        producer.is::<AllocStack>() || producer.is::<AllocVector>() || is_closure || is_frame
    })
}

fn verify_destroy(op: DestroyAddr<'_>) -> Verdict {
    if !op.if_initialized() {
        return Ok(());
    }
    let is_ossa = op.parent().and_then(Op::cast_checked).is_none_or(Func::ossa);
    ensure!(op, is_ossa, "can be marked `if_initialized` only in a function with ownership");
    expect_defined_by(*op, "an `alloc_stack`, since it is marked `if_initialized`", |producer| {
        producer.is::<AllocStack>()
    })
}

fn verify_end_access(op: EndAccess<'_>) -> Verdict {
    expect_defined_by(*op, "a `begin_access`", |producer| producer.is::<BeginAccess>())
}

fn verify_project_box(op: ProjectBox<'_>) -> Verdict {
    let Some(boxed) = types::strip_wrappers(op.value().ty()).get::<BoxType>() else { return Ok(()) };
    expect_type(*op, "the value at its result", types::object(op.result().ty()), boxed.field())
}

/// Rejects the types that are known to be address-only: a weak reference, which the runtime tracks by its address, and
/// an existential or generic parameter that need not be a class, whose size is not known.
fn verify_loadable<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let ty = types::strip_wrappers(op.result(0).ty());
    let is_loadable = match ty.get::<StorageType>() {
        Some(storage) => *storage.strength() != Strength::Weak,
        None if ty.is::<ExistentialType>() || ty.is::<ParameterType>() => {
            Typing::at(op, tables).is_reference(ty) != Some(false)
        }
        None => true,
    };
    ensure!(op, is_loadable, "cannot load '{ty}', which exists only in memory");
    Ok(())
}

fn verify_store(op: Op<'_>) -> Verdict {
    expect_type(op, "the stored value", op.operand(0).ty(), types::object(op.operand(1).ty()))
}

fn verify_copy(op: Op<'_>) -> Verdict {
    expect_type(op, "its source", op.operand(0).ty(), op.operand(1).ty())
}

fn verify_constructor(op: TupleAddrConstructor<'_>) -> Verdict {
    let ty = types::strip_wrappers(types::object(op.address().ty()));
    expect_kind(*op, "what it writes", ty, "a tuple", Some(ty.is::<TupleType>() || types::is_wildcard(ty)))
}
