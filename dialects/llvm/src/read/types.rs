//! Types.

use isogloss_ir::define::ExactType;
use isogloss_ir::types::{Dimension, IntegerType, VectorType};
use isogloss_ir::{FloatFormat, Invalid, Parsed, Scanner, Type};

use super::Reader;
use super::lexer::{Kind, Token};
use crate::types::{
    ArrayType, ByteType, FunctionType, LabelType, MetadataType, PpcFp128Type, StructType, TargetType, TokenType,
    X86AmxType, X86MmxType, pointer, void,
};

/// How long a struct may be with all names in it spelled out, as a message shows it.
const STRUCT_LIMIT: usize = 1 << 24;
/// The same for a name of any other type, which is spelled out wherever it is used.
const SYNONYM_LIMIT: usize = 1 << 16;
/// How many letters and parameters a target type may have. MLIR text has no alias for it, and repeats it at each use.
const TARGET_LIMIT: usize = 256;

/// The type that is spelled as one word.
fn simple_type(word: &str) -> Option<Type> {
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
        _ if word.starts_with('b') => Type::try_new(ByteType::new(word[1..].parse().ok()?)).ok()?,
        _ => Type::integer(
            word.strip_prefix('i')?.parse().ok().filter(|bits| (1..=IntegerType::MAX_WIDTH).contains(bits))?,
        ),
    })
}

impl<'s> Reader<'s> {
    pub(super) fn is_at_type(&self) -> bool {
        matches!(self.token.kind, Kind::Local | Kind::Sign(b'[' | b'{' | b'<'))
            || self.word() == "target"
            || simple_type(self.word()).is_some()
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let mut ty = match self.keyword(simple_type) {
            Some(ty) if ty == pointer(0) => self.address_space()?.map_or(ty, pointer),
            Some(ty) => ty,
            None if self.token.kind == Kind::Local => {
                let name = self.bump();
                // What an old typed pointer points to does not matter, and may be the struct that is being read.
                if self.is_at(b'*') || self.token.is_word("addrspace") { Type::i8() } else { self.named_type(name)? }
            }
            None => self.nested(Self::compound_type)?,
        };
        loop {
            ty = if self.is_at(b'*') || self.token.is_word("addrspace") {
                let space = self.address_space()?;
                self.expect(b'*').map(|()| pointer(space.unwrap_or(0)))?
            } else if self.eat(b'(') {
                let (parameters, is_variadic) = self.nested(|r| r.parameters(Self::ty))?;
                self.made(start, Type::try_new(FunctionType::new(ty, parameters, is_variadic)))?
            } else {
                return Ok(ty);
            };
        }
    }

    /// Reads what follows the `(` of a function, and whether that ends in `...`.
    pub(super) fn parameters<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<(Vec<T>, bool)> {
        let mut items = Vec::new();
        while self.goes_on(b')', items.is_empty())? {
            if self.eat_word("...") {
                return self.expect(b')').map(|()| (items, true));
            }
            items.push(item(self)?);
        }
        Ok((items, false))
    }

    /// Reads `addrspace(N)` if it is next.
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        let number = |word: &str| word.parse().ok().filter(|&space: &u32| space < 1 << 24);
        let rule = |r: &mut Self| match r.outline.space(r.token.as_str()).filter(|_| r.token.kind == Kind::String) {
            Some(space) => r.string().map(|_| space),
            None => r.required("the number of an address space", number),
        };
        self.eat_word("addrspace").then(|| self.parenthesized(rule)).transpose()
    }

    fn is_at_struct(&self) -> bool {
        self.is_at(b'{') || (self.is_at(b'<') && self.peek().kind == Kind::Sign(b'{'))
    }

    fn struct_body(&mut self) -> Parsed<StructType> {
        let is_packed = self.eat(b'<');
        self.expect(b'{')?;
        let structure = StructType::new(self.list(b'}', Self::ty)?).with_packed(is_packed);
        if is_packed { self.expect(b'>').map(|()| structure) } else { Ok(structure) }
    }

    /// Reads `4 x i8` and `close`.
    fn sequence(&mut self, close: u8) -> Parsed<(u64, Type)> {
        let length = self.integer()?;
        self.expect_word("x")?;
        self.ty().and_then(|element| self.expect(close).map(|()| (length, element)))
    }

    fn compound_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let ty = if self.is_at_struct() {
            Type::try_new(self.struct_body()?)
        } else if self.eat(b'[') {
            let (length, element) = self.sequence(b']')?;
            Type::try_new(ArrayType::new(length, element))
        } else if self.eat(b'<') {
            let is_scalable = self.eat_word("vscale") && self.expect_word("x").map(|()| true)?;
            let (length, element) = self.sequence(b'>')?;
            Type::try_new(VectorType::new(
                [if is_scalable { Dimension::Scalable(length) } else { length.into() }],
                element,
            ))
        } else if self.eat_word("target") {
            self.expect(b'(')?;
            let (name, mut types, mut integers) = (self.string()?, Vec::new(), Vec::new());
            while self.goes_on(b')', false)? {
                if integers.is_empty() && self.is_at_type() {
                    types.push(self.ty()?)
                } else {
                    integers.push(self.integer()?)
                }
            }
            let fits = name.len() + types.len() + integers.len() <= TARGET_LIMIT;
            self.made(
                start,
                Invalid::unless(fits, || {
                    format!("this type is past the limit of {TARGET_LIMIT} letters and parameters")
                }),
            )?;
            Type::try_new(TargetType::new(name, types, integers))
        } else {
            return Err(self.expected("a type"));
        };
        self.made(start, ty)
    }

    /// The type called `name`, whose definition is read now if it has not been yet.
    pub(super) fn named_type(&mut self, name: Token<'s>) -> Parsed<Type> {
        let definition = self.outline.types.get(&name.name()).ok_or_else(|| self.undefined(name))?;
        if let Some(&((ty, length), _)) = definition.read.get() {
            self.spelled_out = self.spelled_out.wrapping_add(length);
            let is_synonym = ty.get::<StructType>().is_none_or(|structure| structure.name().is_none());
            self.spend(name.start, if is_synonym { length } else { 0 })?;
            return Ok(ty);
        } else if self.open_types.contains(&definition.offset) {
            return Err(self.error_at(name.start, format_args!("`{}` holds itself", self.spelling(name))));
        }
        let (back, before) = (self.token, self.spelled_out);
        self.open_types.push(definition.offset);
        self.jump(definition.offset);
        self.expect_word("type")?;
        let (ty, limit) = match self.eat_word("opaque") {
            true => (Type::try_new(StructType::opaque(name.name().to_text())), STRUCT_LIMIT),
            false if self.is_at_struct() => {
                (Type::try_new(self.nested(Self::struct_body)?.with_name(name.name().to_text())), STRUCT_LIMIT)
            }
            false => (Ok(self.nested(Self::ty)?), SYNONYM_LIMIT),
        };
        self.spelled_out = self.spelled_out.wrapping_add(self.token.start - definition.offset);
        let length = self.spelled_out.wrapping_sub(before);
        if length > limit {
            let message = format_args!("`{}` expands past the limit of {} KiB", self.spelling(name), limit >> 10);
            return Err(self.error_at(definition.offset, message));
        }
        let read = ((self.made(definition.offset, ty)?, length), self.token.start);
        self.open_types.pop();
        self.token = back;
        Ok(definition.read.get_or_init(|| read).0.0)
    }
}
