//! Lowering the ops that move elements.

use isogloss_ir::{Builder, Op, Type, Value, ValueId};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::build_index;
use isogloss_llvm::types::StructType;
use isogloss_passes::conversion::Converted;
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::{IndexList, MixedIndex};

use super::{build_value, intrinsic, lane, splat};
use crate::ops::{
    Broadcast, Deinterleave, Extract, Insert, Interleave, POISON_INDEX, ScalableExtract, ScalableInsert, ShapeCast,
};
use crate::passes::expand::{require_listable, require_listable_or_flat};
use crate::semantics::{Rearrangement, Window};
use crate::types::{count, is_scalable};

/// A shuffle lists each element of the whole vector. So a part that is smaller than this share of it is inserted element by
/// element, and to fill a vector takes time linear in its size.
const LEAST_SHUFFLED_SHARE: u64 = 64;

pub(super) fn broadcast_scalar(op: Broadcast<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let source = Some(op.source()).filter(|source| count(source.ty()) == 1 && !is_scalable(source.ty()))?;
    require_listable_or_flat(*op, converted)?;
    let (source, ty) = (converted.value(source), converted.ty(op.result().ty())?);
    Rewrite::replace(move |b| {
        let scalar = element_of(b, source, 0);
        splat(b, scalar, ty)
    })
}

/// The element at `position` of a lowered vector, or a scalar itself.
fn element_of(b: &mut Builder<'_>, value: ValueId, position: usize) -> ValueId {
    if !b.value(value).ty().is_shaped() {
        return value;
    }
    let position = lane(b, position);
    llvm::ExtractElement::build(b, value, position)
}

/// Where the part at a position starts in a lowered vector: a number, plus each dynamic index times its stride.
struct Start {
    constant: i64,
    terms: Vec<(ValueId, i64)>,
    index: Type,
}

impl Start {
    fn of(vector: Type, position: &IndexList<'_>, converted: &Converted<'_>) -> Option<Self> {
        let mut start = Self { constant: 0, terms: Vec::new(), index: converted.ty(Type::index())? };
        for (index, axis) in position.iter().zip(&Window::whole(vector).axes) {
            match index {
                MixedIndex::Constant(number) => start.constant += number * axis.stride as i64,
                MixedIndex::Value(value) => start.terms.push((converted.value(value), axis.stride as i64)),
            }
        }
        Some(start)
    }

    /// Builds the position of each of the `count` elements of the part.
    fn positions(&self, b: &mut Builder<'_>, count: u64) -> Vec<ValueId> {
        let mut dynamic = None;
        for &(mut term, stride) in &self.terms {
            if stride != 1 {
                let stride = build_index(b, self.index, stride);
                term = llvm::Mul::build(b, term, stride);
            }
            dynamic = Some(dynamic.map_or(term, |sum| llvm::Add::build(b, sum, term)));
        }
        let position = |number: i64| match dynamic {
            Some(dynamic) if self.constant + number == 0 => dynamic,
            _ => {
                let constant = build_index(b, self.index, self.constant + number);
                dynamic.map_or(constant, |dynamic| llvm::Add::build(b, dynamic, constant))
            }
        };
        (0..count as i64).map(position).collect()
    }
}

fn replace_by_poison(result: Value<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let ty = converted.ty(result.ty())?;
    Rewrite::replace(move |b| llvm::Poison::build(b, ty))
}

fn is_poison(position: &IndexList<'_>) -> bool {
    position.extents().any(|index| index == Some(POISON_INDEX))
}

/// The vector of the lowered type `ty` with these elements.
fn vector_from(b: &mut Builder<'_>, ty: Type, elements: Vec<ValueId>) -> ValueId {
    let mut vector = llvm::Poison::build(b, ty);
    for (position, element) in elements.into_iter().enumerate() {
        let position = lane(b, position);
        vector = llvm::InsertElement::build(b, vector, element, position);
    }
    vector
}

