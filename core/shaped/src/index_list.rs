//! Lists whose entries are each a number or an operand, such as `[%i, 4, %j]`.
//!
//! An op holds such a list in two fields, as in MLIR. A dense array, the *static list*, has an entry for each index.
//! Where that entry is [`DYNAMIC`], the index is the next operand of a variadic field.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::{Ir, Op, OpId, Print, Printer, ShortList, Type, Value, ValueId, Values, Verdict, counted, ensure};
use isogloss_passes::rewrite::constant_of;

use crate::extent::{self, Extent};
use crate::sizes_of;

/// In a static list, the entry which says that an operand gives this index.
pub const DYNAMIC: i64 = i64::MIN;

/// An index that is a number or a value. `V` is [`Value`] in a view of an op, and [`ValueId`] for builders and edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MixedIndex<V = ValueId> {
    /// A number in the op itself. It is never [`DYNAMIC`].
    Constant(i64),
    /// An operand.
    Value(V),
}

impl<V> MixedIndex<V> {
    /// The number, if the op itself holds one.
    #[inline]
    pub fn as_static(self) -> Extent {
        match self {
            Self::Constant(number) => Some(number),
            Self::Value(_) => None,
        }
    }

    /// The value, if it is one.
    #[inline]
    pub fn as_value(self) -> Option<V> {
        match self {
            Self::Constant(_) => None,
            Self::Value(value) => Some(value),
        }
    }

    /// The value, or the one that `make` builds for the number.
    pub fn value_or_else(self, make: impl FnOnce(i64) -> V) -> V {
        match self {
            Self::Constant(number) => make(number),
            Self::Value(value) => value,
        }
    }
}

impl MixedIndex<Value<'_>> {
    /// The same index, without the borrow of the IR.
    pub fn id(self) -> MixedIndex {
        match self {
            Self::Constant(number) => MixedIndex::Constant(number),
            Self::Value(value) => MixedIndex::Value(value.id()),
        }
    }

    /// The number, also if a constant op gives it. That op must be valid.
    pub fn constant(self) -> Option<i64> {
        match self {
            Self::Constant(number) => Some(number),
            Self::Value(value) => constant_of(value)?.as_i64(),
        }
    }

    /// The index as a number if a constant op gives it, and as it is otherwise.
    pub fn folded(self) -> MixedIndex {
        self.constant().and_then(extent::from_static).map_or(self.id(), MixedIndex::Constant)
    }
}

impl MixedIndex {
    /// The same index, with a view of its value.
    pub fn view(self, ir: &Ir) -> MixedIndex<Value<'_>> {
        match self {
            Self::Constant(number) => MixedIndex::Constant(number),
            Self::Value(value) => MixedIndex::Value(ir.value(value)),
        }
    }

    /// The number, also if a constant op gives it.
    pub fn constant_in(self, ir: &Ir) -> Option<i64> {
        self.view(ir).constant()
    }

    /// The index as a number if a constant op gives it, and as it is otherwise.
    pub fn folded_in(self, ir: &Ir) -> Self {
        self.view(ir).folded()
    }
}

impl From<i64> for MixedIndex {
    fn from(number: i64) -> Self {
        Self::Constant(number)
    }
}

impl From<ValueId> for MixedIndex {
    fn from(value: ValueId) -> Self {
        Self::Value(value)
    }
}

impl Print for MixedIndex<Value<'_>> {
    #[inline]
    fn print(self, p: &mut Printer<'_>) {
        match self {
            Self::Constant(number) => p.print(number),
            Self::Value(value) => p.print(value),
        };
    }
}

/// A view of the two fields that hold a list of mixed indices.
#[derive(Clone, Debug)]
pub struct IndexList<'a> {
    statics: &'a DenseArray,
    values: Values<'a>,
}

impl<'a> IndexList<'a> {
    /// The list with these entries, whose [`DYNAMIC`] ones are given by `values`.
    #[inline]
    pub fn new(statics: &'a DenseArray, values: Values<'a>) -> Self {
        Self { statics, values }
    }

    /// The number of indices.
    #[inline]
    pub fn len(&self) -> usize {
        self.statics.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.statics.is_empty()
    }

