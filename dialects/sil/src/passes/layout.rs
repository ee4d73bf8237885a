//! The words that hold a value or the fields of an object.
//!
//! A word is an integer or a reference. An aggregate has the words of its members one after the other, and the cases of an
//! enum do not share any. So each word has one type for good, and counting needs no look at a case.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use isogloss_arc::types::{address, reference};
use isogloss_ir::Type;
use isogloss_ir::types::FunctionType as Signature;
use rustc_hash::FxHashMap;

use super::{Lowered, refuse};
use crate::Typing;
use crate::attributes::{Declaration, DeclarationKind};
use crate::types::{
    self, AddressType, Convention, FunctionType, MetatypeType, NamedType, OptionalType, Representation, TupleType,
    strip_wrappers,
};

/// The most words in a value. Each costs an op wherever the value is loaded, stored or copied.
const VALUE_LIMIT: usize = 256;
/// The most words in an object.
const OBJECT_LIMIT: usize = 1 << 16;
/// How deep structs, tuples and enums may lie in one another.
const DEPTH_LIMIT: usize = 64;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Shape {
    /// The words of its parts, if it has any, one after the other.
    #[default]
    Product,
    /// One reference that is not null.
    Object,
    /// The position of the case, and then the words of every payload. Those of the other cases are zero or null, so
    /// that counting need not look at the case.
    Tagged,
    /// An optional object, whose `none` is null.
    Nullable,
}

/// A field, an element, or the payload of a case.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) position: usize,
    pub(super) ty: Type,
    pub(super) words: Range<usize>,
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) shape: Shape,
    pub(super) words: Vec<Type>,
    pub(super) parts: Vec<Part>,
    positions: FxHashMap<&'static [u8], usize>,
    /// How many levels of types lie inside it.
    height: usize,
}

impl Layout {
    fn word(shape: Shape, ty: Type) -> Self {
        Self { shape, words: vec![ty], ..Self::default() }
    }

    pub(super) fn named(&self, name: impl AsRef<[u8]>) -> Lowered<Part> {
        match self.positions.get(name.as_ref()) {
            Some(&position) => self.numbered(position),
            None => refuse!("its operand has no member `{}`", name.as_ref().escape_ascii()),
        }
    }

    /// The names of its parts.
    pub(super) fn names(&self) -> impl Iterator<Item = &'static [u8]> {
        self.positions.keys().copied()
    }

    pub(super) fn numbered(&self, position: usize) -> Lowered<Part> {
        let Some(part) = self.parts.get(position) else { refuse!("its operand has no element #{position}") };
        Ok(part.clone())
    }

    /// The case called `name`, if this is the layout of an enum.
    pub(super) fn case(&self, name: impl AsRef<[u8]>) -> Lowered<Part> {
        match self.shape {
            Shape::Tagged | Shape::Nullable => self.named(name),
            Shape::Product | Shape::Object => refuse!("it works on no enum"),
        }
    }
}

/// The width of one of the standard library's wrappers of an integer, which no file declares in full.
fn library_width(name: &str) -> Option<u32> {
    match name.strip_prefix('U').unwrap_or(name) {
        _ if name == "Bool" => Some(1),
        "Int8" => Some(8),
        "Int16" => Some(16),
        "Int32" => Some(32),
        "Int" | "Int64" => Some(64),
        _ => None,
    }
}

