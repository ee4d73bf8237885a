//! Putting a copy of a function's body in the place of a call.
//!
//! A body of one block is copied in before the call. For any other, the caller's block is split at the call: the first
//! half runs on into the copy, and each return becomes a jump to the second half, whose arguments are the results.
//! Stack slots of a fixed size go to the caller's entry block, so that a call in a loop does not grow the stack.

use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::traits::{ConstantLike, IsolatedFromAbove, ReturnLike, SymbolTable};
use isogloss_ir::{
    Block, BlockId, BlockPoint, EditError, InsertPoint, Ir, Location, Mapping, NESTING_LIMIT, Op, OpId, Region,
    RegionId, Value,
};

use super::rules::{InlinedCopy, Inlining, Jump, can_be_placed, cost_of, has_placement, is_allowed, rules_of};
use crate::memory::{CarriesValuesOp, Environment, StackSlotOp};

/// How many levels of regions are kept free below the limit, for passes that wrap ops in others.
const NESTING_MARGIN: usize = 10;

fn return_of(block: Block<'_>) -> Option<Op<'_>> {
    block.last_op().filter(|op| op.has_trait::<ReturnLike>())
}

fn may_inline(op: Op<'_>) -> bool {
    is_allowed(op) && op.attribute("no_inline").is_none()
}

/// The body of a function that may be inlined.
#[derive(Clone, Copy)]
pub(super) struct Body {
    function: OpId,
    region: RegionId,
    /// How many ops it holds, at any depth.
    pub(super) size: usize,
    /// About how many instructions those take.
    pub(super) cost: usize,
    /// How many bytes its stack slots have.
    pub(super) frame: u64,
    has_slots: bool,
    /// How deep its regions nest.
    depth: usize,
    /// Whether it is one block that returns.
    is_straight: bool,
    jump: Option<Jump>,
    refers_to_symbols: bool,
    /// Whether one of its ops is valid only in some places.
    has_placement: bool,
}

impl Body {
    /// The body of `function`, unless it can be inlined at no call at all.
    pub(super) fn of<'a>(
        function: CallableOp<'a>,
        environment: &Environment,
        callee_of: impl Fn(CallOp<'a>) -> Option<CallableOp<'a>>,
    ) -> Option<Self> {
        let region = function.callable_region().filter(|_| function.has_trait::<IsolatedFromAbove>())?;
        let mut returns = region.blocks().filter_map(return_of);
        if !may_inline(*function)
            || function.is_interposable()
            || !returns.all(|op| op.operands().types().eq(function.return_types()))
        {
            return None;
        }
        let is_straight = region.single_block().and_then(return_of).is_some();
        let jump = region.blocks().filter_map(Block::last_op).find_map(Inlining::jump_of);
        let mut body = Self {
            function: function.id(),
            region: region.id(),
            size: 0,
            cost: 0,
            frame: 0,
            has_slots: false,
            depth: 0,
            is_straight,
            jump,
            refers_to_symbols: false,
            has_placement: false,
        };
        let mut pending: Vec<(Op<'a>, usize)> = region.ops().map(|op| (op, 0)).collect();
        while let Some((op, depth)) = pending.pop() {
            let is_pinned = |callee: CallableOp<'a>| {
                callee.id() == function.id() || rules_of(*callee).is_some_and(|rules| rules.pins_callers(*callee))
            };
            if !is_allowed(op) || op.cast().and_then(&callee_of).is_some_and(is_pinned) {
                return None;
            }
            if let Some(slot) = op.cast::<StackSlotOp>().filter(|_| is_hoisted(op)) {
                body.has_slots = true;
                body.frame = body.frame.saturating_add(slot.slot_size(environment).unwrap_or(0));
            }
            body.size += 1;
            body.has_placement |= has_placement(op);
            body.cost += cost_of(op);
            body.depth = body.depth.max(depth);
            op.visit_symbol_refs(|_| body.refers_to_symbols = true);
            pending.extend(op.children().map(|child| (child, depth + 1)));
        }
        // Among several blocks, a return must become a jump.
        let needs_jump = !is_straight && region.blocks().any(|block| return_of(block).is_some());
        if needs_jump && jump.is_none() { None } else { Some(body) }
    }

    /// Whether it can take the place of `call`, which is in `caller`.
    pub(super) fn fits<'a>(&self, call: CallOp<'a>, caller: Op<'a>, callee: CallableOp<'a>) -> bool {
        let (Some(home), Some(entry)) = (call.parent_region(), call.ir().region(self.region).entry()) else {
            return false;
        };
        let table = |op: Op<'a>| op.ancestors().find(|outer| outer.might_have_trait::<SymbolTable>());
        let is_terminator = call.block().and_then(Block::terminator) == Some(*call);
        if !may_inline(*call) || (is_terminator && rules_of(*call).is_none()) {
            return false;
        }
        let types_match = call.call_arguments().types().eq(entry.arguments().types())
            && call.results().types().eq(callee.return_types());
        if !types_match || !(self.is_straight || home.allows_several_blocks()) {
            return false;
        }
        // The ops between the call and its function must accept foreign ops in their regions.
        if !call.ancestors().take_while(|&outer| outer != caller).all(is_allowed) {
            return false;
        }
        // Regions that run at the same time cannot share a slot.
        let mut between = call.ancestors().take_while(|&outer| outer != caller);
        if self.has_slots && !between.all(|outer| outer.is::<CarriesValuesOp>()) {
            return false;
        }
        if call.ancestors().count() + self.depth + NESTING_MARGIN >= NESTING_LIMIT {
            return false;
        }
        if self.has_placement && !can_be_placed(call, callee) {
            return false;
        }
        // In another symbol table, a symbol in the body would refer to something else.
        !self.refers_to_symbols || table(*call) == table(*callee)
    }

    /// Whether the dialect of `call`, which is in `caller`, lets it be replaced by this body.
    pub(super) fn suits_dialect(&self, ir: &Ir, call: OpId, caller: OpId) -> bool {
        let (Some(call), Some(callee)) = (ir.op(call).cast::<CallOp>(), ir.op(self.function).cast()) else {
            return false;
        };
        rules_of(*call).is_none_or(|rules| rules.accepts(call, ir.op(caller), callee))
    }

    /// Replaces `call`, which it [fits](Self::fits).
    pub(super) fn splice(
        &self,
        ir: &mut Ir,
        call: OpId,
        caller: OpId,
        environment: &Environment,
    ) -> Result<(), EditError> {
        let view = ir.op(call).cast::<CallOp>().expect("the op is a call");
        let head = view.block().expect("the call is in a block").id();
        let site = view.location().clone();
        let arguments = view.call_arguments().ids();
        let blocks = ir.clone_blocks(self.region, BlockPoint::After(head), &mut Mapping::new())?;
        note_call_site(ir, &blocks, &site);
        let mut copy = InlinedCopy { call, caller, callee: self.function, blocks, arguments, environment };
        adapt(ir, &mut copy)?;
        let InlinedCopy { call, blocks, arguments, .. } = copy;
        let is_straight = self.is_straight && blocks.len() == 1;
        let entry = blocks[0];
        for (parameter, argument) in ir.block(entry).arguments().ids().into_iter().zip(arguments) {
            ir.replace_all_uses(parameter, argument);
        }
        let returns: Vec<OpId> = blocks.iter().filter_map(|&block| return_of(ir.block(block))).map(Op::id).collect();
        let results = if is_straight {
            let results = ir.op(returns[0]).operands().ids();
            ir.erase_op(returns[0])?;
            ir.move_ops(entry, InsertPoint::Before(call))?;
            results
        } else {
            let tail = ir.split_block(call);
            ir.move_block(tail, BlockPoint::After(blocks[blocks.len() - 1]))?;
            for op in returns {
                let jump = self.jump.expect("a body with returns among several blocks has a jump");
                let returned = ir.op(op).operands().ids();
                jump(&mut ir.builder_before(op), tail, &returned);
                ir.erase_op(op)?;
            }
            ir.move_ops(entry, InsertPoint::End(head))?;
            let types: Vec<_> = ir.op(call).results().types().collect();
            types.into_iter().map(|ty| ir.add_argument(tail, ty, site.clone())).collect()
        };
        ir.erase_blocks(&[entry])?;
        ir.replace_op(call, &results)
    }
}

