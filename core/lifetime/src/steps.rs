//! Turns the declarations of each op into the steps of the [dataflow analysis](crate::dataflow).
//!
//! An op first reads its operands, then ends lifetimes, and then starts those of its results. An operand that it holds
//! is read once more after the ends, so that the op cannot also consume it. What a terminator does on the way to one
//! successor, such as handing a value over to a block argument, becomes the steps of that edge.

use isogloss_ir::{Op, Value};
use rustc_hash::FxHashSet;

use crate::body::Body;
use crate::dataflow::{Action, Problem, Step};
use crate::declaration::{Fact, Usage};
use crate::memory::{Extent, Places};
use crate::ownership::{Values, fits, forwarded};
use crate::sets::Set;
use crate::{Access, Ownership};

struct Writer<'w, 'a> {
    body: &'w Body<'a>,
    values: &'w Values<'a>,
    places: &'w Places<'a>,
    problem: &'w mut Problem<'a>,
    /// The op whose steps are being written.
    op: Option<Op<'a>>,
}

pub(crate) fn write<'a>(body: &Body<'a>, values: &Values<'a>, places: &Places<'a>, problem: &mut Problem<'a>) {
    let mut writer = Writer { body, values, places, problem, op: None };
    for node in body.cfg.nodes() {
        let first = writer.problem.steps.len();
        let mut last_facts: &[Fact<'a>] = &[];
        for site in body.sites(node) {
            writer.op = site.op;
            writer.uses(site.facts);
            writer.definitions(site.defined_values(), site.facts);
            last_facts = site.facts;
        }
        if body.nodes[node].is_exit {
            let leave = Step { action: Action::Leave, resources: Set::default(), op: writer.op, value: None };
            writer.problem.steps.push(leave);
        }
        writer.problem.node_steps.push(first..writer.problem.steps.len());
        writer.edges(body.cfg.outgoing(node).len(), last_facts);
    }
}

/// The position of the successor on the way to which `fact` holds.
fn successor_of(fact: &Fact<'_>) -> Option<usize> {
    match *fact {
        Fact::Pass { successor, .. } => Some(successor),
        Fact::Access { successor, .. } => successor,
        _ => None,
    }
}

