//! Conversions and casts.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::Terminator;
use isogloss_ir::{Diagnostics, Op, Type, Verdict, bail, ensure};

use super::Func;
use super::abi::difference;
use super::check::{expect_kind, expect_object_pointer, expect_successor_argument, takes_reference};
use super::control::passes_nothing;
use super::spec::instructions;
use crate::attributes::{CastConsumption, DeclarationKind, has_early_rules};
use crate::types::{
    Address, AddressType, Function, FunctionType, MetatypeType, NamedType, Object, OptionalType, ParameterType,
    RawPointer, Representation, may_equal, slots_may_equal, strip_wrappers,
};
use crate::typing::Descent;
use crate::{Triviality, Typing};

instructions! {
    /// An instance or metatype value, as one of a superclass.
    Upcast("sil.upcast", "% to $", Written, verify_symbols = verify_upcast) {
        value: Operand<AnyType>,
        result: Output<AnyType>,
    }
    /// A reference as one of another type.
    UncheckedRefCast("sil.unchecked_ref_cast", "% to $", Written, verify_symbols = verify_ref_cast) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// Moves a reference in memory to where one of another type is.
    UncheckedRefCastAddr("sil.unchecked_ref_cast_addr", "~source_type in % to ~target_type in %", Nothing) {
        source_type: Property<Type>,
        source: Operand<Address>,
        target_type: Property<Type>,
        destination: Operand<Address>,
    }
    /// An address as that of another type.
    UncheckedAddrCast("sil.unchecked_addr_cast", "% to $", Written) {
        address: Operand<Address>,
        result: Output<Address>,
    }
    /// The bits of a value as a trivial type.
    UncheckedTrivialBitCast("sil.unchecked_trivial_bit_cast", "% to $", Written, verify_symbols = verify_trivial_cast) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// The bits of a value as another type, unowned.
    UncheckedBitwiseCast("sil.unchecked_bitwise_cast", "% to $", Written) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// A value as another type, with its ownership.
    UncheckedValueCast("sil.unchecked_value_cast", "% to $", Written) { value: Operand<Object>, result: Output<Object> }
    /// An address as a pointer.
    AddressToPointer("sil.address_to_pointer", "% to $", Written) {
        address: Operand<Address>,
        result: Output<RawPointer>,
    }
    /// A pointer as an address.
    PointerToAddress("sil.pointer_to_address", "% to $", Written) {
        pointer: Operand<RawPointer>,
        result: Output<Address>,
        strict: Flag,
        invariant: Flag,
    }
    /// A reference as a pointer.
    RefToRawPointer("sil.ref_to_raw_pointer", "% to $", Written, verify_symbols = verify_to_pointer) {
        value: Operand<Object>,
        result: Output<RawPointer>,
    }
    /// A pointer as a reference.
    RawPointerToRef("sil.raw_pointer_to_ref", "% to $", Written, verify_symbols = gives_reference) {
        pointer: Operand<RawPointer>,
        result: Output<Object>,
    }
    /// A reference with some bits set in it.
    RefToBridgeObject("sil.ref_to_bridge_object", "% , %", Builtin("BridgeObject"), verify_symbols = takes_reference) {
        value: Operand<Object>,
        bits: Operand<Object>,
        result: Output<Object>,
    }
    /// The reference in a bridge object.
    BridgeObjectToRef("sil.bridge_object_to_ref", "% to $", Written, verify_symbols = gives_reference) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// The bits of a bridge object.
    BridgeObjectToWord("sil.bridge_object_to_word", "% to $", Written) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// Whether a bridge object refers to an Objective-C object, and whether it is a tagged pointer.
    ClassifyBridgeObject("sil.classify_bridge_object", "%", Fixed(|| crate::types::tuple([Type::i1(); 2]))) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// Bits as a bridge object that refers to nothing.
    ValueToBridgeObject("sil.value_to_bridge_object", "%", Builtin("BridgeObject")) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// A function as one of another type that is called in the same way.
    ConvertFunction("sil.convert_function", "% to $", Written, verify_symbols = verify_convert_function) {
        value: Operand<Function>,
        result: Output<Function>,
        without_actually_escaping: Flag,
    }
    /// A closure as one that may not escape.
    ConvertEscapeToNoescape(
        "sil.convert_escape_to_noescape", "% to $", Written, verify_symbols = verify_convert_function
    ) {
        value: Operand<Function>,
        result: Output<Function>,
        /// Whether a later pass has yet to keep the operand alive.
        not_guaranteed: Flag,
    }
    /// A function as a closure with no context.
    ThinToThickFunction("sil.thin_to_thick_function", "% to $", Written, verify = verify_thin_to_thick) {
        value: Operand<Function>,
        result: Output<Function>,
    }
    /// A value as one of another type. It traps if it is none.
    UnconditionalCheckedCast("sil.unconditional_checked_cast", "% to ~target_type", Written) {
        value: Operand<Object>,
        target_type: Property<Type>,
        result: Output<Object>,
    }
    /// Moves a value in memory to where one of another type is. It traps if it is none.
    UnconditionalCheckedCastAddr(
        "sil.unconditional_checked_cast_addr", "~source_type in % to ~target_type in %", Nothing
    ) {
        source_type: Property<Type>,
        source: Operand<Address>,
        target_type: Property<Type>,
        destination: Operand<Address>,
    }
    /// Goes on with a value as one of another type, or else with the value as it is.
    CheckedCastBr(
        "sil.checked_cast_br", "~source_type in % to ~target_type , ^ , ^", Nothing,
        traits(Terminator), verify = verify_cast_br
    ) {
        source_type: Property<Type>,
        value: Operand<Object>,
        target_type: Property<Type>,
        success: Successor,
        failure: Successor,
        /// Whether an instance of a subclass fails.
        exact: Flag,
    }
    /// Tries to move or copy a value in memory to where one of another type is, and branches on that.
    CheckedCastAddrBr(
        "sil.checked_cast_addr_br", "! ~source_type in % to ~target_type in % , ^ , ^", Nothing,
        traits(Terminator), verify = passes_nothing
    ) {
        consumption: Property<CastConsumption>,
        source_type: Property<Type>,
        source: Operand<Address>,
        target_type: Property<Type>,
        destination: Operand<Address>,
        success: Successor,
        failure: Successor,
    }
    /// Swift's `checked_cast_addr_br test_only`, which branches on the cast but makes no value.
    CheckedCastAddrTest(
        "sil.checked_cast_addr_test", "test_only ~source_type in % to ~target_type , ^ , ^", Nothing,
        traits(Terminator), verify = passes_nothing
    ) {
        source_type: Property<Type>,
        source: Operand<Address>,
        target_type: Property<Type>,
        success: Successor,
        failure: Successor,
    }
}

