//! The ownership of each value, and whether its uses fit that.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Edge, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Ownership;
use crate::body::{Body, Site};
use crate::declaration::{Fact, Usage};
use crate::ledger::Ledger;
use crate::memory::Places;
use crate::report::Report;
use crate::sets::Set;

#[derive(Clone, Copy)]
pub(crate) struct Info {
    pub(crate) ownership: Ownership,
    /// Its own lifetime, if it is owned or borrowed.
    pub(crate) life: Set,
    /// The scope that it opens, or its time on the stack.
    pub(crate) scope: Set,
    /// The lifetimes that must last wherever it is used.
    pub(crate) needs: Set,
}

impl Info {
    pub(crate) fn new(ownership: Ownership) -> Self {
        Self { ownership, life: Set::default(), scope: Set::default(), needs: Set::default() }
    }
}

/// The values of a region in the order of their definitions, and one more entry for each forwarding.
#[derive(Default)]
pub(crate) struct Values<'a> {
    pub(crate) numbers: FxHashMap<Value<'a>, usize>,
    pub(crate) infos: Vec<Info>,
}

/// The ownership that a forwarding gives, or the two sources that do not agree.
pub(crate) fn forwarded<'a>(values: &Values<'a>, after_start: &[Fact<'a>]) -> Result<Ownership, [Value<'a>; 2]> {
    let (mut merged, mut witness, mut is_unsure) = (Ownership::None, None, false);
    for fact in after_start {
        let Fact::ForwardFrom(source) = *fact else { break };
        let ownership = match values.get(source).ownership {
            Ownership::Borrowed => Ownership::Guaranteed,
            other => other,
        };
        match (ownership, witness) {
            (Ownership::None, _) => {}
            (Ownership::Unknown, _) => is_unsure = true,
            (_, Some(first)) if ownership != merged => return Err([first, source]),
            _ => (merged, witness) = (ownership, Some(source)),
        }
    }
    Ok(if is_unsure && witness.is_none() { Ownership::Unknown } else { merged })
}

/// Whether a value of the ownership `given` may go to a block argument of the ownership `taken`.
pub(crate) fn fits(given: Ownership, taken: Ownership) -> bool {
    use Ownership::{Borrowed, Guaranteed, None, Unknown, Unowned};
    given == taken
        || matches!((given, taken), (None | Unknown, _) | (_, Unknown | Unowned) | (Guaranteed, Borrowed))
        || (given, taken) == (Borrowed, Guaranteed)
}

impl<'a> Values<'a> {
    pub(crate) fn infer(
        body: &Body<'a>,
        places: &Places<'a>,
        ledger: &mut Ledger<'a>,
        report: &mut Report<'_, 'a>,
    ) -> Self {
        let mut values = Self::default();
        values.find_ownership(body, report);
        values.find_reborrows(body);
        body.all_sites().for_each(|site| values.check_uses(site, report));
        let defined = values.add_cells(body, places, ledger);
        values.spread_needs(body, ledger, &defined);
        values
    }

    /// A value from outside the region is unknown.
    pub(crate) fn get(&self, value: Value<'a>) -> Info {
        self.numbers.get(&value).map_or(Info::new(Ownership::Unknown), |&number| self.infos[number])
    }

    /// Whether passing `value` to `argument` ends its life.
    pub(crate) fn is_handed_over(&self, value: Value<'a>, argument: Value<'a>) -> bool {
        let given = self.get(value).ownership;
        matches!(given, Ownership::Owned | Ownership::Borrowed) && given == self.get(argument).ownership
    }

    pub(crate) fn info_mut(&mut self, value: Value<'a>) -> Option<&mut Info> {
        self.numbers.get(&value).map(|&number| &mut self.infos[number])
    }

    fn add(&mut self, value: Value<'a>, ownership: Ownership) {
        self.numbers.insert(value, self.infos.len());
        self.infos.push(Info::new(ownership));
    }

