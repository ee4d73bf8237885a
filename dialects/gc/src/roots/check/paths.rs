//! Walking all paths that lead to an op, backward, with a state that changes on the way.

use std::hash::Hash;

use isogloss_ir::{DominatorTree, Edge, Op};
use rustc_hash::FxHashSet;

/// What the walk passes.
#[derive(Clone, Copy)]
pub(super) enum Event<'a> {
    Op(Op<'a>),
    /// The edge by which control came into the block that the walk has reached the start of.
    Edge(Edge<'a>),
    /// The start of the function.
    Start,
}

/// What an event means for the claim that is being proved.
pub(super) enum Outcome<S> {
    Unchanged,
    /// It holds if it holds earlier in each of these states. With none, it holds on this path.
    Becomes(Vec<S>),
    Fails,
}

impl<S> Outcome<S> {
    pub(super) const HOLDS: Self = Self::Becomes(Vec::new());
}

/// A path on which a claim fails.
pub(super) struct Failure<'a, S> {
    /// The op at which it fails; `None` for the start of the function.
    pub(super) op: Option<Op<'a>>,
    pub(super) state: S,
    /// The edges from there to where the walk started, in the order in which they are taken.
    pub(super) edges: Vec<Edge<'a>>,
}

/// An edge that the walk has crossed, and the one that it crossed before.
struct Crossing<'a> {
    edge: Edge<'a>,
    previous: Option<usize>,
}

/// The walk is just before `op`.
struct Position<'a, S> {
    op: Op<'a>,
    /// Whether `op` itself is still to be passed.
    is_after: bool,
    state: S,
    crossing: Option<usize>,
}

/// Looks for a path to `start` on which `judge` fails. No place is visited twice in one state, so the walk ends if there are
/// finitely many states. A claim that holds again after a turn of a loop thus holds by induction.
pub(super) fn find_failure<'a, S: Copy + Eq + Hash>(
    start: Op<'a>,
    state: S,
    reachable: &DominatorTree,
    mut judge: impl FnMut(Event<'a>, S) -> Outcome<S>,
) -> Option<Failure<'a, S>> {
    let mut crossings: Vec<Crossing<'a>> = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![Position { op: start, is_after: false, state, crossing: None }];
    'paths: while let Some(Position { op, is_after, state, crossing }) = pending.pop() {
        if !seen.insert((op.id(), is_after, state)) {
            continue;
        }
        let failure = |op, crossings: &[Crossing<'a>], last: Option<usize>| {
            let trail = std::iter::successors(last, |&index| crossings[index].previous);
            Some(Failure { op, state, edges: trail.map(|index| crossings[index].edge).collect() })
        };
        let mut next = if is_after { Some(op) } else { op.previous() };
        while let Some(passed) = next {
            match judge(Event::Op(passed), state) {
                Outcome::Unchanged => next = passed.previous(),
                Outcome::Fails => return failure(Some(passed), &crossings, crossing),
                Outcome::Becomes(states) => {
                    pending.extend(states.into_iter().map(|state| Position {
                        op: passed,
                        is_after: false,
                        state,
                        crossing,
                    }));
                    continue 'paths;
                }
            }
        }
        let block = op.block().expect("the op is in a function");
        if block.is_entry() && matches!(judge(Event::Start, state), Outcome::Fails) {
            return failure(None, &crossings, crossing);
        }
        for edge in block.incoming().filter(|edge| edge.op().block().is_some_and(|it| reachable.contains(it.id()))) {
            crossings.push(Crossing { edge, previous: crossing });
            let crossing = Some(crossings.len() - 1);
            let states = match judge(Event::Edge(edge), state) {
                Outcome::Unchanged => vec![state],
                Outcome::Becomes(states) => states,
                Outcome::Fails => return failure(Some(edge.op()), &crossings, crossing),
            };
            pending.extend(states.into_iter().map(|state| Position { op: edge.op(), is_after: true, state, crossing }));
        }
    }
    None
}
