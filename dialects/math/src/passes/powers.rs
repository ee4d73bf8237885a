//! The functions that raise a number to an integer power.
//!
//! `llvm.powi` would need the runtime library of a compiler, and has no form for integers. So a module gets a private
//! function for each pair of types.

use isogloss_ir::{Attribute, Builder, Float, InsertPoint, Type, ValueId};
use isogloss_llvm::attributes::{ICmpPredicate, Linkage};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::FunctionType;

/// The function for a base of one type and an exponent of another, which has at least two bits.
#[derive(Clone, Copy)]
pub(super) struct PowerFunction {
    pub(super) base: Type,
    pub(super) exponent: Type,
}

fn number(b: &mut Builder<'_>, ty: Type, value: i32) -> ValueId {
    let constant = match ty.float_format() {
        Some(format) => Float::from_f64(format, value.into()).into(),
        None => Attribute::integer(ty, value.into()),
    };
    llvm::Constant::build(b, constant, ty)
}

impl PowerFunction {
    pub(super) fn name(self) -> String {
        format!("isogloss.power.{}.{}", self.base, self.exponent)
    }

    /// ```text
    /// entry(base, exponent):        br repeat(1, base, |exponent|)
    /// repeat(product, square, bits): if bits is odd, product *= square
    ///                               cond_br bits >> 1 == 0, end, repeat(product, square * square, bits >> 1)
    /// end:                          return exponent < 0 ? 1 / product : product
    /// ```
    pub(super) fn define(self, b: &mut Builder<'_>) {
        let signature = FunctionType::new(self.base, vec![self.base, self.exponent], false);
        let (function, entry) = llvm::Func::define(b, self.name(), signature);
        b.set_attribute(function, "linkage", Linkage::Private);
        let region = b.op(function).region(0).id();
        let repeat = b.add_block(region, &[self.base, self.base, self.exponent]);
        let end = b.add_block(region, &[]);
        let [base, exponent] = [0, 1].map(|position| b.block(entry).argument(position).id());
        let [product, square, bits] = [0, 1, 2].map(|position| b.block(repeat).argument(position).id());

        b.move_to(InsertPoint::End(entry));
        let one = number(b, self.base, 1);
        let [no_bits, low_bit] = [0, 1].map(|value| number(b, self.exponent, value));
        let is_negative = llvm::ICmp::build(b, ICmpPredicate::Slt, exponent, no_bits);
        let negated = llvm::Sub::build(b, no_bits, exponent);
        let magnitude = llvm::Select::build(b, is_negative, negated, exponent);
        llvm::Br::build(b, repeat, &[one, base, magnitude]);

        b.move_to(InsertPoint::End(repeat));
        let is_odd = llvm::Trunc::build(b, bits, Type::i1());
        let multiplied = self.multiply(b, product, square);
        let product = llvm::Select::build(b, is_odd, multiplied, product);
        let square = self.multiply(b, square, square);
        let bits = llvm::LShr::build(b, bits, low_bit);
        let is_done = llvm::ICmp::build(b, ICmpPredicate::Eq, bits, no_bits);
        llvm::CondBr::build(b, is_done, end, &[], repeat, &[product, square, bits]);

        b.move_to(InsertPoint::End(end));
        let reciprocal = self.reciprocal(b, one, base, product);
        let result = llvm::Select::build(b, is_negative, reciprocal, product);
        llvm::Return::build(b, Some(result));
    }

    fn multiply(self, b: &mut Builder<'_>, lhs: ValueId, rhs: ValueId) -> ValueId {
        if self.base.is_float() { llvm::FMul::build(b, lhs, rhs) } else { llvm::Mul::build(b, lhs, rhs) }
    }

    /// `1 / power`, where that is a power of `base`.
    fn reciprocal(self, b: &mut Builder<'_>, one: ValueId, base: ValueId, power: ValueId) -> ValueId {
        if self.base.is_float() {
            return llvm::FDiv::build(b, one, power);
        }
        // The power may have wrapped, so the base decides. A power of 1 or -1 is its own reciprocal.
        let [zero, minus_one] = [0, -1].map(|value| number(b, self.base, value));
        let [is_one, is_minus_one] = [one, minus_one].map(|unit| llvm::ICmp::build(b, ICmpPredicate::Eq, base, unit));
        let is_unit = llvm::Or::build(b, is_one, is_minus_one);
        llvm::Select::build(b, is_unit, power, zero)
    }
}
