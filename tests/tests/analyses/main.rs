//! The analyses, SSA construction and the interpreter. Each fast algorithm is compared with a slow, plain one on
//! generated graphs.

mod calls;
mod cfg;
mod coalescing;
mod divergence;
mod flow;
mod graph;
mod interpreter;
mod outlining;
mod pictures;
mod shapes;
mod ssa;