/// Whether `op` is a stack slot that moves to the entry block of the caller.
fn is_hoisted(op: Op<'_>) -> bool {
    let is_constant = |value: Value<'_>| value.defining_op().is_some_and(|op| op.has_trait::<ConstantLike>());
    op.cast::<StackSlotOp>().is_some_and(|slot| slot.starts_undefined())
        && op.block().is_some_and(Block::is_entry)
        && op.parent().is_some_and(|parent| parent.is::<CallableOp>())
        && op.operands().all(is_constant)
}

/// Hoists the slots of `copy`, and lets the dialects change it.
fn adapt(ir: &mut Ir, copy: &mut InlinedCopy<'_>) -> Result<(), EditError> {
    let ops = copy.blocks.iter().flat_map(|&block| ir.block(block).ops()).flat_map(Op::walk);
    let adapted: Vec<_> = ops.filter_map(|op| Some((op.id(), rules_of(op)?))).collect();
    for (op, rules) in adapted {
        rules.adapt_op(ir, op, copy.call)?;
    }

    // The copy's first block is not an entry block, so the originals tell which slots move.
    let original = ir.op(copy.callee).cast::<CallableOp>().and_then(|callee| callee.callable_region()?.entry());
    let is_slot = |op: &Op<'_>| op.is::<StackSlotOp>();
    let pairs =
        original.into_iter().flat_map(Block::ops).filter(is_slot).zip(ir.block(copy.blocks[0]).ops().filter(is_slot));
    let slots: Vec<OpId> = pairs.filter(|&(original, _)| is_hoisted(original)).map(|(_, slot)| slot.id()).collect();
    let top = ir.op(copy.caller).cast::<CallableOp>().and_then(|caller| Some(caller.callable_region()?.entry()?.id()));
    if let Some(top) = top {
        for slot in slots.into_iter().rev() {
            ir.move_op(slot, InsertPoint::Start(top))?;
            for position in 0..ir.op(slot).operands().len() {
                let Some(constant) = ir.op(slot).operand(position).defining_op().map(Op::id) else { continue };
                let own = ir.clone_op(constant, InsertPoint::Before(slot), &mut Mapping::new())?;
                ir.set_operand(slot, position, ir.op(own).result(0).id());
            }
        }
    }
    rules_of(ir.op(copy.call)).map_or(Ok(()), |rules| rules.adapt_call(ir, copy))
}

/// Wraps the location of every op and block argument in `blocks`, at any depth, to say that it was called from `site`.
fn note_call_site(ir: &mut Ir, blocks: &[BlockId], site: &Location) {
    // This fails past the nesting limit of locations. The old location, with the innermost calls, is then kept.
    let called = |location: &Location| Location::call_site(location.clone(), site.clone()).ok();
    let mut arguments = Vec::new();
    let mut ops = Vec::new();
    let mut note_arguments = |block: Block<'_>| {
        for argument in block.arguments() {
            if let Some(location) = called(argument.location()) {
                arguments.push((argument.id(), location));
            }
        }
    };
    for &block in blocks {
        note_arguments(ir.block(block));
        for op in ir.block(block).ops().flat_map(Op::walk) {
            if let Some(location) = called(op.location()) {
                ops.push((op.id(), location));
            }
            for nested in op.regions().flat_map(Region::blocks) {
                note_arguments(nested);
            }
        }
    }

    for (argument, location) in arguments {
        ir.set_argument_location(argument, location);
    }
    for (op, location) in ops {
        ir.set_location(op, location);
    }
}
