//! The interfaces that the core and generic passes ask about. [`interface`](macro@crate::interface) declares more.

use std::collections::BTreeMap;

pub use crate::definitions::region_branch::{KnownConstants, RegionBranch, RegionBranchOp, RegionEdge};
use crate::definitions::traits::{NoEffects, Pure, RecursiveEffects};
use crate::diagnostics::Verdict;
use crate::ir::{Block, Ir, Op, OpId, Region, Value, ValueId, Values};
use crate::support::counted;
use crate::values::attributes::DenseArray;
use crate::values::types::Types;
use crate::values::{Attribute, SymbolRef};
use crate::{ensure, interface};

/// A terminator that passes operands to the arguments of its successors.
///
/// A declaration implements it for an op whose successors are marked `#[operands(field)]`.
#[interface(verify = verify_branch)]
pub trait Branch<'a> {
    /// The declared group of operands that goes to the successor at `successor`, and which list of that group;
    /// `None` if nothing does.
    fn forwarding(&self, successor: usize) -> Option<(usize, usize)>;

    /// How many leading arguments of that successor the op itself produces, as a call that may throw does.
    fn produced(&self, _successor: usize) -> usize {
        0
    }
}

impl<'a> BranchOp<'a> {
    /// The operands that go to the successor at `successor`.
    pub fn forwarded(self, successor: usize) -> Values<'a> {
        let list = self.forwarding(successor).and_then(|(group, list)| self.operand_lists(group).nth(list));
        list.unwrap_or_else(|| self.operands().slice(..0))
    }

    /// Each successor with the operands that go to it. It takes linear time, also for a large switch.
    pub fn edges(self) -> impl Iterator<Item = (Block<'a>, Values<'a>)> {
        // Finding the nth list of a group takes n steps. So for any list but the first, all lists of the group are
        // found at once, and kept here with the number of the group.
        let mut lists: Option<(usize, Vec<Values<'a>>)> = None;
        self.successors().enumerate().map(move |(position, block)| {
            let Some((group, list @ 1..)) = self.forwarding(position) else { return (block, self.forwarded(position)) };
            lists.take_if(|(known, _)| *known != group);
            let (_, lists) = lists.get_or_insert_with(|| (group, self.operand_lists(group).collect()));
            (block, lists.get(list).cloned().unwrap_or_else(|| self.operands().slice(..0)))
        })
    }
}

fn verify_branch(branch: BranchOp<'_>) -> Verdict {
    for (position, (block, passed)) in branch.edges().enumerate() {
        let (produced, arguments) = (branch.produced(position), block.arguments());
        let (given, taken) = (produced + passed.len(), arguments.len());
        ensure!(
            branch,
            given == taken,
            "passes {} to successor #{position}, which takes {taken}",
            counted(given, "value")
        );
        for (index, (value, argument)) in passed.zip(arguments.skip(produced)).enumerate() {
            if value.ty() != argument.ty() {
                let (index, given, taken) = (produced + index, value.ty(), argument.ty());
                let message =
                    format!("passes '{given}' as argument #{index} of successor #{position}, which takes '{taken}'");
                return Err(branch.error(message).with_note(argument.location().clone(), "the argument").into());
            }
        }
    }
    Ok(())
}

impl Ir {
    /// Replaces the operands that the [`Branch`] `op` passes to its successor at `successor`.
    ///
    /// # Panics
    /// If `op` is no branch, or can pass nothing there and `values` is not empty.
    #[track_caller]
    pub fn set_forwarded(&mut self, op: OpId, successor: usize, values: &[ValueId]) {
        let branch = self.op(op).cast::<BranchOp>().expect("the op is not a branch");
        let Some((group, list)) = branch.forwarding(successor) else {
            return assert!(values.is_empty(), "'{}' passes nothing to successor #{successor}", branch.name());
        };
        let mut lists: Vec<_> = branch.operand_lists(group).map(Values::ids).collect();
        lists[list] = values.to_vec();
        self.set_operand_lists(op, group, &lists);
    }

    /// Replaces what the [`Branch`] `op` passes to each of its successors. It takes linear time, also for a large
    /// switch.
    ///
    /// # Panics
    /// As [`set_forwarded`](Self::set_forwarded) does, or if there are more lists than successors.
    #[track_caller]
    pub fn set_all_forwarded(&mut self, op: OpId, passed: Vec<Vec<ValueId>>) {
        let branch = self.op(op).cast::<BranchOp>().expect("the op is not a branch");
        // The new lists of each group of operands, so that a group is rewritten once and not for each successor.
        let mut groups: BTreeMap<usize, Vec<Vec<ValueId>>> = BTreeMap::new();
        for (successor, values) in passed.into_iter().enumerate() {
            let Some((group, list)) = branch.forwarding(successor) else {
                assert!(values.is_empty(), "'{}' passes nothing to successor #{successor}", branch.name());
                continue;
            };
            let lists = groups.entry(group).or_insert_with(|| branch.operand_lists(group).map(Values::ids).collect());
            lists[list] = values;
        }
        for (group, lists) in groups {
            self.set_operand_lists(op, group, &lists);
        }
    }
}

