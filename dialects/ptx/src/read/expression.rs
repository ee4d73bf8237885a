//! Parses and evaluates constant expressions.
//!
//! They have C's operators, and are parsed by precedence climbing. As in PTX's specification, integers have 64 bits and
//! wrap around, an operation is unsigned if either operand is, and integers and floats do not mix.

use std::cmp::Ordering;

use isogloss_ir::{Parsed, Scanner};

use super::{Kind, Reader};

/// The value of a constant expression.
#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Signed(i64),
    Unsigned(u64),
    Double(f64),
    /// The bits of a `0f` literal, which no operator takes.
    Single(u32),
}

use Number::{Double, Signed, Single, Unsigned};

const WARP_SIZE: &str = "WARP_SZ";

/// The binary operators, from the loosest to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// The position in [`OPERATORS`] of a binary operator.
fn precedence(operator: &str) -> Option<usize> {
    OPERATORS.iter().rposition(|operators| operators.contains(&operator))
}

impl Number {
    /// Parses a literal. `0f` and `0d` introduce the bits of a float in hexadecimal.
    fn of(text: &str) -> Option<Self> {
        let bits = |digits: &str, count| u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() == count);
        let (digits, is_unsigned) = text.strip_suffix('U').map_or((text, false), |digits| (digits, true));
        let value = match digits.as_bytes() {
            [b'0', b'f' | b'F', ..] => return bits(&text[2..], 8).map(|bits| Single(bits as u32)),
            [b'0', b'd' | b'D', ..] => return bits(&text[2..], 16).map(|bits| Double(f64::from_bits(bits))),
            [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
            [b'0', b'b' | b'B', ..] => u64::from_str_radix(&digits[2..], 2),
            _ if text.contains(['.', 'e', 'E']) => return text.parse().ok().map(Double),
            [b'0', ..] => u64::from_str_radix(digits, 8),
            _ => digits.parse(),
        };
        let value = value.ok()?;
        Some(match i64::try_from(value) {
            Ok(signed) if !is_unsigned => Signed(signed),
            _ => Unsigned(value),
        })
    }

    /// The bits of an integer. `None` for a float.
    pub(super) fn bits(self) -> Option<i64> {
        match self {
            Signed(value) => Some(value),
            Unsigned(value) => Some(value as i64),
            Double(_) | Single(_) => None,
        }
    }

    /// Applies a binary operator.
    fn apply(self, operator: &str, right: Self) -> Result<Self, &'static str> {
        const MIXED: &str = "this operator cannot take these kinds of numbers";
        // `order` serves the comparisons, and `integers` all other operators on integers.
        let (order, integers) = match (self, right, self.bits().zip(right.bits())) {
            (Double(a), Double(b), _) => match operator {
                "+" => return Ok(Double(a + b)),
                "-" => return Ok(Double(a - b)),
                "*" => return Ok(Double(a * b)),
                "/" => return Ok(Double(a / b)),
                _ => (a.partial_cmp(&b), None),
            },
            (Signed(a), Signed(b), both) => (Some(a.cmp(&b)), both),
            (.., Some((a, b))) => (Some((a as u64).cmp(&(b as u64))), Some((a, b))),
            _ => return Err(MIXED),
        };
        let truth = |holds: bool| Ok(Signed(holds.into()));
        let is_signed = matches!((self, right), (Signed(_), Signed(_)));
        // A result in the common type of the two operands.
        let common = |value: i64| Ok(if is_signed { Signed(value) } else { Unsigned(value as u64) });
        match (operator, integers) {
            ("==" | "!=", _) => truth(order.is_some_and(Ordering::is_eq) == (operator == "==")),
            ("<", _) => truth(order.is_some_and(Ordering::is_lt)),
            (">", _) => truth(order.is_some_and(Ordering::is_gt)),
            ("<=", _) => truth(order.is_some_and(Ordering::is_le)),
            (">=", _) => truth(order.is_some_and(Ordering::is_ge)),
            ("||", Some((a, b))) => truth(a != 0 || b != 0),
            ("&&", Some((a, b))) => truth(a != 0 && b != 0),
            ("|", Some((a, b))) => common(a | b),
            ("^", Some((a, b))) => common(a ^ b),
            ("&", Some((a, b))) => common(a & b),
            ("+", Some((a, b))) => common(a.wrapping_add(b)),
            ("-", Some((a, b))) => common(a.wrapping_sub(b)),
            ("*", Some((a, b))) => common(a.wrapping_mul(b)),
            ("/" | "%", Some((_, 0))) => Err("this divides by zero"),
            ("/", Some((a, b))) if is_signed => common(a.wrapping_div(b)),
            ("/", Some((a, b))) => Ok(Unsigned(a as u64 / b as u64)),
            ("%", Some((a, b))) => Ok(Unsigned(a as u64 % b as u64)),
            // A shift has the type of its left operand.
            ("<<", Some((a, b))) if matches!(self, Signed(_)) => Ok(Signed(a.wrapping_shl(b as u32))),
            ("<<", Some((a, b))) => Ok(Unsigned((a as u64).wrapping_shl(b as u32))),
            (">>", Some((a, b))) if matches!(self, Signed(_)) => Ok(Signed(a.wrapping_shr(b as u32))),
            (">>", Some((a, b))) => Ok(Unsigned((a as u64).wrapping_shr(b as u32))),
            _ => Err(MIXED),
        }
    }
}

