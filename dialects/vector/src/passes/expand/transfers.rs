//! Breaking up the transfers that are not one run of adjacent elements.
//!
//! A transfer with several dimensions becomes one transfer for each row. Whether a row is in bounds goes into its mask, so that
//! needs no branch. A transfer with one dimension whose elements are not adjacent becomes a loop over them.

use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops as arith;
use isogloss_ir::affine::AffineMap;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Builder, Op, ShortList, Type, Value, ValueId};
use isogloss_memref::ops as memref;
use isogloss_passes::conversion::{Converted, Refusal};
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::MixedIndex;
use isogloss_ub::ops::Poison;

use super::build::{both, count_up, flat_type, flatten, length_of, only_if, pick};
use super::{require_listable_or_flat, require_unmasked};
use crate::ops::{Broadcast, Extract, Insert, Transfer, TransferRead, TransferWrite, has_unit_inner_stride};
use crate::semantics::Window;
use crate::types::{is_scalable, rank};

/// Whether a run of the elements of the memref type `base` along its last dimension has the bytes of a vector. That is not so
/// for `i1` and other types that take more room in memory than they have bits.
pub(crate) fn holds_runs(base: Type) -> bool {
    let is_dense = base.element_or_self().bit_width().is_some_and(|width| width >= 8 && width.is_power_of_two());
    is_dense && has_unit_inner_stride(base) && isogloss_shaped::rank_of(base) > Some(0)
}

/// Whether `transfer` moves one run of adjacent elements.
pub(super) fn is_run(transfer: &Transfer<'_>) -> bool {
    transfer.map.result_count() == 1 && transfer.map.is_minor_identity() && holds_runs(transfer.base.ty())
}

/// Whether a transfer reads or writes, and what it needs for that.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Read { padding: ValueId },
    Write { value: ValueId },
}

/// A [`Transfer`] that does not borrow the IR.
pub(super) struct Plan {
    pub(super) base: ValueId,
    pub(super) indices: Vec<ValueId>,
    pub(super) vector: Type,
    pub(super) mask: Option<ValueId>,
    pub(super) in_bounds: ShortList<bool>,
    pub(super) direction: Direction,
    axes: ShortList<Option<usize>>,
    map: AffineMap,
}

impl Plan {
    /// That of the transfer `op`, if it can be lowered.
    pub(super) fn of(op: Op<'_>, transfer: &Transfer<'_>, converted: &Converted<'_>) -> Option<Self> {
        let refuse = |reason: &str| converted.accept(Err(Refusal::new(reason)));
        require_unmasked(op, converted)?;
        if !transfer.base.ty().is::<MemRefType>() {
            return refuse("its tensor must first become a memref");
        }
        if !transfer.moves_whole_elements() {
            return refuse("its vector has other elements than its memref");
        }
        require_listable_or_flat(op, converted)?;
        Some(Self {
            base: transfer.base.id(),
            indices: transfer.indices.clone().ids(),
            vector: transfer.vector.ty(),
            mask: transfer.mask.map(Value::id),
            in_bounds: transfer.in_bounds.clone(),
            direction: match transfer.padding {
                Some(padding) => Direction::Read { padding: padding.id() },
                None => Direction::Write { value: transfer.vector.id() },
            },
            axes: transfer.axes(),
            map: transfer.map.clone(),
        })
    }

    /// Moves `indices` by `step` along dimension `position` of the vector. Returns whether they are then in bounds, if that must
    /// be checked.
    fn advance(&self, b: &mut Builder<'_>, indices: &mut [ValueId], position: usize, step: ValueId) -> Option<ValueId> {
        let axis = self.axes[position]?;
        indices[axis] = arith::AddI::build(b, indices[axis], step);
        if self.in_bounds[position] {
            return None;
        }
        let size = memref::Dim::at(b, self.base, axis);
        Some(arith::CmpI::build(b, CmpIPredicate::Slt, indices[axis], size))
    }

    /// The indices and the bounds check for the part of the vector at `steps`.
    fn locate(&self, b: &mut Builder<'_>, steps: &[usize]) -> (Vec<ValueId>, Option<ValueId>) {
        let mut indices = self.indices.clone();
        let mut is_inside = None;
        for (position, &step) in steps.iter().enumerate() {
            let step = arith::Constant::index(b, step as i64);
            let check = self.advance(b, &mut indices, position, step);
            is_inside = both(b, is_inside, check);
        }
        (indices, is_inside)
    }

