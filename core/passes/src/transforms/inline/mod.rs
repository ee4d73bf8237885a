//! `--inline`: replacing calls by the bodies of their functions.
//!
//! Functions are taken bottom-up in the call graph, so a body has been inlined into and simplified before it is copied,
//! and that work is done once. Recursive functions are never copied, which makes the pass end. Copying can still grow
//! code exponentially, so all copies draw on one budget that is a multiple of the size of the input.

pub(super) mod rules;
mod splice;

use isogloss_ir::interfaces::{CallOp, CallableOp, Callee};
use isogloss_ir::symbols::SymbolTable;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Diagnostic, Op, OpId, SymbolRef, Verdict};
pub use rules::{Inlining, Jump};
use rustc_hash::FxHashMap;
use splice::Body;

use super::symbol_dce::erase_dead_symbols;
use crate::analysis::CallGraph;
use crate::{Canonicalize, Pipeline, Run, pass};

/// However small the input, its size counts as this much for the limit on growth.
const LEAST_SIZE: usize = 10_000;
/// A body of no more ops than this, its return included, takes no more room than the call.
const FREE_SIZE: usize = 2;

pass! {
    /// Replaces calls by the bodies of their functions, callees first, and erases private functions that are left
    /// unused.
    ///
    /// Recursive functions are not inlined. Dialects say what may be through [`Inlining`].
    pub struct Inline("inline", SymbolTables, inline) {
        /// The passes that simplify each function, before and after calls in it are inlined.
        default_pipeline: Pipeline = Pipeline::new().with(Canonicalize::default()),
        /// How often to look for calls in a function, since simplifying it can make indirect calls direct.
        max_iterations: usize = 4,
        /// The most ops that a callee may have, unless this is the one use of a private function.
        size_limit: usize = 2000,
        /// How many times the size of the input may be copied in all.
        growth_limit: usize = 10,
    }
    statistics {
        /// Calls inlined.
        INLINED = "num-inlined",
        /// Calls left because of size-limit or growth-limit.
        TOO_LARGE = "num-too-large",
        /// Private functions erased.
        ERASED = "num-erased",
    }
}

fn inline(pass: &Inline, run: &mut Run<'_>) -> Verdict {
    let pipeline = pass.default_pipeline.clone().verify_each(false);
    simplify(&pipeline, run, &outermost_functions(run.root()))?;
    let graph = CallGraph::new(run.root());
    let budget = run.root().walk().count().max(LEAST_SIZE).saturating_mul(pass.growth_limit);
    let mut inliner =
        Inliner { pass, graph: &graph, budget, symbols: Symbols::of(run.root()), bodies: FxHashMap::default() };
    for function in graph.components().flatten().filter(|&function| graph.calls_in(function).next().is_some()) {
        let mut too_large = 0;
        for _ in 0..pass.max_iterations {
            let counts = inliner.inline_calls_in(run, function)?;
            // Each round sees again the calls that were left, so only the last round counts them.
            too_large = counts.too_large;
            if counts.inlined == 0 {
                break;
            }
            run.count(Inline::INLINED, counts.inlined);
            inliner.bodies.remove(&function);
            simplify(&pipeline, run, &[function])?;
        }
        run.count(Inline::TOO_LARGE, too_large);
    }
    let erased = erase_dead_symbols(run, |op| op.cast::<CallableOp>().and_then(CallableOp::callable_region).is_some());
    run.count(Inline::ERASED, erased);
    Ok(())
}

fn is_function(op: Op<'_>) -> bool {
    op.is::<CallableOp>() && op.has_trait::<IsolatedFromAbove>()
}

/// The ops nested in `parent`, but for those in the functions in it.
fn outside_functions(parent: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    let mut walk = parent.walk();
    walk.next();
    std::iter::from_fn(move || {
        let op = walk.next()?;
        if is_function(op) {
            walk.skip_regions();
        }
        Some(op)
    })
}

