//! What has been read of an op, before the op is put together.

use isogloss_syntax::op::{Kind, Piece};
use smallvec::{SmallVec, smallvec};

use crate::ir::{BlockId, RegionDraft};
use crate::text::ValueName;
use crate::values::Type;

/// A range of one of the lists in [`Collected`].
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    #[inline]
    fn single(position: usize) -> Self {
        Self { start: position as u32, end: position as u32 + 1 }
    }

    #[inline]
    pub(super) fn of<T>(self, list: &[T]) -> &[T] {
        &list[self.start as usize..self.end as usize]
    }
}

/// Where the parts of one field are.
#[derive(Clone, Copy, Default)]
pub(super) struct Spans {
    /// Its operands or successors.
    pub(super) items: Span,
    pub(super) types: Span,
}

/// What has been read of an op. The parts of all fields share a few lists, so that a common op allocates nothing.
pub(super) struct Collected<'s> {
    /// One entry for each field, then one for the list of all operands, and one for the list of all results.
    pub(super) spans: SmallVec<[Spans; 8]>,
    pub(super) names: SmallVec<[ValueName<'s>; 4]>,
    pub(super) types: SmallVec<[Type; 6]>,
    pub(super) blocks: SmallVec<[BlockId; 2]>,
    /// The regions, each with the position of its field.
    pub(super) regions: Vec<(usize, RegionDraft)>,
    /// For lists of operands, and for their types: how long each list is.
    pub(super) lengths: Vec<(Piece, Vec<usize>)>,
}

impl<'s> Collected<'s> {
    #[inline(always)]
    pub(super) fn new(field_count: usize) -> Self {
        Self {
            spans: smallvec![Spans::default(); field_count + 2],
            names: SmallVec::new(),
            types: SmallVec::new(),
            blocks: SmallVec::new(),
            regions: Vec::new(),
            lengths: Vec::new(),
        }
    }

    /// The position in `spans` of what `piece` is about.
    #[inline]
    pub(super) fn position(&self, piece: Piece) -> usize {
        match piece {
            Piece::Field(at) | Piece::Types(at) => at,
            Piece::AllTypes(Kind::Output) => self.spans.len() - 1,
            _ => self.spans.len() - 2,
        }
    }

    #[inline]
    pub(super) fn names(&self, at: usize) -> &[ValueName<'s>] {
        self.spans[at].items.of(&self.names)
    }

    #[inline]
    pub(super) fn types(&self, at: usize) -> &[Type] {
        self.spans[at].types.of(&self.types)
    }

    #[inline]
    pub(super) fn set_name(&mut self, at: usize, name: ValueName<'s>) {
        self.spans[at].items = Span::single(self.names.len());
        self.names.push(name);
    }

    #[inline]
    pub(super) fn set_type(&mut self, at: usize, ty: Type) {
        self.spans[at].types = Span::single(self.types.len());
        self.types.push(ty);
    }

    pub(super) fn set_names(&mut self, at: usize, names: &[ValueName<'s>]) {
        self.spans[at].items = append(&mut self.names, names);
    }

    #[inline]
    pub(super) fn set_types(&mut self, at: usize, types: &[Type]) {
        self.spans[at].types = append(&mut self.types, types);
    }

    pub(super) fn set_blocks(&mut self, at: usize, blocks: &[BlockId]) {
        self.spans[at].items = append(&mut self.blocks, blocks);
    }

    /// Divides `items`, which are all that was read for `piece`, into the inner lists that they were read in.
    pub(super) fn split<T: Copy>(&self, piece: Piece, mut items: &[T]) -> Vec<Vec<T>> {
        let mut lists = Vec::new();
        for &length in self.lengths.iter().filter(|(of, _)| *of == piece).flat_map(|(_, lengths)| lengths) {
            let (list, rest) = items.split_at(length);
            lists.push(list.to_vec());
            items = rest;
        }
        lists
    }
}

/// Appends `items` to `list`, and returns where they are.
#[inline]
fn append<T: Copy, const N: usize>(list: &mut SmallVec<[T; N]>, items: &[T]) -> Span {
    let start = list.len() as u32;
    for &item in items {
        list.push(item);
    }
    Span { start, end: list.len() as u32 }
}
