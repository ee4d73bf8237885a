//! Arithmetic on integers.

use std::fmt::Write;

use isogloss_ir::traits::{Commutative, Mergeable, NoEffects, Pure, SameType};
use isogloss_ir::{Op, ResultNames, Value, Verdict, op};

use super::Constant;
use super::shape::check_compatible;
use crate::attributes::OverflowFlags;
use crate::types::{BoolLike, IntegerLike};

macro_rules! plain_ops {
    ($($(#[$doc:meta])* $view:ident = $name:tt, traits($($traits:ident),*);)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Mergeable, $($traits,)* SameType), syntax = "$lhs `,` $rhs attr-dict `:` type($result)")]
        pub struct $view { lhs: Operand<IntegerLike>, rhs: Operand<IntegerLike>, result: Output<IntegerLike> }
    )*};
}

plain_ops! {
    /// Unsigned division, rounded up. It is undefined if `rhs` is zero.
    CeilDivUI = "arith.ceildivui", traits(NoEffects);
    /// Signed division, rounded up. It is undefined if `rhs` is zero or the quotient does not fit.
    CeilDivSI = "arith.ceildivsi", traits(NoEffects);
    /// Signed division, rounded down. It is undefined if `rhs` is zero or the quotient does not fit.
    FloorDivSI = "arith.floordivsi", traits(NoEffects);
    /// The remainder of an unsigned division. It is undefined if `rhs` is zero.
    RemUI = "arith.remui", traits(NoEffects);
    /// The remainder of a signed division, with the sign of `lhs`. It is undefined if `rhs` is zero. By -1 it is
    /// always 0, also where the quotient does not fit.
    RemSI = "arith.remsi", traits(NoEffects);
    /// The bits that are set in both operands.
    AndI = "arith.andi", traits(Pure, Commutative);
    /// The bits that are set in either operand.
    OrI = "arith.ori", traits(Pure, Commutative);
    /// The bits in which the operands differ.
    XOrI = "arith.xori", traits(Pure, Commutative);
    /// The greater of two signed integers.
    MaxSI = "arith.maxsi", traits(Pure, Commutative);
    /// The greater of two unsigned integers.
    MaxUI = "arith.maxui", traits(Pure, Commutative);
    /// The lesser of two signed integers.
    MinSI = "arith.minsi", traits(Pure, Commutative);
    /// The lesser of two unsigned integers.
    MinUI = "arith.minui", traits(Pure, Commutative);
}

macro_rules! wrapping_ops {
    ($($(#[$doc:meta])* $view:ident = $name:tt, traits($($traits:ident),*) $(, names = $names:ident)?;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Mergeable, $($traits,)* SameType),
            syntax = "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)"
            $(, names = $names)?
        )]
        pub struct $view {
            lhs: Operand<IntegerLike>,
            rhs: Operand<IntegerLike>,
            #[name = "overflowFlags"]
            #[default(OverflowFlags::NONE)]
            overflow: Property<OverflowFlags>,
            result: Output<IntegerLike>,
        }
    )*};
}

wrapping_ops! {
    /// Wrapping addition.
    AddI = "arith.addi", traits(Pure, Commutative);
    /// Wrapping subtraction.
    SubI = "arith.subi", traits(Pure);
    /// Wrapping multiplication.
    MulI = "arith.muli", traits(Pure, Commutative), names = name_scaled_size;
    /// Shifts `lhs` left. The result is poison unless `rhs`, as unsigned, is less than the width.
    ShLI = "arith.shli", traits(Pure);
}

/// Names the product of a constant and `vector.vscale` as MLIR does, for example `%c4_vscale`.
fn name_scaled_size(product: MulI<'_>, names: &mut ResultNames<'_>) {
    if !product.result().ty().is_index() {
        return;
    }
    let factor = |size: Value<'_>, scale: Value<'_>| {
        scale.defining_op().filter(|op| op.name().as_str() == "vector.vscale")?;
        size.defining_op()?.cast_checked::<Constant>()?.value().as_i64()
    };
    if let Some(size) = factor(product.lhs(), product.rhs()).or_else(|| factor(product.rhs(), product.lhs())) {
        names.suggest_with(product.result(), |text| _ = write!(text, "c{size}_vscale"));
    }
}

macro_rules! exact_ops {
    ($($(#[$doc:meta])* $view:ident = $name:tt, traits($($traits:ident),*);)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Mergeable, $($traits,)* SameType),
            syntax = "$lhs `,` $rhs (`exact` $is_exact^)? attr-dict `:` type($result)"
        )]
        pub struct $view {
            lhs: Operand<IntegerLike>,
            rhs: Operand<IntegerLike>,
            /// Whether the result is poison if the division has a remainder, or the shift drops a set bit.
            #[name = "isExact"]
            is_exact: Flag,
            result: Output<IntegerLike>,
        }
    )*};
}

exact_ops! {
    /// Unsigned division, rounded down. It is undefined if `rhs` is zero.
    DivUI = "arith.divui", traits(NoEffects);
    /// Signed division, rounded toward zero. It is undefined if `rhs` is zero or the quotient does not fit.
    DivSI = "arith.divsi", traits(NoEffects);
    /// Shifts `lhs` right, with zeros. The result is poison unless `rhs`, as unsigned, is less than the width.
    ShRUI = "arith.shrui", traits(Pure);
    /// Shifts `lhs` right, and keeps its sign. The result is poison unless `rhs`, as unsigned, is less than the width.
    ShRSI = "arith.shrsi", traits(Pure);
}

/// Unsigned addition that also gives the carry.
#[op(
    "arith.addui_extended",
    traits(Mergeable, Pure, Commutative),
    same_type(lhs, rhs, sum),
    syntax = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
    verify = |add: AddUIExtended<'_>| -> Verdict { check_compatible(*add, add.sum().ty(), add.overflow().ty()) },
    names = |op, names| name_results(op, ["sum", "overflow"], names)
)]
pub struct AddUIExtended {
    lhs: Operand<IntegerLike>,
    rhs: Operand<IntegerLike>,
    sum: Output<IntegerLike>,
    overflow: Output<BoolLike>,
}

macro_rules! double_width_ops {
    ($($(#[$doc:meta])* $view:ident = $name:tt;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Mergeable, Pure, Commutative, SameType),
            syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)",
            names = |op, names| name_results(op, ["low", "high"], names)
        )]
        pub struct $view {
            lhs: Operand<IntegerLike>,
            rhs: Operand<IntegerLike>,
            low: Output<IntegerLike>,
            high: Output<IntegerLike>,
        }
    )*};
}

double_width_ops! {
    /// Signed multiplication that gives both halves of the product.
    MulSIExtended = "arith.mulsi_extended";
    /// Unsigned multiplication that gives both halves of the product.
    MulUIExtended = "arith.mului_extended";
}

fn name_results(op: Op<'_>, words: [&str; 2], names: &mut ResultNames<'_>) {
    for (result, word) in op.results().zip(words) {
        names.suggest(result, word);
    }
}
