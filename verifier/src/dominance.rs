//! Phase two: each use is dominated by its definition. It runs only where phase one found nothing.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Block, BlockId, Definition, Diagnostic, DominatorTree, Op, Region, RegionId, Value, separated};
use rustc_hash::FxHashMap;

use crate::{Findings, LargeRegion};

/// Errors in one unit that get a path. Each costs a search of its region.
const PATHS_SHOWN: usize = 64;
/// Blocks shown at each end of a long path.
const PATH_ENDS: usize = 6;

/// How many of the innermost regions are searched for a definition.
const NEAR_FRAMES: usize = 8;

/// A region that is being walked, and where in it the walk stands.
#[derive(Clone)]
struct Frame<'a> {
    region: Region<'a>,
    /// `None` for a region of one block.
    tree: Option<Arc<DominatorTree>>,
    is_graph: bool,
    block: Block<'a>,
    /// The block before which the walk ends, if it takes only a run of them.
    end: Option<Block<'a>>,
    is_reachable: bool,
    /// The op being checked, or the one around it.
    op: Option<Op<'a>>,
    /// How many regions of that op have been walked.
    regions_done: usize,
}

impl<'a> Frame<'a> {
    fn new(region: Region<'a>) -> Option<Self> {
        let block = region.entry()?;
        let (tree, is_graph) = (block.next().map(|_| Arc::new(DominatorTree::new(region))), region.is_graph());
        Some(Self { region, tree, is_graph, block, end: None, is_reachable: true, op: None, regions_done: 0 })
    }

    #[inline]
    fn go_to(&mut self, block: Block<'a>) {
        self.block = block;
        self.is_reachable = self.tree.as_ref().is_none_or(|tree| tree.contains(block.id()));
    }

    #[inline]
    fn advance(&mut self) -> Option<Op<'a>> {
        let mut next = self.op.map_or_else(|| self.block.first_op(), Op::next);
        while next.is_none() {
            self.go_to(self.block.next().filter(|&block| Some(block) != self.end)?);
            next = self.block.first_op();
        }
        (self.op, self.regions_done) = (next, 0);
        next
    }

    /// Whether `value`, which is defined in `home`, a block of this region, is defined where the walk stands.
    #[inline]
    fn has_defined(&self, value: Value<'a>, home: Block<'a>) -> bool {
        if home != self.block {
            return self.tree.as_ref().is_some_and(|tree| tree.dominates(home.id(), self.block.id()));
        }
        self.is_graph || value.defining_op().zip(self.op).is_none_or(|(definition, op)| definition.is_before(op))
    }
}

struct Walk<'a> {
    root: Op<'a>,
    frames: Vec<Frame<'a>>,
    /// The position in `frames` of each region that is, or once was, too far out to be searched for.
    depths: FxHashMap<RegionId, usize>,
}

/// Checks the uses in the regions of `root`, down to the isolated ops in them.
pub(crate) fn check(root: Op<'_>, findings: &mut Findings) {
    for region in root.regions() {
        let Some(frame) = Frame::new(region) else { continue };
        // Tasks only say whether there is an error. One walk finds the errors, as it counts the paths that it shows.
        if LargeRegion::new(region).is_some_and(|large| holds_in_runs(root, &frame, &large)) {
            continue;
        }
        let mut walk = Walk::new(root, frame);
        while let Some(op) = walk.next_op() {
            for (position, value) in op.operands().enumerate() {
                let is_repeat = || op.operands().take(position).any(|earlier| earlier == value);
                if !walk.is_available(value, op) && (position > PATHS_SHOWN || !is_repeat()) {
                    findings.add(op, walk.explain(op, position, findings.diagnostics.len() < PATHS_SHOWN));
                }
            }
        }
    }
}

/// Whether each use in `region` is dominated. `start` stands at its entry.
fn holds_in_runs<'a>(root: Op<'a>, start: &Frame<'a>, region: &LargeRegion<'a>) -> bool {
    let holds_in = |run: &[Block<'a>]| {
        let mut frame = Frame { end: run[run.len() - 1].next(), ..start.clone() };
        frame.go_to(run[0]);
        let mut walk = Walk::new(root, frame);
        while let Some(op) = walk.next_op() {
            if !op.operands().all(|value| walk.is_available(value, op)) {
                return false;
            }
        }
        true
    };
    !root.context().map(region.runs(), holds_in).contains(&false)
}

impl<'a> Walk<'a> {
    fn new(root: Op<'a>, outermost: Frame<'a>) -> Self {
        Self { root, frames: vec![outermost], depths: FxHashMap::default() }
    }

    fn enter(&mut self, region: Region<'a>) {
        if let Some(frame) = Frame::new(region) {
            if let Some(depth) = self.frames.len().checked_sub(NEAR_FRAMES) {
                self.depths.insert(self.frames[depth].region.id(), depth);
            }
            self.frames.push(frame);
        }
    }

