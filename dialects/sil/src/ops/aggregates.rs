//! Structs, tuples and enums.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::define::PropertyValue;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Builder, Diagnostics, Op, Text, Type, ValueId, Values, Verdict, bail, ensure};
use rustc_hash::FxHashSet;

use super::check::{expect_kind, expect_type, expect_types};
use super::spec::instructions;
use crate::Typing;
use crate::attributes::DeclarationKind;
use crate::types::{self, Address, Object, OptionalType, TupleType, is_wildcard, object, strip_wrappers};

instructions! {
    /// A struct, from its stored fields.
    Struct("sil.struct", "$ ( %, )", Written, verify_symbols = verify_struct) {
        fields: Vec<Operand<Object>>,
        result: Output<Object>,
    }
    /// A field of a struct.
    StructExtract("sil.struct_extract", "% , #field", Part, verify_symbols = verify_struct_field) {
        value: Operand<Object>,
        field: Property<Text>,
        result: Output<Object>,
    }
    /// The address of a field of a struct in memory.
    StructElementAddr("sil.struct_element_addr", "% , #field", AddressOfPart, verify_symbols = verify_struct_field) {
        address: Operand<Address>,
        field: Property<Text>,
        result: Output<Address>,
    }
    /// All fields of a struct.
    DestructureStruct("sil.destructure_struct", "%", Parts, verify_symbols = verify_destructure_struct) {
        value: Operand<Object>,
        fields: Vec<Output<Object>>,
    }
    /// A tuple, from its elements.
    Tuple(
        "sil.tuple", "&tuple%", TupleOfOperands,
        verify = |op: Tuple<'_>| verify_elements(*op, op.result().ty(), op.elements())
    ) {
        elements: Vec<Operand<Object>>,
        result: Output<Object>,
    }
    /// An element of a tuple.
    TupleExtract("sil.tuple_extract", "% , 0index", Part, verify = verify_element) {
        value: Operand<Object>,
        index: Property<i64>,
        result: Output<Object>,
    }
    /// The address of an element of a tuple in memory.
    TupleElementAddr("sil.tuple_element_addr", "% , 0index", AddressOfPart, verify = verify_element) {
        address: Operand<Address>,
        index: Property<i64>,
        result: Output<Address>,
    }
    /// All elements of a tuple.
    DestructureTuple(
        "sil.destructure_tuple", "%", Parts,
        verify = |op: DestructureTuple<'_>| verify_elements(*op, op.value().ty(), op.elements())
    ) {
        value: Operand<Object>,
        elements: Vec<Output<Object>>,
    }
    /// An enum, from a case and its payload.
    Enum("sil.enum", "$ , #case { , % }", Written, verify_symbols = verify_enum) {
        case: Property<Text>,
        payload: Option<Operand<Object>>,
        result: Output<Object>,
    }
    /// The payload of an enum that is known to be of a case.
    UncheckedEnumData("sil.unchecked_enum_data", "% , #case", Part, verify_symbols = verify_payload) {
        value: Operand<Object>,
        case: Property<Text>,
        result: Output<Object>,
    }
    /// The address at which to initialize the payload of an enum in memory.
    InitEnumDataAddr("sil.init_enum_data_addr", "% , #case", AddressOfPart, verify_symbols = verify_payload) {
        address: Operand<Address>,
        case: Property<Text>,
        result: Output<Address>,
    }
    /// Sets the case of an enum in memory, whose payload is initialized.
    InjectEnumAddr("sil.inject_enum_addr", "% , #case", Nothing, verify_symbols = verify_inject) {
        address: Operand<Address>,
        case: Property<Text>,
    }
    /// The address of the payload of an enum in memory that is known to be of a case. It may invalidate the enum.
    UncheckedTakeEnumDataAddr(
        "sil.unchecked_take_enum_data_addr", "% , #case", AddressOfPart, verify_symbols = verify_payload
    ) {
        address: Operand<Address>,
        case: Property<Text>,
        result: Output<Address>,
    }
    /// The address of the payload of an enum in memory that is known to be of a case. The enum stays valid.
    UncheckedInplaceEnumDataAddr(
        "sil.unchecked_inplace_enum_data_addr", "% , #case", AddressOfPart, verify_symbols = verify_payload
    ) {
        address: Operand<Address>,
        case: Property<Text>,
        result: Output<Address>,
    }
    /// Likewise for reading, of an enum whose bits may first have to be copied to other memory of its type.
    UncheckedBorrowEnumDataAddr(
        "sil.unchecked_borrow_enum_data_addr", "% , #case in %", AddressOfPart, verify_symbols = verify_payload
    ) {
        address: Operand<Address>,
        case: Property<Text>,
        scratch: Operand<Address>,
        result: Output<Address>,
    }
    /// The choice for the case of an enum. One more choice than there are cases is the default.
    SelectEnum("sil.select_enum", "%: &choices : $", Written, verify_symbols = verify_select) {
        value: Operand<Object>,
        cases: Property<Vec<Text>>,
        choices: Vec<Operand<AnyType>>,
        result: Output<AnyType>,
    }
    /// A `select_enum` of an enum in memory.
    SelectEnumAddr("sil.select_enum_addr", "%: &choices : $", Written, verify_symbols = verify_select) {
        address: Operand<Address>,
        cases: Property<Vec<Text>>,
        choices: Vec<Operand<AnyType>>,
        result: Output<AnyType>,
    }
}

