//! An op's declaration, read and checked.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Expr, Fields, Ident, ItemStruct, LitStr, Path, Result, Type};

use crate::common::{Options, doc_text, fail, split_type, unwrap_type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Operand,
    Output,
    Property,
    Flag,
    Region,
    Successor,
}

impl Kind {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Operand => "operand",
            Self::Output => "result",
            Self::Property | Self::Flag => "property",
            Self::Region => "region",
            Self::Successor => "successor",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arity {
    One,
    Optional,
    Many,
    Lists,
}

pub(super) struct Field {
    pub(super) ident: Ident,
    /// Its name in text and messages.
    pub(super) name: String,
    pub(super) doc: String,
    pub(super) kind: Kind,
    pub(super) arity: Arity,
    /// Its position among the fields of its kind; for a property, its slot.
    pub(super) index: usize,
    /// The constraint, the type of the property, or the shape of the region.
    pub(super) argument: Option<Type>,
    pub(super) default: Option<Expr>,
    pub(super) infer: Option<Expr>,
    /// For a successor, the operands that go to it.
    pub(super) operands: Option<Ident>,
    /// For lists of operands, the property that holds their lengths.
    pub(super) sizes: Option<LitStr>,
}

impl Field {
    fn new(field: &syn::Field, earlier: &[Field]) -> Result<Self> {
        let ident = field.ident.clone().expect("the fields are named");
        let many = unwrap_type(&field.ty, "Vec");
        let (arity, ty) = match (unwrap_type(&field.ty, "Option"), many, many.and_then(|ty| unwrap_type(ty, "Vec"))) {
            (Some(ty), ..) => (Arity::Optional, ty),
            (_, _, Some(ty)) => (Arity::Lists, ty),
            (_, Some(ty), _) => (Arity::Many, ty),
            _ => (Arity::One, &field.ty),
        };
        let (head, argument) =
            split_type(ty).map_or((String::new(), None), |(head, argument)| (head.to_string(), argument));
        let (kind, arities): (_, &[Arity]) = match (head.as_str(), argument.is_some()) {
            ("Operand", true) => (Kind::Operand, &[Arity::Optional, Arity::Many, Arity::Lists]),
            ("Output", true) => (Kind::Output, &[Arity::Optional, Arity::Many]),
            ("Property", true) => (Kind::Property, &[Arity::Optional]),
            ("Flag", false) => (Kind::Flag, &[]),
            ("Region", _) => (Kind::Region, &[Arity::Many]),
            ("Successor", false) => (Kind::Successor, &[Arity::Many]),
            _ => return fail(ty, "expected `Operand<C>`, `Output<C>`, `Property<T>`, `Flag`, `Region` or `Successor`"),
        };
        if arity != Arity::One && !arities.contains(&arity) {
            return fail(&field.ty, format!("`{head}` cannot be wrapped like this"));
        }
        let peers = || earlier.iter().filter(|other| other.kind.noun() == kind.noun());
        if let Some(open) =
            peers().find(|other| matches!(kind, Kind::Region | Kind::Successor) && other.arity == Arity::Many)
        {
            return fail(&open.ident, format!("only the last {} can be a `Vec`", kind.noun()));
        }
        let mut options = Options::of(&field.attrs);
        let is_typed = matches!(kind, Kind::Operand | Kind::Output) && arity != Arity::Lists;
        let field = Self {
            name: options.value::<LitStr>("name")?.map_or_else(|| ident.unraw().to_string(), |name| name.value()),
            doc: doc_text(&field.attrs),
            index: peers().count(),
            argument: argument.cloned(),
            default: if kind == Kind::Property && arity == Arity::One { options.argument("default")? } else { None },
            infer: if is_typed { options.argument("infer")? } else { None },
            operands: if kind == Kind::Successor { options.argument("operands")? } else { None },
            sizes: if arity == Arity::Lists { options.value("sizes")? } else { None },
            ident,
            kind,
            arity,
        };
        if arity == Arity::Lists && field.sizes.is_none() {
            return fail(&field.ident, "lists of operands need `#[sizes = \"property_name\"]`");
        }
        options.finish().map(|()| field)
    }

    pub(super) fn is_value(&self) -> bool {
        matches!(self.kind, Kind::Operand | Kind::Output)
    }

    pub(super) fn is_property(&self) -> bool {
        matches!(self.kind, Kind::Property | Kind::Flag)
    }

