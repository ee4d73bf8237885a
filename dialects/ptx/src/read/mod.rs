//! The reader of PTX.
//!
//! It reads a function's statements and resolves their names, and then makes blocks of them and puts the registers into
//! SSA form. What an op's verifier can check is left to it.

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

/// What a name or target that the text does not spell out counts as, besides its bytes.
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
    let (token, allowance) = (token_at(source.bytes(), 0), Allowance::of(source));
    let mut reader = Reader { source, token, depth: 0, allowance, findings: Diagnostics::new() };
    let mut ir = Ir::new(context);
    ir.set_location(ir.root().id(), reader.location_at(0));
    if let Err(error) = module::read(&mut reader, &mut ir) {
        reader.findings.push(error);
    }
    if reader.findings.has_errors() { Err(reader.findings) } else { Ok(Reading::new(ir, reader.findings)) }
}

/// A place in the text.
struct Reader<'s> {
    source: &'s Source,
    token: Token<'s>,
    depth: usize,
    allowance: Allowance,
    /// The warnings, and the errors after which reading could go on.
    findings: Diagnostics,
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
    /// Passes the next token, and returns it.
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

    fn eat(&mut self, text: &str) -> bool {
        self.is_at(text).then(|| self.bump()).is_some()
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'s>> {
        if self.token.kind == kind { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    fn name(&mut self) -> Parsed<Token<'s>> {
        self.take(Kind::Name, "a name")
    }

    /// Reads a dot and a word, if `meaning` knows the word.
    fn keyword<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        meaning(self.token.dotted()).inspect(|_| _ = self.bump())
    }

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

    /// Counts `count` names or targets of `bytes` each that the text does not spell out.
    fn spend(&self, count: usize, bytes: usize) -> Parsed<()> {
        self.made(self.token.start, self.allowance.spend(count.saturating_mul(NAME_BYTES + bytes)))
    }

    /// Gives `payload` back if an attribute can be made of it, and else locates at `offset` why not.
    fn checked<A: AttrDef>(&self, offset: usize, payload: A) -> Parsed<A> {
        payload.verify().map(|()| payload).map_err(|why| self.error_at(offset, why))
    }

    /// Notes an error after which reading can go on.
    fn report(&mut self, offset: usize, message: impl Display) {
        self.findings.push(self.error_at(offset, message));
    }

    fn redefined(&self, name: Token<'_>, first: usize) -> Diagnostic {
        let error = self.error_at(name.start, format_args!("`{}` is defined twice", name.text()));
        error.with_note(self.location_at(first), "first defined here")
    }
}
