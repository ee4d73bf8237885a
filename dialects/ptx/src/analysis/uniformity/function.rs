//! The facts of one instance of a function: what each of its ops depends on.

use std::collections::BTreeSet;

use isogloss_ir::interfaces::ConditionalBranchOp;
use isogloss_ir::{Block, BlockId, Op, OpId, SymbolRef, Value};
use isogloss_passes::analysis::{Divergence, DivergenceBody, Fact};
use isogloss_passes::ssa;
use rustc_hash::FxHashMap;

use super::build::{BlockFacts, Facts, Program, Source};
use super::cells::CellId;
use super::halves::Halves;
use super::interface::{Entry, Port, Ports};
use super::{Cause, CauseKind, Scope};
use crate::analysis::access::Access;
use crate::analysis::barriers::{is_block_wide, number_of};
use crate::analysis::numbers::Term;
use crate::analysis::pointers::{ALL_BYTES, Instance, InstanceId, InstanceKind, may_be_private};
use crate::attributes::{Argument, Arguments, Modifiers, StateSpace};
use crate::isa::{Impact, Opcode, SpecialRegister, UniformityRule};
use crate::ops::{Bra, Call, Global, Guard, Instruction, Special, Undef, Variable, target_of};
use crate::types::Scalar;

/// What makes two results equal in each thread. They then share a fact, so that a choice between them is none.
#[derive(PartialEq, Eq, Hash)]
enum Computation<'a> {
    Constant(i64),
    Special(SpecialRegister),
    Instruction(Opcode, Option<&'a Modifiers>, &'a Arguments, Vec<Fact>, usize),
}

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
    /// The cells that have been used so far, and those of callers that have been written.
    pub(super) cells: FxHashMap<CellId, ssa::Variable>,
    pub(super) written_cells: BTreeSet<CellId>,
    /// What memory holds before it is written.
    pub(super) unwritten: Fact,
    /// For the load of a loop that copies, what it gives for each index.
    pub(super) copied: FxHashMap<OpId, Vec<Fact>>,
    pub(super) halves: Halves,
    computed: FxHashMap<Computation<'a>, Fact>,
    /// The latest barrier that dominates the end of each block, as far as that has been added.
    last_barriers: FxHashMap<BlockId, Fact>,
}

pub(super) fn add_instance<'a>(
    graph: &mut Divergence,
    program: &Program<'_, 'a>,
    facts: &mut Facts<'a>,
    id: InstanceId,
) -> Ports {
    let (instance, endings) = (&program.pointers.instances[id], &program.endings[id]);
    let (unwritten, earlier_estimates) = (graph.fact(), graph.estimates().len());
    let mut builder = Builder {
        body: graph.body_with_ending_edges(
            instance.function().body(),
            |block| endings.blocks.contains(&block),
            |block, position| endings.edges.contains(&(block, position)),
        ),
        program,
        entry: facts.instances[id].entry.clone(),
        facts,
        id,
        instance,
        ports: Ports::default(),
        block: instance.numbers.blocks[0].id(),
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
        facts.marks.insert(estimate, Cause::new(*instance.function(), CauseKind::Limit));
    }
    let own = &mut facts.instances[id];
    for block in &instance.numbers.blocks {
        let values = block.arguments().chain(block.ops().flat_map(Op::results)).map(Value::id);
        own.values.extend(values.filter_map(|value| Some((value, graph.value(value)?))));
        let block = block.id();
        if let (Some(branch), Some(skipped), Some(missed)) =
            (graph.branch(block), graph.skipped(block), graph.missed(block))
        {
            own.blocks.insert(block, BlockFacts { branch, skipped, missed, join: graph.join(block) });
        }
    }
    ports
}

