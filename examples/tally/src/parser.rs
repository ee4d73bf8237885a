//! Parsing tokens into a syntax tree, by recursive descent. Binary operators are parsed by precedence climbing.
//!
//! ```text
//! program    = (class | function)*
//! class      = "class" name bindings (";" | "deinit" block)
//! function   = "fn" name bindings ["->" name] block
//! bindings   = "(" [name ":" name ("," name ":" name)* [","]] ")"
//! block      = "{" statement* "}"
//! statement  = if | "while" expression block | "var" name [":" name] "=" expression ";"
//!            | "return" [expression] ";" | expression ["=" expression] ";"
//! if         = "if" expression block ["else" (if | block)]
//! expression = unary (operator unary)*
//! unary      = ("-" | "!") unary | primary ("." name)*
//! primary    = "(" expression ")" | "true" | "false" | "nil" | "move" name | number | name [arguments]
//! ```

use isogloss::{Diagnostic, Source};
use typed_arena::Arena;

use crate::ast::{Binding, Block, Class, Expr, Function, Kind, Program, Statement};
use crate::lexer::{Token, tokens};

/// How deep blocks and expressions may nest. It keeps the parser and the emitter within the stack.
const NESTING_LIMIT: usize = 200;
/// The binary operators by level of precedence, from the lowest to the highest.
const OPERATORS: [&[&str]; 5] = [&["||"], &["&&"], &["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

type Parsed<T> = Result<T, Diagnostic>;

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
    depth: usize,
    arena: &'a Arena<Expr<'a>>,
}

pub(crate) fn parse<'a>(source: &'a Source, arena: &'a Arena<Expr<'a>>) -> Parsed<Program<'a>> {
    let mut p = Parser { tokens: tokens(source)?, position: 0, depth: 0, arena };
    let mut classes = Vec::new();
    let mut functions = Vec::new();
    loop {
        match p.peek().text {
            "class" => classes.push(p.class()?),
            "fn" => functions.push(p.function()?),
            "" => return Ok(Program { classes, functions, end: p.peek() }),
            _ => return Err(p.expected("'class' or 'fn'")),
        }
    }
}

