//! Range analysis of the integers in one function, and the counters of its loops.
//!
//! The points-to analysis needs to know which bytes an index can reach. The uniformity analysis needs to know which
//! tests come out the same in all threads, such as `%tid.x < 1024`.
//!
//! One pass visits the blocks in reverse postorder, and computes the [`Bounds`] of each result from those of its
//! operands. There is no iteration to a fixed point: a block argument can hold any number, unless it is a loop
//! [`Counter`] that runs from one constant to another. Every value lies within its bounds, and a value without an entry
//! may be anything that fits its register. The pass is linear in the size of the function.
//!
//! [`conditions`] relates predicates to each other, and [`arguments`] traces a parameter back to the argument of a
//! call.

mod arguments;
mod bounds;
mod conditions;
mod counters;

pub(super) use arguments::{argument_for, stored_term};
pub(super) use bounds::{Bounds, evaluate, gcd};
pub(super) use conditions::{Condition, Sample, Term, converted_from, copy_source, plain_operands};
pub(super) use counters::{Counter, split_constant};
use isogloss_ir::{Block, BlockId, DominatorTree, Op, Value, ValueId};
use isogloss_passes::analysis::Loops;
use rustc_hash::FxHashMap;

use crate::attributes::Directive;
use crate::isa::SpecialRegister;
use crate::ops::{Call, Func, Instruction, Ret, Special};

/// The most threads that a block has on any architecture, and the most along each axis.
const MOST_THREADS: u32 = 1024;
const MOST_ALONG_AXIS: [u32; 3] = [1024, 1024, 64];
pub(super) const WARP_SIZE: usize = 32;

/// A function with a body, with its control flow analyses and the bounds of its integers.
pub(super) struct FunctionInfo<'a> {
    pub(super) function: Func<'a>,
    /// The reachable blocks, in reverse postorder.
    pub(super) blocks: Vec<Block<'a>>,
    pub(super) dominators: DominatorTree,
    pub(super) loops: Loops,
    /// The counter of each loop that has one, by the loop's header.
    pub(super) counters: FxHashMap<BlockId, Counter<'a>>,
    /// For each counter and each copy of one, the header of its loop.
    counter_copies: FxHashMap<ValueId, BlockId>,
    bounds: BoundsTable,
}

/// The bounds of the values of one function, where any are known.
#[derive(Default)]
pub(super) struct BoundsTable(FxHashMap<ValueId, Bounds>);

impl<'a> FunctionInfo<'a> {
    pub(super) fn new(function: Func<'a>) -> Self {
        let blocks: Vec<_> = function.body().reverse_postorder().collect();
        let dominators = DominatorTree::new(function.body());
        let loops = Loops::new(*function);
        let counters = counters::find(&blocks, &loops, &dominators);
        let mut info = Self {
            function,
            blocks,
            dominators,
            loops,
            counters,
            counter_copies: FxHashMap::default(),
            bounds: BoundsTable::default(),
        };
        info.counter_copies = info.find_counter_copies();
        info.bounds = info.propagate(BoundsTable::default());
        info
    }

    fn find_counter_copies(&self) -> FxHashMap<ValueId, BlockId> {
        let mut copies: FxHashMap<_, _> =
            self.counters.iter().map(|(&header, counter)| (counter.value.id(), header)).collect();
        for op in self.ops().filter_map(Op::cast::<Instruction>).filter(|op| op.opcode().name() == "mov") {
            if let Some(&[Term::Value(source)]) = plain_operands(op).as_deref()
                && let Some(&header) = copies.get(&source.id())
            {
                copies.insert(op.result(0).id(), header);
            }
        }
        copies
    }

    /// Runs the pass. `table` may hold bounds for some parameters already.
    fn propagate(&self, mut table: BoundsTable) -> BoundsTable {
        for counter in self.counters.values() {
            if let Some(bounds) = counter.bounds(false) {
                table.0.insert(counter.value.id(), bounds);
            }
        }
        for block in &self.blocks {
            for op in block.ops().filter(|op| op.results().len() == 1) {
                if let Some(bounds) = self.result_bounds(&table, op, block.id()) {
                    table.0.insert(op.result(0).id(), bounds);
                }
            }
        }
        table
    }

