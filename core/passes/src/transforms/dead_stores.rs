//! `--remove-dead-stores`: erasing writes that nothing can see.
//!
//! From each plain write, a search goes forward along all paths. A path is done when the place is overwritten, or its
//! stack slot dies. The write stays if a path first meets an op that may read the place, or one that may do anything,
//! since that may also unwind or never return. It stays too if a path goes round a loop, where the same address value
//! can mean another place. Each search has a fixed budget, so the pass takes linear time.

use isogloss_ir::cfg::Cfg;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::ReturnLike;
use isogloss_ir::{Block, Ir, OpId, Verdict};
use rustc_hash::FxHashSet;

use crate::memory::timeline::{Timeline, own_regions};
use crate::memory::{Place, TouchKind};
use crate::{Run, pass};

/// How many touches of memory and edges one search may look at.
const SEARCH_LIMIT: usize = 128;

pass! {
    /// Erases the stores, copies and fills whose bytes are overwritten, or die with their stack slot, before anything
    /// may read them.
    pub struct RemoveDeadStores("remove-dead-stores", Bodies, |_, run| remove_dead_stores(run));
    statistics {
        /// Stores, copies and fills erased.
        ERASED = "num-dead-stores",
    }
    reads_environment = true;
}

fn remove_dead_stores(run: &mut Run<'_>) -> Verdict {
    let environment = run.environment();
    let timeline = Timeline::new(run.root(), &environment, |_| true);
    let mut dead: Vec<OpId> = Vec::new();
    for region in own_regions(run.root()).into_iter().filter(|region| !region.is_graph()) {
        let cfg = Cfg::new(region);
        for block in cfg.nodes().map(|node| run.block(cfg.block(node))) {
            for (time, event) in timeline.directly_in(block.id()) {
                let Some(place) = event.touch.place().filter(|_| event.touch.kind() == TouchKind::Overwrite) else {
                    continue;
                };
                let mut search = Search { ir: run, timeline: &timeline, cfg: &cfg, place, budget: SEARCH_LIMIT };
                if search.is_never_read(block, time + 1).is_some() {
                    dead.push(event.op);
                }
            }
        }
    }
    run.erase_ops(&dead)?;
    run.count(RemoveDeadStores::ERASED, dead.len());
    Ok(())
}

/// A forward search for readers of one place. Its methods give `None` if they may have found one.
struct Search<'s> {
    ir: &'s Ir,
    timeline: &'s Timeline,
    cfg: &'s Cfg,
    place: &'s Place,
    budget: usize,
}

impl<'s> Search<'s> {
    /// Follows all paths from the event at `time`, which is in `block`.
    fn is_never_read(&mut self, block: Block<'s>, time: usize) -> Option<()> {
        let mut seen = FxHashSet::default();
        let mut pending = Vec::new();
        let mut next = Some((block, time));
        while let Some((block, time)) = next {
            if !self.dies_in(block, time)? {
                if block.successors().len() == 0 && !self.dies_on_leaving(block) {
                    return None;
                }
                for successor in block.successors() {
                    self.spend()?;
                    if self.cfg.node(successor.id()) <= self.cfg.node(block.id()) {
                        return None;
                    }
                    if seen.insert(successor.id()) {
                        pending.push((successor, self.timeline.of_block(successor.id()).start));
                    }
                }
            }
            next = pending.pop();
        }
        Some(())
    }

    /// Whether the contents of the place are lost between `time` and the end of `block`.
    fn dies_in(&mut self, block: Block<'_>, time: usize) -> Option<bool> {
        for event in &self.timeline.events[time..self.timeline.of_block(block.id()).end] {
            self.spend()?;
            // What is nested in an op of the block may not run.
            let is_certain = event.block == block.id();
            match (event.touch.kind(), event.touch.place()) {
                (TouchKind::Read, _) | (_, None) if event.touch.may_reach(self.place, self.ir) => return None,
                (TouchKind::Overwrite, Some(written)) if is_certain && written.contains(self.place) => {
                    return Some(true);
                }
                (TouchKind::Expire, Some(slot)) if is_certain && slot.is_in_object_of(self.place) => return Some(true),
                _ => {}
            }
        }
        Some(false)
    }

    /// Whether the place is in the frame of a function that returns at the end of `block`.
    fn dies_on_leaving(&self, block: Block<'_>) -> bool {
        let returns = block.last_op().is_some_and(|last| last.has_trait::<ReturnLike>());
        // A function that is not the root may be a closure, which sees the slots of the function around it.
        let function = block.parent().filter(|&parent| parent.is::<CallableOp>() && parent == self.ir.root());
        self.place.is_on_stack() && returns && function.is_some()
    }

    fn spend(&mut self) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        Some(())
    }
}