impl Reader<'_> {
    fn literal(&mut self) -> Parsed<Number> {
        if self.eat(WARP_SIZE) {
            return Ok(Signed(32));
        }
        let number = if self.token.kind == Kind::Number { Number::of(self.token.text()) } else { None };
        let number = number.ok_or_else(|| self.expected("a number of at most 64 bits"))?;
        self.bump();
        Ok(number)
    }

    /// Reads an integer literal that must fit `T`.
    pub(super) fn integer<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        let start = self.token.start;
        let value = self.literal()?.bits().and_then(|bits| T::try_from(bits as u64).ok());
        value.ok_or_else(|| self.error_at(start, "expected an integer in range"))
    }

    /// Reads `+` and an integer expression, if they are next.
    pub(super) fn offset(&mut self) -> Parsed<i64> {
        if self.eat("+") { self.integer_expression() } else { Ok(0) }
    }

    pub(super) fn integer_expression(&mut self) -> Parsed<i64> {
        let start = self.token.start;
        self.expression()?.bits().ok_or_else(|| self.error_at(start, "expected an integer, not a float"))
    }

    /// Whether a constant expression is next, rather than a name with or without a sign.
    pub(super) fn is_at_expression(&self) -> bool {
        let first = if self.is_at("-") || self.is_at("!") { self.peek() } else { self.token };
        first.kind == Kind::Number || matches!(first.text(), WARP_SIZE | "(" | "+" | "-" | "~" | "!")
    }

    pub(super) fn expression(&mut self) -> Parsed<Number> {
        let start = self.token.start;
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let holds = condition.bits().ok_or_else(|| self.error_at(start, "a condition must be an integer"))? != 0;
        let first = self.nested(Self::expression)?;
        self.expect(":")?;
        let second = self.nested(Self::expression)?;
        Ok(if holds { first } else { second })
    }

    /// Reads an expression whose operators are at least as tight as those at `level`.
    fn binary(&mut self, level: usize) -> Parsed<Number> {
        let mut left = self.unary()?;
        while let Some(found) = precedence(self.token.text())
            && found >= level
        {
            let operator = self.bump();
            let right = self.nested(|r| r.binary(found + 1))?;
            left = left.apply(operator.text(), right).map_err(|why| self.error_at(operator.start, why))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Number> {
        if !matches!(self.token.text(), "(" | "+" | "-" | "~" | "!") {
            return self.literal();
        }
        let mut operator = self.bump();
        if operator.text() == "(" {
            if !self.is_at(".s64") && !self.is_at(".u64") {
                let inner = self.nested(Self::expression)?;
                self.expect(")")?;
                return Ok(inner);
            }
            // A cast, `(.s64)` or `(.u64)`.
            operator = self.bump();
            self.expect(")")?;
        }
        let operand = self.nested(Self::unary)?;
        Ok(match (operator.text(), operand, operand.bits()) {
            ("+", Signed(_) | Unsigned(_) | Double(_), _) => operand,
            ("-", Double(value), _) => Double(-value),
            ("-", Signed(value), _) => Signed(value.wrapping_neg()),
            ("-", Unsigned(value), _) => Unsigned(value.wrapping_neg()),
            ("~", _, Some(bits)) => Unsigned(!bits as u64),
            ("!", _, Some(bits)) => Signed((bits == 0).into()),
            (".s64", _, Some(bits)) => Signed(bits),
            (".u64", _, Some(bits)) => Unsigned(bits as u64),
            _ => return Err(self.error_at(operator.start, "this operator cannot take this kind of number")),
        })
    }
}
