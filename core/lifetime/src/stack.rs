//! Checks that stack allocations are freed in the reverse of their order, on every path.
//!
//! In correct code all paths into a block bring the same stack, so the same allocations always lie below a given one. A
//! whole stack is then named by its top, and one pass over the blocks in reverse postorder checks that each pop frees
//! the top, that the stacks agree at each join, and that the stack is empty at each exit. After an error the stack
//! counts as unknown, so that one mistake gives one message. The pass is linear; only explaining an error searches.
//!
//! An allocation is left out if it is passed to a block or reaches an op that may end it, as its pops are not all
//! known.

use isogloss_ir::cfg::{NodeIndex, Table};
use isogloss_ir::{Diagnostic, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::Body;
use crate::declaration::{Fact, Usage};
use crate::report::Report;

/// A stack, named by its top.
#[derive(Clone, Copy, PartialEq)]
enum Top<'a> {
    Empty,
    Is(Value<'a>),
    /// After an error, or where paths with different stacks meet and never return.
    Unknown,
}

#[derive(Clone, Copy)]
struct Allocation<'a> {
    /// The stack that it is pushed onto, and the height of that.
    below: Top<'a>,
    height_below: usize,
    /// The block that makes it.
    node: NodeIndex,
}

/// The stack at the start of a block.
#[derive(Clone, Copy)]
struct Entry<'a> {
    top: Top<'a>,
    /// The first predecessor that led here.
    source: NodeIndex,
}

struct Checker<'c, 'r, 'a> {
    body: &'c Body<'a>,
    report: &'c mut Report<'r, 'a>,
    /// The allocations whose pops are all known.
    tracked: FxHashSet<Value<'a>>,
    allocations: FxHashMap<Value<'a>, Allocation<'a>>,
    entries: Table<NodeIndex, Option<Entry<'a>>>,
    reported: FxHashSet<Value<'a>>,
}

pub(crate) fn check<'a>(body: &Body<'a>, report: &mut Report<'_, 'a>) {
    let mut tracked = FxHashSet::default();
    for fact in &body.facts {
        match *fact {
            Fact::Push(value) => {
                tracked.insert(value);
            }
            // It may be popped by an op that does not say so, or under another name.
            Fact::Use(value, Usage::Unknown) | Fact::Pass { value, .. } => {
                tracked.remove(&value);
            }
            _ => {}
        }
    }
    if tracked.is_empty() {
        return;
    }
    let mut entries = body.cfg.node_table(None);
    entries[body.entry] = Some(Entry { top: Top::Empty, source: body.entry });
    let mut checker =
        Checker { body, report, tracked, allocations: FxHashMap::default(), entries, reported: FxHashSet::default() };
    for node in body.cfg.nodes() {
        checker.check_block(node);
    }
}

impl<'a> Checker<'_, '_, 'a> {
    fn check_block(&mut self, node: NodeIndex) {
        let body = self.body;
        let mut top = self.entries[node].map_or(Top::Unknown, |entry| entry.top);
        for site in body.sites(node) {
            for &fact in site.facts {
                match (fact, site.op) {
                    (Fact::Push(value), _) if self.tracked.contains(&value) => {
                        self.allocations.insert(value, Allocation { below: top, height_below: self.height(top), node });
                        top = Top::Is(value);
                    }
                    (Fact::Use(value, Usage::Pop), Some(op)) if self.tracked.contains(&value) => {
                        top = self.pop(top, value, op, node);
                    }
                    _ => {}
                }
            }
        }
        if body.nodes[node].is_exit
            && let Top::Is(value) = top
        {
            self.report_unfreed(value, node, "the function is left here");
        }
        for next in body.cfg.successors(node) {
            self.join(Entry { top, source: node }, next);
        }
    }

