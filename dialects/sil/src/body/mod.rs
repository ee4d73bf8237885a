//! The rules that concern a whole function, or a whole module.
//!
//! The verifier runs these in its second phase, once each op is valid on its own and dominance holds.

mod debug;
mod legal_types;
mod no_return;

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Diagnostics, Op, Verdict};

use crate::ops::Func;
use crate::{Typing, ownership};

/// Checks the body of `op`, if that is a module or a `sil.func`.
pub(crate) fn verify<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    if op.has_trait::<SymbolTable>() {
        return debug::verify_scope_declarations(op, tables);
    }
    let Some(function) = op.cast::<Func>() else { return Ok(()) };
    let typing = Typing::at(op, tables);
    let mut errors = Diagnostics::new();
    errors.record(legal_types::verify(function, &typing));
    errors.record(debug::verify(function, tables));
    errors.record(no_return::verify(function, &typing));
    errors.record(ownership::verify(function, typing));
    errors.into_verdict()
}
