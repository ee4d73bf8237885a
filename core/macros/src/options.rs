//! The options of a macro, and the mistakes that it finds.
//!
//! A macro takes out each option that it knows, by its name. Whatever is left at the end is reported as unknown, with
//! the names that were asked for as the list of valid ones. So no macro keeps such a list.
//!
//! A macro goes on after a mistake and writes what it can, so that the uses of the item do not fail too.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, LitStr, Meta, Result, Token};

/// The arguments of a macro: perhaps a name in quotes, then `word`, `word = value` and `word(list)`.
#[derive(Default)]
pub(crate) struct Options {
    name: Option<LitStr>,
    /// The options that have not been taken yet.
    rest: Vec<Meta>,
    /// The words that were asked for.
    known: Vec<&'static str>,
    mistakes: Vec<Error>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name: Option<LitStr> = input.parse()?;
        if name.is_some() && !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        let rest = Punctuated::<Meta, Token![,]>::parse_terminated(input)?.into_iter().collect();
        Ok(Self { name, rest, ..Self::default() })
    }
}

impl Options {
    /// No options, in place of those that could not be read.
    pub(crate) fn unreadable(why: Error) -> Self {
        Self { mistakes: vec![why], ..Self::default() }
    }

    /// Runs `read` on the attributes of a field or variant, apart from its doc comment.
    pub(crate) fn of_member<T>(&mut self, attributes: &[Attribute], read: impl FnOnce(&mut Self) -> T) -> T {
        let rest = attributes.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        let mut member = Self { rest: rest.map(|attribute| attribute.meta.clone()).collect(), ..Self::default() };
        let read = read(&mut member);
        self.mistakes.extend(member.finish());
        read
    }

    /// Notes a mistake.
    pub(crate) fn reject(&mut self, at: impl ToTokens, why: impl Display) {
        self.mistakes.push(Error::new_spanned(at, why));
    }

    /// Returns the value of `outcome`, or notes its mistake and returns `None`.
    pub(crate) fn recover<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|why| self.mistakes.push(why)).ok()
    }

    /// Like [`recover`](Self::recover), but the mistake is noted only if it is the first. This is for checks that may
    /// fail merely because of an earlier mistake.
    pub(crate) fn recover_if_first<T>(&mut self, outcome: Result<T>) -> Option<T> {
        if self.mistakes.is_empty() { self.recover(outcome) } else { outcome.ok() }
    }

    pub(crate) fn has_name(&self) -> bool {
        self.name.is_some()
    }

    /// Takes the name. Unless it `fits`, that is a mistake, whose message says that `wanted` was expected.
    pub(crate) fn name(&mut self, fits: fn(&str) -> bool, wanted: &str) -> LitStr {
        let name = self.name.take().unwrap_or_else(|| LitStr::new("", Span::call_site()));
        if !fits(&name.value()) {
            self.recover_if_first::<()>(Err(Error::new(name.span(), format!("expected {wanted}"))));
        }
        name
    }

    /// The name, which must be of the form `dialect.name`.
    pub(crate) fn qualified_name(&mut self) -> LitStr {
        let fits = |name: &str| name.split_once('.').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty());
        self.name(fits, "a name such as \"dialect.name\"")
    }

    /// Takes out the first option called `word`, and returns what `read` makes of it.
    fn take<T>(&mut self, word: &'static str, read: impl FnOnce(&Meta) -> Result<T>) -> Option<T> {
        if !self.known.contains(&word) {
            self.known.push(word);
        }
        let position = self.rest.iter().position(|meta| meta.path().is_ident(word))?;
        let meta = self.rest.remove(position);
        self.recover(read(&meta))
    }

    pub(crate) fn flag(&mut self, word: &'static str) -> bool {
        self.take(word, |meta| meta.require_path_only().map(|_| ())).is_some()
    }

    /// Whether `word` is there alone, for an option that can also have a value.
    pub(crate) fn bare(&mut self, word: &'static str) -> bool {
        self.rest.iter().any(|meta| matches!(meta, Meta::Path(path) if path.is_ident(word))) && self.flag(word)
    }

    /// `word = value`
    pub(crate) fn value<T: Parse>(&mut self, word: &'static str) -> Option<T> {
        self.take(word, |meta| syn::parse2(meta.require_name_value()?.value.to_token_stream()))
    }

    /// `word(value)`
    pub(crate) fn argument<T: Parse>(&mut self, word: &'static str) -> Option<T> {
        self.take(word, |meta| meta.require_list()?.parse_args())
    }

    /// Each `word(a, b)`.
    pub(crate) fn lists<T: Parse>(&mut self, word: &'static str) -> Vec<Vec<T>> {
        let list = |meta: &Meta| meta.require_list()?.parse_args_with(Punctuated::<T, Token![,]>::parse_terminated);
        let mut lists = Vec::new();
        while let Some(items) = self.take(word, list) {
            lists.push(Vec::from_iter(items));
        }
        lists
    }

    /// The items of all `word(a, b)` together.
    pub(crate) fn list<T: Parse>(&mut self, word: &'static str) -> Vec<T> {
        self.lists(word).into_iter().flatten().collect()
    }

    /// The hand-written `parse` and `print`, which go together and exclude `syntax`.
    pub(crate) fn hooks(&mut self, syntax: Option<&LitStr>) -> Option<(Expr, Expr)> {
        match (self.value::<Expr>("parse"), self.value::<Expr>("print"), syntax) {
            (None, None, _) => {}
            (Some(parse), Some(print), None) => return Some((parse, print)),
            (_, _, Some(syntax)) => self.reject(syntax, "give either `syntax`, or `parse` and `print`"),
            (Some(alone), _, _) | (_, Some(alone), _) => self.reject(alone, "`parse` and `print` go together"),
        }
        None
    }

    /// The mistakes, with one for each option that was not asked for.
    fn finish(mut self) -> Vec<Error> {
        if let Some(name) = self.name.take() {
            self.reject(name, "no name is expected here");
        }
        for meta in std::mem::take(&mut self.rest) {
            let word = meta.path().to_token_stream().to_string();
            let why = if self.known.contains(&word.as_str()) {
                format!("`{word}` is given twice")
            } else {
                format!("`{word}` is no option here; expected one of `{}`", self.known.join("`, `"))
            };
            self.reject(meta.path(), why);
        }
        self.mistakes
    }

    /// A compile error for each mistake.
    pub(crate) fn into_compile_errors(self) -> TokenStream {
        self.finish().into_iter().map(Error::into_compile_error).collect()
    }
}
