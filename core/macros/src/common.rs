//! What all the macros need: doc comments, names, and the path of the core crate.

use std::cell::Cell;

use isogloss_syntax::Mistake;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, ExprLit, Fields, GenericArgument, Ident, ItemStruct, Lit, LitStr, PathArguments, Result,
    Type,
};

thread_local! {
    /// The crate through which the macro that is being expanded was reached.
    pub(crate) static CORE_CRATE: Cell<&'static str> = const { Cell::new("") };
}

/// The path of the core in the crate being compiled.
pub(crate) fn core_crate() -> TokenStream {
    core_crate_at(Span::call_site())
}

/// The same path with the given `span`, so that the compiler reports errors in it at the user's code.
pub(crate) fn core_crate_at(span: Span) -> TokenStream {
    let name = format_ident!("{}", CORE_CRATE.get(), span = span);
    quote_spanned!(span=> ::#name)
}

pub(crate) fn fail<T>(at: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new_spanned(at, message))
}

/// The error for a mistake in the syntax string `text`. It stands at the field that it concerns, if there is one.
pub(crate) fn syntax_error<'a>(text: &LitStr, mistake: Mistake, field: impl Fn(usize) -> &'a Ident) -> Error {
    match mistake.field {
        Some(at) => Error::new_spanned(field(at), mistake.message),
        None => Error::new_spanned(text, format!("in this syntax: {}", mistake.message)),
    }
}

/// The functions behind `custom<name>` in the syntax string `text`: its parser and its printer.
pub(crate) fn directive_functions(name: &str, text: &LitStr) -> [Ident; 2] {
    ["parse", "print"].map(|verb| format_ident!("{verb}_{}", snake_case(name).replace('-', "_"), span = text.span()))
}

/// Fails unless the fields of `item` can be those of a declaration.
pub(crate) fn check_plain(item: &ItemStruct) -> Result<()> {
    match &item.fields {
        Fields::Unnamed(fields) => fail(fields, "the fields of a declaration need names"),
        _ if !item.generics.params.is_empty() => fail(&item.generics, "a declaration takes no generics"),
        _ => Ok(()),
    }
}

/// A call of the user's `function`. If its signature is wrong, the compiler's error points at its name.
pub(crate) fn call(function: &Expr, arguments: &TokenStream) -> TokenStream {
    match function {
        Expr::Path(_) => quote_spanned!(function.span()=> #function(#arguments)),
        _ => quote!((#function)(#arguments)),
    }
}

/// The text of the doc comment among `attributes`.
pub(crate) fn doc_text(attributes: &[Attribute]) -> String {
    let mut lines = Vec::new();
    for attribute in attributes {
        if attribute.path().is_ident("doc")
            && let Ok(doc) = attribute.meta.require_name_value()
            && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &doc.value
        {
            // The space after `///` is part of the literal.
            let line = line.value();
            lines.push(line.strip_prefix(' ').unwrap_or(&line).to_owned());
        }
    }
    lines.join("\n")
}

/// A type of the form `Name` or `Name<Argument>`, taken apart.
pub(crate) fn split_type(ty: &Type) -> Option<(&Ident, Option<&Type>)> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last()?;
    match &last.arguments {
        PathArguments::None => Some((&last.ident, None)),
        PathArguments::AngleBracketed(list) => match list.args.iter().collect::<Vec<_>>()[..] {
            [GenericArgument::Type(argument)] => Some((&last.ident, Some(argument))),
            _ => None,
        },
        PathArguments::Parenthesized(_) => None,
    }
}

/// The `T` of `wrapper<T>`.
pub(crate) fn unwrap_type<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let (name, argument) = split_type(ty)?;
    if name == wrapper { argument } else { None }
}

pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut previous = '_';
    for c in name.chars() {
        if c.is_uppercase() && (previous.is_lowercase() || previous.is_ascii_digit()) {
            snake.push('_');
        }
        snake.extend(c.to_lowercase());
        previous = c;
    }
    snake
}

/// An identifier for generated code, which the user's expressions can neither see nor hide.
pub(crate) fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The `AsOp`, `From` and `Deref` impls that lead from a view to its op, which is the field `op`.
pub(crate) fn view_impls(view: &Ident) -> TokenStream {
    let ir = core_crate();
    quote! {
        impl<'a> #ir::AsOp<'a> for #view<'a> {
            #[inline]
            fn op(&self) -> #ir::Op<'a> {
                self.op
            }
        }

        impl<'a> ::core::convert::From<#view<'a>> for #ir::Op<'a> {
            #[inline]
            fn from(view: #view<'a>) -> Self {
                view.op
            }
        }

        impl<'a> ::core::ops::Deref for #view<'a> {
            type Target = #ir::Op<'a>;

            #[inline]
            fn deref(&self) -> &#ir::Op<'a> {
                &self.op
            }
        }
    }
}
