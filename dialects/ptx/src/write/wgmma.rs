//! Keeps the writer's own moves and choice of registers away from `wgmma.mma_async`.
//!
//! That instruction, called an *MMA* here, goes on using its accumulators and its fragment of A until a
//! `wgmma.wait_group` has waited for the group that it was committed to. Until then its registers are *in flight*, and
//! nothing else may touch them. Any other access to them must also come before a `wgmma.fence` that comes before the
//! instruction. SSA form shows none of this, so it is checked once the registers are chosen, by a forward dataflow
//! analysis whose state is the registers in flight and those that a move has touched since the last fence. It finds
//! three things:
//!
//! - A value that would be written to a register in flight. It gets a register of its own, if the moves that this costs
//!   are safe. If they are not, no register would do, and the IR itself has the race, as its source did.
//! - A move between a fence and the instruction. Moves that fill the accumulators go above the fence where they can.
//!   After any others, the fence is repeated.
//! - A move of a register in flight. The IR then needs a value in two places before it is there, which is an error.
//!
//! IR that was read from PTX needs no moves, and the generic passes keep it so. A function without `wgmma.mma_async`
//! costs one look at each op.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, Diagnostics, Op, OpId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use super::registers::{Copies, Move, RegisterId, Registers};
use crate::attributes::{Argument, Signature};
use crate::ops::{Func, Instruction, Undef, ties};

/// Where the writer must depart from putting each move just before the op that needs it.
#[derive(Default)]
pub(super) struct Placement {
    /// For each fence, the MMAs whose moves are hoisted above it, in order.
    hoisted_above: FxHashMap<OpId, Vec<OpId>>,
    /// All MMAs whose moves are hoisted.
    hoisted: FxHashSet<OpId>,
    /// The MMAs that need an extra fence after their moves.
    fenced: FxHashSet<OpId>,
}

impl Placement {
    /// The parallel copies to make just before `op`, in order.
    pub(super) fn copies_before(&self, op: Op<'_>, registers: &Registers) -> Vec<Copies> {
        if self.hoisted.contains(&op.id()) {
            return Vec::new();
        }
        match self.hoisted_above.get(&op.id()) {
            Some(mmas) => mmas.iter().map(|&mma| registers.before(op.ir().op(mma))).collect(),
            None => vec![registers.before(op)],
        }
    }

    /// Whether a fence must be written between those moves and `op`.
    pub(super) fn needs_fence(&self, op: Op<'_>) -> bool {
        self.fenced.contains(&op.id())
    }
}

/// Assigns the registers of `function`, and decides where the moves between them go.
pub(super) fn choose_registers(
    function: Func<'_>,
    signature: &Signature,
    names: &mut Names,
) -> Result<(Registers, Placement), Diagnostics> {
    if !function.body().ops().any(|op| role(op) == Some(Role::Mma)) {
        return Ok((Registers::new(function, signature, names, &[]), Placement::default()));
    }
    let names_before = names.clone();
    let mut registers = Registers::new(function, signature, names, &[]);
    if let Ok(placement) = place(function, &mut registers) {
        return Ok((registers, placement));
    }
    // When one value, such as a zero, initialises many accumulators, they all compete for its register, and the losers
    // are copied at each MMA. Try again with such values uncoalesced: each accumulator is then copied once, where it
    // starts.
    *names = names_before;
    let mut registers = Registers::new(function, signature, names, &shared_starts(function));
    let placement = place(function, &mut registers)?;
    Ok((registers, placement))
}

/// The values that initialise several accumulators: those that are passed or kept more than once, and that are neither
/// the result of an MMA nor passed by a branch.
fn shared_starts(function: Func<'_>) -> Vec<Value<'_>> {
    let mut forwarded = Vec::new();
    for op in function.body().ops() {
        forwarded.extend(ties(op).map(|(_, old)| old));
        for (_, passed) in op.cast::<BranchOp>().into_iter().flat_map(BranchOp::edges) {
            forwarded.extend(passed);
        }
    }
    let is_start = |value: Value<'_>| match value.defining_op() {
        Some(op) => role(op) != Some(Role::Mma),
        None => value.block().is_some_and(Block::is_entry),
    };
    let mut seen = FxHashSet::default();
    forwarded.retain(|&value| is_start(value) && !seen.insert(value));
    forwarded
}

