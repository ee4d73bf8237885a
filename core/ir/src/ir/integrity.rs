//! Checking the links between ops, blocks and uses.
//!
//! The edits are meant to keep these links consistent, so a failure here is a bug in this crate and not in the IR. Each
//! entry is only compared with its neighbours in its lists, which takes constant time for each op, operand and
//! argument.

use std::hint::select_unpredictable;

use super::store::{BODY, Ends, Links, NONE, Owner, Slot, Slots, Span, Store};
use crate::diagnostics::Verdict;
use crate::ensure;
use crate::ir::{Block, Op};

/// Whether the neighbours of `item`, and the ends of its list, agree with `links`.
#[inline]
fn is_linked(item: u32, links: Links, ends: Ends, links_of: impl Fn(u32) -> Option<Links>) -> bool {
    let agrees = |other: u32, end: u32, back: fn(Links) -> u32| match other {
        NONE => end == item,
        _ => links_of(other).is_some_and(|other| other.parent == links.parent && back(other) == item),
    };
    agrees(links.prev, ends.first, |prev| prev.next) && agrees(links.next, ends.last, |next| next.prev)
}

/// Whether each of the slots of `op` is in the use list of its target, which `first_use` gives only if it is live.
#[inline]
fn are_listed(slots: &Slots, span: Span, op: u32, first_use: impl Fn(u32) -> Option<u32>) -> bool {
    span.of(&slots.0).iter().zip(span.start..).all(|(slot, index)| {
        // The processor cannot predict whether a slot ends its list, so this is written without a branch.
        let agrees = |other: u32, may_end: bool, back: fn(Slot) -> u32| {
            let neighbour = slots.get(select_unpredictable(other == NONE, index, other));
            select_unpredictable(other == NONE, may_end, (back(neighbour) == index) & (neighbour.target == slot.target))
        };
        let Some(first) = first_use(slot.target) else { return false };
        slot.op == op && agrees(slot.prev, first == index, |prev| prev.next) & agrees(slot.next, true, |next| next.prev)
    })
}

/// Whether the use list of `value` starts with an operand that a live op has.
#[inline]
fn has_sound_uses(store: &Store, value: u32) -> bool {
    let first = store.value(value).first_use;
    first == NONE
        || store.operands.0.get(first as usize).is_some_and(|slot| {
            slot.target == value && store.has_op(slot.op) && store.op(slot.op).operands.range().contains(&first)
        })
}

/// Whether `block` is linked into `region`, and its arguments and its first op point back at it.
fn is_sound(block: Block<'_>, region: u32) -> bool {
    let (store, data) = (block.store.data, block.data());
    let links_of = |other: u32| store.blocks.get(other as usize).map(|other| other.links);
    let owns = |(&value, position): (&u32, u32)| match store.value(value).owner() {
        Owner::Argument(argument) => {
            let argument = &store.arguments[argument as usize];
            argument.block == block.index && argument.position == position && has_sound_uses(store, value)
        }
        Owner::Op(_) => false,
    };
    data.links.parent == region
        && is_linked(block.index, data.links, store.regions[region as usize].blocks, links_of)
        && data.arguments.iter().zip(0..).all(owns)
        && block.first_op().is_none_or(|first| first.block() == Some(block))
}

/// A store that still has its summary has not been edited since it was read.
#[inline]
fn needs_link_check(store: &Store) -> bool {
    cfg!(debug_assertions) || store.summary.is_none()
}

impl Op<'_> {
    /// Checks that its block, results, regions and the use lists of all that it uses point back at it.
    ///
    /// Only an edit can break these links, so a release build passes over a body that is just as it was read.
    #[doc(hidden)]
    #[inline]
    pub fn check_links(self) -> Verdict {
        if needs_link_check(self.store.data) {
            self.check_own_links()?;
        }
        if self.has_regions() { self.check_region_links() } else { Ok(()) }
    }

    fn check_own_links(self) -> Verdict {
        let (store, data) = (self.store.data, self.data());
        let links_of = |other: u32| store.ops.get(other as usize).map(|other| other.links);
        let placed = self.block().is_none_or(|block| is_linked(self.index, data.links, block.data().ops, links_of));
        let ordered = self.next().is_none_or(|next| store.is_before(self.index, next.index));
        ensure!(self, placed && ordered, "is not linked soundly into its block");

        let value_uses = |value| store.has_value(value).then(|| store.value(value).first_use);
        let block_uses = |block| store.has_block(block).then(|| store.block(block).first_use);
        let listed = are_listed(&store.operands, data.operands, self.index, value_uses)
            && are_listed(&store.successors, self.extra().successors, self.index, block_uses);
        ensure!(self, listed, "is missing from the use list of an operand or successor");

        let owned =
            self.results().all(|result| result.defining_op() == Some(self) && has_sound_uses(store, result.index));
        ensure!(self, owned, "has a result whose owner or use list is wrong");

        Ok(())
    }

    fn check_region_links(self) -> Verdict {
        for region in self.regions().filter(|region| needs_link_check(region.contents().0.data)) {
            let body = region.data().body.map(|body| self.store.ir.store(body).data);
            let record = if body.is_some() { BODY } else { region.index };
            let owned = region.parent() == self && body.is_none_or(|body| body.owner == Some(region.id()));
            ensure!(self, owned && region.blocks().all(|b| is_sound(b, record)), "has a region with unsound links");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Context;
    use crate::ir::Ir;

    fn complaint(damage: fn(&mut Store)) -> Option<String> {
        let text = r#"%0 = "t.a"() : () -> i1  "t.b"(%0, %0) ({ ^a(%1: i1): }) : (i1, i1) -> ()"#;
        let mut ir = Ir::parse(&Context::new().allow_unregistered(true), text).unwrap();
        let body = ir.root().children().next().unwrap().id().stamp;
        damage(ir.store_mut(body));
        ir.root().children().find_map(|op| op.check_links().err()).map(|found| found.to_string())
    }

    #[test]
    fn each_kind_of_broken_link_is_found() {
        assert_eq!(complaint(|_| {}), None);
        assert!(complaint(|store| store.ops[1].links.prev = NONE).unwrap().contains("into its block"));
        assert!(complaint(|store| store.orders = vec![1, 0]).unwrap().contains("into its block"));
        assert!(complaint(|store| store.operands.0[1].next = NONE).unwrap().contains("missing from the use list"));
        assert!(complaint(|store| store.values[0].first_use = 7).unwrap().contains("a result whose"));
        assert!(complaint(|store| store.arguments[0].position = 3).unwrap().contains("a region with"));
    }
}
