//! Types, and the definitions of named structs.

use std::collections::VecDeque;

use isogloss_ir::types::{Dimension, VectorType};
use isogloss_ir::{FloatFormat, Op, Text, Type};
use rustc_hash::FxHashMap;

use super::Writer;
use crate::types::{
    ArrayType, ByteType, FunctionType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType, TargetType,
    TokenType, WIDEST, X86AmxType, X86MmxType, lanes, void,
};

/// Longer spellings are not remembered, since each level of a deep type would keep its own copy.
const LONGEST_REMEMBERED: usize = 256;

/// What the writer knows of the types that it has written.
#[derive(Default)]
pub(super) struct TypeTables<'a> {
    /// The text of each short type, which is quicker to copy than to write again.
    spellings: FxHashMap<Type, Box<str>>,
    struct_names: FxHashMap<&'static Text, Type>,
    /// The named structs that are used but not yet defined, in the order of their first uses.
    undefined_structs: VecDeque<UsedStruct<'a>>,
}

struct UsedStruct<'a> {
    ty: Type,
    /// The op that an error in the definition is reported against.
    first_user: Op<'a>,
}

/// The one word that spells `ty`, if there is one.
fn keyword(ty: Type) -> Option<&'static str> {
    Some(match ty.float_format() {
        Some(FloatFormat::F16) => "half",
        Some(FloatFormat::BF16) => "bfloat",
        Some(FloatFormat::F32) => "float",
        Some(FloatFormat::F64) => "double",
        Some(FloatFormat::F80) => "x86_fp80",
        Some(FloatFormat::F128) => "fp128",
        _ if ty == void() => "void",
        _ if ty.is::<TokenType>() => "token",
        _ if ty.is::<MetadataType>() => "metadata",
        _ if ty.is::<LabelType>() => "label",
        _ if ty.is::<PpcFp128Type>() => "ppc_fp128",
        _ if ty.is::<X86AmxType>() => "x86_amx",
        _ if ty.is::<X86MmxType>() => "x86_mmx",
        _ => return None,
    })
}

impl Writer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> &mut Self {
        if let Some(known) = self.types.spellings.get(&ty) {
            self.out.push_str(known);
            return self;
        }
        // Past the limit, not even the walk over a type is affordable.
        if !self.may_repeat(0) {
            return self;
        }
        let start = self.out.len();
        let repeated_before = self.repeated;
        self.nested(|w| w.spell(ty));
        let length = self.out.len() - start;
        if length > LONGEST_REMEMBERED {
            // Its long parts have counted themselves too, and must not count twice.
            self.repeated = repeated_before + length as u64;
        } else if !self.has_failed {
            self.types.spellings.insert(ty, self.out[start..].into());
        }
        self
    }

    fn spell(&mut self, ty: Type) -> &mut Self {
        if let Some(keyword) = keyword(ty) {
            self.text(keyword)
        } else if let Some(width) =
            ty.integer_width().filter(|&width| (1..=WIDEST).contains(&width) && ty.is_signless_integer())
        {
            self.text("i").number(width)
        } else if let Some(byte) = ty.get::<ByteType>() {
            self.text("b").number(byte.width())
        } else if let Some(pointer) = ty.get::<PointerType>() {
            self.text("ptr").address_space(Some(pointer.address_space()).filter(|&space| space != 0))
        } else if let Some(array) = ty.get::<ArrayType>() {
            self.text("[").number(array.length()).text(" x ").ty(array.element()).text("]")
        } else if let Some(structure) = ty.get::<StructType>() {
            match structure.name() {
                Some(name) => self.named_struct(name, ty),
                None => self.struct_body(structure),
            }
        } else if let Some(function) = ty.get::<FunctionType>() {
            self.ty(function.result()).text(" (").list(function.inputs(), Self::ty).close_parameters(function)
        } else if let Some(target) = ty.get::<TargetType>() {
            self.text("target(").string(target.name());
            for &parameter in target.types() {
                self.text(", ").ty(parameter);
            }
            for &parameter in target.integers() {
                self.text(", ").number(parameter);
            }
            self.text(")")
        } else if let Some(vector) = ty.get::<VectorType>().filter(|vector| vector.shape().rank() == 1)
            && let Some(lanes) = lanes(ty)
        {
            self.text(if matches!(lanes, Dimension::Scalable(_)) { "<vscale x " } else { "<" });
            self.number(lanes.size().unwrap_or_default()).text(" x ").ty(vector.element()).text(">")
        } else {
            self.fail(format_args!("uses the type '{ty}', which LLVM IR does not have"))
        }
    }

    /// Writes a use of the struct `ty`, and queues its definition if this is the first.
    fn named_struct(&mut self, name: &'static Text, ty: Type) -> &mut Self {
        match self.types.struct_names.insert(name, ty) {
            None => self.types.undefined_structs.push_back(UsedStruct { ty, first_user: self.op }),
            Some(known) if known == ty => {}
            Some(_) => {
                self.fail(format_args!("uses a second struct called {name:?}"));
            }
        }
        self.name("%", name)
    }

    /// Defines the named structs that were first used since the last call, and those that they use.
    pub(super) fn define_new_structs(&mut self) {
        self.text_if(!self.types.undefined_structs.is_empty(), "\n");
        while let Some(used) = self.types.undefined_structs.pop_front() {
            self.enter(used.first_user);
            let structure = used.ty.get().expect("only structs are queued");
            self.ty(used.ty).text(" = type ").struct_body(structure).text("\n");
        }
    }

    /// Writes what follows the last parameter.
    pub(super) fn close_parameters(&mut self, function: &FunctionType) -> &mut Self {
        let is_variadic = function.is_variadic();
        self.text_if(is_variadic && !function.inputs().is_empty(), ", ").text_if(is_variadic, "...").text(")")
    }

    pub(super) fn address_space(&mut self, space: Option<impl itoa::Integer>) -> &mut Self {
        if let Some(space) = space { self.text(" addrspace(").number(space).text(")") } else { self }
    }

    fn struct_body(&mut self, structure: &StructType) -> &mut Self {
        if structure.is_opaque() {
            self.text("opaque")
        } else {
            self.braced(structure, |w| w.list(structure.fields(), Self::ty))
        }
    }

    /// Writes the braces of a struct's type or value around `fields`.
    pub(super) fn braced(&mut self, structure: &StructType, fields: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let is_packed = structure.is_packed();
        let has_fields = !structure.fields().is_empty();
        self.text_if(is_packed, "<").text("{").text_if(has_fields, " ");
        fields(self);
        self.text_if(has_fields, " ").text("}").text_if(is_packed, ">")
    }
}
