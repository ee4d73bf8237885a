//! What the dialect gives to the generic passes.

use isogloss_ir::types::FunctionType;
use isogloss_ir::{Attribute, Builder, Registry, SymbolRef, Type, ValueId};
use isogloss_passes::Inlining;
use isogloss_passes::rewrite::{ConstantMaker, Patterns, Rewrite};

use crate::ops::{Call, CallIndirect, Constant};

pub(crate) fn register(registry: &mut Registry) {
    registry.provide(Patterns::new().with(call_known_function));
    registry.provide(ConstantMaker::new(make_function)).provide(Inlining::all());
}

fn make_function(builder: &mut Builder<'_>, value: &Attribute, ty: Type) -> Option<ValueId> {
    let symbol = value.get::<SymbolRef>().filter(|symbol| symbol.is_flat() && ty.is::<FunctionType>())?;
    Some(Constant::build(builder, symbol.clone(), ty))
}

/// call_indirect (constant @f) = call @f
fn call_known_function(call: CallIndirect<'_>) -> Option<Rewrite> {
    let function = call.callee().defined_by::<Constant>()?.value().clone();
    let (arguments, results) = (call.arguments().ids(), call.returned().types().collect::<Vec<_>>());
    let (arg_attrs, res_attrs) = (call.arg_attrs().cloned(), call.res_attrs().cloned());
    Rewrite::replace(move |b| {
        Call::builder(function, &arguments, &results).arg_attrs(arg_attrs).res_attrs(res_attrs).build(b)
    })
}
