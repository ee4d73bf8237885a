//! Arithmetic on integers of any width up to 128 bits.
//!
//! An integer that is narrower than its part has zeros above its width. So an operation that can carry into those bits
//! clears them afterwards, and a signed one first fills them with the sign.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, Value, types};

use super::Emitter;
use crate::data::truncated;
use crate::shape::{Scalar, container};
use crate::unsupported::Fallible;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Unsigned,
    Signed,
}

impl Sign {
    pub(crate) fn less_than(self) -> IntCC {
        if self == Self::Signed { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan }
    }

    /// The bits of the least integer of this width.
    pub(crate) fn least(self, width: u32) -> u128 {
        if self == Self::Signed { 1 << (width - 1) } else { 0 }
    }

    pub(crate) fn greatest(self, width: u32) -> u128 {
        truncated(!self.least(width), width)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntegerOp {
    Add,
    Sub,
    Mul,
    Div(Sign),
    Rem(Sign),
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight(Sign),
}

impl Emitter<'_> {
    /// Clears the bits of `value` above `width`.
    pub(crate) fn wrap(&mut self, value: Value, width: u32) -> Value {
        if width >= self.type_of(value).bits() {
            return value;
        }
        let mask = self.constant_like(value, truncated(u128::MAX, width));
        self.ins().band(value, mask)
    }

    /// `value` as Cranelift's instructions of this `sign` must see it: if signed, with its sign in the bits above `width`.
    pub(super) fn filled(&mut self, value: Value, width: u32, sign: Sign) -> Value {
        let unused = self.type_of(value).bits() - width;
        if unused == 0 || sign == Sign::Unsigned {
            return value;
        }
        if width == 1 {
            return self.ins().ineg(value);
        }
        let at_top = self.shift_left_by(value, unused);
        let amount = self.constant(types::I32, unused.into());
        self.ins().sshr(at_top, amount)
    }

    pub(crate) fn shift_left_by(&mut self, value: Value, amount: u32) -> Value {
        if amount == 0 {
            return value;
        }
        // Cranelift would test the amount at run time, although it is constant.
        if self.type_of(value) == types::I128 && amount >= 64 {
            let (low, _) = self.ins().isplit(value);
            let (zero, high) = (self.word(0), self.shift_left_by(low, amount - 64));
            return self.ins().iconcat(zero, high);
        }
        let amount = self.constant(types::I32, amount.into());
        self.ins().ishl(value, amount)
    }

    pub(crate) fn shift_right_by(&mut self, value: Value, amount: u32) -> Value {
        if amount == 0 {
            return value;
        }
        if self.type_of(value) == types::I128 && amount >= 64 {
            let (_, high) = self.ins().isplit(value);
            let (low, zero) = (self.shift_right_by(high, amount - 64), self.word(0));
            return self.ins().iconcat(low, zero);
        }
        let amount = self.constant(types::I32, amount.into());
        self.ins().ushr(value, amount)
    }

    /// Extends or truncates a whole part.
    pub(crate) fn resize_part(&mut self, value: Value, ty: ir::Type, sign: Sign) -> Value {
        match self.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.ins().ireduce(ty, value),
            std::cmp::Ordering::Less if sign == Sign::Signed => self.ins().sextend(ty, value),
            std::cmp::Ordering::Less => self.ins().uextend(ty, value),
        }
    }

    /// Extends or truncates an integer of the width `from` to the width `to`.
    pub(crate) fn resize(&mut self, value: Value, from: u32, to: u32, sign: Sign) -> Value {
        if to > from && sign == Sign::Unsigned || to == from {
            return self.resize_part(value, container(to), Sign::Unsigned);
        }
        let value = if to > from { self.filled(value, from, sign) } else { value };
        let resized = self.resize_part(value, container(to), sign);
        self.wrap(resized, to)
    }

