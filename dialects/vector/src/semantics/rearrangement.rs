//! The ops that only move elements: each element of a result is an element of an operand, or poison.

use isogloss_ir::{Definition, Op, ShortList, Type, Value, Values};
use isogloss_passes::interpreter::ELEMENT_LIMIT;
use isogloss_shaped::{IndexList, MixedIndex};

use super::Window;
use super::window::Axis;
use crate::ops::*;
use crate::types::{count, rank, sizes};

/// Calls the macro `$apply` with the views of all ops that are rearrangements.
macro_rules! rearranging_ops {
    ($apply:ident) => {
        $apply! {
            Broadcast Deinterleave Extract ExtractStridedSlice FromElements Insert InsertStridedSlice Interleave
            ScalableExtract ScalableInsert ShapeCast Shuffle ToElements Transpose
        }
    };
}
pub(crate) use rearranging_ops;

/// One element of a value. A scalar is its own element 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Element<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) position: usize,
}

/// Where the elements of one result come from.
#[derive(Clone, Debug)]
pub(crate) enum Rearrangement<'a> {
    /// All are poison.
    Poison,
    /// They are those in a window onto `source`.
    View { source: Value<'a>, window: Window },
    /// They are those of `dest`, except that `value` fills a window.
    Replacement { value: Value<'a>, dest: Value<'a>, window: Window },
    /// The mask picks rows of `row_length` elements from two vectors.
    Shuffle { first: Value<'a>, second: Value<'a>, mask: Vec<i64>, row_length: usize },
    /// They come from two vectors in turn.
    Alternation([Value<'a>; 2]),
    /// Each is an operand.
    Scalars(Values<'a>),
}

/// Gives the number that an operand of the type `index` holds, if that is known.
pub(crate) type IndexOf<'i, 'a> = &'i dyn Fn(Value<'a>) -> Option<i64>;

impl<'a> Rearrangement<'a> {
    /// How `result` is made. It is `None` if its op does more than to move elements, if an index is not known, or if a vector
    /// has too many elements.
    pub(crate) fn of(result: Value<'a>, index_of: IndexOf<'_, 'a>) -> Option<Self> {
        let Definition::Result(op, number) = result.definition() else { return None };
        // No op has a vector after its second operand.
        let is_too_large = |value: Value<'_>| count(value.ty()) > ELEMENT_LIMIT as u64;
        if op.name().dialect() != "vector" || op.operands().take(2).chain([result]).any(is_too_large) {
            return None;
        }
        if let Some(op) = op.cast::<Extract>() {
            let source = op.source();
            let part = part_at(source.ty(), &op.position(), index_of)?;
            Some(part.map_or(Self::Poison, |window| Self::View { source, window }))
        } else if let Some(op) = op.cast::<Insert>().filter(|op| op.is_meaningful()) {
            let part = part_at(op.dest().ty(), &op.position(), index_of)?;
            Some(part.map_or(Self::Poison, |window| Self::Replacement { value: op.value(), dest: op.dest(), window }))
        } else if let Some(op) = op.cast::<InsertStridedSlice>() {
            let (value, dest) = (op.value(), op.dest());
            let mut lengths: ShortList<i64> = std::iter::repeat_n(1, rank(dest.ty()) - rank(value.ty())).collect();
            lengths.extend(sizes(value.ty()));
            Some(Self::Replacement { value, dest, window: Window::whole(dest.ty()).slice(&op.offsets(), &lengths) })
        } else if let Some(op) = op.cast::<ScalableInsert>() {
            let part = run_at(op.dest().ty(), op.pos(), op.value().ty());
            Some(part.map_or(Self::Poison, |window| Self::Replacement { value: op.value(), dest: op.dest(), window }))
        } else if let Some(op) = op.cast::<ScalableExtract>() {
            let part = run_at(op.source().ty(), op.pos(), result.ty());
            Some(part.map_or(Self::Poison, |window| Self::View { source: op.source(), window }))
        } else if let Some(op) = op.cast::<Shuffle>() {
            let mask: Vec<i64> = op.mask().integers().collect();
            let row_length = count(result.ty()) as usize / mask.len();
            Some(Self::Shuffle { first: op.first(), second: op.second(), mask, row_length })
        } else if let Some(op) = op.cast::<Interleave>() {
            Some(Self::Alternation([op.lhs(), op.rhs()]))
        } else if let Some(op) = op.cast::<FromElements>() {
            Some(Self::Scalars(op.elements()))
        } else {
            let window = window_onto_operand(op, number)?;
            Some(Self::View { source: op.operand(0), window })
        }
    }

    /// Where the element at `position` of the result comes from. It is `None` for poison.
    pub(crate) fn element(&self, position: usize) -> Option<Element<'a>> {
        Some(match *self {
            Self::Poison => return None,
            Self::View { source, ref window } => Element { value: source, position: window.position(position) },
            Self::Replacement { value, dest, ref window } => match window.number_at(position) {
                Some(position) => Element { value, position },
                None => Element { value: dest, position },
            },
            Self::Shuffle { first, second, ref mask, row_length } => {
                let row = usize::try_from(mask[position / row_length]).ok()?;
                let position = row * row_length + position % row_length;
                match position.checked_sub(count(first.ty()) as usize) {
                    Some(position) => Element { value: second, position },
                    None => Element { value: first, position },
                }
            }
            Self::Alternation(values) => Element { value: values[position % 2], position: position / 2 },
            Self::Scalars(ref values) => Element { value: values.get(position)?, position: 0 },
        })
    }
}

/// The window for result `number` of an op that shows a fixed part of its one operand.
fn window_onto_operand(op: Op<'_>, number: usize) -> Option<Window> {
    let (source, result) = (op.operands().next()?.ty(), op.result(number).ty());
    if op.is::<ShapeCast>() {
        Some(Window::whole(source))
    } else if op.is::<Broadcast>() {
        let along: ShortList<usize> = (rank(result) - rank(source)..rank(result)).collect();
        Some(Window::spread(source, &sizes(result), &along))
    } else if op.is::<ToElements>() {
        Some(Window { offset: number, ..Window::default() })
    } else if op.is::<Deinterleave>() {
        Some(Window { axes: [Axis { size: count(result) as usize, stride: 2 }].into_iter().collect(), offset: number })
    } else if let Some(op) = op.cast::<Transpose>() {
        Some(Window::whole(source).select(op.permutation().integers().map(|dimension| dimension as usize)))
    } else {
        let op = op.cast::<ExtractStridedSlice>()?;
        Some(Window::whole(source).slice(&op.offsets(), &op.sizes()))
    }
}

/// The part of a `vector` at `position`, if the indices are known. The inner option is `None` if one is out of bounds.
fn part_at<'a>(vector: Type, position: &IndexList<'a>, index_of: IndexOf<'_, 'a>) -> Option<Option<Window>> {
    let mut indices = ShortList::default();
    for (index, &size) in position.iter().zip(&sizes(vector)) {
        let index = match index {
            MixedIndex::Constant(number) => number,
            MixedIndex::Value(value) => index_of(value)?,
        };
        if !(0..size).contains(&index) {
            return Some(None);
        }
        indices.push(index);
    }
    let ones: ShortList<i64> = indices.iter().map(|_| 1).collect();
    Some(Some(Window::whole(vector).slice(&indices, &ones)))
}

/// The elements of `whole` that a `part` covers from `start` on, unless it does not fit there.
fn run_at(whole: Type, start: i64, part: Type) -> Option<Window> {
    let length = sizes(part)[0];
    (0..=sizes(whole)[0] - length).contains(&start).then(|| Window::whole(whole).slice(&[start], &[length]))
}
