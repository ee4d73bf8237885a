//! What a conversion is to do.

use isogloss_ir::builtin::Module;
use isogloss_ir::{Builder, Op, OpDef, OpName, Type, TypeDef, ValueId};
use rustc_hash::FxHashMap;

use super::types::TypeRules;
use super::{Converted, Refusal, TypeConverter};
use crate::rewrite::Rewrite;

type Pattern<'s> = Box<dyn Fn(Op<'_>, &Converted<'_>) -> Option<Rewrite> + Send + Sync + 's>;
type CastMaker<'s> = Box<dyn Fn(&mut Builder<'_>, ValueId, Type) -> Option<ValueId> + Send + Sync + 's>;
type OpTest<'s> = Box<dyn Fn(Op<'_>) -> bool + Send + Sync + 's>;

/// When the ops of one kind or dialect may stay.
pub(super) enum Legality<'s> {
    Always,
    Never,
    If(OpTest<'s>),
    /// Once its types need no conversion, which is done in place.
    Retyped,
}

/// What is said of one kind of op by its name.
#[derive(Default)]
struct OpEntry<'s> {
    legality: Option<Legality<'s>>,
    patterns: Vec<Pattern<'s>>,
}

/// All that holds for one kind of op.
#[derive(Clone, Copy)]
pub(super) struct OpRules<'c> {
    pub(super) legality: Option<&'c Legality<'c>>,
    own_patterns: &'c [Pattern<'c>],
    patterns_for_any: &'c [Pattern<'c>],
}

impl<'c> OpRules<'c> {
    pub(super) fn patterns(self) -> impl Iterator<Item = &'c Pattern<'c>> {
        self.own_patterns.iter().chain(self.patterns_for_any)
    }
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
    ops: FxHashMap<OpName, OpEntry<'s>>,
    /// There are few, so a search is faster than hashing a name.
    dialects: Vec<(&'s str, Legality<'s>)>,
    others: Option<Legality<'s>>,
    patterns_for_any: Vec<Pattern<'s>>,
    pub(super) type_rules: TypeRules<'s>,
    pub(super) make_cast: Option<CastMaker<'s>>,
    pub(super) is_skipped: Option<OpTest<'s>>,
    pub(super) allows_casts: bool,
    pub(super) is_parallel: bool,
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

impl<'s> Conversion<'s> {
    /// A conversion that changes nothing.
    pub fn new() -> Self {
        Self {
            ops: FxHashMap::default(),
            dialects: Vec::new(),
            others: None,
            patterns_for_any: Vec::new(),
            type_rules: TypeRules::default(),
            make_cast: None,
            is_skipped: None,
            allows_casts: true,
            is_parallel: false,
        }
    }

    fn for_op<O: OpDef<'static>>(mut self, legality: Legality<'s>) -> Self {
        self.ops.entry(O::op_name()).or_default().legality = Some(legality);
        self
    }

    fn for_dialect(mut self, dialect: &'s str, legality: Legality<'s>) -> Self {
        self.dialects.retain(|&(known, _)| known != dialect);
        self.dialects.push((dialect, legality));
        self
    }

