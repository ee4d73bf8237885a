//! The ops of the `memref` dialect.

mod access;
mod allocation;
mod atomics;
mod casts;
mod dma;
mod globals;
mod queries;
mod reshapes;
mod views;

pub use access::*;
pub use allocation::*;
pub use atomics::*;
pub use casts::*;
pub use dma::*;
pub use globals::*;
use isogloss_ir::{Op, ResultNames, Type, Values, Verdict, counted, ensure};
use isogloss_shaped::{dynamic_count, has_unknown_layout};
pub use queries::*;
pub use reshapes::*;
pub use views::*;

use crate::types::{element_of, has_identity_layout, memory_space_of, memref_rank};

/// Names the result as the op is called, without its dialect.
fn name_after_op(op: Op<'_>, names: &mut ResultNames<'_>) {
    let name = op.name().identifier();
    names.suggest(op.result(0), name.as_str().trim_start_matches("memref."));
}

/// Checks that there is an index for each dimension of the ranked `memref`.
#[inline]
pub fn verify_indices(op: Op<'_>, memref: Type, indices: Values<'_>) -> Verdict {
    let (rank, given) = (memref_rank(memref).unwrap_or(0), indices.len());
    let noun = if rank == 1 { "index" } else { "indices" };
    ensure!(op, given == rank, "needs {rank} {noun} for '{memref}', not {given}");
    Ok(())
}

fn verify_alignment(op: Op<'_>, alignment: Option<i64>) -> Verdict {
    let Some(bytes) = alignment else { return Ok(()) };
    ensure!(op, bytes > 0 && bytes.count_ones() == 1, "has the alignment {bytes}, which is not a power of two");
    Ok(())
}

fn verify_dynamic_sizes(op: Op<'_>, memref: Type, given: usize) -> Verdict {
    let needed = dynamic_count(memref);
    ensure!(op, given == needed, "needs {} for '{memref}', not {given}", counted(needed, "dynamic size"));
    Ok(())
}

fn verify_identity_layout(op: Op<'_>, memref: Type) -> Verdict {
    let may_be_identity = has_identity_layout(memref) || has_unknown_layout(memref);
    ensure!(op, may_be_identity, "needs '{memref}' to have the identity layout");
    Ok(())
}

fn verify_same_element(op: Op<'_>, first: Type, second: Type) -> Verdict {
    ensure!(op, element_of(first) == element_of(second), "needs '{first}' and '{second}' to have one element type");
    Ok(())
}

fn verify_same_space(op: Op<'_>, first: Type, second: Type) -> Verdict {
    let is_same = memory_space_of(first) == memory_space_of(second);
    ensure!(op, is_same, "needs '{first}' and '{second}' to be in one memory space");
    Ok(())
}

/// Implements `MemoryEffects` for ops whose effects are each on one of their operands or results.
macro_rules! effects {
    ($($op:ident: $($kind:ident($field:ident)),*;)*) => {$(
        impl<'a> isogloss_ir::interfaces::MemoryEffects<'a> for $op<'a> {
            fn visit_effects(&self, visit: &mut dyn FnMut(isogloss_ir::interfaces::Effect<'a>)) {
                use isogloss_ir::interfaces::{Effect, EffectKind};
                $(visit(Effect::on(EffectKind::$kind, self.$field()));)*
            }
        }
    )*};
}
use effects;
