//! Propagates divergence from the sources, and keeps an explanation for each divergent fact.
//!
//! The search is breadth-first, so each fact has a shortest path back to a source. Only the source and the
//! [annotated](Facts::annotations) facts on a path are worth showing, and each becomes a [`Step`] that links to the
//! next. Paths share their tails, so all explanations together take linear space.

use isogloss_passes::analysis::{Divergence, Fact};
use rustc_hash::FxHashMap;

use super::build::Facts;
use super::{Cause, CauseKind, Scope};

/// A divergent fact that an explanation mentions.
#[derive(Clone, Debug)]
struct Step {
    cause: Cause,
    /// The next step towards the source. Like the two fields below, it is a position in [`DivergentFacts::steps`].
    next: Option<usize>,
    /// The last step of the path.
    source: usize,
    /// The nearest step of the path at which the analysis hit a limit.
    limit: Option<usize>,
}

/// The facts that are divergent in one scope, with their explanations.
#[derive(Clone, Debug, Default)]
pub(super) struct DivergentFacts {
    steps: Vec<Step>,
    /// The first step of the explanation of each divergent fact.
    first_steps: FxHashMap<Fact, usize>,
}

impl DivergentFacts {
    /// Finds the facts on which the threads of `scope` may disagree.
    pub(super) fn new(graph: &Divergence, facts: &Facts<'_>, scope: Scope) -> Self {
        let sources = facts.instances.iter().flat_map(|instance| &instance.sources);
        // What differs within a thread block differs within its cluster too.
        let sources = sources.filter(|source| scope == Scope::Cluster || source.scope == Scope::Block);
        let spread = graph.spread(sources.clone().map(|source| source.fact));
        let sources: FxHashMap<Fact, Cause> = sources.map(|source| (source.fact, source.cause)).collect();
        let mut divergent = Self::default();
        for fact in spread.facts() {
            let mut first = spread.cause(fact).map(|cause| divergent.first_steps[&cause]);
            if let Some(&cause) = sources.get(&fact).or_else(|| facts.annotations.get(&fact)) {
                let position = divergent.steps.len();
                let next = first.map(|next| &divergent.steps[next]);
                let source = next.map_or(position, |next| next.source);
                let limit =
                    if cause.kind == CauseKind::Limit { Some(position) } else { next.and_then(|next| next.limit) };
                divergent.steps.push(Step { cause, next: first, source, limit });
                first = Some(position);
            }
            if let Some(first) = first {
                divergent.first_steps.insert(fact, first);
            }
        }
        divergent
    }

    /// Whether `fact` is divergent.
    pub(super) fn contains(&self, fact: Fact) -> bool {
        self.first_steps.contains_key(&fact)
    }

    /// The steps from `fact` back to a source.
    pub(super) fn explain(&self, fact: Fact) -> impl Iterator<Item = Cause> + Clone {
        let positions = std::iter::successors(self.first_steps.get(&fact).copied(), |&step| self.steps[step].next);
        positions.map(|step| self.steps[step].cause)
    }

    /// The first step of the explanation of `fact` that hit a limit, if there is any, and then its source.
    pub(super) fn key_steps(&self, fact: Fact) -> Vec<Cause> {
        let Some(first) = self.first_steps.get(&fact).map(|&first| &self.steps[first]) else { return Vec::new() };
        first.limit.into_iter().chain([first.source]).map(|step| self.steps[step].cause).collect()
    }
}