type Members = Vec<(Option<&'static str>, Type)>;

fn members(declaration: &Declaration) -> Members {
    declaration.members().map(|it| (Some(it.name().as_str()), it.ty().unwrap_or_else(types::unit))).collect()
}

/// Where a type stands in the one whose layout was asked for.
#[derive(Clone, Copy)]
struct Nesting {
    outermost: Type,
    depth: usize,
}

type Cache = RwLock<FxHashMap<Type, Arc<Layout>>>;

fn cached(cache: &Cache, ty: Type, compute: impl FnOnce() -> Lowered<Layout>) -> Lowered<Arc<Layout>> {
    if let Some(known) = cache.read().unwrap_or_else(PoisonError::into_inner).get(&ty) {
        return Ok(known.clone());
    }
    let layout = Arc::new(compute()?);
    cache.write().unwrap_or_else(PoisonError::into_inner).insert(ty, layout.clone());
    Ok(layout)
}

/// The layouts of a module's types, which all threads share. No answer depends on what was asked before.
pub(super) struct Layouts {
    typing: Typing,
    values: Cache,
    objects: Cache,
}

impl Layouts {
    pub(super) fn new(typing: Typing) -> Self {
        Self { typing, values: Cache::default(), objects: Cache::default() }
    }

    /// That of a value of `ty`, which is no address.
    pub(super) fn of(&self, ty: Type) -> Lowered<Arc<Layout>> {
        self.of_nested(ty, Nesting { outermost: strip_wrappers(ty), depth: 0 })
    }

    fn of_nested(&self, ty: Type, Nesting { outermost, depth }: Nesting) -> Lowered<Arc<Layout>> {
        if depth < DEPTH_LIMIT {
            let inside = Nesting { outermost, depth: depth + 1 };
            let layout = cached(&self.values, strip_wrappers(ty), || self.lay_out(strip_wrappers(ty), inside))?;
            if depth + layout.height < DEPTH_LIMIT {
                return Ok(layout);
            }
        }
        refuse!("'{outermost}' holds itself, or lies past the limit of {DEPTH_LIMIT} types in one another")
    }

    fn lay_out(&self, ty: Type, inside: Nesting) -> Lowered<Layout> {
        if ty.is_index() || ty.is_signless_integer() && matches!(ty.bit_width(), Some(1..=64)) {
            Ok(Layout::word(Shape::Product, if ty.is_index() { Type::i64() } else { ty }))
        } else if types::is_builtin(ty, "NativeObject") {
            Ok(Layout::word(Shape::Object, reference()))
        } else if ty.get().is_some_and(|it: &MetatypeType| !it.is_existential()) {
            // No instruction that is lowered looks at one.
            Ok(Layout::default())
        } else if let Some(tuple) = ty.get::<TupleType>() {
            self.join(ty, Layout::default(), tuple.types().map(|ty| (None, ty)).collect(), VALUE_LIMIT, inside)
        } else if let Some(wrapped) = ty.get().map(OptionalType::wrapped) {
            let cases = vec![(Some("some"), wrapped), (Some("none"), types::unit())];
            match self.of_nested(wrapped, inside)?.shape {
                Shape::Object => {
                    self.join(ty, Layout { shape: Shape::Nullable, ..Layout::default() }, cases, 1, inside)
                }
                _ => self.tagged(ty, cases, inside),
            }
        } else if let Some(named) = ty.get::<NamedType>() {
            self.nominal(ty, named, inside)
        } else {
            refuse!("there is no lowering for the type '{ty}'")
        }
    }

    fn nominal(&self, ty: Type, named: &NamedType, inside: Nesting) -> Lowered<Layout> {
        let is_imported = self.typing.declaration(ty).is_none_or(|it| it.contents().is_some());
        if let Some(width) = library_width(named.name().as_str()).filter(|_| is_imported) {
            return self.join(ty, Layout::default(), vec![(Some("_value"), Type::integer(width))], 1, inside);
        }
        let declaration = self.declaration(ty)?;
        match (declaration.kind(), members(declaration)) {
            (DeclarationKind::Class, _) => Ok(Layout::word(Shape::Object, reference())),
            (DeclarationKind::Struct, fields) => self.join(ty, Layout::default(), fields, VALUE_LIMIT, inside),
            (_, cases) => self.tagged(ty, cases, inside),
        }
    }

    /// The declaration of `ty`, if it is of a kind that can be lowered.
    fn declaration(&self, ty: Type) -> Lowered<&Declaration> {
        let Some(declaration) = self.typing.declaration(ty).filter(|it| it.contents().is_none()) else {
            refuse!("the module does not say what '{ty}' holds")
        };
        let obstacle = match declaration {
            it if it.kind() == DeclarationKind::Protocol => "is a protocol",
            it if it.parameter_count() > 0 => "is generic",
            it if it.is_noncopyable() => "is noncopyable",
            it if it.members().any(|case| case.is_indirect()) => "has an indirect case",
            _ if self.typing.superclass(ty).is_some() => "may have a superclass",
            _ => return Ok(declaration),
        };
        refuse!("there is no lowering for '{ty}', which {obstacle}")
    }

    fn tagged(&self, ty: Type, cases: Members, inside: Nesting) -> Lowered<Layout> {
        let tag = if cases.len() <= 2 { Type::i1() } else { Type::i32() };
        self.join(ty, Layout::word(Shape::Tagged, tag), cases, VALUE_LIMIT, inside)
    }

    /// Appends the words of `members` to `layout`, which may have at most `limit`.
    fn join(
        &self,
        whole: Type,
        mut layout: Layout,
        members: Members,
        limit: usize,
        inside: Nesting,
    ) -> Lowered<Layout> {
        for (position, (name, ty)) in members.into_iter().enumerate() {
            let start = layout.words.len();
            let member = self.of_nested(ty, inside)?;
            layout.words.extend(&member.words);
            layout.height = layout.height.max(member.height + 1);
            if layout.words.len() > limit {
                refuse!("the size of '{whole}' goes past the limit of {limit} words");
            }
            layout.parts.push(Part { position, ty, words: start..layout.words.len() });
            layout.positions.extend(name.map(|name| (name.as_bytes(), position)));
        }
        Ok(layout)
    }

    /// That of the fields of an instance of `class`.
    pub(super) fn of_object(&self, class: Type) -> Lowered<Arc<Layout>> {
        let class = strip_wrappers(class);
        cached(&self.objects, class, || {
            let declaration = self.declaration(class)?;
            if declaration.kind() != DeclarationKind::Class {
                refuse!("'{class}' is no class");
            }
            let inside = Nesting { outermost: class, depth: 0 };
            self.join(class, Layout::default(), members(declaration), OBJECT_LIMIT, inside)
        })
    }

    /// What passes a `ty`, which may be an address, to a block or a function.
    pub(super) fn passed(&self, ty: Type) -> Lowered<Vec<Type>> {
        match ty.get::<AddressType>() {
            Some(it) => self.of(it.pointee()).map(|_| vec![address()]),
            None => Ok(self.of(ty)?.words.clone()),
        }
    }

    /// The signature of the lowered function, if there can be one.
    pub(super) fn signature(&self, function: &FunctionType) -> Lowered<Signature> {
        use Convention::{Guaranteed, In, InGuaranteed, Inout, InoutAliasable, Out, Owned, Unowned};
        let is_plain =
            |it| matches!(it, Unowned | Owned | Guaranteed | In | InGuaranteed | Inout | InoutAliasable | Out);
        let representation = function.representation();
        if function.generics().count() > 0 || function.pattern().is_some() {
            refuse!("there is no lowering for a generic function");
        } else if function.error().is_some() {
            refuse!("there is no lowering for a function that throws");
        } else if function.is_async() || function.coroutine().is_some() {
            refuse!("there is no lowering for a function that suspends");
        } else if !matches!(representation, Representation::Thin | Representation::Method | Representation::C) {
            refuse!("there is no lowering for a function of the representation `{representation}`");
        }
        let (mut inputs, mut results) = (Vec::new(), Vec::new());
        let slots = function.arguments().map(|it| (it, true)).chain(function.direct_results().map(|it| (it, false)));
        for (slot, is_input) in slots {
            let words = self.passed(slot.value_type())?;
            // C has rules of its own for aggregates, and widens small integers.
            let is_as_in_c = matches!(words[..], [word] if word.bit_width().is_none_or(|bits| bits >= 32));
            // Nor does it give each field of a struct in memory a word of its own.
            let is_as_in_c = is_as_in_c && (!slot.convention().is_indirect() || self.of(slot.ty())?.words.len() <= 1);
            if !is_plain(slot.convention()) || (!is_input && slot.convention() == Inout) {
                refuse!("there is no lowering for the convention `{}`", slot.convention());
            } else if representation == Representation::C && !is_as_in_c {
                refuse!("there is no lowering for a C function that passes a '{}'", slot.ty());
            }
            if is_input { inputs.extend(words) } else { results.extend(words) }
        }
        Ok(Signature::new(inputs, results))
    }
}
