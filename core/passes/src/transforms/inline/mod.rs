//! `--inline`: replacing calls by the bodies of their functions.
//!
//! Functions are taken bottom-up in the call graph, so a body has been inlined into and simplified before it is copied,
//! and that work is done once. Those that do not depend on each other form a *level*, and are simplified in parallel.
//! [`policy`] decides which calls are worth it. Copying can grow code exponentially, so all copies draw on one budget
//! that is a multiple of the size of the input.

mod levels;
mod policy;
pub(super) mod rules;
mod splice;

use isogloss_ir::interfaces::{CallOp, CallableOp, Callee};
use isogloss_ir::symbols::SymbolTable;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Diagnostic, Dominance, Ir, Op, OpId, SymbolRef, Verdict};
pub use rules::{InlinedCopy, Inlining, InliningRules, Jump, Preference};
use rustc_hash::{FxHashMap, FxHashSet};

use self::policy::{Caller, Policy};
use self::splice::Body;
use super::symbol_dce::erase_dead_symbols;
use crate::analysis::CallGraph;
use crate::linking::preemptible;
use crate::memory::{Environment, Environments, GlobalAddressOp};
use crate::{Canonicalize, Pipeline, Run, pass};

pass! {
    /// Replaces calls by the bodies of their functions, callees first, and erases private functions that are left
    /// unused.
    ///
    /// Dialects say through [`Inlining`] what may be inlined, and may give a cost model. Without one, all functions within
    /// the limits are inlined but those that are recursive.
    pub struct Inline("inline", SymbolTables, inline) {
        /// The passes that simplify each function, before and after calls in it are inlined.
        default_pipeline: Pipeline = Pipeline::new().with(Canonicalize::default()),
        /// How often to look for calls in a function, since simplifying it can make indirect calls direct.
        max_iterations: usize = 4,
        /// The most ops that a callee with no cost model may have, unless this is the one use of a private function.
        size_limit: usize = 2000,
        /// By how many instructions a copy may grow its caller, if the dialect has a cost model.
        threshold: usize = 40,
        /// How many times the size of the input may be copied in all.
        growth_limit: usize = 10,
    }
    statistics {
        /// Calls inlined.
        INLINED = "num-inlined",
        /// Calls left because of size-limit, threshold or growth-limit.
        TOO_LARGE = "num-too-large",
        /// Private functions erased.
        ERASED = "num-erased",
    }
    reads_environment = true;
    replaces_values = true;
}

fn inline(pass: &Inline, run: &mut Run<'_>) -> Verdict {
    let mut simplifier = Simplifier {
        pipeline: pass.default_pipeline.clone().verify_each(false),
        environments: Environments::new(Some(run.environment())),
    };
    simplifier.simplify(run, &outermost_functions(run.root()))?;
    let graph = CallGraph::new(run.root());
    let mut inliner = Inliner {
        graph: &graph,
        policy: Policy::new(pass, &graph, run.root()),
        symbols: Symbols::of(run.root()),
        preemptible: preemptible(graph.functions().map(|function| run.op(function))),
        bodies: FxHashMap::default(),
    };
    for mut functions in levels::bottom_up(&graph, run) {
        for round in 1..=pass.max_iterations {
            let mut changed = Vec::new();
            for survey in inliner.survey(run, &functions, &mut simplifier.environments) {
                let function = survey.function;
                let Some(environment) = run.try_op(function).map(|op| simplifier.environments.of(op)) else { continue };
                let counts = inliner.inline_calls_in(run, survey, &environment)?;
                run.count(Inline::INLINED, counts.inlined);
                // Each round sees again the calls that were left, so only the last one counts them.
                if counts.inlined == 0 || round == pass.max_iterations {
                    run.count(Inline::TOO_LARGE, counts.too_large);
                }
                if counts.inlined > 0 {
                    changed.push(function);
                }
            }
            simplifier.simplify(run, &changed)?;
            for function in &changed {
                inliner.bodies.remove(function);
            }
            functions = changed;
        }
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

struct Simplifier {
    pipeline: Pipeline,
    environments: Environments,
}

impl Simplifier {
    /// Runs the pipeline on each of `functions`, of which none holds another.
    fn simplify(&mut self, run: &mut Run<'_>, functions: &[OpId]) -> Verdict {
        let environments: Vec<Environment> = functions.iter().map(|&op| self.environments.of(run.op(op))).collect();
        let simplify = |at: usize, ir: &mut _| self.pipeline.run_within(ir, Some(environments[at].clone()), true);
        for report in run.edit_isolated(functions, simplify) {
            for diagnostic in report?.diagnostics().iter() {
                run.report(diagnostic.clone());
            }
        }
        Ok(())
    }
}

/// The functions directly in each symbol table. Unlike `SymbolTables`, it outlasts edits.
struct Symbols(FxHashMap<(OpId, SymbolRef), OpId>);

impl Symbols {
    fn of(root: Op<'_>) -> Self {
        let entry = |op: Op<'_>| Some(((op.parent()?.id(), SymbolRef::new(op.symbol_name()?)), op.id()));
        Self(root.walk().filter(|&op| is_function(op)).filter_map(entry).collect())
    }

    fn callee<'a>(&self, call: CallOp<'a>, graph: &CallGraph) -> Option<CallableOp<'a>> {
        let symbol = match call.target() {
            Callee::Symbol(symbol) => symbol,
            Callee::Value(code) => code.defined_by::<GlobalAddressOp>()?.addressed_symbol(),
            _ => return None,
        };
        let by_name = || {
            let table = call.ancestors().find(|op| op.might_have_trait::<SymbolTable>())?;
            self.0.get(&(table.id(), symbol.clone())).copied()
        };
        call.ir().try_op(by_name().or_else(|| graph.callee(call.id()))?)?.cast()
    }
}

