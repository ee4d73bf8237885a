//! The declared groups of an op's operands and results.

use isogloss_ir::OpName;
use isogloss_ir::define::{Arity, FieldKind};

/// The arity of each group of operands. An op that is not registered has no groups.
pub(super) fn operand_arities(name: OpName) -> impl Iterator<Item = Arity> {
    name.description().fields().filter(|field| matches!(field.kind(), FieldKind::Operand(_))).map(|field| field.arity())
}

/// The arity of each group of results.
pub(super) fn result_arities(name: OpName) -> impl Iterator<Item = Arity> {
    name.description().fields().filter(|field| matches!(field.kind(), FieldKind::Result(_))).map(|field| field.arity())
}

/// Whether a group of this arity may have any number of values.
pub(super) fn is_variadic(arity: Arity) -> bool {
    matches!(arity, Arity::Many | Arity::Lists(_))
}
