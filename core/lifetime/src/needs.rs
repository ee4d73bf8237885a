//! The lifetimes that a use of each value needs: its own, and those of all that it depends on.

use std::collections::BTreeSet;

use isogloss_ir::{Op, immediate_dominators};
use rustc_hash::FxHashMap;

use crate::Ownership;
use crate::body::{Body, Site};
use crate::declaration::Fact;
use crate::ledger::{Kind, Ledger};
use crate::memory::Places;
use crate::ownership::{Info, Values, fits};
use crate::sets::Set;

/// One way in which a value comes to need what another does.
#[derive(Clone, Copy)]
enum Link {
    Depends,
    /// All but the other's own life, which ends here.
    Succeeds,
    /// It is an argument at the end of this edge.
    Receives(usize),
}

impl<'a> Values<'a> {
    /// Returns the cells that each node defines.
    pub(crate) fn add_cells(&mut self, body: &Body<'a>, places: &Places<'a>, ledger: &mut Ledger<'a>) -> Vec<Set> {
        let mut defined = Vec::new();
        for (number, node) in body.graph.nodes.iter().enumerate() {
            let (first, mut views) = (ledger.cells.len(), Set::default());
            for Site { op, facts } in body.sites(number) {
                for value in op.map_or_else(|| node.block.arguments(), Op::results) {
                    let Some(info) = self.info_mut(value) else { continue };
                    info.life = match info.ownership {
                        Ownership::Owned => ledger.add_cell(value, Kind::Owned),
                        Ownership::Borrowed => ledger.add_cell(value, Kind::Borrow),
                        _ => continue,
                    };
                    info.needs = info.life;
                }
                for &fact in facts {
                    if let Fact::View { value, .. } = fact
                        && let Some(info) = self.info_mut(value)
                    {
                        info.needs = ledger.sets.union(info.needs, places.view(value));
                        views = ledger.sets.union(views, places.view(value));
                    }
                    let (Fact::Open(value) | Fact::Confine(value)) = fact else { continue };
                    let Some(info) = self.info_mut(value) else { continue };
                    let is_open = matches!(fact, Fact::Open(_));
                    if info.scope.is_empty() {
                        info.scope = ledger.add_cell(value, if is_open { Kind::Scope } else { Kind::Stack });
                    }
                    if !is_open {
                        info.needs = ledger.sets.union(info.needs, info.scope);
                    }
                }
            }
            let added = ledger.sets.range(first..ledger.cells.len());
            defined.push(ledger.sets.union(added, views));
        }
        defined
    }

    pub(crate) fn spread_needs(&mut self, body: &Body<'a>, ledger: &mut Ledger<'a>, defined: &[Set]) {
        let (graph, sets) = (&body.graph, &mut ledger.sets);
        let mut links: Vec<(usize, usize, Link)> = Vec::new();
        // The lives that end on each edge, and the life that each of them goes on as.
        let (mut handed, mut heirs) = (vec![Set::default(); graph.edges.len()], FxHashMap::default());
        for (number, node) in graph.nodes.iter().enumerate() {
            for &fact in body.sites(number).flat_map(|site| site.facts) {
                let at = |value| self.numbers.get(&value).copied();
                let hub = self.infos.len().checked_sub(1);
                let (from, to, link) = match fact {
                    Fact::Depend { value, base } => (at(base), at(value), Link::Depends),
                    Fact::ForwardFrom(source) if self.get(source).ownership == Ownership::Owned => {
                        (at(source), hub, Link::Succeeds)
                    }
                    Fact::ForwardFrom(source) => (at(source), hub, Link::Depends),
                    Fact::ForwardTo(target) => (hub, at(target), Link::Depends),
                    Fact::Forward => {
                        self.infos.push(Info::new(Ownership::None));
                        continue;
                    }
                    Fact::Pass { value, argument, successor } => {
                        let edge = node.outgoing.start + successor;
                        let (given, taken) = (self.get(value), self.get(argument));
                        if self.is_handed_over(value, argument) {
                            handed[edge] = sets.union(handed[edge], given.life);
                            heirs.insert((edge, given.life), taken.life);
                        }
                        let keeps = fits(given.ownership, taken.ownership)
                            && !matches!(taken.ownership, Ownership::Unknown | Ownership::Unowned);
                        (at(value).filter(|_| keeps), at(argument), Link::Receives(edge))
                    }
                    _ => continue,
                };
                links.extend(from.zip(to).map(|(from, to)| (from, to, link)));
            }
        }
        // The links are in the order of the ops, so only a loop makes one be taken twice.
        let mut by_source: Vec<usize> = (0..links.len()).collect();
        by_source.sort_by_key(|&link| links[link].0);
        let (mut next, mut again, mut available) = (0, BTreeSet::new(), Vec::new());
        loop {
            let link = again.pop_first().unwrap_or(next);
            next = next.max(link + 1);
            let Some(&(from, to, how)) = links.get(link) else { return };
            let Info { life, needs, .. } = self.infos[from];
            let gained = match how {
                Link::Depends => needs,
                Link::Succeeds => sets.difference(needs, life),
                Link::Receives(edge) => {
                    let (ended, mut kept) =
                        (sets.intersection(needs, handed[edge]), sets.difference(needs, handed[edge]));
                    if !kept.is_empty() {
                        // A life that begins on only one way here cannot be told from one that has ended.
                        if available.is_empty() {
                            available = vec![Set::default(); graph.nodes.len()];
                            for (node, above) in immediate_dominators(available.len(), 0, |node| graph.successors(node))
                            {
                                available[node] = sets.union(available[above], defined[above]);
                            }
                        }
                        kept = sets.intersection(kept, available[graph.edges[edge].to]);
                    }
                    let inherited: Vec<Set> = sets.members(ended).map(|cell| heirs[&(edge, Set::of(cell))]).collect();
                    inherited.into_iter().fold(kept, |all, heir| sets.union(all, heir))
                }
            };
            let grown = sets.union(self.infos[to].needs, gained);
            if std::mem::replace(&mut self.infos[to].needs, grown) != grown {
                let onward = by_source[by_source.partition_point(|&link| links[link].0 < to)..].iter().copied();
                again.extend(onward.take_while(|&link| links[link].0 == to && link < next));
            }
        }
    }
}
