//! Turns declarations into the steps of the ledger.

use isogloss_ir::{Op, Value};
use rustc_hash::FxHashSet;

use crate::body::{Body, Site};
use crate::declaration::{Fact, Usage};
use crate::ledger::{Action, Ledger, Step};
use crate::memory::{Extent, Places};
use crate::ownership::{Values, fits, forwarded};
use crate::sets::Set;
use crate::{Access, Ownership};

struct Writer<'w, 'a> {
    body: &'w Body<'a>,
    values: &'w Values<'a>,
    places: &'w Places<'a>,
    ledger: &'w mut Ledger<'a>,
    op: Option<Op<'a>>,
}

pub(crate) fn write<'a>(body: &Body<'a>, values: &Values<'a>, places: &Places<'a>, ledger: &mut Ledger<'a>) {
    let mut writer = Writer { body, values, places, ledger, op: None };
    for (number, node) in body.graph.nodes.iter().enumerate() {
        let (first, mut last_facts) = (writer.ledger.steps.len(), &[][..]);
        for Site { op, facts } in body.sites(number) {
            (writer.op, last_facts) = (op, facts);
            writer.uses(facts);
            writer.definitions(op.map_or_else(|| node.block.arguments(), Op::results), facts);
        }
        if node.is_exit {
            writer.ledger.steps.push(Step { action: Action::Leave, cells: Set::default(), op: writer.op, value: None });
        }
        writer.ledger.node_steps.push(first..writer.ledger.steps.len());

        let with_successor = |fact: &Fact<'a>| match *fact {
            Fact::Pass { successor, .. } | Fact::Access { successor: Some(successor), .. } => Some((successor, *fact)),
            _ => None,
        };
        let mut on_edges: Vec<_> = last_facts.iter().filter_map(with_successor).collect();
        on_edges.sort_by_key(|&(successor, _)| successor);
        let mut on_edges = on_edges.into_iter().peekable();
        for position in 0..node.outgoing.len() {
            let first = writer.ledger.steps.len();
            while let Some((_, fact)) = on_edges.next_if(|&(successor, _)| successor == position) {
                writer.on_edge(fact);
            }
            writer.ledger.edge_steps.push(first..writer.ledger.steps.len());
        }
    }
}

impl<'a> Writer<'_, 'a> {
    fn step(&mut self, action: Action, cells: Set, value: Value<'a>) {
        self.ledger.add_step(action, cells, self.op, value);
    }

    fn end(&mut self, cells: Set, value: Value<'a>) {
        self.step(Action::UseToEnd, cells, value);
        self.step(Action::End, cells, value);
    }

    /// A use that may end `value`, or that has been reported as wrong, is not followed by a leak.
    fn excuse(&mut self, value: Value<'a>) {
        self.step(Action::Settle, self.values.get(value).life, value);
    }

    fn uses(&mut self, facts: &[Fact<'a>]) {
        let as_unread = |fact: &Fact<'a>| match *fact {
            Fact::Use(value, Usage::Ignore | Usage::Pop) => Some(value),
            _ => None,
        };
        let unread: FxHashSet<_> = facts.iter().filter_map(as_unread).collect();
        let operands = self.op.into_iter().flat_map(Op::operands).map(|operand| self.body.original(operand));
        for operand in operands.filter(|operand| !unread.contains(operand)) {
            self.step(Action::Use, self.values.get(operand).needs, operand);
        }
        let mut merged = Ok(Ownership::None);
        for (index, &fact) in facts.iter().enumerate() {
            match fact {
                Fact::Forward => merged = forwarded(self.values, &facts[index + 1..]),
                Fact::ForwardFrom(source) if self.values.get(source).ownership != Ownership::Owned => {}
                Fact::ForwardFrom(source) if merged.is_ok() => self.end(self.values.get(source).life, source),
                Fact::ForwardFrom(source) => self.excuse(source),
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
            (Usage::Consume, Ownership::Owned) | (Usage::EndBorrow, Ownership::Borrowed) => self.end(info.life, value),
            (Usage::Consume | Usage::EndBorrow | Usage::Trivial, _) => self.excuse(value),
            (Usage::Close, _) => self.end(info.scope, value),
            // The stack has a check of its own.
            (Usage::Pop, _) => self.step(Action::End, info.scope, value),
            (Usage::Unknown, _) => {
                self.step(Action::Use, info.needs, value);
                self.step(Action::Settle, info.scope, value);
                self.excuse(value);
            }
            (Usage::Ignore | Usage::Hold | Usage::Guaranteed, _) => {}
        }
    }

    fn start(&mut self, cells: Set, value: Value<'a>) {
        self.step(Action::Restart, cells, value);
        self.step(Action::Start, cells, value);
    }

    fn definitions(&mut self, defined: impl Iterator<Item = Value<'a>>, facts: &[Fact<'a>]) {
        defined.for_each(|value| self.start(self.values.get(value).life, value));
        for &fact in facts {
            match fact {
                Fact::Open(value) => self.start(self.values.get(value).scope, value),
                Fact::Confine(value) => self.step(Action::Allow, self.values.get(value).scope, value),
                Fact::View { value, .. } => self.step(Action::Allow, self.places.view(value), value),
                Fact::Memory(address) => self.access(address, Access::Vacate),
                Fact::Access { address, access, successor: None } => self.access(address, access),
                _ => {}
            }
        }
    }

    fn on_edge(&mut self, fact: Fact<'a>) {
        match fact {
            Fact::Access { address, access, .. } => self.access(address, access),
            Fact::Pass { value, argument, .. } => {
                let (given, taken) = (self.values.get(value), self.values.get(argument).ownership);
                if self.values.is_handed_over(value, argument) {
                    self.end(given.life, value);
                } else if taken == Ownership::Unknown || !fits(given.ownership, taken) {
                    self.excuse(value);
                }
                self.step(Action::Settle, given.scope, value);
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
            Access::Initialize => &[(Action::Restart, owning), (Action::Allow, all), (Action::Start, owning)],
            Access::Assign => &[(Action::Use, owning), (Action::Allow, all), (Action::Start, owning)],
            Access::HoldTrivial => &[(Action::Allow, all), (Action::Settle, owning)],
            Access::Vacate => &[(Action::Vacate, owning), (Action::End, all)],
        };
        steps.iter().for_each(|&(action, cells)| self.step(action, cells, address));
        if !matches!(access, Access::Mention | Access::Read | Access::HoldTrivial) {
            self.step(Action::End, views, address);
        }
    }
}
