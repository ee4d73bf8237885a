//! The abstract domain of the points-to analysis, and the bytes that an access through a pointer reaches.
//!
//! For each object that a value may point into, its offsets are kept as a strided interval, as in value-set analysis
//! (Balakrishnan and Reps, "Analyzing Memory Accesses in x86 Executables", 2004). The stride keeps `array[i].x` apart
//! from `array[i].y`.

use std::ops::Range;

use isogloss_ir::{Op, Value};

use super::frames::summands;
use super::{InstanceId, ObjectId, PART_LIMIT, Pointers, VariableId};
use crate::analysis::access::Access;
use crate::analysis::integers::{Bounds, gcd};
use crate::ops::Instruction;

/// A strided interval of offsets in one object: those from `min` to `max` that differ from `anchor` by a multiple of
/// `stride`. Offsets count from the start of the object's variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StridedInterval {
    pub(super) object: ObjectId,
    min: i64,
    max: i64,
    anchor: i64,
    /// 0 for a single offset.
    stride: i64,
}

/// Where a value can point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::analysis) struct PointsTo {
    /// At most one for each object, sorted by object.
    pub(super) places: Vec<StridedInterval>,
    /// Whether it can also be anything else: an address of other memory, or no address at all.
    pub(in crate::analysis) elsewhere: bool,
}

/// Bytes of a variable that an access can reach.
#[derive(Clone, Debug)]
pub(in crate::analysis) struct ByteRange {
    pub(in crate::analysis) variable: VariableId,
    pub(in crate::analysis) bytes: Range<i64>,
    /// Whether it covers more than [`PART_LIMIT`] elements, and so includes the gaps between them.
    pub(in crate::analysis) is_estimate: bool,
}

fn saturated(number: i128) -> i64 {
    number.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

impl StridedInterval {
    pub(super) fn exact(object: ObjectId, offset: i64) -> Self {
        Self { object, min: offset, max: offset, anchor: offset, stride: 0 }
    }

    /// The offset, if there is only one.
    pub(super) fn offset(self) -> Option<i64> {
        (self.stride == 0).then_some(self.anchor)
    }

    /// The offsets after adding a number within `by`, or any number if that is `None`.
    fn moved(self, by: Option<Bounds>) -> Self {
        let anywhere = Self { min: i64::MIN, max: i64::MAX, stride: 1, ..self };
        let Some(by) = by else { return anywhere };
        let min = saturated(i128::from(self.min) + by.min);
        let max = saturated(i128::from(self.max) + by.max);
        let Some(constant) = by.constant() else {
            return Self { min, max, stride: gcd(self.stride, by.factor).max(1), ..self };
        };
        match self.anchor.checked_add(constant) {
            Some(anchor) => Self { min, max, anchor, ..self },
            None => anywhere,
        }
    }

    /// The smallest interval that holds both. With `widens`, a bound that grows goes to infinity, so that loops
    /// converge.
    fn joined(self, other: Self, widens: bool) -> Self {
        let distance = self.anchor.checked_sub(other.anchor).unwrap_or(1);
        Self {
            min: if widens && other.min < self.min { i64::MIN } else { self.min.min(other.min) },
            max: if widens && other.max > self.max { i64::MAX } else { self.max.max(other.max) },
            stride: gcd(gcd(self.stride, other.stride), distance),
            ..self
        }
    }

    /// The first and the last of its offsets in `bounds`.
    fn ends_within(self, bounds: Range<i64>) -> Option<(i64, i64)> {
        let anchor = i128::from(self.anchor);
        let stride = i128::from(self.stride.max(1));
        let low = i128::from(self.min.max(bounds.start));
        let high = i128::from(self.max.min(bounds.end.saturating_sub(1)));
        // Round both ends inwards to the stride.
        let first = low + (anchor - low).rem_euclid(stride);
        let last = high - (high - anchor).rem_euclid(stride);
        (first <= last).then_some((first as i64, last as i64))
    }
}

impl PointsTo {
    pub(super) const ELSEWHERE: Self = Self { places: Vec::new(), elsewhere: true };

    pub(super) fn at(place: StridedInterval) -> Self {
        Self { places: vec![place], elsewhere: false }
    }

    /// Whether it may point into private memory.
    pub(super) fn is_private(&self) -> bool {
        !self.places.is_empty()
    }

    /// Whether it points to exactly one offset of one private object.
    pub(in crate::analysis) fn is_exact(&self) -> bool {
        matches!(self.places[..], [place] if place.stride == 0) && !self.elsewhere
    }

    /// Where it points once a number is added; `None` stands for any number.
    pub(in crate::analysis) fn moved(&self, by: Option<Bounds>) -> Self {
        Self { places: self.places.iter().map(|place| place.moved(by)).collect(), elsewhere: self.elsewhere }
    }

    /// Where it points if it is less than `end`.
    pub(super) fn before(&self, end: &Self) -> Self {
        let mut limited = self.clone();
        for place in limited.places.iter_mut().filter(|place| place.stride != 0 && !end.elsewhere) {
            if let Some(end) = end.places.iter().find(|end| end.object == place.object) {
                place.max = place.max.min(end.max.saturating_sub(1)).max(place.min);
            }
        }
        limited
    }

    /// Adds `other`, and returns whether that changed anything.
    pub(super) fn join(&mut self, other: &Self, widens: bool) -> bool {
        let mut has_changed = other.elsewhere && !self.elsewhere;
        self.elsewhere |= other.elsewhere;
        for &place in &other.places {
            match self.places.binary_search_by_key(&place.object, |known| known.object) {
                Ok(position) => {
                    let joined = self.places[position].joined(place, widens);
                    has_changed |= joined != self.places[position];
                    self.places[position] = joined;
                }
                Err(position) => {
                    self.places.insert(position, place);
                    has_changed = true;
                }
            }
        }
        has_changed
    }
}

/// One side of a copy loop: an access to `start + index`.
struct CopySide<'a> {
    access: Access<'a>,
    start: StridedInterval,
    index: Value<'a>,
}

