//! What a conversion is to do.

use isogloss_ir::builtin::Module;
use isogloss_ir::{Builder, Op, OpDef, OpName, Type, ValueId};
use rustc_hash::FxHashMap;

use super::Converted;
use crate::rewrite::Rewrite;

type Pattern<'s> = Box<dyn Fn(Op<'_>, &Converted<'_>) -> Option<Rewrite> + Send + Sync + 's>;
type CastMaker<'s> = Box<dyn Fn(&mut Builder<'_>, ValueId, Type) -> Option<ValueId> + Send + Sync + 's>;

/// When the ops of one kind or dialect may stay.
pub(super) enum Legality<'s> {
    If(Box<dyn Fn(Op<'_>) -> bool + Send + Sync + 's>),
    /// Once its types need no conversion, which is done in place.
    Retyped,
}

/// A legality target, a conversion of types, and patterns. [`apply`](Self::apply) carries it out.
///
/// What is said of a kind of op overrides what is said of its dialect. An op of which nothing is said is rewritten if
/// a pattern matches, and otherwise stays. Its closures may borrow for `'s`, and threads can share it.
///
/// The [module](super) has an example with a pattern.
///
/// ```
/// use isogloss_ir::{Context, Ir, Type};
/// use isogloss_passes::conversion::Conversion;
///
/// let text = r#"%x = "t.size"() : () -> index"#;
/// let mut ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let module = ir.root().id();
/// let narrow = |ty| Some(if ty == Type::index() { Type::i32() } else { ty });
/// Conversion::new().types(narrow).retype_dialect("t").apply(&mut ir, module)?;
/// assert!(ir.to_string().contains("() -> i32"));
/// assert!(Conversion::new().illegal_dialect("t").apply(&mut ir, module).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Conversion<'s> {
    ops: FxHashMap<OpName, Legality<'s>>,
    dialects: FxHashMap<&'s str, Legality<'s>>,
    others: Option<Legality<'s>>,
    patterns: FxHashMap<OpName, Vec<Pattern<'s>>>,
    patterns_for_any: Vec<Pattern<'s>>,
    pub(super) convert_type: Box<dyn Fn(Type) -> Option<Type> + Send + Sync + 's>,
    pub(super) make_cast: Option<CastMaker<'s>>,
    pub(super) allows_casts: bool,
}

impl std::fmt::Debug for Conversion<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Conversion").finish_non_exhaustive()
    }
}

impl Default for Conversion<'_> {
    fn default() -> Self {
        Self::new()
    }
}

fn always<'s>(is_legal: bool) -> Legality<'s> {
    Legality::If(Box::new(move |_| is_legal))
}

impl<'s> Conversion<'s> {
    /// A conversion that changes nothing.
    pub fn new() -> Self {
        Self {
            ops: FxHashMap::default(),
            dialects: FxHashMap::default(),
            others: None,
            patterns: FxHashMap::default(),
            patterns_for_any: Vec::new(),
            convert_type: Box::new(Some),
            make_cast: None,
            allows_casts: true,
        }
    }

