//! The order in which functions are inlined into.

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{Ir, OpId};
use rustc_hash::FxHashMap;

use crate::analysis::CallGraph;

/// The functions that call any, in levels. Each comes in a later level than all that it calls, except where a
/// depth-first search finds the call to close a cycle. No function of a level holds another of that level.
pub(super) fn bottom_up(graph: &CallGraph, ir: &Ir) -> Vec<Vec<OpId>> {
    let mut levels: Vec<Vec<OpId>> = Vec::new();
    // `None` while the search is inside the function.
    let mut heights: FxHashMap<OpId, Option<usize>> = FxHashMap::default();
    let mut nested = Vec::new();
    for start in graph.functions() {
        let mut path = Vec::new();
        let mut entered = Some(start);
        loop {
            if let Some(function) = entered.take().filter(|function| !heights.contains_key(function)) {
                heights.insert(function, None);
                path.push((function, graph.callees(function)));
            }
            let Some((function, callees)) = path.last_mut() else { break };
            let function = *function;
            entered = callees.next();
            if entered.is_some() {
                continue;
            }
            path.pop();
            let height = graph.callees(function).filter_map(|callee| Some(heights[&callee]? + 1)).max().unwrap_or(0);
            heights.insert(function, Some(height));
            if graph.calls_in(function).next().is_none() {
                continue;
            }
            if ir.op(function).ancestors().any(|outer| outer.is::<CallableOp>()) {
                nested.push(vec![function]);
            } else {
                levels.resize_with(levels.len().max(height + 1), Vec::new);
                levels[height].push(function);
            }
        }
    }
    nested.extend(levels);
    nested
}
