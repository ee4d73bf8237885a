//! How a reshape merges or splits dimensions.
//!
//! Such a reshape is between a *collapsed* shape and an *expanded* one. Its *reassociation* has a group of consecutive
//! expanded dimensions for each collapsed dimension, as in `[[0, 1], [2]]`. A collapsed shape of rank 0 has no group,
//! and all expanded sizes are then 1.

use std::ops::Range;

use isogloss_ir::attributes::Array;
use isogloss_ir::define::PropertyValue;
use isogloss_ir::{Attribute, Op, Parser, ShortList, Type, Verdict, counted, ensure};

use crate::extent::{self, Extent};
use crate::sizes_of;

/// A valid reassociation. It is also the type of a property, whose accessor gives [`Groups`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reassociation {
    lengths: ShortList<usize>,
}

/// The ranges that follow each other from 0 and have these lengths.
fn ranges(lengths: impl Iterator<Item = usize> + Clone) -> impl Iterator<Item = Range<usize>> + Clone {
    lengths.scan(0, |end, length| {
        *end += length;
        Some(*end - length..*end)
    })
}

/// The size of the dimension that `sizes` are merged into. It is dynamic if any of them is.
fn merged_size(sizes: &[Extent]) -> Extent {
    sizes.iter().try_fold(1_i64, |product, &size| Some(product.wrapping_mul(size?)))
}

impl Reassociation {
    /// The reassociation whose groups have so many dimensions: `[2, 1]` gives `[[0, 1], [2]]`.
    pub fn from_lengths(lengths: impl IntoIterator<Item = usize>) -> Self {
        Self { lengths: lengths.into_iter().collect() }
    }

    /// The reassociation that merges the sizes `expanded` into `collapsed`, if there is one and all sizes are known and
    /// positive. A size of 1 that two groups could have goes to the later one.
    pub fn between(expanded: &[Extent], collapsed: &[Extent]) -> Option<Self> {
        let mut parts = expanded.iter();
        let mut lengths = ShortList::default();
        for &size in collapsed {
            let size = size.filter(|&size| size > 0)?;
            let (mut product, mut length) = (1_i64, 0);
            while length == 0 || product < size {
                product = product.checked_mul((*parts.next()?)?)?;
                length += 1;
            }
            if product != size {
                return None;
            }
            lengths.push(length);
        }
        if let Some(last) = lengths.last_mut() {
            *last += parts.len();
        }
        parts.all(|&size| size == Some(1)).then_some(Self { lengths })
    }

    /// The number of groups, which is the collapsed rank.
    pub fn len(&self) -> usize {
        self.lengths.len()
    }

    /// Whether there is no group.
    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    /// The expanded dimensions of each group.
    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        ranges(self.lengths.iter().copied())
    }

    /// The collapsed sizes for these `expanded` ones.
    ///
    /// # Panics
    /// If the groups hold more dimensions than `expanded` has.
    pub fn collapse(&self, expanded: &[Extent]) -> ShortList<Extent> {
        self.iter().map(|group| merged_size(&expanded[group])).collect()
    }

    /// The reassociation of two collapses in a row: first by `self`, and then by `outer`. It is also that of an
    /// expansion by `outer` and then by `self`. It is `None` if the two do not fit together.
    pub fn compose(&self, outer: &Self) -> Option<Self> {
        if !outer.is_empty() && outer.lengths.iter().sum::<usize>() != self.len() {
            return None;
        }
        Some(Self::from_lengths(outer.iter().map(|group| self.lengths[group].iter().sum())))
    }

    /// For two reassociations of one expanded shape, the one that collapses the groups of `self` into those of
    /// `coarser`. It is `None` unless each group of `coarser` is made of whole groups of `self`.
    pub fn merge_into(&self, coarser: &Self) -> Option<Self> {
        let mut finer = self.iter();
        let mut lengths = ShortList::default();
        for group in coarser.iter() {
            lengths.push(finer.position(|part| part.end == group.end)? + 1);
        }
        (coarser.is_empty() || finer.next().is_none()).then_some(Self { lengths })
    }
}

/// A view of the reassociation that an op holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Groups<'a>(&'a Array);

impl<'a> Groups<'a> {
    /// The number of groups, which is the collapsed rank.
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there is no group.
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    fn arrays(self) -> impl Iterator<Item = &'a Array> + Clone {
        self.0.iter().filter_map(Attribute::get::<Array>)
    }

    /// The expanded dimensions of each group, if the op is valid.
    pub fn iter(self) -> impl Iterator<Item = Range<usize>> + Clone + use<'a> {
        ranges(self.arrays().map(Array::len))
    }

    /// The same reassociation without the borrow of the IR, if the op is valid.
    pub fn owned(self) -> Reassociation {
        Reassociation::from_lengths(self.arrays().map(Array::len))
    }

    /// Checks that the groups list the dimensions of the ranked type `expanded` in order, and merge them into those of
    /// `collapsed`. A collapsed size must be dynamic exactly if one in its group is.
    pub fn verify(self, op: Op<'_>, collapsed: Type, expanded: Type) -> Verdict {
        let (few, many) = (sizes_of(collapsed), sizes_of(expanded));
        ensure!(
            op,
            few.len() <= many.len(),
            "cannot merge the dimensions of '{expanded}' into the more of '{collapsed}'"
        );
        let groups = self.len();
        ensure!(op, groups == few.len(), "has {}, but '{collapsed}' has rank {}", counted(groups, "group"), few.len());
        if few.is_empty() {
            let has_one_element = many.iter().all(|&size| size == Some(1));
            ensure!(op, has_one_element, "needs all sizes of '{expanded}' to be 1, since '{collapsed}' has rank 0");
            return Ok(());
        }
        let listed = self.arrays().flat_map(Array::iter).map(Attribute::as_i64);
        let is_in_order = listed.eq((0..many.len()).map(|dimension| i64::try_from(dimension).ok()));
        ensure!(op, is_in_order, "needs its groups to list each dimension of '{expanded}' once, in order");
        for (dimension, (group, &size)) in self.iter().zip(&few).enumerate() {
            let merged = merged_size(&many[group]);
            ensure!(
                op,
                merged == size,
                "needs dimension {dimension} of '{collapsed}' to be {}, the product of its group in '{expanded}'",
                extent::display(merged)
            );
        }
        Ok(())
    }
}

impl PropertyValue for Reassociation {
    type Owned = Self;
    type Ref<'a> = Groups<'a>;

    fn summary() -> String {
        "an array of arrays of i64".to_owned()
    }

    fn read(attribute: &Attribute) -> Option<Groups<'_>> {
        let is_dimension = |entry: &Attribute| <i64 as PropertyValue>::read(entry).is_some();
        let is_group = |group: &Attribute| group.get::<Array>().is_some_and(|group| group.iter().all(is_dimension));
        attribute.get::<Array>().filter(|groups| groups.iter().all(is_group)).map(Groups)
    }

    fn write(value: Self) -> Attribute {
        let write_group =
            |group: Range<usize>| Attribute::new(Array::from_iter(group.map(|dimension| dimension as i64)));
        Attribute::new(Array::from_iter(value.iter().map(write_group)))
    }

    fn starts(p: &Parser<'_>) -> bool {
        p.is_at("[")
    }
}
