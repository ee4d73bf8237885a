//! `linalg.softmax`

use isogloss_ir::constraints::RankedTensor;
use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Builder, OpId, ValueId, Verdict, ensure, op};
use isogloss_passes::interpreter::Interpret;
use isogloss_shaped::{DestinationStyle, have_compatible_shapes, sizes_of};

use super::result_types;
use crate::types::RankedArray;

/// Turns each row along `dimension` into weights whose sum is 1. With `m` the greatest element of the row, an element
/// `x` becomes `exp(x - m)`, divided by the sum of that over the row.
#[op(
    "linalg.softmax",
    interfaces(DestinationStyle, MemoryEffects, Interpret),
    syntax = "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
              `outs` `(` $output `:` type($output) `)` (`->` type($weights)^)?",
    verify = verify_softmax
)]
pub struct Softmax {
    input: Operand<RankedArray>,
    output: Operand<RankedArray>,
    dimension: Property<i64>,
    weights: Vec<Output<RankedTensor>>,
}

impl Softmax<'_> {
    /// Makes the op, which has a result if `output` is a tensor.
    pub fn create(builder: &mut Builder<'_>, input: ValueId, output: ValueId, dimension: usize) -> OpId {
        let results = result_types(builder, &[output]);
        Self::build(builder, input, output, dimension as i64, &results)
    }
}

impl<'a> MemoryEffects<'a> for Softmax<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        for (kind, operand) in [(EffectKind::Read, self.input()), (EffectKind::Write, self.output())] {
            if operand.ty().is::<MemRefType>() {
                visit(Effect::on(kind, operand));
            }
        }
    }
}

fn verify_softmax(op: Softmax<'_>) -> Verdict {
    let (input, output, dimension) = (op.input().ty(), op.output().ty(), op.dimension());
    let is_alike = input.element_or_self() == output.element_or_self() && have_compatible_shapes(input, output);
    ensure!(op, is_alike, "needs one shape and element type in '{input}' and '{output}'");
    let has_dimension = (0..sizes_of(input).len() as i64).contains(&dimension);
    ensure!(op, has_dimension, "works along dimension {dimension}, which '{input}' does not have");
    Ok(())
}
