//! Compares types of which some parts are not known.
//!
//! Types are interned, so equality is one comparison. But the dialect does not model conformances or imported aliases,
//! and so cannot tell that `Array<Int>.Element` is `Int`. To reject no valid program, its rules ask only whether two
//! types *may* be equal. A part that cannot be resolved is a *wildcard*, which matches any type.
//!
//! The two types are walked in step, with a stack of pairs in place of recursion. The walk skips a pair that is
//! identical, and is otherwise linear in the size of the types. The relation is not transitive.

use isogloss_ir::Type;

use super::{
    AddressType, BoxType, ExistentialType, ExpansionType, FunctionType, MemberType, MetatypeType, NamedType,
    OpaqueResultType, OpenedType, OptionalType, PackType, Slot, StorageType, TupleType, UnknownType, parts,
    strip_wrappers,
};

/// Whether `ty` may stand for any other type.
pub(crate) fn is_wildcard(ty: Type) -> bool {
    // A tuple with a pack expansion has any number of elements, and with exactly one it is no tuple at all.
    let is_variadic = |tuple: &TupleType| tuple.types().any(Type::is::<ExpansionType>);
    ty.is::<UnknownType>() || ty.is::<MemberType>() || ty.is::<OpaqueResultType>() || ty.get().is_some_and(is_variadic)
}

/// Whether `a` and `b` can be the same type. The rules of the dialect compare types with this.
///
/// An unknown type, an associated type, an opaque result and a list with a pack in it may be anything. A formal
/// function or metatype may be any lowered one. Labels, dynamic `Self` and `move_only` make no difference.
pub fn may_equal(a: Type, b: Type) -> bool {
    a == b || Comparison { pending: vec![(a, b)] }.finish()
}

/// Whether two lists of parameters or results have the same conventions, and types that may be equal.
pub(crate) fn slots_may_equal<'s>(a: impl Iterator<Item = &'s Slot>, b: impl Iterator<Item = &'s Slot>) -> bool {
    let mut comparison = Comparison { pending: Vec::new() };
    comparison.match_slots(a, b) && comparison.finish()
}

/// Each `match_` method compares what it can at once, and adds the pairs of inner types to `pending`.
struct Comparison {
    pending: Vec<(Type, Type)>,
}

impl Comparison {
    /// Whether all pending pairs may be equal.
    fn finish(mut self) -> bool {
        while let Some((a, b)) = self.pending.pop() {
            if a != b && !self.match_types(strip_wrappers(a), strip_wrappers(b)) {
                return false;
            }
        }
        true
    }

    fn match_types(&mut self, a: Type, b: Type) -> bool {
        if a == b {
            return true;
        }
        if is_wildcard(a) || is_wildcard(b) {
            // Of the wildcards, only an unknown type may be an address.
            return a.is::<UnknownType>() || b.is::<UnknownType>() || a.is::<AddressType>() == b.is::<AddressType>();
        }
        if let (Some(a), Some(b)) = (a.get::<FunctionType>(), b.get::<FunctionType>()) {
            return self.match_functions(a, b);
        }
        if let (Some(a), Some(b)) = (a.get::<OpenedType>(), b.get::<OpenedType>()) {
            return a.id() == b.id();
        }
        // Swift sometimes prints `any P` as `P`. If `P` is not declared, the reader takes that for a named type.
        for (existential, named) in [(a, b), (b, a)] {
            if named.is::<NamedType>()
                && let Some(protocol) = only_protocol(existential)
            {
                return protocol == named;
            }
        }
        if let (Some(a), Some(b)) = (a.get::<ExistentialType>(), b.get::<ExistentialType>()) {
            // One protocol may imply another, so `any P & Q` may be `any P`.
            let may_be_redundant =
                |it: &ExistentialType| it.constraints().len() > 1 || it.constraints().any(|&ty| is_wildcard(ty));
            if may_be_redundant(a) || may_be_redundant(b) {
                return true;
            }
        }
        have_same_constructor(a, b) && self.match_parts(parts(a), parts(b))
    }

    fn match_parts(&mut self, a: Vec<Type>, b: Vec<Type>) -> bool {
        // A pack stands for any number of types, so the positions in the two lists need not correspond.
        if a.iter().chain(&b).any(|part| part.is::<ExpansionType>() || part.is::<PackType>()) {
            return true;
        }
        let have_same_length = a.len() == b.len();
        self.pending.extend(a.into_iter().zip(b));
        have_same_length
    }

    fn match_functions(&mut self, a: &FunctionType, b: &FunctionType) -> bool {
        if !a.is_lowered() || !b.is_lowered() {
            return true;
        }
        let (Ok(a), Ok(b)) = (a.without_pattern(), b.without_pattern()) else { return true };
        a.representation == b.representation
            && a.is_async == b.is_async
            && a.is_noescape == b.is_noescape
            && a.coroutine == b.coroutine
            && a.generics.count() == b.generics.count()
            && a.differentiability() == b.differentiability()
            && self.match_slots(a.parameters(), b.parameters())
            && self.match_slots(a.results(), b.results())
            && self.match_slots(a.yields(), b.yields())
            && self.match_slots(a.error.iter(), b.error.iter())
    }

    fn match_slots<'s>(
        &mut self,
        mut a: impl Iterator<Item = &'s Slot>,
        mut b: impl Iterator<Item = &'s Slot>,
    ) -> bool {
        loop {
            match (a.next(), b.next()) {
                (Some(a), Some(b)) if a.convention == b.convention => self.pending.push((a.ty, b.ty)),
                (None, None) => return true,
                _ => return false,
            }
        }
    }
}

/// Whether `a` and `b`, which are not identical, agree in everything but the types inside them.
fn have_same_constructor(a: Type, b: Type) -> bool {
    if let (Some(a), Some(b)) = (a.get::<NamedType>(), b.get::<NamedType>()) {
        a.name() == b.name()
    } else if let (Some(a), Some(b)) = (a.get::<MetatypeType>(), b.get::<MetatypeType>()) {
        // A formal metatype has no representation, and matches any.
        a.representation().is_none() || b.representation().is_none() || a.representation() == b.representation()
    } else if let (Some(a), Some(b)) = (a.get::<StorageType>(), b.get::<StorageType>()) {
        a.strength() == b.strength()
    } else if let (Some(a), Some(b)) = (a.get::<BoxType>(), b.get::<BoxType>()) {
        a.is_constant() == b.is_constant()
    } else {
        let both = |is_kind: fn(Type) -> bool| is_kind(a) && is_kind(b);
        both(Type::is::<AddressType>)
            || both(Type::is::<ExistentialType>)
            || both(Type::is::<OptionalType>)
            || both(Type::is::<TupleType>)
            || both(Type::is::<PackType>)
            || both(Type::is::<ExpansionType>)
    }
}

/// The `P` of `any P`.
fn only_protocol(ty: Type) -> Option<Type> {
    let mut constraints = ty.get::<ExistentialType>()?.constraints();
    if constraints.len() == 1 { constraints.next().copied() } else { None }
}
