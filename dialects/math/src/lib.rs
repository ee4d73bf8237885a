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

pub mod ops;

use ops::*;

/// Elementary functions, rounding, and the counting of bits. On vectors and tensors, each op works element by element.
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
    requires(isogloss_arith::ArithDialect)
)]
pub struct MathDialect;
