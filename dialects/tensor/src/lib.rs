//! MLIR's `tensor` dialect for isogloss: arrays that are values, and so never change.
//!
//! ```
//! use isogloss_ir::{Context, Ir, Type};
//! use isogloss_shaped::Reassociation;
//! use isogloss_tensor::TensorDialect;
//! use isogloss_tensor::ops::{CollapseShape, Empty};
//!
//! let mut ir = Ir::new(&Context::new().with::<TensorDialect>()?);
//! let b = &mut ir.builder_at_end();
//! let matrix = Empty::create(b, &[2.into(), 3.into()], Type::f32());
//! CollapseShape::create(b, matrix, Reassociation::from_lengths([2]));
//! assert!(ir.to_string().contains("tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod ops;
mod passes;
pub mod types;

use ops::*;
pub use passes::needs_bufferization;

/// Ops that make, read, slice and reshape tensors. A tensor is a value: an op that writes one gives a new tensor.
///
/// The ops are read, verified, folded and printed. They cannot be run or lowered, because that needs *bufferization*,
/// which chooses a buffer for each tensor. `--lower-to-llvm` reports the first one in each function.
///
/// `--canonicalize` computes ops on constants, and finds the sizes and elements of a tensor in the op that made it. It
/// turns constant sizes, offsets and strides into numbers in the op, merges chains of casts and reshapes, and removes
/// slices, reshapes and padding that change nothing.
#[isogloss_ir::dialect(
    "tensor",
    ops(
        Bitcast, Cast, CollapseShape, Concat, Dim, Empty, ExpandShape, Extract, ExtractSlice, FromElements, Gather,
        Generate, Insert, InsertSlice, Pad, ParallelInsertSlice, Rank, Reshape, Scatter, Splat, Yield
    ),
    requires(isogloss_arith::ArithDialect),
    register = passes::register
)]
pub struct TensorDialect;