    /// Whether an op can do without it.
    pub(super) fn is_optional(&self) -> bool {
        self.arity != Arity::One || self.default.is_some() || matches!(self.kind, Kind::Flag | Kind::Region)
    }
}

pub(super) struct Declaration {
    pub(super) item: ItemStruct,
    pub(super) name: LitStr,
    pub(super) fields: Vec<Field>,
    pub(super) traits: Vec<Type>,
    pub(super) interfaces: Vec<Path>,
    /// The positions in `fields` of each `same_type(..)`.
    pub(super) ties: Vec<Vec<usize>>,
    pub(super) syntax: Option<LitStr>,
    pub(super) hooks: Option<(Expr, Expr)>,
    pub(super) verify: Option<Expr>,
    pub(super) verify_regions: Option<Expr>,
    pub(super) verify_symbols: Option<Expr>,
    pub(super) names: Option<Expr>,
    pub(super) terminator: Option<Path>,
    pub(super) default_dialect: Option<LitStr>,
}

impl Declaration {
    pub(super) fn new(mut options: Options, item: ItemStruct) -> Result<Self> {
        if matches!(item.fields, Fields::Unnamed(_)) || !item.generics.params.is_empty() {
            return fail(&item.ident, "an op is a struct with named fields or none, and without generics");
        }
        let mut fields = Vec::new();
        for field in &item.fields {
            fields.push(Field::new(field, &fields)?);
        }
        let syntax = options.value("syntax")?;
        let mut op = Self {
            name: options.qualified_name()?,
            traits: options.list("traits")?,
            interfaces: options.list("interfaces")?,
            ties: Vec::new(),
            hooks: options.hooks(syntax.as_ref())?,
            verify: options.value("verify")?,
            verify_regions: options.value("verify_regions")?,
            verify_symbols: options.value("verify_symbols")?,
            names: options.value("names")?,
            terminator: options.value("terminator")?,
            default_dialect: options.value("default_dialect")?,
            item,
            fields,
            syntax,
        };
        for tie in options.lists::<Ident>("same_type")? {
            let has_type = |field: &Field| field.is_value() || field.kind == Kind::Property;
            op.ties.push(
                tie.iter().map(|name| op.find(name, has_type, "operand, result or property")).collect::<Result<_>>()?,
            );
        }
        for (successor, operands) in op.fields.iter().filter_map(|field| Some((field, field.operands.as_ref()?))) {
            let (arity, wanted) = match successor.arity {
                Arity::One => (Arity::Many, "field of type `Vec<Operand<..>>`"),
                _ => (Arity::Lists, "field of type `Vec<Vec<Operand<..>>>`"),
            };
            op.find(operands, |field| field.kind == Kind::Operand && field.arity == arity, wanted)?;
        }
        options.finish().map(|()| op)
    }

    pub(super) fn find(&self, name: &Ident, fits: impl Fn(&Field) -> bool, wanted: &str) -> Result<usize> {
        let position = self.fields.iter().position(|field| field.ident == *name && fits(field));
        position.map_or_else(|| fail(name, format!("this op has no {wanted} called `{name}`")), Ok)
    }

    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Field> + Clone {
        self.fields.iter().filter(move |field| field.kind == kind)
    }

    /// Whether the sizes of the groups of `kind` need a property.
    pub(super) fn is_segmented(&self, kind: Kind) -> bool {
        self.of_kind(kind).filter(|field| field.arity != Arity::One).count() > 1
    }

    /// The slot of the property that holds the lengths of the lists `field`.
    pub(super) fn sizes_slot(&self, field: &Field) -> usize {
        let earlier = self.of_kind(Kind::Operand).take(field.index).filter(|other| other.arity == Arity::Lists);
        self.fields.iter().filter(|other| other.is_property()).count() + earlier.count()
    }

    /// The groups of fields that have one type: each `same_type(..)`, and with the trait `SameType` all values.
    pub(super) fn type_groups(&self) -> Vec<Vec<usize>> {
        let is_same_type = |ty: &Type| split_type(ty).is_some_and(|(name, _)| name == "SameType");
        let values = (0..self.fields.len()).filter(|&position| self.fields[position].is_value()).collect();
        self.ties.iter().cloned().chain(self.traits.iter().any(is_same_type).then_some(values)).collect()
    }

    /// The positions of the fields that the `#[infer]` of `field` names.
    pub(super) fn inputs(&self, field: &Field) -> Vec<usize> {
        fn names(tokens: proc_macro2::TokenStream, name: &Ident) -> bool {
            let mut after_dot = false;
            tokens.into_iter().any(|token| {
                let is_member = std::mem::replace(&mut after_dot, token.to_string() == ".");
                match token {
                    proc_macro2::TokenTree::Ident(ident) => !is_member && ident == *name,
                    proc_macro2::TokenTree::Group(group) => names(group.stream(), name),
                    _ => false,
                }
            })
        }
        (0..self.fields.len()).filter(|&at| names(field.infer.to_token_stream(), &self.fields[at].ident)).collect()
    }
}
