//! Running the loads and stores. Each element is one checked access to the memref, so an element that is masked off or padded
//! is never an error.

use std::sync::Arc;

use isogloss_ir::types::VectorType;
use isogloss_ir::{Op, ShortList, Value, Values};
use isogloss_memref::interpret::{MemRef, index_values};
use isogloss_passes::interpreter::{Datum, Interpret, Machine, Outcome, Step, Trap, element_count};

use super::{outer_mask, value_of};
use crate::ops::*;
use crate::semantics::Window;

/// A memref, and the indices at which an access starts.
struct Start<'m> {
    memref: &'m MemRef,
    indices: ShortList<i64>,
}

impl<'m> Start<'m> {
    fn new<'a>(machine: &'m Machine<'a>, base: Value<'a>, indices: Values<'a>) -> Result<Self, Trap> {
        Ok(Self { memref: MemRef::of(machine, base)?, indices: index_values(machine, indices)? })
    }

    /// The indices that lie `steps` further along the last dimensions.
    fn after(&self, steps: impl DoubleEndedIterator<Item = i64>) -> Result<ShortList<i64>, Trap> {
        let mut indices = self.indices.clone();
        let mut moved = indices.iter_mut().rev();
        for step in steps.rev() {
            match moved.next() {
                Some(index) => *index = index.saturating_add(step),
                None if step == 0 => {}
                None => return Err(Trap::undefined("goes out of bounds, along a dimension that its memref lacks")),
            }
        }
        Ok(indices)
    }

    /// The indices of element `number` of a block with the shape of `whole`.
    fn in_block(&self, whole: &Window, number: usize) -> Result<ShortList<i64>, Trap> {
        self.after(whole.indices(number).into_iter().map(|step| step as i64))
    }
}

/// Whether an element of a mask is true. To access memory under poison is undefined.
fn is_set(machine: &Machine<'_>, bit: &Datum) -> Result<bool, Trap> {
    Ok(!machine.inspect(bit, "a mask", Datum::as_integer)?.is_zero())
}

impl<'a> Interpret<'a> for Load<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let start = Start::new(machine, self.base(), self.indices())?;
        if start.memref.element().is::<VectorType>() {
            return start.memref.read(machine, &start.indices).map(Step::result);
        }
        let count = element_count(self.result().ty())?;
        let whole = Window::whole(self.result().ty());
        let read = |number| start.memref.read(machine, &start.in_block(&whole, number)?);
        Ok(Step::result(Datum::Vector((0..count).map(read).collect::<Result<_, _>>()?)))
    }
}

impl<'a> Interpret<'a> for Store<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let start = Start::new(machine, self.base(), self.indices())?;
        if start.memref.element().is::<VectorType>() {
            start.memref.write(machine, &start.indices, machine.get(self.value())?)?;
            return Ok(Step::done());
        }
        let elements = machine.elements(self.value())?;
        let whole = Window::whole(self.value().ty());
        for (number, element) in elements.iter().enumerate() {
            start.memref.write(machine, &start.in_block(&whole, number)?, element.clone())?;
        }
        Ok(Step::done())
    }
}

interpret_by!(run_masked: CompressStore ExpandLoad Gather MaskedLoad MaskedStore Scatter);

fn run_masked<'a>(op: Op<'a>, machine: &Machine<'a>) -> Outcome<'a> {
    let access = MaskedAccess::of(op).expect("only masked accesses run this");
    let start = Start::new(machine, access.base, access.indices)?;
    let mut elements = machine.elements(access.vector)?.to_vec();
    let masks = [Some(access.mask), outer_mask(op)].into_iter().flatten().map(|mask| machine.elements(mask));
    let masks: Vec<Arc<[Datum]>> = masks.collect::<Result<_, _>>()?;
    if masks[0].len() != elements.len() {
        return Err(Trap::unsupported("has a mask with another number of elements than its vector"));
    }
    let offsets = match access.placement {
        Placement::Offsets(offsets) => machine.elements(offsets)?,
        _ => Arc::default(),
    };

    let whole = Window::whole(access.vector.ty());
    let mut moved = 0;
    for (number, element) in elements.iter_mut().enumerate() {
        let mut is_on = true;
        for mask in masks.iter().rev() {
            is_on = is_on && is_set(machine, &mask[number])?;
        }
        if !is_on {
            continue;
        }
        let indices = match access.placement {
            Placement::Block => start.in_block(&whole, number)?,
            Placement::Packed => start.after([moved].into_iter())?,
            Placement::Offsets(_) => {
                let offset = machine.inspect(&offsets[number], "an offset that fits 64 bits", Datum::as_i64)?;
                start.after([offset].into_iter())?
            }
        };
        moved += 1;
        if access.is_load {
            *element = start.memref.read(machine, &indices)?;
        } else {
            start.memref.write(machine, &indices, element.clone())?;
        }
    }
    Ok(if access.is_load { Step::result(Datum::vector(elements)) } else { Step::done() })
}

