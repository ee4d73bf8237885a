//! Choosing where each base is stored, and in which slot.
//!
//! The blocks are walked so that each comes after its immediate dominator, whose state it inherits for the bases that are
//! still live. A live base is either *held*, by a store that dominates this point, or *pending*. At a safepoint, each pending
//! base is stored in the lowest slot that no live base holds, unless its keepers are live. So a store sinks to the first
//! safepoint that needs it. Each store is like an SSA definition, and this is the greedy colouring of a program in SSA form,
//! which needs no more slots than bases are held at once (Hack, Grund and Goos, "Register Allocation for Programs in
//! SSA-Form", 2006).
//!
//! Three things make a store come earlier. A base that is live throughout a loop with a safepoint is stored before the loop.
//! A base that would be stored too often becomes *eager*, and is stored once, in the block that defines it. And where objects
//! move, a base becomes eager if it is stored on only some of the paths to a use, since that use must reload it. The walk is
//! repeated while bases become eager, which is usually once or twice.

use isogloss_ir::cfg::{Index, NodeIndex, Table};
use isogloss_ir::index_type;

use super::bases::{Base, Bases, KEEPER_SEARCH_LIMIT};
use super::liveness::{Liveness, Step};
use super::sets::{Set, Sets};
use crate::attributes::Collector;
use crate::roots::epochs::{Epochs, Point};

/// How many stores of one base the first walk allows. Each further walk allows twice as many, so that the walks end soon.
const STORE_LIMIT: usize = 8;

/// How often a walk may find that a base is kept alive by others: a fixed number, and this many for each base. After that
/// such bases get slots, because many of them that live across many safepoints would take quadratic time.
const EXEMPTIONS: usize = 100_000;
const EXEMPTIONS_PER_BASE: usize = 8;

index_type! {
    /// A slot that bases share.
    struct SharedSlot;
}

#[derive(Clone, Copy)]
pub(super) struct Store {
    pub(super) point: Point,
    /// Counted from the first slot that is not a stack slot.
    pub(super) slot: usize,
}

pub(super) struct Assignment {
    pub(super) stores: Table<Base, Vec<Store>>,
    pub(super) slot_count: usize,
    /// A base that must be reloaded although no one store dominates the reload. That happens only to the result of a
    /// terminator whose successor is a loop header, since there is no place between the two.
    pub(super) unstorable: Option<Base>,
}

impl Assignment {
    pub(super) fn new(liveness: &mut Liveness, bases: &Bases, epochs: &Epochs, collector: Collector) -> Self {
        let mut demands = Demands { eager: Set::EMPTY, pinned: Set::EMPTY };
        let mut store_limit = STORE_LIMIT;
        loop {
            let (assignment, next) = Walk::run(liveness, bases, epochs, collector, demands, store_limit);
            if next == demands {
                return assignment;
            }
            demands = next;
            store_limit = store_limit.saturating_mul(2);
        }
    }

    /// The store of `base` that dominates `point`.
    pub(super) fn store_before(&self, base: Base, point: Point, epochs: &Epochs) -> Option<Store> {
        self.stores[base].iter().copied().find(|store| epochs.dominates(store.point, point))
    }
}

/// What one walk tells the next.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Demands {
    eager: Set,
    /// The bases that are live across a call that returns twice. Any later safepoint may jump back there, so each keeps a
    /// slot to itself.
    pinned: Set,
}

#[derive(Clone, Copy, Default)]
struct State {
    held: Set,
    pending: Set,
    /// The shared slots of the held bases.
    occupied: Set,
}

struct Walk<'w> {
    sets: &'w mut Sets<Base>,
    slots: Sets<SharedSlot>,
    bases: &'w Bases,
    epochs: &'w Epochs,
    given: Demands,
    found: Demands,
    /// The pinned bases in order. They have the first slots, in that order.
    pinned: Vec<Base>,
    store_limit: usize,
    exemptions_left: usize,
    assignment: Assignment,
}

