//! One search of a module for the few ops that need more than a pattern.

use isogloss_cf::ops as cf;
use isogloss_func::ops as func;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Op, OpId};
use isogloss_passes::conversion::Lowering;

use super::math_library::math_function;
use super::{memref_calls, protocol};

/// What is in one symbol table, without what is in those nested in it. All is in the order of the text.
#[derive(Default)]
pub(super) struct SpecialOps {
    pub(super) nested_tables: Vec<OpId>,
    /// The `cf.assert` ops that stand directly in a function.
    pub(super) assertions: Vec<OpId>,
    /// The ops that LLVM may compile to a call of the math library.
    pub(super) math_ops: Vec<OpId>,
    /// The functions that take memrefs, or have the bare-pointer convention.
    pub(super) memref_functions: Vec<OpId>,
    /// Whether a function or call has an unranked memref as a result.
    pub(super) returns_unranked: bool,
    /// Whether a function or call is variadic or has a calling convention.
    pub(super) states_protocol: bool,
    /// Whether there is an op of a dialect that offers patterns in a [`Lowering`].
    pub(super) has_offered_patterns: bool,
}

impl SpecialOps {
    /// Searches the children of `table` in parallel.
    pub(super) fn of(table: Op<'_>) -> Self {
        let context = table.context();
        let has_patterns = |name: &&str| Lowering::of(context, name).is_some_and(Lowering::has_patterns);
        let offering: Vec<&str> = context.dialects().map(|dialect| dialect.name()).filter(has_patterns).collect();
        let mut whole = Self::default();
        for part in context.map(table.children().collect(), |child| Self::of_child(child, &offering)) {
            whole.nested_tables.extend(part.nested_tables);
            whole.assertions.extend(part.assertions);
            whole.math_ops.extend(part.math_ops);
            whole.memref_functions.extend(part.memref_functions);
            whole.returns_unranked |= part.returns_unranked;
            whole.states_protocol |= part.states_protocol;
            whole.has_offered_patterns |= part.has_offered_patterns;
        }
        whole
    }

    fn of_child(child: Op<'_>, offering: &[&str]) -> Self {
        let mut found = Self::default();
        let mut walk = child.walk();
        while let Some(op) = walk.next() {
            if op.has_trait::<SymbolTable>() {
                found.nested_tables.push(op.id());
                walk.skip_regions();
            } else if op.is::<cf::Assert>() && op.parent().is_some_and(Op::is::<CallableOp>) {
                found.assertions.push(op.id());
            } else if math_function(op).is_some() {
                found.math_ops.push(op.id());
            } else if let Some(function) = op.cast::<func::Func>() {
                let takes_memref = function.function_type().inputs().any(|ty| ty.is::<MemRefType>());
                found.memref_functions.extend((takes_memref || memref_calls::has_bare_pointers(op)).then(|| op.id()));
            }
            found.returns_unranked |= memref_calls::returns_unranked(op);
            found.states_protocol |= protocol::is_stated_by(op);
            found.has_offered_patterns |= offering.contains(&op.name().dialect());
        }
        found
    }
}
