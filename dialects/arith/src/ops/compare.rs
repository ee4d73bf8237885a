//! Comparisons and `arith.select`.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::types::MemRefType;
use isogloss_ir::{OpState, Parsed, Parser, Printer, Type, Verdict, ensure, op};

use crate::attributes::{CmpFPredicate, CmpIPredicate, FastMathFlags};
use crate::types::{BoolLike, FloatLike, IntegerLike, bools_like};

/// Compares two integers.
#[op(
    "arith.cmpi",
    traits(Mergeable, Pure),
    same_type(lhs, rhs),
    syntax = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct CmpI {
    predicate: Property<CmpIPredicate>,
    lhs: Operand<IntegerLike>,
    rhs: Operand<IntegerLike>,
    #[infer(bools_like(lhs))]
    result: Output<BoolLike>,
}

/// Compares two floats. A predicate that starts with `o` is false if either is a NaN; one that starts with `u` is true.
#[op(
    "arith.cmpf",
    traits(Mergeable, Pure),
    same_type(lhs, rhs),
    syntax = "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)"
)]
pub struct CmpF {
    predicate: Property<CmpFPredicate>,
    lhs: Operand<FloatLike>,
    rhs: Operand<FloatLike>,
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    #[infer(bools_like(lhs))]
    result: Output<BoolLike>,
}

/// Gives one of two values: as a whole if the condition is an `i1`, or else element by element. Poison in the value
/// that it does not choose has no effect.
///
/// ```mlir
/// %whole = arith.select %flag, %a, %b : vector<4xf32>
/// %mixed = arith.select %mask, %a, %b : vector<4xi1>, vector<4xf32>
/// ```
#[op(
    "arith.select",
    traits(Mergeable, Pure),
    same_type(true_value, false_value, result),
    parse = parse_select,
    print = print_select,
    verify = verify_select
)]
pub struct Select {
    condition: Operand<BoolLike>,
    true_value: Operand<AnyType>,
    false_value: Operand<AnyType>,
    result: Output<AnyType>,
}

fn parse_select(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let condition = p.value_name()?;
    p.expect(",")?;
    let true_value = p.value_name()?;
    p.expect(",")?;
    let false_value = p.value_name()?;
    p.attributes(state)?;
    p.expect(":")?;
    // The type of the condition is written only if it is not `i1`.
    let first = p.ty()?;
    let (condition_type, ty) = if p.eat(",") { (first, p.ty()?) } else { (Type::i1(), first) };
    state.add_result(ty);
    p.add_operands(state, &[condition, true_value, false_value], &[condition_type, ty, ty])
}

fn print_select(select: Select<'_>, p: &mut Printer<'_>) {
    p.text(" ").list(select.operands()).attributes(*select, &[]).text(" : ");
    if select.condition().ty().is_shaped() {
        p.print(select.condition().ty()).text(", ");
    }
    p.print(select.result().ty());
}

fn verify_select(select: Select<'_>) -> Verdict {
    let (condition, ty) = (select.condition().ty(), select.result().ty());
    let fits = condition.is_bool() || (!ty.is::<MemRefType>() && condition == bools_like(ty));
    ensure!(select, fits, "needs a condition that is 'i1' or has the shape of '{ty}', not '{condition}'");
    Ok(())
}
