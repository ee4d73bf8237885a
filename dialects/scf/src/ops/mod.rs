//! The ops of the `scf` dialect.

mod conditionals;
mod forall;
mod loops;
mod parallel;
mod syntax;

pub use conditionals::*;
pub(crate) use forall::STATIC_BOUND_NAMES;
pub use forall::*;
use isogloss_ir::constraints::AnyType;
use isogloss_ir::interfaces::RegionEdge;
use isogloss_ir::traits::{HasParent, Mergeable, Pure, ReturnLike, Terminator};
use isogloss_ir::{Block, BlockId, BlockPoint, Ir, Op, OpDef, OpId, Region, Type, ValueId, Verdict, op};
use isogloss_passes::interpreter::Interpret;
pub use loops::*;
pub use parallel::*;

/// Ends a region, and passes values to the op that holds the region.
#[op(
    "scf.yield",
    traits(Mergeable, Terminator, HasParent<(ExecuteRegion, For, If, IndexSwitch, While)>, ReturnLike, Pure),
    interfaces(Interpret),
    syntax = "attr-dict ($values^ `:` type($values))?"
)]
pub struct Yield {
    values: Vec<Operand<AnyType>>,
}

/// The only block of `region`, which its op declares to have exactly one.
pub(crate) fn block_of(region: Region<'_>) -> Block<'_> {
    region.entry().expect("the region has a block")
}

/// The terminator of a valid region of one block.
pub(crate) fn terminator_of(region: Region<'_>) -> Op<'_> {
    block_of(region).last_op().expect("the block has a terminator")
}

/// Appends a block to the region of `op` at `position`.
fn add_block(ir: &mut Ir, op: OpId, position: usize, arguments: impl IntoIterator<Item = Type>) -> BlockId {
    let region = ir.op(op).region(position).id();
    ir.create_block(BlockPoint::End(region), arguments)
}

pub(crate) fn types_of(ir: &Ir, values: &[ValueId]) -> Vec<Type> {
    values.iter().map(|&value| ir.value(value).ty()).collect()
}

/// The edge by which the terminator `exit` leaves `op`. Only for an `scf.yield` is it known that the operands become
/// the results.
fn exit_edge<'a>(op: Op<'a>, exit: Op<'a>) -> RegionEdge<'a> {
    let edge = RegionEdge::new(exit, None);
    if exit.is::<Yield>() { edge.forwarding(0, op.results()) } else { edge }
}

/// Checks that `region`, which the error message calls `name`, ends with an op of kind `T`.
fn check_terminator<'a, T: OpDef<'a>>(region: Region<'a>, name: &str) -> Verdict {
    let last = block_of(region).last_op();
    let Some(last) = last.filter(|last| !last.is::<T>()) else { return Ok(()) };
    let error = region.parent().error(format_args!("must end {name} with '{}'", T::op_name()));
    Err(error.with_note(last.location().clone(), format_args!("this is '{}'", last.name())).into())
}
