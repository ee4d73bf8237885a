//! Reads types. This is the top of their grammar, which in outline is:
//!
//! ```text
//! sil-type = "$" ["*"] type
//! type     = prefix type | archetype suffix* | "any" constraints suffix* | function | tuple suffix* | primary
//! primary  = (name | box | pack | array) ("&" constraints | suffix*) | integer
//! suffix   = "?" | "!" | ".Type" | ".Protocol" | "." identifier
//! ```
//!
//! Names are in [`names`](super::names), and functions and tuples in [`function_type`](super::function_type).

use isogloss_ir::{Identifier, Parsed, Scanner, Type, TypeDef};

use super::function_type::NONSENDING;
use super::names::Position;
use super::{Mode, Reader};
use crate::types::{
    self, AddressType, BoxType, DynamicSelfType, ExistentialType, ExpansionType, MemberType, MetatypeRepresentation,
    MetatypeType, MoveOnlyType, NamedType, OpaqueResultType, OpenedType, OptionalType, PackType, StorageType, Strength,
    UnknownType, ValueType,
};

/// How many characters of its spelling an unknown type keeps.
const SPELLING_LIMIT: usize = 200;

impl Reader<'_> {
    /// Makes the type with `payload`, or an error at the cursor if that is invalid or past a limit.
    pub(super) fn make(&self, payload: impl TypeDef) -> Parsed<Type> {
        self.cursor.made(self.cursor.offset, types::make(payload))
    }

    /// An unknown type that remembers the text from `start` to the cursor.
    pub(super) fn unknown_with_spelling(&self, start: usize) -> Parsed<Type> {
        let text: String = self.cursor.since(start).chars().take(SPELLING_LIMIT).collect();
        self.make(UnknownType::new(Some(Identifier::new(&text))))
    }

    /// Reads `$T` or `$*T`.
    pub(super) fn sil_type(&mut self) -> Parsed<Type> {
        self.cursor.expect("$")?;
        let is_address = self.cursor.eat("*");
        let ty = self.ty(Mode::Lowered)?;
        if is_address { self.make(AddressType::new(ty)) } else { Ok(ty) }
    }

    /// Reads `<A, B>`.
    pub(super) fn arguments(&mut self, mode: Mode) -> Parsed<Vec<Type>> {
        self.cursor.expect("<")?;
        self.list(">", |reader| reader.ty(mode))
    }

    /// Reads any type. This is where the limit on nesting is enforced.
    pub(super) fn ty(&mut self, mode: Mode) -> Parsed<Type> {
        self.nested(|reader| {
            if reader.cursor.peek() == b'@' { reader.attributed_type(mode) } else { reader.unattributed_type(mode) }
        })
    }

    /// Reads a type that starts with `@`.
    fn attributed_type(&mut self, mode: Mode) -> Parsed<Type> {
        let before = self.cursor;
        self.cursor.eat("@");
        match self.cursor.token() {
            word @ ("thin" | "thick" | "objc_metatype") => self.lowered_metatype(word, before.offset, mode),
            "sil_weak" => self.wrapper(mode, |ty| StorageType::new(Strength::Weak, ty)),
            "sil_unowned" => self.wrapper(mode, |ty| StorageType::new(Strength::Unowned, ty)),
            "sil_unmanaged" => self.wrapper(mode, |ty| StorageType::new(Strength::Unmanaged, ty)),
            "moveOnly" => self.wrapper(mode, MoveOnlyType::new),
            "block_storage" => self.wrapper(mode, |ty| NamedType::new("@block_storage".into(), vec![ty])),
            // No rule depends on these.
            "captures_generics" | "direct" => self.ty(mode),
            word @ ("opened" | "pack_element" | "dynamic_self" | "_opaqueReturnTypeOf") => {
                let archetype = match word {
                    "opened" => self.opened_existential()?,
                    "pack_element" => self.opened_pack_element()?,
                    "dynamic_self" => self.dynamic_self(mode)?,
                    _ => self.opaque_result(mode)?,
                };
                self.suffixes(archetype, false)
            }
            // Any other attribute is one of a function.
            _ => {
                self.cursor = before;
                self.function_or_tuple(mode)
            }
        }
    }

    fn unattributed_type(&mut self, mode: Mode) -> Parsed<Type> {
        let before = self.cursor;
        let word = self.cursor.token();
        // These keywords are not reserved. They are names, unless a type follows.
        if !self.cursor.word().is_empty() || matches!(self.cursor.peek(), b'(' | b'@' | b'~' | b'[') {
            match word {
                "repeat" => return self.wrapper(mode, ExpansionType::new),
                "each" | "let" => return self.ty(mode),
                "any" => return self.existential(mode),
                "some" => {
                    self.ty(mode)?;
                    return self.unknown_with_spelling(before.offset);
                }
                _ => {}
            }
        }
        self.cursor = before;
        if matches!(word, "(" | "<") || self.cursor.is_at(NONSENDING) {
            self.function_or_tuple(mode)
        } else {
            self.primary(mode)
        }
    }

    /// Reads a type, and makes another of it with `wrap`.
    fn wrapper<T: TypeDef>(&mut self, mode: Mode, wrap: impl FnOnce(Type) -> T) -> Parsed<Type> {
        let inner = self.ty(mode)?;
        self.make(wrap(inner))
    }

    /// Reads the metatype after `@thin`, `@thick` or `@objc_metatype`. That `word` is at `start`.
    fn lowered_metatype(&mut self, word: &str, start: usize, mode: Mode) -> Parsed<Type> {
        let representation = match word {
            "thin" => MetatypeRepresentation::Thin,
            "thick" => MetatypeRepresentation::Thick,
            _ => MetatypeRepresentation::ObjcMetatype,
        };
        let Some(formal) = self.ty(mode.formal())?.get::<MetatypeType>() else {
            return Err(self.cursor.error_at(start, format_args!("`@{word}` needs a metatype")));
        };
        self.make(MetatypeType::new(formal.instance(), Some(representation), formal.is_existential()))
    }

    /// Reads the class after `@dynamic_self`.
    fn dynamic_self(&mut self, mode: Mode) -> Parsed<Type> {
        let class = self.named_type(mode.formal(), Position::Type)?;
        self.make(DynamicSelfType::new(class))
    }

    /// Reads `("id", any P) Self`, after `@opened`.
    fn opened_existential(&mut self) -> Parsed<Type> {
        self.cursor.expect("(")?;
        let id = self.archetype_id()?;
        self.cursor.expect(",")?;
        let existential = self.ty(Mode::Formal)?;
        self.cursor.expect(")")?;
        self.cursor.expect("Self")?;
        self.make(OpenedType::new(id, existential))
    }

    /// Reads `("id") each T`, after `@pack_element`.
    fn opened_pack_element(&mut self) -> Parsed<Type> {
        self.cursor.expect("(")?;
        let id = self.archetype_id()?;
        self.cursor.expect(")")?;
        let is_parenthesized = self.cursor.eat("(");
        self.cursor.eat("each");
        // The name belongs to the generic signature of the `open_pack_element`, so it is not looked up.
        let start = self.cursor.offset;
        self.cursor.name("a pack parameter")?;
        let pack = self.unknown_with_spelling(start)?;
        if is_parenthesized {
            self.cursor.expect(")")?;
        }
        self.make(OpenedType::new(id, pack))
    }

    /// Reads `("function", 0) __<T>`, after `@_opaqueReturnTypeOf`.
    fn opaque_result(&mut self, mode: Mode) -> Parsed<Type> {
        self.cursor.expect("(")?;
        let function = self.archetype_id()?;
        self.cursor.expect(",")?;
        let index = self.cursor.integer()?;
        self.cursor.expect(")")?;
        self.cursor.name("`__`")?;
        let arguments = if self.cursor.touches(b'<') { self.arguments(mode.formal())? } else { Vec::new() };
        self.make(OpaqueResultType::new(function, index, arguments))
    }

    /// Reads the id of an archetype: a string, or in later versions of Swift a number.
    pub(super) fn archetype_id(&mut self) -> Parsed<Identifier> {
        let id =
            if self.cursor.peek() == b'"' { self.cursor.string()? } else { self.cursor.integer::<u64>()?.to_string() };
        Ok(Identifier::new(&id))
    }

    /// Reads an integer that is a generic argument.
    fn integer_argument(&mut self) -> Parsed<Type> {
        let start = self.cursor.offset;
        self.cursor.eat("-");
        self.cursor.name("an integer")?;
        match self.cursor.since(start).parse() {
            Ok(value) => self.make(ValueType::new(value)),
            // A declaration keeps the spelling of the source, which may have another base or separators.
            Err(_) => self.unknown_with_spelling(start),
        }
    }

    /// Reads `P & Q` with its suffixes.
    fn existential(&mut self, mode: Mode) -> Parsed<Type> {
        let constraints = self.constraints(mode)?;
        let ty = self.make(ExistentialType::new(constraints))?;
        self.suffixes(ty, true)
    }

    /// Reads protocols and classes with `&` between them. Nested compositions are flattened.
    pub(super) fn constraints(&mut self, mode: Mode) -> Parsed<Vec<Type>> {
        let mut all = Vec::new();
        loop {
            let constraint = if self.cursor.eat("(") {
                self.cursor.eat("any");
                let inner = self.nested(|reader| reader.constraints(mode))?;
                self.cursor.expect(")")?;
                self.make(ExistentialType::new(inner))?
            } else if self.cursor.eat("~") {
                types::named(&format!("~{}", self.cursor.name("a protocol")?))
            } else {
                self.named_type(mode.formal(), Position::Constraint)?
            };
            all.extend(flattened(constraint));
            if !self.cursor.eat("&") {
                return Ok(all);
            }
        }
    }

    /// Reads a type that has no prefix and is no function or tuple.
    fn primary(&mut self, mode: Mode) -> Parsed<Type> {
        let ty = match self.cursor.peek() {
            b'-' | b'0'..=b'9' => return self.integer_argument(),
            b'~' => return self.existential(mode),
            b'{' => self.box_type()?,
            b'[' => self.collection_shorthand(mode)?,
            _ if self.cursor.eat_all(["Pack", "{"]) => {
                let elements = self.list("}", |reader| reader.ty(mode))?;
                self.make(PackType::new(elements))?
            }
            _ => self.named_type(mode, Position::Type)?,
        };
        if self.cursor.eat("&") {
            let mut constraints = flattened(ty);
            constraints.extend(self.constraints(mode)?);
            return self.make(ExistentialType::new(constraints));
        }
        self.suffixes(ty, ty.is::<ExistentialType>())
    }

    /// Reads `[Element]`, `[Key : Value]` or `[3 of Element]`.
    fn collection_shorthand(&mut self, mode: Mode) -> Parsed<Type> {
        self.cursor.expect("[")?;
        let mut arguments = vec![self.ty(mode.formal())?];
        let name = if self.cursor.eat(":") {
            "Dictionary"
        } else if self.cursor.eat("of") {
            "InlineArray"
        } else {
            "Array"
        };
        if name != "Array" {
            arguments.push(self.ty(mode.formal())?);
        }
        self.use_library_type(name);
        self.cursor.expect("]")?;
        self.make(NamedType::new(name.into(), arguments))
    }

    /// Reads `{ var T }` or `{ let T }`.
    pub(super) fn box_type(&mut self) -> Parsed<Type> {
        self.cursor.expect("{")?;
        let is_constant = self.cursor.eat("let");
        if !is_constant {
            self.cursor.expect("var")?;
        }
        let field = self.ty(Mode::Lowered)?;
        self.cursor.expect("}")?;
        self.make(BoxType::new(field, is_constant))
    }

    /// Reads each `?`, `!`, `.Type` and `.Name` after `ty`.
    ///
    /// With `is_existential`, `.Type` is the metatype of any conforming type, as in `any P.Type`. Otherwise it is that
    /// of `ty` itself, as in `(any P).Type`.
    pub(super) fn suffixes(&mut self, mut ty: Type, mut is_existential: bool) -> Parsed<Type> {
        loop {
            if self.cursor.touches(b'?') || self.cursor.touches(b'!') {
                is_existential = false;
                // In a declaration, `T!` is a property of the member. Its type is an ordinary optional.
                let is_unwrapped = self.cursor.token() == "!" && !self.is_in_declaration;
                ty = self.make(OptionalType::new(ty, is_unwrapped))?;
            } else if self.cursor.touches(b'.') && !self.cursor.is_at("...") {
                self.cursor.token();
                ty = match self.cursor.name("the name of a type")? {
                    "Type" => self.make(MetatypeType::new(ty, None, is_existential))?,
                    "Protocol" => self.make(MetatypeType::new(ty, None, false))?,
                    name => {
                        // Only an alias can take arguments here. They are dropped, since a member matches any type.
                        if self.cursor.touches(b'<') {
                            self.arguments(Mode::Sugared)?;
                        }
                        self.make(MemberType::new(ty, name.into()))?
                    }
                };
            } else {
                return Ok(ty);
            }
        }
    }
}

/// The constraints of `ty` if it is an existential, and otherwise `ty` alone.
fn flattened(ty: Type) -> Vec<Type> {
    match ty.get::<ExistentialType>() {
        Some(composition) => composition.constraints().copied().collect(),
        None => vec![ty],
    }
}
