//! The divergent facts, each with a shortest way back to a source.

use isogloss_passes::analysis::{Divergence, Fact};
use rustc_hash::FxHashMap;

use super::build::Facts;
use super::{Cause, CauseKind, Scope};

/// A divergent fact that an explanation mentions.
#[derive(Clone, Debug)]
struct Step {
    cause: Cause,
    /// Positions in [`Trails::steps`]: the next step back, the last one, and the nearest at which a limit was reached.
    next: Option<usize>,
    source: usize,
    limit: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Trails {
    steps: Vec<Step>,
    /// For each divergent fact, the nearest step at it or behind it.
    first_steps: FxHashMap<Fact, usize>,
}

impl Trails {
    /// For the threads of `scope`.
    pub(super) fn new(graph: &Divergence, facts: &Facts<'_>, scope: Scope) -> Self {
        let sources = facts.instances.iter().flat_map(|instance| &instance.sources);
        let sources = sources.filter(|source| scope == Scope::Cluster || source.scope == Scope::Block);
        let spread = graph.spread(sources.clone().map(|source| source.fact));
        let sources: FxHashMap<Fact, Cause> = sources.map(|source| (source.fact, source.cause)).collect();
        let mut trails = Self::default();
        for fact in spread.facts() {
            let mut first = spread.cause(fact).map(|cause| trails.first_steps[&cause]);
            if let Some(&cause) = sources.get(&fact).or_else(|| facts.marks.get(&fact)) {
                let (own, behind) = (trails.steps.len(), first.map(|next| &trails.steps[next]));
                let source = behind.map_or(own, |next| next.source);
                let limit = if cause.kind == CauseKind::Limit { Some(own) } else { behind.and_then(|next| next.limit) };
                trails.steps.push(Step { cause, next: first, source, limit });
                first = Some(own);
            }
            trails.first_steps.extend(first.map(|first| (fact, first)));
        }
        trails
    }

    pub(super) fn contains(&self, fact: Fact) -> bool {
        self.first_steps.contains_key(&fact)
    }

    /// The steps from `fact` back to a source.
    pub(super) fn explain(&self, fact: Fact) -> impl Iterator<Item = Cause> + Clone {
        let positions = std::iter::successors(self.first_steps.get(&fact).copied(), |&step| self.steps[step].next);
        positions.map(|step| self.steps[step].cause)
    }

    /// Of those steps, the first at which a limit was reached, and the last.
    pub(super) fn key_steps(&self, fact: Fact) -> Vec<Cause> {
        let Some(first) = self.first_steps.get(&fact).map(|&first| &self.steps[first]) else { return Vec::new() };
        first.limit.into_iter().chain([first.source]).map(|step| self.steps[step].cause).collect()
    }
}
