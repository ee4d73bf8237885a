//! Transfers that go on while the program does other work.

use isogloss_ir::constraints::{AnyType, Index};
use isogloss_ir::{OpState, Parsed, Parser, Printer, Type, Value, Values, Verdict, bail, ensure, op};

use super::verify_indices;
use crate::types::{RankedMemRef, element_of, memref_rank};

/// Starts to copy consecutive elements from one memref to another. An element of a third, the *tag*, stands for the
/// transfer until a `memref.dma_wait`.
///
/// The operands are the source, the target, the number of elements and the tag, each memref with its indices. A stride
/// and the number of elements to copy at each stride may follow.
///
/// ```mlir
/// memref.dma_start %far[%i], %near[%j], %count, %tag[%k] : memref<256xf32>, memref<64xf32, 1>, memref<1xi32>
/// ```
#[op("memref.dma_start", parse = parse_start, print = print_start, verify = verify_start)]
pub struct DmaStart {
    inputs: Vec<Operand<AnyType>>,
}

/// A memref, and the indices of one of its elements.
#[derive(Clone, Debug)]
pub struct IndexedMemRef<'a> {
    /// The memref.
    pub memref: Value<'a>,
    /// An index for each of its dimensions.
    pub indices: Values<'a>,
}

/// The operands of a [`DmaStart`], by their roles.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transfer<'a> {
    /// The first element that is read.
    pub source: IndexedMemRef<'a>,
    /// The first element that is written.
    pub target: IndexedMemRef<'a>,
    /// How many elements are copied.
    pub count: Value<'a>,
    /// The element that stands for the transfer.
    pub tag: IndexedMemRef<'a>,
    /// Nothing, or the stride and the number of elements at each stride.
    pub striding: Values<'a>,
}

impl Transfer<'_> {
    /// Whether it has no stride, and its source and target have one element type. Only such a transfer can be run or
    /// lowered, since the meaning of the others depends on the target.
    pub(crate) fn is_plain(&self) -> bool {
        self.striding.is_empty() && element_of(self.source.memref.ty()) == element_of(self.target.memref.ty())
    }
}

/// Takes a ranked memref and its indices from the front of `operands`.
fn take_indexed<'a>(operands: &mut Values<'a>) -> Option<IndexedMemRef<'a>> {
    let memref = operands.next()?;
    let rank = memref_rank(memref.ty()).filter(|&rank| rank <= operands.len())?;
    let indices = operands.slice(..rank);
    *operands = operands.slice(rank..);
    Some(IndexedMemRef { memref, indices })
}

impl<'a> DmaStart<'a> {
    /// The operands by their roles.
    ///
    /// # Panics
    /// If the op is not valid.
    pub fn transfer(self) -> Transfer<'a> {
        self.checked_transfer().expect("the op is valid")
    }

    fn checked_transfer(self) -> Option<Transfer<'a>> {
        let mut rest = self.inputs();
        let source = take_indexed(&mut rest)?;
        let target = take_indexed(&mut rest)?;
        let count = rest.next()?;
        let tag = take_indexed(&mut rest)?;
        Some(Transfer { source, target, count, tag, striding: rest })
    }
}

fn verify_start(op: DmaStart<'_>) -> Verdict {
    let Some(Transfer { source, target, count, tag, striding }) = op.checked_transfer() else {
        bail!(op, "needs a source, a target, a count and a tag, with an index for each dimension of the three memrefs");
    };
    ensure!(op, matches!(striding.len(), 0 | 2), "needs both a stride and a number of elements per stride, or neither");
    for index in source.indices.chain(target.indices).chain([count]).chain(tag.indices).chain(striding) {
        ensure!(op, index.ty().is_index(), "needs its indices and counts to be of type index, not '{}'", index.ty());
    }
    Ok(())
}

fn parse_start(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let mut names = Vec::new();
    // The positions among the operands of the source, the target and the tag.
    let mut memrefs = [0; 3];
    for (role, position) in memrefs.iter_mut().enumerate() {
        if role > 0 {
            p.expect(",")?;
        }
        if role == 2 {
            // The count stands before the tag.
            names.push(p.value_name()?);
            p.expect(",")?;
        }
        *position = names.len();
        names.push(p.value_name()?);
        names.extend(p.delimited::<_, Vec<_>>("[", "]", Parser::value_name)?);
    }
    while p.eat(",") {
        names.push(p.value_name()?);
    }
    p.attributes(state)?;
    p.expect(":")?;
    let start = p.offset();
    let written = p.type_list()?;
    if written.len() != memrefs.len() {
        return Err(p.error_at(start, "expected the types of the source, the target and the tag"));
    }
    let mut types = vec![Type::index(); names.len()];
    for (position, &ty) in memrefs.into_iter().zip(&written) {
        types[position] = ty;
    }
    p.add_operands(state, &names, &types)
}

fn print_start(op: DmaStart<'_>, p: &mut Printer<'_>) {
    let Transfer { source, target, count, tag, striding } = op.transfer();
    let types = [source.memref.ty(), target.memref.ty(), tag.memref.ty()];
    p.text(" ").print(source.memref).text("[").list(source.indices).text("], ");
    p.print(target.memref).text("[").list(target.indices).text("], ").print(count).text(", ");
    p.print(tag.memref).text("[").list(tag.indices).text("]");
    for value in striding {
        p.text(", ").print(value);
    }
    p.attributes(*op, &[]).soft_break().text(": ").list(types);
}

/// Waits until the transfer that has this tag is done.
#[op(
    "memref.dma_wait",
    syntax = "$tag `[` $tag_indices `]` `,` $count attr-dict `:` type($tag)",
    verify = |op: DmaWait<'_>| verify_indices(*op, op.tag().ty(), op.tag_indices())
)]
pub struct DmaWait {
    tag: Operand<RankedMemRef>,
    tag_indices: Vec<Operand<Index>>,
    /// How many elements the transfer copies.
    count: Operand<Index>,
}
