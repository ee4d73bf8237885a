//! The ownership of values, and marks on them.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::{Definition, Text, Type, Verdict, ensure};

use super::spec::instructions;
use crate::attributes::{MoveCheck, Ownership, Uninitialized, Variable};
use crate::types::{self, Address, AddressType, BoxType, Condition, MoveOnlyType, Object, make};

instructions! {
    /// Says what ownership an argument of its block has. It stands before all other ops there, and is no use.
    ///
    /// Without one, that follows from the function's type, from the terminator that gives the value, or from its type.
    Argument("sil.argument", "%", NotRead, verify = verify_argument) {
        ownership: Property<Ownership>,
        value: Operand<AnyType>,
    }
    /// An owned copy.
    CopyValue("sil.copy_value", "%", Same(0), same_type(value, result)) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// A `copy_value` that the source program asks for.
    ExplicitCopyValue("sil.explicit_copy_value", "%", Same(0), same_type(value, result)) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// Consumes a value, and destroys it.
    DestroyValue("sil.destroy_value", "%", Nothing) { value: Operand<Object> }
    /// Consumes a value, and gives it a new lifetime. With `var_decl` the value may be trivial.
    MoveValue("sil.move_value", "%", Same(0), same_type(value, result)) {
        value: Operand<Object>,
        result: Output<Object>,
        lexical: Flag,
        var_decl: Flag,
    }
    /// Borrows a value, until an `end_borrow`.
    BeginBorrow("sil.begin_borrow", "%", Same(0), same_type(value, result)) {
        value: Operand<Object>,
        result: Output<Object>,
        lexical: Flag,
        var_decl: Flag,
    }
    /// Ends a borrow.
    EndBorrow("sil.end_borrow", "%", Nothing) { value: Operand<AnyType> }
    /// Consumes a value, and does not destroy it.
    EndLifetime("sil.end_lifetime", "%", Nothing) { value: Operand<AnyType> }
    /// Keeps a value alive up to here.
    FixLifetime("sil.fix_lifetime", "%", Nothing) { value: Operand<AnyType> }
    /// Marks how far the variable with a value reaches, where nothing consumes it.
    ExtendLifetime("sil.extend_lifetime", "%", Nothing) { value: Operand<AnyType> }
    /// Uses a value and does nothing, as `_ = x` does.
    IgnoredUse("sil.ignored_use", "%", Nothing) { value: Operand<AnyType> }
    /// Marks the end of the lexical scope of a variable, whose value may be dead.
    EndFormalScope("sil.end_formal_scope", "%", Nothing) { value: Operand<AnyType> }
    /// Asks a later pass for an error about a value. Its option says which.
    Diagnose("sil.diagnose", "%", Nothing) { value: Operand<AnyType> }
    /// The same value, of which ownership is not checked. The operand may be dead.
    UncheckedOwnership("sil.unchecked_ownership", "%", Same(0), same_type(value, result)) {
        value: Operand<AnyType>,
        result: Output<AnyType>,
    }
    /// The same value with another ownership.
    UncheckedOwnershipConversion(
        "sil.unchecked_ownership_conversion", "% , ! to !", Same(0), same_type(value, result)
    ) {
        value: Operand<Object>,
        from: Property<Ownership>,
        to: Property<Ownership>,
        result: Output<Object>,
    }
    /// The same value, which is valid only as long as `base` is.
    MarkDependence("sil.mark_dependence", "% on %", Same(0), same_type(value, result)) {
        value: Operand<AnyType>,
        base: Operand<AnyType>,
        result: Output<AnyType>,
        nonescaping: Flag,
        unresolved: Flag,
    }
    /// From here on, the value at an address is valid only as long as `base` is.
    MarkDependenceAddr("sil.mark_dependence_addr", "% on %", Nothing) {
        address: Operand<Address>,
        base: Operand<AnyType>,
        nonescaping: Flag,
        unresolved: Flag,
    }
    /// In raw SIL: the same box, which a later pass is to make a reference to another variable.
    MarkUnresolvedReferenceBinding("sil.mark_unresolved_reference_binding", "%", Same(0), same_type(value, result)) {
        value: Operand<AnyType>,
        result: Output<AnyType>,
    }
    /// The same noncopyable value, whose `deinit` is not to run.
    DropDeinit("sil.drop_deinit", "%", Same(0), same_type(value, result)) {
        value: Operand<AnyType>,
        result: Output<AnyType>,
    }
    /// In raw SIL: the same memory or object, which a later pass is to see initialized before it is used.
    MarkUninitialized("sil.mark_uninitialized", "%", Same(0), same_type(value, result)) {
        role: Property<Uninitialized>,
        value: Operand<AnyType>,
        result: Output<AnyType>,
    }
    /// In raw SIL: some variables are captured here.
    MarkFunctionEscape("sil.mark_function_escape", "%,", Nothing) { values: Vec<Operand<AnyType>> }
    /// In raw SIL: the same value, of which a later pass is to remove each copy.
    MarkUnresolvedNonCopyableValue("sil.mark_unresolved_non_copyable_value", "%", Same(0), same_type(value, result)) {
        allows: Property<MoveCheck>,
        value: Operand<AnyType>,
        result: Output<AnyType>,
        strict: Flag,
    }
    /// The same value as one that may not be copied.
    CopyableToMoveOnlyWrapper("sil.copyable_to_moveonlywrapper", "%", Derived(wrapped, unwrapped)) {
        ownership: Property<Ownership>,
        value: Operand<Object>,
        #[infer(wrapped(value))]
        result: Output<Object>,
    }
    /// The same address as that of a value that may not be copied.
    CopyableToMoveOnlyWrapperAddr("sil.copyable_to_moveonlywrapper_addr", "%", Derived(wrapped, unwrapped)) {
        address: Operand<Address>,
        #[infer(wrapped(address))]
        result: Output<Address>,
    }
    /// The same value as one that may be copied.
    MoveOnlyWrapperToCopyable("sil.moveonlywrapper_to_copyable", "%", Derived(unwrapped, wrapped)) {
        ownership: Property<Ownership>,
        value: Operand<Object>,
        #[infer(unwrapped(value))]
        result: Output<Object>,
    }
    /// The same address as that of a value that may be copied.
    MoveOnlyWrapperToCopyableAddr("sil.moveonlywrapper_to_copyable_addr", "%", Derived(unwrapped, wrapped)) {
        address: Operand<Address>,
        #[infer(unwrapped(address))]
        result: Output<Address>,
    }
    /// The same box as that of a value that may be copied.
    MoveOnlyWrapperToCopyableBox("sil.moveonlywrapper_to_copyable_box", "%", Derived(unwrapped, wrapped_in_box)) {
        value: Operand<Object>,
        #[infer(unwrapped(value))]
        result: Output<Object>,
    }
    /// From here on, a variable of the source program has this value.
    DebugValue("sil.debug_value", "% &variable", Nothing) {
        value: Operand<AnyType>,
        variable: Option<Property<Variable>>,
    }
    /// A `debug_value` with a list of operands, from which its `transform` option computes the variable.
    DebugValueList("sil.debug_value_list", "( %, ) &variable", Nothing) {
        values: Vec<Operand<AnyType>>,
        variable: Option<Property<Variable>>,
    }
    /// A place where a debugger can stop.
    DebugStep("sil.debug_step", "", Nothing) {}
    /// Counts that this place is reached, for a profile.
    IncrementProfilerCounter(
        "sil.increment_profiler_counter", "0index , \"function , num_counters 0count , hash 0checksum", Nothing
    ) {
        index: Property<i64>,
        function: Property<Text>,
        count: Property<i64>,
        checksum: Property<i64>,
    }
    /// Traps if the condition holds.
    CondFail("sil.cond_fail", "% { , \"message }", Nothing) {
        condition: Operand<Condition>,
        message: Option<Property<Text>>,
    }
    /// An instruction that the dialect does not know. It may do anything to its operands.
    Unmodelled("sil.unmodelled", "%", NotRead) {
        /// Swift's text for it.
        text: Property<Text>,
        values: Vec<Operand<AnyType>>,
        outputs: Vec<Output<AnyType>>,
    }
}

