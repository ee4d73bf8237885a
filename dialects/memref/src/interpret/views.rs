//! Running the ops that make views, and those that ask about them.

use std::fmt::Display;
use std::sync::Arc;

use isogloss_ir::{Op, ShortList, Type, separated};
use isogloss_passes::interpreter::{Datum, Interpret, Machine, Outcome, Step, Trap};
use isogloss_shaped::{Extent, Slicing, Strides, sizes_of};

use super::allocation::Memory;
use super::memref::{Flaw, byte_size, element_count, row_major};
use super::{MemRef, actual_sizes, mixed_values};
use crate::ops::*;

impl MemRef {
    /// Records that the view, which `op` makes, must not be used. The first such reason is kept.
    fn spoil(&mut self, op: Op<'_>, description: impl Display) {
        let flaw = || Arc::new(Flaw { description: description.to_string(), location: op.location().clone() });
        self.flaw.get_or_insert_with(flaw);
    }

    fn is_row_major(&self) -> bool {
        self.offset == 0
            && merged_stride(&self.sizes, &self.strides).is_some_and(|stride| stride.is_none_or(|it| it == 1))
    }

    /// Whether it has the rank, the sizes and the layout that `ty` states.
    fn fits(&self, ty: Type) -> bool {
        let agree = |stated: &[Extent], actual: &[i64]| {
            stated.len() == actual.len()
                && stated.iter().zip(actual).all(|(stated, &actual)| stated.is_none_or(|it| it == actual))
        };
        let has_layout = Strides::of(ty)
            .is_none_or(|stated| agree(&[stated.offset], &[self.offset]) && agree(&stated.strides, &self.strides));
        ty.shape().is_none() || (agree(&sizes_of(ty), &self.sizes) && has_layout)
    }

    /// The step that gives it as the result of `op`, whose type it must fit.
    fn into_result(mut self, op: Op<'_>) -> Outcome<'static> {
        let ty = op.result(0).ty();
        if !self.fits(ty) {
            let [sizes, strides] = [&self.sizes, &self.strides].map(|list| separated(list, ", ").to_string());
            let layout = format!("the offset {}, the sizes [{sizes}] and the strides [{strides}]", self.offset);
            self.spoil(op, format_args!("is not a '{ty}', since it has {layout}"));
            // Later ops rely on the rank that the type states.
            let sizes: ShortList<i64> = sizes_of(ty).iter().map(|size| size.unwrap_or(0)).collect();
            if sizes.len() != self.sizes.len() {
                self = self.with_layout(0, &sizes, &row_major(&sizes));
            }
        }
        Ok(Step::result(self))
    }
}

/// The distance between neighbouring elements, if these dimensions are taken as one. The outer `None` is for dimensions
/// in which that distance varies, and the inner one for those that have no two elements.
fn merged_stride(sizes: &[i64], strides: &[i64]) -> Option<Option<i64>> {
    if sizes.contains(&0) {
        return Some(None);
    }
    let mut stepped = sizes.iter().zip(strides).rev().filter(|&(&size, _)| size != 1);
    let Some((&size, &innermost)) = stepped.next() else { return Some(None) };
    let mut expected = innermost.wrapping_mul(size);
    for (&size, &stride) in stepped {
        if stride != expected {
            return None;
        }
        expected = expected.wrapping_mul(size);
    }
    Some(Some(innermost))
}

impl<'a> Interpret<'a> for Cast<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        MemRef::of(machine, self.source())?.clone().into_result(**self)
    }
}

/// Implements [`Interpret`] for ops whose results are their operands.
macro_rules! forward_operands {
    ($($op:ident)*) => {$(
        impl<'a> Interpret<'a> for $op<'a> {
            fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
                machine.all(self.operands()).map(Step::results)
            }
        }
    )*};
}
forward_operands!(AssumeAlignment DistinctObjects MemorySpaceCast);

impl<'a> Interpret<'a> for SubView<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (source, slice) = (MemRef::of(machine, self.source())?, self.slice());
        let starts = mixed_values(machine, &slice.offsets)?;
        let sizes = mixed_values(machine, &slice.sizes)?;
        let steps = mixed_values(machine, &slice.strides)?;
        let mut view = source.with_layout(source.offset, &[], &[]);
        for (dimension, &is_dropped) in self.dropped_dimensions().iter().enumerate() {
            let (start, size, step) = (starts[dimension], sizes[dimension], steps[dimension]);
            let (limit, stride) = (source.sizes[dimension], source.strides[dimension]);
            let last = i128::from(start) + (i128::from(size) - 1) * i128::from(step);
            let outside = [start.into(), last].into_iter().find(|index| !(0..limit.into()).contains(index));
            if let Some(index) = outside.filter(|_| size > 0) {
                let place = format_args!("index {index} of dimension {dimension}, whose size is {limit}");
                view.spoil(**self, format_args!("is out of bounds, since it reaches {place}"));
            }
            view.offset = view.offset.wrapping_add(start.wrapping_mul(stride));
            if !is_dropped {
                view.sizes.push(size);
                view.strides.push(stride.wrapping_mul(step));
            }
        }
        Ok(Step::result(view))
    }
}

impl<'a> Interpret<'a> for ReinterpretCast<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let layout = self.layout();
        let offset = mixed_values(machine, &layout.offsets)?[0];
        let (sizes, strides) = (mixed_values(machine, &layout.sizes)?, mixed_values(machine, &layout.strides)?);
        let view = MemRef::of(machine, self.source())?.with_layout(offset, &sizes, &strides);
        // Only the buffer of the source counts, so a flaw of its layout does not.
        MemRef { flaw: None, ..view }.into_result(**self)
    }
}