impl Walk<'_> {
    fn run(
        liveness: &mut Liveness,
        bases: &Bases,
        epochs: &Epochs,
        collector: Collector,
        given: Demands,
        store_limit: usize,
    ) -> (Assignment, Demands) {
        let (cfg, count) = (&epochs.cfg, bases.data.len());
        let Liveness { sets, blocks, live_in, .. } = liveness;
        let pinned = sets.elements(given.pinned);
        let assignment =
            Assignment { stores: Table::filled(count, Vec::new()), slot_count: pinned.len(), unstorable: None };
        let exemptions_left = EXEMPTIONS + EXEMPTIONS_PER_BASE * count;
        let slots = Sets::new(count);
        let mut walk =
            Walk { sets, slots, bases, epochs, given, found: given, pinned, store_limit, exemptions_left, assignment };

        // For each block, what is live in the loops with safepoints whose headers it immediately dominates.
        let mut loops_after = cfg.node_table(Vec::new());
        for node in cfg.nodes().filter(|&node| epochs.collecting_loops.contains(&cfg.block(node))) {
            if let Some(dominator) = epochs.immediate_dominator(node) {
                loops_after[dominator].push(live_in[node]);
            }
        }
        let mut at_end = cfg.node_table(State::default());
        for node in cfg.nodes() {
            let mut state = match epochs.immediate_dominator(node) {
                Some(dominator) => walk.inherit(at_end[dominator], live_in[node], node),
                None => State::default(),
            };
            walk.define(&mut state, &blocks[node].arguments);
            for (position, step) in blocks[node].steps.iter().enumerate() {
                walk.release(&mut state, &step.dying_before, node);
                walk.store_for_safepoint(&mut state, step);
                let is_last = position + 1 == blocks[node].steps.len();
                if is_last {
                    walk.store_early(&mut state, step.point, &loops_after[node]);
                }
                walk.release(&mut state, &step.dying_after, node);
                walk.define(&mut state, &step.defined);
            }
            at_end[node] = state;
        }
        if collector == Collector::Moving {
            walk.find_partly_stored(&at_end, live_in);
        }
        (walk.assignment, walk.found)
    }

    /// The state at the start of `node`, from that at the end of its immediate dominator.
    fn inherit(&mut self, outer: State, live: Set, node: NodeIndex) -> State {
        let pending = self.sets.intersection(outer.pending, live);
        // A base that has just become eager makes this walk void, so no time is spent on it.
        let newly_eager = self.sets.difference(self.found.eager, self.given.eager);
        let pending = self.sets.difference(pending, newly_eager);
        let held = self.sets.intersection(outer.held, live);
        // The work is that of the smaller part: on a path that throws few bases are left, and on most others few have died.
        let occupied = if 2 * self.sets.len(held) < self.sets.len(outer.held) {
            let slots: Vec<_> =
                self.sets.elements(held).into_iter().filter_map(|it| self.shared_slot(it, node)).collect();
            self.slots.of(slots)
        } else {
            let dead = self.sets.difference(outer.held, live);
            let slots: Vec<_> =
                self.sets.elements(dead).into_iter().filter_map(|it| self.shared_slot(it, node)).collect();
            let freed = self.slots.of(slots);
            self.slots.difference(outer.occupied, freed)
        };
        State { held, pending, occupied }
    }

    /// The slot in which `base` is held in `node`, unless that is pinned.
    fn shared_slot(&self, base: Base, node: NodeIndex) -> Option<SharedSlot> {
        let mut stores = self.assignment.stores[base].iter();
        let store = stores.find(|store| self.epochs.node_dominates(store.point.node, node))?;
        store.slot.checked_sub(self.pinned.len()).map(SharedSlot::new)
    }

    fn define(&mut self, state: &mut State, defined: &[Base]) {
        for &base in defined {
            state.pending = self.sets.with(state.pending, base);
        }
    }

    fn release(&mut self, state: &mut State, dying: &[Base], node: NodeIndex) {
        for &base in dying {
            if !self.sets.contains(state.held, base) {
                state.pending = self.sets.without(state.pending, base);
                continue;
            }
            state.held = self.sets.without(state.held, base);
            if let Some(slot) = self.shared_slot(base, node) {
                state.occupied = self.slots.without(state.occupied, slot);
            }
        }
    }

    fn store_for_safepoint(&mut self, state: &mut State, step: &Step) {
        let Some(safepoint) = step.safepoint else { return };
        for base in self.sets.elements(state.pending) {
            let is_live =
                |sets: &Sets<Base>, base| sets.contains(state.held, base) || sets.contains(state.pending, base);
            if !step.callee_rooted.contains(&base) && !self.is_exempt(base, is_live) {
                self.store(state, base, step.point);
            }
        }
        if safepoint.returns_twice {
            self.found.pinned = self.sets.union(self.found.pinned, state.held);
        }
    }

    /// Stores, before the terminator at `point`, the eager bases and those that are live in the `loops` that follow.
    fn store_early(&mut self, state: &mut State, point: Point, loops: &[Set]) {
        let eager = self.sets.intersection(state.pending, self.given.eager);
        for base in self.sets.elements(eager) {
            self.store(state, base, point);
        }
        for &live in loops {
            let wanted = self.sets.intersection(state.pending, live);
            for base in self.sets.elements(wanted) {
                if !self.is_exempt(base, |sets, keeper| sets.contains(live, keeper)) {
                    self.store(state, base, point);
                }
            }
        }
    }

    /// Whether `base` needs no slot, because live bases keep it alive, directly or through others.
    fn is_exempt(&mut self, base: Base, is_live: impl Fn(&Sets<Base>, Base) -> bool) -> bool {
        let Some(keepers) = self.bases.keepers[base].as_ref().filter(|_| self.exemptions_left > 0) else {
            return false;
        };
        let mut pending = keepers.clone();
        for _ in 0..KEEPER_SEARCH_LIMIT {
            let Some(keeper) = pending.pop() else {
                self.exemptions_left -= 1;
                return true;
            };
            if !is_live(self.sets, keeper) {
                let Some(further) = &self.bases.keepers[keeper] else { return false };
                pending.extend(further);
            }
        }
        false
    }

    fn store(&mut self, state: &mut State, base: Base, point: Point) {
        state.pending = self.sets.without(state.pending, base);
        if self.assignment.stores[base].len() >= self.store_limit && !self.sets.contains(self.given.eager, base) {
            self.found.eager = self.sets.with(self.found.eager, base);
            return;
        }
        state.held = self.sets.with(state.held, base);
        let slot = self.pinned.binary_search(&base).unwrap_or_else(|_| {
            let shared = self.slots.first_absent(state.occupied);
            state.occupied = self.slots.with(state.occupied, shared);
            self.pinned.len() + shared.index()
        });
        self.assignment.slot_count = self.assignment.slot_count.max(slot + 1);
        self.assignment.stores[base].push(Store { point, slot });
    }

    /// Makes those bases eager that are held on an edge into a block where they are live, but not by a store that dominates
    /// that block.
    fn find_partly_stored(&mut self, at_end: &Table<NodeIndex, State>, live_in: &Table<NodeIndex, Set>) {
        let cfg = &self.epochs.cfg;
        for edge in cfg.edges() {
            let Some(dominator) = self.epochs.immediate_dominator(cfg.target(edge)) else { continue };
            let stored_since = self.sets.difference(at_end[cfg.source(edge)].held, at_end[dominator].held);
            let partly_stored = self.sets.intersection(stored_since, live_in[cfg.target(edge)]);
            self.found.eager = self.sets.union(self.found.eager, partly_stored);
            let in_vain = self.sets.intersection(partly_stored, self.given.eager);
            self.assignment.unstorable = self.assignment.unstorable.or(self.sets.elements(in_vain).pop());
        }
    }
}
