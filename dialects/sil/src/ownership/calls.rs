//! The rules for instructions that pass values by a convention: calls, closures, and the exits of a function.

use isogloss_ir::{Op, Value};
use isogloss_lifetime::{Access, Declaration, Ownership};

use super::arguments::{from_convention, stays_initialized};
use super::memory::declare_stack_allocation;
use super::{FunctionRules, RuleTable, is_address};
use crate::attributes::has_option;
use crate::ops::{BeginApply, PartialApply, TryApply, callee_type};
use crate::types::{Convention, FunctionType, Representation};

/// The positions of the successors of a `try_apply`.
const NORMAL_SUCCESSOR: usize = 0;
const ERROR_SUCCESSOR: usize = 1;

pub(super) fn add_rules(table: &mut RuleTable) {
    table.add(op_names![Apply, BeginApply, TryApply], |function, op, effects| match callee_type(op) {
        Some(callee) => function.declare_call(op, &callee, effects),
        None => function.declare_unknown_call(op, effects),
    });
    table.add(op_names![PartialApply], |function, op, effects| match (op.cast(), callee_type(op)) {
        (Some(partial_apply), Some(callee)) => function.declare_closure(partial_apply, &callee, effects),
        _ => function.declare_unknown_call(op, effects),
    });
    table.add(op_names![AbortApply, EndApply], |function, op, effects| function.declare_coroutine_end(op, effects));
    // The operand only says which op opened the type. Its value is not needed, so it may be dead.
    table.add(op_names![WitnessMethod], |_, op, effects| {
        for opening in op.operands() {
            effects.ignore(opening);
        }
    });

    table.add(op_names![Return], |function, op, effects| {
        let ownership = function.result_ownership(&function.signature);
        if ownership == Ownership::Owned {
            effects.consume(op.operand(0));
        } else if returns_borrow(&function.signature) {
            effects.require_borrowed(op.operand(0));
        } else if ownership == Ownership::Unknown {
            function.may_consume(effects, op.operands());
        }
        function.declare_memory_at_exit(op, effects);
    });
    table.add(op_names![ReturnBorrow], |function, op, effects| {
        effects.require_borrowed(op.operand(0));
        for scope in op.operands().skip(1) {
            effects.end_borrow(scope);
        }
        function.declare_memory_at_exit(op, effects);
    });
    table.add(op_names![Throw, ThrowAddr, Unwind], |function, op, effects| {
        for error in op.operands() {
            effects.consume(error);
        }
        function.declare_memory_at_exit(op, effects);
    });
    table.add(op_names![Yield], |function, op, effects| {
        for (value, slot) in op.operands().zip(function.signature.yields()) {
            declare_passed(value, slot.convention(), effects);
        }
    });
}

/// Whether a function of type `ty` returns a value that it borrows from `self`.
fn returns_borrow(ty: &FunctionType) -> bool {
    ty.direct_results().any(|slot| slot.convention() == Convention::Guaranteed)
}

/// Declares what happens to `value` when it is passed by `convention`. Indirect results are left to the caller of this.
fn declare_passed<'a>(value: Value<'a>, convention: Convention, effects: &mut Declaration<'a>) {
    match convention {
        Convention::Owned => effects.consume(value),
        Convention::Guaranteed => effects.hold(value),
        Convention::In => effects.access(value, Access::Take),
        Convention::InGuaranteed => effects.hold(value).access(value, Access::Read),
        Convention::Inout | Convention::InCxx => effects.hold(value).access(value, Access::Modify),
        Convention::InoutAliasable => effects.access(value, Access::Mention),
        _ => return,
    };
}

/// Each operand of `call` with the convention that passes it. The first is the function value, whose context is passed
/// like an argument.
fn operands_with_conventions<'a>(call: Op<'a>, callee: &FunctionType) -> impl Iterator<Item = (Value<'a>, Convention)> {
    let context = match callee.representation() {
        Representation::CalleeOwned if !callee.is_noescape() => Convention::Owned,
        Representation::CalleeGuaranteed => Convention::Guaranteed,
        _ => Convention::Unowned,
    };
    let arguments = callee.arguments().map(|slot| slot.convention());
    call.operands().zip(std::iter::once(context).chain(arguments))
}

/// Declares that `call` initialises its indirect results if it returns, and its indirect error if it throws.
fn declare_indirect_results<'a>(call: Op<'a>, callee: &FunctionType, effects: &mut Declaration<'a>) {
    let indirect_results = callee.indirect_result_count();
    for (position, (address, slot)) in call.operands().skip(1).zip(callee.arguments()).enumerate() {
        if slot.convention() != Convention::Out {
            continue;
        }
        let is_error = position >= indirect_results;
        if call.is::<TryApply>() {
            let successor = if is_error { ERROR_SUCCESSOR } else { NORMAL_SUCCESSOR };
            effects.access_towards(successor, address, Access::Initialize);
        } else if is_error {
            // This call is known not to throw.
            effects.access(address, Access::Mention);
        } else {
            effects.access(address, Access::Initialize);
        }
    }
}

