//! Whether two types can be one, given what is not known of them.

use isogloss_ir::Type;

use super::{
    AddressType, BoxType, ExistentialType, ExpansionType, FunctionType, MemberType, MetatypeType, NamedType,
    OpaqueResultType, OpenedType, OptionalType, PackType, Slot, StorageType, TupleType, UnknownType, bare, parts,
};

/// Whether `ty` may stand for any other type: to tell takes conformances, which are not modelled.
pub(crate) fn is_open(ty: Type) -> bool {
    let is_variadic = |tuple: &TupleType| tuple.types().any(Type::is::<ExpansionType>);
    ty.is::<UnknownType>() || ty.is::<MemberType>() || ty.is::<OpaqueResultType>() || ty.get().is_some_and(is_variadic)
}

/// Whether `a` and `b` can be the same type. The rules of the dialect compare types with this.
///
/// An unknown type, an associated type, an opaque result and a list with a pack in it may be anything. A formal
/// function or metatype may be any lowered one. Labels, dynamic `Self` and `move_only` make no difference.
pub fn may_equal(a: Type, b: Type) -> bool {
    a == b || may_all_equal(vec![(a, b)])
}

fn may_all_equal(mut pending: Vec<(Type, Type)>) -> bool {
    while let Some((a, b)) = pending.pop() {
        if a != b && !heads_may_equal(bare(a), bare(b), &mut pending) {
            return false;
        }
    }
    true
}

/// Whether two lists pass the same in the same ways.
pub(crate) fn slots_may_equal<'s>(a: impl Iterator<Item = &'s Slot>, b: impl Iterator<Item = &'s Slot>) -> bool {
    let mut pending = Vec::new();
    pair_slots(a, b, &mut pending) && may_all_equal(pending)
}

fn pair_slots<'s>(
    mut a: impl Iterator<Item = &'s Slot>,
    mut b: impl Iterator<Item = &'s Slot>,
    pending: &mut Vec<(Type, Type)>,
) -> bool {
    loop {
        match (a.next(), b.next()) {
            (Some(a), Some(b)) if a.convention == b.convention => pending.push((a.ty, b.ty)),
            (a, b) => return a.is_none() && b.is_none(),
        }
    }
}

/// Compares all but the parts, which it adds to `pending`.
fn heads_may_equal(a: Type, b: Type, pending: &mut Vec<(Type, Type)>) -> bool {
    macro_rules! both {
        ($kind:ty) => {
            a.get::<$kind>().zip(b.get::<$kind>())
        };
    }
    if a == b {
        return true;
    } else if is_open(a) || is_open(b) {
        let (is_address, is_unknown) = (Type::is::<AddressType>, Type::is::<UnknownType>);
        return is_unknown(a) || is_unknown(b) || is_address(a) == is_address(b);
    } else if let Some((a, b)) = both!(FunctionType) {
        return functions_may_equal(a, b, pending);
    } else if let Some((a, b)) = both!(OpenedType) {
        return a.id() == b.id();
    } else if let Some(protocol) = only_protocol(a).filter(|_| b.is::<NamedType>()) {
        // Swift sometimes prints an existential without `any`, and only a declaration would tell that it is one.
        return protocol == b;
    } else if let Some(protocol) = only_protocol(b).filter(|_| a.is::<NamedType>()) {
        return protocol == a;
    } else if let Some((a, b)) = both!(ExistentialType) {
        // Protocols may imply each other, so longer lists cannot be told apart.
        let is_plain = |it: &ExistentialType| it.constraints().len() <= 1 && !it.constraints().any(|&ty| is_open(ty));
        if !is_plain(a) || !is_plain(b) {
            return true;
        }
    }
    let is_alike = if let Some((a, b)) = both!(NamedType) {
        a.name() == b.name()
    } else if let Some((a, b)) = both!(MetatypeType) {
        a.representation().zip(b.representation()).is_none_or(|(a, b)| a == b)
    } else if let Some((a, b)) = both!(StorageType) {
        a.strength() == b.strength()
    } else if let Some((a, b)) = both!(BoxType) {
        a.is_constant() == b.is_constant()
    } else {
        both!(AddressType).is_some()
            || both!(ExistentialType).is_some()
            || both!(OptionalType).is_some()
            || both!(TupleType).is_some()
            || both!(PackType).is_some()
            || both!(ExpansionType).is_some()
    };
    let (a, b) = (parts(a), parts(b));
    if a.iter().chain(&b).any(|part| part.is::<ExpansionType>() || part.is::<PackType>()) {
        return is_alike;
    }
    pending.extend(a.iter().copied().zip(b.iter().copied()));
    is_alike && a.len() == b.len()
}

/// The `P` of `any P`.
fn only_protocol(ty: Type) -> Option<Type> {
    let mut constraints = ty.get::<ExistentialType>()?.constraints();
    constraints.next().copied().filter(|_| constraints.next().is_none())
}

fn functions_may_equal(a: &FunctionType, b: &FunctionType, pending: &mut Vec<(Type, Type)>) -> bool {
    if !a.is_lowered() || !b.is_lowered() {
        return true;
    }
    let (Ok(a), Ok(b)) = (a.without_pattern(), b.without_pattern()) else { return true };
    let head = |it: &FunctionType| (it.representation, it.is_async, it.is_noescape, it.coroutine, it.generics.count());
    head(&a) == head(&b)
        && a.differentiability() == b.differentiability()
        && pair_slots(a.parameters(), b.parameters(), pending)
        && pair_slots(a.results(), b.results(), pending)
        && pair_slots(a.yields(), b.yields(), pending)
        && pair_slots(a.error.iter(), b.error.iter(), pending)
}
