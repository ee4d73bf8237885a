//! Dividing a slot into ranges of bytes that can each be one value.
//!
//! Loads and stores that overlap form a *cluster*. A cluster of one range and type is a value of that type. Any other
//! is one integer, of which the narrower accesses take some bits; or several, where only integers need to be cut for
//! that. The *gaps* between clusters matter only where one copy or fill writes them and another copy reads them. Short
//! ones become values too, cut as the type of the slot suggests.

use std::ops::Range;

use isogloss_ir::Type;
use rustc_hash::FxHashSet;

use super::uses::{Role, SlotUses};
use crate::memory::{ByteRules, Environment, Representation};

/// The most bytes that one integer holds for accesses of different ranges.
const WIDEST_INTEGER: u64 = 16;
/// A longer gap stays in memory, where it is copied faster than value by value.
const LONGEST_GAP: u64 = 64;
/// The most bytes of a gap that become one integer.
const WORD: u64 = 8;
/// The most segments that one copy or fill may be replaced by.
const MOST_SEGMENTS: usize = 256;

/// What is known of the bytes of a slot.
pub(super) struct Layout<'r> {
    pub(super) content: Type,
    pub(super) size: u64,
    pub(super) bytes: Option<&'r dyn ByteRules>,
}

/// Some bytes of a slot.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    pub(super) range: Range<u64>,
    /// The type of the value that they become; `None` if they stay in memory.
    pub(super) ty: Option<Type>,
}

impl Segment {
    pub(super) fn is_value(&self) -> bool {
        self.ty.is_some()
    }

    fn integer(range: Range<u64>) -> Self {
        Self { ty: Some(integer_of(&range)), range }
    }
}

pub(super) fn length(range: &Range<u64>) -> u64 {
    range.end - range.start
}

/// The integer type that is as long as `range`.
pub(super) fn integer_of(range: &Range<u64>) -> Type {
    Type::integer(8 * length(range) as u32)
}

pub(super) fn intersection(first: &Range<u64>, second: &Range<u64>) -> Range<u64> {
    first.start.max(second.start)..first.end.min(second.end)
}

/// The positions of those of `segments` that overlap `range`.
pub(super) fn overlapping(segments: &[Segment], range: &Range<u64>) -> Range<usize> {
    let first = segments.partition_point(|segment| segment.range.end <= range.start);
    let end = segments.partition_point(|segment| segment.range.start < range.end);
    if range.is_empty() { first..first } else { first..end }
}

/// The one segment of a slot that is always loaded and stored at one offset and as one type; none if it has no access.
pub(super) fn as_one_value(uses: &SlotUses, environment: &Environment) -> Option<Vec<Segment>> {
    let Some(first) = uses.accesses.first() else { return Some(Vec::new()) };
    let (ty, start) = (first.role.value_type()?, u64::try_from(first.offset?).ok()?);
    if !uses.accesses.iter().all(|access| access.offset == first.offset && access.role.value_type() == Some(ty)) {
        return None;
    }
    Some(vec![Segment { range: start..start.checked_add(value_size(ty, environment))?, ty: Some(ty) }])
}

/// The length of the range of an access of a `ty`. A type with no size, or with that of 0, is only ever the one value
/// of its slot, and then any length will do.
pub(super) fn value_size(ty: Type, environment: &Environment) -> u64 {
    environment.size_of(ty).unwrap_or(1).max(1)
}

/// A load or store.
struct Scalar {
    range: Range<u64>,
    ty: Type,
}

/// A copy or fill.
struct Transfer {
    range: Range<u64>,
    role: Role,
}

