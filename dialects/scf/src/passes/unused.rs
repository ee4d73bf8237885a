//! Removing the results and carried values that nothing uses.
//!
//! The edges of an op tie its operands and those of its exits to its *receivers*, the results and block arguments that get
//! them. What is tied together forms a *channel*, and can only go as a whole. When a channel goes, the values that fed it
//! may become unused, and in a loop that can free the next channel. To rebuild the loop for each would take quadratic time,
//! so the search follows the whole cascade by counting uses, and one rewrite makes all the edits. Beyond the channels of
//! the op itself, it visits only what it removes.

use isogloss_ir::{Builder, EditError, InsertPoint, Op, OpId, Region, Value, ValueId};
use isogloss_passes::rewrite::{Rewrite, is_removable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{remake, replace_each};
use super::flow::edges_of;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operand {
    op: OpId,
    position: usize,
}

struct Channel<'a> {
    receivers: Vec<Value<'a>>,
    operands: Vec<Operand>,
}

/// The edits to make.
#[derive(Default)]
struct Removal {
    operands: FxHashSet<Operand>,
    receivers: FxHashSet<ValueId>,
    /// The ops that lose receivers, once for each channel.
    holders: Vec<OpId>,
    /// The ops that become dead, each after its users.
    dead_ops: Vec<OpId>,
}

struct Search<'a> {
    root: Op<'a>,
    /// Those of the ops that have been looked at. One is taken when it is found to be unused.
    channels: Vec<Option<Channel<'a>>>,
    channel_of: FxHashMap<Value<'a>, usize>,
    has_channels: FxHashSet<OpId>,
    dropped_uses: FxHashSet<Operand>,
    /// For each value that has lost a use, how many it has left.
    uses_left: FxHashMap<Value<'a>, usize>,
    /// For each op that has had a result become unused, how many are still used.
    results_left: FxHashMap<OpId, usize>,
    newly_unused: Vec<Value<'a>>,
    removal: Removal,
}

/// A receiver goes, with the operands for it, if neither it nor another receiver of those operands is used.
pub(super) fn drop_unused(op: Op<'_>) -> Option<Rewrite> {
    let arguments = op.regions().filter_map(Region::entry).flat_map(|entry| entry.arguments());
    op.results().chain(arguments).find(|value| !value.is_used())?;
    let mut search = Search {
        root: op,
        channels: Vec::new(),
        channel_of: FxHashMap::default(),
        has_channels: FxHashSet::default(),
        dropped_uses: FxHashSet::default(),
        uses_left: FxHashMap::default(),
        results_left: FxHashMap::default(),
        newly_unused: Vec::new(),
        removal: Removal::default(),
    };
    search.find_channels(op);
    for channel in 0..search.channels.len() {
        search.remove_if_unused(channel, op);
    }
    while let Some(value) = search.newly_unused.pop() {
        search.follow(value);
    }
    let removal = search.removal;
    if removal.holders.is_empty() { None } else { Rewrite::edit(move |b, _| removal.apply(b)) }
}

/// The op that `value` is a result or a block argument of.
fn owner(value: Value<'_>) -> Option<Op<'_>> {
    value.defining_op().or_else(|| value.block()?.parent())
}

/// Whether `value` is defined in a region of `op`, at any depth.
fn is_within<'a>(value: Value<'a>, op: Op<'a>) -> bool {
    value.block().and_then(|block| block.parent()).is_some_and(|holder| op.contains(holder))
}

impl<'a> Search<'a> {
    /// In every op of this dialect, the receivers of one operand also share all their other operands.
    fn find_channels(&mut self, op: Op<'a>) {
        if !self.has_channels.insert(op.id()) {
            return;
        }
        let mut by_operand = FxHashMap::default();
        for edge in edges_of(op, &|_| None).unwrap_or_default() {
            for (receiver, position) in edge.receivers().zip(edge.operand_positions()) {
                let operand = Operand { op: edge.source().id(), position };
                let known = self.channel_of.get(&receiver).or(by_operand.get(&operand)).copied();
                let number = known.unwrap_or(self.channels.len());
                if known.is_none() {
                    self.channels.push(Some(Channel { receivers: Vec::new(), operands: Vec::new() }));
                }
                let channel = self.channels[number].as_mut().expect("the op's channels are all new");
                if self.channel_of.insert(receiver, number).is_none() {
                    channel.receivers.push(receiver);
                }
                if by_operand.insert(operand, number).is_none() {
                    channel.operands.push(operand);
                }
            }
        }
    }

