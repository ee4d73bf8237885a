//! The types of the language, and what they are in `sil`.

use std::fmt;

use isogloss::Type;
use isogloss::sil::attributes::{LoadKind, StoreKind};
use isogloss::sil::types::{self, Convention, Slot};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ty<'a> {
    Int,
    Bool,
    /// A reference to an object of this class, or nil.
    Class(&'a str),
    /// What a function without a result gives.
    Nothing,
}

impl Ty<'_> {
    pub(super) fn sil(self) -> Type {
        match self {
            Ty::Int => Type::i64(),
            Ty::Bool => Type::i1(),
            Ty::Class(name) => types::optional(types::named(name)),
            Ty::Nothing => types::unit(),
        }
    }

    /// Whether its values have an owner. The others are trivial.
    pub(super) fn is_class(self) -> bool {
        matches!(self, Ty::Class(_))
    }

    /// How a function takes or returns it.
    pub(super) fn slot(self) -> Slot {
        if self.is_class() { Convention::Owned } else { Convention::Unowned }.of(self.sil())
    }

    /// How to load a value of this type: by `kind` if it has an owner.
    pub(super) fn load(self, kind: LoadKind) -> Option<LoadKind> {
        Some(if self.is_class() { kind } else { LoadKind::Trivial })
    }

    /// How to store a value of this type: by `kind` if it has an owner.
    pub(super) fn store(self, kind: StoreKind) -> Option<StoreKind> {
        Some(if self.is_class() { kind } else { StoreKind::Trivial })
    }
}

impl fmt::Display for Ty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int => f.write_str("'int'"),
            Ty::Bool => f.write_str("'bool'"),
            Ty::Class(name) => write!(f, "'{name}'"),
            Ty::Nothing => f.write_str("no value"),
        }
    }
}
