//! The choice of the scalar ops that compute an expression on given types. They are those that MLIR chooses, in its
//! order.

use std::cmp::Ordering;

use isogloss_arith::attributes::FastMathFlags;
use isogloss_arith::ops as arith;
use isogloss_ir::define::Enumeration;
use isogloss_ir::types::ComplexType;
use isogloss_ir::{Attribute, Context, Dictionary, Float, OpDef, OpName, Type};
use isogloss_math::ops as math;

use super::body::Step;
use super::{Body, Expression};
use crate::attributes::{BinaryFn, Function, TernaryFn, TypeFn, UnaryFn};
use crate::ops::Index;
use crate::types::element_of;

impl Body {
    /// The body that computes `expression` for operands of these types, of which the last is the output. `sign` is for
    /// the conversions that do not state their own. The error is worded for the op.
    pub(crate) fn new(
        context: &Context,
        expression: &Expression,
        operand_types: impl IntoIterator<Item = Type>,
        sign: TypeFn,
    ) -> Result<Self, String> {
        let arguments = operand_types.into_iter().map(element_of).collect();
        let mut translator = Translator { context, sign, body: Body { arguments, steps: Vec::new(), yielded: 0 } };
        let (result, output) = (translator.translate(expression)?, translator.output_type());
        if result.ty != output {
            return Err(format!("computes a '{}', but the elements of its output are '{output}'", result.ty));
        }
        Ok(Self { yielded: result.number, ..translator.body })
    }
}

/// A value of the body.
#[derive(Clone, Copy)]
struct Scalar {
    number: usize,
    ty: Type,
}

struct Translator<'c> {
    context: &'c Context,
    sign: TypeFn,
    body: Body,
}

/// The type of the parts, if `ty` is a complex number of floats.
fn complex_part(ty: Type) -> Option<Type> {
    ty.get::<ComplexType>().map(ComplexType::element).filter(|part| part.is_float())
}

impl Translator<'_> {
    fn output_type(&self) -> Type {
        *self.body.arguments.last().expect("there is an output")
    }

    fn add_step(&mut self, name: OpName, operands: &[Scalar], ty: Type, property: Option<Attribute>) -> Scalar {
        let number = self.body.arguments.len() + self.body.steps.len();
        self.body.steps.push(Step { name, operands: operands.iter().map(|it| it.number).collect(), ty, property });
        Scalar { number, ty }
    }

    fn op(&mut self, name: OpName, operands: &[Scalar], ty: Type) -> Scalar {
        self.add_step(name, operands, ty, None)
    }

    fn constant(&mut self, value: Attribute) -> Scalar {
        let ty = value.ty().expect("a number has a type");
        self.add_step(arith::Constant::op_name(), &[], ty, Some(value))
    }

    fn float_constant(&mut self, ty: Type, value: f64) -> Scalar {
        self.constant(Float::from_f64(ty.float_format().expect("the type is a float"), value).into())
    }

    /// An op of the `complex` dialect. Unless that has been loaded, the op is unregistered, and spells out the property
    /// that MLIR gives it by default.
    fn complex_op(&mut self, name: &str, operands: &[Scalar], ty: Type) -> Scalar {
        if let Some(registered) = self.context.op_name(name) {
            return self.op(registered, operands, ty);
        }
        let flags = Dictionary::from_iter([("fastmath", FastMathFlags::NONE.to_attribute())]);
        let properties = (name != "complex.create").then(|| Attribute::new(flags));
        self.add_step(OpName::unregistered(name), operands, ty, properties)
    }

    fn translate(&mut self, expression: &Expression) -> Result<Scalar, String> {
        match expression {
            &Expression::Element(number) => Ok(Scalar { number, ty: self.body.arguments[number] }),
            &Expression::Counter(at) => {
                Ok(self.add_step(Index::op_name(), &[], Type::index(), Some((at as i64).into())))
            }
            &Expression::Integer(value) => Ok(self.constant(value.into())),
            &Expression::Float(value) => Ok(self.float_constant(Type::f64(), value)),
            Expression::Cast(cast, inner) => {
                let (value, to) = (self.translate(inner)?, cast.to.unwrap_or(self.output_type()));
                let converted = self.cast(value, to, cast.sign.unwrap_or(self.sign));
                converted.ok_or_else(|| format!("cannot convert '{}' to '{to}'", value.ty))
            }
            Expression::Apply(Function::UnaryFn(function), arguments) => {
                let x = self.translate(&arguments[0])?;
                self.unary(*function, x)
            }
            Expression::Apply(Function::BinaryFn(function), arguments) => {
                let (x, y) = (self.translate(&arguments[0])?, self.translate(&arguments[1])?);
                let failure = || format!("cannot apply `{}` to '{}' and '{}'", function.keyword(), x.ty, y.ty);
                self.binary(*function, x, y).ok_or_else(failure)
            }
            Expression::Apply(Function::TernaryFn(TernaryFn::Select), arguments) => {
                let condition = self.translate(&arguments[0])?;
                let (x, y) = (self.translate(&arguments[1])?, self.translate(&arguments[2])?);
                Ok(self.op(arith::Select::op_name(), &[condition, x, y], x.ty))
            }
        }
    }

    fn cast(&mut self, value: Scalar, to: Type, sign: TypeFn) -> Option<Scalar> {
        let from = value.ty;
        if from == to {
            return Some(value);
        }
        if let Some(part) = complex_part(to) {
            return self.cast_to_complex(value, to, part, sign);
        }
        let is_unsigned = sign == TypeFn::CastUnsigned;
        let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
        let by_width = |wider, narrower| match to.bit_width().cmp(&from.bit_width()) {
            Ordering::Greater => Some(wider),
            Ordering::Less => Some(narrower),
            Ordering::Equal => None,
        };
        let name = if from.is_signless_integer() && to.is_signless_integer() {
            by_width(by_sign(arith::ExtSI::op_name(), arith::ExtUI::op_name()), arith::TruncI::op_name())?
        } else if from.is_float() && to.is_float() {
            by_width(arith::ExtF::op_name(), arith::TruncF::op_name())?
        } else if from.is_signless_integer() && to.is_float() {
            by_sign(arith::SIToFP::op_name(), arith::UIToFP::op_name())
        } else if from.is_float() && to.is_signless_integer() {
            by_sign(arith::FPToSI::op_name(), arith::FPToUI::op_name())
        } else if from.is_index() && to.is_signless_integer() {
            arith::IndexCast::op_name()
        } else {
            return None;
        };
        Some(self.op(name, &[value], to))
    }

    /// Converts `value` to the complex type `to`, whose parts have the type `part`.
    fn cast_to_complex(&mut self, value: Scalar, to: Type, part: Type, sign: TypeFn) -> Option<Scalar> {
        let parts = match complex_part(value.ty) {
            Some(old) => {
                let [real, imaginary] = ["complex.re", "complex.im"].map(|name| self.complex_op(name, &[value], old));
                [self.cast(real, part, sign)?, self.cast(imaginary, part, sign)?]
            }
            None => [self.cast(value, part, sign)?, self.float_constant(part, 0.0)],
        };
        Some(self.complex_op("complex.create", &parts, to))
    }

    fn unary(&mut self, function: UnaryFn, x: Scalar) -> Result<Scalar, String> {
        if !x.ty.is_float() {
            return Err(format!("can apply `{}` only to floats, not to '{}'", function.keyword(), x.ty));
        }
        let name = match function {
            UnaryFn::Reciprocal => {
                let one = self.float_constant(x.ty, 1.0);
                return Ok(self.op(arith::DivF::op_name(), &[one, x], x.ty));
            }
            UnaryFn::Square => return Ok(self.op(arith::MulF::op_name(), &[x, x], x.ty)),
            UnaryFn::Negf => arith::NegF::op_name(),
            UnaryFn::Exp => math::Exp::op_name(),
            UnaryFn::Log => math::Log::op_name(),
            UnaryFn::Abs => math::AbsF::op_name(),
            UnaryFn::Ceil => math::Ceil::op_name(),
            UnaryFn::Floor => math::Floor::op_name(),
            UnaryFn::Round => math::Round::op_name(),
            UnaryFn::Sqrt => math::Sqrt::op_name(),
            UnaryFn::Rsqrt => math::Rsqrt::op_name(),
            UnaryFn::Tanh => math::Tanh::op_name(),
            UnaryFn::Erf => math::Erf::op_name(),
        };
        Ok(self.op(name, &[x], x.ty))
    }

    fn binary(&mut self, function: BinaryFn, x: Scalar, y: Scalar) -> Option<Scalar> {
        let ty = Some(x.ty).filter(|&ty| ty == y.ty)?;
        if complex_part(ty).is_some() {
            return Some(self.complex_op(on_complex_numbers(function)?, &[x, y], ty));
        }
        let name = if ty.is_float() {
            on_floats(function)?
        } else if ty == Type::i1() {
            on_booleans(function)?
        } else {
            on_integers(function).filter(|_| ty.is_signless_integer())?
        };
        Some(self.op(name, &[x, y], ty))
    }
}

