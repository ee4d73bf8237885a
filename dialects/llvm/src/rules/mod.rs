//! The rules that LLVM has beyond those of MLIR's dialect.
//!
//! The verifier accepts what MLIR's does, so these are checked where LLVM IR is read and written.

mod instructions;
mod symbols;

pub(crate) use instructions::check_instruction;
use isogloss_ir::{Op, Verdict, ensure};
pub(crate) use symbols::{check_symbol, is_declaration};

/// Checks the alignment of `op` in bytes. MLIR writes 0 for one that is not given.
fn check_alignment(op: Op<'_>, alignment: Option<i64>) -> Verdict {
    let bytes = alignment.unwrap_or(0);
    ensure!(op, bytes >= 0 && bytes.count_ones() <= 1, "has the alignment {bytes}, which is no power of 2");
    ensure!(op, bytes <= 1 << 32, "has an alignment past LLVM's limit of 4 GiB");
    Ok(())
}
