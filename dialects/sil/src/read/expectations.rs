//! What an instruction tells of the types of its operands.

use std::borrow::Cow;

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Op, Type, Value, ValueId};

use super::types::builtin;
use crate::Typing;
use crate::ops::{self, address_of, callee_type};
use crate::types::{self, FunctionType, Slot, StorageType, TupleType, bare};

/// The type that an operand has if the instruction is valid.
pub(super) struct Expectation {
    pub(super) value: ValueId,
    pub(super) ty: Type,
    /// Whether the verifier demands this very type, and not just one that may equal it.
    pub(super) is_exact: bool,
}

/// The builtins whose name ends in the type of their operands, or of the first two.
const ON_NUMBERS: &str = "add and ashr assumeNonNegative cmp fadd fcmp fdiv fmul fneg fpext fptosi fptoui fptrunc frem \
    fsub lshr mul or sadd sdiv sext sextOrBitCast shl sitofp smul srem ssub sub trunc truncOrBitCast uadd udiv uitofp \
    umul urem usub xor zext zextOrBitCast";

/// What the expectations in one function depend on.
pub(super) struct Expectations<'t> {
    typing: &'t Typing,
    signature: Option<Cow<'static, FunctionType>>,
}

impl<'t> Expectations<'t> {
    /// Those in the body of `function`, which may be a global too.
    pub(super) fn new(function: Op<'_>, typing: &'t Typing) -> Self {
        let signature = function.attribute("function_type").and_then(|ty| ty.as_type()?.get::<FunctionType>());
        Self { typing, signature: signature.and_then(|it| it.without_pattern().ok()) }
    }

    pub(super) fn of(&self, op: Op<'_>) -> Vec<Expectation> {
        let Some(branch) = op.cast::<BranchOp>() else {
            let loose = |(value, ty): (Value<'_>, Type)| Expectation { value: value.id(), ty, is_exact: false };
            return self.pairs(op).unwrap_or_default().into_iter().map(loose).collect();
        };
        let exact = |value: Value<'_>, ty| Expectation { value: value.id(), ty, is_exact: true };
        let mut found = Vec::from_iter(op.is::<ops::CondBr>().then(|| exact(op.operand(0), Type::i1())));
        for (block, passed) in branch.edges() {
            found.extend(passed.zip(block.arguments()).map(|(value, argument)| exact(value, argument.ty())));
        }
        found
    }

    /// Operands of `op`, each with its type. The op has not been verified, but its template gave it its operands.
    fn pairs<'a>(&self, op: Op<'a>) -> Option<Vec<(Value<'a>, Type)>> {
        let in_order = |types: Vec<Type>| Some(op.operands().zip(types).collect());
        let all_but_first = |ty: Type| Some(op.operands().skip(1).map(|value| (value, ty)).collect());
        if let Some(callee) = callee_type(op) {
            // From the end, since a `partial_apply` binds the last ones.
            return Some(op.operands().skip(1).rev().zip(callee.arguments().map(Slot::value_type).rev()).collect());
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
            "tuple" => {
                let tuple = Some(bare(op.result(0).ty())).filter(|&ty| !types::is_open(ty))?;
                in_order(tuple.get::<TupleType>()?.types().collect())
            }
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
    Some(builtin(first_type)).filter(|_| ON_NUMBERS.split(' ').any(|known| known == stem))
}
