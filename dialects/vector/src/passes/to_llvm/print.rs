//! Lowering the print of a scalar or a string to one call of `printf`, so that a program needs only the C library.

use std::fmt::Write;

use isogloss_ir::{Builder, Op, SymbolRef, Text, Type, ValueId};
use isogloss_llvm::attributes::{Linkage, UnnamedAddress};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::LibraryFunction;
use isogloss_llvm::types::{ArrayType, pointer};
use isogloss_passes::conversion::Converted;
use isogloss_passes::rewrite::Rewrite;

use crate::ops::Print;

fn printf() -> LibraryFunction {
    LibraryFunction::new("printf", vec![pointer(0)], Some(Type::i32())).variadic()
}

pub(super) fn called_by(op: Op<'_>) -> Vec<LibraryFunction> {
    Vec::from_iter(op.is::<Print>().then(printf))
}

pub(super) fn print(op: Print<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let is_unsigned = op.is_unsigned();
    let mut format = Vec::new();
    if let Some(source) = op.source() {
        let ty = converted.ty(source.ty()).filter(|ty| !ty.is_shaped())?;
        format.extend(match ty.integer_width() {
            None => "%g".bytes(),
            Some(..=64) if is_unsigned => "%llu".bytes(),
            Some(..=64) => "%lld".bytes(),
            Some(_) => return converted.refuse("`printf` takes integers of at most 64 bits"),
        });
    }
    for &byte in op.closing_text() {
        format.extend(std::iter::repeat_n(byte, if byte == b'%' { 2 } else { 1 }));
    }

    let name = global_name(&format);
    let global = name.clone();
    converted.declare("printf", |b| printf().declare(b));
    converted.declare(name.clone(), move |b| define_string(b, global, format));
    let source = op.source().map(|source| converted.value(source));
    Rewrite::replace(move |b| {
        let mut arguments = vec![llvm::AddressOf::build(b, SymbolRef::new(name), pointer(0))];
        arguments.extend(source.map(|source| promote(b, source, is_unsigned)));
        let call = llvm::Call::direct(b, "printf", &arguments, Some(Type::i32()));
        llvm::Call::set_var_callee_type(b, call, Some(Type::new(printf().signature())));
        []
    })
}

/// `number` as an `i64` or an `f64`.
fn promote(b: &mut Builder<'_>, number: ValueId, is_unsigned: bool) -> ValueId {
    let ty = b.value(number).ty();
    match (ty.is_float(), ty.bit_width()) {
        (_, Some(64)) => number,
        (true, Some(..64)) => llvm::FPExt::build(b, number, Type::f64()),
        (true, _) => llvm::FPTrunc::build(b, number, Type::f64()),
        (false, _) if is_unsigned => llvm::ZExt::build(b, number, Type::i64()),
        (false, _) => llvm::SExt::build(b, number, Type::i64()),
    }
}

/// The name of the global that holds `format`. It spells the text out, so functions that are lowered at the same time agree on it.
fn global_name(format: &[u8]) -> Text {
    let mut name = String::from("vector.print.");
    for &byte in format {
        if byte.is_ascii_alphanumeric() {
            name.push(byte.into());
        } else {
            let _ = write!(name, "_{byte:02X}");
        }
    }
    name.into()
}

fn define_string(b: &mut Builder<'_>, name: Text, mut bytes: Vec<u8>) {
    bytes.push(0);
    let global =
        llvm::Global::declare(b, name, Type::new(ArrayType::new(bytes.len() as u64, Type::i8())), Linkage::Private);
    llvm::Global::set_value(b, global, Some(Text::from(bytes).into()));
    llvm::Global::set_is_constant(b, global, true);
    llvm::Global::set_unnamed_addr(b, global, Some(UnnamedAddress::Global));
}
