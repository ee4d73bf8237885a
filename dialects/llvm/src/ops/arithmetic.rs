//! Arithmetic, comparisons and choices.

use isogloss_ir::constraints;
use isogloss_ir::define::Enumeration;
use isogloss_ir::traits::{Commutative, Mergeable, NoEffects, Pure, SameType};
use isogloss_ir::{Attribute, Parsed, Parser, Printer, Type, op};

use crate::attributes::{FCmpPredicate, FastMathFlags, ICmpPredicate, OverflowFlags, OverflowProperty};
use crate::types::{AnyValue, Booleans, Floats, Integers, Pointers, shaped_like};

/// Declares ops of two operands that share a constraint, a syntax and more fields. Each has its name and more traits.
macro_rules! binary {
    ($operand:ident, $syntax:literal, {$($fields:tt)*}) => {};
    ($operand:ident, $syntax:literal, {$($fields:tt)*} $(#[$doc:meta])* $name:ident $text:literal $($traits:ident)*; $($more:tt)*) => {
        $(#[$doc])*
        #[op($text, traits(Mergeable, SameType, $($traits),*), syntax = $syntax)]
        pub struct $name {
            lhs: Operand<$operand>,
            rhs: Operand<$operand>,
            result: Output<$operand>,
            $($fields)*
        }

        binary!($operand, $syntax, {$($fields)*} $($more)*);
    };
}

binary! {
    Integers, "$lhs `,` $rhs (`overflow` `<` $overflow^ `>`)? attr-dict `:` type($result)",
    { #[name = "overflowFlags"] #[default(OverflowFlags::NONE)] #[takes(OverflowFlags)] overflow: Property<OverflowProperty> }
    /// Integer addition.
    Add "llvm.add" Pure Commutative;
    /// Integer subtraction.
    Sub "llvm.sub" Pure;
    /// Integer multiplication.
    Mul "llvm.mul" Pure Commutative;
    /// A shift to the left.
    Shl "llvm.shl" Pure;
}

binary! {
    Integers, "(`exact` $is_exact^)? $lhs `,` $rhs attr-dict `:` type($result)", { #[name = "isExact"] is_exact: Flag }
    /// Unsigned division.
    UDiv "llvm.udiv" NoEffects;
    /// Signed division.
    SDiv "llvm.sdiv" NoEffects;
    /// A shift to the right that brings in zeros.
    LShr "llvm.lshr" Pure;
    /// A shift to the right that keeps the sign.
    AShr "llvm.ashr" Pure;
}

binary! {
    Integers, "$lhs `,` $rhs attr-dict `:` type($result)", {}
    /// The remainder of an unsigned division.
    URem "llvm.urem" NoEffects;
    /// The remainder of a signed division.
    SRem "llvm.srem" NoEffects;
    /// Bitwise and.
    And "llvm.and" Pure Commutative;
    /// Bitwise exclusive or.
    Xor "llvm.xor" Pure Commutative;
}

binary! {
    Integers, "(`disjoint` $is_disjoint^)? $lhs `,` $rhs attr-dict `:` type($result)",
    { #[name = "isDisjoint"] is_disjoint: Flag }
    /// Bitwise or.
    Or "llvm.or" Pure Commutative;
}

binary! {
    Floats, "$lhs `,` $rhs attr-dict `:` type($result)",
    { #[name = "fastmathFlags"] #[default(FastMathFlags::NONE)] fastmath: Property<FastMathFlags> }
    /// Float addition.
    FAdd "llvm.fadd" Pure;
    /// Float subtraction.
    FSub "llvm.fsub" Pure;
    /// Float multiplication.
    FMul "llvm.fmul" Pure;
    /// Float division.
    FDiv "llvm.fdiv" Pure;
    /// The remainder of a float division.
    FRem "llvm.frem" Pure;
}

/// A float with the other sign.
#[op("llvm.fneg", traits(Mergeable, Pure, SameType), syntax = "$value attr-dict `:` type($result)")]
pub struct FNeg {
    value: Operand<Floats>,
    result: Output<Floats>,
    #[name = "fastmathFlags"]
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
}

/// Compares integers or pointers.
#[op(
    "llvm.icmp",
    traits(Mergeable, Pure),
    same_type(lhs, rhs),
    syntax = "custom<IntegerTest>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct ICmp {
    predicate: Property<ICmpPredicate>,
    lhs: Operand<constraints::Or<Integers, Pointers>>,
    rhs: Operand<constraints::Or<Integers, Pointers>>,
    #[infer(shaped_like(lhs, Type::i1()))]
    result: Output<Booleans>,
    /// The result is poison if the signs of the operands differ.
    same_sign: Flag,
}

/// Compares floats.
#[op(
    "llvm.fcmp",
    traits(Mergeable, Pure),
    same_type(lhs, rhs),
    syntax = "custom<FloatTest>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct FCmp {
    predicate: Property<FCmpPredicate>,
    lhs: Operand<Floats>,
    rhs: Operand<Floats>,
    #[infer(shaped_like(lhs, Type::i1()))]
    result: Output<Booleans>,
    #[name = "fastmathFlags"]
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
}

fn parse_integer_test(p: &mut Parser<'_>) -> Parsed<Attribute> {
    ICmpPredicate::parse_keywords(p).map(Into::into)
}

fn print_integer_test(compare: ICmp<'_>, p: &mut Printer<'_>) {
    p.string(compare.predicate().keyword());
}

fn parse_float_test(p: &mut Parser<'_>) -> Parsed<Attribute> {
    FCmpPredicate::parse_keywords(p).map(Into::into)
}

fn print_float_test(compare: FCmp<'_>, p: &mut Printer<'_>) {
    p.string(compare.predicate().to_string());
}

/// One of two values, or lane by lane one of two vectors.
#[op(
    "llvm.select",
    traits(Mergeable, Pure),
    same_type(true_value, false_value, result),
    syntax = "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($result)"
)]
pub struct Select {
    condition: Operand<Booleans>,
    true_value: Operand<AnyValue>,
    false_value: Operand<AnyValue>,
    result: Output<AnyValue>,
    #[name = "fastmathFlags"]
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
}

/// The operand, or some fixed value if that is `undef` or poison.
#[op("llvm.freeze", traits(Pure, SameType), syntax = "$value attr-dict `:` type($value)")]
pub struct Freeze {
    value: Operand<AnyValue>,
    result: Output<AnyValue>,
}
