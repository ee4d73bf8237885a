//! The parser. It builds no syntax tree: what a name means depends on all statements before it, so each is evaluated as it is read.

mod operators;
mod records;
mod statements;
mod values;

use crate::Evaluator;
use crate::error::Result;
use crate::eval::{Entry, Multiclass, Site};
use crate::lex::{Keyword, Lexer, Token};
use crate::store::{ExprId, FileId, Kind, Position, RecordId, Symbol, TypeData, TypeId};

pub(crate) fn parse_file(evaluator: &mut Evaluator, file: FileId) -> Result<()> {
    let mut lexer = Lexer::new(evaluator, file);
    let (token, position) = lexer.next(evaluator)?;
    let mut parser = Parser {
        evaluator,
        lexer,
        token,
        position,
        next: None,
        scopes: Vec::new(),
        record: None,
        multiclass: None,
        loop_bodies: Vec::new(),
        lets: Vec::new(),
    };
    while parser.token != Token::End {
        parser.statement()?;
    }
    Ok(())
}

struct Parser<'a> {
    evaluator: &'a mut Evaluator,
    lexer: Lexer,
    token: Token,
    /// Where `token` starts.
    position: Position,
    /// The token after `token`, if it has been looked at.
    next: Option<(Token, Position)>,
    /// The open scopes, with the innermost last.
    scopes: Vec<Scope>,
    /// The class or def that is being read.
    record: Option<RecordId>,
    /// The multiclass that is being read.
    multiclass: Option<Multiclass>,
    /// The entries so far of each open `foreach` or `if`.
    loop_bodies: Vec<Vec<Entry>>,
    /// The assignments of the open `let … in` statements.
    lets: Vec<Assignment>,
}

#[derive(Default)]
struct Scope {
    variables: Vec<(Symbol, ExprId)>,
    /// The record whose fields are visible here. They hide the variables.
    record: Option<RecordId>,
}

#[derive(Clone)]
struct Assignment {
    field: Symbol,
    /// The bits that are assigned, from the least significant, or none for the whole field.
    bits: Vec<u32>,
    value: ExprId,
    position: Position,
}

/// Tokens.
impl Parser<'_> {
    fn advance(&mut self) -> Result<()> {
        (self.token, self.position) = match self.next.take() {
            Some(next) => next,
            None => self.lexer.next(self.evaluator)?,
        };
        Ok(())
    }

    fn peek(&mut self) -> Result<Token> {
        let next = match self.next {
            Some(next) => next,
            None => self.lexer.next(self.evaluator)?,
        };
        self.next = Some(next);
        Ok(next.0)
    }

    fn is_at(&self, punctuation: u8) -> bool {
        self.token == Token::Punctuation(punctuation)
    }

    fn eat_token(&mut self, token: Token) -> Result<bool> {
        let is_there = self.token == token;
        if is_there {
            self.advance()?;
        }
        Ok(is_there)
    }

    fn eat(&mut self, punctuation: u8) -> Result<bool> {
        self.eat_token(Token::Punctuation(punctuation))
    }

    fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation)? { Ok(()) } else { self.expected(&format!("`{}`", char::from(punctuation))) }
    }

    fn expect_keyword(&mut self, keyword: Keyword) -> Result<()> {
        if self.eat_token(Token::Keyword(keyword))? { Ok(()) } else { self.expected(&format!("`{}`", keyword.text())) }
    }

    fn identifier(&mut self, what: &str) -> Result<Symbol> {
        let Token::Identifier(name) = self.token else { return self.expected(what) };
        self.advance()?;
        Ok(name)
    }

    fn text(&self, symbol: Symbol) -> &str {
        self.evaluator.records.symbols.text(symbol)
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.token {
            Token::End => "the end of the file".to_owned(),
            Token::Punctuation(byte) => format!("`{}`", char::from(byte)),
            Token::Ellipsis => "`...`".to_owned(),
            Token::Keyword(keyword) => format!("`{}`", keyword.text()),
            Token::Identifier(name) => format!("`{}`", self.text(name)),
            Token::DagName(name) => format!("`${}`", self.text(name)),
            Token::Operator(operator) => format!("`!{}`", operator.name()),
            Token::Int(_) | Token::Binary { .. } => "a number".to_owned(),
            Token::String(_) | Token::Code(_) => "a string".to_owned(),
        };
        self.fail(self.position, format!("expected {what}, but found {found}"))
    }

    fn fail<T>(&self, position: Position, message: impl Into<String>) -> Result<T> {
        Err(self.evaluator.error_at(position, message))
    }

    /// The evaluator, set to report its errors at `position`.
    fn at(&mut self, position: Position) -> &mut Evaluator {
        self.evaluator.position = position;
        self.evaluator
    }

    /// The evaluator, set to report its errors at the current token.
    fn here(&mut self) -> &mut Evaluator {
        self.at(self.position)
    }

    fn fold(&mut self, position: Position, kind: Kind, ty: TypeId, operands: &[ExprId]) -> Result<ExprId> {
        let site = Site { record: self.record, is_final: false };
        self.at(position).fold(kind, ty, operands, site)
    }
}

