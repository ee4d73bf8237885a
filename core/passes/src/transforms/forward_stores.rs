//! `--forward-stores`: replacing loads by values that are known to be in memory.
//!
//! The blocks are visited down the dominator tree, with a table that holds, for each address and type, the latest load
//! or store of it that dominates the current op. A load that finds one there searches backward along all paths to it.
//! If no op on them may write the place, the load is replaced. Each search has a fixed budget and gives up past it, so
//! the pass takes linear time.
//!
//! The address was computed before the earlier access, so it is not computed anew on any path that the search follows.
//! That is what [`Place::alias`] asks for.

use std::ops::Range;

use isogloss_ir::interfaces::RegionBranchOp;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{BlockId, DominatorTree, Ir, Op, OpId, RegionId, Type, ValueId, Verdict, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::memory::timeline::Timeline;
use crate::memory::{Access, AliasAnalysis, Environment, MemoryAccessOp, Place, Start, TouchKind};
use crate::rewrite::make_constant;
use crate::{Run, pass};

/// How many writes and edges one search may look at.
const SEARCH_LIMIT: usize = 256;

pass! {
    /// Replaces each load by the value that was last stored to its address or loaded from it, if nothing since may have
    /// changed that.
    ///
    /// It also folds loads from constant globals, and erases stores of the value that was just loaded from there.
    pub struct ForwardStores("forward-stores", Bodies, |_, run| forward_stores(run));
    statistics {
        /// Loads replaced, and stores erased.
        FORWARDED = "num-forwarded",
    }
    reads_environment = true;
    replaces_values = true;
}

fn forward_stores(run: &mut Run<'_>) -> Verdict {
    let environment = run.environment();
    let timeline = Timeline::new(run.root(), &environment, |touch| touch.kind() != TouchKind::Read);
    let mut forwarder = Forwarder {
        environment: &environment,
        timeline,
        aliases: AliasAnalysis::new(&environment),
        known: FxHashMap::default(),
        is_open: Vec::new(),
        forwarded: 0,
    };
    let root = run.root().id();
    forwarder.visit_regions(run, root, 0, 0);
    run.count(ForwardStores::FORWARDED, forwarder.forwarded);
    Ok(())
}

/// A place between two events of the timeline.
#[derive(Clone, Copy)]
struct Point {
    block: BlockId,
    /// How many events come before it.
    time: usize,
}

/// A value that memory held at some point.
#[derive(Clone, Copy)]
struct Known {
    value: ValueId,
    is_loaded: bool,
    since: Point,
    /// The number of its block, in the order of the visits.
    scope: usize,
}

/// The block that is being visited.
#[derive(Clone, Copy)]
struct Scope {
    number: usize,
    /// What is known in scopes with lower numbers cannot be used here, since an op in between may run this block at any
    /// time.
    floor: usize,
    /// How many ops it is nested in.
    depth: usize,
}

struct Forwarder<'e> {
    environment: &'e Environment,
    /// The writes.
    timeline: Timeline,
    /// This one traces each pointer only once the loads behind it have been replaced.
    aliases: AliasAnalysis<'e>,
    /// Oldest first. Entries of closed scopes are dropped when they are met.
    known: FxHashMap<(Start, Type), Vec<Known>>,
    /// For each scope, whether its block dominates the current op.
    is_open: Vec<bool>,
    forwarded: usize,
}

