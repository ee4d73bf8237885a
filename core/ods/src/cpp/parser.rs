//! Reading a C++ expression into a tree, by precedence climbing.
//!
//! Names are resolved while they are read. If something between parentheses cannot be read, the parser skips to the
//! closing one and takes that part for unknown. Each leaf of a TableGen predicate stands in parentheses, so one leaf that
//! is not understood does not spoil the others.

use std::sync::Arc;

use super::lexer::{Kind, Token, tokens};
use super::tree::{Expression, FieldRef, Node};
use super::{Class, Function, Scope, Value, methods, plain_path};

/// How deep an expression may nest. Both the parser and the evaluator recurse.
const DEPTH_LIMIT: usize = 120;

/// How many times the methods of an op may be replaced by their bodies in one expression. They may call each other.
const INLINING_LIMIT: usize = 256;

/// The binary operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<"],
    &["+", "-"],
    &["*", "/", "%"],
];

const UNKNOWN: Node = Node::Constant(Value::Unknown);

/// Reads the C++ expression `text`. This cannot fail: what is not understood evaluates to [`Value::Unknown`].
pub(crate) fn parse(text: &str, scope: &dyn Scope) -> Expression {
    let mut parser = Parser::new(text, scope);
    let root = parser.whole_expression();
    Expression { root, unknown: parser.unknown }
}

/// A qualified name, with the template arguments of its last part.
struct Name {
    path: String,
    arguments: Vec<String>,
}