impl Tuple<'_> {
    /// Makes a tuple without labels.
    #[track_caller]
    pub fn of(builder: &mut Builder<'_>, elements: &[ValueId]) -> ValueId {
        let ty = types::tuple(elements.iter().map(|&element| builder.value(element).ty()));
        Self::build(builder, elements, ty)
    }
}

fn verify_kind(op: Op<'_>, ty: Type, kind: DeclarationKind, typing: &Typing) -> Verdict {
    let article = if kind == DeclarationKind::Enum { "an" } else { "a" };
    ensure!(op, typing.is_kind(ty, kind) != Some(false), "works on {article} {kind}, not on '{ty}'");
    Ok(())
}

/// Checks that `ty` is of the kind `kind` and has the member `name`. Returns the type of that field or payload, which
/// is `None` for a case without one.
pub(super) fn member(
    op: Op<'_>,
    ty: Type,
    kind: DeclarationKind,
    name: &Text,
    typing: &Typing,
) -> Result<Option<Type>, Diagnostics> {
    verify_kind(op, ty, kind, typing)?;
    let noun = if kind == DeclarationKind::Enum { "case" } else { "stored field" };
    typing
        .member(ty, name.as_bytes())
        .map_err(|_| op.error(format_args!("names {name}, which is no {noun} of '{ty}'")).into())
}

/// The verifier of an op that gives the member `name` of its operand, or the address of that member.
pub(super) fn verify_field<'a>(op: Op<'a>, kind: DeclarationKind, name: &Text, tables: &SymbolTables<'a>) -> Verdict {
    let Some(ty) = member(op, object(op.operand(0).ty()), kind, name, &Typing::at(op, tables))? else {
        bail!(op, "names the case {name}, which has no payload")
    };
    expect_type(op, format_args!("the type of {name}"), object(op.result(0).ty()), ty)
}

fn verify_struct_field<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(field) = op.attribute("field").and_then(|it| it.as_text()) else { return Ok(()) };
    verify_field(op, DeclarationKind::Struct, field, tables)
}

fn verify_payload<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let Some(case) = op.attribute("case").and_then(|it| it.as_text()) else { return Ok(()) };
    verify_field(op, DeclarationKind::Enum, case, tables)
}

fn verify_fields(op: Op<'_>, ty: Type, fields: Values<'_>, typing: &Typing) -> Verdict {
    verify_kind(op, ty, DeclarationKind::Struct, typing)?;
    let Some(wanted) = typing.field_types(ty) else { return Ok(()) };
    expect_types(op, "field", fields.types(), wanted.into_iter())
}

fn verify_struct<'a>(op: Struct<'a>, tables: &SymbolTables<'a>) -> Verdict {
    verify_fields(*op, op.result().ty(), op.fields(), &Typing::at(*op, tables))
}

