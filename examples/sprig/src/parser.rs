//! Parsing tokens into a syntax tree, by recursive descent. Binary operators are parsed by precedence climbing.
//!
//! ```text
//! file       = ("record" name bindings ";" | "fn" name function)*
//! function   = bindings ["->" type] block
//! bindings   = "(" list(name ":" type) ")"
//! type       = name | "[" type "]" | "fn" "(" list(type) ")" ["->" type]
//! block      = "{" statement* "}"
//! statement  = "if" expression block ("else" "if" expression block)* ["else" block]
//!            | "while" expression block | "for" name "in" expression ".." expression block
//!            | "var" name [":" type] "=" expression ";" | "return" [expression] ";" | "break" ";" | "continue" ";"
//!            | expression ["=" expression] ";"
//! expression = unary (operator unary)*
//! unary      = ("-" | "!") unary | primary ("." name | "(" list(expression) ")" | "[" expression [".." expression] "]")*
//! primary    = number | "true" | "false" | "nil" | name | "(" expression ")" | "fn" function
//!            | "[" list(expression) "]" | "[" expression ";" expression "]"
//! list(item) = [item ("," item)* [","]]
//! ```

use isogloss::{Diagnostic, Source};

use crate::ast::{
    Arm, Binding, Block, Expr, ExprKind, File, Function, Names, Record, Statement, StatementKind, WrittenType,
};
use crate::lexer::{Token, tokens};

/// How deep blocks, expressions and types may nest. It keeps the parser and the emitter within the stack.
const NESTING_LIMIT: usize = 100;
/// The binary operators by level of precedence, from the lowest to the highest.
const OPERATORS: [&[&str]; 5] = [&["||"], &["&&"], &["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

type Parsed<T> = Result<T, Diagnostic>;

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
    depth: usize,
    /// The names in the function that is being parsed.
    names: Names<'a>,
    /// The height of the highest expression in it.
    highest: usize,
}

pub(crate) fn parse(source: &Source) -> Parsed<File<'_>> {
    let mut p = Parser { tokens: tokens(source)?, position: 0, depth: 0, names: Names::default(), highest: 0 };
    let mut records = Vec::new();
    let mut functions = Vec::new();
    while !p.peek().text.is_empty() {
        if p.eat("record") {
            records.push(Record { name: p.name()?, fields: p.bindings()? });
            p.expect(";")?;
        } else if p.eat("fn") {
            let name = p.name()?;
            functions.push(p.function(name)?);
        } else {
            return Err(p.expected("'record' or 'fn'"));
        }
    }
    Ok(File { records, functions, end: p.peek() })
}

