//! Reading MLIR text.
//!
//! The reader is a recursive-descent parser without a separate lexer. Each rule reads the bytes at the [cursor],
//! because what a token is depends on the rule: `4xf32` is a dimension and a type, and a dialect's hook may read
//! anything. Ops are added to a [store](crate::ir::store) as they are read, with no syntax tree in between. After an
//! error, the text is read again by loops that [recover].
//!
//! [`file`](mod@file) is the entry point. [`operation`] and [`region`] call each other to read the structure, [`scope`]
//! resolves the names of values and blocks, and [`parallel`] spreads the bodies of functions over threads. The other
//! modules read one kind of type or attribute each.

mod affine;
mod attribute;
mod bindings;
mod cursor;
mod dialect_symbol;
mod elements;
mod file;
pub(crate) mod fragments;
mod implied;
mod lines;
mod literal;
mod location;
mod op_syntax;
mod operation;
pub mod outline;
mod parallel;
mod recover;
mod region;
mod resources;
mod scope;
mod tokens;
mod types;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

pub(crate) use cursor::is_bare_identifier;
pub use file::{ParseOptions, PartialReading};
pub use implied::ImpliedBlock;
pub use op_syntax::DirectiveArguments;
pub use region::Argument;
use rustc_hash::FxHashMap;
pub use scope::ValueName;

use crate::definitions::{Context, OpDef, OpName};
use crate::diagnostics::Parsed;
use crate::ir::id::Stamp;
use crate::ir::store::Store;
use crate::support::limits::{expansion_limit, with_stack};
use crate::support::{Identifier, NESTING_LIMIT, ShortList};
use crate::values::attributes::Resource;
use crate::values::{Attribute, FilePosition, Invalid, Text, Type};

/// What all threads that read one file share.
struct File<'s> {
    context: &'s Context,
    name: Identifier,
    /// The source up to the end of the part being read, so that offsets count from the start of the whole source.
    text: &'s [u8],
    /// The offset at which the part being read starts.
    start: usize,
    /// The attribute for each number in `distinct[0]<...>`.
    distinct: Mutex<FxHashMap<u64, Attribute>>,
    /// The resource for each name in `dense_resource<name>`.
    resources: Mutex<FxHashMap<Text, Resource>>,
    /// How many bytes [`Parser::expand`] has counted.
    expanded: AtomicU64,
}

impl<'s> File<'s> {
    fn new(context: &'s Context, name: Identifier, source: &'s [u8], range: Range<usize>) -> Self {
        Self {
            context,
            name,
            text: &source[..range.end],
            start: range.start,
            distinct: Mutex::default(),
            resources: Mutex::default(),
            expanded: AtomicU64::new(0),
        }
    }
}

/// The aliases that are defined so far, by their names without `!` or `#`.
#[derive(Clone, Default)]
struct Aliases<'s> {
    types: FxHashMap<&'s [u8], Type>,
    attributes: FxHashMap<&'s [u8], Attribute>,
}

/// The meaning of pieces of text that this parser has read before. A file repeats the same few op names, types and
/// attributes, and to look one up is much faster than to read and intern it again.
#[derive(Default)]
struct Caches<'s> {
    generic_names: FxHashMap<&'s [u8], OpName>,
    /// Each op with the dialect prefix that was added to find it, which is empty if the text had the full name.
    custom_names: FxHashMap<&'s [u8], (&'static str, OpName)>,
    types: FxHashMap<&'s [u8], Type>,
    attributes: FxHashMap<&'s [u8], Attribute>,
}

/// The op whose syntax is being read.
#[derive(Clone, Copy)]
struct CurrentOp {
    name: OpName,
    /// Whether it is written in custom form.
    is_custom: bool,
    /// The dialect whose prefix ops in its regions may leave out.
    default_dialect: &'static str,
    location: FilePosition,
}