    fn find_ownership(&mut self, body: &Body<'a>, report: &mut Report<'_, 'a>) {
        for (number, node) in body.graph.nodes.iter().enumerate() {
            node.block.arguments().for_each(|argument| self.add(argument, Ownership::Unknown));
            node.block.ops().flat_map(Op::results).for_each(|result| self.add(result, Ownership::None));
            body.sites(number).take(1).for_each(|start| self.define(start, report));
        }
        body.all_sites().filter(|site| site.op.is_some()).for_each(|site| self.define(site, report));
    }

    fn define(&mut self, Site { op, facts }: Site<'_, 'a>, report: &mut Report<'_, 'a>) {
        let mut merged = Ownership::None;
        for (index, fact) in facts.iter().enumerate() {
            let (value, ownership) = match *fact {
                Fact::Define(value, ownership) => (value, ownership),
                Fact::ForwardTo(value) => (value, merged),
                Fact::Forward => {
                    merged = forwarded(self, &facts[index + 1..]).unwrap_or_else(|sources| {
                        report.mixed(op, sources.map(|source| (source, self.get(source).ownership)));
                        Ownership::Unknown
                    });
                    continue;
                }
                _ => continue,
            };
            let Some(info) = self.info_mut(value) else { continue };
            if op.is_none() || value.defining_op().is_some() || info.ownership == Ownership::Unknown {
                info.ownership = ownership;
            } else if !fits(ownership, info.ownership) {
                report.mismatch(op, None, ownership, value, info.ownership);
                info.ownership = Ownership::Unknown;
            }
        }
    }

    /// Finds the guaranteed arguments that take over a borrow.
    fn find_reborrows(&mut self, body: &Body<'a>) {
        let (mut onward, mut pending) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        let (mut ended, mut given_no_borrow) = (Vec::new(), FxHashSet::default());
        let is_passed = |value: Value<'a>| {
            let from_branch = |edge: Edge<'a>| edge.op().is::<BranchOp>();
            value.defining_op().is_none()
                && value.block().is_some_and(|block| block.incoming().take(1).any(from_branch))
        };
        for fact in &body.facts {
            match *fact {
                Fact::Pass { value, argument, .. } => match self.get(value).ownership {
                    Ownership::Borrowed => pending.push(argument),
                    Ownership::Guaranteed if is_passed(value) => onward.entry(value).or_default().push(argument),
                    Ownership::Guaranteed => _ = given_no_borrow.insert(argument),
                    _ => {}
                },
                Fact::Use(value, Usage::EndBorrow) if is_passed(value) => ended.push(value),
                _ => {}
            }
        }
        // One that is passed only unknown values, or those that own nothing, shows by its end what it is.
        pending.extend(ended.into_iter().filter(|argument| !given_no_borrow.contains(argument)));
        while let Some(argument) = pending.pop() {
            if let Some(info) = self.info_mut(argument).filter(|info| info.ownership == Ownership::Guaranteed) {
                info.ownership = Ownership::Borrowed;
                pending.extend(onward.remove(&argument).into_iter().flatten());
            }
        }
    }

    fn check_uses(&self, Site { op, facts }: Site<'_, 'a>, report: &mut Report<'_, 'a>) {
        for fact in facts {
            match *fact {
                Fact::Use(value, usage) => {
                    let ownership = self.get(value).ownership;
                    let is_allowed = match usage {
                        Usage::Trivial => fits(ownership, Ownership::None),
                        Usage::Consume => fits(ownership, Ownership::Owned),
                        Usage::Guaranteed => fits(ownership, Ownership::Guaranteed),
                        Usage::EndBorrow => ownership != Ownership::Guaranteed && fits(ownership, Ownership::Borrowed),
                        Usage::Hold => ownership != Ownership::Unowned,
                        _ => true,
                    };
                    if !is_allowed {
                        report.misuse(op, value, ownership, usage);
                    }
                }
                Fact::Pass { value, argument, .. } => {
                    let [given, taken] = [value, argument].map(|value| self.get(value).ownership);
                    if !fits(given, taken) {
                        report.mismatch(op, Some(value), given, argument, taken);
                    }
                }
                _ => {}
            }
        }
    }
}
