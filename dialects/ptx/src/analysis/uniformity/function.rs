//! The facts of one function: what each of its ops depends on.

use isogloss_ir::interfaces::ConditionalBranchOp;
use isogloss_ir::{Block, BlockId, DominatorTree, Op, SymbolRef, Value};
use isogloss_passes::analysis::{Divergence, DivergenceBody, Fact};
use rustc_hash::FxHashMap;

use super::build::Program;
use super::endings::Endings;
use super::interface::{Interface, Port};
use super::memory::Memory;
use super::{Cause, CauseKind};
use crate::analysis::access::Access;
use crate::analysis::barriers::is_block_wide;
use crate::analysis::pointers::{ALL_BYTES, Pointers, Variable};
use crate::attributes::{Argument, Arguments, Directive, Modifiers, StateSpace};
use crate::isa::{Barrier, Impact, Opcode, SpecialRegister, UniformityRule};
use crate::ops::{Bra, Call, Func, Global, Guard, Instruction, Ret, Special, Undef};
use crate::types::Scalar;

/// What makes two results equal in each thread. They then share a fact, so that a choice between them is none.
#[derive(PartialEq, Eq, Hash)]
enum Computation<'a> {
    Special(SpecialRegister),
    Instruction(Opcode, Option<&'a Modifiers>, &'a Arguments, Vec<Fact>, usize),
}

pub(super) struct Builder<'g, 'p, 'a> {
    pub(super) body: DivergenceBody<'g, 'a>,
    pub(super) program: &'p mut Program<'a>,
    pub(super) function: Func<'a>,
    pub(super) interface: Interface,
    pub(super) pointers: &'p Pointers,
    pub(super) memory: Memory,
    pub(super) block: BlockId,
    endings: &'p Endings,
    computed: FxHashMap<Computation<'a>, Fact>,
    dominators: DominatorTree,
    /// The latest barrier that dominates the end of each block, as far as that has been added.
    last_barriers: FxHashMap<BlockId, Fact>,
}

