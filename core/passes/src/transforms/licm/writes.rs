//! Which loops may write what a load reads.
//!
//! All writes are sorted by the number of their scope, so those in any one loop are in a row. The search for a load starts at
//! its own scope and goes both ways, up to the first write that may reach it. The load can leave each loop that holds neither
//! of those two. A search has a fixed budget, so the cost is linear in the number of loads.

use isogloss_ir::interfaces::CallOp;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Ir, Op};

use super::tree::{LoopTree, Member, Scope};
use crate::memory::{AliasAnalysis, Environment, Place, Touch, TouchKind};

/// How many writes a search looks at in each direction. The next one is taken to reach the load.
const SEARCH_LIMIT: usize = 128;

struct Write {
    /// That of its scope.
    number: usize,
    touch: Touch,
    /// Whether it may change even the function's private memory, as a call that returns twice, such as `setjmp`, may seem to.
    reaches_all: bool,
}

impl Write {
    fn may_reach(&self, place: &Place, ir: &Ir) -> bool {
        self.reaches_all || self.touch.may_reach(place, ir)
    }
}

pub(super) struct Writes<'e> {
    aliases: AliasAnalysis<'e>,
    sorted: Vec<Write>,
}

impl<'e> Writes<'e> {
    /// Gathers the writes of `members`. No op that writes is ever moved, so they stay right.
    pub(super) fn new(ir: &Ir, tree: &LoopTree, members: &[Member], environment: &'e Environment) -> Self {
        let mut aliases = AliasAnalysis::new(environment);
        let mut sorted = Vec::new();
        for member in members {
            let op = ir.op(member.op);
            let number = tree.numbers(member.scope).start;
            // The ops in an isolated op are no members, and their pointers cannot be compared with those outside.
            let hides_ops = op.has_trait::<IsolatedFromAbove>();
            for inner in op.walk().take(if hides_ops { usize::MAX } else { 1 }) {
                aliases.visit_touches(inner, |touch| {
                    if touch.kind() != TouchKind::Read {
                        let reaches_all = inner != op || (touch.place().is_none() && op.is::<CallOp>());
                        sorted.push(Write { number, touch, reaches_all });
                    }
                });
            }
        }
        sorted.sort_by_key(|write| write.number);
        Self { aliases, sorted }
    }

    /// The outermost loop up to `limit` in which nothing may write what `load` reads. The load stands in `scope`.
    pub(super) fn outermost_without_write(
        &mut self,
        load: Op<'_>,
        scope: Scope,
        limit: Scope,
        tree: &LoopTree,
    ) -> Option<Scope> {
        let mut read = None;
        self.aliases.visit_touches(load, |touch| read = touch.place().cloned());
        let read = read?;

        let within = tree.numbers(limit);
        let (before, after) =
            self.sorted.split_at(self.sorted.partition_point(|it| it.number < tree.numbers(scope).start));
        let first_obstacle = |writes: &mut dyn Iterator<Item = &Write>| {
            let mut searched = writes.take_while(|write| within.contains(&write.number)).enumerate();
            let found = searched.find(|(count, write)| *count == SEARCH_LIMIT || write.may_reach(&read, load.ir()));
            found.map(|(_, write)| write.number)
        };
        let obstacles = [first_obstacle(&mut before.iter().rev()), first_obstacle(&mut after.iter())];
        tree.outermost_loop(scope, |outer| {
            tree.contains(limit, outer)
                && !obstacles.iter().flatten().any(|number| tree.numbers(outer).contains(number))
        })
    }
}
