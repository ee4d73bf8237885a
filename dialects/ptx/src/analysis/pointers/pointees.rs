//! The places that a value can point to, and the bytes that an access through it reaches.

use std::ops::Range;

use isogloss_ir::{Op, Value};

use super::frames::summands;
use super::{InstanceId, PART_LIMIT, Pointers, VariableId};
use crate::analysis::access::Access;
use crate::analysis::numbers::{Bounds, gcd};
use crate::ops::Instruction;

/// Offsets in one object, counted from the start of its variable: those from `min` to `max` that are a multiple of
/// `stride` away from `anchor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) object: usize,
    min: i64,
    max: i64,
    anchor: i64,
    /// 0 for a single offset.
    stride: i64,
}

/// Where a value can point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::analysis) struct Pointees {
    /// At most one for each object, in order.
    pub(super) places: Vec<Place>,
    /// Whether it can also be anything else: an address of other memory, or no address at all.
    pub(in crate::analysis) elsewhere: bool,
}

/// Bytes of a variable that an access can reach.
#[derive(Clone, Debug)]
pub(in crate::analysis) struct Part {
    pub(in crate::analysis) variable: VariableId,
    pub(in crate::analysis) bytes: Range<i64>,
    /// Whether it stands for more than [`PART_LIMIT`] elements and the gaps between them.
    pub(in crate::analysis) is_estimate: bool,
}

fn saturated(number: i128) -> i64 {
    number.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

impl Place {
    pub(super) fn exact(object: usize, offset: i64) -> Self {
        Self { object, min: offset, max: offset, anchor: offset, stride: 0 }
    }

    pub(super) fn offset(self) -> Option<i64> {
        (self.stride == 0).then_some(self.anchor)
    }

    fn moved(self, by: Option<Bounds>) -> Self {
        let Some(by) = by else { return Self { min: i64::MIN, max: i64::MAX, stride: 1, ..self } };
        let (min, max) = (saturated(i128::from(self.min) + by.min), saturated(i128::from(self.max) + by.max));
        match by.constant().map(|constant| self.anchor.checked_add(constant)) {
            Some(Some(anchor)) => Self { min, max, anchor, ..self },
            Some(None) => self.moved(None),
            None => Self { min, max, stride: gcd(self.stride, by.factor).max(1), ..self },
        }
    }

    /// With `widens`, a bound that moves goes all the way, so that a loop needs only a few passes.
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
        let [anchor, stride] = [self.anchor, self.stride.max(1)].map(i128::from);
        let [low, high] = [self.min.max(bounds.start), self.max.min(bounds.end.saturating_sub(1))].map(i128::from);
        let (first, last) = (low + (anchor - low).rem_euclid(stride), high - (high - anchor).rem_euclid(stride));
        (first <= last).then_some((first as i64, last as i64))
    }
}

impl Pointees {
    pub(super) const ELSEWHERE: Self = Self { places: Vec::new(), elsewhere: true };

    pub(super) fn at(place: Place) -> Self {
        Self { places: vec![place], elsewhere: false }
    }

    pub(super) fn is_private(&self) -> bool {
        !self.places.is_empty()
    }

    /// Whether it is always the same place.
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

impl<'a> Pointers<'_, 'a> {
    /// What the element at `position` of `access` can reach, if the access starts at `target`.
    pub(in crate::analysis) fn parts(&self, target: &Pointees, access: &Access<'a>, position: usize) -> Vec<Part> {
        let size = access.element_size;
        let mut parts = Vec::new();
        for place in &target.places {
            let place = place.moved(Some(Bounds::exactly(i128::from(size) * position as i128)));
            let object = &self.objects[place.object];
            let part = |bytes, is_estimate| Part { variable: object.variable, bytes, is_estimate };
            let ends =
                place.offset().map(|offset| (offset, offset)).or_else(|| place.ends_within(object.bytes.clone()));
            match ends {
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

    /// If `op` is the load or the store of a [copy](super::Instance::copies) between two private objects, what it reaches
    /// for each value of the index. The lists of the two match, element by element.
    pub(in crate::analysis) fn copied_parts(&self, instance: InstanceId, op: Op<'a>) -> Option<Vec<Part>> {
        let instance = &self.instances[instance];
        let other = op.ir().op(*instance.copies.get(&op.id())?);
        let side = |op: Op<'a>| -> Option<(Access<'a>, Place, Value<'a>)> {
            let access = Access::of(op.cast::<Instruction>()?).filter(|it| super::may_be_private(it.space))?;
            let [base, index] = summands(&access)?;
            let base = instance.values.get(&base.id()).filter(|it| it.is_exact() && !instance.is_private(index))?;
            let start = base.places[0].moved(Some(Bounds::exactly(access.offset?.into())));
            Some((access, start, index))
        };
        let (access, start, index) = side(op)?;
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
            Part { variable, bytes: start..start.saturating_add(access.element_size), is_estimate: false }
        };
        Some((0..count).map(element).collect())
    }
}