    pub(crate) fn integer_op(&mut self, op: IntegerOp, width: u32, lhs: Value, rhs: Value) -> Fallible<Value> {
        let overflowing = match op {
            IntegerOp::And => return Ok(self.ins().band(lhs, rhs)),
            IntegerOp::Or => return Ok(self.ins().bor(lhs, rhs)),
            IntegerOp::Xor => return Ok(self.ins().bxor(lhs, rhs)),
            IntegerOp::ShiftRight(Sign::Unsigned) => {
                let amount = self.shift_amount(rhs);
                return Ok(self.ins().ushr(lhs, amount));
            }
            IntegerOp::Add => self.ins().iadd(lhs, rhs),
            IntegerOp::Sub => self.ins().isub(lhs, rhs),
            IntegerOp::Mul => self.ins().imul(lhs, rhs),
            IntegerOp::ShiftLeft => {
                let amount = self.shift_amount(rhs);
                self.ins().ishl(lhs, amount)
            }
            IntegerOp::ShiftRight(Sign::Signed) => {
                let (lhs, amount) = (self.filled(lhs, width, Sign::Signed), self.shift_amount(rhs));
                self.ins().sshr(lhs, amount)
            }
            IntegerOp::Div(sign) | IntegerOp::Rem(sign) => {
                let (lhs, rhs) = (self.filled(lhs, width, sign), self.filled(rhs, width, sign));
                self.divide(op, lhs, rhs)?
            }
        };
        Ok(self.wrap(overflowing, width))
    }

    fn shift_amount(&mut self, amount: Value) -> Value {
        if self.type_of(amount) == types::I128 { self.ins().ireduce(types::I64, amount) } else { amount }
    }

    /// Divides whole parts.
    fn divide(&mut self, op: IntegerOp, lhs: Value, rhs: Value) -> Fallible<Value> {
        if self.type_of(lhs) == types::I128 {
            let name = match op {
                IntegerOp::Div(Sign::Signed) => "__divti3",
                IntegerOp::Div(Sign::Unsigned) => "__udivti3",
                IntegerOp::Rem(Sign::Signed) => "__modti3",
                _ => "__umodti3",
            };
            let wide = Scalar::Integer(128);
            return self.call_library(name, &[(wide, lhs), (wide, rhs)], wide);
        }
        Ok(match op {
            IntegerOp::Div(Sign::Signed) => self.ins().sdiv(lhs, rhs),
            IntegerOp::Div(Sign::Unsigned) => self.ins().udiv(lhs, rhs),
            IntegerOp::Rem(Sign::Signed) => self.ins().srem(lhs, rhs),
            _ => self.ins().urem(lhs, rhs),
        })
    }

    pub(crate) fn compare(&mut self, condition: IntCC, width: u32, lhs: Value, rhs: Value) -> Value {
        let sign = if condition.unsigned() == condition { Sign::Unsigned } else { Sign::Signed };
        let (lhs, rhs) = (self.filled(lhs, width, sign), self.filled(rhs, width, sign));
        self.ins().icmp(condition, lhs, rhs)
    }

    /// Compares a whole part with a number.
    pub(crate) fn compare_with(&mut self, condition: IntCC, value: Value, bits: u128) -> Value {
        let number = self.constant_like(value, bits);
        self.ins().icmp(condition, value, number)
    }

    /// The opposite of an `i1`.
    pub(crate) fn not(&mut self, flag: Value) -> Value {
        self.compare_with(IntCC::Equal, flag, 0)
    }

    pub(super) fn is_negative(&mut self, value: Value, width: u32) -> Value {
        self.compare_with(IntCC::UnsignedGreaterThan, value, Sign::Signed.greatest(width))
    }

    pub(crate) fn minimum(&mut self, sign: Sign, width: u32, lhs: Value, rhs: Value) -> Value {
        let is_less = self.compare(sign.less_than(), width, lhs, rhs);
        self.ins().select(is_less, lhs, rhs)
    }

    pub(crate) fn maximum(&mut self, sign: Sign, width: u32, lhs: Value, rhs: Value) -> Value {
        let is_less = self.compare(sign.less_than(), width, lhs, rhs);
        self.ins().select(is_less, rhs, lhs)
    }

    pub(crate) fn magnitude(&mut self, width: u32, value: Value) -> Value {
        let negated = self.ins().ineg(value);
        let (negated, is_negative) = (self.wrap(negated, width), self.is_negative(value, width));
        self.ins().select(is_negative, negated, value)
    }

    /// -1, 0 or 1 as an integer of `result_width` bits, by the order of `lhs` and `rhs`.
    pub(crate) fn order(&mut self, sign: Sign, width: u32, lhs: Value, rhs: Value, result_width: u32) -> Value {
        let is_less = self.compare(sign.less_than(), width, lhs, rhs);
        let is_greater = self.compare(sign.less_than(), width, rhs, lhs);
        let difference = self.ins().isub(is_greater, is_less);
        self.resize(difference, 8, result_width, Sign::Signed)
    }

