//! The types of the language, and what they are in the IR.

use std::fmt::{self, Display};
use std::rc::Rc;

use isogloss::gc::types::Space;
use isogloss::types::FunctionType;
use isogloss::{Type, separated};

use crate::dialect::Slice;

#[derive(Clone, PartialEq)]
pub(super) enum Ty<'a> {
    Int,
    Bool,
    Record(&'a str),
    Slice(Rc<Ty<'a>>),
    Function(Rc<Signature<'a>>),
}

#[derive(PartialEq)]
pub(super) struct Signature<'a> {
    pub(super) parameters: Vec<Ty<'a>>,
    pub(super) result: Option<Ty<'a>>,
}

impl Ty<'_> {
    /// Whether its values are pointers to objects, or nil.
    pub(super) fn is_reference(&self) -> bool {
        matches!(self, Self::Record(_) | Self::Function(_))
    }

    /// How many slices are nested in it.
    pub(super) fn slice_depth(&self) -> usize {
        if let Self::Slice(element) = self { 1 + element.slice_depth() } else { 0 }
    }

    pub(super) fn in_ir(&self) -> Type {
        match self {
            Self::Int => Type::i64(),
            Self::Bool => Type::i1(),
            Self::Record(_) | Self::Function(_) => Space::Tracked.pointer(),
            Self::Slice(element) => Type::new(Slice::new(element.in_ir())),
        }
    }
}

impl Signature<'_> {
    /// Each function takes its closure first, so that any of them can be a value. A call by name passes null there.
    pub(super) fn in_ir(&self) -> FunctionType {
        let mut inputs = vec![Space::Tracked.pointer()];
        inputs.extend(self.parameters.iter().map(Ty::in_ir));
        FunctionType::new(inputs, self.result.iter().map(Ty::in_ir))
    }
}

impl Display for Ty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int => f.write_str("int"),
            Self::Bool => f.write_str("bool"),
            Self::Record(name) => f.write_str(name),
            Self::Slice(element) => write!(f, "[{element}]"),
            Self::Function(signature) => {
                write!(f, "fn({})", separated(&signature.parameters, ", "))?;
                signature.result.as_ref().map_or(Ok(()), |result| write!(f, " -> {result}"))
            }
        }
    }
}