fn verify_argument(op: Argument<'_>) -> Verdict {
    let is_own = matches!(op.value().definition(), Definition::Argument { .. }) && op.value().block() == op.block();
    ensure!(op, is_own, "needs its operand to be an argument of its own block");
    ensure!(op, op.previous().is_none_or(|it| it.is::<Argument>()), "must stand before all other ops of its block");
    Ok(())
}

/// Puts `@moveOnly` on `ty`, or on the type that it is the address of.
fn wrapped(ty: Type) -> Option<Type> {
    let inner = make(MoveOnlyType::new(types::object(ty))).ok()?;
    if ty.is::<AddressType>() { make(AddressType::new(inner)).ok() } else { Some(inner) }
}

/// Puts `@moveOnly` on the field of the box `ty`.
fn wrapped_in_box(ty: Type) -> Option<Type> {
    let boxed: &BoxType = ty.get()?;
    make(BoxType::new(wrapped(boxed.field())?, boxed.is_constant())).ok()
}

/// Takes `@moveOnly` off `ty`, or off the type that it is the address or box of.
fn unwrapped(ty: Type) -> Option<Type> {
    let inner = |ty: Type| ty.get().map(MoveOnlyType::wrapped).or(types::is_wildcard(ty).then_some(ty));
    match (ty.get::<AddressType>(), ty.get::<BoxType>()) {
        (Some(address), _) => make(AddressType::new(inner(address.pointee())?)).ok(),
        (_, Some(boxed)) => make(BoxType::new(inner(boxed.field())?, boxed.is_constant())).ok(),
        _ => inner(ty),
    }
}
