//! Sets of patterns.

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use isogloss_ir::{Context, Op, OpDef, OpName};
use rustc_hash::FxHashMap;

use super::Rewrite;

#[derive(Clone)]
struct Pattern {
    /// The path of its function.
    name: &'static str,
    rule: Arc<dyn Fn(Op<'_>) -> Option<Rewrite> + Send + Sync>,
}

#[derive(Clone)]
struct OperandPattern {
    name: &'static str,
    rule: Arc<OperandRule>,
}

type OperandRule = dyn Fn(Op<'_>, usize) -> Option<Rewrite> + Send + Sync;

/// Patterns to try on each op, in the order in which they were added; those for any op come last.
///
/// The set that a dialect [provides](isogloss_ir::Registry::provide) is its part of `canonicalize`.
///
/// ```
/// use isogloss_ir::constraints::I64;
/// use isogloss_ir::{Context, Ir, op};
/// use isogloss_passes::rewrite::{Patterns, Rewrite, Rewriter};
///
/// #[op("demo.sleep", syntax = "$seconds attr-dict")]
/// pub struct Sleep { seconds: Property<i64>, woken_at: Output<I64> }
///
/// fn at_least_a_second(sleep: Sleep<'_>) -> Option<Rewrite> {
///     if sleep.seconds() < 1 { Rewrite::replace(|b| Sleep::build(b, 1)) } else { None }
/// }
///
/// let mut ir = Ir::new(&Context::new());
/// Sleep::build(&mut ir.builder_at_end(), 0);
/// let module = ir.root().id();
/// Rewriter::new(&Patterns::new().with(at_least_a_second)).apply(&mut ir, module)?;
/// assert!(ir.to_string().contains("demo.sleep 1"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Patterns {
    by_op: FxHashMap<OpName, Vec<Pattern>>,
    for_any: Vec<Pattern>,
    for_operands: FxHashMap<OpName, Vec<OperandPattern>>,
}

impl Patterns {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The patterns that the dialects of `context` provide.
    pub fn canonical(context: &Context) -> Self {
        context.dialects().filter_map(|dialect| dialect.service()).fold(Self::new(), Self::with_all)
    }

    /// Adds a function such as `fn rule(op: AddI<'_>) -> Option<Rewrite>`, for the kind of op that it takes.
    #[must_use]
    pub fn with<O: OpDef<'static>, F>(self, rule: F) -> Self
    where
        // The first bound only lets `O` be inferred.
        F: FnOnce(O) -> Option<Rewrite> + for<'a> Fn(O::View<'a>) -> Option<Rewrite> + Send + Sync + 'static,
    {
        self.with_for::<O>(rule)
    }

    /// Adds a function or closure for the ops of the kind `O`.
    #[must_use]
    pub fn with_for<O: OpDef<'static>>(
        mut self,
        rule: impl for<'a> Fn(O::View<'a>) -> Option<Rewrite> + Send + Sync + 'static,
    ) -> Self {
        let name = std::any::type_name_of_val(&rule);
        let rule = Arc::new(move |op: Op<'_>| rule(OpDef::wrap(op)));
        self.add(O::op_name(), Pattern { name, rule });
        self
    }

    /// Not generic, so that it is compiled once and not for each pattern.
    #[inline(never)]
    fn add(&mut self, op: OpName, pattern: Pattern) {
        self.by_op.entry(op).or_default().push(pattern);
    }

    /// Adds one rule for several kinds of op.
    #[must_use]
    pub fn with_for_each<F>(mut self, ops: impl IntoIterator<Item = OpName>, rule: F) -> Self
    where
        F: Fn(Op<'_>) -> Option<Rewrite> + Send + Sync + 'static,
    {
        let pattern = Pattern { name: type_name::<F>(), rule: Arc::new(rule) };
        for op in ops {
            self.add(op, pattern.clone());
        }
        self
    }

    /// Adds a rule that is tried on every op, such as one for all ops with some interface.
    #[must_use]
    pub fn with_for_any<F: Fn(Op<'_>) -> Option<Rewrite> + Send + Sync + 'static>(mut self, rule: F) -> Self {
        self.for_any.push(Pattern { name: type_name::<F>(), rule: Arc::new(rule) });
        self
    }

    /// Adds a rule that is tried when one operand of a [wide](Op::is_wide) op of these kinds has changed. It is given
    /// the op and the position.
    ///
    /// It is a shortcut for a pattern on the whole op, which the driver tries only when nothing else is left to do.
    /// Without it, a chain of rewrites that each pass through the op would take quadratic time.
    #[must_use]
    pub fn with_for_operands<F>(mut self, ops: impl IntoIterator<Item = OpName>, rule: F) -> Self
    where
        F: Fn(Op<'_>, usize) -> Option<Rewrite> + Send + Sync + 'static,
    {
        let pattern = OperandPattern { name: type_name::<F>(), rule: Arc::new(rule) };
        for op in ops {
            self.for_operands.entry(op).or_default().push(pattern.clone());
        }
        self
    }

    /// Adds the patterns of `other`.
    #[must_use]
    pub fn with_all(mut self, other: &Patterns) -> Self {
        for (&op, patterns) in &other.by_op {
            self.by_op.entry(op).or_default().extend_from_slice(patterns);
        }
        self.for_any.extend_from_slice(&other.for_any);
        for (&op, patterns) in &other.for_operands {
            self.for_operands.entry(op).or_default().extend_from_slice(patterns);
        }
        self
    }

    /// The name and rewrite of the first pattern that matches `op`.
    #[inline]
    pub(super) fn first_match(&self, op: Op<'_>) -> Option<(&'static str, Rewrite)> {
        let mut patterns = self.by_op.get(&op.name()).into_iter().flatten().chain(&self.for_any);
        patterns.find_map(|pattern| Some((pattern.name, (pattern.rule)(op)?)))
    }

    /// The same for the operand of `op` at `position`.
    pub(super) fn first_operand_match(&self, op: Op<'_>, position: usize) -> Option<(&'static str, Rewrite)> {
        self.for_operands
            .get(&op.name())?
            .iter()
            .find_map(|pattern| Some((pattern.name, (pattern.rule)(op, position)?)))
    }
}

impl fmt::Debug for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names: Vec<_> = self.by_op.values().flatten().chain(&self.for_any).map(|p| p.name).collect();
        names.sort_unstable();
        f.debug_set().entries(names).finish()
    }
}
