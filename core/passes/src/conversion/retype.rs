//! Converting the types of an op that stays what it is.
//!
//! A type that becomes one other can be changed in any op. To split a value changes the number of operands, results or
//! block arguments, and that keeps the op's meaning only where it just passes the value on. Interfaces tell where that
//! is, so the functions, calls, branches and loops of any dialect are served. All is checked before the first edit.

use isogloss_ir::attributes::Array;
use isogloss_ir::interfaces::{BranchOp, CallOp, CallableOp, RegionBranchOp};
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::traits::ReturnLike;
use isogloss_ir::types::FunctionType;
use isogloss_ir::{
    Attribute, Block, BlockPoint, Dictionary, Identifier, InsertPoint, Op, OpId, Region, Type, Value, ValueId, Values,
};
use rustc_hash::FxHashSet;

use super::editor::Editor;
use super::groups::{is_variadic, operand_arities, result_arities};
use super::types::{Parts, TypeCache, not_one};
use super::{Converted, Refusal};
use crate::rewrite::ValueIds;

/// The properties of an op that change, as they will be.
type Changes = Vec<(Identifier, Attribute)>;

/// The blocks in the regions of `op`.
pub(super) fn blocks_of(op: Op<'_>) -> impl Iterator<Item = Block<'_>> {
    op.regions().flat_map(Region::blocks)
}

/// The most that happens to any operand, result or block argument of an op.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TypeChange {
    None,
    OneToOne,
    Split,
}

impl TypeChange {
    /// It fails if one of those values has a type without a counterpart.
    pub(super) fn of(op: Op<'_>, types: &TypeCache<'_>) -> Result<Self, Refusal> {
        let mut most = Self::None;
        let mut note = |ty: Type| {
            if !types.stays(ty) {
                most = most.max(if types.parts(ty)?.len() == 1 { Self::OneToOne } else { Self::Split });
            }
            Ok::<(), Refusal>(())
        };
        op.operand_types().try_for_each(&mut note)?;
        op.result_types().try_for_each(&mut note)?;
        if op.has_regions() {
            for block in blocks_of(op) {
                block.arguments().types().try_for_each(&mut note)?;
            }
        }
        Ok(most)
    }
}

/// Whether no type of `op` needs conversion.
pub(super) fn is_retyped(op: Op<'_>, types: &TypeCache<'_>) -> bool {
    let arguments_stay = || blocks_of(op).flat_map(Block::arguments).all(|argument| types.stays(argument.ty()));
    is_retyped_outside(op, types) && (!op.has_regions() || arguments_stay())
}

/// The same, apart from the arguments of its blocks.
pub(super) fn is_retyped_outside(op: Op<'_>, types: &TypeCache<'_>) -> bool {
    op.operand_types().all(|ty| types.stays(ty))
        && op.result_types().all(|ty| types.stays(ty))
        && changed_types(op, types).is_ok_and(|changes| changes.is_empty())
}

/// What becomes of the type `old` that is a property of `op`.
fn converted_property(op: Op<'_>, old: Type, types: &TypeCache<'_>) -> Result<Type, Refusal> {
    match (old.get::<FunctionType>(), types.parts(old)) {
        // A signature stays one, whatever becomes of functions as values.
        (Some(signature), _) if op.is::<CallableOp>() => Ok(Type::try_new(types.converter.signature(signature)?)?),
        (_, Ok(Parts::One(new))) => Ok(new),
        _ => types.converter.packed(old),
    }
}

/// The same for a list of types. In a function those are its parameters or results, so a split type takes several places.
fn converted_list(op: Op<'_>, list: &Array, types: &TypeCache<'_>) -> Result<Attribute, Refusal> {
    let old = list.iter().filter_map(Attribute::as_type);
    let new = if op.is::<CallableOp>() {
        types.converter.all(old)?
    } else {
        old.map(|ty| types.converter.packed(ty)).collect::<Result<_, _>>()?
    };
    Ok(Attribute::new(new.into_iter().map(Attribute::from).collect::<Array>()))
}

