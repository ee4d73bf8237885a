//! `linalg.generic`

use isogloss_ir::affine::AffineMap;
use isogloss_ir::attributes::Array;
use isogloss_ir::constraints::RankedTensor;
use isogloss_ir::define::Enumeration;
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::traits::RecursiveEffects;
use isogloss_ir::{
    Attribute, BlockId, Builder, Dictionary, Op, OpId, OpState, Parsed, Parser, Printer, RegionStyle, ResultNames,
    Text, ValueId, op,
};
use isogloss_passes::interpreter::Interpret;
use isogloss_shaped::DestinationStyle;

use super::syntax::{parse_operands, parse_results, print_operands, print_results};
use super::{Yield, name_arguments, result_types, with_empty_body};
use crate::Structured;
use crate::attributes::{IndexingMaps, IteratorType, IteratorTypes};
use crate::types::{ArrayOrElement, RankedArray};

/// The structured op that spells out its loops, its maps and its body.
///
/// ```mlir
/// linalg.generic {
///   indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
///   iterator_types = ["parallel", "reduction"]
/// } ins(%matrix : memref<?x?xf32>) outs(%sums : memref<?xf32>) {
/// ^bb0(%x: f32, %sum: f32):
///   %new = arith.addf %sum, %x : f32
///   linalg.yield %new : f32
/// }
/// ```
#[op(
    "linalg.generic",
    traits(RecursiveEffects),
    interfaces(DestinationStyle, Structured, MemoryEffects, Interpret),
    terminator = Yield,
    parse = parse_generic,
    print = print_generic,
    custom_if = has_operands,
    names = suggest_names
)]
pub struct Generic {
    inputs: Vec<Operand<ArrayOrElement>>,
    outputs: Vec<Operand<RankedArray>>,
    /// For each operand, the map from the counters of the loops to its indices.
    indexing_maps: Property<IndexingMaps>,
    /// The kind of each loop.
    iterator_types: Property<IteratorTypes>,
    /// A description for readers.
    doc: Option<Property<Text>>,
    /// The name of a function that does the same. No pass here calls it.
    library_call: Option<Property<Text>>,
    result_tensors: Vec<Output<RankedTensor>>,
    region: Region<OneBlock>,
}

impl Generic<'_> {
    /// Makes the op, and returns it and its empty body, which takes an element of each operand.
    pub fn define(
        builder: &mut Builder<'_>,
        inputs: &[ValueId],
        outputs: &[ValueId],
        maps: Vec<AffineMap>,
        kinds: Vec<IteratorType>,
    ) -> (OpId, BlockId) {
        let results = result_types(builder, outputs);
        let op = Self::build(builder, inputs, outputs, maps, kinds, &results);
        with_empty_body(builder, op)
    }
}

impl<'a> Structured<'a> for Generic<'a> {
    fn operand_maps(&self) -> Vec<AffineMap> {
        self.indexing_maps().to_vec()
    }

    fn loop_kinds(&self) -> Vec<IteratorType> {
        self.iterator_types()
    }
}

fn suggest_names(op: Op<'_>, names: &mut ResultNames<'_>) {
    name_arguments(op, "out", names);
}

/// Without `ins` or `outs` before it, the body would be read as a dictionary.
fn has_operands(op: Op<'_>) -> bool {
    !op.operands().is_empty()
}

fn parse_generic(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let start = p.offset();
    let header = if p.is_at("{") { Some(p.dictionary()?) } else { p.attribute()?.get::<Dictionary>().cloned() };
    let Some(mut header) = header else { return Err(p.error_at(start, "expected a dictionary")) };
    let Some(kinds) = header.remove("iterator_types").as_ref().and_then(iterator_types_of) else {
        return Err(p.error_at(start, r#"expected `iterator_types`, an array of "parallel" and "reduction""#));
    };
    state.set_attributes(header).set_property("iterator_types", Attribute::new(kinds));
    parse_operands(p, state)?;
    if p.eat("attrs") {
        p.expect("=")?;
        p.attributes(state)?;
    }
    state.add_regions([p.region_as_written(&[])?]);
    parse_results(p, state)
}

/// The property for what the custom form writes as an array of strings.
fn iterator_types_of(written: &Attribute) -> Option<Array> {
    let kind_of = |entry: &Attribute| match entry.as_text() {
        Some(text) => IteratorType::from_keyword(text.as_str()?),
        None => IteratorType::from_attribute(entry),
    };
    written.get::<Array>()?.iter().map(|entry| kind_of(entry).map(IteratorType::to_attribute)).collect()
}

fn print_generic(op: Generic<'_>, p: &mut Printer<'_>) {
    p.text(" {").group(|p| {
        if let Some(doc) = op.attribute("doc") {
            p.text("doc = ").print(doc).text(",").soft_break();
        }
        if let Some(maps) = op.attribute("indexing_maps") {
            p.text("indexing_maps = ").print(maps).text(",").soft_break();
        }
        p.text("iterator_types = [").list_with(op.iterator_types(), |p, kind| p.string(kind.keyword())).text("]");
        if let Some(function) = op.attribute("library_call") {
            p.text(",").soft_break().text("library_call = ").print(function);
        }
        p
    });
    p.text("}");
    print_operands(*op, p);
    if !op.discardable_attributes().is_empty() {
        // MLIR has two spaces here.
        p.soft_break().text("attrs =  ").dictionary(op.discardable_attributes().iter());
    }
    p.text(" ").region(op.region(), RegionStyle::new());
    print_results(*op, p);
}
