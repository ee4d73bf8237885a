//! Solves the points-to constraints of one root and the instances below it, with a worklist.
//!
//! A [`Task`] is an op in an instance, and [`transfer`](super::transfer) runs it. Points-to sets only grow. When that
//! of a value grows, its users run again. A task that reads anything else, such as memory or a callee's result,
//! [watches](Solver::watch) it and runs again when it changes. So every task that is not pending agrees with the
//! current sets, and an empty worklist is a fixed point.
//!
//! Offsets could grow for ever in a loop, so block arguments and memory are widened after [`CHANGES_BEFORE_WIDENING`]
//! changes. Cloning is limited by [`CLONES_PER_OP`], which keeps the tasks of one root linear in the size of the
//! module.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use isogloss_ir::{Op, OpId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::frames::{DebugOffsets, copies, layout};
use super::pointees::StridedInterval;
use super::{
    ALL_BYTES, Instance, InstanceId, InstanceKind, Object, ObjectId, PART_LIMIT, Pointers, PointsTo, Variable,
    VariableId,
};
use crate::analysis::callees::Callees;
use crate::analysis::integers::FunctionInfo;
use crate::attributes::StateSpace;
use crate::ops::{self, Call, Func, declaration_of};
use crate::types::Scalar;

/// The instances below one root may have this many ops for each op of the module. A call tree can be exponentially
/// larger than its code, so past this limit each function gets one [merged](InstanceKind::Merged) instance.
const CLONES_PER_OP: usize = 32;

/// Added to the size of the module for that limit, so that small modules do not hit it.
const FREE_OPS: usize = 1000;

/// How often the places of a block argument, or of bytes in memory, may change before they are widened.
const CHANGES_BEFORE_WIDENING: usize = 4;

/// The most bytes in one element of a load or store.
const WIDEST_ELEMENT: i64 = 16;

/// What the solver needs to analyse calls.
#[derive(Clone, Copy)]
pub(super) struct Module<'s, 'n, 'a> {
    pub(super) callees: &'s Callees<'a>,
    pub(super) by_id: &'s FxHashMap<OpId, &'n FunctionInfo<'a>>,
    pub(super) module_size: usize,
    pub(super) debug_offsets: &'s DebugOffsets,
}

/// An op in an instance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Task<'a> {
    pub(super) instance: InstanceId,
    pub(super) op: Op<'a>,
}

/// Something other than its operands that a task has read. The task must run again when it changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Dependency<'a> {
    Value(InstanceId, Value<'a>),
    Object(ObjectId),
    /// All objects of a variable.
    Variable(VariableId),
}

/// What some bytes of a variable or register may hold.
pub(super) struct Held {
    pub(super) bytes: Range<i64>,
    pub(super) pointees: PointsTo,
}

impl Held {
    /// For a whole register or variable.
    pub(super) fn everywhere(pointees: PointsTo) -> Self {
        Self { bytes: ALL_BYTES, pointees }
    }
}

/// All that is ever stored to one range of bytes.
#[derive(Default)]
struct Stored {
    pointees: PointsTo,
    changes: usize,
}

/// All stores into one variable, keyed by the start and end of their bytes.
#[derive(Default)]
struct Contents {
    /// The stores of at most [`WIDEST_ELEMENT`] bytes. Those that overlap a range can be found by a range query.
    narrow: BTreeMap<(i64, i64), Stored>,
    /// The few wider ones, which are searched one by one.
    wide: BTreeMap<(i64, i64), Stored>,
}

/// The union of all that is stored in one object, and the number of different ranges that are stored to.
#[derive(Default)]
struct ObjectTotal {
    pointees: PointsTo,
    stores: usize,
}

pub(super) struct Solver<'s, 'n, 'a> {
    pub(super) pointers: &'s mut Pointers<'n, 'a>,
    pub(super) module: Option<Module<'s, 'n, 'a>>,
    pub(super) root: InstanceId,
    pending: VecDeque<Task<'a>>,
    is_pending: FxHashSet<Task<'a>>,
    /// The calls that pass no private address so far. One may still arrive, so they are treated as calls of a root only
    /// when the worklist is empty.
    pub(super) waiting_calls: VecDeque<Task<'a>>,
    watchers: FxHashMap<Dependency<'a>, Vec<Task<'a>>>,
    is_watching: FxHashSet<(Dependency<'a>, Task<'a>)>,
    contents: FxHashMap<VariableId, Contents>,
    totals: FxHashMap<ObjectId, ObjectTotal>,
    /// How often each block argument has changed, to decide when to widen it.
    argument_changes: FxHashMap<(InstanceId, Value<'a>), usize>,
    /// The merged instance of each function that has one.
    merged: FxHashMap<OpId, InstanceId>,
    /// The total size of the instances so far.
    cloned_ops: usize,
}

