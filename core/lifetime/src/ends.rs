//! Where the lifetimes with errors are ended, found in one walk for all errors of a region.

use isogloss_ir::{Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dataflow::{Action, Problem, ResourceIndex, Step, Violation};
use crate::sets::Set;

/// How many ends on other paths a leak shows.
const ENDS_SHOWN: usize = 3;

pub(crate) struct Ends<'a> {
    /// The first few steps that end each faulty resource.
    of_resources: FxHashMap<ResourceIndex, Vec<Step<'a>>>,
    /// Each op that ends something, with the value through which it does.
    ending_uses: FxHashSet<(Op<'a>, Value<'a>)>,
}

impl<'a> Ends<'a> {
    pub(crate) fn find(problem: &mut Problem<'a>, violations: &[Violation]) -> Self {
        let mut ends = Self { of_resources: FxHashMap::default(), ending_uses: FxHashSet::default() };
        let sets = &mut problem.sets;
        // A resource leaves this set once it has enough ends, so a step costs only what it adds.
        let mut wanted = Set::default();
        for violation in violations {
            wanted = sets.union(wanted, Set::of(violation.resource));
        }
        for &step in problem.steps.iter().filter(|step| step.action == Action::End) {
            if let (Some(op), Some(value)) = (step.op, step.value) {
                ends.ending_uses.insert((op, value));
            }
            let ended = sets.intersection(step.resources, wanted);
            let resources: Vec<ResourceIndex> = sets.members(ended).collect();
            for resource in resources {
                let known = ends.of_resources.entry(resource).or_default();
                known.push(step);
                if known.len() == ENDS_SHOWN {
                    wanted = sets.difference(wanted, Set::of(resource));
                }
            }
        }
        ends
    }

    /// The first few steps that end `resource`.
    pub(crate) fn of(&self, resource: ResourceIndex) -> &[Step<'a>] {
        self.of_resources.get(&resource).map_or(&[], Vec::as_slice)
    }

    /// Whether the op of `step` also ends the value that it uses there.
    pub(crate) fn is_ending_use(&self, step: Step<'a>) -> bool {
        step.op.zip(step.value).is_some_and(|use_| self.ending_uses.contains(&use_))
    }
}
