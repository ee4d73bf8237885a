//! Asks each op of a region for its declaration.

use std::ops::Range;

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::{IsolatedFromAbove, ReturnLike, Terminator};
use isogloss_ir::{Op, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::declaration::{Fact, Usage};
use crate::graph::Graph;
use crate::{Declaration, LifetimeOp, Ownership, Rules};

/// For an op with regions, the values of its own region that are used inside it.
pub(crate) type Captures<'a> = FxHashMap<Op<'a>, Vec<Value<'a>>>;

/// The regions in `function`, each of which is checked on its own.
pub(crate) fn survey(function: Op<'_>) -> (Vec<Region<'_>>, Captures<'_>) {
    let (mut regions, mut captures) = (Vec::from_iter(function.regions()), Captures::default());
    let runs_regions = |op: Op<'_>| op.has_regions() && !op.has_trait::<IsolatedFromAbove>();
    if !function.children().any(runs_regions) {
        return (regions, captures);
    }
    let mut depths: FxHashMap<Region<'_>, usize> = regions.iter().map(|&region| (region, 0)).collect();
    let (mut walk, mut around) = (function.walk(), Vec::new());
    while let Some(op) = walk.next() {
        let Some(&depth) = op.parent_region().and_then(|region| depths.get(&region)) else { continue };
        around.truncate(depth);
        for value in op.operands() {
            if let Some(&holder) = value.block().and_then(|block| around.get(*depths.get(&block.region()?)?)) {
                captures.entry(holder).or_default().push(value);
            }
        }
        around.push(op);
        if runs_regions(op) {
            regions.extend(op.regions());
            depths.extend(op.regions().map(|region| (region, depth + 1)));
        } else {
            walk.skip_regions();
        }
    }
    (regions, captures)
}

/// An op, or with none, the start of a block.
#[derive(Clone, Copy)]
pub(crate) struct Site<'b, 'a> {
    pub(crate) op: Option<Op<'a>>,
    pub(crate) facts: &'b [Fact<'a>],
}

/// A region with all that was declared in it.
pub(crate) struct Body<'a> {
    pub(crate) graph: Graph<'a>,
    pub(crate) facts: Vec<Fact<'a>>,
    sites: Vec<(Option<Op<'a>>, Range<usize>)>,
    /// The sites of each node.
    runs: Vec<Range<usize>>,
    /// What each renamed value stands for.
    originals: FxHashMap<Value<'a>, Value<'a>>,
}

impl<'a> Body<'a> {
    pub(crate) fn collect(mut graph: Graph<'a>, rules: &dyn Rules<'a>, captures: &Captures<'a>) -> Self {
        let (mut this, mut sites, mut runs) = (Declaration { facts: Vec::new() }, Vec::new(), Vec::new());
        for node in 0..graph.nodes.len() {
            let (block, first_site, first) = (graph.nodes[node].block, sites.len(), this.facts.len());
            rules.declare_arguments(block, &mut this);
            sites.push((None, first..this.facts.len()));
            let mut may_leave = true;
            for op in block.ops() {
                let first = this.facts.len();
                let is_known = declare(op, rules, &mut this);
                if op.has_regions() {
                    captures.get(&op).into_iter().flatten().for_each(|&value| _ = this.may_end(value));
                }
                if op.next().is_none() {
                    let is_plain_end = op.name().is_registered() && !op.has_trait::<Terminator>();
                    may_leave = (is_known || is_plain_end || op.has_trait::<ReturnLike>())
                        && !this.facts[first..].iter().any(|fact| matches!(fact, Fact::Halt));
                }
                sites.push((Some(op), first..this.facts.len()));
            }
            runs.push(first_site..sites.len());
            if may_leave && graph.nodes[node].outgoing.is_empty() {
                graph.mark_exit(node);
            }
        }
        let originals = resolve_renamings(&mut this.facts);
        Self { graph, facts: this.facts, sites, runs, originals }
    }

    /// The value for which `value` is another name, or else `value`.
    pub(crate) fn original(&self, value: Value<'a>) -> Value<'a> {
        self.originals.get(&value).copied().unwrap_or(value)
    }

    /// The start of the block of `node`, and then its ops.
    pub(crate) fn sites(&self, node: usize) -> impl Iterator<Item = Site<'_, 'a>> {
        self.sites[self.runs[node].clone()]
            .iter()
            .map(|(op, facts)| Site { op: *op, facts: &self.facts[facts.clone()] })
    }

    pub(crate) fn all_sites(&self) -> impl Iterator<Item = Site<'_, 'a>> {
        (0..self.runs.len()).flat_map(|node| self.sites(node))
    }
}

/// Makes each fact about a renamed value one about the value that it stands for, and returns those values.
///
/// The facts are in reverse post-order, so a renaming comes before each use of its result.
fn resolve_renamings<'a>(facts: &mut [Fact<'a>]) -> FxHashMap<Value<'a>, Value<'a>> {
    let mut originals: FxHashMap<Value<'a>, Value<'a>> = FxHashMap::default();
    for fact in facts {
        let resolve = |value: &mut Value<'a>| *value = originals.get(value).copied().unwrap_or(*value);
        match fact {
            Fact::Use(value, _) | Fact::ForwardFrom(value) | Fact::Pass { value, .. } => resolve(value),
            Fact::Access { address, .. } | Fact::View { address, .. } | Fact::Part { base: address, .. } => {
                resolve(address);
            }
            Fact::Depend { value, base } => {
                resolve(value);
                resolve(base);
            }
            Fact::Rename { result, value } => {
                resolve(value);
                originals.insert(*result, *value);
            }
            _ => {}
        }
    }
    originals
}

/// Declares `op`, and returns whether anything was known of it.
fn declare<'a>(op: Op<'a>, rules: &dyn Rules<'a>, this: &mut Declaration<'a>) -> bool {
    let is_known = match op.cast::<LifetimeOp>() {
        Some(known) => {
            known.declare(this);
            true
        }
        None => rules.declare_other(op, this),
    };
    let first_pass = this.facts.len();
    if let Some(branch) = op.successors().next().and_then(|_| op.cast::<BranchOp>()) {
        for (successor, (block, passed)) in branch.edges().enumerate() {
            let pairs = passed.zip(block.arguments().skip(branch.produced(successor)));
            this.facts.extend(pairs.map(|(value, argument)| Fact::Pass { value, argument, successor }));
        }
    }
    if !is_known {
        let as_passed = |fact: &Fact<'a>| if let Fact::Pass { value, .. } = *fact { Some(value) } else { None };
        let passed: FxHashSet<_> = this.facts[first_pass..].iter().filter_map(as_passed).collect();
        let others = op.operands().filter(|value| !passed.contains(value));
        this.facts.extend(others.map(|value| Fact::Use(value, Usage::Unknown)));
        this.facts.extend(op.results().map(|value| Fact::Define(value, Ownership::Unknown)));
    }
    is_known
}
