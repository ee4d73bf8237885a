//! Types, other than functions.

use std::sync::atomic::Ordering;

use isogloss_ir::{FloatFormat, Identifier, Parsed, Scanner, Type, TypeDef};

use super::function_type::NONSENDING;
use super::library::{self, LIBRARY};
use super::outline::Nominal;
use super::{Mode, Names, Reader};
use crate::attributes::DeclarationKind;
use crate::types::{
    self, AddressType, BoxType, DynamicSelfType, ExistentialType, ExpansionType, MemberType, MetatypeRepresentation,
    MetatypeType, MoveOnlyType, NamedType, OpaqueResultType, OpenedType, OptionalType, PackType, StorageType, Strength,
    Substitution, UnknownType, ValueType,
};

impl<'s> Reader<'s> {
    pub(super) fn make(&self, payload: impl TypeDef) -> Parsed<Type> {
        self.c.made(self.c.offset, types::make(payload))
    }

    /// Reads `$T` or `$*T`.
    pub(super) fn sil_type(&mut self) -> Parsed<Type> {
        self.c.expect("$")?;
        let (is_address, ty) = (self.c.eat("*"), self.ty(Mode::Lowered)?);
        if is_address { self.make(AddressType::new(ty)) } else { Ok(ty) }
    }

    /// Reads `<A, B>`.
    pub(super) fn arguments(&mut self, mode: Mode) -> Parsed<Vec<Type>> {
        self.c.expect("<")?;
        self.list(">", |r| r.ty(mode))
    }

    pub(super) fn ty(&mut self, mode: Mode) -> Parsed<Type> {
        self.nested(|r| r.prefixed(mode))
    }

    /// Reads a type with the words and attributes before it.
    fn prefixed(&mut self, mode: Mode) -> Parsed<Type> {
        let (start, mut ahead) = (self.c.offset, self.c);
        let is_attribute = ahead.eat("@");
        let (word, before) = (ahead.token(), self.c);
        self.c = ahead;
        let starts_type = !ahead.word().is_empty() || matches!(ahead.peek(), b'(' | b'@' | b'~' | b'[');
        match (is_attribute, word) {
            (true, "thin" | "thick" | "objc_metatype") => {
                let representation = match word {
                    "thin" => MetatypeRepresentation::Thin,
                    "thick" => MetatypeRepresentation::Thick,
                    _ => MetatypeRepresentation::ObjcMetatype,
                };
                let inner = self.ty(mode.formal())?;
                let it: &MetatypeType =
                    inner.get().ok_or_else(|| self.c.error_at(start, format_args!("`@{word}` needs a metatype")))?;
                self.make(MetatypeType::new(it.instance(), Some(representation), it.is_existential()))
            }
            (true, "sil_weak") => self.ty(mode).and_then(|ty| self.make(StorageType::new(Strength::Weak, ty))),
            (true, "sil_unowned") => self.ty(mode).and_then(|ty| self.make(StorageType::new(Strength::Unowned, ty))),
            (true, "sil_unmanaged") => {
                self.ty(mode).and_then(|ty| self.make(StorageType::new(Strength::Unmanaged, ty)))
            }
            (true, "moveOnly") => self.ty(mode).and_then(|ty| self.make(MoveOnlyType::new(ty))),
            (true, "captures_generics" | "direct") => self.ty(mode),
            (true, "block_storage") => {
                self.ty(mode).and_then(|ty| self.make(NamedType::new("@block_storage".into(), vec![ty])))
            }
            (false, "repeat") if starts_type => self.ty(mode).and_then(|ty| self.make(ExpansionType::new(ty))),
            (false, "each" | "let") if starts_type => self.ty(mode),
            (false, "some") if starts_type => self.ty(mode).and_then(|_| self.spelled(start)),
            (false, "any") if starts_type => self.existential(mode),
            (true, "opened" | "pack_element" | "dynamic_self" | "_opaqueReturnTypeOf") => {
                let ty = self.archetype(word, mode)?;
                self.suffixes(ty, false)
            }
            _ => {
                self.c = before;
                let starts_function = is_attribute || matches!(word, "(" | "<") || self.c.is_at(NONSENDING);
                if starts_function { self.function_or_tuple(mode) } else { self.plain(mode) }
            }
        }
    }

