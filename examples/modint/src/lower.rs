//! The pass that lowers `modint` to `arith`.

use isogloss::arith::ops as arith;
use isogloss::passes::conversion::{Conversion, Converted};
use isogloss::prelude::*;

use crate::ops::{Add, Constant, Lift, Mul, Pow, Reduce};
use crate::types::{ModInt, modulus_of};

pass! {
    /// Lowers the `modint` dialect to `arith`. Powers must have been expanded.
    pub struct ConvertModIntToArith("convert-modint-to-arith", Anchor, convert);
}

fn convert(_: &ConvertModIntToArith, run: &mut Run<'_>) -> Verdict {
    let conversion = Conversion::new()
        .types(|ty| Some(if ty.is::<ModInt>() { Type::i64() } else { ty }))
        .illegal_dialect("modint")
        .retype_others()
        .with(lower_constant)
        .with(lower_reduce)
        .with(lower_lift)
        .with(lower_add)
        .with(lower_mul)
        .with(refuse_pow);
    let module = run.root().id();
    conversion.apply(run, module)
}

fn lower_constant(constant: Constant<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    let value = constant.value();
    Rewrite::replace(move |builder| arith::Constant::integer(builder, Type::i64(), value))
}

fn lower_reduce(reduce: Reduce<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (input, modulus) = (converted.value(reduce.input()), modulus_of(reduce.result()));
    Rewrite::replace(move |builder| build_remainder(builder, input, modulus))
}

fn lower_lift(lift: Lift<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    Rewrite::replace_by([converted.value(lift.input())])
}

fn lower_add(add: Add<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (lhs, rhs) = (converted.value(add.lhs()), converted.value(add.rhs()));
    let modulus = modulus_of(add.result());
    Rewrite::replace(move |builder| {
        let sum = arith::AddI::build(builder, lhs, rhs);
        build_remainder(builder, sum, modulus)
    })
}

fn lower_mul(mul: Mul<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (lhs, rhs) = (converted.value(mul.lhs()), converted.value(mul.rhs()));
    let modulus = modulus_of(mul.result());
    Rewrite::replace(move |builder| {
        // A modulus has 32 bits, so the product fits an unsigned 64-bit integer.
        let product = arith::MulI::build(builder, lhs, rhs);
        build_remainder(builder, product, modulus)
    })
}

fn refuse_pow(_: Pow<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    converted.refuse("run --modint-expand-pow first")
}

fn build_remainder(builder: &mut Builder<'_>, value: ValueId, modulus: i64) -> ValueId {
    let modulus = arith::Constant::integer(builder, Type::i64(), modulus);
    arith::RemUI::build(builder, value, modulus)
}
