//! Carrying out a conversion.
//!
//! Ops are converted one at a time, from the top down, and nothing is ever rolled back. What makes that possible is
//! that each op keeps seeing the types that it expects: casts stand between converted and unconverted ops, as
//! [`editor`](super::editor) says. Once both sides of a cast are converted, it is unused or meets its inverse, and is
//! erased at the end.
//!
//! The ops that a pattern makes are read from the IR's record of changes, and are converted next. The cost is linear in
//! the number of ops and rewrites.
//!
//! A parallel conversion has one driver for the module, which converts the function ops themselves, and then one for the
//! body of each function. What those report is gathered in the order of the functions.

use isogloss_ir::builtin::UnrealizedConversionCast as Cast;
use isogloss_ir::traits::{IsolatedFromAbove, SymbolTable};
use isogloss_ir::{Block, BlockId, Change, Diagnostic, Diagnostics, Ir, Op, OpId, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::casts::{cast_part_by_part, reconcile};
use super::declare::Declarations;
use super::editor::Editor;
use super::retype::{TypeChange, blocks_of, is_retyped, is_retyped_outside};
use super::target::{Legality, OpRules};
use super::types::{Parts, TypeCache, not_one};
use super::{Conversion, Converted, Refusal};
use crate::rewrite::{Outcome, Rewrite};

/// How often the outcome of a pattern may itself be converted.
const DEPTH_LIMIT: usize = 64;

impl Conversion<'_> {
    /// Converts the ops nested in `scope`, from the top down, and `scope` itself if it is to be retyped.
    ///
    /// There is an error for each op that must go and could not be converted. The IR is then partly converted.
    pub fn apply(&self, ir: &mut Ir, scope: OpId) -> Verdict {
        let was_recording = ir.record_changes(false);
        let types = TypeCache::new(self.type_converter());
        let mut driver = Driver::new(self, &types, ir, scope, self.is_parallel);
        let errors = driver.convert_scope().unwrap_or_else(Diagnostics::from);
        ir.record_changes(was_recording);
        errors.into_verdict()
    }
}

struct Pending {
    op: OpId,
    /// How many patterns in a row led to it.
    depth: usize,
}

/// What the driver of one body leaves for that of the module.
struct BodyReport {
    errors: Diagnostics,
    declarations: Declarations,
}

struct Driver<'a> {
    conversion: &'a Conversion<'a>,
    editor: Editor<'a>,
    scope: OpId,
    /// Whether the bodies of functions are left to drivers of their own.
    defers_bodies: bool,
    /// The blocks in such bodies whose arguments are to be converted, because their function was.
    deferred_blocks: FxHashSet<BlockId>,
    /// The ops to look at, the next one last.
    pending: Vec<Pending>,
    /// The ops that have been pending, so that one which is only moved does not count as new. Most patterns make only
    /// legal ops, so it is not filled until one does otherwise.
    known: Option<FxHashSet<OpId>>,
    /// Why ops were not converted.
    reasons: FxHashMap<OpId, Refusal>,
    declarations: Declarations,
}

/// Whether a parallel conversion gives the body of `op` a driver of its own.
fn has_own_body(op: Op<'_>) -> bool {
    op.has_trait::<IsolatedFromAbove>() && !op.has_trait::<SymbolTable>() && blocks_of(op).next().is_some()
}

impl<'a> Driver<'a> {
    fn new(
        conversion: &'a Conversion<'a>,
        types: &'a TypeCache<'a>,
        ir: &'a mut Ir,
        scope: OpId,
        defers_bodies: bool,
    ) -> Self {
        Self {
            conversion,
            editor: Editor::new(ir, types),
            scope,
            defers_bodies,
            deferred_blocks: FxHashSet::default(),
            pending: Vec::new(),
            known: None,
            reasons: FxHashMap::default(),
            declarations: Declarations::default(),
        }
    }

