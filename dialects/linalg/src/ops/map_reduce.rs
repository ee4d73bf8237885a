//! `linalg.map` and `linalg.reduce`, which imply their maps and spell out their bodies.
//!
//! Both have a short form for a body of one op, the *payload*: `linalg.map { arith.addf } ins(..) outs(..)`.

use isogloss_arith::attributes::FastMathFlags;
use isogloss_ir::affine::AffineMap;
use isogloss_ir::constraints::AnyTensor;
use isogloss_ir::define::Enumeration;
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::traits::RecursiveEffects;
use isogloss_ir::{
    Attribute, BlockId, Builder, Identifier, Op, OpDef, OpId, OpName, OpState, Parsed, Parser, Printer, RegionStyle,
    ResultNames, ValueId, Values, Verdict, bail, ensure, op,
};
use isogloss_passes::interpreter::Interpret;
use isogloss_shaped::{DestinationStyle, sizes_of};

use super::rearrange::{check_dimensions, remaining_dimensions};
use super::syntax::{OperandTypes, parse_dimensions, parse_operands, print_dimensions, print_operands};
use super::{Yield, name_arguments, result_types, results_named, with_empty_body};
use crate::Structured;
use crate::attributes::IteratorType;
use crate::types::{RankedArray, element_of};

/// Computes each element of `init` from the elements of the inputs at the same indices. All have one shape.
///
/// ```mlir
/// linalg.map { arith.addf } ins(%a, %b : memref<8xf32>, memref<8xf32>) outs(%c : memref<8xf32>)
/// linalg.map ins(%a : memref<8xf32>) outs(%c : memref<8xf32>) (%x: f32, %old: f32) {
///   %square = arith.mulf %x, %x : f32
///   linalg.yield %square : f32
/// }
/// ```
#[op(
    "linalg.map",
    traits(RecursiveEffects),
    interfaces(DestinationStyle, Structured, MemoryEffects, Interpret),
    terminator = Yield,
    parse = parse_map,
    print = print_map,
    verify = verify_map,
    names = suggest_names("mapped")
)]
pub struct Map {
    inputs: Vec<Operand<RankedArray>>,
    init: Operand<RankedArray>,
    mapped: Vec<Output<AnyTensor>>,
    mapper: Region<OneBlock>,
}

impl Map<'_> {
    /// Makes the op, and returns it and its empty body, which takes an element of each operand.
    pub fn define(builder: &mut Builder<'_>, inputs: &[ValueId], init: ValueId) -> (OpId, BlockId) {
        let results = result_types(builder, &[init]);
        let op = Self::build(builder, inputs, init, &results);
        with_empty_body(builder, op)
    }
}

impl<'a> Structured<'a> for Map<'a> {
    fn operand_maps(&self) -> Vec<AffineMap> {
        vec![AffineMap::identity(sizes_of(self.init().ty()).len()); self.operands().len()]
    }

    fn loop_kinds(&self) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; sizes_of(self.init().ty()).len()]
    }
}

fn verify_one_shape(op: Op<'_>, arrays: Values<'_>) -> Verdict {
    let mut types = arrays.types();
    let Some(first) = types.next() else { return Ok(()) };
    if let Some(other) = types.find(|ty| ty.shape() != first.shape()) {
        bail!(op, "needs one shape in '{first}' and '{other}'");
    }
    Ok(())
}

fn verify_map(op: Map<'_>) -> Verdict {
    verify_one_shape(*op, op.operands())
}

/// Combines the elements of each input along `dimensions`, into the init at the same position. The inits have the other
/// dimensions of the inputs.
///
/// ```mlir
/// linalg.reduce { arith.addf } ins(%matrix : memref<4x8xf32>) outs(%sums : memref<4xf32>) dimensions = [1]
/// ```
#[op(
    "linalg.reduce",
    traits(RecursiveEffects),
    interfaces(DestinationStyle, Structured, MemoryEffects, Interpret),
    equal_sizes,
    terminator = Yield,
    parse = parse_reduce,
    print = print_reduce,
    verify = verify_reduce,
    names = suggest_names("reduced")
)]
pub struct Reduce {
    inputs: Vec<Operand<RankedArray>>,
    inits: Vec<Operand<RankedArray>>,
    /// In ascending order.
    dimensions: Property<Vec<i64>>,
    reduced: Vec<Output<AnyTensor>>,
    combiner: Region<OneBlock>,
}

