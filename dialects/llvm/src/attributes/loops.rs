//! Hints for LLVM's loop optimizations. A parameter that is left out leaves the choice to LLVM.
//!
//! A follow-up is the annotation for a loop that results from the transformation.

use isogloss_ir::define::{AnyInteger, Attr, CommaList};
use isogloss_ir::{Invalid, Location, LocationKind, Registry, attr_def};

use super::AccessGroup;

/// The hints for one loop. Each branch back to the loop's header has it as its `loop_annotation`.
#[attr_def("llvm.loop_annotation", alias, camel_case, syntax = "`<` struct(params) `>`", verify = verify_annotation)]
#[derive(Default)]
pub struct LoopAnnotation {
    /// Whether to do only the transformations that are asked for.
    pub disable_nonforced: Option<bool>,
    /// The hints for vectorization.
    pub vectorize: Option<Attr<Vectorize>>,
    /// The hints for interleaving.
    pub interleave: Option<Attr<Interleave>>,
    /// The hints for unrolling.
    pub unroll: Option<Attr<Unroll>>,
    /// The hints for unrolling an outer loop and fusing the inner ones.
    pub unroll_and_jam: Option<Attr<UnrollAndJam>>,
    /// The hints for moving invariant code.
    pub licm: Option<Attr<Licm>>,
    /// The hints for splitting the loop into several.
    pub distribute: Option<Attr<Distribute>>,
    /// The hints for software pipelining.
    pub pipeline: Option<Attr<Pipeline>>,
    /// What has been peeled off.
    pub peeled: Option<Attr<Peeled>>,
    /// The hints for moving a condition out.
    pub unswitch: Option<Attr<Unswitch>>,
    /// Whether the loop must end or have an effect.
    pub must_progress: Option<bool>,
    /// Whether it has been vectorized already.
    pub is_vectorized: Option<bool>,
    /// Where it starts in the source, fused with a scope.
    pub start_loc: Option<Attr<Location>>,
    /// Where it ends, likewise.
    pub end_loc: Option<Attr<Location>>,
    /// The accesses that depend on no other iteration.
    #[default]
    pub parallel_accesses: CommaList<Attr<AccessGroup>>,
}

fn verify_annotation(annotation: &LoopAnnotation) -> Result<(), Invalid> {
    for location in annotation.start_loc.iter().chain(&annotation.end_loc) {
        Invalid::unless(matches!(location.kind(), LocationKind::Fused { .. }), || {
            format!("a loop starts and ends at a fused location, not at {}", **location)
        })?;
    }
    Ok(())
}

/// The hints for vectorizing a loop.
#[attr_def("llvm.loop_vectorize", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Vectorize {
    /// Whether to forbid it, or else to ask for it.
    pub disable: Option<bool>,
    /// Whether to mask the last iterations, in place of a scalar loop for them.
    pub predicate_enable: Option<bool>,
    /// Whether to use scalable vectors.
    pub scalable_enable: Option<bool>,
    /// How many lanes to use.
    pub width: Option<Attr<AnyInteger>>,
    /// The follow-up for the vector loop.
    pub followup_vectorized: Option<Attr<LoopAnnotation>>,
    /// The follow-up for the scalar loop after it.
    pub followup_epilogue: Option<Attr<LoopAnnotation>>,
    /// The follow-up for both.
    pub followup_all: Option<Attr<LoopAnnotation>>,
}

/// The hints for interleaving the iterations of a loop.
#[attr_def("llvm.loop_interleave", alias, syntax = "`<` struct(params) `>`")]
pub struct Interleave {
    /// How many to interleave.
    pub count: Attr<AnyInteger>,
}

/// The hints for unrolling a loop.
#[attr_def("llvm.loop_unroll", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Unroll {
    /// Whether to forbid it, or else to ask for it.
    pub disable: Option<bool>,
    /// How many copies of the body to make.
    pub count: Option<Attr<AnyInteger>>,
    /// Whether to forbid it where the number of iterations is not constant.
    pub runtime_disable: Option<bool>,
    /// Whether to make a copy for every iteration.
    pub full: Option<bool>,
    /// The follow-up for the unrolled loop.
    pub followup_unrolled: Option<Attr<LoopAnnotation>>,
    /// The follow-up for the loop of the remaining iterations.
    pub followup_remainder: Option<Attr<LoopAnnotation>>,
    /// The follow-up for both.
    pub followup_all: Option<Attr<LoopAnnotation>>,
}

/// The hints for unrolling an outer loop and fusing the copies of its inner loop.
#[attr_def("llvm.loop_unroll_and_jam", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct UnrollAndJam {
    /// Whether to forbid it, or else to ask for it.
    pub disable: Option<bool>,
    /// How many copies to make.
    pub count: Option<Attr<AnyInteger>>,
    /// The follow-up for the outer loop.
    pub followup_outer: Option<Attr<LoopAnnotation>>,
    /// The follow-up for the fused inner loop.
    pub followup_inner: Option<Attr<LoopAnnotation>>,
    /// The follow-up for the outer loop of the remaining iterations.
    pub followup_remainder_outer: Option<Attr<LoopAnnotation>>,
    /// The follow-up for the inner loop of those.
    pub followup_remainder_inner: Option<Attr<LoopAnnotation>>,
    /// The follow-up for all four.
    pub followup_all: Option<Attr<LoopAnnotation>>,
}

/// The hints for moving invariant code out of a loop.
#[attr_def("llvm.loop_licm", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Licm {
    /// Whether to forbid it.
    pub disable: Option<bool>,
    /// Whether to forbid a second version of the loop, for pointers that do not alias.
    pub versioning_disable: Option<bool>,
}

/// The hints for splitting a loop into several.
#[attr_def("llvm.loop_distribute", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Distribute {
    /// Whether to forbid it, or else to ask for it.
    pub disable: Option<bool>,
    /// The follow-up for the loops whose iterations are independent.
    pub followup_coincident: Option<Attr<LoopAnnotation>>,
    /// The follow-up for the other loops.
    pub followup_sequential: Option<Attr<LoopAnnotation>>,
    /// The follow-up for the version that is not split.
    pub followup_fallback: Option<Attr<LoopAnnotation>>,
    /// The follow-up for all of them.
    pub followup_all: Option<Attr<LoopAnnotation>>,
}

/// The hints for the software pipelining of a loop.
#[attr_def("llvm.loop_pipeline", alias, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Pipeline {
    /// Whether to forbid it.
    pub disable: Option<bool>,
    /// The cycles from the start of one iteration to that of the next.
    pub initiationinterval: Option<Attr<AnyInteger>>,
}

/// What has been peeled off a loop.
#[attr_def("llvm.loop_peeled", alias, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Peeled {
    /// How many iterations.
    pub count: Option<Attr<AnyInteger>>,
}

/// The hints for moving a condition out of a loop.
#[attr_def("llvm.loop_unswitch", alias, camel_case, syntax = "`<` struct(params) `>`")]
#[derive(Default)]
pub struct Unswitch {
    /// Whether to forbid it for a condition that is invariant only on some paths.
    pub partial_disable: Option<bool>,
}

pub(super) fn register(registry: &mut Registry) {
    macro_rules! each {
        ($($attribute:ident)*) => { $(registry.attribute::<$attribute>();)* };
    }
    each!(Distribute Interleave Licm LoopAnnotation Peeled Pipeline Unroll UnrollAndJam Unswitch Vectorize);
}
