//! The reader of formulas. The documentation of the dialect says what they mean.
//!
//! ```text
//! formula   = name "(" operand,* ")" ["for" index,*] ":" operand assignment sum
//! operand   = name ["[" subscript,* "]"]
//! subscript = index | index "+" index | stride "*" index "+" dilation "*" index
//! sum       = product (("+" | "-") product)*
//! product   = factor (("*" | "/") factor)*
//! factor    = number | index | operand | function "(" sum,* ")" | "(" sum ")"
//! ```
//!
//! The loops are in the order in which their indices first occur from `for` on. An input has its subscripts in the
//! parentheses only if the right side does not mention it. The texts are part of the program, so a mistake is a panic.

use isogloss_ir::Type;
use isogloss_ir::define::Enumeration;

use super::{Cast, Expression, Formula, Nest, Subscript};
use crate::attributes::{BinaryFn, ElementwiseKind, Function, IteratorType, TypeFn};

impl Formula {
    pub(crate) fn parse(text: &str) -> Self {
        let mut reader = Reader { rest: text, ..Reader::default() };
        let formula = reader.formula();
        assert!(reader.rest.is_empty(), "the formula `{text}` goes on after its end");
        formula
    }
}

#[derive(Default)]
struct Reader<'t> {
    rest: &'t str,
    /// The names of the inputs, and then that of the output.
    operands: Vec<&'t str>,
    subscripts: Vec<Vec<Subscript>>,
    /// The names of the loops.
    loops: Vec<&'t str>,
    axes: usize,
    /// The conversion that the assignment implies for each input.
    input_cast: Option<Cast>,
}

fn binary(function: BinaryFn, lhs: Expression, rhs: Expression) -> Expression {
    Expression::Apply(Function::BinaryFn(function), vec![lhs, rhs])
}