/// Adds the root instance of `function` to `pointers`, with the clones below it. Without `module`, all calls are
/// treated as external.
pub(super) fn solve<'s, 'n, 'a>(
    pointers: &'s mut Pointers<'n, 'a>,
    function: &'n FunctionInfo<'a>,
    module: Option<Module<'s, 'n, 'a>>,
) {
    let mut solver = Solver {
        root: pointers.instances.len(),
        pointers,
        module,
        pending: VecDeque::new(),
        is_pending: FxHashSet::default(),
        waiting_calls: VecDeque::new(),
        watchers: FxHashMap::default(),
        is_watching: FxHashSet::default(),
        contents: FxHashMap::default(),
        totals: FxHashMap::default(),
        argument_changes: FxHashMap::default(),
        merged: FxHashMap::default(),
        cloned_ops: 0,
    };
    let root = solver.add_instance(function, InstanceKind::Root);
    // By definition, a root is passed no private address.
    for (position, argument) in function.blocks[0].arguments().enumerate() {
        match solver.pointers.instances[root].variable(argument) {
            Some(variable) if position < function.function.signature().parameters().len() => {
                solver.store(variable, ALL_BYTES, &PointsTo::ELSEWHERE);
            }
            Some(_) => {}
            None => solver.define(root, argument, &PointsTo::ELSEWHERE),
        }
    }
    // With no private variable, there is nothing to point to.
    if solver.pointers.instances[root].variables.is_empty() {
        return;
    }
    loop {
        while let Some(task) = solver.pending.pop_front() {
            solver.is_pending.remove(&task);
            solver.run(task);
        }
        let Some(call) = solver.waiting_calls.pop_front() else { break };
        solver.finish_call(call);
    }
}

