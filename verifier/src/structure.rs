//! Phase one: links, terminators, successors, isolation, symbols, and each op's and dialect's own checks.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::{IsolatedFromAbove, NoTerminator, SymbolTable, Terminator};
use isogloss_ir::{Block, Definition, Diagnostic, Op, Region, ShortList, Value, Verdict, ensure};

use crate::{Findings, LargeRegion, Unit};

/// Checks `op` without looking into its regions, and returns whether its hooks and accessors can be trusted.
#[inline]
pub(crate) fn check_alone<'a>(op: Op<'a>, tables: &SymbolTables<'a>, findings: &mut Findings) -> bool {
    if !findings.record(op, op.check_links()) {
        return false;
    }
    for (position, value) in op.operands().enumerate() {
        if value.defining_op().is_none() && value.definition() == Definition::Outside && op != op.ir().root() {
            findings.add(op, breach_of_isolation(op, position, value));
        }
    }
    let is_valid = findings.record(op, check_successors(op).and_then(|()| op.check()));
    for (name, value) in op.discardable_attributes().iter() {
        if let Some(dialect) = name.namespace().and_then(|namespace| op.context().dialect(namespace)) {
            findings.record(op, dialect.check_attribute(op, name, value));
        }
    }
    if is_valid {
        findings.record(op, op.check_symbols(tables));
    }
    is_valid
}

#[cold]
fn breach_of_isolation(op: Op<'_>, position: usize, value: Value<'_>) -> Diagnostic {
    let mut error = op.error(format_args!("uses operand #{position} across the boundary of an isolated op"));
    if !value.location().is_unknown() {
        error = error.with_note(value.location().clone(), "the value is defined here");
    }
    match op.ancestors().find(|outer| outer.has_trait::<IsolatedFromAbove>()) {
        Some(outer) => {
            error.with_note(outer.location().clone(), format_args!("this '{}' is isolated from above", outer.name()))
        }
        None => error,
    }
}

#[inline]
fn check_successors(op: Op<'_>) -> Verdict {
    let Some(block) = op.block().filter(|_| op.successors().len() > 0) else { return Ok(()) };
    ensure!(op, op.next().is_none(), "has successors, so it must be the last op of its block");
    for (position, target) in op.successors().enumerate() {
        ensure!(op, target.is_beside(block), "has a successor, #{position}, that is not a block of its own region");
    }
    Ok(())
}

/// The first phase for one [`Unit`].
pub(crate) struct Structure<'a, 't> {
    tables: &'t SymbolTables<'a>,
    pub(crate) nested: Vec<Unit<'a>>,
    /// The ops of this unit whose regions are yet to be checked.
    pending: Vec<Unit<'a>>,
    pub(crate) findings: Findings,
    /// Those of its registered ops, in the order of meeting.
    pub(crate) dialects: ShortList<&'static str>,
}

impl<'a, 't> Structure<'a, 't> {
    pub(crate) fn check(unit: Unit<'a>, tables: &'t SymbolTables<'a>) -> Self {
        let mut phase = Self::new(tables);
        phase.meet(unit.op);
        phase.check_regions(unit, LargeRegion::new);
        phase.check_pending();
        phase
    }

    fn new(tables: &'t SymbolTables<'a>) -> Self {
        let (nested, pending, findings, dialects) = Default::default();
        Self { tables, nested, pending, findings, dialects }
    }

    #[inline]
    fn meet(&mut self, op: Op<'_>) {
        if op.name().is_registered() {
            self.meet_dialect(op.name().dialect());
        }
    }

    #[inline]
    fn meet_dialect(&mut self, dialect: &'static str) {
        if !self.dialects.iter().any(|&met| std::ptr::eq(met, dialect) || met == dialect) {
            self.dialects.push(dialect);
        }
    }

    fn check_pending(&mut self) {
        while let Some(holder) = self.pending.pop() {
            // Tasks in tasks would take stack for each level.
            self.check_regions(holder, |_| None);
        }
    }

    /// Checks the ops directly in `block`, and returns whether they are sound.
    #[inline]
    fn check_block(&mut self, block: Block<'a>, holder: Unit<'a>) -> bool {
        let mut is_sound = true;
        for op in block.ops() {
            let is_valid = check_alone(op, self.tables, &mut self.findings);
            is_sound &= is_valid;
            if op.has_regions() {
                let list = if op.has_trait::<IsolatedFromAbove>() { &mut self.nested } else { &mut self.pending };
                list.push(Unit { op, is_valid });
            }
            self.meet(op);
        }
        is_sound & self.findings.record(block.last_op().unwrap_or(holder.op), check_end(block, holder))
    }

    /// Checks all in `region` on several threads, and returns whether the ops directly in it are sound.
    fn check_in_runs(&mut self, region: &LargeRegion<'a>, holder: Unit<'a>) -> bool {
        let check_run = |run: &[Block<'a>]| {
            let (mut part, mut is_sound) = (Self::new(self.tables), true);
            for &block in run {
                is_sound &= part.check_block(block, holder);
                part.check_pending();
            }
            (part, is_sound)
        };
        let mut is_sound = true;
        for (mut part, run_is_sound) in holder.op.context().map(region.runs(), check_run) {
            is_sound &= run_is_sound;
            self.nested.append(&mut part.nested);
            self.findings.absorb(part.findings);
            part.dialects.iter().for_each(|dialect| self.meet_dialect(dialect));
        }
        is_sound
    }

    /// Checks the ops directly in `holder`. A region that `as_large` takes is spread over threads.
    fn check_regions(&mut self, holder: Unit<'a>, as_large: fn(Region<'a>) -> Option<LargeRegion<'a>>) {
        let mut is_sound = holder.is_valid;
        for region in holder.op.regions() {
            is_sound &= self.findings.record(holder.op, check_entry(region));
            match as_large(region) {
                Some(large) => is_sound &= self.check_in_runs(&large, holder),
                None => region.blocks().for_each(|block| is_sound &= self.check_block(block, holder)),
            }
        }
        if holder.op.has_trait::<SymbolTable>() {
            self.tables.redefinitions(holder.op).for_each(|(op, error)| self.findings.add(op, error));
        }
        if is_sound {
            self.findings.record(holder.op, holder.op.check_regions());
        }
    }
}

fn check_entry(region: Region<'_>) -> Verdict {
    let Some(branch) = region.entry().and_then(|entry| entry.incoming().last()) else { return Ok(()) };
    let error =
        region.parent().error(format_args!("has an edge into the entry block of region #{}", region.position()));
    Err(error.with_note(branch.op().location().clone(), "this op branches there").into())
}

#[inline]
fn check_end(block: Block<'_>, holder: Unit<'_>) -> Verdict {
    let may_do_without = holder.op.might_have_trait::<NoTerminator>();
    // An op that allows one block and has several has been reported for that.
    if may_do_without && ((block.is_entry() && block.next().is_none()) || !holder.is_valid) {
        return Ok(());
    }
    let Some(last) = block.last_op() else {
        isogloss_ir::bail!(holder.op, "has an empty block, which needs a terminator")
    };
    // A terminator further up has been reported for that.
    let has_one = last.might_have_trait::<Terminator>() || block.ops().any(|op| op.has_trait::<Terminator>());
    ensure!(last, has_one, "ends its block, but is not a terminator");
    Ok(())
}
