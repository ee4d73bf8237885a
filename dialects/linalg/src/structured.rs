//! What all structured ops have in common: a nest of loops, an affine map for each operand, and a body.
//!
//! No op states how often its loops run. The maps take the counters of the loops to the indices of an operand, so a
//! result of a map that is just one counter ties that loop to a dimension of the operand. The first such dimension gives
//! the *extent* of the loop. The check here, the interpreter and the lowering all start from that.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::interfaces::{Effect, EffectKind};
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Block, Op, ShortList, Type, Value, Values, Verdict, bail, counted, ensure, interface, separated};
use isogloss_shaped::{DestinationStyleOp, Extent, sizes_of};

use crate::attributes::IteratorType;
use crate::ops::{Index, Yield};
use crate::types::{element_of, is_array};

/// An op that runs the one block of its region for each point of a nest of loops.
///
/// The block takes an element of each operand, and ends in a `linalg.yield` of an element for each output. The op must
/// also have [`DestinationStyle`](isogloss_shaped::DestinationStyle), whose destinations are its last operands. The
/// dialect's passes lower and generalize any op that has this interface.
#[interface(verify = verify_operands, verify_regions = verify_nest)]
pub trait Structured<'a> {
    /// For each operand, the map from the counters of the loops to the indices of its element.
    fn operand_maps(&self) -> Vec<AffineMap>;

    /// The kind of each loop, from the outermost.
    fn loop_kinds(&self) -> Vec<IteratorType>;
}

/// A dimension of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OperandDimension {
    pub(crate) operand: usize,
    pub(crate) dimension: usize,
}

impl<'a> StructuredOp<'a> {
    /// The block that computes one element of each output.
    pub fn body(self) -> Block<'a> {
        self.region(0).entry().expect("a structured op has a body")
    }

    /// The operands that it writes.
    pub fn outputs(self) -> Values<'a> {
        self.destination_style().destinations()
    }

    /// The operands before the outputs.
    pub fn inputs(self) -> Values<'a> {
        self.operands().slice(..self.operands().len() - self.outputs().len())
    }

    /// What the body yields.
    pub fn yielded(self) -> Values<'a> {
        self.body().last_op().expect("the body ends in a yield").operands()
    }

    /// Whether its arrays are memrefs.
    pub fn is_on_buffers(self) -> bool {
        self.destination_style().is_on_buffers()
    }

    /// Whether its arrays are tensors.
    pub fn is_on_tensors(self) -> bool {
        self.destination_style().is_on_tensors()
    }

    /// How often each loop runs, as far as the types of the operands tell.
    pub fn static_extents(self) -> Vec<Extent> {
        let size_at = |at: OperandDimension| array_sizes(self.operand(at.operand).ty())[at.dimension];
        self.extent_sources(&self.operand_maps()).into_iter().map(size_at).collect()
    }

    /// For each loop of a valid op with these `maps`, the dimension that gives its extent.
    pub(crate) fn extent_sources(self, maps: &[AffineMap]) -> Vec<OperandDimension> {
        let loops = maps.first().map_or(0, AffineMap::dimension_count);
        find_extent_sources(maps, loops).expect("each loop of a valid op has an extent")
    }

    fn destination_style(self) -> DestinationStyleOp<'a> {
        self.cast().expect("a structured op has destinations")
    }
}

/// The sizes of an operand of type `ty`. A single element has none, even if it is a vector.
pub(crate) fn array_sizes(ty: Type) -> ShortList<Extent> {
    if is_array(ty) { sizes_of(ty) } else { ShortList::default() }
}

/// The effects of a structured op besides those of its body. An operand is read only if the body uses its element.
pub(crate) fn visit_effects<'a>(op: Op<'a>, visit: &mut dyn FnMut(Effect<'a>)) {
    let op: StructuredOp<'a> = op.cast().expect("the op is structured");
    let is_buffer = |value: &Value<'_>| value.ty().is::<MemRefType>();
    for (operand, element) in op.operands().zip(op.body().arguments()) {
        if is_buffer(&operand) && element.is_used() {
            visit(Effect::on(EffectKind::Read, operand));
        }
    }
    for output in op.outputs().filter(is_buffer) {
        visit(Effect::on(EffectKind::Write, output));
    }
}

/// For each of so many `loops`, the dimension that gives its extent. The error is a loop that has none.
fn find_extent_sources(maps: &[AffineMap], loops: usize) -> Result<Vec<OperandDimension>, usize> {
    let mut sources = vec![None; loops];
    for (operand, map) in maps.iter().enumerate() {
        for (dimension, index) in map.results().enumerate() {
            if let Some(counter) = index.as_dimension() {
                sources[counter].get_or_insert(OperandDimension { operand, dimension });
            }
        }
    }
    sources.into_iter().enumerate().map(|(counter, source)| source.ok_or(counter)).collect()
}

