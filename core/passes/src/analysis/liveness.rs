//! Where each value may still be used.
//!
//! In SSA form this needs no fixed point. A value has one definition, so it is live exactly in the
//! [segments](super::flow) that a search backwards from its uses passes before it meets the definition (Brandner et
//! al., "Computing Liveness Sets for SSA-Form Programs", 2011). Within a segment, it is live from the start or from its
//! definition, to the end or to its last use.
//!
//! The answers for all values together can be of quadratic size, so nothing is searched until it is asked for. A
//! question about one value searches for that value, once. A question for a set searches for all values, once.

use std::cmp::Reverse;
use std::sync::OnceLock;

use isogloss_ir::cfg::{NodeIndex, Table};
use isogloss_ir::{BlockId, Op, OpId, Region, Value, ValueId, index_type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, Point};
use super::minima::Minima;

/// Where the values defined in an op are live: where some path leads to a use without passing the definition.
///
/// Paths go through nested regions. So a value that is used in a loop's body is live in all of it, and one that is
/// used after an op is live in that op's regions. An op uses its operands as it starts, and defines its results as it
/// ends. A branch uses what it passes on.
///
/// It is built in linear time, and finds the extent of a value when first asked about it. Only the methods that
/// list values, such as [`live_in`](Self::live_in), need the extents of all. A question about an op or a block
/// outside the analysed op panics; a value from outside is live nowhere.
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
    ranges: Table<RangeIndex, LiveRange>,
    range_of: FxHashMap<ValueId, RangeIndex>,
    sets: OnceLock<Table<NodeIndex, SegmentSets>>,
}

index_type! {
    struct RangeIndex;
}

#[derive(Clone, Debug)]
struct LiveRange {
    value: ValueId,
    definition: Point,
    /// The last use in each segment that has one, in the order of the segments.
    last_uses: Box<[Point]>,
    /// The segments at whose end it is live.
    live_out: OnceLock<FxHashSet<NodeIndex>>,
}

/// The values that are live somewhere in one segment. Each list is ascending.
#[derive(Clone, Debug, Default)]
struct SegmentSets {
    live_in: Vec<RangeIndex>,
    live_out: Vec<RangeIndex>,
    /// This is also the order of their definitions.
    defined: Vec<RangeIndex>,
    /// For each of `live_in` and then of `defined`, how many ops before the end of the segment its last use is: 0 if it
    /// is live out. It lets a question about one op skip the values that are dead by then.
    ends: OnceLock<Minima>,
}

impl LiveRange {
    /// `None` if `value` has no uses.
    fn new(value: Value<'_>, definition: Point, flow: &Flow) -> Option<Self> {
        let attached = value.users().filter(|user| user.block().is_some());
        let mut uses: Vec<Point> = attached.map(|user| flow.before(user.id())).collect();
        if uses.is_empty() {
            return None;
        }
        uses.sort_unstable_by_key(|point| (point.segment, Reverse(point.position)));
        uses.dedup_by_key(|point| point.segment);
        Some(Self { value: value.id(), definition, last_uses: uses.into(), live_out: OnceLock::new() })
    }

    /// Searches backwards from the uses. `mark` gets each segment at whose end the value is live, and returns whether
    /// it was not marked before.
    fn search(&self, flow: &Flow, mut mark: impl FnMut(NodeIndex) -> bool) {
        let mut pending: Vec<NodeIndex> = self.last_uses.iter().map(|point| point.segment).collect();
        while let Some(segment) = pending.pop() {
            if segment == self.definition.segment {
                continue;
            }
            for predecessor in flow.graph.predecessors(segment) {
                if mark(predecessor) {
                    pending.push(predecessor);
                }
            }
        }
    }

    /// The position of its last use in `segment`.
    fn last_use_in(&self, segment: NodeIndex) -> Option<usize> {
        let found = self.last_uses.binary_search_by_key(&segment, |last| last.segment).ok()?;
        Some(self.last_uses[found].position)
    }

    fn contains(&self, point: Point, flow: &Flow) -> bool {
        if point.segment == self.definition.segment && point.position < self.definition.position {
            return false;
        }
        if self.last_use_in(point.segment).is_some_and(|last| last >= point.position) {
            return true;
        }
        let live_out = self.live_out.get_or_init(|| {
            let mut found = FxHashSet::default();
            self.search(flow, |segment| found.insert(segment));
            found
        });
        live_out.contains(&point.segment)
    }
}

/// Appends `range` unless it is there, and returns whether it did. Ranges are added in order, so it can only be the
/// last.
fn push_once(list: &mut Vec<RangeIndex>, range: RangeIndex) -> bool {
    let is_new = list.last() != Some(&range);
    if is_new {
        list.push(range);
    }
    is_new
}

