//! MLIR's `arith` dialect for isogloss: constants, arithmetic, comparisons and casts.

#![forbid(unsafe_code)]

mod evaluate;
mod interpret;
pub mod ops;
mod passes;
pub mod types;

pub use evaluate::WIDTH_LIMIT;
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
    enums(OverflowFlags, FastMathFlags),
    register = register
)]
pub struct ArithDialect;

fn register(registry: &mut isogloss_ir::Registry) {
    interpret::register(registry);
    passes::register(registry);
}
