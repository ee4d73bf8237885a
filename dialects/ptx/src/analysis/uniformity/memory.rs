//! The facts of loads and stores of private memory.
//!
//! Each cell is followed like a register. A cell of a caller that an instance reads is one of its inputs, and one that it
//! writes is one of its outputs.

use std::ops::Range;

use isogloss_ir::{Op, Value};
use isogloss_passes::analysis::Fact;
use isogloss_passes::ssa;

use super::cells::CellId;
use super::function::Builder;
use super::interface::Port;
use super::{Cause, CauseKind};
use crate::analysis::access::Access;
use crate::analysis::pointers::{InstanceKind, Pointees, VariableId};
use crate::ops::Instruction;

impl<'a> Builder<'_, '_, 'a> {
    /// Whether `cell` is of a caller.
    fn is_foreign(&self, cell: CellId) -> bool {
        // A root has no caller with a cell. It meets one only through a pointer to a variable that is gone.
        self.program.pointers.variables[cell.variable].owner != self.id && self.instance.kind != InstanceKind::Root
    }

    /// The input that `cell` starts out as, if it has one.
    fn port_of(&self, cell: CellId) -> Option<Port> {
        if self.is_foreign(cell) {
            return Some(Port::Cell(cell));
        }
        let variable = &self.program.pointers.variables[cell.variable];
        let position = variable.argument.filter(|_| variable.owner == self.id)?;
        let is_parameter = position < self.instance.function().signature().parameters().len();
        is_parameter.then(|| Port::passed(position, &self.program.cells.get(cell).bytes))
    }

    pub(super) fn variable_of(&mut self, cell: CellId) -> ssa::Variable {
        if let Some(&variable) = self.cells.get(&cell) {
            return variable;
        }
        let initial = self.port_of(cell).map_or(self.unwritten, |port| self.input(port));
        let variable = self.body.declare(initial);
        self.cells.insert(cell, variable);
        variable
    }

    pub(super) fn read_cell(&mut self, cell: CellId) -> Fact {
        let variable = self.variable_of(cell);
        self.body.read(variable, self.block)
    }

    /// Puts `fact` into `cell`. Unless `is_sure`, it may also stay as it was.
    pub(super) fn write_cell(&mut self, cell: CellId, fact: Fact, is_sure: bool) {
        let old = (!is_sure).then(|| self.read_cell(cell));
        let new = old.map_or(fact, |old| self.body.any([old, fact]));
        let variable = self.variable_of(cell);
        self.body.write(variable, self.block, new);
        if self.is_foreign(cell) {
            self.written_cells.insert(cell);
        }
    }

    /// What `op` finds in `bytes` of `variable`.
    pub(super) fn load(&mut self, op: Op<'a>, variable: VariableId, bytes: &Range<i64>) -> Fact {
        if let Some([low, high]) = self.program.cells.halves(variable, bytes) {
            let both = [self.load(op, variable, &low), self.load(op, variable, &high)];
            return self.halves.join(&mut self.body, both, bytes.end - bytes.start);
        }
        let mut held = Vec::new();
        for id in self.program.cells.overlapping(variable, bytes) {
            let cell = self.program.cells.get(id);
            if cell.escapes {
                return self.source(Cause::new(op, CauseKind::PrivateMemory));
            }
            let fact = self.read_cell(id);
            if cell.bytes == *bytes {
                return fact;
            }
            held.push(if cell.is_estimate { self.mark(op, CauseKind::Limit, [fact]) } else { fact });
        }
        self.body.any(held)
    }

    /// Puts `fact` into `bytes` of `variable`. Unless `is_sure`, each byte may also stay as it was.
    pub(super) fn store(&mut self, variable: VariableId, bytes: &Range<i64>, fact: Fact, is_sure: bool) {
        for id in self.program.cells.overlapping(variable, bytes) {
            let cell = &self.program.cells.get(id).bytes;
            // Only equal values share a fact, and a part is not the whole.
            let fact = if cell == bytes { fact } else { self.body.any([fact]) };
            self.write_cell(id, fact, is_sure && bytes.start <= cell.start && cell.end <= bytes.end);
        }
    }

    /// Stores one element, which is `stored`. `choices` are what decides whether and where it is stored.
    fn store_element(&mut self, variable: VariableId, bytes: &Range<i64>, stored: Fact, choices: Option<Fact>) {
        if let Some(ranges) = self.program.cells.halves(variable, bytes) {
            for (half, fact) in ranges.iter().zip(self.halves.split(&mut self.body, stored, bytes.end - bytes.start)) {
                self.store_element(variable, half, fact, choices);
            }
        } else {
            let fact = choices.map_or(stored, |choices| self.body.any([stored, choices]));
            self.store(variable, bytes, fact, choices.is_none());
        }
    }

    pub(super) fn add_private_store(&mut self, op: Instruction<'a>, access: &Access<'a>, target: &Pointees) {
        let mut choices: Vec<Fact> = self.guard(op.guard()).into_iter().collect();
        if !target.is_exact() {
            let is_address =
                |&(position, value): &(usize, Value<'a>)| position == 0 || !access.elements.contains(&Some(value));
            choices.extend(op.sources().enumerate().filter(is_address).map(|(_, value)| self.fact(value)));
        }
        let choices = (!choices.is_empty()).then(|| self.body.any(choices));

        let copied = self.instance.copies.get(&op.id()).and_then(|load| self.copied.remove(load));
        if let Some((elements, parts)) = copied.zip(self.program.pointers.copied_parts(self.id, *op)) {
            for (element, part) in elements.into_iter().zip(parts) {
                self.store_element(part.variable, &part.bytes, element, choices);
            }
            return;
        }
        for (position, element) in access.elements.iter().enumerate() {
            let stored = match *element {
                Some(value) => self.fact(value),
                None => self.body.fact(),
            };
            for part in self.program.pointers.parts(target, access, position) {
                let stored = if part.is_estimate { self.mark(*op, CauseKind::Limit, [stored]) } else { stored };
                if part.bytes.end.checked_sub(part.bytes.start) == Some(access.element_size) {
                    self.store_element(part.variable, &part.bytes, stored, choices);
                } else {
                    let fact = self.body.any(choices.into_iter().chain([stored]));
                    self.store(part.variable, &part.bytes, fact, false);
                }
            }
        }
    }

    /// Returns the facts of the results. `inputs` are those of the sources.
    pub(super) fn add_private_load(
        &mut self,
        op: Instruction<'a>,
        access: &Access<'a>,
        target: &Pointees,
        inputs: &[Fact],
    ) -> Vec<Fact> {
        if let Some(parts) = self.program.pointers.copied_parts(self.id, *op) {
            let elements = parts.iter().map(|part| self.load(*op, part.variable, &part.bytes)).collect();
            self.copied.insert(op.id(), elements);
        }
        let mut results = Vec::new();
        for position in (0..access.elements.len()).filter(|&position| access.elements[position].is_some()) {
            let mut held = Vec::new();
            for part in self.program.pointers.parts(target, access, position) {
                let fact = self.load(*op, part.variable, &part.bytes);
                held.push(if part.is_estimate { self.mark(*op, CauseKind::Limit, [fact]) } else { fact });
            }
            if target.elsewhere {
                held.push(self.result(op, results.len(), inputs));
            }
            results.push(if target.is_exact() { held[0] } else { self.body.any(inputs.iter().copied().chain(held)) });
        }
        results
    }
}
