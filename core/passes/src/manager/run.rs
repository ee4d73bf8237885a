//! What a pass is given, and what it leaves behind.

use std::any::TypeId;
use std::fmt::{self, Write};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use downcast_rs::{DowncastSync, impl_downcast};
use isogloss_ir::{Diagnostic, Diagnostics, Ir, Op, OpId};
use rustc_hash::FxHashMap;

use crate::Statistic;
use crate::memory::Environment;

/// Facts about an op that [`Run::analysis`] computes once and keeps until the op changes.
///
/// ```
/// use isogloss_ir::{Context, Ir, Op, Verdict};
/// use isogloss_passes::{Analysis, Pipeline, Run, pass};
///
/// struct Size(usize);
///
/// impl Analysis for Size {
///     fn compute(op: Op<'_>) -> Self {
///         Self(op.walk().count())
///     }
/// }
///
/// pass! {
///     /// Prints how many ops there are.
///     pub struct PrintSize("print-size", Anchor, print_size);
/// }
///
/// fn print_size(_: &PrintSize, run: &mut Run<'_>) -> Verdict {
///     let size = run.analysis::<Size>();
///     run.print(size.0);
///     Ok(())
/// }
///
/// let report = Pipeline::new().with(PrintSize::default()).run(&mut Ir::new(&Context::new()))?;
/// assert_eq!(report.stages().next().unwrap().printed(), "1\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Analysis: Send + Sync + 'static {
    /// Computes the facts about `op`.
    fn compute(op: Op<'_>) -> Self;
}

trait Cached: DowncastSync {}
impl<A: Analysis> Cached for A {}
impl_downcast!(sync Cached);

/// The analyses of one op and of the ops in it, by op and type of analysis.
#[derive(Default)]
pub(super) struct Cache(FxHashMap<(OpId, TypeId), Arc<dyn Cached>>);

impl Cache {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What one run of a pass leaves behind.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) diagnostics: Diagnostics,
    pub(super) counts: Vec<(Statistic, u64)>,
    pub(super) printed: String,
    pub(super) cache: Cache,
}

pub(super) fn add_count(counts: &mut Vec<(Statistic, u64)>, statistic: Statistic, amount: u64) {
    match counts.iter_mut().find(|(known, _)| *known == statistic) {
        Some((_, count)) => *count += amount,
        None => counts.push((statistic, amount)),
    }
}

/// One run of a pass on one op. It derefs to the [`Ir`] whose root is that op. [`Pass`](crate::Pass) has an example.
pub struct Run<'a> {
    ir: &'a mut Ir,
    outcome: Outcome,
    /// The revision of the IR at which the cached analyses were computed.
    cached_at: u64,
    is_nested: bool,
    environment: Option<&'a Environment>,
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("root", &self.ir.root()).finish_non_exhaustive()
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(ir: &'a mut Ir, cache: Cache, is_nested: bool, environment: Option<&'a Environment>) -> Self {
        Self { cached_at: ir.revision(), ir, is_nested, environment, outcome: Outcome { cache, ..Outcome::default() } }
    }

    pub(super) fn finish(mut self) -> (Outcome, &'a Ir) {
        self.drop_stale_analyses();
        (self.outcome, self.ir)
    }

    fn drop_stale_analyses(&mut self) {
        if self.cached_at != self.ir.revision() {
            self.cached_at = self.ir.revision();
            self.outcome.cache = Cache::default();
        }
    }

    /// Whether the root of this run is nested in the root of the pipeline. If so, ops that this run cannot see may
    /// refer to its symbols.
    pub fn is_nested(&self) -> bool {
        self.is_nested
    }

    /// The data layout and the global variables that hold in the root. It knows nothing unless the pass has set
    /// [`READS_ENVIRONMENT`](crate::Pass::READS_ENVIRONMENT).
    pub fn environment(&self) -> Environment {
        self.environment.cloned().unwrap_or_default()
    }

    /// The analysis `A` of the root. It is computed anew only if the root has changed since it was last asked for.
    pub fn analysis<A: Analysis>(&mut self) -> Arc<A> {
        self.analysis_of(self.root().id())
    }

    /// The analysis `A` of `op`, which is the root or is nested in it.
    pub fn analysis_of<A: Analysis>(&mut self, op: OpId) -> Arc<A> {
        self.drop_stale_analyses();
        let key = (op, TypeId::of::<A>());
        let cached = self.outcome.cache.0.entry(key).or_insert_with(|| Arc::new(A::compute(self.ir.op(op))));
        cached.clone().downcast_arc().unwrap_or_else(|_| unreachable!("an analysis is kept under its own type"))
    }

    /// Adds to one of the pass's statistics.
    pub fn count(&mut self, statistic: Statistic, amount: usize) {
        add_count(&mut self.outcome.counts, statistic, amount as u64);
    }

    /// Reports a warning or remark, or an error that stops the pipeline once this pass is done.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.outcome.diagnostics.push(diagnostic);
    }

    /// Adds a line to what the pass prints, as one that shows an analysis does. Lines come in the order of the ops.
    pub fn print(&mut self, line: impl fmt::Display) {
        let _ = writeln!(self.outcome.printed, "{line}");
    }
}

impl Deref for Run<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for Run<'_> {
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}