fn outermost_functions(root: Op<'_>) -> Vec<OpId> {
    outside_functions(root).filter(|&op| is_function(op)).map(Op::id).collect()
}

fn simplify(pipeline: &Pipeline, run: &mut Run<'_>, functions: &[OpId]) -> Verdict {
    for report in run.edit_isolated(functions, |_, function| pipeline.run(function)) {
        for diagnostic in report?.diagnostics().iter() {
            run.report(diagnostic.clone());
        }
    }
    Ok(())
}

/// The functions directly in each symbol table. Unlike `SymbolTables`, it outlasts edits.
struct Symbols(FxHashMap<(OpId, SymbolRef), OpId>);

impl Symbols {
    fn of(root: Op<'_>) -> Self {
        let entry = |op: Op<'_>| Some(((op.parent()?.id(), SymbolRef::new(op.symbol_name()?)), op.id()));
        Self(root.walk().filter(|&op| is_function(op)).filter_map(entry).collect())
    }

    fn callee<'a>(&self, call: CallOp<'a>, graph: &CallGraph) -> Option<CallableOp<'a>> {
        let Callee::Symbol(symbol) = call.target() else { return None };
        let by_name = || {
            let table = call.ancestors().find(|op| op.might_have_trait::<SymbolTable>())?;
            self.0.get(&(table.id(), symbol.clone())).copied()
        };
        call.ir().try_op(by_name().or_else(|| graph.callee(call.id()))?)?.cast()
    }
}

struct Inliner<'a> {
    pass: &'a Inline,
    /// As it was before any call was inlined.
    graph: &'a CallGraph,
    /// How many more ops may be copied.
    budget: usize,
    symbols: Symbols,
    bodies: FxHashMap<OpId, Option<Body>>,
}

/// What became of the calls in one function.
#[derive(Default)]
struct Counts {
    inlined: usize,
    too_large: usize,
}

impl Inliner<'_> {
    fn inline_calls_in(&mut self, run: &mut Run<'_>, function: OpId) -> Result<Counts, Diagnostic> {
        let Some(caller) = run.try_op(function).filter(|&op| is_function(op)) else { return Ok(Counts::default()) };
        let mut chosen = Vec::new();
        let mut too_large = 0;
        // Where control never comes, a call may even take its own result.
        let dominance = isogloss_ir::Dominance::new();
        let is_reachable = |call: &CallOp<'_>| call.block().is_some_and(|block| dominance.is_reachable(block));
        for call in outside_functions(caller).filter_map(Op::cast::<CallOp>).filter(is_reachable) {
            let Some(callee) = self.symbols.callee(call, self.graph) else { continue };
            if self.graph.is_recursive(callee.id()) || callee.contains(caller) {
                continue;
            }
            let body = *self.bodies.entry(callee.id()).or_insert_with(|| Body::of(callee));
            match body.filter(|body| body.fits(call, caller, callee)) {
                Some(body) if self.try_spend(call.id(), callee.id(), body.size) => chosen.push((call.id(), body)),
                Some(_) => too_large += 1,
                None => {}
            }
        }
        // From the bottom up, so that splitting a block at a call moves only the ops up to the next one.
        for &(call, body) in chosen.iter().rev() {
            body.splice(run, call).map_err(|why| run.op(call).error(format_args!("cannot be inlined: {why}")))?;
        }
        Ok(Counts { inlined: chosen.len(), too_large })
    }

    /// Whether the limits allow a copy of `size` ops, which then counts against them.
    fn try_spend(&mut self, call: OpId, callee: OpId, size: usize) -> bool {
        let is_only_use =
            || !self.graph.has_unknown_callers(callee) && self.graph.calls_of(callee).all(|site| site.op() == call);
        let cost = size.saturating_sub(FREE_SIZE);
        let is_affordable = cost <= self.budget && (size <= self.pass.size_limit || is_only_use());
        if is_affordable {
            self.budget -= cost;
        }
        is_affordable
    }
}
