//! Counting references by hand, and references that do not keep their objects alive.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Op, Type, Verdict, bail};

use super::check::{expect_kind, expect_object_pointer, expect_type, takes_reference};
use super::memory::address_of;
use super::spec::instructions;
use crate::Typing;
use crate::types::{self, Address, Object, OptionalType, StorageType, Strength, is_wildcard};

instructions! {
    /// Adds one to the count of a reference.
    StrongRetain("sil.strong_retain", "%", Nothing, verify_symbols = takes_reference) { value: Operand<Object> }
    /// Takes one from the count of a reference, and destroys the object at zero.
    StrongRelease("sil.strong_release", "%", Nothing, verify_symbols = takes_reference) { value: Operand<Object> }
    /// Retains each reference in a value.
    RetainValue("sil.retain_value", "%", Nothing) { value: Operand<Object> }
    /// Releases each reference in a value.
    ReleaseValue("sil.release_value", "%", Nothing) { value: Operand<Object> }
    /// Retains each reference in a value in memory.
    RetainValueAddr("sil.retain_value_addr", "%", Nothing) { address: Operand<Address> }
    /// Releases each reference in a value in memory.
    ReleaseValueAddr("sil.release_value_addr", "%", Nothing) { address: Operand<Address> }
    /// A `retain_value` that ownership does not see.
    UnmanagedRetainValue("sil.unmanaged_retain_value", "%", Nothing) { value: Operand<Object> }
    /// A `release_value` that ownership does not see.
    UnmanagedReleaseValue("sil.unmanaged_release_value", "%", Nothing) { value: Operand<Object> }
    /// An unowned reference to an object.
    RefToUnowned(
        "sil.ref_to_unowned", "% to $", Written, verify_symbols = |op, tables| stores(op, Strength::Unowned, tables)
    ) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// An unmanaged reference to an object.
    RefToUnmanaged(
        "sil.ref_to_unmanaged", "% to $", Written, verify_symbols = |op, tables| stores(op, Strength::Unmanaged, tables)
    ) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// The object of an unowned reference, which is not retained.
    UnownedToRef("sil.unowned_to_ref", "% to $", Written, verify_symbols = reads_unowned) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// The object of an unmanaged reference, which is not retained.
    UnmanagedToRef("sil.unmanaged_to_ref", "% to $", Written, verify_symbols = reads_unmanaged) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// An owned reference to the object of an unowned one. It traps if the object has died.
    StrongCopyUnownedValue(
        "sil.strong_copy_unowned_value", "%", Derived(referent, |ty| storage(Strength::Unowned, ty)),
        verify_symbols = reads_unowned
    ) {
        value: Operand<Object>,
        #[infer(referent(value))]
        result: Output<Object>,
    }
    /// An owned reference to the object of an unmanaged one.
    StrongCopyUnmanagedValue(
        "sil.strong_copy_unmanaged_value", "%", Derived(referent, |ty| storage(Strength::Unmanaged, ty)),
        verify_symbols = reads_unmanaged
    ) {
        value: Operand<Object>,
        #[infer(referent(value))]
        result: Output<Object>,
    }
    /// Retains the object of an unowned reference. It traps if the object has died.
    StrongRetainUnowned("sil.strong_retain_unowned", "%", Nothing, verify_symbols = reads_unowned) {
        value: Operand<Object>,
    }
    /// Adds one to the unowned count.
    UnownedRetain("sil.unowned_retain", "%", Nothing, verify_symbols = reads_unowned) { value: Operand<Object> }
    /// Takes one from the unowned count.
    UnownedRelease("sil.unowned_release", "%", Nothing, verify_symbols = reads_unowned) { value: Operand<Object> }
    /// An owned, optional reference to the object of a weak one.
    LoadWeak(
        "sil.load_weak", "%", Derived(referent, |ty| address_of(storage(Strength::Weak, ty)?)),
        verify_symbols = |op, tables| reads(op, Strength::Weak, tables)
    ) {
        address: Operand<Address>,
        #[infer(referent(address))]
        result: Output<Object>,
        take: Flag,
    }
    /// Makes a weak reference refer to an object, which is not consumed.
    StoreWeak("sil.store_weak", "%_ to %", Nothing, verify_symbols = |op, tables| stores(op, Strength::Weak, tables)) {
        value: Operand<Object>,
        address: Operand<Address>,
        init: Flag,
    }
    /// An owned reference to the object of an unowned one in memory.
    LoadUnowned(
        "sil.load_unowned", "%", Derived(referent, |ty| address_of(storage(Strength::Unowned, ty)?)),
        verify_symbols = reads_unowned
    ) {
        address: Operand<Address>,
        #[infer(referent(address))]
        result: Output<Object>,
        take: Flag,
    }
    /// Makes an unowned reference in memory refer to an object, which is not consumed.
    StoreUnowned(
        "sil.store_unowned", "%_ to %", Nothing, verify_symbols = |op, tables| stores(op, Strength::Unowned, tables)
    ) {
        value: Operand<Object>,
        address: Operand<Address>,
        init: Flag,
    }
}