/// A terminator that picks one of its successors by the value of one operand.
///
/// The provided methods suit an op that takes the first of two successors if a boolean holds. Any other overrides them.
#[interface]
pub trait ConditionalBranch<'a> {
    /// The operand that decides.
    fn selector(&self) -> Value<'a>;

    /// The position of the successor that is taken if the selector is `constant`; `None` if that cannot be told.
    fn successor_for(&self, constant: &Attribute) -> Option<usize> {
        constant.as_bool().map(|holds| usize::from(!holds))
    }

    /// When each successor is taken, in a word for pictures: `true`, `7`, `default`.
    fn successor_labels(&self) -> Vec<String> {
        vec!["true".into(), "false".into()]
    }
}

/// Checks that `branch` has either no weights, which say how likely its successors are, or one for each.
pub fn verify_branch_weights(branch: Op<'_>, weights: Option<&DenseArray>) -> Verdict {
    let (given, ways) = (weights.map_or(0, DenseArray::len), branch.successors().len());
    let is_paired = given == 0 || given == ways;
    ensure!(branch, is_paired, "has {}, but {}", counted(ways, "successor"), counted(given, "weight"));
    Ok(())
}

/// What a [`Call`] calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Callee<'a> {
    /// The symbol of a [`Callable`].
    Symbol(&'a SymbolRef),
    /// A value that is computed.
    Value(Value<'a>),
}

/// An op that calls a function. Its results are those of the function.
#[interface]
pub trait Call<'a> {
    /// What it calls.
    fn target(&self) -> Callee<'a>;

    /// The operands that become the function's arguments.
    fn call_arguments(&self) -> Values<'a>;
}

/// An op that can be called.
#[interface]
pub trait Callable<'a> {
    /// The region that a call runs; `None` for a declaration.
    fn callable_region(&self) -> Option<Region<'a>>;

    /// The types that it takes.
    fn parameter_types(&self) -> Types<'a>;

    /// The types that it returns.
    fn return_types(&self) -> Types<'a>;
}

/// The [interface](crate::Type::interface) of a type whose values may not always leave their function, as a pointer into
/// the middle of a collected object may not.
pub trait RestrictsReturn {
    /// Checks the [`ReturnLike`](crate::traits::ReturnLike) `op` of a [`Callable`], which returns `value`. That is of this
    /// type, or is a vector or other shaped value of it.
    fn check_return(&self, op: Op<'_>, value: Value<'_>) -> Verdict;
}

/// What an [`Effect`] does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EffectKind {
    /// It makes new memory.
    Allocate,
    /// It ends the life of memory.
    Free,
    /// It looks at memory.
    Read,
    /// It changes memory, or anything else that can be observed.
    Write,
}

/// One effect of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect<'a> {
    kind: EffectKind,
    target: Option<Value<'a>>,
}

impl<'a> Effect<'a> {
    /// An effect on the memory that `target` points to.
    pub fn on(kind: EffectKind, target: Value<'a>) -> Self {
        Self { kind, target: Some(target) }
    }

    /// An effect on any memory.
    pub fn anywhere(kind: EffectKind) -> Self {
        Self { kind, target: None }
    }

    /// What it does.
    pub fn kind(self) -> EffectKind {
        self.kind
    }

    /// The pointer that it goes through; `None` for any memory.
    pub fn target(self) -> Option<Value<'a>> {
        self.target
    }
}

/// An op that lists all of its effects. One with none has the trait [`Pure`] or [`NoEffects`] instead.
///
/// ```
/// use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
/// use isogloss_ir::{Context, Ir, op};
///
/// #[op("demo.fence", interfaces(MemoryEffects))]
/// pub struct Fence {}
///
/// impl<'a> MemoryEffects<'a> for Fence<'a> {
///     fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
///         visit(Effect::anywhere(EffectKind::Write));
///     }
/// }
///
/// let mut ir = Ir::new(&Context::new());
/// let fence = Fence::build(&mut ir.builder_at_end());
/// assert_eq!(ir.op(fence).effects(), Some(vec![Effect::anywhere(EffectKind::Write)]));
/// ```
#[interface]
pub trait MemoryEffects<'a> {
    /// Shows `visit` each effect.
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>));
}

impl<'a> Op<'a> {
    /// Its effects, with those nested in it if it has [`RecursiveEffects`]. `None` if it may have any effect.
    pub fn effects(self) -> Option<Vec<Effect<'a>>> {
        let mut effects = Vec::new();
        let mut walk = self.walk();
        while let Some(op) = walk.next() {
            let is_recursive = op.has_trait::<RecursiveEffects>();
            if !is_recursive {
                walk.skip_regions();
            }
            if !op.has_trait::<Pure>() && !op.has_trait::<NoEffects>() {
                match op.cast::<MemoryEffectsOp>() {
                    Some(listed) => listed.visit_effects(&mut |effect| effects.push(effect)),
                    None if is_recursive => {}
                    None => return None,
                }
            }
        }
        Some(effects)
    }

    /// Whether it is known to have no effect.
    pub fn is_effect_free(self) -> bool {
        self.effects().is_some_and(|effects| effects.is_empty())
    }
}
