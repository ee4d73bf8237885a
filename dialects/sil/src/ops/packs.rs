//! The packs of variadic generics.

use isogloss_ir::{Op, Text, Type, Verdict};

use super::check::{expect_defined_by, expect_kind};
use super::spec::instructions;
use crate::types::{self, Address, Integer, Object, PackType};

instructions! {
    /// Makes room on the stack for the addresses of the elements of a pack.
    AllocPack("sil.alloc_pack", "$", AddressOfWritten, verify = verify_alloc) { result: Output<Address> }
    /// Frees a pack, which is the latest allocation on the stack.
    DeallocPack(
        "sil.dealloc_pack", "%", Nothing,
        verify = |op| expect_defined_by(op, "an `alloc_pack`", |it| it.is::<AllocPack>())
    ) {
        pack: Operand<Address>,
    }
    /// Marks where the next instruction may put the metadata of a pack on the stack.
    AllocPackMetadata("sil.alloc_pack_metadata", "$", AddressOfWritten) { result: Output<Address> }
    /// Frees that metadata, which is the latest allocation on the stack.
    DeallocPackMetadata(
        "sil.dealloc_pack_metadata", "%", Nothing,
        verify = |op| expect_defined_by(op, "an `alloc_pack_metadata`", |it| it.is::<AllocPackMetadata>())
    ) {
        metadata: Operand<Address>,
    }
    /// How many elements a pack has.
    PackLength("sil.pack_length", "$pack_type", Fixed(Type::index), verify = verify_pack_type) {
        pack_type: Property<Type>,
        #[infer(Type::index())]
        result: Output<Integer>,
    }
    /// An index into a pack, from an integer.
    DynamicPackIndex("sil.dynamic_pack_index", "%_ of $pack_type", Builtin("PackIndex"), verify = verify_pack_type) {
        index: Operand<Integer>,
        pack_type: Property<Type>,
        result: Output<Object>,
    }
    /// The index of a component of a pack that is no expansion.
    ScalarPackIndex(
        "sil.scalar_pack_index", "0component of $pack_type", Builtin("PackIndex"), verify = verify_pack_type
    ) {
        component: Property<i64>,
        pack_type: Property<Type>,
        result: Output<Object>,
    }
    /// An index into a pack, from one into the slice that starts at a component.
    PackPackIndex(
        "sil.pack_pack_index", "0component , %_ of $pack_type", Builtin("PackIndex"), verify = verify_pack_type
    ) {
        component: Property<i64>,
        index: Operand<Object>,
        pack_type: Property<Type>,
        result: Output<Object>,
    }
    /// Opens the archetypes for the elements at an index of some packs.
    OpenPackElement("sil.open_pack_element", "%_ of &opened_packs , &archetype_id", Builtin("SILToken")) {
        index: Operand<Object>,
        /// The id of the archetypes.
        archetype: Property<Text>,
        substitutions: Option<Property<Vec<Type>>>,
        /// Swift's text for the generic signature and the shape that are opened.
        signature: Option<Property<Text>>,
        result: Output<Object>,
    }
    /// The address that a pack holds at an index.
    PackElementGet(
        "sil.pack_element_get", "%_ of % as $", Written,
        verify = |op: PackElementGet<'_>| expect_pack(*op, op.pack().ty())
    ) {
        index: Operand<Object>,
        pack: Operand<Address>,
        result: Output<Address>,
    }
    /// Puts an address into a pack at an index.
    PackElementSet(
        "sil.pack_element_set", "% into %_ of %", Nothing,
        verify = |op: PackElementSet<'_>| expect_pack(*op, op.pack().ty())
    ) {
        element: Operand<Address>,
        index: Operand<Object>,
        pack: Operand<Address>,
    }
    /// The address of the element at an index of a tuple in memory.
    TuplePackElementAddr("sil.tuple_pack_element_addr", "%_ of % as $", Written) {
        index: Operand<Object>,
        address: Operand<Address>,
        result: Output<Address>,
    }
}

/// Checks that `ty` is a pack, or the address of one.
fn expect_pack(op: Op<'_>, ty: Type) -> Verdict {
    let ty = types::object(ty);
    expect_kind(op, "the whole", ty, "a pack", Some(ty.is::<PackType>() || types::is_wildcard(ty)))
}

fn verify_pack_type(op: Op<'_>) -> Verdict {
    let Some(ty) = op.attribute("pack_type").and_then(|it| it.as_type()) else { return Ok(()) };
    expect_pack(op, ty)
}

fn verify_alloc(op: AllocPack<'_>) -> Verdict {
    expect_pack(*op, op.result().ty())
}