/// What a transfer does for one element of its base.
enum Visit {
    Access(ShortList<i64>),
    /// The op's own mask is false, or the element lies past the end.
    Padded,
    /// The mask of the `vector.mask` around the op is false.
    MaskedOff,
}

/// What `op` does for each step of its permutation map, in row-major order.
fn visits<'a>(
    op: Op<'a>,
    transfer: &Transfer<'a>,
    start: &Start<'_>,
    machine: &Machine<'a>,
) -> Result<Vec<Visit>, Trap> {
    if !transfer.moves_whole_elements() {
        return Err(Trap::unsupported("runs only if its vector has the elements of its memref"));
    }
    element_count(transfer.vector.ty())?;
    let axes = transfer.axes();
    let steps = Window::whole(transfer.vector.ty()).select(0..axes.len());
    let spread = |mask: Value<'a>| {
        let window = Window::of_mask(transfer, mask.ty()).select(0..axes.len());
        machine.elements(mask).map(|bits| (bits, window))
    };
    let (own, outer) = (transfer.mask.map(spread).transpose()?, outer_mask(op).map(spread).transpose()?);
    let allows = |mask: &Option<(Arc<[Datum]>, Window)>, number| match mask {
        Some((bits, window)) => is_set(machine, &bits[window.position(number)]),
        None => Ok(true),
    };

    let mut visits = Vec::new();
    for number in 0..steps.count() {
        let mut indices = start.indices.clone();
        let mut is_past_end = false;
        for (position, step) in steps.indices(number).into_iter().enumerate() {
            if let Some(axis) = axes[position] {
                indices[axis] = indices[axis].saturating_add(step as i64);
                is_past_end |= !transfer.in_bounds[position] && indices[axis] >= start.memref.sizes()[axis];
            }
        }
        visits.push(if !allows(&outer, number)? {
            Visit::MaskedOff
        } else if is_past_end || !allows(&own, number)? {
            Visit::Padded
        } else {
            Visit::Access(indices)
        });
    }
    Ok(visits)
}

impl<'a> Interpret<'a> for TransferRead<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let start = Start::new(machine, self.base(), self.indices())?;
        let padding = machine.elements(self.padding())?;
        let passthru = Mask::of(**self).and_then(Mask::passthru).map(|it| machine.elements(it)).transpose()?;
        let mut elements = Vec::new();
        for visit in visits(**self, &(*self).into(), &start, machine)? {
            // An element of the base may be a vector itself.
            match (visit, &passthru) {
                (Visit::Access(indices), _) => {
                    let read = start.memref.read(machine, &indices)?;
                    elements.extend_from_slice(&read.elements(self.padding().ty())?);
                }
                (Visit::MaskedOff, Some(others)) => {
                    elements.extend_from_slice(&others[elements.len()..][..padding.len()])
                }
                _ => elements.extend_from_slice(&padding),
            }
        }
        Ok(Step::result(Datum::vector(elements)))
    }
}

impl<'a> Interpret<'a> for TransferWrite<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let start = Start::new(machine, self.base(), self.indices())?;
        let (elements, unit) = (machine.elements(self.value())?, start.memref.element());
        let visits = visits(**self, &(*self).into(), &start, machine)?;
        for (visit, part) in visits.into_iter().zip(elements.chunks(element_count(unit)?)) {
            if let Visit::Access(indices) = visit {
                start.memref.write(machine, &indices, value_of(unit, part.to_vec()))?;
            }
        }
        Ok(Step::done())
    }
}
