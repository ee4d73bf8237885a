//! The formulas that named ops stand for, and the bodies that compute them.
//!
//! A [`Formula`] is [read](parse) from its text when its op is first met. With the element types of one op, its
//! [`Expression`] is [translated](scalar) to a list of scalar ops, a [`Body`]. The reader and the builders turn that
//! list into a region, and the printer compares it with a region to learn whether it may leave that out.

mod body;
mod parse;
mod scalar;

pub(crate) use body::Body;
use isogloss_ir::Type;
use isogloss_ir::affine::{AffineExpr, AffineMap};

use crate::attributes::{Function, IteratorType, TypeFn};

/// How one element of the output is computed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression {
    /// The element of the operand at this position. The last operand is the output.
    Element(usize),
    /// The counter of this loop.
    Counter(usize),
    Integer(i64),
    Float(f64),
    Cast(Cast, Box<Expression>),
    Apply(Function, Vec<Expression>),
}

/// A conversion of a number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cast {
    /// `None` stands for the element type of the output.
    to: Option<Type>,
    /// `None` stands for what the op's property `cast` says.
    sign: Option<TypeFn>,
}

impl Expression {
    /// `function` of the first so many operands.
    pub(crate) fn of_inputs(function: Function, arity: usize) -> Self {
        Self::Apply(function, (0..arity).map(Self::Element).collect())
    }
}

/// One index into an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subscript {
    /// The counter of this loop.
    Counter(usize),
    /// `position + offset`, for the counters of two loops. Along an `axis`, the position is multiplied by the stride of
    /// that axis, and the offset by its dilation.
    Window { position: usize, offset: usize, axis: Option<usize> },
}

/// The loops of a formula that has a fixed rank.
#[derive(Clone, Debug)]
pub(crate) struct Nest {
    /// For each operand, its indices.
    subscripts: Vec<Vec<Subscript>>,
    pub(crate) kinds: Vec<IteratorType>,
    /// How many strides, and how many dilations, it has.
    pub(crate) axes: usize,
}

impl Nest {
    /// The map of each operand. The two functions give the stride and the dilation of an axis.
    pub(crate) fn maps(&self, stride: impl Fn(usize) -> i64, dilation: impl Fn(usize) -> i64) -> Vec<AffineMap> {
        let counter = AffineExpr::dimension;
        let index_of = |subscript: &Subscript| match *subscript {
            Subscript::Counter(at) => counter(at),
            Subscript::Window { position, offset, axis } => {
                counter(position) * axis.map_or(1, &stride) + counter(offset) * axis.map_or(1, &dilation)
            }
        };
        self.subscripts
            .iter()
            .map(|indices| AffineMap::new(self.kinds.len(), 0, indices.iter().map(index_of)))
            .collect()
    }
}

/// All that a named op computes.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub(crate) input_count: usize,
    /// `None` if it works element by element, at any rank.
    pub(crate) nest: Option<Nest>,
    pub(crate) expression: Expression,
}
