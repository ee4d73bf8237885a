//! Counting references by hand, and references that do not keep their objects alive.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Op, Type, Verdict, bail};

use super::check::{is, object_pointer, same, takes_reference};
use super::form::instructions;
use super::memory::address_of;
use crate::Typing;
use crate::types::{self, Address, Object, OptionalType, StorageType, Strength, is_open};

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

/// What the storage `ty`, or that at the address `ty`, refers to. The verifier tells if it is no storage.
fn referent(ty: Type) -> Option<Type> {
    Some(types::bare(types::object(ty)).get().map_or_else(types::unknown, StorageType::referent))
}

fn storage(strength: Strength, referent: Type) -> Option<Type> {
    types::make(StorageType::new(strength, referent)).ok()
}

/// Checks that `storage` has `strength`, and holds a reference such as `strong`.
fn verify<'a>(
    op: Op<'a>,
    storage: Type,
    strength: Strength,
    strong: Option<Type>,
    tables: &SymbolTables<'a>,
) -> Verdict {
    let (typing, storage) = (Typing::at(op, tables), types::bare(types::object(storage)));
    let is_reference =
        |what, ty: Type| object_pointer(op, what, types::bare(ty).get().map_or(ty, OptionalType::wrapped), &typing);
    strong.map_or(Ok(()), |ty| is_reference("the strong value", ty))?;
    let Some(referent) =
        storage.get().filter(|it: &&StorageType| *it.strength() == strength).map(StorageType::referent)
    else {
        return if is_open(storage) { Ok(()) } else { bail!(op, "needs {strength} storage, not '{storage}'") };
    };
    is_reference("what the storage holds", referent)?;
    let is_optional = strength != Strength::Weak || referent.is::<OptionalType>() || is_open(referent);
    is(op, "what weak storage holds", referent, "optional", Some(is_optional))?;
    strong.map_or(Ok(()), |ty| same(op, "the strong value", ty, referent))
}

/// The check of an op that takes a strong value and then gives or writes storage.
fn stores<'a>(op: Op<'a>, strength: Strength, tables: &SymbolTables<'a>) -> Verdict {
    let storage = op.results().next().unwrap_or_else(|| op.operand(1));
    verify(op, storage.ty(), strength, Some(op.operand(0).ty()), tables)
}

/// The check of an op that takes storage and may give a strong value.
fn reads<'a>(op: Op<'a>, strength: Strength, tables: &SymbolTables<'a>) -> Verdict {
    verify(op, op.operand(0).ty(), strength, op.result_types().next(), tables)
}

fn reads_unowned<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    reads(op, Strength::Unowned, tables)
}

fn reads_unmanaged<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    reads(op, Strength::Unmanaged, tables)
}
