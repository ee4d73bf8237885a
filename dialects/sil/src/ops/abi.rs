//! Tells whether a function of one type can be called as one of another, which `convert_function` demands.
//!
//! That is so if both pass their parameters and results by the same conventions, and with the same representation at
//! run time. The types need not be equal: an instance of any class is one pointer, and so is an optional one. Where too
//! little is known of a type, it counts as compatible.
//!
//! The functions here recurse into nested function types. `depth` counts those levels, so that the stack can be grown.

use isogloss_ir::{Type, with_stack};

use crate::Typing;
use crate::attributes::DeclarationKind;
use crate::types::{
    ExistentialType, FunctionType, MetatypeRepresentation, MetatypeType, OptionalType, Representation, Slot, TupleType,
    is_wildcard, may_equal, strip_wrappers,
};

/// Describes the first difference between `a` and `b` that matters to a call, if there is one. It does not matter
/// whether they may escape, or that only one of them throws.
pub(super) fn difference(a: &FunctionType, b: &FunctionType, typing: &Typing, depth: usize) -> Option<String> {
    let (a, b) = (a.without_pattern().ok()?, b.without_pattern().ok()?);
    let (of_a, of_b) = (a.representation(), b.representation());
    if of_a != of_b && !(of_a.is_thick() && of_b.is_thick()) {
        return Some(format!("their representations are `{of_a}` and `{of_b}`"));
    }
    if a.is_async() != b.is_async() {
        return Some("only one is asynchronous".into());
    }
    if let Some(found) = difference_in_slots("result", a.results(), b.results(), typing, depth) {
        return Some(found);
    }
    if let (Some(a), Some(b)) = (a.error(), b.error())
        && let Some(found) = difference_in_slots("error", [a].into_iter(), [b].into_iter(), typing, depth)
    {
        return Some(found);
    }
    difference_in_slots("parameter", a.parameters(), b.parameters(), typing, depth)
}

fn difference_in_slots<'s>(
    noun: &str,
    a: impl ExactSizeIterator<Item = &'s Slot>,
    b: impl ExactSizeIterator<Item = &'s Slot>,
    typing: &Typing,
    depth: usize,
) -> Option<String> {
    if a.len() != b.len() {
        return Some(format!("they have {} and {} {noun}s", a.len(), b.len()));
    }
    for (position, (a, b)) in a.zip(b).enumerate() {
        if a.convention() != b.convention() {
            return Some(format!("they pass {noun} #{position} as `{}` and as `{}`", a.convention(), b.convention()));
        }
        // All addresses are passed alike, whatever they point to.
        if !a.convention().is_indirect() && !are_passed_alike(a.ty(), b.ty(), typing, depth) {
            return Some(format!("their {noun} #{position} is '{}' and '{}'", a.ty(), b.ty()));
        }
    }
    None
}

/// Whether direct values of the types `a` and `b` are passed alike. A tuple is passed as its elements.
fn are_passed_alike(a: Type, b: Type, typing: &Typing, depth: usize) -> bool {
    if is_wildcard(a) || is_wildcard(b) {
        return true;
    }
    let elements = |ty: Type| match strip_wrappers(ty).get::<TupleType>() {
        Some(tuple) => tuple.types().collect(),
        None => vec![ty],
    };
    let (of_a, of_b) = (elements(a), elements(b));
    let is_alike = |(a, b)| {
        with_stack(depth + 1, || have_same_representation(strip_wrappers(a), strip_wrappers(b), typing, depth + 1))
    };
    of_a.len() == of_b.len() && of_a.into_iter().zip(of_b).all(is_alike)
}

fn have_same_representation(a: Type, b: Type, typing: &Typing, depth: usize) -> bool {
    let unwrap = |ty: Type| ty.get().map_or(ty, OptionalType::wrapped);
    let (plain_a, plain_b) = (unwrap(a), unwrap(b));
    if is_wildcard(plain_a) || is_wildcard(plain_b) {
        return true;
    }
    // An optional pointer is a pointer, with null for `none`.
    if may_be_pointer(plain_a, typing) && may_be_pointer(plain_b, typing) {
        return true;
    }
    if a.is::<OptionalType>() && b.is::<OptionalType>() {
        return are_passed_alike(plain_a, plain_b, typing, depth);
    }
    let concrete_metatype = |ty: Type| ty.get::<MetatypeType>().filter(|it| !it.is_existential());
    if let (Some(meta_a), Some(meta_b)) = (concrete_metatype(plain_a), concrete_metatype(plain_b)) {
        let (of_a, of_b) = (meta_a.representation(), meta_b.representation());
        // A thin metatype has no bits, so an optional one needs a flag that the other side lacks.
        let is_one_optional = a.is::<OptionalType>() || b.is::<OptionalType>();
        if is_one_optional && of_a == Some(&MetatypeRepresentation::Thin) {
            return false;
        }
        return of_a.is_none() || of_b.is_none() || of_a == of_b;
    }
    match (a.get::<FunctionType>(), b.get::<FunctionType>()) {
        (Some(a), Some(b)) if !a.is_lowered() || !b.is_lowered() => true,
        (Some(a), Some(b)) => a.is_noescape() == b.is_noescape() && difference(a, b, typing, depth).is_none(),
        _ => may_equal(a, b),
    }
}

/// Whether a value of `ty` may be just a pointer to an object.
fn may_be_pointer(ty: Type, typing: &Typing) -> bool {
    if ty.get::<FunctionType>().is_some_and(|it| it.representation() == Representation::Block) {
        return true;
    }
    // An existential carries a witness table beside its object for each protocol.
    let has_witness_table =
        |&constraint: &Type| typing.declaration(constraint).is_some_and(|it| it.kind() != DeclarationKind::Class);
    typing.is_instance(ty) != Some(false)
        && !ty.get::<ExistentialType>().is_some_and(|it| it.constraints().any(has_witness_table))
}
