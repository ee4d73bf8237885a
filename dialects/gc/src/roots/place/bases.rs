//! Finding the base of each collected pointer: the tracked pointer whose slot would keep its object alive.
//!
//! One pass in reverse postorder gives each pointer in each value a [`Base`]. An op that only carries a pointer passes its
//! base on. Any other definition makes a new one. Where derived pointers meet, at a block argument or a select, no tracked
//! pointer exists for the result. Its base is then only planned here, and is built later if it turns out to need a slot.
//!
//! Each base also records which others *keep it alive*: the object that it was read from, if that field is immutable, or all
//! the values that it may be, if it is a merge. Julia's pass calls these refinements.

use isogloss_ir::cfg::{Index, NodeIndex, Table};
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, Diagnostic, Op, OpId, Region, Value, ValueId, index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::Collector;
use crate::roots::Role;
use crate::roots::epochs::{Epoch, Epochs};
use crate::roots::flow::{Flow, Pointer, Source, receivers_in};
use crate::types::Space;

/// How many bases are looked at to find those that keep one other alive.
pub(super) const KEEPER_SEARCH_LIMIT: usize = 32;

index_type! {
    /// A pointer to the start of an object, which may get a slot.
    pub(super) struct Base;
}

impl Base {
    /// The base of null, of constants, and of pointers to memory outside the heap.
    pub(super) const PERMANENT: Self = Self::FIRST;
}

/// How a base is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Nothing is known of its object.
    Opaque,
    /// It is read from an immutable field of its one source.
    Field,
    /// It is a block argument, with a source for each edge.
    Argument,
    /// It is one of its two sources.
    Select,
    /// It is one of the lanes that are its sources.
    Lanes,
}

/// What keeps an object alive, from the strongest to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Life {
    Permanent,
    /// Something outside the function keeps it alive for as long as that runs, but it may move.
    Outside,
    Local,
}

/// An edge, as its branch and the position of its target among the successors.
#[derive(Clone, Copy)]
pub(super) struct IncomingEdge {
    pub(super) branch: OpId,
    pub(super) successor: usize,
}

pub(super) struct BaseData {
    /// The value whose definition defines it. There is none for a derived parameter, whose object the function never sees.
    pub(super) value: Option<ValueId>,
    pub(super) leaf: usize,
    pub(super) kind: Kind,
    pub(super) sources: Vec<Base>,
    /// For a block argument, the edge of each source.
    pub(super) edges: Vec<IncomingEdge>,
    pub(super) node: NodeIndex,
    pub(super) epoch: Epoch,
    life: Life,
}

pub(super) struct Bases {
    pub(super) data: Table<Base, BaseData>,
    /// The base of each leaf of each value that is defined directly in a reachable block.
    of_values: FxHashMap<ValueId, Vec<Base>>,
    /// The values with a pointer that may point elsewhere than to the start of its base.
    interior: FxHashSet<ValueId>,
    /// For each base, those that together keep it alive; `None` if it needs a slot of its own.
    pub(super) keepers: Table<Base, Option<Vec<Base>>>,
    collector: Collector,
}

impl Bases {
    pub(super) fn new(
        body: Region<'_>,
        flow: &Flow,
        epochs: &Epochs,
        collector: Collector,
    ) -> Result<Self, Diagnostic> {
        let (of_values, interior) = (FxHashMap::default(), interior_values(body, flow));
        let mut bases = Self { data: Table::new(), of_values, interior, keepers: Table::new(), collector };
        bases.data.push(BaseData {
            value: None,
            leaf: 0,
            kind: Kind::Opaque,
            sources: Vec::new(),
            edges: Vec::new(),
            node: NodeIndex::FIRST,
            epoch: Epoch::default(),
            life: Life::Permanent,
        });
        for block in epochs.cfg.nodes().map(|node| body.ir().block(epochs.cfg.block(node))) {
            bases.define_arguments(block, flow, epochs)?;
            for op in block.ops() {
                bases.define_results(op, flow, epochs)?;
            }
        }
        bases.connect_edges(body, epochs);
        // Where objects move, each block argument gets reloaded pointers, so its base is a new one in any case.
        if collector == Collector::Marking {
            bases.remove_trivial_merges();
        }
        bases.spread_lives();
        bases.keepers = bases.data.keys().map(|base| bases.find_keepers(base, epochs)).collect();
        Ok(bases)
    }

