//! A function's body between the reader's two passes: a flat list of statements whose names are resolved.
//!
//! Registers, variables and labels are known by their positions in the lists of [`Body`].

use isogloss_ir::attributes::Array;
use isogloss_ir::{Builder, Parsed, Text};

use super::Reader;
use crate::attributes::{Argument, Declaration, Initializer, Modifiers, Signature};
use crate::isa::{Opcode, SpecialRegister};
use crate::ops::Loc;
use crate::types::Scalar;

/// A position in [`Body::registers`].
pub(super) type RegisterId = usize;

/// A position in [`Body::variables`].
pub(super) type VariableId = usize;

/// A position in [`Body::labels`].
pub(super) type LabelId = usize;

/// A position in [`Body::label_uses`]. A use of a label gets one at once, although the label may not be defined yet.
pub(super) type LabelUseId = usize;

#[derive(Default)]
pub(super) struct Body<'s> {
    pub(super) registers: Vec<Register<'s>>,
    pub(super) variables: Vec<Variable>,
    pub(super) labels: Vec<Label<'s>>,
    /// The label that each use refers to. It is filled in at the end of the body.
    pub(super) label_uses: Vec<LabelId>,
    pub(super) arguments: Vec<EntryArgument>,
    /// The registers in which the function returns its results.
    pub(super) returned: Vec<RegisterId>,
    pub(super) statements: Vec<Statement>,
    /// The offset of the closing brace.
    pub(super) end: usize,
    /// Whether an error was reported in it. It is then not lowered.
    pub(super) has_errors: bool,
}

/// An argument of the entry block: a parameter, or a `.param` variable for a result.
pub(super) struct EntryArgument {
    /// Where its name stands in the text.
    pub(super) offset: usize,
    pub(super) source: Source,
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
    /// Whether a branch names it, so that it starts a block.
    pub(super) is_target: bool,
}

/// Something that a statement reads.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Register(RegisterId),
    Variable(VariableId),
    Special(SpecialRegister),
}

/// `@p` or `@!p`.
#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub(super) predicate: Source,
    /// The value of the predicate for which the statement runs.
    pub(super) wanted: bool,
}

pub(super) struct Statement {
    pub(super) offset: usize,
    pub(super) guard: Option<Guard>,
    pub(super) action: Action,
}

pub(super) enum Action {
    Instruction(Instruction),
    Call(Box<Call>),
    /// `bra`
    Branch {
        label_use: LabelUseId,
        uni: bool,
    },
    Terminator(Terminator),
    Label(LabelId),
    Declare(VariableId),
    SourceLoc(Box<SourceLoc>),
    /// The file, line and column of a `.loc_intermediate`.
    IntermediateLoc([i64; 3]),
    Pragma(Array),
}

/// A terminator whose op cannot have a guard: `ret`, `exit` or `brx`.
pub(super) enum Terminator {
    Return { uni: bool },
    Exit,
    Indexed { index: Source, label_uses: std::ops::Range<LabelUseId>, uni: bool },
}

pub(super) struct Instruction {
    pub(super) opcode: Opcode,
    pub(super) modifiers: Modifiers,
    pub(super) arguments: Vec<Argument>,
    pub(super) sources: Vec<Source>,
    pub(super) destinations: Vec<RegisterId>,
    pub(super) reads_carry: bool,
    /// Whether it also reads the old values of its destinations.
    pub(super) updates: bool,
}

pub(super) struct Call {
    pub(super) callee: Callee,
    pub(super) arguments: Vec<Source>,
    pub(super) returns: Vec<Source>,
    pub(super) uni: bool,
}

/// What a call runs. The `Source` of an indirect call is the register that holds the function's address.
pub(super) enum Callee {
    Named(Text),
    /// Any function of this `.callprototype`.
    Prototype(Source, Signature),
    /// One of these `.calltargets`.
    Targets(Source, Vec<Text>),
    /// One of the functions in the initial value of this variable.
    Table(Source, Text),
}

/// What a `.loc` says.
pub(super) struct SourceLoc {
    position: [i64; 3],
    inlined: Option<Inlined>,
}

/// The part of a `.loc` that says where its code was inlined.
struct Inlined {
    /// The label of the function's name in a section, and an offset from it.
    function_name: Text,
    name_offset: i64,
    /// The file, line and column of the call.
    call: [i64; 3],
}

impl SourceLoc {
    /// Makes its `ptx.loc`.
    pub(super) fn build(self, builder: &mut Builder<'_>) {
        let [file, line, column] = self.position;
        let mut loc = Loc::builder(file, line, column);
        if let Some(inlined) = self.inlined {
            let name_offset = Some(inlined.name_offset).filter(|&offset| offset != 0);
            loc = loc
                .function_name(Some(inlined.function_name))
                .name_offset(name_offset)
                .inlined_at(Some(inlined.call.to_vec()));
        }
        loc.build(builder);
    }
}

impl Reader<'_> {
    /// Reads a file, a line and a column.
    pub(super) fn position(&mut self) -> Parsed<[i64; 3]> {
        Ok([self.integer()?, self.integer()?, self.integer()?])
    }

    /// Reads what follows `.loc`.
    pub(super) fn source_loc(&mut self) -> Parsed<SourceLoc> {
        let here = self.position()?;
        if !self.eat(",") {
            return Ok(SourceLoc { position: here, inlined: None });
        }
        self.expect("function_name")?;
        let function_name = self.name_or_section()?.text().into();
        let name_offset = self.offset()?;
        self.expect(",")?;
        self.expect("inlined_at")?;
        let call = self.position()?;
        Ok(SourceLoc { position: here, inlined: Some(Inlined { function_name, name_offset, call }) })
    }
}