impl<'a> FunctionRules<'a> {
    /// The ownership of the one value in which a function of type `ty` returns its direct results.
    fn result_ownership(&self, ty: &FunctionType) -> Ownership {
        if returns_borrow(ty) {
            // Some versions of Swift end such a result as a borrow, and others do not.
            return if self.is_ossa { Ownership::Unknown } else { Ownership::None };
        }
        let mut elements = Vec::new();
        for slot in ty.direct_results() {
            elements.push(self.ownership_for_type(slot.ty(), from_convention(slot.convention())));
        }
        // A tuple of results must be consumed if one element must, and may have to be if one element may.
        for ownership in [Ownership::Owned, Ownership::Unknown, Ownership::Unowned] {
            if elements.contains(&ownership) {
                return ownership;
            }
        }
        Ownership::None
    }

    /// Declares a call whose callee has no known type, and so no known conventions.
    fn declare_unknown_call(&self, call: Op<'a>, effects: &mut Declaration<'a>) {
        self.may_consume(effects, call.operands());
        for result in call.results() {
            self.define_by_type(effects, result, Ownership::Unknown);
        }
    }

    /// Declares an `apply`, `try_apply` or `begin_apply` of a function of the type `callee`.
    fn declare_call(&self, call: Op<'a>, callee: &FunctionType, effects: &mut Declaration<'a>) {
        for (value, convention) in operands_with_conventions(call, callee) {
            declare_passed(value, convention, effects);
        }
        declare_indirect_results(call, callee, effects);

        if let Some(call) = call.cast::<TryApply>() {
            for result in call.normal_target().arguments() {
                effects.define(result, self.result_ownership(callee));
            }
            for error in call.error_target().arguments() {
                self.define_by_type(effects, error, Ownership::Owned);
            }
        } else if let Some(call) = call.cast::<BeginApply>() {
            self.declare_coroutine_start(call, callee, effects);
        } else {
            effects.define(call.result(0), self.result_ownership(callee));
            // `self` is the last argument.
            if returns_borrow(callee)
                && let Some(receiver) = call.operands().next_back()
            {
                effects.depend(call.result(0), receiver);
            }
        }
    }

    /// Declares the results of a `begin_apply`. Its token stands for the suspended coroutine.
    fn declare_coroutine_start(&self, call: BeginApply<'a>, callee: &FunctionType, effects: &mut Declaration<'a>) {
        let token = call.token();
        // A coroutine that is marked `unresolved` gets its end from a later pass.
        if !has_option(*call, "unresolved") {
            effects.open(token);
        }
        if let Some(frame) = call.frame() {
            declare_stack_allocation(frame, effects);
        }
        // The coroutine borrows its guaranteed arguments until it ends.
        for (value, convention) in operands_with_conventions(*call, callee) {
            if convention == Convention::Guaranteed {
                effects.depend(token, value);
            }
        }
        for (value, slot) in call.yielded().zip(callee.yields()) {
            let convention = slot.convention();
            self.declare_received(effects, value, convention);
            // What the coroutine only lends may not be used after its end. Swift's own output no longer keeps to that.
            let is_lent = convention == Convention::Guaranteed || stays_initialized(convention);
            if is_lent && self.has_early_rules {
                effects.confine(token).depend(value, token);
            }
        }
    }

    /// Declares an `end_apply` or `abort_apply`, at which the coroutine takes back the memory that it has lent.
    fn declare_coroutine_end(&self, end: Op<'a>, effects: &mut Declaration<'a>) {
        let token = end.operand(0);
        effects.close(token);
        let Some(call) = token.defining_op() else { return };
        let Some(callee) = callee_type(call) else { return };
        for result in end.results() {
            effects.define(result, self.result_ownership(&callee));
        }
        for (address, slot) in call.results().zip(callee.yields()) {
            if stays_initialized(slot.convention()) {
                effects.access(address, Access::Take);
            }
        }
    }

    /// Declares a `partial_apply`. A closure on the heap consumes the values that it captures, whatever their
    /// conventions are, and one on the stack borrows them.
    fn declare_closure(&self, op: PartialApply<'a>, callee: &FunctionType, effects: &mut Declaration<'a>) {
        let closure = op.result();
        let is_on_stack = op.on_stack();
        self.define_owned(effects, closure);
        if !is_on_stack {
            effects.consume(op.callee());
        } else if self.is_ossa {
            self.may_consume(effects, [op.callee()]);
        } else {
            // With ownership a `destroy_value` ends such a closure. Without, a `dealloc_stack` does.
            declare_stack_allocation(closure, effects);
        }
        // The captures are the last parameters of the callee.
        for (capture, slot) in op.arguments().rev().zip(callee.parameters().rev()) {
            if !is_address(capture) {
                if is_on_stack {
                    effects.depend(closure, capture);
                } else {
                    effects.consume(capture);
                }
            } else if matches!(slot.convention(), Convention::In | Convention::InGuaranteed) {
                effects.access(capture, if is_on_stack { Access::Read } else { Access::Take });
            } else {
                declare_passed(capture, slot.convention(), effects);
            }
        }
    }
}
