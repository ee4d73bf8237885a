//! Conversions of one value.

use std::cmp::Ordering;

use isogloss_ir::define::TypeConstraint;
use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::types::Dimension;
use isogloss_ir::{Op, Type, Verdict, ensure, op};

use super::memory::check_dereferenceable;
use crate::attributes::{Dereferenceable, FastMathFlags, OverflowFlags, OverflowProperty};
use crate::types::{
    Aggregate, AnyValue, ByteType, Floats, Integers, Pointers, address_space, lanes, scalar, scalar_width,
};

/// Declares casts. Each has its name, its two constraints, perhaps a verifier, perhaps a syntax of its own, and more fields.
macro_rules! casts {
    ($($(#[$doc:meta])* $name:ident $text:literal, $from:ident -> $to:ident, [$($check:ident)?], $syntax:literal {$($fields:tt)*})*) => {$(
        $(#[$doc])*
        #[op($text, traits(Mergeable, Pure), syntax = $syntax $(, verify = $check)?)]
        pub struct $name {
            value: Operand<$from>,
            result: Output<$to>,
            $($fields)*
        }
    )*};
    ($($(#[$doc:meta])* $name:ident $text:literal, $from:ident -> $to:ident, $check:tt {$($fields:tt)*})*) => {
        casts! {$(
            $(#[$doc])*
            $name $text, $from -> $to, $check, "$value attr-dict `:` type($value) `to` type($result)" {$($fields)*}
        )*}
    };
}

casts! {
    /// The low bits of an integer.
    Trunc "llvm.trunc", Integers -> Integers, [],
    "$value (`overflow` `<` $overflow^ `>`)? attr-dict `:` type($value) `to` type($result)"
    { #[name = "overflowFlags"] #[default(OverflowFlags::NONE)] #[takes(OverflowFlags)] overflow: Property<OverflowProperty> }
    /// An integer, widened with zeros.
    ZExt "llvm.zext", Integers -> Integers, [widens],
    "(`nneg` $is_non_negative^)? $value attr-dict `:` type($value) `to` type($result)"
    { #[name = "nonNeg"] is_non_negative: Flag }
    /// The pointer with these bits.
    IntToPtr "llvm.inttoptr", Integers -> Pointers, [verify_pointer],
    "$value (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($value) `to` type($result)"
    { dereferenceable: Option<Property<Dereferenceable>> }
    /// An unsigned integer as a float.
    UIToFP "llvm.uitofp", Integers -> Floats, [],
    "(`nneg` $is_non_negative^)? $value attr-dict `:` type($value) `to` type($result)"
    { #[name = "nonNeg"] is_non_negative: Flag, #[name = "fastmathFlags"] fastmath: Option<Property<FastMathFlags>> }
}

casts! {
    /// An integer, widened with its sign.
    SExt "llvm.sext", Integers -> Integers, [widens] {}
    /// A float, rounded to a narrower format.
    FPTrunc "llvm.fptrunc", Floats -> Floats, [] { #[name = "fastmathFlags"] fastmath: Option<Property<FastMathFlags>> }
    /// A float in a wider format.
    FPExt "llvm.fpext", Floats -> Floats, [] { #[name = "fastmathFlags"] fastmath: Option<Property<FastMathFlags>> }
    /// A float, rounded toward zero to an unsigned integer.
    FPToUI "llvm.fptoui", Floats -> Integers, [] {}
    /// A float, rounded toward zero to a signed integer.
    FPToSI "llvm.fptosi", Floats -> Integers, [] {}
    /// A signed integer as a float.
    SIToFP "llvm.sitofp", Integers -> Floats, [] { #[name = "fastmathFlags"] fastmath: Option<Property<FastMathFlags>> }
    /// The bits of a pointer.
    PtrToInt "llvm.ptrtoint", Pointers -> Integers, [] {}
    /// The address in a pointer, from which no pointer can be made again.
    PtrToAddr "llvm.ptrtoaddr", Pointers -> Integers, [] {}
    /// The same bits under another type.
    Bitcast "llvm.bitcast", AnyValue -> AnyValue, [keeps_bits] {}
    /// A pointer into another address space.
    AddrSpaceCast "llvm.addrspacecast", Pointers -> Pointers, [] {}
}

fn verify_pointer(cast: IntToPtr<'_>) -> Verdict {
    check_dereferenceable(*cast, cast.dereferenceable())
}

/// The types of the operand and the result.
fn sides(cast: Op<'_>) -> (Type, Type) {
    (cast.operand(0).ty(), cast.result(0).ty())
}

pub(crate) fn keeps_lanes(cast: Op<'_>) -> Verdict {
    let (from, to) = sides(cast);
    ensure!(cast, lanes(from) == lanes(to), "cannot make a '{to}' of a '{from}', which has other lanes");
    Ok(())
}

/// Checks that the width of the result compares to that of the operand as `wanted`, which `word` says in a message.
pub(crate) fn changes_width(cast: Op<'_>, wanted: Ordering, word: &str) -> Verdict {
    let (from, to) = sides(cast);
    let found = scalar_width(scalar(to)).cmp(&scalar_width(scalar(from)));
    ensure!(cast, found == wanted, "needs a result that is {word} than '{from}', not '{to}'");
    keeps_lanes(cast)
}

fn widens(cast: Op<'_>) -> Verdict {
    changes_width(cast, Ordering::Greater, "wider")
}

fn keeps_bits(cast: Op<'_>) -> Verdict {
    let (from, to) = sides(cast);
    ensure!(cast, !Aggregate::accepts(from) && !Aggregate::accepts(to), "cannot cast a struct or an array");
    let has_bytes = scalar(from).is::<ByteType>() || scalar(to).is::<ByteType>();
    let fits = has_bytes || address_space(from) == address_space(to);
    ensure!(cast, fits, "cannot make a '{to}' of a '{from}': a pointer stays a pointer in its address space");
    // A pointer is as large as a vector of one pointer, and as no other.
    let has_one_lane = |ty| lanes(ty).is_none_or(|count| count == Dimension::Fixed(1));
    let is_pointer = !has_bytes && address_space(from).is_some();
    let is_mixed = lanes(from).is_some() != lanes(to).is_some();
    let fits = !is_pointer || !is_mixed || (has_one_lane(from) && has_one_lane(to));
    ensure!(cast, fits, "cannot make a '{to}' of a '{from}', which has other lanes");
    Ok(())
}
