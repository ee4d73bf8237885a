//! Keeps the writer's own moves and choice of registers away from `wgmma.mma_async`.
//!
//! That instruction goes on using its accumulators and its fragment of A until a `wgmma.wait_group` has waited for the
//! group that it was committed to. Until then its registers are *in flight*, and nothing else may touch them. Any other
//! access to them must also come before a `wgmma.fence` that comes before the instruction. SSA form shows none of this,
//! so it is checked once the registers are chosen, by a forward dataflow analysis whose state is the registers in flight
//! and those that a move has touched since the last fence. It finds three things:
//!
//! - A value that would be written to a register in flight. It gets a register of its own, if the moves that this costs
//!   are safe. If they are not, no register would do, and the IR itself has the race, as its source did.
//! - A move between a fence and the instruction. Moves that fill the accumulators go above the fence where they can.
//!   After any others, the fence is repeated.
//! - A move of a register in flight. The IR then needs a value in two places before it is there, which is an error.
//!
//! IR that was read from PTX needs no moves, and the generic passes keep it so. A function without `wgmma.mma_async` costs
//! one look at each op.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, Diagnostics, Op, OpId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use super::registers::{Copies, Registers};
use crate::attributes::{Argument, Signature};
use crate::ops::{Func, Instruction, Undef, ties};

/// Where the writer must depart from putting each move just before the op that needs it.
#[derive(Default)]
pub(super) struct Placement {
    /// For a fence, the products whose moves are made before it, in order.
    early: FxHashMap<OpId, Vec<OpId>>,
    /// All those products.
    moved: FxHashSet<OpId>,
    /// The products that need a fence of their own.
    fenced: FxHashSet<OpId>,
}

impl Placement {
    /// The moves to make just before `op`: sets of copies that each happen at once.
    pub(super) fn copies_before(&self, op: Op<'_>, registers: &Registers) -> Vec<Copies> {
        if self.moved.contains(&op.id()) {
            return Vec::new();
        }
        match self.early.get(&op.id()) {
            Some(products) => products.iter().map(|&product| registers.before(op.ir().op(product))).collect(),
            None => vec![registers.before(op)],
        }
    }

    /// Whether a fence must be written between those moves and `op`.
    pub(super) fn needs_fence(&self, op: Op<'_>) -> bool {
        self.fenced.contains(&op.id())
    }
}

/// The registers of `function`, and where the moves between them go.
pub(super) fn choose_registers(
    function: Func<'_>,
    signature: &Signature,
    names: &mut Names,
) -> Result<(Registers, Placement), Diagnostics> {
    if !function.body().ops().any(|op| role(op) == Some(Role::Product)) {
        return Ok((Registers::new(function, signature, names, &[]), Placement::default()));
    }
    let names_before = names.clone();
    let mut registers = Registers::new(function, signature, names, &[]);
    if let Ok(placement) = place(function, &mut registers) {
        return Ok((registers, placement));
    }
    // One value, such as a zero, that starts many accumulators makes them all compete for one register, and the losers
    // are copied at each product. Without it, each accumulator is copied once, where it starts.
    *names = names_before;
    let mut registers = Registers::new(function, signature, names, &shared_starts(function));
    let placement = place(function, &mut registers)?;
    Ok((registers, placement))
}

/// The values that are passed or written over more than once, and that neither a product nor a branch gives.
fn shared_starts(function: Func<'_>) -> Vec<Value<'_>> {
    let mut handed_on = Vec::new();
    for op in function.body().ops() {
        handed_on.extend(ties(op).map(|(_, old)| old));
        for (_, passed) in op.cast::<BranchOp>().into_iter().flat_map(BranchOp::edges) {
            handed_on.extend(passed);
        }
    }
    let is_start = |value: Value<'_>| match value.defining_op() {
        Some(op) => role(op) != Some(Role::Product),
        None => value.block().is_some_and(Block::is_entry),
    };
    let mut seen = FxHashSet::default();
    handed_on.retain(|&value| is_start(value) && !seen.insert(value));
    handed_on
}

/// Corrects `registers`, and says where the moves of `function` go.
fn place(function: Func<'_>, registers: &mut Registers) -> Result<Placement, Diagnostics> {
    let (shared, findings) = analyze(function, registers);
    if !findings.overwriting.is_empty() {
        registers.set_apart(&findings.overwriting);
        let (apart, findings) = analyze(function, registers);
        if findings.unsafe_move.is_none() {
            return Ok(apart);
        }
        registers.set_apart(&[]);
    }
    let Some(UnsafeMove { op, product }) = findings.unsafe_move else { return Ok(shared) };
    let error =
        op.error("cannot be written as PTX: it needs a copy of a register that `wgmma.mma_async` is still using");
    let product = op.ir().op(product).location().clone();
    Err(error.with_note(product, "nothing has waited for this one yet").into())
}

/// What an instruction does to the registers in flight.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Fence,
    Product,
    Commit,
    /// Waits for all but so many of the latest groups.
    Wait(u64),
}