impl<'t> Reader<'t> {
    fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(token) else { return false };
        self.rest = rest.trim_start();
        true
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "a formula lacks `{token}` before `{}`", self.rest);
    }

    /// Reads a name or a number.
    fn word(&mut self) -> &'t str {
        let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
        let word = &self.rest[..self.rest.find(|c| !is_part(c)).unwrap_or(self.rest.len())];
        assert!(!word.is_empty(), "a formula lacks a word before `{}`", self.rest);
        self.expect(word);
        word
    }

    /// Reads items that are separated by commas, and then `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",");
            }
            items.push(item(self));
        }
        items
    }

    fn formula(&mut self) -> Formula {
        self.word();
        self.expect("(");
        // Subscripts in the parentheses must not decide the order of the loops, so they are read last.
        let inputs = self.list(")", Self::skip_operand);
        self.operands = inputs.iter().map(|input| input.split('[').next().unwrap_or(input)).collect();
        if self.eat("for") {
            self.loops = self.list(":", Self::word);
        } else {
            self.expect(":");
        }
        let output = self.word();
        self.operands.push(output);
        self.subscripts.resize(self.operands.len(), Vec::new());
        let has_rank = self.rest.starts_with('[');
        let old = self.element(output);
        let expression = match self.assignment() {
            Some(function) => binary(function, old, self.sum()),
            None => self.sum(),
        };
        let end = self.rest;
        for input in &inputs {
            self.rest = input;
            self.factor();
        }
        self.rest = end;
        Formula { input_count: inputs.len(), nest: has_rank.then(|| self.nest()), expression }
    }

    /// Reads past an operand, and returns its text.
    fn skip_operand(&mut self) -> &'t str {
        let start = self.rest;
        self.word();
        if self.eat("[") {
            self.list("]", Self::word);
        }
        &start[..start.len() - self.rest.len()]
    }

    fn nest(&self) -> Nest {
        let output = self.subscripts.last().expect("there is an output");
        let kind_of = |counter| match output.contains(&Subscript::Counter(counter)) {
            true => IteratorType::Parallel,
            false => IteratorType::Reduction,
        };
        Nest {
            subscripts: self.subscripts.clone(),
            kinds: (0..self.loops.len()).map(kind_of).collect(),
            axes: self.axes,
        }
    }

    /// Reads the sign of an assignment, and returns the function that combines the old element with the right side.
    fn assignment(&mut self) -> Option<BinaryFn> {
        let unsigned = Some(TypeFn::CastUnsigned);
        for (token, function, sign) in [
            ("+=", BinaryFn::Add, None),
            ("max=", BinaryFn::MaxSigned, None),
            ("min=", BinaryFn::MinSigned, None),
            ("umax=", BinaryFn::MaxUnsigned, unsigned),
            ("umin=", BinaryFn::MinUnsigned, unsigned),
        ] {
            if self.eat(token) {
                self.input_cast = Some(Cast { to: None, sign });
                return Some(function);
            }
        }
        self.expect("=");
        None
    }

    fn sum(&mut self) -> Expression {
        self.chain([("+", BinaryFn::Add), ("-", BinaryFn::Sub)], Self::product)
    }

    fn product(&mut self) -> Expression {
        self.chain([("*", BinaryFn::Mul), ("/", BinaryFn::Div)], Self::factor)
    }

    /// Reads operands with `operators` between them, which group to the left.
    fn chain(&mut self, operators: [(&str, BinaryFn); 2], operand: fn(&mut Self) -> Expression) -> Expression {
        let mut result = operand(self);
        while let Some(&(_, function)) = operators.iter().find(|(token, _)| self.eat(token)) {
            result = binary(function, result, operand(self));
        }
        result
    }

    fn factor(&mut self) -> Expression {
        if self.eat("(") {
            let inner = self.sum();
            self.expect(")");
            return inner;
        }
        let word = self.word();
        if self.eat("(") {
            return self.call(word);
        }
        if let Some(counter) = self.loops.iter().position(|&name| name == word) {
            return Expression::Counter(counter);
        }
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            let float = || Expression::Float(word.parse().expect("a word that starts with a digit is a number"));
            return word.parse().map_or_else(|_| float(), Expression::Integer);
        }
        let element = self.element(word);
        match self.input_cast {
            Some(cast) => Expression::Cast(cast, Box::new(element)),
            None => element,
        }
    }

    /// Reads the arguments of the function `name`, and the closing parenthesis.
    fn call(&mut self, name: &str) -> Expression {
        let mut arguments = self.list(")", Self::sum);
        let to = match name {
            "cast" => None,
            "i32" => Some(Type::i32()),
            "f64" => Some(Type::f64()),
            _ => {
                let kind = ElementwiseKind::from_keyword(name).filter(|kind| kind.arity() == arguments.len());
                return Expression::Apply(kind.expect("a formula calls known functions").function(), arguments);
            }
        };
        Expression::Cast(Cast { to, sign: None }, Box::new(arguments.remove(0)))
    }

    /// Reads the subscripts of the operand `name`, if it has any.
    fn element(&mut self, name: &str) -> Expression {
        let operand = self.operands.iter().position(|&known| known == name).expect("a formula lists its inputs");
        if self.eat("[") {
            self.subscripts[operand] = self.list("]", Self::subscript);
        }
        Expression::Element(operand)
    }

    fn subscript(&mut self) -> Subscript {
        let (position, is_scaled) = self.scaled_counter();
        if !self.eat("+") {
            return Subscript::Counter(position);
        }
        let (offset, _) = self.scaled_counter();
        let axis = is_scaled.then_some(self.axes);
        self.axes += usize::from(is_scaled);
        Subscript::Window { position, offset, axis }
    }

    /// Reads `index` or `factor * index`. It returns the loop, and whether there was a factor.
    fn scaled_counter(&mut self) -> (usize, bool) {
        let first = self.word();
        let is_scaled = self.eat("*");
        let name = if is_scaled { self.word() } else { first };
        if !self.loops.contains(&name) {
            self.loops.push(name);
        }
        (self.loops.iter().position(|&known| known == name).expect("it was just added"), is_scaled)
    }
}
