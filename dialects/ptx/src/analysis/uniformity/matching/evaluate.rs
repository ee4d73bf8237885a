//! Evaluates the values of an [`InlinedCfg`] that follow from constants and `%tid.x` alone.
//!
//! A thread block has at most 1024 threads, so such a value is simply computed for each of them. Evaluation is on
//! demand and memoised. It looks through parameters to the arguments of the inlined call, and through stack variables
//! that are stored only once, as unoptimised code has them. It uses an explicit stack, since chains of definitions can
//! be long.

use std::rc::Rc;

use isogloss_ir::Value;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{InlinedCfg, NodeId};
use super::{Budget, Inputs, OutOfBudget};
use crate::analysis::access::Access;
use crate::analysis::integers::{
    Bounds, Term, WARP_SIZE, argument_for, converted_from, copy_source, evaluate, plain_operands, stored_term,
};
use crate::analysis::pointers::InstanceId;
use crate::analysis::uniformity::cells::Stores;
use crate::attributes::{Argument, StateSpace};
use crate::ops::{Call, Instruction, Special};
use crate::types::Scalar;

/// The position of a [`Frame`] in [`InlinedCfg::frames`].
pub(super) type FrameId = usize;

/// One inlined call of a function, or the root.
pub(super) struct Frame<'a> {
    pub(super) instance: InstanceId,
    /// The calling frame, and the call in it.
    pub(super) caller: Option<(FrameId, Call<'a>)>,
}

/// One number for all threads, or one for each value of `%tid.x`.
pub(super) type PerThread = Rc<[i64]>;

/// The number that `table` has for `thread`.
pub(super) fn entry(table: &PerThread, thread: usize) -> i64 {
    table[thread % table.len()]
}

/// Evaluates values on demand.
pub(super) struct Evaluator<'s, 'a> {
    inputs: Inputs<'s, 'a>,
    /// The table of `%tid.x`; `None` if only constants are wanted.
    threads: Option<PerThread>,
    /// The results so far. `None` marks a value that cannot be evaluated.
    known: FxHashMap<(FrameId, Value<'a>), Option<PerThread>>,
}

/// A value, in a frame, that must be evaluated before the one that was asked for.
type Needed<'a> = (FrameId, Value<'a>);

/// If `value` is a parameter, what the caller passes for it.
fn passed<'a>(frames: &[Frame<'a>], frame: FrameId, value: Value<'a>) -> Option<(FrameId, Term<'a>)> {
    let (caller, call) = frames[frame].caller?;
    Some((caller, argument_for(call, value)?))
}

/// What `term` in `frame` is a copy of, also through calls.
pub(super) fn source<'a>(frames: &[Frame<'a>], mut frame: FrameId, mut term: Term<'a>) -> (FrameId, Term<'a>) {
    loop {
        term = term.value().map_or(term, copy_source);
        match term.value().and_then(|value| passed(frames, frame, value)) {
            Some(in_caller) => (frame, term) = in_caller,
            None => return (frame, term),
        }
    }
}

impl<'s, 'a> Evaluator<'s, 'a> {
    /// An evaluator that knows only constants, so that each table has one entry.
    pub(super) fn constants(inputs: Inputs<'s, 'a>) -> Self {
        Self { inputs, threads: None, known: FxHashMap::default() }
    }

    /// An evaluator that also knows `%tid.x`, for each thread that can run `root`.
    pub(super) fn by_thread(inputs: Inputs<'s, 'a>, root: InstanceId) -> Self {
        let threads = inputs.program.pointers.instances[root].info.most_threads_along(0);
        Self { threads: Some((0..threads.into()).collect()), ..Self::constants(inputs) }
    }

