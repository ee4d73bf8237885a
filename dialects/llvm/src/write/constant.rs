//! Constants.

use isogloss_ir::attributes::{Array, DenseElements};
use isogloss_ir::{Attribute, Float, FloatFormat, Op, SymbolRef, Type};

use super::Writer;
use crate::attributes::{Expression, Poison, TypedValue, Undef, Zero};
use crate::ops::{BlockTag, Func, integer_bits};
use crate::spelling::{Form, plain_instruction};
use crate::types::{
    ArrayType, PointerType, PpcFp128Type, StructType, TokenType, address_space, integer_or_byte_width, lanes,
    member_at, member_count, scalar,
};

/// About how long an element of an array is, with its type.
const ELEMENT_BYTES: u64 = 16;

fn float_literal(number: Float) -> Option<String> {
    let bits = number.bits();
    let wide = match number.format() {
        FloatFormat::F16 => return Some(format!("0xH{bits:04X}")),
        FloatFormat::BF16 => return Some(format!("0xR{bits:04X}")),
        FloatFormat::F80 => return Some(format!("0xK{bits:020X}")),
        FloatFormat::F128 => return Some(format!("0xL{:032X}", bits.rotate_left(64))),
        FloatFormat::F64 => bits as u64,
        // A conversion would make a signalling NaN quiet.
        FloatFormat::F32 if number.is_nan() => (bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29) as u64,
        FloatFormat::F32 => number.to_f64().to_bits(),
        _ => return None,
    };
    let decimal = format!("{:?}", f64::from_bits(wide));
    Some(if decimal.contains('.') && decimal.len() <= 12 { decimal } else { format!("0x{wide:016X}") })
}

