//! What all the macros need: their options, doc comments, and the path of the core crate.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, ExprLit, GenericArgument, Ident, Lit, LitStr, Meta, PathArguments, Result, Token, Type,
};

/// The path of `isogloss-ir` in the crate being compiled, which may depend on the facade instead.
pub(crate) fn core_crate() -> TokenStream {
    thread_local! {
        // Finding it reads the manifest, so it is done once for each crate.
        static FOUND: std::cell::RefCell<Option<(String, String)>> = const { std::cell::RefCell::new(None) };
    }
    let manifest = std::env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
    let find = || match (crate_name("isogloss-ir"), crate_name("isogloss")) {
        (Ok(FoundCrate::Name(name)), _) | (Err(_), Ok(FoundCrate::Name(name))) => name,
        _ => "isogloss_ir".to_owned(),
    };
    let name = FOUND.with_borrow_mut(|found| {
        found.take_if(|(known, _)| *known != manifest);
        format_ident!("{}", found.get_or_insert_with(|| (manifest, find())).1)
    });
    quote!(::#name)
}

pub(crate) fn fail<T>(at: impl Spanned, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new(at.span(), message))
}

/// The arguments of a macro: perhaps a name in quotes, then `word`, `word = value` and `word(list)`.
pub(crate) struct Options {
    name: Option<LitStr>,
    rest: Vec<Meta>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name: Option<LitStr> = input.parse()?;
        if name.is_some() && !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok(Self { name, rest: Punctuated::<Meta, Token![,]>::parse_terminated(input)?.into_iter().collect() })
    }
}

impl Options {
    /// The attributes of a field or variant, apart from its doc comment.
    pub(crate) fn of(attributes: &[Attribute]) -> Self {
        let rest = attributes.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        Self { name: None, rest: rest.map(|attribute| attribute.meta.clone()).collect() }
    }

    pub(crate) fn optional_name(&mut self) -> Option<LitStr> {
        self.name.take()
    }

    /// The name, which must be of the form `dialect.name`.
    pub(crate) fn qualified_name(&mut self) -> Result<LitStr> {
        match self.optional_name() {
            Some(name) if name.value().split_once('.').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty()) => Ok(name),
            name => {
                fail(name.map_or_else(Span::call_site, |name| name.span()), "expected a name such as \"dialect.name\"")
            }
        }
    }

    fn take(&mut self, word: &str) -> Option<Meta> {
        let position = self.rest.iter().position(|meta| meta.path().is_ident(word))?;
        Some(self.rest.remove(position))
    }

    pub(crate) fn flag(&mut self, word: &str) -> Result<bool> {
        self.take(word).map_or(Ok(false), |meta| meta.require_path_only().map(|_| true))
    }

    /// `word = value`
    pub(crate) fn value<T: Parse>(&mut self, word: &str) -> Result<Option<T>> {
        self.take(word).map(|meta| syn::parse2(meta.require_name_value()?.value.to_token_stream())).transpose()
    }

    /// `word(value)`
    pub(crate) fn argument<T: Parse>(&mut self, word: &str) -> Result<Option<T>> {
        self.take(word).map(|meta| meta.require_list()?.parse_args()).transpose()
    }

    /// Each `word(a, b)`.
    pub(crate) fn lists<T: Parse>(&mut self, word: &str) -> Result<Vec<Vec<T>>> {
        let list = |meta: Meta| meta.require_list()?.parse_args_with(Punctuated::<T, Token![,]>::parse_terminated);
        std::iter::from_fn(|| self.take(word)).map(|meta| Ok(list(meta)?.into_iter().collect())).collect()
    }

    pub(crate) fn list<T: Parse>(&mut self, word: &str) -> Result<Vec<T>> {
        Ok(self.lists(word)?.into_iter().flatten().collect())
    }

    /// The hand-written `parse` and `print`, which go together and exclude `syntax`.
    pub(crate) fn hooks(&mut self, syntax: Option<&LitStr>) -> Result<Option<(Expr, Expr)>> {
        match (self.value::<Expr>("parse")?, self.value::<Expr>("print")?, syntax) {
            (None, None, _) => Ok(None),
            (Some(parse), Some(print), None) => Ok(Some((parse, print))),
            (_, _, Some(syntax)) => fail(syntax, "give either `syntax`, or `parse` and `print`"),
            (Some(alone), _, _) | (_, Some(alone), _) => fail(alone, "`parse` and `print` must be given together"),
        }
    }

    /// Fails if any option was not asked for.
    pub(crate) fn finish(self) -> Result<()> {
        match (self.name, self.rest.first()) {
            (Some(name), _) => fail(name, "no name is expected here"),
            (_, Some(meta)) => {
                fail(meta.path(), format!("`{}` is unknown here, or given twice", meta.path().to_token_stream()))
            }
            _ => Ok(()),
        }
    }
}

/// The text of the doc comment among `attributes`.
pub(crate) fn doc_text(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(|attribute| {
        let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &attribute.meta.require_name_value().ok()?.value else {
            return None;
        };
        Some(line.value())
    });
    lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect::<Vec<_>>().join("\n")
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
    split_type(ty).filter(|(name, _)| *name == wrapper)?.1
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

/// The ways from a view to its op, which is the field `op`.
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