    fn is_unused(&self, value: Value<'a>) -> bool {
        !value.is_used() || self.uses_left.get(&value) == Some(&0)
    }

    fn remove_if_unused(&mut self, number: usize, holder: Op<'a>) {
        let Some(channel) = &self.channels[number] else { return };
        if !channel.receivers.iter().all(|&receiver| self.is_unused(receiver)) {
            return;
        }
        let Some(Channel { receivers, operands }) = self.channels[number].take() else { return };
        self.removal.holders.push(holder.id());
        self.removal.receivers.extend(receivers.into_iter().map(Value::id));
        for operand in operands {
            self.removal.operands.insert(operand);
            self.drop_use(operand);
        }
    }

    /// What is defined outside the root is left to the driver.
    fn drop_use(&mut self, operand: Operand) {
        let value = self.root.ir().op(operand.op).operand(operand.position);
        if is_within(value, self.root) && self.dropped_uses.insert(operand) {
            let left = self.uses_left.entry(value).or_insert_with(|| value.uses().count());
            *left -= 1;
            if *left == 0 {
                self.newly_unused.push(value);
            }
        }
    }

    /// Removes what only existed for `value`, which has lost its last use.
    fn follow(&mut self, value: Value<'a>) {
        let Some(owner) = owner(value) else { return };
        if value.defining_op().is_some() {
            let used = || owner.results().filter(|result| result.is_used()).count();
            let left = self.results_left.entry(owner.id()).or_insert_with(used);
            *left -= 1;
            if *left == 0 && is_removable(owner) {
                return self.remove_op(owner);
            }
        }
        if owner.has_regions() {
            self.find_channels(owner);
            if let Some(&channel) = self.channel_of.get(&value) {
                self.remove_if_unused(channel, owner);
            }
        }
    }

    fn remove_op(&mut self, dead: Op<'a>) {
        self.removal.dead_ops.push(dead.id());
        for op in dead.walk() {
            for (position, value) in op.operands().enumerate() {
                if !is_within(value, dead) {
                    self.drop_use(Operand { op: op.id(), position });
                }
            }
        }
    }
}

impl Removal {
    fn apply(self, b: &mut Builder<'_>) -> Result<(), EditError> {
        let mut done = FxHashSet::default();
        for op in self.operands.iter().map(|operand| operand.op).filter(|&op| done.insert(op)) {
            let operands = b.op(op).operands().enumerate();
            let kept = operands.filter(|&(position, _)| !self.operands.contains(&Operand { op, position }));
            let kept: Vec<ValueId> = kept.map(|(_, value)| value.id()).collect();
            b.set_operands(op, &kept);
        }
        // An op may have gone already, as part of another.
        for &op in &self.dead_ops {
            if b.try_op(op).is_some() {
                b.erase_op(op)?;
            }
        }
        // An op that is made again has a new id, so each holder is found only once.
        for &holder in &self.holders {
            if b.try_op(holder).is_some() {
                self.drop_receivers(&mut b.fork(InsertPoint::Before(holder)), holder)?;
            }
        }
        Ok(())
    }

    /// An op cannot lose results in place, so it is made again.
    fn drop_receivers(&self, b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
        let entries: Vec<_> = b.op(op).regions().filter_map(|region| Some(region.entry()?.id())).collect();
        for entry in entries {
            b.erase_arguments(entry, |argument| self.receivers.contains(&argument.id()))?;
        }
        let kept = b.op(op).results().filter(|result| !self.receivers.contains(&result.id()));
        let (results, types): (Vec<_>, Vec<_>) = kept.map(|result| (result.id(), result.ty())).unzip();
        let operands = b.op(op).operands().ids();
        let twin = remake(b, op, &operands, &types)?;
        let pairs = results.into_iter().zip(b.op(twin).results().ids());
        replace_each(b, pairs);
        b.erase_op(op)
    }
}
