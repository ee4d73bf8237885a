//! The resources that a use of each value needs: its own, and those of all that it depends on.
//!
//! A field of a borrowed value may be used only while the borrow lasts, and the borrow only while its *lender*, the
//! value that it borrows, lives. So that the dataflow analysis can check a use with one operation on sets, each value
//! gets the closure of these dependences. The declarations give links between values, and sets flow along the links
//! until nothing grows. Links are taken in the order of the ops, so only a loop makes one be taken twice.
//!
//! Branches need care. A resource that an edge hands over to a block argument goes on as that argument's resource. Any
//! other is kept only if its definition dominates the target, since one that began on only some of the ways there
//! cannot be told from one that has ended. So a use of the argument after the end of such a resource is not reported.

use std::collections::BTreeSet;

use isogloss_ir::cfg::{EdgeIndex, NodeIndex, Table};
use rustc_hash::FxHashMap;

use crate::Ownership;
use crate::body::Body;
use crate::dataflow::{Kind, Problem};
use crate::declaration::Fact;
use crate::memory::Places;
use crate::ownership::{Info, ValueIndex, Values, fits};
use crate::sets::{Set, Sets};

/// Says that `to` needs what `from` does.
#[derive(Clone, Copy)]
struct Link {
    from: ValueIndex,
    to: ValueIndex,
    kind: LinkKind,
}

#[derive(Clone, Copy)]
enum LinkKind {
    /// It needs all of that.
    Depends,
    /// `from` is consumed to make it, so it needs all but the own resource of `from`.
    Replaces,
    /// It is a block argument, and this edge passes `from` to it.
    Receives(EdgeIndex),
}

/// The links of a region, and the resources that its edges hand over to block arguments.
struct Dependences {
    links: Vec<Link>,
    handed_over: Table<EdgeIndex, Set>,
    /// For an edge and one resource that it hands over, the resource of the argument that takes it.
    taken_as: FxHashMap<(EdgeIndex, Set), Set>,
}

impl Dependences {
    /// An end that is `None` is a value from outside the region, which has no resources.
    fn link(&mut self, from: Option<ValueIndex>, to: Option<ValueIndex>, kind: LinkKind) {
        if let (Some(from), Some(to)) = (from, to) {
            self.links.push(Link { from, to, kind });
        }
    }
}

impl<'a> Values<'a> {
    /// Makes the resources of the values, and returns those that each block defines.
    pub(crate) fn add_resources(
        &mut self,
        body: &Body<'a>,
        places: &Places<'a>,
        problem: &mut Problem<'a>,
    ) -> Table<NodeIndex, Set> {
        let mut defined = Table::new();
        for node in body.cfg.nodes() {
            let first = problem.resources.next_key();
            // The resources of views were made with the places, so they are not in this block's range.
            let mut views = Set::default();
            for site in body.sites(node) {
                for value in site.defined_values() {
                    let Some(info) = self.info_mut(value) else { continue };
                    info.own = match info.ownership {
                        Ownership::Owned => problem.add_resource(value, Kind::Owned),
                        Ownership::Borrowed => problem.add_resource(value, Kind::Borrow),
                        _ => continue,
                    };
                    info.needs = info.own;
                }
                for &fact in site.facts {
                    let (Fact::View { value, .. } | Fact::Open(value) | Fact::Confine(value)) = fact else { continue };
                    let Some(info) = self.info_mut(value) else { continue };
                    match fact {
                        Fact::View { .. } => {
                            info.needs = problem.sets.union(info.needs, places.view(value));
                            views = problem.sets.union(views, places.view(value));
                        }
                        Fact::Open(_) if info.scope.is_empty() => info.scope = problem.add_resource(value, Kind::Scope),
                        Fact::Confine(_) => {
                            // If the value opened no scope, it is confined to its time on the stack.
                            if info.scope.is_empty() {
                                info.scope = problem.add_resource(value, Kind::Stack);
                            }
                            info.needs = problem.sets.union(info.needs, info.scope);
                        }
                        _ => {}
                    }
                }
            }
            let added = problem.sets.range(first..problem.resources.next_key());
            defined.push(problem.sets.union(added, views));
        }
        defined
    }