impl Reduce<'_> {
    /// Makes the op, and returns it and its empty body, which takes an element of each operand.
    pub fn define(b: &mut Builder<'_>, inputs: &[ValueId], inits: &[ValueId], dimensions: &[i64]) -> (OpId, BlockId) {
        let results = result_types(b, inits);
        let op = Self::build(b, inputs, inits, dimensions.to_vec(), &results);
        with_empty_body(b, op)
    }

    fn rank(self) -> usize {
        sizes_of(self.operand(0).ty()).len()
    }
}

impl<'a> Structured<'a> for Reduce<'a> {
    fn operand_maps(&self) -> Vec<AffineMap> {
        let (rank, count) = (self.rank(), self.inputs().len());
        let mut maps = vec![AffineMap::identity(rank); count];
        maps.resize(2 * count, AffineMap::projection(rank, remaining_dimensions(rank, self.dimensions())));
        maps
    }

    fn loop_kinds(&self) -> Vec<IteratorType> {
        let mut kinds = vec![IteratorType::Parallel; self.rank()];
        for dimension in self.dimensions().integers() {
            kinds[dimension as usize] = IteratorType::Reduction;
        }
        kinds
    }
}

fn verify_reduce(op: Reduce<'_>) -> Verdict {
    let (Some(input), Some(init)) = (op.inputs().next(), op.inits().next()) else { bail!(op, "needs an input") };
    verify_one_shape(*op, op.inputs())?;
    verify_one_shape(*op, op.inits())?;
    ensure!(op, op.dimensions().integers().is_sorted(), "needs its dimensions in ascending order");
    check_dimensions(*op, input.ty(), op.dimensions(), init.ty())
}

fn suggest_names(result_name: &'static str) -> impl Fn(Op<'_>, &mut ResultNames<'_>) {
    move |op, names| {
        results_named(result_name)(op, names);
        name_arguments(op, "init", names);
    }
}

/// Which arguments of the body a payload takes.
#[derive(Clone, Copy)]
enum PayloadOperands {
    /// Those of the inputs.
    Inputs,
    /// That of the init, and then those of the inputs.
    InitFirst,
}

impl PayloadOperands {
    fn pick<T: Copy>(self, arguments: &[T]) -> Vec<T> {
        let Some((&init, inputs)) = arguments.split_last() else { return Vec::new() };
        match self {
            Self::Inputs => inputs.to_vec(),
            Self::InitFirst => [&[init], inputs].concat(),
        }
    }
}

/// Reads `{ name {attributes} }`, if that is next.
fn parse_payload(p: &mut Parser<'_>) -> Parsed<Option<OpState>> {
    if !p.eat("{") {
        return Ok(None);
    }
    let (start, word, context) = (p.offset(), p.identifier()?, p.context());
    let namespace = word.split_once('.').map_or(word, |(namespace, _)| namespace);
    let may_be_unknown = context.allows_unknown_in(namespace) || p.may_carry(namespace);
    let Some(name) = context.op_name(word).or_else(|| may_be_unknown.then(|| OpName::unregistered(word))) else {
        return Err(p.error_at(start, format_args!("there is no op '{word}'")));
    };
    let mut payload = OpState::new(name);
    if p.is_at("{") {
        payload.set_attributes(p.dictionary()?);
    }
    p.expect("}")?;
    Ok(Some(payload))
}

