//! Collecting the errors of many tasks, and putting them in order.

use isogloss_ir::__private::BodyCheck;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Diagnostic, Diagnostics, Op, OpId, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

/// The errors that have been found, and the checks that have been put off.
#[derive(Default)]
pub(crate) struct Findings {
    errors: Vec<Finding>,
    /// The ops that failed a check, but perhaps only because of a syntax error.
    excused: Vec<OpId>,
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

    /// [`record`](Self::record), but without the errors that are `excused`. The check has failed all the same.
    #[inline]
    pub(crate) fn record_unless(
        &mut self,
        op: Op<'_>,
        verdict: Verdict,
        excused: impl Fn(&Diagnostic) -> bool,
    ) -> bool {
        let Err(diagnostics) = verdict else { return true };
        self.add_unless(op, diagnostics, &excused);
        false
    }

    #[cold]
    fn add_unless(&mut self, op: Op<'_>, diagnostics: Diagnostics, excused: &dyn Fn(&Diagnostic) -> bool) {
        for diagnostic in diagnostics {
            if excused(&diagnostic) {
                self.excused.push(op.id());
            } else {
                self.add(op, diagnostic);
            }
        }
    }

    pub(crate) fn defer(&mut self, op: Op<'_>, check: BodyCheck) {
        self.deferred.push(DeferredCheck { op: op.id(), check });
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.errors.extend(other.errors);
        self.excused.extend(other.excused);
        self.deferred.extend(other.deferred);
    }

    /// Runs the deferred checks of those bodies that hold no error at any depth, and nothing that is unread.
    pub(crate) fn run_deferred_checks<'a>(&mut self, root: Op<'a>, tables: &SymbolTables<'a>) {
        let ir = root.ir();
        let mut holds_error = FxHashSet::default();
        if ir.is_partial() && !self.deferred.is_empty() {
            self.excused.extend(root.walk().filter(|&op| crate::partial::touches_unread(op)).map(Op::id));
        }
        for &op in self.errors.iter().map(|finding| &finding.op).chain(&self.excused) {
            let op = ir.op(op);
            for ancestor in std::iter::once(op).chain(op.ancestors()) {
                // If this op is marked already, so are all that enclose it.
                if !holds_error.insert(ancestor.id()) {
                    break;
                }
            }
        }

        let mut checks = std::mem::take(&mut self.deferred);
        checks.retain(|deferred| !holds_error.contains(&deferred.op));
        if ir.is_partial() {
            // A check of a whole function also reads the signatures of those that it calls.
            let refers_to_unread = |op| crate::partial::refers_to_unread(op, tables);
            checks.retain(|deferred| !ir.op(deferred.op).walk().any(refers_to_unread));
        }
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
