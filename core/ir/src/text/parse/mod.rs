//! Reading MLIR text. There is no token list: each rule reads the bytes at the cursor.

mod affine;
mod attribute;
mod bindings;
mod cursor;
mod dialect_symbol;
mod elements;
mod file;
mod lines;
mod literal;
mod location;
mod op_syntax;
mod operation;
mod parallel;
mod region;
mod resources;
mod scope;
mod types;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

pub(crate) use cursor::is_bare_identifier;
pub use file::ParseOptions;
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
    /// The source up to the end of the part being read, so that offsets are those of the whole.
    text: &'s [u8],
    start: usize,
    distinct: Mutex<FxHashMap<u64, Attribute>>,
    resources: Mutex<FxHashMap<Text, Resource>>,
    expanded: AtomicU64,
}

impl<'s> File<'s> {
    fn new(context: &'s Context, name: Identifier, source: &'s [u8], range: Range<usize>) -> Self {
        let (distinct, resources, expanded) = Default::default();
        Self { context, name, text: &source[..range.end], start: range.start, distinct, resources, expanded }
    }
}

#[derive(Clone, Default)]
struct Aliases<'s> {
    types: FxHashMap<&'s [u8], Type>,
    attributes: FxHashMap<&'s [u8], Attribute>,
}

/// What texts that were read before turned out to mean.
#[derive(Default)]
struct Caches<'s> {
    generic_names: FxHashMap<&'s [u8], OpName>,
    custom_names: FxHashMap<&'s [u8], (&'static str, OpName)>,
    types: FxHashMap<&'s [u8], Type>,
    attributes: FxHashMap<&'s [u8], Attribute>,
}

/// The op whose syntax is being read.
#[derive(Clone, Copy)]
struct Current {
    name: OpName,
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
    text: &'s [u8],
    offset: usize,
    /// Where the last token ended.
    previous_end: usize,
    /// The furthest line that has been reached.
    line: lines::Line,
    asked_line: std::cell::Cell<lines::Line>,
    /// Where `asked_line` ends, or 0 before the first question.
    asked_line_end: std::cell::Cell<usize>,
    aliases: Arc<Aliases<'s>>,
    caches: Caches<'s>,
    /// How deep the type, attribute or location being read is.
    nesting: usize,
    region_depth: usize,
    current: Current,
    /// The properties that the attribute dictionaries of the open ops gave, by slot.
    dictated: Vec<(usize, Attribute)>,
    scope: scope::Scope<'s>,
    store: Box<Store>,
    #[expect(clippy::vec_box, reason = "they change places with `store`")]
    spare_stores: Vec<Box<Store>>,
    schedule: parallel::Schedule<'s>,
    harvest: parallel::Harvest,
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
            asked_line: line.into(),
            asked_line_end: 0.into(),
            aliases: Arc::default(),
            caches: Caches::default(),
            nesting: 0,
            region_depth: 0,
            current: Current {
                name: crate::definitions::builtin::Module::op_name(),
                is_custom: false,
                default_dialect: "builtin",
                location: FilePosition::new(file.name, 0, 0),
            },
            dictated: Vec::new(),
            scope: scope::Scope::default(),
            store: Store::new(Stamp::fresh()),
            spare_stores: Vec::new(),
            schedule: parallel::Schedule::default(),
            harvest: parallel::Harvest::default(),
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

    /// Counts `size` bytes that a short text at `offset` stands for.
    fn expand(&self, offset: usize, size: u64) -> Parsed<()> {
        // Small ones are bounded by the length of the text itself, and are not worth a shared counter.
        let limit = expansion_limit(self.text.len() - self.file.start);
        if size > SMALL_EXPANSION && self.file.expanded.fetch_add(size, Ordering::Relaxed) + size > limit {
            return Err(self.error_at(offset, format_args!("the input expands past the limit of {} MiB", limit >> 20)));
        }
        Ok(())
    }
}

const SMALL_EXPANSION: u64 = 1024;
