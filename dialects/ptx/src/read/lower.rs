//! Makes the blocks and ops of a body, and puts its registers into SSA form.

use isogloss_ir::attributes::Array;
use isogloss_ir::{
    Attribute, BlockId, BlockPoint, Builder, Diagnostic, InsertPoint, Location, OpId, Parsed, Scanner, SymbolRef, Text,
    ValueId,
};
use isogloss_passes::ssa::{self, SsaBuilder, SsaError};

use super::Reader;
use super::module::Unit;
use super::statement::{self, Action, Body, Callee, Leave, Source, Statement};
use crate::attributes::{REGISTER_NAMES, StateSpace, TargetOption};
use crate::ops::{Bra, Brx, Call, CondBra, Draft, Exit, IntermediateLoc, Label, Pragma, Ret, Special, Undef, Variable};
use crate::types::{self, Scalar};

/// How many values the branches of a function may pass, besides [`JOINS_PER_STATEMENT`] for each statement.
const JOIN_LIMIT: usize = 1_000_000;
const JOINS_PER_STATEMENT: usize = 64;

struct Lowering<'s, 'b> {
    builder: Builder<'b>,
    body: Body<'s>,
    ssa: SsaBuilder,
    registers: Vec<ssa::Variable>,
    carry: ssa::Variable,
    handles: Vec<Option<ValueId>>,
    /// The last variable at the start of the entry block.
    hoisted: Option<OpId>,
    /// The block of each label that is a target.
    targets: Vec<Option<BlockId>>,
    entry: BlockId,
    /// The block that is being filled; `None` after one that does not fall through.
    current: Option<BlockId>,
    /// Each op that writes registers, with those.
    writes: Vec<(OpId, Vec<usize>)>,
    keeps_names: bool,
    keeps_labels: bool,
}

pub(super) fn lower(r: &Reader<'_>, unit: &mut Unit<'_>, function: OpId, mut body: Body<'_>) -> Parsed<()> {
    let (statements, end) = (std::mem::take(&mut body.statements), r.location_at(body.end));
    let limit = JOIN_LIMIT + JOINS_PER_STATEMENT * statements.len();
    let region = unit.ir.op(function).region(0).id();
    let (entry, mut ssa) =
        (unit.ir.create_block(BlockPoint::End(region), []), SsaBuilder::new(region).with_limit(limit));
    let register_type = |register: &statement::Register<'_>| register.scalar.register_type().expect("it was checked");
    let registers: Vec<_> = body.registers.iter().map(|register| ssa.declare(register_type(register))).collect();
    let (carry, mut handles) = (ssa.declare(types::carry()), vec![None; body.variables.len()]);
    for &(offset, source) in &body.arguments {
        match source {
            Source::Register(at) => {
                let value = unit.ir.add_argument(entry, register_type(&body.registers[at]), r.location_at(offset));
                ssa.write(unit.ir, registers[at], entry, value);
            }
            Source::Variable(at) => {
                handles[at] = Some(unit.ir.add_argument(entry, types::variable(), r.location_at(offset)))
            }
            Source::Special(_) => {}
        }
    }
    // Targets with nothing between them share a block.
    let (mut targets, mut shared) = (vec![None; body.labels.len()], None);
    for statement in &statements {
        match statement.action {
            Action::Label(label) if body.labels[label].is_target => {
                targets[label] = Some(*shared.get_or_insert_with(|| unit.ir.create_block(BlockPoint::End(region), [])));
            }
            Action::Label(_) => {}
            _ => shared = None,
        }
    }
    let (keeps_names, keeps_labels, current) = (unit.target.has(TargetOption::Debug), unit.has_sections, Some(entry));
    let builder = unit.ir.builder(InsertPoint::End(entry));
    let mut lowering = Lowering {
        builder,
        body,
        ssa,
        registers,
        carry,
        handles,
        hoisted: None,
        targets,
        entry,
        current,
        writes: Vec::new(),
        keeps_names,
        keeps_labels,
    };
    statements.into_iter().for_each(|statement| lowering.statement(r.location_at(statement.offset), statement));
    lowering.finish(end).map_err(|why| {
        assert_eq!(why, SsaError::Limit, "each branch can pass values, and none goes to the entry");
        let message =
            format_args!("the registers that this function merges at its labels go past the limit of {limit} values");
        Diagnostic::error(unit.ir.op(function).location().clone(), message)
    })
}

impl Lowering<'_, '_> {
    /// The block that is being filled. After a jump, that is a new one, of dead code.
    fn block(&mut self) -> BlockId {
        self.current.unwrap_or_else(|| {
            let block = self.block_after(self.builder.current_block());
            self.enter(block)
        })
    }

    fn block_after(&mut self, block: BlockId) -> BlockId {
        self.builder.create_block(BlockPoint::After(block), [])
    }

