//! Carrying out a conversion.
//!
//! Ops are converted one at a time, from the top down, and nothing is ever rolled back. What makes that possible is
//! that each op keeps seeing the types that it expects: before a pattern runs, the op's operands are cast to their
//! converted types, and after it, the new results are cast back for the users that have not been converted yet. Once
//! both sides of a cast are converted, it meets its inverse, and [`reconcile_casts`] erases the two at the end.
//!
//! The ops that a pattern makes are read from the IR's record of changes, and are converted next. The cost is linear in
//! the number of ops and rewrites.

use isogloss_ir::builtin::UnrealizedConversionCast as Cast;
use isogloss_ir::interfaces::{BranchOp, CallableOp};
use isogloss_ir::traits::Terminator;
use isogloss_ir::{
    Attribute, Block, BlockId, Change, Definition, Diagnostic, Diagnostics, EditError, Identifier, InsertPoint, Ir, Op,
    OpId, Region, Type, ValueId, Verdict,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::casts::{build_cast, origin};
use super::target::Legality;
use super::{Conversion, Converted, reconcile_casts};

/// How often the outcome of a pattern may itself be converted.
const DEPTH_LIMIT: usize = 64;

impl Conversion<'_> {
    /// Converts the ops nested in `scope`, from the top down, and `scope` itself if it is to be retyped.
    ///
    /// There is an error for each op that must go and could not be converted. The IR is then partly converted.
    pub fn apply(&self, ir: &mut Ir, scope: OpId) -> Verdict {
        let mut pending: Vec<_> = ir.op(scope).walk().map(|op| Pending { op: op.id(), depth: 0 }).collect();
        pending.reverse();
        let was_recording = ir.record_changes(true);
        let known = pending.iter().map(|pending| pending.op).collect();
        let mut driver = Driver {
            conversion: self,
            ir,
            scope,
            pending,
            known,
            reasons: FxHashMap::default(),
            converted_blocks: FxHashSet::default(),
            retyped_blocks: Vec::new(),
        };
        let outcome = driver.convert_all();
        driver.ir.record_changes(false);
        driver.retype_edges();
        let errors = match outcome {
            Ok(()) => driver.finish(),
            Err(error) => error.into(),
        };
        ir.record_changes(was_recording);
        errors.into_verdict()
    }

    /// Whether `op` may stay; `None` if nothing is said of it.
    fn is_legal(&self, op: Op<'_>) -> Option<bool> {
        if op.is::<Cast>() {
            return Some(true);
        }
        Some(match self.legality(op.name())? {
            Legality::If(is_legal) => is_legal(op),
            Legality::Retyped => {
                let converted = Converted::new(&*self.convert_type);
                types_of(op).all(|ty| converted.ty(ty) == Some(ty))
                    && retyped_attributes(op, &converted).is_some_and(|changed| changed.is_empty())
            }
        })
    }
}

/// The types of the operands, results and block arguments of `op`.
fn types_of(op: Op<'_>) -> impl Iterator<Item = Type> {
    let arguments = op.regions().flat_map(Region::blocks).flat_map(Block::arguments);
    op.operands().chain(op.results()).chain(arguments).map(|value| value.ty())
}

/// The properties of `op` that are types which change, as they will be.
fn retyped_attributes(op: Op<'_>, converted: &Converted<'_>) -> Option<Vec<(Identifier, Attribute)>> {
    let mut changed = Vec::new();
    for (name, old) in op.properties().filter_map(|(name, value)| Some((name, value.as_type()?))) {
        let new = match old.get().filter(|_| op.is::<CallableOp>()) {
            Some(signature) => Type::new(converted.signature(signature)?),
            None => converted.ty(old)?,
        };
        if new != old {
            changed.push((name, new.into()));
        }
    }
    Some(changed)
}

/// The position among all operands of `branch` at which each list of `group` starts.
fn list_starts(branch: BranchOp<'_>, group: usize) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut next = branch.operand_group_range(group).start;
    for list in branch.operand_lists(group) {
        starts.push(next);
        next += list.len();
    }
    starts
}

struct Pending {
    op: OpId,
    /// How many patterns in a row led to it.
    depth: usize,
}

/// An operand of a branch that has another type than the argument which it goes to.
struct Mismatch {
    branch: OpId,
    operand: usize,
    wanted: Type,
}

struct Driver<'a, 's> {
    conversion: &'a Conversion<'s>,
    ir: &'a mut Ir,
    scope: OpId,
    /// The ops to look at, the next one last.
    pending: Vec<Pending>,
    /// The ops that have ever been pending, so that one which is only moved does not count as new.
    known: FxHashSet<OpId>,
    /// Why ops were not converted.
    reasons: FxHashMap<OpId, String>,
    converted_blocks: FxHashSet<BlockId>,
    /// Those of them in which a type changed.
    retyped_blocks: Vec<BlockId>,
}