/// The type that the reference storage `ty`, or that at the address `ty`, refers to. For any other type it is unknown,
/// and the verifier reports the mistake.
fn referent(ty: Type) -> Option<Type> {
    Some(types::strip_wrappers(types::object(ty)).get().map_or_else(types::unknown, StorageType::referent))
}

fn storage(strength: Strength, referent: Type) -> Option<Type> {
    types::make(StorageType::new(strength, referent)).ok()
}

/// Checks that `storage` is reference storage of `strength`, or the address of that. If the op has a `strong` value,
/// that must have the type which the storage refers to.
fn verify_storage<'a>(
    op: Op<'a>,
    storage: Type,
    strength: Strength,
    strong: Option<Type>,
    tables: &SymbolTables<'a>,
) -> Verdict {
    let typing = Typing::at(op, tables);
    let expect_optional_object = |what, ty: Type| {
        let unwrapped = types::strip_wrappers(ty).get().map_or(ty, OptionalType::wrapped);
        expect_object_pointer(op, what, unwrapped, &typing)
    };
    if let Some(strong) = strong {
        expect_optional_object("the strong value", strong)?;
    }
    let storage = types::strip_wrappers(types::object(storage));
    let referent = match storage.get::<StorageType>() {
        Some(found) if *found.strength() == strength => found.referent(),
        _ if is_wildcard(storage) => return Ok(()),
        _ => bail!(op, "needs {strength} storage, not '{storage}'"),
    };
    expect_optional_object("what the storage holds", referent)?;
    if strength == Strength::Weak {
        let may_be_optional = referent.is::<OptionalType>() || is_wildcard(referent);
        expect_kind(op, "what weak storage holds", referent, "optional", Some(may_be_optional))?;
    }
    let Some(strong) = strong else { return Ok(()) };
    expect_type(op, "the strong value", strong, referent)
}

/// The verifier of an op that takes a strong value and then gives or writes storage.
fn stores<'a>(op: Op<'a>, strength: Strength, tables: &SymbolTables<'a>) -> Verdict {
    let storage = op.results().next().unwrap_or_else(|| op.operand(1));
    verify_storage(op, storage.ty(), strength, Some(op.operand(0).ty()), tables)
}

/// The verifier of an op that takes storage and may give a strong value.
fn reads<'a>(op: Op<'a>, strength: Strength, tables: &SymbolTables<'a>) -> Verdict {
    verify_storage(op, op.operand(0).ty(), strength, op.result_types().next(), tables)
}

fn reads_unowned<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    reads(op, Strength::Unowned, tables)
}

fn reads_unmanaged<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    reads(op, Strength::Unmanaged, tables)
}
