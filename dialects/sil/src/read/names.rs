//! Reads the name of a type, and finds what it refers to.
//!
//! A name is looked up as a generic parameter, as a builtin, among the file's declarations, and in the standard
//! library, in this order. An alias is expanded on the spot. A name that is none of those is taken for an imported
//! type, as long as the file imports a module that could declare it.

use std::sync::atomic::Ordering;

use isogloss_ir::{FloatFormat, Parsed, Scanner, Type};

use super::library::{self, LIBRARY};
use super::outline::{Nominal, PATH_LIMIT, outermost_name};
use super::{GenericScope, Mode, Reader};
use crate::attributes::DeclarationKind;
use crate::types::{self, ExistentialType, Level, NamedType, OptionalType, Substitution};

/// Where the name of a protocol stands, which decides what it means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    /// As a type, it means the existential `any P`.
    Type,
    /// As a constraint, it means the protocol itself.
    Constraint,
}

/// What a declaration says of a name.
#[derive(Clone, Copy)]
pub(super) struct KnownType {
    kind: DeclarationKind,
    parameter_count: usize,
}

/// The widest `Builtin.IntN` that is read as an integer type.
const MAX_INTEGER_WIDTH: u32 = 4096;

/// The type that Swift calls `Builtin.name`.
pub(super) fn builtin(name: &str) -> Type {
    match name {
        "Word" => Type::index(),
        "FPIEEE16" => Type::float(FloatFormat::F16),
        "FPIEEE32" => Type::f32(),
        "FPIEEE64" => Type::f64(),
        "FPIEEE80" => Type::float(FloatFormat::F80),
        "FPIEEE128" => Type::float(FloatFormat::F128),
        _ => match name.strip_prefix("Int").and_then(|digits| digits.parse().ok()) {
            Some(width @ 1..=MAX_INTEGER_WIDTH) => Type::integer(width),
            _ => types::builtin(name),
        },
    }
}

impl<'s> Reader<'s> {
    /// Reads a qualified name such as `A<T>.B`. The generic arguments of all its components form one list.
    pub(super) fn named_type(&mut self, mode: Mode, position: Position) -> Parsed<Type> {
        let start = self.cursor.offset;
        let mut name = self.cursor.name("a type")?;
        if let Some(&parameter) = self.names.get(name) {
            return Ok(parameter);
        }
        if name == "Builtin" && self.eat_dot() {
            return self.builtin_type(mode);
        }
        // `Swift.Int` is `Int`.
        if library::is_implicit(name) && self.outline.nominal(name).is_none() && self.eat_dot() {
            name = self.cursor.name("a type")?;
        }
        let mut path = self.qualified(name);
        let mut arguments = Vec::new();
        loop {
            if self.cursor.touches(b'<') {
                // `Optional` is the only type whose argument is lowered with it.
                arguments.extend(self.arguments(if path == "Optional" { mode } else { mode.formal() })?);
            }
            if let Some(alias) = self.outline.nominal(&path)
                && alias.kind.is_none()
                && alias.parameters.len() == arguments.len()
            {
                return self.expand_alias(alias, &arguments, start);
            }
            let is_optional = path == "Optional" && arguments.len() == 1;
            if is_optional || !self.eat_dot() {
                return self.resolve_name(start, &path, arguments, mode, position);
            }
            path = path + "." + self.cursor.name("the name of a type")?;
            if path.len() > PATH_LIMIT {
                return Err(self.cursor.error_at(start, "this name goes past the limit of its length"));
            }
        }
    }

    /// Consumes a `.` if the name of a nested type follows it, and not `Type`, `Protocol` or the rest of a `...`.
    fn eat_dot(&mut self) -> bool {
        let mut ahead = self.cursor;
        let is_nested_type = ahead.touches(b'.')
            && ahead.eat(".")
            && !matches!(ahead.word(), "Type" | "Protocol")
            && ahead.peek() != b'.';
        is_nested_type && self.cursor.eat(".")
    }

    /// Reads what follows `Builtin.`.
    fn builtin_type(&mut self, mode: Mode) -> Parsed<Type> {
        let name = self.cursor.name("a builtin type")?;
        if !self.cursor.touches(b'<') {
            return Ok(builtin(name));
        }
        // What a generic builtin holds depends on its arguments, so it is treated like an imported type.
        let arguments = self.arguments(mode.formal())?;
        self.make(NamedType::new(format!("Builtin.{name}").as_str().into(), arguments))
    }

    /// The qualified name that `name` has in the declaration that is being read. Swift always prints qualified names,
    /// but text that is written by hand may call a nested type by its own name.
    fn qualified(&self, name: &str) -> String {
        let is_top_level = || self.outline.nominal(name).is_some() || library::position(name).is_some();
        if self.enclosing_type.is_empty() || is_top_level() {
            return name.into();
        }
        let mut scope = self.enclosing_type;
        loop {
            let path = format!("{scope}.{name}");
            if self.outline.nominal(&path).is_some_and(|it| it.kind.is_some() && it.parameters.is_empty()) {
                return path;
            }
            match scope.rsplit_once('.') {
                Some((outer, _)) => scope = outer,
                None => return name.into(),
            }
        }
    }

