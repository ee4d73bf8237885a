//! Arithmetic and comparisons of floats.
//!
//! The processor computes with `f32` and `f64`. A half is widened to `f32` and rounded back, which gives the right result
//! because `f32` has more than twice its digits. `f128` is left to the compiler's runtime library.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value, types};
use isogloss_ir::Float;
use isogloss_llvm::attributes::FCmpPredicate;

use super::{Emitter, Sign};
use crate::shape::{FloatKind, Scalar, container};
use crate::target::Architecture;
use crate::unsupported::Fallible;

const QUAD: Scalar = Scalar::Float(FloatKind::F128);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
}

impl Emitter<'_> {
    pub(crate) fn float_constant(&mut self, kind: FloatKind, number: f64) -> Value {
        self.constant(Scalar::Float(kind).part(), Float::from_f64(kind.format(), number).bits())
    }

    pub(crate) fn float_op(&mut self, op: FloatOp, kind: FloatKind, lhs: Value, rhs: Value) -> Fallible<Value> {
        if kind == FloatKind::F128 {
            let name = match op {
                FloatOp::Add => "__addtf3",
                FloatOp::Sub => "__subtf3",
                FloatOp::Mul => "__multf3",
                FloatOp::Div => "__divtf3",
            };
            return self.call_library(name, &[(QUAD, lhs), (QUAD, rhs)], QUAD);
        }
        let (lhs, rhs) = (self.widen_half(kind, lhs), self.widen_half(kind, rhs));
        let result = self.native_float_op(op, lhs, rhs);
        Ok(self.round_half(kind, result))
    }

    /// The instruction for `op`, on scalars or on chunks.
    pub(crate) fn native_float_op(&mut self, op: FloatOp, lhs: Value, rhs: Value) -> Value {
        match op {
            FloatOp::Add => self.ins().fadd(lhs, rhs),
            FloatOp::Sub => self.ins().fsub(lhs, rhs),
            FloatOp::Mul => self.ins().fmul(lhs, rhs),
            FloatOp::Div => self.ins().fdiv(lhs, rhs),
        }
    }

    pub(crate) fn negate(&mut self, kind: FloatKind, value: Value) -> Value {
        if self.type_of(value).is_float() {
            return self.ins().fneg(value);
        }
        let sign = self.constant_like(value, Sign::Signed.least(kind.width()));
        self.ins().bxor(value, sign)
    }

    pub(crate) fn absolute(&mut self, kind: FloatKind, value: Value) -> Value {
        if self.type_of(value).is_float() { self.ins().fabs(value) } else { self.wrap(value, kind.width() - 1) }
    }

    pub(crate) fn copy_sign(&mut self, kind: FloatKind, value: Value, signed: Value) -> Value {
        if self.type_of(value).is_float() {
            return self.ins().fcopysign(value, signed);
        }
        let mask = self.constant_like(value, Sign::Signed.least(kind.width()));
        let (magnitude, sign) = (self.absolute(kind, value), self.ins().band(signed, mask));
        self.ins().bor(magnitude, sign)
    }

    pub(crate) fn compare_floats(
        &mut self,
        test: FCmpPredicate,
        kind: FloatKind,
        lhs: Value,
        rhs: Value,
    ) -> Fallible<Value> {
        use FCmpPredicate::{False, Oeq, Oge, Ogt, Ole, Olt, One, Ord, True, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};
        let (condition, opposite) = match test {
            Oeq => (FloatCC::Equal, None),
            Une => (FloatCC::NotEqual, None),
            Olt => (FloatCC::LessThan, None),
            Ole => (FloatCC::LessThanOrEqual, None),
            Ogt => (FloatCC::GreaterThan, None),
            Oge => (FloatCC::GreaterThanOrEqual, None),
            Ord => (FloatCC::Ordered, None),
            Uno => (FloatCC::Unordered, None),
            One => (FloatCC::OrderedNotEqual, Some(Ueq)),
            Ueq => (FloatCC::UnorderedOrEqual, Some(One)),
            Ult => (FloatCC::UnorderedOrLessThan, Some(Oge)),
            Ule => (FloatCC::UnorderedOrLessThanOrEqual, Some(Ogt)),
            Ugt => (FloatCC::UnorderedOrGreaterThan, Some(Ole)),
            Uge => (FloatCC::UnorderedOrGreaterThanOrEqual, Some(Olt)),
            False => return Ok(self.constant(types::I8, 0)),
            _ => return Ok(self.constant(types::I8, u128::from(test == True))),
        };
        // Only x86-64 has all conditions. Elsewhere, those with an opposite are made of the others.
        let has_all = kind != FloatKind::F128 && self.architecture() == Architecture::X86_64;
        match opposite.filter(|_| !has_all) {
            Some(Ueq) => {
                let is_less = self.compare_floats(Olt, kind, lhs, rhs)?;
                let is_greater = self.compare_floats(Ogt, kind, lhs, rhs)?;
                Ok(self.ins().bor(is_less, is_greater))
            }
            Some(opposite) => {
                let is_opposite = self.compare_floats(opposite, kind, lhs, rhs)?;
                Ok(self.not(is_opposite))
            }
            None if kind == FloatKind::F128 => self.compare_quads(condition, lhs, rhs),
            None => {
                let (lhs, rhs) = (self.widen_half(kind, lhs), self.widen_half(kind, rhs));
                Ok(self.ins().fcmp(condition, lhs, rhs))
            }
        }
    }

    fn compare_quads(&mut self, condition: FloatCC, lhs: Value, rhs: Value) -> Fallible<Value> {
        // Each function gives a number that compares with zero as the floats do with each other.
        let (name, with_zero) = match condition {
            FloatCC::Equal => ("__eqtf2", IntCC::Equal),
            FloatCC::NotEqual => ("__netf2", IntCC::NotEqual),
            FloatCC::LessThan => ("__lttf2", IntCC::SignedLessThan),
            FloatCC::LessThanOrEqual => ("__letf2", IntCC::SignedLessThanOrEqual),
            FloatCC::GreaterThan => ("__gttf2", IntCC::SignedGreaterThan),
            FloatCC::GreaterThanOrEqual => ("__getf2", IntCC::SignedGreaterThanOrEqual),
            FloatCC::Ordered => ("__unordtf2", IntCC::Equal),
            _ => ("__unordtf2", IntCC::NotEqual),
        };
        let order = self.call_library(name, &[(QUAD, lhs), (QUAD, rhs)], Scalar::Integer(32))?;
        Ok(self.compare_with(with_zero, order, 0))
    }

    pub(super) fn is_nan(&mut self, kind: FloatKind, value: Value) -> Fallible<Value> {
        self.compare_floats(FCmpPredicate::Uno, kind, value, value)
    }

    /// Whether `value` is in one of the `classes`, which are the bits of `llvm.is.fpclass`.
    pub(crate) fn is_in_class(&mut self, kind: FloatKind, value: Value, classes: u64) -> Value {
        let (width, fraction_width) = (kind.width(), kind.format().precision() - 1);
        let least_normal = 1u128 << fraction_width;
        let sign = Sign::Signed.least(width);
        let (infinity, quiet) = (sign - least_normal, least_normal / 2);
        // The bits of the floats of one class and sign are a range of integers.
        let positive = [0..=0, 1..=least_normal - 1, least_normal..=infinity - 1, infinity..=infinity];
        let nans = [infinity + 1..=infinity + quiet - 1, infinity + quiet..=sign - 1];

        let bits = self.reinterpret(value, container(width));
        let magnitude = self.wrap(bits, width - 1);
        let mut found = self.constant(types::I8, 0);
        for class in (0..10).filter(|class| classes >> class & 1 == 1) {
            let (tested, range, with_sign) = match class {
                0..2 => (magnitude, &nans[class], 0),
                2..6 => (bits, &positive[5 - class], sign),
                _ => (bits, &positive[class - 6], 0),
            };
            let start = self.constant_like(bits, with_sign + range.start());
            let distance = self.ins().isub(tested, start);
            let is_inside = self.compare_with(IntCC::UnsignedLessThanOrEqual, distance, range.end() - range.start());
            found = self.ins().bor(found, is_inside);
        }
        found
    }
}
