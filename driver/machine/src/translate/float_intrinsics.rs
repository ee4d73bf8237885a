//! The intrinsics on floats.

use cranelift_codegen::ir::{self, InstBuilder};
use isogloss_ir::Value;

use super::Translator;
use super::arithmetic::Cast;
use super::intrinsics::Call;
use crate::emit::Sign::{Signed, Unsigned};
use crate::emit::{Address, Emitter, FloatOp};
use crate::shape::{FloatKind, Scalar};
use crate::target::Architecture;
use crate::unsupported::{Fallible, refuse};

impl<'t, 'a> Translator<'t, 'a> {
    /// Translates an intrinsic whose first `N` arguments are floats of one type. `compute` also gets their kind.
    fn on_floats<const N: usize>(
        &mut self,
        call: &Call<'a>,
        compute: impl Fn(&mut Emitter<'t>, FloatKind, [ir::Value; N]) -> Fallible<ir::Value>,
    ) -> Fallible<()> {
        let arguments: [Value<'a>; N] = call.alike()?;
        let kind = self.kind_of(arguments[0])?;
        self.lanewise(arguments, call.result()?, |emit, lanes| compute(emit, kind, lanes))
    }

    pub(super) fn float_intrinsic(&mut self, name: &str, call: &Call<'a>) -> Option<Fallible<()>> {
        match self.float_chunks(name, call) {
            Ok(false) => {}
            done => return Some(done.map(drop)),
        }
        Some(match name {
            "acos" | "asin" | "atan" | "ceil" | "cos" | "cosh" | "exp" | "exp10" | "exp2" | "floor" | "log"
            | "log10" | "log2" | "nearbyint" | "rint" | "round" | "sin" | "sinh" | "sqrt" | "tan" | "tanh"
            | "trunc" => self.on_floats(call, |emit, kind, [value]| emit.math(name, kind, &[value])),
            "roundeven" => self.on_floats(call, |emit, kind, [value]| emit.math("nearbyint", kind, &[value])),
            "atan2" | "pow" => self.on_floats(call, |emit, kind, [lhs, rhs]| emit.math(name, kind, &[lhs, rhs])),
            "fabs" => self.on_floats(call, |emit, kind, [value]| Ok(emit.absolute(kind, value))),
            "copysign" => self.on_floats(call, |emit, kind, [value, signed]| Ok(emit.copy_sign(kind, value, signed))),
            "minnum" | "maxnum" | "minimumnum" | "maximumnum" | "minimum" | "maximum" => {
                let (is_minimum, propagates_nan) = (name.starts_with("min"), name.ends_with("imum"));
                self.on_floats(call, |emit, kind, both| emit.float_extreme(is_minimum, propagates_nan, kind, both))
            }
            "fma" => self.on_floats(call, |emit, kind, lanes| emit.fused_multiply_add(kind, lanes)),
            // It may be fused or not. Not fusing it gives the same result on every processor.
            "fmuladd" => self.on_floats(call, |emit, kind, [first, second, third]| {
                let product = emit.float_op(FloatOp::Mul, kind, first, second)?;
                emit.float_op(FloatOp::Add, kind, product, third)
            }),
            "is.fpclass" => call.immediate("bit", 1).and_then(|classes| {
                self.on_floats(call, |emit, kind, [value]| Ok(emit.is_in_class(kind, value, classes)))
            }),
            "lround" | "llround" => self.round_to_integer("llround", call),
            "lrint" | "llrint" => self.round_to_integer("llrint", call),
            "fptosi.sat" | "fptoui.sat" => {
                let cast = Cast::ToIntegerSaturating(if name == "fptosi.sat" { Signed } else { Unsigned });
                call.first().and_then(|[value]| self.convert(value, call.result()?, cast))
            }
            "powi" | "ldexp" => self.with_exponent(name, call),
            "frexp" | "modf" | "sincos" => self.split_float(name, call),
            "get.rounding" => self.rounding_mode(call),
            _ => return None,
        })
    }

    /// Translates the intrinsic `name` with instructions for whole chunks, if there are some.
    fn float_chunks(&mut self, name: &str, call: &Call<'a>) -> Fallible<bool> {
        let arguments = match name {
            "sqrt" | "fabs" => call.alike::<1>()?.to_vec(),
            "fmuladd" => call.alike::<3>()?.to_vec(),
            _ => return Ok(false),
        };
        self.kind_of(arguments[0])?;
        self.chunkwise(&arguments, call.result()?, &|emit, chunks| {
            Some(match name {
                "sqrt" => emit.ins().sqrt(chunks[0]),
                "fabs" => emit.ins().fabs(chunks[0]),
                _ => {
                    let product = emit.ins().fmul(chunks[0], chunks[1]);
                    emit.ins().fadd(product, chunks[2])
                }
            })
        })
    }

    /// C's `FLT_ROUNDS`: 0 is toward zero, 1 to the nearest, 2 upward and 3 downward.
    fn rounding_mode(&mut self, call: &Call<'a>) -> Fallible<()> {
        // `fegetround` gives two bits of the processor's control register. The table has two bits for each of their values.
        let (position, table) = match self.emit.architecture() {
            Architecture::X86_64 => (10, 0b00_10_11_01),
            Architecture::AArch64 => (22, 0b00_11_10_01),
        };
        let mode = self.emit.call_library("fegetround", &[], Scalar::Integer(32))?;
        let offset = self.emit.shift_right_by(mode, position - 1);
        let table = self.emit.constant_like(mode, table);
        let entry = self.emit.ins().ushr(table, offset);
        let number = self.emit.wrap(entry, 2);
        self.set_scalar(call.result()?, number)
    }

    fn round_to_integer(&mut self, function: &str, call: &Call<'a>) -> Fallible<()> {
        let width = self.width_of(call.result()?)?;
        self.on_floats(call, |emit, kind, [value]| {
            let rounded = emit.call_math(function, kind, &[(Scalar::Float(kind), value)], Scalar::Integer(64))?;
            Ok(emit.resize(rounded, 64, width, Signed))
        })
    }

    fn with_exponent(&mut self, name: &str, call: &Call<'a>) -> Fallible<()> {
        let [value, exponent] = call.first()?;
        let (kind, width) = (self.kind_of(value)?, self.width_of(exponent)?);
        if name == "powi" && width > 32 {
            refuse!("the exponent of `llvm.powi` can have at most 32 bits");
        }
        self.lanewise([value, exponent], call.result()?, |emit, [value, exponent]| {
            let (float, exponent) = (Scalar::Float(kind), emit.clamp_exponent(exponent, width));
            match name {
                "powi" => emit.integer_power(kind, value, exponent),
                _ => emit.call_math("ldexp", kind, &[(float, value), (Scalar::Integer(32), exponent)], float),
            }
        })
    }

    /// The intrinsics that make two values of a float.
    fn split_float(&mut self, name: &str, call: &Call<'a>) -> Fallible<()> {
        let ([value], result) = (call.first()?, call.result()?);
        let (kind, [_, second]) = (self.kind_of(value)?, self.fields_of(result)?);
        let float = Scalar::Float(kind);
        self.pairwise(&[value], result, &|emit, lanes| {
            if name == "sincos" {
                return Ok((emit.math("sin", kind, lanes)?, emit.math("cos", kind, lanes)?));
            }
            // The C function gives its second result through a pointer.
            let room = emit.scratch_slot(16);
            let first = emit.call_math(name, kind, &[(float, lanes[0]), (Scalar::POINTER, room)], float)?;
            if name == "modf" {
                return Ok((first, emit.math("trunc", kind, lanes)?));
            }
            let exponent = emit.load_scalar(Scalar::Integer(32), Address::of(room));
            Ok((first, emit.resize(exponent, 32, second.lane.width(), Signed)))
        })
    }
}
