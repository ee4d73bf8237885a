//! `--convert-math-to-llvm` and `--convert-math-to-libm`

use isogloss_arith::ops as arith;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::{Dimension, VectorType};
use isogloss_ir::{Attribute, Builder, Float, Op, OpDef, OpState, Type, ValueId, Verdict};
use isogloss_llvm::attributes::FastMathFlags;
use isogloss_llvm::ops::{self as llvm, Intrinsic};
use isogloss_llvm::passes::LibraryCalls;
use isogloss_llvm::passes::patterns::{apply_patterns, fastmath};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use isogloss_passes::{Run, pass};

use super::library::{self, FUNCTIONS, InLlvm};
use super::powers::PowerFunction;
use crate::ops::*;

pass! {
    /// Lowers `math` to the `llvm` dialect: to intrinsics where LLVM has them, and otherwise to calls.
    ///
    /// A `math.clampf` becomes ops of `arith`.
    pub struct ConvertMathToLlvm("convert-math-to-llvm", SymbolTables, convert_to_llvm);
}

pass! {
    /// Turns each op of `math` that is a function of the C math library into an `llvm.call` of it, one for each element
    /// of a vector. The other ops stay.
    pub struct ConvertMathToLibm("convert-math-to-libm", SymbolTables, convert_to_libm);
}

fn convert_to_llvm(_: &ConvertMathToLlvm, run: &mut Run<'_>) -> Verdict {
    LibraryCalls::new(library::called_by).reserve_names(run)?;
    apply_patterns(run, "math", add_patterns)
}

fn convert_to_libm(_: &ConvertMathToLibm, run: &mut Run<'_>) -> Verdict {
    LibraryCalls::new(library::equal_to).reserve_names(run)?;
    apply_patterns(run, "math", |mut conversion| {
        for function in FUNCTIONS.iter() {
            conversion = conversion.with_for_name(function.op, |op, converted| call(op, converted, function.name));
        }
        conversion.legal_dialect_if("math", |op| FUNCTIONS.iter().all(|function| function.op != op.name()))
    })
}

/// The masks of `llvm.is.fpclass`.
const NAN: i32 = 0b11;
const INFINITE: i32 = 0b10_0000_0100;
const NORMAL: i32 = 0b01_0000_1000;
const FINITE: i32 = 0b01_1111_1000;

/// The most elements of a vector that get a call each.
const UNROLL_LIMIT: u64 = 1 << 12;

