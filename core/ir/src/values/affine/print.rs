//! The text of an affine expression.

use std::fmt;

use super::{AffineExpr, AffineExprKind, AffineOperator};
use crate::{Print, Printer};

impl Print for &AffineExpr {
    fn print(self, p: &mut Printer<'_>) {
        match self.kind() {
            AffineExprKind::Constant(value) => _ = p.print(value),
            AffineExprKind::Dimension(position) => _ = p.text("d").print(position),
            AffineExprKind::Symbol(position) => _ = p.text("s").print(position),
            AffineExprKind::Binary(operator, lhs, rhs) => p.deeper(|p| print_binary(p, operator, lhs, rhs)),
        }
    }
}

fn print_binary(p: &mut Printer<'_>, operator: AffineOperator, lhs: &AffineExpr, rhs: &AffineExpr) {
    let spelling = match operator {
        AffineOperator::Add => return print_addend(p.print(lhs), rhs),
        AffineOperator::Mul if rhs.as_constant() == Some(-1) => return print_factor(p.text("-"), lhs),
        AffineOperator::Mul => " * ",
        AffineOperator::Mod => " mod ",
        AffineOperator::FloorDiv => " floordiv ",
        AffineOperator::CeilDiv => " ceildiv ",
    };
    print_factor(p, lhs);
    print_factor(p.text(spelling), rhs);
}

/// Prints the right side of a sum with its sign, as a subtraction where it is negative.
fn print_addend(p: &mut Printer<'_>, addend: &AffineExpr) {
    match (addend.by_constant(AffineOperator::Mul), addend.as_constant()) {
        (Some((term, -1)), _) if term.operands(AffineOperator::Add).is_some() => print_factor(p.text(" - "), term),
        (Some((term, -1)), _) => _ = p.text(" - ").print(term),
        (Some((term, factor @ ..-1)), _) => {
            print_factor(p.text(" - "), term);
            p.text(" * ").print(factor.unsigned_abs());
        }
        (_, Some(value @ ..0)) => _ = p.text(" - ").print(value.unsigned_abs()),
        _ => _ = p.text(" + ").print(addend),
    }
}

fn print_factor(p: &mut Printer<'_>, factor: &AffineExpr) {
    match factor.kind() {
        AffineExprKind::Binary(..) => p.text("(").print(factor).text(")"),
        _ => p.print(factor),
    };
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::render(|p| _ = p.print(self)))
    }
}

impl fmt::Debug for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
