//! The passes that turn ops on memrefs into loops.
//!
//! A structured op becomes a perfect nest with one loop for each of its own, in the same order. The innermost block
//! loads the elements that the body uses, has the ops of the body, and stores what that yields. The three passes differ
//! only in the ops that they use for the loops, loads and stores.

use isogloss_affine::{AppliedMap, ops as affine};
use isogloss_arith::ops::Constant;
use isogloss_ir::affine::{AffineExpr, AffineMap};
use isogloss_ir::types::{MemRefType, TensorType};
use isogloss_ir::{
    BlockId, Builder, Dialect, EditError, InsertPoint, NESTING_LIMIT, Op, OpId, ValueId, Verdict, ensure,
};
use isogloss_memref::ops as memref;
use isogloss_passes::{Run, pass};
use isogloss_scf::ops as scf;
use isogloss_shaped::{MixedIndex, sizes_of};
use isogloss_tensor::needs_bufferization;

use super::softmax;
use crate::attributes::IteratorType;
use crate::ops::{Index, Softmax};
use crate::{LinalgDialect, StructuredOp};

pass! {
    /// Turns the ops of `linalg` on memrefs into nests of `scf.for`. It fails on an op on tensors.
    pub struct ConvertLinalgToLoops("convert-linalg-to-loops", Bodies, |_, run| convert(run, Style::Sequential));
    replaces_values = true;
}

pass! {
    /// Turns the ops of `linalg` on memrefs into `scf.parallel`, with an `scf.for` for each reduction. It fails on an op
    /// on tensors.
    pub struct ConvertLinalgToParallelLoops("convert-linalg-to-parallel-loops", Bodies, |_, run| convert(run, Style::Parallel));
    replaces_values = true;
}

pass! {
    /// Turns the ops of `linalg` on memrefs into nests of `affine.for`. It fails on an op on tensors.
    ///
    /// A loop becomes an `scf.for` instead if the size that bounds it is no valid symbol in its place.
    pub struct ConvertLinalgToAffineLoops("convert-linalg-to-affine-loops", Bodies, |_, run| convert(run, Style::Affine));
    replaces_values = true;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Sequential,
    Parallel,
    /// Where a size is no valid symbol, the `Repair` of the `affine` dialect makes ordinary loops of these.
    Affine,
}

/// The most loops of one op. Many more could nest too deeply to be read back.
const LOOP_LIMIT: usize = NESTING_LIMIT / 8;

fn convert(run: &mut Run<'_>, style: Style) -> Verdict {
    let mut softmaxes = Vec::new();
    for op in run.root().walk().filter(|op| op.name().dialect() == LinalgDialect::NAME || op.is::<StructuredOp>()) {
        check_convertible(op)?;
        if op.is::<Softmax>() {
            softmaxes.push(op.id());
        }
    }
    for op in softmaxes {
        softmax::expand(&mut run.builder_before(op), op)?;
    }
    let nests: Vec<OpId> = run.root().walk().filter(|op| op.is::<StructuredOp>()).map(Op::id).collect();
    for op in nests {
        lower(&mut run.builder_before(op), op, style)?;
    }
    Ok(())
}

fn check_convertible(op: Op<'_>) -> Verdict {
    if !op.is::<crate::ops::Yield>() && op.operand_types().any(|ty| ty.is::<TensorType>()) {
        return Err(needs_bufferization(op).into());
    }
    if let Some(softmax) = op.cast::<Softmax>() {
        ensure!(op, softmax.input().ty().element_or_self().is_float(), "can be lowered only for floats");
    }
    let loops = op.cast::<StructuredOp>().map_or(0, |op| op.loop_kinds().len());
    ensure!(op, loops <= LOOP_LIMIT, "has {loops} loops, and at most {LOOP_LIMIT} can be lowered");
    Ok(())
}

/// An operand of the op that is lowered.
struct Operand {
    value: ValueId,
    map: AffineMap,
    /// The argument of the body that stands for its element.
    element: ValueId,
}

fn lower(b: &mut Builder<'_>, id: OpId, style: Style) -> Result<(), EditError> {
    let op: StructuredOp<'_> = b.op(id).cast().expect("only these were collected");
    let (maps, kinds, body) = (op.operand_maps(), op.loop_kinds(), op.body().id());
    let (sources, input_count) = (op.extent_sources(&maps), op.inputs().len());
    let index_ops: Vec<_> =
        op.children().filter_map(Op::cast::<Index>).map(|it| (it.id(), it.dim() as usize)).collect();
    let mut operands = Vec::new();
    for ((value, element), map) in op.operands().zip(op.body().arguments()).zip(maps) {
        operands.push(Operand { value: value.id(), map, element: element.id() });
    }

    let mut extents = Vec::new();
    for source in sources {
        extents.push(size_of(b, operands[source.operand].value, source.dimension));
    }
    let nest = Nest::open(b, style, &extents, &kinds);
    for operand in &operands {
        if b.value(operand.element).is_used() {
            let element = nest.load(b, operand);
            b.replace_all_uses(operand.element, element);
        }
    }
    for (index, counter) in index_ops {
        b.replace_op(index, &[nest.counters[counter]])?;
    }
    let (end, point) = (b.block(body).last_op().expect("the body ends in a yield").id(), b.point());
    b.move_ops(body, point)?;
    for (operand, element) in operands[input_count..].iter().zip(b.op(end).operands().ids()) {
        nest.store(b, operand, element);
    }
    b.erase_op(end)?;
    b.erase_op(id)
}

