//! Constants.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, BitInt, Diagnostic, Identifier, Parsed, Scanner, Type};

use super::Reader;
use super::lexer::Kind;
use crate::attributes::{Expression, Poison, TypedValue, Undef, Zero};
use crate::spelling::{Form, is_word, plain_instruction};
use crate::types::{
    ArrayType, PointerType, StructType, TokenType, integer_or_byte_width, is_value_type, lanes, member_at,
    member_count, scalar,
};

fn is_operation(opcode: &str) -> bool {
    matches!(opcode, "getelementptr" | "icmp" | "fcmp" | "extractelement" | "shufflevector" | "splat" | "ptrauth")
        || plain_instruction(opcode).is_some()
}

fn is_splat_of(splat: &Expression, ty: Type) -> bool {
    lanes(ty).is_some() && splat.operands().map(TypedValue::ty).eq([scalar(ty)])
}

impl Reader<'_> {
    pub(super) fn typed_constant(&mut self) -> Parsed<TypedValue> {
        let ty = self.ty()?;
        Ok(TypedValue::new(ty, self.constant(ty)?))
    }

    /// Reads `@name`.
    pub(super) fn symbol(&mut self) -> Parsed<Attribute> {
        let name = self.take(Kind::Global, "the name of a global")?;
        self.outline
            .symbols
            .get(&name.name())
            .map(|symbol| symbol.reference.clone())
            .ok_or_else(|| self.undefined(name))
    }

    pub(super) fn misfit(&self, ty: Type) -> Diagnostic {
        self.expected(format_args!("a value of type '{ty}'"))
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Attribute> {
        let (word, is_pointer) = (self.word(), ty.is::<PointerType>());
        let simple = match (self.token.kind, word) {
            (Kind::Global, _) if is_pointer => return self.symbol(),
            (Kind::Sign(b'[' | b'{' | b'<'), _) => return self.nested(|r| r.aggregate(ty)),
            (_, "") => None,
            (_, "null") => is_pointer.then(|| Attribute::new(Zero)),
            (_, "none") => ty.is::<TokenType>().then(|| Attribute::new(Zero)),
            (_, "zeroinitializer") if ty.is_integer() => {
                ty.integer_width().map(|width| Attribute::from_bits(ty, BitInt::new(width, 0)))
            }
            (_, "zeroinitializer") => is_value_type(ty).then(|| Attribute::new(Zero)),
            (_, "undef") => is_value_type(ty).then(|| Attribute::new(Undef)),
            (_, "poison") => is_value_type(ty).then(|| Attribute::new(Poison)),
            (_, "true" | "false") => (ty == Type::i1()).then(|| (word == "true").into()),
            (_, "c") => return self.byte_string(ty),
            _ if word.starts_with(char::is_alphabetic) && word.get(1..3) != Some("0x") => {
                return self.nested(|r| r.expression(ty));
            }
            _ => match integer_or_byte_width(ty) {
                Some(width) => {
                    let held = if ty.is_integer() { ty } else { Type::integer(width) };
                    self.integer_bits(word, width)?.map(|bits| Attribute::from_bits(held, bits))
                }
                None => return self.float(ty),
            },
        };
        simple.ok_or_else(|| self.misfit(ty)).inspect(|_| _ = self.bump())
    }

    fn integer_bits(&self, word: &str, width: u32) -> Parsed<Option<BitInt>> {
        if let Ok(small) = word.parse() {
            return Ok(Some(BitInt::new(width, small)));
        }
        // Its highest bit that is set counts as the sign.
        if let Some(bits) = word.strip_prefix("s0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()) {
            let unused = bits.leading_zeros() % 64;
            return Ok(Some(BitInt::new(width, (bits << unused) as i64 >> unused)));
        }
        let is_decimal = word.strip_prefix('-').unwrap_or(word).bytes().all(|byte| byte.is_ascii_digit());
        let is_hex = word.strip_prefix("u0x").is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        if !is_decimal && !is_hex {
            return Ok(None);
        }
        let wide = Attribute::parse(self.context, &format!("{} : i{width}", word.trim_start_matches('u')));
        wide.map(|wide| wide.as_integer()).map_err(|why| self.error(why.message()))
    }

    fn byte_string(&mut self, ty: Type) -> Parsed<Attribute> {
        let (start, text) = (self.bump().start, self.string()?);
        let holds_text = |array: &ArrayType| {
            integer_or_byte_width(array.element()) == Some(8) && array.length() == text.len() as u64
        };
        if ty.get().is_some_and(holds_text) {
            Ok(text.into())
        } else {
            Err(self.error_at(start, format_args!("{} bytes are no '{ty}'", text.len())))
        }
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Attribute> {
        let start = self.token.start;
        let (opening, closing): (&[u8], &[u8]) = match ty.get::<StructType>() {
            Some(structure) if structure.is_packed() => (b"<{", b"}>"),
            Some(_) => (b"{", b"}"),
            None if ty.is::<ArrayType>() => (b"[", b"]"),
            None if lanes(ty).is_some() => (b"<", b">"),
            None => return Err(self.misfit(ty)),
        };
        opening.iter().try_for_each(|&sign| self.expect(sign))?;
        let mut index = 0;
        let members = self.list(closing[0], |r| {
            let (start, found) = (r.token.start, r.ty()?);
            if member_at(ty, index) != Some(found) {
                return Err(r.error_at(start, format_args!("'{ty}' has no '{found}' as member {index}")));
            }
            index += 1;
            r.constant(found)
        })?;
        closing[1..].iter().try_for_each(|&sign| self.expect(sign))?;
        if member_count(ty) != Some(index) {
            return Err(self.error_at(start, format_args!("'{ty}' does not have {index} members")));
        }
        self.made(start, Attribute::try_new(members.into_iter().collect::<Array>()))
    }

    fn expression(&mut self, ty: Type) -> Parsed<Attribute> {
        let (start, opcode) = (self.token.start, self.word());
        let is_pointer = ty.is::<PointerType>();
        let expression = match opcode {
            "blockaddress" if is_pointer => self.block_address(ty)?,
            "dso_local_equivalent" | "no_cfi" if is_pointer => {
                self.bump();
                Expression::plain(opcode, [TypedValue::new(ty, self.symbol()?)])
            }
            "asm" if is_pointer => {
                self.bump();
                let (flags, code) = (self.flag_words(), self.string()?);
                let constraints = self.expect(b',').and_then(|()| self.string())?;
                let operands = [code, constraints].map(|text| TypedValue::new(Type::none(), text.into()));
                Expression::new(opcode.into(), flags, Vec::new(), None, operands.into())
            }
            _ if !is_operation(opcode) => return Err(self.misfit(ty)),
            _ => match self.operation()? {
                (_, Some(result)) if result != ty => {
                    return Err(self.error_at(start, format_args!("this constant is a '{result}', not a '{ty}'")));
                }
                (splat, _) if opcode == "splat" && !is_splat_of(&splat, ty) => {
                    return Err(self.error_at(start, format_args!("this splat is no '{ty}'")));
                }
                (expression, _) => expression,
            },
        };
        self.made(start, Attribute::try_new(expression))
    }

    fn flag_words(&mut self) -> Vec<Identifier> {
        std::iter::from_fn(|| self.keyword(|word| (is_word(word) && word != "inrange").then(|| word.into()))).collect()
    }

    /// Reads an opcode with its operands in parentheses. It gives their type too, where that is plain to see.
    pub(super) fn operation(&mut self) -> Parsed<(Expression, Option<Type>)> {
        let form = plain_instruction(self.word()).map(|(_, form)| form);
        let (opcode, flags) = (self.bump(), self.flag_words());
        let bounds = |r: &mut Self| Ok(vec![r.integer()?, r.expect(b',').and_then(|()| r.integer())?]);
        let mut range = if self.eat_word("inrange") { self.parenthesized(bounds)? } else { Vec::new() };
        self.expect(b'(')?;
        let source = opcode
            .is_word("getelementptr")
            .then(|| self.ty().and_then(|ty| self.expect(b',').map(|()| ty)))
            .transpose()?;
        let mut operands = Vec::new();
        while operands.is_empty() || self.eat(b',') {
            if self.eat_word("inrange") {
                range = vec![operands.len() as i64];
            }
            operands.push(self.typed_constant()?);
        }
        let result = match form {
            Some(Form::Cast) => self.expect_word("to").and_then(|()| self.ty()).map(Some)?,
            Some(Form::Binary) if operands.len() == 2 && operands[0].ty() == operands[1].ty() => Some(operands[0].ty()),
            Some(Form::Binary) => return Err(self.error_at(opcode.start, "expected two operands of one type")),
            _ => source.and_then(|_| crate::ops::address_type(operands[0].ty(), operands.iter().map(TypedValue::ty))),
        };
        self.expect(b')')?;
        Ok((Expression::new(opcode.as_str().into(), flags, range, source, operands), result))
    }

    fn block_address(&mut self, ty: Type) -> Parsed<Expression> {
        self.bump();
        self.parenthesized(|r| {
            let (name, function) = (r.token.name(), r.symbol()?);
            r.expect(b',')?;
            let block = r.take(Kind::Local, "the name of a block")?;
            let tag =
                r.outline.tags.get(&name).and_then(|tags| tags.get(&block.name())).ok_or_else(|| r.undefined(block))?;
            let tag = TypedValue::new(Type::i32(), (tag.0 as i32).into());
            Ok(Expression::plain("blockaddress", [TypedValue::new(ty, function), tag]))
        })
    }
}
