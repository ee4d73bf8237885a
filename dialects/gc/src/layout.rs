//! The sizes of values in memory, and where their members lie.
//!
//! The core gives tuples and functions no layout. Here they have that of what they are lowered to: a struct and a pointer.

use isogloss_ir::layout::{Layout, Layouts, Record};
use isogloss_ir::types::{FunctionType, TupleType};
use isogloss_ir::{Type, with_stack};

use crate::types::member_type;

/// How many words of a frame come before its slots: the number of slots, and the link to the frame before.
pub(crate) const FRAME_HEADER_WORDS: i64 = 2;

pub(crate) fn layout_of(ty: Type, layouts: &mut Layouts) -> Option<Layout> {
    layout_at_depth(ty, layouts, 0)
}

fn layout_at_depth(ty: Type, layouts: &mut Layouts, depth: usize) -> Option<Layout> {
    if let Some(tuple) = ty.get::<TupleType>() {
        Some(with_stack(depth + 1, || record_of(tuple, layouts, depth + 1))?.layout)
    } else if ty.is::<FunctionType>() {
        Some(layouts.data_layout().pointer(0))
    } else {
        layouts.of(ty)
    }
}

fn record_of(tuple: &TupleType, layouts: &mut Layouts, depth: usize) -> Option<Record> {
    let mut fields = Vec::new();
    for element in tuple.elements() {
        fields.push(layout_at_depth(element, layouts, depth)?);
    }
    layouts.data_layout().record(fields, false)
}

/// How many bytes lie between two elements of an array of `ty`.
pub(crate) fn stride_of(ty: Type, layouts: &mut Layouts) -> Option<i64> {
    layout_of(ty, layouts)?.stride().try_into().ok()
}

/// How many bytes a slot of a frame has.
pub(crate) fn word_size(layouts: &mut Layouts) -> Option<i64> {
    layouts.data_layout().pointer(0).stride().try_into().ok()
}

/// A member of an aggregate, at any depth.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) ty: Type,
    /// Where it starts in the aggregate, in bytes.
    pub(crate) offset: i64,
}

/// The member of `ty` to which `path` leads.
pub(crate) fn member_at(ty: Type, path: &[u64], layouts: &mut Layouts) -> Option<Member> {
    let mut member = Member { ty, offset: 0 };
    for &position in path {
        let inner = member_type(member.ty, position)?;
        let offset = if let Some(tuple) = member.ty.get::<TupleType>() {
            record_of(tuple, layouts, 0)?.offsets[position as usize]
        } else if let Some(offsets) = layouts.field_offsets(member.ty) {
            *offsets.get(position as usize)?
        } else {
            position.checked_mul(layout_of(inner, layouts)?.stride())?
        };
        member = Member { ty: inner, offset: member.offset.checked_add(offset.try_into().ok()?)? };
    }
    Some(member)
}

/// How many bytes a `gc.offset` with these indices adds to its base.
pub(crate) fn offset_of(element: Type, indices: &[i64], layouts: &mut Layouts) -> Option<i64> {
    let Some((first, inner)) = indices.split_first() else { return Some(0) };
    let path: Option<Vec<u64>> = inner.iter().map(|&index| index.try_into().ok()).collect();
    first.checked_mul(stride_of(element, layouts)?)?.checked_add(member_at(element, &path?, layouts)?.offset)
}
