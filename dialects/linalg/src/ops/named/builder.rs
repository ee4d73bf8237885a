//! The builder of named ops.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::types::TensorType;
use isogloss_ir::{Attribute, Builder, Diagnostics, OpId, OpState, Type, ValueId};

use super::{Family, Named, NamedKind};
use crate::attributes::{IndexingMaps, TypeFn};
use crate::ops::result_types;

impl Named<'_> {
    /// Starts an op of this `kind`. Its result, if `output` is a tensor, and its body follow from the operands.
    pub fn builder(kind: NamedKind, inputs: &[ValueId], output: ValueId) -> NamedBuilder {
        let mut state = OpState::new(kind.op_name());
        state.add_operands(inputs.iter().copied()).add_operand(output).set_operand_sizes(&[inputs.len(), 1]);
        if kind.family() == Family::Matmul {
            state.set_property("indexing_maps", kind.default_maps_property().clone());
        }
        NamedBuilder { kind, output, state, undeclared: None }
    }
}

/// A named op that is not yet built, with a method for each property that some kinds have.
#[derive(Debug)]
#[must_use = "nothing is built until `build` or `try_build` is called"]
pub struct NamedBuilder {
    kind: NamedKind,
    output: ValueId,
    state: OpState,
    /// A property that was set, although this kind does not have it.
    undeclared: Option<&'static str>,
}

fn axis_entries(entries: &[i64]) -> Attribute {
    let ty = Type::new(TensorType::ranked([entries.len() as u64], Type::i64()));
    Attribute::new(DenseElements::new(ty, entries.iter().map(|&entry| entry.into())).expect("they fit their type"))
}

impl NamedBuilder {
    fn with(mut self, property: &'static str, value: Attribute) -> Self {
        match self.state.name().property_slot(property) {
            Some(slot) => _ = self.state.set_property_at(slot, Some(value)),
            None => self.undeclared = Some(property),
        }
        self
    }

    /// Sets the step of the window along each axis, for a convolution or a pooling.
    pub fn strides(self, strides: &[i64]) -> Self {
        self.with("strides", axis_entries(strides))
    }

    /// Sets how far apart the elements of the window are along each axis, for a convolution or a pooling.
    pub fn dilations(self, dilations: &[i64]) -> Self {
        self.with("dilations", axis_entries(dilations))
    }

    /// Sets how integers are converted, for a copy or a product of matrices.
    pub fn cast(self, cast: TypeFn) -> Self {
        self.with("cast", cast.to_attribute())
    }

    /// Sets the map of each operand, for a product of matrices.
    pub fn indexing_maps(self, maps: Vec<AffineMap>) -> Self {
        self.with("indexing_maps", IndexingMaps::write(maps.into()))
    }

    /// Makes the op if it is valid. Otherwise the IR stays as it was, and the error is at the builder's location.
    pub fn try_build(mut self, builder: &mut Builder<'_>) -> Result<OpId, Diagnostics> {
        self.state.add_results(result_types(builder, &[self.output])).add_empty_regions(1);
        let op = builder.insert(self.state);
        if let Some(property) = self.undeclared {
            let error = builder.op(op).error(format_args!("has no property `{property}`"));
            builder.erase_op(op).expect("nothing uses an op that was just made");
            return Err(error.into());
        }
        self.kind.implied().complete(builder, op)
    }

    /// Makes the op.
    ///
    /// # Panics
    /// If it is not valid.
    #[track_caller]
    pub fn build(self, builder: &mut Builder<'_>) -> OpId {
        self.try_build(builder).unwrap_or_else(|errors| panic!("{errors}"))
    }
}
