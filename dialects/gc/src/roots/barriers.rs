//! `--gc-remove-barriers`: erasing the write barriers that a generational collector does not need.
//!
//! A barrier lets the collector remember an old object that now points to a young one. Objects age, and the remembered set
//! is emptied, only at safepoints. So a barrier is needless if, with no safepoint since, its parent was allocated or the same
//! barrier ran. It is also needless if it stores the parent itself, or an object that is never freed. [Epochs](super::epochs)
//! tell in constant time whether there is a safepoint in between. Each region is treated on its own.

use isogloss_ir::{Op, OpId, Region, Value, Verdict};
use isogloss_passes::analysis::Loops;
use isogloss_passes::{Run, pass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::epochs::{Epoch, Epochs, Point};
use super::flow::{Flow, Pointer};
use super::survey::{Module, body_of, ops_in};
use crate::ops;

/// How many earlier barriers with the same operands are asked whether they dominate a later one.
const CANDIDATE_LIMIT: usize = 8;

pass! {
    /// Erases the write barriers that a generational collector does not need.
    ///
    /// Those are the barriers on an object that was allocated since the last safepoint, those that repeat an earlier one
    /// with no safepoint in between, and those that store only null, constants or the parent itself.
    pub struct RemoveBarriers("gc-remove-barriers", Anchor, remove_barriers);
    statistics {
        /// Barriers erased.
        ERASED = "num-erased",
    }
}

fn remove_barriers(_: &RemoveBarriers, run: &mut Run<'_>) -> Verdict {
    let module = Module::new(run.root());
    let needless = run.context().map(module.functions(), |function| needless_in(function, &module)).concat();
    drop(module);
    run.count(RemoveBarriers::ERASED, needless.len());
    for barrier in needless {
        run.erase_op(barrier)?;
    }
    Ok(())
}

fn needless_in<'a>(function: Op<'a>, module: &Module<'a>) -> Vec<OpId> {
    if !ops_in(function).any(Op::is::<ops::WriteBarrier>) {
        return Vec::new();
    }
    let flow = module.flow(function);
    // An op that holds a safepoint counts as one for the ops around it.
    let mut collecting = FxHashSet::default();
    for &safepoint in module.safepoints(function, &flow).keys() {
        let mut around = Some(function.ir().op(safepoint));
        while let Some(op) = around.filter(|&op| op != function && collecting.insert(op.id())) {
            around = op.parent();
        }
    }
    let loops = Loops::new(function);
    let mut needless = Vec::new();
    let mut regions = vec![body_of(function)];
    while let Some(region) = regions.pop() {
        let epochs = Epochs::new(region, &loops, |op| collecting.contains(&op.id()));
        let mut search = Search { flow: &flow, epochs: &epochs, earlier: FxHashMap::default() };
        for op in region.reverse_postorder().flat_map(|block| block.ops()) {
            if op.cast().is_some_and(|barrier| search.is_needless(barrier)) {
                needless.push(op.id());
            }
            if !op.has_trait::<isogloss_ir::traits::IsolatedFromAbove>() {
                regions.extend(op.regions().filter(|&inner| !Region::is_graph(inner) && !inner.is_empty()));
            }
        }
    }
    needless
}

/// What a barrier tells the collector about one stored pointer.
#[derive(PartialEq, Eq, Hash)]
struct Notice<'a> {
    parent: Option<Pointer<'a>>,
    field: Option<Value<'a>>,
    stored: Option<Pointer<'a>>,
    epoch: Epoch,
}

struct Search<'a, 's> {
    flow: &'s Flow,
    epochs: &'s Epochs,
    earlier: FxHashMap<Notice<'a>, Vec<Point>>,
}

impl<'a> Search<'a, '_> {
    fn is_needless(&mut self, barrier: ops::WriteBarrier<'a>) -> bool {
        let point = self.epochs.point(barrier.id()).expect("the barrier is in a reachable block");
        let object = |value| self.flow.origin(Pointer { value, leaf: 0 });
        let parent = object(barrier.parent());
        let allocation = parent.map(|parent| parent.value).filter(|value| value.defined_by::<ops::Alloc>().is_some());
        if allocation.is_some_and(|value| self.epochs.of_definition(value) == Some(point.epoch)) {
            return true;
        }
        // A barrier that names no stored pointer speaks for all that the parent holds now.
        let mut is_needless = !barrier.stored().is_empty();
        for stored in barrier.stored().map(object).filter(|&stored| stored.is_some() && stored != parent) {
            // All permanent parents look alike here, so those are told apart by their values.
            let parent = parent.or(Some(Pointer { value: barrier.parent(), leaf: 0 }));
            let notice = Notice { parent, field: barrier.field(), stored, epoch: point.epoch };
            let earlier = self.earlier.entry(notice).or_default();
            let mut candidates = earlier.iter().rev().take(CANDIDATE_LIMIT);
            if !candidates.any(|&other| other.op != point.op && self.epochs.dominates(other, point)) {
                earlier.push(point);
                is_needless = false;
            }
        }
        is_needless
    }
}
