//! Properties that an aggregate gets from the parts that it stores: whether it is trivial, and whether it is empty.
//!
//! Each such property is a small ordered set, and an aggregate has the greatest value among its parts. The direct way
//! to find it is to substitute a type's generic arguments into its fields, and to recurse. But that can take
//! exponential time, and it never ends for a type that stores a larger instance of itself.
//!
//! So each declaration gets a [`Summary`], once: the value that its fields have whatever the generic arguments are, and
//! the generic parameters that it stores. For `struct Tagged<A, B> { var tag: Int; var value: A }` the summary of
//! triviality is "trivial, and it stores `A`". To evaluate `Tagged<Node, Int>` is then to take the greater of "trivial"
//! and the value for `Node`. Nothing is substituted, and the cost is linear in the size of the type.
//!
//! A summary needs those of the types in its fields, so they are made depth first. The stack is explicit, because
//! declarations can nest to any depth. While a declaration is on the stack it has a provisional summary that claims
//! nothing, which is what a declaration that contains itself sees.

use std::collections::BTreeSet;

use isogloss_ir::{Identifier, Type};
use rustc_hash::FxHashMap;

use super::{Declarations, Declared, Triviality, is_builtin_reference};
use crate::attributes::{Contents, Declaration, DeclarationKind, Member};
use crate::types::{
    self, AddressType, BoxType, BuiltinType, ExistentialType, FunctionType, MemberType, MetatypeType, MoveOnlyType,
    NamedType, OptionalType, ParameterType, Representation, StorageType, Strength, TupleType, UnknownType,
    strip_wrappers,
};

/// A property of types, of which an aggregate has the greatest value among its parts.
pub(super) trait TypeProperty: Copy + Ord {
    /// The value for an aggregate without parts.
    const LEAST: Self;
    /// The value that no further part can change.
    const GREATEST: Self;
    /// The value for a type of which nothing is known.
    const UNKNOWN: Self;

    /// What `declaration` contributes apart from the types of its members.
    fn of_declaration(declaration: &Declaration) -> Self;

    /// What `ty` contributes by its structure alone. The types in it that count too are added to `parts`.
    ///
    /// Returns `None` for a named or generic type, whose structure does not tell.
    fn of_structure(ty: Type, parts: &mut Vec<Type>) -> Option<Self>;
}

fn is_named_or_generic(ty: Type) -> bool {
    strip_wrappers(ty).is::<NamedType>() || ty.is::<ParameterType>() || ty.is::<MemberType>()
}

impl TypeProperty for Triviality {
    const LEAST: Self = Self::Trivial;
    const GREATEST: Self = Self::Nontrivial;
    const UNKNOWN: Self = Self::Unknown;

    fn of_declaration(declaration: &Declaration) -> Self {
        if declaration.is_noncopyable() || declaration.members().any(Member::is_indirect) {
            return Self::Nontrivial;
        }
        match (declaration.kind(), declaration.contents()) {
            (DeclarationKind::Class, _) | (_, Some(Contents::Nontrivial)) => Self::Nontrivial,
            (DeclarationKind::Protocol, _) | (_, Some(Contents::Unknown)) => Self::Unknown,
            // Swift gives ownership to a value that cannot escape, but an extension may let it escape for some generic
            // arguments.
            _ if declaration.supertypes().any(|ty| ty == types::named("~Escapable")) => Self::Unknown,
            _ => Self::Trivial,
        }
    }

    fn of_structure(ty: Type, parts: &mut Vec<Type>) -> Option<Self> {
        let trivial_if = |condition: bool| if condition { Self::Trivial } else { Self::Nontrivial };
        Some(if ty.is::<MoveOnlyType>() || ty.is::<BoxType>() || ty.is::<ExistentialType>() {
            Self::Nontrivial
        } else if is_named_or_generic(ty) {
            return None;
        } else if ty.is::<TupleType>() || ty.is::<OptionalType>() {
            parts.extend(types::parts(ty));
            Self::Trivial
        } else if let Some(builtin) = ty.get::<BuiltinType>() {
            match builtin.name().as_str() {
                "UnsafeValueBuffer" | "DefaultActorStorage" | "NonDefaultDistributedActorStorage" => Self::Unknown,
                _ => trivial_if(!is_builtin_reference(builtin)),
            }
        } else if let Some(function) = ty.get::<FunctionType>() {
            trivial_if(is_plain_code_pointer(function))
        } else if let Some(storage) = ty.get::<StorageType>() {
            trivial_if(*storage.strength() == Strength::Unmanaged)
        } else if ty.is::<AddressType>() || ty.is::<MetatypeType>() || ty.bit_width().is_some() {
            Self::Trivial
        } else {
            Self::Unknown
        })
    }
}

/// Whether a value of the type `function` is just the address of code, with no context to keep alive.
fn is_plain_code_pointer(function: &FunctionType) -> bool {
    match function.representation() {
        Representation::Formal => {
            function.attributes().any(|it| matches!(it.as_str(), "convention(c)" | "convention(thin)"))
        }
        Representation::Block => false,
        other => !other.is_thick(),
    }
}

/// Whether memory of a type must be initialised before it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Emptiness {
    /// The type is made of nothing but tuples, structs, and types that are not declared.
    MayBeEmpty,
    HoldsData,
}

