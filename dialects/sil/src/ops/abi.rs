//! Whether a function of one type can be called as one of another.

use isogloss_ir::{Type, with_stack};

use crate::Typing;
use crate::types::{
    ExistentialType, FunctionType, MetatypeRepresentation, MetatypeType, OptionalType, Representation, Slot, TupleType,
    bare, is_open, may_equal,
};

/// In what `a` and `b` differ, if that matters to a call. Whether they may escape, or throw at all, does not.
pub(super) fn difference(a: &FunctionType, b: &FunctionType, typing: &Typing, depth: usize) -> Option<String> {
    let (a, b) = (a.without_pattern().ok()?, b.without_pattern().ok()?);
    let (of_a, of_b) = (a.representation(), b.representation());
    if of_a != of_b && !(of_a.is_thick() && of_b.is_thick()) {
        return Some(format!("their representations are `{of_a}` and `{of_b}`"));
    }
    if a.is_async() != b.is_async() {
        return Some("only one is asynchronous".into());
    }
    let lists = |noun: &str, a: Vec<&Slot>, b: Vec<&Slot>| {
        if a.len() != b.len() {
            return Some(format!("they have {} and {} {noun}s", a.len(), b.len()));
        }
        a.iter().zip(b).enumerate().find_map(|(at, (a, b))| match (a.convention(), b.convention()) {
            (of_a, of_b) if of_a != of_b => Some(format!("they pass {noun} #{at} as `{of_a}` and as `{of_b}`")),
            (both, _) if both.is_indirect() || are_compatible(a.ty(), b.ty(), typing, depth) => None,
            _ => Some(format!("their {noun} #{at} is '{}' and '{}'", a.ty(), b.ty())),
        })
    };
    lists("result", a.results().collect(), b.results().collect())
        .or_else(|| a.error().zip(b.error()).and_then(|(a, b)| lists("error", vec![a], vec![b])))
        .or_else(|| lists("parameter", a.parameters().collect(), b.parameters().collect()))
}

fn are_compatible(a: Type, b: Type, typing: &Typing, depth: usize) -> bool {
    let elements = |ty: Type| bare(ty).get().map_or_else(|| vec![ty], |tuple: &TupleType| tuple.types().collect());
    let (of_a, of_b) = (elements(a), elements(b));
    let fit = |(&a, b)| with_stack(depth + 1, || are_interchangeable(bare(a), bare(b), typing, depth + 1));
    is_open(a) || is_open(b) || (of_a.len() == of_b.len() && of_a.iter().zip(of_b.iter().copied()).all(fit))
}

fn are_interchangeable(a: Type, b: Type, typing: &Typing, depth: usize) -> bool {
    let wrapped = |ty: Type| ty.get().map(OptionalType::wrapped);
    let (plain_a, plain_b) = (wrapped(a).unwrap_or(a), wrapped(b).unwrap_or(b));
    let representation =
        |ty: Type| ty.get().filter(|it: &&MetatypeType| !it.is_existential()).map(|it| it.representation().copied());
    if is_open(plain_a) || is_open(plain_b) || (may_be_pointer(plain_a, typing) && may_be_pointer(plain_b, typing)) {
        true
    } else if wrapped(a).is_some() && wrapped(b).is_some() {
        are_compatible(plain_a, plain_b, typing, depth)
    } else if let Some((of_a, of_b)) = representation(plain_a).zip(representation(plain_b)) {
        let has_room_for_none = (a, b) == (plain_a, plain_b) || of_a != Some(MetatypeRepresentation::Thin);
        of_a.zip(of_b).is_none_or(|(a, b)| a == b) && has_room_for_none
    } else if let Some((a, b)) = a.get::<FunctionType>().zip(b.get::<FunctionType>()) {
        !a.is_lowered()
            || !b.is_lowered()
            || (a.is_noescape() == b.is_noescape() && difference(a, b, typing, depth).is_none())
    } else {
        may_equal(a, b)
    }
}

/// Whether a value of `ty` may be just a pointer to an object.
fn may_be_pointer(ty: Type, typing: &Typing) -> bool {
    // An existential with a protocol carries a witness table beside its object.
    let is_bare = |constraint: &Type| {
        typing.declaration(*constraint).is_none_or(|it| it.kind() == crate::attributes::DeclarationKind::Class)
    };
    ty.get().is_some_and(|it: &FunctionType| it.representation() == Representation::Block)
        || (typing.is_instance(ty) != Some(false)
            && ty.get().is_none_or(|it: &ExistentialType| it.constraints().all(is_bare)))
}
