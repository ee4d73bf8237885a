//! What metadata says about two accesses: their types in the source language, and their alias scopes.

use isogloss_ir::attributes::Array;
use isogloss_ir::{AttrDef, Attribute, Op};

use crate::attributes::{AliasScope, TbaaTag, TbaaType};

/// How many members of members a search through the types follows.
const DEPTH_LIMIT: usize = 64;

/// Whether the metadata of two accesses promises that they touch no byte in common.
pub(super) fn are_disjoint(first: Op<'_>, second: Op<'_>) -> bool {
    have_other_types(first, second).unwrap_or(false) || excludes(first, second) || excludes(second, first)
}

fn list<'a, T: AttrDef>(op: Op<'a>, name: &str) -> impl Iterator<Item = &'a T> + Clone + use<'a, T> {
    op.attribute(name).and_then(Attribute::get).into_iter().flat_map(Array::iter).filter_map(Attribute::get)
}

/// Whether, in some domain, `first` is declared not to alias any of the scopes that `second` is in.
fn excludes(first: Op<'_>, second: Op<'_>) -> bool {
    let excluded = list::<AliasScope>(first, "noalias_scopes");
    let scopes = list::<AliasScope>(second, "alias_scopes");
    scopes.clone().any(|scope| {
        let mut in_domain = scopes.clone().filter(|other| other.domain == scope.domain);
        in_domain.all(|other| excluded.clone().any(|listed| listed == other))
    })
}

/// `None` if the tags do not tell.
fn have_other_types(first: Op<'_>, second: Op<'_>) -> Option<bool> {
    let only_tag = |op| {
        let mut tags = list::<TbaaTag>(op, "tbaa");
        tags.next().filter(|_| tags.next().is_none())
    };
    let (first, second) = (only_tag(first)?, only_tag(second)?);
    match (search(first, second)?, search(second, first)?) {
        (End::Found { overlaps }, _) | (_, End::Found { overlaps }) => Some(!overlaps),
        // Types under different roots are of different languages, whose rules say nothing about each other.
        (End::Root(one), End::Root(other)) => Some(one == other),
    }
}

enum End<'a> {
    Found { overlaps: bool },
    Root(&'a Attribute),
}

/// Follows `outer` from its whole object down to the scalar that it accesses, and from there up the tree of types, until
/// it meets the whole object of `inner`.
fn search<'a>(outer: &'a TbaaTag, inner: &TbaaTag) -> Option<End<'a>> {
    let (mut node, mut offset) = (outer.base_type.attribute(), outer.offset);
    let mut is_accessed_whole = false;
    for _ in 0..DEPTH_LIMIT {
        is_accessed_whole |= node == outer.access_type.attribute();
        if node == inner.base_type.attribute() {
            let overlaps = offset == inner.offset || is_accessed_whole || inner.base_type == inner.access_type;
            return Some(End::Found { overlaps });
        }
        let Some(ty) = node.get::<TbaaType>() else { return Some(End::Root(node)) };
        let members = &ty.members.0;
        let member = &members[members.partition_point(|member| member.offset <= offset).checked_sub(1)?];
        node = &member.ty;
        offset -= member.offset;
    }
    None
}
