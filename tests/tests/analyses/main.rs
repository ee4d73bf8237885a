//! The analyses, SSA construction and the interpreter. Each fast algorithm is compared with a slow, plain one on
//! generated graphs.

mod calls;
mod coalescing;
mod divergence;
mod flow;
mod graph;
mod interpreter;
mod pictures;
mod shapes;
mod ssa;
