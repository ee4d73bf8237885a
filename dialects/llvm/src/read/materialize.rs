//! Giving constants the forms that they have in MLIR.
//!
//! The [parser of constants](super::constant) gives one attribute for each, however large. MLIR has an attribute only for
//! a number, a string, or an array or vector of numbers. It builds anything else from ops: an aggregate by inserting its
//! members, and an expression by the op for its instruction. In a function those ops are marked as
//! [`CONSTANT_EXPRESSION`], so that the writer can tell them from instructions. What MLIR has no op for, such as
//! `ptrauth`, stays one attribute.

use isogloss_ir::attributes::{Array, DenseArray, DenseElements};
use isogloss_ir::define::Attr;
use isogloss_ir::types::TensorType;
use isogloss_ir::{Attribute, Builder, OpDef, OpState, SymbolRef, Type, ValueId};
use rustc_hash::FxHashMap;

use crate::attributes::{
    BlockAddress, BlockTag, CONSTANT_EXPRESSION, DsoLocalEquivalent, Expression, IN_RANGE, Poison, Undef, Zero,
};
use crate::ops::{self, GetElementPtr, build_constant};
use crate::spelling::{FlagEncoding, Form, flag_properties, regular_instruction};
use crate::types::{StructType, lanes, member_at, member_count, scalar};

/// A constant that nests deeper than this stays one attribute from there on, which bounds the recursion.
const DEPTH_LIMIT: usize = 32;
/// Dense elements store each number at its full width, so wider ones are not put there.
const WIDEST_DENSE: u32 = 128;

/// Makes the ops for the constants of one region. Equal constants share them.
pub(super) struct Materializer {
    made: FxHashMap<(Type, Attribute), ValueId>,
    is_in_function: bool,
}

impl Materializer {
    pub(super) fn new(is_in_function: bool) -> Self {
        Self { made: FxHashMap::default(), is_in_function }
    }

    /// The value for the constant `value`, if its ops have been made.
    pub(super) fn get(&self, ty: Type, value: &Attribute) -> Option<ValueId> {
        self.made.get(&(ty, value.clone())).copied()
    }

    /// The value for the constant `value`. The last op that it makes, if any, gives that value.
    pub(super) fn constant(&mut self, builder: &mut Builder<'_>, ty: Type, value: &Attribute) -> ValueId {
        self.part(builder, ty, value, 0)
    }

    fn part(&mut self, builder: &mut Builder<'_>, ty: Type, value: &Attribute, depth: usize) -> ValueId {
        if let Some(known) = self.get(ty, value) {
            return known;
        }
        let result = if let Some(single) = as_one_attribute(ty, value) {
            build_constant(builder, ty, &single)
        } else if depth < DEPTH_LIMIT
            && let Some(members) = value.get::<Array>()
        {
            self.aggregate(builder, ty, members, depth)
        } else if depth < DEPTH_LIMIT
            && let Some(expression) = value.get::<Expression>()
            && let Some(state) = start_expression(expression, ty)
        {
            self.expression(builder, state, expression, depth)
        } else {
            build_constant(builder, ty, value)
        };
        self.made.insert((ty, value.clone()), result);
        result
    }

    fn aggregate(&mut self, builder: &mut Builder<'_>, ty: Type, members: &Array, depth: usize) -> ValueId {
        let mut whole = self.part(builder, ty, &Attribute::new(Undef), depth + 1);
        for (index, member) in members.iter().enumerate() {
            let member_type = member_at(ty, index as u64).expect("the members were checked as they were read");
            let member = self.part(builder, member_type, member, depth + 1);
            let mut state;
            if lanes(ty).is_some() {
                let lane = self.part(builder, Type::i32(), &(index as i32).into(), depth + 1);
                state = OpState::new(ops::InsertElement::op_name());
                state.add_operands([whole, member, lane]);
            } else {
                state = OpState::new(ops::InsertValue::op_name());
                state.add_operands([whole, member]).set_property("position", DenseArray::from_iter([index as i64]));
            }
            if self.is_in_function {
                state.set_attribute(CONSTANT_EXPRESSION, Attribute::UNIT);
            }
            state.add_result(ty);
            whole = insert(builder, state);
        }
        whole
    }

    /// Adds the operands of `expression` to `state`, and makes that op.
    fn expression(
        &mut self,
        builder: &mut Builder<'_>,
        mut state: OpState,
        expression: &Expression,
        depth: usize,
    ) -> ValueId {
        let is_address = expression.source().is_some();
        let mut raw_indices = Vec::new();
        for (position, operand) in expression.operands().enumerate() {
            // As for an instruction, an index that is an `i32` is stored in the op.
            if is_address && position > 0 {
                let number = operand.value().as_i64().filter(|_| operand.ty() == Type::i32());
                raw_indices.push(number.map_or(GetElementPtr::DYNAMIC, |number| number as i32));
                if raw_indices.last() != Some(&GetElementPtr::DYNAMIC) {
                    continue;
                }
            }
            state.add_operand(self.part(builder, operand.ty(), operand.value(), depth + 1));
        }
        if is_address {
            state.set_property("rawConstantIndices", DenseArray::from_iter(raw_indices));
        }
        state.set_attribute(CONSTANT_EXPRESSION, Attribute::UNIT);
        insert(builder, state)
    }
}

