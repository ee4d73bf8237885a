//! The folds and patterns that `--canonicalize` applies.

use isogloss::passes::rewrite::{ConstantMaker, Fold, Folded, Known};
use isogloss::prelude::*;

use crate::ops::{Add, Constant, Mul, Pow};
use crate::types::{ModInt, modulus_of};

pub(crate) fn register(registry: &mut Registry) {
    registry.attach::<dyn Fold, Add>();
    registry.attach::<dyn Fold, Mul>();
    registry.provide(ConstantMaker::new(build_constant));
    registry.provide(Patterns::new().with(power_of_power));
}

impl<'a> Fold<'a> for Add<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let rhs = known.constant(self.rhs())?.as_i64()?;
        if rhs == 0 {
            return Some(self.lhs().into());
        }
        let lhs = known.constant(self.lhs())?.as_i64()?;
        let sum = (lhs + rhs) % modulus_of(self.result());
        Some(Attribute::integer(Type::i64(), sum).into())
    }
}

impl<'a> Fold<'a> for Mul<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let rhs = known.constant(self.rhs())?.as_i64()?;
        if rhs == 1 {
            return Some(self.lhs().into());
        }
        let lhs = known.constant(self.lhs())?.as_i64()?;
        let product = multiply(lhs, rhs, modulus_of(self.result()));
        Some(Attribute::integer(Type::i64(), product).into())
    }
}

/// The product of two numbers below `modulus`. It can need all 64 bits before it is reduced.
pub(crate) fn multiply(lhs: i64, rhs: i64, modulus: i64) -> i64 {
    (lhs as u64 * rhs as u64 % modulus as u64) as i64
}

/// Turns the attribute that a fold returns into an op.
fn build_constant(builder: &mut Builder<'_>, value: &Attribute, ty: Type) -> Option<ValueId> {
    let value = value.as_i64()?;
    ty.is::<ModInt>().then(|| Constant::build(builder, value, ty))
}

/// (x ^ a) ^ b = x ^ (a * b)
fn power_of_power(outer: Pow<'_>) -> Option<Rewrite> {
    let inner = outer.base().defined_by::<Pow>()?;
    let exponent = inner.exponent().checked_mul(outer.exponent())?;
    let base = inner.base().id();
    Rewrite::replace(move |builder| Pow::build(builder, base, exponent))
}
