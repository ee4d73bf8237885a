//! Where the lifetimes with errors are ended, found in one walk for all errors of a region.

use isogloss_ir::{Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ledger::{Action, Ledger, Step, Violation};
use crate::sets::Set;

/// How many ends on other paths a leak shows.
const ENDS_SHOWN: usize = 3;

pub(crate) struct Ends<'a> {
    /// The first few steps that end each faulty cell.
    of_cells: FxHashMap<usize, Vec<Step<'a>>>,
    /// Each op that ends something, with the value through which it does.
    enders: FxHashSet<(Op<'a>, Value<'a>)>,
}

impl<'a> Ends<'a> {
    pub(crate) fn find(ledger: &mut Ledger<'a>, violations: &[Violation]) -> Self {
        let mut ends = Self { of_cells: FxHashMap::default(), enders: FxHashSet::default() };
        let sets = &mut ledger.sets;
        // A cell leaves this set once it has enough ends, so a step costs only what it adds.
        let mut wanted = Set::default();
        for violation in violations {
            wanted = sets.union(wanted, Set::of(violation.cell));
        }
        for &step in ledger.steps.iter().filter(|step| step.action == Action::End) {
            ends.enders.extend(step.op.zip(step.value));
            let ended = sets.intersection(step.cells, wanted);
            let cells: Vec<usize> = sets.members(ended).collect();
            for cell in cells {
                let known = ends.of_cells.entry(cell).or_default();
                known.push(step);
                if known.len() == ENDS_SHOWN {
                    wanted = sets.difference(wanted, Set::of(cell));
                }
            }
        }
        ends
    }

    /// The first few steps that end `cell`.
    pub(crate) fn of(&self, cell: usize) -> &[Step<'a>] {
        self.of_cells.get(&cell).map_or(&[], Vec::as_slice)
    }

    /// Whether the op of `step` also ends the value that it uses there.
    pub(crate) fn has_ender(&self, step: Step<'a>) -> bool {
        step.op.zip(step.value).is_some_and(|use_| self.enders.contains(&use_))
    }
}
