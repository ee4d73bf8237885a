//! The strided layout of a memref.

use crate::Printer;
use crate::values::{AttrDef, Payload};

/// `strided<[4, ?], offset: 3>`. `None` is a stride or offset that is known only when the program runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StridedLayout {
    strides: Box<[Option<i64>]>,
    offset: Option<i64>,
}

impl StridedLayout {
    /// The layout that puts index `i` at `offset + Σ i * stride`.
    pub fn new(strides: impl IntoIterator<Item = Option<i64>>, offset: Option<i64>) -> Self {
        Self { strides: strides.into_iter().collect(), offset }
    }

    /// The step for each dimension.
    pub fn strides(&self) -> impl ExactSizeIterator<Item = Option<i64>> {
        self.strides.iter().copied()
    }

    /// Where the first element lies.
    pub fn offset(&self) -> Option<i64> {
        self.offset
    }
}

fn print_extent<'p, 'a>(p: &'p mut Printer<'a>, extent: Option<i64>) -> &'p mut Printer<'a> {
    match extent {
        Some(known) => p.print(known),
        None => p.text("?"),
    }
}

impl Payload for StridedLayout {
    fn print(&self, p: &mut Printer<'_>) {
        p.text("strided<[").list_with(self.strides(), print_extent).text("]");
        if self.offset != Some(0) {
            print_extent(p.text(", offset: "), self.offset);
        }
        p.text(">");
    }

    fn text_size(&self) -> usize {
        4 * self.strides.len()
    }
}

impl AttrDef for StridedLayout {}
