//! The text of each block by itself, for pictures and viewers.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Printer;
use crate::ir::{Block, BlockId};

/// The text of an op, with the part of it that each block takes.
/// [`PrintOptions::listing`](super::PrintOptions::listing) makes one, for the cost of printing the op once.
///
/// ```
/// use isogloss_ir::{Context, Ir, PrintOptions};
///
/// let text = r#""t.holder"() ({ ^entry(%x: i32): "t.use"(%x) : (i32) -> () }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let block = ir.root().walk().last().unwrap().block().unwrap().id();
/// let listing = PrintOptions::new().listing(ir.root());
/// assert_eq!(listing.header(block), Some("^bb0(%arg0: i32)"));
/// assert!(listing.lines(block).eq([r#""t.use"(%arg0) : (i32) -> ()"#]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub(super) text: String,
    blocks: FxHashMap<BlockId, Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    header: String,
    /// Where the ops of the block are in `Listing::text`.
    ops: Range<usize>,
    indent: usize,
}

impl Listing {
    /// The label and arguments of `block`, even where the text leaves them out. `None` if the block is not printed.
    pub fn header(&self, block: BlockId) -> Option<&str> {
        self.blocks.get(&block).map(|entry| entry.header.as_str())
    }

    /// The lines of the ops of `block`, with their regions, and without the indent that they share.
    pub fn lines(&self, block: BlockId) -> impl Iterator<Item = &str> + Clone {
        self.blocks.get(&block).into_iter().flat_map(|entry| {
            let indent = |line: &str| line.bytes().take(entry.indent).take_while(|&byte| byte == b' ').count();
            self.text[entry.ops.clone()].lines().map(move |line| &line[indent(line)..])
        })
    }
}

impl Printer<'_> {
    /// Notes that the ops of `block` were printed from the offset `start` on.
    #[cold]
    pub(super) fn list_block(&mut self, block: Block<'_>, start: usize) {
        let ops = start..self.out.len();
        // The header is printed at the end of the text and cut off again. It must leave no hints for the layout behind.
        let layout = self.layout.take();
        let header = self.label_and_arguments(block).out.split_off(ops.end);
        self.layout = layout;
        if let Some(listing) = &mut self.listing {
            listing.blocks.insert(block.id(), Entry { header, ops, indent: self.indent });
        }
    }
}
