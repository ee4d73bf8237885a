//! `--convert-index-to-llvm`

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, OpDef, OpState, Registry, Sign, Value};
use isogloss_llvm::attributes::ICmpPredicate;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::patterns::{Rounded, apply_patterns, extreme, index_cast, rename, rounded_quotient};
use isogloss_passes::conversion::{Conversion, Converted, Lowering};
use isogloss_passes::pass;
use isogloss_passes::rewrite::Rewrite;

use crate::ops::*;

pass! {
    /// Lowers `index` to the `llvm` dialect, with the width that the data layout gives an `index`.
    pub struct ConvertIndexToLlvm("convert-index-to-llvm", SymbolTables, |_, run| {
        apply_patterns(run, "index", add_patterns)
    });
}

pub(super) fn register(registry: &mut Registry) {
    registry.require::<isogloss_llvm::LlvmDialect>().provide(Lowering::new().with_patterns(add_patterns));
}

fn add_patterns(mut conversion: Conversion<'_>) -> Conversion<'_> {
    for (from, to) in [
        (Add::op_name(), llvm::Add::op_name()),
        (Sub::op_name(), llvm::Sub::op_name()),
        (Mul::op_name(), llvm::Mul::op_name()),
        (DivS::op_name(), llvm::SDiv::op_name()),
        (DivU::op_name(), llvm::UDiv::op_name()),
        (RemS::op_name(), llvm::SRem::op_name()),
        (RemU::op_name(), llvm::URem::op_name()),
        (Shl::op_name(), llvm::Shl::op_name()),
        (ShrS::op_name(), llvm::AShr::op_name()),
        (ShrU::op_name(), llvm::LShr::op_name()),
        (And::op_name(), llvm::And::op_name()),
        (Or::op_name(), llvm::Or::op_name()),
        (XOr::op_name(), llvm::Xor::op_name()),
    ] {
        conversion = conversion.with_for_name(from, move |op, converted| rename(op, converted, to));
    }
    conversion
        .with_for::<MaxS>(|op, converted| extreme(*op, converted, ICmpPredicate::Sgt))
        .with_for::<MaxU>(|op, converted| extreme(*op, converted, ICmpPredicate::Ugt))
        .with_for::<MinS>(|op, converted| extreme(*op, converted, ICmpPredicate::Slt))
        .with_for::<MinU>(|op, converted| extreme(*op, converted, ICmpPredicate::Ult))
        .with_for::<CeilDivS>(|op, converted| rounded_quotient(*op, converted, Rounded::Up))
        .with_for::<CeilDivU>(|op, converted| rounded_quotient(*op, converted, Rounded::UnsignedUp))
        .with_for::<FloorDivS>(|op, converted| rounded_quotient(*op, converted, Rounded::Down))
        .with_for::<CastS>(|op, converted| index_cast(*op, converted, Sign::Signed))
        .with_for::<CastU>(|op, converted| index_cast(*op, converted, Sign::Unsigned))
        .with_for::<Constant>(|op, converted| constant(op.result(), op.value(), converted))
        .with_for::<BoolConstant>(|op, converted| constant(op.result(), op.value().into(), converted))
        .with_for::<SizeOf>(|op, converted| {
            constant(op.result(), converted.ty(op.result().ty())?.integer_width()?.into(), converted)
        })
        .with(compare)
}

fn constant(result: Value<'_>, value: i64, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut header = OpState::new(llvm::Constant::op_name());
    header.set_attribute("value", Attribute::integer(converted.ty(result.ty())?, value));
    Rewrite::rename(header)
}

fn compare(op: Cmp<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let predicate = ICmpPredicate::from_keyword(op.predicate().keyword())?;
    let (lhs, rhs) = (converted.value(op.lhs()), converted.value(op.rhs()));
    Rewrite::replace(move |b| llvm::ICmp::build(b, predicate, lhs, rhs))
}
