//! The expansion of `linalg.softmax` on memrefs into structured ops.

use isogloss_arith::ops::{AddF, Constant, DivF, MaxNumF, SubF};
use isogloss_ir::affine::AffineMap;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Builder, EditError, InsertPoint, OpId, Type, ValueId};
use isogloss_math::ops::Exp;
use isogloss_memref::ops::{Alloc, Dealloc, Dim};
use isogloss_shaped::{SplitIndices, shape_of, sizes_of};

use crate::attributes::IteratorType;
use crate::ops::{Generic, Named, NamedKind, Softmax, Yield};

/// Replaces the op, whose elements are floats, by four passes over its arrays. One buffer with a number for each row
/// holds first the greatest element, and then the sum of the powers.
pub(super) fn expand(b: &mut Builder<'_>, id: OpId) -> Result<(), EditError> {
    let op: Softmax<'_> = b.op(id).cast().expect("the op is a softmax");
    let (input, output, element) = (op.input().id(), op.output().id(), op.input().ty().element_or_self());
    let rows = Rows { rank: sizes_of(op.input().ty()).len(), dimension: op.dimension() as usize };

    let mut sizes = Dim::all(b, input);
    sizes.remove(rows.dimension);
    let sizes = SplitIndices::new(&sizes);
    let ty = Type::new(MemRefType::ranked(shape_of(sizes.extents()), element));
    let totals = Alloc::build(b, &sizes.values, &[], ty);

    let least = Constant::float(b, element, f64::NEG_INFINITY);
    Named::builder(NamedKind::Fill, &[least], totals).build(b);
    rows.reduce(b, input, totals, MaxNumF::build);
    rows.combine(b, input, totals, output, |b, x, greatest| {
        let difference = SubF::build(b, x, greatest);
        Exp::build(b, difference)
    });
    let zero = Constant::float(b, element, 0.0);
    Named::builder(NamedKind::Fill, &[zero], totals).build(b);
    rows.reduce(b, output, totals, AddF::build);
    rows.combine(b, output, totals, output, DivF::build);
    Dealloc::build(b, totals);
    b.erase_op(id)
}

/// The rows along one `dimension` of an array of this `rank`.
#[derive(Clone, Copy)]
struct Rows {
    rank: usize,
    dimension: usize,
}

type Operation = fn(&mut Builder<'_>, ValueId, ValueId) -> ValueId;

impl Rows {
    /// The maps of an array, and of a buffer that has a number for each row.
    fn maps(self) -> [AffineMap; 2] {
        let others = (0..self.rank).filter(|&other| other != self.dimension);
        [AffineMap::identity(self.rank), AffineMap::projection(self.rank, others)]
    }

    /// Combines each element of `array` into the total of its row.
    fn reduce(self, b: &mut Builder<'_>, array: ValueId, totals: ValueId, operation: Operation) {
        let mut kinds = vec![IteratorType::Parallel; self.rank];
        kinds[self.dimension] = IteratorType::Reduction;
        build_generic(b, &[array], totals, self.maps().to_vec(), kinds, operation);
    }

    /// Computes each element of `output` from that of `array` and the total of its row.
    fn combine(self, b: &mut Builder<'_>, array: ValueId, totals: ValueId, output: ValueId, operation: Operation) {
        let [whole, row] = self.maps();
        let kinds = vec![IteratorType::Parallel; self.rank];
        build_generic(b, &[array, totals], output, vec![whole.clone(), row, whole], kinds, operation);
    }
}

/// Makes an op that yields `operation` of the elements of its first two operands.
fn build_generic(
    b: &mut Builder<'_>,
    inputs: &[ValueId],
    output: ValueId,
    maps: Vec<AffineMap>,
    kinds: Vec<IteratorType>,
    operation: Operation,
) {
    let (_, body) = Generic::define(b, inputs, &[output], maps, kinds);
    let elements = b.block(body).arguments().ids();
    let inner = &mut b.fork(InsertPoint::End(body));
    let result = operation(inner, elements[0], elements[1]);
    Yield::build(inner, &[result]);
}
