//! Whether an export gives back the metadata that was imported.
//!
//! Two graphs of nodes are walked side by side. A pair of nodes is assumed to match from when it is first met, so cycles
//! end. A node that is not distinct is only its contents, and may match any number of others. Distinct nodes must pair
//! off one to one, over all comparisons. The assumptions of a comparison that fails are taken back, so its work may be
//! repeated; a budget that is linear in the size of the table bounds that, and then nothing more matches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::export::Exporter;
use super::{Table, as_string, is_kind};
use crate::attributes::{Field, Metadata, Node, TypedValue};
use crate::ops::integer_bits;

/// How often the walks may read each field of the table, on average.
const READS_PER_FIELD: usize = 32;

/// The id of an original node, and that of an exported one.
type Pair = (u32, u32);

pub(super) struct Comparison {
    matched: FxHashSet<Pair>,
    /// For each distinct node of either side, the one that it is paired with. No id is on both sides.
    partners: FxHashMap<u32, u32>,
    budget: usize,
}

impl Comparison {
    pub(super) fn new(table: &Table<'_>) -> Self {
        Self { matched: FxHashSet::default(), partners: FxHashMap::default(), budget: READS_PER_FIELD * table.size() }
    }

    /// Whether `exported` means the same as `original`. The exporter has the nodes of both.
    pub(super) fn matches(&mut self, nodes: &Exporter<'_>, original: &Metadata, exported: &Metadata) -> bool {
        let mut assumed = Vec::new();
        let is_match = self.walk(nodes, original, exported, &mut assumed).is_some();
        if !is_match {
            for (original, exported) in assumed {
                self.matched.remove(&(original, exported));
                self.partners.remove(&original);
                self.partners.remove(&exported);
            }
        }
        is_match
    }

    /// Gives `None` at the first difference.
    fn walk(
        &mut self,
        nodes: &Exporter<'_>,
        original: &Metadata,
        exported: &Metadata,
        assumed: &mut Vec<Pair>,
    ) -> Option<()> {
        let mut pending = vec![(original, exported)];
        while let Some((original, exported)) = pending.pop() {
            let (Some(old), Some(new)) = (nodes.node(original), nodes.node(exported)) else {
                is_same_leaf(original, exported).then_some(())?;
                continue;
            };
            if old.kind() != new.kind() || old.is_distinct() != new.is_distinct() {
                return None;
            }
            if let (&Metadata::Id(old_id), &Metadata::Id(new_id)) = (original, exported) {
                if self.matched.contains(&(old_id, new_id)) {
                    continue;
                }
                if old.is_distinct() {
                    if self.partners.contains_key(&old_id) || self.partners.contains_key(&new_id) {
                        return None;
                    }
                    self.partners.extend([(old_id, new_id), (new_id, old_id)]);
                }
                self.matched.insert((old_id, new_id));
                assumed.push((old_id, new_id));
            } else if old.is_distinct() {
                return None;
            }
            self.budget = self.budget.checked_sub(old.fields().len())?;
            let (old, new) = (compared_fields(nodes, original, old), compared_fields(nodes, exported, new));
            if !old.iter().map(|field| field.name()).eq(new.iter().map(|field| field.name())) {
                return None;
            }
            pending.extend(old.into_iter().map(Field::value).zip(new.into_iter().map(Field::value)));
        }
        Some(())
    }
}

/// The fields of `node`, which `value` refers to, with those whose order has no meaning sorted by name.
fn compared_fields<'n>(nodes: &'n Exporter<'_>, value: &Metadata, node: &'n Node) -> Vec<&'n Field> {
    let mut fields: Vec<&Field> = node.fields().collect();
    if is_kind(node, "DICompileUnit") {
        // The list is made last, and compared then.
        fields.retain(|field| field.name().is_none_or(|name| name.as_str() != "globals"));
    }
    if node.kind().is_some() {
        fields.sort_by_key(|field| field.name().map(|name| name.as_str()));
    } else if fields.first().is_some_and(|first| first.value() == value) {
        let option_name = |field: &'n Field| {
            let name = as_string(nodes.node(field.value())?.fields().next()?.value())?.as_bytes();
            name.starts_with(b"llvm.").then_some(name)
        };
        fields.sort_by_key(|field| option_name(field));
    }
    fields
}

fn is_same_leaf(original: &Metadata, exported: &Metadata) -> bool {
    let bits = |constant: &TypedValue| integer_bits(constant.value(), constant.ty().bit_width()?);
    match (original, exported) {
        (Metadata::Constant(old), Metadata::Constant(new)) => old.ty() == new.ty() && bits(old) == bits(new),
        _ => original == exported,
    }
}