/// Moves values out of registers in flight where that helps, and decides where the moves of `function` go.
fn place(function: Func<'_>, registers: &mut Registers) -> Result<Placement, Diagnostics> {
    let (shared, findings) = analyze(function, registers);
    if !findings.overwriting.is_empty() {
        registers.set_apart(&findings.overwriting);
        let (apart, findings) = analyze(function, registers);
        if findings.unsafe_move.is_none() {
            return Ok(apart);
        }
        // The new registers need unsafe moves, so go back to the shared ones.
        registers.set_apart(&[]);
    }
    let Some(UnsafeMove { op, mma }) = findings.unsafe_move else { return Ok(shared) };
    let error =
        op.error("cannot be written as PTX: it needs a copy of a register that `wgmma.mma_async` is still using");
    let mma = op.ir().op(mma).location().clone();
    Err(error.with_note(mma, "nothing has waited for this one yet").into())
}

/// What an instruction does to the registers in flight.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Fence,
    Mma,
    Commit,
    /// Waits for all but so many of the latest groups.
    Wait(u64),
}

fn role(op: Op<'_>) -> Option<Role> {
    let instruction = op.cast::<Instruction>().filter(|op| op.opcode().name() == "wgmma")?;
    match (instruction.modifiers().iter().next()?.name(), instruction.arguments().as_slice()) {
        ("mma_async", _) => Some(Role::Mma),
        // One that may be skipped cannot be relied on.
        _ if instruction.guard().is_some() => None,
        ("fence", _) => Some(Role::Fence),
        ("commit_group", _) => Some(Role::Commit),
        ("wait_group", [Argument::Integer(pending)]) => Some(Role::Wait(pending.cast_unsigned())),
        _ => None,
    }
}

/// The registers that an MMA keeps in flight: its accumulators and its fragment of A.
fn registers_of(mma: Op<'_>, registers: &Registers) -> Vec<RegisterId> {
    let fragment = mma.cast::<Instruction>().map(Instruction::asynchronous_sources).unwrap_or_default();
    let values = mma.results().chain(fragment.into_iter().map(|position| mma.operand(position)));
    values.map(|value| registers.number(value)).collect()
}

/// Finds the MMAs whose moves can be hoisted above the latest fence in their block.
fn hoist_copies(function: Func<'_>, registers: &Registers) -> Placement {
    let mut placement = Placement::default();
    for block in function.body().blocks() {
        let mut fence = None;
        // The registers that are read, and written, since that fence.
        let mut read = FxHashSet::default();
        let mut written = FxHashSet::default();
        for op in block.ops() {
            match (role(op), fence) {
                (Some(Role::Fence), _) => {
                    fence = Some(op.id());
                    read.clear();
                    written.clear();
                }
                // A move cannot be hoisted above a wait, where its registers may still be in flight.
                (Some(Role::Wait(_)), _) => fence = None,
                (Some(Role::Mma), Some(fence)) => {
                    let copies = registers.before(op);
                    let is_free = |Move { to, from }: &Move| {
                        !written.contains(from) && !written.contains(to) && !read.contains(to)
                    };
                    if !copies.is_empty() && copies.iter().all(is_free) {
                        placement.hoisted_above.entry(fence).or_default().push(op.id());
                        placement.hoisted.insert(op.id());
                    }
                }
                _ => {}
            }
            read.extend(op.operands().map(|value| registers.number(value)));
            written.extend(op.results().map(|value| registers.number(value)));
        }
    }
    placement
}

/// The latest use of a register by an MMA that may not have finished.
#[derive(Clone, Copy)]
struct PendingUse {
    mma: OpId,
    /// The fewest groups that were committed since, on any path.
    commits: u64,
}

/// The dataflow state at one point of the function.
#[derive(Clone, Default)]
struct State {
    in_flight: BTreeMap<RegisterId, PendingUse>,
    /// The registers of MMAs that a move has touched since the last fence.
    unfenced: BTreeSet<RegisterId>,
}

impl State {
    /// Merges in the state of another path, and returns whether anything changed.
    fn join(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        for (&register, &pending_use) in &other.in_flight {
            if self.in_flight.get(&register).is_none_or(|known| pending_use.commits < known.commits) {
                self.in_flight.insert(register, pending_use);
                has_changed = true;
            }
        }
        for &register in &other.unfenced {
            has_changed |= self.unfenced.insert(register);
        }
        has_changed
    }
}

