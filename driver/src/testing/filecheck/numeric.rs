//! Numeric variables and expressions: `[[#%x, NAME: == BASE + 4]]`, in which each part may be left out.

use super::pattern::Variables;

/// How deep the parentheses of an expression may nest.
const NESTING_LIMIT: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Unsigned,
    Signed,
    LowerHex,
    UpperHex,
}

/// How a number is written, as in `%#.8x`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Format {
    notation: Notation,
    least_digits: usize,
    has_hex_prefix: bool,
}

/// The value of a numeric variable.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub(super) value: i128,
    pub(super) format: Format,
}

impl Format {
    /// Reads the text after the `%`.
    fn parse(text: &str) -> Option<Self> {
        let after_flag = text.strip_prefix('#');
        let rest = after_flag.unwrap_or(text);
        let (precision, letter) = rest.split_at_checked(rest.len().checked_sub(1)?)?;
        let notation = match letter {
            "u" => Notation::Unsigned,
            "d" => Notation::Signed,
            "x" => Notation::LowerHex,
            "X" => Notation::UpperHex,
            _ => return None,
        };
        let least_digits: u8 = if precision.is_empty() { 0 } else { precision.strip_prefix('.')?.parse().ok()? };
        let format = Self { notation, least_digits: least_digits.into(), has_hex_prefix: after_flag.is_some() };
        (!format.has_hex_prefix || format.radix() == 16).then_some(format)
    }

    fn radix(self) -> u32 {
        if matches!(self.notation, Notation::LowerHex | Notation::UpperHex) { 16 } else { 10 }
    }

    fn prefix(self) -> &'static str {
        if self.has_hex_prefix { "0x" } else { "" }
    }

    /// The regular expression of any number in this format.
    pub(super) fn regex(self) -> String {
        let (sign, letters) = match self.notation {
            Notation::Unsigned => ("", ""),
            Notation::Signed => ("-?", ""),
            Notation::LowerHex => ("", "a-f"),
            Notation::UpperHex => ("", "A-F"),
        };
        let (prefix, digit) = (self.prefix(), format!("[0-9{letters}]"));
        match self.least_digits {
            0 => format!("{sign}{prefix}{digit}+"),
            least => format!("{sign}{prefix}(?:[1-9{letters}]{digit}*)?{digit}{{{least}}}"),
        }
    }

    pub(super) fn spell(self, value: i128) -> Result<String, String> {
        let (prefix, magnitude, width) = (self.prefix(), value.unsigned_abs(), self.least_digits);
        match self.notation {
            Notation::Signed if value < 0 => Ok(format!("-{magnitude:0width$}")),
            _ if value < 0 => Err(format!("{value} is negative, which needs the format %d")),
            Notation::Unsigned | Notation::Signed => Ok(format!("{magnitude:0width$}")),
            Notation::LowerHex => Ok(format!("{prefix}{magnitude:0width$x}")),
            Notation::UpperHex => Ok(format!("{prefix}{magnitude:0width$X}")),
        }
    }

    pub(super) fn read(self, text: &str) -> Result<i128, String> {
        let digits = text.strip_prefix(self.prefix()).unwrap_or(text);
        i128::from_str_radix(digits, self.radix()).map_err(|_| format!("{text} does not fit 128 bits"))
    }
}

/// An operation, which gives `None` if its result is not defined or too large.
type Operation = fn(i128, i128) -> Option<i128>;

fn function(name: &str) -> Option<Operation> {
    Some(match name {
        "add" => i128::checked_add,
        "sub" => i128::checked_sub,
        "mul" => i128::checked_mul,
        "div" => i128::checked_div,
        "min" => |left, right| Some(left.min(right)),
        "max" => |left, right| Some(left.max(right)),
        _ => return None,
    })
}

/// One step of an expression in postfix order.
enum Step {
    Constant(i128),
    Variable(String),
    Apply(Operation),
}

/// The name of a variable that starts `text`, and the rest of the text.
pub(super) fn split_name(text: &str) -> Option<(&str, &str)> {
    let plain = text.strip_prefix('$').unwrap_or(text);
    let rest = plain.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let is_name = plain.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    is_name.then(|| text.split_at(text.len() - rest.len()))
}

struct ExpressionReader<'t> {
    rest: &'t str,
    /// The value of `@LINE`.
    line: usize,
    steps: Vec<Step>,
}