/// An extract of a scalar, or at a dynamic position.
pub(super) fn extract_by_elements(op: Extract<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    if is_poison(&op.position()) {
        return replace_by_poison(op.result(), converted);
    }
    let part = op.result().ty();
    if part.is_shaped() && op.dynamic_position().is_empty() {
        return None;
    }
    require_listable_or_flat(*op, converted)?;
    require_listable(part, converted)?;
    let start = Start::of(op.source().ty(), &op.position(), converted)?;
    let (source, ty) = (converted.value(op.source()), converted.ty(part)?);
    Rewrite::replace(move |b| {
        let positions = start.positions(b, count(ty));
        let elements: Vec<_> = positions.into_iter().map(|at| llvm::ExtractElement::build(b, source, at)).collect();
        if ty.is_shaped() { vector_from(b, ty, elements) } else { elements[0] }
    })
}

/// An insert of a scalar, or at a dynamic position.
pub(super) fn insert_by_elements(op: Insert<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    if !op.is_meaningful() {
        return converted.refuse("its value or its position does not fit its vector");
    }
    if is_poison(&op.position()) {
        return replace_by_poison(op.result(), converted);
    }
    let part = op.value().ty();
    if part == op.dest().ty() {
        return Rewrite::replace_by([converted.value(op.value())]);
    }
    if part.is_shaped() && op.dynamic_position().is_empty() {
        return None;
    }
    require_listable_or_flat(*op, converted)?;
    let start = Start::of(op.dest().ty(), &op.position(), converted)?;
    let (value, dest) = (converted.value(op.value()), converted.value(op.dest()));
    Rewrite::replace(move |b| {
        let positions = start.positions(b, count(part));
        insert_each(b, value, dest, positions)
    })
}

/// `dest` with the elements of `value` at `positions`.
fn insert_each(b: &mut Builder<'_>, value: ValueId, mut dest: ValueId, positions: Vec<ValueId>) -> ValueId {
    for (number, position) in positions.into_iter().enumerate() {
        let element = element_of(b, value, number);
        dest = llvm::InsertElement::build(b, dest, element, position);
    }
    dest
}

pub(super) fn scalable_extract(op: ScalableExtract<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut call = intrinsic("vector.extract", &[converted.value(op.source())], Some(converted.ty(op.result().ty())?));
    call.set_property("pos", op.pos());
    Rewrite::replace(move |b| build_value(b, call))
}

pub(super) fn scalable_insert(op: ScalableInsert<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let operands = [converted.value(op.dest()), converted.value(op.value())];
    let mut call = intrinsic("vector.insert", &operands, Some(converted.ty(op.result().ty())?));
    call.set_property("pos", op.pos());
    Rewrite::replace(move |b| build_value(b, call))
}

/// No mask of a shuffle can list the elements of a scalable vector, so this takes an intrinsic.
pub(super) fn scalable_interleave(op: Interleave<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let ty = converted.ty(Some(op.result().ty()).filter(|&ty| is_scalable(ty))?)?;
    let call = intrinsic("vector.interleave2", &converted.values(op.operands()), Some(ty));
    Rewrite::replace(move |b| build_value(b, call))
}

pub(super) fn scalable_deinterleave(op: Deinterleave<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let half = converted.ty(Some(op.res1().ty()).filter(|&ty| is_scalable(ty))?)?;
    let pair = Type::new(StructType::new([half, half]));
    let call = intrinsic("vector.deinterleave2", &[converted.value(op.source())], Some(pair));
    Rewrite::replace(move |b| {
        let halves = build_value(b, call);
        vec![llvm::ExtractValue::build(b, halves, vec![0]), llvm::ExtractValue::build(b, halves, vec![1])]
    })
}

