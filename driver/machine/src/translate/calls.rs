//! Calls of functions.

use isogloss_ir::{Op, Type};
use isogloss_llvm::attributes::{CallingConvention, TailCall, has_attribute};
use isogloss_llvm::ops::{self, CallSiteOp, Func};
use smallvec::SmallVec;

use super::{Surroundings, Translator};
use crate::abi::{Parameter, Plan, Prototype, Side, check_convention};
use crate::code::Reference;
use crate::emit::{Callee, Continuation};
use crate::shape::Shapes;
use crate::unsupported::{Fallible, refuse};

pub(crate) fn prototype_of(function: Func<'_>, shapes: &mut Shapes) -> Fallible<Prototype> {
    let signature = function.signature();
    prototype(signature.inputs(), signature.returned(), signature.is_variadic(), &[*function], shapes)
}

/// `ops` are those whose attributes say how the values are passed.
fn prototype(
    parameters: impl Iterator<Item = Type>,
    result: Option<Type>,
    is_variadic: bool,
    ops: &[Op<'_>],
    shapes: &mut Shapes,
) -> Fallible<Prototype> {
    let parameters = parameters.enumerate().map(|(position, ty)| Parameter::argument(ty, ops, position, shapes));
    let result = result.filter(|&ty| ty != isogloss_llvm::types::void()).map(|ty| Parameter::result(ty, ops));
    Ok(Prototype { parameters: parameters.collect::<Fallible<_>>()?, result, is_variadic })
}

pub(super) fn is_tail_call(op: Op<'_>) -> bool {
    op.cast::<ops::Call>().is_some_and(|call| call.tail() == TailCall::MustTail)
}

/// Whether `function` is one like `setjmp`. A front end may declare that without the attribute.
pub(super) fn is_setjmp(function: Op<'_>) -> bool {
    const NAMES: [&str; 6] = ["setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext"];
    let name = function.symbol_name().and_then(|name| name.as_str());
    has_attribute(function, "returns_twice") || name.is_some_and(|name| NAMES.contains(&name))
}

pub(super) fn returns_twice<'a>(call: Op<'a>, surroundings: &Surroundings<'_, 'a>) -> bool {
    match call.cast::<CallSiteOp>().and_then(|site| surroundings.symbols.named(site.direct_callee()?.root())) {
        Some(callee) => surroundings.setjmps.contains(&callee.id),
        None => has_attribute(call, "returns_twice"),
    }
}

/// Refuses to pass a wide vector where other code, which `function` may share a target with, has one register for it.
pub(super) fn check_vector_registers(function: Func<'_>, plan: &Plan) -> Fallible<()> {
    let has_avx = || function.target_features().is_some_and(|it| it.features().any(|name| name.as_bytes() == b"+avx"));
    if plan.has_wide_vector && has_avx() {
        refuse!("a vector of more than 128 bits cannot be passed to or from other modules in a register of AVX");
    }
    Ok(())
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn call(&mut self, op: ops::Call<'a>) -> Fallible<()> {
        if !is_tail_call(*op) {
            return self.call_site(*op, op.convention(), Continuation::Next);
        }
        if self.dynamic_stack.is_some() || self.is_intrinsic_call(*op) {
            refuse!("`musttail` is not supported for an intrinsic, or in a function with dynamic stack slots");
        }
        self.call_site(*op, op.convention(), Continuation::Tail)
    }

    pub(super) fn is_intrinsic_call(&self, op: Op<'a>) -> bool {
        let callee = op.cast::<CallSiteOp>().and_then(|site| site.direct_callee());
        callee.is_some_and(|symbol| symbol.root().as_bytes().starts_with(b"llvm."))
    }

    pub(super) fn call_site(
        &mut self,
        op: Op<'a>,
        convention: &CallingConvention,
        continuation: Continuation,
    ) -> Fallible<()> {
        let site: CallSiteOp<'a> = op.cast().expect("it is a call or an invoke");
        if let Some(name) = site.direct_callee().filter(|_| self.is_intrinsic_call(op)) {
            return self.intrinsic_by_name(op, name.root(), site.passed());
        }
        if let Some((tag, _)) = site.bundles().next() {
            refuse!("the operand bundle {tag:?} is not supported");
        }
        let declared = site.direct_callee().map(|symbol| self.surroundings.symbols.find(symbol)).transpose()?;
        let mut arguments = Vec::with_capacity(site.passed().len());
        for argument in site.passed() {
            arguments.push(self.get(argument)?);
        }

        let ops: SmallVec<[Op<'a>; 2]> = [op].into_iter().chain(declared.map(|callee| callee.op)).collect();
        // Only other code looks at the number of vector registers that a variadic call uses.
        let is_ours = declared.is_some_and(|callee| callee.op.cast::<Func>().is_some_and(|it| it.linkage().is_local()));
        let is_variadic = site.variadic_type().is_some() && !is_ours;
        let prototype =
            prototype(site.passed().types(), op.result_types().next(), is_variadic, &ops, self.emit.shapes)?;
        let plan = self.emit.plan(&prototype)?;
        check_convention(convention, &plan, Side::Caller)?;
        if plan.self_register.is_some() {
            refuse!("a call with a `swiftself` argument is not supported");
        }
        if !is_ours {
            check_vector_registers(self.function, &plan)?;
        }
        let is_tail = matches!(continuation, Continuation::Tail);
        let own = &self.entry.plan;
        let returns_alike =
            plan.results == own.results && plan.result_address.is_some() == own.result_address.is_some();
        if is_tail && (plan.stack_alignment > 0 || is_variadic || !returns_alike) {
            refuse!("a `musttail` call must have its arguments in registers, and return what its function does");
        }
        let callee = match (declared, site.code()) {
            (Some(declared), _) => Callee::Direct(Reference::Symbol(declared.id)),
            (None, code) => Callee::Indirect(self.get_pointer(code.expect("a call has a callee or code"))?),
        };
        let parts = self.emit.call(callee, &prototype, &plan, &arguments, continuation)?;
        match op.results().next().filter(|_| !is_tail && prototype.result.is_some()) {
            Some(result) => self.set(result, parts),
            None => Ok(()),
        }
    }

    pub(super) fn next_argument(&mut self, op: ops::VaArg<'a>) -> Fallible<()> {
        let (list, scalar) = (self.get_pointer(op.list())?, self.scalar_of(op.result())?);
        let argument = self.emit.next_argument(list, scalar)?;
        self.set_scalar(op.result(), argument)
    }
}
