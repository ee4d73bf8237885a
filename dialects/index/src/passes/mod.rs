//! The lowering of `index` to `llvm`. This module also registers the dialect's canonicalization patterns.

#[cfg(feature = "to-llvm")]
mod to_llvm;

use isogloss_ir::{Attribute, Builder, Op, OpDef, OpState, Registry, Type, ValueId};
use isogloss_passes::Inlining;
use isogloss_passes::rewrite::{ConstantMaker, Patterns, Rewrite, constant_of, make_constant};
#[cfg(feature = "to-llvm")]
pub use to_llvm::ConvertIndexToLlvm;

use crate::attributes::Predicate;
use crate::ops::*;

pub(crate) fn register(registry: &mut Registry) {
    let associative = [
        Add::op_name(),
        Mul::op_name(),
        MaxS::op_name(),
        MaxU::op_name(),
        MinS::op_name(),
        MinU::op_name(),
        And::op_name(),
        Or::op_name(),
        XOr::op_name(),
    ];
    registry.provide(Patterns::new().with_for_each(associative, gather_constants).with(compare_difference));
    registry.provide(ConstantMaker::new(build_constant)).provide(Inlining::all());
    #[cfg(feature = "to-llvm")]
    to_llvm::register(registry);
}

fn build_constant(b: &mut Builder<'_>, value: &Attribute, ty: Type) -> Option<ValueId> {
    match value.ty().filter(|&own| own == ty)? {
        _ if ty.is_index() => Some(Constant::build(b, value.as_i64()?)),
        _ if ty == Type::i1() => Some(BoolConstant::build(b, value.as_bool()?)),
        // A cast gives an integer of any other width, for which this dialect has no constant.
        _ => make_constant(b, "arith", value, ty),
    }
}

/// `(x op a) op b` becomes `x op (a op b)` for constants `a` and `b`, which a fold may then combine.
fn gather_constants(outer: Op<'_>) -> Option<Rewrite> {
    let inner = outer.operand(0).defining_op().filter(|inner| inner.name() == outer.name() && *inner != outer)?;
    constant_of(inner.operand(1)).and(constant_of(outer.operand(1)))?;
    // Constants that cannot be folded for both widths would be regrouped for ever.
    if constant_of(inner.operand(0)).is_some() {
        return None;
    }
    let (name, x, a, c) = (outer.name(), inner.operand(0).id(), inner.operand(1).id(), outer.operand(1).id());
    Rewrite::replace(move |b| {
        let mut combine = |lhs, rhs| {
            let mut state = OpState::new(name);
            state.add_operands([lhs, rhs]).add_result(Type::index());
            let op = b.insert(state);
            b.op(op).result(0).id()
        };
        let constants = combine(a, c);
        combine(x, constants)
    })
}

/// `x - y == 0` becomes `x == y`, and likewise for `!=`. The difference may wrap, so this does not hold for an order.
fn compare_difference(op: Cmp<'_>) -> Option<Rewrite> {
    let predicate = Some(op.predicate()).filter(|predicate| matches!(predicate, Predicate::Eq | Predicate::Ne))?;
    let is_zero = |value| constant_of(value).and_then(|constant| constant.as_i64()) == Some(0);
    let difference = match (op.lhs(), op.rhs()) {
        (difference, zero) if is_zero(zero) => difference,
        (zero, difference) if is_zero(zero) => difference,
        _ => return None,
    };
    let difference = difference.defined_by::<Sub>()?;
    let (lhs, rhs) = (difference.lhs().id(), difference.rhs().id());
    Rewrite::replace(move |b| Cmp::build(b, predicate, lhs, rhs))
}
