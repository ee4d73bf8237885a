//! Where a printed syntax has spaces, by MLIR's rules.

use proc_macro2::TokenStream;
use quote::quote;

use crate::common::local;
use crate::syntax::Space;

/// Writes the statements of a print hook, joining neighbouring texts into one.
pub(crate) struct Output {
    code: TokenStream,
    text: String,
    last: Last,
    /// Whether what follows an optional group is spaced as if the group were there. So it is in ops, but not in types
    /// and attributes.
    assumes_groups: bool,
}

/// What the spacing depends on of the element before.
#[derive(Clone, Copy)]
struct Last {
    wants_space: bool,
    is_punctuation: bool,
    is_comma: bool,
}

impl Output {
    pub(crate) fn for_op() -> Self {
        let last = Last { wants_space: true, is_punctuation: false, is_comma: false };
        Self { code: TokenStream::new(), text: String::new(), last, assumes_groups: true }
    }

    pub(crate) fn for_payload() -> Self {
        Self { assumes_groups: false, ..Self::for_op() }
    }

    /// Appends statements, with no effect on spacing.
    pub(crate) fn code(&mut self, code: TokenStream) {
        let (p, text) = (local("p"), std::mem::take(&mut self.text));
        if !text.is_empty() {
            self.code.extend(quote!(#p.text(#text);));
        }
        self.code.extend(code);
    }

    /// The statements so far.
    pub(crate) fn take(&mut self) -> TokenStream {
        self.code(TokenStream::new());
        std::mem::take(&mut self.code)
    }

    fn space(&mut self, may_break: bool) {
        let p = local("p");
        if may_break || self.last.is_comma { self.code(quote!(#p.soft_break();)) } else { self.text.push(' ') }
    }

    pub(crate) fn literal(&mut self, literal: &str) {
        let hugs = if self.last.is_punctuation { ">)}]," } else { "<>(){}[]," };
        if self.last.wants_space && !(literal.len() == 1 && hugs.contains(literal)) {
            self.space(matches!(literal, ":" | "->"));
        }
        self.text.push_str(literal);
        self.last.wants_space = !matches!(literal, "<" | "(" | "{" | "[");
        self.last.is_punctuation = !literal.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        self.last.is_comma = literal == ",";
    }

    pub(crate) fn whitespace(&mut self, space: Space) {
        let p = local("p");
        match space {
            Space::Newline => return self.code(quote!(#p.newline();)),
            Space::One => self.space(false),
            Space::None => {}
        }
        (self.last.wants_space, self.last.is_punctuation, self.last.is_comma) = (false, space == Space::None, false);
    }

    /// Appends the statements that print a variable or directive.
    pub(crate) fn value(&mut self, code: TokenStream) {
        if self.last.wants_space || !self.last.is_punctuation {
            self.space(false);
        }
        self.last.wants_space = true;
        self.spaced_by_itself(code);
    }

    /// Appends statements that print their own leading space, if they print anything.
    pub(crate) fn spaced_by_itself(&mut self, code: TokenStream) {
        (self.last.is_punctuation, self.last.is_comma) = (false, false);
        self.code(code);
    }

    /// Appends an optional group. `branch` is given true for the main part, then false for the other. It prints that
    /// part and returns its parser.
    pub(crate) fn choice(
        &mut self,
        condition: &TokenStream,
        mut branch: impl FnMut(&mut Self, bool) -> syn::Result<TokenStream>,
    ) -> syn::Result<[TokenStream; 2]> {
        let (before, start) = (self.take(), self.last);
        let (read_then, then) = (branch(self, true)?, self.take());
        let after_then = std::mem::replace(&mut self.last, start);
        let (read_otherwise, otherwise) = (branch(self, false)?, self.take());
        if self.assumes_groups && otherwise.is_empty() {
            self.last = after_then;
        }
        self.code = quote!(#before if #condition { #then } else { #otherwise });
        Ok([read_then, read_otherwise])
    }
}
