//! Which values point into the memory that each thread has for itself.
//!
//! Unoptimised code keeps variables on the stack, and passes their addresses around: in closures, in iterators, and as
//! references that functions return. This is an inclusion-based points-to analysis for just those addresses. It tells
//! fields apart by their offsets, and calls apart by cloning: a call that passes such an address gets an [`Instance`] of
//! its function to itself. All other calls share the function's *root* instance, which is given no such address. So each
//! root, with the instances below it, is solved on its own.
//!
//! An object *escapes* if its address goes where it is not followed: to an external, indirect or recursive call, or into
//! memory that threads share. Nothing is then known of what it holds.

mod frames;
mod pointees;
mod solver;
mod transfer;

use std::ops::Range;

use isogloss_ir::{BlockId, OpId, Value, ValueId};
pub(super) use pointees::{Part, Pointees};
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::Access;
use super::callees::{Callees, Targets};
use super::numbers::{Bounds, BoundsTable, Numbers};
use crate::attributes::StateSpace;
use crate::ops::{Call, Func};

/// All bytes, wherever a variable starts and ends.
pub(super) const ALL_BYTES: Range<i64> = i64::MIN..i64::MAX;

/// The most parts that are told apart in an object which one op can reach as a whole. It bounds the cost of the op.
pub(super) const PART_LIMIT: usize = 512;

/// The position of an [`Instance`] in [`Pointers::instances`].
pub(super) type InstanceId = usize;

/// The position of a [`Variable`] in [`Pointers::variables`].
pub(super) type VariableId = usize;

/// A function, as some of its calls run it.
pub(super) struct Instance<'n, 'a> {
    pub(super) numbers: &'n Numbers<'a>,
    pub(super) kind: InstanceKind,
    /// The root above it, or itself.
    pub(super) root: InstanceId,
    /// For one call whose arguments are bounded, what follows from that.
    bounds: Option<BoundsTable>,
    /// The variable that each handle names.
    variables: FxHashMap<ValueId, VariableId>,
    /// A value that is missing here has not been reached, and points into no private memory.
    values: FxHashMap<ValueId, Pointees>,
    /// The values that hold the start of a stack frame.
    frames: FxHashSet<ValueId>,
    /// The instance that each call runs which passes an address that is followed.
    callees: FxHashMap<OpId, InstanceId>,
    /// The loads whose values only go to a store, in a loop that copies memory; and those stores. Each has the other.
    pub(super) copies: FxHashMap<OpId, OpId>,
    /// The arguments, by their calls and positions, that hold a private address and are not followed.
    pub(super) escaping_arguments: FxHashSet<(OpId, usize)>,
    /// For a root: whether it, or an instance below it, stores a private address in memory that is not private.
    pub(super) leaks: bool,
}

/// Which calls an [`Instance`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InstanceKind {
    /// All that pass no private address.
    Root,
    /// One call in this instance.
    OneCall(InstanceId),
    /// All further calls below one root, once its instances have grown too large.
    Merged,
}

/// A variable in `.local` or `.param` space.
pub(super) struct Variable {
    pub(super) owner: InstanceId,
    /// If it is an argument of the entry block, its position.
    pub(super) argument: Option<usize>,
    /// Its objects, in order. Only a stack frame has several.
    objects: Range<usize>,
}

/// Bytes of a variable, which a pointer into them is taken never to leave.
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
        self.numbers.function
    }

    fn bounds_in(&self, value: Value<'a>, block: BlockId) -> Bounds {
        self.numbers.bounds_in(self.bounds.as_ref(), value, block)
    }

    /// The private variable that `handle` names.
    pub(super) fn variable(&self, handle: Value<'_>) -> Option<VariableId> {
        self.variables.get(&handle.id()).copied()
    }

    /// Whether `value` may point into private memory.
    pub(super) fn is_private(&self, value: Value<'_>) -> bool {
        self.values.get(&value.id()).is_some_and(Pointees::is_private)
    }
}

impl<'n, 'a> Pointers<'n, 'a> {
    /// `functions` has all that have bodies, each after those that it calls.
    pub(super) fn new(functions: &'n [Numbers<'a>], callees: &Callees<'a>) -> Self {
        let by_id: FxHashMap<OpId, &Numbers<'a>> = functions.iter().map(|it| (it.function.id(), it)).collect();
        let module_size = functions.iter().map(Numbers::size).sum();
        let debug_offsets = &frames::DebugOffsets::new(functions);
        let module = solver::Module { callees, by_id: &by_id, module_size, debug_offsets };
        let mut pointers = Self::default();
        let mut has_instance = FxHashSet::default();
        for numbers in functions.iter().rev() {
            // A function that is only ever given private addresses needs no root.
            let id = numbers.function.id();
            if has_instance.contains(&id) && !callees.graph.is_address_taken(id) {
                continue;
            }
            let mut pending = vec![numbers];
            while let Some(numbers) = pending.pop() {
                if pointers.roots.contains_key(&numbers.function.id()) {
                    continue;
                }
                let root = pointers.instances.len();
                pointers.roots.insert(numbers.function.id(), root);
                solver::solve(&mut pointers, numbers, Some(module));
                for instance in &pointers.instances[root..] {
                    has_instance.insert(instance.function().id());
                    let calls = instance.numbers.ops().filter_map(|op| op.cast::<Call>());
                    for call in calls.filter(|call| !instance.callees.contains_key(&call.id())) {
                        pending.extend(callees.targets(call).functions().iter().filter_map(|it| by_id.get(&it.id())));
                    }
                }
            }
        }
        pointers
    }

    /// Those of one function, as instance 0, with no call followed.
    pub(super) fn within(function: &'n Numbers<'a>) -> Self {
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

    /// Where `access` in `instance` starts, if that may be in private memory.
    pub(super) fn target(&self, instance: InstanceId, access: &Access<'a>) -> Option<Pointees> {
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

    /// Where `value` points when `block` uses it; `None` if that is not known yet.
    fn pointees_in(&self, instance: &Instance<'n, 'a>, value: Value<'a>, block: BlockId) -> Option<Pointees> {
        let pointees = instance.values.get(&value.id())?;
        // In the body of a loop over an array, the pointer has not reached the end.
        match instance.numbers.tested_counter(value, block).and_then(|counter| counter.exclusive_end()) {
            Some(end) if pointees.is_private() => Some(pointees.before(instance.values.get(&end.id())?)),
            _ => Some(pointees.clone()),
        }
    }

    /// The object of `variable` that has the byte at `offset`, or is nearest to it.
    pub(super) fn object_at(&self, variable: VariableId, offset: i64) -> usize {
        let objects = self.variables[variable].objects.clone();
        objects.start + self.objects[objects].partition_point(|object| object.bytes.start <= offset).saturating_sub(1)
    }
}
