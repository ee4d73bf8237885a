//! The ops of the `scf` dialect.

mod choices;
mod forall;
mod loops;
mod parallel;
mod syntax;

pub use choices::*;
pub use forall::*;
pub(crate) use forall::{BOUND_LISTS, DYNAMIC};
use isogloss_ir::constraints::AnyType;
use isogloss_ir::interfaces::RegionEdge;
use isogloss_ir::traits::{HasParent, Mergeable, Pure, ReturnLike, Terminator};
use isogloss_ir::{Block, BlockId, BlockPoint, Ir, Op, OpDef, OpId, Region, Type, ValueId, Verdict, op};
use isogloss_passes::interpreter::Interpret;
pub use loops::*;
pub use parallel::*;

/// Ends a region, and hands values to the op around it.
#[op(
    "scf.yield",
    traits(Mergeable, Terminator, HasParent<(ExecuteRegion, For, If, IndexSwitch, While)>, ReturnLike, Pure),
    interfaces(Interpret),
    syntax = "attr-dict ($values^ `:` type($values))?"
)]
pub struct Yield {
    values: Vec<Operand<AnyType>>,
}

/// The block of a region that is declared to have one.
pub(crate) fn block_of(region: Region<'_>) -> Block<'_> {
    region.entry().expect("the region has a block")
}

/// The terminator of a valid region of one block.
pub(crate) fn end_of(region: Region<'_>) -> Op<'_> {
    block_of(region).last_op().expect("the block has a terminator")
}

/// Gives the region of `op` at `position` a block.
fn add_block(ir: &mut Ir, op: OpId, position: usize, arguments: impl IntoIterator<Item = Type>) -> BlockId {
    let region = ir.op(op).region(position).id();
    ir.create_block(BlockPoint::End(region), arguments)
}

pub(crate) fn types_of(ir: &Ir, values: &[ValueId]) -> Vec<Type> {
    values.iter().map(|&value| ir.value(value).ty()).collect()
}

/// The edge by which `exit` leaves `op`. Only a yield is known to give the results.
fn leaving<'a>(op: Op<'a>, exit: Op<'a>) -> RegionEdge<'a> {
    let edge = RegionEdge::new(exit, None);
    if exit.is::<Yield>() { edge.forwarding(0, op.results()) } else { edge }
}

/// Checks that `region`, which a message calls `name`, ends with a `T`.
fn check_end<'a, T: OpDef<'a>>(region: Region<'a>, name: &str) -> Verdict {
    let last = block_of(region).last_op();
    let Some(last) = last.filter(|last| !last.is::<T>()) else { return Ok(()) };
    let error = region.parent().error(format_args!("must end {name} with '{}'", T::op_name()));
    Err(error.with_note(last.location().clone(), format_args!("this is '{}'", last.name())).into())
}
