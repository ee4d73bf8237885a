//! A part of an array that is picked by an offset, a size and a stride in each dimension.

use isogloss_ir::{Ir, Op, OpId, ShortList, Type, Value, Verdict, bail, interface};

use crate::extent::Extent;
use crate::{DimensionSize, IndexList, MixedIndex, SplitIndices, dropped_dimensions, sizes_of};

/// An op that reads or writes a slice of a ranked array.
///
/// Its check is that each list has an entry for each dimension, that no offset or size is negative, and that the slice
/// is within the array as far as the numbers tell.
#[interface(verify = verify_slicing)]
pub trait Slicing<'a> {
    /// The offsets, sizes and strides.
    fn slice(&self) -> Slice<'a>;

    /// The type of the whole array.
    fn whole_type(&self) -> Type;
}

fn verify_slicing(op: SlicingOp<'_>) -> Verdict {
    op.slice().verify(*op, op.whole_type())
}

/// A view of the three lists of an op. Element `i` of the slice is element `offset + i * stride` of the whole.
#[derive(Clone, Debug)]
pub struct Slice<'a> {
    /// Where the slice starts.
    pub offsets: IndexList<'a>,
    /// How many elements it has.
    pub sizes: IndexList<'a>,
    /// How far apart they are.
    pub strides: IndexList<'a>,
}

/// An index of a slice that is not within the whole array.
struct Overrun {
    dimension: usize,
    index: i128,
    size: i64,
}

/// The first dimension in which the numbers show that a slice starts or ends past the end of `whole`.
fn find_overrun(
    whole: &[Extent],
    offsets: impl Iterator<Item = Extent>,
    sizes: impl Iterator<Item = Extent>,
    strides: impl Iterator<Item = Extent>,
) -> Option<Overrun> {
    for (dimension, ((&limit, offset), (size, stride))) in whole.iter().zip(offsets).zip(sizes.zip(strides)).enumerate()
    {
        let (Some(limit), Some(offset)) = (limit, offset) else { continue };
        let first = i128::from(offset);
        let last = size.zip(stride).map_or(first, |(size, stride)| first + (i128::from(size) - 1) * i128::from(stride));
        let index = first.max(last);
        if index >= i128::from(limit) {
            return Some(Overrun { dimension, index, size: limit });
        }
    }
    None
}

/// Whether `size` is the result of an op that asks for the size of `dimension` of `array`.
fn is_size_of(size: MixedIndex<Value<'_>>, array: Value<'_>, dimension: i64) -> bool {
    let query = size.as_value().and_then(Value::defining_op).filter(|op| op.has_trait::<DimensionSize>());
    query.is_some_and(|query| {
        query.operand(0).id() == array.id() && MixedIndex::Value(query.operand(1)).constant() == Some(dimension)
    })
}

impl Slice<'_> {
    /// The check of [`Slicing`], for a slice of an array of the type `whole`.
    pub fn verify(&self, op: Op<'_>, whole: Type) -> Verdict {
        let limits = sizes_of(whole);
        self.offsets.verify(op, "offsets", limits.len())?;
        self.sizes.verify(op, "sizes", limits.len())?;
        self.strides.verify(op, "strides", limits.len())?;
        self.offsets.verify_not_negative(op, "offsets")?;
        self.sizes.verify_not_negative(op, "sizes")?;
        let overrun = find_overrun(&limits, self.offsets.extents(), self.sizes.extents(), self.strides.extents());
        if let Some(Overrun { dimension, index, size }) = overrun {
            bail!(op, "reaches index {index} of dimension {dimension}, whose size is {size}");
        }
        Ok(())
    }

    /// For each dimension of the slice, whether the type `part` leaves it out. It is `None` unless `part` has the sizes
    /// of the slice, without some that are 1.
    pub fn dropped_dimensions(&self, part: Type) -> Option<ShortList<bool>> {
        dropped_dimensions(&self.sizes.extents().collect::<ShortList<_>>(), &sizes_of(part))
    }

    /// Whether the slice is known to be all of the array `whole`, in its order. Each size must be the one in the type, or
    /// the result of an op that [asks for that size](DimensionSize).
    pub fn is_whole(&self, whole: Value<'_>) -> bool {
        let is_all = |list: &IndexList<'_>, wanted| list.iter().all(|index| index.constant() == Some(wanted));
        let mut sizes = self.sizes.iter().zip(sizes_of(whole.ty())).zip(0..);
        is_all(&self.offsets, 0)
            && is_all(&self.strides, 1)
            && sizes.all(|((size, stated), dimension)| {
                (stated.is_some() && size.constant() == stated) || is_size_of(size, whole, dimension)
            })
    }

    /// Whether the two have the same offsets, sizes and strides, with constant ops counted as their numbers.
    pub fn is_same_as(&self, other: &Slice<'_>) -> bool {
        let same = |a: &IndexList<'_>, b: &IndexList<'_>| {
            a.iter().map(MixedIndex::folded).eq(b.iter().map(MixedIndex::folded))
        };
        same(&self.offsets, &other.offsets) && same(&self.sizes, &other.sizes) && same(&self.strides, &other.strides)
    }

    /// The same slice, without the borrow of the IR.
    pub fn ids(&self) -> OwnedSlice {
        OwnedSlice { offsets: self.offsets.ids(), sizes: self.sizes.ids(), strides: self.strides.ids() }
    }

    /// The slice with numbers in place of the operands that are constants. It is `None` if that changes nothing, or if
    /// the numbers would show the slice to be outside `whole`: the op may never run, and must stay valid.
    pub fn fold_constants(&self, whole: Type) -> Option<OwnedSlice> {
        let folded = OwnedSlice {
            offsets: self.offsets.folded(|offset| offset >= 0),
            sizes: self.sizes.folded(|size| size >= 0),
            strides: self.strides.folded(|_| true),
        };
        (folded != self.ids() && folded.may_fit(whole)).then_some(folded)
    }
}

/// The offsets, sizes and strides of a slice, for builders and edits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnedSlice {
    /// Where the slice starts.
    pub offsets: Vec<MixedIndex>,
    /// How many elements it has.
    pub sizes: Vec<MixedIndex>,
    /// How far apart they are.
    pub strides: Vec<MixedIndex>,
}

fn extents(list: &[MixedIndex]) -> impl Iterator<Item = Extent> {
    list.iter().map(|index| index.as_static())
}

impl OwnedSlice {
    /// Whether the slice is within an array of the type `whole`, as far as the numbers tell.
    pub fn may_fit(&self, whole: Type) -> bool {
        find_overrun(&sizes_of(whole), extents(&self.offsets), extents(&self.sizes), extents(&self.strides)).is_none()
    }

    /// The offsets, the sizes and the strides, each as the two fields of an op.
    pub fn split(&self) -> [SplitIndices; 3] {
        [&self.offsets, &self.sizes, &self.strides].map(|list| SplitIndices::new(list))
    }

    /// Makes this the slice of `op`, whose properties are called `static_offsets`, `static_sizes` and `static_strides`.
    /// The offsets are its group of operands at `first_group`, and the sizes and strides are the next two.
    pub fn store(&self, ir: &mut Ir, op: OpId, first_group: usize) {
        let [offsets, sizes, strides] = self.split();
        offsets.store(ir, op, first_group, "static_offsets");
        sizes.store(ir, op, first_group + 1, "static_sizes");
        strides.store(ir, op, first_group + 2, "static_strides");
    }
}
