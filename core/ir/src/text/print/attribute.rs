//! Types, attributes and locations.
//!
//! A file prints the same few types over and over. So the text of a type is cached in the type itself when it is first
//! printed, and later uses are one copy. The same is done for an attribute that has several users.

use std::sync::OnceLock;

use super::{Print, Printer};
use crate::definitions::define::Mnemonic;
use crate::support::Identifier;
use crate::support::limits::expansion_limit;
use crate::values::attributes::{DenseElements, DenseStrings, ResourceElements, SparseElements};
use crate::values::attributes::{Repr, print_integer};
use crate::values::footprint::Footprint;
use crate::values::payload::Erased;
use crate::values::types::FunctionType;
use crate::values::{Attribute, BitInt, Location, Part, Type};

/// Whether the text of a value is short and the same in every file, so that it can be cached with the value.
fn is_cacheable(footprint: Footprint) -> bool {
    !footprint.needs_state && footprint.size <= 512
}

impl Print for Type {
    #[inline]
    fn print(self, p: &mut Printer<'_>) {
        match self.text().get() {
            Some(text) => _ = p.text(text),
            None => p.uncached_type(self),
        }
    }
}

impl Print for &Attribute {
    fn print(self, p: &mut Printer<'_>) {
        match &self.0 {
            Repr::Unit => _ = p.text("unit"),
            &Repr::Integer(ty, _) if ty.is_bool() => _ = p.attribute_without_type(self),
            &Repr::Integer(ty, _) | &Repr::Float(ty, _) => _ = p.attribute_without_type(self).text(" : ").print(ty),
            &Repr::Type(ty) => _ = p.print(ty),
            &Repr::Enum(info, bits) => info.print_attribute(bits, p),
            Repr::Shared(shared) => {
                if self.footprint().needs_state && p.print_shared(self) {
                    return;
                }
                let Some(payload) = self.payload() else { return };
                // Cached text has no soft breaks, so it is not used if lines are wrapped.
                match shared.text().filter(|_| is_cacheable(self.footprint()) && p.layout.is_none()) {
                    Some(text) => p.print_cached(payload, text),
                    None => p.payload(payload),
                }
            }
        }
    }
}

/// `loc(...)`
impl Print for &Location {
    fn print(self, p: &mut Printer<'_>) {
        p.text("loc(").nested_location(self).text(")");
    }
}

