//! Conversions between floats, and between floats and integers.
//!
//! Halves are converted with integer instructions, because older processors and runtime libraries have nothing for them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use isogloss_llvm::attributes::FCmpPredicate;

use super::{Emitter, Sign};
use crate::shape::{FloatKind, Scalar, container};
use crate::unsupported::Fallible;

const DOUBLE_FRACTION_WIDTH: u32 = 52;
const DOUBLE_BIAS: u64 = 1023;
const DOUBLE_INFINITY: u64 = 0x7FF << DOUBLE_FRACTION_WIDTH;

impl Emitter<'_> {
    /// A half as an `f32`. Any other float stays as it is.
    pub(super) fn widen_half(&mut self, kind: FloatKind, value: Value) -> Value {
        if !kind.is_half() {
            return value;
        }
        let bits = self.ins().uextend(types::I32, value);
        let at_top = self.shift_left_by(bits, 16);
        if kind == FloatKind::BF16 {
            return self.reinterpret(at_top, types::F32);
        }
        // With the fraction moved into place, the number is too small by the difference of the two biases. A
        // multiplication puts that right, also for a subnormal number. Only the highest exponent needs more.
        let magnitude = self.wrap(bits, 15);
        let moved = self.shift_left_by(magnitude, 13);
        let (too_small, scale) =
            (self.reinterpret(moved, types::F32), self.float_constant(FloatKind::F32, 2f64.powi(112)));
        let finite = self.ins().fmul(too_small, scale);
        let highest_exponent = self.constant(types::I32, 0xFF << 23);
        let special = self.ins().bor(moved, highest_exponent);
        let special = self.reinterpret(special, types::F32);
        let is_finite = self.compare_with(IntCC::UnsignedLessThan, magnitude, 0x1F << 10);
        let (unsigned, sign) = (self.ins().select(is_finite, finite, special), self.reinterpret(at_top, types::F32));
        self.ins().fcopysign(unsigned, sign)
    }

    /// Rounds an `f32` or an `f64` to the nearest half, and to the even one of two. For any other `kind`, it does nothing.
    pub(super) fn round_half(&mut self, kind: FloatKind, value: Value) -> Value {
        if !kind.is_half() {
            return value;
        }
        let fraction_width = kind.format().precision() - 1;
        let dropped = DOUBLE_FRACTION_WIDTH - fraction_width;
        let bias = (1u64 << (14 - fraction_width)) - 1;
        let infinity = (2 * bias + 1) << fraction_width;
        let power_of_two = |biased_exponent: u64| biased_exponent << DOUBLE_FRACTION_WIDTH;

        let double = if self.type_of(value) == types::F32 { self.ins().fpromote(types::F64, value) } else { value };
        let bits = self.reinterpret(double, types::I64);
        let magnitude = self.wrap(bits, 63);

        // A normal number: change the bias, and add just less than half of the last place, or half if that place is odd.
        // A carry runs on into the exponent, and from the greatest number to infinity.
        let kept = self.shift_right_by(magnitude, dropped);
        let is_odd = self.wrap(kept, 1);
        let adjustment = self.word(((1u64 << (dropped - 1)) - 1).wrapping_sub(power_of_two(DOUBLE_BIAS - bias)) as i64);
        let adjusted = self.ins().iadd(magnitude, adjustment);
        let adjusted = self.ins().iadd(adjusted, is_odd);
        let normal = self.shift_right_by(adjusted, dropped);
        let infinite = self.word(infinity as i64);
        let normal = self.minimum(Sign::Unsigned, 64, normal, infinite);

        // A subnormal number: add a power of two whose last place is that of the result, so that the addition rounds.
        let least_normal = DOUBLE_BIAS - bias + 1;
        let pivot_bits = self.word(power_of_two(least_normal + u64::from(dropped)) as i64);
        let (pivot, unsigned) = (self.reinterpret(pivot_bits, types::F64), self.reinterpret(magnitude, types::F64));
        let sum = self.ins().fadd(unsigned, pivot);
        let sum_bits = self.reinterpret(sum, types::I64);
        let subnormal = self.ins().isub(sum_bits, pivot_bits);

        // A NaN keeps the top of its payload, and becomes quiet.
        let payload = self.wrap(kept, fraction_width);
        let quiet = self.word((infinity | 1 << (fraction_width - 1)) as i64);
        let nan = self.ins().bor(payload, quiet);

        let is_subnormal = self.compare_with(IntCC::UnsignedLessThan, magnitude, power_of_two(least_normal).into());
        let is_nan = self.compare_with(IntCC::UnsignedGreaterThan, magnitude, DOUBLE_INFINITY.into());
        let number = self.ins().select(is_subnormal, subnormal, normal);
        let unsigned = self.ins().select(is_nan, nan, number);
        let sign = self.shift_right_by(bits, 63);
        let sign = self.shift_left_by(sign, 15);
        let result = self.ins().bor(unsigned, sign);
        self.ins().ireduce(types::I16, result)
    }

    pub(crate) fn convert_float(&mut self, value: Value, from: FloatKind, to: FloatKind) -> Fallible<Value> {
        use FloatKind::{BF16, F16, F32, F64, F128};
        let name = match (from, to) {
            _ if from == to => return Ok(value),
            (F16 | BF16, _) => {
                let single = self.widen_half(from, value);
                return self.convert_float(single, F32, to);
            }
            (F128, F16 | BF16) => {
                let double = self.quad_to_odd_double(value)?;
                return Ok(self.round_half(to, double));
            }
            (_, F16 | BF16) => return Ok(self.round_half(to, value)),
            (F32, F64) => return Ok(self.ins().fpromote(types::F64, value)),
            (F64, F32) => return Ok(self.ins().fdemote(types::F32, value)),
            (F32, _) => "__extendsftf2",
            (F64, _) => "__extenddftf2",
            (F128, F32) => "__trunctfsf2",
            (F128, _) => "__trunctfdf2",
        };
        self.call_library(name, &[(Scalar::Float(from), value)], Scalar::Float(to))
    }

    /// An `f128` as an `f64` whose last bit is set if any dropped bit was. To round that again is the same as to round once.
    fn quad_to_odd_double(&mut self, value: Value) -> Fallible<Value> {
        let odd = self.round_to_odd(value, 112 - DOUBLE_FRACTION_WIDTH);
        self.convert_float(odd, FloatKind::F128, FloatKind::F64)
    }

    /// `value`, which has 128 bits, with so few significant ones that an `f64` holds it exactly. The last of those is set if
    /// any dropped bit was. To round that to a half is the same as to round `value`.
    fn integer_to_odd(&mut self, mut value: Value, sign: Sign) -> Value {
        // Each step leaves at least 10 bits of a number that it changes, which is two more than a `bf16` has.
        for (bound, dropped_width) in [(1u128 << 53, 43), (1 << 85, 75)] {
            let is_large = if sign == Sign::Signed {
                let offset = self.constant(types::I128, bound);
                let shifted = self.ins().iadd(value, offset);
                self.compare_with(IntCC::UnsignedGreaterThan, shifted, 2 * bound)
            } else {
                self.compare_with(IntCC::UnsignedGreaterThan, value, bound)
            };
            let odd = self.round_to_odd(value, dropped_width);
            value = self.ins().select(is_large, odd, value);
        }
        value
    }

    /// Clears the low `dropped_width` of 128 bits, and sets the bit above them if any was set.
    fn round_to_odd(&mut self, value: Value, dropped_width: u32) -> Value {
        let dropped = self.wrap(value, dropped_width);
        let is_inexact = self.compare_with(IntCC::NotEqual, dropped, 0);
        let sticky = self.ins().uextend(types::I128, is_inexact);
        let (sticky, kept) = (self.shift_left_by(sticky, dropped_width), self.ins().bxor(value, dropped));
        self.ins().bor(kept, sticky)
    }

    pub(crate) fn integer_to_float(&mut self, value: Value, width: u32, sign: Sign, to: FloatKind) -> Fallible<Value> {
        // An integer that an `f64` must round is infinite as an `f16`, but a `bf16` would be rounded twice.
        if to == FloatKind::BF16 && width > DOUBLE_FRACTION_WIDTH + 1 {
            let wide = self.resize(value, width, 128, sign);
            let odd = self.integer_to_odd(wide, sign);
            let double = self.integer_to_float(odd, 128, sign, FloatKind::F64)?;
            return Ok(self.round_half(to, double));
        }
        if to.is_half() {
            let double = self.integer_to_float(value, width, sign, FloatKind::F64)?;
            return Ok(self.round_half(to, double));
        }
        if width > 64 || to == FloatKind::F128 {
            let name = match (sign, to) {
                (Sign::Signed, FloatKind::F32) => "__floattisf",
                (Sign::Signed, FloatKind::F64) => "__floattidf",
                (Sign::Signed, _) => "__floattitf",
                (Sign::Unsigned, FloatKind::F32) => "__floatuntisf",
                (Sign::Unsigned, FloatKind::F64) => "__floatuntidf",
                (Sign::Unsigned, _) => "__floatuntitf",
            };
            let wide = self.resize(value, width, 128, sign);
            return self.call_library(name, &[(Scalar::Integer(128), wide)], Scalar::Float(to));
        }
        let ty = Scalar::Float(to).part();
        if sign == Sign::Unsigned && width == 64 {
            return Ok(self.ins().fcvt_from_uint(ty, value));
        }
        // The signed conversion is one instruction, and it suits an unsigned integer that has room to spare.
        let is_narrow = width < 32 || (width == 32 && sign == Sign::Signed);
        let wide = self.resize(value, width, if is_narrow { 32 } else { 64 }, sign);
        Ok(self.ins().fcvt_from_sint(ty, wide))
    }

    /// Rounds toward zero. A number that does not fit gives any integer, and must not trap, since that is only poison.
    pub(crate) fn float_to_integer(
        &mut self,
        value: Value,
        from: FloatKind,
        width: u32,
        sign: Sign,
    ) -> Fallible<Value> {
        let (value, from) = if from.is_half() { (self.widen_half(from, value), FloatKind::F32) } else { (value, from) };
        let (wide, wide_width) = if width > 64 || from == FloatKind::F128 {
            let name = match (sign, from) {
                (Sign::Signed, FloatKind::F32) => "__fixsfti",
                (Sign::Signed, FloatKind::F64) => "__fixdfti",
                (Sign::Signed, _) => "__fixtfti",
                (Sign::Unsigned, FloatKind::F32) => "__fixunssfti",
                (Sign::Unsigned, FloatKind::F64) => "__fixunsdfti",
                (Sign::Unsigned, _) => "__fixunstfti",
            };
            (self.call_library(name, &[(Scalar::Float(from), value)], Scalar::Integer(128))?, 128)
        } else if sign == Sign::Unsigned && width == 64 {
            (self.ins().fcvt_to_uint_sat(types::I64, value), 64)
        } else {
            (self.ins().fcvt_to_sint_sat(types::I64, value), 64)
        };
        Ok(self.resize(wide, wide_width, width, sign))
    }

    /// Rounds toward zero, and stops at the ends of the integer type. A NaN gives 0.
    pub(crate) fn float_to_integer_saturating(
        &mut self,
        value: Value,
        from: FloatKind,
        width: u32,
        sign: Sign,
    ) -> Fallible<Value> {
        if self.type_of(value).is_float() && matches!(width, 32 | 64) {
            return Ok(match sign {
                Sign::Signed => self.ins().fcvt_to_sint_sat(container(width), value),
                Sign::Unsigned => self.ins().fcvt_to_uint_sat(container(width), value),
            });
        }
        // The bounds are powers of two, which are exact in `f64` and in anything wider.
        let kind = if from == FloatKind::F128 { from } else { FloatKind::F64 };
        let value = self.convert_float(value, from, kind)?;
        let beyond = 2f64.powi(width as i32 - i32::from(sign == Sign::Signed));
        let lowest = if sign == Sign::Signed { -beyond } else { 0.0 };
        let mut result = self.float_to_integer(value, kind, width, sign)?;
        let ends = [
            (FCmpPredicate::Ole, lowest, sign.least(width)),
            (FCmpPredicate::Oge, beyond, sign.greatest(width)),
            (FCmpPredicate::Uno, 0.0, 0),
        ];
        for (test, bound, end) in ends {
            let bound = self.float_constant(kind, bound);
            let (is_past, end) = (self.compare_floats(test, kind, value, bound)?, self.constant_like(result, end));
            result = self.ins().select(is_past, end, result);
        }
        Ok(result)
    }
}
