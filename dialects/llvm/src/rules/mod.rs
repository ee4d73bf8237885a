//! The rules that LLVM has beyond those of MLIR's dialect.
//!
//! The verifier accepts what MLIR's does, so these are checked where LLVM IR is read and written.

mod instructions;
mod symbols;

pub(crate) use instructions::instruction;
use isogloss_ir::{Op, Type, Verdict, ensure};
pub(crate) use symbols::{is_declaration, symbol};

use crate::types::{LabelType, MetadataType, TokenType};

/// Whether a value of this type must be traceable to its definition.
pub(crate) fn is_abstract(ty: Type) -> bool {
    ty.is::<TokenType>() || ty.is::<MetadataType>() || ty.is::<LabelType>()
}

/// MLIR writes 0 for an alignment that is not given.
fn alignment(op: Op<'_>, alignment: Option<i64>) -> Verdict {
    let bytes = alignment.unwrap_or(0);
    ensure!(op, bytes >= 0 && bytes.count_ones() <= 1, "has the alignment {bytes}, which is no power of 2");
    ensure!(op, bytes <= 1 << 32, "has an alignment past LLVM's limit of 4 GiB");
    Ok(())
}
