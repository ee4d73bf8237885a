//! Facts about IR that hold for any dialect. Each analysis keeps ids, so it does not borrow the IR.

mod call_graph;
mod components;

pub use call_graph::{CallGraph, CallSite};