    /// The next op whose block can be reached. As in MLIR, the regions of an unreachable op are still walked.
    #[inline]
    fn next_op(&mut self) -> Option<Op<'a>> {
        loop {
            let frame = self.frames.last_mut()?;
            let holder = frame.op.filter(|op| frame.regions_done < op.regions().len());
            if let Some(holder) = holder.filter(|op| !op.has_trait::<IsolatedFromAbove>()) {
                frame.regions_done += 1;
                let region = holder.region(frame.regions_done - 1);
                self.enter(region);
                continue;
            }
            match frame.advance() {
                Some(op) if frame.is_reachable => return Some(op),
                Some(_) => {}
                None => _ = self.frames.pop(),
            }
        }
    }

    /// The frame of the region that holds `block`, if the walk is in it.
    #[inline]
    fn frame_of(&self, block: Block<'a>) -> Option<&Frame<'a>> {
        let holds = |frame: &&Frame<'a>| frame.block == block || frame.block.is_beside(block);
        let near = self.frames.iter().rev().take(NEAR_FRAMES).find(holds);
        near.or_else(|| self.frames.get(*self.depths.get(&block.region()?.id())?).filter(holds))
    }

    #[inline]
    fn is_available(&self, value: Value<'a>, user: Op<'a>) -> bool {
        value.defining_op().is_some_and(|definer| definer.is_before(user)) || self.is_available_afar(value)
    }

    fn is_available_afar(&self, value: Value<'a>) -> bool {
        match value.block().and_then(|home| Some((home, self.frame_of(home)?))) {
            Some((home, frame)) => frame.has_defined(value, home),
            None => self.is_from_outside(value),
        }
    }

    fn is_from_outside(&self, value: Value<'a>) -> bool {
        let definer = value.defining_op().or_else(|| value.block()?.parent());
        // Nothing outside an isolated op can be used in it, so there the value can only be of a detached op.
        !self.root.has_trait::<IsolatedFromAbove>() && definer.is_some_and(|definer| !self.root.contains(definer))
    }

    #[cold]
    fn explain(&self, op: Op<'a>, position: usize, with_path: bool) -> Diagnostic {
        let value = op.operand(position);
        let error = op.error(format_args!("uses operand #{position} where its definition does not dominate"));
        let frame = value.block().and_then(|home| Some((home, self.frame_of(home)?)));
        let place = match (frame, value.definition()) {
            (None, _) if value.block().is_none() => "by an op that is in no block",
            (None, _) => "in a region that does not hold the use",
            (Some((home, frame)), _) if home != frame.block => "in another block",
            (_, Definition::Result(definer, _)) if definer == op => "by the op itself",
            (_, Definition::Result(definer, _)) if definer.contains(op) => "by the op around the use",
            _ => "later in the same block",
        };
        let error = error.with_note(value.location().clone(), format_args!("the value is defined here, {place}"));
        let Some((home, frame)) = frame.filter(|_| with_path) else { return error };
        let Some(path) = path_around(frame.region, home, frame.block) else { return error };
        let start = frame.region.ops().next().map_or(op.location(), Op::location);
        error.with_note(
            start.clone(),
            format_args!("from here, the path {} reaches the use without it", describe_path(frame.region, &path)),
        )
    }
}

/// A shortest path from the entry of `region` to `target` that does not pass through `avoided` on the way.
fn path_around<'a>(region: Region<'a>, avoided: Block<'a>, target: Block<'a>) -> Option<Vec<Block<'a>>> {
    let entry = region.entry()?;
    let mut came_from: FxHashMap<Block<'a>, Option<Block<'a>>> = [(entry, None)].into_iter().collect();
    let mut queue = VecDeque::from([entry]);
    loop {
        let block = queue.pop_front()?;
        if block == target {
            let mut path: Vec<_> = std::iter::successors(Some(target), |block| came_from[block]).collect();
            path.reverse();
            return Some(path);
        }
        for next in block.successors().filter(|_| block != avoided) {
            if let Entry::Vacant(unseen) = came_from.entry(next) {
                unseen.insert(Some(block));
                queue.push_back(next);
            }
        }
    }
}

/// A path through the blocks of `region`, for a message: `^bb0 (line 3) -> ^bb2 (line 8)`. A long one is shortened.
///
/// The labels are those that the blocks print with. The IR does not keep those of the source, so each has its line too.
pub fn describe_path(region: Region<'_>, path: &[Block<'_>]) -> String {
    let numbers: FxHashMap<BlockId, usize> = region.blocks().map(Block::id).zip(0..).collect();
    let label = |block: &Block<'_>| {
        let line = block.first_op().and_then(|first| first.location().position());
        format!("^bb{}{}", numbers[&block.id()], line.map(|at| format!(" (line {})", at.line())).unwrap_or_default())
    };
    let join = |blocks: &[Block<'_>]| separated(blocks.iter().map(label), " -> ").to_string();
    match path.len().checked_sub(2 * PATH_ENDS + 1) {
        Some(1..) => format!("{} -> ... -> {}", join(&path[..PATH_ENDS]), join(&path[path.len() - PATH_ENDS..])),
        _ => join(path),
    }
}
