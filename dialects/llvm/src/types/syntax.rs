//! The MLIR text of types, in which an LLVM type inside another needs no `!llvm.`.

use isogloss_ir::define::Mnemonic;
use isogloss_ir::{Parsed, Parser, Payload, Printer, Type, TypeDef};

use super::{
    ArrayType, ByteType, FunctionType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType, TargetType,
    TokenType, VoidType, X86AmxType, X86MmxType,
};

/// Deeper types keep their prefix, and so pass through the printer, which guards the stack.
const BARE_LEVELS: usize = 8;

/// The name of a type without `llvm.`.
fn short_name<T: Mnemonic>() -> &'static str {
    &T::NAME["llvm.".len()..]
}

/// Reads a `T` without its prefix, if one is next.
fn parse_bare<T: Mnemonic + TypeDef>(p: &mut Parser<'_>) -> Option<Parsed<Type>> {
    p.eat(short_name::<T>()).then(|| p.nested(|p| p.checked(|p| T::parse_body(p).map(Type::try_new))))
}

/// Prints `ty` without its prefix if it is a `T`, and says whether it is.
fn print_bare<T: Mnemonic + TypeDef>(ty: Type, p: &mut Printer<'_>) -> bool {
    let Some(payload) = ty.get::<T>() else { return false };
    payload.print_body(p.text(short_name::<T>()));
    true
}

/// An array with an instance of the generic `function` for each type that has no type inside.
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

/// Reads a type inside an LLVM type.
pub(super) fn parse_nested(p: &mut Parser<'_>) -> Parsed<Type> {
    let flat = each_flat_type!(parse_bare);
    let nesting =
        [parse_bare::<StructType>, parse_bare::<ArrayType>, parse_bare::<FunctionType>, parse_bare::<TargetType>];
    flat.iter().chain(&nesting).find_map(|parse| parse(p)).unwrap_or_else(|| p.ty())
}

/// Prints a type that stands inside `level` types without a prefix.
fn print_nested<'p, 'a>(p: &'p mut Printer<'a>, ty: Type, level: usize) -> &'p mut Printer<'a> {
    // MLIR reads `ppc_fp128` without its prefix, but never writes it so.
    if level > BARE_LEVELS || ty.is::<PpcFp128Type>() {
        p.print(ty);
    } else if let Some(structure) = ty.get::<StructType>().filter(|structure| structure.alias().is_none()) {
        print_struct(structure, p.text("struct"), level + 1);
    } else if let Some(array) = ty.get() {
        print_array_at(array, p.text("array"), level + 1);
    } else if let Some(target) = ty.get() {
        print_target(target, p.text("target"));
    } else if !each_flat_type!(print_bare).iter().any(|print| print(ty, p)) {
        p.print(ty);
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
            if !function.is_variadic {
                function.parameters.push(parse_nested(p)?);
            }
            Ok(())
        })?;
        Ok(function)
    })
}

pub(super) fn print_function(function: &FunctionType, p: &mut Printer<'_>) {
    print_nested(p.text("<"), function.result, 0).text(" (");
    p.list_with(function.inputs(), |p, ty| print_nested(p, ty, 0));
    if function.is_variadic {
        p.text(if function.parameters.is_empty() { "..." } else { ", ..." });
    }
    p.text(")>");
}

pub(super) fn parse_target(p: &mut Parser<'_>) -> Parsed<TargetType> {
    p.enclosed("<", ">", |p| {
        let mut target = TargetType::new(p.string()?, Vec::new(), Vec::new());
        while p.eat(",") {
            // The types come before the integers.
            if p.is_at_number() || !target.integers.is_empty() {
                target.integers.push(p.integer()?);
            } else {
                target.types.push(parse_nested(p)?);
            }
        }
        Ok(target)
    })
}

pub(super) fn print_target(target: &TargetType, p: &mut Printer<'_>) {
    p.text("<").string(&target.name);
    for &ty in &target.types {
        p.text(", ").print(ty);
    }
    for &integer in &target.integers {
        p.text(", ").print(integer);
    }
    p.text(">");
}