impl Writer<'_> {
    pub(super) fn typed_constant(&mut self, typed: &TypedValue) -> &mut Self {
        self.ty(typed.ty()).text(" ").constant(typed.ty(), typed.value())
    }

    pub(super) fn constant(&mut self, ty: Type, value: &Attribute) -> &mut Self {
        if let Some(bits) = integer_or_byte_width(ty).and_then(|width| integer_bits(value, width)) {
            match bits.to_i64() {
                Some(small) if ty.is_bool() => self.text(if small == 0 { "false" } else { "true" }),
                Some(small) => self.number(small),
                None => self.text(&bits.to_string()),
            }
        } else if let Some(symbol) =
            value.get::<SymbolRef>().filter(|symbol| symbol.is_flat() && ty.is::<PointerType>())
        {
            let space = self.symbols.get(symbol.root()).and_then(|found| found.attribute("addr_space")?.as_i64());
            match space.filter(|&space| address_space(ty).map(i64::from) != Some(space)) {
                Some(space) => self.fail(format_args!("uses {symbol} as a '{ty}', but it is in address space {space}")),
                None => self.symbol(symbol.root()),
            }
        } else if value.is::<Zero>() {
            self.text(match () {
                () if ty.is::<PointerType>() => "null",
                () if ty.is::<TokenType>() => "none",
                () => "zeroinitializer",
            })
        } else if value.is::<Undef>() || value.is::<Poison>() {
            self.text(if value.is::<Undef>() { "undef" } else { "poison" })
        } else if let Some(literal) = value.as_float().filter(|_| value.ty() == Some(ty)).and_then(float_literal) {
            self.text(&literal)
        } else if let Some(bits) =
            value.as_integer().and_then(|bits| bits.to_u128()).filter(|_| ty.is::<PpcFp128Type>())
        {
            self.text(&format!("0xM{:032X}", bits.rotate_left(64)))
        } else {
            self.nested(|w| w.compound(ty, value))
        }
    }

    fn compound(&mut self, ty: Type, value: &Attribute) -> &mut Self {
        let count = member_count(ty);
        if let Some(expression) = value.get() {
            self.expression(ty, expression)
        } else if let Some(text) = value.as_text().filter(|text| count == Some(text.len() as u64)) {
            self.text("c").string(text)
        } else if let Some(members) = value.get::<Array>().filter(|members| count == Some(members.len() as u64)) {
            let mut members = members.iter();
            self.aggregate(ty, |w, ty| members.next().into_iter().fold(w, |w, member| w.constant(ty, member)))
        } else if let Some(dense) = value.get::<DenseElements>() {
            let is_zero = |one: &Attribute| {
                one.as_integer().is_some_and(|bits| bits.is_zero())
                    || one.as_float().is_some_and(|number| number.bits() == 0)
            };
            match dense.splat_value() {
                Some(one) if is_zero(&one) => self.text("zeroinitializer"),
                Some(one) if lanes(ty).is_some() => {
                    self.text("splat (").typed_constant(&TypedValue::new(scalar(ty), one)).text(")")
                }
                Some(_) if !self.may_repeat(dense.len().saturating_mul(ELEMENT_BYTES)) => self,
                _ if scalar_count(ty) == Some(dense.len()) => self.dense(ty, &mut dense.scalars()),
                _ => self.fail(format_args!("has elements that do not fill a '{ty}'")),
            }
        } else {
            self.fail(format_args!("has the constant {value}, which LLVM IR cannot spell as a '{ty}'"))
        }
    }

    /// Writes the brackets of an aggregate and the type of each member, and has `member` write its value.
    fn aggregate(&mut self, ty: Type, mut member: impl FnMut(&mut Self, Type) -> &mut Self) -> &mut Self {
        let types = (0..).map_while(|index| member_at(ty, index));
        let mut typed = |w: &mut Self| _ = w.list(types.clone(), |w, ty| member(w.ty(ty).text(" "), ty));
        if let Some(structure) = ty.get::<StructType>() {
            return self.braced(structure, |w| {
                typed(w);
                w
            });
        }
        let (open, close) = if ty.is::<ArrayType>() { ("[", "]") } else { ("<", ">") };
        typed(self.text(open));
        self.text(close)
    }

    fn dense(&mut self, ty: Type, scalars: &mut (impl Iterator<Item = Attribute> + Send)) -> &mut Self {
        match member_count(ty) {
            Some(_) => self.nested(|w| w.aggregate(ty, |w, member| w.dense(member, scalars))),
            None => scalars.next().into_iter().fold(self, |w, scalar| w.constant(ty, &scalar)),
        }
    }

    fn expression(&mut self, ty: Type, expression: &Expression) -> &mut Self {
        let mut operands = expression.operands();
        match (expression.opcode().as_str(), operands.next(), operands.next().map(TypedValue::value)) {
            ("dso_local_equivalent" | "no_cfi", Some(symbol), None) => {
                self.opcode(expression).text(" ").constant(symbol.ty(), symbol.value())
            }
            ("blockaddress", Some(function), Some(tag)) => self.block_address(ty, function.value(), tag),
            ("asm", ..) => self.fail("uses inline assembly as a value, but that can only be called"),
            _ => self.opcode(expression).operation(ty, expression),
        }
    }

    fn opcode(&mut self, expression: &Expression) -> &mut Self {
        expression.flags().fold(self.word(expression.opcode().as_str()), |w, flag| w.text(" ").word(flag.as_str()))
    }

    pub(super) fn assembly(&mut self, expression: &Expression) -> &mut Self {
        match expression.operands().map(|operand| operand.value().as_text()).collect::<Vec<_>>()[..] {
            [Some(code), Some(constraints)] => {
                self.opcode(expression).text(" ").string(code).text(", ").string(constraints)
            }
            _ => self.fail("has inline assembly that is not two strings"),
        }
    }

    fn block_address(&mut self, ty: Type, function: &Attribute, tag: &Attribute) -> &mut Self {
        let function = function.get::<SymbolRef>().and_then(|name| self.symbols.get(name.root())?.cast::<Func>());
        let Some((function, tag)) = function.filter(|function| !function.body().is_empty()).zip(tag.as_i64()) else {
            return self.fail("has a `blockaddress` that is not of a function with a body and a tag");
        };
        let tags = || function.children().filter_map(Op::cast::<BlockTag>).map(|op| op.tag().id().into()).collect();
        if self.block_tags.entry(function.id()).or_insert_with(tags).contains(&tag) {
            self.text("blockaddress(").name("@", function.sym_name()).text(", %tag.").number(tag).text(")")
        } else {
            // The block was erased as unreachable. All that is left of its address is that it is not null.
            self.text("inttoptr (i32 1 to ").ty(ty).text(")")
        }
    }

    fn operation(&mut self, ty: Type, expression: &Expression) -> &mut Self {
        let marked = expression.range().next().filter(|_| expression.range().len() == 1);
        if expression.range().len() > 1 {
            self.text(" inrange(").list(expression.range(), |w, &bound| w.number(bound)).text(")");
        }
        self.text(" (");
        if let Some(source) = expression.source() {
            self.ty(source).text(", ");
        }
        self.list((0..).zip(expression.operands()), |w, (at, operand)| {
            w.text_if(marked == Some(&at), "inrange ").typed_constant(operand)
        });
        if matches!(plain_instruction(expression.opcode().as_str()), Some((_, Form::Cast))) {
            self.text(" to ").ty(ty);
        }
        self.text(")")
    }
}

/// How many numbers arrays and vectors of this type hold.
fn scalar_count(ty: Type) -> Option<u64> {
    let levels = std::iter::successors(Some(ty), |&ty| member_at(ty, 0));
    let mut counts = levels.map_while(|ty| Some(member_count(ty)?).map(|count| (count, ty.is::<StructType>())));
    counts.try_fold(1u64, |all, (count, is_struct)| all.checked_mul(count).filter(|&all| !is_struct && all > 0))
}
