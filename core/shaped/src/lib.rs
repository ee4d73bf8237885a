//! What dialects of arrays share. It names no dialect, so yours can use all of it.
//!
//! | For | See |
//! |---|---|
//! | A list whose entries are each a number or an operand | [`MixedIndex`], [`IndexList`], [`DynamicIndexList`] |
//! | Offsets, sizes and strides | [`Slice`], [`Slicing`], [`dropped_dimensions`] |
//! | Reshapes that merge or split dimensions | [`Reassociation`], [`Groups`] |
//! | Ops that are given the arrays that they write | [`DestinationStyle`] |
//! | Parallel loops that write shared tensors | [`HoldsParallelWrites`], [`CombinesInParallel`] |
//! | The layout of a memref | [`Strides`] |
//! | Sizes that a type may not know | [`Extent`], [`extent`], [`have_compatible_shapes`] |

#![forbid(unsafe_code)]

pub mod extent;

mod destination;
mod index_list;
mod index_syntax;
mod parallel;
mod queries;
mod reassociation;
mod shapes;
mod slice;
mod strides;

pub use destination::{DestinationStyle, DestinationStyleOp};
pub use extent::Extent;
pub use index_list::{DYNAMIC, IndexList, MixedIndex, SplitIndices};
pub use index_syntax::{DynamicIndexList, IndexListSyntax, ParenthesizedIndexList, ParsedIndexList};
pub use parallel::{CombinesInParallel, HoldsParallelWrites};
pub use queries::DimensionSize;
pub use reassociation::{Groups, Reassociation};
pub use shapes::{
    are_compatible_shapes, dropped_dimensions, dynamic_count, has_static_shape, have_compatible_shapes,
    is_at_least_as_static, rank_of, shape_of, sizes_of,
};
pub use slice::{OwnedSlice, Slice, Slicing, SlicingOp};
pub use strides::{Strides, canonical_layout, contiguous_rank, has_unknown_layout, is_contiguous};
