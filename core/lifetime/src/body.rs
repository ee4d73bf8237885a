//! Asks each op of a region for its declaration, and finds where the region is left.

use std::ops::Range;

use isogloss_ir::cfg::{Cfg, NodeIndex, Table};
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::{IsolatedFromAbove, ReturnLike, Terminator};
use isogloss_ir::{Block, Op, Region, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::declaration::{Fact, Usage};
use crate::{Declaration, LifetimeOp, Ownership, Rules};

/// For an op with regions, the values of the region around it that are used inside it.
pub(crate) type Captures<'a> = FxHashMap<Op<'a>, Vec<Value<'a>>>;

/// The regions in `function`, each of which is checked on its own, and what the ops that hold them capture.
///
/// One walk finds all captures. To ask each region for its own would visit an op once for each region around it.
pub(crate) fn find_regions(function: Op<'_>) -> (Vec<Region<'_>>, Captures<'_>) {
    let mut regions: Vec<_> = function.regions().collect();
    let mut captures = Captures::default();
    let runs_regions = |op: Op<'_>| op.has_regions() && !op.has_trait::<IsolatedFromAbove>();
    if !function.children().any(runs_regions) {
        return (regions, captures);
    }
    let mut depths: FxHashMap<Region<'_>, usize> = regions.iter().map(|&region| (region, 0)).collect();
    // The ops around the current one, by the depth of the region that each stands in.
    let mut around = Vec::new();
    let mut walk = function.walk();
    while let Some(op) = walk.next() {
        let Some(&depth) = op.parent_region().and_then(|region| depths.get(&region)) else { continue };
        around.truncate(depth);
        for value in op.operands() {
            if let Some(home) = value.block().and_then(Block::region)
                && let Some(&home_depth) = depths.get(&home)
                && let Some(&holder) = around.get(home_depth)
            {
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

/// An op or the start of a block, with what is declared for it.
#[derive(Clone, Copy)]
pub(crate) struct Site<'b, 'a> {
    block: Block<'a>,
    /// `None` at the start of the block.
    pub(crate) op: Option<Op<'a>>,
    pub(crate) facts: &'b [Fact<'a>],
}

impl<'a> Site<'_, 'a> {
    /// The results of the op, or the arguments of the block.
    pub(crate) fn defined_values(self) -> Values<'a> {
        match self.op {
            Some(op) => op.results(),
            None => self.block.arguments(),
        }
    }
}

/// A [`Site`] as it is stored, with its facts as a range of [`Body::facts`].
struct StoredSite<'a> {
    op: Option<Op<'a>>,
    facts: Range<usize>,
}

/// What is known of one reachable block.
pub(crate) struct Node<'a> {
    pub(crate) block: Block<'a>,
    sites: Range<usize>,
    /// Whether the region is left at its end.
    pub(crate) is_exit: bool,
    /// Whether a path from it leaves the region. If not, nothing there needs cleaning up.
    pub(crate) reaches_exit: bool,
}

/// A region that has blocks, with all that was declared in it.
pub(crate) struct Body<'a> {
    pub(crate) region: Region<'a>,
    pub(crate) cfg: Cfg,
    pub(crate) entry: NodeIndex,
    pub(crate) nodes: Table<NodeIndex, Node<'a>>,
    /// In the order of the nodes, so a definition comes before its uses.
    pub(crate) facts: Vec<Fact<'a>>,
    sites: Vec<StoredSite<'a>>,
    /// What each renamed value stands for.
    originals: FxHashMap<Value<'a>, Value<'a>>,
}

