//! Expressions, by which a debugger computes a value or an address.

use isogloss_ir::define::Parameter;
use isogloss_ir::{Parsed, Parser, Printer, attr_def};

use super::{Encoding, Opcode};

/// A program for DWARF's stack machine: `#llvm.di_expression<[DW_OP_plus_uconst(8), DW_OP_deref]>`.
#[attr_def("llvm.di_expression", syntax = "`<` ($operations^)? `>`")]
#[derive(Default)]
pub struct Expression {
    /// The steps. With none, the result is what the expression is given.
    pub operations: Vec<Operation>,
}

/// One step of an [`Expression`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// What it does.
    pub opcode: Opcode,
    /// The numbers that follow the opcode. A negative one is in two's complement.
    pub arguments: Vec<u64>,
}

impl Operation {
    /// The argument at `position` as an encoding, if that is what it stands for.
    pub(crate) fn encoding_at(&self, position: usize) -> Option<Encoding> {
        Encoding::from_code(self.arguments[position]).filter(|_| self.opcode == Opcode::CONVERT && position > 0)
    }
}

impl Parameter for Operation {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let opcode = Opcode::parse(p)?;
        let mut arguments = Vec::new();
        if p.eat("(") {
            while arguments.is_empty() || p.eat(",") {
                let may_be_encoding = opcode == Opcode::CONVERT && !arguments.is_empty();
                arguments.push(if p.is_at("-") {
                    p.integer::<i64>()?.cast_unsigned()
                } else if may_be_encoding && !p.is_at_number() {
                    Encoding::parse(p)?.code().into()
                } else {
                    p.integer()?
                });
            }
            p.expect(")")?;
        }
        Ok(Self { opcode, arguments })
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.opcode.print(p);
        if self.arguments.is_empty() {
            return;
        }
        p.text("(").list_with(0..self.arguments.len(), |p, position| match self.encoding_at(position) {
            Some(encoding) => p.text(&encoding.to_string()),
            None => p.print(self.arguments[position]),
        });
        p.text(")");
    }

    fn text_size(&self) -> usize {
        16 + 4 * self.arguments.len()
    }
}
