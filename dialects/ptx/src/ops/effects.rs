//! The memory effects of instructions, which tell the generic passes what they may erase, merge and move.
//!
//! The ISA table gives the effect of each form. Two things about an instruction's surroundings can add to it.
//!
//! An asynchronous instruction, such as `wgmma.mma_async`, uses its registers until a later wait, and nothing else may
//! touch them meanwhile. If CSE merged the instructions that initialise two such registers, the writer would have to
//! copy the remaining value, at a place where that may not be allowed. So an instruction that initialises one claims to
//! allocate its result: it can be erased if unused, but is never merged. An instruction that reads such a register
//! claims to read memory, so that a read after the wait is not replaced by one before it.
//!
//! The pragma `used_bytes_mask` applies to the load after it, so that load must stay where it is.

use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::{AsOp, Attribute, Op, OpDef, OpName};

use super::asynchronous::{may_be_used_asynchronously, may_be_written_asynchronously};
use super::{Instruction, IntermediateLoc, Loc, Pragma, Special};
use crate::isa::{Impact, Opcode};

/// Implements [`MemoryEffects`] for all instructions. An interface needs an [`OpDef`], which stands for one op name, so
/// [`Instruction`] cannot implement it itself.
#[derive(Clone, Copy)]
pub(super) struct Effects<'a>(Op<'a>);

impl<'a> AsOp<'a> for Effects<'a> {
    fn op(&self) -> Op<'a> {
        self.0
    }
}

impl<'a> OpDef<'a> for Effects<'a> {
    type View<'b> = Effects<'b>;

    fn op_name() -> OpName {
        Opcode::all().next().expect("PTX has instructions").op_name()
    }

    fn wrap(op: Op<'a>) -> Self {
        Self(op)
    }
}

impl<'a> MemoryEffects<'a> for Effects<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        let Some(instruction) = self.0.cast::<Instruction>() else { return };
        let impact = instruction.facts().impact;
        // There is one carry flag, so what writes it must stay where it is.
        let must_stay = instruction.carry_out().is_some() || impact == Impact::Reads && has_byte_mask(instruction);
        if impact == Impact::Writes || must_stay {
            visit(Effect::anywhere(EffectKind::Read));
            visit(Effect::anywhere(EffectKind::Write));
            return;
        }
        if impact == Impact::Reads || self.0.operands().any(may_be_written_asynchronously) {
            visit(Effect::anywhere(EffectKind::Read));
        }
        if let Some(result) = self.0.results().find(|&result| may_be_used_asynchronously(result)) {
            visit(Effect::on(EffectKind::Allocate, result));
        }
    }
}

/// Whether the pragma `used_bytes_mask` says that `load` need fetch only some of its bytes.
///
/// Such a load cannot stand in for another, and if it were erased, the pragma would speak of the next one.
fn has_byte_mask(load: Instruction<'_>) -> bool {
    let is_mask = |string: &Attribute| {
        string.as_text().is_some_and(|text| text.as_bytes().trim_ascii_start().starts_with(b"used_bytes_mask"))
    };
    let mut before = load.previous();
    while let Some(op) = before {
        match op.cast::<Pragma>() {
            Some(pragma) if pragma.strings().iter().any(is_mask) => return true,
            Some(_) => {}
            None if op.is::<Loc>() || op.is::<IntermediateLoc>() || op.is::<Special>() => {}
            None => break,
        }
        before = op.previous();
    }
    false
}
