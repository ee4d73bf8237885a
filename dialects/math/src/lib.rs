//! MLIR's `math` dialect for isogloss: elementary functions, rounding, and the counting of bits.
//!
//! ```
//! use isogloss_arith::ops::Constant;
//! use isogloss_ir::{Context, Ir, Type};
//! use isogloss_math::MathDialect;
//! use isogloss_math::ops::Sqrt;
//!
//! let mut ir = Ir::new(&Context::new().with::<MathDialect>()?);
//! let b = &mut ir.builder_at_end();
//! let two = Constant::float(b, Type::f64(), 2.0);
//! Sqrt::build(b, two);
//! assert!(ir.to_string().contains("%0 = math.sqrt %cst : f64"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod evaluate;
pub mod ops;
#[cfg(feature = "to-llvm")]
pub mod passes;

use isogloss_passes::Inlining;
use isogloss_passes::rewrite::{ConstantMaker, make_constant};
use ops::*;

/// Elementary functions, rounding, and the counting of bits. On vectors and tensors, each op works element by element.
///
/// The elementary functions are not correctly rounded, so their last bits depend on the C library. They are folded and
/// interpreted for every float type of at most 64 bits. The other ops are exact, and are folded and interpreted for all.
#[isogloss_ir::dialect(
    "math",
    ops(
        AbsF,
        AbsI,
        Acos,
        Acosh,
        Asin,
        Asinh,
        Atan,
        Atan2,
        Atanh,
        Cbrt,
        Ceil,
        ClampF,
        CopySign,
        Cos,
        Cosh,
        CountLeadingZeros,
        CountTrailingZeros,
        CtPop,
        Erf,
        Erfc,
        Exp,
        Exp2,
        ExpM1,
        FPowI,
        Floor,
        Fma,
        IPowI,
        IsFinite,
        IsInf,
        IsNaN,
        IsNormal,
        Log,
        Log10,
        Log1p,
        Log2,
        PowF,
        Round,
        RoundEven,
        Rsqrt,
        Sin,
        SinCos,
        Sinh,
        Sqrt,
        Tan,
        Tanh,
        Trunc
    ),
    requires(isogloss_arith::ArithDialect),
    register = register
)]
pub struct MathDialect;

fn register(registry: &mut isogloss_ir::Registry) {
    evaluate::register(registry);
    registry.provide(Inlining::all());
    registry.provide(ConstantMaker::new(|builder, value, ty| make_constant(builder, "arith", value, ty)));
    #[cfg(feature = "to-llvm")]
    passes::register(registry);
}
