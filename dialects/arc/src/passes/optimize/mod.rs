//! `--arc-optimize`: does the same reference counting with fewer retains and releases.
//!
//! To *count* an object is to retain or release it, and to *test* it is to read its count, as a uniqueness check does.
//! A *pair* is a retain with the releases that give its reference up. The [`Influence`] of some code says whether it
//! may release or test. An op is [*transparent*](super::queries::is_transparent) if it does neither, and is also sure
//! to go on to the next op.
//!
//! No object may die at another moment than before, and no uniqueness check may give another answer. Nothing is assumed
//! about who owns a reference, what other code releases, or which names are one object. So a count may differ from what
//! it was only while nothing can release or test any object:
//!
//! - It may be *lower*, from a retain to a release, since the retain needs a live object ([`pairs`], [`hoist`],
//!   [`merge`]).
//! - It may be *higher*, by a retain that comes early or a release that comes late ([`carry`], [`nested`], [`merge`]).
//!   The late release must not be the last, which is so if the object is sure to be counted again: only a live object
//!   may be counted.
//!
//! [`memory`] finds more names for objects, [`dead`] erases objects that nothing reads, and [`factor`] shares ops
//! between branches. Callees are optimised before their callers, which then go by their [summaries](summary).
//!
//! The module is first put in [`canonical`] form, and each function loses its dead objects. Then each region, inner
//! ones first, gets up to [`ROUND_LIMIT`] rounds of the steps that remove pairs, and one run of each other step.
//! Searches have fixed limits, so a region of n ops takes O(n log n). To reach a limit only loses an optimisation.

mod canonical;
mod carry;
mod dead;
mod edit;
mod factor;
mod flow;
mod hoist;
mod intervals;
mod memory;
mod merge;
mod nested;
mod pairs;
mod ranges;
mod summary;

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{EditError, Ir, Op, OpId, Region, RegionId, Verdict};
use isogloss_passes::analysis::CallGraph;
use isogloss_passes::{Run, pass};

use self::dead::Destructors;
use self::flow::Flow;
use self::pairs::Plan;
use self::summary::Summaries;
use super::queries::Counting;
use crate::interfaces::Influence;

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
        /// Pairs whose reference was taken over by the pair that encloses them.
        COVERED_PAIRS = "num-covered-pairs",
        /// Of the pairs, those that needed the summary of a function.
        SUMMARY_PAIRS = "num-pairs-round-calls",
        /// Retains that moved down into a branch which has no release for them.
        SUNK = "num-retains-sunk",
        /// Releases that moved up out of a join.
        HOISTED = "num-releases-hoisted",
        /// Retains at the head of a loop or join that cancelled the releases before it.
        CARRIED = "num-references-carried",
        /// Objects that were erased because they were only counted.
        UNUSED_OBJECTS = "num-unused-objects",
        /// Objects that were erased because they were only stored to.
        STORE_ONLY_OBJECTS = "num-store-only-objects",
        /// Stores erased from objects that stay for the effects of their destructors.
        DEAD_STORES = "num-dead-stores",
        /// Ops that were merged into a counted one, or into one that several paths share.
        MERGED = "num-merged",
    }
}

/// How often the steps repeat on a region, as each can make work for the others.
const ROUND_LIMIT: usize = 4;

fn optimize(_: &Optimize, run: &mut Run<'_>) -> Verdict {
    canonical::apply(run)?;
    let graph = CallGraph::new(run.root());
    let mut summaries = Summaries::new(&graph);
    let destructors = Destructors::new(run.root(), &graph);
    for component in graph.components() {
        let functions: Vec<OpId> = component.filter(|&function| !graph.is_external(function)).collect();
        let is_recursive = functions.iter().any(|&function| graph.is_recursive(function));
        if is_recursive {
            summarise_cycle(run, &mut summaries, &functions);
        }
        for function in functions {
            let found = optimize_body(run, &mut summaries, &destructors, function)?;
            if !is_recursive {
                summaries.set(run.op(function), found);
            }
        }
    }
    let root = run.root().id();
    optimize_body(run, &mut summaries, &destructors, root)?;
    Ok(())
}

/// The regions of `holder`, inner ones first, without those of the functions in it.
fn regions_of(holder: Op<'_>) -> Vec<RegionId> {
    let mut regions = Vec::new();
    let mut walk = holder.walk();
    while let Some(op) = walk.next() {
        if op != holder && op.is::<CallableOp>() {
            walk.skip_regions();
        } else {
            regions.extend(op.regions().map(Region::id));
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

/// The influence of `region`, whose nested regions have theirs.
fn influence_of(region: Region<'_>, summaries: &Summaries<'_>) -> Influence {
    if is_sequential(region) && has_counting(region) {
        Plan::new(&Flow::new(region, summaries)).influence
    } else {
        summaries.of_region(region)
    }
}

/// Gives functions that call each other the least influence which their bodies bear out. Each can reach all the others,
/// so one influence serves for all.
fn summarise_cycle(ir: &Ir, summaries: &mut Summaries<'_>, functions: &[OpId]) {
    let mut assumed = Influence::None;
    loop {
        for &function in functions {
            summaries.set(ir.op(function), assumed);
        }
        let mut found = Influence::None;
        for region in functions.iter().flat_map(|&function| regions_of(ir.op(function))) {
            let influence = influence_of(ir.region(region), summaries);
            summaries.set_region(region, influence);
            if is_function_body(ir.region(region)) {
                found = found.max(influence);
            }
        }
        if found <= assumed {
            return;
        }
        assumed = found;
    }
}

/// Returns the influence of a call of `holder`.
fn optimize_body(
    run: &mut Run<'_>,
    summaries: &mut Summaries<'_>,
    destructors: &Destructors,
    holder: OpId,
) -> Result<Influence, EditError> {
    let mut of_body = Influence::Tests;
    destructors.erase_dead_objects(run, holder)?;
    for region in regions_of(run.op(holder)) {
        let influence = optimize_region(run, summaries, region)?;
        summaries.set_region(region, influence);
        if is_function_body(run.region(region)) {
            of_body = influence;
        }
    }
    Ok(of_body)
}

/// Returns the influence that `region` is left with.
fn optimize_region(run: &mut Run<'_>, summaries: &Summaries<'_>, region: RegionId) -> Result<Influence, EditError> {
    if !is_sequential(run.region(region)) || !has_counting(run.region(region)) {
        return Ok(summaries.of_region(run.region(region)));
    }
    let mut influence = Influence::Tests;
    for _ in 0..ROUND_LIMIT {
        memory::apply(run, region)?;
        let plan = Plan::new(&Flow::new(run.region(region), summaries));
        influence = plan.influence;
        let has_paired = plan.apply(run)?;
        let has_hoisted = hoist::apply(run, summaries, region)?;
        if !has_paired && !has_hoisted {
            break;
        }
    }
    // The steps that raise counts come last, since they make pairs longer and so harder to remove.
    carry::apply(run, region)?;
    nested::apply(run, summaries, region)?;
    factor::apply(run, region)?;
    merge::apply(run, summaries, region)?;
    Ok(influence)
}