    fn expand_alias(&mut self, alias: &'s Nominal<'s>, arguments: &[Type], start: usize) -> Parsed<Type> {
        let aliased = self.aliased_type(alias)?;
        let ty = self.cursor.made(start, Substitution::new(arguments).apply(aliased, Level::Formal, self.depth))?;
        self.charge_expansion(start, &[ty])?;
        Ok(ty)
    }

    /// The type that `alias` stands for. It is read at the first request. Inside its own definition, it is unknown.
    pub(super) fn aliased_type(&mut self, alias: &'s Nominal<'s>) -> Parsed<Type> {
        if let Some(&known) = alias.aliased_type.get() {
            return Ok(known);
        }
        if self.open_aliases.contains(&alias.start) {
            return Ok(types::unknown());
        }
        let mut inner = self.inside(alias);
        // A long chain of aliases counts towards the limit on nesting.
        inner.depth = self.depth;
        inner.open_aliases = std::mem::take(&mut self.open_aliases);
        inner.open_aliases.push(alias.start);
        let outcome = inner.cursor.expect("=").and_then(|()| inner.ty(Mode::Sugared));
        inner.open_aliases.pop();
        self.open_aliases = inner.open_aliases;
        let ty = outcome?;
        Ok(*alias.aliased_type.get_or_init(|| ty))
    }

    /// A reader at the header of `nominal`, with its generic parameters in scope.
    pub(super) fn inside(&self, nominal: &'s Nominal<'s>) -> Self {
        let mut names = GenericScope::default();
        for (index, &name) in (0..).zip(&nominal.parameters) {
            names.insert(name.into(), types::parameter(index));
        }
        Self {
            names,
            enclosing_type: &nominal.path,
            is_in_declaration: true,
            ..Self::new(self.context, self.outline, self.allowance, nominal.header)
        }
    }

    /// Looks `path` up in the standard library, and marks it as used so that the module keeps its declaration.
    pub(super) fn use_library_type(&self, path: &str) -> Option<KnownType> {
        let position = library::position(path)?;
        if !self.outline.has_library || self.outline.ambiguous.contains(path) {
            return None;
        }
        self.outline.library_uses[position].store(true, Ordering::Relaxed);
        let declaration = &LIBRARY[position];
        Some(KnownType { kind: declaration.kind(), parameter_count: declaration.parameter_count() })
    }

    /// The type that `path` with `arguments` means. Its text runs from `start` to the cursor.
    fn resolve_name(
        &self,
        start: usize,
        path: &str,
        arguments: Vec<Type>,
        mode: Mode,
        position: Position,
    ) -> Parsed<Type> {
        let nominal = self.outline.nominal(path);
        let declared = nominal.and_then(|it| Some(KnownType { kind: it.kind?, parameter_count: it.parameters.len() }));
        match (path, &arguments[..]) {
            ("Optional", &[wrapped]) => return self.make(OptionalType::new(wrapped, false)),
            // The file's own types hide the three below.
            _ if declared.is_some() => {}
            ("Void", []) => return Ok(types::unit()),
            ("Any", []) => return self.make(ExistentialType::new(Vec::new())),
            ("AnyObject", []) => return self.make(ExistentialType::new(vec![types::named(path)])),
            _ => {}
        }
        let known = declared.or_else(|| self.use_library_type(path));
        if known.is_some_and(|it| it.kind == DeclarationKind::Protocol) {
            let protocol = self.make(NamedType::new(path.into(), arguments))?;
            return match position {
                Position::Type => self.make(ExistentialType::new(vec![protocol])),
                Position::Constraint => Ok(protocol),
            };
        }

        // Swift prints neither imported aliases nor those that a function declares. So in a sugared type, a name that
        // fits no declaration may stand for any type.
        let fits_declaration = known.is_some_and(|it| it.parameter_count == arguments.len());
        if mode == Mode::Sugared
            && !fits_declaration
            && (self.outline.has_library || self.is_in_declaration || self.may_be_imported(path))
        {
            return self.unknown_with_spelling(start);
        }
        match known {
            Some(KnownType { parameter_count: 0, .. }) if !arguments.is_empty() && !self.may_be_imported(path) => {
                Err(self.cursor.error_at(start, format_args!("`{path}` takes no generic arguments")))
            }
            None if !self.may_be_imported(path) => {
                Err(self.cursor.error_at(start, format_args!("no type or generic parameter `{path}` is in scope")))
            }
            _ => self.make(NamedType::new(path.into(), arguments)),
        }
    }

    /// Whether `path` may name a type that the file does not declare.
    fn may_be_imported(&self, path: &str) -> bool {
        let root = outermost_name(path);
        // `τ_0_0` is the canonical name of a generic parameter.
        if root.starts_with("τ_") {
            return false;
        }
        if self.outline.ambiguous.contains(root) || self.outline.ambiguous.contains(path) {
            return true;
        }
        // No type of the standard library has a name of one letter, so `T` is a generic parameter that is out of
        // scope. Past the raw stage it could also be a local type of a function that was removed.
        let may_be_standard = root.len() > 1 || self.outline.is_past_raw;
        let may_declare = |module: &str| module != "Builtin" && (may_be_standard || !library::is_implicit(module));
        self.outline.imports.iter().any(|module| may_declare(module))
    }
}
