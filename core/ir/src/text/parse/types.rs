//! The builtin types, and the cache that spares reading a type or attribute twice.

use rustc_hash::FxHashMap;

use super::literal::digits;
use super::{Caches, Parsed, Parser, SMALL_EXPANSION, ShortList};
use crate::support::brackets::guess_angled_length;
use crate::values::affine::AffineMap;
use crate::values::attributes::StridedLayout;
use crate::values::footprint::Footprint;
use crate::values::types::{
    ComplexType, Dimension, FunctionType, IntegerType, MemRefType, Signedness, TensorType, TupleType, VectorType,
};
use crate::values::{FloatFormat, Invalid, Type};

/// A cache with this many entries is emptied, so that a file in which nothing repeats does not fill the memory.
const CACHE_ENTRIES: usize = 1 << 15;

/// The type that a word like `i7`, `si8` or `ui64` names. A width that is too large is rejected later, when the type is
/// made.
fn integer_type(word: &[u8]) -> Option<IntegerType> {
    let (signedness, width_digits) = match word {
        [b'i', rest @ ..] => (Signedness::Signless, rest),
        [b's', b'i', rest @ ..] => (Signedness::Signed, rest),
        [b'u', b'i', rest @ ..] => (Signedness::Unsigned, rest),
        _ => return None,
    };
    if width_digits.is_empty() {
        return None;
    }
    let mut width = 0u32;
    for &digit in width_digits {
        width = width.saturating_mul(10).saturating_add(char::from(digit).to_digit(10)?);
    }
    Some(IntegerType::new(width, signedness))
}

/// The type that `word` names by itself, or `None` if it is not such a keyword.
#[inline]
fn scalar_type(word: &[u8]) -> Option<Result<Type, Invalid>> {
    Some(Ok(match word {
        b"i1" => Type::i1(),
        b"i8" => Type::i8(),
        b"i16" => Type::i16(),
        b"i32" => Type::i32(),
        b"i64" => Type::i64(),
        b"f32" => Type::f32(),
        b"f64" => Type::f64(),
        b"index" => Type::index(),
        b"none" => Type::none(),
        // A shortcut for the containers, which would otherwise be compared with the name of every float format.
        [] | [b'm' | b'v' | b'c', ..] | b"tensor" => return None,
        _ => match integer_type(word) {
            Some(integer) => return Some(Type::try_new(integer)),
            None => Type::float(FloatFormat::ALL.into_iter().find(|format| format.name().as_bytes() == word)?),
        },
    }))
}

fn is_container(word: &[u8]) -> bool {
    matches!(word, b"tensor" | b"memref" | b"vector" | b"complex" | b"tuple")
}

impl<'s> Parser<'s> {
    /// Reads a type.
    pub fn ty(&mut self) -> Parsed<Type> {
        if self.is_at("!") {
            return self.dialect_type();
        }
        let word = self.peek_identifier();
        if let Some(scalar) = scalar_type(word) {
            let scalar = scalar.map_err(|why| self.error(why))?;
            self.advance(word.len());
            return Ok(scalar);
        }
        match self.peek() {
            b'(' => self.nested(|p| p.checked(|p| p.function_type().map(Type::try_new))),
            _ if is_container(word) => self.cached_type(|p| p.checked(|p| p.container_type(word))),
            _ => Err(self.expected("a type")),
        }
    }

    /// Whether a type is next.
    pub fn is_at_type(&self) -> bool {
        let word = self.peek_identifier();
        matches!(self.peek(), b'(' | b'!') || is_container(word) || scalar_type(word).is_some()
    }

    /// Reads any number of types with commas between them.
    pub fn type_list(&mut self) -> Parsed<ShortList<Type>> {
        if self.is_at_type() { self.separated(Self::ty) } else { Ok(ShortList::default()) }
    }

    /// Reads what follows an arrow: one type, or a list in parentheses.
    #[inline]
    pub fn result_types(&mut self) -> Parsed<ShortList<Type>> {
        if self.is_at("(") {
            return self.delimited("(", ")", Self::ty);
        }
        let mut one = ShortList::default();
        one.push(self.ty()?);
        Ok(one)
    }

