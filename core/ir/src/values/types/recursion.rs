//! Named types, which may hold themselves.
//!
//! A type is immutable and is made from finished parts, so it cannot point to itself. It is kept as it is written instead:
//! inside the body of `struct<"list", (i32, struct<"list">)>` stands a *reference*, a type that is only the name. A type is
//! *closed* if each reference in it stands inside the body of the type that it names. Only closed types may occur in IR.
//!
//! A part that is taken out of a body must be closed again, by putting the whole type in place of the reference. That is
//! *unfolding*. Where types hold each other, the copy that is put in may spell out a type that is around it already. That is
//! folded back into a reference, so that each type has one form however it was reached, and types still compare by address.
//! The form is the one that MLIR prints.
//!
//! Nothing in the process binds a name to a body, so two modules may each have their own `"list"`. The verifier checks that
//! within one `Ir` a name has one body.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;

use super::Type;
#[cfg(doc)]
use super::TypeDef;
use crate::values::payload::Erased;
use crate::values::{Attribute, Invalid, Part, Replacer, Substitution};

/// What is kept for a type that has a name, is a reference, or is not closed.
pub(super) enum Recursion {
    Reference {
        /// The first body that the process has seen for the name.
        first_body: OnceLock<Type>,
    },
    Body {
        /// The reference to this type, if it has a name.
        name: Option<Type>,
        /// The references in it that it does not enclose the body of.
        unbound: Vec<Type>,
    },
}

impl Recursion {
    /// For a type that is no reference. `name` is the reference to it.
    pub(super) fn of_body(payload: &dyn Erased, name: Option<Type>) -> Option<Self> {
        let mut unbound = Vec::new();
        let mut attributes = Vec::new();
        let mut seen = FxHashSet::default();
        payload.visit_parts(&mut |part| add_unbound(part, &mut unbound, &mut attributes));
        while let Some(attribute) = attributes.pop() {
            if seen.insert(attribute.clone()) {
                attribute.visit_parts(|part| add_unbound(part, &mut unbound, &mut attributes));
            }
        }
        let mut listed = FxHashSet::default();
        unbound.retain(|&reference| Some(reference) != name && listed.insert(reference));
        (name.is_some() || !unbound.is_empty()).then_some(Self::Body { name, unbound })
    }

    pub(super) fn is_closed(&self) -> bool {
        matches!(self, Self::Body { unbound, .. } if unbound.is_empty())
    }
}

/// Adds the unbound references of a type to `unbound`. Attributes do not keep theirs, so they go to `attributes` to be opened.
fn add_unbound(part: Part<'_>, unbound: &mut Vec<Type>, attributes: &mut Vec<Attribute>) {
    match part {
        _ if !part.footprint().is_open() => {}
        Part::Type(ty) => match ty.recursion() {
            Some(Recursion::Body { unbound: inner, .. }) => unbound.extend(inner),
            _ => unbound.push(ty),
        },
        Part::Attribute(attribute) => attributes.push(attribute.clone()),
        Part::Location(location) => attributes.push(location.clone().into()),
        Part::Symbol(_) => {}
    }
}

/// Whether the process has made a reference, or a second body for a name. Until then no IR can break the rules of names, and
/// the verifier skips its walk over all types. It changes no verdict.
static NAMES_NEED_CHECKING: AtomicBool = AtomicBool::new(false);

pub(crate) fn names_need_checking() -> bool {
    NAMES_NEED_CHECKING.load(Ordering::Acquire)
}

/// Keeps [`NAMES_NEED_CHECKING`] up to date for a type that is about to be given out.
pub(super) fn note_use(ty: Type) {
    let is_only_body = match ty.by_name().filter(|&name| name != ty).and_then(Type::recursion) {
        Some(Recursion::Reference { first_body }) => *first_body.get_or_init(|| ty) == ty,
        _ => false,
    };
    if !is_only_body {
        NAMES_NEED_CHECKING.store(true, Ordering::Release);
    }
}

impl Type {
    /// The type that refers to this one [by its name](TypeDef::by_name), if it has one. A reference gives itself.
    pub fn by_name(self) -> Option<Type> {
        match self.recursion()? {
            Recursion::Reference { .. } => Some(self),
            Recursion::Body { name, .. } => *name,
        }
    }

    /// Whether each reference in it stands inside the body of the type that it names. Only such a type is valid in IR.
    #[inline]
    pub fn is_closed(self) -> bool {
        !self.footprint().is_open()
    }

    /// `part`, which is written in the body of this named type, as a type of its own: each reference to this type becomes
    /// the whole type. It fails only past the nesting limit, or for a payload that cannot be rebuilt.
    ///
    /// ```
    /// use isogloss_ir::{Text, Type, type_def};
    /// use isogloss_ir::types::TupleType;
    ///
    /// #[type_def("demo.named", recursive(name, body), syntax = "`<` $name (`,` $body^)? `>`")]
    /// pub struct Named { name: Text, body: Option<Type> }
    ///
    /// let reference = Type::new(Named::new("list".into(), None));
    /// let body = Type::new(TupleType::new([Type::i32(), reference]));
    /// let list = Type::new(Named::new("list".into(), Some(body)));
    /// assert_eq!(list.to_string(), r#"!demo.named<"list", tuple<i32, !demo.named<"list">>>"#);
    ///
    /// assert!(list.is_closed() && !body.is_closed());
    /// assert_eq!(list.unfold(body)?, Type::new(TupleType::new([Type::i32(), list])));
    /// # Ok::<(), isogloss_ir::Invalid>(())
    /// ```
    pub fn unfold(self, part: Type) -> Result<Type, Invalid> {
        if part.is_closed() { Ok(part) } else { self.unfolding().ty(part) }
    }

    /// The substitution that unfolds the parts of this type.
    pub(crate) fn unfolding(self) -> Substitution<'static> {
        let name = self.by_name();
        let mut unfolding = Substitution::new(move |ty| match ty.recursion() {
            _ if Some(ty) == name => Some(self),
            Some(Recursion::Body { unbound, .. }) if name.is_some_and(|name| unbound.contains(&name)) => None,
            _ => Some(ty),
        });
        unfolding.finish = fold_inner_copies;
        unfolding
    }
}

/// Turns each body of the name of `outer`, inside `outer`, into a reference.
fn fold_inner_copies(outer: Type) -> Result<Type, Invalid> {
    let Some(name) = outer.by_name() else { return Ok(outer) };
    outer.replace_parts(&mut Substitution::new(|ty| {
        if ty.by_name() == Some(name) {
            Some(name)
        } else if ty.footprint().has_named_types() {
            None
        } else {
            Some(ty)
        }
    }))
}
