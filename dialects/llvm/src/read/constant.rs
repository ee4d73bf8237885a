//! Constants, apart from [floats](super::float).
//!
//! A constant is read against the type that stands before it, and becomes an attribute of one of the kinds that
//! [`crate::attributes`] describes. Constant expressions are kept as they are written, and never folded.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, BitInt, Diagnostic, Identifier, Parsed, Scanner, Type};

use super::Reader;
use super::lexer::Kind;
use crate::attributes::{Expression, Poison, TypedValue, Undef, Zero};
use crate::ops::address_type;
use crate::spelling::{Form, form_of, is_word};
use crate::types::{
    ArrayType, PointerType, StructType, TokenType, integer_or_byte_width, is_value_type, lanes, member_at,
    member_count, scalar,
};

/// Whether `opcode` starts a constant expression that has its operands in parentheses.
fn is_operation(opcode: &str) -> bool {
    matches!(opcode, "getelementptr" | "icmp" | "fcmp" | "extractelement" | "shufflevector" | "splat" | "ptrauth")
        || form_of(opcode).is_some()
}

/// Whether `word` is a keyword rather than a number. The numbers `u0x..`, `s0x..` and `f0x..` start with a letter too.
fn is_keyword(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.get(1..3) != Some("0x")
}

fn is_splat_of(splat: &Expression, ty: Type) -> bool {
    lanes(ty).is_some() && splat.operands().map(TypedValue::ty).eq([scalar(ty)])
}