/// Whether the first result of an exchange in a warp is what all its threads put in, if they all put in the same.
fn keeps_agreement(op: Instruction<'_>) -> bool {
    match op.opcode().name() {
        "shfl" => true,
        "vote" => !op.modifiers().has("ballot"),
        "redux" => ["min", "max", "and", "or"].into_iter().any(|operation| op.modifiers().has(operation)),
        _ => false,
    }
}

impl<'a> Builder<'_, '_, 'a> {
    pub(super) fn fact(&mut self, value: Value<'a>) -> Fact {
        self.body.value(value.id()).unwrap_or_else(|| self.body.fact())
    }

    /// A new fact on which the threads of a block may disagree.
    pub(super) fn source(&mut self, cause: Cause) -> Fact {
        self.source_in(Scope::Block, cause)
    }

    pub(super) fn source_in(&mut self, scope: Scope, cause: Cause) -> Fact {
        let fact = self.body.fact();
        let summarised =
            if matches!(self.instance.kind, InstanceKind::OneCall(_)) { self.instance.root } else { self.id };
        self.facts.instances[summarised].sources.push(Source { fact, cause, scope });
        fact
    }

    pub(super) fn input(&mut self, port: Port) -> Fact {
        let whole_argument = match port {
            Port::Passed { position, .. } => self.entry.arguments.get(position).copied(),
            Port::Cell(_) => None,
        };
        *self.ports.inputs.entry(port).or_insert_with(|| self.body.any(whole_argument))
    }

    /// A new fact with these causes, which explanations mention.
    pub(super) fn mark(&mut self, op: Op<'a>, kind: CauseKind, causes: impl IntoIterator<Item = Fact>) -> Fact {
        let fact = self.body.any(causes);
        self.facts.marks.insert(fact, Cause::new(op, kind));
        fact
    }

    pub(super) fn guard(&mut self, guard: Option<Guard<'a>>) -> Option<Fact> {
        guard.map(|guard| self.fact(guard.predicate()))
    }

    /// That some threads skip `op` and run on; and that some do not run it, for any reason.
    pub(super) fn absence(&mut self, op: Op<'a>, guard: Option<Guard<'a>>) -> [Vec<Fact>; 2] {
        let guard = self.guard(guard).map(|guard| self.mark(op, CauseKind::Guard, [guard]));
        self.facts.instances[self.id].guards.extend(guard.map(|guard| (op.id(), guard)));
        let runs_on = !self.program.endings[self.id].guards.contains(&op.id());
        let skipped = self.body.skipped(self.block).into_iter().chain(guard.filter(|_| runs_on));
        [skipped.collect(), self.body.missed(self.block).into_iter().chain(guard).collect()]
    }

