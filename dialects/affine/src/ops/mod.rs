//! The ops of the `affine` dialect.

mod access;
mod apply;
mod control;
mod dma;
mod indices;
mod parallel;
mod syntax;

pub use access::*;
pub use apply::*;
pub use control::*;
pub use dma::*;
pub use indices::*;
use isogloss_ir::affine::AffineMap;
use isogloss_ir::{Block, Op, Region, Verdict, counted, ensure};
pub use parallel::*;

/// The only block of `region`, which its op declares to have exactly one.
pub(crate) fn block_of(region: Region<'_>) -> Block<'_> {
    region.entry().expect("the region has a block")
}

/// The terminator of a valid region of one block.
pub(crate) fn terminator_of(region: Region<'_>) -> Op<'_> {
    block_of(region).last_op().expect("the block has a terminator")
}

/// Checks that `op` has `given` operands for `map`, which the message calls `name`.
fn verify_input_count(op: Op<'_>, name: &str, map: &AffineMap, given: usize) -> Verdict {
    let needed = map.input_count();
    ensure!(op, needed == given, "needs {} for its {name}, not {given}", counted(needed, "operand"));
    Ok(())
}
