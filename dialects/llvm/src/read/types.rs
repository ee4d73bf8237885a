//! Types.
//!
//! A named type is parsed on its first use, by seeking to its definition and back. Definitions may nest, so a short file
//! can define a type whose text is exponentially long once each name in it is replaced by its definition. The IR shares
//! the parts, but a message or MLIR text may spell them out. So the reader computes this *expanded length*, and limits it.

use isogloss_ir::define::ExactType;
use isogloss_ir::types::{Dimension, IntegerType, VectorType};
use isogloss_ir::{FloatFormat, Invalid, Parsed, Scanner, Type};

use super::Reader;
use super::lexer::{Kind, Token};
use super::prescan::{NamedType, ParsedDefinition};
use crate::types::{
    ArrayType, ByteType, FunctionType, LabelType, MetadataType, PpcFp128Type, StructType, TargetType, TokenType,
    X86AmxType, X86MmxType, pointer, void,
};

/// The limit on the expanded length of a named struct, which is spelled out only in messages.
const STRUCT_LIMIT: usize = 1 << 24;
/// The limit on the expanded length of any other named type. Its name is a mere alias, so it is spelled out at each use.
const ALIAS_LIMIT: usize = 1 << 16;
/// How many letters and parameters a target type may have. MLIR text has no alias for it, and repeats it at each use.
const TARGET_LIMIT: usize = 256;
/// LLVM keeps an address space in 24 bits.
const ADDRESS_SPACE_LIMIT: u32 = 1 << 24;

/// The type that is spelled as the one word `word`.
fn keyword_type(word: &str) -> Option<Type> {
    Some(match word {
        "ptr" => pointer(0),
        "void" => void(),
        "half" => Type::float(FloatFormat::F16),
        "bfloat" => Type::float(FloatFormat::BF16),
        "float" => Type::f32(),
        "double" => Type::f64(),
        "x86_fp80" => Type::float(FloatFormat::F80),
        "fp128" => Type::float(FloatFormat::F128),
        "ppc_fp128" => PpcFp128Type::ty(),
        "token" => TokenType::ty(),
        "label" => LabelType::ty(),
        "metadata" => MetadataType::ty(),
        "x86_amx" => X86AmxType::ty(),
        "x86_mmx" => X86MmxType::ty(),
        _ if word.starts_with('b') => {
            let width = word[1..].parse().ok()?;
            Type::try_new(ByteType::new(width)).ok()?
        }
        _ => {
            let width = word.strip_prefix('i')?.parse().ok()?;
            (1..=IntegerType::MAX_WIDTH).contains(&width).then(|| Type::integer(width))?
        }
    })
}

impl<'s> Reader<'s> {
    pub(super) fn is_at_type(&self) -> bool {
        matches!(self.token.kind, Kind::Local | Kind::Punct(b'[' | b'{' | b'<'))
            || self.word() == "target"
            || keyword_type(self.word()).is_some()
    }

