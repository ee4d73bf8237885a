//! Checks that each instruction is allowed in its function.
//!
//! That depends on the stage of the module, on whether the function is in ownership SSA (OSSA), and for some
//! instructions on whether their type is trivial. The shape of the control flow and the marks on the function's
//! arguments are checked here too.

use std::sync::LazyLock;

use isogloss_ir::{Diagnostics, Op, OpName, Verdict, bail, ensure};
use isogloss_lifetime::Ownership;
use rustc_hash::{FxHashMap, FxHashSet};

use super::FunctionRules;
use super::arguments::{from_attribute, from_convention, ownership_marks};
use crate::Triviality;
use crate::attributes::{Enforcement, LoadKind, Stage, StoreKind};
use crate::ops::{Argument, BeginAccess, CondBr, Load, MoveValue, Store};
use crate::types::{self, Convention};

/// Where an instruction is allowed.
#[derive(Clone, Copy)]
enum Restriction {
    /// Only in a function with ownership.
    Ossa,
    /// Only in a function with ownership, and only on a nontrivial value or the address of one.
    OssaAndNontrivial,
    /// Only in a function without ownership.
    NotOssa,
    /// Only in raw SIL.
    RawStage,
    /// At most once in a function, under Swift's current rules.
    OncePerFunction,
}

static RESTRICTIONS: LazyLock<FxHashMap<OpName, Restriction>> = LazyLock::new(|| {
    let mut table = FxHashMap::default();
    let mut restrict = |restriction: Restriction, names: &[OpName]| {
        for &name in names {
            table.insert(name, restriction);
        }
    };
    restrict(
        Restriction::Ossa,
        op_names![
            BeginBorrow,
            Borrowed,
            EndBorrow,
            EndLifetime,
            ExplicitCopyAddr,
            ExtendLifetime,
            ReturnBorrow,
            StoreBorrow,
            UncheckedOwnership,
            UncheckedOwnershipConversion,
            UnmanagedReleaseValue,
            UnmanagedRetainValue,
        ],
    );
    restrict(
        Restriction::OssaAndNontrivial,
        op_names![CopyValue, DestroyValue, ExplicitCopyValue, LoadBorrow, MoveValue],
    );
    restrict(
        Restriction::NotOssa,
        op_names![
            ReleaseValue,
            ReleaseValueAddr,
            RetainValue,
            RetainValueAddr,
            StrongRelease,
            StrongRetain,
            StrongRetainUnowned,
            UnownedRelease,
            UnownedRetain,
        ],
    );
    restrict(
        Restriction::RawStage,
        op_names![
            Assign,
            AssignByWrapper,
            AssignOrInit,
            MarkFunctionEscape,
            MarkUninitialized,
            MarkUnresolvedMoveAddr,
            MarkUnresolvedNonCopyableValue,
            TupleAddrConstructor,
        ],
    );
    restrict(Restriction::OncePerFunction, op_names![Return, Throw, ThrowAddr, Unwind]);
    table
});

pub(super) fn verify(function: &FunctionRules<'_>) -> Verdict {
    let mut checker =
        Checker { function, is_raw: Stage::at(*function.op) == Stage::Raw, seen_exits: FxHashSet::default() };
    let mut errors = Diagnostics::new();
    for op in function.op.children() {
        errors.record(checker.check_instruction(op));
        if function.is_ossa && !function.has_early_rules {
            errors.record(checker.check_edges(op));
        }
    }
    if function.is_ossa
        && let Some(entry) = function.op.body().entry()
    {
        let conventions: FxHashMap<_, _> = function.parameters().collect();
        for mark in ownership_marks(entry) {
            if let Some(&convention) = conventions.get(&mark.value()) {
                errors.record(checker.check_parameter_mark(mark, convention));
            }
        }
    }
    errors.into_verdict()
}

struct Checker<'f, 'a> {
    function: &'f FunctionRules<'a>,
    is_raw: bool,
    /// The instructions with [`Restriction::OncePerFunction`] that have been seen.
    seen_exits: FxHashSet<OpName>,
}