    fn enter(&mut self, block: BlockId) -> BlockId {
        self.builder.move_to(InsertPoint::End(block));
        *self.current.insert(block)
    }

    fn read_variable(&mut self, variable: ssa::Variable) -> ValueId {
        let block = self.block();
        self.ssa.read(&mut self.builder, variable, block)
    }

    /// The value of `source`. A special register is read as the one of its types that is as wide as `wanted`.
    fn read(&mut self, source: Source, wanted: Option<Scalar>) -> ValueId {
        match source {
            Source::Register(register) => self.read_variable(self.registers[register]),
            Source::Special(special) => {
                let scalar = special
                    .scalars()
                    .find(|it| wanted.map(Scalar::width) == Some(it.width()))
                    .unwrap_or(special.scalar());
                Special::build(&mut self.builder, special, scalar.register_type().expect("it is a register"))
            }
            Source::Variable(variable) => {
                let handle = self.handles[variable].expect("a name is declared before it is used");
                let declared_in = self.builder.value(handle).block().map(|block| block.id());
                if declared_in != Some(self.entry) && declared_in != self.current {
                    self.hoist(handle);
                }
                handle
            }
        }
    }

    /// Moves a variable to the entry block, from where all can see it.
    fn hoist(&mut self, handle: ValueId) {
        let op = self.builder.value(handle).defining_op().expect("it is no parameter").id();
        let point = self.hoisted.replace(op).map_or(InsertPoint::Start(self.entry), InsertPoint::After);
        self.builder.move_op(op, point).expect("it stays in its function");
    }

    fn guard(&mut self, guard: Option<(Source, bool)>) -> Option<(ValueId, bool)> {
        guard.map(|(predicate, wanted)| (self.read(predicate, None), wanted))
    }

    fn write(&mut self, op: OpId, registers: &[usize]) {
        let block = self.block();
        let variables = registers.iter().map(|&register| self.registers[register]).chain([self.carry]);
        for (variable, result) in variables.zip(self.builder.op(op).results().ids()) {
            self.ssa.write(&self.builder, variable, block, result);
        }
        self.writes.extend((!registers.is_empty()).then(|| (op, registers.to_vec())));
    }

    fn statement(&mut self, location: Location, Statement { guard, action, .. }: Statement) {
        self.builder.at(location);
        if let Action::Label(label) = action
            && let Some(target) = self.targets[label].filter(|&target| self.current != Some(target))
        {
            if self.current.is_some() {
                Bra::builder(target, &[]).implicit(true).build(&mut self.builder);
            }
            self.enter(target);
        }
        let block = self.block();
        match action {
            Action::Label(label) if self.targets[label].is_some() && !self.keeps_labels => {}
            Action::Label(label) => _ = Label::build(&mut self.builder, self.body.labels[label].name),
            Action::Place(place) => place.build(&mut self.builder),
            Action::IntermediatePlace([file, line, column]) => {
                IntermediateLoc::build(&mut self.builder, file, line, column);
            }
            Action::Pragma(strings) => _ = Pragma::build(&mut self.builder, strings),
            Action::Declare(at) => {
                let variable = &mut self.body.variables[at];
                let (declaration, initializer) = (variable.declaration.clone(), variable.initializer.take());
                let is_for_call = declaration.space() == StateSpace::Param;
                let handle = Variable::builder(declaration).initializer(initializer).build(&mut self.builder).result();
                self.handles[at] = Some(handle);
                if !is_for_call && block != self.entry {
                    self.hoist(handle);
                } else if !is_for_call {
                    self.hoisted = self.builder.value(handle).defining_op().map(|op| op.id());
                }
            }
            Action::Instruction(instruction) => self.instruction(instruction, guard),
            Action::Call(call) => self.call(*call, guard),
            Action::Branch { mention, uni } => match (self.target(mention), self.guard(guard)) {
                (target, None) => {
                    Bra::builder(target, &[]).uni(uni).build(&mut self.builder);
                    self.current = None;
                }
                (target, Some((predicate, wanted))) => {
                    let next = self.block_after(block);
                    CondBra::builder(predicate, target, &[], next, &[])
                        .negated(!wanted)
                        .uni(uni)
                        .build(&mut self.builder);
                    self.enter(next);
                }
            },
            Action::Leave(leave) => {
                let next = self.guard(guard).map(|(predicate, wanted)| {
                    let (next, taken) = (self.block_after(block), self.block_after(block));
                    CondBra::builder(predicate, taken, &[], next, &[])
                        .negated(!wanted)
                        .inline(true)
                        .build(&mut self.builder);
                    self.enter(taken);
                    next
                });
                self.leave(leave);
                self.current = next.map(|next| self.enter(next));
            }
        }
    }

    fn target(&self, mention: usize) -> BlockId {
        self.targets[self.body.mentions[mention]].expect("a label that is mentioned has a block")
    }