    /// Whether the `*` or `addrspace(1)*` of an old typed pointer is next.
    fn is_at_pointer_suffix(&self) -> bool {
        self.is_at(b'*') || self.token.is_word("addrspace")
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let mut ty = match self.eat_keyword(keyword_type) {
            Some(ty) if ty == pointer(0) => self.address_space()?.map_or(ty, pointer),
            Some(ty) => ty,
            None if self.token.kind == Kind::Local => {
                let name = self.bump();
                // A typed pointer becomes an opaque one, so any type will do for what it points to. That must not be
                // parsed, because it may be the very struct that holds the pointer.
                if self.is_at_pointer_suffix() { Type::i8() } else { self.named_type(name)? }
            }
            None => self.nested(Self::compound_type)?,
        };
        // Each suffix makes a pointer to the type so far, or a function that returns it.
        loop {
            if self.is_at_pointer_suffix() {
                let space = self.address_space()?;
                self.expect(b'*')?;
                ty = pointer(space.unwrap_or(0));
            } else if self.eat(b'(') {
                let (parameters, is_variadic) = self.nested(|r| r.parameter_list(Self::ty))?;
                ty = self.made(start, Type::try_new(FunctionType::new(ty, parameters, is_variadic)))?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// Reads what follows the `(` of a function. It returns the parameters, and whether they end in `...`.
    pub(super) fn parameter_list<T>(
        &mut self,
        mut parameter: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<(Vec<T>, bool)> {
        let mut parameters = Vec::new();
        while self.has_next_item(b')', parameters.is_empty())? {
            if self.eat_word("...") {
                self.expect(b')')?;
                return Ok((parameters, true));
            }
            parameters.push(parameter(self)?);
        }
        Ok((parameters, false))
    }

    /// Reads `addrspace(7)` or `addrspace("name")` if it is next.
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let space = if self.token.kind == Kind::String
            && let Some(space) = self.definitions.address_spaces.lookup(self.token.as_str())
        {
            self.bump();
            space
        } else {
            let number = |word: &str| word.parse().ok().filter(|&space: &u32| space < ADDRESS_SPACE_LIMIT);
            self.expect_keyword("the number of an address space", number)?
        };
        self.expect(b')')?;
        Ok(Some(space))
    }

    /// Reads a struct, an array, a vector or a target type.
    fn compound_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let ty = if self.is_at_struct() {
            Type::try_new(self.struct_body()?)
        } else if self.eat(b'[') {
            let (length, element) = self.length_and_element(b']')?;
            Type::try_new(ArrayType::new(length, element))
        } else if self.eat(b'<') {
            let is_scalable = self.eat_word("vscale");
            if is_scalable {
                self.expect_word("x")?;
            }
            let (length, element) = self.length_and_element(b'>')?;
            let dimension = if is_scalable { Dimension::Scalable(length) } else { length.into() };
            Type::try_new(VectorType::new([dimension], element))
        } else if self.eat_word("target") {
            Type::try_new(self.target_type(start)?)
        } else {
            return Err(self.expected("a type"));
        };
        self.made(start, ty)
    }

    fn is_at_struct(&self) -> bool {
        self.is_at(b'{') || (self.is_at(b'<') && self.peek().kind == Kind::Punct(b'{'))
    }

    /// Reads `{ i8, i32 }` or the packed `<{ i8, i32 }>`.
    fn struct_body(&mut self) -> Parsed<StructType> {
        let is_packed = self.eat(b'<');
        self.expect(b'{')?;
        let fields = self.list(b'}', Self::ty)?;
        if is_packed {
            self.expect(b'>')?;
        }
        Ok(StructType::new(fields).with_packed(is_packed))
    }

    /// Reads `4 x i8` and `close`.
    fn length_and_element(&mut self, close: u8) -> Parsed<(u64, Type)> {
        let length = self.integer()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(close)?;
        Ok((length, element))
    }

    /// Reads the `("name", types..., integers...)` of the target type at `start`.
    fn target_type(&mut self, start: usize) -> Parsed<TargetType> {
        self.expect(b'(')?;
        let name = self.string()?;
        let mut types = Vec::new();
        let mut integers = Vec::new();
        while self.has_next_item(b')', false)? {
            if integers.is_empty() && self.is_at_type() {
                types.push(self.ty()?);
            } else {
                integers.push(self.integer()?);
            }
        }
        let fits = name.len() + types.len() + integers.len() <= TARGET_LIMIT;
        let message = || format!("this type is past the limit of {TARGET_LIMIT} letters and parameters");
        self.made(start, Invalid::unless(fits, message))?;
        Ok(TargetType::new(name, types, integers))
    }

    /// The type called `name`. Its definition is parsed now if this is its first use.
    pub(super) fn named_type(&mut self, name: Token<'s>) -> Parsed<Type> {
        let definition = self.definitions.types.get(&name.name()).ok_or_else(|| self.undefined(name))?;
        if let Some(parsed) = definition.parsed.get() {
            let NamedType { ty, expanded_length } = parsed.value;
            self.expanded_length = self.expanded_length.wrapping_add(expanded_length);
            let is_alias = ty.get::<StructType>().is_none_or(|structure| structure.name().is_none());
            self.charge(name.start, if is_alias { expanded_length } else { 0 })?;
            return Ok(ty);
        }
        if self.types_in_progress.contains(&definition.start) {
            return Err(self.error_at(name.start, format_args!("`{}` holds itself", self.spelling(name))));
        }
        let resume_at = self.token;
        self.types_in_progress.push(definition.start);
        let parsed = self.parse_type_definition(name, definition.start)?;
        self.types_in_progress.pop();
        self.token = resume_at;
        Ok(definition.parsed.get_or_init(|| parsed).value.ty)
    }

    /// Seeks to `start`, and reads the `type ...` that defines `name`.
    fn parse_type_definition(&mut self, name: Token<'s>, start: usize) -> Parsed<ParsedDefinition<NamedType>> {
        let length_before = self.expanded_length;
        self.seek(start);
        self.expect_word("type")?;
        let (ty, limit) = if self.eat_word("opaque") {
            (Type::try_new(StructType::opaque(name.name().to_text())), STRUCT_LIMIT)
        } else if self.is_at_struct() {
            (Type::try_new(self.nested(Self::struct_body)?.with_name(name.name().to_text())), STRUCT_LIMIT)
        } else {
            (Ok(self.nested(Self::ty)?), ALIAS_LIMIT)
        };
        let end = self.token.start;

        // The names in the definition have added their expanded lengths to the total. Its own text is added here.
        self.expanded_length = self.expanded_length.wrapping_add(end - start);
        let expanded_length = self.expanded_length.wrapping_sub(length_before);
        if expanded_length > limit {
            let message = format_args!("`{}` expands past the limit of {} KiB", self.spelling(name), limit >> 10);
            return Err(self.error_at(start, message));
        }
        Ok(ParsedDefinition { value: NamedType { ty: self.made(start, ty)?, expanded_length }, end })
    }
}