/// Scopes and types.
impl Parser<'_> {
    fn in_scope<T>(&mut self, scope: Scope, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(scope);
        let result = read(self)?;
        self.scopes.pop();
        Ok(result)
    }

    fn add_variable(&mut self, name: Symbol, value: ExprId) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.variables.push((name, value));
        }
    }

    fn find_local(&mut self, name: Symbol) -> Result<Option<ExprId>> {
        for scope in self.scopes.iter().rev() {
            self.evaluator.spend(1 + scope.variables.len() / 16)?;
            if let Some(record) = scope.record
                && let Some(index) = self.evaluator.find_field(record, name)?
            {
                return self
                    .evaluator
                    .make_variable(name, self.evaluator.records.data(record).fields[index].ty)
                    .map(Some);
            }
            if let Some(&(_, value)) = scope.variables.iter().find(|(variable, _)| *variable == name) {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn find_global(&mut self, name: Symbol) -> Result<Option<ExprId>> {
        match self.evaluator.records.def_by_name.get(&name) {
            Some(&def) => self.evaluator.make_def(def).map(Some),
            None => Ok(self.evaluator.records.globals.get(&name).copied()),
        }
    }

    fn class(&mut self) -> Result<RecordId> {
        let position = self.position;
        let name = self.identifier("the name of a class")?;
        match self.evaluator.records.class_by_name.get(&name) {
            Some(&class) => Ok(class),
            None if self.evaluator.multiclasses.contains_key(&name) => {
                self.fail(position, format!("`{}` is a multiclass, which only `defm` can use", self.text(name)))
            }
            None => self.fail(position, format!("there is no class `{}`", self.text(name))),
        }
    }

    fn ty(&mut self) -> Result<TypeId> {
        let ty = match self.token {
            Token::Keyword(Keyword::Bit) => TypeId::BIT,
            Token::Keyword(Keyword::Int) => TypeId::INT,
            Token::Keyword(Keyword::String | Keyword::Code) => TypeId::STRING,
            Token::Keyword(Keyword::Dag) => TypeId::DAG,
            Token::Keyword(Keyword::List) => {
                self.evaluator.enter()?;
                self.advance()?;
                let element = self.type_in_angles()?;
                self.evaluator.leave();
                return self.evaluator.list_type(element);
            }
            Token::Keyword(Keyword::Bits) => {
                self.advance()?;
                self.expect(b'<')?;
                let Token::Int(width @ 0..) = self.token else { return self.expected("a number of bits") };
                self.here().reserve(usize::try_from(width).unwrap_or(usize::MAX))?;
                self.advance()?;
                self.expect(b'>')?;
                return Ok(self.evaluator.records.types.intern(TypeData::Bits(width as u32)));
            }
            Token::Identifier(name) => match self.evaluator.type_aliases.get(&name) {
                Some(&ty) => ty,
                None => return self.class().map(|class| self.evaluator.records.types.record(&[class])),
            },
            _ => return self.expected("a type"),
        };
        self.advance()?;
        Ok(ty)
    }

    fn type_in_angles(&mut self) -> Result<TypeId> {
        self.expect(b'<')?;
        let ty = self.ty()?;
        self.expect(b'>')?;
        Ok(ty)
    }
}