    /// Reads what follows `@word`.
    fn archetype(&mut self, word: &str, mode: Mode) -> Parsed<Type> {
        if word == "dynamic_self" {
            return self.path(mode.formal(), false).and_then(|class| self.make(DynamicSelfType::new(class)));
        }
        self.c.expect("(")?;
        let id = self.archetype_id()?;
        match word {
            "opened" => {
                let origin = self.c.expect(",").and_then(|()| self.ty(Mode::Formal))?;
                self.c.expect(")").and_then(|()| self.c.expect("Self"))?;
                self.make(OpenedType::new(id, origin))
            }
            "pack_element" => {
                self.c.expect(")")?;
                let is_enclosed = self.c.eat("(");
                self.c.eat("each");
                // The name is one of the signature that is opened, not of the function.
                let start = self.c.offset;
                let origin = self.c.name("a pack parameter").and_then(|_| self.spelled(start))?;
                is_enclosed.then(|| self.c.expect(")")).transpose()?;
                self.make(OpenedType::new(id, origin))
            }
            _ => {
                let index = self.c.expect(",").and_then(|()| self.c.integer())?;
                self.c.expect(")").and_then(|()| self.c.name("`__`"))?;
                let arguments = if self.c.touches(b'<') { self.arguments(mode.formal())? } else { Vec::new() };
                self.make(OpaqueResultType::new(id, index, arguments))
            }
        }
    }

    /// Reads what tells an archetype from others: a string, or in later versions of Swift a number.
    pub(super) fn archetype_id(&mut self) -> Parsed<Identifier> {
        let id = if self.c.peek() == b'"' { self.c.string()? } else { self.c.integer::<u64>()?.to_string() };
        Ok(Identifier::new(&id))
    }

    /// Reads an integer that stands as a generic argument.
    fn value(&mut self) -> Parsed<Type> {
        let start = self.c.offset;
        self.c.eat("-");
        self.c.name("an integer")?;
        // In a declaration it is spelled as in source, which may be with another base or with separators.
        self.c.since(start).parse().map_or_else(|_| self.spelled(start), |value| self.make(ValueType::new(value)))
    }

    /// An unknown type with the text that was read since `start`.
    fn spelled(&self, start: usize) -> Parsed<Type> {
        let text: String = self.c.since(start).chars().take(200).collect();
        self.make(UnknownType::new(Some(Identifier::new(&text))))
    }

    /// Reads `P & Q`, and then what makes an existential metatype of it.
    fn existential(&mut self, mode: Mode) -> Parsed<Type> {
        let constraints = self.constraints(mode)?;
        let ty = self.make(ExistentialType::new(constraints))?;
        self.suffixes(ty, true)
    }

    /// Reads protocols and classes with `&` between them.
    pub(super) fn constraints(&mut self, mode: Mode) -> Parsed<Vec<Type>> {
        let mut all = Vec::new();
        loop {
            let one = if self.c.eat("(") {
                self.c.eat("any");
                let inner = self.nested(|r| r.constraints(mode))?;
                self.c.expect(")").and_then(|()| self.make(ExistentialType::new(inner)))?
            } else if self.c.eat("~") {
                types::named(&format!("~{}", self.c.name("a protocol")?))
            } else {
                self.path(mode.formal(), true)?
            };
            match one.get::<ExistentialType>() {
                Some(several) => all.extend(several.constraints()),
                None => all.push(one),
            }
            if !self.c.eat("&") {
                return Ok(all);
            }
        }
    }

    /// Reads a type that starts with a name, `[` or `{`.
    fn plain(&mut self, mode: Mode) -> Parsed<Type> {
        let before = self.c;
        let ty = if self.c.peek() == b'{' {
            self.boxed()?
        } else if self.c.eat_all(["Pack", "{"]) {
            self.list("}", |r| r.ty(mode)).and_then(|elements| self.make(PackType::new(elements)))?
        } else if self.c.eat("[") {
            let mut arguments = vec![self.ty(mode.formal())?];
            let name = if self.c.eat(":") {
                "Dictionary"
            } else if self.c.eat("of") {
                "InlineArray"
            } else {
                "Array"
            };
            if name != "Array" {
                arguments.push(self.ty(mode.formal())?);
            }
            self.in_library(name);
            self.c.expect("]").and_then(|()| self.make(NamedType::new(name.into(), arguments)))?
        } else if matches!(self.c.peek(), b'-' | b'0'..=b'9') {
            return self.value();
        } else if self.c.peek() == b'~' {
            return self.existential(mode);
        } else {
            self.path(mode, false)?
        };
        if self.c.eat("&") {
            let first = ty.get().map_or_else(|| vec![ty], |it: &ExistentialType| it.constraints().copied().collect());
            let all = [first, self.constraints(mode)?].concat();
            return self.make(ExistentialType::new(all));
        }
        self.suffixes(ty, ty.is::<ExistentialType>() && before.peek() != b'[')
    }