impl Checker<'_, '_> {
    fn check_instruction(&mut self, op: Op<'_>) -> Verdict {
        if let Some(&restriction) = RESTRICTIONS.get(&op.name()) {
            self.check_restriction(op, restriction)
        } else if let Some(load) = op.cast::<Load>() {
            self.check_qualifier_presence(op, load.load_kind().is_some())?;
            match load.load_kind() {
                None => Ok(()),
                Some(LoadKind::Trivial) => self.reject_operand(op, Triviality::Nontrivial, "with this qualifier "),
                Some(_) => self.reject_operand(op, Triviality::Trivial, "with this qualifier "),
            }
        } else if let Some(store) = op.cast::<Store>() {
            self.check_qualifier_presence(op, store.store_kind().is_some())?;
            match store.store_kind() {
                // Whether a trivial store is valid depends on the ownership of its value, and not on the type alone.
                None | Some(StoreKind::Trivial) => Ok(()),
                Some(_) => self.reject_operand(op, Triviality::Trivial, "with this qualifier "),
            }
        } else if let Some(access) = op.cast::<BeginAccess>() {
            let is_known = access.enforcement() != Enforcement::Unknown;
            ensure!(op, self.is_raw || is_known, "needs a known enforcement outside raw SIL");
            Ok(())
        } else {
            Ok(())
        }
    }

    fn check_restriction(&mut self, op: Op<'_>, restriction: Restriction) -> Verdict {
        let is_ossa = self.function.is_ossa;
        match restriction {
            Restriction::Ossa => ensure!(op, is_ossa, "can stand only in a function with ownership"),
            Restriction::OssaAndNontrivial => {
                ensure!(op, is_ossa, "can stand only in a function with ownership");
                // `move_value [var_decl]` marks a variable, whose type may be trivial.
                if !op.cast().is_some_and(MoveValue::var_decl) {
                    self.reject_operand(op, Triviality::Trivial, "")?;
                }
            }
            Restriction::NotOssa => ensure!(op, !is_ossa, "cannot stand in a function with ownership"),
            Restriction::RawStage => ensure!(op, self.is_raw, "can stand only in raw SIL"),
            Restriction::OncePerFunction => {
                let is_first = self.function.has_early_rules || self.seen_exits.insert(op.name());
                ensure!(op, is_first, "stands twice in its function");
            }
        }
        Ok(())
    }

    /// Fails if the first operand of `op`, or what it points to, has the `forbidden` triviality. The message starts
    /// with `prefix`.
    fn reject_operand(&self, op: Op<'_>, forbidden: Triviality, prefix: &str) -> Verdict {
        let ty = types::object(op.operand(0).ty());
        let wanted = if forbidden == Triviality::Trivial { "that is not trivial" } else { "that is trivial" };
        ensure!(op, self.function.triviality(ty) != forbidden, "{prefix}needs a type {wanted}, not '{ty}'");
        Ok(())
    }

    /// Checks that a `load` or `store` has a qualifier such as `[copy]` if and only if its function has ownership.
    fn check_qualifier_presence(&self, op: Op<'_>, has_qualifier: bool) -> Verdict {
        if self.function.is_ossa {
            ensure!(op, has_qualifier, "needs a qualifier in a function with ownership");
        } else {
            ensure!(op, !has_qualifier, "can have a qualifier only in a function with ownership");
        }
        Ok(())
    }

    /// Checks the edges out of a terminator with several successors. Swift wants a place on each edge where a lifetime
    /// can end, and a critical edge has none.
    fn check_edges(&self, op: Op<'_>) -> Verdict {
        if op.successors().len() < 2 {
            return Ok(());
        }
        for (position, successor) in op.successors().enumerate() {
            let has_other_predecessor = successor.incoming().nth(1).is_some();
            if has_other_predecessor {
                bail!(op, "has a critical edge to successor #{position}, which a function with ownership cannot have");
            }
        }
        if op.is::<CondBr>() {
            let may_be_trivial = |ty| self.function.triviality(ty) != Triviality::Nontrivial;
            let all_trivial = op.operand_types().all(may_be_trivial);
            ensure!(op, all_trivial, "can pass only trivial values in a function with ownership");
        }
        Ok(())
    }

    /// Checks that the mark on an argument of the function agrees with the `convention` that passes it.
    fn check_parameter_mark(&self, mark: Argument<'_>, convention: Convention) -> Verdict {
        let marked = from_attribute(mark.ownership());
        let if_nontrivial = from_convention(convention);
        let expected = self.function.ownership_for_type(mark.value().ty(), if_nontrivial);
        let agrees = match expected {
            // The type may be trivial or not, so the mark may be that of either.
            Ownership::Unknown => marked == if_nontrivial || marked == Ownership::None,
            _ => marked == expected,
        };
        if agrees {
            Ok(())
        } else if expected == Ownership::None {
            bail!(mark, "says `{}` of an argument that has no ownership", mark.ownership())
        } else {
            bail!(mark, "says `{}` of an argument that is passed as `{convention}`", mark.ownership())
        }
    }
}