/// The properties of `op` that hold types which change.
fn changed_types(op: Op<'_>, types: &TypeCache<'_>) -> Result<Changes, Refusal> {
    let mut changes = Vec::new();
    let mut convert = |(name, value): (Identifier, &Attribute)| {
        let new = match (value.as_type(), value.get::<Array>()) {
            (Some(old), _) => converted_property(op, old, types)?.into(),
            (_, Some(list)) if list.iter().all(|entry| entry.as_type().is_some()) => converted_list(op, list, types)?,
            _ => return Ok(()),
        };
        if new != *value {
            changes.push((name, new));
        }
        Ok::<(), Refusal>(())
    };
    if op.name().is_registered() {
        op.explicit_properties().try_for_each(&mut convert)?;
    } else {
        op.properties().try_for_each(&mut convert)?;
    }
    Ok(changes)
}

/// See [`Converted::attribute_lists`].
pub(super) fn spread_attributes(lists: &Array, types: impl Iterator<Item = Type>, cache: &TypeCache<'_>) -> Array {
    let mut spread = Vec::new();
    for (list, ty) in lists.iter().zip(types) {
        match cache.parts_or_self(ty) {
            Parts::One(_) => spread.push(list.clone()),
            Parts::Split(parts) => spread.extend(parts.iter().map(|_| Attribute::new(Dictionary::new()))),
        }
    }
    spread.into_iter().collect()
}

/// The attributes of the arguments and results of a function or call, if a value among those is split.
fn changed_attribute_lists(op: Op<'_>, types: &TypeCache<'_>) -> Changes {
    let (arguments, results): (Vec<Type>, Vec<Type>) = if let Some(function) = op.cast::<CallableOp>() {
        (function.parameter_types().collect(), function.return_types().collect())
    } else if let Some(call) = op.cast::<CallOp>() {
        (call.call_arguments().types().collect(), op.result_types().collect())
    } else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    for (name, of_values) in [(ARGUMENT_ATTRIBUTES, arguments), (RESULT_ATTRIBUTES, results)] {
        if let Some(lists) = op.attribute(name).and_then(Attribute::get::<Array>)
            && of_values.iter().any(|&ty| types.splits(ty))
        {
            changes.push((name.into(), Attribute::new(spread_attributes(lists, of_values.into_iter(), types))));
        }
    }
    changes
}

/// For each operand of `op`, whether the op just passes it on.
fn passed_operands(op: Op<'_>) -> Vec<bool> {
    let mut is_passed = vec![op.has_trait::<ReturnLike>(); op.operands().len()];
    if let Some(call) = op.cast::<CallOp>() {
        // The interface gives values and not positions. The arguments are a group, or the end of one after the callee.
        let arguments = call.call_arguments();
        for (group, _) in operand_arities(op.name()).enumerate().filter(|&(_, arity)| is_variadic(arity)) {
            let range = op.operand_group_range(group);
            let tail = range.end.saturating_sub(arguments.len()).max(range.start)..range.end;
            if op.operands().slice(tail.clone()).eq(arguments.clone()) {
                is_passed[tail].fill(true);
            }
        }
    }
    if let Some(branch) = op.cast::<BranchOp>() {
        let groups = (0..op.successors().len()).filter_map(|successor| Some(branch.forwarding(successor)?.0));
        for group in groups.collect::<FxHashSet<usize>>() {
            is_passed[op.operand_group_range(group)].fill(true);
        }
    }
    let is_exit = op.next().is_none() && op.successors().len() == 0;
    for holder in [Some(op), op.parent().filter(|_| is_exit)] {
        if let Some(holder) = holder.and_then(Op::cast::<RegionBranchOp>) {
            holder.visit_edges(op, &|_| None, &mut |edge| is_passed[edge.operand_positions()].fill(true));
        }
    }
    is_passed
}

/// The results and entry arguments of `op` that just receive what is passed to them.
fn receivers(op: Op<'_>) -> FxHashSet<ValueId> {
    let mut receivers = FxHashSet::default();
    let mut add = |values: Values<'_>| receivers.extend(values.map(Value::id));
    if op.is::<CallOp>() {
        add(op.results());
    }
    if let Some(entry) = op.cast::<CallableOp>().and_then(|function| function.callable_region()?.entry()) {
        add(entry.arguments());
    }
    if let Some(holder) = op.cast::<RegionBranchOp>() {
        let mut is_left = false;
        holder.visit_all_edges(|edge| {
            is_left |= edge.target().is_none();
            add(edge.receivers());
        });
        if !is_left {
            // The results of an op that never ends get no value at all.
            add(op.results());
        }
    }
    receivers
}

