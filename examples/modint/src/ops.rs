//! The ops of the `modint` dialect.

use isogloss::constraints::I64;
use isogloss::prelude::*;
use isogloss::traits::{Commutative, ConstantLike, Pure, SameType};

use crate::types::{ModInt, modulus_of};

/// A constant.
#[op(
    "modint.constant",
    traits(Pure, ConstantLike),
    syntax = "$value attr-dict `:` type($result)",
    verify = verify_constant
)]
pub struct Constant {
    value: Property<i64>,
    result: Output<ModInt>,
}

fn verify_constant(constant: Constant<'_>) -> Verdict {
    let (value, modulus) = (constant.value(), modulus_of(constant.result()));
    ensure!(constant, (0..modulus).contains(&value), "needs a value from 0 to {}, not {value}", modulus - 1);
    Ok(())
}

/// The remainder of an unsigned integer.
#[op("modint.reduce", traits(Pure), syntax = "$input attr-dict `:` type($result)")]
pub struct Reduce {
    input: Operand<I64>,
    result: Output<ModInt>,
}

/// The same number as an ordinary integer.
#[op("modint.lift", traits(Pure), syntax = "$input attr-dict `:` type($input)")]
pub struct Lift {
    input: Operand<ModInt>,
    result: Output<I64>,
}

/// Modular addition.
#[op("modint.add", traits(Pure, Commutative, SameType), syntax = "$lhs `,` $rhs attr-dict `:` type($result)")]
pub struct Add {
    lhs: Operand<ModInt>,
    rhs: Operand<ModInt>,
    result: Output<ModInt>,
}

/// Modular multiplication.
#[op("modint.mul", traits(Pure, Commutative, SameType), syntax = "$lhs `,` $rhs attr-dict `:` type($result)")]
pub struct Mul {
    lhs: Operand<ModInt>,
    rhs: Operand<ModInt>,
    result: Output<ModInt>,
}

/// Raises a number to a constant power.
#[op(
    "modint.pow",
    traits(Pure, SameType),
    syntax = "$base `to` $exponent attr-dict `:` type($result)",
    verify = verify_pow
)]
pub struct Pow {
    base: Operand<ModInt>,
    exponent: Property<i64>,
    result: Output<ModInt>,
}

fn verify_pow(pow: Pow<'_>) -> Verdict {
    ensure!(pow, pow.exponent() >= 1, "needs a positive exponent, not {}", pow.exponent());
    Ok(())
}
