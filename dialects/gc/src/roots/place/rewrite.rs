//! Writing a placement into the IR: the stores, the reloads, and the bases that did not exist.
//!
//! Where objects move, the program's own values are never updated. Each keeps pointing to where its object was when its base
//! was defined, and the ops that only carry pointers go on computing with those old addresses. Just before a real use, a
//! stale pointer is computed again: its base is reloaded, and the ops that derived it are repeated, or its old distance from the
//! base is added. So the reloads are bounded by the uses, and no block needs new arguments for them.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Builder, Diagnostic, InsertPoint, Ir, Mapping, Op, OpId, Type, ValueId};
use rustc_hash::FxHashMap;

use super::Placement;
use super::bases::{Base, Kind};
use crate::attributes::Collector;
use crate::ops;
use crate::roots::epochs::Point;
use crate::roots::flow::Flow;
use crate::roots::shapes::Leaf;
use crate::types::{CollectedPointer, Space};

/// How many ops are repeated to compute a derived pointer again, before its distance is used instead.
const REPEAT_LIMIT: usize = 4;

/// A value that stands for another from `point` to the end of that epoch.
#[derive(Clone, Copy)]
struct Replacement {
    value: ValueId,
    point: Point,
}

pub(super) struct Rewriter<'r> {
    ir: &'r mut Ir,
    placement: &'r Placement,
    flow: &'r Flow,
    frame: ValueId,
    first_slot: usize,
    /// The values that have been built for the bases of merged derived pointers.
    built: FxHashMap<Base, ValueId>,
    /// Those of them whose inputs are still to be given, in the order in which they were built.
    unfinished: Vec<Base>,
    reloaded: FxHashMap<Base, Replacement>,
    refreshed: FxHashMap<ValueId, Replacement>,
}

/// Builds the member of `value` to which `path` leads.
pub(super) fn extract(b: &mut Builder<'_>, mut value: ValueId, path: &[u64]) -> ValueId {
    for &position in path {
        value = ops::Extract::build(b, value, position as i64);
    }
    value
}

/// Builds `container` with the member to which `path` leads replaced by `member`.
fn insert(b: &mut Builder<'_>, container: ValueId, path: &[u64], mut member: ValueId) -> ValueId {
    for (depth, &position) in path.iter().enumerate().rev() {
        let inner = extract(b, container, &path[..depth]);
        member = ops::Insert::build(b, inner, member, position as i64);
    }
    member
}

/// `object` as a pointer of the type `ty`, which may be of another dialect or space.
fn retyped(b: &mut Builder<'_>, object: ValueId, ty: Type) -> ValueId {
    if b.value(object).ty() == ty { object } else { ops::Derive::build(b, object, None, ty) }
}

fn tracked_like(pointer: Type) -> Type {
    pointer.interface::<dyn CollectedPointer>().expect("a leaf is a collected pointer").in_space(Space::Tracked)
}

/// A builder that inserts before `op`, with its location.
pub(crate) fn builder_at(ir: &mut Ir, op: OpId) -> Builder<'_> {
    let location = ir.op(op).location().clone();
    let mut b = ir.builder(InsertPoint::Before(op));
    b.at(location);
    b
}

impl<'r> Rewriter<'r> {
    pub(super) fn new(
        ir: &'r mut Ir,
        placement: &'r Placement,
        flow: &'r Flow,
        frame: ValueId,
        first_slot: usize,
    ) -> Self {
        let (built, reloaded, refreshed) = Default::default();
        Self { ir, placement, flow, frame, first_slot, built, unfinished: Vec::new(), reloaded, refreshed }
    }

    pub(super) fn run(mut self) -> Result<(), Diagnostic> {
        let placement = self.placement;
        let mut replaced = Vec::new();
        for operand in &placement.stale {
            let old = self.ir.op(operand.user).operand(operand.position).id();
            let new = self.refresh(old, operand.point, 0)?;
            self.ir.set_operand(operand.user, operand.position, new);
            replaced.push(old);
        }
        let mut stores = Vec::new();
        for (base, of_base) in placement.assignment.stores.iter() {
            for store in of_base {
                stores.push((self.original(base, store.point), store));
            }
        }
        self.finish_built_bases();
        // A store may take the slot of a base that the same op uses for the last time, so it comes after all reloads.
        for (value, store) in stores {
            let slot = (self.first_slot + store.slot) as i64;
            ops::Root::build(&mut builder_at(self.ir, store.point.op), value, self.frame, slot);
        }
        self.erase_unused_carriers(replaced)
    }

    fn leaf_of(&self, base: Base) -> (ValueId, Leaf) {
        let data = &self.placement.bases.data[base];
        let value = data.value.expect("a local base has a value");
        (value, self.flow.shapes.leaves(self.ir.value(value).ty())[data.leaf].clone())
    }

