//! The reader of LLVM IR text.
//!
//! It outlines the file, reads all but the bodies of functions, and then reads the long ones in parallel.

mod attributes;
mod body;
mod call;
mod constant;
mod float;
mod instruction;
mod lexer;
mod metadata;
mod module;
mod outline;
mod phi;
mod summary;
mod types;
mod use_list_order;

use std::str::FromStr;

use isogloss_ir::{
    Allowance, Attribute, Context, Diagnostic, Diagnostics, Ir, Op, OpState, Parsed, Reading, Scanner, Source, Text,
    Type, Verdict,
};
use lexer::{Kind, Token, token_at};
use outline::Outline;
use rustc_hash::FxHashSet;

use crate::{ops, rules};

/// A body of up to this many bytes is read in less time than it takes to hand it to another thread.
const SHORT_BODY: usize = 400;

/// Reads LLVM IR text, of any version from 17 to 23, into a module of the `llvm` dialect.
///
/// The module is not yet verified. Each op is located at its line.
///
/// ```
/// # use isogloss_ir::{Context, Source};
/// let context = Context::new().with::<isogloss_llvm::LlvmDialect>()?;
/// let ir = isogloss_llvm::read(&context, &Source::new("a.ll", "\n@count = global i8 0"))?.into_ir();
/// assert_eq!(ir.root().children().next().unwrap().location().position().unwrap().line(), 2);
///
/// let errors = isogloss_llvm::read(&context, &Source::new("b.ll", "@first = global ptr @second")).unwrap_err();
/// assert!(errors.to_string().contains("`@second` is not defined"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(context: &Context, source: &Source) -> Result<Reading, Diagnostics> {
    let allowance = Allowance::of(source);
    let outcome = read_within(context, source, &allowance, SHORT_BODY);
    // Which function passes the limit must not depend on threads.
    if allowance.is_overspent() { read_within(context, source, &Allowance::of(source), usize::MAX) } else { outcome }
}

/// Reads the bodies of up to `short` bytes in their order, and the others in parallel.
fn read_within(
    context: &Context,
    source: &Source,
    allowance: &Allowance,
    short: usize,
) -> Result<Reading, Diagnostics> {
    let outline = Outline::of(source)?;
    let mut ir = Ir::new(context);
    let reader = |offset| Reader::new(context, source, &outline, allowance, offset);
    ir.set_location(ir.root().id(), reader(0).location_at(0));
    let mut summary = summary::Summary::default();
    let bodies = reader(0).module(&mut ir, &mut summary)?;
    let is_long = |header: &body::Header<'_>| header.length > short;
    let (functions, long): (Vec<_>, Vec<_>) =
        bodies.iter().filter(|(_, header)| is_long(header)).map(|(function, header)| (*function, header)).unzip();
    let read_apart = |at: usize, ir: &mut Ir| {
        let function = ir.root().id();
        body::read(reader(long[at].offset), long[at], ir, function)
    };
    let mut outcomes = ir.edit_isolated(&functions, read_apart).into_iter();
    let (mut errors, mut declared) = (Diagnostics::new(), FxHashSet::default());
    for (function, header) in &bodies {
        let outcome = if is_long(header) { outcomes.next() } else { None };
        let outcome = outcome.unwrap_or_else(|| body::read(reader(header.offset), header, &mut ir, *function));
        let intrinsics = outcome.map_err(|error| errors.push(error)).unwrap_or_default();
        if allowance.is_overspent() {
            return Err(errors);
        }
        for (name, signature, location) in intrinsics.into_iter().filter(|(name, ..)| declared.insert(name.clone())) {
            ops::Func::declare(ir.builder_at_end().at(location), name, signature);
        }
    }
    if errors.is_empty() {
        errors = ir.root().children().filter_map(|op| keep_rule(op, rules::symbol).err()).collect();
    }
    errors.into_verdict()?;
    summary.finish(source, &mut ir)?;
    Ok(Reading::new(ir, Diagnostics::new()))
}

/// Checks `op` by one of LLVM's own rules, unless the verifier is going to find a more basic fault in it.
fn keep_rule(op: Op<'_>, rule: fn(Op<'_>) -> Verdict) -> Parsed<()> {
    let broken = rule(op).err().filter(|_| op.check_declared().is_ok());
    broken.into_iter().flatten().next().map_or(Ok(()), Err)
}

