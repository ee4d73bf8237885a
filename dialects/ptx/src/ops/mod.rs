//! The ops of the `ptx` dialect.
//!
//! Each [`Opcode`] is an op, and [`Instruction`] is the view of them all. A [`Draft`] builds one.

mod call;
mod control;
mod draft;
mod function;
mod instruction;
mod module;
mod statements;
mod syntax;

pub use call::Call;
pub use control::{Bra, Brx, CondBra, Exit, Ret};
pub use draft::Draft;
pub use function::{Func, Variable, declaration_of};
pub(crate) use instruction::op_name_of;
pub use instruction::{Guard, Instruction};
use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Identifier, Op, Registry, Value, Verdict, ensure};
pub use module::{Alias, File, Forward, Global, Module, Section, target_of};
pub use statements::{Label, Loc, Pragma, Special, Undef};

use crate::attributes::REGISTER_NAMES;
use crate::isa::Opcode;

/// Each result of `op` that is written over an old value, with that.
pub(crate) fn ties(op: Op<'_>) -> impl Iterator<Item = (Value<'_>, Value<'_>)> {
    let kept = op.cast::<Instruction>().map(Instruction::kept).or_else(|| op.cast::<Call>().map(Call::kept));
    op.results().zip(kept.into_iter().flatten())
}

pub(crate) fn register(registry: &mut Registry) {
    registry.op::<Module>().op::<Global>().op::<Func>().op::<Forward>().op::<Alias>().op::<File>().op::<Section>();
    registry.op::<Variable>().op::<Special>().op::<Undef>().op::<Label>().op::<Loc>().op::<Pragma>();
    registry.op::<Call>().op::<Bra>().op::<CondBra>().op::<Brx>().op::<Ret>().op::<Exit>();
    Opcode::all().for_each(|opcode| _ = registry.op_named(opcode.op_name()));
    registry.verify_attribute(verify_attribute).verify_body(|function, _| crate::rules::check_body(function));
}

fn verify_attribute(op: Op<'_>, name: Identifier, value: &Attribute) -> Verdict {
    let are_texts = || value.get::<Array>().is_some_and(|names| names.iter().all(|name| name.as_text().is_some()));
    ensure!(op, name.as_str() != REGISTER_NAMES || are_texts(), "needs an array of strings in `{name}`");
    Ok(())
}
