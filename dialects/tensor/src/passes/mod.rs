//! What the dialect offers to the generic passes.

mod fold;
mod lowering;
mod patterns;
mod sizes;

use isogloss_ir::{OpDef, Registry};
use isogloss_passes::Inlining;
use isogloss_passes::conversion::Lowering;
use isogloss_passes::rewrite::{ConstantMaker, Patterns, make_constant};
pub use lowering::needs_bufferization;

use crate::ops::*;

pub(crate) fn register(registry: &mut Registry) {
    let (collapse, expand, reshape) = (CollapseShape::op_name(), ExpandShape::op_name(), Reshape::op_name());
    let patterns = Patterns::new()
        .with(patterns::cast_of_cast)
        .with(patterns::bitcast_of_bitcast)
        .with(patterns::dim_of_same_shape)
        .with(patterns::extract_of_cast)
        .with(patterns::extract_of_generate)
        .with(patterns::slice_of_cast)
        .with(patterns::slice_into_cast)
        .with(patterns::overwritten_slice)
        .with(patterns::collapse_of_cast)
        .with(patterns::collapse_of_collapse)
        .with(patterns::expand_of_expand)
        .with(patterns::collapse_of_expand)
        .with_for_each([collapse, expand], patterns::merge_static_reshapes)
        .with_for_each([collapse, expand, reshape, ExtractSlice::op_name()], patterns::part_of_splat)
        .with_for_each([collapse, expand, reshape], patterns::reshape_of_elements)
        .with(patterns::reshape_of_reshape)
        .with(patterns::concat_of_one)
        .with_for_each([Empty::op_name(), Generate::op_name(), Splat::op_name()], sizes::constant_sizes)
        .with(sizes::constant_extracted_slice)
        .with_for_each([InsertSlice::op_name(), ParallelInsertSlice::op_name()], sizes::constant_inserted_slice)
        .with(sizes::constant_expansion)
        .with(sizes::constant_padding);
    registry.provide(patterns).provide(Inlining::all());
    registry.provide(ConstantMaker::new(|b, value, ty| make_constant(b, "arith", value, ty)));
    registry.provide(Lowering::new().with_pass(lowering::RefuseTensors));
}