    /// Reads `(inputs) -> results`, or an alias of a function type, as two lists.
    #[inline]
    pub fn functional_type(&mut self) -> Parsed<(ShortList<Type>, ShortList<Type>)> {
        if !self.is_at("(") {
            let start = self.offset;
            let function = self.ty()?.get::<FunctionType>();
            let function = function.ok_or_else(|| self.error_at(start, "expected a function type"))?;
            return Ok((function.inputs().collect(), function.results().collect()));
        }
        let inputs = self.delimited("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    fn function_type(&mut self) -> Parsed<FunctionType> {
        let (inputs, results) = self.functional_type()?;
        Ok(FunctionType::new(inputs.iter().copied(), results.iter().copied()))
    }

    /// [`cached`](Self::cached) for a type.
    pub(super) fn cached_type(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<Type> + Send) -> Parsed<Type> {
        self.cached(|caches| &mut caches.types, |ty| ty.footprint(), rule)
    }

    /// Runs `rule`, unless the text that it would read has been read before. The text must end with the `>` of its
    /// first `<`.
    ///
    /// The key of the cache is the text itself, and its end is only guessed, by counting angle brackets. That is safe
    /// because a key is only stored if `rule` did read exactly that text.
    #[inline]
    pub(super) fn cached<T: Clone + Send>(
        &mut self,
        cache: impl for<'c> Fn(&'c mut Caches<'s>) -> &'c mut FxHashMap<&'s [u8], T>,
        footprint: impl FnOnce(&T) -> Footprint,
        rule: impl FnOnce(&mut Self) -> Parsed<T> + Send,
    ) -> Parsed<T> {
        let start = self.offset;
        let text = &self.rest()[..guess_angled_length(self.rest()).unwrap_or(0)];
        if let Some(known) = cache(&mut self.caches).get(text).cloned() {
            self.advance(text.len());
            return Ok(known);
        }
        let read = self.nested(rule)?;
        let was_guessed_right = self.previous_end == start + text.len();
        // A hit in the cache counts neither line breaks nor expansions, so a text that has any is not stored.
        if was_guessed_right && !text.contains(&b'\n') && u64::from(footprint(&read).size) <= SMALL_EXPANSION {
            let cache = cache(&mut self.caches);
            if cache.len() == CACHE_ENTRIES {
                cache.clear();
            }
            cache.insert(text, read.clone());
        }
        Ok(read)
    }

    /// Reads a type like `tensor<...>`. The outer result is for errors of syntax, and the inner one for the rules of
    /// the type.
    fn container_type(&mut self, keyword: &[u8]) -> Parsed<Result<Type, Invalid>> {
        self.advance(keyword.len());
        if keyword == b"tuple" {
            return Ok(Type::try_new(TupleType::new(self.delimited::<_, Vec<_>>("<", ">", Self::ty)?)));
        }
        self.enclosed("<", ">", |p| {
            Ok(match keyword {
                b"complex" => Type::try_new(ComplexType::new(p.ty()?)),
                b"vector" => Type::try_new(VectorType::new(p.dimensions()?, p.ty()?)),
                b"tensor" => Type::try_new(p.tensor_contents()?),
                _ => Type::try_new(p.memref_contents()?),
            })
        })
    }

    fn tensor_contents(&mut self) -> Parsed<TensorType> {
        let tensor = match self.shape()? {
            Some(dimensions) => TensorType::ranked(dimensions, self.ty()?),
            None => TensorType::unranked(self.ty()?),
        };
        let encoding = if self.eat(",") && !self.is_at(">") { Some(self.attribute()?) } else { None };
        Ok(tensor.with_encoding(encoding))
    }

    fn memref_contents(&mut self) -> Parsed<MemRefType> {
        let memref = match self.shape()? {
            Some(dimensions) => MemRefType::ranked(dimensions, self.ty()?),
            None => MemRefType::unranked(self.ty()?),
        };
        let first = if self.eat(",") { Some(self.attribute()?) } else { None };
        let second = if self.eat(",") { Some(self.attribute()?) } else { None };
        // The layout and the memory space are both optional, so a single attribute is told by its kind.
        Ok(match (first, second) {
            (Some(only), None) if !only.is::<AffineMap>() && !only.is::<StridedLayout>() => {
                memref.with_memory_space(only)
            }
            (layout, space) => memref.with_layout(layout).with_memory_space(space),
        })
    }

    /// Reads `*x`, which gives `None`, or the dimensions.
    fn shape(&mut self) -> Parsed<Option<Vec<Dimension>>> {
        if self.eat("*") { self.times().map(|()| None) } else { self.dimensions().map(Some) }
    }

    /// Reads the dimensions before an element type, each with its `x`: `4x?x[8]x`.
    pub fn dimensions(&mut self) -> Parsed<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        loop {
            dimensions.push(match self.peek() {
                b'0'..=b'9' => Dimension::Fixed(self.size()?),
                b'[' => Dimension::Scalable(self.enclosed("[", "]", Self::size)?),
                _ if self.eat("?") => Dimension::Dynamic,
                _ => return Ok(dimensions),
            });
            self.times()?;
        }
    }

    /// Reads decimal digits only, since `0x4` is a size 0 and then a size 4.
    pub fn size(&mut self) -> Parsed<u64> {
        let digits = digits(self.rest());
        let size = String::from_utf8_lossy(digits).parse().map_err(|_| self.expected("a size that fits 63 bits"))?;
        self.advance(digits.len());
        Ok(size)
    }

    /// Reads the `x` after a dimension. It is not a keyword, because the element type follows it without a space.
    pub fn times(&mut self) -> Parsed<()> {
        if self.peek() != b'x' {
            return Err(self.expected("'x' after a dimension"));
        }
        self.advance(1);
        Ok(())
    }
}