/// Its methods return `None` for text that they cannot read.
struct Parser<'t> {
    tokens: Vec<Token<'t>>,
    position: usize,
    scope: &'t dyn Scope,
    /// The variables in scope, from the outermost.
    variables: Vec<&'t str>,
    /// The variables that hold a context or a builder.
    contexts: Vec<&'t str>,
    depth: usize,
    inlined: usize,
    unknown: Vec<String>,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, scope: &'t dyn Scope) -> Self {
        let tokens = tokens(text);
        Self {
            tokens,
            position: 0,
            scope,
            variables: Vec::new(),
            contexts: Vec::new(),
            depth: 0,
            inlined: 0,
            unknown: Vec::new(),
        }
    }

    fn whole_expression(&mut self) -> Node {
        let root = self.expression();
        self.eat(";");
        match root {
            Some(root) if self.position == self.tokens.len() => root,
            _ => self.unreadable(0, self.tokens.len()),
        }
    }

    fn peek(&self) -> &'t str {
        self.tokens.get(self.position).map_or("", |token| token.text)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn word(&mut self) -> Option<&'t str> {
        let word = self.tokens.get(self.position).filter(|token| token.kind == Kind::Word)?.text;
        self.position += 1;
        Some(word)
    }

    fn not_understood(&mut self, what: &str) -> Node {
        if !self.unknown.iter().any(|known| known == what) {
            self.unknown.push(what.to_owned());
        }
        UNKNOWN
    }

    /// Notes that the tokens from `start` to `end` cannot be read.
    fn unreadable(&mut self, start: usize, end: usize) -> Node {
        const SHOWN_TOKENS: usize = 16;
        let mut text: String = self.tokens[start..end].iter().take(SHOWN_TOKENS).map(|token| token.text).collect();
        if end - start > SHOWN_TOKENS {
            text.push_str("...");
        }
        self.not_understood(&text)
    }

    /// Runs `rule`, and then forgets the levels of nesting that it added.
    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Option<Node>) -> Option<Node> {
        let depth = self.depth;
        let node = self.deepen().and_then(|()| rule(self));
        self.depth = depth;
        node
    }

    fn deepen(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= DEPTH_LIMIT).then_some(())
    }

    fn expression(&mut self) -> Option<Node> {
        self.nested(|parser| {
            let condition = parser.binary(0)?;
            if !parser.eat("?") {
                return Some(condition);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            Some(Node::Conditional(Box::new([condition, then, parser.expression()?])))
        })
    }

    /// Reads operands that are joined by operators of at least this level of precedence.
    fn binary(&mut self, least: usize) -> Option<Node> {
        let mut left = self.unary()?;
        loop {
            let operator = self.peek();
            let level = PRECEDENCE.iter().position(|operators| operators.contains(&operator));
            let Some(level) = level.filter(|&level| level >= least) else { return Some(left) };
            self.position += 1;
            let right = self.nested(|parser| parser.binary(level + 1))?;
            left = match (operator, left) {
                ("&&", Node::And(mut operands)) => {
                    operands.push(right);
                    Node::And(operands)
                }
                ("||", Node::Or(mut operands)) => {
                    operands.push(right);
                    Node::Or(operands)
                }
                (_, left) => {
                    self.deepen()?;
                    match operator {
                        "&&" => Node::And(vec![left, right]),
                        "||" => Node::Or(vec![left, right]),
                        _ => Node::Call(methods::operator(operator)?, vec![left, right]),
                    }
                }
            };
        }
    }

    fn unary(&mut self) -> Option<Node> {
        let operator = self.peek();
        if !matches!(operator, "!" | "-" | "~" | "*") {
            let primary = self.primary()?;
            return self.nested(|parser| parser.postfix(primary));
        }
        self.position += 1;
        let operand = self.nested(Self::unary)?;
        let (number, binary) = match (operator, &operand) {
            ("!", _) => return Some(Node::Not(Box::new(operand))),
            ("-", &Node::Constant(Value::Float(number))) => return Some(Node::Constant(Value::Float(-number))),
            ("-", _) => (0, "-"),
            ("~", _) => (-1, "^"),
            // Optionals and pointers are their contents here.
            _ => return Some(operand),
        };
        Some(Node::Call(methods::operator(binary)?, vec![Node::Constant(Value::Integer(number)), operand]))
    }

    /// Reads the calls of methods and the subscripts that follow `node`.
    fn postfix(&mut self, mut node: Node) -> Option<Node> {
        loop {
            if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                node = Node::Call(methods::operator("[]")?, vec![node, index]);
            } else if self.eat(".") || self.eat("->") {
                self.eat("template");
                let name = self.name()?;
                let arguments = self.arguments("(", ")")?;
                node = self.method_call(node, &name, arguments);
            } else {
                return Some(node);
            }
            self.deepen()?;
        }
    }

    fn primary(&mut self) -> Option<Node> {
        let token = *self.tokens.get(self.position)?;
        let constant = match (token.kind, token.text) {
            (Kind::Number, text) => number(text)?,
            // An escape sequence is rare enough to be left unread.
            (Kind::String, text) if !text.contains('\\') => Value::Text(text[1..text.len() - 1].to_owned()),
            (_, "true" | "false") => Value::Bool(token.text == "true"),
            (_, "nullptr") => Value::Null,
            (_, "(") => return self.parenthesized(),
            (_, "{") => return self.arguments("{", "}").map(Node::List),
            (_, "[") => return self.invoked_lambda(),
            (Kind::Word, _) | (_, "::") => return self.named(),
            _ => return None,
        };
        self.position += 1;
        Some(Node::Constant(constant))
    }

    fn parenthesized(&mut self) -> Option<Node> {
        let (open, variables) = (self.position, self.variables.len());
        self.position += 1;
        if let Some(inner) = self.expression()
            && self.eat(")")
        {
            return Some(inner);
        }
        self.variables.truncate(variables);
        let mut depth = 0usize;
        for close in open..self.tokens.len() {
            match self.tokens[close].text {
                "(" => depth += 1,
                ")" if depth == 1 => {
                    self.position = close + 1;
                    return Some(self.unreadable(open + 1, close));
                }
                ")" => depth -= 1,
                _ => {}
            }
        }
        None
    }

    /// Reads a list of expressions, and leaves out those that are a context or a builder.
    fn arguments(&mut self, open: &str, close: &str) -> Option<Vec<Node>> {
        self.expect(open)?;
        let mut arguments = Vec::new();
        while !self.eat(close) {
            arguments.push(self.expression()?);
            if self.peek() != close {
                self.expect(",")?;
            }
        }
        arguments.retain(|argument| !matches!(argument, Node::Context));
        Some(arguments)
    }

    fn name(&mut self) -> Option<Name> {
        let mut path = String::from(if self.eat("::") { "::" } else { "" });
        loop {
            path.push_str(self.word()?);
            let arguments = self.template_arguments().unwrap_or_default();
            if !self.eat("::") {
                return Some(Name { path, arguments });
            }
            if path.ends_with("numeric_limits") {
                path.push_str(&format!("<{}>", plain_path(arguments.first()?)));
            }
            path.push_str("::");
        }
    }

    /// Reads `<A, B>`. It is told from a comparison by what it holds and by what follows it.
    fn template_arguments(&mut self) -> Option<Vec<String>> {
        if self.peek() != "<" {
            return None;
        }
        let mut arguments = vec![String::new()];
        let mut depth = 1;
        for (at, token) in self.tokens.iter().enumerate().skip(self.position + 1) {
            match token.text {
                ">" if depth == 1 => {
                    self.tokens.get(at + 1).filter(|next| matches!(next.text, "(" | "{" | "::"))?;
                    self.position = at + 1;
                    return Some(arguments);
                }
                "," if depth == 1 => {
                    arguments.push(String::new());
                    continue;
                }
                "<" => depth += 1,
                ">" => depth -= 1,
                "::" | "," | "*" => {}
                _ if matches!(token.kind, Kind::Word | Kind::Number) => {}
                _ => return None,
            }
            arguments.last_mut()?.push_str(token.text);
        }
        None
    }

    /// Reads a placeholder, a variable, a constant or a call.
    fn named(&mut self) -> Option<Node> {
        let name = self.name()?;
        let path = name.path.as_str();
        if self.contexts.contains(&path) {
            return Some(Node::Context);
        }
        if let Some(position) = self.variables.iter().rposition(|variable| *variable == path) {
            return Some(Node::Variable(position));
        }
        match (plain_path(path), self.peek()) {
            ("$_self", _) if !self.scope.is_about_op() => Some(Node::Subject),
            ("$_self" | "$_op" | "this", _) => Some(Node::Op),
            ("$_builder" | "$_ctxt" | "context" | "ctx", _) => Some(Node::Context),
            ("nullopt", _) => Some(Node::Constant(Value::Null)),
            (placeholder, _) if let Some(field) = placeholder.strip_prefix('$') => {
                Some(self.scope.field(field).map_or_else(|| self.not_understood(path), Node::Field))
            }
            (quantifier @ ("all_of" | "any_of" | "none_of"), "(") => self.quantified(quantifier),
            ("equal_to", "(") => {
                self.arguments("(", ")")?;
                Some(Node::Call(methods::operator("==")?, self.arguments("(", ")")?))
            }
            (_, "(") => {
                let arguments = self.arguments("(", ")")?;
                Some(self.call(&name, arguments))
            }
            (_, "{") => {
                let items = self.arguments("{", "}")?;
                let is_list = matches!(plain_path(path), "ArrayRef" | "SmallVector" | "vector" | "array");
                Some(if is_list { Node::List(items) } else { self.call(&name, items) })
            }
            _ => Some(self.scope.constant(path).map_or_else(|| self.not_understood(path), Node::Constant)),
        }
    }

    /// Reads the range and the lambda of `all_of`, `any_of` or `none_of`. The last two are `all_of` with negations.
    fn quantified(&mut self, quantifier: &str) -> Option<Node> {
        self.expect("(")?;
        let range = Box::new(self.expression()?);
        self.expect(",")?;
        let (1, body) = self.lambda()? else { return None };
        self.expect(")")?;
        let condition = Box::new(if quantifier == "all_of" { body } else { Node::Not(Box::new(body)) });
        let all = Node::All { range, condition };
        Some(if quantifier == "any_of" { Node::Not(Box::new(all)) } else { all })
    }

    /// Reads a lambda of at most one parameter that is called at once.
    fn invoked_lambda(&mut self) -> Option<Node> {
        let (count, body) = self.lambda()?;
        let mut arguments = self.arguments("(", ")")?;
        match (count, arguments.pop()) {
            (0, None) => Some(body),
            (1, Some(value)) => Some(Node::Let { value: Box::new(value), body: Box::new(body) }),
            _ => None,
        }
    }

    /// Reads `[&](T a) { statements }`, and returns the number of its parameters and its body.
    fn lambda(&mut self) -> Option<(usize, Node)> {
        self.expect("[")?;
        while matches!(self.peek(), "&" | "=" | "this" | ",") {
            self.position += 1;
        }
        self.expect("]")?;
        let outer = self.variables.len();
        if self.eat("(") && !self.eat(")") {
            let parameter = self.declared_name(")")?;
            self.variables.push(parameter);
        }
        if self.eat("->") {
            self.name()?;
        }
        let count = self.variables.len() - outer;
        self.expect("{")?;
        let body = self.statements()?;
        self.expect("}")?;
        self.variables.truncate(outer);
        Some((count, body))
    }

    /// Reads a type, a name and the token `end`, and returns the name.
    fn declared_name(&mut self, end: &str) -> Option<&'t str> {
        let start = self.position;
        let is_in_type =
            |token: &Token<'_>| token.kind == Kind::Word || ["::", "<", ">", "&", "*"].contains(&token.text);
        self.position += self.tokens[start..].iter().take_while(|token| is_in_type(token)).count();
        // With no type before it, the name would be assigned and not declared.
        let [_, .., name] = self.tokens[start..self.position] else { return None };
        self.expect(end)?;
        Some(name.text)
    }

    /// Reads declarations of variables and early returns, and then a `return`.
    fn statements(&mut self) -> Option<Node> {
        if self.eat("return") {
            let value = self.expression()?;
            return self.expect(";").map(|()| value);
        }
        if self.eat("if") {
            let condition = self.parenthesized()?;
            self.expect("return")?;
            let early = self.expression()?;
            self.expect(";")?;
            return Some(Node::Conditional(Box::new([condition, early, self.nested(Self::statements)?])));
        }
        let name = self.declared_name("=")?;
        let value = Box::new(self.expression()?);
        self.expect(";")?;
        if matches!(*value, Node::Context) {
            self.contexts.push(name);
            return self.nested(Self::statements);
        }
        self.variables.push(name);
        Some(Node::Let { value, body: Box::new(self.nested(Self::statements)?) })
    }

    fn class(&mut self, path: &str) -> Class {
        let class = self.scope.class(path);
        if !class.as_ref().is_some_and(|class| class.is_decided) {
            self.not_understood(plain_path(path));
        }
        class.unwrap_or_else(|| Class { test: Arc::new(|_| None), is_decided: false, is_opaque: false })
    }

    /// The node for `isa`, `cast` or one of their kin, which may be called as functions and as methods.
    fn class_operation(&mut self, operation: &str, classes: &[String], operand: Node) -> Node {
        if !operation.contains("cast") {
            return Node::Isa(classes.iter().map(|class| self.class(class).test).collect(), Box::new(operand));
        }
        let Some(path) = classes.first() else { return self.not_understood(operation) };
        let class = self.class(path);
        if class.is_opaque {
            self.not_understood(plain_path(path));
        }
        let failure = if operation.starts_with("dyn_cast") { Value::Null } else { Value::Unknown };
        let cast: Function = Arc::new(move |values| match (class.test)(&values[0]) {
            Some(true) => values[0].clone(),
            Some(false) => failure.clone(),
            None => Value::Unknown,
        });
        Node::Call(cast, vec![operand])
    }

    fn call(&mut self, name: &Name, mut arguments: Vec<Node>) -> Node {
        let path = plain_path(&name.path);
        if is_class_operation(path) && arguments.len() == 1 {
            return self.class_operation(path, &name.arguments, arguments.remove(0));
        }
        let function = match (path, name.arguments.first()) {
            ("getContext", _) => return Node::Context,
            ("static_cast", Some(target)) => self.scope.function(target),
            _ => self.scope.function(&name.path),
        };
        match function {
            Some(function) => Node::Call(function, arguments),
            None => self.op_method(path, arguments),
        }
    }

    fn method_call(&mut self, receiver: Node, name: &Name, mut arguments: Vec<Node>) -> Node {
        let method = name.path.as_str();
        let function = match (&receiver, method, name.arguments.first()) {
            (_, "getContext", _) => return Node::Context,
            (Node::Op, ..) => return self.op_method(method, arguments),
            (Node::Constant(Value::Unknown), ..) => return UNKNOWN,
            (Node::Context, "getType" | "getAttr", Some(class)) => self.scope.function(&format!("{class}::get")),
            (Node::Context, ..) => self.scope.function(method),
            _ if is_class_operation(method) => return self.class_operation(method, &name.arguments, receiver),
            _ => self.scope.method(method),
        };
        if !matches!(receiver, Node::Context) {
            arguments.insert(0, receiver);
        }
        match function {
            Some(function) => Node::Call(function, arguments),
            None => self.not_understood(name.arguments.first().map_or(method, |class| plain_path(class))),
        }
    }

    /// The node for a method of the op that the expression is about.
    fn op_method(&mut self, method: &str, mut arguments: Vec<Node>) -> Node {
        if arguments.is_empty()
            && self.inlined < INLINING_LIMIT
            && let Some(body) = self.scope.op_method(method)
        {
            let mut inner = Parser::new(&body, self.scope);
            // The body cannot name the variables around the call, but its own are numbered after them.
            inner.variables = vec![""; self.variables.len()];
            inner.depth = self.depth;
            inner.inlined = self.inlined + 1;
            let node = inner.whole_expression();
            self.inlined = inner.inlined;
            for unknown in &inner.unknown {
                self.not_understood(unknown);
            }
            return node;
        }
        let (field, then) = match method {
            "getOperation" => return Node::Op,
            "getOperands" => return Node::Field(FieldRef::AllOperands),
            "getResults" => return Node::Field(FieldRef::AllResults),
            "getOperand" => (FieldRef::AllOperands, "[]"),
            "getResult" => (FieldRef::AllResults, if arguments.is_empty() { "front" } else { "[]" }),
            "getNumOperands" => (FieldRef::AllOperands, "size"),
            "getNumResults" => (FieldRef::AllResults, "size"),
            "getOperandTypes" => (FieldRef::AllOperands, "getTypes"),
            "getResultTypes" => (FieldRef::AllResults, "getTypes"),
            _ => return self.not_understood(method),
        };
        arguments.insert(0, Node::Field(field));
        methods::operator(then).or_else(|| self.scope.method(then)).map_or(UNKNOWN, |then| Node::Call(then, arguments))
    }
}

/// Whether `name` tests a class or casts to one. `hasTrait` is among them, since a trait is a class in C++.
fn is_class_operation(name: &str) -> bool {
    let name = name.trim_end_matches("_or_null").trim_end_matches("_if_present");
    matches!(
        name,
        "isa"
            | "isa_and_nonnull"
            | "isa_and_present"
            | "cast"
            | "dyn_cast"
            | "hasTrait"
            | "hasPromiseOrImplementsInterface"
    )
}

fn number(text: &str) -> Option<Value> {
    if text.contains('.') || (text.contains(['e', 'E']) && !text.contains(['x', 'X'])) {
        return text.trim_end_matches(['f', 'F']).parse().ok().map(Value::Float);
    }
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ if digits.starts_with('0') => (digits, 8),
        _ => (digits, 10),
    };
    i128::from_str_radix(digits, radix).ok().map(Value::Integer)
}