    /// Converts the scope of the whole conversion.
    fn convert_scope(&mut self) -> Result<Diagnostics, Diagnostic> {
        self.queue_contents();
        self.pending.push(Pending { op: self.scope, depth: 0 });
        let mut body_errors = Diagnostics::new();
        let mut finished_bodies = FxHashSet::default();
        // Each turn after the first converts the symbols that the one before it has asked for.
        for depth in 1.. {
            self.convert_pending()?;
            if self.defers_bodies {
                body_errors.extend(self.convert_bodies(&mut finished_bodies));
            }
            if self.declarations.is_empty() {
                break;
            }
            self.editor.ir.record_changes(true);
            self.declarations.build(self.editor.ir)?;
            self.queue_new_ops(depth);
        }
        let mut errors = Diagnostics::from_iter(self.scope_error());
        errors.extend(self.finish());
        errors.extend(body_errors);
        Ok(errors)
    }

    /// The error for a scope that was to be retyped, and could not be.
    fn scope_error(&self) -> Option<Diagnostic> {
        let reason = self.reasons.get(&self.scope)?;
        Some(self.editor.ir.op(self.scope).error(format_args!("cannot be converted: {reason}")))
    }

    /// Runs a driver on each body that this one has left out, and that is not among those `finished`.
    fn convert_bodies(&mut self, finished: &mut FxHashSet<OpId>) -> Diagnostics {
        let mut functions = Vec::new();
        self.visit_contents(|op| {
            if has_own_body(op) && !self.is_skipped(op) && finished.insert(op.id()) {
                functions.push(op.id());
            }
        });
        let (conversion, deferred_blocks) = (self.conversion, &self.deferred_blocks);
        let reports = self.editor.ir.edit_isolated(&functions, |_, ir| {
            let (types, root) = (TypeCache::new(conversion.type_converter()), ir.root().id());
            let mut driver = Driver::new(conversion, &types, ir, root, false);
            let errors = driver.convert_body(deferred_blocks).unwrap_or_else(Diagnostics::from);
            BodyReport { errors, declarations: driver.declarations }
        });
        let mut errors = Diagnostics::new();
        for (function, report) in functions.into_iter().zip(reports) {
            errors.extend(report.errors);
            self.declarations.add_from_body(self.editor.ir.op(function), report.declarations);
        }
        errors
    }

    /// Converts what is in a function, which is the scope and has been dealt with itself.
    fn convert_body(&mut self, deferred_blocks: &FxHashSet<BlockId>) -> Result<Diagnostics, Diagnostic> {
        self.queue_contents();
        let mut blocks = Vec::new();
        for region in self.editor.ir.op(self.scope).regions() {
            // The pattern of the function may have put blocks before the one that was noted.
            if region.blocks().any(|block| deferred_blocks.contains(&block.id())) {
                blocks.extend(region.blocks().map(Block::id));
            }
        }
        for block in blocks {
            self.editor.convert_arguments(block);
        }
        self.convert_pending()?;
        Ok(self.finish())
    }

    fn is_skipped(&self, op: Op<'_>) -> bool {
        op.id() != self.scope && self.conversion.is_skipped.as_ref().is_some_and(|is_skipped| is_skipped(op))
    }

    fn is_deferred(&self, op: Op<'_>) -> bool {
        self.defers_bodies && op.id() != self.scope && has_own_body(op)
    }

    fn has_deferred_blocks(&self, op: Op<'_>) -> bool {
        op.has_regions()
            && self.is_deferred(op)
            && blocks_of(op).any(|block| self.deferred_blocks.contains(&block.id()))
    }

    /// Shows `visit` each op in the scope that is this driver's to convert.
    fn visit_contents(&self, mut visit: impl FnMut(Op<'_>)) {
        let mut walk = self.editor.ir.op(self.scope).walk();
        walk.next();
        while let Some(op) = walk.next() {
            visit(op);
            if op.has_regions() && (self.is_deferred(op) || self.is_skipped(op)) {
                walk.skip_regions();
            }
        }
    }

    fn queue_contents(&mut self) {
        let mut pending = Vec::new();
        self.visit_contents(|op| pending.push(Pending { op: op.id(), depth: 0 }));
        pending.reverse();
        self.pending = pending;
    }

    /// Whether `op` may stay; `None` if nothing is said of it.
    fn is_legal(&self, op: Op<'_>, rules: OpRules<'_>) -> Option<bool> {
        if op.is::<Cast>() {
            return Some(true);
        }
        Some(match rules.legality? {
            Legality::Always => true,
            Legality::Never => false,
            Legality::If(is_legal) => is_legal(op),
            // It has been converted, but for the arguments of its blocks.
            Legality::Retyped if self.has_deferred_blocks(op) => is_retyped_outside(op, self.editor.types),
            Legality::Retyped => is_retyped(op, self.editor.types),
        })
    }

    /// The rules for `op`, if it is still there and something may have to be done about it.
    fn rules_if_due(&self, op: OpId) -> Option<OpRules<'a>> {
        let view = self.editor.ir.try_op(op).filter(|view| view.block().is_some() || op == self.scope)?;
        let rules = self.conversion.rules_for(view.name());
        let has_patterns = op != self.scope && rules.patterns().next().is_some();
        let can_change = has_patterns || matches!(rules.legality, Some(Legality::Retyped));
        (can_change && self.is_legal(view, rules) != Some(true)).then_some(rules)
    }

