//! The encodings that MLIR's bytecode has for this dialect: those of debug information and loop annotations, whose attributes form
//! graphs that would be huge as text, and those of the properties that MLIR does not keep as attributes.

use isogloss_bytecode::{Decoded, Decoder, Encoder, Encodings, PropertyEncoding, PropertyLayout};
use isogloss_ir::define::{Attr, CommaList, Enumeration, NativeEncoding, Parameter, PropertyValue};
use isogloss_ir::{AttrDef, Attribute, OpName, Payload, Printer, Text, Type};

use crate::attributes::LoopAnnotation;
use crate::attributes::debug::{
    AnyEntry, AnyScope, AnyType, BasicType, CompileUnit, CompositeType, Convention, DerivedType, EmissionKind,
    Encoding, Expression, File, Flags, GlobalVariable, GlobalVariableExpression, ImportedEntity, Label, Language,
    LexicalBlock, LexicalBlockFile, LocalVariable, NameTableKind, Namespace, Opcode, Operation, Subprogram,
    SubprogramFlags, Subrange, SubroutineType, Tag,
};

pub(crate) fn encodings() -> Encodings {
    Encodings::new().attributes(read_attribute, write_attribute).properties(adjust_properties)
}

/// The ops that MLIR 22 does not have, without their prefix.
const ADDED_OPS: [&str; 14] = [
    "callbr",
    "catchpad",
    "catchret",
    "catchswitch",
    "cleanuppad",
    "cleanupret",
    "dbg_record",
    "dbg_tag",
    "metadata",
    "mlir.metadata",
    "named_metadata",
    "phi",
    "ptrtoaddr",
    "summary",
];

/// The properties that MLIR 22 does not have in an op. It carries them as discardable attributes.
fn added_properties(mnemonic: &str) -> &'static [&'static str] {
    match mnemonic {
        "alloca" => &["swifterror"],
        "atomicrmw" | "load" => &["elementwise"],
        "call" | "invoke" => &["attrs"],
        "fpext" | "fptrunc" | "sitofp" | "uitofp" => &["fastmathFlags"],
        "func" => &[
            "addr_space",
            "attrs",
            "dll_storage",
            "partition",
            "personality_value",
            "preferred_alignment",
            "prefix",
            "prologue",
        ],
        "icmp" => &["same_sign"],
        "mlir.alias" => &["dll_storage", "partition", "tls_model"],
        "mlir.global" => &["attrs", "code_model", "dll_storage", "partition", "sanitizers", "tls_model"],
        "mlir.ifunc" => &["partition"],
        _ => &[],
    }
}

fn adjust_properties(op: OpName, layout: &mut PropertyLayout) {
    let mnemonic = op.as_str().trim_start_matches("llvm.");
    if ADDED_OPS.contains(&mnemonic) {
        layout.store_by_name();
    }
    for name in added_properties(mnemonic) {
        layout.remove(name);
    }
    for name in ["overflowFlags", "noWrapFlags"] {
        if op.property_slot(name).is_some() {
            layout.set(name, PropertyEncoding::Native(NativeEncoding::Integer(Type::i32())));
        }
    }
}

/// Defines the reader and the writer from a list of each attribute's number, and its fields in the order of their encoding.
macro_rules! encodings {
    ($($code:literal $kind:ident { $($field:ident),* } $(without $missing:ident)?)*) => {
        fn read_attribute(decoder: &mut Decoder<'_>) -> Decoded<Attribute> {
            Ok(match decoder.number::<u64>()? {
                $($code => Attribute::try_new($kind { $($field: Field::read(decoder)?,)* $($missing: None)? })?,)*
                OPERATION => {
                    let (opcode, arguments) = (Field::read(decoder)?, read_list(decoder, Decoder::number)?);
                    Attribute::try_new(OperationEntry(Operation { opcode, arguments }))?
                }
                code => return Err(decoder.error(format_args!("there is no encoding with the number {code}"))),
            })
        }

        fn write_attribute(encoder: &mut Encoder<'_>, attribute: &Attribute) -> bool {
            $(if let Some(value) = attribute.get::<$kind>() {
                encoder.number($code as u64);
                $(value.$field.write(encoder);)*
                // The encoding has no place for this field, so an attribute that has it is stored as text.
                $(if value.$missing.is_some() {
                    return false;
                })?
                return true;
            })*
            let Some(OperationEntry(operation)) = attribute.get() else { return false };
            operation.opcode.write(encoder.number(OPERATION));
            write_list(encoder, &operation.arguments, |encoder, &argument| encoder.number(argument));
            true
        }
    };
}

const OPERATION: u64 = 4;

