//! The second pass over a function's body: makes its blocks and ops, and puts its registers into SSA form.
//!
//! One walk goes over the statements. A label that a branch names starts a block, and so does the statement after a
//! branch. Each register, and the carry flag, is a variable of the core's [`SsaBuilder`], which is told of each read
//! and write and adds the block arguments at the end. A register that is read before it is written holds a `ptx.undef`.
//!
//! A guarded instruction writes its destinations only in some threads. Rather than branch around it, its op takes their
//! old values as extra operands, the *kept* values. Flags on the branches record which were fall-throughs or guards, so
//! that the writer can give the same text back.
//!
//! SSA form can need a value for each pair of register and edge, so their number is limited in proportion to the
//! statements.

use isogloss_ir::attributes::Array;
use isogloss_ir::{
    Attribute, BlockId, BlockPoint, Builder, Diagnostic, InsertPoint, Ir, Location, OpId, Parsed, RegionId, Scanner,
    SymbolRef, ValueId,
};
use isogloss_passes::ssa::{self, SsaBuilder, SsaError};

use super::Reader;
use super::module::ModuleState;
use super::reuse::{self, Write};
use super::statement::{
    self, Action, Body, Callee, EntryArgument, Guard, LabelUseId, RegisterId, Source, Statement, Terminator, VariableId,
};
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
    /// The SSA variable of each register.
    registers: Vec<ssa::Variable>,
    carry: ssa::Variable,
    /// The value of each variable whose declaration has been lowered.
    handles: Vec<Option<ValueId>>,
    /// The latest variable in the entry block. The next one that is hoisted goes after it.
    hoisted: Option<OpId>,
    /// The block of each label that is a target.
    targets: Vec<Option<BlockId>>,
    entry: BlockId,
    /// The block that is being filled; `None` after one that does not fall through.
    current: Option<BlockId>,
    writes: Vec<Write>,
    /// Whether all registers keep their names, which debug information may use.
    keeps_names: bool,
    /// Whether the targets of branches keep their labels, which debug sections may use.
    keeps_labels: bool,
}

/// A guard whose predicate has been read.
#[derive(Clone, Copy)]
struct GuardValue {
    predicate: ValueId,
    wanted: bool,
}

/// Fills the empty body of the op `function` from `body`.
pub(super) fn lower(r: &Reader<'_>, unit: &mut ModuleState<'_>, function: OpId, mut body: Body<'_>) -> Parsed<()> {
    let statements = std::mem::take(&mut body.statements);
    let end = r.location_at(body.end);
    let limit = JOIN_LIMIT + JOINS_PER_STATEMENT * statements.len();
    let region = unit.ir.op(function).region(0).id();
    let entry = unit.ir.create_block(BlockPoint::End(region), []);

    let mut ssa = SsaBuilder::new(region).with_limit(limit);
    let register_type = |register: &statement::Register<'_>| register.scalar.register_type().expect("it was checked");
    let registers: Vec<_> = body.registers.iter().map(|register| ssa.declare(register_type(register))).collect();
    let carry = ssa.declare(types::carry());
    let mut handles = vec![None; body.variables.len()];
    for &EntryArgument { offset, source } in &body.arguments {
        match source {
            Source::Register(register) => {
                let ty = register_type(&body.registers[register]);
                let value = unit.ir.add_argument(entry, ty, r.location_at(offset));
                ssa.write(unit.ir, registers[register], entry, value);
            }
            Source::Variable(variable) => {
                handles[variable] = Some(unit.ir.add_argument(entry, types::variable(), r.location_at(offset)));
            }
            Source::Special(_) => {}
        }
    }

    let targets = create_target_blocks(unit.ir, region, &body.labels, &statements);
    let mut lowering = Lowering {
        keeps_names: unit.target.has(TargetOption::Debug),
        keeps_labels: unit.has_sections,
        builder: unit.ir.builder(InsertPoint::End(entry)),
        body,
        ssa,
        registers,
        carry,
        handles,
        hoisted: None,
        targets,
        entry,
        current: Some(entry),
        writes: Vec::new(),
    };
    for statement in statements {
        lowering.statement(r.location_at(statement.offset), statement);
    }
    lowering.finish(end).map_err(|why| {
        assert_eq!(why, SsaError::Limit, "each branch can pass values, and none goes to the entry");
        let message =
            format_args!("the registers that this function merges at its labels go past the limit of {limit} values");
        Diagnostic::error(unit.ir.op(function).location().clone(), message)
    })
}