    /// The wrapped result of an addition, subtraction, multiplication or left shift, and whether it wrapped.
    pub(crate) fn with_overflow(
        &mut self,
        op: IntegerOp,
        sign: Sign,
        width: u32,
        lhs: Value,
        rhs: Value,
    ) -> Fallible<(Value, Value)> {
        if matches!(width, 32 | 64) && op == IntegerOp::Mul {
            let signed = sign == Sign::Signed;
            return Ok(if signed { self.ins().smul_overflow(lhs, rhs) } else { self.ins().umul_overflow(lhs, rhs) });
        }
        let result = self.integer_op(op, width, lhs, rhs)?;
        let wrapped = match (op, sign) {
            (IntegerOp::Add, Sign::Unsigned) => self.ins().icmp(IntCC::UnsignedLessThan, result, lhs),
            (IntegerOp::Sub, Sign::Unsigned) => self.ins().icmp(IntCC::UnsignedLessThan, lhs, rhs),
            (IntegerOp::Add | IntegerOp::Sub, Sign::Signed) => {
                // A sum wraps if its sign differs from that of both terms. In a difference, `lhs` is such a sum.
                let (sum, first) = if op == IntegerOp::Add { (result, lhs) } else { (lhs, result) };
                let (from_first, from_second) = (self.ins().bxor(sum, first), self.ins().bxor(sum, rhs));
                let from_both = self.ins().band(from_first, from_second);
                self.is_negative(from_both, width)
            }
            (IntegerOp::ShiftLeft, _) => {
                let undone = self.integer_op(IntegerOp::ShiftRight(sign), width, result, rhs)?;
                self.ins().icmp(IntCC::NotEqual, undone, lhs)
            }
            _ => self.product_wraps(sign, width, lhs, rhs, result)?,
        };
        Ok((result, wrapped))
    }

    fn product_wraps(&mut self, sign: Sign, width: u32, lhs: Value, rhs: Value, product: Value) -> Fallible<Value> {
        if width <= 64 {
            let double = 2 * container(width).bits();
            let [lhs, rhs, product] = [lhs, rhs, product].map(|value| self.resize(value, width, double, sign));
            let exact = self.ins().imul(lhs, rhs);
            return Ok(self.ins().icmp(IntCC::NotEqual, exact, product));
        }
        // There is no wider integer, so one factor is compared with the limit divided by the other.
        let mut limit = self.constant_like(lhs, sign.greatest(width));
        let (mut first, mut second) = (lhs, rhs);
        if sign == Sign::Signed {
            // A negative product may be larger by one.
            let signs = self.ins().bxor(lhs, rhs);
            let is_negative = self.is_negative(signs, width);
            let extra = self.ins().uextend(types::I128, is_negative);
            limit = self.ins().iadd(limit, extra);
            (first, second) = (self.magnitude(width, lhs), self.magnitude(width, rhs));
        }
        let one = self.constant_like(first, 1);
        let divisor = self.maximum(Sign::Unsigned, width, first, one);
        let greatest_factor = self.divide(IntegerOp::Div(Sign::Unsigned), limit, divisor)?;
        let is_too_great = self.ins().icmp(IntCC::UnsignedGreaterThan, second, greatest_factor);
        let is_not_zero = self.compare_with(IntCC::NotEqual, first, 0);
        Ok(self.ins().band(is_too_great, is_not_zero))
    }

    /// An addition, subtraction or left shift that stops at the ends of the type.
    pub(crate) fn saturating(
        &mut self,
        op: IntegerOp,
        sign: Sign,
        width: u32,
        lhs: Value,
        rhs: Value,
    ) -> Fallible<Value> {
        let (result, wrapped) = self.with_overflow(op, sign, width, lhs, rhs)?;
        let (least, greatest) =
            (self.constant_like(lhs, sign.least(width)), self.constant_like(lhs, sign.greatest(width)));
        let end = match (op, sign) {
            (IntegerOp::Sub, Sign::Unsigned) => least,
            (_, Sign::Unsigned) => greatest,
            // A signed result can only run past the end that is on the side of `lhs`.
            (_, Sign::Signed) => {
                let is_negative = self.is_negative(lhs, width);
                self.ins().select(is_negative, least, greatest)
            }
        };
        Ok(self.ins().select(wrapped, end, result))
    }
}