/// Checks that each value of `op` that is split stands where it can be.
fn check_splits(op: Op<'_>, types: &TypeCache<'_>) -> Result<(), Refusal> {
    let check = |value: Value<'_>, can_split: bool| match types.parts(value.ty())? {
        Parts::Split(parts) if !can_split => Err(not_one(value.ty(), &parts)),
        _ => Ok(()),
    };
    let (is_passed, receivers) = (passed_operands(op), receivers(op));
    if !op.name().is_registered() {
        op.operands().chain(op.results()).try_for_each(|value| check(value, false))?;
    }
    for (group, arity) in operand_arities(op.name()).enumerate() {
        for position in op.operand_group_range(group) {
            check(op.operand(position), is_variadic(arity) && is_passed[position])?;
        }
    }
    for (group, arity) in result_arities(op.name()).enumerate() {
        for result in op.result_group(group) {
            check(result, is_variadic(arity) && receivers.contains(&result.id()))?;
        }
    }
    for entry in op.regions().filter_map(Region::entry) {
        for argument in entry.arguments() {
            check(argument, receivers.contains(&argument.id()))?;
        }
    }
    if let Some(branch) = op.cast::<BranchOp>() {
        for (position, block) in op.successors().enumerate() {
            block.arguments().take(branch.produced(position)).try_for_each(|produced| check(produced, false))?;
        }
    }
    Ok(())
}

impl Editor<'_> {
    /// Converts the operands, results and properties of `op`. If that is refused, nothing has changed.
    pub(super) fn retype(&mut self, op: OpId, change: TypeChange, converted: &Converted<'_>) -> Result<(), Refusal> {
        let (view, types) = (self.ir.op(op), self.types);
        let mut changes = changed_types(view, types)?;
        changes.extend(changed_attribute_lists(view, types));
        let is_split = change == TypeChange::Split;
        if is_split {
            check_splits(view, types)?;
        }
        let splits_operand = is_split && view.operand_types().any(|ty| types.splits(ty));
        let splits_result = is_split && view.result_types().any(|ty| types.splits(ty));
        for (name, value) in changes {
            self.ir.set_attribute(op, name, value);
        }
        if splits_operand {
            self.split_operands(op, converted);
        } else {
            self.set_operands(op, converted);
        }
        if splits_result {
            return self.split_results(op);
        }
        self.set_result_types(op);
        Ok(())
    }

    /// Gives `op` its converted operands, none of which is split.
    pub(super) fn set_operands(&mut self, op: OpId, converted: &Converted<'_>) {
        if converted.has_changed_operands() {
            let operands: ValueIds = self.ir.op(op).operands().map(|operand| converted.value(operand)).collect();
            self.ir.set_operands(op, &operands);
        }
    }

    /// Gives the results of `op` their converted types, none of which is split.
    pub(super) fn set_result_types(&mut self, op: OpId) {
        let results: ValueIds = self.ir.op(op).results().map(Into::into).collect();
        for result in results {
            if let Ok(Parts::One(ty)) = self.types.parts(self.ir.value(result).ty()) {
                self.set_type(result, ty);
            }
        }
    }

    fn split_operands(&mut self, op: OpId, converted: &Converted<'_>) {
        for (group, _) in operand_arities(self.ir.op(op).name()).enumerate() {
            let lists: Vec<Vec<ValueId>> = self.ir.op(op).operand_lists(group).map(|it| converted.values(it)).collect();
            self.ir.set_operand_lists(op, group, &lists);
        }
    }

    /// The number of an op's results is fixed, so a new op takes over all that `op` has.
    fn split_results(&mut self, op: OpId) -> Result<(), Refusal> {
        let view = self.ir.op(op);
        let mut state = view.header();
        let mut sizes = Vec::new();
        for (group, _) in result_arities(view.name()).enumerate() {
            let types = self.types.converter.all(view.result_group(group).types())?;
            sizes.push(types.len());
            state.add_results(types);
        }
        state.set_result_sizes(&sizes).add_operands(view.operands().map(Value::id));
        state.add_successors(view.successors().map(Block::id)).add_empty_regions(view.regions().len());
        let (region_count, follower) = (view.regions().len(), view.next().map(Op::id));

        let new = self.ir.create_op(InsertPoint::Before(op), state);
        for position in 0..region_count {
            let (from, to) = (self.ir.op(op).region(position).id(), self.ir.op(new).region(position).id());
            self.ir.move_blocks(from, BlockPoint::End(to)).map_err(Refusal::new)?;
        }
        self.replace_op(op, &self.ir.op(new).results().ids(), follower)
    }
}