    fn convert_pending(&mut self) -> Result<(), Diagnostic> {
        self.editor.ir.record_changes(true);
        let mut converted = Converted::new(self.editor.types);
        while let Some(Pending { op, depth }) = self.pending.pop() {
            let Some(rules) = self.rules_if_due(op) else { continue };
            if depth > DEPTH_LIMIT {
                let why = format_args!("is still being converted at the limit of {DEPTH_LIMIT} patterns in a row");
                return Err(self.editor.ir.op(op).error(why));
            }
            converted.reset();
            if self.convert(op, rules, &mut converted)? {
                // The op comes up again after what was made, in case it is still there.
                self.pending.push(Pending { op, depth: depth + 1 });
                self.queue_new_ops(depth + 1);
            } else if let Some(reason) = converted.take_reason() {
                self.reasons.insert(op, reason);
            }
        }
        self.editor.ir.record_changes(false);
        Ok(())
    }

    /// Queues the ops that have been made since the last call, in their order.
    fn queue_new_ops(&mut self, depth: usize) {
        let placed = |change| if let Change::Placed(op) = change { Some(op) } else { None };
        let placed: SmallVec<[OpId; 8]> = self.editor.ir.drain_changes().filter_map(placed).collect();
        let first = self.pending.len();
        for op in placed {
            if self.rules_if_due(op).is_none() {
                continue;
            }
            let known = self.known.get_or_insert_with(|| self.pending.iter().map(|pending| pending.op).collect());
            if known.insert(op) {
                self.pending.push(Pending { op, depth });
            }
        }
        self.pending[first..].reverse();
    }

    /// Returns whether `op` was converted. If not, `converted` has the reason, if there is one.
    fn convert(&mut self, op: OpId, rules: OpRules<'_>, converted: &mut Converted<'_>) -> Result<bool, Diagnostic> {
        let (view, types) = (self.editor.ir.op(op), self.editor.types);
        // Give up before any edit if some type has no counterpart.
        let Some(change) = converted.accept(TypeChange::of(view, types)) else { return Ok(false) };
        // The pattern may move the blocks, so they are noted now.
        let mut blocks: SmallVec<[BlockId; 4]> = SmallVec::new();
        let mut entries: SmallVec<[BlockId; 1]> = SmallVec::new();
        for successor in view.successors() {
            blocks.push(successor.id());
        }
        if self.is_deferred(view) {
            entries.extend(view.regions().filter_map(|region| region.entry()).map(Block::id));
        } else if view.has_regions() {
            blocks.extend(blocks_of(view).map(Block::id));
        }
        if change != TypeChange::None {
            self.convert_operands(op, converted);
        }

        let view = self.editor.ir.op(op);
        let mut patterns = rules.patterns().filter(|_| op != self.scope);
        let is_converted = match patterns.find_map(|pattern| converted.try_pattern(|| pattern(view, converted))) {
            Some(rewrite) => {
                for declaration in converted.take_declarations() {
                    self.declarations.add(view, declaration);
                }
                self.rewrite(op, rewrite, change, converted)?
            }
            None if matches!(rules.legality, Some(Legality::Retyped)) => {
                converted.accept(self.editor.retype(op, change, converted)).is_some()
            }
            None => false,
        };
        if is_converted {
            for entry in entries {
                self.deferred_blocks.insert(entry);
            }
            for block in blocks {
                self.editor.convert_arguments(block);
            }
        }
        Ok(is_converted)
    }

