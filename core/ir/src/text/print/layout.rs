//! Wrapping long lines. Hooks give hints; they cost one test unless a width was asked for.

use pretty::{Arena, DocAllocator};

use super::Printer;

/// How much further the rest of a wrapped line is indented.
const CONTINUATION: usize = 4;

#[derive(Clone, Copy)]
enum Hint {
    /// The space at this offset may become a line break.
    Break,
    Open,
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

    /// Lays out the last line of `out` again, as one document.
    pub(super) fn wrap_last_line(&mut self, out: &mut String) {
        let start = out.rfind('\n').map_or(0, |newline| newline + 1);
        if out.len() - start > self.width && !self.hints.is_empty() {
            let line = out.split_off(start);
            let arena = Arena::<()>::new();
            let (mut document, mut outer, mut taken) = (arena.nil(), Vec::new(), 0);
            for &(offset, hint) in self.hints.iter().filter(|(offset, _)| *offset >= start) {
                document = document.append(&line[taken..offset - start]);
                taken = offset - start;
                match hint {
                    Hint::Break => (document, taken) = (document.append(arena.softline()), taken + 1),
                    Hint::Open => outer.push(std::mem::replace(&mut document, arena.nil())),
                    // A group that was opened on an earlier line has no start here.
                    Hint::Close => {
                        document = match outer.pop() {
                            Some(before) => before.append(document.nest(2).group()),
                            None => document,
                        }
                    }
                }
            }
            let whole = outer.into_iter().rfold(document.append(&line[taken..]), |inner, before| before.append(inner));
            let indent = line.len() - line.trim_start().len() + CONTINUATION;
            whole.nest(indent as isize).render_fmt(self.width, out).expect("a string takes any write");
        }
        self.hints.clear();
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
