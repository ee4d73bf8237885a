//! Turning the nodes of a module's table into attributes.
//!
//! An import need not be exact, since [`raise`](super::raise) checks it. It gives `None` where it finds no attribute.
//!
//! Nodes can form cycles, and attributes cannot. When the walk meets a composite type or a subprogram that it is still
//! inside of, it puts a stub there. An attribute with such a stub is only valid inside that *open* node, so it is
//! forgotten when the node is closed, and imported again where it is next needed. Dense cycles can make that
//! exponential, so the walk has a budget that is linear in the size of the table, and fails once that is spent.

use isogloss_ir::attributes::Distinct;
use isogloss_ir::define::Attr;
use isogloss_ir::{Attribute, NESTING_LIMIT, with_stack};
use rustc_hash::FxHashMap;

use super::Table;
use crate::attributes::{Metadata, Node};

/// How often the walk may read each field of the table, on average.
const READS_PER_FIELD: usize = 16;

/// A set of open nodes, with a bit for each position in [`Importer::open`].
type OpenSet = u128;

/// What a node is imported as. One node can be several things: `!{}` is a list of scopes and a list of groups.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Entry,
    Location,
    TbaaNode,
    Domain,
    Scope,
    Loop,
}

/// A node that can stand inside itself, and whose fields are being imported.
struct OpenNode {
    id: u32,
    /// The nodes whose attributes are only valid inside this one.
    dependents: Vec<(Role, u32)>,
}

pub(super) struct Importer<'a> {
    pub(super) table: Table<'a>,
    /// The outcome for each node, and the open nodes that it holds stubs of.
    imported: FxHashMap<(Role, u32), (Option<Attribute>, OpenSet)>,
    open: Vec<OpenNode>,
    /// The open nodes that the attribute which is being made holds stubs of.
    stubs: OpenSet,
    identities: FxHashMap<u32, Attr<Distinct>>,
    /// The `rec_id` of each node that lies on a cycle.
    recursion_ids: FxHashMap<u32, Attr<Distinct>>,
    depth: usize,
    budget: usize,
}

fn new_identity() -> Attr<Distinct> {
    Attr::new(Distinct::new(Attribute::UNIT))
}

impl<'a> Importer<'a> {
    pub(super) fn new(table: Table<'a>) -> Self {
        let budget = READS_PER_FIELD * table.size();
        Self {
            table,
            imported: FxHashMap::default(),
            open: Vec::new(),
            stubs: 0,
            identities: FxHashMap::default(),
            recursion_ids: FxHashMap::default(),
            depth: 0,
            budget,
        }
    }

    /// The distinct attribute that stands for the node `id`.
    pub(super) fn identity(&mut self, id: u32) -> Attr<Distinct> {
        self.identities.entry(id).or_insert_with(new_identity).clone()
    }

    /// The elements of the tuple that `value` is or refers to. To read them counts against the budget.
    pub(super) fn elements<'v>(&mut self, value: &'v Metadata) -> Option<Vec<&'v Metadata>>
    where
        'a: 'v,
    {
        self.budget = self.budget.checked_sub(self.table.node(value)?.fields().len())?;
        self.table.tuple(value)
    }

    /// The attribute for the node that `value` refers to. Unless that is known, `import` makes it from the id and node.
    pub(super) fn once(
        &mut self,
        role: Role,
        value: &Metadata,
        import: impl FnOnce(&mut Self, u32, &'a Node) -> Option<Attribute> + Send,
    ) -> Option<Attribute> {
        let &Metadata::Id(id) = value else { return None };
        if let Some((known, stubs)) = self.imported.get(&(role, id)) {
            self.stubs |= stubs;
            return known.clone();
        }
        // A cycle on which no node can be a stub ends here.
        let node = *self.table.0.get(&id).filter(|_| self.depth < NESTING_LIMIT)?;
        self.budget = self.budget.checked_sub(1 + node.fields().len())?;

        let outer_stubs = std::mem::take(&mut self.stubs);
        self.depth += 1;
        let attribute = with_stack(self.depth, || import(self, id, node));
        self.depth -= 1;
        let stubs = if attribute.is_some() { self.stubs } else { 0 };
        if let Some(innermost) = stubs.checked_ilog2() {
            self.open[innermost as usize].dependents.push((role, id));
        }
        self.imported.insert((role, id), (attribute.clone(), stubs));
        self.stubs = outer_stubs | stubs;
        attribute
    }

    /// If the node `id` is open: the `rec_id` for a stub of it.
    pub(super) fn stub_of(&mut self, id: u32) -> Option<Attr<Distinct>> {
        let position = self.open.iter().position(|open| open.id == id)?;
        self.stubs |= 1 << position;
        Some(self.recursion_ids.entry(id).or_insert_with(new_identity).clone())
    }

    /// Runs `import` with the node `id` open. It also gives the node's `rec_id`, if that lies on a cycle.
    pub(super) fn inside<T>(
        &mut self,
        id: u32,
        import: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(T, Option<Attr<Distinct>>)> {
        let position = self.open.len();
        let own_bit = OpenSet::checked_shl(1, position as u32)?;
        self.open.push(OpenNode { id, dependents: Vec::new() });
        let imported = import(self);
        for dependent in self.open.pop().into_iter().flat_map(|closed| closed.dependents) {
            self.imported.remove(&dependent);
        }
        // A node on a cycle is imported once for each way into the cycle. The `rec_id` says that all copies are one.
        if self.stubs != 0 {
            self.recursion_ids.entry(id).or_insert_with(new_identity);
        }
        self.stubs &= !own_bit;
        Some((imported?, self.recursion_ids.get(&id).cloned()))
    }
}