    /// Tells `converted` what stands for each operand of `op` whose type changes.
    fn convert_operands(&mut self, op: OpId, converted: &mut Converted<'_>) {
        let types = self.editor.types;
        let mut changing: SmallVec<[_; 4]> = SmallVec::new();
        for operand in self.editor.ir.op(op).operands().filter(|operand| !types.stays(operand.ty())) {
            changing.push((operand.id(), operand.ty()));
        }
        for (operand, ty) in changing {
            if !converted.knows(operand) {
                let parts = self.editor.value_as(operand, &types.parts_or_self(ty), op);
                converted.set_parts(operand, ty, &parts);
            }
        }
    }

    /// Makes the edit that a pattern asks for, and returns whether it could.
    fn rewrite(
        &mut self,
        op: OpId,
        rewrite: Rewrite,
        change: TypeChange,
        converted: &Converted<'_>,
    ) -> Result<bool, Diagnostic> {
        let view = self.editor.ir.op(op);
        let (name, follower) = (view.name(), view.next().map(Op::id));
        // The op may be gone by the time that an edit fails.
        let location = view.location().clone();
        let failure = |why: &dyn std::fmt::Display| {
            Diagnostic::error(location.clone(), format_args!("'{name}' op cannot be converted: {why}"))
        };
        match rewrite.prepare(self.editor.ir, op).map_err(|why| failure(&why))? {
            Outcome::Edited => {}
            Outcome::Replace(values) => self.editor.replace_op(op, &values, follower).map_err(|why| failure(&why))?,
            Outcome::Rename(header) if change == TypeChange::None => self.editor.ir.set_header(op, header),
            Outcome::Rename(header) => {
                if change == TypeChange::Split && converted.accept(self.check_unsplit(op)).is_none() {
                    return Ok(false);
                }
                self.editor.ir.set_header(op, header);
                self.editor.set_operands(op, converted);
                self.editor.set_result_types(op);
            }
        }
        Ok(true)
    }

    /// Checks that no operand or result of `op` is split. The arguments of its blocks may be.
    fn check_unsplit(&self, op: OpId) -> Result<(), Refusal> {
        let view = self.editor.ir.op(op);
        for ty in view.operand_types().chain(view.result_types()) {
            if let Parts::Split(parts) = self.editor.types.parts(ty)? {
                return Err(not_one(ty, &parts));
            }
        }
        Ok(())
    }

    /// Settles the casts, and reports what is left that may not be.
    fn finish(&mut self) -> Diagnostics {
        self.editor.update_branches();
        let (mut casts, mut errors) = self.find_leftovers();
        if casts.is_empty() {
            return errors;
        }
        casts = reconcile(self.editor.ir, casts);
        let made = cast_part_by_part(self.editor.ir, &casts);
        casts.extend(made);
        casts = reconcile(self.editor.ir, casts);
        if self.conversion.make_cast.is_some() {
            casts.retain(|&cast| !self.realize(cast));
            errors = self.find_leftovers().1;
        }
        if self.conversion.allows_casts || !errors.is_empty() {
            return errors;
        }
        casts.into_iter().map(|cast| self.editor.ir.op(cast).error("is left after a full conversion")).collect()
    }

    /// The casts in the scope, and an error for each op that must go.
    fn find_leftovers(&self) -> (Vec<OpId>, Diagnostics) {
        let (mut casts, mut errors) = (Vec::new(), Diagnostics::new());
        self.visit_contents(|op| {
            if op.is::<Cast>() {
                casts.push(op.id());
            } else if self.is_legal(op, self.conversion.rules_for(op.name())) == Some(false) {
                errors.push(match self.reasons.get(&op.id()) {
                    Some(reason) => op.error(format_args!("cannot be converted: {reason}")),
                    None => op.error("cannot be converted: no pattern applies to it"),
                });
            }
        });
        (casts, errors)
    }

    /// Replaces `cast` by real ops, if the conversion knows how.
    fn realize(&mut self, cast: OpId) -> bool {
        let ir = &mut *self.editor.ir;
        let view = ir.op(cast);
        let (Some(make), 1, 1) = (&self.conversion.make_cast, view.operands().len(), view.results().len()) else {
            return false;
        };
        let (value, ty) = (view.operand(0).id(), view.result(0).ty());
        make(&mut ir.builder_before(cast), value, ty).is_some_and(|new| ir.replace_op(cast, &[new]).is_ok())
    }
}
