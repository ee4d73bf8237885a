//! Tokens as a syntax tree, by recursive descent.

use isogloss::{Diagnostic, Source};
use typed_arena::Arena;

use crate::ast::{Binding, Block, Class, Expr, Function, Kind, Program, Statement};
use crate::lexer::{Token, tokens};

/// How deep blocks and expressions may nest. It keeps the parser and the emitter within the stack.
const NESTING_LIMIT: usize = 200;
/// The binary operators, from those that bind least.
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
    let (mut classes, mut functions) = (Vec::new(), Vec::new());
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

    fn eat(&mut self, text: &str) -> bool {
        (self.peek().text == text).then(|| self.next()).is_some()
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

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        check_depth(self.peek(), self.depth)?;
        parse(self).inspect(|_| self.depth -= 1)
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
        self.expect(")").map(|_| items)
    }

    fn binding(&mut self) -> Parsed<Binding<'a>> {
        Ok(Binding { name: self.name()?, ty: self.expect(":").and_then(|_| self.name())? })
    }

    fn class(&mut self) -> Parsed<Class<'a>> {
        self.expect("class")?;
        let (name, fields) = (self.name()?, self.list(Self::binding)?);
        let deinit = match self.eat("deinit") {
            true => self.block()?,
            false => Block { statements: Vec::new(), end: self.expect(";")? },
        };
        Ok(Class { name, fields, deinit })
    }

    fn function(&mut self) -> Parsed<Function<'a>> {
        self.expect("fn")?;
        let (name, parameters) = (self.name()?, self.list(Self::binding)?);
        let result = self.eat("->").then(|| self.name()).transpose()?;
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
        let statement = if self.eat("if") {
            let (condition, then) = (self.expression()?, self.block()?);
            let otherwise = match (self.eat("else"), self.peek()) {
                (false, _) => Block { statements: Vec::new(), end: then.end },
                (true, next @ Token { text: "if", .. }) => {
                    Block { statements: vec![(next, self.nested(Self::statement)?)], end: next }
                }
                (true, _) => self.block()?,
            };
            return Ok(Statement::If { condition, then, otherwise });
        } else if self.eat("while") {
            return Ok(Statement::While { condition: self.expression()?, body: self.block()? });
        } else if self.eat("var") {
            let (name, ty) = (self.name()?, self.eat(":").then(|| self.name()).transpose()?);
            self.expect("=")?;
            Statement::Var { name, ty, value: self.expression()? }
        } else if self.eat("return") {
            Statement::Return((self.peek().text != ";").then(|| self.expression()).transpose()?)
        } else {
            match (self.expression()?, self.eat("=")) {
                (target, true) => Statement::Assign { target, value: self.expression()? },
                (value, false) => Statement::Evaluate(value),
            }
        };
        self.expect(";").map(|_| statement)
    }

    /// A long chain of operators makes a deep tree although the parser does not recurse, so the height is checked too.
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
        while let Some(level) = (lowest..OPERATORS.len()).find(|&it| OPERATORS[it].contains(&self.peek().text)) {
            let (operator, right) = (self.next(), self.binary(level + 1)?);
            left = self.node(operator, Kind::Binary(left, right))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<&'a Expr<'a>> {
        if let "-" | "!" = self.peek().text {
            let (operator, operand) = (self.next(), self.nested(Self::unary)?);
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
        let kind = if self.eat("(") {
            return self.expression().and_then(|inner| self.expect(")").map(|_| inner));
        } else if self.eat("true") || self.eat("false") {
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