encodings! {
    0 BasicType { tag, name, size_in_bits, encoding }
    1 CompileUnit { id, source_language, file, producer, is_optimized, emission_kind, name_table_kind }
        without split_debug_filename
    2 CompositeType {
        rec_id, is_rec_self, tag, name, file, line, scope, base_type, flags, size_in_bits, align_in_bits, data_location,
        rank, allocated, associated, elements
    }
    3 DerivedType { tag, name, base_type, size_in_bits, align_in_bits, offset_in_bits, dwarf_address_space, extra_data }
    5 Expression { operations }
    6 File { name, directory }
    7 GlobalVariable { scope, name, linkage_name, file, line, ty, is_local_to_unit, is_defined, align_in_bits }
    8 GlobalVariableExpression { var, expr }
    9 ImportedEntity { tag, scope, entity, file, line, name, elements }
    10 Label { scope, name, file, line }
    11 LexicalBlock { scope, file, line, column }
    12 LexicalBlockFile { scope, file, discriminator }
    13 LocalVariable { scope, name, file, line, arg, align_in_bits, ty, flags }
    14 Namespace { name, scope, export_symbols }
    15 Subprogram {
        rec_id, is_rec_self, id, compile_unit, scope, name, linkage_name, file, line, scope_line, subprogram_flags, ty,
        retained_nodes, annotations
    }
    16 Subrange { count, lower_bound, upper_bound, stride }
    17 SubroutineType { calling_convention, types }
    18 LoopAnnotation {
        disable_nonforced, vectorize, interleave, unroll, unroll_and_jam, licm, distribute, pipeline, peeled, unswitch,
        must_progress, is_vectorized, start_loc, end_loc, parallel_accesses
    }
}

/// One operation of an [`Expression`]. MLIR has an attribute for it, so it has an entry of its own in bytecode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct OperationEntry(Operation);

impl Payload for OperationEntry {
    fn print(&self, p: &mut Printer<'_>) {
        self.0.print(p.text("#llvm.di_expression_elem<"));
        p.text(">");
    }

    fn text_size(&self) -> usize {
        self.0.text_size()
    }
}

impl AttrDef for OperationEntry {
    fn dialect(&self) -> Option<&str> {
        Some("llvm")
    }
}