impl<'a> Writer<'_, 'a> {
    fn step(&mut self, action: Action, resources: Set, value: Value<'a>) {
        self.problem.add_step(action, resources, self.op, value);
    }

    fn end(&mut self, resources: Set, value: Value<'a>) {
        self.step(Action::UseToEnd, resources, value);
        self.step(Action::End, resources, value);
    }

    /// A use that may end `value`, or that has been reported as wrong, is not followed by a leak.
    fn suppress_leak(&mut self, value: Value<'a>) {
        self.step(Action::WaiveEnd, self.values.get(value).own, value);
    }

    fn uses(&mut self, facts: &[Fact<'a>]) {
        // A pop does not count as a read, since the check of the stack already reports a second pop.
        let mut unread = FxHashSet::default();
        for &fact in facts {
            if let Fact::Use(value, Usage::Ignore | Usage::Pop) = fact {
                unread.insert(value);
            }
        }
        let operands = self.op.into_iter().flat_map(Op::operands).map(|operand| self.body.original(operand));
        for operand in operands.filter(|operand| !unread.contains(operand)) {
            self.step(Action::Use, self.values.get(operand).needs, operand);
        }
        let mut merged = Ok(Ownership::None);
        for (index, &fact) in facts.iter().enumerate() {
            match fact {
                Fact::Forward => merged = forwarded(self.values, &facts[index + 1..]),
                Fact::ForwardFrom(source) if self.values.get(source).ownership != Ownership::Owned => {}
                Fact::ForwardFrom(source) if merged.is_ok() => self.end(self.values.get(source).own, source),
                Fact::ForwardFrom(source) => self.suppress_leak(source),
                Fact::Use(value, usage) => self.usage(value, usage),
                _ => {}
            }
        }
        for &fact in facts {
            if let Fact::Use(value, Usage::Hold) = fact {
                self.step(Action::Use, self.values.get(value).needs, value);
            }
        }
    }

    fn usage(&mut self, value: Value<'a>, usage: Usage) {
        let info = self.values.get(value);
        match (usage, info.ownership) {
            (Usage::Consume, Ownership::Owned) | (Usage::EndBorrow, Ownership::Borrowed) => self.end(info.own, value),
            (Usage::Consume | Usage::EndBorrow | Usage::Trivial, _) => self.suppress_leak(value),
            (Usage::Close, _) => self.end(info.scope, value),
            // The stack has a check of its own.
            (Usage::Pop, _) => self.step(Action::End, info.scope, value),
            (Usage::Unknown, _) => {
                self.step(Action::Use, info.needs, value);
                self.step(Action::WaiveEnd, info.scope, value);
                self.suppress_leak(value);
            }
            (Usage::Ignore | Usage::Hold | Usage::Guaranteed, _) => {}
        }
    }

    fn start(&mut self, resources: Set, value: Value<'a>) {
        self.step(Action::Restart, resources, value);
        self.step(Action::Start, resources, value);
    }

    fn definitions(&mut self, defined: impl Iterator<Item = Value<'a>>, facts: &[Fact<'a>]) {
        for value in defined {
            self.start(self.values.get(value).own, value);
        }
        for &fact in facts {
            match fact {
                Fact::Open(value) => self.start(self.values.get(value).scope, value),
                Fact::Confine(value) => self.step(Action::MakeUsable, self.values.get(value).scope, value),
                Fact::View { value, .. } => self.step(Action::MakeUsable, self.places.view(value), value),
                // In a loop the memory is made anew, so what the last iteration left in it would leak.
                Fact::Memory(address) => self.access(address, Access::Vacate),
                Fact::Access { address, access, successor: None } => self.access(address, access),
                _ => {}
            }
        }
    }

    /// Writes the steps of the `count` edges of a terminator. Blocks are taken in order, so these are the next edges of
    /// the CFG.
    fn edges(&mut self, count: usize, facts: &[Fact<'a>]) {
        let mut on_edges: Vec<_> = facts.iter().copied().filter(|fact| successor_of(fact).is_some()).collect();
        on_edges.sort_by_key(successor_of);
        let mut on_edges = on_edges.into_iter().peekable();
        for position in 0..count {
            let first = self.problem.steps.len();
            while let Some(fact) = on_edges.next_if(|fact| successor_of(fact) == Some(position)) {
                self.on_edge(fact);
            }
            self.problem.edge_steps.push(first..self.problem.steps.len());
        }
    }

    fn on_edge(&mut self, fact: Fact<'a>) {
        match fact {
            Fact::Access { address, access, .. } => self.access(address, access),
            Fact::Pass { value, argument, .. } => {
                let (given, taken) = (self.values.get(value), self.values.get(argument).ownership);
                if self.values.is_handed_over(value, argument) {
                    self.end(given.own, value);
                } else if taken == Ownership::Unknown || !fits(given.ownership, taken) {
                    self.suppress_leak(value);
                }
                // The scope may be closed through the argument, which is not followed.
                self.step(Action::WaiveEnd, given.scope, value);
            }
            _ => {}
        }
    }

    fn access(&mut self, address: Value<'a>, access: Access) {
        let Extent { all, owning, views } = self.places.extent(address);
        let steps: &[(Action, Set)] = match access {
            Access::Mention => &[],
            Access::Read | Access::Modify => &[(Action::Use, all)],
            Access::Take => &[(Action::Use, all), (Action::End, all)],
            Access::Destroy => &[(Action::UseToEnd, owning), (Action::End, all)],
            Access::Initialize => &[(Action::Restart, owning), (Action::MakeUsable, all), (Action::Start, owning)],
            Access::Assign => &[(Action::Use, owning), (Action::MakeUsable, all), (Action::Start, owning)],
            Access::HoldTrivial => &[(Action::MakeUsable, all), (Action::WaiveEnd, owning)],
            Access::Vacate => &[(Action::Vacate, owning), (Action::End, all)],
        };
        for &(action, resources) in steps {
            self.step(action, resources, address);
        }
        // Any access that may change the memory ends the views of it.
        if !matches!(access, Access::Mention | Access::Read | Access::HoldTrivial) {
            self.step(Action::End, views, address);
        }
    }
}