struct Inliner<'a> {
    /// As it was before any call was inlined.
    graph: &'a CallGraph,
    policy: Policy<'a>,
    symbols: Symbols,
    /// The functions that the loader may replace.
    preemptible: FxHashSet<OpId>,
    bodies: FxHashMap<OpId, Option<Body>>,
}

/// What became of the calls in one function.
#[derive(Default)]
struct Counts {
    inlined: usize,
    too_large: usize,
}

/// The calls of one function that might be inlined.
struct Survey {
    function: OpId,
    caller: Caller,
    calls: Vec<DirectCall>,
}

struct DirectCall {
    call: OpId,
    callee: OpId,
}

impl Inliner<'_> {
    /// Finds the calls in `functions`, and looks at the bodies of their callees. This only reads, so it runs in parallel,
    /// which the copying cannot.
    fn survey(&mut self, ir: &Ir, functions: &[OpId], environments: &mut Environments) -> Vec<Survey> {
        let callers: Vec<Op<'_>> =
            functions.iter().filter_map(|&id| ir.try_op(id)).filter(|&op| is_function(op)).collect();
        let surveys = ir.context().map(callers, |caller| {
            // Where control never comes, a call may even take its own result.
            let dominance = Dominance::new();
            let is_reachable = |call: &CallOp<'_>| call.block().is_some_and(|block| dominance.is_reachable(block));
            let mut calls = Vec::new();
            for call in outside_functions(caller).filter_map(Op::cast::<CallOp>).filter(is_reachable) {
                calls.extend(
                    self.symbols
                        .callee(call, self.graph)
                        .map(|callee| DirectCall { call: call.id(), callee: callee.id() }),
                );
            }
            Survey { function: caller.id(), caller: Caller::new(caller, self.graph), calls }
        });

        let mut seen = FxHashSet::default();
        let mut new_callees = Vec::new();
        for survey in &surveys {
            for &DirectCall { callee, .. } in &survey.calls {
                if !self.bodies.contains_key(&callee) && seen.insert(callee) {
                    new_callees.push((callee, environments.of(ir.op(survey.function))));
                }
            }
        }
        let bodies = ir.context().map(new_callees, |(callee, environment)| {
            let callee_of = |inner| self.symbols.callee(inner, self.graph);
            (callee, ir.op(callee).cast().and_then(|callee| Body::of(callee, &environment, callee_of)))
        });
        self.bodies.extend(bodies);
        surveys
    }

    fn inline_calls_in(
        &mut self,
        run: &mut Run<'_>,
        survey: Survey,
        environment: &Environment,
    ) -> Result<Counts, Diagnostic> {
        let mut counts = Counts::default();
        let Survey { function, caller: mut growing, calls } = survey;
        let caller = run.op(function);
        let mut chosen = Vec::new();
        for DirectCall { call, callee } in calls {
            let callee = run.try_op(callee).and_then(Op::cast::<CallableOp>);
            let (Some(call), Some(callee)) = (run.op(call).cast::<CallOp>(), callee) else { continue };
            if !self.policy.allows_recursion(callee)
                || callee.contains(caller)
                || self.preemptible.contains(&callee.id())
            {
                continue;
            }
            let callee_of = |inner| self.symbols.callee(inner, self.graph);
            let body = *self.bodies.entry(callee.id()).or_insert_with(|| Body::of(callee, environment, callee_of));
            match body.filter(|body| body.fits(call, caller, callee)) {
                Some(body) if self.policy.choose(call, &mut growing, callee, &body) => chosen.push((call.id(), body)),
                Some(_) => counts.too_large += 1,
                None => {}
            }
        }
        // From the bottom up, so that splitting a block at a call moves only the ops up to the next one.
        for &(call, body) in chosen.iter().rev() {
            // The dialect is asked last, since one copy may change what the caller can take.
            if body.suits_dialect(run, call, function) {
                let spliced = body.splice(run, call, function, environment);
                spliced.map_err(|why| run.op(function).error(format_args!("cannot take an inlined call: {why}")))?;
                counts.inlined += 1;
            } else {
                self.policy.refund(&body);
            }
        }
        if counts.inlined > 0 {
            self.bodies.remove(&function);
        }
        Ok(counts)
    }
}