impl Driver<'_, '_> {
    fn convert_all(&mut self) -> Result<(), Diagnostic> {
        while let Some(Pending { op, depth }) = self.pending.pop() {
            let is_due = |&op: &Op<'_>| op.block().is_some() || op.id() == self.scope;
            let Some(view) = self.ir.try_op(op).filter(is_due) else { continue };
            if self.conversion.is_legal(view) == Some(true) {
                continue;
            }
            if depth > DEPTH_LIMIT {
                return Err(view
                    .error(format_args!("is still being converted at the limit of {DEPTH_LIMIT} patterns in a row")));
            }
            let (name, location) = (view.name(), view.location().clone());
            let mut converted = Converted::new(&*self.conversion.convert_type);
            match self.convert(op, &mut converted) {
                Some(Ok(())) => self.queue_outcome(op, depth + 1),
                Some(Err(why)) => {
                    return Err(Diagnostic::error(location, format_args!("'{name}' op cannot be converted: {why}")));
                }
                None => {
                    if let Some(reason) = converted.reason.take() {
                        self.reasons.insert(op, reason);
                    }
                }
            }
        }
        Ok(())
    }

    /// Queues the ops that a pattern has made, in their order, and after them `op`, in case it is still there.
    fn queue_outcome(&mut self, op: OpId, depth: usize) {
        self.pending.push(Pending { op, depth });
        let first = self.pending.len();
        for change in self.ir.drain_changes() {
            if let Change::Placed(made) = change
                && self.known.insert(made)
            {
                self.pending.push(Pending { op: made, depth });
            }
        }
        self.pending[first..].reverse();
    }

    /// `None` if nothing applies to `op`.
    fn convert(&mut self, op: OpId, converted: &mut Converted<'_>) -> Option<Result<(), EditError>> {
        let (conversion, view) = (self.conversion, self.ir.op(op));
        let name = view.name();
        let is_retyped = matches!(conversion.legality(name), Some(Legality::Retyped));
        let has_patterns = op != self.scope && conversion.patterns_for(name).next().is_some();
        if !has_patterns && !is_retyped {
            return None;
        }
        // Give up before any edit if some type has no counterpart.
        for ty in types_of(view) {
            converted.ty(ty)?;
        }
        let blocks: Vec<_> = view.regions().flat_map(Region::blocks).chain(view.successors()).map(Block::id).collect();
        for position in 0..view.operands().len() {
            let operand = self.ir.op(op).operand(position);
            let (operand, old, new) = (operand.id(), operand.ty(), converted.ty(operand.ty())?);
            if new != old {
                converted.operands.entry(operand).or_insert_with(|| self.operand_as(op, position, new));
            }
        }
        let view = self.ir.op(op);
        let rewrite = conversion.patterns_for(name).filter(|_| has_patterns).find_map(|rule| rule(view, converted));
        let outcome = match rewrite {
            Some(rewrite) => match rewrite.prepare(self.ir, op) {
                Ok(Some(values)) => self.replace(op, &values),
                Ok(None) => Ok(()),
                Err(why) => Err(why),
            },
            None if is_retyped => Ok(self.retype(op, converted)?),
            None => return None,
        };
        for block in blocks {
            self.convert_arguments(block);
        }
        Some(outcome)
    }

    /// A value of type `ty` for the operand of `user` at `position`.
    fn operand_as(&mut self, user: OpId, position: usize, ty: Type) -> ValueId {
        let operand = self.ir.op(user).operands().slice(position..=position);
        match origin(operand, std::iter::once(ty)).and_then(|found| found.get(0)) {
            Some(found) => found.id(),
            None => {
                let operand = self.ir.op(user).operand(position).id();
                build_cast(&mut self.ir.builder_before(user), operand, ty)
            }
        }
    }

    /// A cast of `value` to `ty`, right where it is defined; or before `fallback` if nothing can stand there.
    fn cast_at_definition(&mut self, value: ValueId, ty: Type, fallback: Option<OpId>) -> ValueId {
        let view = self.ir.value(value);
        let point = match (view.definition(), fallback) {
            (Definition::Argument(block, _), _) => InsertPoint::Start(block.id()),
            (Definition::Result(op, _), Some(fallback)) if op.has_trait::<Terminator>() => {
                InsertPoint::Before(fallback)
            }
            (Definition::Result(op, _), _) => InsertPoint::After(op.id()),
            _ => return value,
        };
        let location = view.location().clone();
        build_cast(self.ir.builder(point).at(location), value, ty)
    }

