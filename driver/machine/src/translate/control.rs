//! Blocks, branches and returns.

use cranelift_codegen::ir::{self, types};
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, Op, ValueId, Values};
use isogloss_llvm::ops::{self, integer_bits};
use rustc_hash::FxHashMap;

use super::Translator;
use super::exceptions::landing_pad_of;
use super::values::constant_bits;
use crate::data::block_address;
use crate::emit::{Case, Parts};
use crate::unsupported::{Fallible, refuse};

/// A way of a branch is cold if the other is at least this many times as likely.
const COLD_RATIO: u64 = 1000;

/// An edge of a multiway branch. Its block passes the arguments, since a jump table cannot.
struct Trampoline<'a> {
    block: ir::Block,
    target: Block<'a>,
    arguments: Values<'a>,
}

/// Which way `branch` is expected to go, by its weights or by an `llvm.expect` in its condition.
fn expected_way(branch: ops::CondBr<'_>) -> Option<bool> {
    if let Some(weights) = branch.branch_weights() {
        let mut weights = weights.integers().map(|weight| u64::from(weight as u32));
        let (if_true, if_false) = (weights.next()?, weights.next()?);
        return (if_true.max(if_false) >= COLD_RATIO * if_true.min(if_false).max(1)).then_some(if_true > if_false);
    }
    // C's `__builtin_expect` gives a `long`, which the condition compares with zero.
    let mut tested = branch.condition();
    let mut is_negated = false;
    if let Some(compare) = tested.defined_by::<ops::ICmp>().filter(|compare| constant_bits(compare.rhs()) == Some(0)) {
        is_negated = match compare.predicate() {
            isogloss_llvm::attributes::ICmpPredicate::Ne => false,
            isogloss_llvm::attributes::ICmpPredicate::Eq => true,
            _ => return None,
        };
        tested = compare.lhs();
    }
    let hint = tested.defined_by::<ops::Intrinsic>().filter(|hint| hint.llvm_name() == "llvm.expect")?;
    Some((constant_bits(hint.operand(1))? != 0) != is_negated)
}