impl Printer<'_> {
    fn uncached_type(&mut self, ty: Type) {
        let footprint = ty.footprint();
        if is_cacheable(footprint) {
            self.print_cached(ty.payload(), ty.text());
        } else if !(footprint.needs_state && self.print_by_alias(Part::Type(ty))) {
            self.payload(ty.payload());
        }
    }

    /// Prints the alias of `attribute` if it has one, and returns whether it printed anything.
    ///
    /// Where there are no aliases, as for `Display`, an attribute whose text would pass the expansion limit is
    /// abbreviated.
    fn print_shared(&mut self, attribute: &Attribute) -> bool {
        if self.print_by_alias(Part::Attribute(attribute)) {
            return true;
        }
        let is_too_long = u64::from(attribute.footprint().spelled_size) > expansion_limit(0);
        if is_too_long && let Some(stem) = attribute.payload().and_then(Erased::alias) {
            self.text("#").text(stem).text("<...>");
            return true;
        }
        false
    }

    /// Prints `payload` from `cache`, which it fills the first time.
    #[inline]
    fn print_cached(&mut self, payload: &dyn Erased, cache: &OnceLock<Box<str>>) {
        if let Some(text) = cache.get() {
            self.text(text);
            return;
        }
        let start = self.out.len();
        // The first use gets no soft breaks either, so that it is wrapped like the later ones.
        let layout = self.layout.take();
        self.payload(payload);
        self.layout = layout;
        // If the printing stopped early, the text is incomplete and must not be cached.
        if self.out.len() <= self.length_limit {
            cache.get_or_init(|| self.out[start..].into());
        }
    }

    pub(super) fn payload(&mut self, payload: &dyn Erased) {
        self.deeper(|p| payload.print(p));
    }

    /// Prints a number, a string or elements without the type that would follow it. Any other attribute prints as usual.
    pub fn attribute_without_type(&mut self, attribute: &Attribute) -> &mut Self {
        if let Some(flag) = attribute.as_bool() {
            self.print(flag)
        } else if let Some((value, ty)) = attribute.as_integer().zip(attribute.ty()) {
            self.integer(&value, ty)
        } else if let Some(value) = attribute.as_float() {
            self.print(value)
        } else if let Some(text) = attribute.as_text() {
            self.string(text)
        } else if let Some(elements) = attribute.get::<DenseElements>() {
            elements.print_without_type(self)
        } else if let Some(strings) = attribute.get::<DenseStrings>() {
            strings.print_without_type(self)
        } else if let Some(sparse) = attribute.get::<SparseElements>() {
            sparse.print_without_type(self)
        } else if let Some(resource) = attribute.get::<ResourceElements>() {
            resource.print_without_type(self)
        } else {
            self.print(attribute)
        }
    }

    /// Prints `value` as a number, with a sign unless `ty` is unsigned.
    pub fn integer(&mut self, value: &BitInt, ty: Type) -> &mut Self {
        print_integer(self, value, ty);
        self
    }

    /// Prints an element of an array, where the types `i64` and `f64` are left out.
    pub(crate) fn element_attribute(&mut self, attribute: &Attribute) -> &mut Self {
        match attribute.0 {
            Repr::Integer(ty, value) if ty == Type::i64() => self.print(value),
            Repr::Float(ty, _) if ty == Type::f64() => match attribute.as_float().and_then(|f| f.decimal_literal()) {
                Some(decimal) => self.text(&decimal),
                None => self.print(attribute),
            },
            _ => self.print(attribute),
        }
    }

    /// Prints `{name = value, flag}`.
    pub fn dictionary<'e>(&mut self, entries: impl IntoIterator<Item = (Identifier, &'e Attribute)>) -> &mut Self {
        self.text("{").group(|p| {
            p.list_with(
                entries,
                |p, (name, value)| {
                    if value.is_unit() { p.print(name) } else { p.print(name).text(" = ").print(value) }
                },
            )
        });
        self.text("}")
    }

    /// Prints `(inputs) -> results`.
    #[inline]
    pub fn functional_type(
        &mut self,
        inputs: impl IntoIterator<Item = Type>,
        results: impl IntoIterator<Item = Type, IntoIter: Clone>,
    ) -> &mut Self {
        self.text("(").group(|p| p.list(inputs)).text(")").soft_break().text("-> ").result_types(results)
    }

    /// Prints what follows an arrow: one type alone, unless it is a function type, and any others in parentheses.
    #[inline]
    pub fn result_types(&mut self, results: impl IntoIterator<Item = Type, IntoIter: Clone>) -> &mut Self {
        let all = results.into_iter();
        let mut rest = all.clone();
        match (rest.next(), rest.next()) {
            (Some(only), None) if !only.is::<FunctionType>() => self.print(only),
            _ => self.text("(").group(|p| p.list(all)).text(")"),
        }
    }

    /// Prints a dialect's type or attribute in full: `sigil`, which is `!` or `#`, then its name and body. If the
    /// body starts with a space, brackets keep the two together, as in `#llvm<comdat any>`.
    pub fn mnemonic<T: Mnemonic>(&mut self, sigil: &str, payload: &T) {
        let start = self.text(sigil).out.len();
        payload.print_body(self.text(T::NAME));
        let body = self.out.get(start..).and_then(|printed| printed.strip_prefix(T::NAME));
        if body.is_some_and(|body| body.starts_with(' '))
            && let Some(dot) = T::NAME.find('.')
        {
            self.out.replace_range(start + dot..=start + dot, "<");
            self.text(">");
        }
    }

    /// Prints `attribute`, whose payload is `payload`, as it stands in an op's syntax: by its alias, or else from its
    /// `<` on, if it has one.
    pub fn mnemonic_body<T: Mnemonic>(&mut self, attribute: &Attribute, payload: &T) {
        if attribute.footprint().needs_state && self.print_shared(attribute) {
            return;
        }
        let start = self.out.len();
        self.deeper(|p| payload.print_body(p));
        if self.out.len() == start {
            self.print(attribute);
        }
    }

    /// Prints a dialect's type or attribute as `#dialect.name<body>` if `print_body` prints nothing or something in angle
    /// brackets, and otherwise as `#dialect<name body>`.
    pub(crate) fn dialect_symbol(&mut self, sigil: &str, name: &str, print_body: impl FnOnce(&mut Self)) {
        let start = self.text(sigil).out.len();
        print_body(self.text(name));
        let body = self.out.get(start..).and_then(|printed| printed.strip_prefix(name)).unwrap_or_default();
        let is_bracketed = body.is_empty() || (body.starts_with('<') && body.ends_with('>'));
        if !is_bracketed
            && self.out.len() <= self.length_limit
            && let Some(dot) = name.find('.')
        {
            self.out.replace_range(start + dot..=start + dot, "<");
            self.text(">");
        }
    }

    /// Prints a type or attribute. If it is called `name`, such as `demo.queue`, and has a body and no alias, only the
    /// body is printed. [`Parser::type_without_name`](crate::Parser::type_without_name) reads that.
    pub fn without_name(&mut self, item: impl Print, name: &str) -> &mut Self {
        let start = self.out.len();
        // Cutting text would move the places at which the line may be broken.
        let layout = self.layout.take();
        self.print(item);
        self.layout = layout;
        let Some((namespace, mnemonic)) = name.split_once('.') else { return self };
        let after_namespace = self.out.get(start + 1..).and_then(|printed| printed.strip_prefix(namespace));
        let Some((separator, rest)) = after_namespace.and_then(|rest| rest.split_at_checked(1)) else { return self };
        let Some(body) = rest.strip_prefix(mnemonic).filter(|body| body.ends_with('>')) else { return self };
        match separator {
            "." if body.starts_with('<') => {}
            "<" if body.starts_with([' ', '(', '[', '{', '<']) => _ = self.out.pop(),
            _ => return self,
        }
        self.out.drain(start..=start + name.len());
        self
    }

    /// Prints what stands inside `loc(...)`, or its alias.
    pub(crate) fn nested_location(&mut self, location: &Location) -> &mut Self {
        if !self.print_by_alias(Part::Location(location)) {
            self.deeper(|p| location.print_contents(p));
        }
        self
    }
}
