//! Removing the results and carried values that nothing uses.
//!
//! The edges of an op forward operands to *receivers*, which are results and block arguments (see
//! [`forwarding`](super::forwarding)). Operands and receivers that edges connect form a *tied group*, which can only be
//! removed as a whole. One carried value of a loop, for example, ties together an initial value, an argument of
//! the body, an operand of the terminator and a result. A group can be removed if none of its receivers is used.
//!
//! Removing a group drops the uses of its operands. That can make ops in the body dead, and those may have been the
//! last users of another group's receiver, and so on. To rebuild the loop for each group of such a chain would take
//! quadratic time. So a [`Search`] follows the whole chain without editing anything, by counting the uses that each
//! value would have left, and then one rewrite applies its [`Removal`]. Apart from listing the groups of the ops that
//! it meets, the search visits only what it removes.

use isogloss_ir::{BlockId, Builder, EditError, InsertPoint, Op, OpId, Region, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::forwarding::forwarding_edges;
use crate::memory::{CarriesValuesOp, Carrying};
use crate::rewrite::{Rewrite, is_removable, rebuild, replace_each};

/// One operand of one op. Unlike a [`Use`](isogloss_ir::Use), it does not borrow the IR.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct OperandSlot {
    op: OpId,
    position: usize,
}

/// Removes the tied groups of `op` whose receivers are all unused, and whatever in `op` becomes dead through that.
pub(super) fn drop_unused(op: Op<'_>) -> Option<Rewrite> {
    let arguments = op.regions().filter_map(Region::entry).flat_map(|entry| entry.arguments());
    if op.results().chain(arguments).all(|value| value.is_used()) {
        return None;
    }
    let removal = Search::new(op).run();
    if removal.shrunk_ops.is_empty() {
        return None;
    }
    Rewrite::edit(move |b, _| removal.apply(b))
}

#[derive(Default)]
struct TiedGroup<'a> {
    receivers: Vec<Value<'a>>,
    operands: Vec<OperandSlot>,
}

/// An index into [`Search::groups`].
#[derive(Clone, Copy)]
struct GroupId(usize);

struct Search<'a> {
    /// The op that the pattern matched. Nothing outside it is removed; that is left to the rewrite driver.
    root: Op<'a>,
    /// The groups of all ops in `grouped_ops`. An entry becomes `None` when its group is removed.
    groups: Vec<Option<TiedGroup<'a>>>,
    group_of_receiver: FxHashMap<Value<'a>, GroupId>,
    /// The ops whose groups have been listed: the root, and nested ops of which a value has become unused.
    grouped_ops: FxHashSet<OpId>,
    /// The uses that have been subtracted from `uses_left`. An operand can be met twice, in a group and in a dead op.
    dropped_uses: FxHashSet<OperandSlot>,
    /// For each value that has lost a use, how many it has left.
    uses_left: FxHashMap<Value<'a>, usize>,
    /// For each op of which a result has become unused, how many results are still used.
    used_results_left: FxHashMap<OpId, usize>,
    /// The values that have lost their last use, and whose definitions have not been looked at yet.
    worklist: Vec<Value<'a>>,
    removal: Removal,
}

impl<'a> Search<'a> {
    fn new(root: Op<'a>) -> Self {
        Self {
            root,
            groups: Vec::new(),
            group_of_receiver: FxHashMap::default(),
            grouped_ops: FxHashSet::default(),
            dropped_uses: FxHashSet::default(),
            uses_left: FxHashMap::default(),
            used_results_left: FxHashMap::default(),
            worklist: Vec::new(),
            removal: Removal::default(),
        }
    }

    fn run(mut self) -> Removal {
        self.find_groups(self.root);
        for index in 0..self.groups.len() {
            self.remove_group_if_unused(GroupId(index), self.root);
        }
        while let Some(value) = self.worklist.pop() {
            self.remove_definition(value);
        }
        self.removal
    }

    /// Lists the tied groups of `op`, unless that has been done.
    ///
    /// This needs no union-find. In every op that carries values, two receivers that share one operand share all their
    /// operands, so an edge never connects two groups that exist already.
    fn find_groups(&mut self, op: Op<'a>) {
        if !self.grouped_ops.insert(op.id()) {
            return;
        }
        let mut group_of_operand: FxHashMap<OperandSlot, GroupId> = FxHashMap::default();
        for edge in forwarding_edges(op, &|_| None).unwrap_or_default() {
            for (receiver, position) in edge.receivers().zip(edge.operand_positions()) {
                let operand = OperandSlot { op: edge.source().id(), position };
                let id = match self.group_of_receiver.get(&receiver).or(group_of_operand.get(&operand)) {
                    Some(&id) => id,
                    None => self.add_group(),
                };
                let group = self.groups[id.0].as_mut().expect("no group of this op has been removed yet");
                if self.group_of_receiver.insert(receiver, id).is_none() {
                    group.receivers.push(receiver);
                }
                if group_of_operand.insert(operand, id).is_none() {
                    group.operands.push(operand);
                }
            }
        }
    }

    fn add_group(&mut self) -> GroupId {
        self.groups.push(Some(TiedGroup::default()));
        GroupId(self.groups.len() - 1)
    }

    /// Whether `value` will have no uses once the removal so far has been applied.
    fn is_unused(&self, value: Value<'a>) -> bool {
        !value.is_used() || self.uses_left.get(&value) == Some(&0)
    }