    /// Reads `{ var T }`.
    pub(super) fn boxed(&mut self) -> Parsed<Type> {
        self.c.expect("{")?;
        let is_constant = self.c.eat("let") || self.c.expect("var").map(|()| false)?;
        let field = self.ty(Mode::Lowered)?;
        self.c.expect("}").and_then(|()| self.make(BoxType::new(field, is_constant)))
    }

    /// Reads `?`, `!`, `.Type` and `.Name` after `ty`. With `is_existential`, `.Type` is that of any conforming type.
    pub(super) fn suffixes(&mut self, mut ty: Type, mut is_existential: bool) -> Parsed<Type> {
        loop {
            ty = if self.c.touches(b'?') || self.c.touches(b'!') {
                is_existential = false;
                let is_unwrapped = self.c.token() == "!" && !self.is_in_declaration;
                self.make(OptionalType::new(ty, is_unwrapped))?
            } else if self.c.touches(b'.') && !self.c.is_at("...") {
                self.c.token();
                match self.c.name("the name of a type")? {
                    word @ ("Type" | "Protocol") => {
                        self.make(MetatypeType::new(ty, None, is_existential && word == "Type"))?
                    }
                    name => {
                        // Only an alias can take arguments here, and the member stands for any type as it is.
                        self.c.touches(b'<').then(|| self.arguments(Mode::Sugared)).transpose()?;
                        self.make(MemberType::new(ty, name.into()))?
                    }
                }
            } else {
                return Ok(ty);
            };
        }
    }

    /// Whether `.Name` is next, where the name is that of a nested type.
    fn eat_dot(&mut self) -> bool {
        let mut ahead = self.c;
        let goes_on = ahead.touches(b'.')
            && ahead.eat(".")
            && !matches!(ahead.word(), "Type" | "Protocol")
            && ahead.peek() != b'.';
        goes_on && self.c.eat(".")
    }

    /// Reads `A<T>.B`. With `is_constraint`, a protocol stands for itself and not for its existential.
    fn path(&mut self, mode: Mode, is_constraint: bool) -> Parsed<Type> {
        let start = self.c.offset;
        let mut name = self.c.name("a type")?;
        if let Some(&parameter) = self.names.get(name) {
            return Ok(parameter);
        } else if name == "Builtin" && self.eat_dot() {
            let name = self.c.name("a builtin type")?;
            if !self.c.touches(b'<') {
                return Ok(builtin(name));
            }
            // What a generic one holds depends on its arguments, so it is like an imported type.
            let arguments = self.arguments(mode.formal())?;
            return self.make(NamedType::new(format!("Builtin.{name}").as_str().into(), arguments));
        } else if library::is_implicit(name) && self.outline.nominal(name).is_none() && self.eat_dot() {
            name = self.c.name("a type")?;
        }
        let (mut path, mut arguments) = (self.qualified(name), Vec::new());
        loop {
            if self.c.touches(b'<') {
                arguments.extend(self.arguments(if path == "Optional" { mode } else { mode.formal() })?);
            }
            let alias = self.outline.nominal(&path).filter(|it| it.kind.is_none());
            if let Some(alias) = alias.filter(|it| it.parameters.len() == arguments.len()) {
                let meaning = self.meaning(alias)?;
                let ty = self.c.made(start, Substitution::new(&arguments).apply(meaning, false, self.depth))?;
                return self.spend(start, &[ty]).map(|()| ty);
            } else if (path == "Optional" && arguments.len() == 1) || !self.eat_dot() {
                return self.resolve(start, &path, arguments, mode, is_constraint);
            }
            path = path + "." + self.c.name("the name of a type")?;
            if path.len() > super::outline::PATH_LIMIT {
                return Err(self.c.error_at(start, "this name goes past the limit of its length"));
            }
        }
    }

    /// The full name for `name` in the declaration that is being read. Swift prints that, but a person need not.
    fn qualified(&self, name: &str) -> String {
        let around = std::iter::successors(Some(self.outer), |path| Some(path.rsplit_once('.')?.0));
        let is_plain =
            |path: &String| self.outline.nominal(path).is_some_and(|it| it.kind.is_some() && it.parameters.is_empty());
        let is_clear =
            self.outer.is_empty() || self.outline.nominal(name).is_some() || library::position(name).is_some();
        around
            .take_while(|_| !is_clear)
            .map(|outer| format!("{outer}.{name}"))
            .find(is_plain)
            .unwrap_or_else(|| name.into())
    }

