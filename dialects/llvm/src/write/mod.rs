//! The writer of LLVM IR text.
//!
//! It goes through the ops of a module once, in order, and appends their text to a buffer that is [flushed](output)
//! between definitions. What LLVM IR defines apart from its uses, such as named structs and groups of attributes, is
//! collected on the way, and defined as soon as it must be or at the end.
//!
//! The dialect allows more than LLVM does, so the writer also checks [LLVM's rules](rules). An error does not stop it: it
//! is recorded against the op that is being written, and the writer goes on to find the errors of other ops. Its methods
//! therefore return the writer and no `Result`, and the pieces of one line are written by a chain of calls.

mod attributes;
mod body;
mod call;
mod constant;
mod function;
mod global;
mod instruction;
mod intrinsic;
mod layout;
mod locals;
mod metadata;
mod module;
mod output;
mod rules;
mod summary;
mod text;
mod types;

use std::fmt::Display;
use std::io;

use isogloss_ir::{Attribute, Diagnostics, Op, OpId, Text, WriteError, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use summary::fingerprint_of;

use self::attributes::Groups;
use self::intrinsic::Undeclared;
use self::locals::Locals;
use self::output::Output;
use self::types::TypeTables;
use crate::metadata::Exporter;

/// The most bytes of splats and long types in a module. The IR holds those once, but the text repeats them.
const REPETITION_LIMIT: u64 = 256 << 20;

/// Writes a verified module of the `llvm` dialect as LLVM IR text.
///
/// It is an error if the module holds anything that LLVM IR cannot say, such as an op of another dialect.
///
/// ```
/// # use isogloss_ir::{Context, Ir};
/// let context = Context::new().with::<isogloss_llvm::LlvmDialect>()?;
/// let ir = Ir::parse(&context, "llvm.func @puts(!llvm.ptr) -> i32")?;
/// assert_eq!(isogloss_llvm::write(ir.root())?, "declare i32 @puts(ptr)\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(module: Op<'_>) -> Result<String, Diagnostics> {
    let mut bytes = Vec::new();
    match write_to(module, &mut bytes) {
        Ok(()) => Ok(String::from_utf8(bytes).expect("the writer escapes all that is not ASCII")),
        Err(WriteError::Refused(errors)) => Err(errors),
        Err(WriteError::Io(error)) => unreachable!("a vector takes any bytes, but: {error}"),
    }
}

/// Does what [`write()`] does, but hands the text to `sink` as it goes, about a megabyte or one function at a time.
///
/// Nothing more is handed over once an error has been found, but `sink` may already have the start of a large module.
pub fn write_to(module: Op<'_>, sink: &mut (dyn io::Write + Send)) -> Result<(), WriteError> {
    let mut writer = Writer::new(module);
    writer.module(module, &mut Output::new(sink))?;
    Ok(writer.errors.into_verdict()?)
}

struct Writer<'a> {
    /// The text that is not yet flushed.
    out: String,
    /// The op that is being written.
    op: Op<'a>,
    errors: Diagnostics,
    /// Whether that op has an error already.
    has_failed: bool,
    /// How many types, constants and metadata nodes enclose what is being written.
    depth: usize,
    /// How many bytes of splats and long types have been written.
    repeated: u64,
    /// The ops of the module that define a symbol.
    symbols: FxHashMap<&'a Text, Op<'a>>,
    /// The module's table of metadata, and the nodes that the writer adds to it.
    metadata: Exporter<'a>,
    /// Whether an alias scope is declared, by an intrinsic that the module must then declare too.
    declares_scopes: bool,
    /// Whether the data layout puts code into an address space, so that a call into space 0 must say so.
    states_code_spaces: bool,
    types: TypeTables<'a>,
    groups: Groups<'a>,
    intrinsics: Undeclared<'a>,
    /// The tags of the blocks of each function that a `blockaddress` names.
    block_tags: FxHashMap<OpId, FxHashSet<i64>>,
    /// For each alias that was followed, the one from which that was first done.
    followed_aliases: FxHashMap<OpId, OpId>,
    locals: Locals<'a>,
}

impl<'a> Writer<'a> {
    fn new(module: Op<'a>) -> Self {
        // They are counted first, so that the table is not hashed again as it grows.
        let symbols: Vec<_> = module.children().filter_map(|op| Some((op.symbol_name()?, op))).collect();
        Self {
            out: String::new(),
            op: module,
            errors: Diagnostics::new(),
            has_failed: false,
            depth: 0,
            repeated: 0,
            symbols: FxHashMap::from_iter(symbols),
            metadata: Exporter::new(module),
            declares_scopes: false,
            states_code_spaces: false,
            types: TypeTables::default(),
            groups: Groups::default(),
            intrinsics: Undeclared::default(),
            block_tags: FxHashMap::default(),
            followed_aliases: FxHashMap::default(),
            locals: Locals::default(),
        }
    }

    /// Makes `op` the op that errors are reported against.
    fn enter(&mut self, op: Op<'a>) {
        self.op = op;
        self.has_failed = false;
    }

    /// Reports an error about the op that is being written, unless it has one.
    #[cold]
    fn fail(&mut self, message: impl Display) -> &mut Self {
        if !self.has_failed {
            self.has_failed = true;
            self.errors.push(self.op.error(message));
        }
        self
    }

    /// Reports an attribute of the op that is being written.
    fn unwritable(&mut self, name: &str, value: &Attribute) -> &mut Self {
        self.fail(format_args!("has `{name} = {value}`, which cannot be written as LLVM IR"))
    }

    /// Reports that the op which is being written has no counterpart in LLVM IR.
    fn foreign(&mut self) -> &mut Self {
        self.fail("cannot be written as LLVM IR; only the ops that the llvm dialect models can")
    }

    /// Counts `bytes` as repeated, and says whether all so far are within the limit. If not, that is an error.
    fn may_repeat(&mut self, bytes: u64) -> bool {
        self.repeated = self.repeated.saturating_add(bytes);
        if self.repeated > REPETITION_LIMIT {
            self.fail(format_args!("repeats elements or types past the limit of {} MiB", REPETITION_LIMIT >> 20));
        }
        self.repeated <= REPETITION_LIMIT
    }

    /// Runs `rule` one level deeper in a type, constant or node, with enough stack for it.
    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> &mut Self + Send) -> &mut Self {
        self.depth += 1;
        with_stack(self.depth, || {
            rule(self);
        });
        self.depth -= 1;
        self
    }
}
