//! Strided views of the elements of a vector.

use isogloss_ir::{ShortList, Type};

use crate::ops::{Transfer, mask_order};
use crate::types::sizes;

/// One dimension of a [`Window`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub(crate) size: usize,
    /// How many elements of the vector one step passes. With 0, the window repeats an element.
    pub(crate) stride: usize,
}

/// An array whose elements are some of those of a vector: the one at the indices `i` is the vector's element at the position
/// `offset + Σ i[k] * axes[k].stride`.
///
/// The callers limit the number of elements first, so that nothing overflows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Window {
    pub(crate) axes: ShortList<Axis>,
    pub(crate) offset: usize,
}

impl Window {
    /// All of a vector of the type `ty`. A scalar has no axes.
    pub(crate) fn whole(ty: Type) -> Self {
        let mut axes: ShortList<_> = sizes(ty).iter().map(|&size| Axis { size: size as usize, stride: 0 }).collect();
        let mut stride = 1;
        for axis in axes.iter_mut().rev() {
            axis.stride = stride;
            stride *= axis.size;
        }
        Self { axes, offset: 0 }
    }

    /// A window with these `sizes` onto a vector of the type `ty`. Dimension `k` of the vector runs along the axis
    /// `along[k]`, and the vector is repeated along all other axes.
    pub(crate) fn spread(ty: Type, sizes: &[i64], along: &[usize]) -> Self {
        let mut axes: ShortList<_> = sizes.iter().map(|&size| Axis { size: size as usize, stride: 0 }).collect();
        for (source, &position) in Self::whole(ty).axes.iter().zip(along) {
            // A dimension of size 1 is stretched.
            axes[position].stride = if source.size == 1 { 0 } else { source.stride };
        }
        Self { axes, offset: 0 }
    }

    /// For each element that `transfer` moves, its element in a mask of the type `mask`.
    pub(crate) fn of_mask(transfer: &Transfer<'_>, mask: Type) -> Self {
        Self::spread(mask, &sizes(transfer.vector.ty()), &mask_order(transfer.map))
    }

    /// The part that starts at `offsets` and has `sizes` along the first axes.
    pub(crate) fn slice(mut self, offsets: &[i64], sizes: &[i64]) -> Self {
        for ((axis, &offset), &size) in self.axes.iter_mut().zip(offsets).zip(sizes) {
            self.offset += offset as usize * axis.stride;
            axis.size = size as usize;
        }
        self
    }

    /// The window with only the axes at `positions`, in that order.
    pub(crate) fn select(&self, positions: impl IntoIterator<Item = usize>) -> Self {
        Self { axes: positions.into_iter().map(|position| self.axes[position]).collect(), offset: self.offset }
    }

    pub(crate) fn count(&self) -> usize {
        self.axes.iter().map(|axis| axis.size).product()
    }

    /// The indices of its element number `number`.
    pub(crate) fn indices(&self, mut number: usize) -> ShortList<usize> {
        let mut indices: ShortList<usize> = self.axes.iter().map(|_| 0).collect();
        for (index, axis) in indices.iter_mut().zip(&self.axes).rev() {
            *index = number % axis.size;
            number /= axis.size;
        }
        indices
    }

    /// The position in the vector of its element number `number`.
    pub(crate) fn position(&self, mut number: usize) -> usize {
        let mut position = self.offset;
        for axis in self.axes.iter().rev() {
            position += number % axis.size * axis.stride;
            number /= axis.size;
        }
        position
    }

    /// The position of each of its elements.
    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).map(|number| self.position(number))
    }

    /// The number of its element at `position`, if it has that. It must be a [`slice`](Self::slice) of a whole vector.
    pub(crate) fn number_at(&self, position: usize) -> Option<usize> {
        let mut rest = position.checked_sub(self.offset)?;
        let mut number = 0;
        for axis in &self.axes {
            let index = rest / axis.stride;
            if index >= axis.size {
                return None;
            }
            number = number * axis.size + index;
            rest %= axis.stride;
        }
        (rest == 0).then_some(number)
    }
}

/// The elements of the mask of the type `ty` that is true where each index is less than its bound.
pub(crate) fn mask_elements(ty: Type, bounds: &[i64]) -> impl Iterator<Item = bool> {
    let whole = Window::whole(ty);
    (0..whole.count()).map(move |number| {
        let indices = whole.indices(number);
        // A vector without dimensions has one bound, for the index 0.
        bounds.iter().enumerate().all(|(axis, &bound)| (indices.get(axis).copied().unwrap_or(0) as i64) < bound)
    })
}
