//! `--arc-optimize`
//!
//! One rule keeps every step sound: no object dies at another moment than before, and no check of a count gives another
//! answer. So a count may be lower only where nothing can release or test, or where another reference is held.

mod balance;
mod canonical;
mod dead;
mod edit;
mod flow;
mod hoist;
mod intervals;
mod memory;
mod merge;
mod pairs;
mod summary;
mod web;

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{EditError, Ir, Op, OpId, Region, RegionId, Verdict};
use isogloss_passes::analysis::CallGraph;
use isogloss_passes::{Run, pass};

use self::balance::Balances;
use self::dead::Destructors;
use self::flow::Flow;
use self::pairs::Plan;
use self::summary::{Summaries, Summary};
use super::queries::Counting;

pass! {
    /// Removes retains, releases and objects that change nothing, and merges the rest into counted ops.
    ///
    /// Each object dies when it did before, so destructors run in the same order.
    pub struct Optimize("arc-optimize", SymbolTables, optimize);
    statistics {
        /// Retains whose results were replaced by their operands.
        FORWARDED = "num-results-forwarded",
        /// Retain-and-return-threes that were unpacked.
        UNPACKED = "num-return-threes-unpacked",
        /// Retains and releases of null that were erased.
        NULLS = "num-nulls",
        /// Loads of a counted object that were replaced by the value which the word held.
        LOADS = "num-loads-forwarded",
        /// Pairs that met in one block.
        LOCAL_PAIRS = "num-local-pairs",
        /// Releases that met their retains across branches or loops.
        GLOBAL_PAIRS = "num-global-pairs",
        /// Of the pairs, those that needed an outer reference to cover them.
        COVERED_PAIRS = "num-covered-pairs",
        /// Of the pairs, those that needed the summary of a function.
        SUMMARY_PAIRS = "num-pairs-round-calls",
        /// Retains that moved down into a branch which has no release for them.
        SUNK = "num-retains-sunk",
        /// Releases that moved up out of a join.
        HOISTED = "num-releases-hoisted",
        /// Objects that were erased because they were only counted.
        UNUSED_OBJECTS = "num-unused-objects",
        /// Objects that were erased because they were only stored to.
        STORE_ONLY_OBJECTS = "num-store-only-objects",
        /// Stores erased from objects that stay for the effects of their destructors.
        DEAD_STORES = "num-dead-stores",
        /// Ops that were merged into a counted one.
        MERGED = "num-merged",
    }
}

/// How often the steps repeat on a region, as each can make work for the others.
const ROUND_LIMIT: usize = 4;
/// How often the summaries of functions that call each other are lowered before the worst is assumed.
const GUESS_LIMIT: usize = 4;

fn optimize(_: &Optimize, run: &mut Run<'_>) -> Verdict {
    optimize_module(run).map_err(|why| run.root().error(why).into())
}

fn optimize_module(run: &mut Run<'_>) -> Result<(), EditError> {
    canonical::apply(run)?;
    let graph = CallGraph::new(run.root());
    let (mut summaries, destructors) = (Summaries::new(run, &graph), Destructors::new(run.root(), &graph));
    for component in graph.components() {
        let functions: Vec<OpId> = component.filter(|&function| !graph.is_external(function)).collect();
        let is_recursive = functions.iter().any(|&function| graph.is_recursive(function));
        if is_recursive {
            guess(run, &mut summaries, &functions);
        }
        for function in functions {
            let found = optimize_body(run, &mut summaries, &destructors, function)?;
            if !is_recursive {
                summaries.set(run.op(function), found);
            }
        }
    }
    let root = run.root().id();
    optimize_body(run, &mut summaries, &destructors, root).map(drop)
}

/// The regions of `holder`, inner ones first, without those of the functions in it.
fn regions_of(holder: Op<'_>) -> Vec<RegionId> {
    let (mut regions, mut walk) = (Vec::new(), holder.walk());
    while let Some(op) = walk.next() {
        match op != holder && op.is::<CallableOp>() {
            true => walk.skip_regions(),
            false => regions.extend(op.regions().map(Region::id)),
        }
    }
    regions.reverse();
    regions
}

fn is_function_body(region: Region<'_>) -> bool {
    region.parent().cast::<CallableOp>().and_then(|function| function.callable_region()) == Some(region)
}

/// Whether the ops of `region` run in their order.
fn is_sequential(region: Region<'_>) -> bool {
    region.parent().name().is_registered() && !region.is_graph() && !region.is_empty()
}

fn has_counting(region: Region<'_>) -> bool {
    region.ops().any(|op| Counting::of(op).is_some())
}

/// The pairs that can go from `region`, and what it does without them.
fn study(region: Region<'_>, summaries: &Summaries<'_>) -> (Plan, Summary) {
    if !is_sequential(region) || !(is_function_body(region) || has_counting(region)) {
        return (Plan::default(), Summary::opaque(summaries.of_region(region)));
    }
    let flow = Flow::new(region, summaries);
    let balances = Balances::new(&flow);
    let (plan, influence) = pairs::plan(&flow, &balances, summaries.unseen());
    (plan, Summary { influence, borrowed: balances.borrowed, returns_owned: balances.returns_owned })
}

/// Finds summaries for functions that call each other, from the best down until they bear themselves out.
fn guess(ir: &Ir, summaries: &mut Summaries<'_>, functions: &[OpId]) {
    functions.iter().for_each(|&function| summaries.set(ir.op(function), Summary::BEST));
    for _ in 0..GUESS_LIMIT {
        let mut is_stable = true;
        for function in functions.iter().map(|&function| ir.op(function)) {
            for region in regions_of(function).into_iter().map(|region| ir.region(region)) {
                let (_, found) = study(region, summaries);
                summaries.set_region(region.id(), found.influence);
                if is_function_body(region) {
                    is_stable &= !summaries.lower(function, found);
                }
            }
        }
        if is_stable {
            return;
        }
    }
    functions.iter().for_each(|&function| summaries.set(ir.op(function), Summary::WORST));
}

fn optimize_body(
    run: &mut Run<'_>,
    summaries: &mut Summaries<'_>,
    destructors: &Destructors,
    holder: OpId,
) -> Result<Summary, EditError> {
    let mut summary = Summary::WORST;
    destructors.erase_dead_objects(run, holder)?;
    for region in regions_of(run.op(holder)) {
        let found = optimize_region(run, summaries, region)?;
        summaries.set_region(region, found.influence);
        if is_function_body(run.region(region)) {
            summary = found;
        }
    }
    Ok(summary)
}

fn optimize_region(run: &mut Run<'_>, summaries: &Summaries<'_>, region: RegionId) -> Result<Summary, EditError> {
    if !is_sequential(run.region(region)) || !has_counting(run.region(region)) {
        return Ok(study(run.region(region), summaries).1);
    }
    let mut summary = Summary::WORST;
    for _ in 0..ROUND_LIMIT {
        memory::apply(run, region)?;
        let plan;
        (plan, summary) = study(run.region(region), summaries);
        if !(plan.apply(run)? | hoist::apply(run, summaries, region)?) {
            break;
        }
    }
    merge::apply(run, summaries, region).map(|()| summary)
}