impl<'a> Body<'a> {
    /// `None` for an empty region.
    pub(crate) fn collect(region: Region<'a>, rules: &dyn Rules<'a>, captures: &Captures<'a>) -> Option<Self> {
        let cfg = Cfg::new(region);
        let entry = cfg.entry()?;
        let mut declared = Declaration { facts: Vec::new() };
        let mut sites = Vec::new();
        let mut nodes = Table::new();
        for node in cfg.nodes() {
            let block = region.ir().block(cfg.block(node));
            let first_site = sites.len();
            let first_fact = declared.facts.len();
            rules.declare_arguments(block, &mut declared);
            sites.push(StoredSite { op: None, facts: first_fact..declared.facts.len() });
            let mut may_leave = true;
            for op in block.ops() {
                let first_fact = declared.facts.len();
                let is_known = declare(op, rules, &mut declared);
                // The op's regions are checked apart, so what they do to a value from here is not known.
                if op.has_regions() {
                    for &value in captures.get(&op).into_iter().flatten() {
                        declared.may_end(value);
                    }
                }
                if op.next().is_none() {
                    may_leave = may_leave_region(op, is_known, &declared.facts[first_fact..]);
                }
                sites.push(StoredSite { op: Some(op), facts: first_fact..declared.facts.len() });
            }
            let is_exit = may_leave && cfg.outgoing(node).is_empty();
            nodes.push(Node { block, sites: first_site..sites.len(), is_exit, reaches_exit: false });
        }
        mark_paths_to_exits(&cfg, &mut nodes);
        let originals = resolve_renamings(&mut declared.facts);
        Some(Self { region, cfg, entry, nodes, facts: declared.facts, sites, originals })
    }

    /// The value for which `value` is another name, or else `value`.
    pub(crate) fn original(&self, value: Value<'a>) -> Value<'a> {
        self.originals.get(&value).copied().unwrap_or(value)
    }

    /// The start of the block of `node`, and then its ops.
    pub(crate) fn sites(&self, node: NodeIndex) -> impl Iterator<Item = Site<'_, 'a>> {
        let block = self.nodes[node].block;
        let stored = &self.sites[self.nodes[node].sites.clone()];
        stored.iter().map(move |site| Site { block, op: site.op, facts: &self.facts[site.facts.clone()] })
    }

    pub(crate) fn all_sites(&self) -> impl Iterator<Item = Site<'_, 'a>> {
        self.cfg.nodes().flat_map(|node| self.sites(node))
    }
}

/// Whether control leaves the region after `last`, if that has no successors. A terminator of which nothing is known
/// may end the program, so no leak is reported there.
fn may_leave_region(last: Op<'_>, is_known: bool, facts: &[Fact<'_>]) -> bool {
    let is_plain_op = last.name().is_registered() && !last.has_trait::<Terminator>();
    let halts = facts.iter().any(|fact| matches!(fact, Fact::Halt));
    !halts && (is_known || is_plain_op || last.has_trait::<ReturnLike>())
}

fn mark_paths_to_exits(cfg: &Cfg, nodes: &mut Table<NodeIndex, Node<'_>>) {
    let mut pending: Vec<NodeIndex> = cfg.nodes().filter(|&node| nodes[node].is_exit).collect();
    while let Some(node) = pending.pop() {
        if !nodes[node].reaches_exit {
            nodes[node].reaches_exit = true;
            pending.extend(cfg.predecessors(node));
        }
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
fn declare<'a>(op: Op<'a>, rules: &dyn Rules<'a>, declared: &mut Declaration<'a>) -> bool {
    let is_known = match op.cast::<LifetimeOp>() {
        Some(known) => {
            known.declare(declared);
            true
        }
        None => rules.declare_other(op, declared),
    };
    let first_passed = declared.facts.len();
    if op.successors().len() > 0
        && let Some(branch) = op.cast::<BranchOp>()
    {
        for (successor, (block, passed)) in branch.edges().enumerate() {
            for (value, argument) in passed.zip(block.arguments().skip(branch.produced(successor))) {
                declared.facts.push(Fact::Pass { value, argument, successor });
            }
        }
    }
    if !is_known {
        // It may do anything to its operands, except to those that it is known to pass to a block.
        let mut passed = FxHashSet::default();
        for fact in &declared.facts[first_passed..] {
            if let Fact::Pass { value, .. } = *fact {
                passed.insert(value);
            }
        }
        for value in op.operands().filter(|value| !passed.contains(value)) {
            declared.facts.push(Fact::Use(value, Usage::Unknown));
        }
        for value in op.results() {
            declared.facts.push(Fact::Define(value, Ownership::Unknown));
        }
    }
    is_known
}