/// An op that needs a move of a register that `mma` has in flight.
#[derive(Clone, Copy)]
struct UnsafeMove<'a> {
    op: Op<'a>,
    mma: OpId,
}

#[derive(Default)]
struct Findings<'a> {
    /// The values that are written to a register in flight, perhaps with repeats.
    overwriting: Vec<Value<'a>>,
    unsafe_move: Option<UnsafeMove<'a>>,
}

struct Analysis<'a, 'r> {
    registers: &'r Registers,
    /// The registers of all MMAs. No others need to be tracked.
    relevant: FxHashSet<RegisterId>,
    placement: Placement,
    findings: Findings<'a>,
}

/// Runs the dataflow analysis to its fixed point, with a worklist of blocks.
fn analyze<'a>(function: Func<'a>, registers: &Registers) -> (Placement, Findings<'a>) {
    let mmas = function.body().ops().filter(|&op| role(op) == Some(Role::Mma));
    let relevant = mmas.flat_map(|mma| registers_of(mma, registers)).collect();
    let placement = hoist_copies(function, registers);
    let mut analysis = Analysis { registers, relevant, placement, findings: Findings::default() };

    // A state only grows, so whatever is found on the way also holds at the end.
    let mut at_start: FxHashMap<Block<'a>, State> = FxHashMap::default();
    let mut pending: VecDeque<Block<'a>> = function.body().entry().into_iter().collect();
    let mut is_pending: FxHashSet<Block<'a>> = pending.iter().copied().collect();
    while let Some(block) = pending.pop_front() {
        is_pending.remove(&block);
        let mut state = at_start.get(&block).cloned().unwrap_or_default();
        for op in block.ops() {
            analysis.visit(op, &mut state);
        }
        let Some(last) = block.last_op() else { continue };
        for (target, passed) in last.cast::<BranchOp>().into_iter().flat_map(BranchOp::edges) {
            let mut on_edge = state.clone();
            analysis.visit_copies(last, &registers.on_edge(target, passed), &mut on_edge);
            let is_first = !at_start.contains_key(&target);
            let has_changed = at_start.entry(target).or_default().join(&on_edge);
            if (is_first || has_changed) && is_pending.insert(target) {
                pending.push_back(target);
            }
        }
    }
    (analysis.placement, analysis.findings)
}

impl<'a> Analysis<'a, '_> {
    /// The transfer function of a parallel copy that `op` needs.
    fn visit_copies(&mut self, op: Op<'a>, copies: &Copies, state: &mut State) {
        for register in copies.iter().flat_map(|copy| [copy.to, copy.from]) {
            if let Some(pending_use) = state.in_flight.get(&register) {
                self.findings.unsafe_move.get_or_insert(UnsafeMove { op, mma: pending_use.mma });
            }
            if self.relevant.contains(&register) {
                state.unfenced.insert(register);
            }
        }
    }

    /// The transfer function of `op`, with the moves before it.
    fn visit(&mut self, op: Op<'a>, state: &mut State) {
        for copies in self.placement.copies_before(op, self.registers) {
            self.visit_copies(op, &copies, state);
        }
        match role(op) {
            Some(Role::Fence) => state.unfenced.clear(),
            Some(Role::Commit) => {
                for pending_use in state.in_flight.values_mut() {
                    pending_use.commits += 1;
                }
            }
            Some(Role::Wait(pending)) => state.in_flight.retain(|_, pending_use| pending_use.commits <= pending),
            Some(Role::Mma) => {
                // An accumulator may pass from one MMA to the next while in flight, but a new one may not start in its
                // register.
                for (result, old) in ties(op) {
                    let register = self.registers.number(result);
                    if register != self.registers.number(old) && state.in_flight.contains_key(&register) {
                        self.findings.overwriting.push(result);
                    }
                }
                for register in registers_of(op, self.registers) {
                    if state.unfenced.contains(&register) {
                        self.placement.fenced.insert(op.id());
                    }
                    state.in_flight.insert(register, PendingUse { mma: op.id(), commits: 0 });
                }
                if self.placement.needs_fence(op) {
                    state.unfenced.clear();
                }
            }
            None if op.is::<Undef>() => {}
            None => {
                let is_in_flight = |value: &Value<'_>| state.in_flight.contains_key(&self.registers.number(*value));
                self.findings.overwriting.extend(op.results().filter(is_in_flight));
            }
        }
    }
}