/// Makes a block for each label that is a target, in the order of the text, so that forward branches can name it.
/// Labels with no statement between them share a block.
fn create_target_blocks(
    ir: &mut Ir,
    region: RegionId,
    labels: &[statement::Label<'_>],
    statements: &[Statement],
) -> Vec<Option<BlockId>> {
    let mut targets = vec![None; labels.len()];
    let mut shared = None;
    for statement in statements {
        match statement.action {
            Action::Label(label) if labels[label].is_target => {
                let block = *shared.get_or_insert_with(|| ir.create_block(BlockPoint::End(region), []));
                targets[label] = Some(block);
            }
            Action::Label(_) => {}
            _ => shared = None,
        }
    }
    targets
}

impl Lowering<'_, '_> {
    /// The block that is being filled. After an unconditional jump, a new block is made for the unreachable code.
    fn block(&mut self) -> BlockId {
        self.current.unwrap_or_else(|| {
            let block = self.block_after(self.builder.current_block());
            self.enter(block)
        })
    }

    fn block_after(&mut self, block: BlockId) -> BlockId {
        self.builder.create_block(BlockPoint::After(block), [])
    }

    /// Makes `block` the one that is being filled.
    fn enter(&mut self, block: BlockId) -> BlockId {
        self.builder.move_to(InsertPoint::End(block));
        *self.current.insert(block)
    }

    fn read_variable(&mut self, variable: ssa::Variable) -> ValueId {
        let block = self.block();
        self.ssa.read(&mut self.builder, variable, block)
    }

    /// The value of `source` at this point. A special register that has several widths is read at the width of
    /// `wanted`.
    fn read(&mut self, source: Source, wanted: Option<Scalar>) -> ValueId {
        match source {
            Source::Register(register) => self.read_variable(self.registers[register]),
            Source::Special(special) => {
                let scalar = special
                    .scalars()
                    .find(|scalar| wanted.map(Scalar::width) == Some(scalar.width()))
                    .unwrap_or(special.scalar());
                Special::build(&mut self.builder, special, scalar.register_type().expect("it is a register"))
            }
            Source::Variable(variable) => {
                let handle = self.handles[variable].expect("a name is declared before it is used");
                // A declaration that is in scope need not dominate its use, since a branch can jump over it.
                let declared_in = self.builder.value(handle).block().map(|block| block.id());
                if declared_in != Some(self.entry) && declared_in != self.current {
                    self.hoist(handle);
                }
                handle
            }
        }
    }

    /// Moves a variable to the entry block, where it dominates all its uses.
    fn hoist(&mut self, handle: ValueId) {
        let op = self.builder.value(handle).defining_op().expect("it is no parameter").id();
        let point = self.hoisted.replace(op).map_or(InsertPoint::Start(self.entry), InsertPoint::After);
        self.builder.move_op(op, point).expect("it stays in its function");
    }

    fn guard(&mut self, guard: Option<Guard>) -> Option<GuardValue> {
        let Guard { predicate, wanted } = guard?;
        Some(GuardValue { predicate: self.read(predicate, None), wanted })
    }

    /// Records that the results of `op` are the new values of `registers`. A further result is the carry flag.
    fn write(&mut self, op: OpId, registers: &[RegisterId]) {
        let block = self.block();
        let variables = registers.iter().map(|&register| self.registers[register]).chain([self.carry]);
        for (variable, result) in variables.zip(self.builder.op(op).results().ids()) {
            self.ssa.write(&self.builder, variable, block, result);
        }
        if !registers.is_empty() {
            self.writes.push(Write { op, registers: registers.to_vec() });
        }
    }

    fn statement(&mut self, location: Location, Statement { guard, action, .. }: Statement) {
        self.builder.at(location);
        // A target starts a new block, into which the current one may fall through.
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
            Action::Label(label) => {
                Label::build(&mut self.builder, self.body.labels[label].name);
            }
            Action::SourceLoc(source_loc) => source_loc.build(&mut self.builder),
            Action::IntermediateLoc([file, line, column]) => {
                IntermediateLoc::build(&mut self.builder, file, line, column);
            }
            Action::Pragma(strings) => {
                Pragma::build(&mut self.builder, strings);
            }
            Action::Declare(variable) => self.declare(variable, block),
            Action::Instruction(instruction) => self.instruction(instruction, guard),
            Action::Call(call) => self.call(*call, guard),
            Action::Branch { label_use, uni } => self.branch(self.target(label_use), uni, guard, block),
            Action::Terminator(terminator) => self.guarded_terminator(terminator, guard, block),
        }
    }

    /// Makes the op of a variable that is declared in `block`.
    fn declare(&mut self, id: VariableId, block: BlockId) {
        let variable = &mut self.body.variables[id];
        let is_for_call = variable.declaration.space() == StateSpace::Param;
        let handle = Variable::builder(variable.declaration.clone())
            .initializer(variable.initializer.take())
            .build(&mut self.builder)
            .result();
        self.handles[id] = Some(handle);
        // A `.param` variable stays beside its call. Any other lives as long as the function, and goes to the entry
        // block.
        if is_for_call {
            return;
        }
        if block == self.entry {
            self.hoisted = self.builder.value(handle).defining_op().map(|op| op.id());
        } else {
            self.hoist(handle);
        }
    }

    /// Ends `block` with a `bra` to `target`.
    fn branch(&mut self, target: BlockId, uni: bool, guard: Option<Guard>, block: BlockId) {
        let Some(guard) = self.guard(guard) else {
            Bra::builder(target, &[]).uni(uni).build(&mut self.builder);
            self.current = None;
            return;
        };
        let next = self.block_after(block);
        CondBra::builder(guard.predicate, target, &[], next, &[])
            .negated(!guard.wanted)
            .uni(uni)
            .build(&mut self.builder);
        self.enter(next);
    }

    /// Ends `block` with a `ret`, `exit` or `brx`. Under a guard, that gets a block of its own, with a branch around
    /// it.
    fn guarded_terminator(&mut self, terminator: Terminator, guard: Option<Guard>, block: BlockId) {
        let Some(guard) = self.guard(guard) else {
            self.terminator(terminator);
            self.current = None;
            return;
        };
        // Each goes straight after `block`, so `taken` ends up first.
        let next = self.block_after(block);
        let taken = self.block_after(block);
        CondBra::builder(guard.predicate, taken, &[], next, &[])
            .negated(!guard.wanted)
            .inline(true)
            .build(&mut self.builder);
        self.enter(taken);
        self.terminator(terminator);
        self.enter(next);
    }

    fn target(&self, label_use: LabelUseId) -> BlockId {
        self.targets[self.body.label_uses[label_use]].expect("a label that is mentioned has a block")
    }

    fn terminator(&mut self, terminator: Terminator) {
        match terminator {
            Terminator::Return { uni } => self.ret(uni, false),
            Terminator::Exit => {
                Exit::build(&mut self.builder);
            }
            Terminator::Indexed { index, label_uses, uni } => {
                let index = self.read(index, None);
                let targets: Vec<_> = label_uses.map(|label_use| self.target(label_use)).collect();
                Brx::builder(index, &targets, &vec![Vec::new(); targets.len()]).uni(uni).build(&mut self.builder);
            }
        }
    }

    fn ret(&mut self, uni: bool, is_implicit: bool) {
        let values = self.current_values(&self.body.returned.clone());
        Ret::builder(&values).uni(uni).implicit(is_implicit).build(&mut self.builder);
    }

    /// The values that `registers` hold at this point.
    fn current_values(&mut self, registers: &[RegisterId]) -> Vec<ValueId> {
        registers.iter().map(|&register| self.read(Source::Register(register), None)).collect()
    }

    fn instruction(&mut self, instruction: statement::Instruction, guard: Option<Guard>) {
        let statement::Instruction { opcode, modifiers, arguments, sources, destinations, reads_carry, updates } =
            instruction;
        let guard = self.guard(guard);
        let source_type = modifiers.types().last();
        let writes_carry = modifiers.has("cc");
        let sources: Vec<_> = sources.into_iter().map(|source| self.read(source, source_type)).collect();
        let results = destinations.iter().map(|&register| self.body.registers[register].scalar);
        let mut draft = Draft::new(opcode, modifiers).arguments(arguments, sources, results);
        if reads_carry {
            draft = draft.carry(self.read_variable(self.carry));
        }
        if let Some(GuardValue { predicate, wanted }) = guard {
            draft = draft.guard(predicate, wanted);
        }
        if updates || guard.is_some() {
            let carry = writes_carry.then(|| self.read_variable(self.carry));
            draft = draft.keep(self.current_values(&destinations).into_iter().chain(carry));
        }
        let op = draft.build(&mut self.builder);
        self.write(op, &destinations);
    }

    fn call(&mut self, call: statement::Call, guard: Option<Guard>) {
        let pointer = match call.callee {
            Callee::Named(_) => None,
            Callee::Prototype(pointer, _) | Callee::Targets(pointer, _) | Callee::Table(pointer, _) => {
                Some(self.read(pointer, None))
            }
        };
        let guard = self.guard(guard);
        let arguments: Vec<_> = call.arguments.iter().map(|&source| self.read(source, None)).collect();
        // A `.param` variable that the call returns into is an operand, and a register is a result.
        let mut outputs = Vec::new();
        let mut registers = Vec::new();
        for source in call.returns {
            match source {
                Source::Register(register) => registers.push(register),
                _ => outputs.push(self.read(source, None)),
            }
        }
        let kept = if guard.is_some() { self.current_values(&registers) } else { Vec::new() };
        let returned: Vec<_> =
            registers.iter().filter_map(|&register| self.body.registers[register].scalar.register_type()).collect();
        let predicate = guard.map(|guard| guard.predicate);
        let op = Call::builder(pointer, &arguments, &outputs, predicate, &kept, &returned)
            .negated(guard.is_some_and(|guard| !guard.wanted))
            .uni(call.uni);
        let op = match call.callee {
            Callee::Named(name) => op.callee(Some(SymbolRef::new(name))),
            Callee::Prototype(_, signature) => op.prototype(Some(signature)),
            Callee::Targets(_, names) => {
                let targets: Array = names.into_iter().map(|name| Attribute::from(SymbolRef::new(name))).collect();
                op.targets(Some(targets))
            }
            Callee::Table(_, name) => op.table(Some(SymbolRef::new(name))),
        };
        let op = op.build(&mut self.builder).id();
        self.write(op, &registers);
    }

    /// Ends the last block at the closing brace `end`, completes SSA form, and records the register names that matter.
    fn finish(mut self, end: Location) -> Result<(), SsaError> {
        if self.current.is_some() {
            self.builder.at(end);
            self.ret(false, true);
        }
        let undefined = |builder: &mut Builder<'_>, _, ty| Undef::build(builder, ty);
        self.ssa.finish_with_undefined(&mut self.builder, undefined)?;

        let region = self.builder.block(self.entry).region().expect("it is in its function");
        let is_reused = reuse::reused(region, self.body.registers.len(), &self.writes);
        for Write { op, registers } in &self.writes {
            if self.keeps_names || registers.iter().any(|&register| is_reused[register]) {
                let names: Array =
                    registers.iter().map(|&register| Attribute::from(self.body.registers[register].name)).collect();
                self.builder.set_attribute(*op, REGISTER_NAMES, Attribute::new(names));
            }
        }
        Ok(())
    }
}
