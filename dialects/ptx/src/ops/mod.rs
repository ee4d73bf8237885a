//! The ops of the `ptx` dialect.
//!
//! Each [`Opcode`] is an op, and [`Instruction`] is the view of them all. A [`Draft`] builds one.

mod asynchronous;
mod call;
mod control;
mod draft;
mod effects;
mod function;
mod instruction;
mod module;
mod statements;
mod syntax;

pub use call::*;
pub use control::*;
pub use draft::*;
pub use function::*;
pub(crate) use instruction::op_name_of;
pub use instruction::*;
use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Identifier, Op, Registry, Value, Values, Verdict, ensure};
pub use module::*;
pub use statements::*;

use crate::attributes::REGISTER_NAMES;
use crate::isa::Opcode;

/// The values that the results of `op` keep where it does not write them. `None` if `op` is no instruction or call.
fn kept(op: Op<'_>) -> Option<Values<'_>> {
    op.cast::<Instruction>().map(Instruction::kept).or_else(|| op.cast::<Call>().map(Call::kept))
}

/// Each result of `op` with the old value that it keeps. The two are tied: PTX has them in one register.
pub(crate) fn ties(op: Op<'_>) -> impl Iterator<Item = (Value<'_>, Value<'_>)> {
    op.results().zip(kept(op).into_iter().flatten())
}

pub(crate) fn register(registry: &mut Registry) {
    #[cfg(feature = "bytecode")]
    registry.provide(isogloss_bytecode::Encodings::new().properties_by_name());
    registry.op::<Module>().op::<Global>().op::<Func>().op::<Forward>().op::<Alias>().op::<File>().op::<Section>();
    registry.op::<Variable>().op::<Special>().op::<Undef>().op::<Label>().op::<Loc>().op::<Pragma>();
    registry.op::<IntermediateLoc>().op::<IntermediateSource>();
    registry.op::<Call>().op::<Bra>().op::<CondBra>().op::<Brx>().op::<Ret>().op::<Exit>();
    for opcode in Opcode::all() {
        registry.op_named(opcode.op_name());
    }
    registry.verify_attribute(verify_attribute).verify_body(|function, _| crate::rules::check_body(function));
}

fn verify_attribute(op: Op<'_>, name: Identifier, value: &Attribute) -> Verdict {
    let are_texts = || value.get::<Array>().is_some_and(|names| names.iter().all(|name| name.as_text().is_some()));
    ensure!(op, name.as_str() != REGISTER_NAMES || are_texts(), "needs an array of strings in `{name}`");
    Ok(())
}
