//! Running `vector.print`, which writes the same text as MLIR's runtime library.

use std::fmt::Write;

use isogloss_ir::types::VectorType;
use isogloss_passes::interpreter::{Datum, Interpret, Machine, Outcome, Step, Trap};

use crate::attributes::Punctuation;
use crate::ops::Print;
use crate::semantics::Window;

impl<'a> Interpret<'a> for Print<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let text = operand_text(*self, machine)?;
        machine.print(text.as_bytes())?;
        machine.print(self.closing_text())?;
        Ok(Step::done())
    }
}

fn operand_text<'a>(op: Print<'a>, machine: &Machine<'a>) -> Result<String, Trap> {
    let mut text = String::new();
    let Some(source) = op.source() else { return Ok(text) };
    let elements = machine.elements(source)?;
    // How many elements each pair of parentheses holds. A vector without dimensions has one pair too.
    let mut spans: Vec<usize> = Window::whole(source.ty()).axes.iter().map(|axis| axis.size * axis.stride).collect();
    if spans.is_empty() && source.ty().is::<VectorType>() {
        spans.push(1);
    }
    let boundaries = |position: usize| spans.iter().filter(|&&span| position.is_multiple_of(span)).count();

    for (position, element) in elements.iter().enumerate() {
        if position > 0 {
            text += Punctuation::Comma.text();
        }
        text += &Punctuation::Open.text().repeat(boundaries(position));
        // Writing to a string cannot fail.
        let _ = match machine.inspect(element, "a number", Some)? {
            Datum::Float(float) if float.is_nan() => text.write_str(if float.is_negative() { "-nan" } else { "nan" }),
            Datum::Float(float) => text.write_str(&general_format(float.to_f64())),
            Datum::Integer(integer) if op.is_unsigned() => write!(text, "{}", integer.display_unsigned()),
            other => write!(text, "{other}"),
        };
        text += &Punctuation::Close.text().repeat(boundaries(position + 1));
    }
    Ok(text)
}

/// What C's `%g` gives for a number: six significant digits without trailing zeros, and an exponent if that is very small or
/// large.
fn general_format(number: f64) -> String {
    const DIGITS: i32 = 6;

    fn trimmed(decimal: &str) -> &str {
        if decimal.contains('.') { decimal.trim_end_matches('0').trim_end_matches('.') } else { decimal }
    }

    // The exponent that counts is that after rounding.
    let scientific = format!("{number:.*e}", DIGITS as usize - 1);
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        // An infinity, which Rust spells as C does.
        return scientific;
    };
    let exponent: i32 = exponent.parse().expect("an exponent is an integer");
    if (-4..DIGITS).contains(&exponent) {
        trimmed(&format!("{number:.*}", (DIGITS - 1 - exponent) as usize)).to_owned()
    } else {
        format!("{}e{exponent:+03}", trimmed(mantissa))
    }
}
