//! The dialect's canonicalization pattern, its constants, and its rules for inlining.

use isogloss_ir::types::FunctionType;
use isogloss_ir::{Attribute, Builder, Registry, SymbolRef, Type, ValueId};
use isogloss_passes::Inlining;
use isogloss_passes::rewrite::{ConstantMaker, Patterns, Rewrite};

use crate::ops::{Call, CallIndirect, Constant};

pub(crate) fn register(registry: &mut Registry) {
    registry.provide(Patterns::new().with(call_known_function));
    registry.provide(ConstantMaker::new(make_function)).provide(Inlining::all());
}

/// Builds the `func.constant` for a value that has folded to the name of a function.
fn make_function(builder: &mut Builder<'_>, value: &Attribute, ty: Type) -> Option<ValueId> {
    let symbol = value.get::<SymbolRef>()?;
    if !symbol.is_flat() || !ty.is::<FunctionType>() {
        return None;
    }
    Some(Constant::build(builder, symbol.clone(), ty))
}

/// Rewrites `call_indirect (constant @f)` to `call @f`.
fn call_known_function(call: CallIndirect<'_>) -> Option<Rewrite> {
    let function = call.callee().defined_by::<Constant>()?.value().clone();
    let arguments = call.arguments().ids();
    let results: Vec<Type> = call.returned().types().collect();
    let arg_attrs = call.arg_attrs().cloned();
    let res_attrs = call.res_attrs().cloned();
    Rewrite::replace(move |b| {
        Call::builder(function, &arguments, &results).arg_attrs(arg_attrs).res_attrs(res_attrs).build(b)
    })
}
