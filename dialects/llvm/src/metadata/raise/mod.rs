//! Replacing the reader's own forms of metadata by MLIR's attributes, wherever those say exactly the same.
//!
//! Each use of a node is imported, exported again, and [compared](super::compare) with the original. If they match, a
//! change is proposed. But a distinct node must not end up both in the table and in an attribute, since it would then be
//! written as two. So the nodes that the remaining uses reach are *kept*, and a change is cancelled if it reaches a
//! distinct node that is kept. That leaves one more use, and so on. Each node is marked at most once in either direction,
//! so the time is linear.
//!
//! All debug information of a compile unit reaches that unit, which is distinct. So it is replaced as a whole or not at all.

mod edit;
mod survey;

use isogloss_ir::{Ir, Op, OpId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::edit::Edit;
use self::survey::Survey;
use super::Table;
use super::named::add_lists;
use crate::attributes::{Field, Metadata, Node};
use crate::ops;

/// Replaces metadata in `ir`, whose root is a module that has just been read.
pub(crate) fn raise(ir: &mut Ir) {
    let table = Table::of(ir.root());
    if table.0.is_empty() && !ir.root().children().any(|op| op.is::<ops::NamedMetadata>()) {
        return;
    }
    let mut survey = Survey::new(table.clone());
    survey.module(ir.root());
    let Survey { changes, remaining, named_lists, .. } = survey;
    if changes.is_empty() {
        return;
    }
    let (changes, unused) = settle(&table, changes, remaining);
    let entries = ir.root().children().filter_map(Op::cast::<ops::MetadataEntry>);
    let unused: Vec<OpId> =
        entries.filter(|entry| unused.contains(&(entry.id() as u32))).map(|it| Op::id(*it)).collect();
    ir.erase_ops(&unused).expect("an entry has no result");
    for Change { ops, edit, .. } in changes {
        edit.apply(ir, &ops);
    }
    add_lists(ir, named_lists);
}

/// A way to do without some uses of nodes.
struct Change {
    /// The ops that get the edit. Most attachments are shared by many, and are only looked at for the first.
    ops: Vec<OpId>,
    /// The nodes that those ops then no longer use.
    nodes: Vec<u32>,
    edit: Edit,
}

/// Appends the ids that `value` refers to, also through nodes in place.
fn collect_ids(value: &Metadata, ids: &mut Vec<u32>) {
    let (mut next, mut pending) = (Some(value), Vec::new());
    while let Some(value) = next {
        match value {
            &Metadata::Id(id) => ids.push(id),
            Metadata::Node(node) => pending.extend(node.get().into_iter().flat_map(Node::fields).map(Field::value)),
            _ => {}
        }
        next = pending.pop();
    }
}

fn ids_in(node: &Node) -> Vec<u32> {
    let mut ids = Vec::new();
    for field in node.fields() {
        collect_ids(field.value(), &mut ids);
    }
    ids
}

/// Cancels the changes that would split a distinct node. Returns the others, and the nodes that are then unused.
fn settle(table: &Table<'_>, changes: Vec<Change>, remaining: Vec<u32>) -> (Vec<Change>, FxHashSet<u32>) {
    let parts_of = |id: u32| table.0.get(&id).map_or_else(Vec::new, |node| ids_in(node));

    // Only the nodes that changes reach are of interest. Any other stays, and so counts as a remaining use of its parts.
    let mut holders: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    let mut changes_at: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    for (position, change) in changes.iter().enumerate() {
        for &id in &change.nodes {
            changes_at.entry(id).or_default().push(position);
        }
    }
    let mut unused: FxHashSet<u32> = FxHashSet::default();
    let mut pending: Vec<u32> = changes_at.keys().copied().collect();
    while let Some(id) = pending.pop() {
        if unused.insert(id) {
            for part in parts_of(id) {
                holders.entry(part).or_default().push(id);
                pending.push(part);
            }
        }
    }
    let mut to_keep = remaining;
    to_keep.extend(table.0.keys().filter(|id| !unused.contains(id)).flat_map(|&id| parts_of(id)));

    let mut is_cancelled = vec![false; changes.len()];
    let mut barred = FxHashSet::default();
    while let Some(kept) = to_keep.pop() {
        if !unused.remove(&kept) {
            continue;
        }
        to_keep.extend(parts_of(kept));
        let mut to_bar =
            if table.0.get(&kept).is_some_and(|node| node.is_distinct()) { vec![kept] } else { Vec::new() };
        while let Some(id) = to_bar.pop() {
            if barred.insert(id) {
                to_bar.extend(holders.get(&id).into_iter().flatten());
                for &position in changes_at.get(&id).into_iter().flatten() {
                    if !std::mem::replace(&mut is_cancelled[position], true) {
                        to_keep.extend(&changes[position].nodes);
                    }
                }
            }
        }
    }
    let accepted = changes.into_iter().zip(is_cancelled).filter(|(_, is_cancelled)| !is_cancelled);
    let mut accepted: Vec<Change> = accepted.map(|(change, _)| change).collect();
    // An op is replaced only after its own attributes have been changed.
    accepted.sort_by_key(|change| matches!(change.edit, Edit::Intrinsic { .. }));
    (accepted, unused)
}
