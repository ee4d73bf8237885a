//! The layout of a memref as an offset and a stride for each dimension.

use isogloss_ir::affine::{AffineExpr, AffineExprKind, AffineMap, AffineOperator};
use isogloss_ir::attributes::StridedLayout;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Attribute, ShortList, Type};

use crate::extent::{self, Extent};
use crate::sizes_of;

/// Where the elements of a memref lie in its buffer: the one at the indices `i` is at `offset + Σ i[k] * strides[k]`.
///
/// ```
/// use isogloss_ir::{Context, Type};
/// use isogloss_shaped::Strides;
///
/// let ty = Type::parse(&Context::new(), "memref<2x4xf32, affine_map<(i, j)[s] -> (i * s + j + 3)>>")?;
/// let layout = Strides::of(ty).unwrap();
/// assert_eq!((layout.offset, &*layout.strides), (Some(3), &[None, Some(1)][..]));
/// # Ok::<(), isogloss_ir::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strides {
    /// Where the first element lies.
    pub offset: Extent,
    /// The step for each dimension.
    pub strides: ShortList<Extent>,
}

impl Strides {
    /// The layout of a ranked memref type. It is `None` for any other type, for an affine map that is not a sum of
    /// multiples of its dimensions, and for [a layout of a dialect](has_unknown_layout).
    pub fn of(ty: Type) -> Option<Self> {
        let memref = ty.get::<MemRefType>()?;
        let rank = memref.shape()?.rank();
        let Some(layout) = memref.layout() else { return Some(Self::row_major(&sizes_of(ty))) };
        if let Some(strided) = layout.get::<StridedLayout>() {
            return Some(Self { offset: strided.offset(), strides: strided.strides().collect() });
        }
        let mut results = layout.get::<AffineMap>()?.results();
        let (Some(address), None) = (results.next(), results.next()) else { return None };
        let mut found = Self { offset: Some(0), strides: std::iter::repeat_n(Some(0), rank).collect() };
        found.add_terms(address, Some(1))?;
        Some(found)
    }

    /// The layout of a memref of these sizes that states none. As in MLIR, the strides before a size of 0 are dynamic.
    pub fn row_major(sizes: &[Extent]) -> Self {
        let mut strides: ShortList<Extent> = sizes.iter().copied().collect();
        let mut stride = Some(1);
        for entry in strides.iter_mut().rev() {
            let size = std::mem::replace(entry, stride);
            stride = extent::product(stride, size.filter(|&size| size > 0));
        }
        Self { offset: Some(0), strides }
    }

    /// Adds `expression * factor` to the address. It is `None` if that is not linear in the dimensions.
    fn add_terms(&mut self, expression: &AffineExpr, factor: Extent) -> Option<()> {
        match expression.kind() {
            AffineExprKind::Dimension(position) => self.strides[position] = extent::sum(self.strides[position], factor),
            AffineExprKind::Binary(AffineOperator::Add, lhs, rhs) => {
                self.add_terms(lhs, factor)?;
                self.add_terms(rhs, factor)?;
            }
            AffineExprKind::Binary(AffineOperator::Mul, lhs, rhs) => {
                let (term, scale) = if rhs.is_symbolic() { (lhs, rhs) } else { (rhs, lhs) };
                scale.is_symbolic().then_some(())?;
                self.add_terms(term, extent::product(factor, scale.as_constant()))?;
            }
            AffineExprKind::Binary(..) => return None,
            _ => self.offset = extent::sum(self.offset, extent::product(factor, expression.as_constant())),
        }
        Some(())
    }

    /// The attribute `strided<..>` for this layout.
    pub fn to_attribute(&self) -> Attribute {
        Attribute::new(StridedLayout::new(self.strides.iter().copied(), self.offset))
    }

    /// The layout of the slice with these offsets and strides. It keeps all dimensions.
    #[must_use]
    pub fn sliced(&self, offsets: impl IntoIterator<Item = Extent>, steps: impl IntoIterator<Item = Extent>) -> Self {
        let mut offset = self.offset;
        for (start, &stride) in offsets.into_iter().zip(&self.strides) {
            offset = extent::sum(offset, extent::product(start, stride));
        }
        let strides = steps.into_iter().zip(&self.strides).map(|(step, &stride)| extent::product(step, stride));
        Self { offset, strides: strides.collect() }
    }

    /// Whether the last dimension, if there is one, has the stride 1.
    pub fn has_unit_inner_stride(&self) -> bool {
        self.strides.last().is_none_or(|&stride| stride == Some(1))
    }
}

/// Whether `ty` is a memref whose layout is an attribute of a dialect. Nothing is known of its strides, so a verifier
/// should skip the rules about them.
pub fn has_unknown_layout(ty: Type) -> bool {
    let layout = ty.get::<MemRefType>().and_then(MemRefType::layout);
    layout.is_some_and(|layout| !layout.is::<StridedLayout>() && !layout.is::<AffineMap>())
}

/// How many of the last dimensions of the memref type `ty` are known to lie in row-major order, without gaps.
pub fn contiguous_rank(ty: Type) -> usize {
    let sizes = sizes_of(ty);
    if ty.get::<MemRefType>().is_some_and(|memref| memref.layout().is_none()) {
        return sizes.len();
    }
    let Some(layout) = Strides::of(ty) else { return 0 };
    let mut dense_stride = Some(1);
    for (inner_count, (&size, &stride)) in sizes.iter().zip(&layout.strides).rev().enumerate() {
        // No step is ever taken along a dimension of size 1, so its stride does not matter.
        if size != Some(1) && (stride.is_none() || stride != dense_stride) {
            return inner_count;
        }
        dense_stride = extent::product(dense_stride, size);
    }
    sizes.len()
}

/// Whether all elements of the ranked memref type `ty` are known to lie in row-major order, without gaps.
pub fn is_contiguous(ty: Type) -> bool {
    Strides::of(ty).is_some_and(|layout| contiguous_rank(ty) == layout.strides.len())
}

/// The memref type `ty` with its layout in the simplest form: none if it is known to be row-major from offset 0, and
/// `strided<..>` if it has strides. Any other type stays as it is.
pub fn canonical_layout(ty: Type) -> Type {
    let (Some(memref), Some(layout)) = (ty.get::<MemRefType>(), Strides::of(ty)) else { return ty };
    let is_default = memref.layout().is_none()
        || (layout == Strides::row_major(&sizes_of(ty)) && layout.strides.iter().all(Option::is_some));
    Type::new(memref.clone().with_layout((!is_default).then(|| layout.to_attribute())))
}
