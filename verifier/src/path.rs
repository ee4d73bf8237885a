//! Finding and describing a path of blocks, which an error shows as its counterexample.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use isogloss_ir::{Block, BlockId, Region, separated};
use rustc_hash::FxHashMap;

/// How many blocks are shown at each end of a long path.
const BLOCKS_AT_EACH_END: usize = 6;

/// A shortest path from the entry of `region` to `target` that does not pass through `avoided` on the way. This is a
/// breadth-first search.
pub(crate) fn path_avoiding<'a>(region: Region<'a>, avoided: Block<'a>, target: Block<'a>) -> Option<Vec<Block<'a>>> {
    let entry = region.entry()?;
    let mut came_from: FxHashMap<Block<'a>, Option<Block<'a>>> = FxHashMap::default();
    came_from.insert(entry, None);
    let mut queue = VecDeque::from([entry]);
    while let Some(block) = queue.pop_front() {
        if block == target {
            let mut path: Vec<_> = std::iter::successors(Some(target), |block| came_from[block]).collect();
            path.reverse();
            return Some(path);
        }
        if block == avoided {
            continue;
        }
        for successor in block.successors() {
            if let Entry::Vacant(unseen) = came_from.entry(successor) {
                unseen.insert(Some(block));
                queue.push_back(successor);
            }
        }
    }
    None
}

/// Describes a path through the blocks of `region` for a message, as in `^bb0 (line 3) -> ^bb2 (line 8)`. The middle of
/// a long path is left out.
///
/// The labels are those that the printer would use. The IR does not keep the labels of the source, so each block's line
/// is given too.
pub fn describe_path(region: Region<'_>, path: &[Block<'_>]) -> String {
    let numbers: FxHashMap<BlockId, usize> = region.blocks().map(Block::id).zip(0..).collect();
    let label = |block: &Block<'_>| {
        let number = numbers[&block.id()];
        match block.first_op().and_then(|first| first.location().position()) {
            Some(position) => format!("^bb{number} (line {})", position.line()),
            None => format!("^bb{number}"),
        }
    };
    let join = |blocks: &[Block<'_>]| separated(blocks.iter().map(label), " -> ").to_string();

    // To put an ellipsis in place of a single block would save nothing.
    if path.len() <= 2 * BLOCKS_AT_EACH_END + 1 {
        return join(path);
    }
    let start = &path[..BLOCKS_AT_EACH_END];
    let end = &path[path.len() - BLOCKS_AT_EACH_END..];
    format!("{} -> ... -> {}", join(start), join(end))
}