    /// Compares the stack that an edge brings to `node` with the one that the first edge brought.
    fn join(&mut self, new: Entry<'a>, node: NodeIndex) {
        let old = *self.entries[node].get_or_insert(new);
        if old.top == new.top {
            return;
        }
        self.entries[node] = Some(Entry { top: Top::Unknown, source: old.source });
        if old.top == Top::Unknown || new.top == Top::Unknown || !self.body.nodes[node].reaches_exit {
            return;
        }
        let higher = if self.height(new.top) >= self.height(old.top) { new } else { old };
        if let Top::Is(value) = higher.top {
            let why = "it is still allocated here, where the path joins one on which it is not";
            self.report_unfreed(value, higher.source, why);
        }
    }

    fn height(&self, top: Top<'a>) -> usize {
        match top {
            Top::Is(value) => self.allocations[&value].height_below + 1,
            Top::Empty | Top::Unknown => 0,
        }
    }

    /// The stack after `op` has popped `value` from `top`.
    fn pop(&mut self, top: Top<'a>, value: Value<'a>, op: Op<'a>, node: NodeIndex) -> Top<'a> {
        let Some(allocation) = self.allocations.get(&value) else { return top };
        if top == Top::Is(value) {
            return allocation.below;
        }
        if top != Top::Unknown && self.reported.insert(value) {
            self.report_wrong_pop(top, value, op, node);
        }
        Top::Unknown
    }

    fn report_wrong_pop(&mut self, top: Top<'a>, value: Value<'a>, op: Op<'a>, node: NodeIndex) {
        let name = self.report.name(value, "the stack allocation");
        let error = |what| Diagnostic::error(op.location().clone(), format_args!("{name} {what}"));
        let error = if !self.report.may_search() {
            error("is freed while it is not the latest allocation")
        } else if let Top::Is(later) = top
            && self.may_hold(top, value)
        {
            error("is freed before a later allocation")
                .with_note(later.location().clone(), "this one is later, and must be freed first")
        } else {
            let first = self.first_pop(value, node).unwrap_or(op);
            error("is freed twice").with_note(first.location().clone(), "it is first freed here")
        };
        self.add_error(error.with_note(value.location().clone(), "it is allocated here"), value, node);
    }

    /// Whether the stack `top` may still hold `value`.
    fn may_hold(&self, mut top: Top<'a>, value: Value<'a>) -> bool {
        let its_height = self.height(Top::Is(value));
        while let Top::Is(above) = top
            && self.height(top) > its_height
        {
            top = self.allocations[&above].below;
        }
        top == Top::Unknown || top == Top::Is(value)
    }

    /// The first op that pops `value` on the way to `node`.
    fn first_pop(&self, value: Value<'a>, node: NodeIndex) -> Option<Op<'a>> {
        let pops_value = |fact: &Fact<'a>| matches!(*fact, Fact::Use(popped, Usage::Pop) if popped == value);
        for node in self.path(value, node) {
            for site in self.body.sites(node) {
                if site.op.is_some() && site.facts.iter().any(pops_value) {
                    return site.op;
                }
            }
        }
        None
    }

    /// Reports that `value` is still allocated at the end of `node`.
    fn report_unfreed(&mut self, value: Value<'a>, node: NodeIndex, why: &str) {
        if let Some(last) = self.body.nodes[node].block.last_op()
            && self.reported.insert(value)
        {
            let name = self.report.name(value, "the stack allocation");
            let error = Diagnostic::error(value.location().clone(), format_args!("{name} is not freed on every path"));
            self.add_error(error.with_note(last.location().clone(), why), value, node);
        }
    }

    /// The blocks by which the stack came from the allocation of `value` to `node`.
    fn path(&self, value: Value<'a>, mut node: NodeIndex) -> Vec<NodeIndex> {
        let start = self.allocations[&value].node;
        let mut path = vec![node];
        while node > start
            && let Some(entry) = self.entries[node]
        {
            node = entry.source;
            path.push(node);
        }
        path.reverse();
        path
    }

    fn add_error(&mut self, error: Diagnostic, value: Value<'a>, node: NodeIndex) {
        let path = if self.report.may_search() { self.path(value, node) } else { Vec::new() };
        self.report.add_with_path(error, self.body, &path, value.location().clone());
    }
}
