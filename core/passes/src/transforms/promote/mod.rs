//! `--mem2reg` and `--sroa`: turning stack slots into SSA values.
//!
//! Both passes are one algorithm, which goes in rounds:
//!
//! 1. [`uses`] follows the address of each slot to all its accesses. If it gets anywhere else, the slot stays.
//! 2. [`segments`] divides the slot into ranges of bytes that can each be one value. `mem2reg` takes only slots that are
//!    one such range, always accessed as one type.
//! 3. [`expand`] replaces the copies, fills and accesses of whole aggregates by loads and stores of those ranges. A copy
//!    between two slots thereby changes the other one, which goes through these steps again.
//! 4. [`rename`] makes each range a variable, and puts all variables into SSA form at once. So no smaller slots are ever
//!    made. Ranges that cannot be values, such as long arrays that are only copied, stay in the slot that they are in.
//!
//! A slot whose address was stored in a promoted slot is tried again in the next round. All rounds draw on one budget,
//! which is a multiple of the size of the function.

mod bits;
mod expand;
mod rename;
mod segments;
mod uses;

use std::collections::VecDeque;

use isogloss_ir::{EditError, Ir, Op, OpId, Region, RegionId, Value, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

use self::segments::Segment;
use self::uses::{Obstacle, Role, SlotUses, UseFinder};
use crate::memory::timeline::own_regions;
use crate::memory::{Environment, SlotRules, Slots, StackSlotOp};
use crate::rewrite::erase_unreachable_blocks;
use crate::{Run, pass};

/// How many uses and blocks may be looked at in all, for each op of the function.
const BUDGET_PER_OP: usize = 64;

pass! {
    /// Turns the stack slots that are only loaded and stored, always as one type, into SSA values.
    pub struct Mem2Reg("mem2reg", Bodies, mem2reg);
    statistics {
        /// Slots that are gone.
        PROMOTED = "promoted-slots",
    }
    reads_environment = true;
    replaces_values = true;
}

pass! {
    /// Splits stack slots by the ranges of bytes that are accessed, and turns those into SSA values.
    ///
    /// It sees through copies, fills and accesses as other types, and does all that `mem2reg` does.
    pub struct Sroa("sroa", Bodies, sroa);
    statistics {
        /// Slots that are gone.
        PROMOTED = "destructured-slots",
    }
    reads_environment = true;
    replaces_values = true;
}

fn mem2reg(_: &Mem2Reg, run: &mut Run<'_>) -> Verdict {
    let environment = run.environment();
    let promoted = promote(run, &environment, false)?;
    run.count(Mem2Reg::PROMOTED, promoted);
    Ok(())
}

fn sroa(_: &Sroa, run: &mut Run<'_>) -> Verdict {
    let environment = run.environment();
    let promoted = promote(run, &environment, true)?;
    run.count(Sroa::PROMOTED, promoted);
    Ok(())
}

/// Promotes the slots in the root of `ir`, and returns how many are gone.
fn promote(ir: &mut Ir, environment: &Environment, may_split: bool) -> Result<usize, EditError> {
    let regions = own_regions(ir.root());
    if !regions.iter().flat_map(|region| region.ops()).any(|op| op.is::<StackSlotOp>()) {
        return Ok(0);
    }
    // Renaming needs each definition to be met before its uses.
    let branching: Vec<RegionId> = regions.iter().filter(|it| it.blocks().nth(1).is_some()).map(|it| it.id()).collect();
    for region in branching {
        erase_unreachable_blocks(ir, region)?;
    }
    let regions = own_regions(ir.root());
    let ops = || regions.iter().copied().flat_map(Region::ops);
    let block_count = regions.iter().copied().flat_map(Region::blocks).count();
    let mut promoter = Promoter {
        environment,
        may_split,
        finder: UseFinder::new(environment),
        budget: BUDGET_PER_OP * ops().count(),
        queue: VecDeque::new(),
        queued: FxHashSet::default(),
        plans: Vec::new(),
        plan_numbers: FxHashMap::default(),
        waiting: FxHashMap::default(),
        promoted: 0,
    };
    for slot in ops().filter(|op| op.is::<StackSlotOp>()) {
        promoter.enqueue(slot.id());
    }
    while !promoter.queue.is_empty() && promoter.budget > 0 {
        promoter.budget = promoter.budget.saturating_sub(block_count);
        promoter.round(ir)?;
    }
    Ok(promoter.promoted)
}

/// A slot that is ready to be renamed.
struct Plan {
    slot: OpId,
    rules: &'static dyn SlotRules,
    uses: SlotUses,
    /// In order, and without overlap.
    segments: Vec<Segment>,
    /// Its size in bytes, if that is known.
    size: Option<u64>,
}

struct Promoter<'e> {
    environment: &'e Environment,
    may_split: bool,
    finder: UseFinder<'e>,
    budget: usize,
    queue: VecDeque<OpId>,
    queued: FxHashSet<OpId>,
    /// A plan is taken out again if its slot gets other accesses.
    plans: Vec<Option<Plan>>,
    plan_numbers: FxHashMap<OpId, usize>,
    /// The slots that must stay as long as some op uses their address as data, by that op.
    waiting: FxHashMap<OpId, Vec<OpId>>,
    promoted: usize,
}