impl<'n, 'a> Solver<'_, 'n, 'a> {
    /// Adds an instance with its variables, and schedules all its ops.
    fn add_instance(&mut self, info: &'n FunctionInfo<'a>, kind: InstanceKind) -> InstanceId {
        let id = self.pointers.instances.len();
        self.pointers.instances.push(Instance {
            info,
            kind,
            root: self.root,
            bounds: None,
            variables: FxHashMap::default(),
            values: FxHashMap::default(),
            frames: FxHashSet::default(),
            callees: FxHashMap::default(),
            copies: copies(info),
            escaping_arguments: FxHashSet::default(),
            leaks: false,
        });
        for op in info.ops() {
            self.schedule(Task { instance: id, op });
            self.cloned_ops += 1;
        }
        // A kernel's parameters are shared by all threads, so they are not private.
        for (position, argument) in info.blocks[0].arguments().enumerate() {
            if !info.function.kernel() && Scalar::of(argument.ty()).is_none() {
                self.add_variable(id, argument, Some(position));
            }
        }
        for declared in info.ops().filter_map(Op::cast::<ops::Variable>) {
            if matches!(declared.declaration().space(), StateSpace::Local | StateSpace::Param) {
                self.add_variable(id, declared.handle(), None);
            }
        }
        id
    }

    /// Adds the variable that `handle` names, divided into its objects.
    fn add_variable(&mut self, owner: InstanceId, handle: Value<'a>, argument: Option<usize>) {
        let holder = self.pointers.instances[owner].function().parent();
        // The analysis of a single function asks only whether a pointer is private, and needs no layout.
        let layout =
            self.module.zip(holder).and_then(|(module, holder)| layout(handle, holder.id(), module.debug_offsets));
        let layout = layout.unwrap_or_default();
        let size =
            declaration_of(handle).and_then(|declaration| declaration.byte_size()?.try_into().ok()).unwrap_or(i64::MAX);
        let variable = self.pointers.variables.len();
        let first_object = self.pointers.objects.len();
        let mut start = 0;
        for end in layout.starts.into_iter().chain([size.max(1)]) {
            self.pointers.objects.push(Object { variable, bytes: start..end, escapes: false });
            start = end;
        }
        self.pointers.variables.push(Variable { owner, argument, objects: first_object..self.pointers.objects.len() });
        let instance = &mut self.pointers.instances[owner];
        instance.variables.insert(handle.id(), variable);
        instance.frames.extend(layout.bases);
        self.define(owner, handle, &PointsTo::at(StridedInterval::exact(first_object, 0)));
    }

    /// Makes the instance for `call` in `caller`, which passes a private address to `function`. `None` if the function
    /// is recursive or has no body.
    pub(super) fn instantiate(&mut self, caller: InstanceId, call: Call<'a>, function: Func<'a>) -> Option<InstanceId> {
        let module = self.module.filter(|module| !module.callees.graph.is_recursive(function.id()))?;
        let info = *module.by_id.get(&function.id())?;
        let callee = if self.cloned_ops < CLONES_PER_OP * (module.module_size + FREE_OPS) {
            let own = self.add_instance(info, InstanceKind::OneCall(caller));
            let block = call.block()?.id();
            let instances = &mut self.pointers.instances;
            instances[own].bounds = info.bounds_at(call, |argument| instances[caller].bounds_in(argument, block));
            own
        } else if let Some(&merged) = self.merged.get(&function.id()) {
            merged
        } else {
            let merged = self.add_instance(info, InstanceKind::Merged);
            self.merged.insert(function.id(), merged);
            merged
        };
        self.pointers.instances[caller].callees.insert(call.id(), callee);
        Some(callee)
    }

    fn schedule(&mut self, task: Task<'a>) {
        if self.is_pending.insert(task) {
            self.pending.push_back(task);
        }
    }

    /// Makes `task` run again when `dependency` next changes.
    pub(super) fn watch(&mut self, dependency: Dependency<'a>, task: Task<'a>) {
        if self.is_watching.insert((dependency, task)) {
            self.watchers.entry(dependency).or_default().push(task);
        }
    }

    /// Schedules the watchers of `dependency`. Each of them watches it anew when it runs.
    fn wake(&mut self, dependency: Dependency<'a>) {
        for task in self.watchers.remove(&dependency).unwrap_or_default() {
            self.is_watching.remove(&(dependency, task));
            self.schedule(task);
        }
    }

    /// Where `value` points as an operand of `task`. It points nowhere until its definition has been reached.
    pub(super) fn operand(&mut self, task: Task<'a>, value: Value<'a>) -> PointsTo {
        let Some(block) = task.op.block() else { return PointsTo::default() };
        let instance = &self.pointers.instances[task.instance];
        let pointees = self.pointers.pointees_in(instance, value, block.id());
        if let Some(end) = instance.info.tested_counter(value, block.id()).and_then(|counter| counter.exclusive_end()) {
            self.watch(Dependency::Value(task.instance, end), task);
        }
        pointees.unwrap_or_default()
    }

    /// Adds to where `value` can point.
    pub(super) fn define(&mut self, instance: InstanceId, value: Value<'a>, pointees: &PointsTo) {
        if *pointees == PointsTo::default() {
            return;
        }
        // Every cycle of dependences goes through a block argument or through memory, so widening those two is enough.
        let changes = self.argument_changes.get(&(instance, value)).copied().unwrap_or(0);
        let known = self.pointers.instances[instance].values.entry(value.id()).or_default();
        if !known.join(pointees, changes >= CHANGES_BEFORE_WIDENING) {
            return;
        }
        if known.is_private() && value.defining_op().is_none() {
            self.argument_changes.insert((instance, value), changes + 1);
        }
        // The dominator tree holds just the reachable blocks.
        let dominators = &self.pointers.instances[instance].info.dominators;
        for op in value.users().filter(|op| op.block().is_some_and(|block| dominators.contains(block.id()))) {
            self.schedule(Task { instance, op });
        }
        self.wake(Dependency::Value(instance, value));
    }

    /// The objects of `variable` that have any of `bytes`, or are nearest to them.
    fn objects_in(&self, variable: VariableId, bytes: &Range<i64>) -> Range<ObjectId> {
        let last = self.pointers.object_at(variable, bytes.end.saturating_sub(1));
        self.pointers.object_at(variable, bytes.start)..last + 1
    }

    /// The stores into `variable` that overlap `bytes`.
    fn overlapping(&self, variable: VariableId, bytes: &Range<i64>) -> Vec<Held> {
        let Some(contents) = self.contents.get(&variable).filter(|_| !bytes.is_empty()) else { return Vec::new() };
        let near = (bytes.start.saturating_sub(WIDEST_ELEMENT), i64::MIN)..(bytes.end, i64::MIN);
        let mut found = Vec::new();
        for (&(start, end), stored) in contents.narrow.range(near).chain(&contents.wide) {
            if start < bytes.end && bytes.start < end {
                found.push(Held { bytes: start..end, pointees: stored.pointees.clone() });
            }
        }
        found
    }

    /// All that has been stored in `variable`, and where.
    pub(super) fn load_all(&mut self, task: Task<'a>, variable: VariableId) -> Vec<Held> {
        self.watch(Dependency::Variable(variable), task);
        self.overlapping(variable, &ALL_BYTES)
    }

    /// What `bytes` can hold. A piece of an address counts as that address, since memory may be copied byte by byte.
    pub(super) fn load(&mut self, task: Task<'a>, variable: VariableId, bytes: &Range<i64>) -> PointsTo {
        for object in self.objects_in(variable, bytes) {
            self.watch(Dependency::Object(object), task);
        }
        let is_wide = bytes.end.saturating_sub(bytes.start) > WIDEST_ELEMENT;
        let mut loaded = PointsTo::default();
        for object in self.objects_in(variable, bytes) {
            match self.totals.get(&object) {
                // The uniformity analysis makes one cell of an object with this many parts, so its total is precise
                // enough.
                Some(total) if is_wide && total.stores > 2 * PART_LIMIT => {
                    loaded.join(&total.pointees, false);
                }
                // This covers all the objects at once.
                _ => {
                    for held in self.overlapping(variable, bytes) {
                        loaded.join(&held.pointees, false);
                    }
                    break;
                }
            }
        }
        loaded
    }

    /// Adds `pointees` to what `bytes` of `variable` may hold. An address that is stored into an escaped object escapes
    /// too.
    pub(super) fn store(&mut self, variable: VariableId, bytes: Range<i64>, pointees: &PointsTo) {
        if !self.add_contents(variable, &bytes, pointees) {
            return;
        }
        if self.objects_in(variable, &bytes).any(|object| self.pointers.objects[object].escapes) {
            self.escape(pointees);
        }
    }

    /// Records a store and wakes the tasks that read those bytes. Returns whether anything changed.
    fn add_contents(&mut self, variable: VariableId, bytes: &Range<i64>, pointees: &PointsTo) -> bool {
        let contents = self.contents.entry(variable).or_default();
        let is_narrow = bytes.end.saturating_sub(bytes.start) <= WIDEST_ELEMENT;
        let stores = if is_narrow { &mut contents.narrow } else { &mut contents.wide };
        let stored = stores.entry((bytes.start, bytes.end)).or_default();
        if !stored.pointees.join(pointees, stored.changes >= CHANGES_BEFORE_WIDENING) {
            return false;
        }
        stored.changes += 1;
        let is_new = stored.changes == 1;
        let pointees = stored.pointees.clone();
        for object in self.objects_in(variable, bytes) {
            let total = self.totals.entry(object).or_default();
            total.pointees.join(&pointees, false);
            total.stores += usize::from(is_new);
            self.wake(Dependency::Object(object));
        }
        self.wake(Dependency::Variable(variable));
        true
    }

    /// Marks the objects of `pointees` as escaped, and all objects that can be reached from them.
    pub(super) fn escape(&mut self, pointees: &PointsTo) {
        let mut pending: Vec<ObjectId> = pointees.places.iter().map(|place| place.object).collect();
        while let Some(object) = pending.pop() {
            let object = &mut self.pointers.objects[object];
            if std::mem::replace(&mut object.escapes, true) {
                continue;
            }
            let variable = object.variable;
            let bytes = object.bytes.clone();
            for held in self.overlapping(variable, &bytes) {
                pending.extend(held.pointees.places.iter().map(|place| place.object));
            }
            // Unknown code may store anything there.
            self.add_contents(variable, &bytes, &PointsTo::ELSEWHERE);
        }
    }
}
