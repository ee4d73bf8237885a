//! Making and opening existentials.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Identifier, Op, Type, Verdict};

use super::OpenPackElement;
use super::check::{expect_kind, expect_type};
use super::spec::instructions;
use crate::Typing;
use crate::attributes::{DeclarationKind, OpenedAccess};
use crate::types::{Address, ExistentialType, Metatype, MetatypeType, Object, OpenedType, object, strip_wrappers};

instructions! {
    /// Prepares an existential in memory for a value of a type, and gives the address to initialize.
    InitExistentialAddr(
        "sil.init_existential_addr", "% , ~concrete_type", AddressOfWritten, verify_symbols = takes_existential
    ) {
        address: Operand<Address>,
        concrete_type: Property<Type>,
        result: Output<Address>,
    }
    /// Undoes an `init_existential_addr` whose value is not initialized.
    DeinitExistentialAddr("sil.deinit_existential_addr", "%", Nothing, verify_symbols = takes_existential) {
        address: Operand<Address>,
    }
    /// An existential that holds an instance of a class.
    InitExistentialRef(
        "sil.init_existential_ref", "%: : ~concrete_type , $", Written, verify_symbols = verify_init_ref
    ) {
        value: Operand<Object>,
        concrete_type: Property<Type>,
        result: Output<Object>,
    }
    /// An existential metatype value.
    InitExistentialMetatype("sil.init_existential_metatype", "% , $", Written, verify_symbols = gives_existential) {
        value: Operand<Metatype>,
        result: Output<Metatype>,
    }
    /// Makes the box of an error, which is not initialized.
    AllocExistentialBox(
        "sil.alloc_existential_box", "$ , ~concrete_type", Written, verify_symbols = gives_existential
    ) {
        concrete_type: Property<Type>,
        result: Output<Object>,
    }
    /// The address of the value in the box of an error.
    ProjectExistentialBox(
        "sil.project_existential_box", "$ in %", AddressOfWritten, verify_symbols = takes_existential
    ) {
        value: Operand<Object>,
        result: Output<Address>,
    }
    /// Frees the box of an error that is not initialized.
    DeallocExistentialBox(
        "sil.dealloc_existential_box", "% , ~concrete_type", Nothing, verify_symbols = takes_existential
    ) {
        value: Operand<Object>,
        concrete_type: Property<Type>,
    }
    /// The address of the value in an existential in memory. It opens the archetype of its result.
    OpenExistentialAddr("sil.open_existential_addr", "! % to $", Written, verify_symbols = verify_opening) {
        access: Property<OpenedAccess>,
        address: Operand<Address>,
        result: Output<Address>,
    }
    /// The instance in an existential. It opens the archetype of its result.
    OpenExistentialRef("sil.open_existential_ref", "% to $", Written, verify_symbols = verify_opening) {
        value: Operand<Object>,
        result: Output<Object>,
    }
    /// The metatype value in an existential one. It opens the archetype of its result.
    OpenExistentialMetatype("sil.open_existential_metatype", "% to $", Written, verify_symbols = verify_opening) {
        value: Operand<Metatype>,
        result: Output<Metatype>,
    }
    /// The address of the value in the box of an error. It opens the archetype of its result.
    OpenExistentialBox("sil.open_existential_box", "% to $", Written, verify_symbols = verify_opening) {
        value: Operand<Object>,
        result: Output<Address>,
    }
    /// The type of the value in an existential.
    ExistentialMetatype("sil.existential_metatype", "$ , %", Written, verify_symbols = takes_existential) {
        value: Operand<AnyType>,
        result: Output<Metatype>,
    }
}

/// `ty` without the address and the metatypes around it: the `any P` of `$*any P.Type.Type`.
fn innermost(ty: Type) -> Type {
    let mut inner = strip_wrappers(object(ty));
    while let Some(metatype) = inner.get::<MetatypeType>() {
        inner = metatype.instance();
    }
    inner
}

/// The id of the archetype that `op` opens.
pub(crate) fn opened_by(op: Op<'_>) -> Option<Identifier> {
    if let Some(op) = op.cast_checked::<OpenPackElement>() {
        return op.archetype().as_str().map(Identifier::new);
    }
    let opens = op.is::<OpenExistentialAddr>()
        || op.is::<OpenExistentialRef>()
        || op.is::<OpenExistentialMetatype>()
        || op.is::<OpenExistentialBox>();
    if !opens {
        return None;
    }
    innermost(op.result_types().next()?).get().map(OpenedType::id)
}

fn expect_existential<'a>(op: Op<'a>, what: &str, ty: Type, tables: &SymbolTables<'a>) -> Verdict {
    let inner = innermost(ty);
    // Swift sometimes prints an existential without `any`, and a protocol need not be declared.
    let may_be_protocol = || Typing::at(op, tables).is_kind(inner, DeclarationKind::Protocol) != Some(false);
    expect_kind(op, what, ty, "an existential", Some(inner.is::<ExistentialType>() || may_be_protocol()))
}

fn takes_existential<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    expect_existential(op, "its operand", op.operand(0).ty(), tables)
}

fn gives_existential<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    expect_existential(op, "its result", op.result(0).ty(), tables)
}

fn verify_init_ref<'a>(op: InitExistentialRef<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let (typing, from, to) = (Typing::at(*op, tables), op.value().ty(), op.result().ty());
    gives_existential(*op, tables)?;
    expect_kind(*op, "its operand", from, "an instance of a class", typing.is_instance(from))?;
    expect_kind(*op, "its result", to, "an existential that only classes can be", typing.is_instance(to))
}

fn verify_opening<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    takes_existential(op, tables)?;
    expect_kind(op, "its result", op.result(0).ty(), "of an opened archetype", Some(opened_by(op).is_some()))?;
    let Some(archetype) = innermost(op.result(0).ty()).get::<OpenedType>() else { return Ok(()) };
    expect_type(op, "what it opens", innermost(op.operand(0).ty()), innermost(archetype.origin()))
}
