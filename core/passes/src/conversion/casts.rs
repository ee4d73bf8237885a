//! The casts that stand between converted and unconverted ops.

use isogloss_ir::builtin::UnrealizedConversionCast as Cast;
use isogloss_ir::{Ir, Op, OpId, Type, Value, ValueId, Values, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Run, pass};

/// The cast whose results are exactly `values`.
fn producer<'a>(values: &Values<'a>) -> Option<Cast<'a>> {
    values.get(0)?.defined_by::<Cast>().filter(|cast| cast.outputs().eq(values.clone()))
}

/// The values of `types` from which `value` was cast in a few steps. What this misses costs one more cast, which
/// [`reconcile_casts`] then cancels.
pub(super) fn origin<'a>(value: Value<'a>, types: &[Type]) -> Option<Values<'a>> {
    const STEPS: usize = 8;
    let first = value.defined_by::<Cast>().filter(|cast| cast.outputs().len() == 1).map(|cast| cast.inputs());
    let chain = std::iter::successors(first, |values| producer(values).map(|cast| cast.inputs()));
    chain.take(STEPS).find(|found| found.clone().types().eq(types.iter().copied()))
}

/// Pairs each result of `casts` with the value that it is, where a chain of casts comes back to types that it has had.
///
/// A cast of the results of another is its child, so the casts form trees. One walk of each tree keeps the values on
/// the path from the root by their types, which takes linear time however long the chains are.
fn round_trips(ir: &Ir, casts: &[OpId]) -> Vec<(ValueId, ValueId)> {
    enum Task<'a> {
        Enter(Op<'a>),
        /// The walk is done with what was cast from the values of these types.
        Leave(Vec<Type>),
    }
    let in_scope: FxHashSet<OpId> = casts.iter().copied().collect();
    let mut children: FxHashMap<OpId, Vec<Op<'_>>> = FxHashMap::default();
    let mut roots = Vec::new();
    for cast in casts.iter().map(|&cast| ir.op(cast)) {
        match producer(&cast.operands()).filter(|parent| in_scope.contains(&parent.id())) {
            Some(parent) => children.entry(parent.id()).or_default().push(cast),
            None => roots.push(cast),
        }
    }
    let mut pairs = Vec::new();
    for root in roots {
        let mut on_path = FxHashMap::from_iter([(root.operand_types().collect::<Vec<_>>(), root.operands())]);
        let mut tasks = vec![Task::Enter(root)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Leave(types) => {
                    on_path.remove(&types);
                }
                Task::Enter(cast) => {
                    let types: Vec<Type> = cast.result_types().collect();
                    if let Some(earlier) = on_path.get(&types) {
                        pairs.extend(cast.results().ids().into_iter().zip(earlier.clone().ids()));
                    } else {
                        on_path.insert(types.clone(), cast.results());
                        tasks.push(Task::Leave(types));
                    }
                    tasks.extend(children.remove(&cast.id()).into_iter().flatten().map(Task::Enter));
                }
            }
        }
    }
    pairs
}

/// Erases the `builtin.unrealized_conversion_cast` ops in `scope` that cancel or are unused, and returns the others.
pub fn reconcile_casts(ir: &mut Ir, scope: OpId) -> Vec<OpId> {
    let casts = ir.op(scope).walk().skip(1).filter(|op| op.is::<Cast>()).map(Op::id).collect();
    reconcile(ir, casts)
}

/// Erases those of `casts` that cancel or are unused, and returns the others.
pub(super) fn reconcile(ir: &mut Ir, mut casts: Vec<OpId>) -> Vec<OpId> {
    // When the casts that join and split a record cancel, those of its fields meet, and take another round. So there are
    // as many rounds as split types lie in one another.
    const MOST_ROUNDS: usize = 64;
    erase_unused(ir, &mut casts);
    for _ in 0..MOST_ROUNDS {
        if casts.is_empty() || !cancel(ir, &casts) {
            break;
        }
        erase_unused(ir, &mut casts);
    }
    casts
}

/// Makes the users of each round trip use the value that it started from. Returns whether there was one.
fn cancel(ir: &mut Ir, casts: &[OpId]) -> bool {
    // A root may cast a value that is itself replaced, as one result of a wider cast is.
    let mut replaced = FxHashMap::default();
    let mut has_changed = false;
    for (old, mut new) in round_trips(ir, casts) {
        while let Some(&newer) = replaced.get(&new) {
            new = newer;
        }
        if old != new {
            has_changed |= ir.value(old).is_used();
            replaced.insert(old, new);
            ir.replace_all_uses(old, new);
        }
    }
    has_changed
}

fn erase_unused(ir: &mut Ir, casts: &mut Vec<OpId>) {
    let mut pending = casts.clone();
    while let Some(cast) = pending.pop() {
        if let Some(unused) = ir.try_op(cast).filter(|cast| !cast.is_used()) {
            let sources = unused.operands().filter_map(Value::defined_by::<Cast>).map(|source| source.id());
            pending.extend(sources);
            ir.erase_op(cast).expect("an unused op without regions can be erased");
        }
    }
    casts.retain(|&cast| ir.try_op(cast).is_some());
}

/// Where a value was joined from some parts and is split into as many others, casts each part on its own. Returns the
/// new casts.
///
/// That happens when two conversions meet that have taken the parts of a type to different stages, as `(ptr, index)`
/// and `(ptr, i64)` are. The casts of single parts then cancel in their turn.
pub(super) fn cast_part_by_part(ir: &mut Ir, casts: &[OpId]) -> Vec<OpId> {
    let mut made = Vec::new();
    for &split in casts {
        let view = ir.op(split);
        let Some(join) = producer(&view.operands()).filter(|join| join.outputs().len() == 1) else { continue };
        if view.results().len() < 2 || view.results().len() != join.inputs().len() {
            continue;
        }
        for (part, result) in join.inputs().ids().into_iter().zip(view.results().ids()) {
            let (mut value, ty) = (part, ir.value(result).ty());
            if ir.value(part).ty() != ty {
                let cast = Cast::build(&mut ir.builder_before(split), &[part], &[ty]);
                value = ir.op(cast).result(0).id();
                made.push(cast);
            }
            ir.replace_all_uses(result, value);
        }
    }
    made
}

pass! {
    /// Erases the casts between conversions that cancel or are unused.
    pub struct ReconcileUnrealizedCasts("reconcile-unrealized-casts", Anchor, reconcile_all);
}

fn reconcile_all(_: &ReconcileUnrealizedCasts, run: &mut Run<'_>) -> Verdict {
    let root = run.root().id();
    reconcile_casts(run, root);
    Ok(())
}
