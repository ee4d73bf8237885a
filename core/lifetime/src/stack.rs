//! Stack allocations are freed in the reverse of their order, on every path.

use isogloss_ir::{Diagnostic, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{Body, Site};
use crate::declaration::{Fact, Usage};
use crate::report::Report;

/// A stack, named by its top: below each allocation lies always the same.
#[derive(Clone, Copy, PartialEq)]
enum Top<'a> {
    Empty,
    Is(Value<'a>),
    /// After an error, or where paths with different stacks meet and never return.
    Unknown,
}

struct Check<'c, 'r, 'a> {
    body: &'c Body<'a>,
    report: &'c mut Report<'r, 'a>,
    /// What lies below each allocation and how many, and the node that makes it.
    pushed: FxHashMap<Value<'a>, (Top<'a>, usize, usize)>,
    /// The stack at the start of each node, and the node that it came from.
    entries: Vec<Option<(Top<'a>, usize)>>,
    reported: FxHashSet<Value<'a>>,
}

pub(crate) fn check<'a>(body: &Body<'a>, report: &mut Report<'_, 'a>) {
    let mut followed = FxHashSet::default();
    for fact in &body.facts {
        match *fact {
            Fact::Push(value) => _ = followed.insert(value),
            Fact::Use(value, Usage::Unknown) | Fact::Pass { value, .. } => _ = followed.remove(&value),
            _ => {}
        }
    }
    if followed.is_empty() {
        return;
    }
    let mut entries = vec![None; body.graph.nodes.len()];
    entries[0] = Some((Top::Empty, 0));
    let mut check = Check { body, report, pushed: FxHashMap::default(), entries, reported: FxHashSet::default() };
    (0..body.graph.nodes.len()).for_each(|node| check.block(node, &followed));
}

impl<'a> Check<'_, '_, 'a> {
    fn block(&mut self, node: usize, followed: &FxHashSet<Value<'a>>) {
        let (body, mut top) = (self.body, self.entries[node].map_or(Top::Unknown, |(top, _)| top));
        for Site { op, facts } in body.sites(node) {
            for &fact in facts {
                match (fact, op) {
                    (Fact::Push(value), _) if followed.contains(&value) => {
                        self.pushed.insert(value, (top, self.height(top), node));
                        top = Top::Is(value);
                    }
                    (Fact::Use(value, Usage::Pop), Some(op)) if followed.contains(&value) => {
                        top = self.pop(top, value, op, node);
                    }
                    _ => {}
                }
            }
        }
        let Some(last) = body.graph.nodes[node].block.last_op() else { return };
        if body.graph.nodes[node].is_exit
            && let Top::Is(value) = top
        {
            self.unfreed(value, node, last, "the function is left here");
        }
        for next in body.graph.successors(node) {
            let (other, source) = *self.entries[next].get_or_insert((top, node));
            if other == top {
                continue;
            }
            self.entries[next] = Some((Top::Unknown, source));
            let (higher, from) = if self.height(top) >= self.height(other) { (top, node) } else { (other, source) };
            if let Top::Is(value) = higher
                && body.graph.nodes[next].reaches_exit
                && ![top, other].contains(&Top::Unknown)
            {
                let last = body.graph.nodes[from].block.last_op().unwrap_or(last);
                self.unfreed(
                    value,
                    from,
                    last,
                    "it is still allocated here, where the path joins one on which it is not",
                );
            }
        }
    }

    fn height(&self, top: Top<'a>) -> usize {
        if let Top::Is(value) = top { self.pushed[&value].1 + 1 } else { 0 }
    }

    fn pop(&mut self, top: Top<'a>, value: Value<'a>, op: Op<'a>, node: usize) -> Top<'a> {
        let Some(&(below, height, _)) = self.pushed.get(&value).filter(|_| top != Top::Unknown) else { return top };
        if top == Top::Is(value) {
            return below;
        }
        if self.reported.insert(value) {
            let name = self.report.name(value, "the stack allocation");
            let error = |what| Diagnostic::error(op.location().clone(), format_args!("{name} {what}"));
            let error = match top {
                _ if !self.report.may_search() => error("is freed while it is not the latest allocation"),
                Top::Is(later) if self.holds(top, value, height) => error("is freed before a later allocation")
                    .with_note(later.location().clone(), "this one is later, and must be freed first"),
                _ => {
                    let pops = |site: &Site<'_, 'a>| {
                        site.facts.iter().any(|fact| matches!(*fact, Fact::Use(popped, Usage::Pop) if popped == value))
                    };
                    let sites = self.path(value, node).into_iter().flat_map(|node| self.body.sites(node));
                    let first = sites.filter(pops).find_map(|site| site.op).unwrap_or(op);
                    error("is freed twice").with_note(first.location().clone(), "it is first freed here")
                }
            };
            self.finish(error.with_note(value.location().clone(), "it is allocated here"), value, node);
        }
        Top::Unknown
    }

    /// Whether the stack `top` may still hold `value`, which was pushed onto `height` others.
    fn holds(&self, top: Top<'a>, value: Value<'a>, height: usize) -> bool {
        let mut stack = std::iter::successors(Some(top), |top| match top {
            Top::Is(value) => Some(self.pushed[value].0),
            _ => None,
        });
        let lying_there = stack.find(|&top| top != Top::Unknown && self.height(top) <= height + 1);
        lying_there.is_none_or(|there| there == Top::Is(value))
    }

    fn unfreed(&mut self, value: Value<'a>, node: usize, last: Op<'a>, why: &str) {
        if self.reported.insert(value) {
            let name = self.report.name(value, "the stack allocation");
            let error = Diagnostic::error(value.location().clone(), format_args!("{name} is not freed on every path"));
            self.finish(error.with_note(last.location().clone(), why), value, node);
        }
    }

    /// The nodes by which the stack came from the allocation of `value` to `node`.
    fn path(&self, value: Value<'a>, node: usize) -> Vec<usize> {
        let start = self.pushed[&value].2;
        let before = |&node: &usize| self.entries[node].filter(|_| node > start).map(|(_, source)| source);
        let mut path: Vec<_> = std::iter::successors(Some(node), before).collect();
        path.reverse();
        path
    }

    fn finish(&mut self, error: Diagnostic, value: Value<'a>, node: usize) {
        let path = if self.report.may_search() { self.path(value, node) } else { Vec::new() };
        self.report.add_with_path(error, &self.body.graph, &path, value.location().clone());
    }
}
