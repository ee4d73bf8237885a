//! Splitting a large region into chunks of blocks, so that even one huge function is checked on several threads.

use isogloss_ir::{Block, Region};

const BLOCKS_PER_CHUNK: usize = 256;

/// A region with no more blocks than this is checked by one task.
const SMALL_REGION_BLOCKS: usize = 4 * BLOCKS_PER_CHUNK;

/// The blocks of a region that is large enough to be checked by several tasks.
pub(crate) struct LargeRegion<'a> {
    blocks: Vec<Block<'a>>,
}

impl<'a> LargeRegion<'a> {
    /// It is `None` if the region is small.
    pub(crate) fn new(region: Region<'a>) -> Option<Self> {
        let is_large = region.blocks().nth(SMALL_REGION_BLOCKS).is_some();
        is_large.then(|| Self { blocks: region.blocks().collect() })
    }

    /// The consecutive blocks of each task. No chunk is empty.
    pub(crate) fn chunks(&self) -> Vec<&[Block<'a>]> {
        self.blocks.chunks(BLOCKS_PER_CHUNK).collect()
    }
}
