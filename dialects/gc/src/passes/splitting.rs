//! Loading and storing values that a conversion splits into several.

use isogloss_ir::types::TupleType;
use isogloss_ir::{Type, ValueId};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;

use crate::ops;

/// `conversion` with what it needs to convert the types of this dialect's ops, also where one becomes several, as a slice
/// becomes a pointer and a length. In memory, such parts are a tuple.
///
/// Roots can be placed only once each collected pointer is a value of its own or a member of an aggregate, so a conversion
/// like this comes before [`PlaceRoots`](super::PlaceRoots).
pub fn add_splitting_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion
        .retype_dialect("gc")
        .pack_with(|parts| Ok(Type::try_new(TupleType::new(parts.iter().copied()))?))
        .with(load)
        .with(store)
        .with(null)
        .with(preserve)
}

/// The parts that `ty` becomes, unless that is one.
fn split(ty: Type, converted: &Converted<'_>) -> Option<Vec<Type>> {
    converted.types([ty]).filter(|parts| parts.len() != 1)
}

fn load(op: ops::Load<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let count = split(op.result().ty(), converted)?.len() as i64;
    let mut state = op.header();
    state.add_operand(converted.value(op.address())).add_result(converted.packed(op.result().ty())?);
    Rewrite::replace(move |b| {
        let load = b.insert(state);
        let whole = b.op(load).result(0).id();
        (0..count).map(|position| ops::Extract::build(b, whole, position)).collect::<Vec<ValueId>>()
    })
}

fn store(op: ops::Store<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    split(op.value().ty(), converted)?;
    let (ty, parts) = (converted.packed(op.value().ty())?, converted.parts(op.value()));
    let (mut state, address) = (op.header(), converted.value(op.address()));
    Rewrite::replace(move |b| {
        let mut whole = ops::Null::build(b, ty);
        for (position, part) in (0..).zip(parts) {
            whole = ops::Insert::build(b, whole, part, position);
        }
        state.add_operands([whole, address]);
        b.insert(state)
    })
}

fn null(op: ops::Null<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let parts = split(op.result().ty(), converted)?;
    Rewrite::replace(move |b| parts.into_iter().map(|part| ops::Null::build(b, part)).collect::<Vec<ValueId>>())
}

fn preserve(op: ops::PreserveBegin<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let values = converted.splits_operand().then(|| converted.values(op.values()))?;
    let (mut state, token) = (op.header(), op.token().ty());
    state.add_operands(values).add_result(token);
    Rewrite::replace(move |b| b.insert(state))
}
