//! The rules that give the results of instructions and special registers their facts.
//!
//! By default a result depends on the operands. The ISA table says which instructions are sources instead, and which
//! are always uniform. The rules here refine that where a result is a known constant or a copy, and where an
//! instruction may read memory that differs between threads.

use isogloss_ir::{Op, SymbolRef};
use isogloss_passes::analysis::Fact;

use super::build::BarrierFact;
use super::function::{Builder, Computation};
use super::{Cause, CauseKind, Scope};
use crate::analysis::access::Access;
use crate::analysis::barriers::{barrier_number, is_block_wide};
use crate::analysis::integers::Term;
use crate::analysis::pointers::may_be_private;
use crate::attributes::{Argument, StateSpace};
use crate::isa::{Impact, UniformityRule};
use crate::ops::{Global, Instruction, Special, target_of};

impl<'a> Builder<'_, '_, 'a> {
    pub(super) fn add_instruction(&mut self, op: Instruction<'a>) {
        let inputs: Vec<Fact> = op.sources().chain(op.carry_in()).map(|value| self.fact(value)).collect();
        if is_block_wide(op) {
            self.add_barrier(op);
        }
        let guard = self.guard(op.guard());
        let facts = if let Some(access) = Access::of(op)
            && let Some(target) = self.program.pointers.target(self.id, &access)
        {
            if access.is_store {
                return self.add_private_store(op, &access, &target);
            }
            self.add_private_load(op, &access, &target, &inputs)
        } else {
            (0..op.results().len()).map(|position| self.result(op, position, &inputs)).collect()
        };
        self.define(*op, facts, guard, &op.kept().collect::<Vec<_>>());
    }

    fn add_barrier(&mut self, op: Instruction<'a>) {
        let mut causes = self.absence(*op, op.guard()).skipped;
        if let Some(Term::Value(number)) = barrier_number(op) {
            let number = self.fact(number);
            causes.push(self.annotated(*op, CauseKind::BarrierNumber, [number]));
        }
        let fact = self.body.any(causes.into_iter().chain([self.entry.skipped]));
        self.facts.instances[self.id].barriers.push(BarrierFact { op, skipped: fact });
        self.last_barriers.insert(self.block, fact);
    }

    /// The fact of the one result of `op`, if its bounds leave just one number for it.
    fn constant(&mut self, op: Op<'a>) -> Option<Fact> {
        let number = self.instance.info.constant(op.results().next()?)?;
        Some(self.computed(Computation::Constant(number), &[]))
    }

    pub(super) fn special(&mut self, special: Special<'a>) -> Fact {
        if let Some(constant) = self.constant(*special) {
            return constant;
        }
        let register = special.register();
        let cause = Cause::new(*special, CauseKind::Source);
        if register.uniformity() == UniformityRule::Never {
            return self.source(cause);
        }
        let fact = self.computed(Computation::Special(register), &[]);
        // The position of a block in its cluster is uniform within the block, but not within the cluster.
        if register.name().starts_with("cluster_cta") {
            let place_in_cluster = self.source_in(Scope::Cluster, cause);
            self.body.depend(fact, place_in_cluster);
        }
        fact
    }

