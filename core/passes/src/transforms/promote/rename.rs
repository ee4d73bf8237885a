//! Replacing the loads and stores of segments by SSA values.
//!
//! Each region that has accesses gets an [`SsaBuilder`], which is told the accesses block by block in reverse postorder.
//! To the region around it, an op with accesses inside is itself an access: it reads all the segments that they use,
//! and writes those that they write. For that it is rebuilt with more results, and if it is a loop with more operands
//! and region arguments.

use std::ops::Range;

use isogloss_ir::interfaces::RegionBranchOp;
use isogloss_ir::{
    BlockId, BlockPoint, Builder, EditError, InsertPoint, Ir, Op, OpId, Region, RegionId, Type, ValueId, with_stack,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Plan;
use super::bits::{Bytes, Converter};
use super::segments::{intersection, overlapping, value_size};
use super::uses::{Role, SlotAccess};
use crate::memory::{Access, CarriesValuesOp, Carrying, Environment, MemoryAccessOp};
use crate::ssa::{SsaBuilder, Variable};

/// A segment that becomes a value, by the positions of its plan and of itself in that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Piece {
    plan: usize,
    segment: usize,
}

enum Action {
    /// The slot is made anew, as it may be in each turn of a loop.
    Allocate {
        plan: usize,
    },
    Access {
        plan: usize,
        role: Role,
        range: Range<u64>,
    },
    /// The op has steps in its regions.
    Enter,
}

struct Step {
    op: OpId,
    action: Action,
}

/// The pieces from outside an op that are accessed inside it, each with whether it is written.
type Captures = FxHashMap<Piece, bool>;

pub(super) fn rename(ir: &mut Ir, plans: &[Plan], environment: &Environment) -> Result<(), EditError> {
    let mut renamer = Renamer { plans, environment, steps: FxHashMap::default(), captures: FxHashMap::default() };
    for (number, plan) in plans.iter().enumerate() {
        let slot = ir.op(plan.slot);
        // In an entry block, the builder makes the first value only if it is needed.
        if slot.block().is_some_and(|block| !block.is_entry()) {
            renamer.add_step(slot, Action::Allocate { plan: number });
        }
        for access in &plan.uses.accesses {
            renamer.add_access(ir, number, access);
        }
    }
    let regions: Vec<RegionId> = ir.root().regions().map(Region::id).collect();
    for region in regions {
        renamer.rename_region(ir, region, &[], &[], 0)?;
    }
    Ok(())
}

struct Renamer<'r> {
    plans: &'r [Plan],
    environment: &'r Environment,
    steps: FxHashMap<BlockId, Vec<Step>>,
    /// For each op that has a step to enter it.
    captures: FxHashMap<OpId, Captures>,
}

/// The variables of one region.
struct Variables {
    ssa: SsaBuilder,
    of_piece: FxHashMap<Piece, Variable>,
    /// By the index of their variable.
    pieces: Vec<Piece>,
}

impl Variables {
    fn of(&mut self, piece: Piece, ty: Type) -> Variable {
        *self.of_piece.entry(piece).or_insert_with(|| {
            self.pieces.push(piece);
            self.ssa.declare(ty)
        })
    }
}