    /// `base` as it was defined, for use at `point`.
    fn original(&mut self, base: Base, point: Point) -> ValueId {
        let (value, leaf) = self.leaf_of(base);
        let kind = self.placement.bases.data[base].kind;
        if matches!(kind, Kind::Opaque | Kind::Field) || !self.placement.bases.is_interior(value) {
            return extract(&mut builder_at(self.ir, point.op), value, &leaf.path);
        }
        if !self.built.contains_key(&base) {
            let built = self.start_base(value, &leaf, kind);
            self.built.insert(base, built);
            self.unfinished.push(base);
        }
        self.built[&base]
    }

    /// Builds the block argument or op that merges the bases of what `value` merges. It gets its inputs later, since a chain
    /// of merges may be too long for recursion.
    fn start_base(&mut self, value: ValueId, leaf: &Leaf, kind: Kind) -> ValueId {
        let (merged, ty) = (self.ir.value(value), tracked_like(leaf.ty));
        let location = merged.location().clone();
        let Some(op) = merged.defining_op() else {
            let block = merged.block().expect("an argument has a block").id();
            return self.ir.add_argument(block, ty, location);
        };
        let (mut copy, mut operands) = (op.header(), op.operands().ids());
        let has_lanes = kind == Kind::Select && op.operand(0).ty().is_shaped();
        let is_whole = kind == Kind::Lanes && !leaf.path.is_empty();
        copy.add_result(if is_whole { tracked_vector(merged.ty(), ty) } else { ty });
        let after = InsertPoint::After(op.id());
        if has_lanes {
            let op = op.id();
            operands[0] = extract(&mut builder_at(self.ir, op), operands[0], &leaf.path);
        }
        copy.add_operands(operands).set_location(location.clone());
        let copy = self.ir.create_op(after, copy);
        let result = self.ir.op(copy).result(0).id();
        let path = if is_whole { leaf.path.as_slice() } else { &[] };
        extract(self.ir.builder(InsertPoint::After(copy)).at(location), result, path)
    }

    fn finish_built_bases(&mut self) {
        let placement = self.placement;
        // For each branch, the values that it is to pass in addition, each with the position of its successor.
        let mut added: FxHashMap<OpId, Vec<(usize, ValueId)>> = FxHashMap::default();
        let mut branches = Vec::new();
        let mut next = 0;
        while let Some(&base) = self.unfinished.get(next) {
            next += 1;
            let (data, built) = (&placement.bases.data[base], self.built[&base]);
            if data.kind != Kind::Argument {
                self.finish_choice(base);
                continue;
            }
            let ty = self.ir.value(built).ty();
            // LLVM wants two edges from one block to pass the same value.
            let mut passed: FxHashMap<(OpId, Base), ValueId> = FxHashMap::default();
            for (&source, edge) in data.sources.iter().zip(&data.edges) {
                let value = match passed.get(&(edge.branch, source)) {
                    Some(&value) => value,
                    None => self.input(source, edge.branch, ty),
                };
                passed.insert((edge.branch, source), value);
                if !added.contains_key(&edge.branch) {
                    branches.push(edge.branch);
                }
                added.entry(edge.branch).or_default().push((edge.successor, value));
            }
        }
        for branch in branches {
            let edges = self.ir.op(branch).cast::<BranchOp>().expect("the edge was found through a branch").edges();
            let mut lists: Vec<Vec<ValueId>> = edges.map(|(_, values)| values.ids()).collect();
            for &(successor, value) in &added[&branch] {
                lists[successor].push(value);
            }
            self.ir.set_all_forwarded(branch, lists);
        }
    }

    /// Gives the copy of a select, or of an op that picks lanes, the bases of its operands in their place.
    fn finish_choice(&mut self, base: Base) {
        let data = &self.placement.bases.data[base];
        let (value, leaf) = self.leaf_of(base);
        let (op, ty) = (self.ir.value(value).defining_op().expect("a choice is an op").id(), tracked_like(leaf.ty));
        let mut copy = self.ir.value(self.built[&base]).defining_op().expect("the copy is an op");
        if data.kind == Kind::Lanes && !leaf.path.is_empty() {
            copy = copy.operand(0).defining_op().expect("the lane is taken from the copy");
        }
        let (types, copy): (Vec<Type>, _) = (self.ir.op(op).operand_types().collect(), copy.id());
        let mut sources = data.sources.iter().copied();
        for (position, operand_type) in types.into_iter().enumerate() {
            let leaves = self.flow.shapes.leaves(operand_type);
            let operand = if leaves.is_empty() {
                continue;
            } else if data.kind == Kind::Select || leaves[0].path.is_empty() {
                self.input(sources.next().expect("each operand has a source"), op, ty)
            } else {
                let mut vector = ops::Null::build(&mut builder_at(self.ir, op), tracked_vector(operand_type, ty));
                for (lane, source) in leaves.iter().zip(&mut sources) {
                    let input = self.input(source, op, ty);
                    vector = insert(&mut builder_at(self.ir, op), vector, &lane.path, input);
                }
                vector
            };
            self.ir.set_operand(copy, position, operand);
        }
    }

