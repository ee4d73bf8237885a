//! All types but functions.

use isogloss_ir::define::Parameter;
use isogloss_ir::{Identifier, Invalid, NewParts, Parsed, Parser, Part, Printer, Type, enumeration, type_def};

/// The address of a value in memory: Swift's `$*T`.
#[type_def("sil.address", verify = verify_address)]
pub struct AddressType {
    pointee: Type,
}

fn verify_address(address: &AddressType) -> Result<(), Invalid> {
    Invalid::unless(!address.pointee.is::<AddressType>(), || "an address cannot point to an address")
}

/// A type of Swift's `Builtin` module that is no number: `!sil.builtin<NativeObject>`.
#[type_def("sil.builtin")]
pub struct BuiltinType {
    name: Identifier,
}

/// A struct, enum, class or protocol: `!sil.named<Node>`, `!sil.named<Stack.Cursor, [i64, f64]>`.
///
/// A `sil.declare` of the module says what it holds. Without one, that is not known.
#[type_def("sil.named", syntax = "`<` $name (`,` $arguments^)? `>`")]
pub struct NamedType {
    /// The name, after those of the types around it.
    name: Identifier,
    /// The formal generic arguments, after those of the types around it.
    arguments: Vec<Type>,
}

/// One element of a [`TupleType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    label: Option<Identifier>,
    ty: Type,
}

impl Element {
    /// An element of the type `ty`.
    pub fn new(label: Option<Identifier>, ty: Type) -> Self {
        Self { label, ty }
    }

    /// The label.
    pub fn label(self) -> Option<Identifier> {
        self.label
    }

    /// The type.
    pub fn ty(self) -> Type {
        self.ty
    }
}

impl Parameter for Element {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let mut label = None;
        if p.is_at("\"") {
            label = Some(p.name()?);
            p.expect(":")?;
        }
        Ok(Self { label, ty: p.ty()? })
    }

    fn print(&self, p: &mut Printer<'_>) {
        if let Some(label) = self.label {
            p.string(label.as_str()).text(": ");
        }
        p.print(self.ty);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        visit(Part::Type(self.ty));
    }

    fn text_size(&self) -> usize {
        self.label.text_size()
    }

    fn replace_parts(&mut self, new: &mut NewParts) {
        new.ty(&mut self.ty);
    }
}

/// A tuple: `!sil.tuple<i64, "label": f64>`.
#[type_def("sil.tuple", parse = parse_tuple, print = print_tuple)]
pub struct TupleType {
    elements: Vec<Element>,
}

fn parse_tuple(p: &mut Parser<'_>) -> Parsed<TupleType> {
    p.delimited("<", ">", Element::parse).map(TupleType::new)
}

fn print_tuple(tuple: &TupleType, p: &mut Printer<'_>) {
    print_list(p, "<", &tuple.elements, ">");
}

pub(super) fn print_list(p: &mut Printer<'_>, open: &str, items: &[impl Parameter], close: &str) {
    p.text(open).list_with(items, |p, item| {
        item.print(p);
        p
    });
    p.text(close);
}

impl TupleType {
    /// A tuple without labels.
    pub fn of(types: impl IntoIterator<Item = Type>) -> Self {
        Self::new(types.into_iter().map(|ty| Element::new(None, ty)).collect())
    }

    /// The type of each element.
    pub fn types(&self) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.elements.iter().map(|element| element.ty)
    }

    /// The type of the element at `index`.
    pub fn element(&self, index: usize) -> Option<Type> {
        self.elements.get(index).map(|element| element.ty)
    }
}

/// An enum with the cases `none` and `some`, whose payload is lowered with it: `!sil.optional<i64>`.
#[type_def("sil.optional", syntax = "`<` $wrapped (`,` `unwrapped` `=` $is_unwrapped^)? `>`")]
pub struct OptionalType {
    wrapped: Type,
    /// Whether it is Swift's implicitly unwrapped `T!`.
    is_unwrapped: bool,
}

