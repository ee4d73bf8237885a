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

#![forbid(unsafe_code)]

mod dominance;
mod structure;

pub use dominance::describe_path;
use isogloss_ir::__private::BodyCheck;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Block, Diagnostic, Diagnostics, Op, OpId, Region, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};
use structure::Structure;

/// Checks `op`, attached or not, and all that is nested in it. A value from outside it is taken to dominate.
///
/// Isolated bodies are checked in parallel where the context allows. Each independent error is reported, in the order
/// of the ops whatever the number of threads.
pub fn verify(op: Op<'_>) -> Verdict {
    let tables = SymbolTables::new();
    let mut findings = Findings::default();
    let mut units = vec![Unit { op, is_valid: structure::check_alone(op, &tables, &mut findings) }];
    while !units.is_empty() {
        for (nested, found) in op.context().map(std::mem::take(&mut units), |unit| unit.verify_with_few(&tables)) {
            units.extend(nested);
            findings.absorb(found);
        }
    }
    findings.run_waiting(op, &tables);
    findings.in_order(op).into_verdict()
}

/// The blocks of a region that is large enough to be checked by several tasks.
struct LargeRegion<'a>(Vec<Block<'a>>);

impl<'a> LargeRegion<'a> {
    const BLOCKS_PER_TASK: usize = 256;

    fn new(region: Region<'a>) -> Option<Self> {
        region.blocks().nth(4 * Self::BLOCKS_PER_TASK).map(|_| Self(region.blocks().collect()))
    }

    /// The blocks of each task.
    fn runs(&self) -> Vec<&[Block<'a>]> {
        self.0.chunks(Self::BLOCKS_PER_TASK).collect()
    }
}

/// An op whose regions are checked as one task, down to the isolated ops in them.
#[derive(Clone, Copy)]
struct Unit<'a> {
    op: Op<'a>,
    /// Whether the op itself passed its checks, which belong to the unit around it.
    is_valid: bool,
}

impl<'a> Unit<'a> {
    /// Verifies this unit, and also those nested in it while they are few, since they lie beside it in memory. Returns
    /// the others.
    fn verify_with_few(self, tables: &SymbolTables<'a>) -> (Vec<Unit<'a>>, Findings) {
        const FEW: usize = 16;
        let (mut nested, mut findings) = self.verify(tables);
        // The root is alone in its round, so what it holds is better spread over the threads.
        while nested.len() <= FEW && self.op.block().is_some() {
            let Some((deeper, found)) = nested.pop().map(|unit| unit.verify(tables)) else { break };
            nested.extend(deeper);
            findings.absorb(found);
        }
        (nested, findings)
    }

    /// Runs both phases, and returns the units nested in this one.
    fn verify(self, tables: &SymbolTables<'a>) -> (Vec<Unit<'a>>, Findings) {
        let Structure { nested, mut findings, dialects, .. } = Structure::check(self, tables);
        if findings.diagnostics.is_empty() {
            dominance::check(self.op, &mut findings);
        }
        if findings.diagnostics.is_empty() && self.is_valid && self.op.has_trait::<IsolatedFromAbove>() {
            for check in dialects.iter().filter_map(|dialect| self.op.context().body_check(dialect)) {
                if nested.is_empty() {
                    findings.record(self.op, check(self.op, tables));
                } else {
                    findings.waiting.push((self.op.id(), check));
                }
            }
        }
        (nested, findings)
    }
}

#[derive(Default)]
struct Findings {
    /// Each with the op by which it is ordered.
    diagnostics: Vec<(OpId, Diagnostic)>,
    /// The checks of bodies that hold other isolated ops. A check may walk into those, so it waits for them.
    waiting: Vec<(OpId, BodyCheck)>,
}

impl Findings {
    fn absorb(&mut self, other: Self) {
        self.diagnostics.extend(other.diagnostics);
        self.waiting.extend(other.waiting);
    }

    /// Runs the waiting checks of the bodies in which nothing was found.
    fn run_waiting<'a>(&mut self, root: Op<'a>, tables: &SymbolTables<'a>) {
        let (ir, mut waiting, mut unsound) = (root.ir(), std::mem::take(&mut self.waiting), FxHashSet::default());
        for op in self.diagnostics.iter().map(|&(op, _)| ir.op(op)) {
            for outer in std::iter::once(op).chain(op.ancestors()) {
                if !unsound.insert(outer.id()) {
                    break;
                }
            }
        }
        waiting.retain(|(op, _)| !unsound.contains(op));
        for (op, verdict) in root.context().map(waiting, |(op, check)| (op, check(ir.op(op), tables))) {
            self.record(ir.op(op), verdict);
        }
    }

    fn add(&mut self, op: Op<'_>, diagnostic: Diagnostic) {
        self.diagnostics.push((op.id(), diagnostic));
    }

    /// Keeps what a check of `op` found, and returns whether it passed.
    #[inline]
    fn record(&mut self, op: Op<'_>, verdict: Verdict) -> bool {
        let Err(found) = verdict else { return true };
        found.into_iter().for_each(|diagnostic| self.add(op, diagnostic));
        false
    }

    fn in_order(self, root: Op<'_>) -> Diagnostics {
        let mut by_op: FxHashMap<OpId, Vec<Diagnostic>> = FxHashMap::default();
        self.diagnostics.into_iter().for_each(|(op, diagnostic)| by_op.entry(op).or_default().push(diagnostic));
        let affected = by_op.len();
        root.walk().filter_map(|op| by_op.remove(&op.id())).take(affected).flatten().collect()
    }
}
