//! What the reader of any foreign format needs: located errors, and the nesting limit.

use std::fmt::Display;

use crate::diagnostics::{Diagnostic, Parsed, Source};
use crate::support::{NESTING_LIMIT, with_stack};
use crate::values::{Invalid, Location};

/// The most characters of a token that a message quotes.
const QUOTED_LENGTH: usize = 80;

/// A place in the text of a [`Format`](crate::Format). A reader that says where it stands gets its errors from here.
///
/// ```
/// use isogloss_ir::{Parsed, Scanner, Source};
///
/// struct Brackets<'s> { source: &'s Source, offset: usize, depth: usize }
///
/// impl Scanner for Brackets<'_> {
///     fn source(&self) -> &Source { self.source }
///     fn offset(&self) -> usize { self.offset }
///     fn token_end(&self) -> usize { self.source.bytes().len().min(self.offset + 1) }
///     fn depth(&mut self) -> &mut usize { &mut self.depth }
/// }
///
/// impl Brackets<'_> {
///     fn eat(&mut self, sign: u8) -> bool {
///         let is_next = self.source.bytes().get(self.offset) == Some(&sign);
///         self.offset += usize::from(is_next);
///         is_next
///     }
///
///     fn pairs(&mut self) -> Parsed<()> {
///         while self.eat(b'(') {
///             self.nested(Self::pairs)?;
///             self.eat(b')').then_some(()).ok_or_else(|| self.expected("`)`"))?;
///         }
///         Ok(())
///     }
/// }
///
/// let error = |text: &str| Brackets { source: &Source::new("a", text), offset: 0, depth: 0 }.pairs().unwrap_err();
/// assert_eq!(error("(()]").to_string().trim_end(), "a:1:4: error: expected `)`, not `]`");
/// assert!(error(&"(".repeat(5000)).message().contains("limit"));
/// ```
pub trait Scanner: Send {
    /// The text.
    fn source(&self) -> &Source;

    /// Where the next token starts.
    fn offset(&self) -> usize;

    /// Where the next token ends.
    fn token_end(&self) -> usize;

    /// The count that [`nested`](Self::nested) keeps. It starts at 0.
    fn depth(&mut self) -> &mut usize;

    /// Whether the next token is a string or comment without an end.
    fn is_unclosed(&self) -> bool {
        false
    }

    /// The line and column of a byte offset.
    fn location_at(&self, offset: usize) -> Location {
        self.source().position(offset).into()
    }

    /// An error at a byte offset.
    #[cold]
    fn error_at(&self, offset: usize, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location_at(offset), message)
    }

    /// An error at the next token.
    fn error(&self, message: impl Display) -> Diagnostic {
        self.error_at(self.offset(), message)
    }

    /// An error that says what should come next, and what does.
    #[cold]
    fn expected(&self, what: impl Display) -> Diagnostic {
        match &self.source().bytes()[self.offset()..self.token_end()] {
            _ if self.is_unclosed() => self.error("this string or comment is never closed"),
            [] => self.error(format_args!("expected {what}, but the file ends")),
            b"\n" => self.error(format_args!("expected {what}, but the line ends")),
            _ => self.error(format_args!("expected {what}, not `{}`", self.quote(self.offset(), self.token_end()))),
        }
    }

    /// The text between two offsets as a message can show it: shortened, and with escapes for what cannot be seen.
    fn quote(&self, start: usize, end: usize) -> String {
        let text = String::from_utf8_lossy(&self.source().bytes()[start..end.min(start + 4 * QUOTED_LENGTH)]);
        let shown = |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_debug().to_string() };
        text.chars().take(QUOTED_LENGTH).map(shown).collect()
    }

    /// Locates at `offset` why a type or attribute cannot be made.
    fn made<T>(&self, offset: usize, outcome: Result<T, Invalid>) -> Parsed<T> {
        outcome.map_err(|why| self.error_at(offset, why))
    }

    /// Runs `rule` one level deeper, on enough stack. Past [`NESTING_LIMIT`] levels it is an error.
    fn nested<T: Send>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T> + Send) -> Parsed<T> {
        let outer = *self.depth();
        if outer >= NESTING_LIMIT {
            return Err(self.error(Invalid::TooDeep));
        }
        *self.depth() = outer + 1;
        let outcome = with_stack(outer + 1, || rule(self));
        *self.depth() = outer;
        outcome
    }
}
