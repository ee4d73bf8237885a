//! Changing the type of a value while its users keep seeing the old one.
//!
//! A definition that is converted gets a *cast back* for its users: from its new values to its old type. A user that is
//! converted looks through that cast, or gets a *cast forward* if the definition has not been converted. A value that
//! becomes nothing has a cast back with no operands, and needs no cast forward.

use isogloss_ir::builtin::UnrealizedConversionCast as Cast;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::Terminator;
use isogloss_ir::{
    Block, BlockId, Definition, InsertPoint, Ir, Location, OpDef, OpId, OpState, Type, ValueId, counted,
};
use rustc_hash::FxHashSet;

use super::Refusal;
use super::casts::origin;
use super::types::{Parts, TypeCache};
use crate::rewrite::ValueIds;

/// The edits of a conversion that need casts.
pub(super) struct Editor<'a> {
    pub(super) ir: &'a mut Ir,
    pub(super) types: &'a TypeCache<'a>,
    /// The blocks with arguments that have been looked at, so that one with many predecessors is looked at once.
    converted_blocks: FxHashSet<BlockId>,
    /// Those of them in which a type changed.
    retyped_blocks: Vec<BlockId>,
}

impl<'a> Editor<'a> {
    pub(super) fn new(ir: &'a mut Ir, types: &'a TypeCache<'a>) -> Self {
        Self { ir, types, converted_blocks: FxHashSet::default(), retyped_blocks: Vec::new() }
    }

    fn type_of(&self, value: ValueId) -> Type {
        self.ir.value(value).ty()
    }

    fn build_cast(&mut self, point: InsertPoint, location: Location, inputs: &[ValueId], types: &[Type]) -> OpId {
        let mut state = OpState::new(Cast::op_name());
        state.set_location(location).add_operands(inputs.iter().copied()).add_results(types.iter().copied());
        self.ir.create_op(point, state)
    }

    /// Values of `types` that stand for `value` at `user`: those that it was cast from, or else a cast forward.
    pub(super) fn value_as(&mut self, value: ValueId, types: &[Type], user: OpId) -> ValueIds {
        if types.is_empty() {
            return ValueIds::new();
        }
        if types == [self.type_of(value)] {
            return ValueIds::from_slice(&[value]);
        }
        if let Some(found) = origin(self.ir.value(value), types) {
            return found.map(Into::into).collect();
        }
        let location = self.ir.op(user).location().clone();
        let cast = self.build_cast(InsertPoint::Before(user), location, &[value], types);
        self.ir.op(cast).results().map(Into::into).collect()
    }

    /// The parts of each of `values` at `user`, one after the other.
    fn all_parts(&mut self, values: &[ValueId], user: OpId) -> Vec<ValueId> {
        let mut parts = Vec::new();
        for &value in values {
            let types = self.types.parts_or_self(self.type_of(value));
            parts.extend(self.value_as(value, &types, user));
        }
        parts
    }

    /// The first place at which `value` can be used. There is none after a terminator, or for a value from outside.
    fn point_after(&self, value: ValueId) -> Option<InsertPoint> {
        match self.ir.value(value).definition() {
            Definition::Argument(block, _) => Some(InsertPoint::Start(block.id())),
            Definition::Result(op, _) if !op.has_trait::<Terminator>() => Some(InsertPoint::After(op.id())),
            _ => None,
        }
    }

    /// Makes the users of `old` use `parts`, cast back to `ty` at `point`. `parts` may hold `old` itself.
    fn cast_back(&mut self, old: ValueId, parts: &[ValueId], ty: Type, point: InsertPoint) {
        // The cast gets its operands last, so that they are not among the uses that are replaced.
        let cast = self.build_cast(point, self.ir.value(old).location().clone(), &[], &[ty]);
        self.ir.replace_all_uses(old, self.ir.op(cast).result(0).id());
        self.ir.set_operands(cast, parts);
    }

    /// Gives `value` the type `ty` in place.
    pub(super) fn set_type(&mut self, value: ValueId, ty: Type) {
        let old = self.type_of(value);
        if old == ty {
            return;
        }
        if self.ir.value(value).is_used() {
            match self.point_after(value) {
                Some(point) => self.cast_back(value, &[value], old, point),
                None => self.cast_back_at_uses(value, &[value], old),
            }
        }
        self.ir.set_type(value, ty);
    }

    /// The same as [`cast_back`](Self::cast_back) for the results of a terminator, with a cast before each user.
    fn cast_back_at_uses(&mut self, old: ValueId, parts: &[ValueId], ty: Type) {
        let uses: Vec<_> = self.ir.value(old).uses().map(|used| (used.op().id(), used.position())).collect();
        for (user, position) in uses {
            let location = self.ir.value(old).location().clone();
            let cast = self.build_cast(InsertPoint::Before(user), location, parts, &[ty]);
            self.ir.set_operand(user, position, self.ir.op(cast).result(0).id());
        }
    }

