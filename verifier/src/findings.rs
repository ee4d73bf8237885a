//! Collecting the errors of many tasks, and putting them in order.

use isogloss_ir::__private::BodyCheck;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Diagnostic, Diagnostics, Op, OpId, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

/// The errors that have been found, and the checks that have been put off.
#[derive(Default)]
pub(crate) struct Findings {
    errors: Vec<Finding>,
    deferred: Vec<DeferredCheck>,
}

struct Finding {
    /// The op whose check failed. It decides where the diagnostic stands in the report.
    op: OpId,
    diagnostic: Diagnostic,
}

/// A dialect's check of the body of `op`, which must wait until the isolated ops in that body have been verified.
struct DeferredCheck {
    op: OpId,
    check: BodyCheck,
}

impl Findings {
    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(crate) fn error_count(&self) -> usize {
        self.errors.len()
    }

    pub(crate) fn add(&mut self, op: Op<'_>, diagnostic: Diagnostic) {
        self.errors.push(Finding { op: op.id(), diagnostic });
    }

    /// Keeps the errors of a check of `op`, and returns whether the check passed.
    #[inline]
    pub(crate) fn record(&mut self, op: Op<'_>, verdict: Verdict) -> bool {
        let Err(diagnostics) = verdict else { return true };
        for diagnostic in diagnostics {
            self.add(op, diagnostic);
        }
        false
    }

    pub(crate) fn defer(&mut self, op: Op<'_>, check: BodyCheck) {
        self.deferred.push(DeferredCheck { op: op.id(), check });
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.errors.extend(other.errors);
        self.deferred.extend(other.deferred);
    }

    /// Runs the deferred checks of those bodies that hold no error at any depth.
    pub(crate) fn run_deferred_checks<'a>(&mut self, root: Op<'a>, tables: &SymbolTables<'a>) {
        let ir = root.ir();
        let mut holds_error = FxHashSet::default();
        for finding in &self.errors {
            let op = ir.op(finding.op);
            for ancestor in std::iter::once(op).chain(op.ancestors()) {
                // If this op is marked already, so are all that enclose it.
                if !holds_error.insert(ancestor.id()) {
                    break;
                }
            }
        }

        let mut checks = std::mem::take(&mut self.deferred);
        checks.retain(|deferred| !holds_error.contains(&deferred.op));
        let run = |DeferredCheck { op, check }| (op, check(ir.op(op), tables));
        for (op, verdict) in root.context().map(checks, run) {
            self.record(ir.op(op), verdict);
        }
    }

    /// The errors, in the order in which their ops appear under `root`.
    pub(crate) fn into_sorted(self, root: Op<'_>) -> Diagnostics {
        let mut by_op: FxHashMap<OpId, Vec<Diagnostic>> = FxHashMap::default();
        for Finding { op, diagnostic } in self.errors {
            by_op.entry(op).or_default().push(diagnostic);
        }
        // The walk stops at the last op that has an error, so valid IR is not walked at all.
        let mut sorted = Vec::new();
        let mut walk = root.walk();
        while !by_op.is_empty()
            && let Some(op) = walk.next()
        {
            sorted.extend(by_op.remove(&op.id()).unwrap_or_default());
        }
        sorted.into_iter().collect()
    }
}