    /// The indices. In a list that is not valid, they end where the operands run out.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = MixedIndex<Value<'a>>> + Clone + use<'a> {
        let mut values = self.values.clone();
        self.statics.integers().map_while(move |number| match number {
            DYNAMIC => values.next().map(MixedIndex::Value),
            _ => Some(MixedIndex::Constant(number)),
        })
    }

    /// The index at `position`.
    pub fn get(&self, position: usize) -> Option<MixedIndex<Value<'a>>> {
        self.iter().nth(position)
    }

    /// Each index as a type would state it: the number, or `None` for an operand.
    #[inline]
    pub fn extents(&self) -> impl ExactSizeIterator<Item = Extent> + DoubleEndedIterator + Clone + use<'a> {
        self.statics.integers().map(extent::from_static)
    }

    /// The operands.
    pub fn values(&self) -> Values<'a> {
        self.values.clone()
    }

    /// The indices, without the borrow of the IR.
    pub fn ids(&self) -> Vec<MixedIndex> {
        self.iter().map(MixedIndex::id).collect()
    }

    /// The indices, with a number in place of each operand that is a constant which `accept` allows.
    pub fn folded(&self, accept: impl Fn(i64) -> bool) -> Vec<MixedIndex> {
        let fold = |index: MixedIndex<Value<'a>>| match index.folded() {
            MixedIndex::Constant(number) if accept(number) => MixedIndex::Constant(number),
            _ => index.id(),
        };
        self.iter().map(fold).collect()
    }

    /// For a list of the sizes of the type `ty`: each size that the type or a constant tells. A negative number tells
    /// nothing, since no type can state it.
    pub fn known_sizes(&self, ty: Type) -> ShortList<Extent> {
        let sizes = sizes_of(ty).into_iter().zip(self.iter());
        sizes.map(|(stated, given)| stated.or(given.constant().filter(|&size| size >= 0))).collect()
    }

    /// The indices, with each of `numbers` that is known in the place of the index at its position.
    pub fn with_numbers(&self, numbers: &[Extent]) -> SplitIndices {
        self.iter().zip(numbers).map(|(index, number)| number.map_or(index.id(), MixedIndex::Constant)).collect()
    }

    /// Checks that there is one operand for each dynamic entry. `name` is what the message calls the list.
    #[inline]
    pub fn verify_operands(&self, op: Op<'_>, name: &str) -> Verdict {
        let (needed, given) = (self.extents().filter(Option::is_none).count(), self.values.len());
        ensure!(op, needed == given, "needs {} for `{name}`, not {given}", counted(needed, "operand"));
        Ok(())
    }

    /// Checks the operands, and that the list has `rank` entries.
    #[inline]
    pub fn verify(&self, op: Op<'_>, name: &str, rank: usize) -> Verdict {
        ensure!(op, self.len() == rank, "has {}, but {} in `{name}`", counted(rank, "dimension"), self.len());
        self.verify_operands(op, name)
    }

    /// Checks that no number in the list is negative.
    #[inline]
    pub fn verify_not_negative(&self, op: Op<'_>, name: &str) -> Verdict {
        for number in self.extents().flatten() {
            ensure!(op, number >= 0, "has the negative number {number} in `{name}`");
        }
        Ok(())
    }
}

/// Mixed indices, taken apart into the two fields that an op holds them in. `collect` makes one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SplitIndices {
    /// The static list.
    pub statics: Vec<i64>,
    /// The operands.
    pub values: Vec<ValueId>,
}

impl SplitIndices {
    /// Takes `indices` apart.
    pub fn new(indices: &[MixedIndex]) -> Self {
        indices.iter().copied().collect()
    }

    /// Each index as a type would state it.
    pub fn extents(&self) -> ShortList<Extent> {
        self.statics.iter().copied().map(extent::from_static).collect()
    }

    /// Makes these the operands of `op` in the group at position `group`, and its static list called `property`.
    pub fn store(self, ir: &mut Ir, op: OpId, group: usize, property: &str) {
        ir.set_operand_group(op, group, &self.values);
        ir.set_attribute(op, property, DenseArray::from_iter(self.statics));
    }
}

impl FromIterator<MixedIndex> for SplitIndices {
    fn from_iter<I: IntoIterator<Item = MixedIndex>>(indices: I) -> Self {
        let mut split = Self::default();
        for index in indices {
            split.statics.push(index.as_static().unwrap_or(DYNAMIC));
            split.values.extend(index.as_value());
        }
        split
    }
}
