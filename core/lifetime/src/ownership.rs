//! The ownership of each value, and whether its uses fit that.
//!
//! Ownership is a property of a value, not of a path, so no fixed point is needed. Block arguments have theirs
//! declared. A result has its own declared, or takes that of the operands which its op forwards, and those come earlier
//! in reverse postorder. One thing is then inferred: a guaranteed block argument that is passed a borrow takes it over,
//! which is a *reborrow*. All of this is linear in the number of declarations.

use isogloss_ir::cfg::Table;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Op, Value, index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Ownership;
use crate::body::{Body, Site};
use crate::dataflow::Problem;
use crate::declaration::{Fact, Usage};
use crate::memory::Places;
use crate::report::Report;
use crate::sets::Set;

index_type! {
    pub(crate) struct ValueIndex;
}

/// What is known of one value.
#[derive(Clone, Copy)]
pub(crate) struct Info {
    pub(crate) ownership: Ownership,
    /// Its own resource, if it is owned or borrowed.
    pub(crate) own: Set,
    /// The scope that it opens, or its time on the stack.
    pub(crate) scope: Set,
    /// The resources that must be usable wherever it is used.
    pub(crate) needs: Set,
}

impl Info {
    pub(crate) fn new(ownership: Ownership) -> Self {
        Self { ownership, own: Set::default(), scope: Set::default(), needs: Set::default() }
    }
}

/// The values of a region in the order of their definitions, and one more entry for each forwarding.
#[derive(Default)]
pub(crate) struct Values<'a> {
    numbers: FxHashMap<Value<'a>, ValueIndex>,
    pub(crate) infos: Table<ValueIndex, Info>,
}

/// The ownership that a forwarding gives, or the two sources that do not agree. `after_start` has the facts that follow
/// its [`Fact::Forward`].
pub(crate) fn forwarded<'a>(values: &Values<'a>, after_start: &[Fact<'a>]) -> Result<Ownership, [Value<'a>; 2]> {
    let mut merged = Ownership::None;
    // A source that has the ownership `merged`.
    let mut witness = None;
    let mut is_unsure = false;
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
            _ => {
                merged = ownership;
                witness = Some(source);
            }
        }
    }
    Ok(if is_unsure && witness.is_none() { Ownership::Unknown } else { merged })
}

/// Whether a value of the ownership `given` may go to a block argument of the ownership `taken`, or to a use that asks
/// for that.
pub(crate) fn fits(given: Ownership, taken: Ownership) -> bool {
    use Ownership::{Borrowed, Guaranteed, None, Unknown, Unowned};
    match (given, taken) {
        (None | Unknown, _) | (_, Unknown | Unowned) => true,
        (Guaranteed, Borrowed) | (Borrowed, Guaranteed) => true,
        _ => given == taken,
    }
}

/// Whether `value` is an argument of a block that branches lead to.
fn is_branch_argument(value: Value<'_>) -> bool {
    value.defining_op().is_none()
        && value.block().and_then(|block| block.incoming().next()).is_some_and(|edge| edge.op().is::<BranchOp>())
}

impl<'a> Values<'a> {
    pub(crate) fn infer(
        body: &Body<'a>,
        places: &Places<'a>,
        problem: &mut Problem<'a>,
        report: &mut Report<'_, 'a>,
    ) -> Self {
        let mut values = Self::default();
        values.find_ownership(body, report);
        values.find_reborrows(body);
        for site in body.all_sites() {
            values.check_uses(site, report);
        }
        let defined = values.add_resources(body, places, problem);
        values.propagate_needs(body, &mut problem.sets, &defined);
        values
    }

    /// `None` for a value from outside the region.
    pub(crate) fn index(&self, value: Value<'a>) -> Option<ValueIndex> {
        self.numbers.get(&value).copied()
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
        self.numbers.insert(value, self.infos.push(Info::new(ownership)));
    }

    fn find_ownership(&mut self, body: &Body<'a>, report: &mut Report<'_, 'a>) {
        // The arguments of all blocks come first, since a terminator may also define those of its successors.
        for node in body.cfg.nodes() {
            let block = body.nodes[node].block;
            for argument in block.arguments() {
                self.add(argument, Ownership::Unknown);
            }
            for result in block.ops().flat_map(Op::results) {
                self.add(result, Ownership::None);
            }
            if let Some(start) = body.sites(node).next() {
                self.define(start, report);
            }
        }
        for site in body.all_sites().filter(|site| site.op.is_some()) {
            self.define(site, report);
        }
    }

    fn define(&mut self, Site { op, facts, .. }: Site<'_, 'a>, report: &mut Report<'_, 'a>) {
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
            // What a terminator gives to an argument must fit what the block, or another terminator, has said of it.
            let is_from_terminator = op.is_some() && value.defining_op().is_none();
            if !is_from_terminator || info.ownership == Ownership::Unknown {
                info.ownership = ownership;
            } else if !fits(ownership, info.ownership) {
                report.mismatch(op, None, ownership, value, info.ownership);
                info.ownership = Ownership::Unknown;
            }
        }
    }

    /// Finds the guaranteed arguments that take over a borrow.
    fn find_reborrows(&mut self, body: &Body<'a>) {
        // The arguments that take over a borrow, if they are guaranteed.
        let mut pending = Vec::new();
        // For each guaranteed argument, those that it is passed on to. If it turns out to be a borrow, they take that
        // over.
        let mut onward: FxHashMap<Value<'a>, Vec<Value<'a>>> = FxHashMap::default();
        let mut ended = Vec::new();
        let mut given_no_borrow = FxHashSet::default();
        for fact in &body.facts {
            match *fact {
                Fact::Pass { value, argument, .. } => match self.get(value).ownership {
                    Ownership::Borrowed => pending.push(argument),
                    Ownership::Guaranteed if is_branch_argument(value) => {
                        onward.entry(value).or_default().push(argument)
                    }
                    Ownership::Guaranteed => {
                        given_no_borrow.insert(argument);
                    }
                    _ => {}
                },
                Fact::Use(value, Usage::EndBorrow) if is_branch_argument(value) => ended.push(value),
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

    fn check_uses(&self, Site { op, facts, .. }: Site<'_, 'a>, report: &mut Report<'_, 'a>) {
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
                    let given = self.get(value).ownership;
                    let taken = self.get(argument).ownership;
                    if !fits(given, taken) {
                        report.mismatch(op, Some(value), given, argument, taken);
                    }
                }
                _ => {}
            }
        }
    }
}
