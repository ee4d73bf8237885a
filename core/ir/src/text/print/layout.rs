//! Wrapping long lines.
//!
//! Building a document tree for all output, as a pretty printer does, would be far slower than appending to a string.
//! So the printer writes each line as it is, and only records *hints*: the offsets of the spaces that may become line
//! breaks, and of the starts and ends of groups. If the finished line is too long, it is turned into a document and
//! laid out again by the crate `pretty` (Wadler, "A prettier printer"). Unless a width was asked for, a hint costs one
//! test.

use pretty::{Arena, DocAllocator};

use super::Printer;

/// How much further the rest of a wrapped line is indented.
const CONTINUATION: usize = 4;

#[derive(Clone, Copy)]
enum Hint {
    /// The space at this offset may become a line break.
    Break,
    /// A group starts at this offset.
    Open,
    /// The innermost open group ends at this offset.
    Close,
}

/// The hints on the line being written, with their offsets.
pub(super) struct Layout {
    width: usize,
    hints: Vec<(usize, Hint)>,
}

impl Layout {
    pub(super) fn new(width: usize) -> Self {
        Self { width, hints: Vec::new() }
    }

    /// Wraps the last line of `out` if it is too long, and forgets its hints.
    pub(super) fn wrap_last_line(&mut self, out: &mut String) {
        let start = out.rfind('\n').map_or(0, |newline| newline + 1);
        if out.len() - start > self.width && !self.hints.is_empty() {
            let line = out.split_off(start);
            self.write_wrapped(&line, start, out);
        }
        self.hints.clear();
    }

    /// Appends `line` to `out` with line breaks. The offsets of the hints assume that it begins at `start`.
    fn write_wrapped(&self, line: &str, start: usize, out: &mut String) {
        let arena = Arena::<()>::new();
        // The contents of the innermost open group, and for each open group the document before it.
        let mut document = arena.nil();
        let mut enclosing = Vec::new();
        let mut consumed = 0;
        for &(offset, hint) in self.hints.iter().filter(|(offset, _)| *offset >= start) {
            document = document.append(&line[consumed..offset - start]);
            consumed = offset - start;
            match hint {
                Hint::Break => {
                    // The soft line replaces the space.
                    document = document.append(arena.softline());
                    consumed += 1;
                }
                Hint::Open => enclosing.push(std::mem::replace(&mut document, arena.nil())),
                Hint::Close => {
                    // A group that was opened on an earlier line has no start here.
                    if let Some(before) = enclosing.pop() {
                        document = before.append(document.nest(2).group());
                    }
                }
            }
        }
        document = document.append(&line[consumed..]);
        // The groups that end on a later line.
        while let Some(before) = enclosing.pop() {
            document = before.append(document);
        }
        let indent = line.len() - line.trim_start().len() + CONTINUATION;
        document.nest(indent as isize).render_fmt(self.width, out).expect("a string takes any write");
    }
}

impl Printer<'_> {
    #[inline]
    fn hint(&mut self, hint: Hint) -> &mut Self {
        if let Some(layout) = &mut self.layout {
            layout.hints.push((self.out.len(), hint));
        }
        self
    }

    /// Writes a space, at which the line may be broken if it is too long.
    #[inline]
    pub fn soft_break(&mut self) -> &mut Self {
        self.hint(Hint::Break).text(" ")
    }

    /// Runs `print` as a group: where its soft breaks are taken, the lines are indented further.
    #[inline]
    pub fn group(&mut self, print: impl for<'p> FnOnce(&'p mut Self) -> &'p mut Self) -> &mut Self {
        print(self.hint(Hint::Open)).hint(Hint::Close)
    }
}
