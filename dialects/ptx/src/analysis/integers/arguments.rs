//! Traces a parameter back to the integer that a call passes for it.
//!
//! For a parameter in a register, that is the call's operand. Compilers mostly pass arguments in `.param` variables,
//! though: the caller stores to one just before the call, and the callee loads from its own. That pattern is recognised
//! if each side does nothing else with its variable.

use isogloss_ir::{Definition, Op, Value};

use super::conditions::{Term, copy_source};
use crate::analysis::access::Access;
use crate::attributes::Argument;
use crate::ops::{Call, Instruction};
use crate::types::Scalar;

/// The integer or register that a scalar store writes.
pub(in crate::analysis) fn stored_term(store: Instruction<'_>) -> Option<Term<'_>> {
    match store.arguments().iter().nth(1)? {
        Argument::Integer(number) => Some(Term::Constant(*number)),
        _ => Access::of(store)?.elements[0].map(Term::Value),
    }
}

/// `op` as an access, if it is unguarded and reaches just the first element of its base.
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
    // The callee loads `value` from a `.param` variable.
    let loaded = first_element(load)?;
    let parameter = loaded.base.filter(|base| !is_register(base))?;
    let variable = operand_for(call, parameter).filter(|argument| !is_register(argument))?;
    // The caller's variable is used only by the call and by one store before it.
    let mut writers = variable.users().filter(|&user| user != *call);
    let store = writers.next().filter(|store| writers.next().is_none() && store.block() == call.block())?;
    let stored = first_element(store).filter(|access| access.is_store && store.is_before(*call))?;
    let term = stored_term(store.cast()?)?;
    // If the widths differ, the load converts the value. That changes nothing for a `bool`.
    let is_flag = matches!(term.value().map_or(term, copy_source), Term::Constant(0..=1));
    let fills = |register: Value<'a>| {
        Scalar::of(register.ty()).is_some_and(|scalar| i64::from(scalar.width()) == 8 * loaded.element_size)
    };
    let is_same_width = loaded.element_size == stored.element_size && fills(value) && term.value().is_none_or(fills);
    // A callee may also write to its parameter.
    let is_only_read = || parameter.users().all(|user| first_element(user).is_some_and(|access| !access.is_store));
    ((is_same_width || is_flag) && is_only_read()).then_some(term)
}