impl ExpressionReader<'_> {
    fn eat(&mut self, token: &str) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(token)?;
        Some(())
    }

    fn sum(&mut self, depth: usize) -> Option<()> {
        self.operand(depth)?;
        loop {
            let adds = self.eat("+").is_some();
            if !adds && self.eat("-").is_none() {
                return Some(());
            }
            self.operand(depth)?;
            self.steps.push(Step::Apply(if adds { i128::checked_add } else { i128::checked_sub }));
        }
    }

    fn operand(&mut self, depth: usize) -> Option<()> {
        if depth > NESTING_LIMIT {
            return None;
        }
        if self.eat("(").is_some() {
            self.sum(depth + 1)?;
            return self.eat(")");
        }
        let step = if self.eat("@LINE").is_some() {
            Step::Constant(self.line as i128)
        } else if let Some((name, rest)) = split_name(self.rest.trim_start()) {
            self.rest = rest;
            if self.eat("(").is_some() {
                self.sum(depth + 1)?;
                self.eat(",")?;
                self.sum(depth + 1)?;
                self.eat(")")?;
                Step::Apply(function(name)?)
            } else {
                Step::Variable(name.to_owned())
            }
        } else {
            Step::Constant(self.constant()?)
        };
        self.steps.push(step);
        Some(())
    }

    fn constant(&mut self) -> Option<i128> {
        let sign = if self.eat("-").is_some() { -1 } else { 1 };
        let radix = if self.eat("0x").is_some() { 16 } else { 10 };
        let text = self.rest.trim_start();
        self.rest = text.trim_start_matches(|c: char| c.is_digit(radix));
        Some(sign * i128::from_str_radix(&text[..text.len() - self.rest.len()], radix).ok()?)
    }
}

/// The text in `[[#...]]`.
pub(super) struct NumericBlock {
    format: Option<Format>,
    pub(super) defined: Option<String>,
    /// Empty if any number matches.
    steps: Vec<Step>,
}

impl NumericBlock {
    /// Reads the text after the `#`, which stands on this `line`.
    pub(super) fn parse(text: &str, line: usize) -> Result<Self, String> {
        Self::try_parse(text.trim(), line).ok_or_else(|| format!("`{text}` is no numeric expression"))
    }

    fn try_parse(mut text: &str, line: usize) -> Option<Self> {
        let (mut format, mut defined) = (None, None);
        if let Some(rest) = text.strip_prefix('%') {
            let (spelled, rest) = rest.split_once(',')?;
            format = Some(Format::parse(spelled.trim())?);
            text = rest;
        }
        if let Some((name, rest)) = text.split_once(':') {
            let (name, "") = split_name(name.trim())? else { return None };
            defined = Some(name.to_owned());
            text = rest;
        }
        let mut reader = ExpressionReader { rest: text, line, steps: Vec::new() };
        if reader.eat("==").is_some() || !text.trim().is_empty() {
            reader.sum(0)?;
        }
        reader.rest.trim().is_empty().then_some(Self { format, defined, steps: reader.steps })
    }

    fn variables(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| match step {
            Step::Variable(name) => Some(name.as_str()),
            _ => None,
        })
    }

    pub(super) fn uses(&self, name: &str) -> bool {
        self.variables().any(|used| used == name)
    }

    /// The format that it states, or else that of its variables.
    pub(super) fn format(&self, variables: &Variables) -> Result<Format, String> {
        if let Some(stated) = self.format {
            return Ok(stated);
        }
        let mut formats = self.variables().filter_map(|name| variables.numbers.get(name)).map(|number| number.format);
        let first = formats.next().unwrap_or_default();
        if formats.all(|other| other == first) { Ok(first) } else { Err("its variables differ in format".into()) }
    }

    /// The value of its expression, if it has one.
    pub(super) fn value(&self, variables: &Variables) -> Result<Option<i128>, String> {
        let mut stack = Vec::new();
        for step in &self.steps {
            let value = match step {
                Step::Constant(value) => *value,
                Step::Variable(name) => {
                    variables.numbers.get(name).ok_or_else(|| format!("{name} is not defined"))?.value
                }
                Step::Apply(operation) => {
                    let operands = stack.pop().zip(stack.pop());
                    operands
                        .and_then(|(right, left)| operation(left, right))
                        .ok_or("it overflows or divides by zero")?
                }
            };
            stack.push(value);
        }
        Ok(stack.pop())
    }
}
