//! Types.

use isogloss_ir::types::{Dimension, VectorType};
use isogloss_ir::{FloatFormat, Type};

use super::Writer;
use crate::types::{
    ArrayType, ByteType, FunctionType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType, TargetType,
    TokenType, WIDEST, X86AmxType, X86MmxType, void,
};

/// Longer spellings are not remembered, since each level of a deep type would keep its own copy.
const LONGEST_REMEMBERED: usize = 256;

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
        if let Some(known) = self.spellings.get(&ty) {
            self.out.push_str(known);
            return self;
        }
        if !self.may_repeat(0) {
            return self;
        }
        let (start, repeated) = (self.out.len(), self.repeated);
        self.nested(|w| w.spell(ty));
        let length = self.out.len() - start;
        if length > LONGEST_REMEMBERED {
            // This takes in what its parts have counted.
            self.repeated = repeated + length as u64;
        } else if !self.has_failed {
            self.spellings.insert(ty, self.out[start..].into());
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
            let Some(name) = structure.name() else { return self.struct_body(structure) };
            match self.struct_names.insert(name, ty) {
                None => self.structs.push((ty, self.op)),
                Some(known) if known != ty => _ = self.fail(format_args!("uses a second struct called {name:?}")),
                Some(_) => {}
            }
            self.name("%", name)
        } else if let Some(function) = ty.get::<FunctionType>() {
            self.ty(function.result()).text(" (").list(function.inputs(), Self::ty).close_parameters(function)
        } else if let Some(target) = ty.get::<TargetType>() {
            self.text("target(").string(target.name());
            target.types().for_each(|&ty| _ = self.text(", ").ty(ty));
            target.integers().for_each(|&integer| _ = self.text(", ").number(integer));
            self.text(")")
        } else {
            let vector = ty.get::<VectorType>().filter(|vector| vector.shape().rank() == 1);
            match vector.zip(crate::types::lanes(ty)) {
                Some((vector, lanes)) => {
                    self.text(if matches!(lanes, Dimension::Scalable(_)) { "<vscale x " } else { "<" });
                    self.number(lanes.size().unwrap_or_default()).text(" x ").ty(vector.element()).text(">")
                }
                None => self.fail(format_args!("uses the type '{ty}', which LLVM IR does not have")),
            }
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

    pub(super) fn struct_body(&mut self, structure: &StructType) -> &mut Self {
        if structure.is_opaque() {
            self.text("opaque")
        } else {
            self.braced(structure, |w| w.list(structure.fields(), Self::ty))
        }
    }

    /// Writes the braces of a struct's type or value around `fields`.
    pub(super) fn braced(&mut self, structure: &StructType, fields: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let (is_packed, is_filled) = (structure.is_packed(), !structure.fields().is_empty());
        fields(self.text_if(is_packed, "<").text("{").text_if(is_filled, " "));
        self.text_if(is_filled, " ").text("}").text_if(is_packed, ">")
    }
}
