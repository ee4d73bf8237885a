//! `@llvm.global_ctors` and `@llvm.global_dtors`, which MLIR has ops for.

use isogloss_ir::attributes::Array;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Attribute, Ir, Op, OpDef, OpName, OpState, SymbolRef, Text, Type};

use crate::attributes::{Linkage, Zero};
use crate::ops::{Func, Global, GlobalCtors, GlobalDtors};
use crate::spelling::{CONSTRUCTORS, DESTRUCTORS};
use crate::types::{ArrayType, StructType, pointer};

/// Replaces the two globals in the root of `ir` by their ops, where those say exactly the same.
pub(super) fn raise_startup_lists(ir: &mut Ir) {
    for (name, op) in [(CONSTRUCTORS, GlobalCtors::op_name()), (DESTRUCTORS, GlobalDtors::op_name())] {
        let is_list = |global: &Global<'_>| global.sym_name() == name;
        let list = ir.root().children().filter_map(Op::cast).find(is_list);
        if let Some((global, state)) = list.and_then(|global| Some((global.id(), op_for(global, op)?))) {
            ir.builder_before(global).insert(state);
            ir.erase_op(global).expect("a global has no result");
        }
    }
}

fn op_for(global: Global<'_>, name: OpName) -> Option<OpState> {
    let entry_type = Type::new(StructType::new([Type::i32(), pointer(0), pointer(0)]));
    let is_basic = |property: &str| matches!(property, "sym_name" | "global_type" | "linkage" | "unnamed_addr");
    let is_plain = global.linkage() == Linkage::Appending
        && global.global_type().get().map(ArrayType::element) == Some(entry_type)
        && global.unnamed_addr() == Some(crate::attributes::UnnamedAddress::None)
        && global.explicit_properties().all(|(property, _)| is_basic(property.as_str()))
        && global.discardable_attributes().is_empty();
    let value = global.initial_value().filter(|_| is_plain)?;

    let tables = SymbolTables::new();
    let is_defined = |name: &Text| {
        let found = global.parent().and_then(|module| tables.lookup(module, name)).and_then(Op::cast::<Func>);
        found.is_some_and(|function| !function.body().is_empty())
    };
    let (mut functions, mut priorities, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for entry in value.get::<Array>()?.iter() {
        let [priority, function, datum] = entry.get::<Array>()?.iter().collect::<Vec<_>>()[..] else { return None };
        let fits = priority.as_i64().is_some()
            && is_defined(function.get::<SymbolRef>()?.root())
            && (datum.is::<SymbolRef>() || datum.is::<Zero>());
        if !fits {
            return None;
        }
        functions.push(function.clone());
        priorities.push(priority.clone());
        data.push(datum.clone());
    }
    // Both ops have these three properties, in this order.
    let mut state = OpState::new(name);
    for (slot, list) in [functions, priorities, data].into_iter().enumerate() {
        state.set_property_at(slot, Some(Attribute::new(Array::from_iter(list))));
    }
    Some(state)
}