fn role(op: Op<'_>) -> Option<Role> {
    let instruction = op.cast::<Instruction>().filter(|it| it.opcode().name() == "wgmma")?;
    match (instruction.modifiers().iter().next()?.name(), instruction.arguments().as_slice()) {
        ("mma_async", _) => Some(Role::Product),
        // One that may be skipped cannot be relied on.
        _ if instruction.guard().is_some() => None,
        ("fence", _) => Some(Role::Fence),
        ("commit_group", _) => Some(Role::Commit),
        ("wait_group", [Argument::Integer(pending)]) => Some(Role::Wait(pending.cast_unsigned())),
        _ => None,
    }
}

/// The accumulators and the fragment of A of a product.
fn registers_of(product: Op<'_>, registers: &Registers) -> Vec<usize> {
    let fragment = product.cast::<Instruction>().map(Instruction::asynchronous_sources).unwrap_or_default();
    let values = product.results().chain(fragment.into_iter().map(|position| product.operand(position)));
    values.map(|value| registers.number(value)).collect()
}

/// Finds the products whose moves can be made before the last fence of their block.
fn hoist_copies(function: Func<'_>, registers: &Registers) -> Placement {
    let mut placement = Placement::default();
    for block in function.body().blocks() {
        let mut fence = None;
        // The registers that are read, and written, since that fence.
        let (mut read, mut written) = (FxHashSet::default(), FxHashSet::default());
        for op in block.ops() {
            match (role(op), fence) {
                (Some(Role::Fence), _) => {
                    fence = Some(op.id());
                    read.clear();
                    written.clear();
                }
                // What the moves read or write may be in flight above it.
                (Some(Role::Wait(_)), _) => fence = None,
                (Some(Role::Product), Some(fence)) => {
                    let copies = registers.before(op);
                    let is_free = |(to, from): &(usize, usize)| {
                        !written.contains(from) && !written.contains(to) && !read.contains(to)
                    };
                    if !copies.is_empty() && copies.iter().all(is_free) {
                        placement.early.entry(fence).or_default().push(op.id());
                        placement.moved.insert(op.id());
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

/// The latest use of a register by a product that may not be done.
#[derive(Clone, Copy)]
struct Flight {
    product: OpId,
    /// The fewest groups that were committed since, on any path.
    commits: u64,
}

#[derive(Clone, Default)]
struct State {
    in_flight: BTreeMap<usize, Flight>,
    /// The registers of products that a move has touched since the last fence.
    unfenced: BTreeSet<usize>,
}

impl State {
    /// Adds what holds on another path, and says whether that was anything new.
    fn join(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        for (&register, &flight) in &other.in_flight {
            if self.in_flight.get(&register).is_none_or(|known| flight.commits < known.commits) {
                self.in_flight.insert(register, flight);
                has_changed = true;
            }
        }
        for &register in &other.unfenced {
            has_changed |= self.unfenced.insert(register);
        }
        has_changed
    }
}

/// An op that needs a move of a register that `product` has in flight.
#[derive(Clone, Copy)]
struct UnsafeMove<'a> {
    op: Op<'a>,
    product: OpId,
}

#[derive(Default)]
struct Findings<'a> {
    /// The values that are written to a register in flight, perhaps with repeats.
    overwriting: Vec<Value<'a>>,
    unsafe_move: Option<UnsafeMove<'a>>,
}

struct Analysis<'a, 'r> {
    registers: &'r Registers,
    /// The registers of all products. No others need be followed.
    relevant: FxHashSet<usize>,
    placement: Placement,
    findings: Findings<'a>,
}

fn analyze<'a>(function: Func<'a>, registers: &Registers) -> (Placement, Findings<'a>) {
    let products = function.body().ops().filter(|&op| role(op) == Some(Role::Product));
    let relevant = products.flat_map(|product| registers_of(product, registers)).collect();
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
    fn visit_copies(&mut self, op: Op<'a>, copies: &Copies, state: &mut State) {
        for register in copies.iter().flat_map(|&(to, from)| [to, from]) {
            if let Some(flight) = state.in_flight.get(&register) {
                self.findings.unsafe_move.get_or_insert(UnsafeMove { op, product: flight.product });
            }
            if self.relevant.contains(&register) {
                state.unfenced.insert(register);
            }
        }
    }

    fn visit(&mut self, op: Op<'a>, state: &mut State) {
        for copies in self.placement.copies_before(op, self.registers) {
            self.visit_copies(op, &copies, state);
        }
        match role(op) {
            Some(Role::Fence) => state.unfenced.clear(),
            Some(Role::Commit) => state.in_flight.values_mut().for_each(|flight| flight.commits += 1),
            Some(Role::Wait(pending)) => state.in_flight.retain(|_, flight| flight.commits <= pending),
            Some(Role::Product) => {
                // An accumulator may go on from one product to the next, but a new one may not start in its place.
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
                    state.in_flight.insert(register, Flight { product: op.id(), commits: 0 });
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