fn on_complex_numbers(function: BinaryFn) -> Option<&'static str> {
    match function {
        BinaryFn::Add => Some("complex.add"),
        BinaryFn::Sub => Some("complex.sub"),
        BinaryFn::Mul => Some("complex.mul"),
        BinaryFn::Div => Some("complex.div"),
        _ => None,
    }
}

fn on_floats(function: BinaryFn) -> Option<OpName> {
    match function {
        BinaryFn::Add => Some(arith::AddF::op_name()),
        BinaryFn::Sub => Some(arith::SubF::op_name()),
        BinaryFn::Mul => Some(arith::MulF::op_name()),
        BinaryFn::Div => Some(arith::DivF::op_name()),
        BinaryFn::MaxSigned => Some(arith::MaximumF::op_name()),
        BinaryFn::MinSigned => Some(arith::MinimumF::op_name()),
        BinaryFn::Powf => Some(math::PowF::op_name()),
        BinaryFn::DivUnsigned | BinaryFn::MaxUnsigned | BinaryFn::MinUnsigned => None,
    }
}

fn on_booleans(function: BinaryFn) -> Option<OpName> {
    match function {
        BinaryFn::Add => Some(arith::OrI::op_name()),
        BinaryFn::Mul => Some(arith::AndI::op_name()),
        BinaryFn::MaxSigned | BinaryFn::MinSigned => on_integers(function),
        _ => None,
    }
}

fn on_integers(function: BinaryFn) -> Option<OpName> {
    match function {
        BinaryFn::Add => Some(arith::AddI::op_name()),
        BinaryFn::Sub => Some(arith::SubI::op_name()),
        BinaryFn::Mul => Some(arith::MulI::op_name()),
        BinaryFn::Div => Some(arith::DivSI::op_name()),
        BinaryFn::DivUnsigned => Some(arith::DivUI::op_name()),
        BinaryFn::MaxSigned => Some(arith::MaxSI::op_name()),
        BinaryFn::MinSigned => Some(arith::MinSI::op_name()),
        BinaryFn::MaxUnsigned => Some(arith::MaxUI::op_name()),
        BinaryFn::MinUnsigned => Some(arith::MinUI::op_name()),
        BinaryFn::Powf => None,
    }
}