/// The reader that parse hooks are given.
///
/// It always stands at the start of a token: each rule skips the white space and comments after what it reads.
///
/// ```
/// use isogloss_ir::{Context, Ir, OpState, Parsed, Parser, Printer, dialect, op};
///
/// #[dialect("timer", ops(Wait))]
/// pub struct TimerDialect;
///
/// #[op("timer.wait", parse = parse_wait, print = print_wait)]
/// pub struct Wait { seconds: Property<i64> }
///
/// fn parse_wait(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
///     let count: i32 = p.integer()?;
///     let unit = if p.eat("minutes") { 60 } else { 1 };
///     state.set_attribute("seconds", i64::from(count) * unit);
///     p.attributes(state)
/// }
///
/// fn print_wait(wait: Wait<'_>, p: &mut Printer<'_>) {
///     p.text(" ").print(wait.seconds()).attributes(*wait, &["seconds"]);
/// }
///
/// let ir = Ir::parse(&Context::new().with::<TimerDialect>()?, "timer.wait 2 minutes")?;
/// assert!(ir.to_string().contains("timer.wait 120\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Parser<'s> {
    file: &'s File<'s>,
    /// A copy of `file.text`, which saves a load for each token.
    text: &'s [u8],
    /// Where the next token starts.
    offset: usize,
    /// Where the last token ended.
    previous_end: usize,
    /// The furthest line that has been reached.
    line: lines::Line,
    /// The last line before `line` for which a position was asked.
    cached_line: std::cell::Cell<lines::Line>,
    /// Where `cached_line` ends, or 0 if no position was asked yet.
    cached_line_end: std::cell::Cell<usize>,
    /// Shared with the parsers of other threads while they read deferred bodies.
    aliases: Arc<Aliases<'s>>,
    caches: Caches<'s>,
    /// How deep the type, attribute or location being read is.
    nesting: usize,
    /// How many regions are open.
    region_depth: usize,
    current: CurrentOp,
    /// The properties that were set by the attribute dictionaries of the open ops, each with its slot. They are kept to
    /// detect that later syntax of the same op overwrites one.
    dictionary_properties: Vec<(usize, Attribute)>,
    scope: scope::Scope<'s>,
    /// The store of the innermost isolated body that is open.
    store: Box<Store>,
    /// Empty scratch stores, which keep their capacity from one body to the next.
    #[expect(clippy::vec_box, reason = "they change places with `store`")]
    spare_stores: Vec<Box<Store>>,
    schedule: parallel::Schedule<'s>,
    output: parallel::Output,
    /// Only set if the parser goes on after an error.
    recovery: Option<Box<recover::Recovery<'s>>>,
}

impl std::fmt::Debug for Parser<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Parser").field("offset", &self.offset).finish_non_exhaustive()
    }
}

impl<'s> Parser<'s> {
    fn new(file: &'s File<'s>, line: lines::Line) -> Self {
        Self {
            file,
            text: file.text,
            offset: file.start,
            previous_end: file.start,
            line,
            cached_line: line.into(),
            cached_line_end: 0.into(),
            aliases: Arc::default(),
            caches: Caches::default(),
            nesting: 0,
            region_depth: 0,
            current: CurrentOp {
                name: crate::definitions::builtin::Module::op_name(),
                is_custom: false,
                default_dialect: "builtin",
                location: FilePosition::new(file.name, 0, 0),
            },
            dictionary_properties: Vec::new(),
            scope: scope::Scope::default(),
            store: Store::new(Stamp::fresh()),
            spare_stores: Vec::new(),
            schedule: parallel::Schedule::default(),
            output: parallel::Output::default(),
            recovery: None,
        }
    }

    /// The dialects that the text is read with.
    pub fn context(&self) -> &'s Context {
        self.file.context
    }

    /// Runs `rule`, and locates at its start any reason why what it read is invalid.
    pub fn checked<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<Result<T, Invalid>>) -> Parsed<T> {
        let start = self.offset;
        rule(self)?.map_err(|why| self.error_at(start, why))
    }

    /// Runs `rule` one level deeper in a type, attribute or location. A hook that calls itself does so through
    /// this, which keeps the nesting limit.
    #[inline]
    pub fn nested<T: Send>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T> + Send) -> Parsed<T> {
        // The text of what is within the limit may still wrap it in a few levels, such as `<{` and `loc(`.
        if self.nesting > NESTING_LIMIT + 8 {
            return Err(self.error(Invalid::TooDeep));
        }
        self.nesting += 1;
        let outcome = with_stack(self.nesting + self.region_depth, || rule(self));
        self.nesting -= 1;
        outcome
    }

    /// Counts `size` bytes that a shorthand at `offset`, such as an alias, stands for. Fails once the total passes the
    /// limit, so that a small input cannot ask for a huge amount of memory or output.
    fn expand(&self, offset: usize, size: u64) -> Parsed<()> {
        // Small ones are bounded by the length of the text itself, and are not worth a shared counter.
        let limit = expansion_limit(self.text.len() - self.file.start);
        if size > SMALL_EXPANSION && self.file.expanded.fetch_add(size, Ordering::Relaxed) + size > limit {
            return Err(self.error_at(offset, format_args!("the input expands past the limit of {} MiB", limit >> 20)));
        }
        Ok(())
    }
}

/// An expansion of up to this many bytes is not counted.
const SMALL_EXPANSION: u64 = 1024;
