//! Struct types. They are defined by hand, because only large ones get an alias.

use std::sync::OnceLock;

use isogloss_dlti::layout::LayoutKey;
use isogloss_ir::define::Mnemonic;
use isogloss_ir::layout::HasLayout;
use isogloss_ir::types::Types;
use isogloss_ir::{Invalid, NewParts, Parsed, Parser, Part, Payload, PayloadInterface, Printer, Text, Type, TypeDef};

use super::syntax::{parse_nested, print_struct};
use super::{ArrayType, member};

/// Structs that hold structs can double in length at each level, so those with more parts than this get an alias.
const PARTS_IN_PLACE: u32 = 24;

/// So do those that are longer than this, as by a name in them.
const BYTES_IN_PLACE: usize = 1024;

/// A sequence of fields, which may have a name.
///
/// ```
/// # use isogloss_ir::Type;
/// use isogloss_llvm::types::{StructType, pointer};
///
/// let cell = Type::new(StructType::new([Type::i8(), pointer(10)]).with_name("cell").with_packed(true));
/// assert_eq!(cell.to_string(), r#"!llvm.struct<"cell", packed (i8, ptr<10>)>"#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    name: Option<Text>,
    fields: Option<Vec<Type>>,
    is_packed: bool,
    is_reference: bool,
    /// How many types its text spells.
    parts: u32,
}

fn parts(ty: Type) -> u32 {
    let innermost = std::iter::successors(Some(ty), |ty| ty.get().map(ArrayType::element)).last();
    innermost.and_then(Type::get).map_or(1, |structure: &StructType| structure.parts)
}

impl StructType {
    /// A struct without a name.
    pub fn new(fields: impl IntoIterator<Item = Type>) -> Self {
        let fields: Vec<Type> = fields.into_iter().collect();
        let parts = fields.iter().copied().map(parts).fold(1, u32::saturating_add);
        Self { name: None, fields: Some(fields), is_packed: false, is_reference: false, parts }
    }

    /// A struct with a name, whose fields are not known.
    pub fn opaque(name: impl Into<Text>) -> Self {
        Self { name: Some(name.into()), fields: None, is_packed: false, is_reference: false, parts: 1 }
    }

    /// What stands for the struct called `name` among its own fields: `!llvm.struct<"name">`.
    pub fn reference(name: impl Into<Text>) -> Self {
        Self { is_reference: true, ..Self::opaque(name) }
    }

    /// The same with a name, which makes it a type of its own.
    #[must_use]
    pub fn with_name(self, name: impl Into<Text>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The same with or without padding between the fields.
    #[must_use]
    pub fn with_packed(self, is_packed: bool) -> Self {
        Self { is_packed, ..self }
    }

    /// The name.
    pub fn name(&self) -> Option<&Text> {
        self.name.as_ref()
    }

    /// The types of the fields as they are written, so that a walk over them ends. Where a struct holds itself there is a
    /// [reference](Self::reference).
    pub fn fields(&self) -> Types<'_> {
        Types::new(self.fields.as_deref().unwrap_or_default())
    }

    /// The type that the value of one field has. It is [unfolded](Type::unfold) where the struct holds itself.
    pub fn field(&self, index: usize) -> Option<Type> {
        let field = self.fields().get(index)?;
        if field.is_closed() { Some(field) } else { Type::try_new(self.clone()).and_then(|ty| ty.unfold(field)).ok() }
    }

    /// Whether there is no padding between the fields.
    pub fn is_packed(&self) -> bool {
        self.is_packed
    }

    /// Whether the fields are not known.
    pub fn is_opaque(&self) -> bool {
        self.fields.is_none()
    }

    /// Whether it is only the name of a struct around it.
    pub fn is_reference(&self) -> bool {
        self.is_reference
    }
}

impl Payload for StructType {
    fn print(&self, p: &mut Printer<'_>) {
        p.mnemonic("!", self);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        self.fields().map(Part::Type).for_each(visit);
    }

    fn replace_parts(&self, new: &mut NewParts) -> Option<Self> {
        let mut fields = self.fields.clone()?;
        for field in &mut fields {
            new.ty(field);
        }
        Some(Self { name: self.name.clone(), is_packed: self.is_packed, ..Self::new(fields) })
    }

    fn interfaces() -> &'static [PayloadInterface] {
        static ALL: OnceLock<[PayloadInterface; 2]> = OnceLock::new();
        ALL.get_or_init(|| {
            [
                PayloadInterface::new::<Self, dyn HasLayout>(|structure| structure),
                PayloadInterface::new::<Self, dyn LayoutKey>(|structure| structure),
            ]
        })
    }

    fn verify(&self) -> Result<(), Invalid> {
        self.fields().try_for_each(member)
    }

    fn alias(&self) -> Option<&str> {
        let size = || self.fields().map(Type::expanded_size).fold(self.text_size(), usize::saturating_add);
        let is_large = self.parts > PARTS_IN_PLACE || size() > BYTES_IN_PLACE;
        // MLIR reads a reference only inside the text of the struct that it names, and so not in an alias.
        (is_large && !self.is_reference && self.fields().all(Type::is_closed)).then_some("struct")
    }

    fn text_size(&self) -> usize {
        self.name.as_ref().map_or(0, Text::len)
    }
}

impl TypeDef for StructType {
    fn by_name(&self) -> Option<Self> {
        self.name.as_ref().map(Self::reference)
    }
}

impl Mnemonic for StructType {
    const NAME: &'static str = "llvm.struct";
    const DOC: &'static str = "A sequence of fields: `!llvm.struct<(i8, ptr)>`, `!llvm.struct<\"name\", packed (i8, ptr)>` \
                               or `!llvm.struct<\"name\", opaque>`. Among its own fields, a struct is `struct<\"name\">`.";

    fn parse_body(p: &mut Parser<'_>) -> Parsed<Self> {
        p.enclosed("<", ">", |p| {
            let name = if p.is_at("\"") { Some(p.string()?) } else { None };
            if let Some(name) = &name {
                if p.is_at(">") {
                    return Ok(Self::reference(name));
                }
                p.expect(",")?;
                if p.eat("opaque") {
                    return Ok(Self::opaque(name));
                }
            }
            let is_packed = p.eat("packed");
            let fields: Vec<Type> = p.delimited("(", ")", parse_nested)?;
            Ok(Self { name, is_packed, ..Self::new(fields) })
        })
    }

    fn print_body(&self, p: &mut Printer<'_>) {
        print_struct(self, p, 0);
    }
}