fn verify_operands(op: StructuredOp<'_>) -> Verdict {
    let Some(style) = op.cast::<DestinationStyleOp>() else { bail!(op, "is structured, but has no destinations") };
    let is_uniform = style.is_on_buffers() || style.is_on_tensors() || op.operands().is_empty();
    ensure!(op, is_uniform, "needs either tensors or memrefs among its operands, and not both");
    ensure!(op, op.regions().len() == 1 && op.region(0).single_block().is_some(), "needs a body of one block");
    Ok(())
}

fn verify_nest(op: StructuredOp<'_>) -> Verdict {
    let (maps, loops) = (op.operand_maps(), op.loop_kinds().len());
    let types: ShortList<Type> = op.operand_types().collect();
    if let Err(why) = check_maps(&maps, loops, &types) {
        bail!(op, "{why}");
    }
    verify_body(op, loops)
}

/// Checks that `maps` fit a nest of so many `loops` over operands of these `types`. The error is worded for the op.
pub(crate) fn check_maps(maps: &[AffineMap], loops: usize, types: &[Type]) -> Result<(), String> {
    if maps.len() != types.len() {
        return Err(format!("has {}, but {}", counted(types.len(), "operand"), counted(maps.len(), "indexing map")));
    }
    let sizes: ShortList<ShortList<Extent>> = types.iter().map(|&ty| array_sizes(ty)).collect();
    for (operand, map) in maps.iter().enumerate() {
        if map.symbol_count() > 0 {
            return Err(format!("cannot have symbols in the map of operand #{operand}"));
        }
        if map.dimension_count() != loops {
            let (loops, taken) = (counted(loops, "loop"), map.dimension_count());
            return Err(format!("has {loops}, but the map of operand #{operand} takes {taken}"));
        }
        if map.result_count() != sizes[operand].len() {
            return Err(format!(
                "needs operand #{operand} to have rank {}, not '{}'",
                map.result_count(),
                types[operand]
            ));
        }
    }
    let sources = find_extent_sources(maps, loops).map_err(|counter| {
        format!("cannot tell how often loop {counter} runs, since no map has the result d{counter}")
    })?;
    // The last value of each counter. Nothing more can be checked unless all of them are known.
    let last: Option<Vec<i64>> = sources.iter().map(|at| Some(sizes[at.operand][at.dimension]? - 1)).collect();
    match last {
        Some(last) => check_bounds(maps, &last, &sizes),
        None => Ok(()),
    }
}

/// Checks the indices at the first and the `last` point of the nest against the `sizes` of the operands.
fn check_bounds(maps: &[AffineMap], last: &[i64], sizes: &[ShortList<Extent>]) -> Result<(), String> {
    let first = vec![0; last.len()];
    for (operand, map) in maps.iter().enumerate() {
        for (dimension, index) in map.results().enumerate() {
            let Some(size) = sizes[operand][dimension].filter(|&size| size != 0) else { continue };
            let place = || format!("dimension {dimension} of operand #{operand}");
            if let Some(counter) = index.as_dimension() {
                let extent = last[counter] + 1;
                if extent != size {
                    return Err(format!("needs {} to have size {extent}, as loop {counter} does, not {size}", place()));
                }
                continue;
            }
            for point in [&first[..], last] {
                let reached = index.evaluate(point, &[]).map_err(|why| format!("cannot index {}: {why}", place()))?;
                if !(0..size).contains(&reached) {
                    return Err(format!("reaches index {reached} in {}, whose size is {size}", place()));
                }
            }
        }
    }
    Ok(())
}

fn verify_body(op: StructuredOp<'_>, loops: usize) -> Verdict {
    let elements = op.operand_types().map(element_of);
    let takes_elements = op.body().arguments().types().eq(elements.clone());
    ensure!(op, takes_elements, "needs its body to take ({})", separated(elements, ", "));

    let Some(end) = op.body().last_op().and_then(Op::cast::<Yield>) else {
        bail!(op, "needs a body that ends in 'linalg.yield'");
    };
    let outputs = op.outputs().types().map(element_of);
    let yields_outputs = end.operand_types().eq(outputs.clone());
    ensure!(end, yields_outputs, "must yield an element for each output: ({})", separated(outputs, ", "));

    for index in op.children().filter_map(Op::cast::<Index>) {
        let is_loop = usize::try_from(index.dim()).is_ok_and(|counter| counter < loops);
        ensure!(index, is_loop, "asks for loop {}, but there are only {loops}", index.dim());
    }
    Ok(())
}