    /// Reads or writes each part of the vector along its first `outer` dimensions. `part` is given the number of the part, its
    /// indices in the vector, and the direction for just that part. It returns what it read.
    fn for_each_part(
        &self,
        b: &mut Builder<'_>,
        outer: usize,
        mut part: impl FnMut(&mut Builder<'_>, usize, &[usize], Direction) -> Option<ValueId>,
    ) -> Option<ValueId> {
        let parts = Window::whole(self.vector).select(0..outer);
        let mut result = matches!(self.direction, Direction::Read { .. }).then(|| Poison::build(b, self.vector));
        for number in 0..parts.count() {
            let steps = parts.indices(number);
            let position: Vec<MixedIndex> = steps.iter().map(|&step| (step as i64).into()).collect();
            let direction = match self.direction {
                Direction::Write { value } => Direction::Write { value: Extract::at(b, value, &position) },
                read => read,
            };
            let read = part(b, number, &steps, direction);
            result = result.zip(read).map(|(whole, read)| Insert::at(b, read, whole, &position));
        }
        result
    }

    /// One transfer for each row. `mask_window` says where the mask has the bit for each element.
    fn by_rows(&self, b: &mut Builder<'_>, mask_window: Option<Window>) -> Option<ValueId> {
        let last = rank(self.vector) - 1;
        let length = Window::whole(self.vector).axes[last].size as u64;
        let row_type = flat_type(length, self.vector.element_or_self());
        // A row that repeats one element has one bit in its mask.
        let repeats = self.axes[last].is_none();
        let mask_type = flat_type(if repeats { 1 } else { length }, Type::i1());
        let mask = self.mask.map(|mask| flatten(b, mask)).zip(mask_window);

        self.for_each_part(b, last, |b, number, steps, direction| {
            let (indices, is_inside) = self.locate(b, steps);
            let is_inside = is_inside.map(|check| Broadcast::build(b, check, mask_type));
            let bits = mask.as_ref().map(|(mask, window)| {
                let offset = window.select(0..last).position(number);
                pick(b, *mask, &Window { offset, ..window.select((!repeats).then_some(last)) })
            });
            let mask = both(b, bits, is_inside);
            let (map, in_bounds) = (self.map.select_results([last]), vec![self.in_bounds[last]]);
            match direction {
                Direction::Read { padding } => {
                    Some(TransferRead::build(b, self.base, &indices, map, padding, mask, in_bounds, row_type))
                }
                Direction::Write { value } => {
                    TransferWrite::build(b, value, self.base, &indices, map, mask, in_bounds);
                    None
                }
            }
        })
    }

    /// Reads or writes one element of the memref, if `condition` holds.
    fn access(
        &self,
        b: &mut Builder<'_>,
        at: &[ValueId],
        condition: Option<ValueId>,
        direction: Direction,
    ) -> Option<ValueId> {
        match direction {
            Direction::Read { padding } => {
                only_if(b, condition, Some(padding), |b| Some(memref::Load::build(b, self.base, at)))
            }
            Direction::Write { value } => only_if(b, condition, None, |b| {
                memref::Store::build(b, value, self.base, at);
                None
            }),
        }
    }

    /// One access for each element of a memref of vectors.
    fn by_inner_vectors(&self, b: &mut Builder<'_>) -> Option<ValueId> {
        if self.axes.is_empty() {
            return self.access(b, &self.indices, None, self.direction);
        }
        self.for_each_part(b, self.axes.len(), |b, _, steps, direction| {
            let (indices, is_inside) = self.locate(b, steps);
            self.access(b, &indices, is_inside, direction)
        })
    }

    /// One access, for a vector that has no dimensions or repeats one element.
    fn by_one_element(&self, b: &mut Builder<'_>) -> Option<ValueId> {
        let is_set = self.mask.map(|mask| Extract::at(b, mask, &[0.into()]));
        let direction = match self.direction {
            Direction::Write { value } => Direction::Write { value: Extract::at(b, value, &[]) },
            read => read,
        };
        let element = self.access(b, &self.indices, is_set, direction)?;
        Some(Broadcast::build(b, element, self.vector))
    }

    /// A loop over the elements of a vector with one dimension.
    fn by_loop(&self, b: &mut Builder<'_>) -> Option<ValueId> {
        let length = length_of(b, self.vector);
        let initial = matches!(self.direction, Direction::Read { .. }).then(|| Poison::build(b, self.vector));
        count_up(b, length, initial, |b, step, so_far| {
            let mut indices = self.indices.clone();
            let is_inside = self.advance(b, &mut indices, 0, step);
            let is_set = self.mask.map(|mask| Extract::at(b, mask, &[step.into()]));
            let condition = both(b, is_inside, is_set);
            let direction = match self.direction {
                Direction::Write { value } => Direction::Write { value: Extract::at(b, value, &[step.into()]) },
                read => read,
            };
            let element = self.access(b, &indices, condition, direction)?;
            Some(Insert::at(b, element, so_far?, &[step.into()]))
        })
    }
}

pub(super) fn break_up(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let transfer = Transfer::of(op).filter(|transfer| !is_run(transfer))?;
    let plan = Plan::of(op, &transfer, converted)?;
    let element = transfer.base.ty().element_or_self();
    if element.is_shaped() && (rank(element) == 0 || is_scalable(plan.vector)) && !plan.axes.is_empty() {
        return converted.refuse("the vectors in its memref need dimensions and a fixed size");
    }
    let mask_window = transfer.mask.map(|mask| Window::of_mask(&transfer, mask.ty()));
    Rewrite::replace(move |b| {
        let result = match *plan.axes {
            _ if element.is_shaped() => plan.by_inner_vectors(b),
            [] | [None] => plan.by_one_element(b),
            [Some(_)] => plan.by_loop(b),
            _ => plan.by_rows(b, mask_window),
        };
        Vec::from_iter(result)
    })
}
