//! An op's declaration, read and checked.

use isogloss_syntax::Names;
use isogloss_syntax::op::{self as compiler, Arity, Kind, Shape};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, Ident, ItemStruct, LitStr, Path, Result, Type};

use super::field::Field;
use crate::common::{check_plain, fail, split_type};
use crate::options::Options;

/// The struct under `#[op]`, and the macro's options.
pub(super) struct Declaration {
    pub(super) item: ItemStruct,
    pub(super) name: LitStr,
    pub(super) fields: Vec<Field>,
    pub(super) traits: Vec<Type>,
    pub(super) interfaces: Vec<Path>,
    /// The positions in `fields` of each `same_type(..)`.
    pub(super) same_types: Vec<Vec<usize>>,
    pub(super) syntax: Option<LitStr>,
    /// The types that implement `SharedDirective`.
    pub(super) directives: Vec<Path>,
    /// The hand-written `parse` and `print`.
    pub(super) hooks: Option<(Expr, Expr)>,
    pub(super) verify: Option<Expr>,
    pub(super) verify_regions: Option<Expr>,
    pub(super) verify_symbols: Option<Expr>,
    pub(super) names: Option<Expr>,
    pub(super) custom_if: Option<Expr>,
    /// Whether its groups of operands that vary in size all have one size.
    pub(super) has_equal_sizes: bool,
    pub(super) terminator: Option<Path>,
    pub(super) default_dialect: Option<LitStr>,
}

impl Declaration {
    pub(super) fn new(options: &mut Options, item: ItemStruct) -> Self {
        let name = options.qualified_name();
        let syntax = options.value("syntax");
        options.recover(check_plain(&item));
        let mut fields = Vec::new();
        for field in &item.fields {
            fields.extend(Field::new(field, &fields, options));
        }
        let mut op = Self {
            traits: options.list("traits"),
            interfaces: options.list("interfaces"),
            directives: options.list("directives"),
            same_types: Vec::new(),
            hooks: options.hooks(syntax.as_ref()),
            verify: options.value("verify"),
            verify_regions: options.value("verify_regions"),
            verify_symbols: options.value("verify_symbols"),
            names: options.value("names"),
            custom_if: options.value("custom_if"),
            has_equal_sizes: options.flag("equal_sizes"),
            terminator: options.value("terminator"),
            default_dialect: options.value("default_dialect"),
            name,
            item,
            fields,
            syntax,
        };
        for names in options.lists::<Ident>("same_type") {
            let positions = names.iter().map(|name| op.find(name, Field::has_type, "operand, result or property"));
            if let Some(positions) = options.recover_if_first(positions.collect()) {
                op.same_types.push(positions);
            }
        }
        for at in 0..op.fields.len() {
            if options.recover_if_first(op.check_inputs(&op.fields[at])).is_none() {
                // The field still counts as inferred, so that the builder keeps the parameters which its callers
                // expect.
                op.fields[at].infer = Some(syn::parse_quote!(None));
            }
        }
        options.recover_if_first(op.check_control_flow());
        op
    }

    /// Checks the fields that the `#[infer]` of `field` uses.
    fn check_inputs(&self, field: &Field) -> Result<()> {
        for position in self.inputs(field) {
            let input = &self.fields[position];
            if !input.has_type() || input.arity != Arity::One || input.ident == field.ident {
                let ident = &input.ident;
                let message =
                    format!("a type follows from other single operands, results and properties, not from `{ident}`");
                return fail(&field.infer, message);
            }
        }
        Ok(())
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

    /// The position of the field called `name`, if it `fits`. For the error, `wanted` says what would fit.
    fn find(&self, name: &Ident, fits: impl Fn(&Field) -> bool, wanted: &str) -> Result<usize> {
        match self.fields.iter().position(|field| field.ident == *name && fits(field)) {
            Some(position) => Ok(position),
            None => fail(name, format!("this op has no {wanted} called `{name}`")),
        }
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
                // A macro cannot look into a constraint. Where it takes one to be exact, the code that it writes checks
                // that.
                may_be_exact: true,
            });
        }
        let mut same_types = self.same_types.clone();
        if self.has_trait("SameType") {
            same_types.push((0..fields.len()).filter(|&at| self.fields[at].is_value()).collect());
        }
        Shape { fields, same_types }
    }

    /// The positions of the fields that the `#[infer]` of `field` names.
    pub(super) fn inputs(&self, field: &Field) -> Vec<usize> {
        let uses = |at: &usize| uses_variable(field.infer.to_token_stream(), &self.fields[*at].ident);
        (0..self.fields.len()).filter(uses).collect()
    }
}

/// Whether the expression `tokens` uses a variable called `name`. It goes by the tokens alone, and knows nothing of
/// scopes.
fn uses_variable(tokens: TokenStream, name: &Ident) -> bool {
    let mut text_before = String::new();
    for token in tokens {
        // What follows `.` or `::` is a member, not a variable. But `..` is a range.
        let is_member = text_before.ends_with("::") || (text_before.ends_with('.') && !text_before.ends_with(".."));
        text_before += &token.to_string();
        let is_use = match token {
            TokenTree::Ident(ident) => !is_member && ident == *name,
            TokenTree::Group(group) => uses_variable(group.stream(), name),
            _ => false,
        };
        if is_use {
            return true;
        }
    }
    false
}