impl Reader<'_> {
    pub(super) fn typed_constant(&mut self) -> Parsed<TypedValue> {
        let ty = self.ty()?;
        Ok(TypedValue::new(ty, self.constant(ty)?))
    }

    /// Reads `@name`, and returns the reference to that symbol.
    pub(super) fn symbol(&mut self) -> Parsed<Attribute> {
        let name = self.expect_token(Kind::Global, "the name of a global")?;
        match self.definitions.symbols.get(&name.name()) {
            Some(symbol) => Ok(symbol.reference.clone()),
            None => Err(self.undefined(name)),
        }
    }

    /// The error for a next token that cannot start a value of the type `ty`.
    pub(super) fn expected_value(&self, ty: Type) -> Diagnostic {
        self.expected(format_args!("a value of type '{ty}'"))
    }

    /// Reads a constant of the type `ty`.
    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Attribute> {
        let word = self.word();
        // A constant of several tokens returns at once. One of a single word is `None` here if it does not fit `ty`.
        let value = match (self.token.kind, word) {
            (Kind::Global, _) if ty.is::<PointerType>() => return self.symbol(),
            (Kind::Punct(b'[' | b'{' | b'<'), _) => return self.nested(|r| r.aggregate(ty)),
            (_, "") => None,
            (_, "null") => ty.is::<PointerType>().then(|| Attribute::new(Zero)),
            (_, "none") => ty.is::<TokenType>().then(|| Attribute::new(Zero)),
            // An integer zero has only one form, so that it can be the case of a switch or the lane of a mask.
            (_, "zeroinitializer") if ty.is_integer() => {
                ty.integer_width().map(|width| Attribute::from_bits(ty, BitInt::new(width, 0)))
            }
            (_, "zeroinitializer") => is_value_type(ty).then(|| Attribute::new(Zero)),
            (_, "undef") => is_value_type(ty).then(|| Attribute::new(Undef)),
            (_, "poison") => is_value_type(ty).then(|| Attribute::new(Poison)),
            (_, "true" | "false") => (ty == Type::i1()).then(|| (word == "true").into()),
            (_, "c") => return self.byte_string(ty),
            _ if is_keyword(word) => return self.nested(|r| r.expression(ty)),
            _ => {
                let Some(width) = integer_or_byte_width(ty) else { return self.float(ty) };
                // The constant of a byte type is an integer of the same width.
                let integer_type = if ty.is_integer() { ty } else { Type::integer(width) };
                self.integer_literal(word, width)?.map(|bits| Attribute::from_bits(integer_type, bits))
            }
        };
        let value = value.ok_or_else(|| self.expected_value(ty))?;
        self.bump();
        Ok(value)
    }

    /// The value of `word` in `width` bits, or `None` if it is no integer literal.
    fn integer_literal(&self, word: &str, width: u32) -> Parsed<Option<BitInt>> {
        if let Ok(small) = word.parse() {
            return Ok(Some(BitInt::new(width, small)));
        }
        // In a signed hexadecimal literal, the highest bit that is set counts as the sign bit.
        if let Some(bits) = word.strip_prefix("s0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()) {
            let unused = bits.leading_zeros() % 64;
            return Ok(Some(BitInt::new(width, (bits << unused) as i64 >> unused)));
        }
        let is_decimal = word.strip_prefix('-').unwrap_or(word).bytes().all(|byte| byte.is_ascii_digit());
        let is_hex = word.strip_prefix("u0x").is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        if !is_decimal && !is_hex {
            return Ok(None);
        }
        // Numbers of more than 64 bits are rare, and the parser of MLIR text already reads them.
        match Attribute::parse(self.context, &format!("{} : i{width}", word.trim_start_matches('u'))) {
            Ok(wide) => Ok(wide.as_integer()),
            Err(error) => Err(self.error(error.message())),
        }
    }

    /// Reads `c"text"`.
    fn byte_string(&mut self, ty: Type) -> Parsed<Attribute> {
        let start = self.bump().start;
        let text = self.string()?;
        let fits = ty.get::<ArrayType>().is_some_and(|array| {
            integer_or_byte_width(array.element()) == Some(8) && array.length() == text.len() as u64
        });
        if !fits {
            return Err(self.error_at(start, format_args!("{} bytes are no '{ty}'", text.len())));
        }
        Ok(text.into())
    }

    /// Reads the members of a struct, an array or a vector, in their brackets.
    fn aggregate(&mut self, ty: Type) -> Parsed<Attribute> {
        let start = self.token.start;
        let (open, close) = if ty.is::<StructType>() {
            (b'{', b'}')
        } else if ty.is::<ArrayType>() {
            (b'[', b']')
        } else if lanes(ty).is_some() {
            (b'<', b'>')
        } else {
            return Err(self.expected_value(ty));
        };
        let is_packed = ty.get::<StructType>().is_some_and(StructType::is_packed);
        if is_packed {
            self.expect(b'<')?;
        }
        self.expect(open)?;
        let mut members = Vec::new();
        while self.has_next_item(close, members.is_empty())? {
            let index = members.len() as u64;
            let member_start = self.token.start;
            let found = self.ty()?;
            if member_at(ty, index) != Some(found) {
                return Err(self.error_at(member_start, format_args!("'{ty}' has no '{found}' as member {index}")));
            }
            members.push(self.constant(found)?);
        }
        if is_packed {
            self.expect(b'>')?;
        }
        let count = members.len() as u64;
        if member_count(ty) != Some(count) {
            return Err(self.error_at(start, format_args!("'{ty}' does not have {count} members")));
        }
        self.made(start, Attribute::try_new(members.into_iter().collect::<Array>()))
    }

    /// Reads a constant that starts with a keyword, and becomes an [`Expression`].
    fn expression(&mut self, ty: Type) -> Parsed<Attribute> {
        let start = self.token.start;
        let opcode = self.word();
        let is_pointer = ty.is::<PointerType>();
        let expression = match opcode {
            "blockaddress" if is_pointer => self.block_address(ty)?,
            "asm" if is_pointer => self.inline_assembly()?,
            "dso_local_equivalent" | "no_cfi" if is_pointer => {
                self.bump();
                Expression::plain(opcode, [TypedValue::new(ty, self.symbol()?)])
            }
            _ if is_operation(opcode) => {
                let (expression, result) = self.operation()?;
                if let Some(result) = result
                    && result != ty
                {
                    return Err(self.error_at(start, format_args!("this constant is a '{result}', not a '{ty}'")));
                }
                if opcode == "splat" && !is_splat_of(&expression, ty) {
                    return Err(self.error_at(start, format_args!("this splat is no '{ty}'")));
                }
                expression
            }
            _ => return Err(self.expected_value(ty)),
        };
        self.made(start, Attribute::try_new(expression))
    }

    /// Reads the words after the opcode of an expression, such as `inbounds` or `sideeffect`.
    fn expression_flags(&mut self) -> Vec<Identifier> {
        let mut flags = Vec::new();
        while is_word(self.word()) && self.word() != "inrange" {
            flags.push(Identifier::new(self.bump().as_str()));
        }
        flags
    }

    /// Reads `asm sideeffect "code", "constraints"`.
    fn inline_assembly(&mut self) -> Parsed<Expression> {
        self.bump();
        let flags = self.expression_flags();
        let code = self.string()?;
        self.expect(b',')?;
        let constraints = self.string()?;
        let operands = [code, constraints].map(|text| TypedValue::new(Type::none(), text.into()));
        Ok(Expression::new("asm".into(), flags, Vec::new(), None, operands.into()))
    }

    /// Reads an opcode with its operands in parentheses. It also returns the type of the result for a cast, a binary
    /// operation or a `getelementptr`.
    pub(super) fn operation(&mut self) -> Parsed<(Expression, Option<Type>)> {
        let form = form_of(self.word());
        let opcode = self.bump();
        let flags = self.expression_flags();
        // Since LLVM 19, `inrange(low, high)` is a flag.
        let mut range = Vec::new();
        if self.eat_word("inrange") {
            self.expect(b'(')?;
            range.push(self.integer()?);
            self.expect(b',')?;
            range.push(self.integer()?);
            self.expect(b')')?;
        }

        self.expect(b'(')?;
        let mut source_type = None;
        if opcode.is_word("getelementptr") {
            source_type = Some(self.ty()?);
            self.expect(b',')?;
        }
        let mut operands = Vec::new();
        while operands.is_empty() || self.eat(b',') {
            // Up to LLVM 18, `inrange` marks one of the indices.
            if self.eat_word("inrange") {
                range = vec![operands.len() as i64];
            }
            operands.push(self.typed_constant()?);
        }
        let first_type = operands[0].ty();
        let result = match form {
            Some(Form::Cast) => {
                self.expect_word("to")?;
                Some(self.ty()?)
            }
            Some(Form::Binary) if operands.len() == 2 && operands[1].ty() == first_type => Some(first_type),
            Some(Form::Binary) => return Err(self.error_at(opcode.start, "expected two operands of one type")),
            _ if source_type.is_some() => address_type(first_type, operands.iter().map(TypedValue::ty)),
            _ => None,
        };
        self.expect(b')')?;
        Ok((Expression::new(opcode.as_str().into(), flags, range, source_type, operands), result))
    }

    /// Reads `blockaddress(@function, %block)`. The block is replaced by the tag that the prescan gave it.
    fn block_address(&mut self, ty: Type) -> Parsed<Expression> {
        self.bump();
        self.expect(b'(')?;
        let blocks = self.definitions.addressed_blocks.get(&self.token.name());
        let function = self.symbol()?;
        self.expect(b',')?;
        let block = self.expect_token(Kind::Local, "the name of a block")?;
        let addressed = blocks.and_then(|blocks| blocks.get(&block.name())).ok_or_else(|| self.undefined(block))?;
        self.expect(b')')?;
        let tag = TypedValue::new(Type::i32(), (addressed.tag as i32).into());
        Ok(Expression::plain("blockaddress", [TypedValue::new(ty, function), tag]))
    }
}