/// The segments of a slot, in order. Bytes that are never written or never read may be in none.
///
/// It is `None` if some access is not at a constant range inside the slot.
pub(super) fn divide(uses: &SlotUses, layout: &Layout<'_>, environment: &Environment) -> Option<Vec<Segment>> {
    let mut scalars = Vec::new();
    let mut transfers = Vec::new();
    for access in &uses.accesses {
        let start = u64::try_from(access.offset?).ok()?;
        let inside = |length: u64| start.checked_add(length).filter(|&end| end <= layout.size).map(|end| start..end);
        match access.role.value_type() {
            Some(ty) => scalars.push(Scalar { range: inside(environment.size_of(ty).filter(|&size| size > 0)?)?, ty }),
            None => transfers.push(Transfer { range: inside(access.length?)?, role: access.role }),
        }
    }
    if layout.bytes.is_none() && !transfers.is_empty() {
        return None;
    }
    scalars.sort_by_key(|scalar| scalar.range.start);
    let mut divider = Divider { layout, environment, coverage: Coverage::new(&transfers), segments: Vec::new() };
    let mut done = 0;
    let mut rest = &scalars[..];
    while let Some(first) = rest.first() {
        let mut hull = first.range.clone();
        let mut count = 0;
        while let Some(next) = rest.get(count).filter(|next| next.range.start < hull.end) {
            hull.end = hull.end.max(next.range.end);
            count += 1;
        }
        divider.add_gap(done..hull.start);
        done = hull.end;
        divider.add_cluster(&rest[..count], hull);
        rest = &rest[count..];
    }
    divider.add_gap(done..layout.size);
    let segments = divider.segments;
    let mut copies = FxHashSet::default();
    let is_copied_onto_itself = uses.accesses.iter().any(|access| !copies.insert(access.op));
    // Such a copy may overlap, so that the order in which its parts in memory are copied would matter.
    let has_order = is_copied_onto_itself && !segments.iter().all(Segment::is_value);
    let is_modest = transfers.iter().all(|transfer| overlapping(&segments, &transfer.range).len() <= MOST_SEGMENTS);
    (is_modest && !has_order).then_some(segments)
}

/// What the copies and fills do to the bytes from `start` up to the next span.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u64,
    writers: isize,
    readers: isize,
    fillers: isize,
}

/// The spans between the ends of the copies and fills, in order. The first starts at 0.
struct Coverage(Vec<Span>);

impl Coverage {
    fn new(transfers: &[Transfer]) -> Self {
        let mut changes = Vec::new();
        for Transfer { range, role } in transfers {
            changes.extend([(range.start, *role, 1), (range.end, *role, -1)]);
        }
        changes.sort_by_key(|&(offset, ..)| offset);
        let mut spans = Vec::new();
        let mut current = Span::default();
        for (offset, role, change) in changes {
            if offset > current.start {
                spans.push(current);
                current.start = offset;
            }
            *if role.writes() { &mut current.writers } else { &mut current.readers } += change;
            current.fillers += if role == Role::Fill { change } else { 0 };
        }
        spans.push(current);
        Self(spans)
    }

    /// The spans that overlap `range`, which is not empty.
    fn within(&self, range: &Range<u64>) -> &[Span] {
        let first = self.0.partition_point(|span| span.start <= range.start) - 1;
        &self.0[first..self.0.partition_point(|span| span.start < range.end)]
    }
}

struct Divider<'d> {
    layout: &'d Layout<'d>,
    environment: &'d Environment,
    coverage: Coverage,
    segments: Vec<Segment>,
}

