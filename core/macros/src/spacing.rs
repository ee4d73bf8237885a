//! Where a printed syntax has spaces, by MLIR's rules.

use proc_macro2::TokenStream;
use quote::quote;

use crate::common::local;
use crate::syntax::Space;

/// Writes the statements of a print hook, joining neighbouring texts into one.
pub(crate) struct Output {
    code: TokenStream,
    text: String,
    wants_space: bool,
    after_punctuation: bool,
    after_comma: bool,
}

impl Output {
    pub(crate) fn new() -> Self {
        Self {
            code: TokenStream::new(),
            text: String::new(),
            wants_space: true,
            after_punctuation: false,
            after_comma: false,
        }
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
        if may_break || self.after_comma { self.code(quote!(#p.soft_break();)) } else { self.text.push(' ') }
    }

    pub(crate) fn literal(&mut self, literal: &str) {
        let hugs = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        if self.wants_space && !(literal.len() == 1 && hugs.contains(literal)) {
            self.space(matches!(literal, ":" | "->"));
        }
        self.text.push_str(literal);
        self.wants_space = !matches!(literal, "<" | "(" | "{" | "[");
        self.after_punctuation = !literal.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        self.after_comma = literal == ",";
    }

    pub(crate) fn whitespace(&mut self, space: Space) {
        let p = local("p");
        match space {
            Space::Newline => return self.code(quote!(#p.newline();)),
            Space::One => self.space(false),
            Space::None => {}
        }
        (self.wants_space, self.after_punctuation, self.after_comma) = (false, space == Space::None, false);
    }

    /// Appends the statements that print a variable or directive.
    pub(crate) fn value(&mut self, code: TokenStream) {
        if self.wants_space || !self.after_punctuation {
            self.space(false);
        }
        self.wants_space = true;
        self.spaced_by_itself(code);
    }

    /// Appends statements that print their own leading space, if they print anything.
    pub(crate) fn spaced_by_itself(&mut self, code: TokenStream) {
        (self.after_punctuation, self.after_comma) = (false, false);
        self.code(code);
    }

    /// Appends an optional group. `branch` is given true for the main part, then false for the other.
    pub(crate) fn choice(
        &mut self,
        condition: TokenStream,
        mut branch: impl FnMut(&mut Self, bool) -> syn::Result<()>,
    ) -> syn::Result<()> {
        let before = self.take();
        let then = branch(self, true).map(|()| self.take())?;
        let otherwise = branch(self, false).map(|()| self.take())?;
        self.code = quote!(#before if #condition { #then } else { #otherwise });
        Ok(())
    }
}