    /// The bounds that hold when `call` runs the function, or `None` if its arguments narrow nothing. `in_caller` gives
    /// the bounds of a value of the caller.
    pub(super) fn bounds_at(&self, call: Call<'a>, in_caller: impl Fn(Value<'a>) -> Bounds) -> Option<BoundsTable> {
        let mut table = BoundsTable::default();
        for value in self.blocks[0].arguments().chain(self.ops().flat_map(Op::results)) {
            let bounds = match argument_for(call, value) {
                Some(Term::Constant(number)) => Bounds::exactly(number.into()),
                Some(Term::Value(argument)) => in_caller(argument),
                None => continue,
            };
            let all = Bounds::of_register(value);
            if bounds != all && all.min <= bounds.min && bounds.max <= all.max {
                table.0.insert(value.id(), bounds);
            }
        }
        (!table.0.is_empty()).then(|| self.propagate(table))
    }

    /// The ops of the reachable blocks, each after those that dominate it.
    pub(super) fn ops(&self) -> impl Iterator<Item = Op<'a>> {
        self.blocks.iter().flat_map(|block| block.ops())
    }

    /// Its reachable returns.
    pub(super) fn returns(&self) -> impl Iterator<Item = Ret<'a>> {
        self.blocks.iter().filter_map(|block| block.last_op()?.cast())
    }

    /// How many reachable ops it has.
    pub(super) fn size(&self) -> usize {
        self.ops().count()
    }

    fn result_bounds(&self, table: &BoundsTable, op: Op<'a>, block: BlockId) -> Option<Bounds> {
        if let Some(special) = op.cast::<Special>() {
            return self.special_bounds(special.register());
        }
        let op = op.cast::<Instruction>()?;
        let operand_bounds = |operand: Term<'a>| match operand {
            Term::Constant(number) => Bounds::exactly(number.into()),
            Term::Value(value) => self.bounds_in(Some(table), value, block),
        };
        let operands: Vec<Bounds> = plain_operands(op)?.into_iter().map(operand_bounds).collect();
        evaluate(op, &operands)
    }

    /// The bounds of a thread's index in its warp or block.
    fn special_bounds(&self, register: SpecialRegister) -> Option<Bounds> {
        if register.name() == "laneid" {
            return Some(Bounds::between(0, WARP_SIZE as i128 - 1));
        }
        let axis = ["tid.x", "tid.y", "tid.z"].into_iter().position(|name| name == register.name())?;
        Some(Bounds::between(0, i128::from(self.most_threads_along(axis)) - 1))
    }

    /// The most threads that a block which runs the function can have along `axis`.
    pub(super) fn most_threads_along(&self, axis: usize) -> u32 {
        let required = self.function.directives().and_then(|directives| directives.get(Directive::RequiredThreads));
        let most = match required {
            Some(mut sizes) => sizes.nth(axis).unwrap_or(1),
            // `.maxntid` bounds only the product of the sizes.
            None => self.stated_threads().unwrap_or(MOST_THREADS),
        };
        most.clamp(1, MOST_ALONG_AXIS[axis])
    }

    /// How many threads `.reqntid` or `.maxntid` gives a block.
    pub(super) fn stated_threads(&self) -> Option<u32> {
        let directives = self.function.directives()?;
        let sizes = directives.get(Directive::RequiredThreads).or_else(|| directives.get(Directive::MaxThreads))?;
        Some(sizes.fold(1, u32::saturating_mul))
    }

    /// The counter that `value` is or is a copy of, if `block` runs only after that has passed its loop's test.
    pub(super) fn tested_counter(&self, value: Value<'a>, block: BlockId) -> Option<&Counter<'a>> {
        let counter = &self.counters[self.counter_copies.get(&value.id())?];
        self.dominators.dominates(counter.body?, block).then_some(counter)
    }

    /// The bounds of `value` at a use in `block`. `table` comes from [`Self::bounds_at`]; without one, they hold for
    /// all calls.
    pub(super) fn bounds_in(&self, table: Option<&BoundsTable>, value: Value<'a>, block: BlockId) -> Bounds {
        // Inside its loop's body, a counter never has the final value that fails the test.
        if let Some(bounds) = self.tested_counter(value, block).and_then(|counter| counter.bounds(true)) {
            return bounds;
        }
        let table = table.unwrap_or(&self.bounds);
        table.0.get(&value.id()).copied().unwrap_or_else(|| Bounds::of_register(value))
    }

    /// The value of `value`, if its bounds allow only one.
    pub(super) fn constant(&self, value: Value<'a>) -> Option<i64> {
        self.bounds.0.get(&value.id())?.constant()
    }
}