    /// Ops of the kind `O` stay.
    pub fn legal<O: OpDef<'static>>(self) -> Self {
        self.for_op::<O>(Legality::Always)
    }

    /// Ops of the kind `O` must go.
    pub fn illegal<O: OpDef<'static>>(self) -> Self {
        self.for_op::<O>(Legality::Never)
    }

    /// An op of the kind `O` stays if `is_legal` says so, and must go otherwise.
    pub fn legal_if<O: OpDef<'static>>(
        self,
        is_legal: impl for<'a> Fn(O::View<'a>) -> bool + Send + Sync + 's,
    ) -> Self {
        self.for_op::<O>(Legality::If(Box::new(move |op| is_legal(OpDef::wrap(op)))))
    }

    /// Ops of the kind `O` stay, with the types of their operands, results, block arguments and properties converted in
    /// place. That of a function is its signature. A pattern that matches comes first.
    ///
    /// A value can become none or several only where an interface says that the op just passes it on: in the signature
    /// of a `Callable`, the arguments and results of a `Call`, the operands of a `ReturnLike` op, and along the edges of
    /// a `Branch` or a `RegionBranch`.
    pub fn retype<O: OpDef<'static>>(self) -> Self {
        self.for_op::<O>(Legality::Retyped)
    }

    /// The ops of `dialect` stay.
    pub fn legal_dialect(self, dialect: &'s str) -> Self {
        self.for_dialect(dialect, Legality::Always)
    }

    /// The ops of `dialect` must go.
    pub fn illegal_dialect(self, dialect: &'s str) -> Self {
        self.for_dialect(dialect, Legality::Never)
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
        Self { others: Some(Legality::Never), allows_casts: false, ..self }.legal::<Module>()
    }

    /// Sets the one type that each type becomes, unless a [rule](Self::with_type) takes it: `None` if it has no
    /// counterpart, which is an error for an op that must go. A type that `convert` returns must become itself.
    ///
    /// Without this, a type that no rule takes has the types inside it [converted](TypeConverter::with_converted_parts).
    pub fn types(mut self, convert: impl Fn(Type) -> Option<Type> + Send + Sync + 's) -> Self {
        self.type_rules.set_fallback(Box::new(convert));
        self
    }

    /// Adds a rule for the types of the kind `T`, which gives the types of the values that stand for one value: none, one
    /// or several. Those are converted in turn. The first rule for a type counts.
    pub fn with_type<T: TypeDef>(
        self,
        rule: impl Fn(&T, &TypeConverter<'_>) -> Result<Vec<Type>, Refusal> + Send + Sync + 's,
    ) -> Self {
        self.with_any_type(move |ty, types| Some(rule(ty.get()?, types)))
    }

    /// Adds a rule that is tried on each type, and returns `None` for those that it leaves to later rules.
    pub fn with_any_type(
        mut self,
        rule: impl Fn(Type, &TypeConverter<'_>) -> Option<Result<Vec<Type>, Refusal>> + Send + Sync + 's,
    ) -> Self {
        self.type_rules.add_rule(Box::new(rule));
        self
    }

    /// Sets how the parts of a split type are joined where there is room for just one type: in an aggregate other than
    /// a tuple, and in a property. Without this, such a type has no counterpart.
    pub fn pack_with(mut self, pack: impl Fn(&[Type]) -> Result<Type, Refusal> + Send + Sync + 's) -> Self {
        self.type_rules.set_packing(Box::new(pack));
        self
    }

    /// Tells what types become under the rules so far.
    pub fn type_converter(&self) -> TypeConverter<'_> {
        TypeConverter::new(&self.type_rules)
    }

    /// Has the bodies of functions, and of other isolated ops that are no symbol tables, converted in parallel.
    ///
    /// Each such op is converted first, together with the rest of its module. A pattern in its body then sees nothing
    /// around it, whether or not there are threads, and gets new symbols by [`Converted::declare`].
    pub fn in_parallel(self) -> Self {
        Self { is_parallel: true, ..self }
    }

    /// Leaves alone what is nested in the ops that `is_skipped` picks. It is not asked about the scope.
    pub fn skip_inside(self, is_skipped: impl Fn(Op<'_>) -> bool + Send + Sync + 's) -> Self {
        Self { is_skipped: Some(Box::new(is_skipped)), ..self }
    }

    /// Sets how to build real ops that turn a value into one of another type, for the casts that do not cancel.
    pub fn casts(self, make: impl Fn(&mut Builder<'_>, ValueId, Type) -> Option<ValueId> + Send + Sync + 's) -> Self {
        Self { make_cast: Some(Box::new(make)), ..self }
    }

    /// Adds a function such as `fn lower(op: AddI<'_>, converted: &Converted<'_>) -> Option<Rewrite>`, for the kind of
    /// op that it takes.
    ///
    /// It replaces the op by one value for each result, or by the parts of all results in a row. The driver converts the arguments of the blocks in the op's regions,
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
        self.ops.entry(name).or_default().patterns.push(Box::new(pattern));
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

    pub(super) fn rules_for(&self, name: OpName) -> OpRules<'_> {
        let entry = self.ops.get(&name);
        let of_dialect = || self.dialects.iter().find(|(dialect, _)| *dialect == name.dialect()).map(|(_, it)| it);
        OpRules {
            legality: entry.and_then(|entry| entry.legality.as_ref()).or_else(of_dialect).or(self.others.as_ref()),
            own_patterns: entry.map_or(&[], |entry| &entry.patterns),
            patterns_for_any: &self.patterns_for_any,
        }
    }
}