pub(crate) fn check_depth(token: Token<'_>, depth: usize) -> Parsed<()> {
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
        self.position += usize::from(is_next);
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
    fn nested<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        check_depth(self.peek(), self.depth)?;
        let parsed = parse(self)?;
        self.depth -= 1;
        Ok(parsed)
    }

    /// Items with commas between them, and then the mark `close`.
    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>, close: &str) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.peek().text != close {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close)?;
        Ok(items)
    }

    fn bindings(&mut self) -> Parsed<Vec<Binding<'a>>> {
        self.expect("(")?;
        self.list(Self::binding, ")")
    }

    fn binding(&mut self) -> Parsed<Binding<'a>> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Binding { name, ty: self.ty()? })
    }

    fn ty(&mut self) -> Parsed<WrittenType<'a>> {
        self.nested(|p| {
            if p.eat("[") {
                let element = p.ty()?;
                p.expect("]")?;
                Ok(WrittenType::Slice(Box::new(element)))
            } else if p.eat("fn") {
                p.expect("(")?;
                let parameters = p.list(Self::ty, ")")?;
                Ok(WrittenType::Function { parameters, result: p.type_after("->")?.map(Box::new) })
            } else if p.peek().is_name() {
                Ok(WrittenType::Named(p.next()))
            } else {
                Err(p.expected("a type"))
            }
        })
    }

    fn type_after(&mut self, mark: &str) -> Parsed<Option<WrittenType<'a>>> {
        if self.eat(mark) { self.ty().map(Some) } else { Ok(None) }
    }

    fn function(&mut self, name: Token<'a>) -> Parsed<Function<'a>> {
        let outer_names = std::mem::take(&mut self.names);
        let parameters = self.bindings()?;
        let result = self.type_after("->")?;
        let body = self.block()?;
        let names = std::mem::replace(&mut self.names, outer_names);
        Ok(Function { name, parameters, result, body, names })
    }

    fn closure(&mut self) -> Parsed<Expr<'a>> {
        let keyword = self.expect("fn")?;
        let outer_highest = std::mem::take(&mut self.highest);
        let function = self.function(keyword)?;
        self.names.used.extend(&function.names.used);
        self.names.used_in_closures.extend(&function.names.used);
        self.names.assigned.extend(&function.names.assigned);
        let closure = self.node(keyword, ExprKind::Closure(Box::new(function)));
        self.highest = self.highest.max(outer_highest);
        closure
    }

    fn block(&mut self) -> Parsed<Block<'a>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !matches!(self.peek().text, "}" | "") {
            statements.push(Statement { start: self.peek(), kind: self.nested(Self::statement)? });
        }
        Ok(Block { statements, end: self.expect("}")? })
    }

    fn statement(&mut self) -> Parsed<StatementKind<'a>> {
        if self.eat("if") {
            self.if_statement()
        } else if self.eat("while") {
            self.arm().map(StatementKind::While)
        } else if self.eat("for") {
            self.for_statement()
        } else {
            let statement = self.simple_statement()?;
            self.expect(";")?;
            Ok(statement)
        }
    }

    fn arm(&mut self) -> Parsed<Arm<'a>> {
        Ok(Arm { condition: self.expression()?, body: self.block()? })
    }

    fn if_statement(&mut self) -> Parsed<StatementKind<'a>> {
        let mut arms = vec![self.arm()?];
        while self.eat("else") {
            if !self.eat("if") {
                return Ok(StatementKind::If { arms, otherwise: Some(self.block()?) });
            }
            arms.push(self.arm()?);
        }
        Ok(StatementKind::If { arms, otherwise: None })
    }

    fn for_statement(&mut self) -> Parsed<StatementKind<'a>> {
        let name = self.name()?;
        self.expect("in")?;
        let from = self.expression()?;
        self.expect("..")?;
        Ok(StatementKind::For { name, from, to: self.expression()?, body: self.block()? })
    }

    /// A statement that ends with a semicolon, up to that.
    fn simple_statement(&mut self) -> Parsed<StatementKind<'a>> {
        if self.eat("break") {
            return Ok(StatementKind::Break);
        }
        if self.eat("continue") {
            return Ok(StatementKind::Continue);
        }
        if self.eat("return") {
            let value = if self.peek().text == ";" { None } else { Some(self.expression()?) };
            return Ok(StatementKind::Return(value));
        }
        if self.eat("var") {
            let name = self.name()?;
            let ty = self.type_after(":")?;
            self.expect("=")?;
            return Ok(StatementKind::Var { name, ty, value: self.expression()? });
        }
        let target = self.expression()?;
        if !self.eat("=") {
            return Ok(StatementKind::Evaluate(target));
        }
        if let ExprKind::Name = *target.kind {
            self.names.assigned.insert(target.token.text);
        }
        Ok(StatementKind::Assign { target, value: self.expression()? })
    }

    /// Makes a node of the tree, and checks its height. A long chain of operators makes a deep tree although the parser
    /// does not recurse, and the emitter does recurse over that.
    fn node(&mut self, token: Token<'a>, kind: ExprKind<'a>) -> Parsed<Expr<'a>> {
        let highest_of = |list: &[Expr<'_>]| list.iter().map(|it| it.height).max().unwrap_or(0);
        let height = 1 + match &kind {
            ExprKind::Integer(_) | ExprKind::Bool(_) | ExprKind::Nil | ExprKind::Name => 0,
            ExprKind::Unary(inner) | ExprKind::Field(inner) => inner.height,
            ExprKind::Binary(left, right) => left.height.max(right.height),
            ExprKind::Call { callee, arguments } => callee.height.max(highest_of(arguments)),
            ExprKind::Closure(_) => self.highest,
            ExprKind::List(elements) => highest_of(elements),
            ExprKind::Repeat { element, length } => element.height.max(length.height),
            ExprKind::Index { slice, index } => slice.height.max(index.height),
            ExprKind::Range { slice, from, to } => slice.height.max(from.height).max(to.height),
        };
        check_depth(token, height)?;
        self.highest = self.highest.max(height);
        Ok(Expr { token, kind: Box::new(kind), height })
    }

    fn expression(&mut self) -> Parsed<Expr<'a>> {
        self.binary(0)
    }

    /// An expression whose operators have at least the level `lowest`.
    fn binary(&mut self, lowest: usize) -> Parsed<Expr<'a>> {
        let mut left = self.nested(Self::unary)?;
        while let Some(level) = OPERATORS.iter().position(|level| level.contains(&self.peek().text))
            && level >= lowest
        {
            let operator = self.next();
            // The right operand takes only operators that bind tighter, so those of one level group to the left.
            let right = self.binary(level + 1)?;
            left = self.node(operator, ExprKind::Binary(left, right))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr<'a>> {
        if let "-" | "!" = self.peek().text {
            let operator = self.next();
            let operand = self.nested(Self::unary)?;
            return self.node(operator, ExprKind::Unary(operand));
        }
        let mut value = self.primary()?;
        while let "." | "(" | "[" = self.peek().text {
            value = self.postfix(value)?;
        }
        Ok(value)
    }

    /// A field, call, element or range of `value`.
    fn postfix(&mut self, value: Expr<'a>) -> Parsed<Expr<'a>> {
        let mark = self.next();
        if mark.text == "." {
            let name = self.name()?;
            return self.node(name, ExprKind::Field(value));
        }
        if mark.text == "(" {
            let arguments = self.list(Self::expression, ")")?;
            return self.node(value.token, ExprKind::Call { callee: value, arguments });
        }
        let first = self.expression()?;
        let kind = match self.eat("..") {
            true => ExprKind::Range { slice: value, from: first, to: self.expression()? },
            false => ExprKind::Index { slice: value, index: first },
        };
        self.expect("]")?;
        self.node(mark, kind)
    }

    fn primary(&mut self) -> Parsed<Expr<'a>> {
        let token = self.peek();
        let kind = match token.text {
            "fn" => return self.closure(),
            "[" => return self.array(),
            "(" => {
                self.next();
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(inner);
            }
            "true" | "false" => ExprKind::Bool(token.text == "true"),
            "nil" => ExprKind::Nil,
            digits if token.is_number() => ExprKind::Integer(
                digits.parse().map_err(|_| token.error(format_args!("{token} is no integer of 64 bits")))?,
            ),
            name if token.is_name() => {
                self.names.used.insert(name);
                ExprKind::Name
            }
            _ => return Err(self.expected("an expression")),
        };
        self.next();
        self.node(token, kind)
    }

    fn array(&mut self) -> Parsed<Expr<'a>> {
        let bracket = self.expect("[")?;
        if self.eat("]") {
            return self.node(bracket, ExprKind::List(Vec::new()));
        }
        let first = self.expression()?;
        if self.eat(";") {
            let length = self.expression()?;
            self.expect("]")?;
            return self.node(bracket, ExprKind::Repeat { element: first, length });
        }
        let mut elements = vec![first];
        if self.eat(",") {
            elements.extend(self.list(Self::expression, "]")?);
        } else {
            self.expect("]")?;
        }
        self.node(bracket, ExprKind::List(elements))
    }
}
