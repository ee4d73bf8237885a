//! The folds of the members of aggregates and vectors.

use isogloss_ir::attributes::{Array, DenseElements};
use isogloss_ir::{Attribute, Type};
use isogloss_passes::rewrite::{Folded, Known};

use crate::attributes::{Poison, Undef, Zero};
use crate::ops;
use crate::optimize::constants::{Operand, normalized};
use crate::types::{member_at, member_count};

/// How many insertions are looked past.
const SEARCH_LIMIT: usize = 64;

super::folds! {
    ExtractValue = extract_value;
    InsertValue = insert_value;
    ExtractElement = extract_element;
}

/// The member at `position` of `constant`, which is a `ty`.
pub(in crate::optimize) fn constant_member(constant: &Attribute, ty: Type, position: u64) -> Option<Attribute> {
    let member_type = member_at(ty, position)?;
    let index = usize::try_from(position).ok()?;
    let member = if constant.is::<Zero>() || constant.is::<Undef>() || constant.is::<Poison>() {
        constant.clone()
    } else if let Some(members) = constant.get::<Array>() {
        members.get(index)?.clone()
    } else if let Some(text) = constant.as_text() {
        Attribute::integer(Type::i8(), i64::from(*text.as_bytes().get(index)? as i8))
    } else {
        // The elements of an array of arrays are one flat list.
        let is_flat =
            |dense: &&DenseElements| Some(dense.len()) == member_count(ty) && member_count(member_type).is_none();
        constant.get().filter(is_flat)?.scalar(index)?
    };
    Some(normalized(&member, member_type))
}

fn extract_value(op: ops::ExtractValue<'_>, known: Known<'_>) -> Option<Folded> {
    let wanted: Vec<i64> = op.position().integers().collect();
    let (mut container, mut path) = (op.container(), &wanted[..]);
    for _ in 0..SEARCH_LIMIT {
        let Some(insert) = container.defined_by::<ops::InsertValue>() else { break };
        if !insert.position().integers().zip(path).all(|(inserted, &wanted)| inserted == wanted) {
            container = insert.container();
            continue;
        }
        // If only a part of the wanted member was inserted, no one value is that member.
        path = path.get(insert.position().len()..)?;
        container = insert.value();
        if path.is_empty() {
            return Some(container.into());
        }
    }
    let (mut constant, mut ty) = (known.constant(container)?, container.ty());
    for &position in path {
        let position = position.try_into().ok()?;
        constant = constant_member(&constant, ty, position)?;
        ty = member_at(ty, position)?;
    }
    Some(constant.into())
}

/// To put a member back where it came from changes nothing.
fn insert_value(op: ops::InsertValue<'_>, _: Known<'_>) -> Option<Folded> {
    let extract = op.value().defined_by::<ops::ExtractValue>()?;
    (extract.container() == op.container() && extract.position() == op.position()).then(|| op.container().into())
}

fn extract_element(op: ops::ExtractElement<'_>, known: Known<'_>) -> Option<Folded> {
    let lane_of = |position| Operand::of(position, known).integer()?.to_u64();
    let lane = lane_of(op.position())?;
    let mut vector = op.vector();
    for _ in 0..SEARCH_LIMIT {
        let Some(insert) = vector.defined_by::<ops::InsertElement>() else { break };
        if lane_of(insert.position())? == lane {
            return Some(insert.value().into());
        }
        vector = insert.vector();
    }
    constant_member(&known.constant(vector)?, vector.ty(), lane).map(Into::into)
}
