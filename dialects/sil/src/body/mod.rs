//! The rules of whole functions.

mod archetypes;
mod debug;
mod no_return;

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Diagnostics, Op, Verdict};

use crate::ops::Func;
use crate::{Typing, ownership};

pub(crate) fn verify<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    if op.has_trait::<SymbolTable>() {
        return debug::verify_scopes(op, tables);
    }
    let Some(function) = op.cast::<Func>() else { return Ok(()) };
    let (typing, mut found) = (Typing::at(op, tables), Diagnostics::new());
    found.record(archetypes::verify(function, &typing));
    found.record(debug::verify(function, tables));
    found.record(no_return::verify(function, &typing));
    found.record(ownership::verify(function, typing));
    found.into_verdict()
}
