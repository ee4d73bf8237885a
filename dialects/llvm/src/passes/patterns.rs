//! Pieces for the patterns that lower other dialects to `llvm`.

use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Ir, Verdict};
use isogloss_passes::conversion::Conversion;

pub use super::arith::{fastmath, rename};
pub use super::integers::{Rounded, extreme, index_cast, rounded_quotient};
use super::types::with_llvm_types;

/// Lowers the ops of one `dialect` in the root, by the patterns and rules that `add_patterns` adds. The types become
/// those of LLVM, and the ops of other dialects stay, behind casts.
pub fn apply_patterns(
    ir: &mut Ir,
    dialect: &'static str,
    add_patterns: for<'s> fn(Conversion<'s>) -> Conversion<'s>,
) -> Verdict {
    let tables: Vec<_> =
        ir.root().walk_post_order().filter(|op| op.has_trait::<SymbolTable>()).map(|op| op.id()).collect();
    for table in tables {
        let conversion = add_patterns(Conversion::new().illegal_dialect(dialect));
        with_llvm_types(conversion, ir.op(table))?.apply(ir, table)?;
    }
    Ok(())
}