pub(super) fn add_patterns(mut conversion: Conversion<'_>) -> Conversion<'_> {
    for function in FUNCTIONS.iter() {
        conversion = conversion.with_for_name(function.op, |op, converted| match function.in_llvm {
            InLlvm::Nothing => call(op, converted, function.name),
            _ => intrinsic(op, converted, function.name, None),
        });
    }
    for (op, name, immediate) in [
        (AbsI::op_name(), "abs", Some(("is_int_min_poison", Attribute::from(false)))),
        (CountLeadingZeros::op_name(), "ctlz", Some(("is_zero_poison", false.into()))),
        (CountTrailingZeros::op_name(), "cttz", Some(("is_zero_poison", false.into()))),
        (CtPop::op_name(), "ctpop", None),
        (IsFinite::op_name(), "is.fpclass", Some(("bit", FINITE.into()))),
        (IsInf::op_name(), "is.fpclass", Some(("bit", INFINITE.into()))),
        (IsNaN::op_name(), "is.fpclass", Some(("bit", NAN.into()))),
        (IsNormal::op_name(), "is.fpclass", Some(("bit", NORMAL.into()))),
    ] {
        conversion =
            conversion.with_for_name(op, move |op, converted| intrinsic(op, converted, name, immediate.clone()));
    }
    conversion
        .with_for::<FPowI>(|op, converted| power(*op, converted))
        .with_for::<IPowI>(|op, converted| power(*op, converted))
        .with(reciprocal_root)
        .with(sine_and_cosine)
        .with(clamp)
}

/// What the type of the operand at `position` becomes, if that is a number or a vector of LLVM.
fn operand_type(op: Op<'_>, position: usize, converted: &Converted<'_>) -> Option<Type> {
    let ty = converted.ty(op.operand(position).ty())?;
    if ty.element_or_self().bit_width().is_none() {
        return converted.refuse("it is lowered only for scalars and vectors of one dimension").and(None);
    }
    Some(ty)
}

/// Turns `op` into the intrinsic `name`, which has the same operands and perhaps one `immediate`.
fn intrinsic(
    op: Op<'_>,
    converted: &Converted<'_>,
    name: &str,
    immediate: Option<(&str, Attribute)>,
) -> Option<Rewrite> {
    operand_type(op, 0, converted)?;
    let mut header = OpState::new(Intrinsic::op_named(name)?);
    if let Some((property, value)) = immediate {
        header.set_property(property, value);
    } else if let Some(flags) = op.attribute("fastmath") {
        header.set_property("fastmathFlags", fastmath(flags)?);
    }
    header.set_attributes(op.discardable_attributes().clone());
    Rewrite::rename(header)
}

/// Replaces `op` by what `scalar` builds from its operands: once, or for each element of a vector.
fn for_each_element(
    op: Op<'_>,
    converted: &Converted<'_>,
    scalar: impl Fn(&mut Builder<'_>, Vec<ValueId>) -> ValueId + 'static,
) -> Option<Rewrite> {
    let ty = operand_type(op, 0, converted)?;
    let operands = converted.values(op.operands());
    let length = match ty.get::<VectorType>().and_then(|vector| vector.shape().dimensions().next()) {
        None => return Rewrite::replace(move |b| scalar(b, operands)),
        Some(Dimension::Scalable(_)) => {
            return converted.refuse("it needs a call for each element of a scalable vector");
        }
        Some(dimension) => dimension.size()?,
    };
    if length > UNROLL_LIMIT {
        return converted.refuse(format_args!("it needs a call for each of more than {UNROLL_LIMIT} elements"));
    }
    Rewrite::replace(move |b| {
        let mut result = llvm::Poison::build(b, ty);
        for position in 0..length {
            let position = llvm::Constant::build(b, position as i64, Type::i64());
            let elements = operands.iter().map(|&vector| llvm::ExtractElement::build(b, vector, position)).collect();
            let element = scalar(b, elements);
            result = llvm::InsertElement::build(b, result, element, position);
        }
        result
    })
}

fn build_call(b: &mut Builder<'_>, name: &str, arguments: &[ValueId], ty: Type) -> ValueId {
    let call = llvm::Call::direct(b, name, arguments, Some(ty));
    b.op(call).result(0).id()
}

/// Turns `op` into calls of the library's function `name`, or of its variant for another type.
fn call(op: Op<'_>, converted: &Converted<'_>, name: &str) -> Option<Rewrite> {
    let element = operand_type(op, 0, converted)?.element_or_self();
    let function = library::variant(name, element, op.operands().len());
    let (name, passed) = (function.name().to_owned(), function.result()?);
    converted.declare(name.as_str(), move |b| function.declare(b));
    for_each_element(op, converted, move |b, arguments| {
        if passed == element {
            return build_call(b, &name, &arguments, passed);
        }
        let widened: Vec<_> = arguments.into_iter().map(|argument| llvm::FPExt::build(b, argument, passed)).collect();
        let result = build_call(b, &name, &widened, passed);
        llvm::FPTrunc::build(b, result, element)
    })
}

fn power(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let base = operand_type(op, 0, converted)?.element_or_self();
    let given = operand_type(op, 1, converted)?.element_or_self();
    // An `i1` cannot be shifted by 1.
    let function = PowerFunction { base, exponent: if given.is_bool() { Type::i8() } else { given } };
    converted.declare(function.name(), move |b| function.define(b));
    for_each_element(op, converted, move |b, mut arguments| {
        if function.exponent != given {
            arguments[1] = llvm::SExt::build(b, arguments[1], function.exponent);
        }
        build_call(b, &function.name(), &arguments, base)
    })
}

/// Builds the intrinsic `name` of one float.
fn build_intrinsic(b: &mut Builder<'_>, name: &str, input: ValueId, flags: FastMathFlags) -> ValueId {
    let mut state = OpState::new(Intrinsic::op_named(name).expect("the llvm dialect has this intrinsic"));
    state.add_operand(input).add_result(b.value(input).ty()).set_property("fastmathFlags", flags);
    let op = b.insert(state);
    b.op(op).result(0).id()
}

fn reciprocal_root(op: Rsqrt<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let ty = operand_type(*op, 0, converted)?;
    let mut one = Attribute::from(Float::from_f64(ty.element_or_self().float_format()?, 1.0));
    if ty.is_shaped() {
        one = Attribute::new(DenseElements::new(ty, [one]).ok()?);
    }
    let (input, flags) = (converted.value(op.input()), fastmath(&op.fastmath().into())?);
    Rewrite::replace(move |b| {
        let one = llvm::Constant::build(b, one, ty);
        let root = build_intrinsic(b, "sqrt", input, flags);
        llvm::FDiv::builder(one, root).fastmath(flags).build(b)
    })
}

fn sine_and_cosine(op: SinCos<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    operand_type(*op, 0, converted)?;
    let (input, flags) = (converted.value(op.input()), fastmath(&op.fastmath().into())?);
    Rewrite::replace(move |b| ["sin", "cos"].map(|name| build_intrinsic(b, name, input, flags)))
}

fn clamp(op: ClampF<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    operand_type(*op, 0, converted)?;
    let [value, min, max] = [op.value(), op.min(), op.max()].map(|operand| converted.value(operand));
    let flags = op.fastmath();
    Rewrite::replace(move |b| {
        let capped = arith::MinimumF::builder(value, max).fastmath(flags).build(b).result();
        arith::MaximumF::builder(capped, min).fastmath(flags).build(b)
    })
}
