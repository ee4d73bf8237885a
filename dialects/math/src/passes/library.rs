//! Which functions of the C math library stand for which ops.

use std::sync::LazyLock;

use isogloss_ir::{FloatFormat, Op, OpDef, OpName, Type};
use isogloss_llvm::passes::LibraryFunction;

use crate::ops::*;

/// What LLVM has for a function of the library.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InLlvm {
    /// Nothing, so the function is called.
    Nothing,
    /// An intrinsic of the same name, which may be compiled to a call.
    Intrinsic,
    /// An intrinsic of the same name, which is an instruction for `f32` and `f64`.
    Instruction,
}

/// An op that is one function of the library.
#[derive(Clone, Copy)]
pub(super) struct Function {
    pub(super) op: OpName,
    /// The name of the function for `double`.
    pub(super) name: &'static str,
    pub(super) in_llvm: InLlvm,
}

macro_rules! functions {
    ($($in_llvm:ident: $($view:ident $name:literal),*;)*) => {
        pub(super) static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
            vec![$($(Function { op: $view::op_name(), name: $name, in_llvm: InLlvm::$in_llvm },)*)*]
        });
    };
}

functions! {
    Instruction: AbsF "fabs", CopySign "copysign", Sqrt "sqrt";
    Intrinsic: Acos "acos", Asin "asin", Atan "atan", Atan2 "atan2", Ceil "ceil", Cos "cos", Cosh "cosh", Exp "exp",
        Exp2 "exp2", Floor "floor", Fma "fma", Log "log", Log10 "log10", Log2 "log2", PowF "pow", Round "round",
        RoundEven "roundeven", Sin "sin", Sinh "sinh", Tan "tan", Tanh "tanh", Trunc "trunc";
    Nothing: Acosh "acosh", Asinh "asinh", Atanh "atanh", Cbrt "cbrt", Erf "erf", Erfc "erfc", ExpM1 "expm1",
        Log1p "log1p";
}

/// The variant of the function `name` that serves for `arity` operands of the type `element`. For a type that is narrower
/// than `f32`, it is that for `f32`.
pub(super) fn variant(name: &str, element: Type, arity: usize) -> LibraryFunction {
    let (suffix, ty) = match element.float_format() {
        Some(FloatFormat::F64) => ("", element),
        Some(FloatFormat::F80) => ("l", element),
        Some(FloatFormat::F128) => ("f128", element),
        _ => ("f", Type::f32()),
    };
    LibraryFunction::new(format!("{name}{suffix}"), vec![ty; arity], Some(ty))
}

/// The functions that the code for `op` may call, if intrinsics are used where there are any.
pub(super) fn called_by(op: Op<'_>) -> Vec<LibraryFunction> {
    if op.name().dialect() != "math" {
        return Vec::new();
    }
    let element = op.operand(0).ty().element_or_self();
    if op.is::<SinCos>() {
        return vec![variant("sin", element, 1), variant("cos", element, 1)];
    }
    let name = if op.is::<Rsqrt>() { Sqrt::op_name() } else { op.name() };
    let is_wide = element.float_format().is_some_and(|format| format.width() > 64);
    let is_called = |function: &&Function| function.op == name && (function.in_llvm != InLlvm::Instruction || is_wide);
    FUNCTIONS.iter().filter(is_called).map(|function| variant(function.name, element, op.operands().len())).collect()
}

/// The function that `op` is, if it is one.
pub(super) fn equal_to(op: Op<'_>) -> Vec<LibraryFunction> {
    let variant_for_op =
        |function: &Function| variant(function.name, op.operand(0).ty().element_or_self(), op.operands().len());
    FUNCTIONS.iter().filter(|function| function.op == op.name()).map(variant_for_op).collect()
}