/// How one lowered result is made.
enum Recipe {
    Element {
        source: ValueId,
        position: usize,
    },
    Scalars(Vec<ValueId>),
    /// The elements of `value` replace those of `dest` at `positions`.
    Insertion {
        value: ValueId,
        dest: ValueId,
        positions: Vec<usize>,
    },
    /// For each element, the number of a source and a position in it. `None` is poison.
    Shuffle {
        sources: Vec<ValueId>,
        picks: Vec<Option<(usize, usize)>>,
    },
}

impl Recipe {
    fn of(op: Op<'_>, result: Value<'_>, converted: &Converted<'_>) -> Option<Self> {
        let rearrangement = Rearrangement::of(result, &|_| None)?;
        Some(match rearrangement {
            Rearrangement::Scalars(scalars) => Self::Scalars(converted.values(scalars)),
            Rearrangement::View { source, window } if !result.ty().is_shaped() => {
                Self::Element { source: converted.value(source), position: window.offset }
            }
            Rearrangement::Replacement { value, dest, window }
                if count(value.ty()) * LEAST_SHUFFLED_SHARE < count(dest.ty()) =>
            {
                let positions = window.positions().collect();
                Self::Insertion { value: converted.value(value), dest: converted.value(dest), positions }
            }
            _ => {
                let pick = |position| {
                    let element = rearrangement.element(position)?;
                    Some((usize::from(element.value != op.operand(0)), element.position))
                };
                let picks = (0..count(result.ty()) as usize).map(pick).collect();
                Self::Shuffle { sources: converted.values(op.operands().take(2)), picks }
            }
        })
    }

    fn build(self, b: &mut Builder<'_>, ty: Type) -> ValueId {
        match self {
            Self::Element { source, position } => element_of(b, source, position),
            Self::Scalars(scalars) => vector_from(b, ty, scalars),
            Self::Insertion { value, dest, positions } => {
                let positions = positions.into_iter().map(|position| lane(b, position)).collect();
                insert_each(b, value, dest, positions)
            }
            Self::Shuffle { sources, picks } => {
                // LLVM shuffles only vectors of one length.
                let length = sources.iter().map(|&source| count(b.value(source).ty())).max().unwrap_or(0) as usize;
                let sources: Vec<ValueId> = sources.into_iter().map(|source| lengthen(b, source, length)).collect();
                let number =
                    |pick: Option<(usize, usize)>| pick.map_or(-1, |(source, at)| (source * length + at) as i32);
                let mask: Vec<i32> = picks.into_iter().map(number).collect();
                llvm::ShuffleVector::build(b, sources[0], sources[sources.len() - 1], mask)
            }
        }
    }
}

/// `vector` with poison after its elements, up to `length`.
fn lengthen(b: &mut Builder<'_>, vector: ValueId, length: usize) -> ValueId {
    let own = count(b.value(vector).ty()) as i32;
    if own as usize == length {
        return vector;
    }
    let mask: Vec<i32> = (0..length as i32).map(|position| if position < own { position } else { -1 }).collect();
    llvm::ShuffleVector::build(b, vector, vector, mask)
}

/// Any op that moves elements between places that are known.
pub(super) fn shuffle(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let types = converted.types(op.result_types())?;
    // With one operand that has as many elements, only a transpose can put them in another order.
    let keeps_order = op.is::<ShapeCast>() || op.is::<Broadcast>() || op.is::<Extract>();
    let is_direct = keeps_order && op.operands().len() == 1;
    if is_direct && converted.ty(op.operand(0).ty()) == Some(types[0]) {
        return Rewrite::replace_by([converted.value(op.operand(0))]);
    }
    op.operand_types().chain(op.result_types()).try_for_each(|ty| require_listable(ty, converted))?;
    let recipes = op.results().map(|result| Recipe::of(op, result, converted)).collect::<Option<Vec<_>>>()?;
    Rewrite::replace(move |b| {
        recipes.into_iter().zip(types).map(|(recipe, ty)| recipe.build(b, ty)).collect::<Vec<_>>()
    })
}