fn verify_destructure_struct<'a>(op: DestructureStruct<'a>, tables: &SymbolTables<'a>) -> Verdict {
    verify_fields(*op, op.value().ty(), op.fields(), &Typing::at(*op, tables))
}

/// Checks that `ty` may be a tuple, and returns it if its elements are known.
fn tuple_of(op: Op<'_>, ty: Type) -> Result<Option<&'static TupleType>, Diagnostics> {
    let ty = strip_wrappers(ty);
    expect_kind(op, "the whole", ty, "a tuple", Some(ty.is::<TupleType>() || is_wildcard(ty)))?;
    Ok(ty.get().filter(|_| !is_wildcard(ty)))
}

fn verify_elements(op: Op<'_>, ty: Type, elements: Values<'_>) -> Verdict {
    let Some(tuple) = tuple_of(op, ty)? else { return Ok(()) };
    expect_types(op, "element", elements.types(), tuple.types())
}

fn verify_element(op: Op<'_>) -> Verdict {
    let ty = object(op.operand(0).ty());
    let index = op.attribute("index").and_then(|it| it.as_i64()).unwrap_or(-1);
    let Some(tuple) = tuple_of(op, ty)? else { return Ok(()) };
    let Some(element) = index.try_into().ok().and_then(|index| tuple.element(index)) else {
        bail!(op, "names the element #{index}, which '{ty}' does not have")
    };
    expect_type(op, format_args!("the type of element #{index}"), object(op.result(0).ty()), element)
}

fn verify_enum<'a>(op: Enum<'a>, tables: &SymbolTables<'a>) -> Verdict {
    let (case, ty, typing) = (op.case(), op.result().ty(), Typing::at(*op, tables));
    match (member(*op, ty, DeclarationKind::Enum, case, &typing)?, op.payload()) {
        (Some(wanted), Some(payload)) => expect_type(*op, format_args!("the payload of {case}"), payload.ty(), wanted),
        (Some(_), None) if case_count(ty, &typing).is_some() => bail!(op, "lacks the payload of {case}"),
        (None, Some(_)) => bail!(op, "has a payload, but {case} takes none"),
        _ => Ok(()),
    }
}

fn verify_inject<'a>(op: InjectEnumAddr<'a>, tables: &SymbolTables<'a>) -> Verdict {
    member(*op, object(op.address().ty()), DeclarationKind::Enum, op.case(), &Typing::at(*op, tables)).map(drop)
}

/// How many cases the enum `ty` has, if that is known.
pub(super) fn case_count(ty: Type, typing: &Typing) -> Option<usize> {
    if strip_wrappers(ty).is::<OptionalType>() {
        return Some(2);
    }
    let declaration = typing.declaration(ty)?;
    declaration.contents().is_none().then(|| declaration.members().len())
}

/// Checks the cases of a switch or select that has `arms` successors or choices. Returns the payload type of each case.
pub(super) fn verify_cases(op: Op<'_>, arms: usize, typing: &Typing) -> Result<Vec<Option<Type>>, Diagnostics> {
    let ty = object(op.operand(0).ty());
    let cases = op.attribute("cases").and_then(Vec::<Text>::read).unwrap_or_default();
    verify_kind(op, ty, DeclarationKind::Enum, typing)?;
    let has_default = arms == cases.len() + 1;
    ensure!(op, has_default || arms == cases.len(), "has {arms} ways to go for {} cases and a default", cases.len());
    let mut seen = FxHashSet::default();
    for &case in &cases {
        ensure!(op, seen.insert(case), "has the case {case} twice");
    }
    let mut payloads = Vec::new();
    for &case in &cases {
        payloads.push(member(op, ty, DeclarationKind::Enum, case, typing)?);
    }
    let is_exhaustive = has_default || case_count(ty, typing).is_none_or(|count| count == cases.len());
    ensure!(op, is_exhaustive, "needs a default, since it leaves out a case of '{ty}'");
    Ok(payloads)
}

fn verify_select<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    verify_cases(op, op.operands().len() - 1, &Typing::at(op, tables))?;
    for choice in op.operand_types().skip(1) {
        expect_type(op, "each choice", choice, op.result(0).ty())?;
    }
    Ok(())
}
