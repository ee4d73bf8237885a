//! Constants. Each is an attribute of one of the kinds that [`crate::attributes`] describes, and is written against the
//! type that it must have.

use isogloss_ir::attributes::{Array, DenseElements, ResourceElements, SparseElements};
use isogloss_ir::types::ComplexType;
use isogloss_ir::{Attribute, Float, FloatFormat, Op, SymbolRef, Type};

use super::Writer;
use crate::attributes::{BlockAddress, DsoLocalEquivalent, Expression, Poison, TypedValue, Undef, Zero};
use crate::ops::{BlockTag, Func, integer_bits};
use crate::spelling::{Form, form_of};
use crate::types::{
    ArrayType, PointerType, PpcFp128Type, StructType, TokenType, address_space, integer_or_byte_width, lanes,
    member_at, member_count, scalar,
};

/// About how long an element of an array is, with its type.
const ELEMENT_BYTES: u64 = 16;

/// The text of `number` that every version of LLVM reads exactly, or `None` if LLVM does not have its format.
fn float_literal(number: Float) -> Option<String> {
    let bits = number.bits();
    // A `float` is spelled as the `double` with the same value.
    let wide = match number.format() {
        FloatFormat::F16 => return Some(format!("0xH{bits:04X}")),
        FloatFormat::BF16 => return Some(format!("0xR{bits:04X}")),
        FloatFormat::F80 => return Some(format!("0xK{bits:020X}")),
        // The low half comes first.
        FloatFormat::F128 => return Some(format!("0xL{:032X}", bits.rotate_left(64))),
        FloatFormat::F64 => bits as u64,
        // A conversion would make a signalling NaN quiet, so the sign and the payload are moved by hand.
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

    /// Writes `value` as a constant of the type `ty`, without that type.
    pub(super) fn constant(&mut self, ty: Type, value: &Attribute) -> &mut Self {
        if let Some(bits) = integer_or_byte_width(ty).and_then(|width| integer_bits(value, width)) {
            match bits.to_i64() {
                Some(small) if ty.is_bool() => self.text(if small == 0 { "false" } else { "true" }),
                Some(small) => self.number(small),
                None => self.text(&bits.to_string()),
            }
        } else if let Some(symbol) = value.get::<SymbolRef>()
            && symbol.is_flat()
            && ty.is::<PointerType>()
        {
            self.address_of(symbol, ty)
        } else if value.is::<Zero>() {
            self.text(zero_keyword(ty))
        } else if value.is::<Undef>() {
            self.text("undef")
        } else if value.is::<Poison>() {
            self.text("poison")
        } else if value.ty() == Some(ty)
            && let Some(literal) = value.as_float().and_then(float_literal)
        {
            self.text(&literal)
        } else if ty.is::<PpcFp128Type>()
            && let Some(bits) = value.as_integer().and_then(|bits| bits.to_u128())
        {
            self.text(&format!("0xM{:032X}", bits.rotate_left(64)))
        } else {
            self.nested(|w| w.compound(ty, value))
        }
    }

    fn address_of(&mut self, symbol: &SymbolRef, ty: Type) -> &mut Self {
        if let Some(definition) = self.symbols.get(symbol.root())
            && let Some(space) = definition.attribute("addr_space").and_then(Attribute::as_i64)
            && address_space(ty).map(i64::from) != Some(space)
        {
            return self.fail(format_args!("uses {symbol} as a '{ty}', but it is in address space {space}"));
        }
        self.symbol(symbol.root())
    }

    /// Writes a constant that is made of others.
    fn compound(&mut self, ty: Type, value: &Attribute) -> &mut Self {
        let count = member_count(ty);
        if let Some(expression) = value.get() {
            self.expression(ty, expression)
        } else if let Some(text) = value.as_text().filter(|text| count == Some(text.len() as u64)) {
            self.text("c").string(text)
        } else if let Some(members) = value.get::<Array>().filter(|members| count == Some(members.len() as u64)) {
            let mut members = members.iter();
            self.aggregate(ty, |w, ty| w.constant(ty, members.next().expect("the members were counted")))
        } else if let Some(dense) = value.get::<DenseElements>() {
            self.dense(ty, dense)
        } else if let Some(sparse) = value.get() {
            self.sparse(ty, value, sparse)
        } else if let Some(dense) = resource_elements(value) {
            self.dense(ty, &dense)
        } else if let Some(block) = value.get::<BlockAddress>() {
            self.block_address(ty, block.function(), block.tag().id().into())
        } else if let Some(equivalent) = value.get::<DsoLocalEquivalent>() {
            self.text("dso_local_equivalent ").address_of(equivalent.function(), ty)
        } else {
            self.fail(format_args!("has the constant {value}, which LLVM IR cannot spell as a '{ty}'"))
        }
    }

    /// Writes the brackets of an aggregate and the type of each member, and has `write_member` write its value.
    fn aggregate(&mut self, ty: Type, mut write_member: impl FnMut(&mut Self, Type) -> &mut Self) -> &mut Self {
        let types = (0..).map_while(|index| member_at(ty, index));
        if let Some(structure) = ty.get::<StructType>() {
            return self.braced(structure, |w| w.list(types, |w, ty| write_member(w.ty(ty).text(" "), ty)));
        }
        let (open, close) = if ty.is::<ArrayType>() { ("[", "]") } else { ("<", ">") };
        self.text(open).list(types, |w, ty| write_member(w.ty(ty).text(" "), ty)).text(close)
    }

    fn dense(&mut self, ty: Type, dense: &DenseElements) -> &mut Self {
        if let Some(each) = dense.splat_value() {
            if is_zero(&each) {
                return self.text("zeroinitializer");
            }
            if lanes(ty).is_some() {
                return self.text("splat (").typed_constant(&TypedValue::new(scalar(ty), each)).text(")");
            }
        }
        // LLVM IR has no splat of an array, so it is spelled out.
        if dense.is_splat() && !self.may_repeat(dense.len().saturating_mul(ELEMENT_BYTES)) {
            return self;
        }
        if dense.is_empty() && member_count(ty).is_some() {
            return self.text("zeroinitializer");
        }
        if !is_filled_by(ty, dense.ty()) {
            return self.fail(format_args!("has elements that do not fill a '{ty}'"));
        }
        self.scalars(ty, &mut dense.scalars())
    }

    /// Writes `sparse`, which is the payload of `value`, with all its zeros.
    fn sparse(&mut self, ty: Type, value: &Attribute, sparse: &SparseElements) -> &mut Self {
        let shaped = value.ty().filter(|&shaped| is_filled_by(ty, shaped) && !is_complex(shaped));
        let (Some(shape), Some(values)) = (shaped.and_then(Type::shape), sparse.values().get::<DenseElements>()) else {
            return self.fail(format_args!("has elements that do not fill a '{ty}'"));
        };
        let count = shape.element_count().unwrap_or(0);
        if !self.may_repeat(count.saturating_mul(ELEMENT_BYTES)) {
            return self;
        }
        let mut scalars = vec![Attribute::new(Zero); count as usize];
        let mut coordinates = sparse.indices().scalars().filter_map(|coordinate| coordinate.as_i64());
        for value in values.scalars().take(count as usize) {
            let mut position = 0;
            for (dimension, coordinate) in shape.dimensions().zip(&mut coordinates) {
                position = position * dimension.size().unwrap_or(0) + coordinate as u64;
            }
            if let Some(scalar) = scalars.get_mut(position as usize) {
                *scalar = value;
            }
        }
        self.scalars(ty, &mut scalars.into_iter())
    }

    /// Writes a constant of the type `ty` from as many of `scalars` as it holds.
    fn scalars(&mut self, ty: Type, scalars: &mut (impl Iterator<Item = Attribute> + Send)) -> &mut Self {
        match member_count(ty) {
            Some(_) => self.nested(|w| w.aggregate(ty, |w, member| w.scalars(member, scalars))),
            None => self.constant(ty, &scalars.next().expect("the scalars were counted")),
        }
    }

    fn expression(&mut self, ty: Type, expression: &Expression) -> &mut Self {
        let mut operands = expression.operands();
        match (expression.opcode().as_str(), operands.next(), operands.next().map(TypedValue::value)) {
            ("dso_local_equivalent" | "no_cfi", Some(symbol), None) => {
                self.opcode(expression).text(" ").constant(symbol.ty(), symbol.value())
            }
            ("blockaddress", Some(function), Some(tag)) => match function.value().get().zip(tag.as_i64()) {
                Some((function, tag)) => self.block_address(ty, function, tag),
                None => self.fail("has a `blockaddress` that is not of a function with a body and a tag"),
            },
            ("asm", ..) => self.fail("uses inline assembly as a value, but that can only be called"),
            _ => self.opcode(expression).operation(ty, expression),
        }
    }

    /// Writes the opcode of `expression` and its flags.
    fn opcode(&mut self, expression: &Expression) -> &mut Self {
        self.word(expression.opcode().as_str());
        for flag in expression.flags() {
            self.text(" ").word(flag.as_str());
        }
        self
    }

    pub(super) fn assembly(&mut self, expression: &Expression) -> &mut Self {
        match expression.operands().map(|operand| operand.value().as_text()).collect::<Vec<_>>()[..] {
            [Some(code), Some(constraints)] => {
                self.opcode(expression).text(" ").string(code).text(", ").string(constraints)
            }
            _ => self.fail("has inline assembly that is not two strings"),
        }
    }

    fn block_address(&mut self, ty: Type, function: &SymbolRef, tag: i64) -> &mut Self {
        let function = self.symbols.get(function.root()).and_then(|symbol| symbol.cast::<Func>());
        let Some(function) = function.filter(|function| !function.body().is_empty()) else {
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

    /// Writes what follows the opcode and the flags of an expression that has its operands in parentheses.
    fn operation(&mut self, ty: Type, expression: &Expression) -> &mut Self {
        // Up to LLVM 18, `inrange` marks one operand. Since then it has two bounds.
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
        if form_of(expression.opcode().as_str()) == Some(Form::Cast) {
            self.text(" to ").ty(ty);
        }
        self.text(")")
    }
}

fn zero_keyword(ty: Type) -> &'static str {
    if ty.is::<PointerType>() {
        "null"
    } else if ty.is::<TokenType>() {
        "none"
    } else if ty.is_integer() {
        "0"
    } else {
        "zeroinitializer"
    }
}

/// Whether all bits of `number` are zero.
fn is_zero(number: &Attribute) -> bool {
    number.as_integer().is_some_and(|bits| bits.is_zero()) || number.as_float().is_some_and(|float| float.bits() == 0)
}

/// The elements that `value` keeps in a resource, if the file had the data of that.
fn resource_elements(value: &Attribute) -> Option<DenseElements> {
    let blob = value.get::<ResourceElements>()?.resource().blob()?;
    DenseElements::from_le_bytes(value.ty()?, blob.bytes().to_vec()).ok()
}

fn is_complex(shaped: Type) -> bool {
    shaped.element_or_self().is::<ComplexType>()
}

/// Whether the nested arrays and vectors of `ty` hold as many elements as the type `shaped` has. A complex number is a
/// struct of two numbers.
fn is_filled_by(mut ty: Type, shaped: Type) -> bool {
    let mut total = Some(1u64);
    while !ty.is::<StructType>()
        && let Some(element) = member_at(ty, 0)
    {
        total = total.zip(member_count(ty)).and_then(|(outer, inner)| outer.checked_mul(inner));
        ty = element;
    }
    let is_pair =
        |pair: &StructType| pair.fields().len() == 2 && pair.fields().all(|part| member_count(part).is_none());
    let fits = if is_complex(shaped) { ty.get().is_some_and(is_pair) } else { member_count(ty).is_none() };
    fits && total == shaped.shape().and_then(|shape| shape.element_count())
}
