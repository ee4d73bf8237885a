//! Points-to analysis for *private* memory: the `.local` and `.param` variables of which each thread has its own copy.
//!
//! Unoptimised code keeps variables on the stack, and passes their addresses around in closures, iterators and returned
//! references. To see that a loop counter on the stack is uniform, the uniformity analysis must know which bytes each
//! load and store reaches. Addresses of all other memory are lumped together as [`elsewhere`](PointsTo::elsewhere).
//!
//! The analysis is inclusion-based and flow-insensitive (Andersen, "Program Analysis and Specialization for the C
//! Programming Language", 1994). It is field-sensitive by byte offsets, and context-sensitive by cloning: a call that
//! passes a private address gets its own [`Instance`] of the callee. All other calls share the callee's *root*
//! instance. No private address enters a root, so each root is solved on its own, together with the instances below it.
//!
//! Two assumptions make it work. A pointer never leaves the [`Object`] that it was derived from. And only code that is
//! analysed touches an object, unless the object *escapes*: its address goes to an external, indirect or recursive
//! call, or into memory that is not private. An escaped object may hold anything.
//!
//! [`pointees`] is the abstract domain, [`transfer`] has the rule for each op, and [`solver`] finds the fixed point.
//! [`frames`] divides a stack frame into objects.

mod frames;
mod pointees;
mod solver;
mod transfer;

use std::ops::Range;

use isogloss_ir::{BlockId, OpId, Value, ValueId};
pub(super) use pointees::{ByteRange, PointsTo};
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::Access;
use super::callees::{Callees, Targets};
use super::integers::{Bounds, BoundsTable, FunctionInfo};
use crate::attributes::StateSpace;
use crate::ops::{Call, Func};

/// A range that covers the whole of any variable.
pub(super) const ALL_BYTES: Range<i64> = i64::MIN..i64::MAX;

/// The most separate ranges that one indexed access is resolved into. It bounds the cost of each op.
pub(super) const PART_LIMIT: usize = 512;

/// The position of an [`Instance`] in [`Pointers::instances`].
pub(super) type InstanceId = usize;

/// The position of a [`Variable`] in [`Pointers::variables`].
pub(super) type VariableId = usize;

/// The position of an [`Object`] in [`Pointers::objects`].
pub(super) type ObjectId = usize;

/// A function in one calling context.
pub(super) struct Instance<'n, 'a> {
    pub(super) info: &'n FunctionInfo<'a>,
    pub(super) kind: InstanceKind,
    /// The root that it was cloned under, or itself if it is a root.
    pub(super) root: InstanceId,
    /// The bounds of its integers, if the arguments of its one call narrow them.
    bounds: Option<BoundsTable>,
    /// The variable that each handle names.
    variables: FxHashMap<ValueId, VariableId>,
    /// Where each value may point. A value with no entry points into no private memory.
    values: FxHashMap<ValueId, PointsTo>,
    /// The values that hold the start of a stack frame.
    frames: FxHashSet<ValueId>,
    /// The cloned callee of each call that passes a private address.
    callees: FxHashMap<OpId, InstanceId>,
    /// The loads and stores of [copy loops](frames::copies). Each maps to its partner.
    pub(super) copies: FxHashMap<OpId, OpId>,
    /// The arguments through which a private address escapes, each as a call and a position.
    pub(super) escaping_arguments: FxHashSet<(OpId, usize)>,
    /// For a root: whether it, or an instance below it, stores a private address in memory that is not private.
    pub(super) leaks: bool,
}

/// Which calls an [`Instance`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InstanceKind {
    /// All calls that pass no private address.
    Root,
    /// A single call, which is in the given instance.
    OneCall(InstanceId),
    /// All further calls below one root, once that has used up its budget for clones.
    Merged,
}

/// A variable in `.local` or `.param` space.
pub(super) struct Variable {
    pub(super) owner: InstanceId,
    /// If it is an argument of the entry block, its position.
    pub(super) argument: Option<usize>,
    /// Its objects, in order. Only a stack frame has several.
    objects: Range<ObjectId>,
}

/// A range of bytes in a variable, which a pointer into it is assumed never to leave.
pub(super) struct Object {
    pub(super) variable: VariableId,
    pub(super) bytes: Range<i64>,
    pub(super) escapes: bool,
}

/// The instances of all functions of a module, and where their values point.
#[derive(Default)]
pub(super) struct Pointers<'n, 'a> {
    pub(super) instances: Vec<Instance<'n, 'a>>,
    pub(super) variables: Vec<Variable>,
    pub(super) objects: Vec<Object>,
    roots: FxHashMap<OpId, InstanceId>,
}

/// Whether an access in `space` can reach private memory.
pub(super) fn may_be_private(space: Option<StateSpace>) -> bool {
    matches!(space, None | Some(StateSpace::Local | StateSpace::Param))
}

