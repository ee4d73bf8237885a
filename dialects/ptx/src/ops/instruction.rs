//! The ops of instructions. There is one for each opcode of the ISA table, and all share one view, verifier and syntax.

use std::ops::Deref;
use std::sync::LazyLock;

use isogloss_ir::constraints::AnyType;
use isogloss_ir::define::{Arity, OpDescription};
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::{AsOp, Op, OpName, OpView, Type, Value, Values, Verdict, counted, ensure};

use super::effects::Effects;
use super::syntax::{parse_instruction, print_instruction};
use crate::attributes::{Argument, Arguments, Modifiers};
use crate::isa::{Barrier, Facts, Opcode, UniformityRule};
use crate::rules::check_instruction;
use crate::types::{self, Scalar, State};

// The positions of an instruction's properties. `guard` is the value that the predicate must have, if there is one.
pub(super) const MODIFIERS: usize = 0;
pub(super) const ARGUMENTS: usize = 1;
pub(super) const GUARD: usize = 2;

pub(crate) fn op_name_of(opcode: Opcode) -> OpName {
    static NAMES: LazyLock<Vec<OpName>> = LazyLock::new(|| Opcode::all().map(describe).collect());
    NAMES[opcode.index()]
}

/// Defines the op of `opcode`.
fn describe(opcode: Opcode) -> OpName {
    fn view(op: Op<'_>) -> Instruction<'_> {
        op.cast().expect("the hook belongs to an instruction")
    }
    let mut op = OpDescription::new(&format!("ptx.{opcode}"));
    op.document(opcode.summary()).with_data(opcode);
    op.operand::<AnyType>("inputs", Arity::Many).result::<State>("outputs", Arity::Many);
    op.property::<Modifiers>("modifiers").property::<Arguments>("arguments").optional_property::<bool>("guard");
    op.constraint(|op| check_counts(view(op))).verify_symbols(|op, tables| check_instruction(view(op), tables));
    op.interface::<dyn MemoryEffects<'static>, Effects<'static>>();
    op.syntax(parse_instruction, |op, p| print_instruction(view(op), p));
    op.finish()
}

/// `@p` or `@!p`: the condition under which a thread runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard<'a> {
    predicate: Value<'a>,
    is_negated: bool,
}

impl<'a> Guard<'a> {
    pub(crate) fn new(predicate: Value<'a>, is_negated: bool) -> Self {
        Self { predicate, is_negated }
    }

    /// The predicate.
    pub fn predicate(self) -> Value<'a> {
        self.predicate
    }

    /// Whether the guard holds where the predicate is false.
    pub fn is_negated(self) -> bool {
        self.is_negated
    }
}

/// The op of any [`Opcode`].
///
/// Its operands are the [sources](Self::sources), the [carry](Self::carry_in), the [guard](Self::guard) and the
/// [kept](Self::kept) values. Its results are the [destinations](Self::destinations) and the [carry](Self::carry_out).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction<'a> {
    op: Op<'a>,
    opcode: Opcode,
}

impl<'a> Instruction<'a> {
    /// The opcode.
    pub fn opcode(self) -> Opcode {
        self.opcode
    }