    /// Evaluates `term` in `frame`. Gives `None` if it depends on anything unknown.
    pub(super) fn of(
        &mut self,
        frames: &[Frame<'a>],
        frame: FrameId,
        term: Term<'a>,
        budget: &mut Budget,
    ) -> Result<Option<PerThread>, OutOfBudget> {
        // A value stays on the stack until its operands are known.
        let mut pending: Vec<_> = term.value().map(|value| (frame, value)).into_iter().collect();
        let mut started = FxHashSet::default();
        while let Some(&(frame, value)) = pending.last() {
            if self.known.contains_key(&(frame, value)) {
                pending.pop();
                continue;
            }
            budget.spend(1)?;
            match self.compute(frames, frame, value) {
                Ok(table) => {
                    budget.spend(table.as_ref().map_or(0, |table| table.len() / WARP_SIZE))?;
                    self.known.insert((frame, value), table);
                }
                // A value that is needed twice before it is known depends on itself, through a stack variable.
                Err(missing) if !started.insert(missing) => {
                    self.known.insert((frame, value), None);
                }
                Err(missing) => pending.push(missing),
            }
        }
        Ok(self.lookup(frame, term).ok().flatten())
    }

    /// The table of `term`, or else the value that must be evaluated first.
    fn lookup(&self, frame: FrameId, term: Term<'a>) -> Result<Option<PerThread>, Needed<'a>> {
        match term {
            Term::Constant(number) => Ok(Some(Rc::new([number]))),
            Term::Value(value) => self.known.get(&(frame, value)).cloned().ok_or((frame, value)),
        }
    }

    /// If `value` is loaded from a local variable that is assigned just once, here or in a caller, what it is assigned.
    fn only_stored(&self, frames: &[Frame<'a>], frame: FrameId, value: Value<'a>) -> Option<(FrameId, Term<'a>)> {
        let program = self.inputs.program;
        // The bytes that an op reaches, if they are always the same and are a whole register.
        let exact_part = |instance: InstanceId, op: Instruction<'a>| {
            let access = Access::of(op).filter(|access| access.elements.len() == 1 && op.guard().is_none())?;
            let target = program.pointers.target(instance, &access).filter(|target| target.is_exact())?;
            let is_whole = |register: Value<'a>| {
                Scalar::of(register.ty()).is_some_and(|scalar| i64::from(scalar.width()) == 8 * access.element_size)
            };
            program.pointers.parts(&target, &access, 0).pop().filter(|_| access.elements[0].is_none_or(is_whole))
        };
        let load =
            value.defined_by::<Instruction>().filter(|load| load.modifiers().space() != Some(StateSpace::Param))?;
        let loaded = exact_part(frames[frame].instance, load)?;
        let mut cells = program.cells.overlapping(loaded.variable, &loaded.bytes).map(|cell| program.cells.get(cell));
        let stores @ Stores::One(instance, store) = cells.next().filter(|cell| !cell.escapes)?.stores else {
            return None;
        };
        let store = load.ir().op(store).cast::<Instruction>()?;
        // A parameter also holds what the caller passed, so its one store is not its only value.
        let is_declared = program.pointers.variables[loaded.variable].argument.is_none();
        if !is_declared
            || !cells.all(|cell| cell.stores == stores)
            || exact_part(instance, store)?.bytes != loaded.bytes
        {
            return None;
        }
        // The stored value belongs to the nearest frame that runs the instance with the store.
        let mut callers = std::iter::successors(Some(frame), |&frame| Some(frames[frame].caller?.0));
        Some((callers.find(|&frame| frames[frame].instance == instance)?, stored_term(store)?))
    }

    /// Evaluates `value` from operands that are known already, or else names an operand that is not.
    fn compute(&self, frames: &[Frame<'a>], frame: FrameId, value: Value<'a>) -> Result<Option<PerThread>, Needed<'a>> {
        if let Some(number) = self.inputs.program.pointers.instances[frames[frame].instance].info.constant(value) {
            return self.lookup(frame, Term::Constant(number));
        }
        if let Some((frame, term)) = passed(frames, frame, value).or_else(|| self.only_stored(frames, frame, value)) {
            return self.lookup(frame, term);
        }
        if value.defined_by::<Special>().is_some_and(|special| special.register().name() == "tid.x") {
            return Ok(self.threads.clone());
        }
        let Some(op) = value.defined_by::<Instruction>() else { return Ok(None) };
        let Some(terms) = plain_operands(op) else { return Ok(None) };
        let mut operands = Vec::new();
        for term in terms {
            let Some(table) = self.lookup(frame, term)? else { return Ok(None) };
            operands.push(table);
        }
        let in_thread = |thread: usize| {
            let numbers: Vec<Bounds> =
                operands.iter().map(|table| Bounds::exactly(entry(table, thread).into())).collect();
            evaluate(op, &numbers)?.constant()
        };
        Ok((0..operands.iter().map(|table| table.len()).max().unwrap_or(1)).map(in_thread).collect())
    }

    /// Whether the threads of one warp may take different successors at the branch `node`.
    pub(super) fn may_split_warp(
        &mut self,
        cfg: &InlinedCfg<'_, 'a>,
        node: NodeId,
        budget: &mut Budget,
    ) -> Result<bool, OutOfBudget> {
        let Some(branch) = cfg.branch(node) else { return Ok(false) };
        let Some(selector) = branch.selector else { return Ok(true) };
        if !branch.divergence.is_some_and(|fact| self.inputs.in_block.contains(fact)) {
            return Ok(false);
        }
        if let Some(table) = self.of(&cfg.frames, cfg.nodes[node].frame, Term::Value(selector), budget)? {
            // This takes each warp to start at a multiple of the warp size in `%tid.x`.
            return Ok(table.chunks(WARP_SIZE).any(|warp| warp.iter().any(|&number| number != warp[0])));
        }
        // Compilers and libraries make a value uniform within a warp by broadcasting it from one lane.
        let is_from_one_lane = |op: Instruction<'_>| {
            op.opcode().name() == "shfl"
                && op.modifiers().has("idx")
                && matches!(op.arguments().iter().nth(2), Some(Argument::Integer(_)))
        };
        let tested =
            branch.condition.map_or(Some(selector), |condition| condition.right.constant().map(|_| condition.left));
        Ok(!tested.and_then(|tested| converted_from(tested).defined_by()).is_some_and(is_from_one_lane))
    }
}
