//! The types that an instruction expects of its operands, from which [`inference`](super::inference) works backwards.
//!
//! For example, `store %value to %address` expects `%value` to have the type that `%address` points to.

use std::borrow::Cow;

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Op, Type, Value, ValueId};

use super::names::builtin;
use super::results::plain_tuple;
use crate::Typing;
use crate::ops::{self, address_of, callee_type};
use crate::types::{self, FunctionType, Slot, StorageType};

/// The type that an operand has if the instruction is valid.
pub(super) struct Expectation {
    pub(super) value: ValueId,
    pub(super) ty: Type,
    /// Whether the verifier demands this very type, and not just one that may equal it.
    pub(super) is_exact: bool,
}

/// The builtins whose name ends in the type of their operands, or of the first two.
const NUMERIC_BUILTINS: &str = "add and ashr assumeNonNegative cmp fadd fcmp fdiv fmul fneg fpext fptosi fptoui \
    fptrunc frem fsub lshr mul or sadd sdiv sext sextOrBitCast shl sitofp smul srem ssub sub trunc truncOrBitCast uadd \
    udiv uitofp umul urem usub xor zext zextOrBitCast";

/// Computes the expectations of the ops in one body.
pub(super) struct Expectations<'t> {
    typing: &'t Typing,
    /// The type of the function as its body sees it. A global has none.
    signature: Option<Cow<'static, FunctionType>>,
}

impl<'t> Expectations<'t> {
    /// For the body of `function`, which may also be a global.
    pub(super) fn new(function: Op<'_>, typing: &'t Typing) -> Self {
        let signature = function.attribute("function_type").and_then(|ty| ty.as_type()?.get::<FunctionType>());
        Self { typing, signature: signature.and_then(|it| it.without_pattern().ok()) }
    }

    pub(super) fn of(&self, op: Op<'_>) -> Vec<Expectation> {
        match op.cast::<BranchOp>() {
            Some(branch) => of_branch(branch),
            None => self.of_instruction(op).unwrap_or_default(),
        }
    }

    /// `op` has not been verified, but its template has given it all the operands that are indexed here.
    fn of_instruction(&self, op: Op<'_>) -> Option<Vec<Expectation>> {
        let in_order = |types: Vec<Type>| Some(pair_up(op.operands(), types));
        let all_but_first = |ty: Type| Some(pair_up(op.operands().skip(1), std::iter::repeat(ty)));
        if let Some(callee) = callee_type(op) {
            // From the end, since a `partial_apply` binds the last ones.
            return Some(pair_up(op.operands().skip(1).rev(), callee.arguments().map(Slot::value_type).rev()));
        }
        let operand = |position: usize| op.operand(position).ty();
        let text = |name: &str| op.attribute(name)?.as_text();
        match op.name().as_str().strip_prefix("sil.")? {
            "store" | "assign" | "store_borrow" => in_order(vec![types::pointee(operand(1))?, address_of(operand(0))?]),
            "store_weak" | "store_unowned" => {
                in_order(vec![types::pointee(operand(1))?.get().map(StorageType::referent)?])
            }
            "copy_addr" | "explicit_copy_addr" | "mark_unresolved_move_addr" => in_order(vec![operand(1), operand(0)]),
            "return" | "return_borrow" => in_order(vec![self.signature.as_ref()?.return_type()]),
            "throw" => in_order(vec![self.signature.as_ref()?.error()?.ty()]),
            "yield" => in_order(self.signature.as_ref()?.yields().map(Slot::value_type).collect()),
            "cond_fail" => in_order(vec![Type::i1()]),
            "struct" => in_order(self.typing.field_types(op.result(0).ty())?),
            "tuple" => in_order(plain_tuple(op.result(0).ty())?.types().collect()),
            "enum" => in_order(vec![self.typing.member_type(op.result(0).ty(), text("case")?)?]),
            "select_enum" | "select_enum_addr" => all_but_first(op.result(0).ty()),
            "switch_value" => all_but_first(operand(0)),
            "builtin" => in_order(vec![number_type(text("operation")?.as_str()?)?; 2]),
            _ => None,
        }
    }
}

/// The type of the operands of a builtin such as `cmp_slt_Int64` or `zext_Int8_Word`.
fn number_type(name: &str) -> Option<Type> {
    let mut words = name.split('_');
    let stem = words.next()?;
    let first_type = words.find(|word| word.starts_with(|it: char| it.is_ascii_uppercase()))?;
    let is_numeric = NUMERIC_BUILTINS.split(' ').any(|known| known == stem);
    is_numeric.then(|| builtin(first_type))
}

/// A branch must pass exactly the types of the block arguments, which are always printed.
fn of_branch(branch: BranchOp<'_>) -> Vec<Expectation> {
    let mut expectations = Vec::new();
    if branch.is::<ops::CondBr>() {
        expectations.push(Expectation { value: branch.operand(0).id(), ty: Type::i1(), is_exact: true });
    }
    for (block, passed) in branch.edges() {
        for (value, argument) in passed.zip(block.arguments()) {
            expectations.push(Expectation { value: value.id(), ty: argument.ty(), is_exact: true });
        }
    }
    expectations
}

/// Expects each of `values` to be compatible with the type at the same position in `types`.
fn pair_up<'a>(values: impl Iterator<Item = Value<'a>>, types: impl IntoIterator<Item = Type>) -> Vec<Expectation> {
    values.zip(types).map(|(value, ty)| Expectation { value: value.id(), ty, is_exact: false }).collect()
}