impl TypeProperty for Emptiness {
    const LEAST: Self = Self::MayBeEmpty;
    const GREATEST: Self = Self::HoldsData;
    const UNKNOWN: Self = Self::MayBeEmpty;

    fn of_declaration(declaration: &Declaration) -> Self {
        let has_only_fields = declaration.kind() == DeclarationKind::Struct && declaration.contents().is_none();
        if has_only_fields { Self::MayBeEmpty } else { Self::HoldsData }
    }

    fn of_structure(ty: Type, parts: &mut Vec<Type>) -> Option<Self> {
        if let Some(tuple) = strip_wrappers(ty).get::<TupleType>() {
            parts.extend(tuple.types());
            Some(Self::MayBeEmpty)
        } else if is_named_or_generic(ty) {
            None
        } else if ty.is::<UnknownType>() {
            Some(Self::MayBeEmpty)
        } else {
            Some(Self::HoldsData)
        }
    }
}

/// The property `P` of a declared type, as a function of its generic arguments.
#[derive(Debug)]
struct Summary<P> {
    /// The value that the type has at least, whatever its arguments are.
    base: P,
    /// The generic parameters that the type stores, and whose arguments therefore count too.
    stored_parameters: BTreeSet<u32>,
}

/// A declaration whose summary is being made.
struct Frame<P> {
    name: Identifier,
    summary: Summary<P>,
    /// The stored types that are not yet part of `summary`.
    pending: Vec<Type>,
}

/// The summary of each declaration of a module.
#[derive(Debug)]
pub(super) struct Summaries<P> {
    by_name: FxHashMap<Identifier, Summary<P>>,
}

impl<P> Default for Summaries<P> {
    fn default() -> Self {
        Self { by_name: FxHashMap::default() }
    }
}

impl<P: TypeProperty> Summaries<P> {
    pub(super) fn of(declarations: &Declarations) -> Self {
        let mut summaries = Self::default();
        for declaration in declarations.iter() {
            if !summaries.by_name.contains_key(&declaration.name()) {
                summaries.summarize(declarations, declaration);
            }
        }
        summaries
    }

    /// Makes the summary of `root`, and before it those of the declarations that it stores.
    fn summarize(&mut self, declarations: &Declarations, root: &Declaration) {
        let mut stack = vec![self.start_frame(root)];
        while let Some(mut frame) = stack.pop() {
            let ty = match frame.pending.last() {
                Some(&ty) if frame.summary.base != P::GREATEST => ty,
                // No type is left, or none can change the result.
                _ => {
                    self.by_name.insert(frame.name, frame.summary);
                    continue;
                }
            };
            if let Some(Declared { entry, named }) = declarations.lookup(ty)
                && !self.by_name.contains_key(&named.name())
            {
                // Summarise that declaration first. `ty` stays pending, so this frame comes back to it.
                stack.push(frame);
                stack.push(self.start_frame(&entry.declaration));
                continue;
            }
            frame.pending.pop();
            let of_generic = |generic: Type| match generic.get::<ParameterType>() {
                Some(parameter) => {
                    frame.summary.stored_parameters.insert(parameter.index());
                    P::LEAST
                }
                None => P::UNKNOWN,
            };
            let contribution = self.contribution(declarations, ty, &mut frame.pending, of_generic);
            frame.summary.base = frame.summary.base.max(contribution);
            stack.push(frame);
        }
    }

    /// Starts on `declaration`, and gives it its provisional summary.
    fn start_frame(&mut self, declaration: &Declaration) -> Frame<P> {
        let name = declaration.name();
        let base = P::of_declaration(declaration);
        self.by_name.insert(name, Summary { base: base.max(P::UNKNOWN), stored_parameters: BTreeSet::new() });
        Frame {
            name,
            summary: Summary { base, stored_parameters: BTreeSet::new() },
            pending: declaration.members().filter_map(Member::ty).collect(),
        }
    }

    /// The property of `ty`. `of_generic` answers for a generic parameter or an associated type.
    pub(super) fn evaluate(&self, declarations: &Declarations, ty: Type, mut of_generic: impl FnMut(Type) -> P) -> P {
        let mut value = P::LEAST;
        let mut pending = vec![ty];
        while value != P::GREATEST
            && let Some(part) = pending.pop()
        {
            value = value.max(self.contribution(declarations, part, &mut pending, &mut of_generic));
        }
        value
    }

    /// What `ty` itself contributes. The types in it that count too are added to `pending`.
    fn contribution(
        &self,
        declarations: &Declarations,
        ty: Type,
        pending: &mut Vec<Type>,
        of_generic: impl FnOnce(Type) -> P,
    ) -> P {
        if let Some(value) = P::of_structure(ty, pending) {
            return value;
        }
        if !strip_wrappers(ty).is::<NamedType>() {
            return of_generic(ty);
        }
        let Some(Declared { entry, named }) = declarations.lookup(ty) else { return P::UNKNOWN };
        let summary = &self.by_name[&named.name()];
        let stores_all = entry.declaration.contents() == Some(Contents::LikeArguments);
        for (index, &argument) in (0..).zip(named.arguments()) {
            if stores_all || summary.stored_parameters.contains(&index) {
                pending.push(argument);
            }
        }
        summary.base
    }
}
