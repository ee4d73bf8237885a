//! Phase two: each use of a value is dominated by its definition. It runs only on units whose structure is valid.
//!
//! A use may be nested more deeply than its definition. What counts then is the op that encloses the use and lies in
//! the region of the definition. That op must come after the definition in the same block, or lie in a block that the
//! definition's block dominates. In a graph region, the order within the block does not matter.
//!
//! To climb from each use to that op would cost the depth of the nesting every time. Instead, one walk in program order
//! keeps a stack with a [`Frame`] for each region that it is in. The invariant is that a frame's current op is the op
//! being checked, or the one that encloses it. A use is then checked in constant time: find the frame of the
//! definition's region, and compare the definition with that frame's position. The dominator tree of a region is built
//! once, when the walk enters it.
//!
//! Ops in unreachable blocks are not checked, because everything dominates them.

use std::sync::Arc;

use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Block, Definition, Diagnostic, DominatorTree, Op, Region, RegionId, Value};
use rustc_hash::FxHashMap;

use crate::findings::Findings;
use crate::large_region::LargeRegion;
use crate::partial;
use crate::path::{describe_path, path_avoiding};

/// How many errors of one unit show a path that misses the definition. Each path costs a search of its region.
const ERRORS_WITH_PATHS: usize = 64;

/// An op that uses one bad value several times gets one error for it, up to this operand position. Beyond it, to look
/// for repeats would take quadratic time.
const LAST_DEDUPLICATED_OPERAND: usize = 64;

/// How many of the innermost frames are searched one by one. Those farther out are found through a hash map.
const NEAR_FRAMES: usize = 8;

/// Checks the uses in the regions of `root`, down to the isolated ops in them.
pub(crate) fn check(root: Op<'_>, findings: &mut Findings) {
    for region in root.regions() {
        let Some(frame) = Frame::at_entry(region) else { continue };
        // The parallel check says only whether there is an error. A single walk then reports the errors, so that which
        // of them get a path does not depend on the threads.
        if LargeRegion::new(region).is_some_and(|large| is_valid_in_parallel(root, &frame, &large)) {
            continue;
        }
        report_errors(Walk::new(root, frame), findings);
    }
}

fn report_errors(mut walk: Walk<'_>, findings: &mut Findings) {
    while let Some(op) = walk.next_op() {
        for (position, value) in op.operands().enumerate() {
            if walk.dominates(value, op) || partial::is_from_unread(value) || partial::is_in_unread(op) {
                continue;
            }
            let is_reported =
                position <= LAST_DEDUPLICATED_OPERAND && op.operands().take(position).any(|earlier| earlier == value);
            if !is_reported {
                let with_path = findings.error_count() < ERRORS_WITH_PATHS;
                findings.add(op, walk.explain(op, position, with_path));
            }
        }
    }
}

/// Whether all uses in `region` are dominated. `entry` is the frame at its entry, whose dominator tree the tasks share.
fn is_valid_in_parallel<'a>(root: Op<'a>, entry: &Frame<'a>, region: &LargeRegion<'a>) -> bool {
    let is_chunk_valid = |chunk: &[Block<'a>]| {
        let mut frame = entry.clone();
        frame.enter_block(chunk[0]);
        frame.end = chunk[chunk.len() - 1].next();
        let mut walk = Walk::new(root, frame);
        while let Some(op) = walk.next_op() {
            if !op.operands().all(|value| walk.dominates(value, op)) {
                return false;
            }
        }
        true
    };
    !root.context().map(region.chunks(), is_chunk_valid).contains(&false)
}

/// A region that is being walked, and the position of the walk in it.
#[derive(Clone)]
struct Frame<'a> {
    region: Region<'a>,
    /// A region of one block needs no tree.
    tree: Option<Arc<DominatorTree>>,
    is_graph: bool,
    /// The block before which the walk ends, if it covers only a chunk of the region.
    end: Option<Block<'a>>,
    block: Block<'a>,
    /// Whether `block` can be reached from the entry.
    is_reachable: bool,
    /// The op that is being checked, or the one that encloses it. It is `None` before the first op.
    op: Option<Op<'a>>,
    /// How many regions of `op` have been entered.
    regions_entered: usize,
}

impl<'a> Frame<'a> {
    /// The frame before the first op of `region`, unless that has no blocks.
    fn at_entry(region: Region<'a>) -> Option<Self> {
        let block = region.entry()?;
        let has_several_blocks = block.next().is_some();
        Some(Self {
            region,
            tree: has_several_blocks.then(|| Arc::new(DominatorTree::new(region))),
            is_graph: region.is_graph(),
            end: None,
            block,
            is_reachable: true,
            op: None,
            regions_entered: 0,
        })
    }

    #[inline]
    fn enter_block(&mut self, block: Block<'a>) {
        self.block = block;
        self.is_reachable = self.tree.as_ref().is_none_or(|tree| tree.contains(block.id()));
    }