impl Forwarder<'_> {
    fn visit_regions(&mut self, ir: &mut Ir, holder: OpId, floor: usize, depth: usize) {
        let regions: Vec<RegionId> = ir.op(holder).regions().map(Into::into).collect();
        for region in regions {
            let tree = DominatorTree::new(ir.region(region));
            let has_order = !ir.region(region).is_graph();
            let mut open: Vec<(BlockId, usize)> = Vec::new();
            for block in tree.blocks() {
                let dominator = tree.parent(block);
                while let Some((_, closed)) = open.pop_if(|(outer, _)| Some(*outer) != dominator) {
                    self.is_open[closed] = false;
                }
                let number = self.is_open.len();
                self.is_open.push(true);
                open.push((block, number));
                self.visit_block(ir, block, Scope { number, floor, depth }, has_order);
            }
            for (_, closed) in open {
                self.is_open[closed] = false;
            }
        }
    }

    fn visit_block(&mut self, ir: &mut Ir, block: BlockId, scope: Scope, has_order: bool) {
        let mut next = ir.block(block).first_op().map(Op::id);
        while let Some(op) = next {
            let view = ir.op(op);
            next = view.next().map(Op::id);
            if !view.has_regions() {
                if has_order {
                    self.visit_access(ir, op, block, scope);
                }
            } else if !view.has_trait::<IsolatedFromAbove>() {
                let floor = if view.is::<RegionBranchOp>() { scope.floor } else { self.is_open.len() };
                with_stack(scope.depth, || self.visit_regions(ir, op, floor, scope.depth + 1));
            }
        }
    }

    fn visit_access(&mut self, ir: &mut Ir, op: OpId, block: BlockId, scope: Scope) {
        let Some(view) = ir.op(op).cast::<MemoryAccessOp>() else { return };
        let (value, is_load) = match view.access(self.environment) {
            Some(Access::Load(_)) => (view.result(0), true),
            Some(Access::Store(_, value)) => (value, false),
            _ => return,
        };
        let mut place = None;
        self.aliases.visit_touches(*view, |touch| place = touch.place().cloned());
        let (Some(place), Some(events)) = (place, self.timeline.of_op(op)) else { return };
        let Some(start) = place.start() else { return };
        let (key, value, makes_promises) = ((start.clone(), value.ty()), value.id(), view.makes_promises());
        if is_load && self.fold_constant(ir, op, &place).is_some() {
            self.forwarded += 1;
            return;
        }

        // A store is needless only if it puts back what was loaded. It may give memory a new type of the source language,
        // so it must have that of the load, and a write of another type in between may well be to the same bytes.
        let changes_type = || {
            let load = ir.value(value).defining_op();
            load.zip(ir.op(op).cast::<MemoryAccessOp>()).is_none_or(|(load, store)| store.is_disjoint_from(load))
        };
        let puts_back = |known: &Known| known.is_loaded && known.value == value && !changes_type();
        let earlier = self.latest(&key, scope).filter(|known| is_load || puts_back(known));
        let place = if is_load { place } else { place.without_access() };
        let here = Point { block, time: events.start };
        let mut search = Search { ir, timeline: &self.timeline, place: &place, budget: SEARCH_LIMIT };
        let earlier = earlier.filter(|known| search.is_unchanged(known.since, here).is_some());
        let since = Point { block, time: events.end };
        let known = match earlier {
            Some(earlier) => {
                let results = if is_load { &[earlier.value][..] } else { &[] };
                self.forwarded += usize::from(ir.replace_op(op, results).is_ok());
                // Later searches can stop here.
                Known { since, scope: scope.number, ..earlier }
            }
            None if is_load && makes_promises => return,
            None => Known { value, is_loaded: is_load, since, scope: scope.number },
        };
        self.known.entry(key).or_default().push(known);
    }

    fn latest(&mut self, key: &(Start, Type), scope: Scope) -> Option<Known> {
        let entries = self.known.get_mut(key)?;
        while entries.pop_if(|known| !self.is_open[known.scope]).is_some() {}
        entries.last().copied().filter(|known| known.scope >= scope.floor)
    }

    /// Replaces `load` if `place` is in a constant global.
    fn fold_constant(&self, ir: &mut Ir, load: OpId, place: &Place) -> Option<()> {
        let (ty, contents) = self.environment.constant_contents(place.global()?)?;
        let offset = place.offset_in_object()?.try_into().ok()?;
        let view = ir.op(load).cast::<MemoryAccessOp>()?;
        let constant = view.read_constant(contents, ty, offset, self.environment)?;
        let (dialect, loaded) = (view.name().dialect(), view.result(0).ty());
        let value = make_constant(&mut ir.builder_before(load), dialect, &constant, loaded)?;
        ir.replace_op(load, &[value]).ok()
    }
}

/// A backward search for writes of one place. Its methods give `None` if they find one, or run out of budget.
struct Search<'s> {
    ir: &'s Ir,
    timeline: &'s Timeline,
    place: &'s Place,
    budget: usize,
}

impl Search<'_> {
    /// Checks all paths from the last time that control was at `earlier`, which dominates `later`.
    fn is_unchanged(&mut self, earlier: Point, mut later: Point) -> Option<()> {
        let ir = self.ir;
        while !ir.block(later.block).is_beside(ir.block(earlier.block)) {
            later = self.leave_region(later)?;
        }
        if later.block == earlier.block {
            return self.check(earlier.time..later.time);
        }
        self.check(self.timeline.of_block(later.block).start..later.time)?;
        self.check(earlier.time..self.timeline.of_block(earlier.block).end)?;
        let mut seen = FxHashSet::from_iter([earlier.block]);
        let mut pending = vec![ir.block(later.block)];
        while let Some(block) = pending.pop() {
            for predecessor in block.predecessors() {
                self.spend()?;
                if seen.insert(predecessor.id()) {
                    self.check(self.timeline.of_block(predecessor.id()))?;
                    pending.push(predecessor);
                }
            }
        }
        Some(())
    }

    /// Checks all that may run from the start of the op around `point` up to there, and returns that start.
    fn leave_region(&mut self, point: Point) -> Option<Point> {
        self.spend()?;
        let region = self.ir.block(point.block).region()?;
        let holder = region.parent().cast::<RegionBranchOp>()?;
        let events = self.timeline.of_op(holder.id())?;
        let exit = region.single_block().and_then(|block| block.last_op());
        // An op whose regions run in another order than that of the text has an edge between two of them.
        let mut is_straight = exit.is_some();
        for exit in holder.exits() {
            self.spend()?;
            holder.visit_edges(exit, &|_| None, &mut |edge| is_straight &= edge.target().is_none());
        }
        self.check(events.start..if is_straight { point.time } else { events.end })?;
        Some(Point { block: holder.block()?.id(), time: events.start })
    }

    fn check(&mut self, times: Range<usize>) -> Option<()> {
        for event in self.timeline.events[times].iter().rev() {
            self.spend()?;
            if event.touch.may_reach(self.place, self.ir) {
                return None;
            }
        }
        Some(())
    }

    fn spend(&mut self) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        Some(())
    }
}
