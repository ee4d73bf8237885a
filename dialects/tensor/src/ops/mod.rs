//! The ops. Where the result type takes some computing, the op has a function `create` that does it.

mod cast;
mod create;
mod element;
mod gather;
mod pad;
mod reshape;
mod slice;

pub use cast::{Bitcast, Cast};
pub use create::{Concat, Empty, FromElements, Generate, Splat, Yield};
pub use element::{Dim, Extract, Insert, Rank};
pub use gather::{Gather, GatherBuilder, Scatter, ScatterBuilder};
use isogloss_ir::{Op, Region, ResultNames, Type, Verdict, counted, ensure};
pub(crate) use pad::padded_sizes;
pub use pad::{Pad, PadBuilder};
pub use reshape::{CollapseShape, ExpandShape, Reshape};
pub use slice::{ExtractSlice, InsertSlice, ParallelInsertSlice};

/// The hook that calls the result of an op `name`.
fn result_named(name: &'static str) -> impl Fn(Op<'_>, &mut ResultNames<'_>) {
    move |op, names| names.suggest(op.result(0), name)
}

/// Checks that two tensor types have one element type.
fn verify_same_element(op: Op<'_>, a: Type, b: Type) -> Verdict {
    ensure!(op, a.element_or_self() == b.element_or_self(), "needs one element type in '{a}' and '{b}'");
    Ok(())
}

/// Checks a region that computes an element of the op's result from its indices.
fn verify_element_body(op: Op<'_>, body: Region<'_>) -> Verdict {
    let (ty, block) = (op.result(0).ty(), body.entry().expect("it has one block"));
    let rank = isogloss_shaped::rank_of(ty).expect("the result is ranked");
    let takes_indices = block.arguments().types().eq(std::iter::repeat_n(Type::index(), rank));
    ensure!(op, takes_indices, "needs its body to take {} of type index", counted(rank, "argument"));
    if let Some(end) = block.last_op().and_then(Op::cast::<Yield>) {
        let (yielded, element) = (end.value().ty(), ty.element_or_self());
        ensure!(op, yielded == element, "needs its body to yield a '{element}', not a '{yielded}'");
    }
    Ok(())
}