impl<'a> Interpret<'a> for Transpose<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let source = MemRef::of(machine, self.source())?;
        let sizes = self.order().map(|dimension| source.sizes[dimension]).collect();
        let strides = self.order().map(|dimension| source.strides[dimension]).collect();
        Ok(Step::result(MemRef { sizes, strides, ..source.clone() }))
    }
}

impl<'a> Interpret<'a> for CollapseShape<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let source = MemRef::of(machine, self.source())?;
        let stated = Strides::of(self.result().ty());
        let mut view = source.with_layout(source.offset, &[], &[]);
        for (dimension, group) in self.reassociation().iter().enumerate() {
            let (sizes, strides) = (&source.sizes[group.clone()], &source.strides[group]);
            let merged = merged_stride(sizes, strides);
            if merged.is_none() {
                view.spoil(**self, "merges dimensions that are not contiguous");
            }
            let stated = stated.as_ref().and_then(|layout| layout.strides[dimension]);
            view.sizes.push(sizes.iter().copied().fold(1, i64::wrapping_mul));
            view.strides.push(stated.or(merged.flatten()).or(strides.first().copied()).unwrap_or(1));
        }
        Ok(Step::result(view))
    }
}

impl<'a> Interpret<'a> for ExpandShape<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let source = MemRef::of(machine, self.source())?;
        let sizes = mixed_values(machine, &self.output_sizes())?;
        let mut view = source.with_layout(source.offset, &sizes, &row_major(&sizes));
        for (dimension, group) in self.reassociation().iter().enumerate() {
            let (size, parts) = (source.sizes[dimension], &sizes[group.clone()]);
            if element_count(parts) != Some(size) {
                view.spoil(**self, format_args!("splits a dimension of size {size} into [{}]", separated(parts, ", ")));
            }
            for (stride, within_group) in view.strides[group].iter_mut().zip(row_major(parts)) {
                *stride = within_group.wrapping_mul(source.strides[dimension]);
            }
        }
        Ok(Step::result(view))
    }
}

impl<'a> Interpret<'a> for Reshape<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (source, shape) = (MemRef::of(machine, self.source())?, MemRef::of(machine, self.shape())?);
        let mut sizes = Vec::new();
        for position in 0..shape.sizes[0] {
            sizes.push(machine.inspect(
                &shape.read(machine, &[position])?,
                "a size that fits 64 bits",
                Datum::as_i64,
            )?);
        }
        let mut view = source.with_layout(0, &sizes, &row_major(&sizes));
        if !source.is_row_major() {
            view.spoil(**self, "reshapes a memref that is not in row-major order");
        } else if element_count(&sizes) != element_count(&source.sizes) {
            let (from, to) = (separated(&source.sizes, ", "), separated(&sizes, ", "));
            view.spoil(**self, format_args!("reshapes the sizes [{from}] to [{to}]"));
        }
        view.into_result(**self)
    }
}

impl<'a> Interpret<'a> for View<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (source, ty) = (MemRef::of(machine, self.source())?, self.result().ty());
        let element = ty.element_or_self();
        let Some(width) = byte_size(element) else {
            return Err(Trap::unsupported(format_args!("runs only for integers and floats, not for '{element}'")));
        };
        let (shift, sizes) = (machine.i64(self.byte_shift())?, actual_sizes(machine, ty, self.sizes())?);
        let byte_shift = Some(source.byte_shift.unwrap_or(0).wrapping_add(shift));
        let mut view = MemRef { element, byte_shift, ..source.with_layout(0, &sizes, &row_major(&sizes)) };
        let end = element_count(&sizes).and_then(|count| count.checked_mul(width.cast_signed())?.checked_add(shift));
        if shift < 0 || end.is_none_or(|end| end > source.sizes[0]) {
            let length = source.sizes[0];
            view.spoil(
                **self,
                format_args!("is out of bounds, since it does not fit {length} bytes from byte {shift} on"),
            );
        }
        Ok(Step::result(view))
    }
}

impl<'a> Interpret<'a> for Dim<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (sizes, index) = (MemRef::of(machine, self.source())?.sizes(), machine.i64(self.index())?);
        let missing =
            || Trap::undefined(format_args!("asks for dimension {index} of a memref of rank {}", sizes.len()));
        let size = usize::try_from(index).ok().and_then(|index| sizes.get(index)).ok_or_else(missing)?;
        Ok(Step::result(*size))
    }
}

impl<'a> Interpret<'a> for Rank<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(MemRef::of(machine, self.memref())?.sizes.len() as i64))
    }
}

impl<'a> Interpret<'a> for ExtractStridedMetadata<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let source = MemRef::of(machine, self.source())?;
        let base = MemRef { flaw: None, ..source.with_layout(0, &[], &[]) };
        let numbers = [&source.offset].into_iter().chain(&source.sizes).chain(&source.strides);
        Ok(Step::results([base.into()].into_iter().chain(numbers.map(|&number| number.into()))))
    }
}

/// Buffers get addresses that are far apart, and aligned to any likely boundary.
impl<'a> Interpret<'a> for ExtractAlignedPointerAsIndex<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let source = MemRef::of(machine, self.source())?.clone();
        let address = source.buffer.address.get_or_init(|| {
            let memory = machine.state::<Memory>();
            memory.addresses += 1;
            memory.addresses << 36
        });
        Ok(Step::result(address.wrapping_add(source.byte_shift.unwrap_or(0))))
    }
}
