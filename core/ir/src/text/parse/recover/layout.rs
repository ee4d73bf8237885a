//! Using indentation to find a brace that is missing or too many.
//!
//! One lost brace changes the nesting of all that follows it, which would give an error for nearly every op. If the
//! braces of a text do not pair up, the reader therefore believes its indentation instead: a region whose first op is
//! indented ends where the indentation returns to that of the region's op. If they do pair up, indentation never decides
//! what a region holds.

use super::OpenBlock;
use crate::definitions::symbols::{Symbol, SymbolTable};
use crate::ir::traits::IsolatedFromAbove;
use crate::support::brackets::string_length;
use crate::text::parse::Parser;
use crate::text::parse::cursor::prefix;

/// Whether each `{` of `text` has its `}`, outside of strings and comments.
pub(in crate::text::parse) fn braces_pair_up(text: &[u8]) -> bool {
    let mut depth = 0usize;
    let mut rest = text;
    while let Some(found) = rest.iter().position(|byte| matches!(byte, b'{' | b'}' | b'"' | b'/')) {
        rest = &rest[found..];
        let line_length = || memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let mut length = 1;
        match rest {
            [b'{', ..] => depth += 1,
            [b'}', ..] if depth == 0 => return false,
            [b'}', ..] => depth -= 1,
            [b'"', ..] => length = string_length(rest).unwrap_or_else(line_length),
            [b'/', b'/', ..] => length = line_length(),
            _ => {}
        }
        rest = &rest[length..];
    }
    depth == 0
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// How a region is laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RegionLayout {
    /// It is the top of the file, which has no braces.
    File,
    /// Its op has this indentation, and its contents have more.
    IndentedUnder(usize),
    /// Its indentation tells nothing.
    Irregular,
}

impl RegionLayout {
    /// The layout of a region whose op and whose first token have these indentations, if they start their lines.
    pub(super) fn new(op: Option<usize>, first: Option<usize>, starts_with_label: bool) -> Self {
        match (op, first) {
            (Some(op), Some(first)) if first > op || (first == op && starts_with_label) => Self::IndentedUnder(op),
            _ => Self::Irregular,
        }
    }
}

/// A search for the first line that has at most some indentation.
#[derive(Clone, Copy)]
pub(super) struct OutdentSearch {
    indent: usize,
    /// The text that was searched, up to that line.
    start: usize,
    end: usize,
    /// Whether that line starts with a `}` at exactly that indentation.
    ends_at_brace: bool,
}

/// What comes next in a region.
pub(super) enum Next {
    Op,
    Label,
    ClosingBrace,
    /// A `}` that does not end the region.
    StrayBrace,
    /// The region has ended without its `}`.
    MissingBrace,
}

impl Parser<'_> {
    /// The number of blanks before `offset`, if nothing else stands before it on its line.
    pub(super) fn indent_at(&self, offset: usize) -> Option<usize> {
        let before = &self.text[self.file.start..offset];
        let indent = before.iter().rev().take_while(|&&byte| is_blank(byte)).count();
        matches!(before[..before.len() - indent], [] | [.., b'\n' | b'\r']).then_some(indent)
    }

    pub(super) fn next_in_region(&self, block: &OpenBlock) -> Next {
        if self.is_at_end() {
            return Next::MissingBrace;
        }
        if self.recovery().trusts_layout {
            if self.previous_lacks_brace(block) {
                return Next::Op;
            }
            if self.has_region_ended(block) {
                return Next::MissingBrace;
            }
            if self.is_at("}") && self.is_stray_brace(block.layout) {
                return Next::StrayBrace;
            }
        }
        match self.peek() {
            b'}' => Next::ClosingBrace,
            // This is a successor that the op before it did not expect.
            b'^' if block.previous.is_some() && self.indent_at(self.offset).is_none() && !self.is_at_label() => {
                Next::Op
            }
            b'^' => Next::Label,
            _ => Next::Op,
        }
    }

    /// Whether the next token belongs to what is around the region.
    fn has_region_ended(&self, block: &OpenBlock) -> bool {
        if let (RegionLayout::IndentedUnder(op), Some(indent)) = (block.layout, self.indent_at(self.offset)) {
            // A keyword such as `else` is indented a little where the brace before it is gone.
            let is_outdented = block.previous.as_ref().is_some_and(|previous| Some(indent) < previous.indent);
            let is_outside = indent == op || (is_outdented && !self.is_at_op());
            return indent < op || (is_outside && !matches!(self.peek(), b'}' | b'^'));
        }
        // Without indentation to go by, a function in a function is the best sign.
        let is_function = self
            .tokens()
            .next()
            .and_then(|token| self.registered_name(token))
            .is_some_and(|name| name.has_trait::<Symbol>() && name.has_trait::<IsolatedFromAbove>());
        is_function && self.current.name.is_registered() && !self.current.name.has_trait::<SymbolTable>()
    }

    /// Whether the `}` that is next is not where the region should end, and another one is.
    pub(super) fn is_stray_brace(&self, layout: RegionLayout) -> bool {
        match layout {
            RegionLayout::File => true,
            RegionLayout::IndentedUnder(op) => {
                self.recovery().trusts_layout
                    && self.indent_at(self.offset).is_none_or(|indent| indent > op)
                    && self.is_closed_at(op)
            }
            RegionLayout::Irregular => false,
        }
    }

    /// Whether what is next looks like a region of the op before it.
    pub(super) fn previous_lacks_brace(&self, block: &OpenBlock) -> bool {
        block.previous.as_ref().is_some_and(|previous| self.is_at_region_without_brace(previous.indent, block.layout))
    }

    /// Whether the next lines are laid out as a region of an op with the indentation `op`, and end with a `}`. That op
    /// stands in a region with `layout`.
    pub(super) fn is_at_region_without_brace(&self, op: Option<usize>, layout: RegionLayout) -> bool {
        if !self.recovery().trusts_layout || self.is_at("}") || self.is_at("{") {
            return false;
        }
        let RegionLayout::IndentedUnder(op) = RegionLayout::new(op, self.indent_at(self.offset), self.is_at("^"))
        else {
            return false;
        };
        // Otherwise the brace may be that of the region around the op.
        let is_own_brace = match layout {
            RegionLayout::File => true,
            RegionLayout::IndentedUnder(outer) => op > outer,
            RegionLayout::Irregular => false,
        };
        is_own_brace && self.is_closed_at(op)
    }

    /// Whether the indented lines after this one end at a `}` with exactly this `indent`.
    fn is_closed_at(&self, indent: usize) -> bool {
        // The answer is the same from anywhere in those lines, so many questions cost one search.
        let last_search = &self.recovery().last_search;
        let search = match last_search.get() {
            Some(last) if last.indent == indent && (last.start..last.end).contains(&self.offset) => last,
            _ => self.search_outdent(indent),
        };
        last_search.set(Some(search));
        search.ends_at_brace
    }

    fn search_outdent(&self, indent: usize) -> OutdentSearch {
        let found = |end, ends_at_brace| OutdentSearch { indent, start: self.offset, end, ends_at_brace };
        for newline in memchr::memchr_iter(b'\n', self.rest()) {
            let line = &self.rest()[newline + 1..];
            let blanks = prefix(line, is_blank).len();
            match &line[blanks..] {
                _ if blanks > indent => {}
                [b'\n' | b'\r', ..] | [b'/', b'/', ..] => {}
                [b'^', ..] if blanks == indent => {}
                rest => return found(self.offset + newline, blanks == indent && rest.starts_with(b"}")),
            }
        }
        found(self.text.len(), false)
    }
}
