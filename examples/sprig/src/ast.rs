//! The syntax tree.

use std::collections::BTreeSet;

use crate::lexer::Token;

pub(crate) struct File<'a> {
    pub(crate) records: Vec<Record<'a>>,
    pub(crate) functions: Vec<Function<'a>>,
    pub(crate) end: Token<'a>,
}

pub(crate) struct Record<'a> {
    pub(crate) name: Token<'a>,
    pub(crate) fields: Vec<Binding<'a>>,
}

/// A function at the top of the file, or a closure.
pub(crate) struct Function<'a> {
    /// For a closure, the keyword `fn`.
    pub(crate) name: Token<'a>,
    pub(crate) parameters: Vec<Binding<'a>>,
    pub(crate) result: Option<WrittenType<'a>>,
    pub(crate) body: Block<'a>,
    pub(crate) names: Names<'a>,
}

/// What a function and the closures in it do with variables. They are told apart only by their names.
#[derive(Default)]
pub(crate) struct Names<'a> {
    pub(crate) used: BTreeSet<&'a str>,
    pub(crate) assigned: BTreeSet<&'a str>,
    pub(crate) used_in_closures: BTreeSet<&'a str>,
}

pub(crate) struct Binding<'a> {
    pub(crate) name: Token<'a>,
    pub(crate) ty: WrittenType<'a>,
}

pub(crate) enum WrittenType<'a> {
    Named(Token<'a>),
    Slice(Box<WrittenType<'a>>),
    Function { parameters: Vec<WrittenType<'a>>, result: Option<Box<WrittenType<'a>>> },
}

pub(crate) struct Block<'a> {
    pub(crate) statements: Vec<Statement<'a>>,
    pub(crate) end: Token<'a>,
}

pub(crate) struct Statement<'a> {
    pub(crate) start: Token<'a>,
    pub(crate) kind: StatementKind<'a>,
}

pub(crate) enum StatementKind<'a> {
    Var { name: Token<'a>, ty: Option<WrittenType<'a>>, value: Expr<'a> },
    Assign { target: Expr<'a>, value: Expr<'a> },
    Evaluate(Expr<'a>),
    Return(Option<Expr<'a>>),
    Break,
    Continue,
    If { arms: Vec<Arm<'a>>, otherwise: Option<Block<'a>> },
    While(Arm<'a>),
    For { name: Token<'a>, from: Expr<'a>, to: Expr<'a>, body: Block<'a> },
}

/// A block that runs if a condition holds.
pub(crate) struct Arm<'a> {
    pub(crate) condition: Expr<'a>,
    pub(crate) body: Block<'a>,
}

pub(crate) struct Expr<'a> {
    /// Its operator, or the name that it refers to, or else its first token.
    pub(crate) token: Token<'a>,
    pub(crate) kind: Box<ExprKind<'a>>,
    /// How many levels its tree has, with the expressions in its closures.
    pub(crate) height: usize,
}

pub(crate) enum ExprKind<'a> {
    Integer(i64),
    Bool(bool),
    Nil,
    Name,
    Unary(Expr<'a>),
    Binary(Expr<'a>, Expr<'a>),
    Field(Expr<'a>),
    Call { callee: Expr<'a>, arguments: Vec<Expr<'a>> },
    Closure(Box<Function<'a>>),
    List(Vec<Expr<'a>>),
    Repeat { element: Expr<'a>, length: Expr<'a> },
    Index { slice: Expr<'a>, index: Expr<'a> },
    Range { slice: Expr<'a>, from: Expr<'a>, to: Expr<'a> },
}