impl Renamer<'_> {
    fn range(&self, piece: Piece) -> Range<u64> {
        self.plans[piece.plan].segments[piece.segment].range.clone()
    }

    fn ty(&self, piece: Piece) -> Type {
        self.plans[piece.plan].segments[piece.segment].ty.expect("a piece is a value")
    }

    fn pieces(&self, plan: usize, range: &Range<u64>) -> SmallVec<[Piece; 2]> {
        let segments = &self.plans[plan].segments;
        let values = overlapping(segments, range).filter(|&segment| segments[segment].is_value());
        values.map(|segment| Piece { plan, segment }).collect()
    }

    /// Adds a step at `op`, and those that lead to it from the root.
    fn add_step(&mut self, op: Op<'_>, action: Action) {
        let mut next = Some((op, action));
        while let Some((op, action)) = next.take()
            && let Some(block) = op.block()
        {
            self.steps.entry(block.id()).or_default().push(Step { op: op.id(), action });
            let holder = block.parent().filter(|&holder| holder != op.ir().root());
            if let Some(holder) = holder.filter(|holder| !self.captures.contains_key(&holder.id())) {
                self.captures.insert(holder.id(), Captures::default());
                next = Some((holder, Action::Enter));
            }
        }
    }

    fn add_access(&mut self, ir: &Ir, plan: usize, access: &SlotAccess) {
        let (Some(ty), Some(offset)) = (access.role.value_type(), access.offset) else { return };
        let range = offset.unsigned_abs()..offset.unsigned_abs() + value_size(ty, self.environment);
        let pieces = self.pieces(plan, &range);
        if pieces.is_empty() {
            return;
        }
        let op = ir.op(access.op);
        self.add_step(op, Action::Access { plan, role: access.role, range });
        let (home, writes) = (ir.op(self.plans[plan].slot).parent(), access.role.writes());
        for piece in pieces {
            for holder in op.ancestors().take_while(|&holder| Some(holder) != home) {
                let captures = self.captures.entry(holder.id()).or_default();
                // The ops further out then know it too.
                if captures.get(&piece).is_some_and(|&is_written| is_written || !writes) {
                    break;
                }
                captures.insert(piece, writes);
            }
        }
    }

    /// Renames the accesses in `region`. It starts with the pieces `given`, and passes those `passed` on at each exit.
    fn rename_region(
        &mut self,
        ir: &mut Ir,
        region: RegionId,
        given: &[(Piece, ValueId)],
        passed: &[Piece],
        depth: usize,
    ) -> Result<(), EditError> {
        let blocks: Vec<BlockId> = ir.region(region).reverse_postorder().map(Into::into).collect();
        if passed.is_empty() && !blocks.iter().any(|block| self.steps.contains_key(block)) {
            return Ok(());
        }
        let variables =
            &mut Variables { ssa: SsaBuilder::new(region), of_piece: FxHashMap::default(), pieces: Vec::new() };
        for &(piece, value) in given {
            let variable = variables.of(piece, self.ty(piece));
            variables.ssa.write(ir, variable, blocks[0], value);
        }
        for block in blocks {
            let mut steps = self.steps.remove(&block).unwrap_or_default();
            steps.sort_by(|first, second| {
                let (first, second) = (ir.op(first.op), ir.op(second.op));
                second.is_before(first).cmp(&first.is_before(second))
            });
            for step in steps {
                self.perform(ir, variables, block, step, depth)?;
            }
            let exit = ir.block(block).last_op().filter(|last| last.successors().len() == 0 && !passed.is_empty());
            if let Some(exit) = exit.map(Op::id) {
                let values: Vec<ValueId> = passed.iter().map(|&piece| self.read(ir, variables, block, piece)).collect();
                append_operands(ir, exit, &values);
            }
        }

        let pieces = std::mem::take(&mut variables.pieces);
        let ssa = std::mem::replace(&mut variables.ssa, SsaBuilder::new(region));
        let initial = |b: &mut Builder<'_>, variable: Variable, ty| {
            self.plans[pieces[variable.index()].plan].rules.initial_value(b, ty)
        };
        let joins = ssa.finish_with_undefined(ir, initial).expect("each edge of the region can pass values");
        for (variable, argument) in joins {
            self.describe_argument(ir, pieces[variable.index()], argument);
        }
        Ok(())
    }

    fn read(&self, ir: &mut Ir, variables: &mut Variables, block: BlockId, piece: Piece) -> ValueId {
        let variable = variables.of(piece, self.ty(piece));
        variables.ssa.read(ir, variable, block)
    }

    fn write(&self, ir: &Ir, variables: &mut Variables, block: BlockId, piece: Piece, value: ValueId) {
        let variable = variables.of(piece, self.ty(piece));
        variables.ssa.write(ir, variable, block, value);
    }

    fn perform(
        &mut self,
        ir: &mut Ir,
        variables: &mut Variables,
        block: BlockId,
        Step { op, action }: Step,
        depth: usize,
    ) -> Result<(), EditError> {
        match action {
            Action::Allocate { plan } => {
                for piece in self.pieces(plan, &(0..u64::MAX)) {
                    let value = self.plans[plan].rules.initial_value(&mut ir.builder_before(op), self.ty(piece));
                    self.write(ir, variables, block, piece, value);
                }
                Ok(())
            }
            Action::Access { plan, role: Role::Load(ty), range } => {
                let converter = Converter { rules: self.plans[plan].rules.bytes(), environment: self.environment };
                let mut parts: SmallVec<[Bytes; 1]> = SmallVec::new();
                for piece in self.pieces(plan, &range) {
                    let whole = Bytes { value: self.read(ir, variables, block, piece), range: self.range(piece) };
                    let wanted = intersection(&whole.range, &range);
                    parts.push(converter.extract(&mut ir.builder_before(op), &whole, wanted));
                }
                let value = converter.join(&mut ir.builder_before(op), &parts, ty);
                ir.replace_op(op, &[value])
            }
            Action::Access { plan, range, .. } => {
                self.store(ir, variables, block, op, plan, range);
                ir.erase_op(op)
            }
            Action::Enter => with_stack(depth, || self.enter(ir, variables, block, op, depth + 1)),
        }
    }

    fn store(&self, ir: &mut Ir, variables: &mut Variables, block: BlockId, op: OpId, plan: usize, range: Range<u64>) {
        let access = ir.op(op).cast::<MemoryAccessOp>().and_then(|store| store.access(self.environment));
        let Some(Access::Store(_, value)) = access else { unreachable!("the op was found to be a store") };
        let stored = Bytes { value: value.id(), range };
        let converter = Converter { rules: self.plans[plan].rules.bytes(), environment: self.environment };
        for piece in self.pieces(plan, &stored.range) {
            let range = self.range(piece);
            let part = converter.extract(&mut ir.builder_before(op), &stored, intersection(&stored.range, &range));
            let mut value = part.value;
            if part.range != range {
                let old = Bytes { value: self.read(ir, variables, block, piece), range };
                value = converter.replace(&mut ir.builder_before(op), &old, &part);
            }
            let value = converter.reinterpret(&mut ir.builder_before(op), value, self.ty(piece));
            self.write(ir, variables, block, piece, value);
            self.describe(ir, InsertPoint::Before(op), piece, value);
        }
    }

    /// Renames the accesses in the regions of `op`.
    fn enter(
        &mut self,
        ir: &mut Ir,
        variables: &mut Variables,
        block: BlockId,
        mut op: OpId,
        depth: usize,
    ) -> Result<(), EditError> {
        let mut captures: Vec<(Piece, bool)> = self.captures.remove(&op).unwrap_or_default().into_iter().collect();
        // Those that are written come last.
        captures.sort_unstable_by_key(|&(piece, is_written)| (is_written, piece));
        let written: Vec<Piece> = captures.iter().filter(|capture| capture.1).map(|capture| capture.0).collect();
        let first_written = captures.len() - written.len();
        let mut given: Vec<(Piece, ValueId)> =
            captures.iter().map(|&(piece, _)| (piece, self.read(ir, variables, block, piece))).collect();

        let carrying = ir.op(op).cast::<CarriesValuesOp>().filter(|_| !written.is_empty()).and_then(|op| op.carrying());
        if let Some(carrying) = carrying {
            let initial: Vec<ValueId> = given[first_written..].iter().map(|&(_, value)| value).collect();
            op = with_more_results(ir, op, carrying, &initial)?;
        }
        let regions: Vec<Region<'_>> = ir.op(op).regions().collect();
        let regions: Vec<(RegionId, BlockId)> =
            regions.into_iter().filter_map(|region| Some((region.id(), region.entry()?.id()))).collect();
        for (region, entry) in regions {
            if matches!(carrying, Some(Carrying::Loop { .. })) {
                for (piece, value) in &mut given[first_written..] {
                    *value = ir.add_argument(entry, self.ty(*piece), ir.op(op).location().clone());
                    self.describe_argument(ir, *piece, *value);
                }
            }
            self.rename_region(ir, region, &given, &written, depth)?;
        }

        let results = ir.op(op).results().ids();
        for (&piece, &result) in written.iter().zip(&results[results.len() - written.len()..]) {
            self.write(ir, variables, block, piece, result);
            self.describe(ir, InsertPoint::After(op), piece, result);
        }
        Ok(())
    }

    fn describe_argument(&self, ir: &mut Ir, piece: Piece, argument: ValueId) {
        if let Some(block) = ir.value(argument).block().map(Into::into) {
            self.describe(ir, InsertPoint::Start(block), piece, argument);
        }
    }

    /// Tells a debugger that `piece` is `value` from `point` on.
    fn describe(&self, ir: &mut Ir, point: InsertPoint, piece: Piece, value: ValueId) {
        let plan = &self.plans[piece.plan];
        let range = self.range(piece);
        let is_whole = range.start == 0 && self.environment.stride_of(self.ty(piece)) >= plan.size;
        for &declaration in &plan.uses.declarations {
            let location = ir.op(declaration).location().clone();
            let part = (!is_whole).then(|| range.clone());
            plan.rules.describe(ir.builder(point).at(location), declaration, value, part);
        }
    }
}