impl Divider<'_> {
    fn representation(&self, ty: Type) -> Representation {
        self.layout.bytes.map_or(Representation::Unknown, |bytes| bytes.representation(ty, self.environment))
    }

    /// Whether the copies and fills that cover `range` allow it to be a value of type `ty`.
    fn can_hold(&self, range: &Range<u64>, ty: Type) -> bool {
        let spans = self.coverage.within(range);
        match (self.representation(ty), spans) {
            (Representation::Bits, [span]) => span.fillers == 0 || length(range) <= 4 * WIDEST_INTEGER,
            (Representation::Bits, _) => length(range) <= WIDEST_INTEGER,
            (Representation::Whole, [span]) => span.fillers == 0,
            _ => spans.iter().all(|span| span.writers == 0 && span.readers == 0),
        }
    }

    fn add_cluster(&mut self, scalars: &[Scalar], hull: Range<u64>) {
        let first = scalars[0].ty;
        let is_one_range = scalars.iter().all(|scalar| scalar.range == hull);
        let ty = if is_one_range && scalars.iter().all(|scalar| scalar.ty == first) {
            Some(first)
        } else if !scalars.iter().all(|scalar| self.representation(scalar.ty) == Representation::Bits) {
            None
        } else if is_one_range {
            // A pointer that stays a pointer can still be traced to its object.
            Some(scalars.iter().map(|scalar| scalar.ty).find(|ty| !ty.is_integer()).unwrap_or(first))
        } else if length(&hull) > WIDEST_INTEGER {
            None
        } else if let Some(parts) = neat_parts(scalars) {
            return self.segments.extend(parts);
        } else {
            Some(integer_of(&hull))
        };
        self.segments.push(Segment { ty: ty.filter(|&ty| self.can_hold(&hull, ty)), range: hull });
    }

    fn add_gap(&mut self, gap: Range<u64>) {
        if gap.is_empty() {
            return;
        }
        let spans = self.coverage.within(&gap).to_vec();
        for (position, span) in spans.iter().enumerate().filter(|(_, span)| span.writers > 0 && span.readers > 0) {
            let range = span.start.max(gap.start)..spans.get(position + 1).map_or(gap.end, |next| next.start);
            match self.values_for(range.clone()) {
                Some(values) => self.segments.extend(values),
                None => self.segments.push(Segment { range, ty: None }),
            }
        }
    }

    /// The values that carry the bytes `range` from one copy to another.
    fn values_for(&self, mut range: Range<u64>) -> Option<Vec<Segment>> {
        if length(&range) > LONGEST_GAP {
            return None;
        }
        let mut values = Vec::new();
        while !range.is_empty() {
            let value = match self.field_at(range.start) {
                Some(field) if field.range.start == range.start && field.range.end <= range.end => self
                    .can_hold(&field.range, field.ty)
                    .then_some(Segment { range: field.range, ty: Some(field.ty) })?,
                Some(field) if self.representation(field.ty) == Representation::Whole => return None,
                _ => {
                    // The longest aligned integer that ends before the next field.
                    let is_free = |offset| self.field_at(offset).is_none_or(|field| field.range.start < range.start);
                    let free = (range.start..range.end).take(WORD as usize).take_while(|&offset| is_free(offset));
                    let size = 1 << free.count().max(1).ilog2().min(range.start.trailing_zeros());
                    Segment::integer(range.start..range.start + size)
                }
            };
            range.start = value.range.end;
            values.push(value);
        }
        Some(values)
    }

    /// The innermost member of the slot's type that holds the byte at `offset`, if that is better copied as itself than
    /// as part of an integer.
    fn field_at(&self, offset: u64) -> Option<Scalar> {
        let (mut start, mut ty) = (0, self.layout.content);
        while self.representation(ty) == Representation::Aggregate {
            let member = self.layout.bytes?.member_at(ty, offset - start, self.environment)?;
            start += member.offset;
            ty = member.ty;
        }
        let range = start..start + self.environment.size_of(ty)?;
        let is_field = length(&range) > 1 && self.representation(ty) != Representation::Unknown;
        (is_field && range.contains(&offset)).then_some(Scalar { range, ty })
    }
}

/// The segments that a cluster gives if it is cut at the ends of all its accesses, provided that this cuts only integers
/// and leaves sizes that machines have. A pair of fields that is passed as one integer is such a cluster.
fn neat_parts(scalars: &[Scalar]) -> Option<Vec<Segment>> {
    let mut cuts: Vec<u64> = scalars.iter().flat_map(|scalar| [scalar.range.start, scalar.range.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let mut parts: Vec<Segment> = cuts.windows(2).map(|ends| Segment::integer(ends[0]..ends[1])).collect();
    for scalar in scalars.iter().filter(|scalar| !scalar.ty.is_integer()) {
        parts.iter_mut().find(|part| part.range == scalar.range)?.ty = Some(scalar.ty);
    }
    parts.iter().all(|part| length(&part.range).is_power_of_two()).then_some(parts)
}
