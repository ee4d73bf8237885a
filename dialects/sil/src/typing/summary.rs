//! Qualities that a type has as the greatest of its parts: whether it is trivial, and whether it holds anything.
//!
//! To substitute generic arguments into fields, level by level, can take exponential time, or never end. So each
//! declaration is summed up once: what its own fields contribute, and which generic parameters it stores. A type is
//! then judged from the summaries of the names in it. A summary is made when another first needs it, on an explicit
//! stack, so declarations may nest to any depth. One that holds itself meets a provisional summary of itself.

use std::collections::BTreeSet;

use isogloss_ir::{Identifier, Type};
use rustc_hash::FxHashMap;

use super::{Declarations, Triviality, is_object};
use crate::attributes::{Contents, Declaration, DeclarationKind, Member};
use crate::types::{
    self, AddressType, BoxType, BuiltinType, ExistentialType, FunctionType, MemberType, MetatypeType, MoveOnlyType,
    NamedType, OptionalType, ParameterType, Representation, StorageType, Strength, TupleType, UnknownType, bare,
};

pub(super) trait Quality: Copy + Ord {
    /// That of a type without parts.
    const LEAST: Self;
    /// That which no further part can change.
    const GREATEST: Self;
    /// That of a part of which nothing is known.
    const UNKNOWN: Self;

    /// What `declaration` contributes apart from its members.
    fn of_declaration(declaration: &Declaration) -> Self;

    /// What `ty` contributes by its form, or `None` if it is a name or a generic type, for which its form does not
    /// tell. The parts that count too are added to `parts`.
    fn of_form(ty: Type, parts: &mut Vec<Type>) -> Option<Self>;
}

fn is_symbolic(ty: Type) -> bool {
    bare(ty).is::<NamedType>() || ty.is::<ParameterType>() || ty.is::<MemberType>()
}

impl Quality for Triviality {
    const LEAST: Self = Self::Trivial;
    const GREATEST: Self = Self::Nontrivial;
    const UNKNOWN: Self = Self::Unknown;

    fn of_declaration(declaration: &Declaration) -> Self {
        match (declaration.kind(), declaration.contents()) {
            _ if declaration.is_noncopyable() || declaration.members().any(Member::is_indirect) => Self::Nontrivial,
            (DeclarationKind::Class, _) | (_, Some(Contents::Nontrivial)) => Self::Nontrivial,
            (DeclarationKind::Protocol, _) | (_, Some(Contents::Unknown)) => Self::Unknown,
            // Swift gives ownership to a value that cannot escape, and an extension may let some arguments escape.
            _ if declaration.supertypes().any(|ty| ty == types::named("~Escapable")) => Self::Unknown,
            _ => Self::Trivial,
        }
    }

    fn of_form(ty: Type, parts: &mut Vec<Type>) -> Option<Self> {
        let trivial_if = |holds| Some(if holds { Self::Trivial } else { Self::Nontrivial });
        if ty.is::<MoveOnlyType>() || ty.is::<BoxType>() || ty.is::<ExistentialType>() {
            Some(Self::Nontrivial)
        } else if is_symbolic(ty) {
            None
        } else if ty.is::<TupleType>() || ty.is::<OptionalType>() {
            parts.extend(types::parts(ty));
            Some(Self::Trivial)
        } else if let Some(builtin) = ty.get::<BuiltinType>() {
            match builtin.name().as_str() {
                "UnsafeValueBuffer" | "DefaultActorStorage" | "NonDefaultDistributedActorStorage" => {
                    Some(Self::Unknown)
                }
                _ => trivial_if(!is_object(builtin)),
            }
        } else if let Some(function) = ty.get::<FunctionType>() {
            trivial_if(match function.representation() {
                Representation::Formal => {
                    function.attributes().any(|it| matches!(it.as_str(), "convention(c)" | "convention(thin)"))
                }
                other => !other.is_thick() && other != Representation::Block,
            })
        } else if let Some(storage) = ty.get::<StorageType>() {
            trivial_if(*storage.strength() == Strength::Unmanaged)
        } else if ty.is::<AddressType>() || ty.is::<MetatypeType>() || ty.bit_width().is_some() {
            Some(Self::Trivial)
        } else {
            Some(Self::Unknown)
        }
    }
}

/// Whether memory of a type must be initialised before it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Emptiness {
    /// It is made of nothing but tuples, structs, and types that are not declared.
    MayBeEmpty,
    Filled,
}

