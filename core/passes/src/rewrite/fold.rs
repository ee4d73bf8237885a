//! Computing the results of an op without making or changing any.

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Attribute, Op, Value, ValueId, interface};
use smallvec::{SmallVec, smallvec};

use super::constant_of;

/// An op whose results can sometimes be found without running it. A driver then erases it.
///
/// The [module](crate::rewrite) has an example.
#[interface]
pub trait Fold<'a> {
    /// A constant or an existing value for each result. It asks `known` which values are constants.
    fn fold(&self, known: Known<'_>) -> Option<Folded>;
}

type Assumption<'k> = &'k dyn for<'v> Fn(Value<'v>) -> Option<Attribute>;

/// Tells a [`Fold`] which values are constants.
#[derive(Clone, Copy, Default)]
pub struct Known<'k>(Option<Assumption<'k>>);

impl std::fmt::Debug for Known<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Known").finish_non_exhaustive()
    }
}

impl<'k> Known<'k> {
    /// Knows the results of constant ops.
    pub fn new() -> Self {
        Self(None)
    }

    /// Also takes a value to be what `assumed` says, as constant propagation does.
    pub fn assuming(assumed: &'k dyn for<'v> Fn(Value<'v>) -> Option<Attribute>) -> Self {
        Self(Some(assumed))
    }

    /// The constant that `value` is.
    #[inline]
    pub fn constant(self, value: Value<'_>) -> Option<Attribute> {
        self.0.and_then(|assumed| assumed(value)).or_else(|| constant_of(value))
    }
}

/// What one result folds to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FoldResult {
    /// A constant of the result's type, which the op's dialect makes through its
    /// [`ConstantMaker`](super::ConstantMaker).
    Constant(Attribute),
    /// A value of the result's type that is available at the op.
    Value(ValueId),
}

impl From<Attribute> for FoldResult {
    fn from(constant: Attribute) -> Self {
        Self::Constant(constant)
    }
}

impl From<ValueId> for FoldResult {
    fn from(value: ValueId) -> Self {
        Self::Value(value)
    }
}

impl From<Value<'_>> for FoldResult {
    fn from(value: Value<'_>) -> Self {
        Self::Value(value.id())
    }
}

/// What all results of an op fold to. `into` makes one from an attribute or value, and `collect` from several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folded(SmallVec<[FoldResult; 1]>);

impl Folded {
    /// What each result folds to.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &FoldResult> + Clone {
        self.0.iter()
    }

    /// The constant, if there is one result and it is a constant.
    #[inline]
    pub fn into_constant(mut self) -> Option<Attribute> {
        match self.0.pop() {
            Some(FoldResult::Constant(constant)) if self.0.is_empty() => Some(constant),
            _ => None,
        }
    }
}

impl<R: Into<FoldResult>> From<R> for Folded {
    #[inline]
    fn from(result: R) -> Self {
        Self(smallvec![result.into()])
    }
}

impl<R: Into<FoldResult>> FromIterator<R> for Folded {
    fn from_iter<I: IntoIterator<Item = R>>(results: I) -> Self {
        Self(results.into_iter().map(Into::into).collect())
    }
}

/// What the results of any op fold to: by its [`Fold`], or as a constant op or a builtin cast.
#[inline]
pub fn fold(op: Op<'_>, known: Known<'_>) -> Option<Folded> {
    match op.cast::<FoldOp>() {
        Some(op) => op.fold(known),
        None if op.has_trait::<ConstantLike>() => constant_of(op.results().next()?).map(Folded::from),
        None => fold_cast(op.cast()?),
    }
}

/// Folds a cast whose input and output types are the same, and a cast that converts the results of another back again.
fn fold_cast(cast: UnrealizedConversionCast<'_>) -> Option<Folded> {
    if cast.inputs().types().eq(cast.outputs().types()) {
        return Some(cast.inputs().collect());
    }
    let first = cast.inputs().next()?.defined_by::<UnrealizedConversionCast>()?;
    let undoes = first.outputs().eq(cast.inputs()) && first.inputs().types().eq(cast.outputs().types());
    undoes.then(|| first.inputs().collect())
}
