//! The greedy worklist driver, which applies folds and patterns until none matches.
//!
//! A round puts all ops on a worklist, and takes them off one by one. The IR records each edit, and the ops that an
//! edit may have given a match go back on the list. So a chain of rewrites usually ends within one round, at a cost in
//! proportion to the edits. Nothing says how far a pattern looks, though, so rounds repeat until one changes nothing.
//!
//! To visit an op with many operands after each change of one would take quadratic time. Such *wide* ops wait until
//! nothing else is left to do. Until then only the patterns for their changed operands are tried.

use isogloss_ir::__private::OpSet;
use isogloss_ir::traits::{Commutative, ConstantLike, IsolatedFromAbove};
use isogloss_ir::{Block, BlockId, Change, Diagnostic, EditError, Ir, Op, OpId, RegionId, Value, ValueId};

use super::dead::{erase_dead_code, erase_unreachable_blocks};
use super::edit::ValueIds;
use super::hoist::Constants;
use super::merge::merge_like_blocks;
use super::{FoldResult, Known, Patterns, RegionSimplification, RewriteCounts, RewriteError, Rewriter, fold, is_dead};

/// By default a round may make this many rewrites for each op that the first round starts with, and for each operand of
/// a wide one.
const REWRITES_PER_OP: usize = 100;

/// Rewrites all that is nested in `scope`.
pub(super) fn run(settings: Rewriter<'_>, ir: &mut Ir, scope: OpId) -> Result<RewriteCounts, RewriteError> {
    let was_recording = ir.record_changes(true);
    let context = ir.context().clone();
    let provided = || context.dialects().filter_map(|dialect| dialect.service()).collect();
    let mut driver = Driver {
        settings,
        patterns: settings.patterns.map_or_else(provided, |patterns| vec![patterns]),
        is_closed: ir.op(scope).parent().is_none() || ir.op(scope).has_trait::<IsolatedFromAbove>(),
        ir,
        scope,
        pending: Vec::new(),
        operands: Vec::new(),
        deferred: Vec::new(),
        queued: OpSet::default(),
        changes: Vec::new(),
        constants: Constants::new(scope),
        counts: RewriteCounts::default(),
        last_pattern: None,
    };
    let outcome = driver.converge().map(|()| driver.counts);
    ir.record_changes(was_recording);
    outcome
}

struct Driver<'a> {
    settings: Rewriter<'a>,
    patterns: Vec<&'a Patterns>,
    ir: &'a mut Ir,
    scope: OpId,
    /// Whether no edit inside the scope can touch an op outside it.
    is_closed: bool,
    /// The ops to visit, the next one last.
    pending: Vec<OpId>,
    /// The changed operands of wide ops. They are visited once `pending` is empty.
    operands: Vec<Visit>,
    /// The wide ops that changed, and the ops that hold or lead to a block that did. They wait for all else, so that
    /// many edits cost one visit.
    deferred: Vec<OpId>,
    /// The ops that are in `pending` or `deferred`.
    queued: OpSet,
    changes: Vec<Change>,
    constants: Constants,
    counts: RewriteCounts,
    /// The name of the pattern that was applied last, for the error if rewriting does not converge.
    last_pattern: Option<&'static str>,
}

/// An op to look at, or only one of its operands.
struct Visit {
    op: OpId,
    operand: Option<usize>,
}

/// What is in the scope at the start of a round.
#[derive(Default)]
struct Contents {
    constants: Vec<OpId>,
    /// How many operands the wide ops have in all.
    wide_operands: usize,
    /// The regions of several blocks, outer ones first.
    branching: Vec<RegionId>,
    /// Whether dead ops may use each other in a cycle.
    may_have_cycles: bool,
}