impl Quality for Emptiness {
    const LEAST: Self = Self::MayBeEmpty;
    const GREATEST: Self = Self::Filled;
    const UNKNOWN: Self = Self::MayBeEmpty;

    fn of_declaration(declaration: &Declaration) -> Self {
        let has_only_fields = declaration.kind() == DeclarationKind::Struct && declaration.contents().is_none();
        if has_only_fields { Self::MayBeEmpty } else { Self::Filled }
    }

    fn of_form(ty: Type, parts: &mut Vec<Type>) -> Option<Self> {
        if let Some(tuple) = bare(ty).get::<TupleType>() {
            parts.extend(tuple.types());
            Some(Self::MayBeEmpty)
        } else if is_symbolic(ty) {
            None
        } else {
            Some(if ty.is::<UnknownType>() { Self::MayBeEmpty } else { Self::Filled })
        }
    }
}

#[derive(Debug)]
struct Summary<Q> {
    quality: Q,
    /// The generic parameters whose own quality adds to that.
    parameters: BTreeSet<u32>,
}

/// A declaration that is being summed up.
struct Frame<Q> {
    name: Identifier,
    so_far: Summary<Q>,
    /// The stored types that are still to be looked at.
    pending: Vec<Type>,
}

/// The summary of each declaration of a module.
#[derive(Debug)]
pub(super) struct Summaries<Q>(FxHashMap<Identifier, Summary<Q>>);

impl<Q> Default for Summaries<Q> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Q: Quality> Summaries<Q> {
    pub(super) fn of(declarations: &Declarations, names: &[Identifier]) -> Self {
        let mut this = Self::default();
        for name in names {
            if !this.0.contains_key(name) {
                this.summarize(declarations, &declarations.entries[name].declaration);
            }
        }
        this
    }

    fn summarize(&mut self, declarations: &Declarations, first: &Declaration) {
        let mut frames = vec![self.open(first)];
        while let Some(mut frame) = frames.pop() {
            let Some(&ty) = frame.pending.last().filter(|_| frame.so_far.quality != Q::GREATEST) else {
                self.0.insert(frame.name, frame.so_far);
                continue;
            };
            if let Some((entry, _)) = declarations.entry(ty).filter(|(_, named)| !self.0.contains_key(&named.name())) {
                let inner = self.open(&entry.declaration);
                frames.extend([frame, inner]);
                continue;
            }
            frame.pending.pop();
            let quality = self.of_part(declarations, ty, &mut frame.pending, |generic| {
                let Some(parameter) = generic.get::<ParameterType>() else { return Q::UNKNOWN };
                frame.so_far.parameters.insert(parameter.index());
                Q::LEAST
            });
            frame.so_far.quality = frame.so_far.quality.max(quality);
            frames.push(frame);
        }
    }

    fn open(&mut self, declaration: &Declaration) -> Frame<Q> {
        let (name, quality) = (declaration.name(), Q::of_declaration(declaration));
        self.0.insert(name, Summary { quality: quality.max(Q::UNKNOWN), parameters: BTreeSet::new() });
        let pending = declaration.members().filter_map(Member::ty).collect();
        Frame { name, so_far: Summary { quality, parameters: BTreeSet::new() }, pending }
    }

    /// The quality of `ty`. `of_generic` answers for a generic parameter or an associated type.
    pub(super) fn evaluate(&self, declarations: &Declarations, ty: Type, mut of_generic: impl FnMut(Type) -> Q) -> Q {
        let mut whole = Q::LEAST;
        let mut pending = vec![ty];
        while whole != Q::GREATEST
            && let Some(part) = pending.pop()
        {
            whole = whole.max(self.of_part(declarations, part, &mut pending, &mut of_generic));
        }
        whole
    }

    /// What `ty` itself contributes. The types in it that count too are added to `pending`.
    fn of_part(
        &self,
        declarations: &Declarations,
        ty: Type,
        pending: &mut Vec<Type>,
        of_generic: impl FnOnce(Type) -> Q,
    ) -> Q {
        if let Some(quality) = Q::of_form(ty, pending) {
            return quality;
        } else if !bare(ty).is::<NamedType>() {
            return of_generic(ty);
        }
        let Some((entry, named)) = declarations.entry(ty) else { return Q::UNKNOWN };
        let summary = &self.0[&named.name()];
        let stores_all = entry.declaration.contents() == Some(Contents::LikeArguments);
        for (index, &argument) in (0..).zip(named.arguments()) {
            if stores_all || summary.parameters.contains(&index) {
                pending.push(argument);
            }
        }
        summary.quality
    }
}
