//! Instructions that pass values by a convention: calls, closures, and the ways out of a function.

use isogloss_ir::{Op, Value};
use isogloss_lifetime::{Access, Declaration, Ownership};

use super::arguments::{is_lent, received};
use super::memory::allocate;
use super::{Function, is_address, rules};
use crate::attributes::has_option;
use crate::ops::{BeginApply, PartialApply, TryApply, callee_type};
use crate::types::{Convention, FunctionType, Representation};

rules! {
    Apply | BeginApply | TryApply => |f, op, this| match callee_type(op) {
        Some(callee) => f.call(op, &callee, this),
        None => f.unknown_call(op, this),
    };
    PartialApply => |f, op, this| match (op.cast(), callee_type(op)) {
        (Some(op), Some(callee)) => f.bind(op, &callee, this),
        _ => f.unknown_call(op, this),
    };
    AbortApply | EndApply => |f, op, this| {
        this.close(op.operand(0));
        let call = op.operand(0).defining_op();
        call.zip(call.and_then(callee_type)).map(|(call, callee)| {
            op.results().for_each(|result| _ = this.define(result, f.returned(&callee)));
            let yielded = call.results().zip(callee.yields());
            yielded.filter(|(_, slot)| is_lent(slot.convention())).for_each(|(it, _)| _ = this.access(it, Access::Take))
        })
    };
    WitnessMethod => |_, op, this| op.operands().for_each(|opening| _ = this.ignore(opening));

    Return => |f, op, this| {
        match f.returned(&f.signature) {
            Ownership::Owned => _ = this.consume(op.operand(0)),
            _ if lends_result(&f.signature) => _ = this.require_borrowed(op.operand(0)),
            Ownership::Unknown => f.may_consume(this, op.operands()),
            _ => {}
        }
        f.hand_back(op, this, true)
    };
    ReturnBorrow => |f, op, this| {
        this.require_borrowed(op.operand(0));
        op.operands().skip(1).for_each(|scope| _ = this.end_borrow(scope));
        f.hand_back(op, this, true)
    };
    Throw | ThrowAddr | Unwind => |f, op, this| {
        op.operands().for_each(|error| _ = this.consume(error));
        f.hand_back(op, this, false)
    };
    Yield => |f, op, this| {
        op.operands().zip(f.signature.yields()).for_each(|(value, slot)| pass(value, slot.convention(), this))
    };
}

/// Whether a function of type `ty` returns a value that it borrows from `self`.
fn lends_result(ty: &FunctionType) -> bool {
    ty.direct_results().any(|slot| slot.convention() == Convention::Guaranteed)
}

/// Declares what the receiver of `value` does with it, but for an indirect result.
fn pass<'a>(value: Value<'a>, convention: Convention, this: &mut Declaration<'a>) {
    match convention {
        Convention::Owned => this.consume(value),
        Convention::Guaranteed => this.hold(value),
        Convention::In => this.access(value, Access::Take),
        Convention::InGuaranteed => this.hold(value).access(value, Access::Read),
        Convention::Inout | Convention::InCxx => this.hold(value).access(value, Access::Modify),
        Convention::InoutAliasable => this.access(value, Access::Mention),
        _ => this,
    };
}

impl<'a> Function<'a> {
    /// The ownership of the value that a function of type `ty` returns.
    fn returned(&self, ty: &FunctionType) -> Ownership {
        if lends_result(ty) {
            // Some versions of Swift end such a result as a borrow, and others do not.
            return if self.is_ossa { Ownership::Unknown } else { Ownership::None };
        }
        let parts = ty.direct_results().map(|slot| self.if_nontrivial(slot.ty(), received(slot.convention())));
        let parts: Vec<_> = parts.collect();
        let kinds = [Ownership::Owned, Ownership::Unknown, Ownership::Unowned];
        kinds.into_iter().find(|kind| parts.contains(kind)).unwrap_or(Ownership::None)
    }

    fn unknown_call(&self, op: Op<'a>, this: &mut Declaration<'a>) {
        self.may_consume(this, op.operands());
        op.results().for_each(|result| self.give(this, result, Ownership::Unknown));
    }

    fn call(&self, op: Op<'a>, callee: &FunctionType, this: &mut Declaration<'a>) {
        let is_consumed = callee.representation() == Representation::CalleeOwned && !callee.is_noescape();
        let context = match callee.representation() {
            _ if is_consumed => Convention::Owned,
            Representation::CalleeGuaranteed => Convention::Guaranteed,
            _ => Convention::Unowned,
        };
        let passed = op.operands().zip([context].into_iter().chain(callee.arguments().map(|slot| slot.convention())));
        passed.clone().for_each(|(value, convention)| pass(value, convention, this));

        let result_count = callee.results().filter(|slot| slot.convention().is_out()).count();
        for (position, (address, _)) in passed.clone().enumerate().filter(|(_, (_, it))| *it == Convention::Out) {
            match (op.is::<TryApply>(), position > result_count) {
                (true, is_error) => this.access_towards(is_error.into(), address, Access::Initialize),
                (false, false) => this.access(address, Access::Initialize),
                (false, true) => this.access(address, Access::Mention),
            };
        }

        if let Some(op) = op.cast::<TryApply>() {
            op.normal_target().arguments().for_each(|result| _ = this.define(result, self.returned(callee)));
            op.error_target().arguments().for_each(|error| self.give(this, error, Ownership::Owned));
        } else if let Some(op) = op.cast::<BeginApply>() {
            // A later pass is to end a coroutine that is marked so.
            if !has_option(*op, "unresolved") {
                this.open(op.token());
            }
            op.frame().into_iter().for_each(|frame| allocate(frame, this));
            let lent = passed.filter(|&(_, convention)| convention == Convention::Guaranteed);
            lent.for_each(|(value, _)| _ = this.depend(op.token(), value));
            for (value, slot) in op.yielded().zip(callee.yields()) {
                self.receive(this, value, slot.convention());
                // Swift's own output is not held to this.
                if self.has_early_rules
                    && matches!(
                        slot.convention(),
                        Convention::Guaranteed | Convention::InGuaranteed | Convention::Inout
                    )
                {
                    this.confine(op.token()).depend(value, op.token());
                }
            }
        } else {
            this.define(op.result(0), self.returned(callee));
            let lender = op.operands().next_back().filter(|_| lends_result(callee));
            lender.into_iter().for_each(|lender| _ = this.depend(op.result(0), lender));
        }
    }

    fn bind(&self, op: PartialApply<'a>, callee: &FunctionType, this: &mut Declaration<'a>) {
        let (closure, is_on_stack) = (op.result(), op.on_stack());
        self.own(this, closure);
        if !is_on_stack {
            this.consume(op.callee());
        } else if self.is_ossa {
            self.may_consume(this, [op.callee()]);
        } else {
            allocate(closure, this);
        }
        for (value, slot) in op.arguments().rev().zip(callee.parameters().rev()) {
            match slot.convention() {
                _ if !is_address(value) && is_on_stack => _ = this.depend(closure, value),
                _ if !is_address(value) => _ = this.consume(value),
                Convention::In | Convention::InGuaranteed => {
                    this.access(value, if is_on_stack { Access::Read } else { Access::Take });
                }
                other => pass(value, other, this),
            }
        }
    }
}