fn check_depth(token: Token<'_>, depth: usize) -> Parsed<()> {
    if depth > NESTING_LIMIT {
        return Err(token.error(format_args!("this nests past the limit of {NESTING_LIMIT} levels")));
    }
    Ok(())
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    /// Takes the next token, which is not the end.
    fn next(&mut self) -> Token<'a> {
        self.position += 1;
        self.tokens[self.position - 1]
    }

    /// Takes the next token if it is `text`, and returns whether it was.
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        if is_next {
            self.next();
        }
        is_next
    }

    fn expected(&self, what: &str) -> Diagnostic {
        self.peek().error(format_args!("expected {what}, but found {}", self.peek()))
    }

    fn expect(&mut self, text: &str) -> Parsed<Token<'a>> {
        if self.peek().text == text { Ok(self.next()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    fn name(&mut self) -> Parsed<Token<'a>> {
        if self.peek().is_name() { Ok(self.next()) } else { Err(self.expected("a name")) }
    }

    /// Runs `parse` one level deeper. All recursion goes through here, so that its depth is limited.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        check_depth(self.peek(), self.depth)?;
        let parsed = parse(self)?;
        self.depth -= 1;
        Ok(parsed)
    }

    /// `(item, item)`
    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while self.peek().text != ")" {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(")")?;
        Ok(items)
    }

    fn binding(&mut self) -> Parsed<Binding<'a>> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Binding { name, ty: self.name()? })
    }

    fn class(&mut self) -> Parsed<Class<'a>> {
        self.expect("class")?;
        let name = self.name()?;
        let fields = self.list(Self::binding)?;
        let deinit =
            if self.eat("deinit") { self.block()? } else { Block { statements: Vec::new(), end: self.expect(";")? } };
        Ok(Class { name, fields, deinit })
    }

    fn function(&mut self) -> Parsed<Function<'a>> {
        self.expect("fn")?;
        let name = self.name()?;
        let parameters = self.list(Self::binding)?;
        let result = if self.eat("->") { Some(self.name()?) } else { None };
        Ok(Function { name, parameters, result, body: self.block()? })
    }

    fn block(&mut self) -> Parsed<Block<'a>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !matches!(self.peek().text, "}" | "") {
            statements.push((self.peek(), self.nested(Self::statement)?));
        }
        Ok(Block { statements, end: self.expect("}")? })
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        if self.eat("if") {
            return self.if_statement();
        }
        if self.eat("while") {
            return Ok(Statement::While { condition: self.expression()?, body: self.block()? });
        }
        let statement = self.simple_statement()?;
        self.expect(";")?;
        Ok(statement)
    }

    /// What follows the keyword `if`.
    fn if_statement(&mut self) -> Parsed<Statement<'a>> {
        let condition = self.expression()?;
        let then = self.block()?;
        let otherwise = if !self.eat("else") {
            Block { statements: Vec::new(), end: then.end }
        } else if self.peek().text == "if" {
            // `else if ...` is short for `else { if ... }`.
            let keyword = self.peek();
            Block { statements: vec![(keyword, self.nested(Self::statement)?)], end: keyword }
        } else {
            self.block()?
        };
        Ok(Statement::If { condition, then, otherwise })
    }

    /// A statement that ends with a semicolon, up to that.
    fn simple_statement(&mut self) -> Parsed<Statement<'a>> {
        if self.eat("var") {
            let name = self.name()?;
            let ty = if self.eat(":") { Some(self.name()?) } else { None };
            self.expect("=")?;
            return Ok(Statement::Var { name, ty, value: self.expression()? });
        }
        if self.eat("return") {
            let value = if self.peek().text == ";" { None } else { Some(self.expression()?) };
            return Ok(Statement::Return(value));
        }
        let expression = self.expression()?;
        if self.eat("=") {
            return Ok(Statement::Assign { target: expression, value: self.expression()? });
        }
        Ok(Statement::Evaluate(expression))
    }

    /// Makes a node of the tree, and checks its height. A long chain of operators makes a deep tree although the parser
    /// does not recurse, and the emitter does recurse over that.
    fn node(&self, token: Token<'a>, kind: Kind<'a>) -> Parsed<&'a Expr<'a>> {
        let below = match &kind {
            Kind::Field(inner) | Kind::Negate(inner) | Kind::Not(inner) => inner.height,
            Kind::Binary(left, right) => left.height.max(right.height),
            Kind::Call(arguments) => arguments.iter().map(|it| it.height).max().unwrap_or(0),
            Kind::Integer(_) | Kind::Bool(_) | Kind::Nil | Kind::Variable | Kind::Move(_) => 0,
        };
        check_depth(token, below + 1)?;
        Ok(self.arena.alloc(Expr { token, kind, height: below + 1 }))
    }

    fn expression(&mut self) -> Parsed<&'a Expr<'a>> {
        self.binary(0)
    }

    /// An expression whose operators have at least the level `lowest`.
    fn binary(&mut self, lowest: usize) -> Parsed<&'a Expr<'a>> {
        let mut left = self.nested(Self::unary)?;
        while let Some(level) = self.level_of_next_operator()
            && level >= lowest
        {
            let operator = self.next();
            // The right operand takes only operators that bind tighter, so those of one level group to the left.
            let right = self.binary(level + 1)?;
            left = self.node(operator, Kind::Binary(left, right))?;
        }
        Ok(left)
    }

    fn level_of_next_operator(&self) -> Option<usize> {
        OPERATORS.iter().position(|level| level.contains(&self.peek().text))
    }

    fn unary(&mut self) -> Parsed<&'a Expr<'a>> {
        if let "-" | "!" = self.peek().text {
            let operator = self.next();
            let operand = self.nested(Self::unary)?;
            return self.node(operator, if operator.text == "-" { Kind::Negate(operand) } else { Kind::Not(operand) });
        }
        let mut value = self.primary()?;
        while self.eat(".") {
            let name = self.name()?;
            value = self.node(name, Kind::Field(value))?;
        }
        Ok(value)
    }

    fn primary(&mut self) -> Parsed<&'a Expr<'a>> {
        let token = self.peek();
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let kind = if self.eat("true") || self.eat("false") {
            Kind::Bool(token.text == "true")
        } else if self.eat("nil") {
            Kind::Nil
        } else if self.eat("move") {
            Kind::Move(self.name()?)
        } else if token.is_number() {
            let value = self.next().text.parse();
            Kind::Integer(value.map_err(|_| token.error(format_args!("{token} is no integer of 64 bits")))?)
        } else if token.is_name() {
            self.next();
            if self.peek().text == "(" { Kind::Call(self.list(Self::expression)?) } else { Kind::Variable }
        } else {
            return Err(self.expected("an expression"));
        };
        self.node(token, kind)
    }
}