impl Driver<'_> {
    fn converge(&mut self) -> Result<(), RewriteError> {
        let mut budget = self.settings.max_rewrites;
        // One more round is needed to see that nothing changes.
        for round in 0..=self.settings.max_rounds {
            let contents = self.list_ops();
            let budget = *budget.get_or_insert(REWRITES_PER_OP * (self.pending.len() + contents.wide_operands + 10));
            let erased = self.counts.erased;
            self.prepare(&contents).map_err(|why| self.refused(why))?;
            if round > 0 && self.settings.is_single_round {
                // The constants that the round made have now been hoisted too.
                return Ok(());
            }
            let is_pruned = self.counts.erased > erased;
            // Hoisting constants does not count as a change, since each round does it.
            let revision = self.ir.revision();
            self.drain_worklist(budget)?;
            // Unreachable blocks alone can wait for the start of the next round.
            let may_merge = self.settings.regions == RegionSimplification::Aggressive;
            let may_have_dead_code =
                contents.may_have_cycles && (round == 0 || is_pruned || self.ir.revision() != revision);
            if self.settings.regions != RegionSimplification::Disabled && (may_have_dead_code || may_merge) {
                self.simplify_regions(may_merge).map_err(|why| self.refused(why))?;
            }
            if self.ir.revision() == revision {
                return Ok(());
            }
        }
        let limit = isogloss_ir::counted(self.settings.max_rounds, "round");
        Err(self.not_converged(self.scope, format_args!("still changes at the limit of {limit} of rewriting")))
    }

    /// Lists the ops in the scope as pending.
    fn list_ops(&mut self) -> Contents {
        let mut contents = Contents::default();
        self.pending.clear();
        let mut walk = self.ir.op(self.scope).walk();
        while let Some(op) = walk.next() {
            if op.id() != self.scope {
                self.pending.push(op.id());
                if op.is_wide() {
                    contents.wide_operands += op.operands().len();
                }
                if op.has_trait::<ConstantLike>() {
                    contents.constants.push(op.id());
                }
                if !op.has_regions() || !self.settings.enters(op) {
                    walk.skip_regions();
                    continue;
                }
            }
            for region in op.regions() {
                if region.blocks().nth(1).is_some() {
                    contents.branching.push(region.id());
                }
                contents.may_have_cycles |=
                    region.is_graph() || region.blocks().skip(1).any(|b| !b.arguments().is_empty());
            }
        }
        if self.settings.is_top_down {
            self.pending.reverse();
        }
        contents
    }

    /// Erases unreachable blocks, in which an op may use its own result, and hoists constants.
    fn prepare(&mut self, contents: &Contents) -> Result<(), EditError> {
        self.ir.record_changes(false);
        if self.settings.regions != RegionSimplification::Disabled {
            self.erase_unreachable(&contents.branching)?;
        }
        self.constants.clear();
        if self.settings.folds {
            for &constant in &contents.constants {
                // It may have gone with an unreachable block.
                if self.ir.try_op(constant).is_some() && !self.constants.hoist(self.ir, constant)? {
                    self.counts.erased += 1;
                }
            }
        }
        for &op in &self.pending {
            self.queued.insert(op);
        }
        self.ir.record_changes(true);
        Ok(())
    }

    fn erase_unreachable(&mut self, regions: &[RegionId]) -> Result<(), EditError> {
        for &region in regions {
            self.counts.erased += erase_unreachable_blocks(self.ir, region)?;
        }
        Ok(())
    }

    fn simplify_regions(&mut self, may_merge: bool) -> Result<(), EditError> {
        let contents = self.list_ops();
        self.ir.record_changes(false);
        self.erase_unreachable(&contents.branching)?;
        if contents.may_have_cycles {
            self.counts.erased += erase_dead_code(self.ir, self.scope, |op| self.settings.enters(op))?;
        }
        if may_merge {
            for &region in &contents.branching {
                self.counts.erased += merge_like_blocks(self.ir, region)?;
            }
        }
        Ok(())
    }

    fn drain_worklist(&mut self, budget: usize) -> Result<(), RewriteError> {
        let limit = budget.saturating_add(self.counts.folds + self.counts.rewrites);
        while let Some(Visit { op, operand }) = self.next_visit() {
            let Some(view) = self.ir.try_op(op).filter(|op| op.block().is_some()) else { continue };
            if !self.is_closed && !self.ir.op(self.scope).contains(view) {
                continue;
            }
            if operand.is_none() && is_dead(view) {
                self.ir.erase_op(op).map_err(|why| self.refused(why))?;
                self.counts.erased += 1;
            } else if self.counts.folds + self.counts.rewrites > limit {
                return Err(
                    self.not_converged(op, format_args!("is still rewritten at the limit of {budget} rewrites"))
                );
            } else {
                let is_folded = operand.is_none() && self.settings.folds && self.try_fold(op);
                if !is_folded && !self.try_patterns(op, operand)? {
                    continue;
                }
            }
            self.queue_changed();
        }
        Ok(())
    }

    fn try_fold(&mut self, op: OpId) -> bool {
        let mut view = self.ir.op(op);
        if view.has_trait::<ConstantLike>() {
            return false;
        }
        // Constants go last, so that folds and patterns need look for them only there.
        if view.has_trait::<Commutative>() && !view.operands().is_sorted_by_key(is_constant) {
            let mut operands: Vec<_> = view.operands().collect();
            operands.sort_by_key(|&operand| is_constant(operand));
            let operands: ValueIds = operands.into_iter().map(Value::id).collect();
            self.ir.set_operands(op, &operands);
            view = self.ir.op(op);
        }
        let Some(folded) = fold(view, Known::new()) else { return false };
        let mut values = ValueIds::new();
        for (result, position) in folded.iter().zip(0..view.results().len()) {
            let ty = self.ir.op(op).result(position).ty();
            let value = match result {
                FoldResult::Value(value) => (self.ir.value(*value).ty() == ty).then_some(*value),
                FoldResult::Constant(constant) => self.constants.provide(self.ir, op, constant, ty),
            };
            values.extend(value);
        }
        // This is refused if a value could not be made, or if an op in a graph region folds to its own result.
        let is_folded = self.ir.replace_op(op, &values).is_ok();
        self.counts.folds += usize::from(is_folded);
        is_folded
    }

    fn try_patterns(&mut self, op: OpId, operand: Option<usize>) -> Result<bool, RewriteError> {
        let view = self.ir.op(op);
        let found = self.patterns.iter().find_map(|set| match operand {
            None => set.first_match(view),
            // The op may have lost operands since.
            Some(position) if position < view.operands().len() => set.first_operand_match(view, position),
            Some(_) => None,
        });
        let Some((pattern, rewrite)) = found else { return Ok(false) };
        let (name, location) = (view.name(), view.location().clone());
        self.last_pattern = Some(pattern);
        self.constants.forget_nesting();
        rewrite.apply(self.ir, op).map_err(|why| {
            let message = format_args!("the pattern `{pattern}` cannot rewrite '{name}': {why}");
            RewriteError::Refused(Diagnostic::error(location, message))
        })?;
        self.counts.rewrites += 1;
        Ok(true)
    }

    fn next_visit(&mut self) -> Option<Visit> {
        if self.pending.is_empty() {
            if let Some(visit) = self.operands.pop() {
                return Some(visit);
            }
            self.pending.extend(self.deferred.drain(..).rev());
        }
        let op = self.pending.pop()?;
        self.queued.remove(op);
        Some(Visit { op, operand: None })
    }

    /// Queues the ops that the edits since the last call may have given a match.
    fn queue_changed(&mut self) {
        // The buffer is kept between calls, to save allocating it.
        let mut changes = std::mem::take(&mut self.changes);
        changes.extend(self.ir.drain_changes());
        for change in changes.drain(..) {
            match change {
                Change::Placed(op) => self.queue_op(op),
                Change::Modified(op) => {
                    self.queue_op(op);
                    // A pattern on a branch, or on an op with regions, may look at how the block that it leads to ends.
                    let ended = self.ir.try_op(op).filter(|op| op.next().is_none()).and_then(Op::block);
                    if let Some(block) = ended {
                        self.queue_op_leading_to(block.id());
                    }
                }
                Change::UseDropped(value) => self.queue_definition(value),
                Change::BlockModified(block) => self.queue_op_leading_to(block),
                Change::OperandSet(op, position) => self.operands.push(Visit { op, operand: Some(position) }),
                _ => {}
            }
        }
        self.changes = changes;
    }

    fn queue_op(&mut self, op: OpId) {
        if op == self.scope || !self.queued.insert(op) {
            return;
        }
        if self.ir.try_op(op).is_some_and(Op::is_wide) {
            self.deferred.push(op);
        } else {
            self.pending.push(op);
        }
    }

    /// Queues what defines `value` if that has at most one use left. It may now be dead, or match a pattern for a
    /// single use.
    fn queue_definition(&mut self, value: ValueId) {
        let Some(value) = self.ir.try_value(value).filter(|value| value.uses().nth(1).is_none()) else { return };
        if let Some(op) = value.defining_op() {
            self.queue_op(op.id());
        } else if let Some(block) = value.block() {
            self.queue_op_leading_to(block.id());
        }
    }

    fn queue_op_leading_to(&mut self, block: BlockId) {
        if let Some(op) = self.ir.try_block(block).and_then(op_leading_to).map(Op::id)
            && op != self.scope
            && self.queued.insert(op)
        {
            self.deferred.push(op);
        }
    }

    fn refused(&self, why: EditError) -> RewriteError {
        RewriteError::Refused(self.ir.op(self.scope).error(format_args!("cannot be simplified: {why}")))
    }

    fn not_converged(&self, op: OpId, what: std::fmt::Arguments<'_>) -> RewriteError {
        let culprit = self.last_pattern.map(|name| format!("; the last pattern was `{name}`")).unwrap_or_default();
        RewriteError::NotConverged(self.ir.op(op).error(format_args!("{what}, so rewriting did not converge{culprit}")))
    }
}

/// The op that holds `block` as an entry, or that has the only edge to it.
fn op_leading_to(block: Block<'_>) -> Option<Op<'_>> {
    let mut edges = block.incoming();
    match edges.next() {
        Some(edge) => edges.next().is_none().then(|| edge.op()),
        None => block.parent().filter(|_| block.is_entry()),
    }
}

fn is_constant(value: Value<'_>) -> bool {
    value.defining_op().is_some_and(|op| op.has_trait::<ConstantLike>())
}