impl<'a> Pointers<'_, 'a> {
    /// The bytes that the element at `position` of `access` may reach, if the address of the access is `target`.
    pub(in crate::analysis) fn parts(&self, target: &PointsTo, access: &Access<'a>, position: usize) -> Vec<ByteRange> {
        let size = access.element_size;
        let mut parts = Vec::new();
        for place in &target.places {
            let place = place.moved(Some(Bounds::exactly(i128::from(size) * position as i128)));
            let object = &self.objects[place.object];
            let part = |bytes, is_estimate| ByteRange { variable: object.variable, bytes, is_estimate };
            let ends = match place.offset() {
                Some(offset) => Some((offset, offset)),
                None => place.ends_within(object.bytes.clone()),
            };
            match ends {
                // No offset lies in the object, so the interval tells nothing. Assume any of its bytes.
                None => parts.push(part(object.bytes.clone(), false)),
                Some((first, last)) if first == last => parts.push(part(first..first.saturating_add(size), false)),
                // The elements leave gaps, as a field in an array of structs does.
                Some((first, last)) if place.stride > size && (last - first) / place.stride < PART_LIMIT as i64 => {
                    let starts = (first..=last).step_by(place.stride as usize);
                    parts.extend(starts.map(|start| part(start..start.saturating_add(size), false)));
                }
                Some((first, last)) => {
                    parts.push(part(first..last.saturating_add(size).min(object.bytes.end), place.stride > size));
                }
            }
        }
        parts
    }

    /// If `op` is the load or the store of a [copy loop](super::frames::copies) between two private objects, the bytes
    /// that it reaches for each value of the index. The two ops get lists that match element by element.
    pub(in crate::analysis) fn copied_parts(&self, instance: InstanceId, op: Op<'a>) -> Option<Vec<ByteRange>> {
        let instance = &self.instances[instance];
        let other = op.ir().op(*instance.copies.get(&op.id())?);
        let side = |op: Op<'a>| -> Option<CopySide<'a>> {
            let access = Access::of(op.cast::<Instruction>()?).filter(|access| super::may_be_private(access.space))?;
            let [base, index] = summands(&access)?;
            let base = instance.values.get(&base.id()).filter(|base| base.is_exact() && !instance.is_private(index))?;
            let start = base.places[0].moved(Some(Bounds::exactly(access.offset?.into())));
            Some(CopySide { access, start, index })
        };
        let CopySide { access, start, index } = side(op)?;
        // Both sides must have this form, or the two lists would not match.
        side(other)?;
        let index = instance.bounds_in(index, access.block);
        let stride = index.factor.max(1);
        let count = (index.max - index.min) / i128::from(stride) + 1;
        if count > PART_LIMIT as i128 || index.min % i128::from(stride) != 0 {
            return None;
        }
        let variable = self.objects[start.object].variable;
        let first = i128::from(start.offset()?) + index.min;
        let element = |number: i128| {
            let start = saturated(first + number * i128::from(stride));
            ByteRange { variable, bytes: start..start.saturating_add(access.element_size), is_estimate: false }
        };
        Some((0..count).map(element).collect())
    }
}
