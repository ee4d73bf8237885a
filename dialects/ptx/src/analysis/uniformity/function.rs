//! Adds one instance of a function to the divergence graph.
//!
//! Blocks are visited in an order that puts definitions before uses, and each result gets a fact. The rules for
//! instructions are in [`instructions`](super::instructions), [`memory`](super::memory) and [`calls`](super::calls).
//!
//! The invariant is that two values share a fact only if they are equal in every thread. The builder numbers values to
//! share facts where it can: a divergent branch that chooses between two equal values leaves the result uniform.

use std::collections::BTreeSet;

use isogloss_ir::interfaces::ConditionalBranchOp;
use isogloss_ir::{Block, BlockId, Op, OpId, Value};
use isogloss_passes::analysis::{Divergence, DivergenceBody, Fact};
use isogloss_passes::ssa;
use rustc_hash::FxHashMap;

use super::build::{BlockFacts, Facts, Program, Source};
use super::cells::CellId;
use super::halves::Halves;
use super::summaries::{Entry, Port, Ports};
use super::{Cause, CauseKind, Scope};
use crate::analysis::pointers::{ALL_BYTES, Instance, InstanceId, InstanceKind};
use crate::attributes::{Arguments, Modifiers};
use crate::isa::{Opcode, SpecialRegister};
use crate::ops::{Bra, Call, Guard, Instruction, Special, Undef, Variable};
use crate::types::Scalar;

/// The key for value numbering. Results with equal keys are equal in every thread.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Computation<'a> {
    Constant(i64),
    Special(SpecialRegister),
    Instruction {
        opcode: Opcode,
        /// `None` for `mov`, whose type does not change the bits.
        modifiers: Option<&'a Modifiers>,
        arguments: &'a Arguments,
        inputs: Vec<Fact>,
        /// Which of its results is meant.
        position: usize,
    },
}

/// The facts that can keep some threads from running an op.
pub(super) struct Absence {
    /// Those by which the threads skip the op and keep running.
    pub(super) skipped: Vec<Fact>,
    /// The same, but threads that exit count too.
    pub(super) missed: Vec<Fact>,
}

/// The state while one instance is added.
pub(super) struct Builder<'g, 'p, 'a> {
    pub(super) body: DivergenceBody<'g, 'a>,
    pub(super) program: &'p Program<'p, 'a>,
    pub(super) facts: &'p mut Facts<'a>,
    pub(super) id: InstanceId,
    pub(super) instance: &'p Instance<'p, 'a>,
    pub(super) entry: Entry,
    pub(super) ports: Ports,
    /// The block that is being added.
    pub(super) block: BlockId,
    /// The SSA variable of each cell that has been used so far.
    pub(super) cells: FxHashMap<CellId, ssa::Variable>,
    /// The cells of callers that the instance writes.
    pub(super) written_cells: BTreeSet<CellId>,
    /// The uniform fact of memory that has not been written.
    pub(super) unwritten: Fact,
    /// For the load of a copy loop, the fact that it loads at each index.
    pub(super) copied: FxHashMap<OpId, Vec<Fact>>,
    pub(super) halves: Halves,
    computed: FxHashMap<Computation<'a>, Fact>,
    /// For each block, the fact of the latest barrier that dominates its end, or the op that is being added.
    pub(super) last_barriers: FxHashMap<BlockId, Fact>,
}

/// Adds the instance `id` to `graph`, and returns its inputs and outputs, not yet summarised.
pub(super) fn add_instance<'a>(
    graph: &mut Divergence,
    program: &Program<'_, 'a>,
    facts: &mut Facts<'a>,
    id: InstanceId,
) -> Ports {
    let instance = &program.pointers.instances[id];
    let exits = &program.exits[id];
    let unwritten = graph.fact();
    let earlier_estimates = graph.estimates().len();
    let mut builder = Builder {
        body: graph.body_with_ending_edges(
            instance.function().body(),
            |block| exits.blocks.contains(&block),
            |block, position| exits.edges.contains(&(block, position)),
        ),
        program,
        entry: facts.instances[id].entry.clone(),
        facts,
        id,
        instance,
        ports: Ports::default(),
        block: instance.info.blocks[0].id(),
        cells: FxHashMap::default(),
        written_cells: BTreeSet::new(),
        unwritten,
        copied: FxHashMap::default(),
        halves: Halves::default(),
        computed: FxHashMap::default(),
        last_barriers: FxHashMap::default(),
    };
    for block in builder.body.blocks() {
        builder.add_block(block);
    }
    builder.add_outputs();
    let Builder { body, ports, .. } = builder;
    body.finish();

    for (estimate, _) in graph.estimates().skip(earlier_estimates) {
        facts.annotations.insert(estimate, Cause::new(*instance.function(), CauseKind::Limit));
    }
    // The graph forgets these when the next instance of the function is added.
    let own = &mut facts.instances[id];
    for block in &instance.info.blocks {
        for value in block.arguments().chain(block.ops().flat_map(Op::results)) {
            if let Some(fact) = graph.value(value.id()) {
                own.values.insert(value.id(), fact);
            }
        }
        let block = block.id();
        if let (Some(branch), Some(skipped), Some(missed)) =
            (graph.branch(block), graph.skipped(block), graph.missed(block))
        {
            own.blocks.insert(block, BlockFacts { branch, skipped, missed, join: graph.join(block) });
        }
    }
    ports
}

