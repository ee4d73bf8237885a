//! `--cse`: common subexpression elimination.
//!
//! It walks the dominator tree with a scoped hash table, which holds exactly the ops that dominate the current one
//! (Briggs, Cooper and Simpson, "Value Numbering", 1997). An op that is found there is replaced, and any other is
//! added. On leaving a subtree its entries are dropped. An op's regions are visited before the op itself, so that
//! bodies are compared in their simplest form.
//!
//! Two ops match only within one *generation*. A new one starts where an earlier op may no longer be used: inside an op
//! that may be isolated from above or that predicates its regions, and for reads of memory, in each block and after each
//! write. The walk keeps its own stack of tasks, and takes expected linear time.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use isogloss_ir::traits::{IsolatedFromAbove, RecursiveEffects};
use isogloss_ir::{BlockId, DominatorTree, Ir, Op, OpId, Value, Verdict};
use rustc_hash::{FxHashMap, FxHasher};

use crate::rewrite::{EffectLevel, PredicatedRegions, ValueIds, are_equivalent, hash_op, is_structural};
use crate::{Run, pass};

/// How many ops with one hash are compared. Different ops share a hash only if they are large and start alike.
const CANDIDATE_LIMIT: usize = 16;

pass! {
    /// Replaces each op by an equivalent one that dominates it, and erases dead ops.
    ///
    /// An op that reads memory is replaced by one in its own block, if nothing between them may write or free.
    pub struct Cse("cse", Bodies, cse);
    statistics {
        /// Ops replaced by an equivalent one.
        MERGED = "num-cse'd",
        /// Dead ops erased.
        ERASED = "num-dce'd",
    }
}

fn cse(_: &Cse, run: &mut Run<'_>) -> Verdict {
    let mut walker = Walker::default();
    walker.enter(run.root(), Generation::default());
    while let Some(task) = walker.tasks.pop() {
        walker.perform(run, task);
    }
    run.count(Cse::MERGED, walker.merged);
    run.count(Cse::ERASED, walker.erased);
    Ok(())
}

/// A stretch of the walk within which an earlier op may replace a later one. Ops of different generations never match.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Generation(u32);

struct Entry {
    hash: u64,
    op: OpId,
    generation: Generation,
    /// The entry with the same hash that it hides.
    hidden: Option<u32>,
}

/// The ops that dominate the current one, by hash.
#[derive(Default)]
struct Available {
    /// For each hash, the position of its latest entry.
    newest: FxHashMap<u64, u32>,
    entries: Vec<Entry>,
}

impl Available {
    /// An op that is equivalent to `op`. If there is none, `op` becomes available.
    fn find_or_add<'a>(&mut self, op: Op<'a>, generation: Generation) -> Option<Op<'a>> {
        let mut hasher = FxHasher::default();
        generation.hash(&mut hasher);
        hash_op(op, &mut hasher);
        let hash = hasher.finish();
        let mut next = self.newest.get(&hash).copied();
        for _ in 0..CANDIDATE_LIMIT {
            let Some(position) = next else { break };
            let entry = &self.entries[position as usize];
            if entry.generation == generation
                && let Some(known) = op.ir().try_op(entry.op)
                && are_equivalent(known, op)
            {
                return Some(known);
            }
            next = entry.hidden;
        }
        let hidden = self.newest.insert(hash, self.entries.len() as u32);
        self.entries.push(Entry { hash, op: op.id(), generation, hidden });
        None
    }

    /// Drops all entries but the first `length`, and uncovers those that they hid.
    fn truncate(&mut self, length: usize) {
        for entry in self.entries.drain(length..).rev() {
            match entry.hidden {
                Some(hidden) => self.newest.insert(entry.hash, hidden),
                None => self.newest.remove(&entry.hash),
            };
        }
    }
}

/// Where the walk stands in a block.
#[derive(Clone, Copy)]
struct Cursor {
    op: OpId,
    generation: Generation,
    /// The generation for ops that read.
    memory: Generation,
    are_regions_done: bool,
}

enum Task {
    /// Visit a block and those that it dominates, with as many entries available as dominate it.
    Block { block: BlockId, tree: Option<Rc<DominatorTree>>, generation: Generation, available: usize },
    /// Visit the blocks that a block dominates, now that its ops are done.
    Dominated { block: BlockId, tree: Rc<DominatorTree>, generation: Generation },
    /// Visit an op and those after it.
    Ops { cursor: Cursor, available: usize },
}

