//! What each op computes. The interpreter holds a `!modint.int` as a 64-bit integer.

use isogloss::passes::interpreter::{Interpret, Machine, Outcome, Step};
use isogloss::prelude::*;

use crate::ops::{Add, Constant, Lift, Mul, Pow, Reduce};
use crate::simplify::multiply;
use crate::types::modulus_of;

pub(crate) fn register(registry: &mut Registry) {
    registry.attach::<dyn Interpret, Constant>();
    registry.attach::<dyn Interpret, Reduce>();
    registry.attach::<dyn Interpret, Lift>();
    registry.attach::<dyn Interpret, Add>();
    registry.attach::<dyn Interpret, Mul>();
    registry.attach::<dyn Interpret, Pow>();
}

impl<'a> Interpret<'a> for Constant<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(self.value()))
    }
}

impl<'a> Interpret<'a> for Reduce<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let input = machine.i64(self.input())? as u64;
        let modulus = modulus_of(self.result()) as u64;
        Ok(Step::result((input % modulus) as i64))
    }
}

impl<'a> Interpret<'a> for Lift<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(machine.get(self.input())?))
    }
}

impl<'a> Interpret<'a> for Add<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (lhs, rhs) = (machine.i64(self.lhs())?, machine.i64(self.rhs())?);
        Ok(Step::result((lhs + rhs) % modulus_of(self.result())))
    }
}

impl<'a> Interpret<'a> for Mul<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (lhs, rhs) = (machine.i64(self.lhs())?, machine.i64(self.rhs())?);
        Ok(Step::result(multiply(lhs, rhs, modulus_of(self.result()))))
    }
}

impl<'a> Interpret<'a> for Pow<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (mut square, modulus) = (machine.i64(self.base())?, modulus_of(self.result()));
        let mut product = 1;
        for bit in 0..=self.exponent().ilog2() {
            if self.exponent() & (1 << bit) != 0 {
                product = multiply(product, square, modulus);
            }
            square = multiply(square, square, modulus);
        }
        Ok(Step::result(product))
    }
}
