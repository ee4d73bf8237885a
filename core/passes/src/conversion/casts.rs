//! The casts that stand between converted and unconverted ops.

use isogloss_ir::builtin::UnrealizedConversionCast as Cast;
use isogloss_ir::{Builder, Ir, Op, OpId, Type, Value, ValueId, Values, Verdict};

use crate::{Run, pass};

/// How many casts in a row are looked through. In a graph region they may form a cycle.
const LONGEST_CHAIN: usize = 32;

pub(super) fn build_cast(builder: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    let cast = Cast::build(builder, &[value], &[ty]);
    builder.op(cast).result(0).id()
}

/// The values of `types` from which `values` were cast, in any number of steps.
pub(super) fn origin<'a>(values: Values<'a>, types: impl Iterator<Item = Type> + Clone) -> Option<Values<'a>> {
    let source = |values: &Values<'a>| {
        let cast = values.get(0)?.defined_by::<Cast>()?;
        cast.outputs().eq(values.clone()).then(|| cast.inputs())
    };
    std::iter::successors(Some(values), source)
        .take(LONGEST_CHAIN)
        .find(|found| found.clone().types().eq(types.clone()))
}

/// Erases the `builtin.unrealized_conversion_cast` ops in `scope` that cancel or are unused, and returns the others.
pub fn reconcile_casts(ir: &mut Ir, scope: OpId) -> Vec<OpId> {
    let mut casts: Vec<OpId> = ir.op(scope).walk().skip(1).filter(|op| op.is::<Cast>()).map(Op::id).collect();
    for &cast in &casts {
        if let Some(values) = origin(ir.op(cast).operands(), ir.op(cast).results().types()).map(Values::ids) {
            ir.op(cast).results().ids().into_iter().zip(values).for_each(|(old, new)| ir.replace_all_uses(old, new));
        }
    }
    let mut pending = casts.clone();
    while let Some(cast) = pending.pop() {
        if let Some(unused) = ir.try_op(cast).filter(|cast| !cast.is_used()) {
            let sources = unused.operands().filter_map(Value::defined_by::<Cast>).map(|source| source.id());
            pending.extend(sources);
            ir.erase_op(cast).expect("an unused op without regions can be erased");
        }
    }
    casts.retain(|&cast| ir.try_op(cast).is_some());
    casts
}

pass! {
    /// Erases the casts between conversions that cancel or are unused.
    pub struct ReconcileUnrealizedCasts("reconcile-unrealized-casts", Anchor, reconcile);
}

fn reconcile(_: &ReconcileUnrealizedCasts, run: &mut Run<'_>) -> Verdict {
    let root = run.root().id();
    reconcile_casts(run, root);
    Ok(())
}
