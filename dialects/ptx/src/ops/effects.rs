//! What the generic passes may do to an instruction.
//!
//! The ISA table says what each form does to memory. Where an instruction stands adds to that in two ways.
//!
//! An asynchronous instruction, such as `wgmma.mma_async`, works on its registers until a later wait, and nothing else
//! may touch them meanwhile. If the instructions that fill two such registers were merged, the writer would have to copy
//! the one value that is left, at a place where that may not be allowed. So such an instruction says that it allocates
//! its result: it is erased if unused, but never merged. And an instruction that reads such a register says that it reads
//! memory, so that one after the wait is not replaced by one before it.
//!
//! The other way is a pragma that speaks of the load after it.

use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::{AsOp, Attribute, Op, OpDef, OpName};

use super::asynchronous::{may_be_used_asynchronously, may_be_written_asynchronously};
use super::{Instruction, IntermediateLoc, Loc, Pragma, Special};
use crate::isa::{Impact, Opcode};

/// Carries the interface for all instructions, as an interface is implemented by the view of one kind of op.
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
