//! The storage of everything that an evaluation makes.
//!
//! Strings, types and expressions are interned in flat tables and named by index. So equal values have equal ids, a copy of the
//! whole state is a few `memcpy`s, and dropping it needs no recursion.

mod expressions;
mod operators;
mod sources;
mod symbols;
mod types;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use expressions::{ExprId, Expressions, Kind, Operands, VariableSet};
pub(crate) use operators::Operator;
pub(crate) use sources::{FileId, InclusionId, Position, SourceFile, Sources};
pub(crate) use symbols::{Symbol, Symbols};
pub(crate) use types::{TypeData, TypeId, Types};

use crate::Note;

/// The classes and defs that an [`Evaluator`](crate::Evaluator) has made.
#[derive(Clone, Default)]
pub struct Records {
    pub(crate) symbols: Symbols,
    pub(crate) types: Types,
    pub(crate) expressions: Expressions,
    pub(crate) sources: Sources,
    /// All records, including the unfinished ones in loops and multiclasses.
    pub(crate) all: Vec<RecordData>,
    pub(crate) classes: Vec<RecordId>,
    pub(crate) defs: Vec<RecordId>,
    pub(crate) class_by_name: FxHashMap<Symbol, RecordId>,
    pub(crate) def_by_name: FxHashMap<Symbol, RecordId>,
    /// The values of `defset`, and of `defvar` at the top level.
    pub(crate) globals: FxHashMap<Symbol, ExprId>,
    pub(crate) dumps: Vec<Note>,
}

/// Identifies a [`Record`](crate::Record) without borrowing its [`Records`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId(pub(crate) u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Class,
    Def,
    AnonymousDef,
}

#[derive(Clone)]
pub(crate) struct RecordData {
    pub(crate) kind: RecordKind,
    /// A string, once the record is finished.
    pub(crate) name: ExprId,
    pub(crate) position: Position,
    pub(crate) parameters: Vec<Parameter>,
    /// The variable that `NAME` stands for in a class.
    pub(crate) name_variable: Option<Symbol>,
    pub(crate) fields: Vec<FieldData>,
    pub(crate) direct_superclasses: SmallVec<[RecordId; 4]>,
    /// Each class comes once, after its own superclasses.
    pub(crate) superclasses: Vec<RecordId>,
    pub(crate) checks: Vec<Check>,
}

impl RecordData {
    pub(crate) fn new(kind: RecordKind, name: ExprId, position: Position) -> RecordData {
        RecordData {
            kind,
            name,
            position,
            parameters: Vec::new(),
            name_variable: None,
            fields: Vec::new(),
            direct_superclasses: SmallVec::new(),
            superclasses: Vec::new(),
            checks: Vec::new(),
        }
    }

    pub(crate) fn field_index(&self, name: Symbol) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub(crate) fn field(&self, name: Symbol) -> Option<&FieldData> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// A template argument, as a class or a multiclass declares it.
#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) name: Symbol,
    /// The name with that of its class in front, so that it is distinct from every other variable.
    pub(crate) variable: Symbol,
    pub(crate) ty: TypeId,
    pub(crate) default: Option<ExprId>,
}

#[derive(Clone, Copy)]
pub(crate) struct FieldData {
    pub(crate) name: Symbol,
    pub(crate) ty: TypeId,
    pub(crate) value: ExprId,
    /// Where the field was last given a value.
    pub(crate) position: Position,
    /// Whether it was declared with the keyword `field`.
    pub(crate) may_stay_unresolved: bool,
}

/// An `assert`, or a `dump` if it has no condition.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub(crate) condition: Option<ExprId>,
    pub(crate) message: ExprId,
    pub(crate) position: Position,
}

impl Records {
    pub(crate) fn data(&self, id: RecordId) -> &RecordData {
        &self.all[id.0 as usize]
    }

    pub(crate) fn data_mut(&mut self, id: RecordId) -> &mut RecordData {
        &mut self.all[id.0 as usize]
    }

    /// The text of `value`, if it is a string.
    pub(crate) fn text(&self, value: ExprId) -> Option<&str> {
        match self.expressions.kind(value) {
            Kind::String { text, .. } => Some(self.symbols.text(text)),
            _ => None,
        }
    }
}
