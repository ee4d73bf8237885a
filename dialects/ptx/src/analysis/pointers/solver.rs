//! The worklist that solves one root and the instances below it. What each op does is in [`super::transfer`].

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use isogloss_ir::{Op, OpId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::frames::{DebugOffsets, copies, layout};
use super::pointees::Place;
use super::{
    ALL_BYTES, Instance, InstanceId, InstanceKind, Object, PART_LIMIT, Pointees, Pointers, Variable, VariableId,
};
use crate::analysis::callees::Callees;
use crate::analysis::numbers::Numbers;
use crate::attributes::StateSpace;
use crate::ops::{self, Call, Func, declaration_of};
use crate::types::Scalar;

/// The instances below one root may have this many ops for each op of the module, and for a thousand more. A tree of calls
/// can be exponentially larger than its code, so after that each function gets one [merged](InstanceKind::Merged) instance.
const CLONES_PER_OP: usize = 32;

/// How often the places of a block argument, or of bytes in memory, may change before they are widened.
const CHANGES_BEFORE_WIDENING: usize = 4;

/// The most bytes in one element of a load or store.
const WIDEST_ELEMENT: i64 = 16;

/// What is needed to follow calls.
#[derive(Clone, Copy)]
pub(super) struct Module<'s, 'n, 'a> {
    pub(super) callees: &'s Callees<'a>,
    pub(super) by_id: &'s FxHashMap<OpId, &'n Numbers<'a>>,
    pub(super) module_size: usize,
    pub(super) debug_offsets: &'s DebugOffsets,
}

/// An op in an instance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Task<'a> {
    pub(super) instance: InstanceId,
    pub(super) op: Op<'a>,
}

/// Something besides its operands that a task has looked at, so that it must run again when that changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Input<'a> {
    Value(InstanceId, Value<'a>),
    Object(usize),
    /// All objects of a variable.
    Variable(VariableId),
}

/// What is stored in some bytes at any time.
#[derive(Default)]
struct Stored {
    pointees: Pointees,
    changes: usize,
}

/// All stores into one variable, by their first and last byte.
#[derive(Default)]
struct Contents {
    /// Those of one element, so that the ones which overlap some bytes are near them in the map.
    narrow: BTreeMap<(i64, i64), Stored>,
    wide: BTreeMap<(i64, i64), Stored>,
}

/// All that is stored anywhere in one object, and in how many places.
#[derive(Default)]
struct Total {
    pointees: Pointees,
    stores: usize,
}

pub(super) struct Solver<'s, 'n, 'a> {
    pub(super) pointers: &'s mut Pointers<'n, 'a>,
    pub(super) module: Option<Module<'s, 'n, 'a>>,
    pub(super) root: InstanceId,
    pending: VecDeque<Task<'a>>,
    is_pending: FxHashSet<Task<'a>>,
    /// Calls that pass no private address so far. They wait until nothing else is left to do, since one may yet arrive.
    pub(super) waiting_calls: VecDeque<Task<'a>>,
    watchers: FxHashMap<Input<'a>, Vec<Task<'a>>>,
    is_watching: FxHashSet<(Input<'a>, Task<'a>)>,
    contents: FxHashMap<VariableId, Contents>,
    totals: FxHashMap<usize, Total>,
    argument_changes: FxHashMap<(InstanceId, Value<'a>), usize>,
    merged: FxHashMap<OpId, InstanceId>,
    cloned_ops: usize,
}

