//! The rules of whole functions.

mod archetypes;

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Op, Verdict};

use crate::ops::Func;

pub(crate) fn verify<'a>(op: Op<'a>, _tables: &SymbolTables<'a>) -> Verdict {
    let Some(function) = op.cast::<Func>() else { return Ok(()) };
    archetypes::verify(function)
}
