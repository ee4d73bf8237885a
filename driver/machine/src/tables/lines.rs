//! Which line of the source each instruction of a function comes from, and which calls were inlined around it.

use std::ops::Range;

use isogloss_ir::Op;
use isogloss_llvm::debug::{Frame, SourceMap};
use rustc_hash::FxHashMap;

use crate::code::Code;

/// The position of the instructions from `offset` up to the next row.
pub(super) struct Row<'a> {
    pub(super) offset: u32,
    pub(super) frame: Frame<'a>,
}

/// One inlined copy of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct InlinedCall<'a> {
    /// The inlined call that this one is in, which comes earlier in the list.
    pub(super) parent: Option<usize>,
    pub(super) callee: &'a [u8],
    pub(super) site: Frame<'a>,
}

pub(super) struct Inlined<'a> {
    pub(super) call: InlinedCall<'a>,
    /// Its instructions, with those of the calls that are inlined in it.
    pub(super) ranges: Vec<Range<u32>>,
}

pub(crate) struct Lines<'a> {
    /// The first is where the function starts.
    pub(super) rows: Vec<Row<'a>>,
    pub(super) inlined: Vec<Inlined<'a>>,
    pub(super) size: u32,
}

impl<'a> Lines<'a> {
    /// `origins` holds the op for each number in the spans of `code`. There are no lines if nothing has a position.
    pub(crate) fn new(function: Op<'a>, code: &Code, origins: &[Op<'a>], source_map: &SourceMap<'a>) -> Option<Self> {
        let size = code.bytes.len() as u32;
        let mut lines =
            Self { rows: vec![Row { offset: 0, frame: source_map.function(function) }], inlined: Vec::new(), size };
        let mut known_calls = FxHashMap::default();
        let mut frames = Vec::new();
        for (position, span) in code.spans.iter().enumerate() {
            frames.clear();
            source_map.push_frames(origins[span.origin], &mut frames);
            // An instruction without a line counts as part of the line before it.
            let Some(&frame) = frames.first().filter(|frame| frame.line != 0) else { continue };
            if lines.rows.len() == 1 || lines.rows.last().is_some_and(|row| row.frame != frame) {
                lines.rows.push(Row { offset: span.start, frame });
            }
            // What the register allocator has put between two spans belongs to the first.
            let end = code.spans.get(position + 1).map_or(size, |next| next.start);
            lines.add_inlined(&frames, span.start..end, &mut known_calls);
        }
        // A function without a position of its own starts where its code does.
        if lines.rows[0].frame.file.is_empty() {
            lines.rows[0].frame = Frame::default();
            let first = lines.rows.get(1)?.frame;
            (lines.rows[0].frame.file, lines.rows[0].frame.line) = (first.file, first.line);
        }
        Some(lines)
    }

    /// Adds `range` to each inlined call in `frames`, from the outermost inward.
    fn add_inlined(&mut self, frames: &[Frame<'a>], range: Range<u32>, known: &mut FxHashMap<InlinedCall<'a>, usize>) {
        let mut parent = None;
        for pair in frames.windows(2).rev() {
            let call = InlinedCall { parent, callee: pair[0].function, site: pair[1] };
            let position = *known.entry(call).or_insert_with(|| {
                self.inlined.push(Inlined { call, ranges: Vec::new() });
                self.inlined.len() - 1
            });
            let ranges = &mut self.inlined[position].ranges;
            match ranges.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => ranges.push(range.clone()),
            }
            parent = Some(position);
        }
    }
}
