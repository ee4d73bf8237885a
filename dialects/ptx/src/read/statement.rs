//! The body of a function once its names are resolved. Registers, variables and labels are known by their numbers.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Builder, Parsed, Text};

use super::{Kind, Reader};
use crate::attributes::{Argument, Declaration, Initializer, Modifiers, Signature};
use crate::isa::{Opcode, SpecialRegister};
use crate::ops::Loc;
use crate::types::Scalar;

#[derive(Default)]
pub(super) struct Body<'s> {
    pub(super) registers: Vec<Register<'s>>,
    pub(super) variables: Vec<Variable>,
    pub(super) labels: Vec<Label<'s>>,
    /// The label that each mention of one means.
    pub(super) mentions: Vec<usize>,
    /// What each argument of the entry block is.
    pub(super) arguments: Vec<(usize, Source)>,
    pub(super) returned: Vec<usize>,
    pub(super) statements: Vec<Statement>,
    /// The offset of the closing brace.
    pub(super) end: usize,
    /// Whether an error in it was reported.
    pub(super) is_broken: bool,
}

pub(super) struct Register<'s> {
    pub(super) scalar: Scalar,
    /// Empty for an element of a vector, and for a register that the reader makes up.
    pub(super) name: &'s str,
}

pub(super) struct Variable {
    pub(super) declaration: Declaration,
    pub(super) initializer: Option<Initializer>,
}

pub(super) struct Label<'s> {
    pub(super) name: &'s str,
    pub(super) is_target: bool,
}

/// What gives a value that is read.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Register(usize),
    Variable(usize),
    Special(SpecialRegister),
}

pub(super) struct Statement {
    pub(super) offset: usize,
    /// The predicate, and the value that it must have.
    pub(super) guard: Option<(Source, bool)>,
    pub(super) action: Action,
}

pub(super) enum Action {
    Instruction(Instruction),
    Call(Box<Call>),
    /// Goes to the label of this mention.
    Branch {
        mention: usize,
        uni: bool,
    },
    Leave(Leave),
    Label(usize),
    Declare(usize),
    Place(Box<Place>),
    /// The file, line and column of a `.loc_intermediate`.
    IntermediatePlace([i64; 3]),
    Pragma(Array),
}

/// What ends a block, and has no op with a guard.
pub(super) enum Leave {
    Return { uni: bool },
    Exit,
    Indexed { index: Source, mentions: std::ops::Range<usize>, uni: bool },
}

pub(super) struct Instruction {
    pub(super) opcode: Opcode,
    pub(super) modifiers: Modifiers,
    pub(super) arguments: Vec<Argument>,
    pub(super) sources: Vec<Source>,
    pub(super) destinations: Vec<usize>,
    pub(super) reads_carry: bool,
    pub(super) updates: bool,
}

pub(super) struct Call {
    pub(super) callee: Callee,
    pub(super) arguments: Vec<Source>,
    pub(super) returns: Vec<Source>,
    pub(super) uni: bool,
}

pub(super) enum Callee {
    Named(Text),
    Prototype(Source, Signature),
    Targets(Source, Vec<Text>),
    Table(Source, Text),
}

/// What a `.loc` says.
pub(super) struct Place {
    position: [i64; 3],
    inlined: Option<(Text, i64, [i64; 3])>,
}

impl Place {
    pub(super) fn build(self, builder: &mut Builder<'_>) {
        let [file, line, column] = self.position;
        let (name, offset, call) = match self.inlined {
            Some((name, offset, call)) => (Some(name), Some(offset).filter(|&it| it != 0), Some(call.to_vec())),
            None => (None, None, None),
        };
        Loc::builder(file, line, column).function_name(name).name_offset(offset).inlined_at(call).build(builder);
    }
}

impl Reader<'_> {
    /// Reads a file, a line and a column.
    pub(super) fn position(&mut self) -> Parsed<[i64; 3]> {
        Ok([self.integer()?, self.integer()?, self.integer()?])
    }

    /// Reads what follows `.loc`.
    pub(super) fn place(&mut self) -> Parsed<Place> {
        let here = self.position()?;
        if !self.eat(",") {
            return Ok(Place { position: here, inlined: None });
        }
        self.expect("function_name")?;
        let name = if self.token.kind == Kind::Dotted { self.bump() } else { self.name()? };
        let offset = self.offset()?;
        self.expect(",").and_then(|()| self.expect("inlined_at"))?;
        Ok(Place { position: here, inlined: Some((name.text().into(), offset, self.position()?)) })
    }
}