/// A field of an attribute. Its type determines its encoding.
trait Field: Sized {
    fn read(decoder: &mut Decoder<'_>) -> Decoded<Self>;
    fn write(&self, encoder: &mut Encoder<'_>);
}

/// A field that MLIR holds as an attribute when it is optional or in a list.
trait Held: Sized {
    fn from_attribute(attribute: &Attribute) -> Option<Self>;
    fn to_attribute(&self) -> Attribute;
}

fn cast<T: Held>(decoder: &Decoder<'_>, attribute: Option<Attribute>) -> Decoded<T> {
    let attribute = attribute.ok_or_else(|| decoder.error("an element of a list is absent"))?;
    decoder.spend(attribute.as_text().map_or(0, Text::len))?;
    T::from_attribute(&attribute).ok_or_else(|| decoder.error(format_args!("a field cannot hold {attribute}")))
}

/// A list is a boolean that says whether it has elements, and then their count and the elements.
fn read_list<'a, T>(decoder: &mut Decoder<'a>, element: impl FnMut(&mut Decoder<'a>) -> Decoded<T>) -> Decoded<Vec<T>> {
    if decoder.bool()? { decoder.list(element) } else { Ok(Vec::new()) }
}

fn write_list<'a, T>(
    encoder: &mut Encoder<'a>,
    items: &[T],
    element: impl for<'e> FnMut(&'e mut Encoder<'a>, &T) -> &'e mut Encoder<'a>,
) {
    encoder.bool(!items.is_empty());
    if !items.is_empty() {
        encoder.list(items, element);
    }
}

fn read_attributes<T: Held>(decoder: &mut Decoder<'_>) -> Decoded<Vec<T>> {
    read_list(decoder, |decoder| decoder.optional_attribute().and_then(|attribute| cast(decoder, attribute)))
}

fn write_attributes<T: Held>(encoder: &mut Encoder<'_>, items: &[T]) {
    write_list(encoder, items, |encoder, item| encoder.optional_attribute(Some(&item.to_attribute())));
}

/// Implements [`Field`] for each of some types, from the bodies of its two methods.
macro_rules! fields {
    ($($ty:ty),* => |$decoder:ident| $read:expr, |$value:ident, $encoder:ident| $write:expr) => {$(
        impl Field for $ty {
            fn read($decoder: &mut Decoder<'_>) -> Decoded<Self> {
                $read
            }

            fn write(&self, $encoder: &mut Encoder<'_>) {
                let $value = self;
                $write;
            }
        }
    )*};
}

fields!(u32, u64 => |decoder| decoder.number(), |number, encoder| encoder.number(*number));
fields!(bool => |decoder| decoder.bool(), |flag, encoder| encoder.bool(*flag));
fields!(Text => |decoder| decoder.text(), |text, encoder| encoder.text(text));
fields!(AnyEntry, AnyScope, AnyType => |decoder| read_held(decoder), |held, encoder| encoder.attribute(held));
fields!(Tag, Encoding, Convention =>
    |decoder| read_named(decoder, |code| Self::from_code(code).or((code == 0).then(Self::default))),
    |constant, encoder| encoder.number(constant.code()));
fields!(Language, Opcode => |decoder| read_named(decoder, Self::from_code), |constant, encoder| encoder.number(constant.code()));
fields!(Flags, SubprogramFlags, EmissionKind, NameTableKind =>
    |decoder| read_named(decoder, <Self as Enumeration>::from_bits),
    |case, encoder| encoder.number(Enumeration::bits(*case)));
fields!(Vec<Operation> => |decoder| read_operations(decoder), |operations, encoder| write_attributes(encoder, operations));
fields!(Option<u32> =>
    |decoder| read_optional_number(decoder),
    |number, encoder| encoder.flagged_number(number.unwrap_or(0).into(), number.is_some()));

fn read_held<T: Held>(decoder: &mut Decoder<'_>) -> Decoded<T> {
    decoder.attribute().and_then(|attribute| cast(decoder, Some(attribute)))
}

fn read_named<T>(decoder: &mut Decoder<'_>, from_number: impl Fn(u64) -> Option<T>) -> Decoded<T> {
    let number = decoder.number()?;
    from_number(number).ok_or_else(|| decoder.error(format_args!("a field cannot have the value {number}")))
}

fn read_operations(decoder: &mut Decoder<'_>) -> Decoded<Vec<Operation>> {
    read_list(decoder, |decoder| {
        let operation: Operation = decoder.optional_attribute().and_then(|attribute| cast(decoder, attribute))?;
        decoder.spend(size_of_val(&operation.arguments[..])).map(|()| operation)
    })
}

fn read_optional_number(decoder: &mut Decoder<'_>) -> Decoded<Option<u32>> {
    let (number, is_present) = decoder.flagged_number()?;
    let number =
        number.try_into().map_err(|_| decoder.error(format_args!("a field cannot have the value {number}")))?;
    Ok(is_present.then_some(number))
}

impl<K: PropertyValue> Field for Attr<K> {
    fn read(decoder: &mut Decoder<'_>) -> Decoded<Self> {
        read_held(decoder)
    }

    fn write(&self, encoder: &mut Encoder<'_>) {
        encoder.attribute(self.attribute());
    }
}

impl<T: Held> Field for Option<T> {
    fn read(decoder: &mut Decoder<'_>) -> Decoded<Self> {
        decoder.optional_attribute()?.map(|attribute| cast(decoder, Some(attribute))).transpose()
    }

    fn write(&self, encoder: &mut Encoder<'_>) {
        encoder.optional_attribute(self.as_ref().map(Held::to_attribute).as_ref());
    }
}

impl<T: Held> Field for CommaList<T> {
    fn read(decoder: &mut Decoder<'_>) -> Decoded<Self> {
        read_attributes(decoder).map(CommaList::from_iter)
    }

    fn write(&self, encoder: &mut Encoder<'_>) {
        write_attributes(encoder, self);
    }
}

/// Implements [`Held`] for each of some types, from the bodies of its two methods.
macro_rules! held {
    ($($ty:ty),* => |$attribute:ident| $from:expr, |$value:ident| $to:expr) => {$(
        impl Held for $ty {
            fn from_attribute($attribute: &Attribute) -> Option<Self> {
                $from
            }

            fn to_attribute(&self) -> Attribute {
                let $value = self.clone();
                $to
            }
        }
    )*};
}

held!(AnyEntry, AnyScope, AnyType => |attribute| Self::cast(attribute), |member| member.into());
held!(Attribute => |attribute| Some(attribute.clone()), |attribute| attribute);
held!(Text => |attribute| attribute.as_text().cloned(), |text| text.into());
held!(bool => |attribute| attribute.as_bool(), |flag| flag.into());
held!(Operation =>
    |attribute| attribute.get().map(|OperationEntry(operation)| operation.clone()),
    |operation| Attribute::new(OperationEntry(operation)));

impl<K: PropertyValue> Held for Attr<K> {
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        Self::cast(attribute)
    }

    fn to_attribute(&self) -> Attribute {
        self.attribute().clone()
    }
}
