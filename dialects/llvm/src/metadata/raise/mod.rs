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
mod search;

use isogloss_ir::{Ir, Op, OpId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::edit::Edit;
use self::search::Search;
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
    let mut search = Search::new(table.clone());
    search.module(ir.root());
    let Search { changes, sites, remaining, named_lists, .. } = search;
    if changes.is_empty() {
        return;
    }
    let Decision { is_cancelled, unused } = decide(&table, &changes, remaining);
    let entries = ir.root().children().filter_map(Op::cast::<ops::MetadataEntry>);
    let unused: Vec<OpId> =
        entries.filter(|entry| unused.contains(&(entry.id() as u32))).map(|it| Op::id(*it)).collect();
    ir.erase_ops(&unused).expect("an entry has no result");
    let accepted = sites.into_iter().filter(|site| !is_cancelled[site.change]);
    apply(ir, &changes, accepted.collect());
    add_lists(ir, named_lists);
}

/// Makes the edits. `sites` are in the order of the ops, so those of one function are together, and functions are edited in
/// parallel.
fn apply(ir: &mut Ir, changes: &[Change], mut sites: Vec<Site>) {
    // An op is replaced only after its own attributes have been changed.
    let is_last =
        |site: &mut Site| site.function.is_none() || matches!(changes[site.change].edit, Edit::Intrinsic { .. });
    let last: Vec<Site> = sites.extract_if(.., is_last).collect();

    let by_function: Vec<&[Site]> = sites.chunk_by(|a, b| a.function == b.function).collect();
    let functions: Vec<OpId> = by_function.iter().filter_map(|sites| sites[0].function).collect();
    ir.edit_isolated(&functions, |position, ir| {
        for site in by_function[position] {
            changes[site.change].edit.apply(ir, site.op);
        }
    });
    for site in last {
        changes[site.change].edit.apply(ir, site.op);
    }
}

/// An op that gets the edit of a change.
struct Site {
    op: OpId,
    /// The function whose body holds the op.
    function: Option<OpId>,
    /// The position of the change. Most attachments are shared by many ops, which then share one change.
    change: usize,
}

/// A way to do without some uses of nodes.
struct Change {
    /// The nodes that an op no longer uses after the edit.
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

struct Decision {
    /// For each change, whether it is left out.
    is_cancelled: Vec<bool>,
    /// The nodes that nothing uses once the others are made.
    unused: FxHashSet<u32>,
}

/// Cancels the changes that would split a distinct node.
fn decide(table: &Table<'_>, changes: &[Change], remaining: Vec<u32>) -> Decision {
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
    Decision { is_cancelled, unused }
}
