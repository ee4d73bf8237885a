//! Where each value may still be used.

use std::sync::OnceLock;

use isogloss_ir::{BlockId, Op, OpId, Region, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, Place};

/// Where the values defined in an op are live: where some path leads to a use without passing the definition.
///
/// Paths go through nested regions. So a value that is used in a loop's body is live in all of it, and one that is
/// used after an op is live in that op's regions. An op uses its operands as it starts, and defines its results as it
/// ends. A branch uses what it passes on.
///
/// It is built in linear time, and finds the extent of a value when first asked about it. Only
/// [`live_in`](Self::live_in) and [`live_out`](Self::live_out) need the extents of all. A question about an op or a
/// block outside the analysed op panics; a value from outside is live nowhere.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_passes::analysis::Liveness;
///
/// let text = r#"
///     "t.function"() ({
///     ^entry(%x: i32):
///       "t.use"(%x) : (i32) -> ()
///       "t.return"(%x) : (i32) -> ()
///     }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let function = ir.root().children().next().unwrap();
/// let liveness = Liveness::new(function);
/// let is_last_use = function.children().map(|op| !liveness.is_live_after(op.operand(0).id(), op.id()));
/// assert!(is_last_use.eq([false, true]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Liveness {
    flow: Flow,
    /// The values that have uses, in the order of the text.
    lives: Vec<Life>,
    numbers: FxHashMap<ValueId, usize>,
    /// The values that are live at the start and at the end of each stretch.
    by_stretch: OnceLock<Vec<[Vec<ValueId>; 2]>>,
}

#[derive(Clone, Debug)]
struct Life {
    value: ValueId,
    birth: Place,
    /// The last use in each stretch that has one, in the order of the stretches.
    last_uses: Box<[Place]>,
    /// The stretches at whose end it is live.
    outlives: OnceLock<FxHashSet<usize>>,
}

impl Life {
    /// Shows `add` each stretch at whose end the value is live, and goes on from it if `add` returns true.
    fn spread(&self, flow: &Flow, mut add: impl FnMut(usize) -> bool) {
        let mut pending: Vec<usize> = self.last_uses.iter().map(|place| place.stretch).collect();
        while let Some(stretch) = pending.pop() {
            if stretch != self.birth.stretch {
                pending
                    .extend(flow.stretches[stretch].predecessors.iter().map(|link| link.stretch).filter(|&s| add(s)));
            }
        }
    }

    fn is_live_at(&self, place: Place, flow: &Flow) -> bool {
        if place.stretch == self.birth.stretch && place.position < self.birth.position {
            return false;
        }
        let outlives = || {
            let mut found = FxHashSet::default();
            self.spread(flow, |stretch| found.insert(stretch));
            found
        };
        let used_here = self.last_uses.binary_search_by_key(&place.stretch, |last| last.stretch);
        used_here.is_ok_and(|at| self.last_uses[at].position >= place.position)
            || self.outlives.get_or_init(outlives).contains(&place.stretch)
    }
}

impl Liveness {
    /// The liveness of the values in `root`.
    pub fn new(root: Op<'_>) -> Self {
        let flow = Flow::new(root);
        let mut lives = Vec::new();
        let mut add = |value: Value<'_>, birth: Place| {
            let placed = value.users().filter(|user| user.block().is_some());
            let mut uses: Vec<Place> = placed.map(|user| flow.before(user.id())).collect();
            uses.sort_unstable_by_key(|place| (place.stretch, std::cmp::Reverse(place.position)));
            uses.dedup_by_key(|place| place.stretch);
            if !uses.is_empty() {
                lives.push(Life { value: value.id(), birth, last_uses: uses.into(), outlives: OnceLock::new() });
            }
        };
        for op in root.walk() {
            if op != root {
                op.results().for_each(|result| add(result, flow.after(op.id())));
            }
            for block in op.regions().flat_map(Region::blocks) {
                block.arguments().for_each(|argument| add(argument, flow.block_start(block.id())));
            }
        }
        let numbers = lives.iter().enumerate().map(|(number, life)| (life.value, number)).collect();
        Self { flow, lives, numbers, by_stretch: OnceLock::new() }
    }

    fn is_live_at(&self, value: ValueId, place: Place) -> bool {
        self.numbers.get(&value).is_some_and(|&number| self.lives[number].is_live_at(place, &self.flow))
    }

    /// Whether `value` is live as `op` starts.
    #[track_caller]
    pub fn is_live_before(&self, value: ValueId, op: OpId) -> bool {
        self.is_live_at(value, self.flow.before(op))
    }

    /// Whether `value` is live once `op` and its regions have ended. If not, and `op` uses it, that is a last use.
    #[track_caller]
    pub fn is_live_after(&self, value: ValueId, op: OpId) -> bool {
        self.is_live_at(value, self.flow.after(op))
    }

    /// Whether `value` is live as control enters `block`. The block's own arguments are not.
    #[track_caller]
    pub fn is_live_in(&self, value: ValueId, block: BlockId) -> bool {
        let start = self.flow.block_start(block);
        self.numbers.get(&value).is_some_and(|&number| self.lives[number].birth != start)
            && self.is_live_at(value, start)
    }

    /// Whether `value` is live after the last op of `block`.
    #[track_caller]
    pub fn is_live_out(&self, value: ValueId, block: BlockId) -> bool {
        self.is_live_at(value, self.flow.block_end(block))
    }

    /// The values that are live as control enters `block`, in an order that depends only on the text.
    #[track_caller]
    pub fn live_in(&self, block: BlockId) -> impl ExactSizeIterator<Item = ValueId> + Clone {
        self.by_stretch()[self.flow.block(block).start][0].iter().copied()
    }

    /// The values that are live after the last op of `block`, in the same order.
    #[track_caller]
    pub fn live_out(&self, block: BlockId) -> impl ExactSizeIterator<Item = ValueId> + Clone {
        self.by_stretch()[self.flow.block(block).end - 1][1].iter().copied()
    }

    fn by_stretch(&self) -> &[[Vec<ValueId>; 2]] {
        self.by_stretch.get_or_init(|| {
            let mut lists = vec![[Vec::new(), Vec::new()]; self.flow.stretches.len()];
            for life in &self.lives {
                let add = |list: &mut Vec<ValueId>| {
                    let is_new = list.last() != Some(&life.value);
                    list.extend(is_new.then_some(life.value));
                    is_new
                };
                let mut alive: Vec<usize> = life.last_uses.iter().map(|place| place.stretch).collect();
                life.spread(&self.flow, |stretch| {
                    alive.push(stretch);
                    add(&mut lists[stretch][1])
                });
                alive
                    .into_iter()
                    .filter(|&stretch| stretch != life.birth.stretch)
                    .for_each(|s| _ = add(&mut lists[s][0]));
            }
            lists
        })
    }
}
