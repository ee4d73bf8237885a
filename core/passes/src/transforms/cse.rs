//! `--cse`

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use isogloss_ir::traits::{IsolatedFromAbove, RecursiveEffects};
use isogloss_ir::{BlockId, DominatorTree, Ir, Op, OpId, Value, Verdict};
use rustc_hash::{FxHashMap, FxHasher};

use crate::rewrite::{Impact, ValueIds, are_equivalent, hash_op, is_structural};
use crate::{Run, pass};

/// How many ops with one hash are compared. Only large ops that start alike have one.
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
    walker.enter(run.root(), 0);
    while let Some(task) = walker.tasks.pop() {
        walker.perform(run, task);
    }
    run.count(Cse::MERGED, walker.merged);
    run.count(Cse::ERASED, walker.erased);
    Ok(())
}

/// Two ops are merged only if they have the same one of these. A new one starts in each region that values may be
/// unable to enter and, for ops that read, in each block and after each write.
type Realm = u32;

struct Entry {
    hash: u64,
    op: OpId,
    realm: Realm,
    /// The entry with the same hash that it hides.
    hidden: Option<u32>,
}

/// The ops that dominate the current one, by hash.
#[derive(Default)]
struct Available {
    newest: FxHashMap<u64, u32>,
    entries: Vec<Entry>,
}

impl Available {
    /// An op that is equivalent to `op`. If there is none, `op` becomes available.
    fn find_or_add<'a>(&mut self, op: Op<'a>, realm: Realm) -> Option<Op<'a>> {
        let mut hasher = FxHasher::default();
        realm.hash(&mut hasher);
        hash_op(op, &mut hasher);
        let hash = hasher.finish();
        let entry = |at: Option<u32>| at.map(|at| &self.entries[at as usize]);
        let same_hash = std::iter::successors(entry(self.newest.get(&hash).copied()), |newer| entry(newer.hidden));
        let candidates = same_hash.take(CANDIDATE_LIMIT).filter(|entry| entry.realm == realm);
        let found = candidates.filter_map(|entry| op.ir().try_op(entry.op)).find(|&known| are_equivalent(known, op));
        if found.is_none() {
            let hidden = self.newest.insert(hash, self.entries.len() as u32);
            self.entries.push(Entry { hash, op: op.id(), realm, hidden });
        }
        found
    }

    fn truncate(&mut self, length: usize) {
        for entry in self.entries.drain(length..).rev() {
            match entry.hidden {
                Some(hidden) => self.newest.insert(entry.hash, hidden),
                None => self.newest.remove(&entry.hash),
            };
        }
    }
}

#[derive(Clone, Copy)]
struct Cursor {
    op: OpId,
    realm: Realm,
    memory: Realm,
    are_regions_done: bool,
}

enum Task {
    /// Visit a block and those that it dominates, with as many entries available as dominate it.
    Block { block: BlockId, tree: Option<Rc<DominatorTree>>, realm: Realm, available: usize },
    /// Visit the blocks that a block dominates, now that its ops are done.
    Dominated { block: BlockId, tree: Rc<DominatorTree>, realm: Realm },
    /// Visit an op and those after it.
    Ops { cursor: Cursor, available: usize },
}

#[derive(Default)]
struct Walker {
    tasks: Vec<Task>,
    available: Available,
    /// Those of the ops with recursive effects whose parents are not done yet.
    impacts: FxHashMap<OpId, Impact>,
    last_realm: Realm,
    merged: usize,
    erased: usize,
}

impl Walker {
    fn fresh_realm(&mut self) -> Realm {
        self.last_realm += 1;
        self.last_realm
    }

    fn enter(&mut self, holder: Op<'_>, outer: Realm) {
        let realm = if holder.might_have_trait::<IsolatedFromAbove>() { self.fresh_realm() } else { outer };
        for (region, entry) in holder.regions().rev().filter_map(|region| Some((region, region.entry()?))) {
            let tree = entry.next().map(|_| Rc::new(DominatorTree::new(region)));
            self.tasks.push(Task::Block { block: entry.id(), tree, realm, available: self.available.entries.len() });
        }
    }

    fn perform(&mut self, ir: &mut Ir, task: Task) {
        match task {
            Task::Block { block, tree, realm, available } => {
                self.available.truncate(available);
                self.tasks.extend(tree.map(|tree| Task::Dominated { block, tree, realm }));
                if let Some(op) = ir.block(block).first_op().map(Op::id) {
                    let memory = self.fresh_realm();
                    self.visit_ops(ir, Cursor { op, realm, memory, are_regions_done: false });
                }
            }
            Task::Dominated { block, tree, realm } => {
                let available = self.available.entries.len();
                let task = |block| Task::Block { block, tree: Some(tree.clone()), realm, available };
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
                return self.enter(op, cursor.realm);
            }
            let next = op.next().map(Op::id);
            match self.impact(op) {
                Impact::Writes => cursor.memory = self.fresh_realm(),
                _ if is_structural(op) => {}
                impact if impact <= Impact::AllocatesResult && !op.is_used() => {
                    self.erased += usize::from(ir.erase_op(cursor.op).is_ok());
                }
                Impact::None => self.merge(ir, cursor.op, cursor.realm),
                Impact::Reads => self.merge(ir, cursor.op, cursor.memory),
                Impact::AllocatesResult | Impact::Allocates => {}
            }
            let Some(op) = next else { return };
            cursor = Cursor { op, are_regions_done: false, ..cursor };
        }
    }

    /// The impact of `op`, from those of its children, so that a deep nest is not walked again for each level.
    fn impact(&mut self, op: Op<'_>) -> Impact {
        if !op.has_trait::<RecursiveEffects>() {
            return Impact::own(op);
        }
        let of_child = |child: Op<'_>| self.impacts.remove(&child.id()).unwrap_or_else(|| Impact::of(child));
        let impact = op.children().map(of_child).fold(Impact::own(op), Impact::max);
        self.impacts.insert(op.id(), impact);
        impact
    }

    fn merge(&mut self, ir: &mut Ir, op: OpId, realm: Realm) {
        if let Some(twin) = self.available.find_or_add(ir.op(op), realm) {
            let values: ValueIds = twin.results().map(Value::id).collect();
            self.merged += usize::from(ir.replace_op(op, &values).is_ok());
        }
    }
}
