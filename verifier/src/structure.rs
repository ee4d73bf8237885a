//! Phase one: links, terminators, successors, isolation, symbols, and the checks that ops and dialects bring.
//!
//! The ops of a unit are checked from the outside in, with a worklist in place of recursion. Each op is first checked
//! alone. The op's hook for its regions runs later, once all ops directly in those regions have been checked.
//!
//! The invariant is that a hook sees only what has passed the checks before it. So a hook can use its op's accessors
//! without fear of a panic, and one mistake gives one error and not a cascade. Errors in other ops stop nothing.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{IsolatedFromAbove, NoTerminator, SymbolTable, Terminator};
use isogloss_ir::{Block, Definition, Diagnostic, Op, Region, ShortList, Value, Verdict, bail, ensure};

use crate::Parent;
use crate::findings::Findings;
use crate::large_region::LargeRegion;
use crate::partial;

/// Checks `op` without looking into its regions, and returns whether its hooks and accessors can be trusted.
#[inline]
pub(crate) fn check_op<'a>(op: Op<'a>, tables: &SymbolTables<'a>, findings: &mut Findings) -> bool {
    // Every other check follows the op's links to its operands and successors.
    if !findings.record(op, op.check_links()) {
        return false;
    }
    for (position, value) in op.operands().enumerate() {
        if value.defining_op().is_none() && value.definition() == Definition::Outside && op != op.ir().root() {
            findings.add(op, isolation_error(op, position, value));
        }
    }
    let is_valid =
        findings.record_unless(op, check_successors(op).and_then(|()| op.check()), |_| partial::excuses_op(op));

    // An attribute such as `llvm.noalias` is checked by the dialect that its name starts with.
    for (name, value) in op.discardable_attributes().iter() {
        if let Some(dialect) = name.namespace().and_then(|namespace| op.context().dialect(namespace)) {
            findings.record(op, dialect.check_attribute(op, name, value));
        }
    }
    if is_valid {
        findings.record_unless(op, op.check_symbols(tables), |_| partial::refers_to_unread(op, tables));
    }
    is_valid
}

/// The error for an operand whose value is defined outside the isolated op that encloses `op`.
#[cold]
fn isolation_error(op: Op<'_>, position: usize, value: Value<'_>) -> Diagnostic {
    let mut error = op.error(format_args!("uses operand #{position} across the boundary of an isolated op"));
    if !value.location().is_unknown() {
        error = error.with_note(value.location().clone(), "the value is defined here");
    }
    if let Some(isolated) = op.ancestors().find(|ancestor| ancestor.has_trait::<IsolatedFromAbove>()) {
        let name = isolated.name();
        error = error.with_note(isolated.location().clone(), format_args!("this '{name}' is isolated from above"));
    }
    error
}

#[inline]
fn check_successors(op: Op<'_>) -> Verdict {
    if op.successors().len() == 0 {
        return Ok(());
    }
    let Some(block) = op.block() else { return Ok(()) };
    ensure!(op, op.next().is_none(), "has successors, so it must be the last op of its block");
    for (position, target) in op.successors().enumerate() {
        ensure!(op, target.is_beside(block), "has a successor, #{position}, that is not a block of its own region");
    }
    Ok(())
}

/// Whether a large region may be split among threads.
#[derive(Clone, Copy)]
enum Parallelism {
    Allowed,
    Forbidden,
}

/// The state of phase one for one unit, or for one chunk of a large region.
pub(crate) struct Checker<'a, 't> {
    tables: &'t SymbolTables<'a>,
    /// The ops of this unit whose regions are still to be checked.
    worklist: Vec<Parent<'a>>,
    /// The isolated ops that were met. Their regions are left to other units.
    pub(crate) nested_units: Vec<Parent<'a>>,
    pub(crate) findings: Findings,
    /// The dialects of the registered ops that were met, in that order. Their body checks apply to this unit.
    pub(crate) dialects: ShortList<&'static str>,
}

impl<'a, 't> Checker<'a, 't> {
    /// Checks the regions of `unit`, down to the isolated ops in them.
    pub(crate) fn run(unit: Parent<'a>, tables: &'t SymbolTables<'a>) -> Self {
        let mut checker = Self::new(tables);
        checker.note_dialect_of(unit.op);
        checker.check_regions(unit, Parallelism::Allowed);
        checker.drain_worklist();
        checker
    }

    fn new(tables: &'t SymbolTables<'a>) -> Self {
        Self {
            tables,
            worklist: Vec::new(),
            nested_units: Vec::new(),
            findings: Findings::default(),
            dialects: ShortList::default(),
        }
    }

    fn drain_worklist(&mut self) {
        while let Some(parent) = self.worklist.pop() {
            // Tasks within tasks would use stack for each level of nesting.
            self.check_regions(parent, Parallelism::Forbidden);
        }
    }

