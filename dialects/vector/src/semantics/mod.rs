//! What the ops compute, in a few general forms.
//!
//! The interpreter, the folds and the lowering all start from these descriptions, so each of them has one rule for a whole
//! family of ops. Elements are numbered in row-major order, and a scalable dimension has the size that is written.

mod accumulation;
mod numbers;
mod rearrangement;
mod window;

pub(crate) use accumulation::Accumulation;
pub(crate) use numbers::{can_fuse, cast_bits, combine, fused_multiply_add, neutral};
pub(crate) use rearrangement::{Element, Rearrangement, rearranging_ops};
pub(crate) use window::{Window, mask_elements};