impl Liveness {
    /// The liveness of the values in `root`.
    pub fn new(root: Op<'_>) -> Self {
        let flow = Flow::new(root);
        let mut ranges = Table::new();
        let mut range_of = FxHashMap::default();
        let mut add = |value: Value<'_>, definition: Point| {
            if let Some(range) = LiveRange::new(value, definition, &flow) {
                range_of.insert(value.id(), ranges.push(range));
            }
        };
        for op in root.walk() {
            if op != root {
                for result in op.results() {
                    add(result, flow.after(op.id()));
                }
            }
            for block in op.regions().flat_map(Region::blocks) {
                for argument in block.arguments() {
                    add(argument, flow.block_start(block.id()));
                }
            }
        }
        Self { flow, ranges, range_of, sets: OnceLock::new() }
    }

    fn range(&self, value: ValueId) -> Option<&LiveRange> {
        Some(&self.ranges[*self.range_of.get(&value)?])
    }

    fn is_live_at(&self, value: ValueId, point: Point) -> bool {
        self.range(value).is_some_and(|range| range.contains(point, &self.flow))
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
        self.range(value).is_some_and(|range| range.definition != start && range.contains(start, &self.flow))
    }

    /// Whether `value` is live after the last op of `block`.
    #[track_caller]
    pub fn is_live_out(&self, value: ValueId, block: BlockId) -> bool {
        self.is_live_at(value, self.flow.block_end(block))
    }

    /// The values that are live as control enters `block`, in an order that depends only on the text.
    #[track_caller]
    pub fn live_in(&self, block: BlockId) -> impl ExactSizeIterator<Item = ValueId> + Clone {
        self.sets()[self.flow.block(block).first].live_in.iter().map(|&range| self.ranges[range].value)
    }

    /// The values that are live after the last op of `block`, in the same order.
    #[track_caller]
    pub fn live_out(&self, block: BlockId) -> impl ExactSizeIterator<Item = ValueId> + Clone {
        self.sets()[self.flow.block(block).last].live_out.iter().map(|&range| self.ranges[range].value)
    }

    /// The values that are live as `op` starts, in an order that depends only on the text. Its operands are among them.
    ///
    /// After the first question about a block, it takes logarithmic time for each value in the answer.
    ///
    /// ```
    /// use isogloss_ir::{Context, Ir};
    /// use isogloss_passes::analysis::Liveness;
    ///
    /// let text = r#"
    ///     %in:2 = "t.input"() : () -> (i32, i32)
    ///     %out = "t.call"(%in#0) : (i32) -> i32
    ///     "t.output"(%in#1, %out) : (i32, i32) -> ()"#;
    /// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
    /// let ops: Vec<_> = ir.root().children().collect();
    /// let liveness = Liveness::new(ir.root());
    /// assert!(liveness.live_before(ops[1].id()).eq(ops[0].results().ids()));
    /// assert!(liveness.live_after(ops[1].id()).eq(ops[2].operands().ids()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn live_before(&self, op: OpId) -> impl ExactSizeIterator<Item = ValueId> + Clone {
        self.live_at(self.flow.before(op))
    }

    /// The values that are live once `op` and its regions have ended. Its results are among them if they are used.
    /// [`live_before`](Self::live_before) has the cost and an example.
    #[track_caller]
    pub fn live_after(&self, op: OpId) -> impl ExactSizeIterator<Item = ValueId> + Clone {
        self.live_at(self.flow.after(op))
    }

    fn live_at(&self, point: Point) -> impl ExactSizeIterator<Item = ValueId> + Clone {
        let sets = &self.sets()[point.segment];
        let segment_end = self.flow.segments[point.segment].ops.end;
        let ends = sets.ends.get_or_init(|| {
            let mut ends = Vec::new();
            for &range in sets.live_in.iter().chain(&sets.defined) {
                let is_live_out = sets.live_out.binary_search(&range).is_ok();
                let last_use = self.ranges[range].last_use_in(point.segment);
                ends.push(if is_live_out { 0 } else { last_use.map_or(usize::MAX, |last| segment_end - last) });
            }
            Minima::new(ends.into_iter())
        });
        let defined = sets.defined.partition_point(|&range| self.ranges[range].definition.position <= point.position);
        let live = ends.below(0..sets.live_in.len() + defined, segment_end - point.position + 1);
        live.into_iter().map(move |position| {
            let range = sets.live_in.get(position).unwrap_or_else(|| &sets.defined[position - sets.live_in.len()]);
            self.ranges[*range].value
        })
    }

    fn sets(&self) -> &Table<NodeIndex, SegmentSets> {
        self.sets.get_or_init(|| {
            let mut sets = self.flow.graph.node_table(SegmentSets::default());
            for (index, range) in self.ranges.iter() {
                sets[range.definition.segment].defined.push(index);
                // It is live into each segment that uses it or that it is live out of, but for the one that defines it.
                let mut live_in: Vec<NodeIndex> = range.last_uses.iter().map(|point| point.segment).collect();
                range.search(&self.flow, |segment| {
                    live_in.push(segment);
                    push_once(&mut sets[segment].live_out, index)
                });
                for segment in live_in {
                    if segment != range.definition.segment {
                        push_once(&mut sets[segment].live_in, index);
                    }
                }
            }
            sets
        })
    }
}
