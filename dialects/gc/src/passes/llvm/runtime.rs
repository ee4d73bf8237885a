//! Lowering allocations, safepoints and barriers to calls of the functions that a `gc.runtime` names.

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Attribute, Builder, Diagnostic, Op, OpId, SymbolRef, Type, Value, ValueId, separated};
use isogloss_llvm::attributes::DEBUG_LOCATION;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{address_space, pointer};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;

use super::values::{LlvmTypes, in_space_of};
use crate::ops;

/// A function of the runtime, with its types in LLVM.
#[derive(Clone)]
pub(super) struct Function {
    name: SymbolRef,
    parameters: Vec<Type>,
    pub(super) result: Option<Type>,
    convention: Option<Attribute>,
}

/// The functions of a module's `gc.runtime`.
pub(super) struct Runtime {
    alloc: Option<Function>,
    safepoint: Option<Function>,
    write_barrier: Option<Function>,
}

impl Function {
    /// The one that `runtime` calls `name`; `None` if that is no function.
    pub(super) fn of(runtime: Op<'_>, name: &SymbolRef, types: &LlvmTypes) -> Result<Option<Self>, Diagnostic> {
        let Some(function) = SymbolTables::new().resolve(runtime, name).and_then(Op::cast::<CallableOp>) else {
            return Ok(None);
        };
        let lowered = |ty| types.in_memory(ty).map_err(|why| runtime.error(format_args!("cannot call {name}: {why}")));
        if function.return_types().len() > 1 {
            return Err(runtime.error(format_args!("cannot call {name}, which has several results")));
        }
        Ok(Some(Self {
            name: name.clone(),
            parameters: function.parameter_types().map(lowered).collect::<Result<_, _>>()?,
            result: function.return_types().next().map(lowered).transpose()?,
            convention: function.attribute("CConv").cloned(),
        }))
    }

    pub(super) fn takes_nothing(&self) -> bool {
        self.parameters.is_empty()
    }

    /// Refuses unless it can be called with `arguments`. A pointer fits one in any address space, so that the runtime can
    /// be written in C.
    fn check(&self, arguments: &[Value<'_>], converted: &Converted<'_>) -> Option<Vec<ValueId>> {
        let given = converted.types(arguments.iter().map(|argument| argument.ty()))?;
        let is_pointer = |ty: Type| address_space(ty).is_some() && !ty.is_shaped();
        let fits = |(&given, &wanted): (&Type, &Type)| given == wanted || (is_pointer(given) && is_pointer(wanted));
        if given.len() != self.parameters.len() || !given.iter().zip(&self.parameters).all(fits) {
            let (given, wanted) = (separated(&given, ", "), separated(&self.parameters, ", "));
            converted.refuse(format_args!("it has ({given}), but the runtime's {} takes ({wanted})", self.name));
            return None;
        }
        Some(converted.values(arguments.iter().copied()))
    }

    pub(super) fn call(&self, b: &mut Builder<'_>, arguments: &[ValueId], debug_location: Option<&Attribute>) -> OpId {
        let arguments: Vec<_> =
            arguments.iter().zip(&self.parameters).map(|(&it, &ty)| in_space_of(b, it, ty)).collect();
        let call = llvm::Call::direct(b, &self.name, &arguments, self.result);
        for (name, value) in [("CConv", self.convention.as_ref()), (DEBUG_LOCATION, debug_location)] {
            if let Some(value) = value {
                b.set_attribute(call, name, value.clone());
            }
        }
        call
    }
}

/// `function`, or a refusal that names the `clause` of `gc.runtime` which is missing.
fn required(function: Option<&Function>, clause: &str, converted: &Converted<'_>) -> Option<Function> {
    if function.is_none() {
        converted.refuse(format_args!("the module's 'gc.runtime' names no function for `{clause}`"));
    }
    function.cloned()
}

impl Runtime {
    pub(super) fn of(module: Op<'_>, types: &LlvmTypes) -> Result<Option<Self>, Diagnostic> {
        let Some(runtime) = ops::Runtime::of(module) else { return Ok(None) };
        let function = |name: Option<&SymbolRef>| name.map_or(Ok(None), |name| Function::of(*runtime, name, types));
        Ok(Some(Self {
            alloc: function(runtime.alloc())?,
            safepoint: function(runtime.safepoint())?,
            write_barrier: function(runtime.write_barrier())?,
        }))
    }

    pub(super) fn add_patterns<'s>(&'s self, conversion: Conversion<'s>) -> Conversion<'s> {
        conversion
            .with_for::<ops::Alloc>(|op, converted| self.alloc(op, converted))
            .with_for::<ops::Safepoint>(|op, converted| self.safepoint(op, converted))
            .with_for::<ops::WriteBarrier>(|op, converted| self.write_barrier(op, converted))
            .with_for::<ops::Address>(|op, converted| change_space(converted.value(op.pointer()), pointer(0)))
            .with_for::<ops::Loaded>(|op, converted| change_space(converted.value(op.address()), pointer(13)))
            .with_for::<ops::Runtime>(|_, _| Rewrite::erase())
    }

    fn alloc(&self, op: ops::Alloc<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
        let function = required(self.alloc.as_ref(), "alloc", converted)?;
        if function.result.is_none_or(|ty| address_space(ty).is_none() || ty.is_shaped()) {
            return converted.refuse(format_args!("the runtime's {} must return a pointer", function.name));
        }
        let arguments = function.check(&op.operands().collect::<Vec<_>>(), converted)?;
        let location = op.attribute(DEBUG_LOCATION).cloned();
        Rewrite::replace(move |b| {
            let call = function.call(b, &arguments, location.as_ref());
            let object = b.op(call).result(0).id();
            in_space_of(b, object, pointer(10))
        })
    }

    fn safepoint(&self, op: ops::Safepoint<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
        let function = required(self.safepoint.as_ref(), "safepoint", converted)?;
        let arguments = function.check(&op.operands().collect::<Vec<_>>(), converted)?;
        calls(*op, function, vec![arguments])
    }

    fn write_barrier(&self, op: ops::WriteBarrier<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
        let function = required(self.write_barrier.as_ref(), "write_barrier", converted)?;
        let place: Vec<Value<'_>> = std::iter::once(op.parent()).chain(op.field()).collect();
        let mut all = Vec::new();
        if function.parameters.len() <= place.len() || op.stored().is_empty() {
            all.push(function.check(&place, converted)?);
        } else {
            for stored in op.stored() {
                all.push(function.check(&[place.as_slice(), &[stored]].concat(), converted)?);
            }
        }
        calls(*op, function, all)
    }
}

/// Replaces `op`, which has no results, by a call of `function` with each list of arguments.
fn calls(op: Op<'_>, function: Function, arguments: Vec<Vec<ValueId>>) -> Option<Rewrite> {
    let location = op.attribute(DEBUG_LOCATION).cloned();
    Rewrite::replace(move |b| {
        for arguments in &arguments {
            function.call(b, arguments, location.as_ref());
        }
        Vec::new()
    })
}

fn change_space(value: ValueId, ty: Type) -> Option<Rewrite> {
    Rewrite::replace(move |b| in_space_of(b, value, ty))
}
