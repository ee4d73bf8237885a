//! Telling which errors of [partial](isogloss_ir::Ir::is_partial) IR only follow from a syntax error.
//!
//! In such IR, an *unread* op stands for each piece of text that could not be read. All checks run as usual, and this
//! module is asked only when one fails, so valid IR does not pay for it. What a dialect's hook has looked at cannot be
//! known. So the failure of an op that touches an unread one is believed only if the rule is of a kind that depends on
//! nothing but types and properties. Any other shows once the syntax error is mended.

use isogloss_ir::interfaces::{BranchOp, CallOp};
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{IsolatedFromAbove, NoEffects, Pure, ReturnLike, Terminator};
use isogloss_ir::{Block, Diagnostic, Op, Region, Value};

fn is_unread(op: Op<'_>) -> bool {
    op.name().is_unread()
}

pub(crate) fn is_from_unread(value: Value<'_>) -> bool {
    value.defining_op().is_some_and(is_unread)
}

/// Whether `op` is unread, or uses a value whose definition is.
pub(crate) fn touches_unread(op: Op<'_>) -> bool {
    is_unread(op) || op.operands().any(is_from_unread)
}

/// Whether an unread op is around `op`, with no isolated op in between.
pub(crate) fn is_in_unread(op: Op<'_>) -> bool {
    op.ir().is_partial() && op.ancestors().take_while(|outer| !outer.has_trait::<IsolatedFromAbove>()).any(is_unread)
}

fn last_ops(op: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    op.regions().flat_map(Region::blocks).filter_map(Block::last_op)
}

/// Whether the failure of the checks of `op` alone may come from an unread op.
pub(crate) fn excuses_op(op: Op<'_>) -> bool {
    if !op.ir().is_partial() || op.check_declared().is_err() {
        return false;
    }
    if is_unread(op) || op.children().any(is_unread) {
        return true;
    }
    // A branch may require its successor to start with some op, as one that unwinds does.
    if op.successors().filter_map(Block::first_op).any(is_unread) {
        return true;
    }
    let is_terminator = op.has_trait::<Terminator>() || op.successors().len() > 0;
    if is_terminator && op.parent().is_some_and(is_unread) {
        return true;
    }
    let computes = (op.has_trait::<Pure>() || op.has_trait::<NoEffects>()) && !op.operands().is_empty();
    let passes_values_on =
        op.has_trait::<ReturnLike>() || op.cast::<BranchOp>().is_some() || op.cast::<CallOp>().is_some();
    let has_rules_on_types = computes || passes_values_on;
    !has_rules_on_types && (touches_unread(op) || is_in_unread(op))
}

/// Whether `error`, which the checks of the regions of `op` gave, may come from an unread op.
pub(crate) fn excuses_regions(op: Op<'_>, error: &Diagnostic) -> bool {
    if !op.ir().is_partial() {
        return false;
    }
    if last_ops(op).any(is_unread) {
        return true;
    }
    // What a region hands back depends neither on the ops before its terminator nor on those around it.
    let is_named =
        |last: Op<'_>| std::iter::once(error).chain(error.notes()).any(|part| part.location() == last.location());
    !last_ops(op).any(is_named) && (touches_unread(op) || is_in_unread(op) || op.children().any(touches_unread))
}

/// Whether `op` refers to a symbol that an unread op seems to define.
pub(crate) fn refers_to_unread<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> bool {
    let mut refers = false;
    if op.ir().is_partial() {
        op.visit_symbol_refs(|symbol| {
            let outermost = isogloss_ir::SymbolRef::new(symbol.root());
            refers |= [symbol, &outermost].into_iter().any(|symbol| tables.resolve(op, symbol).is_some_and(is_unread));
        });
    }
    refers
}