impl<'a> Instance<'_, 'a> {
    pub(super) fn function(&self) -> Func<'a> {
        self.info.function
    }

    fn bounds_in(&self, value: Value<'a>, block: BlockId) -> Bounds {
        self.info.bounds_in(self.bounds.as_ref(), value, block)
    }

    /// The private variable that `handle` names.
    pub(super) fn variable(&self, handle: Value<'_>) -> Option<VariableId> {
        self.variables.get(&handle.id()).copied()
    }

    /// Whether `value` may point into private memory.
    pub(super) fn is_private(&self, value: Value<'_>) -> bool {
        self.values.get(&value.id()).is_some_and(PointsTo::is_private)
    }
}

impl<'n, 'a> Pointers<'n, 'a> {
    /// Analyses a module. `functions` are all those with bodies, callees first.
    pub(super) fn new(functions: &'n [FunctionInfo<'a>], callees: &Callees<'a>) -> Self {
        let by_id: FxHashMap<OpId, &FunctionInfo<'a>> =
            functions.iter().map(|info| (info.function.id(), info)).collect();
        let module_size = functions.iter().map(FunctionInfo::size).sum();
        let debug_offsets = &frames::DebugOffsets::new(functions);
        let module = solver::Module { callees, by_id: &by_id, module_size, debug_offsets };
        let mut pointers = Self::default();
        let mut has_instance = FxHashSet::default();
        // Callers come first, so that it is known by then which functions were cloned.
        for info in functions.iter().rev() {
            // A function whose calls all pass private addresses needs no root. If another call turns up, `pending` adds
            // one.
            let id = info.function.id();
            if has_instance.contains(&id) && !callees.graph.is_address_taken(id) {
                continue;
            }
            let mut pending = vec![info];
            while let Some(info) = pending.pop() {
                if pointers.roots.contains_key(&info.function.id()) {
                    continue;
                }
                let root = pointers.instances.len();
                pointers.roots.insert(info.function.id(), root);
                solver::solve(&mut pointers, info, Some(module));
                for instance in &pointers.instances[root..] {
                    has_instance.insert(instance.function().id());
                    // The calls that got no clone run the roots of their targets.
                    let calls = instance.info.ops().filter_map(|op| op.cast::<Call>());
                    for call in calls.filter(|call| !instance.callees.contains_key(&call.id())) {
                        pending.extend(
                            callees.targets(call).functions().iter().filter_map(|target| by_id.get(&target.id())),
                        );
                    }
                }
            }
        }
        pointers
    }

    /// Analyses one function alone, as instance 0. All its calls are treated as external.
    pub(super) fn within(function: &'n FunctionInfo<'a>) -> Self {
        let mut pointers = Self::default();
        solver::solve(&mut pointers, function, None);
        pointers
    }

    /// The instance of `function` for the calls that pass no private address, if there can be any.
    pub(super) fn root_of(&self, function: Func<'_>) -> Option<InstanceId> {
        self.roots.get(&function.id()).copied()
    }

    /// The instance that `call` in `caller` runs, if it is direct.
    pub(super) fn callee(&self, caller: InstanceId, call: Call<'a>, callees: &Callees<'a>) -> Option<InstanceId> {
        self.instances[caller].callees.get(&call.id()).copied().or_else(|| match callees.targets(call) {
            Targets::Direct(function) => self.root_of(function),
            _ => None,
        })
    }

    /// Where the address of `access` in `instance` points, if that may be private memory.
    pub(super) fn target(&self, instance: InstanceId, access: &Access<'a>) -> Option<PointsTo> {
        let instance = &self.instances[instance];
        let base = access.base.filter(|&base| may_be_private(access.space) && instance.is_private(base))?;
        let pointees = self.pointees_in(instance, base, access.block)?;
        Some(pointees.moved(access.offset.map(|offset| Bounds::exactly(offset.into()))))
    }

    /// Whether `access` in `instance` touches nothing that another thread can see.
    pub(super) fn is_private(&self, instance: InstanceId, access: &Access<'a>) -> bool {
        matches!(access.space, Some(StateSpace::Local | StateSpace::Param))
            || self.target(instance, access).is_some_and(|target| !target.elsewhere)
    }

    /// Where `value` points at a use in `block`. `None` if the solver has not reached its definition.
    fn pointees_in(&self, instance: &Instance<'n, 'a>, value: Value<'a>, block: BlockId) -> Option<PointsTo> {
        let pointees = instance.values.get(&value.id())?;
        // In the body of `for (p = begin; p < end; p++)`, `p` is below `end`. That undoes the widening of `p`, which
        // would otherwise reach the fields after the array.
        match instance.info.tested_counter(value, block).and_then(|counter| counter.exclusive_end()) {
            Some(end) if pointees.is_private() => Some(pointees.before(instance.values.get(&end.id())?)),
            _ => Some(pointees.clone()),
        }
    }

    /// The object of `variable` that has the byte at `offset`, or is nearest to it.
    pub(super) fn object_at(&self, variable: VariableId, offset: i64) -> ObjectId {
        let objects = self.variables[variable].objects.clone();
        objects.start + self.objects[objects].partition_point(|object| object.bytes.start <= offset).saturating_sub(1)
    }
}