    fn leave(&mut self, leave: Leave) {
        match leave {
            Leave::Return { uni } => self.ret(uni, false),
            Leave::Exit => _ = Exit::build(&mut self.builder),
            Leave::Indexed { index, mentions, uni } => {
                let (index, targets) = (self.read(index, None), mentions.map(|it| self.target(it)).collect::<Vec<_>>());
                Brx::builder(index, &targets, &vec![Vec::new(); targets.len()]).uni(uni).build(&mut self.builder);
            }
        }
    }

    fn ret(&mut self, uni: bool, is_implicit: bool) {
        let values: Vec<_> =
            self.body.returned.clone().into_iter().map(|it| self.read(Source::Register(it), None)).collect();
        Ret::builder(&values).uni(uni).implicit(is_implicit).build(&mut self.builder);
    }

    fn old_values(&mut self, registers: &[usize]) -> Vec<ValueId> {
        registers.iter().map(|&register| self.read(Source::Register(register), None)).collect()
    }

    fn instruction(&mut self, instruction: statement::Instruction, guard: Option<(Source, bool)>) {
        let statement::Instruction { opcode, modifiers, arguments, sources, destinations, reads_carry, updates } =
            instruction;
        let (guard, wanted, writes_carry) = (self.guard(guard), modifiers.types().last(), modifiers.has("cc"));
        let sources: Vec<_> = sources.into_iter().map(|source| self.read(source, wanted)).collect();
        let results = destinations.iter().map(|&register| self.body.registers[register].scalar);
        let mut draft = Draft::new(opcode, modifiers).arguments(arguments, sources, results);
        if reads_carry {
            draft = draft.carry(self.read_variable(self.carry));
        }
        if let Some((predicate, wanted)) = guard {
            draft = draft.guard(predicate, wanted);
        }
        if updates || guard.is_some() {
            let carry = writes_carry.then(|| self.read_variable(self.carry));
            draft = draft.keep(self.old_values(&destinations).into_iter().chain(carry));
        }
        let op = draft.build(&mut self.builder);
        self.write(op, &destinations);
    }

    fn call(&mut self, call: statement::Call, guard: Option<(Source, bool)>) {
        let symbols = |names: Vec<Text>| names.into_iter().map(|name| Attribute::from(SymbolRef::new(name))).collect();
        let (callee, pointer, prototype, targets, table) = match call.callee {
            Callee::Named(name) => (Some(SymbolRef::new(name)), None, None, None, None),
            Callee::Prototype(pointer, signature) => (None, Some(pointer), Some(signature), None, None),
            Callee::Targets(pointer, names) => (None, Some(pointer), None, Some(symbols(names)), None),
            Callee::Table(pointer, name) => (None, Some(pointer), None, None, Some(SymbolRef::new(name))),
        };
        let (pointer, guard) = (pointer.map(|pointer| self.read(pointer, None)), self.guard(guard));
        let arguments: Vec<_> = call.arguments.iter().map(|&source| self.read(source, None)).collect();
        let (mut outputs, mut registers) = (Vec::new(), Vec::new());
        for source in call.returns {
            match source {
                Source::Register(register) => registers.push(register),
                _ => outputs.push(self.read(source, None)),
            }
        }
        let kept = if guard.is_some() { self.old_values(&registers) } else { Vec::new() };
        let returned: Vec<_> =
            registers.iter().filter_map(|&it| self.body.registers[it].scalar.register_type()).collect();
        let (predicate, negated) = (guard.map(|(predicate, _)| predicate), guard.is_some_and(|(_, wanted)| !wanted));
        let op = Call::builder(pointer, &arguments, &outputs, predicate, &kept, &returned)
            .callee(callee)
            .negated(negated)
            .uni(call.uni)
            .prototype(prototype)
            .targets(targets)
            .table(table)
            .build(&mut self.builder)
            .id();
        self.write(op, &registers);
    }

    fn finish(mut self, end: Location) -> Result<(), SsaError> {
        if self.current.is_some() {
            self.builder.at(end);
            self.ret(false, true);
        }
        let undefined = |builder: &mut Builder<'_>, _, ty| Undef::build(builder, ty);
        self.ssa.finish_with_undefined(&mut self.builder, undefined)?;

        let region = self.builder.block(self.entry).region().expect("it is in its function");
        let is_reused = super::reuse::reused(region, self.body.registers.len(), &self.writes);
        for (op, registers) in &self.writes {
            if self.keeps_names || registers.iter().any(|&register| is_reused[register]) {
                let names: Array = registers.iter().map(|&it| Attribute::from(self.body.registers[it].name)).collect();
                self.builder.set_attribute(*op, REGISTER_NAMES, Attribute::new(names));
            }
        }
        Ok(())
    }
}