fn size_of(b: &mut Builder<'_>, array: ValueId, dimension: usize) -> MixedIndex {
    match sizes_of(b.value(array).ty())[dimension] {
        Some(size) => MixedIndex::Constant(size),
        None => MixedIndex::Value(memref::Dim::at(b, array, dimension)),
    }
}

/// The loops that have been made for one op.
struct Nest {
    style: Style,
    counters: Vec<ValueId>,
}

impl Nest {
    /// Makes the loops, and leaves the builder in the innermost one.
    fn open(b: &mut Builder<'_>, style: Style, extents: &[MixedIndex], kinds: &[IteratorType]) -> Self {
        let mut nest = Self { style, counters: Vec::new() };
        if style == Style::Affine {
            nest.open_affine(b, extents);
        } else if !extents.is_empty() {
            nest.open_scf(b, extents, kinds);
        }
        nest
    }

    fn open_affine(&mut self, b: &mut Builder<'_>, extents: &[MixedIndex]) {
        for &extent in extents {
            let upper = match extent {
                MixedIndex::Constant(number) => AppliedMap::constant(number),
                MixedIndex::Value(value) => AppliedMap::symbol(value),
            };
            let (_, body) = affine::For::define(b, AppliedMap::constant(0), upper, 1, &[]);
            self.enter(b, body, |b| affine::Yield::build(b, &[]));
        }
    }

    fn open_scf(&mut self, b: &mut Builder<'_>, extents: &[MixedIndex], kinds: &[IteratorType]) {
        let [zero, one] = [0, 1].map(|number| Constant::index(b, number));
        let bounds: Vec<_> = extents.iter().map(|it| it.value_or_else(|number| Constant::index(b, number))).collect();
        while self.counters.len() < bounds.len() {
            let next = self.counters.len();
            // Neighbouring parallel loops share one op.
            let parallel = kinds[next..].iter().take_while(|&&kind| kind == IteratorType::Parallel).count();
            if self.style == Style::Parallel && parallel > 0 {
                let upper = &bounds[next..next + parallel];
                let (_, body) = scf::Parallel::define(b, &vec![zero; parallel], upper, &vec![one; parallel], &[]);
                self.enter(b, body, |b| scf::Reduce::build(b, &[], 0));
            } else {
                let (_, body) = scf::For::define(b, zero, bounds[next], one, &[]);
                self.enter(b, body, |b| scf::Yield::build(b, &[]));
            }
        }
    }

    /// Ends the empty `body` of a new loop with the op that `end` makes, and moves the builder before that.
    fn enter(&mut self, b: &mut Builder<'_>, body: BlockId, end: impl FnOnce(&mut Builder<'_>) -> OpId) {
        self.counters.extend(b.block(body).arguments().ids());
        let end = end(b.move_to(InsertPoint::End(body)));
        b.move_to(InsertPoint::Before(end));
    }

    /// `map` on only the counters that it uses. They are in the order of their first use, as the custom form of an
    /// `affine.load` has them.
    fn apply(&self, map: &AffineMap) -> AppliedMap {
        let mut used = Vec::new();
        for variable in map.results().flat_map(AffineExpr::variables) {
            if !used.contains(&variable) {
                used.push(variable);
            }
        }
        let position_of = |variable| used.iter().position(|&other| other == variable).expect("it is used");
        let renumbered = map.substitute(used.len(), 0, |variable| AffineExpr::dimension(position_of(variable)));
        let counters = used.iter().map(|variable| self.counters[variable.input_position(map.dimension_count())]);
        AppliedMap::new(renumbered, counters.collect::<Vec<_>>())
    }

    /// The indices of the current element of `operand`.
    fn indices(&self, b: &mut Builder<'_>, operand: &Operand) -> Vec<ValueId> {
        let mut indices = Vec::new();
        for (position, index) in operand.map.results().enumerate() {
            indices.push(if let Some(counter) = index.as_dimension() {
                self.counters[counter]
            } else if let Some(number) = index.as_constant() {
                Constant::index(b, number)
            } else {
                let AppliedMap { map, operands } = self.apply(&operand.map.select_results([position]));
                affine::Apply::build(b, map, &operands)
            });
        }
        indices
    }

    fn load(&self, b: &mut Builder<'_>, operand: &Operand) -> ValueId {
        if !b.value(operand.value).ty().is::<MemRefType>() {
            operand.value
        } else if self.style == Style::Affine {
            let AppliedMap { map, operands } = self.apply(&operand.map);
            affine::Load::build(b, operand.value, &operands, map)
        } else {
            let indices = self.indices(b, operand);
            memref::Load::build(b, operand.value, &indices)
        }
    }

    fn store(&self, b: &mut Builder<'_>, operand: &Operand, element: ValueId) {
        if self.style == Style::Affine {
            let AppliedMap { map, operands } = self.apply(&operand.map);
            affine::Store::build(b, element, operand.value, &operands, map);
        } else {
            let indices = self.indices(b, operand);
            memref::Store::build(b, element, operand.value, &indices);
        }
    }
}