    /// The bases of the leaves of `value`.
    pub(super) fn of(&self, value: ValueId) -> &[Base] {
        self.of_values.get(&value).map_or(&[], Vec::as_slice)
    }

    fn of_pointer(&self, pointer: Pointer<'_>) -> Base {
        self.of(pointer.value.id()).get(pointer.leaf).copied().unwrap_or(Base::PERMANENT)
    }

    /// Records that the objects of the loaded `value` are kept alive wherever it is available.
    pub(super) fn exempt(&mut self, value: ValueId) {
        for base in self.of(value).to_vec() {
            if self.data[base].value == Some(value) {
                self.keepers[base] = Some(Vec::new());
            }
        }
    }

    /// Whether a pointer in `value` may differ from its base.
    pub(super) fn is_interior(&self, value: ValueId) -> bool {
        self.interior.contains(&value)
    }

    /// Whether `base` needs a slot wherever it is live at a safepoint, unless its keepers are live too.
    pub(super) fn is_local(&self, base: Base) -> bool {
        match self.data[base].life {
            Life::Permanent => false,
            Life::Outside => self.collector == Collector::Moving,
            Life::Local => true,
        }
    }

    fn add(&mut self, pointer: Pointer<'_>, kind: Kind, life: Life, sources: Vec<Base>, epochs: &Epochs) -> Base {
        let node = pointer.value.block().and_then(|block| epochs.cfg.node(block.id())).expect("the block is reachable");
        let epoch = epochs.of_definition(pointer.value).expect("the block is reachable");
        let (value, leaf) = (Some(pointer.value.id()), pointer.leaf);
        self.data.push(BaseData { value, leaf, kind, sources, edges: Vec::new(), node, epoch, life })
    }

    fn define_arguments(&mut self, block: Block<'_>, flow: &Flow, epochs: &Epochs) -> Result<(), Diagnostic> {
        // The arguments before this position are made by some branch, and not passed by it.
        let mut first_passed = None;
        for (position, argument) in block.arguments().enumerate() {
            let mut bases = Vec::new();
            for pointer in flow.pointers(argument) {
                let space = flow.space(pointer);
                let base = if block.is_entry() && !space.names_object() {
                    // The caller keeps the object alive. Where it could move, a use after a safepoint is refused.
                    Base::PERMANENT
                } else if block.is_entry() {
                    let life = if space == Space::CalleeRooted { Life::Local } else { Life::Outside };
                    self.add(pointer, Kind::Opaque, life, Vec::new(), epochs)
                } else if position >= *first_passed.get_or_insert_with(|| first_passed_argument(block)) {
                    self.add(pointer, Kind::Argument, Life::Permanent, Vec::new(), epochs)
                } else if space.names_object() {
                    self.add(pointer, Kind::Opaque, Life::Local, Vec::new(), epochs)
                } else {
                    let message =
                        format_args!("no branch passes this {space} pointer on, so its object cannot be told");
                    return Err(Diagnostic::error(argument.location().clone(), message));
                };
                bases.push(base);
            }
            if !bases.is_empty() {
                self.of_values.insert(argument.id(), bases);
            }
        }
        Ok(())
    }

    fn define_results(&mut self, op: Op<'_>, flow: &Flow, epochs: &Epochs) -> Result<(), Diagnostic> {
        for result in op.results().filter(|result| flow.shapes.count(result.ty()) > 0) {
            let role = flow.role(op);
            let mut bases = Vec::new();
            for pointer in flow.pointers(result) {
                bases.push(match flow.source(pointer, op, &role) {
                    Source::Pointer(source) => self.of_pointer(source),
                    Source::Permanent => Base::PERMANENT,
                    Source::Own => self.define_own(pointer, op, &role, flow, epochs)?,
                });
            }
            self.of_values.insert(result.id(), bases);
        }
        Ok(())
    }

