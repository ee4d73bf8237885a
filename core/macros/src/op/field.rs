//! One field of an op's declaration: what its Rust type and its attributes declare.

use isogloss_syntax::op::{Arity, Kind};
use syn::ext::IdentExt;
use syn::{Expr, Ident, LitStr, Result, Type};

use crate::common::{doc_text, fail, split_type, unwrap_type};
use crate::options::Options;

pub(super) struct Field {
    pub(super) ident: Ident,
    /// Its name in text and messages.
    pub(super) name: String,
    /// `ident` without any `r#`.
    pub(super) rust_name: String,
    pub(super) doc: String,
    pub(super) kind: Kind,
    pub(super) arity: Arity,
    /// Its position among the fields of its kind; for a property, its slot.
    pub(super) index: usize,
    /// The constraint, the type of the property, or the shape of the region.
    pub(super) argument: Option<Type>,
    pub(super) default: Option<Expr>,
    /// For a property, the type that builders take, where that is not the declared one.
    pub(super) takes: Option<Type>,
    pub(super) infer: Option<Expr>,
    /// Whether the verifier allows another type than the inferred one.
    pub(super) is_unchecked: bool,
    /// For a successor, the operands that go to it.
    pub(super) operands: Option<Ident>,
    /// For lists of operands, the property that holds their lengths.
    pub(super) sizes: Option<LitStr>,
}

/// A field's type taken apart. For `Vec<Operand<I32>>`, it is `Operand`, `Many` and `I32`.
struct FieldType<'a> {
    kind: Kind,
    arity: Arity,
    argument: Option<&'a Type>,
}

impl<'a> FieldType<'a> {
    /// The types are recognised by their names alone. They need not exist, since the macro replaces the struct.
    fn parse(whole: &'a Type) -> Result<Self> {
        let (arity, ty) = unwrap_arity(whole);
        let (head, argument) = match split_type(ty) {
            Some((head, argument)) => (head.to_string(), argument),
            None => (String::new(), None),
        };
        let kind = match (head.as_str(), argument.is_some()) {
            ("Operand", true) => Kind::Operand,
            ("Output", true) => Kind::Output,
            ("Property", true) => Kind::Property,
            ("Flag", false) => Kind::Flag,
            ("Region", _) => Kind::Region,
            ("Successor", false) => Kind::Successor,
            ("Operand" | "Output", false) => {
                return fail(ty, format!("`{head}` needs a constraint: `{head}<AnyType>`"));
            }
            _ => return fail(ty, "expected `Operand<C>`, `Output<C>`, `Property<T>`, `Flag`, `Region` or `Successor`"),
        };
        let wrong_wrapper = match arity {
            Arity::Optional if !matches!(kind, Kind::Operand | Kind::Output | Kind::Property) => "an `Option`",
            Arity::Many if kind.is_property() => "a `Vec`",
            Arity::Lists if kind != Kind::Operand => "a `Vec` of `Vec`s",
            _ => return Ok(Self { kind, arity, argument }),
        };
        fail(whole, format!("`{head}` cannot stand in {wrong_wrapper}"))
    }
}

/// Takes any `Option`, `Vec` or `Vec<Vec<..>>` off `ty`.
fn unwrap_arity(ty: &Type) -> (Arity, &Type) {
    if let Some(inner) = unwrap_type(ty, "Option") {
        return (Arity::Optional, inner);
    }
    let Some(element) = unwrap_type(ty, "Vec") else { return (Arity::One, ty) };
    match unwrap_type(element, "Vec") {
        Some(inner) => (Arity::Lists, inner),
        None => (Arity::Many, element),
    }
}

impl Field {
    /// Reads `field`, which follows the `earlier` ones. It is `None` if a mistake makes the field useless.
    pub(super) fn new(field: &syn::Field, earlier: &[Field], options: &mut Options) -> Option<Self> {
        let ident = field.ident.clone()?;
        let FieldType { kind, arity, argument } = options.recover(FieldType::parse(&field.ty))?;

        // Kinds are compared by their noun, because flags and other properties share one list of slots.
        let same_kind: Vec<&Field> = earlier.iter().filter(|other| other.kind.noun() == kind.noun()).collect();
        // No property records the sizes of groups of regions or successors, so only the last can vary.
        if matches!(kind, Kind::Region | Kind::Successor)
            && let Some(previous) = same_kind.last()
            && previous.arity == Arity::Many
        {
            options.reject(&previous.ident, format!("only the last {} can be a `Vec`", kind.noun()));
        }

        let rust_name = ident.unraw().to_string();
        let mut read = Self {
            ident,
            name: rust_name.clone(),
            rust_name,
            doc: doc_text(&field.attrs),
            kind,
            arity,
            index: same_kind.len(),
            argument: argument.cloned(),
            default: None,
            takes: None,
            infer: None,
            is_unchecked: false,
            operands: None,
            sizes: None,
        };
        options.of_member(&field.attrs, |attributes| read.read_attributes(attributes));
        if earlier.iter().any(|other| other.name == read.name || other.ident == read.ident) {
            options.reject(&read.ident, format!("two fields are called `{}`", read.name));
            return None;
        }
        Some(read)
    }

    /// Takes the attributes that suit this kind of field. Any others are left over, and so are reported as mistakes.
    fn read_attributes(&mut self, attributes: &mut Options) {
        if let Some(name) = attributes.value::<LitStr>("name") {
            self.name = name.value();
        }
        match self.kind {
            Kind::Property => {
                if self.arity == Arity::One {
                    self.default = attributes.argument("default");
                }
                self.takes = attributes.argument("takes");
            }
            Kind::Operand if self.arity == Arity::Lists => {
                let sizes = attributes.value("sizes").unwrap_or_else(|| {
                    attributes.reject(&self.ident, "lists of operands need `#[sizes = \"property_name\"]`");
                    LitStr::new("", self.ident.span())
                });
                self.sizes = Some(sizes);
            }
            Kind::Operand | Kind::Output => {
                self.infer = attributes.argument("infer");
                self.is_unchecked = self.infer.is_some() && attributes.flag("unchecked");
            }
            Kind::Successor => self.operands = attributes.argument("operands"),
            Kind::Flag | Kind::Region => {}
        }
    }

    pub(super) fn is_value(&self) -> bool {
        self.kind.is_value()
    }

    pub(super) fn is_property(&self) -> bool {
        self.kind.is_property()
    }

    /// Whether it has a type that others can be inferred from: it is an operand, a result, or a property with a value.
    pub(super) fn has_type(&self) -> bool {
        self.is_value() || self.kind == Kind::Property
    }

    /// Whether an op can do without it.
    pub(super) fn is_optional(&self) -> bool {
        self.arity != Arity::One || self.default.is_some() || matches!(self.kind, Kind::Flag | Kind::Region)
    }
}
