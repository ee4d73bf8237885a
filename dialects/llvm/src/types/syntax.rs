//! The MLIR text of types, in which an LLVM type inside another needs no `!llvm.`.

use isogloss_ir::define::Mnemonic;
use isogloss_ir::{Parsed, Parser, Payload, Printer, Type, TypeDef};

use super::{
    ArrayType, ByteType, FunctionType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType, TargetType,
    TokenType, VoidType, X86AmxType, X86MmxType,
};

/// Deeper types keep their prefix, and so pass through the printer, which guards the stack.
const BARE_LEVELS: usize = 8;

fn short_name<T: Mnemonic>() -> &'static str {
    &T::NAME["llvm.".len()..]
}

fn parse_bare<T: Mnemonic + TypeDef>(p: &mut Parser<'_>) -> Option<Parsed<Type>> {
    p.eat(short_name::<T>()).then(|| p.nested(|p| p.checked(|p| T::parse_body(p).map(Type::try_new))))
}

fn print_bare<T: Mnemonic + TypeDef>(ty: Type, p: &mut Printer<'_>) -> bool {
    ty.get::<T>().map(|payload| payload.print_body(p.text(short_name::<T>()))).is_some()
}

macro_rules! each_flat_type {
    ($function:ident) => {
        [
            $function::<PointerType>,
            $function::<VoidType>,
            $function::<TokenType>,
            $function::<MetadataType>,
            $function::<LabelType>,
            $function::<PpcFp128Type>,
            $function::<X86AmxType>,
            $function::<X86MmxType>,
            $function::<ByteType>,
        ]
    };
}

pub(super) fn parse_nested(p: &mut Parser<'_>) -> Parsed<Type> {
    let nesting =
        [parse_bare::<StructType>, parse_bare::<ArrayType>, parse_bare::<FunctionType>, parse_bare::<TargetType>];
    let bare = each_flat_type!(parse_bare).iter().find_map(|parse| parse(p));
    bare.or_else(|| nesting.iter().find_map(|parse| parse(p))).unwrap_or_else(|| p.ty())
}

fn print_nested<'p, 'a>(p: &'p mut Printer<'a>, ty: Type, level: usize) -> &'p mut Printer<'a> {
    let structure = ty.get::<StructType>().filter(|structure| structure.alias().is_none());
    match (structure, ty.get::<ArrayType>(), ty.get::<TargetType>()) {
        _ if level > BARE_LEVELS => _ = p.print(ty),
        (Some(structure), ..) => print_struct(structure, p.text("struct"), level + 1),
        (_, Some(array), _) => print_array_at(array, p.text("array"), level + 1),
        (.., Some(target)) => print_target_at(target, p.text("target"), level + 1),
        _ if each_flat_type!(print_bare).iter().any(|print| print(ty, p)) => {}
        _ => _ = p.print(ty),
    }
    p
}

pub(super) fn print_struct(structure: &StructType, p: &mut Printer<'_>, level: usize) {
    p.text("<");
    if let Some(name) = structure.name() {
        p.string(name).text(if structure.is_reference() { "" } else { ", " });
    }
    if structure.is_reference() {
        p.text(">");
    } else if structure.is_opaque() {
        p.text("opaque>");
    } else {
        p.text(if structure.is_packed() { "packed (" } else { "(" });
        p.list_with(structure.fields(), |p, field| print_nested(p, field, level)).text(")>");
    }
}

pub(super) fn parse_array(p: &mut Parser<'_>) -> Parsed<ArrayType> {
    p.enclosed("<", ">", |p| {
        let length = p.integer()?;
        p.expect("x")?;
        Ok(ArrayType::new(length, parse_nested(p)?))
    })
}

pub(super) fn print_array(array: &ArrayType, p: &mut Printer<'_>) {
    print_array_at(array, p, 0);
}

fn print_array_at(array: &ArrayType, p: &mut Printer<'_>, level: usize) {
    print_nested(p.text("<").print(array.length).text(" x "), array.element, level).text(">");
}

pub(super) fn parse_function(p: &mut Parser<'_>) -> Parsed<FunctionType> {
    p.enclosed("<", ">", |p| {
        let mut function = FunctionType::new(parse_nested(p)?, Vec::new(), false);
        p.delimited::<(), ()>("(", ")", |p| {
            if function.is_variadic {
                return Err(p.error("nothing can follow the `...` of a function type"));
            }
            function.is_variadic = p.eat("...");
            if function.is_variadic { Ok(()) } else { parse_nested(p).map(|ty| function.parameters.push(ty)) }
        })?;
        Ok(function)
    })
}

pub(super) fn print_function(function: &FunctionType, p: &mut Printer<'_>) {
    print_nested(p.text("<"), function.result, 0).text(" (");
    let entries = function.inputs().map(Some).chain(function.is_variadic.then_some(None));
    p.list_with(entries, |p, entry| match entry {
        Some(ty) => print_nested(p, ty, 0),
        None => p.text("..."),
    });
    p.text(")>");
}

pub(super) fn parse_target(p: &mut Parser<'_>) -> Parsed<TargetType> {
    p.enclosed("<", ">", |p| {
        let mut target = TargetType::new(p.string()?, Vec::new(), Vec::new());
        while p.eat(",") {
            match p.is_at_number() || !target.integers.is_empty() {
                true => target.integers.push(p.integer()?),
                false => target.types.push(parse_nested(p)?),
            }
        }
        Ok(target)
    })
}

pub(super) fn print_target(target: &TargetType, p: &mut Printer<'_>) {
    print_target_at(target, p, 0);
}

fn print_target_at(target: &TargetType, p: &mut Printer<'_>, level: usize) {
    p.text("<").string(&target.name);
    target.types.iter().for_each(|&ty| _ = print_nested(p.text(", "), ty, level));
    target.integers.iter().for_each(|&integer| _ = p.text(", ").print(integer));
    p.text(">");
}
