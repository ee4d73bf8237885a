//! Which instructions and qualifiers may stand in a function, given its stage, whether it has ownership, and their types.

use std::sync::LazyLock;

use isogloss_ir::{Diagnostics, Op, OpDef, OpName, Verdict, bail, ensure};
use isogloss_lifetime::Ownership;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Function;
use super::arguments::{converted, marks, received};
use crate::Triviality;
use crate::attributes::{Enforcement, LoadKind, Stage, StoreKind};
use crate::ops::{self, Argument, BeginAccess, CondBr, Load, Store};

#[derive(Clone, Copy)]
enum Demand {
    Ownership,
    /// Ownership, and an operand that is or points to a value with it.
    OwnedType,
    NoOwnership,
    Raw,
    /// It is the only one of its kind, where Swift's current rules hold.
    Single,
}

macro_rules! demands {
    ($($demand:ident: $($name:ident)*;)*) => { [$($((ops::$name::op_name(), Demand::$demand),)*)*] };
}

static DEMANDS: LazyLock<FxHashMap<OpName, Demand>> = LazyLock::new(|| {
    FxHashMap::from_iter(demands! {
        Ownership: BeginBorrow Borrowed EndBorrow EndLifetime ExplicitCopyAddr ExtendLifetime ReturnBorrow StoreBorrow
            UncheckedOwnership UncheckedOwnershipConversion UnmanagedReleaseValue UnmanagedRetainValue;
        OwnedType: CopyValue DestroyValue ExplicitCopyValue LoadBorrow MoveValue;
        NoOwnership: ReleaseValue ReleaseValueAddr RetainValue RetainValueAddr StrongRelease StrongRetain
            StrongRetainUnowned UnownedRelease UnownedRetain;
        Raw: Assign AssignByWrapper AssignOrInit MarkFunctionEscape MarkUninitialized MarkUnresolvedMoveAddr
            MarkUnresolvedNonCopyableValue TupleAddrConstructor;
        Single: Return Throw ThrowAddr Unwind;
    })
});

pub(super) fn verify(function: &Function<'_>) -> Verdict {
    let (mut found, mut exits) = (Diagnostics::new(), FxHashSet::default());
    let is_raw = Stage::at(*function.op) == Stage::Raw;
    for op in function.op.children() {
        found
            .record(function.check_demand(op, is_raw, &mut exits).and_then(|()| function.check_qualifiers(op, is_raw)));
        if function.is_ossa && !function.has_early_rules {
            found.record(function.check_edges(op));
        }
    }
    let conventions: FxHashMap<_, _> = function.parameters().filter(|_| function.is_ossa).collect();
    for mark in function.op.body().entry().into_iter().flat_map(marks) {
        if let Some(&convention) = conventions.get(&mark.value()) {
            found.record(function.check_mark(mark, received(convention), convention));
        }
    }
    found.into_verdict()
}

impl Function<'_> {
    fn check_demand(&self, op: Op<'_>, is_raw: bool, exits: &mut FxHashSet<OpName>) -> Verdict {
        let Some(demand) = DEMANDS.get(&op.name()) else { return Ok(()) };
        match demand {
            Demand::Ownership | Demand::OwnedType if !self.is_ossa => {
                bail!(op, "can stand only in a function with ownership")
            }
            Demand::Ownership => {}
            Demand::OwnedType if op.cast().is_some_and(ops::MoveValue::var_decl) => {}
            Demand::OwnedType => self.check_triviality(op, "", Triviality::Trivial)?,
            Demand::NoOwnership => ensure!(op, !self.is_ossa, "cannot stand in a function with ownership"),
            Demand::Raw => ensure!(op, is_raw, "can stand only in raw SIL"),
            Demand::Single => {
                ensure!(op, self.has_early_rules || exits.insert(op.name()), "stands twice in its function")
            }
        }
        Ok(())
    }

    /// Checks that the first operand of `op`, or what it points to, is not `wrong`.
    fn check_triviality(&self, op: Op<'_>, qualifier: &str, wrong: Triviality) -> Verdict {
        let ty = crate::types::object(op.operand(0).ty());
        let wanted = if wrong == Triviality::Trivial { "that is not trivial" } else { "that is trivial" };
        ensure!(op, self.triviality(ty) != wrong, "{qualifier}needs a type {wanted}, not '{ty}'");
        Ok(())
    }

    fn check_qualifiers(&self, op: Op<'_>, is_raw: bool) -> Verdict {
        let (qualifier, wrong) = if let Some(load) = op.cast::<Load>() {
            let wrong =
                if load.load_kind() == Some(LoadKind::Trivial) { Triviality::Nontrivial } else { Triviality::Trivial };
            (load.load_kind().is_some(), Some(wrong))
        } else if let Some(store) = op.cast::<Store>() {
            // Whether a trivial store fits depends on the ownership of its value.
            (
                store.store_kind().is_some(),
                Some(Triviality::Trivial).filter(|_| store.store_kind() != Some(StoreKind::Trivial)),
            )
        } else {
            let is_open = op.cast().is_some_and(|it: BeginAccess<'_>| it.enforcement() == Enforcement::Unknown);
            ensure!(op, is_raw || !is_open, "needs a known enforcement outside raw SIL");
            return Ok(());
        };
        match (qualifier, self.is_ossa) {
            (true, false) => bail!(op, "can have a qualifier only in a function with ownership"),
            (false, true) => bail!(op, "needs a qualifier in a function with ownership"),
            (false, false) => Ok(()),
            (true, true) => wrong.map_or(Ok(()), |wrong| self.check_triviality(op, "with this qualifier ", wrong)),
        }
    }

    /// Swift wants a place on each edge to end lifetimes.
    fn check_edges(&self, op: Op<'_>) -> Verdict {
        if op.successors().len() < 2 {
            return Ok(());
        }
        if let Some(position) = op.successors().position(|next| next.incoming().nth(1).is_some()) {
            bail!(op, "has a critical edge to successor #{position}, which a function with ownership cannot have");
        }
        let is_trivial = |ty| self.triviality(ty) != Triviality::Nontrivial;
        let fits = !op.is::<CondBr>() || op.operand_types().all(is_trivial);
        ensure!(op, fits, "can pass only trivial values in a function with ownership");
        Ok(())
    }

    fn check_mark(&self, mark: Argument<'_>, passed: Ownership, convention: crate::types::Convention) -> Verdict {
        let (given, wanted) = (converted(mark.ownership()), self.if_nontrivial(mark.value().ty(), passed));
        let fits = given == wanted || wanted == Ownership::Unknown && [passed, Ownership::None].contains(&given);
        let what =
            if wanted == Ownership::None { "has no ownership".into() } else { format!("is passed as `{convention}`") };
        ensure!(mark, fits, "says `{}` of an argument that {what}", mark.ownership());
        Ok(())
    }
}
