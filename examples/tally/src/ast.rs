//! The syntax tree. Its tokens borrow the text of the source, and its expressions live in an arena.

use crate::lexer::Token;

pub(crate) struct Program<'a> {
    pub(crate) classes: Vec<Class<'a>>,
    pub(crate) functions: Vec<Function<'a>>,
    pub(crate) end: Token<'a>,
}

pub(crate) struct Class<'a> {
    pub(crate) name: Token<'a>,
    pub(crate) fields: Vec<Binding<'a>>,
    pub(crate) deinit: Block<'a>,
}

pub(crate) struct Function<'a> {
    pub(crate) name: Token<'a>,
    pub(crate) parameters: Vec<Binding<'a>>,
    pub(crate) result: Option<Token<'a>>,
    pub(crate) body: Block<'a>,
}

/// `name: ty`
pub(crate) struct Binding<'a> {
    pub(crate) name: Token<'a>,
    pub(crate) ty: Token<'a>,
}

pub(crate) struct Block<'a> {
    /// Each statement with its first token.
    pub(crate) statements: Vec<(Token<'a>, Statement<'a>)>,
    /// The closing brace, where its variables end.
    pub(crate) end: Token<'a>,
}

pub(crate) enum Statement<'a> {
    Var { name: Token<'a>, ty: Option<Token<'a>>, value: &'a Expr<'a> },
    Assign { target: &'a Expr<'a>, value: &'a Expr<'a> },
    If { condition: &'a Expr<'a>, then: Block<'a>, otherwise: Block<'a> },
    While { condition: &'a Expr<'a>, body: Block<'a> },
    Return(Option<&'a Expr<'a>>),
    Evaluate(&'a Expr<'a>),
}

pub(crate) struct Expr<'a> {
    /// Its name or operator, and its place in errors.
    pub(crate) token: Token<'a>,
    pub(crate) kind: Kind<'a>,
    /// The height of this tree: 1 for a leaf.
    pub(crate) height: usize,
}

pub(crate) enum Kind<'a> {
    Integer(i64),
    Bool(bool),
    Nil,
    Variable,
    Move(Token<'a>),
    Field(&'a Expr<'a>),
    Call(Vec<&'a Expr<'a>>),
    Negate(&'a Expr<'a>),
    Not(&'a Expr<'a>),
    Binary(&'a Expr<'a>, &'a Expr<'a>),
}