    /// The modifiers.
    pub fn modifiers(self) -> &'a Modifiers {
        self.op.property_at(MODIFIERS).and_then(|property| property.get()).expect("an instruction has modifiers")
    }

    /// The operands as PTX writes them.
    pub fn arguments(self) -> &'a Arguments {
        self.op.property_at(ARGUMENTS).and_then(|property| property.get()).expect("an instruction has arguments")
    }

    /// The value of each [`Argument::Read`].
    pub fn sources(self) -> Values<'a> {
        self.op.operands().slice(..self.arguments().reads())
    }

    /// The value of each [`Argument::Write`].
    pub fn destinations(self) -> Values<'a> {
        self.op.results().slice(..self.arguments().writes())
    }

    /// The carry flag that it reads.
    pub fn carry_in(self) -> Option<Value<'a>> {
        self.op.operands().get(self.arguments().reads()).filter(|value| value.ty() == types::carry())
    }

    /// The carry flag that it writes.
    pub fn carry_out(self) -> Option<Value<'a>> {
        self.op.results().get(self.arguments().writes())
    }

    fn guard_position(self) -> usize {
        self.arguments().reads() + usize::from(self.carry_in().is_some())
    }

    /// Its guard.
    pub fn guard(self) -> Option<Guard<'a>> {
        let wanted = self.op.property_at(GUARD)?.as_bool()?;
        Some(Guard::new(self.op.operands().get(self.guard_position())?, !wanted))
    }

    /// The old value of each result's register. An instruction has these if it has a guard, or also reads its
    /// destinations.
    pub fn kept(self) -> Values<'a> {
        self.op.operands().slice(self.guard_position() + usize::from(self.guard().is_some())..)
    }

    /// What the ISA table says of its form.
    pub(crate) fn facts(self) -> &'static Facts {
        static WORST: Facts = Facts::WORST;
        self.opcode.forms_with(self.modifiers()).next().map_or(&WORST, |form| &form.facts)
    }

    /// Whether it goes on working on registers until a later wait.
    pub(crate) fn is_asynchronous(self) -> bool {
        // Finding the form is slow, and most opcodes have no such form.
        self.opcode.is_ever_asynchronous() && self.facts().is_asynchronous
    }

    /// The positions of the sources that it goes on reading until a later wait: those in the vectors of an asynchronous
    /// instruction, such as the fragment of A of `wgmma.mma_async`.
    pub(crate) fn asynchronous_sources(self) -> Vec<usize> {
        let mut positions = Vec::new();
        if self.is_asynchronous() {
            let mut next = 0;
            for argument in self.arguments().iter() {
                let first = next;
                argument.walk(&mut |part| next += usize::from(*part == Argument::Read));
                if matches!(argument, Argument::Vector(_)) {
                    positions.extend(first..next);
                }
            }
        }
        positions
    }

    /// The rule for when its results are the same in all threads of a block. It ignores the guard and the kept values.
    pub fn uniformity(self) -> UniformityRule {
        // A reduction over part of the block may give each part another result.
        if self.thread_count().is_some() { UniformityRule::Never } else { self.facts().uniformity }
    }

    /// What it does at a barrier of the thread block, if it is one. `bar.warp` and `barrier.cluster` are not.
    pub fn barrier(self) -> Option<Barrier> {
        self.facts().barrier
    }

    /// The operand of a [barrier](Self::barrier) that says how many threads take part. `None` if the whole block does.
    pub fn thread_count(self) -> Option<&'a Argument> {
        match (self.barrier()?, self.arguments().as_slice()) {
            (Barrier::Reduce, [_, _, count, _]) | (Barrier::Sync | Barrier::Arrive, [_, count]) => Some(count),
            _ => None,
        }
    }

    /// Whether a thread that runs it goes no further, as with `trap`. Such an op is still not a terminator.
    pub fn ends_thread(self) -> bool {
        self.facts().ends_thread
    }
}

/// Checks that the op's operands and results are laid out as the accessors of [`Instruction`] expect.
fn check_counts(op: Instruction<'_>) -> Verdict {
    let reads = op.arguments().reads();
    let writes = op.arguments().writes();
    ensure!(op, op.operands().len() >= reads, "names {}, but has fewer operands", counted(reads, "source"));
    let is_register = |ty| Scalar::of(ty).is_some();
    if let Some(ty) = op.sources().types().find(|&ty| !is_register(ty) && ty != types::variable()) {
        isogloss_ir::bail!(op, "has a source of type '{ty}', which is no register and no variable");
    }
    let registers = op.result_types().take_while(|&ty| is_register(ty)).count();
    let has_right_results = registers == writes && op.results().len() <= writes + 1;
    ensure!(
        op,
        has_right_results,
        "names {}, so it must give as many registers, and at most a carry",
        counted(writes, "destination")
    );
    if op.property_at(GUARD).is_some() {
        let ty = op.guard().map(|guard| guard.predicate().ty());
        ensure!(op, ty == Some(Type::i1()), "needs a predicate as its guard");
    }
    let agree = op.kept().is_empty() || op.kept().types().eq(op.result_types());
    ensure!(op, agree, "must keep an old value for each result, of its type, or none");
    Ok(())
}

impl<'a> Deref for Instruction<'a> {
    type Target = Op<'a>;

    fn deref(&self) -> &Op<'a> {
        &self.op
    }
}

impl<'a> AsOp<'a> for Instruction<'a> {
    fn op(&self) -> Op<'a> {
        self.op
    }
}

impl<'a> OpView<'a> for Instruction<'a> {
    fn from_op(op: Op<'a>) -> Option<Self> {
        op.name().data::<Opcode>().map(|&opcode| Self { op, opcode })
    }
}
