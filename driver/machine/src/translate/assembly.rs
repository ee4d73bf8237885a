//! [Inline assembly](crate::inline_assembly) that has no instruction.

use isogloss_ir::{Dictionary, Type, Value};
use isogloss_llvm::ops;
use isogloss_llvm::types::StructType;

use super::Translator;
use crate::emit::{Address, Parts, Sign};
use crate::inline_assembly::{self, Output};
use crate::shape::Scalar;
use crate::unsupported::{Fallible, Unsupported, refuse};

fn operand_at(op: ops::InlineAsm<'_>, position: usize) -> Fallible<Value<'_>> {
    op.arguments().get(position).ok_or_else(|| Unsupported::new("it has fewer operands than its constraints"))
}

/// The type of what the operand at `position` points to, if the op states it.
fn element_type(op: ops::InlineAsm<'_>, position: usize) -> Option<Type> {
    op.operand_attrs()?.iter().nth(position)?.get::<Dictionary>()?.get("elementtype")?.as_type()
}

impl<'a> Translator<'_, 'a> {
    /// Gives each output the value of the input that it is tied to.
    pub(super) fn inline_assembly(&mut self, op: ops::InlineAsm<'a>) -> Fallible<()> {
        if !inline_assembly::does_nothing(op.code().as_bytes()) {
            refuse!("inline assembly is not supported");
        }
        self.emit.compiler_barrier();
        let mut returned = Vec::new();
        for output in inline_assembly::outputs(op.constraints().as_bytes()) {
            if output.is_named_register && output.tied_input.is_none() {
                refuse!("inline assembly is not supported if it reads a register by its name");
            }
            match (output.address, output.tied_input) {
                (None, _) => returned.push(output),
                (Some(address), Some(input)) => {
                    let ty = element_type(op, address).unwrap_or(operand_at(op, input)?.ty());
                    let parts = self.output_value(op, &output, ty)?;
                    let pointer = self.get_pointer(operand_at(op, address)?)?;
                    self.emit.store(ty, &parts, Address::of(pointer))?;
                }
                (Some(_), None) => {}
            }
        }
        let Some(result) = op.returned() else { return Ok(()) };
        // Several outputs are returned as a struct.
        let types: Vec<Type> = match result.ty().get::<StructType>().filter(|_| returned.len() > 1) {
            Some(structure) => structure.fields().collect(),
            None => vec![result.ty()],
        };
        let mut parts = Parts::new();
        for (output, ty) in returned.iter().zip(types) {
            parts.extend(self.output_value(op, output, ty)?);
        }
        self.set(result, parts)
    }

    fn output_value(&mut self, op: ops::InlineAsm<'a>, output: &Output, ty: Type) -> Fallible<Parts> {
        let Some(position) = output.tied_input else {
            // It is whatever a register happens to hold.
            return Ok(self.emit.shapes.of(ty)?.parts.iter().map(|&part| self.emit.constant(part, 0)).collect());
        };
        let input = operand_at(op, position)?;
        let parts = self.get(input)?;
        if input.ty() == ty {
            return Ok(parts);
        }
        let (from, to) = (self.leaf_of(input)?, self.emit.shapes.leaf(ty)?);
        match (from.lane, to.lane, from.length.or(to.length)) {
            (Scalar::Integer(from), Scalar::Integer(to), None) => {
                Ok(Parts::from_elem(self.emit.resize(parts[0], from, to, Sign::Unsigned), 1))
            }
            _ => self.emit.bitcast(from, &parts, to),
        }
    }
}