    /// Makes the base for a `pointer` that `op` does not just carry.
    fn define_own<'a>(
        &mut self,
        pointer: Pointer<'a>,
        op: Op<'a>,
        role: &Role<'a>,
        flow: &Flow,
        epochs: &Epochs,
    ) -> Result<Base, Diagnostic> {
        if role.is_choice() {
            let kind = if *role == Role::Select { Kind::Select } else { Kind::Lanes };
            let sources = flow.alternatives(pointer, op, role).into_iter().map(|it| self.of_pointer(it)).collect();
            return Ok(self.add(pointer, kind, Life::Permanent, sources, epochs));
        }
        let space = flow.space(pointer);
        if !space.names_object() {
            return Err(op.error(format_args!(
                "gives a {space} pointer whose object cannot be told; have it give the tracked pointer, or give the op \
                 the interface `PointerRole`"
            )));
        }
        let holder = match *role {
            Role::Load { address, is_immutable: true } => self.of(address.id()).first().copied(),
            _ => None,
        };
        let is_outside = match *role {
            Role::Load { address, is_immutable } => flow.is_rooted_memory(address, is_immutable),
            _ => *role == Role::KeptByRuntime,
        };
        // A derived pointer without an object may point to the stack, which keeps nothing alive.
        Ok(match holder.filter(|&holder| holder != Base::PERMANENT) {
            Some(holder) => self.add(pointer, Kind::Field, Life::Outside, vec![holder], epochs),
            None => {
                self.add(pointer, Kind::Opaque, if is_outside { Life::Outside } else { Life::Local }, vec![], epochs)
            }
        })
    }

    /// Gives the base of each block argument its sources. An edge from an unreachable block passes a permanent one.
    fn connect_edges(&mut self, body: Region<'_>, epochs: &Epochs) {
        for branch in body.blocks().filter_map(|block| block.last_op()?.cast::<BranchOp>()) {
            let is_reachable = epochs.point(branch.id()).is_some();
            for (successor, (block, passed)) in branch.edges().enumerate() {
                for (value, argument) in passed.zip(block.arguments().skip(branch.produced(successor))) {
                    for (leaf, base) in self.of(argument.id()).to_vec().into_iter().enumerate() {
                        let source =
                            if is_reachable { self.of_pointer(Pointer { value, leaf }) } else { Base::PERMANENT };
                        let data = &mut self.data[base];
                        if data.kind == Kind::Argument {
                            data.sources.push(source);
                            data.edges.push(IncomingEdge { branch: branch.id(), successor });
                        }
                    }
                }
            }
        }
    }

    /// For each base, those of which it is a source.
    fn dependents(&self) -> Table<Base, Vec<Base>> {
        let mut dependents = Table::filled(self.data.len(), Vec::new());
        for (base, data) in self.data.iter() {
            for &source in &data.sources {
                dependents[source].push(base);
            }
        }
        dependents
    }

    /// Replaces each merge of only one other base by that base, as for a cursor that walks through one object.
    fn remove_trivial_merges(&mut self) {
        /// Each round takes the bases in the order of their definitions, and so finishes one level of a nest of loops.
        const ROUND_LIMIT: usize = 8;
        let mut replacement: Table<Base, Base> = self.data.keys().collect();
        for _ in 0..ROUND_LIMIT {
            let mut has_changed = false;
            for base in self.data.keys() {
                // What replaces a base comes before it, so that has been resolved already.
                replacement[base] = replacement[replacement[base]];
                let data = &self.data[base];
                if replacement[base] != base || matches!(data.kind, Kind::Opaque | Kind::Field) {
                    continue;
                }
                let mut others = data.sources.iter().map(|&it| replacement[replacement[it]]).filter(|&it| it != base);
                if let Some(only) = others.next().filter(|&first| first < base && others.all(|it| it == first)) {
                    replacement[base] = only;
                    has_changed = true;
                }
            }
            if !has_changed {
                break;
            }
        }
        for base in self.data.keys() {
            replacement[base] = replacement[replacement[base]];
        }
        let replace = |bases: &mut Vec<Base>| bases.iter_mut().for_each(|base| *base = replacement[*base]);
        self.of_values.values_mut().for_each(replace);
        for base in self.data.keys() {
            replace(&mut self.data[base].sources);
        }
    }

    /// Weakens the life of each base to the weakest among its sources.
    fn spread_lives(&mut self) {
        let dependents = self.dependents();
        let mut pending: Vec<Base> = self.data.keys().collect();
        while let Some(base) = pending.pop() {
            let life = self.data[base].life;
            for &dependent in &dependents[base] {
                if self.data[dependent].life < life {
                    self.data[dependent].life = life;
                    pending.push(dependent);
                }
            }
        }
    }

    /// Each keeper dominates `base`. So wherever both are live, the keeper is still the value that `base` was made from.
    fn find_keepers(&self, base: Base, epochs: &Epochs) -> Option<Vec<Base>> {
        let data = &self.data[base];
        // Where objects move, a pointer must be reloaded whatever keeps its object alive.
        if self.collector == Collector::Moving || data.kind == Kind::Opaque || !self.is_local(base) {
            return None;
        }
        let mut keepers = Vec::new();
        let mut seen = vec![base];
        let mut next = 0;
        while let Some(&expanded) = seen.get(next) {
            next += 1;
            for &source in &self.data[expanded].sources {
                if !self.is_local(source) || seen.contains(&source) || keepers.contains(&source) {
                    continue;
                }
                let node = self.data[source].node;
                if data.kind != Kind::Argument || (node != data.node && epochs.node_dominates(node, data.node)) {
                    keepers.push(source);
                } else if self.data[source].kind == Kind::Opaque {
                    return None;
                } else {
                    seen.push(source);
                }
                if seen.len() + keepers.len() > KEEPER_SEARCH_LIMIT {
                    return None;
                }
            }
        }
        Some(keepers)
    }
}

