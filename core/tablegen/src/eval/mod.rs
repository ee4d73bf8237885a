//! Evaluation.
//!
//! TableGen evaluates by substitution. The parser builds an expression for each value, and an operator is folded as soon as enough
//! of its operands are known. What is left mentions variables: template arguments, loop variables and fields. Inheriting from a
//! class substitutes its template arguments, and finishing a def substitutes its own fields. Each substitution folds again.
//!
//! `Class<arguments>` makes an anonymous def when its arguments no longer mention variables, once for each distinct list of
//! arguments. Such defs are numbered as they are made, so the order of evaluation shows in the result, and it is LLVM's: fields in
//! the order of their declaration, operands from left to right, and default arguments when they are first used.

mod convert;
mod expand;
mod fold;
mod fold_dags;
mod fold_lists;
mod fold_strings;
mod records;
mod substitute;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io, thread};

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use expand::{Entry, Loop, Multiclass};
pub(crate) use fold::Site;

use crate::error::Result;
use crate::store::{ExprId, FileId, Kind, Operands, Position, RecordId, Symbol, TypeData, TypeId};
use crate::{Error, Note, Records, limits, parse};

/// Enough for [`limits::EVALUATION_DEPTH`] in a build without optimisation. Only the part that is used takes memory.
const STACK_BYTES: usize = 128 << 20;

/// Reads TableGen files into [`Records`].
///
/// Several files can be read one after another, as if one file included them all. Their include guards then make sure that what
/// they share is evaluated once. Files whose names would clash can each be read into a clone of the evaluator.
#[derive(Clone, Default)]
pub struct Evaluator {
    pub(crate) records: Records,
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) macros: FxHashSet<Symbol>,
    /// Where the branch of a conditional ends, by the file and offset at which it starts.
    pub(crate) branch_ends: FxHashMap<(FileId, usize), usize>,
    pub(crate) multiclasses: FxHashMap<Symbol, Arc<Multiclass>>,
    pub(crate) type_aliases: FxHashMap<Symbol, TypeId>,
    /// The `defset` statements that are open.
    pub(crate) defsets: Vec<Defset>,
    /// The def that each `Class<arguments>` has made.
    instances: FxHashMap<ExprId, ExprId>,
    /// Where each `Class<arguments>` that waits for its arguments was written.
    instance_positions: FxHashMap<ExprId, Position>,
    patterns: FxHashMap<Symbol, regex::Regex>,
    anonymous_count: usize,
    /// Where an error is reported.
    pub(crate) position: Position,
    steps: usize,
    depth: usize,
}

#[derive(Clone)]
pub(crate) struct Defset {
    pub(crate) element_type: TypeId,
    pub(crate) defs: Vec<ExprId>,
}

impl Evaluator {
    /// An evaluator that has read nothing.
    pub fn new() -> Evaluator {
        Evaluator::default()
    }

    /// Adds a directory in which `include` looks, like `-I`. It looks in the current directory first, then in these in their
    /// order, and last beside the including file.
    pub fn add_include_dir(&mut self, dir: impl Into<PathBuf>) -> &mut Evaluator {
        self.include_dirs.push(dir.into());
        self
    }

    /// Defines a macro of the preprocessor, like `-D`.
    pub fn define_macro(&mut self, name: &str) -> &mut Evaluator {
        self.macros.insert(self.records.symbols.intern(name));
        self
    }

    /// Evaluates a file and adds its records.
    ///
    /// # Errors
    /// Stops at the first mistake. What was defined before it stays, including the macros; to go back, keep a clone.
    pub fn read_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let file = self.records.sources.load(path.as_ref());
        self.read(path.as_ref(), file)
    }

    /// Evaluates `text` as if it were the contents of the file `path`.
    ///
    /// # Errors
    /// As for [`read_file`](Evaluator::read_file).
    pub fn read_text(&mut self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) -> Result<()> {
        let file = self.records.sources.add(path.as_ref(), text.as_ref().to_vec());
        self.read(path.as_ref(), file)
    }

    /// Whether this file has been read, as a root or through an include. Reading it again is harmless only if it has a guard.
    pub fn has_read(&self, path: impl AsRef<Path>) -> bool {
        self.records.sources.contains(path.as_ref())
    }

    /// The records so far.
    pub fn records(&self) -> &Records {
        &self.records
    }

    /// The records, without what is needed to read more files.
    pub fn into_records(self) -> Records {
        self.records
    }

    fn read(&mut self, path: &Path, file: io::Result<FileId>) -> Result<()> {
        let unreadable = |error| Error::new(format!("cannot read `{}`: {error}", path.display()), None);
        let file = file.map_err(unreadable)?;
        self.steps = 0;
        self.depth = 0;
        self.defsets.clear();
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let worker = builder.spawn_scoped(scope, || parse::parse_file(self, file)).map_err(unreadable)?;
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

impl fmt::Debug for Evaluator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluator").field("records", &self.records).finish_non_exhaustive()
    }
}

/// Errors and limits.
impl Evaluator {
    #[cold]
    pub(crate) fn error_at(&self, position: Position, message: impl Into<String>) -> Error {
        Error::new(message.into(), Some(self.records.sources.location(position)))
    }

