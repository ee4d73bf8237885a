//! The integers that a call passes, whether in registers or in `.param` variables.

use isogloss_ir::{Definition, Op, Value};

use super::conditions::{Term, original};
use crate::analysis::access::Access;
use crate::attributes::Argument;
use crate::ops::{Call, Instruction};
use crate::types::Scalar;

/// What a store of one element stores.
pub(in crate::analysis) fn stored_term(store: Instruction<'_>) -> Option<Term<'_>> {
    match store.arguments().iter().nth(1)? {
        Argument::Integer(number) => Some(Term::Constant(*number)),
        _ => Access::of(store)?.elements[0].map(Term::Value),
    }
}

/// `op` as an unguarded access to the first element of a variable.
fn first_element(op: Op<'_>) -> Option<Access<'_>> {
    let op = op.cast::<Instruction>().filter(|op| op.guard().is_none())?;
    Access::of(op).filter(|access| access.offset == Some(0) && access.elements.len() == 1)
}

/// What `call` passes for `parameter`, if that is an argument of the callee's entry block.
fn operand_for<'a>(call: Call<'a>, parameter: Value<'a>) -> Option<Value<'a>> {
    let Definition::Argument(block, position) = parameter.definition() else { return None };
    call.arguments().get(position).filter(|_| block.is_entry())
}

/// If `value` is a parameter of the function that `call` runs, or is loaded from one, what the call passes for it.
pub(in crate::analysis) fn argument_for<'a>(call: Call<'a>, value: Value<'a>) -> Option<Term<'a>> {
    let is_register = |value: &Value<'a>| Scalar::of(value.ty()).is_some();
    let Some(load) = value.defining_op() else {
        return operand_for(call, value)
            .filter(|argument| is_register(argument) && is_register(&value))
            .map(Term::Value);
    };
    let loaded = first_element(load)?;
    let parameter = loaded.base.filter(|base| !is_register(base))?;
    let variable = operand_for(call, parameter).filter(|argument| !is_register(argument))?;
    let mut writers = variable.users().filter(|&user| user != *call);
    let store = writers.next().filter(|store| writers.next().is_none() && store.block() == call.block())?;
    let stored = first_element(store).filter(|access| access.is_store && store.is_before(*call))?;
    let term = stored_term(store.cast()?)?;
    // A narrower load would need a conversion, but for a `bool`, which is the same in any width.
    let is_flag = matches!(term.value().map_or(term, original), Term::Constant(0..=1));
    let fills = |register: Value<'a>| {
        Scalar::of(register.ty()).is_some_and(|it| i64::from(it.width()) == 8 * loaded.element_size)
    };
    let is_same_width = loaded.element_size == stored.element_size && fills(value) && term.value().is_none_or(fills);
    let is_only_read = || parameter.users().all(|user| first_element(user).is_some_and(|access| !access.is_store));
    ((is_same_width || is_flag) && is_only_read()).then_some(term)
}