fn append_operands(ir: &mut Ir, op: OpId, values: &[ValueId]) {
    let mut operands = ir.op(op).operands().ids();
    operands.extend(values);
    ir.set_operands(op, &operands);
}

/// Rebuilds `op` with one more result for each of `initial`, and if it is a loop with those as more operands.
fn with_more_results(ir: &mut Ir, op: OpId, carrying: Carrying, initial: &[ValueId]) -> Result<OpId, EditError> {
    let old = ir.op(op);
    let (result_count, region_count) = (old.results().len(), old.regions().len());
    let exit = old.cast::<RegionBranchOp>().and_then(|branch| branch.exits().next()).map(Op::id);
    let mut state = old.header();
    state.add_operands(old.operands().ids()).add_empty_regions(region_count);
    state.add_results(old.result_types().chain(initial.iter().map(|&value| ir.value(value).ty())));
    let new = ir.create_op(InsertPoint::Before(op), state);
    if let Carrying::Loop { initial_group } = carrying {
        let mut operands = ir.op(new).operand_group(initial_group).ids();
        operands.extend(initial);
        ir.set_operand_group(new, initial_group, &operands);
    }
    for position in 0..region_count {
        let region = ir.op(new).region(position).id();
        ir.move_blocks(ir.op(op).region(position).id(), BlockPoint::End(region))?;
        if let Some(exit) = exit.filter(|_| ir.region(region).is_empty()) {
            let block = ir.create_block(BlockPoint::End(region), []);
            ir.create_op(InsertPoint::End(block), ir.op(exit).header());
        }
    }
    let results = ir.op(new).results().slice(..result_count).ids();
    ir.replace_op(op, &results)?;
    Ok(new)
}