pub(super) fn add_function<'a>(graph: &mut Divergence, program: &mut Program<'a>, function: Func<'a>) {
    let Some(entry) = function.body().entry() else { return };
    let pointers = &Pointers::new(function, |call, position| {
        program.summary_of(call).is_some_and(|callee| callee.in_sight.contains(&position))
    });
    let endings = &Endings::new(function, program, pointers);
    let mut body = graph.body(function.body(), |block| endings.blocks.contains(&block));

    // A recursive call needs only the facts that the two have in common.
    let mut interface = program.interfaces[&function.id()].twin();
    let loans = function.body().ops().filter_map(Op::cast::<Call>).flat_map(|call| {
        let lent = program.summary_of(call).zip(pointers.loans.get(&call.id())).into_iter();
        lent.flat_map(|(callee, loans)| {
            loans.iter().flat_map(|&(position, place)| callee.bytes_behind(position).map(move |bytes| (place, bytes)))
        })
    });
    let memory = Memory::new(function, pointers, loans, &mut body, &mut interface);
    let ((computed, last_barriers), dominators) = (Default::default(), DominatorTree::new(function.body()));
    let mut builder = Builder {
        body,
        program,
        function,
        interface,
        pointers,
        memory,
        block: entry.id(),
        endings,
        computed,
        dominators,
        last_barriers,
    };
    builder.body.blocks().for_each(|block| builder.add_block(block));
    builder.add_outputs(entry);

    let Builder { body, mut interface, .. } = builder;
    body.finish();
    for object in pointers.objects.iter().filter(|object| !object.escapes) {
        if let Variable::Lent(position) = pointers.variables[object.variable] {
            interface.in_sight.insert(position);
        }
    }
    (interface.may_wait, interface.is_idle) = (endings.may_wait, endings.is_idle);
    interface.always_aborts = endings.always_aborts;
    program.interfaces.insert(function.id(), interface);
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

    pub(super) fn source(&mut self, cause: Cause) -> Fact {
        let fact = self.body.fact();
        self.program.sources.push((fact, cause));
        fact
    }

    /// A new fact with these causes, which explanations mention.
    pub(super) fn mark(&mut self, op: Op<'a>, kind: CauseKind, causes: impl IntoIterator<Item = Fact>) -> Fact {
        let fact = self.body.any(causes);
        self.program.marks.insert(fact, Cause::new(op, kind));
        fact
    }

    pub(super) fn guard(&mut self, guard: Option<Guard<'a>>) -> Option<Fact> {
        guard.map(|guard| self.fact(guard.predicate()))
    }

    /// That some threads skip `op` and run on; and that some do not run it, for any reason.
    pub(super) fn absence(&mut self, op: Op<'a>, guard: Option<Guard<'a>>) -> [Vec<Fact>; 2] {
        let guard = self.guard(guard).map(|guard| self.mark(op, CauseKind::Guard, [guard]));
        let runs_on = !self.endings.last_deeds.contains(&op.id());
        let skipped = self.body.skipped(self.block).into_iter().chain(guard.filter(|_| runs_on));
        [skipped.collect(), self.body.missed(self.block).into_iter().chain(guard).collect()]
    }

    /// An address of private memory that is not followed counts as divergent, and so does all that is loaded through it.
    fn escape(&mut self, value: Value<'a>, op: Op<'a>) -> Option<Fact> {
        let is_own = self.pointers.place_of(value).is_some_and(|place| self.pointers.is_own(place.variable));
        (is_own && self.pointers.escaping.contains(&value.id()))
            .then(|| self.source(Cause::new(op, CauseKind::PrivateMemory)))
    }

    /// Gives the results of `op` their facts, or else what they `kept`, as the guard decides.
    pub(super) fn define(&mut self, op: Op<'a>, facts: Vec<Fact>, guard: Option<Fact>, kept: &[Value<'a>]) {
        for (position, (result, fact)) in op.results().zip(facts).enumerate() {
            let old = kept.get(position).map(|&old| self.fact(old));
            let choice = if old == Some(fact) { [None, None] } else { [guard, old] };
            let others: Vec<_> = choice.into_iter().chain([self.escape(result, op)]).flatten().collect();
            let fact = if others.is_empty() { fact } else { self.body.any(others.into_iter().chain([fact])) };
            self.body.define(result.id(), fact);
        }
    }

    fn add_block(&mut self, block: Block<'a>) {
        self.block = block.id();
        let before = self.dominators.parent(block.id()).and_then(|above| self.last_barriers.get(&above).copied());
        self.last_barriers.extend(before.map(|barrier| (block.id(), barrier)));
        for (position, argument) in block.arguments().enumerate() {
            let is_input = block.is_entry() && Scalar::of(argument.ty()).is_some();
            let input = is_input.then(|| self.interface.input(&mut self.body, Port::direct(position, ALL_BYTES)));
            let (fact, escape) = (self.fact(argument), block.first_op().and_then(|op| self.escape(argument, op)));
            input.into_iter().chain(escape).for_each(|cause| self.body.depend(fact, cause));
        }
        for op in block.ops() {
            if let Some(instruction) = op.cast::<Instruction>() {
                self.add_instruction(instruction);
            } else if let Some(call) = op.cast::<Call>() {
                self.add_call(call);
            } else if op.is::<ConditionalBranchOp>() {
                self.program
                    .marks
                    .extend(self.body.branch(block.id()).map(|it| (it, Cause::new(op, CauseKind::Branch))));
            } else if op.successors().len() > 0 && !op.is::<Bra>() {
                // A branch of another dialect may choose its way, and what it passes, by anything.
                let unknown = self.source(Cause::new(op, CauseKind::Source));
                let passed = op.successors().flat_map(Block::arguments).filter_map(|it| self.body.value(it.id()));
                let effects: Vec<_> = passed.chain(self.body.branch(block.id())).collect();
                effects.into_iter().for_each(|effect| self.body.depend(effect, unknown));
            } else if !op.results().is_empty() {
                let fact = match op.cast::<Special>().map(Special::register) {
                    Some(register) if self.is_common(register) => self.computed(Computation::Special(register), &[]),
                    None if op.is::<Undef>() || op.is::<crate::ops::Variable>() => self.body.fact(),
                    _ => self.source(Cause::new(op, CauseKind::Source)),
                };
                self.define(op, vec![fact; op.results().len()], None, &[]);
            }
        }
    }

    /// Whether all threads read the same from `register`. `.reqntid` can leave a dimension with just one thread.
    fn is_common(&self, register: SpecialRegister) -> bool {
        let axis = ["tid.x", "tid.y", "tid.z"].into_iter().position(|name| name == register.name());
        let sizes = self.function.directives().and_then(|directives| directives.get(Directive::RequiredThreads));
        register.uniformity() != UniformityRule::Never
            || axis.zip(sizes).is_some_and(|(axis, mut sizes)| sizes.nth(axis).unwrap_or(1) == 1)
    }

    fn computed(&mut self, computation: Computation<'a>, causes: &[Fact]) -> Fact {
        *self.computed.entry(computation).or_insert_with(|| self.body.any(causes.iter().copied()))
    }

    fn add_instruction(&mut self, op: Instruction<'a>) {
        let inputs: Vec<Fact> = op.sources().chain(op.carry_in()).map(|value| self.fact(value)).collect();
        if is_block_wide(op) {
            self.add_barrier(op, &inputs);
        }
        let (guard, access) = (self.guard(op.guard()), Access::of(op));
        let facts = match access.as_ref().and_then(|access| Some((access, self.pointers.place(access)?))) {
            Some((access, place)) => self.add_private_access(op, access, place, &inputs),
            None => (0..op.results().len()).map(|position| self.result(op, position, &inputs)).collect(),
        };
        self.define(*op, facts, guard, &op.kept().collect::<Vec<_>>());
    }

    fn add_barrier(&mut self, op: Instruction<'a>, inputs: &[Fact]) {
        let [mut causes, _] = self.absence(*op, op.guard());
        let number = op.arguments().iter().nth(usize::from(op.barrier() == Some(Barrier::Reduce)));
        if number == Some(&Argument::Read) {
            causes.push(self.mark(*op, CauseKind::BarrierNumber, inputs.first().copied()));
        }
        let fact = self.body.any(causes.into_iter().chain([self.interface.skipped]));
        self.program.barriers.insert(op.id(), fact);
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
        let is_followed = op.sources().any(|source| self.pointers.place_of(source).is_some());
        names_local || op.modifiers().space() == Some(StateSpace::Local) && !is_followed && !op.modifiers().has("to")
    }

    fn result(&mut self, op: Instruction<'a>, position: usize, inputs: &[Fact]) -> Fact {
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
    pub(super) fn computed_by(&mut self, op: Instruction<'a>, position: usize, inputs: &[Fact]) -> Fact {
        let modifiers = (op.opcode().name() != "mov").then(|| op.modifiers());
        // After a barrier, the same address may hold something else.
        let can_change = op.facts().impact == Impact::Reads
            && !matches!(op.modifiers().space(), Some(StateSpace::Const | StateSpace::Param));
        let key = inputs.iter().chain(self.last_barriers.get(&self.block).filter(|_| can_change)).copied().collect();
        self.computed(Computation::Instruction(op.opcode(), modifiers, op.arguments(), key, position), inputs)
    }

    /// A value that can be another each time, so that threads which go round a loop more often get another.
    pub(super) fn changing(&mut self, inputs: &[Fact]) -> Fact {
        let when = self.body.skipped(self.block).filter(|_| self.body.repeats(self.block));
        self.body.any(inputs.iter().copied().chain(when))
    }

    fn add_outputs(&mut self, entry: Block<'a>) {
        let returns: Vec<(BlockId, Ret<'a>)> =
            self.body.blocks().filter_map(|block| Some((block.id(), block.last_op()?.cast()?))).collect();
        let signature = self.function.signature();
        for index in 0..signature.result_types().len() {
            let ways: Vec<_> = returns.iter().map(|&(block, ret)| (block, self.fact(ret.operand(index)))).collect();
            let port = Port::direct(entry.arguments().len() + index, ALL_BYTES);
            let (output, returned) = (self.interface.output(&mut self.body, port), self.body.returned(ways));
            self.body.depend(output, returned);
        }
        for (position, handle) in entry.arguments().enumerate().skip(signature.parameters().len()) {
            let Some(place) = self.pointers.place_of(handle) else { continue };
            let cells = self.memory.cells(place.variable, &ALL_BYTES);
            for (bytes, variable, escapes) in
                cells.iter().map(|it| (it.bytes.clone(), it.variable, it.escapes)).collect::<Vec<_>>()
            {
                let ways: Vec<_> = returns.iter().map(|&(block, _)| (block, self.body.read(variable, block))).collect();
                let returned = match escapes {
                    true => self.source(Cause::new(*self.function, CauseKind::PrivateMemory)),
                    false => self.body.returned(ways),
                };
                let output = self.interface.output(&mut self.body, Port::direct(position, bytes));
                self.body.depend(output, returned);
            }
        }
    }
}

/// Whether what a `shfl` exchanges is a register, which is then its first source.
fn shuffles_register(op: Instruction<'_>) -> bool {
    op.arguments().iter().nth(1) == Some(&Argument::Read)
}