    /// `source` as a valid pointer of the type `ty`, just before the op `user`.
    fn input(&mut self, source: Base, user: OpId, ty: Type) -> ValueId {
        // Null will do for an object that needs no slot here.
        let point = self.placement.epochs.point(user).filter(|_| self.placement.bases.is_local(source));
        let Some(point) = point else { return ops::Null::build(&mut builder_at(self.ir, user), ty) };
        let object =
            if self.is_stale(source, point) { self.reload(source, point) } else { self.original(source, point) };
        retyped(&mut builder_at(self.ir, user), object, ty)
    }

    /// Whether the object of `base` may have moved on the way to `point`. One that can move, and lives across a
    /// safepoint, has a store that dominates its uses.
    fn is_stale(&self, base: Base, point: Point) -> bool {
        let Placement { bases, collector, assignment, epochs, .. } = self.placement;
        *collector == Collector::Moving
            && bases.data[base].epoch != point.epoch
            && assignment.store_before(base, point, epochs).is_some()
    }

    fn still_valid(&self, earlier: Option<&Replacement>, point: Point) -> Option<ValueId> {
        let earlier = earlier.filter(|earlier| earlier.point.epoch == point.epoch)?;
        self.placement.epochs.dominates(earlier.point, point).then_some(earlier.value)
    }

    fn reload(&mut self, base: Base, point: Point) -> ValueId {
        if let Some(value) = self.still_valid(self.reloaded.get(&base), point) {
            return value;
        }
        let store = self.placement.assignment.store_before(base, point, &self.placement.epochs);
        let store = store.expect("a stale base has been stored");
        let original = self.original(base, point);
        let (slot, ty) = ((self.first_slot + store.slot) as i64, self.ir.value(original).ty());
        let value = ops::Reload::build(&mut builder_at(self.ir, point.op), self.frame, slot, Some(original), ty);
        self.reloaded.insert(base, Replacement { value, point });
        value
    }

    /// What `old` is at `point`, where the objects of some of its pointers may have moved.
    fn refresh(&mut self, old: ValueId, point: Point, depth: usize) -> Result<ValueId, Diagnostic> {
        if let Some(value) = self.still_valid(self.refreshed.get(&old), point) {
            return Ok(value);
        }
        let bases = &self.placement.bases;
        if !bases.of(old).iter().any(|&base| self.is_stale(base, point)) {
            return Ok(old);
        }
        let value = if let Some((op, operand)) = self.repeatable_step(old).filter(|_| depth < REPEAT_LIMIT) {
            let mut mapping = Mapping::new();
            mapping.map_value(operand, self.refresh(operand, point, depth + 1)?);
            self.ir.clone_op(op, InsertPoint::Before(point.op), &mut mapping)?;
            mapping.value(old)
        } else {
            let mut value = old;
            let leaves = self.flow.shapes.leaves(self.ir.value(old).ty());
            for (leaf, &base) in leaves.iter().zip(bases.of(old)) {
                if self.is_stale(base, point) {
                    let member = self.relocate(old, leaf, base, point);
                    value = insert(&mut builder_at(self.ir, point.op), value, &leaf.path, member);
                }
            }
            value
        };
        self.refreshed.insert(old, Replacement { value, point });
        Ok(value)
    }

    /// The op that computes the derived pointer `value` from one other pointer, and that pointer.
    fn repeatable_step(&self, value: ValueId) -> Option<(OpId, ValueId)> {
        let (bases, view) = (&self.placement.bases, self.ir.value(value));
        let op = view.defining_op().filter(|_| bases.is_interior(value) && Space::of_any(view.ty()).is_some())?;
        let operand = self.flow.address_operand(op).filter(|operand| Space::of_any(operand.ty()).is_some())?;
        let is_only_pointer = op.operands().all(|other| other == operand || bases.of(other.id()).is_empty());
        let is_plain = is_only_pointer && op.is_effect_free() && !op.has_regions();
        (is_plain && bases.of(operand.id()) == bases.of(value)).then(|| (op.id(), operand.id()))
    }

    /// The pointer `leaf` of `old`, from the reloaded `base`.
    fn relocate(&mut self, old: ValueId, leaf: &Leaf, base: Base, point: Point) -> ValueId {
        let object = self.reload(base, point);
        if !self.placement.bases.is_interior(old) {
            return retyped(&mut builder_at(self.ir, point.op), object, leaf.ty);
        }
        let original = self.original(base, point);
        let b = &mut builder_at(self.ir, point.op);
        let pointer = extract(b, old, &leaf.path);
        let distance = ops::Distance::build(b, pointer, original);
        ops::Derive::build(b, object, Some(distance), leaf.ty)
    }

    fn erase_unused_carriers(&mut self, mut pending: Vec<ValueId>) -> Result<(), Diagnostic> {
        while let Some(value) = pending.pop() {
            let op = self.ir.try_value(value).and_then(|value| value.defining_op());
            let is_needless = |&op: &Op<'_>| !op.is_used() && self.flow.role(op).is_carrier() && op.is_effect_free();
            if let Some(op) = op.filter(is_needless) {
                pending.extend(op.operands().ids());
                self.ir.erase_op(op.id())?;
            }
        }
        Ok(())
    }
}

fn tracked_vector(vector: Type, tracked: Type) -> Type {
    vector.with_element(tracked).expect("a vector of pointers can hold those of another space")
}
