//! The text of an affine expression.

use std::fmt;

use super::{AffineExpr, AffineExprKind, AffineOperator, Variable};
use crate::{Print, Printer};

/// Prints a dimension or symbol.
type Names<'n> = &'n (dyn Fn(&mut Printer<'_>, Variable) + Sync);

impl Print for &AffineExpr {
    fn print(self, p: &mut Printer<'_>) {
        print_expression(p, self, &|p, variable| match variable {
            Variable::Dimension(position) => _ = p.text("d").print(position),
            Variable::Symbol(position) => _ = p.text("s").print(position),
        });
    }
}

impl AffineExpr {
    /// Prints it with what `variable` prints in the place of each dimension and symbol, such as `%i + symbol(%n)`.
    pub fn print_with(&self, p: &mut Printer<'_>, variable: impl Fn(&mut Printer<'_>, Variable) + Sync) {
        print_expression(p, self, &variable);
    }
}

fn print_expression(p: &mut Printer<'_>, expression: &AffineExpr, names: Names<'_>) {
    match expression.kind() {
        AffineExprKind::Constant(value) => _ = p.print(value),
        AffineExprKind::Dimension(position) => names(p, Variable::Dimension(position)),
        AffineExprKind::Symbol(position) => names(p, Variable::Symbol(position)),
        AffineExprKind::Binary(operator, lhs, rhs) => p.deeper(|p| print_binary(p, operator, lhs, rhs, names)),
    }
}

fn print_binary(p: &mut Printer<'_>, operator: AffineOperator, lhs: &AffineExpr, rhs: &AffineExpr, names: Names<'_>) {
    let spelling = match operator {
        AffineOperator::Add => {
            print_expression(p, lhs, names);
            return print_addend(p, rhs, names);
        }
        AffineOperator::Mul if rhs.as_constant() == Some(-1) => return print_factor(p.text("-"), lhs, names),
        AffineOperator::Mul => " * ",
        AffineOperator::Mod => " mod ",
        AffineOperator::FloorDiv => " floordiv ",
        AffineOperator::CeilDiv => " ceildiv ",
    };
    print_factor(p, lhs, names);
    print_factor(p.text(spelling), rhs, names);
}

/// Prints the right side of a sum with its sign, as a subtraction where it is negative.
fn print_addend(p: &mut Printer<'_>, addend: &AffineExpr, names: Names<'_>) {
    match (addend.by_constant(AffineOperator::Mul), addend.as_constant()) {
        (Some((term, -1)), _) if term.operands(AffineOperator::Add).is_some() => {
            print_factor(p.text(" - "), term, names);
        }
        (Some((term, -1)), _) => print_expression(p.text(" - "), term, names),
        (Some((term, factor @ ..-1)), _) => {
            print_factor(p.text(" - "), term, names);
            p.text(" * ").print(factor.unsigned_abs());
        }
        (_, Some(value @ ..0)) => _ = p.text(" - ").print(value.unsigned_abs()),
        _ => print_expression(p.text(" + "), addend, names),
    }
}

fn print_factor(p: &mut Printer<'_>, factor: &AffineExpr, names: Names<'_>) {
    if let AffineExprKind::Binary(..) = factor.kind() {
        print_expression(p.text("("), factor, names);
        p.text(")");
    } else {
        print_expression(p, factor, names);
    }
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