fn verify_upcast<'a>(op: Upcast<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let typing = Typing::at(*op, tables);
    let (mut from, mut to) = (op.value().ty(), op.result().ty());
    // Two imported types may have the same name, so only a declared type is sure to be the same on both sides.
    ensure!(op, from != to || typing.declaration(to).is_none(), "casts to the type that its operand has");
    while let (Some(inner_from), Some(inner_to)) = (covariant_part(from), covariant_part(to)) {
        from = inner_from;
        to = inner_to;
    }
    expect_kind(*op, "what it casts to", to, "a class", typing.is_kind(to, DeclarationKind::Class))?;
    expect_kind(*op, "what it casts", from, "an instance of a class", typing.is_instance(from))?;
    let is_superclass = match typing.descent(from, to) {
        Descent::Unknown => true,
        Descent::Unrelated => false,
        Descent::Cyclic => bail!(op, "casts '{from}', whose superclasses form a cycle"),
        Descent::Derives => has_arguments_of(*op, from, to, &typing)?,
    };
    ensure!(op, is_superclass, "casts to '{to}', which is no superclass of '{from}'");
    Ok(())
}

/// The type inside an address, metatype or optional. An `upcast` of one of those is an upcast of what is inside.
fn covariant_part(ty: Type) -> Option<Type> {
    if let Some(address) = ty.get::<AddressType>() {
        Some(address.pointee())
    } else if let Some(metatype) = strip_wrappers(ty).get::<MetatypeType>() {
        Some(metatype.instance())
    } else {
        ty.get().map(OptionalType::wrapped)
    }
}

