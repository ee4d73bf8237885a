//! The index of a module's `sil.declare` ops, with the facts that are worked out once for all of them.

use std::sync::{Mutex, PoisonError};

use isogloss_ir::{Identifier, Op, OpId, Type};
use rustc_hash::FxHashMap;

use super::Triviality;
use super::hierarchy::Hierarchy;
use super::summary::{Emptiness, Summaries};
use crate::attributes::{Declaration, DeclarationKind, Member};
use crate::ops::Declare;
use crate::types::{NamedType, oversized, strip_wrappers, substitute};

/// A type whose text has more bytes than this takes longer to substitute into than to look up in a cache.
const LONG_TYPE: usize = 1024;

/// One declared name.
#[derive(Debug)]
pub(super) struct Entry {
    /// The first op that declares it. Any other is an error, which that op's verifier reports.
    pub(super) op: OpId,
    pub(super) declaration: Declaration,
    /// Its fields or cases, by name.
    pub(super) members: FxHashMap<&'static [u8], IndexedMember>,
}

#[derive(Debug)]
pub(super) struct IndexedMember {
    pub(super) position: usize,
    pub(super) member: Member,
}

impl Entry {
    fn new(op: Declare<'_>) -> Self {
        let mut members = FxHashMap::default();
        for (position, member) in op.declaration().members().enumerate() {
            members.insert(member.name().as_str().as_bytes(), IndexedMember { position, member });
        }
        Self { op: op.id(), declaration: op.declaration().clone(), members }
    }
}

/// A named type together with its declaration.
#[derive(Clone, Copy)]
pub(super) struct Declared<'d> {
    pub(super) entry: &'d Entry,
    pub(super) named: &'static NamedType,
}

/// The declarations of a module.
#[derive(Debug, Default)]
pub(super) struct Declarations {
    entries: FxHashMap<Identifier, Entry>,
    /// The keys of `entries` in the order of the module, so that no result depends on the order of a hash map.
    names: Vec<Identifier>,
    pub(super) trivialities: Summaries<Triviality>,
    pub(super) emptiness: Summaries<Emptiness>,
    pub(super) hierarchy: Hierarchy,
    /// For each protocol, whether only classes can conform to it. `None` if that is not known.
    class_bounds: FxHashMap<Identifier, Option<bool>>,
    /// The results of [`instantiate`](Self::instantiate) for long types.
    instantiated: Mutex<FxHashMap<(Type, &'static NamedType), Type>>,
}

/// A step of the depth-first walk over protocols.
enum Visit {
    /// Schedule the protocols that this one refines.
    Enter(Identifier),
    /// Those have been decided, so decide this one.
    Leave(Identifier),
}

impl Declarations {
    pub(super) fn of(module: Op<'_>) -> Self {
        let mut declarations = Self::default();
        for op in module.children().filter_map(Op::cast_checked::<Declare>) {
            let name = op.declaration().name();
            if !declarations.entries.contains_key(&name) {
                declarations.names.push(name);
                declarations.entries.insert(name, Entry::new(op));
            }
        }
        declarations.trivialities = Summaries::of(&declarations);
        declarations.emptiness = Summaries::of(&declarations);
        // The hierarchy needs to know which names are protocols, so this comes first.
        declarations.find_class_bounds();
        declarations.hierarchy = Hierarchy::of(&declarations);
        declarations
    }

    /// The declarations, in the order of the module.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Declaration> {
        self.names.iter().map(|name| &self.entries[name].declaration)
    }

    pub(super) fn get(&self, name: Identifier) -> Option<&Entry> {
        self.entries.get(&name)
    }

    /// The declaration of `ty`. One with another number of generic parameters is of a different type with that name.
    pub(super) fn lookup(&self, ty: Type) -> Option<Declared<'_>> {
        let named: &NamedType = strip_wrappers(ty).get()?;
        let entry = self.get(named.name())?;
        (entry.declaration.parameter_count() == named.arguments().len()).then_some(Declared { entry, named })
    }

    /// Substitutes the generic arguments of `named` into `ty`, which is a type in the declaration of `named`.
    pub(super) fn instantiate(&self, ty: Type, named: &'static NamedType) -> Type {
        let compute = || {
            let arguments: Vec<Type> = named.arguments().copied().collect();
            substitute(ty, &arguments).unwrap_or_else(|_| oversized())
        };
        if ty.expanded_size() <= LONG_TYPE {
            return compute();
        }
        let mut cache = self.instantiated.lock().unwrap_or_else(PoisonError::into_inner);
        *cache.entry((ty, named)).or_insert_with(compute)
    }

    /// The superclass that `declaration` names, in terms of its own generic parameters.
    pub(super) fn superclass_of(&self, declaration: &Declaration) -> Option<Type> {
        if declaration.kind() != DeclarationKind::Class {
            return None;
        }
        // A superclass comes before the protocols. A name that is not declared may be either, and counts as a class.
        let first = declaration.supertypes().next()?;
        let is_protocol = first.get::<NamedType>().is_some_and(|it| self.class_bounds.contains_key(&it.name()));
        if is_protocol { None } else { Some(first) }
    }

    /// Whether only classes can meet all of `constraints`. One constraint that demands a class is enough.
    pub(super) fn is_class_bound(&self, constraints: impl IntoIterator<Item = Type>) -> Option<bool> {
        let mut answer = Some(false);
        for constraint in constraints {
            match self.demands_class(constraint) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => answer = None,
            }
        }
        answer
    }

    fn demands_class(&self, constraint: Type) -> Option<bool> {
        let name = constraint.get::<NamedType>()?.name();
        if matches!(name.as_str(), "AnyObject" | "_Class" | "_NativeClass") {
            Some(true)
        } else if name.as_str().starts_with('~') {
            Some(false)
        } else if self.get(name)?.declaration.kind() == DeclarationKind::Class {
            Some(true)
        } else {
            *self.class_bounds.get(&name)?
        }
    }

    /// Fills `class_bounds`. A protocol is class-bound if one that it refines is, so each is decided after those, in a
    /// depth-first walk. The stack is explicit, because a chain of protocols can be of any length.
    fn find_class_bounds(&mut self) {
        let mut stack: Vec<Visit> = self.names.iter().rev().map(|&name| Visit::Enter(name)).collect();
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Enter(name) => {
                    let Some(Entry { declaration, .. }) = self.entries.get(&name) else { continue };
                    if declaration.kind() != DeclarationKind::Protocol || self.class_bounds.contains_key(&name) {
                        continue;
                    }
                    // This marks the protocol as visited. If it refines itself, it sees this answer.
                    self.class_bounds.insert(name, None);
                    stack.push(Visit::Leave(name));
                    for refined in declaration.supertypes().filter_map(Type::get::<NamedType>) {
                        stack.push(Visit::Enter(refined.name()));
                    }
                }
                Visit::Leave(name) => {
                    let declaration = &self.entries[&name].declaration;
                    let answer = match self.is_class_bound(declaration.supertypes()) {
                        // An opaque protocol may refine more than it lists.
                        Some(false) if declaration.contents().is_some() => None,
                        answer => answer,
                    };
                    self.class_bounds.insert(name, answer);
                }
            }
        }
    }
}
