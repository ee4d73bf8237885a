//! MLIR's `arith` dialect for isogloss: constants, arithmetic, comparisons and casts.

#![forbid(unsafe_code)]

pub mod ops;
pub mod types;

use ops::*;

/// Constants, arithmetic, comparisons and casts on integers and floats. On vectors and tensors, each op works element
/// by element.
///
/// Integers are signless: each op says how it reads the top bit. An op whose result is *poison* does no harm until
/// that result decides what the program does.
#[isogloss_ir::dialect(
    "arith",
    ops(
        Constant,
        Select,
        CmpI,
        CmpF,
        AddI,
        SubI,
        MulI,
        ShLI,
        DivUI,
        DivSI,
        ShRUI,
        ShRSI,
        CeilDivUI,
        CeilDivSI,
        FloorDivSI,
        RemUI,
        RemSI,
        AndI,
        OrI,
        XOrI,
        MaxSI,
        MaxUI,
        MinSI,
        MinUI,
        AddUIExtended,
        MulSIExtended,
        MulUIExtended,
        NegF,
        AddF,
        SubF,
        MulF,
        DivF,
        RemF,
        MaximumF,
        MinimumF,
        MaxNumF,
        MinNumF,
        ExtUI,
        ExtSI,
        TruncI,
        ExtF,
        TruncF,
        ScalingExtF,
        ScalingTruncF,
        UIToFP,
        SIToFP,
        FPToUI,
        FPToSI,
        IndexCast,
        IndexCastUI,
        Bitcast
    ),
    enums(OverflowFlags, FastMathFlags)
)]
pub struct ArithDialect;