impl<'a> Translator<'_, 'a> {
    /// Cranelift's block for `block`. It has a parameter for each part of each argument, and two more for a landing pad.
    pub(super) fn block_for(&mut self, block: Block<'a>) -> Fallible<ir::Block> {
        if let Some(&known) = self.blocks.get(&block.id()) {
            return Ok(known);
        }
        let new = self.emit.new_block();
        for ty in block.arguments().types() {
            for &part in &self.emit.shapes.of(ty)?.parts {
                self.emit.add_parameter(new, part);
            }
        }
        if landing_pad_of(block).is_some() {
            self.emit.add_parameter(new, types::I64);
            self.emit.add_parameter(new, types::I64);
        }
        self.blocks.insert(block.id(), new);
        Ok(new)
    }

    pub(super) fn enter_block(&mut self, block: Block<'a>) -> Fallible<()> {
        let translated = self.block_for(block)?;
        self.emit.enter(translated);
        let is_cold = |block: Block<'a>| self.cold_blocks.contains(&block.id());
        if is_cold(block) || block.predecessors().all(is_cold) || landing_pad_of(block).is_some() {
            self.cold_blocks.insert(block.id());
            self.emit.mark_cold();
        }
        let mut next = 0;
        for argument in block.arguments() {
            let count = self.emit.shapes.of(argument.ty())?.parts.len();
            let parts = Parts::from_slice(&self.emit.parameters(translated)[next..next + count]);
            self.set(argument, parts)?;
            next += count;
        }
        Ok(())
    }

    pub(super) fn get_all(&mut self, values: Values<'a>) -> Fallible<Parts> {
        let mut parts = Parts::new();
        for value in values {
            parts.extend(self.get(value)?);
        }
        Ok(parts)
    }

    /// The block that an edge leads to, unless only an exception may enter that.
    fn edge_target(&mut self, target: Block<'a>) -> Fallible<ir::Block> {
        if landing_pad_of(target).is_some() {
            refuse!("only the unwinding of an invoke may lead to a landing pad");
        }
        self.block_for(target)
    }

    pub(super) fn jump_to(&mut self, target: Block<'a>, arguments: Values<'a>) -> Fallible<()> {
        let (target, arguments) = (self.edge_target(target)?, self.get_all(arguments)?);
        self.emit.jump(target, &arguments);
        Ok(())
    }

    pub(super) fn jump(&mut self, op: ops::Br<'a>) -> Fallible<()> {
        self.jump_to(op.target(), op.arguments())
    }

    pub(super) fn branch(&mut self, op: ops::CondBr<'a>) -> Fallible<()> {
        if let Some(way) = expected_way(op) {
            let unlikely = if way { op.else_target() } else { op.then_target() };
            if unlikely.incoming().nth(1).is_none() {
                self.cold_blocks.insert(unlikely.id());
            }
        }
        let condition = self.get_scalar(op.condition())?;
        let (if_true, true_arguments) = (self.edge_target(op.then_target())?, self.get_all(op.then_arguments())?);
        let (if_false, false_arguments) = (self.edge_target(op.else_target())?, self.get_all(op.else_arguments())?);
        self.emit.branch(condition, (if_true, &true_arguments), (if_false, &false_arguments));
        Ok(())
    }

    /// A block without parameters for each successor of `op`. Equal edges share one. The trampolines among them are yet
    /// to be filled.
    fn multiway_targets(&mut self, op: Op<'a>) -> Fallible<(Vec<ir::Block>, Vec<Trampoline<'a>>)> {
        let mut shared: FxHashMap<(BlockId, Vec<ValueId>), ir::Block> = FxHashMap::default();
        let (mut targets, mut trampolines) = (Vec::new(), Vec::new());
        for (target, arguments) in op.cast::<BranchOp>().expect("it has successors with operands").edges() {
            if arguments.is_empty() {
                targets.push(self.edge_target(target)?);
                continue;
            }
            targets.push(*shared.entry((target.id(), arguments.clone().ids())).or_insert_with(|| {
                let block = self.emit.new_block();
                trampolines.push(Trampoline { block, target, arguments: arguments.clone() });
                block
            }));
        }
        Ok((targets, trampolines))
    }

    fn fill_trampolines(&mut self, trampolines: Vec<Trampoline<'a>>) -> Fallible<()> {
        for Trampoline { block, target, arguments } in trampolines {
            self.emit.enter(block);
            self.jump_to(target, arguments)?;
        }
        Ok(())
    }

    pub(super) fn switch(&mut self, op: ops::Switch<'a>) -> Fallible<()> {
        let (width, value) = (self.width_of(op.value())?, self.get_scalar(op.value())?);
        let (targets, trampolines) = self.multiway_targets(*op)?;
        let mut cases = Vec::new();
        for (case, &target) in op.cases().zip(&targets[1..]) {
            let value =
                integer_bits(&case, width).and_then(|bits| bits.to_u128()).expect("a case has the type of the value");
            cases.push(Case { value, target });
        }
        self.emit.switch(value, width, cases, targets[0]);
        self.fill_trampolines(trampolines)
    }

    /// The address of a block is a small number, so this is a switch.
    pub(super) fn indirect_branch(&mut self, op: ops::IndirectBr<'a>) -> Fallible<()> {
        let address = self.get_pointer(op.address())?;
        let (targets, trampolines) = self.multiway_targets(*op)?;
        let mut cases = Vec::new();
        for (block, target) in op.targets().zip(targets) {
            for tag in block.ops().filter_map(Op::cast::<ops::BlockTag>) {
                cases.push(Case { value: block_address(tag.tag().id()), target });
            }
        }
        let (invalid, number) = (self.emit.new_block(), self.emit.resize(address, 64, 32, crate::emit::Sign::Unsigned));
        self.emit.switch(number, 32, cases, invalid);
        self.emit.enter(invalid);
        self.emit.trap();
        self.fill_trampolines(trampolines)
    }

    pub(super) fn leave(&mut self, op: ops::Return<'a>) -> Fallible<()> {
        let parts = self.get_all(op.operands())?;
        self.free_dynamic_slots()?;
        self.emit.leave_function(&self.entry, &parts)
    }

    pub(super) fn unreachable(&mut self) -> Fallible<()> {
        self.emit.trap();
        Ok(())
    }
}
