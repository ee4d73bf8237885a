//! Following the elements of a value back through the ops that only moved them.
//!
//! All elements take one step back at a time. After each step the caller can look for a simple picture, such as all elements
//! of one older vector in their order. In this way one rule covers every chain of extracts, inserts, shuffles and casts. The
//! work for one value is bounded, so a pass stays linear however long the chains are.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::{Attribute, Op, Value};
use isogloss_passes::rewrite::Known;
use isogloss_ub::attributes::Poison;

use super::constants::{LISTED_LIMIT, constant_with, uniform_value};
use crate::ops::{Broadcast, Extract, ExtractStridedSlice, ShapeCast, ToElements, Transpose};
use crate::semantics::{Element, Rearrangement};
use crate::types::{count, is_scalable};

/// How many steps all elements of a value may take together.
const STEP_BUDGET: usize = 1024;
/// How many steps one element may take.
const DEPTH_LIMIT: usize = 32;

/// Where the elements of a value come from.
pub(super) struct Origins<'a, 'k> {
    subject: Value<'a>,
    /// `None` is poison.
    elements: Vec<Option<Element<'a>>>,
    known: Known<'k>,
    steps_left: usize,
}

/// How `value` is made, if that is the same for any `vscale`.
fn fixed_rearrangement<'a>(value: Value<'a>, known: Known<'_>) -> Option<Rearrangement<'a>> {
    let op = value.defining_op()?;
    let is_unfit = |value: Value<'_>| is_scalable(value.ty()) || count(value.ty()) > LISTED_LIMIT;
    if op.operands().take(2).chain([value]).any(is_unfit) {
        return None;
    }
    Rearrangement::of(value, &|index| known.constant(index)?.as_i64())
}

impl<'a, 'k> Origins<'a, 'k> {
    /// The origins of `subject` among the operands of its own op.
    pub(super) fn of(subject: Value<'a>, known: Known<'k>) -> Option<Self> {
        let rearrangement = fixed_rearrangement(subject, known)?;
        let count = count(subject.ty()) as usize;
        let elements = (0..count).map(|position| rearrangement.element(position)).collect();
        Some(Self { subject, elements, known, steps_left: (STEP_BUDGET / count).min(DEPTH_LIMIT) })
    }

    /// Moves each origin back through one op, where it can. Returns whether any moved.
    pub(super) fn step_back(&mut self) -> bool {
        if self.steps_left == 0 {
            return false;
        }
        self.steps_left -= 1;
        let mut has_moved = false;
        // Neighbours mostly come from one value.
        let mut recent: Option<(Value<'a>, Option<Rearrangement<'a>>)> = None;
        for slot in &mut self.elements {
            let Some(Element { value, position }) = *slot else { continue };
            recent.take_if(|(known, _)| *known != value);
            let (_, rearrangement) = recent.get_or_insert_with(|| match self.known.constant(value) {
                Some(constant) => (value, constant.is::<Poison>().then_some(Rearrangement::Poison)),
                None => (value, fixed_rearrangement(value, self.known)),
            });
            if let Some(rearrangement) = rearrangement {
                *slot = rearrangement.element(position);
                has_moved = true;
            }
        }
        has_moved
    }

    /// Whether it has taken all the steps that it may, so that the chain may go on.
    pub(super) fn is_cut_short(&self) -> bool {
        self.steps_left == 0
    }

    fn defined(&self) -> impl Iterator<Item = (usize, Element<'a>)> {
        self.elements.iter().enumerate().filter_map(|(position, element)| Some((position, (*element)?)))
    }

    pub(super) fn is_poison(&self) -> bool {
        self.defined().next().is_none()
    }

    /// The one element that all are, apart from poison.
    pub(super) fn only_element(&self) -> Option<Element<'a>> {
        let (_, first) = self.defined().next()?;
        (first.value != self.subject && self.defined().all(|(_, element)| element == first)).then_some(first)
    }

    /// The value that has the same elements in the same order, apart from poison. Its shape may differ.
    pub(super) fn same_elements(&self) -> Option<Value<'a>> {
        let (_, Element { value, .. }) = self.defined().next()?;
        let is_in_order = self.defined().all(|(position, element)| element == Element { value, position });
        // In a graph region, a value may be made from itself.
        (is_in_order && count(value.ty()) == self.elements.len() as u64 && value != self.subject).then_some(value)
    }

    /// The scalar for each element, if all come from scalars.
    pub(super) fn scalars(&self) -> Option<Vec<Value<'a>>> {
        self.elements.iter().map(|element| Some((*element)?.value).filter(|value| !value.ty().is_shaped())).collect()
    }

    /// The constant that the value is, if all elements come from constants.
    pub(super) fn constant(&self) -> Option<Attribute> {
        let scalar = |element: Element<'_>| {
            let constant = self.known.constant(element.value)?;
            uniform_value(&constant).or_else(|| constant.get::<DenseElements>()?.scalar(element.position))
        };
        // Poison may become any value.
        let (_, filler) = self.defined().next()?;
        let scalars = self.elements.iter().map(|element| scalar(element.unwrap_or(filler))).collect::<Option<_>>()?;
        constant_with(self.subject.ty(), scalars)
    }
}

/// The operand that all elements of the results of `op` come from, whatever its indices and its sizes are.
pub(super) fn only_source(op: Op<'_>) -> Option<Value<'_>> {
    let has_one = op.is::<Broadcast>()
        || op.is::<Extract>()
        || op.is::<ExtractStridedSlice>()
        || op.is::<ShapeCast>()
        || op.is::<ToElements>()
        || op.is::<Transpose>();
    has_one.then(|| op.operand(0))
}

/// The scalar that `vector` has in every element, if it is a broadcast of one.
pub(super) fn broadcast_scalar(vector: Value<'_>) -> Option<Value<'_>> {
    Some(vector.defined_by::<Broadcast>()?.source()).filter(|source| !source.ty().is_shaped())
}
