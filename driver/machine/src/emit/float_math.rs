//! The functions of floats: roots, rounding, minimum and maximum, and those that C's math library computes.

use cranelift_codegen::ir::{InstBuilder, Value, types};
use isogloss_llvm::attributes::FCmpPredicate;

use super::{Emitter, Sign};
use crate::shape::{FloatKind, Scalar, container};
use crate::target::Architecture;
use crate::unsupported::Fallible;

/// The names of one function of the math library.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MathFunction {
    double: &'static str,
    single: &'static str,
    /// For `long double`, which is `f128` on AArch64.
    long: &'static str,
    /// For `_Float128`, which is how x86-64 knows `f128`.
    quad: &'static str,
}

macro_rules! math_functions {
    ($($name:ident)*) => {
        [$(MathFunction {
            double: stringify!($name),
            single: concat!(stringify!($name), "f"),
            long: concat!(stringify!($name), "l"),
            quad: concat!(stringify!($name), "f128"),
        }),*]
    };
}

const MATH_FUNCTIONS: &[MathFunction] = &math_functions! {
    acos asin atan atan2 ceil cos cosh exp exp10 exp2 floor fma fmod frexp ldexp llrint llround log log10 log2 modf
    nearbyint pow rint round sin sinh sqrt tan tanh trunc
};

impl Emitter<'_> {
    /// Calls the function `name` of the math library for floats of this `kind`. The arguments and the result that are
    /// such floats may be halves.
    pub(crate) fn call_math(
        &mut self,
        name: &str,
        kind: FloatKind,
        arguments: &[(Scalar, Value)],
        result: Scalar,
    ) -> Fallible<Value> {
        let function = MATH_FUNCTIONS.iter().find(|it| it.double == name).expect("the function is in the table");
        let symbol = match (kind, self.architecture()) {
            (FloatKind::F64, _) => function.double,
            (FloatKind::F128, Architecture::AArch64) => function.long,
            (FloatKind::F128, Architecture::X86_64) => function.quad,
            _ => function.single,
        };
        self.call_with_halves(symbol, arguments, result)
    }

    /// Calls a library function that takes and gives an `f32` in the place of each half.
    fn call_with_halves(
        &mut self,
        name: &'static str,
        arguments: &[(Scalar, Value)],
        result: Scalar,
    ) -> Fallible<Value> {
        const SINGLE: Scalar = Scalar::Float(FloatKind::F32);
        let mut passed = Vec::new();
        for &(scalar, value) in arguments {
            passed.push(match scalar {
                Scalar::Float(kind) if kind.is_half() => (SINGLE, self.widen_half(kind, value)),
                _ => (scalar, value),
            });
        }
        match result {
            Scalar::Float(kind) if kind.is_half() => {
                let single = self.call_library(name, &passed, SINGLE)?;
                Ok(self.round_half(kind, single))
            }
            _ => self.call_library(name, &passed, result),
        }
    }

    /// The function `name` of the math library, for operands and a result of one `kind`.
    pub(crate) fn math(&mut self, name: &str, kind: FloatKind, operands: &[Value]) -> Fallible<Value> {
        if let (&[operand], false) = (operands, kind == FloatKind::F128) {
            let wide = self.widen_half(kind, operand);
            if let Some(result) = self.math_instruction(name, wide) {
                return Ok(self.round_half(kind, result));
            }
        }
        let float = Scalar::Float(kind);
        let arguments: Vec<_> = operands.iter().map(|&operand| (float, operand)).collect();
        self.call_math(name, kind, &arguments, float)
    }

    fn math_instruction(&mut self, name: &str, operand: Value) -> Option<Value> {
        Some(match name {
            "sqrt" => self.ins().sqrt(operand),
            "ceil" => self.ins().ceil(operand),
            "floor" => self.ins().floor(operand),
            "trunc" => self.ins().trunc(operand),
            // As in LLVM, the rounding mode is taken to be the default.
            "rint" | "nearbyint" => self.ins().nearest(operand),
            _ => return None,
        })
    }

    /// `first * second + third`, rounded once.
    pub(crate) fn fused_multiply_add(&mut self, kind: FloatKind, operands: [Value; 3]) -> Fallible<Value> {
        if kind == FloatKind::F128 {
            return self.math("fma", kind, &operands);
        }
        let wide = if kind.is_half() { FloatKind::F64 } else { kind };
        let mut widened = operands;
        for operand in &mut widened {
            *operand = self.convert_float(*operand, kind, wide)?;
        }
        let result = self.ins().fma(widened[0], widened[1], widened[2]);
        self.convert_float(result, wide, kind)
    }

    pub(crate) fn integer_power(&mut self, kind: FloatKind, base: Value, exponent: Value) -> Fallible<Value> {
        let name = match kind {
            FloatKind::F64 => "__powidf2",
            FloatKind::F128 => "__powitf2",
            _ => "__powisf2",
        };
        let float = Scalar::Float(kind);
        self.call_with_halves(name, &[(float, base), (Scalar::Integer(32), exponent)], float)
    }

    /// An exponent of any width as an `i32`. One that does not fit is as good as the nearest that does.
    pub(crate) fn clamp_exponent(&mut self, exponent: Value, width: u32) -> Value {
        let mut clamped = exponent;
        if width > 32 {
            let greatest = self.constant_like(exponent, Sign::Signed.greatest(32));
            let least = self.constant(types::I32, Sign::Signed.least(32));
            let least = self.resize(least, 32, width, Sign::Signed);
            clamped = self.minimum(Sign::Signed, width, clamped, greatest);
            clamped = self.maximum(Sign::Signed, width, clamped, least);
        }
        self.resize(clamped, width, 32, Sign::Signed)
    }

    /// The lesser or the greater of two floats, where -0 is less than 0. If one is a NaN, the result is a NaN too if
    /// it `propagates_nan`, and else the other.
    pub(crate) fn float_extreme(
        &mut self,
        is_minimum: bool,
        propagates_nan: bool,
        kind: FloatKind,
        [lhs, rhs]: [Value; 2],
    ) -> Fallible<Value> {
        let ordered = if self.type_of(lhs).is_float() {
            let native = if is_minimum { self.ins().fmin(lhs, rhs) } else { self.ins().fmax(lhs, rhs) };
            if propagates_nan {
                return Ok(native);
            }
            native
        } else {
            // Two floats that are equal differ at most in the sign of a zero.
            let lhs_bits = self.reinterpret(lhs, container(kind.width()));
            let (is_equal, is_negative) =
                (self.compare_floats(FCmpPredicate::Oeq, kind, lhs, rhs)?, self.is_negative(lhs_bits, kind.width()));
            let is_less = self.compare_floats(FCmpPredicate::Olt, kind, lhs, rhs)?;
            let comes_first = self.ins().select(is_equal, is_negative, is_less);
            if is_minimum { self.ins().select(comes_first, lhs, rhs) } else { self.ins().select(comes_first, rhs, lhs) }
        };
        let (for_lhs_nan, for_rhs_nan) = if propagates_nan { (lhs, rhs) } else { (rhs, lhs) };
        let (is_lhs_nan, is_rhs_nan) = (self.is_nan(kind, lhs)?, self.is_nan(kind, rhs)?);
        let unless_lhs_nan = self.ins().select(is_rhs_nan, for_rhs_nan, ordered);
        Ok(self.ins().select(is_lhs_nan, for_lhs_nan, unless_lhs_nan))
    }
}