    /// The fact of the result at `position` of an instruction, given `inputs`, those of its sources. Loads from cells
    /// are not handled here.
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
            UniformityRule::Always => return self.volatile_result(&[]),
            UniformityRule::Never => preserves_uniformity(op) && position == 0,
            _ => true,
        };
        match op.arguments().as_slice() {
            // These three only copy a value, so the result shares its fact.
            [Argument::Write, Argument::Read] if is_move => inputs[0],
            [_, Argument::Read, Argument::Read, _] if op.opcode().name() == "selp" && inputs[0] == inputs[1] => {
                inputs[0]
            }
            [Argument::Vector(to), Argument::Vector(from)]
                if is_move
                    && to.len() == inputs.len()
                    && op.results().len() == inputs.len()
                    && from.iter().all(|element| *element == Argument::Read) =>
            {
                inputs[position]
            }
            _ if !follows_operands => self.source(Cause::new(*op, CauseKind::Source)),
            // `isspacep` tests an address without reading through it.
            _ if op.opcode().name() != "isspacep" && self.reaches_private_memory(op) => {
                self.source(Cause::new(*op, CauseKind::PrivateMemory))
            }
            // If all lanes offer the same value, it does not matter which lane is read.
            _ if op.opcode().name() == "shfl" => {
                self.body.any(inputs.first().copied().filter(|_| shuffles_register(op)))
            }
            _ if op.facts().impact == Impact::Writes => self.volatile_result(inputs),
            _ => self.computed_by(op, position, inputs),
        }
    }

    /// The fact of the result at `position` of an instruction that gives equal results for equal `inputs`.
    fn computed_by(&mut self, op: Instruction<'a>, position: usize, inputs: &[Fact]) -> Fact {
        let mut key = inputs.to_vec();
        // After a barrier, the same address may hold something else, so loads on either side must not share a fact.
        // Only the barriers of this function that dominate the load are seen here.
        let can_change = op.facts().impact == Impact::Reads
            && !matches!(op.modifiers().space(), Some(StateSpace::Const | StateSpace::Param));
        if can_change && let Some(&barrier) = self.last_barriers.get(&self.block) {
            key.push(barrier);
        }
        let computation = Computation::Instruction {
            opcode: op.opcode(),
            modifiers: (op.opcode().name() != "mov").then(|| op.modifiers()),
            arguments: op.arguments(),
            inputs: key,
            position,
        };
        self.computed(computation, inputs)
    }

    /// The fact of a result that can differ each time its op runs. Threads that leave a loop in different iterations
    /// then hold different values.
    fn volatile_result(&mut self, inputs: &[Fact]) -> Fact {
        let when = self.body.uneven_rounds(self.block);
        self.body.any(inputs.iter().copied().chain(when))
    }

    /// Whether `op` reads private memory that is not tracked in cells, or makes a generic address of such memory.
    fn reaches_private_memory(&self, op: Instruction<'a>) -> bool {
        let is_local = |name: &isogloss_ir::Text| {
            let global = self.program.callees.resolve(*op, &SymbolRef::new(name)).and_then(Op::cast::<Global>);
            global.is_some_and(|global| global.declaration().space() == StateSpace::Local)
        };
        let mut names_local = false;
        if op.uniformity() == UniformityRule::Memory {
            for argument in op.arguments().iter() {
                argument.walk(&mut |part| names_local |= matches!(part, Argument::Symbol(name) if is_local(name)));
            }
        }
        let space = op.modifiers().space();
        let is_tracked = op.sources().any(|source| self.instance.is_private(source));
        let reads_memory = op.facts().impact != Impact::Pure;
        let is_unknown_local =
            space == Some(StateSpace::Local) && (reads_memory || !is_tracked) && !op.modifiers().has("to");
        // The points-to analysis tracks plain loads only, and not those of a matrix, say.
        let is_other_load = reads_memory && is_tracked && may_be_private(space) && Access::of(op).is_none();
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
}

/// Whether the first result of a warp-level exchange is uniform if its inputs are. That fails for a sum or a ballot,
/// which depend on the lanes that take part.
fn preserves_uniformity(op: Instruction<'_>) -> bool {
    match op.opcode().name() {
        "shfl" => true,
        "vote" => !op.modifiers().has("ballot"),
        "redux" => ["min", "max", "and", "or"].into_iter().any(|operation| op.modifiers().has(operation)),
        _ => false,
    }
}

/// Whether what a `shfl` exchanges is a register, which is then its first source.
fn shuffles_register(op: Instruction<'_>) -> bool {
    op.arguments().iter().nth(1) == Some(&Argument::Read)
}