fn insert(builder: &mut Builder<'_>, state: OpState) -> ValueId {
    let op = builder.insert(state);
    builder.op(op).result(0).id()
}

/// The op for `expression` without its operands, if there is one that says exactly the same.
fn start_expression(expression: &Expression, ty: Type) -> Option<OpState> {
    let mut state;
    if let Some(source) = expression.source() {
        state = OpState::new(GetElementPtr::op_name());
        state.set_property("elem_type", source);
        if !expression.range().is_empty() {
            state.set_attribute(IN_RANGE, expression.range().copied().collect::<DenseArray>());
        }
    } else {
        let (name, form) = regular_instruction(expression.opcode().as_str())?;
        if form != Form::Binary && (form != Form::Cast || expression.operands().len() != 1) {
            return None;
        }
        state = OpState::new(name);
    }
    let mut flags: Vec<&str> = expression.flags().map(|flag| flag.as_str()).collect();
    for property in flag_properties(state.name()) {
        let mut take = |keyword: &str| flags.extract_if(.., |flag| *flag == keyword).count() > 0;
        let value = match property.encoding {
            FlagEncoding::Unit(keyword) => take(keyword).then_some(Attribute::UNIT),
            FlagEncoding::Bits { keywords, to_attribute, .. } => {
                let bits = keywords.iter().filter(|(keyword, _)| take(keyword)).fold(0, |all, (_, bits)| all | bits);
                to_attribute(bits).filter(|_| bits != 0)
            }
        };
        if value.is_some() {
            state.set_property_at(property.slot, value);
        }
    }
    state.add_result(ty);
    flags.is_empty().then_some(state)
}

/// The attribute that MLIR has for the constant `value`, or for the one op that gives it.
fn as_one_attribute(ty: Type, value: &Attribute) -> Option<Attribute> {
    if let Some(members) = value.get::<Array>() {
        return if members.is_empty() { Some(Attribute::new(Zero)) } else { as_dense(ty, value) };
    }
    let Some(expression) = value.get::<Expression>() else { return Some(value.clone()) };
    let operands: Vec<&Attribute> = expression.operands().map(|operand| operand.value()).collect();
    match (expression.opcode().as_str(), &operands[..]) {
        ("splat", [each]) if is_dense_element(scalar(ty), each) => {
            DenseElements::new(ty, [(*each).clone()]).and_then(Attribute::try_new).ok()
        }
        ("dso_local_equivalent", [function]) => Some(Attribute::new(DsoLocalEquivalent::new(function.get().cloned()?))),
        ("blockaddress", [function, tag]) => {
            let tag = Attr::new(BlockTag::new(tag.as_i64()? as u32));
            Some(Attribute::new(BlockAddress::new(function.get().cloned()?, tag)))
        }
        _ => None,
    }
}

/// What a global holds in its property `value` for the constant `value`. `None` if its region must compute that.
pub(super) fn as_value_of_global(ty: Type, value: &Attribute) -> Option<Attribute> {
    let Some(single) = as_one_attribute(ty, value) else {
        let stays_whole = value.get().is_some_and(|expression| start_expression(expression, ty).is_none());
        return stays_whole.then(|| value.clone());
    };
    let needs_op = single.is::<SymbolRef>()
        || single.is::<Poison>()
        || single.is::<BlockAddress>()
        || single.is::<DsoLocalEquivalent>();
    (!needs_op).then_some(single)
}

fn is_dense_element(ty: Type, value: &Attribute) -> bool {
    value.ty() == Some(ty) && (ty.is_float() || ty.integer_width().is_some_and(|width| width <= WIDEST_DENSE))
}

/// `value` as dense elements, if it is made of arrays and vectors that spell out numbers.
fn as_dense(ty: Type, value: &Attribute) -> Option<Attribute> {
    // Go down one level at a time, with all the members of that level.
    let mut shape = Vec::new();
    let mut level = vec![value];
    let mut element = ty;
    while let Some(count) = member_count(element) {
        if element.is::<StructType>() {
            return None;
        }
        let mut members = Vec::new();
        for aggregate in level {
            members.extend(aggregate.get::<Array>()?.iter());
        }
        shape.push(count);
        level = members;
        element = member_at(element, 0)?;
    }
    if !level.iter().all(|number| is_dense_element(element, number)) {
        return None;
    }
    let shaped = if lanes(ty).is_some() { ty } else { Type::try_new(TensorType::ranked(shape, element)).ok()? };
    DenseElements::new(shaped, level.into_iter().cloned()).and_then(Attribute::try_new).ok()
}