    /// Checks the ops directly in the regions of `parent`. If it and they are all valid, runs its hook for regions.
    fn check_regions(&mut self, parent: Parent<'a>, parallelism: Parallelism) {
        let mut all_valid = parent.is_valid;
        for region in parent.op.regions() {
            all_valid &= self
                .findings
                .record_unless(parent.op, check_entry_has_no_predecessors(region), |_| parent.op.name().is_unread());
            if let Parallelism::Allowed = parallelism
                && let Some(large) = LargeRegion::new(region)
            {
                all_valid &= self.check_in_parallel(&large, parent);
            } else {
                for block in region.blocks() {
                    all_valid &= self.check_block(block, parent);
                }
            }
        }
        if parent.op.has_trait::<SymbolTable>() {
            for (op, error) in self.tables.redefinitions(parent.op) {
                self.findings.add(op, error);
            }
        }
        if all_valid {
            self.findings.record_unless(parent.op, parent.op.check_regions(), |error| {
                partial::excuses_regions(parent.op, error)
            });
        }
    }

    /// Checks the ops directly in `block`, and returns whether they are valid and the block ends properly.
    #[inline]
    fn check_block(&mut self, block: Block<'a>, parent: Parent<'a>) -> bool {
        let mut all_valid = true;
        let mut last_dialect = "";
        for op in block.ops() {
            let is_valid = check_op(op, self.tables, &mut self.findings);
            all_valid &= is_valid;
            if op.has_regions() {
                if op.has_trait::<IsolatedFromAbove>() {
                    self.nested_units.push(Parent { op, is_valid });
                } else {
                    self.worklist.push(Parent { op, is_valid });
                }
            }
            // Ops in a row are mostly of one dialect, whose name is then the same pointer.
            if !std::ptr::eq(op.name().dialect(), last_dialect) && op.name().is_registered() {
                last_dialect = op.name().dialect();
                self.note_dialect(last_dialect);
            }
        }
        let last = block.last_op().unwrap_or(parent.op);
        let ends_properly =
            self.findings.record_unless(last, check_terminator(block, parent), |_| parent.op.name().is_unread());
        all_valid && ends_properly
    }

    /// Checks everything in `region` on several threads, and returns whether the ops directly in it are valid.
    fn check_in_parallel(&mut self, region: &LargeRegion<'a>, parent: Parent<'a>) -> bool {
        let check_chunk = |chunk: &[Block<'a>]| {
            let mut checker = Self::new(self.tables);
            let mut is_valid = true;
            for &block in chunk {
                is_valid &= checker.check_block(block, parent);
                checker.drain_worklist();
            }
            (checker, is_valid)
        };
        let mut all_valid = true;
        for (checker, is_valid) in parent.op.context().map(region.chunks(), check_chunk) {
            all_valid &= is_valid;
            self.nested_units.extend(checker.nested_units);
            self.findings.merge(checker.findings);
            for &dialect in checker.dialects.iter() {
                self.note_dialect(dialect);
            }
        }
        all_valid
    }

    #[inline]
    fn note_dialect_of(&mut self, op: Op<'_>) {
        if op.name().is_registered() {
            self.note_dialect(op.name().dialect());
        }
    }

    #[inline]
    fn note_dialect(&mut self, dialect: &'static str) {
        if !self.dialects.contains(&dialect) {
            self.dialects.push(dialect);
        }
    }
}

fn check_entry_has_no_predecessors(region: Region<'_>) -> Verdict {
    let Some(branch) = region.entry().and_then(|entry| entry.incoming().last()) else { return Ok(()) };
    let error =
        region.parent().error(format_args!("has an edge into the entry block of region #{}", region.position()));
    Err(error.with_note(branch.op().location().clone(), "this op branches there").into())
}

/// Checks that `block` ends with a terminator, if it needs one.
#[inline]
fn check_terminator(block: Block<'_>, parent: Parent<'_>) -> Verdict {
    // `NoTerminator` excuses only a region of one block. But an invalid parent has an error already, which may well be
    // that it has several blocks.
    if parent.op.might_have_trait::<NoTerminator>() {
        let is_only_block = block.is_entry() && block.next().is_none();
        if is_only_block || !parent.is_valid {
            return Ok(());
        }
    }
    let Some(last) = block.last_op() else { bail!(parent.op, "has an empty block, which needs a terminator") };
    // A terminator in the middle of the block has an error of its own, so a second one would be noise.
    let has_terminator = last.might_have_trait::<Terminator>() || block.ops().any(|op| op.has_trait::<Terminator>());
    ensure!(last, has_terminator, "ends its block, but is not a terminator");
    Ok(())
}