/// Adds the root of `function` to `pointers`, with the instances below it. Without `module`, no call is followed.
pub(super) fn solve<'s, 'n, 'a>(
    pointers: &'s mut Pointers<'n, 'a>,
    function: &'n Numbers<'a>,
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
    for (position, argument) in function.blocks[0].arguments().enumerate() {
        match solver.pointers.instances[root].variable(argument) {
            Some(variable) if position < function.function.signature().parameters().len() => {
                solver.store(variable, ALL_BYTES, &Pointees::ELSEWHERE);
            }
            Some(_) => {}
            None => solver.define(root, argument, &Pointees::ELSEWHERE),
        }
    }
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
    fn add_instance(&mut self, numbers: &'n Numbers<'a>, kind: InstanceKind) -> InstanceId {
        let id = self.pointers.instances.len();
        self.pointers.instances.push(Instance {
            numbers,
            kind,
            root: self.root,
            bounds: None,
            variables: FxHashMap::default(),
            values: FxHashMap::default(),
            frames: FxHashSet::default(),
            callees: FxHashMap::default(),
            copies: copies(numbers),
            escaping_arguments: FxHashSet::default(),
            leaks: false,
        });
        for op in numbers.ops() {
            self.schedule(Task { instance: id, op });
            self.cloned_ops += 1;
        }
        // All threads have the same parameters of a kernel.
        for (position, argument) in numbers.blocks[0].arguments().enumerate() {
            if !numbers.function.kernel() && Scalar::of(argument.ty()).is_none() {
                self.add_variable(id, argument, Some(position));
            }
        }
        for declared in numbers.ops().filter_map(Op::cast::<ops::Variable>) {
            if matches!(declared.declaration().space(), StateSpace::Local | StateSpace::Param) {
                self.add_variable(id, declared.handle(), None);
            }
        }
        id
    }

    fn add_variable(&mut self, owner: InstanceId, handle: Value<'a>, argument: Option<usize>) {
        let holder = self.pointers.instances[owner].function().parent();
        // Where no call is followed, it only matters whether a pointer is private.
        let layout =
            self.module.zip(holder).and_then(|(module, holder)| layout(handle, holder.id(), module.debug_offsets));
        let layout = layout.unwrap_or_default();
        let size = declaration_of(handle).and_then(|it| it.byte_size()?.try_into().ok()).unwrap_or(i64::MAX);
        let (variable, first_object) = (self.pointers.variables.len(), self.pointers.objects.len());
        let mut start = 0;
        for end in layout.starts.into_iter().chain([size.max(1)]) {
            self.pointers.objects.push(Object { variable, bytes: start..end, escapes: false });
            start = end;
        }
        self.pointers.variables.push(Variable { owner, argument, objects: first_object..self.pointers.objects.len() });
        let instance = &mut self.pointers.instances[owner];
        instance.variables.insert(handle.id(), variable);
        instance.frames.extend(layout.bases);
        self.define(owner, handle, &Pointees::at(Place::exact(first_object, 0)));
    }

    /// The instance for `call` in `caller`, which passes a private address to `function`.
    pub(super) fn instantiate(&mut self, caller: InstanceId, call: Call<'a>, function: Func<'a>) -> Option<InstanceId> {
        let module = self.module.filter(|module| !module.callees.graph.is_recursive(function.id()))?;
        let numbers = *module.by_id.get(&function.id())?;
        let callee = if self.cloned_ops < CLONES_PER_OP * (module.module_size + 1000) {
            let (own, block) = (self.add_instance(numbers, InstanceKind::OneCall(caller)), call.block()?.id());
            let instances = &mut self.pointers.instances;
            instances[own].bounds = numbers.bounds_at(call, |argument| instances[caller].bounds_in(argument, block));
            own
        } else if let Some(&merged) = self.merged.get(&function.id()) {
            merged
        } else {
            let merged = self.add_instance(numbers, InstanceKind::Merged);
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

    pub(super) fn watch(&mut self, input: Input<'a>, task: Task<'a>) {
        if self.is_watching.insert((input, task)) {
            self.watchers.entry(input).or_default().push(task);
        }
    }

    /// Schedules the watchers of `input`. Each of them watches it anew when it runs.
    fn wake(&mut self, input: Input<'a>) {
        for task in self.watchers.remove(&input).unwrap_or_default() {
            self.is_watching.remove(&(input, task));
            self.schedule(task);
        }
    }

    /// Where `value` points as an operand of `task`. It points nowhere until its definition has been reached.
    pub(super) fn operand(&mut self, task: Task<'a>, value: Value<'a>) -> Pointees {
        let Some(block) = task.op.block() else { return Pointees::default() };
        let instance = &self.pointers.instances[task.instance];
        let pointees = self.pointers.pointees_in(instance, value, block.id());
        if let Some(end) = instance.numbers.tested_counter(value, block.id()).and_then(|it| it.exclusive_end()) {
            self.watch(Input::Value(task.instance, end), task);
        }
        pointees.unwrap_or_default()
    }

    /// Adds to where `value` can point.
    pub(super) fn define(&mut self, instance: InstanceId, value: Value<'a>, pointees: &Pointees) {
        if *pointees == Pointees::default() {
            return;
        }
        // Each cycle of dependences has a block argument or a store in it, so only those need to widen.
        let changes = self.argument_changes.get(&(instance, value)).copied().unwrap_or(0);
        let known = self.pointers.instances[instance].values.entry(value.id()).or_default();
        if !known.join(pointees, changes >= CHANGES_BEFORE_WIDENING) {
            return;
        }
        if known.is_private() && value.defining_op().is_none() {
            self.argument_changes.insert((instance, value), changes + 1);
        }
        let dominators = &self.pointers.instances[instance].numbers.dominators;
        for op in value.users().filter(|op| op.block().is_some_and(|block| dominators.contains(block.id()))) {
            self.schedule(Task { instance, op });
        }
        self.wake(Input::Value(instance, value));
    }

    /// The objects of `variable` that have any of `bytes`, or are nearest to them.
    fn objects_in(&self, variable: VariableId, bytes: &Range<i64>) -> Range<usize> {
        let last = self.pointers.object_at(variable, bytes.end.saturating_sub(1));
        self.pointers.object_at(variable, bytes.start)..last + 1
    }

    /// What has been stored in bytes of `variable` that overlap `bytes`, and where.
    fn overlapping(&self, variable: VariableId, bytes: &Range<i64>) -> Vec<(Range<i64>, Pointees)> {
        let Some(contents) = self.contents.get(&variable).filter(|_| !bytes.is_empty()) else { return Vec::new() };
        let near = (bytes.start.saturating_sub(WIDEST_ELEMENT), i64::MIN)..(bytes.end, i64::MIN);
        let stores = contents.narrow.range(near).chain(&contents.wide);
        let overlapping = stores.filter(|&(&(start, end), _)| start < bytes.end && bytes.start < end);
        overlapping.map(|(&(start, end), stored)| (start..end, stored.pointees.clone())).collect()
    }

    /// All that has been stored in `variable`, and where.
    pub(super) fn load_all(&mut self, task: Task<'a>, variable: VariableId) -> Vec<(Range<i64>, Pointees)> {
        self.watch(Input::Variable(variable), task);
        self.overlapping(variable, &ALL_BYTES)
    }

    /// What `bytes` can hold. A piece of an address counts as that address, since memory may be copied byte by byte.
    pub(super) fn load(&mut self, task: Task<'a>, variable: VariableId, bytes: &Range<i64>) -> Pointees {
        for object in self.objects_in(variable, bytes) {
            self.watch(Input::Object(object), task);
        }
        let is_wide = bytes.end.saturating_sub(bytes.start) > WIDEST_ELEMENT;
        let mut loaded = Pointees::default();
        for object in self.objects_in(variable, bytes) {
            match self.totals.get(&object) {
                // An object with this many parts is one cell to the later analysis anyway.
                Some(total) if is_wide && total.stores > 2 * PART_LIMIT => _ = loaded.join(&total.pointees, false),
                _ => {
                    for (_, pointees) in self.overlapping(variable, bytes) {
                        loaded.join(&pointees, false);
                    }
                    break;
                }
            }
        }
        loaded
    }

    pub(super) fn store(&mut self, variable: VariableId, bytes: Range<i64>, pointees: &Pointees) {
        if !self.add_contents(variable, &bytes, pointees) {
            return;
        }
        if self.objects_in(variable, &bytes).any(|object| self.pointers.objects[object].escapes) {
            self.escape(pointees);
        }
    }

    /// Returns whether that is news.
    fn add_contents(&mut self, variable: VariableId, bytes: &Range<i64>, pointees: &Pointees) -> bool {
        let contents = self.contents.entry(variable).or_default();
        let is_narrow = bytes.end.saturating_sub(bytes.start) <= WIDEST_ELEMENT;
        let stores = if is_narrow { &mut contents.narrow } else { &mut contents.wide };
        let stored = stores.entry((bytes.start, bytes.end)).or_default();
        if !stored.pointees.join(pointees, stored.changes >= CHANGES_BEFORE_WIDENING) {
            return false;
        }
        stored.changes += 1;
        let (is_new, pointees) = (stored.changes == 1, stored.pointees.clone());
        for object in self.objects_in(variable, bytes) {
            let total = self.totals.entry(object).or_default();
            total.pointees.join(&pointees, false);
            total.stores += usize::from(is_new);
            self.wake(Input::Object(object));
        }
        self.wake(Input::Variable(variable));
        true
    }

    /// Lets code that is not followed have `pointees`, and so all that can be reached from there.
    pub(super) fn escape(&mut self, pointees: &Pointees) {
        let mut pending: Vec<usize> = pointees.places.iter().map(|place| place.object).collect();
        while let Some(object) = pending.pop() {
            let object = &mut self.pointers.objects[object];
            if std::mem::replace(&mut object.escapes, true) {
                continue;
            }
            let (variable, bytes) = (object.variable, object.bytes.clone());
            for (_, held) in self.overlapping(variable, &bytes) {
                pending.extend(held.places.iter().map(|place| place.object));
            }
            self.add_contents(variable, &bytes, &Pointees::ELSEWHERE);
        }
    }
}