impl<'a> Builder<'_, '_, 'a> {
    /// The fact of `value`. A value that has none is uniform.
    pub(super) fn fact(&mut self, value: Value<'a>) -> Fact {
        self.body.value(value.id()).unwrap_or_else(|| self.body.fact())
    }

    /// Makes a source that is divergent within a thread block.
    pub(super) fn source(&mut self, cause: Cause) -> Fact {
        self.source_in(Scope::Block, cause)
    }

    /// Makes a source that is divergent among the threads of `scope`.
    pub(super) fn source_in(&mut self, scope: Scope, cause: Cause) -> Fact {
        let fact = self.body.fact();
        // An instance for one call has no summary of its own. It is part of its root's.
        let summarised =
            if matches!(self.instance.kind, InstanceKind::OneCall(_)) { self.instance.root } else { self.id };
        self.facts.instances[summarised].sources.push(Source { fact, cause, scope });
        fact
    }

    /// The fact of the input `port`, which is made on first use.
    pub(super) fn input(&mut self, port: Port) -> Fact {
        let whole_argument = match port {
            Port::Passed { position, .. } => self.entry.arguments.get(position).copied(),
            Port::Cell(_) => None,
        };
        *self.ports.inputs.entry(port).or_insert_with(|| self.body.any(whole_argument))
    }

    /// Makes a fact that depends on `causes`, and that explanations show as a step at `op`.
    pub(super) fn annotated(&mut self, op: Op<'a>, kind: CauseKind, causes: impl IntoIterator<Item = Fact>) -> Fact {
        let fact = self.body.any(causes);
        self.facts.annotations.insert(fact, Cause::new(op, kind));
        fact
    }

    pub(super) fn guard(&mut self, guard: Option<Guard<'a>>) -> Option<Fact> {
        guard.map(|guard| self.fact(guard.predicate()))
    }

    /// The facts that can keep threads from running `op` in the current block.
    pub(super) fn absence(&mut self, op: Op<'a>, guard: Option<Guard<'a>>) -> Absence {
        let mut absence = Absence {
            skipped: self.body.skipped(self.block).into_iter().collect(),
            missed: self.body.missed(self.block).into_iter().collect(),
        };
        if let Some(predicate) = self.guard(guard) {
            let guard = self.annotated(op, CauseKind::Guard, [predicate]);
            self.facts.instances[self.id].guards.insert(op.id(), guard);
            absence.missed.push(guard);
            let is_early_exit = self.program.exits[self.id].guards.contains(&op.id());
            if !is_early_exit {
                absence.skipped.push(guard);
            }
        }
        absence
    }

    /// Gives the results of `op` their `facts`. Under a guard, each also depends on the guard and on its old value in
    /// `kept`.
    pub(super) fn define(&mut self, op: Op<'a>, facts: Vec<Fact>, guard: Option<Fact>, kept: &[Value<'a>]) {
        for (position, (result, mut fact)) in op.results().zip(facts).enumerate() {
            let old = kept.get(position).map(|&old| self.fact(old));
            // If the old and the new value are equal, it does not matter whether the op runs.
            if old != Some(fact) && (guard.is_some() || old.is_some()) {
                fact = self.body.any([guard, old, Some(fact)].into_iter().flatten());
            }
            self.body.define(result.id(), fact);
        }
    }

    fn add_block(&mut self, block: Block<'a>) {
        self.block = block.id();
        if let Some(dominator) = self.instance.info.dominators.parent(block.id())
            && let Some(&barrier) = self.last_barriers.get(&dominator)
        {
            self.last_barriers.insert(block.id(), barrier);
        }
        // Parameters in registers are inputs. Those in `.param` space become inputs when their cells are read.
        for (position, argument) in block.arguments().enumerate() {
            if block.is_entry() && Scalar::of(argument.ty()).is_some() {
                let fact = self.fact(argument);
                let input = self.input(Port::passed(position, &ALL_BYTES));
                self.body.depend(fact, input);
            }
        }
        for op in block.ops() {
            if let Some(instruction) = op.cast::<Instruction>() {
                self.add_instruction(instruction);
            } else if let Some(call) = op.cast::<Call>() {
                self.add_call(call);
            } else if op.is::<ConditionalBranchOp>() {
                if let Some(branch) = self.body.branch(block.id()) {
                    self.facts.annotations.insert(branch, Cause::new(op, CauseKind::Branch));
                }
            } else if op.successors().len() > 0 && !op.is::<Bra>() {
                // Nothing is known of how a branch of another dialect chooses its successor, or what it passes.
                let unknown = self.source(Cause::new(op, CauseKind::Source));
                let passed =
                    op.successors().flat_map(Block::arguments).filter_map(|argument| self.body.value(argument.id()));
                let effects: Vec<_> = passed.chain(self.body.branch(block.id())).collect();
                for effect in effects {
                    self.body.depend(effect, unknown);
                }
            } else if !op.results().is_empty() {
                let fact = match op.cast::<Special>() {
                    Some(special) => self.special(special),
                    None if op.is::<Undef>() || op.is::<Variable>() => self.body.fact(),
                    None => self.source(Cause::new(op, CauseKind::Source)),
                };
                self.define(op, vec![fact; op.results().len()], None, &[]);
            }
        }
    }

    /// The fact of `computation`. If it is new, it is made with these `causes`.
    pub(super) fn computed(&mut self, computation: Computation<'a>, causes: &[Fact]) -> Fact {
        *self.computed.entry(computation).or_insert_with(|| self.body.any(causes.iter().copied()))
    }
}