    fn for_op<O: OpDef<'static>>(mut self, legality: Legality<'s>) -> Self {
        self.ops.insert(O::op_name(), legality);
        self
    }

    fn for_dialect(mut self, dialect: &'s str, legality: Legality<'s>) -> Self {
        self.dialects.insert(dialect, legality);
        self
    }

    /// Ops of the kind `O` stay.
    pub fn legal<O: OpDef<'static>>(self) -> Self {
        self.for_op::<O>(always(true))
    }

    /// Ops of the kind `O` must go.
    pub fn illegal<O: OpDef<'static>>(self) -> Self {
        self.for_op::<O>(always(false))
    }

    /// An op of the kind `O` stays if `is_legal` says so, and must go otherwise.
    pub fn legal_if<O: OpDef<'static>>(
        self,
        is_legal: impl for<'a> Fn(O::View<'a>) -> bool + Send + Sync + 's,
    ) -> Self {
        self.for_op::<O>(Legality::If(Box::new(move |op| is_legal(OpDef::wrap(op)))))
    }

    /// Ops of the kind `O` stay, with the types of their operands, results, block arguments and type attributes
    /// converted in place. That of a function is its signature. A pattern that matches comes first.
    pub fn retype<O: OpDef<'static>>(self) -> Self {
        self.for_op::<O>(Legality::Retyped)
    }

    /// The ops of `dialect` stay.
    pub fn legal_dialect(self, dialect: &'s str) -> Self {
        self.for_dialect(dialect, always(true))
    }

    /// The ops of `dialect` must go.
    pub fn illegal_dialect(self, dialect: &'s str) -> Self {
        self.for_dialect(dialect, always(false))
    }

    /// An op of `dialect` stays if `is_legal` says so, and must go otherwise.
    pub fn legal_dialect_if(self, dialect: &'s str, is_legal: impl Fn(Op<'_>) -> bool + Send + Sync + 's) -> Self {
        self.for_dialect(dialect, Legality::If(Box::new(is_legal)))
    }

    /// [`retype`](Self::retype) for all ops of `dialect`.
    pub fn retype_dialect(self, dialect: &'s str) -> Self {
        self.for_dialect(dialect, Legality::Retyped)
    }

    /// [`retype`](Self::retype) for all ops of which nothing else is said.
    pub fn retype_others(self) -> Self {
        Self { others: Some(Legality::Retyped), ..self }
    }

    /// Only modules and the ops that are declared legal may stay, and no cast may be left.
    pub fn full(self) -> Self {
        Self { others: Some(always(false)), allows_casts: false, ..self }.legal::<Module>()
    }

    /// Sets what becomes of each type: `None` if it has no counterpart, which is an error for an op that must go.
    /// A type that `convert` returns must become itself.
    pub fn types(self, convert: impl Fn(Type) -> Option<Type> + Send + Sync + 's) -> Self {
        Self { convert_type: Box::new(convert), ..self }
    }

    /// Sets how to build real ops that turn a value into one of another type, for the casts that do not cancel.
    pub fn casts(self, make: impl Fn(&mut Builder<'_>, ValueId, Type) -> Option<ValueId> + Send + Sync + 's) -> Self {
        Self { make_cast: Some(Box::new(make)), ..self }
    }

    /// Adds a function such as `fn lower(op: AddI<'_>, converted: &Converted<'_>) -> Option<Rewrite>`, for the kind of
    /// op that it takes.
    ///
    /// Its replacements may have converted types. The driver converts the arguments of the blocks in the op's regions,
    /// wherever the pattern moves them, and of its successors; and then the ops that the pattern made, if need be.
    pub fn with<O: OpDef<'static>, F>(self, pattern: F) -> Self
    where
        // The first bound only lets `O` be inferred.
        F: FnOnce(O, &'static Converted<'static>) -> Option<Rewrite>
            + for<'a> Fn(O::View<'a>, &Converted<'_>) -> Option<Rewrite>
            + Send
            + Sync
            + 's,
    {
        self.with_for::<O>(pattern)
    }

    /// Adds a function or closure for the ops of the kind `O`.
    pub fn with_for<O: OpDef<'static>>(
        self,
        pattern: impl for<'a> Fn(O::View<'a>, &Converted<'_>) -> Option<Rewrite> + Send + Sync + 's,
    ) -> Self {
        self.with_for_name(O::op_name(), move |op, converted| pattern(OpDef::wrap(op), converted))
    }

    /// Adds a pattern for the ops called `name`, as a table of like lowerings does.
    pub fn with_for_name(
        mut self,
        name: OpName,
        pattern: impl Fn(Op<'_>, &Converted<'_>) -> Option<Rewrite> + Send + Sync + 's,
    ) -> Self {
        self.patterns.entry(name).or_default().push(Box::new(pattern));
        self
    }

    /// Adds a pattern that is tried on each op that is not legal, after those for its kind.
    pub fn with_for_any(
        mut self,
        pattern: impl Fn(Op<'_>, &Converted<'_>) -> Option<Rewrite> + Send + Sync + 's,
    ) -> Self {
        self.patterns_for_any.push(Box::new(pattern));
        self
    }

    pub(super) fn legality(&self, name: OpName) -> Option<&Legality<'s>> {
        self.ops.get(&name).or_else(|| self.dialects.get(name.dialect())).or(self.others.as_ref())
    }

    pub(super) fn patterns_for(&self, name: OpName) -> impl Iterator<Item = &Pattern<'s>> {
        self.patterns.get(&name).into_iter().flatten().chain(&self.patterns_for_any)
    }
}