#[derive(Default)]
struct Walker {
    tasks: Vec<Task>,
    available: Available,
    /// The effect levels of the ops with recursive effects whose parents are not done yet.
    effect_levels: FxHashMap<OpId, EffectLevel>,
    last_generation: Generation,
    merged: usize,
    erased: usize,
}

impl Walker {
    fn new_generation(&mut self) -> Generation {
        self.last_generation.0 += 1;
        self.last_generation
    }

    fn enter(&mut self, parent: Op<'_>, outer: Generation) {
        let is_closed = parent.might_have_trait::<IsolatedFromAbove>() || parent.has_trait::<PredicatedRegions>();
        let generation = if is_closed { self.new_generation() } else { outer };
        for (region, entry) in parent.regions().rev().filter_map(|region| Some((region, region.entry()?))) {
            // One block needs no tree.
            let tree = entry.next().map(|_| Rc::new(DominatorTree::new(region)));
            self.tasks.push(Task::Block {
                block: entry.id(),
                tree,
                generation,
                available: self.available.entries.len(),
            });
        }
    }

    fn perform(&mut self, ir: &mut Ir, task: Task) {
        match task {
            Task::Block { block, tree, generation, available } => {
                self.available.truncate(available);
                if let Some(tree) = tree {
                    self.tasks.push(Task::Dominated { block, tree, generation });
                }
                if let Some(op) = ir.block(block).first_op().map(Op::id) {
                    let memory = self.new_generation();
                    self.visit_ops(ir, Cursor { op, generation, memory, are_regions_done: false });
                }
            }
            Task::Dominated { block, tree, generation } => {
                let available = self.available.entries.len();
                let task = |block| Task::Block { block, tree: Some(tree.clone()), generation, available };
                self.tasks.extend(tree.children(block).map(task));
            }
            Task::Ops { cursor, available } => {
                self.available.truncate(available);
                self.visit_ops(ir, cursor);
            }
        }
    }

    fn visit_ops(&mut self, ir: &mut Ir, mut cursor: Cursor) {
        loop {
            let op = ir.op(cursor.op);
            if op.has_regions() && !cursor.are_regions_done && !op.has_trait::<IsolatedFromAbove>() {
                let available = self.available.entries.len();
                self.tasks.push(Task::Ops { cursor: Cursor { are_regions_done: true, ..cursor }, available });
                return self.enter(op, cursor.generation);
            }
            let next = op.next().map(Op::id);
            match self.effect_level(op) {
                EffectLevel::Writes => cursor.memory = self.new_generation(),
                _ if is_structural(op) => {}
                effect_level if effect_level <= EffectLevel::AllocatesResult && !op.is_used() => {
                    self.erased += usize::from(ir.erase_op(cursor.op).is_ok());
                }
                EffectLevel::None => self.merge(ir, cursor.op, cursor.generation),
                EffectLevel::Reads => self.merge(ir, cursor.op, cursor.memory),
                EffectLevel::AllocatesResult | EffectLevel::Allocates => {}
            }
            let Some(op) = next else { return };
            cursor = Cursor { op, are_regions_done: false, ..cursor };
        }
    }

    /// The effect level of `op`, from those of its children, so that a deep nest is not walked again for each level.
    fn effect_level(&mut self, op: Op<'_>) -> EffectLevel {
        if !op.has_trait::<RecursiveEffects>() {
            return EffectLevel::own(op);
        }
        let of_child = |child: Op<'_>| self.effect_levels.remove(&child.id()).unwrap_or_else(|| EffectLevel::of(child));
        let effect_level = op.children().map(of_child).fold(EffectLevel::own(op), EffectLevel::max);
        self.effect_levels.insert(op.id(), effect_level);
        effect_level
    }

    fn merge(&mut self, ir: &mut Ir, op: OpId, generation: Generation) {
        if let Some(earlier) = self.available.find_or_add(ir.op(op), generation) {
            let values: ValueIds = earlier.results().map(Value::id).collect();
            self.merged += usize::from(ir.replace_op(op, &values).is_ok());
        }
    }
}