/// Reads what follows the operands: the attributes, and the body unless there is a `payload`.
fn parse_body(
    p: &mut Parser<'_>,
    state: &mut OpState,
    operands: &OperandTypes,
    payload: Option<OpState>,
    order: PayloadOperands,
) -> Parsed<()> {
    operands.add_tied_results(state);
    p.attributes(state)?;
    let Some(mut payload) = payload else {
        let arguments: Vec<_> = p.delimited("(", ")", Parser::argument)?;
        state.add_regions([p.region_as_written(&arguments)?]);
        return Ok(());
    };
    let region = p.implied_region(|block| {
        let &[output] = operands.outputs() else { return Err("needs one output in its short form".to_owned()) };
        let arguments: Vec<_> = operands.all.iter().map(|&ty| block.add_argument(element_of(ty))).collect();
        payload.add_operands(order.pick(&arguments)).add_result(element_of(output));
        let mut end = OpState::new(Yield::op_name());
        end.add_operands(block.append(payload));
        block.append(end);
        Ok(())
    })?;
    state.add_regions([region]);
    Ok(())
}

/// The one op of the body, if the short form can stand for the body.
fn payload_of(op: Op<'_>, order: PayloadOperands) -> Option<Op<'_>> {
    let body = op.region(0).entry()?;
    let (payload, end) = (body.first_op()?, body.last_op()?);
    let is_whole_body = payload.next() == Some(end) && end.discardable_attributes().is_empty();
    let is_plain = !payload.has_regions() && (payload.name().is_registered() || payload.property_at(0).is_none());
    let is_identifier =
        payload.name().as_str().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._$".contains(&byte))
            && payload.name().as_str().starts_with(|first: char| first.is_ascii_alphabetic());
    let is_short = is_whole_body
        && is_plain
        && is_identifier
        && payload.results().len() == 1
        && end.operands().eq(payload.results())
        && !payload.operands().is_empty()
        && payload.operands().ids() == order.pick(&body.arguments().ids());
    is_short.then_some(payload)
}

fn print_payload(p: &mut Printer<'_>, payload: Option<Op<'_>>) {
    let Some(payload) = payload else { return };
    // As in MLIR, properties that have their default are shown, except for fast-math flags.
    let is_shown = |&(name, value): &(Identifier, &Attribute)| {
        FastMathFlags::from_attribute(value) != Some(FastMathFlags::NONE)
            || payload.explicit_properties().any(|(explicit, _)| explicit == name)
    };
    let mut shown: Vec<_> =
        payload.properties().filter(is_shown).chain(payload.discardable_attributes().iter()).collect();
    shown.sort_by_key(|&(name, _)| name);
    p.text(" { ").text(payload.name().as_str());
    if !shown.is_empty() {
        p.text(" ").dictionary(shown);
    }
    p.text(" }");
}

/// Prints the body on a new line, after its arguments.
fn print_body(op: Op<'_>, p: &mut Printer<'_>) {
    let arguments = op.region(0).entry().into_iter().flat_map(|body| body.arguments());
    p.indented(|p| {
        p.newline().text("(").list_with(arguments, Printer::argument).text(") ");
        p.region(op.region(0), RegionStyle::new().hide_arguments());
    });
}

fn parse_map(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let payload = parse_payload(p)?;
    let operands = parse_operands(p, state)?;
    if operands.outputs().len() != 1 {
        return Err(p.op_error("'linalg.map' op needs one output"));
    }
    parse_body(p, state, &operands, payload, PayloadOperands::Inputs)
}

fn print_map(op: Op<'_>, p: &mut Printer<'_>) {
    let payload = payload_of(op, PayloadOperands::Inputs);
    print_payload(p, payload);
    print_operands(op, p);
    p.attributes(op, &[]);
    if payload.is_none() {
        print_body(op, p);
    }
}

fn parse_reduce(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let payload = parse_payload(p)?;
    let operands = parse_operands(p, state)?;
    if operands.outputs().len() != operands.input_count {
        return Err(p.op_error("'linalg.reduce' op needs one output for each input"));
    }
    parse_dimensions(p, state, "dimensions")?;
    parse_body(p, state, &operands, payload, PayloadOperands::InitFirst)
}

fn print_reduce(op: Reduce<'_>, p: &mut Printer<'_>) {
    let payload = payload_of(*op, PayloadOperands::InitFirst);
    print_payload(p, payload);
    print_operands(*op, p);
    print_dimensions(*op, p, "dimensions", op.dimensions());
    if payload.is_none() {
        print_body(*op, p);
    }
}
