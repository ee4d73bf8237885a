//! What printing must know of each isolated body beforehand.

use super::names::{Counts, own_counts};
use crate::definitions::traits::IsolatedFromAbove;
use crate::ir::id::{ByStamp, Stamp};
use crate::ir::store::Store;
use crate::ir::{Home, Ir, Op};
use crate::text::PrintOptions;

/// The outer bodies are opened up until there are this many trees of bodies to share among threads.
const ENOUGH_TREES: usize = 64;

/// Facts about a body together with all bodies in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    /// How many numbers the generic form gives out; zero for the custom form.
    pub(super) counts: Counts,
    /// About how many ops there are.
    pub(super) weight: usize,
    /// Whether anything may need an alias.
    pub(super) needs_state: bool,
}

impl Survey {
    /// The facts about `store` alone.
    fn of(ir: &Ir, store: &Store, options: &PrintOptions) -> Self {
        let needs_state = options.debug_info || store.as_read.map_or_else(|| store.needs_state(), |it| it.needs_state);
        let counts = if options.generic { own_counts(Home { ir, store }) } else { Counts::default() };
        Self { counts, weight: store.ops.len(), needs_state }
    }

    fn include(&mut self, inner: Self) {
        self.counts += inner.counts;
        self.weight += inner.weight;
        self.needs_state |= inner.needs_state;
    }
}

/// Bodies, each after the one that holds it, whose position it has.
type Tree = Vec<(Stamp, Option<usize>, Survey)>;

/// Surveys the bodies of `tree` in turn and appends those in them, while `goes_on` with so many left. Returns how many
/// it surveyed.
fn grow(ir: &Ir, tree: &mut Tree, options: &PrintOptions, goes_on: impl Fn(usize) -> bool) -> usize {
    let mut done = 0;
    while done < tree.len() && goes_on(tree.len() - done) {
        let store = ir.home(tree[done].0).store;
        tree[done].2 = Survey::of(ir, store, options);
        tree.extend(store.bodies().map(|inner| (inner, Some(done), Survey::default())));
        done += 1;
    }
    done
}

fn sum_up(tree: &mut Tree) {
    for position in (0..tree.len()).rev() {
        if let (_, Some(holder), survey) = tree[position] {
            tree[holder].2.include(survey);
        }
    }
}

/// Surveys each body in `op`, in parallel.
pub(super) fn survey(op: Op<'_>, options: &PrintOptions) -> ByStamp<Survey> {
    let (ir, mut outer, mut walk) = (op.ir(), Tree::new(), op.walk());
    while let Some(op) = walk.next() {
        outer.extend(op.regions().filter_map(|region| Some((region.data().body?, None, Survey::default()))));
        if op.has_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        }
    }
    let opened = grow(ir, &mut outer, options, |left| left < ENOUGH_TREES);
    let inner = op.context().map(outer[opened..].iter_mut().collect(), |(stamp, _, survey)| {
        let mut tree = vec![(*stamp, None, Survey::default())];
        grow(ir, &mut tree, options, |_| true);
        sum_up(&mut tree);
        *survey = tree[0].2;
        tree
    });
    sum_up(&mut outer);
    let mut all = ByStamp::default();
    all.reserve(opened + inner.iter().map(Vec::len).sum::<usize>());
    for &(stamp, _, survey) in outer[..opened].iter().chain(inner.iter().flatten()) {
        all.insert(stamp, survey);
    }
    all
}
