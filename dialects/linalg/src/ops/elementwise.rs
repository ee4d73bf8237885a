//! `linalg.elementwise`

use isogloss_ir::affine::AffineMap;
use isogloss_ir::constraints::RankedTensor;
use isogloss_ir::define::{Enumeration, PropertyValue};
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::traits::RecursiveEffects;
use isogloss_ir::{Builder, Diagnostics, OpId, OpState, Parsed, Parser, Printer, Type, ValueId, Verdict, ensure, op};
use isogloss_passes::interpreter::Interpret;
use isogloss_passes::rewrite::KeepsConstants;
use isogloss_shaped::{DestinationStyle, sizes_of};

use super::implied::{Implied, print_implied};
use super::syntax::{parse_maps, print_maps};
use super::{Yield, result_types};
use crate::Structured;
use crate::attributes::{ElementwiseKind, IndexingMaps, IteratorType};
use crate::formula::Expression;
use crate::types::{ArrayOrElement, RankedArray};

/// Applies the function `kind` to the elements of its inputs. The maps may transpose or broadcast them.
///
/// ```mlir
/// linalg.elementwise kind=#linalg.elementwise_kind<add>
///   indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]
///   ins(%rows, %bias : memref<4x8xf32>, memref<8xf32>) outs(%sums : memref<4x8xf32>)
/// ```
#[op(
    "linalg.elementwise",
    traits(RecursiveEffects, KeepsConstants),
    interfaces(DestinationStyle, Structured, MemoryEffects, Interpret),
    terminator = Yield,
    parse = parse_elementwise,
    print = print_elementwise,
    custom_if = has_implied_body,
    verify = verify_elementwise
)]
pub struct Elementwise {
    inputs: Vec<Operand<ArrayOrElement>>,
    outputs: Vec<Operand<RankedArray>>,
    kind: Property<ElementwiseKind>,
    /// There is a loop for each dimension of the output. By default, each map is the identity.
    indexing_maps: Option<Property<IndexingMaps>>,
    result_tensors: Vec<Output<RankedTensor>>,
    region: Region<OneBlock>,
}

impl Elementwise<'_> {
    /// Makes the op with its body, if it is valid. Without `maps`, each is the identity.
    pub fn create(
        builder: &mut Builder<'_>,
        kind: ElementwiseKind,
        inputs: &[ValueId],
        output: ValueId,
        maps: Option<Vec<AffineMap>>,
    ) -> Result<OpId, Diagnostics> {
        let maps = maps.unwrap_or_else(|| identities(builder.value(output).ty(), inputs.len() + 1));
        let results = result_types(builder, &[output]);
        let op = Self::builder(inputs, &[output], kind, &results).indexing_maps(IndexingMaps(maps)).build(builder);
        with_implied(kind, |implied| implied.complete(builder, op.id()))
    }

    fn output_type(self) -> Type {
        self.outputs().next().expect("it has an output").ty()
    }
}

/// So many identity maps, of the rank of `output`.
fn identities(output: Type, count: usize) -> Vec<AffineMap> {
    vec![AffineMap::identity(sizes_of(output).len()); count]
}

fn with_implied<T>(kind: ElementwiseKind, work: impl FnOnce(Implied<'_>) -> T) -> T {
    let expression = Expression::of_inputs(kind.function(), kind.arity());
    work(Implied { expression: &expression, input_count: kind.arity(), follows_cast: false })
}

impl<'a> Structured<'a> for Elementwise<'a> {
    fn operand_maps(&self) -> Vec<AffineMap> {
        match self.indexing_maps() {
            Some(maps) => maps.to_vec(),
            None => identities(self.output_type(), self.operands().len()),
        }
    }

    fn loop_kinds(&self) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; sizes_of(self.output_type()).len()]
    }
}

fn verify_elementwise(op: Elementwise<'_>) -> Verdict {
    ensure!(op, op.outputs().len() == 1, "needs one output");
    Ok(())
}

fn has_implied_body(op: Elementwise<'_>) -> bool {
    with_implied(op.kind(), |implied| implied.is_body_of(*op))
}

fn parse_elementwise(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    p.expect("kind")?;
    p.expect("=")?;
    let start = p.offset();
    let Some(kind) = ElementwiseKind::from_attribute(&p.attribute()?) else {
        return Err(p.error_at(start, "expected a `#linalg.elementwise_kind`"));
    };
    state.set_property("kind", kind.to_attribute());
    if let Some(maps) = parse_maps(p)? {
        state.set_property("indexing_maps", maps);
    }
    let output = with_implied(kind, |implied| implied.parse(p, state))?;
    if state.property("indexing_maps").is_none() {
        state.set_property("indexing_maps", IndexingMaps::write(identities(output, kind.arity() + 1).into()));
    }
    Ok(())
}

fn print_elementwise(op: Elementwise<'_>, p: &mut Printer<'_>) {
    p.text(" kind=").print(&op.kind().to_attribute());
    if op.indexing_maps().is_some_and(|maps| !maps.iter().all(AffineMap::is_identity)) {
        print_maps(*op, p);
    }
    print_implied(*op, p);
}
