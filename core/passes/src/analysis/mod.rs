//! Facts about IR that hold for any dialect.
//!
//! Each analysis is made from an op, covers all that is nested in it, and keeps ids, so that it does not borrow the IR.
//! A pass gets a cached one from [`Run::analysis`](crate::Run::analysis).

mod call_graph;
pub(crate) mod components;
mod control_dependence;
mod dataflow;
mod divergence;
mod flow;
pub(crate) mod forest;
pub(crate) mod frontiers;
mod liveness;
mod loops;
mod minima;

pub use call_graph::{CallGraph, CallSite};
pub use components::components as strongly_connected_components;
pub use control_dependence::ControlDependence;
pub use dataflow::{Dataflow, Direction, Lattice, Solution};
pub use divergence::{Divergence, DivergenceBody, Fact, Spread};
pub use frontiers::iterated_frontier;
pub use liveness::Liveness;
pub use loops::{Loop, Loops};

macro_rules! cached {
    ($($analysis:ident),*) => {$(
        impl crate::Analysis for $analysis {
            fn compute(op: isogloss_ir::Op<'_>) -> Self {
                Self::new(op)
            }
        }
    )*};
}
cached!(CallGraph, ControlDependence, Liveness, Loops);

impl crate::Analysis for isogloss_ir::Dominance {
    fn compute(_: isogloss_ir::Op<'_>) -> Self {
        Self::new()
    }
}
