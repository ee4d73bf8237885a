//! `--expand-realloc` and `--memref-expand`: replacing ops by simpler ones of the dialect.

use isogloss_arith::ops::{Constant, IndexCast, MinUI};
use isogloss_ir::{BlockId, Builder, EditError, Type, ValueId};
use isogloss_passes::pass;
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::{MixedIndex, OwnedSlice, Strides, sizes_of};

use super::metadata::{Metadata, dense_strides, materialize};
use super::rewrite_each;
use crate::ops::{self, Alloc, Dealloc, Dim, Load, Realloc, ReinterpretCast, Reshape};

pass! {
    /// Replaces each `memref.realloc` by a `memref.alloc`, a `memref.copy` and a `memref.dealloc`.
    pub struct ExpandRealloc("expand-realloc", Anchor, |pass, run| {
        rewrite_each(run, |op| expand_realloc(op.cast()?, pass.emit_deallocs))
    }) {
        /// Whether the old buffer is freed.
        emit_deallocs: bool = true,
    }
}

pass! {
    /// Replaces each `memref.reshape` to a known rank by loads of the sizes and a `memref.reinterpret_cast`.
    pub struct MemRefExpand("memref-expand", Anchor, |_, run| rewrite_each(run, |op| expand_reshape(op.cast()?)));
}

pub(super) fn expand_realloc(op: Realloc<'_>, frees: bool) -> Option<Rewrite> {
    let (old, ty, alignment) = (op.source().id(), op.result().ty(), op.alignment());
    let dynamic_size = op.dynamic_size().map(|size| size.id());
    let new_size = dynamic_size.map(MixedIndex::Value).or(sizes_of(ty)[0].map(MixedIndex::Constant))?;
    Rewrite::replace(move |b| {
        let new = Alloc::builder(dynamic_size.as_slice(), &[], ty).alignment(alignment).build(b).result();
        let kept = match (Dim::all(b, old)[0], new_size) {
            (MixedIndex::Constant(old_size), MixedIndex::Constant(new_size)) => old_size.min(new_size).into(),
            (old_size, new_size) => {
                let (old_size, new_size) = (materialize(b, old_size), materialize(b, new_size));
                MinUI::build(b, old_size, new_size).into()
            }
        };
        let prefix = OwnedSlice { offsets: vec![0.into()], sizes: vec![kept], strides: vec![1.into()] };
        let [from, to] = [old, new].map(|buffer| ReinterpretCast::infer(b, buffer, &prefix));
        ops::Copy::build(b, from, to);
        if frees {
            Dealloc::build(b, old);
        }
        new
    })
}

pub(super) fn expand_reshape(op: Reshape<'_>) -> Option<Rewrite> {
    let (source, shape, ty) = (op.source().id(), op.shape().id(), op.result().ty());
    let stated = Strides::of(ty)?;
    Rewrite::replace(move |b| {
        let mut sizes = Vec::new();
        for (position, size) in (0..).zip(sizes_of(ty)) {
            sizes.push(size.map_or_else(|| load_size(b, shape, position).into(), MixedIndex::Constant));
        }
        let strides = dense_strides(b, &sizes, 1.into());
        let layout = Metadata { offset: 0.into(), sizes, strides }.into_operands(b, &sizes_of(ty), &stated);
        ReinterpretCast::with_layout(b, source, &layout, ty)
    })
}

fn load_size(b: &mut Builder<'_>, shape: ValueId, position: i64) -> ValueId {
    let position = Constant::index(b, position);
    let size = Load::build(b, shape, &[position]);
    if b.value(size).ty().is_index() { size } else { IndexCast::build(b, size, Type::index()) }
}

/// Moves the ops of the `body` of a scope to the builder, without its terminator, and returns the operands of that.
pub(super) fn inline_body(b: &mut Builder<'_>, body: BlockId) -> Result<Vec<ValueId>, EditError> {
    let end = b.block(body).last_op().expect("a scope has a terminator");
    let (end, values, point) = (end.id(), end.operands().ids(), b.point());
    b.erase_op(end)?;
    b.move_ops(body, point)?;
    Ok(values)
}
