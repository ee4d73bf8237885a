//! The edit that a pattern returns when it matches.

use std::fmt;

use isogloss_ir::{Builder, EditError, Ir, OpId, OpState, ValueId};
use smallvec::SmallVec;

pub(crate) type ValueIds = SmallVec<[ValueId; 2]>;

/// What can take the place of the results of an op: a value, a list of values, or an op, for its results.
///
/// Other crates cannot implement this trait.
pub trait Replacement: sealed::Sealed {
    /// The values.
    fn values(self, ir: &Ir) -> impl Iterator<Item = ValueId>;
}

mod sealed {
    use isogloss_ir::{Built, OpId, ValueId};

    pub trait Sealed {}

    impl Sealed for ValueId {}
    impl Sealed for Vec<ValueId> {}
    impl<const N: usize> Sealed for [ValueId; N] {}
    impl<O> Sealed for Built<O> {}
    impl Sealed for OpId {}
}

impl Replacement for ValueId {
    fn values(self, _: &Ir) -> impl Iterator<Item = ValueId> {
        std::iter::once(self)
    }
}

impl Replacement for Vec<ValueId> {
    fn values(self, _: &Ir) -> impl Iterator<Item = ValueId> {
        self.into_iter()
    }
}

impl<const N: usize> Replacement for [ValueId; N] {
    fn values(self, _: &Ir) -> impl Iterator<Item = ValueId> {
        self.into_iter()
    }
}

impl<O> Replacement for isogloss_ir::Built<O> {
    fn values(self, _: &Ir) -> impl Iterator<Item = ValueId> {
        self.results()
    }
}

impl Replacement for OpId {
    fn values(self, ir: &Ir) -> impl Iterator<Item = ValueId> {
        ir.op(self).results().map(Into::into)
    }
}

/// What is left to do once a rewrite has made its own edits.
#[expect(clippy::large_enum_variant, reason = "it is only returned, and a box would cost an allocation for each op")]
pub(crate) enum Outcome {
    /// Nothing.
    Edited,
    /// The op is to be replaced by these values.
    Replace(ValueIds),
    /// The op is to get this header.
    Rename(OpState),
}

type Action = Box<dyn FnOnce(&mut Builder<'_>, OpId) -> Result<Outcome, EditError>>;

/// The edit that a pattern asks for. It must change something.
///
/// Each constructor returns `Some`, so that it can end a pattern. A closure is given a builder that inserts just before
/// the matched op, with that op's location. It captures ids, not views. The [module](crate::rewrite) has an example.
#[must_use]
pub struct Rewrite(Action);

impl Rewrite {
    /// Replaces the results of the op by values that exist, and erases it.
    pub fn replace_by(values: impl IntoIterator<Item = impl Into<ValueId>>) -> Option<Self> {
        let values: ValueIds = values.into_iter().map(Into::into).collect();
        Some(Self(Box::new(move |_, _| Ok(Outcome::Replace(values)))))
    }

    /// Replaces the results of the op by what `build` returns, and erases it.
    pub fn replace<R: Replacement>(build: impl FnOnce(&mut Builder<'_>) -> R + 'static) -> Option<Self> {
        Self::try_replace(move |builder| Ok(build(builder)))
    }

    /// [`replace`](Self::replace), for a `build` that also makes edits that can fail.
    pub fn try_replace<R: Replacement>(
        build: impl FnOnce(&mut Builder<'_>) -> Result<R, EditError> + 'static,
    ) -> Option<Self> {
        Some(Self(Box::new(move |builder, _| Ok(Outcome::Replace(build(builder)?.values(builder).collect())))))
    }

    /// Turns the op into one of another kind in place, with the name, properties and attributes of `header`. See
    /// [`Ir::set_header`]. A conversion also gives it its converted operands and result types, none of which may be split.
    ///
    /// It is the fastest way to lower an op that has a counterpart of the same shape.
    pub fn rename(header: OpState) -> Option<Self> {
        Some(Self(Box::new(move |_, _| Ok(Outcome::Rename(header)))))
    }

    /// Erases the op, whose results must be unused.
    pub fn erase() -> Option<Self> {
        Self::edit(|builder, op| builder.erase_op(op))
    }

    /// Makes any edits. `edit` is also given the op, which stays unless it erases it.
    pub fn edit(edit: impl FnOnce(&mut Builder<'_>, OpId) -> Result<(), EditError> + 'static) -> Option<Self> {
        Some(Self(Box::new(move |builder, op| edit(builder, op).map(|()| Outcome::Edited))))
    }

    /// Makes the edit at `op`, the op that was matched.
    pub fn apply(self, ir: &mut Ir, op: OpId) -> Result<(), EditError> {
        match super::with_origin_of(ir, op, |ir| self.prepare(ir, op))? {
            Outcome::Edited => {}
            Outcome::Replace(values) => ir.replace_op(op, &values)?,
            Outcome::Rename(header) => ir.set_header(op, header),
        }
        Ok(())
    }

    /// Makes the edit, except that it does not replace or rename `op`. It returns which of those is left to do.
    pub(crate) fn prepare(self, ir: &mut Ir, op: OpId) -> Result<Outcome, EditError> {
        (self.0)(&mut ir.builder_before(op), op)
    }
}

impl fmt::Debug for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rewrite").finish_non_exhaustive()
    }
}