/// How a metatype is held at run time.
#[enumeration(i32)]
#[non_exhaustive]
pub enum MetatypeRepresentation {
    /// Not at all, since the type is known.
    Thin,
    /// As a pointer to the type's metadata.
    Thick,
    /// As an Objective-C class.
    ObjcMetatype,
}

/// The type of a type: `!sil.metatype<!sil.named<Node>, thick>`.
#[type_def("sil.metatype", syntax = "`<` $instance (`,` $representation^)? (`any` `=` $is_existential^)? `>`", verify = verify_metatype)]
pub struct MetatypeType {
    /// The formal type of its instances.
    instance: Type,
    /// A formal metatype has none.
    representation: Option<MetatypeRepresentation>,
    /// Whether it is that of any type that conforms to `instance`: Swift's `any P.Type`.
    is_existential: bool,
}

fn verify_metatype(it: &MetatypeType) -> Result<(), Invalid> {
    let is_thin = it.representation == Some(MetatypeRepresentation::Thin);
    Invalid::unless(!(is_thin && it.is_existential), || "an existential metatype cannot be thin")
}

/// How a reference that does not keep its object alive is stored.
#[enumeration(i32)]
#[non_exhaustive]
pub enum Strength {
    /// It becomes `none` when the object dies.
    Weak,
    /// Reading it traps once the object has died.
    Unowned,
    /// It is a plain pointer.
    Unmanaged,
}

/// Reference storage: `!sil.storage<unowned, !sil.named<Node>>`.
#[type_def("sil.storage")]
pub struct StorageType {
    strength: Strength,
    referent: Type,
}

/// Counted memory on the heap for one value: Swift's `{ var T }` and `{ let T }`.
#[type_def("sil.box", syntax = "`<` $field (`,` `constant` `=` $is_constant^)? `>`")]
pub struct BoxType {
    field: Type,
    is_constant: bool,
}

/// A value of any type that meets all the constraints, each a protocol or a class: Swift's `any P & Q`.
#[type_def("sil.existential")]
pub struct ExistentialType {
    constraints: Vec<Type>,
}

/// A generic parameter: `!sil.parameter<0>`.
///
/// It counts through all parameters of the innermost generic function type around it, or else through those of the
/// function or declaration where it stands.
#[type_def("sil.parameter")]
pub struct ParameterType {
    index: u32,
}

/// An associated type: Swift's `T.Element`.
#[type_def("sil.member")]
pub struct MemberType {
    base: Type,
    name: Identifier,
}

/// An opened archetype: the type inside an existential, or one element of a pack. One op of the function opens it.
#[type_def("sil.opened")]
pub struct OpenedType {
    /// What tells it from the others in its function.
    id: Identifier,
    /// The existential or the pack parameter that is opened.
    origin: Type,
}

/// The class that `self` has at run time, which is `class` or derives from it.
#[type_def("sil.dynamic_self")]
pub struct DynamicSelfType {
    class: Type,
}

/// A value that may not be copied, although its type allows that: Swift's `@moveOnly T`.
#[type_def("sil.move_only")]
pub struct MoveOnlyType {
    wrapped: Type,
}

/// The argument of a variadic generic parameter: Swift's `Pack{A, B}`.
#[type_def("sil.pack")]
pub struct PackType {
    elements: Vec<Type>,
}

/// A pattern, once for each element of the packs in it: Swift's `repeat each T`.
#[type_def("sil.expansion")]
pub struct ExpansionType {
    pattern: Type,
}

/// An integer that stands as a generic argument: the `3` of Swift's `InlineArray<3, Int>`.
#[type_def("sil.value")]
pub struct ValueType {
    value: i64,
}

/// A type that only the function which returns it knows: Swift's `some P`.
#[type_def("sil.opaque_result")]
pub struct OpaqueResultType {
    function: Identifier,
    index: u32,
    arguments: Vec<Type>,
}

/// A type that cannot be told, such as that of a field of an imported struct. It may be any type.
#[type_def("sil.unknown", syntax = "(`<` $spelling^ `>`)?")]
pub struct UnknownType {
    /// How it was written, if it may be an imported alias.
    spelling: Option<Identifier>,
}