/// Whether the generic arguments of `ancestor` are those with which `class` inherits from it.
fn has_arguments_of(op: Op<'_>, class: Type, ancestor: Type, typing: &Typing) -> Result<bool, Diagnostics> {
    let name_of = |ty: Type| strip_wrappers(ty).get().map(NamedType::name);
    if typing.declaration(ancestor).is_some_and(|it| it.parameter_count() == 0) {
        return Ok(true);
    }
    let mut superclasses = std::iter::successors(Some(class), |&ty| typing.superclass(ty));
    match superclasses.find(|&ty| name_of(ty) == name_of(ancestor)) {
        Some(found) => Ok(may_equal(found, ancestor)),
        None => bail!(op, "cannot be checked: a superclass of '{class}' goes past the limits on types"),
    }
}

fn verify_ref_cast<'a>(op: UncheckedRefCast<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let typing = Typing::at(*op, tables);
    for (what, ty) in [("its operand", op.value().ty()), ("its result", op.result().ty())] {
        let unwrapped = strip_wrappers(ty).get().map_or(ty, OptionalType::wrapped);
        // A generic parameter may turn out to be a class.
        if !unwrapped.is::<ParameterType>() {
            expect_object_pointer(*op, what, unwrapped, &typing)?;
        }
    }
    Ok(())
}

fn verify_trivial_cast<'a>(op: UncheckedTrivialBitCast<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let ty = op.result().ty();
    expect_kind(
        *op,
        "its result",
        ty,
        "trivial",
        Some(Typing::at(*op, tables).triviality(ty) != Triviality::Nontrivial),
    )
}

fn verify_to_pointer<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    expect_object_pointer(op, "its operand", op.operand(0).ty(), &Typing::at(op, tables))
}

fn gives_reference<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    expect_object_pointer(op, "its result", op.result(0).ty(), &Typing::at(op, tables))
}

/// The types of the operand and the result of `op`, if both are known to be functions.
fn functions(op: Op<'_>) -> Option<(&'static FunctionType, &'static FunctionType)> {
    strip_wrappers(op.operand(0).ty()).get().zip(strip_wrappers(op.result(0).ty()).get())
}

fn verify_convert_function<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some((from, to)) = functions(op) else { return Ok(()) };
    if let Some(difference) = difference(from, to, &Typing::at(op, tables), 0) {
        bail!(op, "converts between functions that are not called alike: {difference}");
    }
    if op.is::<ConvertEscapeToNoescape>() {
        ensure!(
            op,
            !from.is_noescape() && to.is_noescape(),
            "needs a closure that may escape, and gives one that may not"
        );
    } else {
        let is_kept = from.is_noescape() == to.is_noescape() || !from.representation().is_thick();
        ensure!(op, is_kept, "cannot change whether a closure may escape");
    }
    Ok(())
}

fn verify_thin_to_thick(op: ThinToThickFunction<'_>) -> Verdict {
    let Some((from, to)) = functions(*op) else { return Ok(()) };
    expect_kind(*op, "its operand", op.value().ty(), "thin", Some(from.representation() == Representation::Thin))?;
    expect_kind(*op, "its result", op.result().ty(), "a closure", Some(to.representation().is_thick()))?;
    let (Ok(from), Ok(to)) = (from.without_pattern(), to.without_pattern()) else { return Ok(()) };
    let components = [
        ("generic parameters", from.generics().count() == to.generics().count()),
        ("parameters", slots_may_equal(from.parameters(), to.parameters())),
        ("results", slots_may_equal(from.results(), to.results())),
        ("yields", from.coroutine() == to.coroutine() && slots_may_equal(from.yields(), to.yields())),
        ("error", !has_early_rules(*op) || slots_may_equal(from.error().into_iter(), to.error().into_iter())),
        ("asynchrony", from.is_async() == to.is_async()),
    ];
    for (noun, is_same) in components {
        ensure!(op, is_same, "needs its operand and its result to have the same {noun}");
    }
    Ok(())
}

fn verify_cast_br(op: CheckedCastBr<'_>) -> Verdict {
    let is_ossa = op.parent().and_then(Op::cast_checked).is_some_and(Func::ossa);
    expect_successor_argument(*op, "its first successor", op.success(), Some(op.target_type()))?;
    expect_successor_argument(*op, "its second successor", op.failure(), is_ossa.then(|| op.value().ty()))
}