impl Promoter<'_> {
    fn enqueue(&mut self, slot: OpId) {
        if let Some(number) = self.plan_numbers.remove(&slot) {
            self.plans[number] = None;
        }
        if self.queued.insert(slot) {
            self.queue.push_back(slot);
        }
    }

    fn round(&mut self, ir: &mut Ir) -> Result<(), EditError> {
        while self.budget > 0
            && let Some(slot) = self.queue.pop_front()
        {
            self.queued.remove(&slot);
            self.prepare(ir, slot)?;
        }
        self.plan_numbers.clear();
        let plans: Vec<Plan> = self.plans.drain(..).flatten().collect();
        rename::rename(ir, &plans, self.environment)?;
        for plan in &plans {
            self.finish(ir, plan.slot, plan.rules, &plan.uses)?;
        }
        Ok(())
    }

    /// Plans how to promote `slot`, or else changes its accesses so that a later try can.
    fn prepare(&mut self, ir: &mut Ir, slot: OpId) -> Result<(), EditError> {
        let Some(view) = ir.try_op(slot).and_then(Op::cast::<StackSlotOp>) else { return Ok(()) };
        let (Some(rules), Some(content)) = (Slots::of(*view), view.content_type()) else { return Ok(()) };
        let size = view.slot_size(self.environment);
        let uses = match self.finder.find(*view, &mut self.budget) {
            Ok(uses) => uses,
            Err(Obstacle(op)) => {
                self.waiting.entry(op).or_default().push(slot);
                return Ok(());
            }
        };
        let mut segments = segments::as_one_value(&uses, self.environment);
        if segments.is_none() && self.may_split {
            let layout = size.map(|size| segments::Layout { content, size, bytes: rules.bytes() });
            if let Some(layout) = &layout {
                if expand::aggregates(ir, &uses, layout, self.environment)? {
                    self.enqueue(slot);
                    return Ok(());
                }
                segments = segments::divide(&uses, layout, self.environment);
            }
        }
        let Some(segments) = segments else {
            let is_read = uses.accesses.iter().any(|access| matches!(access.role, Role::Load(_) | Role::CopyOut));
            return if is_read || !self.may_split { Ok(()) } else { self.erase_writes(ir, slot, rules, &uses) };
        };
        if let Some(bytes) = rules.bytes() {
            let expansion = expand::transfers(ir, &uses, &segments, bytes, self.environment)?;
            if expansion.has_changed {
                for changed in expansion.other_slots.into_iter().chain([slot]) {
                    self.enqueue(changed);
                }
                return Ok(());
            }
        }
        if segments.is_empty() || segments.iter().any(Segment::is_value) {
            self.plan_numbers.insert(slot, self.plans.len());
            self.plans.push(Some(Plan { slot, rules, uses, segments, size }));
        }
        Ok(())
    }

    /// Erases a slot that is never read, though its writes cannot be told apart.
    fn erase_writes(
        &mut self,
        ir: &mut Ir,
        slot: OpId,
        rules: &dyn SlotRules,
        uses: &SlotUses,
    ) -> Result<(), EditError> {
        for access in &uses.accesses {
            if let Some(other) = expand::other_slot(ir.op(access.op), access.role, self.environment) {
                self.enqueue(other);
            }
            ir.erase_op(access.op)?;
        }
        self.finish(ir, slot, rules, uses)
    }

    /// Erases what is left of `slot` once its accesses are gone, and wakes the slots whose address those stored.
    fn finish(&mut self, ir: &mut Ir, slot: OpId, rules: &dyn SlotRules, uses: &SlotUses) -> Result<(), EditError> {
        let mut is_accessed = false;
        for access in &uses.accesses {
            if ir.try_op(access.op).is_some() {
                is_accessed = true;
            } else {
                for woken in self.waiting.remove(&access.op).unwrap_or_default() {
                    self.enqueue(woken);
                }
            }
        }
        // Even a slot that stays no longer holds all of its variable.
        let wrapped = uses.declarations.iter().flat_map(|&op| ir.op(op).results()).flat_map(Value::users);
        let mut declarations: Vec<OpId> = wrapped.map(Op::id).collect();
        declarations.extend(&uses.declarations);
        ir.erase_ops(&declarations)?;
        for &(observer, position) in &uses.observers {
            if let Some(ty) = ir.try_op(observer).map(|observer| observer.operand(position).ty()) {
                let nothing = rules.initial_value(&mut ir.builder_before(observer), ty);
                ir.set_operand(observer, position, nothing);
            }
        }
        if !is_accessed {
            let rest: Vec<OpId> = uses.markers.iter().chain(&uses.pointers).copied().chain([slot]).collect();
            ir.erase_ops(&rest)?;
            self.promoted += 1;
        }
        Ok(())
    }
}