    /// Gives the results of `op` their facts, or else what they `kept`, as the guard decides.
    pub(super) fn define(&mut self, op: Op<'a>, facts: Vec<Fact>, guard: Option<Fact>, kept: &[Value<'a>]) {
        for (position, (result, mut fact)) in op.results().zip(facts).enumerate() {
            let old = kept.get(position).map(|&old| self.fact(old));
            if old != Some(fact) && (guard.is_some() || old.is_some()) {
                fact = self.body.any([guard, old, Some(fact)].into_iter().flatten());
            }
            self.body.define(result.id(), fact);
        }
    }

    fn add_block(&mut self, block: Block<'a>) {
        self.block = block.id();
        let above = self.instance.numbers.dominators.parent(block.id());
        let before = above.and_then(|above| self.last_barriers.get(&above).copied());
        self.last_barriers.extend(before.map(|barrier| (block.id(), barrier)));
        for (position, argument) in block.arguments().enumerate() {
            if block.is_entry() && Scalar::of(argument.ty()).is_some() {
                let (fact, input) = (self.fact(argument), self.input(Port::passed(position, &ALL_BYTES)));
                self.body.depend(fact, input);
            }
        }
        for op in block.ops() {
            if let Some(instruction) = op.cast::<Instruction>() {
                self.add_instruction(instruction);
            } else if let Some(call) = op.cast::<Call>() {
                self.add_call(call);
            } else if op.is::<ConditionalBranchOp>() {
                self.facts.marks.extend(self.body.branch(block.id()).map(|it| (it, Cause::new(op, CauseKind::Branch))));
            } else if op.successors().len() > 0 && !op.is::<Bra>() {
                // A branch of another dialect may choose its way, and what it passes, by anything.
                let unknown = self.source(Cause::new(op, CauseKind::Source));
                let passed = op.successors().flat_map(Block::arguments).filter_map(|it| self.body.value(it.id()));
                let effects: Vec<_> = passed.chain(self.body.branch(block.id())).collect();
                effects.into_iter().for_each(|effect| self.body.depend(effect, unknown));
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

    /// The fact of the one result of `op`, if its bounds leave just one number for it.
    fn constant(&mut self, op: Op<'a>) -> Option<Fact> {
        let number = self.instance.numbers.constant(op.results().next()?)?;
        Some(self.computed(Computation::Constant(number), &[]))
    }

    fn special(&mut self, special: Special<'a>) -> Fact {
        if let Some(constant) = self.constant(*special) {
            return constant;
        }
        let (register, cause) = (special.register(), Cause::new(*special, CauseKind::Source));
        if register.uniformity() == UniformityRule::Never {
            return self.source(cause);
        }
        let fact = self.computed(Computation::Special(register), &[]);
        if register.name().starts_with("cluster_cta") {
            let place_in_cluster = self.source_in(Scope::Cluster, cause);
            self.body.depend(fact, place_in_cluster);
        }
        fact
    }

    fn computed(&mut self, computation: Computation<'a>, causes: &[Fact]) -> Fact {
        *self.computed.entry(computation).or_insert_with(|| self.body.any(causes.iter().copied()))
    }

    fn add_instruction(&mut self, op: Instruction<'a>) {
        let inputs: Vec<Fact> = op.sources().chain(op.carry_in()).map(|value| self.fact(value)).collect();
        if is_block_wide(op) {
            self.add_barrier(op);
        }
        let (guard, access) = (self.guard(op.guard()), Access::of(op));
        let facts =
            match access.as_ref().and_then(|access| Some((access, self.program.pointers.target(self.id, access)?))) {
                Some((access, target)) if access.is_store => return self.add_private_store(op, access, &target),
                Some((access, target)) => self.add_private_load(op, access, &target, &inputs),
                None => (0..op.results().len()).map(|position| self.result(op, position, &inputs)).collect(),
            };
        self.define(*op, facts, guard, &op.kept().collect::<Vec<_>>());
    }

    fn add_barrier(&mut self, op: Instruction<'a>) {
        let [mut causes, _] = self.absence(*op, op.guard());
        if let Some(Term::Value(number)) = number_of(op) {
            let number = self.fact(number);
            causes.push(self.mark(*op, CauseKind::BarrierNumber, [number]));
        }
        let fact = self.body.any(causes.into_iter().chain([self.entry.skipped]));
        self.facts.instances[self.id].barriers.push((op, fact));
        self.last_barriers.insert(self.block, fact);
    }

    /// Whether `op` loads from private memory that is not followed, or makes a generic address of any.
    fn reaches_private_memory(&self, op: Instruction<'a>) -> bool {
        let is_local = |name: &isogloss_ir::Text| {
            let global = self.program.callees.resolve(*op, &SymbolRef::new(name)).and_then(Op::cast::<Global>);
            global.is_some_and(|global| global.declaration().space() == StateSpace::Local)
        };
        let mut names_local = false;
        for argument in op.arguments().iter().filter(|_| op.uniformity() == UniformityRule::Memory) {
            argument.walk(&mut |part| names_local |= matches!(part, Argument::Symbol(name) if is_local(name)));
        }
        let space = op.modifiers().space();
        let is_followed = op.sources().any(|source| self.instance.is_private(source));
        let reads_memory = op.facts().impact != Impact::Pure;
        let is_unknown_local =
            space == Some(StateSpace::Local) && (reads_memory || !is_followed) && !op.modifiers().has("to");
        // Only plain loads are followed, and not those of a matrix, say.
        let is_other_load = reads_memory && is_followed && may_be_private(space) && Access::of(op).is_none();
        names_local || is_unknown_local || is_other_load || self.may_load_leaked_address(op)
    }

    /// Whether `op` may load the address of private memory from memory that is not private.
    fn may_load_leaked_address(&self, op: Instruction<'a>) -> bool {
        let is_address = |access: Access<'a>| {
            let address_bits = target_of(*op).and_then(|target| target.address_size()).unwrap_or(32);
            access.element_size * 8 == i64::from(address_bits)
                && !matches!(access.space, Some(StateSpace::Param | StateSpace::Const))
        };
        self.program.pointers.instances[self.instance.root].leaks && Access::of(op).is_some_and(is_address)
    }

    /// The result at `position` of an instruction, leaving aside the private memory that is followed.
    pub(super) fn result(&mut self, op: Instruction<'a>, position: usize, inputs: &[Fact]) -> Fact {
        if let Some(constant) = self.constant(*op) {
            return constant;
        }
        let zero = self.computed(Computation::Constant(0), &[]);
        if let Some(fact) = self.halves.result(&mut self.body, op, position, inputs, zero) {
            return fact;
        }
        let is_move = op.opcode().name() == "mov";
        let follows_operands = match op.uniformity() {
            UniformityRule::Always => return self.changing(&[]),
            UniformityRule::Never => keeps_agreement(op) && position == 0,
            _ => true,
        };
        match op.arguments().as_slice() {
            [Argument::Write, Argument::Read] if is_move => inputs[0],
            [_, Argument::Read, Argument::Read, _] if op.opcode().name() == "selp" && inputs[0] == inputs[1] => {
                inputs[0]
            }
            [Argument::Vector(to), Argument::Vector(from)]
                if is_move
                    && to.len() == inputs.len()
                    && op.results().len() == inputs.len()
                    && from.iter().all(|it| *it == Argument::Read) =>
            {
                inputs[position]
            }
            _ if !follows_operands => self.source(Cause::new(*op, CauseKind::Source)),
            _ if op.opcode().name() != "isspacep" && self.reaches_private_memory(op) => {
                self.source(Cause::new(*op, CauseKind::PrivateMemory))
            }
            _ if op.opcode().name() == "shfl" => {
                self.body.any(inputs.first().copied().filter(|_| shuffles_register(op)))
            }
            _ if op.facts().impact == Impact::Writes => self.changing(inputs),
            _ => self.computed_by(op, position, inputs),
        }
    }

    /// The result at `position` of an instruction that gives the same for the same `inputs`.
    fn computed_by(&mut self, op: Instruction<'a>, position: usize, inputs: &[Fact]) -> Fact {
        let modifiers = (op.opcode().name() != "mov").then(|| op.modifiers());
        // After a barrier, the same address may hold something else.
        let can_change = op.facts().impact == Impact::Reads
            && !matches!(op.modifiers().space(), Some(StateSpace::Const | StateSpace::Param));
        let key = inputs.iter().chain(self.last_barriers.get(&self.block).filter(|_| can_change)).copied().collect();
        self.computed(Computation::Instruction(op.opcode(), modifiers, op.arguments(), key, position), inputs)
    }

    /// A value that can be another each time, so that threads which go round a loop more often get another.
    fn changing(&mut self, inputs: &[Fact]) -> Fact {
        let when = self.body.uneven_rounds(self.block);
        self.body.any(inputs.iter().copied().chain(when))
    }
}

/// Whether what a `shfl` exchanges is a register, which is then its first source.
fn shuffles_register(op: Instruction<'_>) -> bool {
    op.arguments().iter().nth(1) == Some(&Argument::Read)
}