    /// Removes a group of the op `owner`, if none of its receivers is used.
    fn remove_group_if_unused(&mut self, id: GroupId, owner: Op<'a>) {
        let Some(group) = &self.groups[id.0] else { return };
        if !group.receivers.iter().all(|&receiver| self.is_unused(receiver)) {
            return;
        }
        let group = self.groups[id.0].take().expect("the group was there above");
        self.removal.shrunk_ops.push(owner.id());
        self.removal.receivers.extend(group.receivers.into_iter().map(Value::id));
        for operand in group.operands {
            self.removal.operands.insert(operand);
            self.drop_use(operand);
        }
    }

    /// Notes that `operand` will no longer use its value.
    fn drop_use(&mut self, operand: OperandSlot) {
        let value = self.root.ir().op(operand.op).operand(operand.position);
        if !is_defined_within(value, self.root) || !self.dropped_uses.insert(operand) {
            return;
        }
        let uses_left = self.uses_left.entry(value).or_insert_with(|| value.uses().count());
        *uses_left -= 1;
        if *uses_left == 0 {
            self.worklist.push(value);
        }
    }

    /// Removes the op that defines `value` if that op is now dead, or else the group of `value` if that is now unused.
    /// `value` has just lost its last use.
    fn remove_definition(&mut self, value: Value<'a>) {
        if let Some(op) = value.defining_op() {
            let count_used_results = || op.results().filter(|result| result.is_used()).count();
            let results_left = self.used_results_left.entry(op.id()).or_insert_with(count_used_results);
            *results_left -= 1;
            if *results_left == 0 && is_removable(op) {
                self.remove_op(op);
                return;
            }
        }
        // A result or block argument of an op with regions may be a receiver.
        let Some(owner) = value.defining_op().or_else(|| value.block()?.parent()) else { return };
        if owner.has_regions() {
            self.find_groups(owner);
            if let Some(&group) = self.group_of_receiver.get(&value) {
                self.remove_group_if_unused(group, owner);
            }
        }
    }

    fn remove_op(&mut self, dead: Op<'a>) {
        self.removal.dead_ops.push(dead.id());
        for op in dead.walk() {
            for (position, value) in op.operands().enumerate() {
                if !is_defined_within(value, dead) {
                    self.drop_use(OperandSlot { op: op.id(), position });
                }
            }
        }
    }
}

/// Whether `value` is defined in a region of `op`, at any depth.
fn is_defined_within<'a>(value: Value<'a>, op: Op<'a>) -> bool {
    value.block().and_then(|block| block.parent()).is_some_and(|parent| op.contains(parent))
}

/// The edits that a [`Search`] has decided on.
#[derive(Default)]
struct Removal {
    operands: FxHashSet<OperandSlot>,
    receivers: FxHashSet<ValueId>,
    /// The ops that lose receivers. Each is listed once for every group that it loses.
    shrunk_ops: Vec<OpId>,
    /// The ops that become dead. Each is listed after its users.
    dead_ops: Vec<OpId>,
}

impl Removal {
    /// Removes operands, then ops, then receivers. In that order, nothing is erased while it still has a use.
    fn apply(self, b: &mut Builder<'_>) -> Result<(), EditError> {
        let mut done = FxHashSet::default();
        for operand in &self.operands {
            if done.insert(operand.op) {
                self.drop_operands(b, operand.op);
            }
        }
        for &op in &self.dead_ops {
            // It may have been erased already, as part of an enclosing op.
            if b.try_op(op).is_some() {
                b.erase_op(op)?;
            }
        }
        for &op in &self.shrunk_ops {
            // Rebuilding an op erases the old one, so this also skips the later entries for the same op.
            if b.try_op(op).is_some() {
                self.drop_receivers(&mut b.fork(InsertPoint::Before(op)), op)?;
            }
        }
        Ok(())
    }

    fn drop_operands(&self, b: &mut Builder<'_>, op: OpId) {
        // The initial values of a loop are one group of its operands, whose size the op may record.
        let initial_group = match b.op(op).cast::<CarriesValuesOp>().and_then(|op| op.carrying()) {
            Some(Carrying::Loop { initial_group }) => Some(initial_group),
            _ => None,
        };
        let view = b.op(op);
        let mut kept = Vec::new();
        for position in initial_group.map_or(0..view.operands().len(), |group| view.operand_group_range(group)) {
            if !self.operands.contains(&OperandSlot { op, position }) {
                kept.push(view.operand(position).id());
            }
        }
        match initial_group {
            Some(group) => b.set_operand_group(op, group, &kept),
            None => b.set_operands(op, &kept),
        }
    }

    /// Erases the removed block arguments of `op`, and rebuilds it without the removed results.
    fn drop_receivers(&self, b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
        let entries: Vec<BlockId> = b.op(op).regions().filter_map(Region::entry).map(|entry| entry.id()).collect();
        for entry in entries {
            b.erase_arguments(entry, |argument| self.receivers.contains(&argument.id()))?;
        }
        let mut kept_results = b.op(op).results().ids();
        kept_results.retain(|result| !self.receivers.contains(result));
        let types: Vec<_> = kept_results.iter().map(|&result| b.value(result).ty()).collect();
        let operands = b.op(op).operands().ids();
        let new_op = rebuild(b, op, &operands, &types)?;
        let new_results = b.op(new_op).results().ids();
        replace_each(b, &kept_results, &new_results);
        b.erase_op(op)
    }
}