/// A place in the text.
struct Reader<'s> {
    context: &'s Context,
    source: &'s Source,
    outline: &'s Outline<'s>,
    allowance: &'s Allowance,
    token: Token<'s>,
    depth: usize,
    /// Where the named types that are being read are defined.
    open_types: Vec<usize>,
    /// How long the named types that were read so far are, with all names in them spelled out.
    spelled_out: usize,
    /// The local values that the metadata being read names; `None` where it may name none.
    locals: Option<Vec<(Type, Token<'s>)>>,
}

impl Scanner for Reader<'_> {
    fn source(&self) -> &Source {
        self.source
    }

    fn offset(&self) -> usize {
        self.token.start
    }

    fn token_end(&self) -> usize {
        self.token.end
    }

    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn is_unclosed(&self) -> bool {
        self.token.kind == Kind::Unclosed
    }
}

impl<'s> Reader<'s> {
    fn new(
        context: &'s Context,
        source: &'s Source,
        outline: &'s Outline<'s>,
        allowance: &'s Allowance,
        offset: usize,
    ) -> Self {
        let token = token_at(source.bytes(), offset);
        Self {
            context,
            source,
            outline,
            allowance,
            token,
            depth: 0,
            open_types: Vec::new(),
            spelled_out: 0,
            locals: None,
        }
    }

    /// Counts `bytes` that the text at `offset` stands for, but does not spell out.
    fn spend(&self, offset: usize, bytes: usize) -> Parsed<()> {
        self.made(offset, self.allowance.spend(bytes))
    }

    fn jump(&mut self, offset: usize) {
        self.token = token_at(self.source.bytes(), offset);
    }

    /// Passes the next token, and returns it.
    fn bump(&mut self) -> Token<'s> {
        let next = self.peek();
        std::mem::replace(&mut self.token, next)
    }

    /// The token after the next.
    fn peek(&self) -> Token<'s> {
        token_at(self.source.bytes(), self.token.end)
    }

    /// The keyword or number that is next, or else an empty string.
    fn word(&self) -> &'s str {
        if self.token.kind == Kind::Word { self.token.as_str() } else { "" }
    }

    fn is_at(&self, sign: u8) -> bool {
        self.token.kind == Kind::Sign(sign)
    }

    fn eat(&mut self, sign: u8) -> bool {
        self.is_at(sign).then(|| self.bump()).is_some()
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.token.is_word(word).then(|| self.bump()).is_some()
    }

    fn expect(&mut self, sign: u8) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(format_args!("`{}`", char::from(sign)))) }
    }

    fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'s>> {
        if self.token.kind == kind { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    /// Reads the next word if `meaning` knows it.
    fn keyword<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        meaning(self.word()).inspect(|_| _ = self.bump())
    }

    fn required<T>(&mut self, what: &str, meaning: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        self.keyword(meaning).ok_or_else(|| self.expected(what))
    }

    fn integer<T: FromStr>(&mut self) -> Parsed<T> {
        self.required("an integer in range", |word| word.parse().ok())
    }

    fn string(&mut self) -> Parsed<Text> {
        self.take(Kind::String, "a string").map(|token| token.bytes()[..].into())
    }

    fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(b'(')?;
        rule(self).and_then(|inner| self.expect(b')').map(|()| inner))
    }

    /// Reads items with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.goes_on(close, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Passes what follows an item of a list, and says whether there is another.
    fn goes_on(&mut self, close: u8, is_first: bool) -> Parsed<bool> {
        match self.eat(close) {
            false if !is_first && !self.eat(b',') => Err(self.expected(format_args!("`,` or `{}`", char::from(close)))),
            is_closed => Ok(!is_closed),
        }
    }

    /// Passes a comma, unless it leads to attachments.
    fn eat_inner_comma(&mut self) -> bool {
        self.is_at(b',') && self.peek().kind != Kind::Metadata && self.eat(b',')
    }

    /// The start of the text of `token`, for a message.
    fn spelling(&self, token: Token<'_>) -> String {
        self.quote(token.start, token.end)
    }

    fn undefined(&self, token: Token<'_>) -> Diagnostic {
        let remedy = match self.outline.is_julia_excerpt() {
            true => "; Julia's `code_llvm` prints a function without its module unless it is given `dump_module=true`",
            false => "",
        };
        self.error_at(token.start, format_args!("`{}` is not defined{remedy}", self.spelling(token)))
    }
}

fn set_some(state: &mut OpState, property: &str, value: Option<impl Into<Attribute>>) {
    value.into_iter().for_each(|value| _ = state.set_property(property, value));
}

fn set_flag(state: &mut OpState, property: &str, is_set: bool) {
    set_some(state, property, is_set.then_some(Attribute::UNIT));
}