    pub(super) fn meaning(&mut self, alias: &'s Nominal<'s>) -> Parsed<Type> {
        if let Some(&known) = alias.meaning.get() {
            return Ok(known);
        } else if self.open_aliases.contains(&alias.start) {
            return Ok(types::unknown());
        }
        let mut inner =
            Reader { depth: self.depth, open_aliases: std::mem::take(&mut self.open_aliases), ..self.inside(alias) };
        inner.open_aliases.push(alias.start);
        let meaning = inner.c.expect("=").and_then(|()| inner.ty(Mode::Sugared));
        inner.open_aliases.pop();
        self.open_aliases = inner.open_aliases;
        meaning.map(|ty| *alias.meaning.get_or_init(|| ty))
    }

    /// A reader at the header of `nominal`.
    pub(super) fn inside(&self, nominal: &'s Nominal<'s>) -> Self {
        let mut names = Names::default();
        (0..)
            .zip(&nominal.parameters)
            .for_each(|(index, name)| _ = names.insert((*name).into(), types::parameter(index)));
        Self {
            names,
            outer: &nominal.path,
            is_in_declaration: true,
            ..Self::new(self.context, self.outline, self.allowance, nominal.header)
        }
    }

    /// What the library declares as `path`, which the module then needs too.
    fn in_library(&self, path: &str) -> Option<(DeclarationKind, usize)> {
        let at =
            library::position(path).filter(|_| self.outline.has_library && !self.outline.doubtful.contains(path))?;
        self.outline.is_used[at].store(true, Ordering::Relaxed);
        Some((LIBRARY[at].kind(), LIBRARY[at].parameter_count()))
    }

    fn resolve(&self, start: usize, path: &str, arguments: Vec<Type>, mode: Mode, is_constraint: bool) -> Parsed<Type> {
        let declared = self.outline.nominal(path).and_then(|it| Some((it.kind?, it.parameters.len())));
        match (path, &arguments[..]) {
            ("Optional", &[wrapped]) => return self.make(OptionalType::new(wrapped, false)),
            _ if declared.is_some() => {}
            ("Void", []) => return Ok(types::unit()),
            ("Any", []) => return self.make(ExistentialType::new(Vec::new())),
            ("AnyObject", []) => return self.make(ExistentialType::new(vec![types::named(path)])),
            _ => {}
        }
        let known = declared.or_else(|| self.in_library(path));
        let is_protocol = known.is_some_and(|(kind, _)| kind == DeclarationKind::Protocol);
        // An alias that a function declares is not printed.
        let may_be_alias =
            mode == Mode::Sugared && (self.outline.has_library || self.is_in_declaration || self.may_be_imported(path));
        if may_be_alias && !is_protocol && known.is_none_or(|(_, count)| count != arguments.len()) {
            return self.spelled(start);
        } else if known.is_some_and(|(_, count)| count == 0 && !arguments.is_empty())
            && !is_protocol
            && !self.may_be_imported(path)
        {
            return Err(self.c.error_at(start, format_args!("`{path}` takes no generic arguments")));
        } else if known.is_none() && !self.may_be_imported(path) {
            return Err(self.c.error_at(start, format_args!("no type or generic parameter `{path}` is in scope")));
        }
        let ty = self.make(NamedType::new(path.into(), arguments))?;
        if is_protocol && !is_constraint { self.make(ExistentialType::new(vec![ty])) } else { Ok(ty) }
    }

    fn may_be_imported(&self, path: &str) -> bool {
        let root = path.split('.').next().unwrap_or(path);
        // No type of the library has a name of one letter.
        let could_hold = |module: &&str| {
            *module != "Builtin" && (root.len() > 1 || self.outline.is_past_raw || !library::is_implicit(module))
        };
        let is_in_doubt = self.outline.doubtful.contains(root) || self.outline.doubtful.contains(path);
        !root.starts_with("τ_") && (is_in_doubt || self.outline.imports.iter().any(could_hold))
    }
}

/// Swift's `Builtin.name`.
pub(super) fn builtin(name: &str) -> Type {
    let width =
        name.strip_prefix("Int").and_then(|digits| digits.parse().ok()).filter(|width| (1..=4096).contains(width));
    match name {
        "Word" => Type::index(),
        "FPIEEE16" => Type::float(FloatFormat::F16),
        "FPIEEE32" => Type::f32(),
        "FPIEEE64" => Type::f64(),
        "FPIEEE80" => Type::float(FloatFormat::F80),
        "FPIEEE128" => Type::float(FloatFormat::F128),
        _ => width.map_or_else(|| types::builtin(name), Type::integer),
    }
}