    /// Moves to the next op of the region, which may be in a later block, and returns it.
    #[inline]
    fn advance(&mut self) -> Option<Op<'a>> {
        let mut next = match self.op {
            Some(op) => op.next(),
            None => self.block.first_op(),
        };
        while next.is_none() {
            let block = self.block.next()?;
            if Some(block) == self.end {
                return None;
            }
            self.enter_block(block);
            next = block.first_op();
        }
        self.op = next;
        self.regions_entered = 0;
        next
    }

    /// The next region of the current op that the walk must enter. Those of an isolated op belong to another unit.
    #[inline]
    fn next_nested_region(&mut self) -> Option<Region<'a>> {
        let op = self.op?;
        if self.regions_entered == op.regions().len() || op.has_trait::<IsolatedFromAbove>() {
            return None;
        }
        let region = op.region(self.regions_entered);
        self.regions_entered += 1;
        Some(region)
    }

    /// Whether `value` dominates the current op. It is defined in `defining_block`, which is a block of this region.
    #[inline]
    fn is_dominated_by(&self, value: Value<'a>, defining_block: Block<'a>) -> bool {
        if defining_block != self.block {
            return self.tree.as_ref().is_some_and(|tree| tree.dominates(defining_block.id(), self.block.id()));
        }
        if self.is_graph {
            return true;
        }
        match (value.defining_op(), self.op) {
            (Some(definition), Some(current)) => definition.is_before(current),
            // A block argument dominates its whole block.
            _ => true,
        }
    }
}

/// A walk in program order over one region of `root`, and over the regions nested in that.
struct Walk<'a> {
    root: Op<'a>,
    /// The regions that enclose the current op, from the outermost to the innermost.
    frames: Vec<Frame<'a>>,
    /// The index in `frames` of each region that has ever been beyond the [`NEAR_FRAMES`]. Entries are not removed, so
    /// one may be stale.
    far_frames: FxHashMap<RegionId, usize>,
}

impl<'a> Walk<'a> {
    fn new(root: Op<'a>, outermost: Frame<'a>) -> Self {
        Self { root, frames: vec![outermost], far_frames: FxHashMap::default() }
    }

    fn enter_region(&mut self, region: Region<'a>) {
        let Some(frame) = Frame::at_entry(region) else { return };
        // The new frame pushes one out of the near ones.
        if let Some(index) = self.frames.len().checked_sub(NEAR_FRAMES) {
            self.far_frames.insert(self.frames[index].region.id(), index);
        }
        self.frames.push(frame);
    }

    /// The next op whose block is reachable. As in MLIR, the regions of an unreachable op are still walked.
    #[inline(always)]
    fn next_op(&mut self) -> Option<Op<'a>> {
        loop {
            let frame = self.frames.last_mut()?;
            if let Some(region) = frame.next_nested_region() {
                self.enter_region(region);
                continue;
            }
            match frame.advance() {
                Some(op) if frame.is_reachable => return Some(op),
                Some(_) => {}
                None => {
                    self.frames.pop();
                }
            }
        }
    }

    /// The frame of the region that holds `block`, if the walk is inside that region.
    #[inline]
    fn frame_of(&self, block: Block<'a>) -> Option<&Frame<'a>> {
        let holds_block = |frame: &&Frame<'a>| frame.block == block || frame.block.is_beside(block);
        if let Some(frame) = self.frames.iter().rev().take(NEAR_FRAMES).find(holds_block) {
            return Some(frame);
        }
        let &index = self.far_frames.get(&block.region()?.id())?;
        // If the entry is stale, another region has this index by now.
        self.frames.get(index).filter(holds_block)
    }

    /// Whether `value` dominates `user`, which is the current op.
    #[inline(always)]
    fn dominates(&self, value: Value<'a>, user: Op<'a>) -> bool {
        // Most values are defined earlier in the user's own block.
        value.defining_op().is_some_and(|definition| definition.is_before(user)) || self.dominates_current_op(value)
    }

    fn dominates_current_op(&self, value: Value<'a>) -> bool {
        if let Some(block) = value.block()
            && let Some(frame) = self.frame_of(block)
        {
            return frame.is_dominated_by(value, block);
        }
        self.is_defined_outside_root(value)
    }

    /// Whether `value` comes from outside the op that is being verified, so that it is assumed to dominate.
    fn is_defined_outside_root(&self, value: Value<'a>) -> bool {
        // An isolated op can use nothing from outside. A value in it that has no frame belongs to a detached op, or to
        // a region that does not enclose the use.
        if self.root.has_trait::<IsolatedFromAbove>() {
            return false;
        }
        let owner = value.defining_op().or_else(|| value.block()?.parent());
        owner.is_some_and(|owner| !self.root.contains(owner))
    }

    /// The error for the operand of `op` at `position`, whose definition does not dominate it.
    #[cold]
    fn explain(&self, op: Op<'a>, position: usize, with_path: bool) -> Diagnostic {
        let value = op.operand(position);
        let place = self.describe_definition(value, op);
        let error = op
            .error(format_args!("uses operand #{position} where its definition does not dominate"))
            .with_note(value.location().clone(), format_args!("the value is defined here, {place}"));
        if with_path
            && let Some(defining_block) = value.block()
            && let Some(frame) = self.frame_of(defining_block)
            && let Some(path) = path_avoiding(frame.region, defining_block, frame.block)
        {
            let start = frame.region.ops().next().map_or(op.location(), Op::location);
            let path = describe_path(frame.region, &path);
            return error
                .with_note(start.clone(), format_args!("from here, the path {path} reaches the use without it"));
        }
        error
    }

    /// Where `value` is defined, as seen from a `user` that it does not dominate.
    fn describe_definition(&self, value: Value<'a>, user: Op<'a>) -> &'static str {
        let Some(block) = value.block() else { return "by an op that is in no block" };
        let Some(frame) = self.frame_of(block) else { return "in a region that does not hold the use" };
        if block != frame.block {
            return "in another block";
        }
        match value.definition() {
            Definition::Result(definition, _) if definition == user => "by the op itself",
            Definition::Result(definition, _) if definition.contains(user) => "by the op around the use",
            _ => "later in the same block",
        }
    }
}