/// The position of the first argument of `block` that all branches to it pass.
fn first_passed_argument(block: Block<'_>) -> usize {
    let produced = block.incoming().map(|edge| match edge.op().cast::<BranchOp>() {
        Some(branch) => branch.produced(edge.position()),
        None => usize::MAX,
    });
    produced.max().unwrap_or(0)
}

/// The values with a pointer that may not point to the start of an object. Outside strong mode, a tracked one can be such.
fn interior_values(body: Region<'_>, flow: &Flow) -> FxHashSet<ValueId> {
    let has_pointers = |value: &Value<'_>| flow.shapes.count(value.ty()) > 0;
    let mut pending = Vec::new();
    for block in body.blocks() {
        for value in block.arguments().chain(block.ops().flat_map(Op::results)).filter(has_pointers) {
            let is_made_so = value.defining_op().is_some_and(|op| match flow.role(op) {
                Role::Inside(_) => true,
                // An undefined lane or member must not get into a slot either.
                Role::Shuffle(lanes) => lanes.contains(&None),
                Role::Constant => Space::of_any(value.ty()).is_none(),
                _ => false,
            });
            if is_made_so || flow.shapes.leaves(value.ty()).iter().any(|leaf| !leaf.space.names_object()) {
                pending.push(value);
            }
        }
    }
    let receivers = receivers_in(body);
    let mut interior = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if !interior.insert(value.id()) {
            continue;
        }
        pending.extend(receivers.get(&value.id()).into_iter().flatten());
        for user in value.users().filter(|user| user.results().any(|result| has_pointers(&result))) {
            let role = flow.role(user);
            if role.is_carrier() || role.is_choice() {
                pending.extend(user.results().filter(has_pointers));
            }
        }
    }
    interior
}
