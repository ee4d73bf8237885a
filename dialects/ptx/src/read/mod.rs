//! The reader of PTX.
//!
//! It is a recursive-descent parser with one token of lookahead, which [`lexer`] makes on demand. [`module`] reads the
//! items of the file in order and makes their ops at once, since PTX declares each name before its use.
//!
//! A function's body takes two passes, because a branch may name a later label. [`body`] parses the statements and
//! resolves their names with [`scopes`], which gives a flat [list](statement) of statements on numbered registers.
//! [`lower`] then cuts that list into blocks and puts the registers into SSA form.
//!
//! A syntax error ends the reading. Other errors, such as an undeclared name, are collected and reading goes on. What
//! an op's verifier can check is left to it. A short text can stand for much IR, as `.global .b8 x<1000000>` does, so
//! such expansion is [charged](Reader::charge) to an allowance that grows with the size of the file.

mod body;
mod call;
mod declaration;
mod expression;
mod function;
mod instruction;
mod intermediate;
mod lexer;
mod lower;
mod module;
mod reuse;
mod scopes;
mod statement;

use std::fmt::Display;

use isogloss_ir::{
    Allowance, AttrDef, Attribute, Context, Diagnostic, Diagnostics, Ir, Parsed, Reading, Scanner, Source, Text,
};
use lexer::{Kind, Token, token_at};

/// The fixed cost, in bytes of the allowance, of each item that the reader makes without the text spelling it out.
const NAME_BYTES: usize = 64;

/// Reads PTX, of any version, into a module that holds one `ptx.module`.
///
/// It is not yet verified. Each op is located at its statement. A version after
/// [`Version::LATEST`](crate::isa::Version::LATEST) gets a warning, and is read by the rules of that one.
///
/// ```
/// use isogloss_ir::{Context, Source};
///
/// let text = ".version 8.8 .target sm_80 .func (.reg .b32 y) twice(.reg .b32 x) { add.s32 y, x, x; }";
/// let context = Context::new().with::<isogloss_ptx::PtxDialect>()?;
/// let ir = isogloss_ptx::read(&context, &Source::new("twice.ptx", text))?.into_ir();
/// assert!(ir.to_string().contains("%0 = ptx.add<s32>(%arg0, %arg0) : (i32, i32) -> i32"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(context: &Context, source: &Source) -> Result<Reading, Diagnostics> {
    let mut reader = Reader {
        source,
        token: token_at(source.bytes(), 0),
        depth: 0,
        allowance: Allowance::of(source),
        diagnostics: Diagnostics::new(),
    };
    let mut ir = Ir::new(context);
    ir.set_location(ir.root().id(), reader.location_at(0));
    if let Err(error) = module::read(&mut reader, &mut ir) {
        reader.diagnostics.push(error);
    }
    if reader.diagnostics.has_errors() { Err(reader.diagnostics) } else { Ok(Reading::new(ir, reader.diagnostics)) }
}

/// The parser's position in the text, and its diagnostics so far.
struct Reader<'s> {
    source: &'s Source,
    /// The next token, which has not been consumed.
    token: Token<'s>,
    /// How deeply the current expression is nested.
    depth: usize,
    allowance: Allowance,
    /// The warnings, and the errors after which reading could go on.
    diagnostics: Diagnostics,
}

impl Scanner for Reader<'_> {
    fn source(&self) -> &Source {
        self.source
    }

    fn offset(&self) -> usize {
        self.token.start
    }

    fn token_end(&self) -> usize {
        self.token.end()
    }

    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn is_unclosed(&self) -> bool {
        self.token.kind == Kind::Unclosed
    }
}

impl<'s> Reader<'s> {
    /// Consumes the next token, and returns it.
    fn bump(&mut self) -> Token<'s> {
        let next = self.peek();
        std::mem::replace(&mut self.token, next)
    }

    /// The token after the next.
    fn peek(&self) -> Token<'s> {
        token_at(self.source.bytes(), self.token.end())
    }

    fn is_at(&self, text: &str) -> bool {
        self.token.bytes == text.as_bytes()
    }

    /// Consumes the next token if it is `text`, and returns whether it was.
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is_at(text);
        if is_next {
            self.bump();
        }
        is_next
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    /// Consumes a token of this `kind`. Otherwise the error says that `what` was expected.
    fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'s>> {
        if self.token.kind == kind { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    fn name(&mut self) -> Parsed<Token<'s>> {
        self.take(Kind::Name, "a name")
    }

    /// Consumes a dotted word such as `.global`, if `meaning` recognises the word.
    fn keyword<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let found = meaning(self.token.dotted())?;
        self.bump();
        Some(found)
    }

    /// Reads `item` if the token `start` comes next, and else nothing.
    fn after<T>(&mut self, start: &str, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if self.eat(start) { item(self).map(Some) } else { Ok(None) }
    }

    /// Reads an integer between `open` and `close`, if `open` comes next.
    fn bracketed_integer<T: TryFrom<u64>>(&mut self, open: &str, close: &str) -> Parsed<Option<T>> {
        if !self.eat(open) {
            return Ok(None);
        }
        let value = self.integer()?;
        self.expect(close)?;
        Ok(Some(value))
    }

    /// Reads a name, or a dotted word such as `.debug_info`.
    fn name_or_section(&mut self) -> Parsed<Token<'s>> {
        if self.token.kind == Kind::Dotted { Ok(self.bump()) } else { self.name() }
    }

    /// Reads a string, and gives it without its quotes. PTX has no escapes.
    fn string(&mut self) -> Parsed<Text> {
        self.take(Kind::String, "a string").map(|token| token.bytes[1..token.bytes.len() - 1].into())
    }

    /// Reads one item or more, with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads any number of items, with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: &str, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = if self.is_at(close) { Vec::new() } else { self.separated(item)? };
        if self.eat(close) { Ok(items) } else { Err(self.expected(format_args!("`,` or `{close}`"))) }
    }

    /// Reads the strings after `.pragma`.
    fn pragma(&mut self) -> Parsed<Vec<Attribute>> {
        let strings = self.separated(|r| r.string().map(Attribute::from))?;
        self.expect(";").map(|()| strings)
    }

    /// Charges the allowance for `count` items of `bytes` each that the text implies but does not spell out.
    fn charge(&self, count: usize, bytes: usize) -> Parsed<()> {
        self.made(self.token.start, self.allowance.spend(count.saturating_mul(NAME_BYTES + bytes)))
    }

    /// Verifies `payload` as an attribute, and returns it. An error is located at `offset`.
    fn checked<A: AttrDef>(&self, offset: usize, payload: A) -> Parsed<A> {
        payload.verify().map(|()| payload).map_err(|why| self.error_at(offset, why))
    }

    /// Notes an error after which reading can go on.
    fn report(&mut self, offset: usize, message: impl Display) {
        self.diagnostics.push(self.error_at(offset, message));
    }

    /// The error for a second definition of `name`, whose first is at the offset `first`.
    fn redefined(&self, name: Token<'_>, first: usize) -> Diagnostic {
        let error = self.error_at(name.start, format_args!("`{}` is defined twice", name.text()));
        error.with_note(self.location_at(first), "first defined here")
    }
}
