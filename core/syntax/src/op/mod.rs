//! The syntax of an op: the program that a syntax string compiles to.

mod compile;
mod completeness;
mod groups;
mod shape;

pub use compile::{compile, compile_with};
pub use shape::{Arity, Field, Inference, Kind, Shape, Source};

use crate::Print;

/// A part of an op that its syntax can spell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// The field at this position.
    Field(usize),
    /// The types of the field at this position.
    Types(usize),
    /// `operands`
    Operands,
    /// `type(operands)` or `type(results)`
    AllTypes(Kind),
    /// `attr-dict`
    Attributes,
}

impl Piece {
    /// The position of the one field that it is about.
    pub fn field(self) -> Option<usize> {
        match self {
            Self::Field(at) | Self::Types(at) => Some(at),
            Self::Operands | Self::AllTypes(_) | Self::Attributes => None,
        }
    }
}

/// An element that is both read and printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// A field, or types.
    Piece(Piece),
    /// The attribute dictionary.
    Attributes {
        /// Whether the word `attributes` stands before it.
        has_keyword: bool,
    },
    /// `prop-dict`: the properties that nothing else spells, as `<{...}>`.
    Properties,
    /// `(inputs) -> results`
    FunctionalType([Piece; 2]),
    /// The [custom directive](Program::directives) with this number.
    Directive(usize),
}

/// One step of a reader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Read {
    /// This keyword or punctuation must be next.
    Literal(String),
    /// This item must be next.
    Item(Item),
    /// The flag at this position is set. No text is read.
    Flag(usize),
    /// An optional group.
    Choice {
        /// How the group starts.
        start: Start,
        /// What is read if that is next.
        then: Vec<Read>,
        /// What is read if it is not.
        otherwise: Vec<Read>,
    },
    /// Clauses that stand in any order, each at most once.
    Clauses(Vec<Clause>),
}

/// What shows that an optional group is there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// This keyword or punctuation.
    Literal(String),
    /// A token with which this piece can start.
    Piece(Piece),
    /// The custom directive with this number says so.
    Directive(usize),
}

/// One clause of an `oilist`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// What it starts with.
    pub keyword: String,
    /// The reader of the whole clause, including that keyword.
    pub steps: Vec<Read>,
}

/// The pieces that decide whether an optional group is printed. It is if the op has any of them.
pub type Anchors = Vec<Piece>;

/// One part of an optional group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The anchors of the group.
    pub anchors: Anchors,
    /// Whether it is the main part, or the one after the `:`.
    pub is_main: bool,
}

/// A property that the syntax spells, and that the attribute dictionary therefore leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpelledProperty {
    /// The position of its field.
    pub field: usize,
    /// The parts of optional groups that it stands in. If one of them is not printed, the dictionary holds the
    /// property.
    pub within: Vec<Branch>,
}

/// `custom<Name>(arguments)`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirectiveCall {
    /// What stands between the angle brackets.
    pub name: String,
    /// What stands between the parentheses.
    pub arguments: Vec<Argument>,
    /// The strings among them, which are not in `arguments`.
    pub constants: Vec<String>,
}

/// An argument of a custom directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    /// What it names.
    pub piece: Piece,
    /// Whether it stands in `ref(..)`, so that the directive is given it and does not read it.
    pub is_reference: bool,
}

/// A compiled syntax string.
#[derive(Clone, Debug)]
pub struct Program {
    /// The reader.
    pub read: Vec<Read>,
    /// The printer.
    pub print: Vec<Print<Item, Anchors>>,
    /// The calls of custom directives.
    pub directives: Vec<DirectiveCall>,
    /// How to infer the types that are not spelled. Each step may use the types found by those before it.
    pub inferences: Vec<Inference>,
    /// The properties that it spells.
    pub properties: Vec<SpelledProperty>,
    /// All the pieces that it spells.
    pub spelled: Vec<Piece>,
    /// Whether it has `prop-dict`, so that `attr-dict` holds no properties.
    pub has_property_dictionary: bool,
}

impl Program {
    /// Whether the syntax spells `piece`.
    pub fn spells(&self, piece: Piece) -> bool {
        self.spelled.contains(&piece)
    }
}