    /// Replaces `op` by `values`: one for each result, or else the parts of all results in a row.
    ///
    /// `follower` is the op that came after `op` before the pattern ran. The casts back go before it, which is a place
    /// that dominates the users even if the pattern has split the block.
    pub(super) fn replace_op(&mut self, op: OpId, values: &[ValueId], follower: Option<OpId>) -> Result<(), Refusal> {
        let view = self.ir.op(op);
        if view.result_types().eq(values.iter().map(|&value| self.type_of(value))) {
            return self.ir.replace_op(op, values).map_err(Refusal::new);
        }
        let results: ValueIds = view.results().map(Into::into).collect();
        let is_placed = |&follower: &OpId| self.ir.try_op(follower).is_some_and(|it| it.block().is_some());
        let anchor = follower.filter(is_placed).unwrap_or(op);

        let is_one_each = self.is_one_for_each(&results, values);
        let count = |this: &Self, ty: Type| if is_one_each { 1 } else { this.types.parts_or_self(ty).len() };
        // The parts that a pattern gives may have types that are still to be converted themselves.
        let values = if is_one_each { ValueIds::from_slice(values) } else { self.all_parts(values, anchor).into() };
        let wanted: usize = results.iter().map(|&result| count(self, self.type_of(result))).sum();
        if values.len() != wanted {
            let (given, wanted) = (counted(values.len(), "value"), counted(wanted, "value"));
            return Err(Refusal::new(format_args!("its pattern gives {given}, but its results become {wanted}")));
        }

        let mut remaining = &values[..];
        for result in results {
            let ty = self.type_of(result);
            let parts = remaining.split_off(..count(self, ty)).expect("the values have been counted");
            match *parts {
                _ if !self.ir.value(result).is_used() => {}
                [only] if self.type_of(only) == ty => self.ir.replace_all_uses(result, only),
                _ if self.ir.op(op).has_trait::<Terminator>() => self.cast_back_at_uses(result, parts, ty),
                _ => self.cast_back(result, parts, ty, InsertPoint::Before(anchor)),
            }
        }
        self.ir.erase_op(op).map_err(Refusal::new)
    }

    /// Whether each of `values` stands for the one of `results` in its place. Equal numbers do not settle that, because
    /// one result may become nothing and the next two values.
    fn is_one_for_each(&self, results: &[ValueId], values: &[ValueId]) -> bool {
        let parts = |&value: &ValueId| self.types.parts_or_self(self.type_of(value));
        let none_splits = results.iter().all(|result| parts(result).len() == 1);
        values.len() == results.len() && (none_splits || results.iter().map(parts).eq(values.iter().map(parts)))
    }

    /// Replaces each argument of `block` by its parts. One whose type has no counterpart stays.
    pub(super) fn convert_arguments(&mut self, block: BlockId) {
        let Some(view) = self.ir.try_block(block) else { return };
        if view.arguments().is_empty() || !self.converted_blocks.insert(block) {
            return;
        }
        if view.arguments().types().all(|ty| self.types.stays(ty)) {
            return;
        }
        self.retyped_blocks.push(block);
        // From the first split argument on, all are added anew at the end. To insert each would take quadratic time.
        let mut replaced = FxHashSet::default();
        for argument in view.arguments().ids() {
            let old_type = self.type_of(argument);
            let types = self.types.parts_or_self(old_type);
            if let (Parts::One(ty), true) = (&types, replaced.is_empty()) {
                self.set_type(argument, *ty);
                continue;
            }
            let location = self.ir.value(argument).location().clone();
            let parts: ValueIds = types.iter().map(|&ty| self.ir.add_argument(block, ty, location.clone())).collect();
            if *types == [old_type] {
                self.ir.replace_all_uses(argument, parts[0]);
            } else if self.ir.value(argument).is_used() {
                self.cast_back(argument, &parts, old_type, InsertPoint::Start(block));
            }
            replaced.insert(argument);
        }
        if !replaced.is_empty() {
            let erased = self.ir.erase_arguments(block, |argument| replaced.contains(&argument.id()));
            erased.expect("the old arguments have no uses left");
        }
    }

    /// Makes the branches that were not converted pass what the converted blocks now take.
    pub(super) fn update_branches(&mut self) {
        let mut seen = FxHashSet::default();
        for block in std::mem::take(&mut self.retyped_blocks) {
            let edges = self.ir.try_block(block).into_iter().flat_map(Block::incoming);
            let branches: Vec<OpId> = edges.map(|edge| edge.op().id()).filter(|&branch| seen.insert(branch)).collect();
            for branch in branches {
                self.update_branch(branch);
            }
        }
    }

    fn update_branch(&mut self, op: OpId) {
        struct Edge {
            passed: Vec<ValueId>,
            taken: Vec<Type>,
        }
        let Some(branch) = self.ir.op(op).cast::<BranchOp>() else { return };
        let taken = |position: usize| branch.successor(position).arguments().slice(branch.produced(position)..).types();
        if branch.edges().enumerate().all(|(position, (_, passed))| passed.types().eq(taken(position))) {
            return;
        }
        let mut edges = Vec::new();
        for (position, (_, passed)) in branch.edges().enumerate() {
            edges.push(Edge { passed: passed.ids(), taken: taken(position).collect() });
        }
        let mut lists = Vec::new();
        for Edge { passed, taken } in edges {
            let fits = passed.iter().map(|&value| self.type_of(value)).eq(taken);
            lists.push(if fits { passed } else { self.all_parts(&passed, op) });
        }
        self.ir.set_all_forwarded(op, lists);
    }
}