    fn find_dependences(&mut self, body: &Body<'a>, sets: &mut Sets) -> Dependences {
        let handed_over = body.cfg.edge_table(Set::default());
        let mut found = Dependences { links: Vec::new(), handed_over, taken_as: FxHashMap::default() };
        // A forwarding links its sources to its targets through one extra entry, which takes m + n links and not m * n.
        let mut forwarding = None;
        for node in body.cfg.nodes() {
            for &fact in body.sites(node).flat_map(|site| site.facts) {
                match fact {
                    Fact::Depend { value, base } => found.link(self.index(base), self.index(value), LinkKind::Depends),
                    Fact::Forward => forwarding = Some(self.infos.push(Info::new(Ownership::None))),
                    Fact::ForwardFrom(source) => {
                        let is_consumed = self.get(source).ownership == Ownership::Owned;
                        let kind = if is_consumed { LinkKind::Replaces } else { LinkKind::Depends };
                        found.link(self.index(source), forwarding, kind);
                    }
                    Fact::ForwardTo(target) => found.link(forwarding, self.index(target), LinkKind::Depends),
                    Fact::Pass { value, argument, successor } => {
                        let edge = body.cfg.outgoing(node)[successor];
                        let (given, taken) = (self.get(value), self.get(argument));
                        if self.is_handed_over(value, argument) {
                            found.handed_over[edge] = sets.union(found.handed_over[edge], given.own);
                            found.taken_as.insert((edge, given.own), taken.own);
                        }
                        let is_checked = !matches!(taken.ownership, Ownership::Unknown | Ownership::Unowned);
                        if is_checked && fits(given.ownership, taken.ownership) {
                            found.link(self.index(value), self.index(argument), LinkKind::Receives(edge));
                        }
                    }
                    _ => {}
                }
            }
        }
        found
    }

    /// Adds to the needs of each value those of all that it depends on. `defined` has the resources of each block.
    pub(crate) fn propagate_needs(&mut self, body: &Body<'a>, sets: &mut Sets, defined: &Table<NodeIndex, Set>) {
        let Dependences { links, handed_over, taken_as } = self.find_dependences(body, sets);
        let mut by_source: Vec<usize> = (0..links.len()).collect();
        by_source.sort_by_key(|&position| links[position].from);
        // Most regions never need this, so it is computed on first use.
        let mut dominating = None;
        // The worklist is all links from `first_untaken` on, and those before it whose source has grown since.
        let mut first_untaken = 0;
        let mut to_repeat = BTreeSet::new();
        loop {
            let position = to_repeat.pop_first().unwrap_or(first_untaken);
            first_untaken = first_untaken.max(position + 1);
            let Some(&Link { from, to, kind }) = links.get(position) else { return };
            let Info { own, needs, .. } = self.infos[from];
            let gained = match kind {
                LinkKind::Depends => needs,
                LinkKind::Replaces => sets.difference(needs, own),
                LinkKind::Receives(edge) => {
                    let mut gained = sets.difference(needs, handed_over[edge]);
                    if !gained.is_empty() {
                        let dominating = dominating.get_or_insert_with(|| defined_in_dominators(body, sets, defined));
                        gained = sets.intersection(gained, dominating[body.cfg.target(edge)]);
                    }
                    let ended = sets.intersection(needs, handed_over[edge]);
                    for resource in sets.members(ended).collect::<Vec<_>>() {
                        gained = sets.union(gained, taken_as[&(edge, Set::of(resource))]);
                    }
                    gained
                }
            };
            let grown = sets.union(self.infos[to].needs, gained);
            if grown == self.infos[to].needs {
                continue;
            }
            self.infos[to].needs = grown;
            let first_onward = by_source.partition_point(|&position| links[position].from < to);
            for &onward in &by_source[first_onward..] {
                if links[onward].from != to || onward >= first_untaken {
                    break;
                }
                to_repeat.insert(onward);
            }
        }
    }
}

/// For each block, the resources that are defined in the blocks which strictly dominate it.
fn defined_in_dominators(body: &Body<'_>, sets: &mut Sets, defined: &Table<NodeIndex, Set>) -> Table<NodeIndex, Set> {
    let mut above = body.cfg.node_table(Set::default());
    for (node, dominator) in body.cfg.immediate_dominators(body.entry) {
        above[node] = sets.union(above[dominator], defined[dominator]);
    }
    above
}