    /// Replaces `op` by `values`, each cast back to the type that the users expect.
    fn replace(&mut self, op: OpId, values: &[ValueId]) -> Result<(), EditError> {
        let mut values = values.to_vec();
        for (value, position) in values.iter_mut().zip(0..self.ir.op(op).results().len()) {
            let result = self.ir.op(op).result(position);
            if result.is_used() && result.ty() != self.ir.value(*value).ty() {
                *value = self.cast_at_definition(*value, result.ty(), Some(op));
            }
        }
        self.ir.replace_op(op, &values)
    }

    fn retype(&mut self, op: OpId, converted: &Converted<'_>) -> Option<()> {
        let view = self.ir.op(op);
        let (operands, results) = (converted.values(view.operands()), view.results().ids());
        for (name, value) in retyped_attributes(view, converted)? {
            self.ir.set_attribute(op, name, value);
        }
        self.ir.set_operands(op, &operands);
        for result in results {
            self.convert_value(result);
        }
        Some(())
    }

    /// Gives `value` its converted type, and its users a cast back. Returns whether the type changed.
    fn convert_value(&mut self, value: ValueId) -> bool {
        let old = self.ir.value(value).ty();
        let Some(new) = (self.conversion.convert_type)(old).filter(|&new| new != old) else { return false };
        self.ir.set_type(value, new);
        if self.ir.value(value).is_used() {
            let back = self.cast_at_definition(value, old, None);
            let cast = self.ir.value(back).defining_op().map(Op::id);
            self.ir.replace_uses_if(value, back, |used| Some(used.op().id()) != cast);
        }
        true
    }

    fn convert_arguments(&mut self, block: BlockId) {
        let Some(view) = self.ir.try_block(block) else { return };
        if !self.converted_blocks.insert(block) {
            return;
        }
        let mut has_changed = false;
        for argument in view.arguments().ids() {
            has_changed |= self.convert_value(argument);
        }
        if has_changed {
            self.retyped_blocks.push(block);
        }
    }

    /// Makes the branches that stay pass what converted blocks now take.
    fn retype_edges(&mut self) {
        let blocks = self.retyped_blocks.iter().filter_map(|&block| self.ir.try_block(block));
        let mut seen = FxHashSet::default();
        let branches = blocks.flat_map(Block::incoming).filter_map(|edge| edge.op().cast::<BranchOp>());
        let mut mismatched = Vec::new();
        for branch in branches.filter(|branch| seen.insert(branch.id())) {
            // For each group of operands, where each of its lists starts. It is found once, since a switch may have
            // many.
            let mut starts: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
            for (position, (block, passed)) in branch.edges().enumerate() {
                let Some((group, list)) = branch.forwarding(position) else { continue };
                let start = starts.entry(group).or_insert_with(|| list_starts(branch, group))[list];
                let taken = block.arguments().skip(branch.produced(position));
                for (offset, (value, argument)) in passed.zip(taken).enumerate() {
                    if value.ty() != argument.ty() {
                        mismatched.push(Mismatch {
                            branch: branch.id(),
                            operand: start + offset,
                            wanted: argument.ty(),
                        });
                    }
                }
            }
        }
        for Mismatch { branch, operand, wanted } in mismatched {
            let value = self.operand_as(branch, operand, wanted);
            self.ir.set_operand(branch, operand, value);
        }
    }

    /// Settles the casts, and reports what is left that may not be.
    fn finish(&mut self) -> Diagnostics {
        let mut casts = reconcile_casts(self.ir, self.scope);
        casts.retain(|&cast| !self.realize(cast));
        let left = self.ir.op(self.scope).walk().skip(1).filter(|&op| self.conversion.is_legal(op) == Some(false));
        let mut errors = Diagnostics::new();
        for op in left {
            let reason = self.reasons.get(&op.id()).map_or("no pattern applies to it", String::as_str);
            errors.push(op.error(format_args!("cannot be converted: {reason}")));
        }
        if self.conversion.allows_casts || !errors.is_empty() {
            return errors;
        }
        casts.into_iter().map(|cast| self.ir.op(cast).error("is left after a full conversion")).collect()
    }

    /// Replaces `cast` by real ops, if the conversion knows how.
    fn realize(&mut self, cast: OpId) -> bool {
        let view = self.ir.op(cast);
        let (Some(make), 1, 1) = (&self.conversion.make_cast, view.operands().len(), view.results().len()) else {
            return false;
        };
        let (value, ty) = (view.operand(0).id(), view.result(0).ty());
        make(&mut self.ir.builder_before(cast), value, ty).is_some_and(|new| self.ir.replace_op(cast, &[new]).is_ok())
    }
}
