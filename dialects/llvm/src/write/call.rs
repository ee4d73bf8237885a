//! `call`, and what `invoke` and `callbr` share with it.

use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{Attribute, Op, Text, Values};

use super::Writer;
use crate::attributes::TailCall;
use crate::ops::{self, CallSiteOp};
use crate::types::{address_space, void};

impl<'a> Writer<'a> {
    /// Writes a call of any of the three kinds, up to its successors.
    pub(super) fn call(&mut self, op: Op<'a>, opcode: &str) -> &mut Self {
        let Some(call) = op.cast::<CallSiteOp>() else { return self.foreign() };
        let tail = op.cast::<ops::Call>().map_or(TailCall::None, ops::Call::tail);
        let space = self.callee_address_space(call).filter(|&space| space != 0 || self.states_code_spaces);
        self.tail(tail).text(opcode).flags(op).convention(op).call_type(op, space);
        if let Some(callee) = call.direct_callee() {
            self.symbol(callee.root());
        } else if let Some(assembly) = ops::assembly(op.operand(0)) {
            self.assembly(assembly);
        } else {
            self.value(op.operand(0));
        }

        self.text("(").arguments(op, call.passed());
        // A `musttail` call in a variadic function hands on the variadic arguments, and must say so.
        let caller = op.parent().and_then(Op::cast::<ops::Func>);
        if tail == TailCall::MustTail && caller.is_some_and(|caller| caller.signature().is_variadic()) {
            self.text_if(!call.passed().is_empty(), ", ").text("...");
        }
        self.text(")").function_attributes(op).bundles(call.bundles())
    }

    fn callee_address_space(&self, call: CallSiteOp<'a>) -> Option<u32> {
        let Some(callee) = call.direct_callee() else { return address_space(call.operand(0).ty()) };
        let function: ops::Func<'a> = self.symbols.get(callee.root())?.cast()?;
        function.addr_space().map(|space| space as u32)
    }

    /// Writes the `tail` before a call, if it has one.
    pub(super) fn tail(&mut self, tail: TailCall) -> &mut Self {
        if tail == TailCall::None { self } else { self.text(tail.keyword()).text(" ") }
    }

    /// Writes what stands between the convention of a call and its callee. The type is that of the result, but a variadic
    /// call must state that of the whole function.
    fn call_type(&mut self, call: Op<'a>, space: Option<u32>) -> &mut Self {
        let variadic_type = call.attribute("var_callee_type").and_then(Attribute::as_type);
        let ty = variadic_type.or(call.results().types().next()).unwrap_or(void());
        self.value_attributes(call, RESULT_ATTRIBUTES, 0).address_space(space).text(" ").ty(ty).text(" ")
    }

    pub(super) fn arguments(&mut self, call: Op<'a>, arguments: Values<'a>) -> &mut Self {
        self.list(arguments.enumerate(), |w, (position, argument)| {
            w.ty(argument.ty()).value_attributes(call, ARGUMENT_ATTRIBUTES, position).text(" ").value(argument)
        })
    }

    /// Writes ` [ "tag"(i32 %0), ... ]` if there are any bundles.
    pub(super) fn bundles(&mut self, bundles: impl Iterator<Item = (&'a Text, Values<'a>)>) -> &mut Self {
        let mut has_bundles = false;
        for (tag, values) in bundles {
            self.text(if has_bundles { ", " } else { " [ " });
            self.string(tag).text("(").list(values, Self::typed_value).text(")");
            has_bundles = true;
        }
        self.text_if(has_bundles, " ]")
    }
}
