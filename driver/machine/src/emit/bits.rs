//! Counting, reversing and rotating the bits of an integer of any width.

use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::{Emitter, IntegerOp, Sign};
use crate::unsupported::{Fallible, refuse};

impl Emitter<'_> {
    /// How many bits of the part `value` lie above `width`.
    fn unused_bits(&self, value: Value, width: u32) -> u32 {
        self.type_of(value).bits() - width
    }

    pub(crate) fn leading_zeros(&mut self, width: u32, value: Value) -> Value {
        let in_part = self.ins().clz(value);
        let unused = self.constant_like(value, self.unused_bits(value, width).into());
        self.ins().isub(in_part, unused)
    }

    pub(crate) fn trailing_zeros(&mut self, width: u32, mut value: Value) -> Value {
        if self.unused_bits(value, width) > 0 {
            // This bit ends the count for a zero.
            let stop = self.constant_like(value, 1 << width);
            value = self.ins().bor(value, stop);
        }
        self.ins().ctz(value)
    }

    pub(crate) fn swap_bytes(&mut self, width: u32, value: Value) -> Fallible<Value> {
        if !width.is_multiple_of(16) {
            refuse!("the bytes of an integer of {width} bits cannot be swapped");
        }
        let swapped = self.ins().bswap(value);
        Ok(self.shift_right_by(swapped, self.unused_bits(value, width)))
    }

    pub(crate) fn reverse_bits(&mut self, width: u32, value: Value) -> Value {
        let reversed = self.ins().bitrev(value);
        self.shift_right_by(reversed, self.unused_bits(value, width))
    }

    /// Joins `high` and `low`, shifts them by `amount` modulo `width`, and gives the half that they move toward.
    pub(crate) fn funnel_shift(
        &mut self,
        is_left: bool,
        width: u32,
        [high, low, amount]: [Value; 3],
    ) -> Fallible<Value> {
        if high == low && matches!(width, 8 | 16 | 32 | 64) {
            return Ok(if is_left { self.ins().rotl(high, amount) } else { self.ins().rotr(high, amount) });
        }
        let last = self.constant_like(amount, (width - 1).into());
        let amount = if width.is_power_of_two() {
            self.ins().band(amount, last)
        } else {
            let modulus = self.constant_like(amount, width.into());
            self.integer_op(IntegerOp::Rem(Sign::Unsigned), width, amount, modulus)?
        };
        // The other half moves by `width - amount`. That is done in two steps, since it may be the whole width.
        let rest = self.ins().isub(last, amount);
        let [amount, rest] = [amount, rest].map(|count| self.resize_part(count, types::I32, Sign::Unsigned));
        let (high, low) = if is_left {
            let low = self.shift_right_by(low, 1);
            (self.ins().ishl(high, amount), self.ins().ushr(low, rest))
        } else {
            let high = self.shift_left_by(high, 1);
            (self.ins().ishl(high, rest), self.ins().ushr(low, amount))
        };
        let joined = self.ins().bor(high, low);
        Ok(self.wrap(joined, width))
    }
}
