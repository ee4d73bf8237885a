//! An op's declaration, read and checked.

use isogloss_syntax::Names;
use isogloss_syntax::op::{self as compiler, Arity, Kind, Shape};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Expr, Ident, ItemStruct, LitStr, Path, Result, Type};

use crate::common::{check_plain, doc_text, fail, split_type, unwrap_type};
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
    /// For a successor, the operands that go to it.
    pub(super) operands: Option<Ident>,
    /// For lists of operands, the property that holds their lengths.
    pub(super) sizes: Option<LitStr>,
}

impl Field {
    /// What the type of `field` declares.
    fn shape(field: &syn::Field) -> Result<(Kind, Arity, Option<&Type>)> {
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
            ("Operand" | "Output", false) => {
                return fail(ty, format!("`{head}` needs a constraint: `{head}<AnyType>`"));
            }
            _ => return fail(ty, "expected `Operand<C>`, `Output<C>`, `Property<T>`, `Flag`, `Region` or `Successor`"),
        };
        let wrapper = match arity {
            _ if arities.contains(&arity) => return Ok((kind, arity, argument)),
            Arity::One => return Ok((kind, arity, argument)),
            Arity::Optional => "an `Option`",
            Arity::Many => "a `Vec`",
            Arity::Lists => "a `Vec` of `Vec`s",
        };
        fail(&field.ty, format!("`{head}` cannot stand in {wrapper}"))
    }

    fn new(field: &syn::Field, earlier: &[Field], options: &mut Options) -> Option<Self> {
        let (ident, (kind, arity, argument)) = (field.ident.clone()?, options.recover(Self::shape(field))?);
        let peers = || earlier.iter().filter(|other| other.kind.noun() == kind.noun());
        if let Some(last) = peers().next_back()
            && matches!((kind, last.arity), (Kind::Region | Kind::Successor, Arity::Many))
        {
            options.reject(&last.ident, format!("only the last {} can be a `Vec`", kind.noun()));
        }
        let is_typed = matches!(kind, Kind::Operand | Kind::Output) && arity != Arity::Lists;
        let field = options.of_member(&field.attrs, |options| Self {
            name: options.value::<LitStr>("name").map_or_else(|| ident.unraw().to_string(), |name| name.value()),
            rust_name: ident.unraw().to_string(),
            doc: doc_text(&field.attrs),
            index: peers().count(),
            argument: argument.cloned(),
            default: if kind == Kind::Property && arity == Arity::One { options.argument("default") } else { None },
            takes: if kind == Kind::Property { options.argument("takes") } else { None },
            infer: if is_typed { options.argument("infer") } else { None },
            operands: if kind == Kind::Successor { options.argument("operands") } else { None },
            sizes: (arity == Arity::Lists).then(|| {
                options.value("sizes").unwrap_or_else(|| {
                    options.reject(&ident, "lists of operands need `#[sizes = \"property_name\"]`");
                    LitStr::new("", ident.span())
                })
            }),
            ident,
            kind,
            arity,
        });
        if earlier.iter().any(|other| other.name == field.name || other.ident == field.ident) {
            options.reject(&field.ident, format!("two fields are called `{}`", field.name));
            return None;
        }
        Some(field)
    }

    pub(super) fn is_value(&self) -> bool {
        self.kind.is_value()
    }

    pub(super) fn is_property(&self) -> bool {
        self.kind.is_property()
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
    pub(super) fn new(options: &mut Options, item: ItemStruct) -> Self {
        let (name, syntax) = (options.qualified_name(), options.value("syntax"));
        options.recover(check_plain(&item));
        let mut fields = Vec::new();
        for field in &item.fields {
            fields.extend(Field::new(field, &fields, options));
        }
        let mut op = Self {
            traits: options.list("traits"),
            interfaces: options.list("interfaces"),
            ties: Vec::new(),
            hooks: options.hooks(syntax.as_ref()),
            verify: options.value("verify"),
            verify_regions: options.value("verify_regions"),
            verify_symbols: options.value("verify_symbols"),
            names: options.value("names"),
            terminator: options.value("terminator"),
            default_dialect: options.value("default_dialect"),
            name,
            item,
            fields,
            syntax,
        };
        for tie in options.lists::<Ident>("same_type") {
            let has_type = |field: &Field| field.is_value() || field.kind == Kind::Property;
            let members = tie.iter().map(|name| op.find(name, has_type, "operand, result or property")).collect();
            op.ties.extend(options.recover_if_first(members));
        }
        for at in 0..op.fields.len() {
            if options.recover_if_first(op.check_inputs(&op.fields[at])).is_none() {
                op.fields[at].infer = Some(syn::parse_quote!(None));
            }
        }
        options.recover_if_first(op.check_control_flow());
        op
    }

    fn check_inputs(&self, field: &Field) -> Result<()> {
        let fits = |input: &&Field| {
            (input.is_value() || input.kind == Kind::Property)
                && input.arity == Arity::One
                && input.ident != field.ident
        };
        match self.inputs(field).into_iter().map(|at| &self.fields[at]).find(|input| !fits(input)) {
            Some(Field { ident, .. }) => fail(
                &field.infer,
                format!("a type follows from other single operands, results and properties, not from `{ident}`"),
            ),
            None => Ok(()),
        }
    }

    fn check_control_flow(&self) -> Result<()> {
        for successor in self.of_kind(Kind::Successor) {
            if !self.has_trait("Terminator") {
                return fail(&successor.ident, "an op with a successor needs `traits(Terminator)`");
            }
            let Some(operands) = &successor.operands else { continue };
            let (arity, wanted) = match successor.arity {
                Arity::One => (Arity::Many, "field of type `Vec<Operand<..>>`"),
                _ => (Arity::Lists, "field of type `Vec<Vec<Operand<..>>>`"),
            };
            self.find(operands, |field| field.kind == Kind::Operand && field.arity == arity, wanted)?;
        }
        match (&self.terminator, self.of_kind(Kind::Region).next()) {
            (Some(terminator), None) => fail(terminator, "an op with an implicit terminator needs a `Region`"),
            _ => Ok(()),
        }
    }

    fn has_trait(&self, name: &str) -> bool {
        self.traits.iter().any(|ty| split_type(ty).is_some_and(|(last, _)| last == name))
    }

    fn find(&self, name: &Ident, fits: impl Fn(&Field) -> bool, wanted: &str) -> Result<usize> {
        let position = self.fields.iter().position(|field| field.ident == *name && fits(field));
        position.map_or_else(|| fail(name, format!("this op has no {wanted} called `{name}`")), Ok)
    }

    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Field> + Clone {
        self.fields.iter().filter(move |field| field.kind == kind)
    }

    /// Whether it says which operands go to a successor.
    pub(super) fn is_branch(&self) -> bool {
        self.fields.iter().any(|field| field.operands.is_some())
    }

    /// The fields as the compiler of syntax strings takes them.
    pub(super) fn shape(&self) -> Shape<'_> {
        let mut fields = Vec::new();
        for field in &self.fields {
            fields.push(compiler::Field {
                names: Names { in_text: &field.name, in_rust: &field.rust_name },
                kind: field.kind,
                arity: field.arity,
                has_default: field.default.is_some(),
                inferred_from: field.infer.as_ref().map(|_| self.inputs(field)),
                // A macro cannot look into a constraint. Where it takes one to be exact, the code that it writes checks that.
                may_be_exact: true,
            });
        }
        let mut same_types = self.ties.clone();
        if self.has_trait("SameType") {
            same_types.push((0..fields.len()).filter(|&at| self.fields[at].is_value()).collect());
        }
        Shape { fields, same_types }
    }

    /// The positions of the fields that the `#[infer]` of `field` names.
    pub(super) fn inputs(&self, field: &Field) -> Vec<usize> {
        fn names(tokens: proc_macro2::TokenStream, name: &Ident) -> bool {
            let mut before = String::new();
            tokens.into_iter().any(|token| {
                // What follows `.` or `::` is a member, and no variable.
                let is_member = before.ends_with("::") || (before.ends_with('.') && !before.ends_with(".."));
                before += &token.to_string();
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