    pub(crate) fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(self.error_at(self.position, message))
    }

    pub(crate) fn note(&self, position: Position, message: String) -> Note {
        Note { message, location: self.records.sources.location(position) }
    }

    /// Counts work against [`limits::STEPS`]. Call it before the memory is taken.
    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > limits::STEPS {
            Err(self.limit_error("the evaluation takes more steps", limits::STEPS))
        } else {
            Ok(())
        }
    }

    /// Counts a level of recursion against [`limits::EVALUATION_DEPTH`]. After an error there is no need to leave it.
    #[inline]
    pub(crate) fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::EVALUATION_DEPTH {
            return Err(self.limit_error("the evaluation nests or recurses deeper", limits::EVALUATION_DEPTH));
        }
        self.spend(1)
    }

    pub(crate) fn leave(&mut self) {
        self.depth -= 1;
    }

    #[cold]
    fn limit_error(&self, what: &str, limit: usize) -> Error {
        self.error_at(self.position, format!("{what} than the limit of {limit}"))
    }
}

/// Making and reading expressions.
impl Evaluator {
    pub(crate) fn kind(&self, value: ExprId) -> Kind {
        self.records.expressions.kind(value)
    }

    pub(crate) fn type_of(&self, value: ExprId) -> TypeId {
        self.records.expressions.node(value).ty
    }

    fn is_concrete(&self, value: ExprId) -> bool {
        self.records.expressions.node(value).is_concrete
    }

    pub(crate) fn operands(&self, value: ExprId) -> &[ExprId] {
        self.records.expressions.operands(value)
    }

    /// A copy of the operands of `value`, if it is of this kind.
    pub(crate) fn operands_of(&mut self, kind: Kind, value: ExprId) -> Result<Option<Operands>> {
        if self.kind(value) != kind {
            return Ok(None);
        }
        self.spend(self.operands(value).len() / 4)?;
        Ok(Some(Operands::from_slice(self.operands(value))))
    }

    /// Makes an expression as it is, with no folding.
    pub(crate) fn make(&mut self, kind: Kind, ty: TypeId, operands: &[ExprId]) -> Result<ExprId> {
        let own_size = match kind {
            Kind::String { text, .. } => 1 + self.records.symbols.text(text).len() / 8,
            _ => 1,
        };
        let count = self.records.expressions.len();
        let id = self.records.expressions.intern(kind, ty, operands, own_size as u32);
        let is_new = self.records.expressions.len() > count;
        self.spend(operands.len() + if is_new { 16 } else { 0 })?;
        let node = self.records.expressions.node(id);
        if usize::from(node.depth) > limits::VALUE_DEPTH {
            return Err(self.limit_error("this value nests deeper", limits::VALUE_DEPTH));
        }
        self.check_size(node.size as usize)?;
        Ok(id)
    }

    fn check_size(&self, size: usize) -> Result<()> {
        if size > limits::VALUE_SIZE {
            Err(self.limit_error("this value has more parts", limits::VALUE_SIZE))
        } else {
            Ok(())
        }
    }

    /// Makes sure that a value with this many parts may be built.
    pub(crate) fn reserve(&mut self, parts: usize) -> Result<()> {
        self.check_size(parts)?;
        self.spend(parts)
    }

    pub(crate) fn make_int(&mut self, value: i64) -> Result<ExprId> {
        self.make(Kind::Int(value), TypeId::INT, &[])
    }

    pub(crate) fn make_symbol(&mut self, text: Symbol) -> Result<ExprId> {
        self.make(Kind::String { text, is_code: false }, TypeId::STRING, &[])
    }

    pub(crate) fn make_string(&mut self, text: &str, is_code: bool) -> Result<ExprId> {
        self.spend(text.len() / 4)?;
        let text = self.records.symbols.intern(text);
        self.make(Kind::String { text, is_code }, TypeId::STRING, &[])
    }

    pub(crate) fn make_variable(&mut self, name: Symbol, ty: TypeId) -> Result<ExprId> {
        self.make(Kind::Variable(name), ty, &[])
    }

    pub(crate) fn make_bits(&mut self, bits: &[ExprId]) -> Result<ExprId> {
        let ty = self.records.types.intern(TypeData::Bits(bits.len() as u32));
        self.make(Kind::Bits, ty, bits)
    }

    pub(crate) fn make_list(&mut self, element_type: TypeId, elements: &[ExprId]) -> Result<ExprId> {
        let ty = self.list_type(element_type)?;
        self.make(Kind::List, ty, elements)
    }

    pub(crate) fn make_def(&mut self, def: RecordId) -> Result<ExprId> {
        let ty = self.record_type(def);
        self.make(Kind::Def(def), ty, &[])
    }

    pub(crate) fn record_type(&mut self, def: RecordId) -> TypeId {
        self.records.types.record(&self.records.all[def.0 as usize].direct_superclasses)
    }

    pub(crate) fn list_type(&mut self, element: TypeId) -> Result<TypeId> {
        let types = &self.records.types;
        if std::iter::successors(Some(element), |&ty| types.element(ty)).count() > limits::VALUE_DEPTH {
            return Err(self.limit_error("this type nests deeper", limits::VALUE_DEPTH));
        }
        Ok(self.records.types.intern(TypeData::List(element)))
    }
}
