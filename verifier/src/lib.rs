//! The two-phase verifier of isogloss: structure, then dominance through nested regions.
//!
//! ```
//! use isogloss_ir::{Context, Ir};
//!
//! let text = r#"
//!     "t.loop"() ({
//!       "t.branch"()[^left, ^join] : () -> ()
//!     ^left:
//!       %x = "t.make"() : () -> i32
//!       "t.branch"()[^join] : () -> ()
//!     ^join:
//!       "t.use"(%x) : (i32) -> ()
//!     }) : () -> ()"#;
//! let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
//! let errors = isogloss_verifier::verify(ir.root()).unwrap_err();
//! assert!(errors.to_string().starts_with("-:8:7: error: 't.use' op uses operand #0"));
//! # Ok::<(), isogloss_ir::Diagnostics>(())
//! ```
//!
//! # How it works
//!
//! No value crosses the boundary of an op that is isolated from above, such as a function. So the IR is cut into
//! *units* at those ops, and each unit is checked on its own, in parallel with the others. A unit goes through these
//! steps, and stops after the first that finds an error, because each relies on the ones before it:
//!
//! 1. **Structure** (`structure.rs`): each op on its own, the terminators of blocks, and the symbols.
//! 2. **Dominance** (`dominance.rs`): each use of a value is dominated by its definition.
//! 3. **Body checks**: the checks of a whole function that the dialects in it have registered, such as that of lifetimes.
//!
//! Checking a unit finds the units nested in it, which make up the next round. So nothing recurses, however deep the IR
//! is. At the end the errors are sorted by their ops, which makes the report independent of the threads. Apart from the
//! dominator trees and the dialects' own checks, valid IR takes time linear in its size.

#![forbid(unsafe_code)]

mod dominance;
mod findings;
mod large_region;
mod partial;
mod path;
mod returns;
mod structure;

use findings::Findings;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Op, Verdict};
pub use path::describe_path;

/// Checks `op` and everything nested in it. The op need not be in a block. A value that is defined outside it is
/// assumed to dominate its uses.
///
/// Isolated bodies are checked in parallel where the context allows. Each independent error is reported, in the order
/// of the ops whatever the number of threads. In [partial](isogloss_ir::Ir::is_partial) IR, a rule that may depend on
/// what could not be read is left out.
pub fn verify(op: Op<'_>) -> Verdict {
    let tables = SymbolTables::new();
    let mut findings = Findings::default();
    let is_valid = structure::check_op(op, &tables, &mut findings);

    let mut units = vec![Parent { op, is_valid }];
    while !units.is_empty() {
        let round = std::mem::take(&mut units);
        for report in op.context().map(round, |unit| verify_task(unit, &tables)) {
            units.extend(report.nested_units);
            findings.merge(report.findings);
        }
    }
    // A name of a type spans all units, so this check has no place in any of them.
    for (user, error) in op.check_named_types() {
        findings.add(op.ir().op(user), error);
    }
    findings.run_deferred_checks(op, &tables);
    findings.into_sorted(op).into_verdict()
}

/// An op that has been checked itself, and whose regions are still to be checked.
#[derive(Clone, Copy)]
struct Parent<'a> {
    op: Op<'a>,
    /// Whether the op passed its own checks. If not, its accessors may panic, so no hook may be given it.
    is_valid: bool,
}

/// The outcome of checking a unit.
struct Report<'a> {
    findings: Findings,
    /// The isolated ops in the unit, whose regions have not been checked.
    nested_units: Vec<Parent<'a>>,
}

/// One task of a round: verifies `unit`, and then the units nested in it for as long as there are only a few.
///
/// Nested units lie next to their parent in memory, so checking them now is cheaper than doing so in a later round.
fn verify_task<'a>(unit: Parent<'a>, tables: &SymbolTables<'a>) -> Report<'a> {
    const FEW_UNITS: usize = 16;

    let mut report = verify_unit(unit, tables);
    // The root is the only task of its round, so the units in it are better spread over the threads.
    if unit.op.block().is_none() {
        return report;
    }
    while report.nested_units.len() <= FEW_UNITS
        && let Some(nested) = report.nested_units.pop()
    {
        let nested = verify_unit(nested, tables);
        report.nested_units.extend(nested.nested_units);
        report.findings.merge(nested.findings);
    }
    report
}

/// Checks the regions of `unit`, down to the isolated ops in them.
fn verify_unit<'a>(unit: Parent<'a>, tables: &SymbolTables<'a>) -> Report<'a> {
    let structure::Checker { nested_units, mut findings, dialects, .. } = structure::Checker::run(unit, tables);
    if !findings.has_errors() {
        dominance::check(unit.op, &mut findings);
    }
    if !findings.has_errors() && unit.is_valid && unit.op.has_trait::<IsolatedFromAbove>() {
        returns::check(unit.op, &mut findings);
        for check in dialects.iter().filter_map(|dialect| unit.op.context().body_check(dialect)) {
            if nested_units.is_empty() && !unit.op.ir().is_partial() {
                findings.record(unit.op, check(unit.op, tables));
            } else {
                // The check may walk into the nested units, which are not yet known to be valid, or meet an unread op.
                findings.defer(unit.op, check);
            }
        }
    }
    Report { findings, nested_units }
}
