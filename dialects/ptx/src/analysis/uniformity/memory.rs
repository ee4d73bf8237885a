//! Adds the loads and stores of private memory to the divergence graph.
//!
//! Each [cell](super::cells) is an SSA variable whose values are facts. A store that is sure to write the whole cell
//! replaces its fact (a strong update). Any other store is merged with the old fact (a weak update). A cell on a
//! caller's stack is an input of the instance that uses it, and also an output if the instance writes it.

use std::ops::Range;

use isogloss_ir::Op;
use isogloss_passes::analysis::Fact;
use isogloss_passes::ssa;

use super::cells::CellId;
use super::function::Builder;
use super::summaries::Port;
use super::{Cause, CauseKind};
use crate::analysis::access::Access;
use crate::analysis::pointers::{InstanceKind, PointsTo, VariableId};
use crate::ops::Instruction;

impl<'a> Builder<'_, '_, 'a> {
    /// Whether `cell` is on the stack of a caller.
    fn belongs_to_caller(&self, cell: CellId) -> bool {
        // A root is passed no private address. It can see another instance's cell only through a dangling pointer.
        self.program.pointers.variables[cell.variable].owner != self.id && self.instance.kind != InstanceKind::Root
    }

    /// The input that gives `cell` its initial contents, if it belongs to a caller or to a parameter.
    fn port_of(&self, cell: CellId) -> Option<Port> {
        if self.belongs_to_caller(cell) {
            return Some(Port::Cell(cell));
        }
        let variable = &self.program.pointers.variables[cell.variable];
        let position = variable.argument.filter(|_| variable.owner == self.id)?;
        let is_parameter = position < self.instance.function().signature().parameters().len();
        is_parameter.then(|| Port::passed(position, &self.program.cells.get(cell).bytes))
    }

    /// The SSA variable of `cell`, which is declared on first use.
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

    /// Writes `fact` to `cell`. Unless `is_sure`, the update is weak.
    pub(super) fn write_cell(&mut self, cell: CellId, fact: Fact, is_sure: bool) {
        let new = if is_sure {
            fact
        } else {
            let old = self.read_cell(cell);
            self.body.any([old, fact])
        };
        let variable = self.variable_of(cell);
        self.body.write(variable, self.block, new);
        if self.belongs_to_caller(cell) {
            self.written_cells.insert(cell);
        }
    }

    /// The fact of what `op` loads from `bytes` of `variable`.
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
            held.push(if cell.is_estimate { self.annotated(op, CauseKind::Limit, [fact]) } else { fact });
        }
        self.body.any(held)
    }

    /// Writes `fact` to `bytes` of `variable`. The update is strong only if `is_sure`, and only for cells that are
    /// covered whole.
    pub(super) fn store(&mut self, variable: VariableId, bytes: &Range<i64>, fact: Fact, is_sure: bool) {
        for id in self.program.cells.overlapping(variable, bytes) {
            let cell = &self.program.cells.get(id).bytes;
            // A shared fact means equal values, so a cell that gets only part of the value needs a fact of its own.
            let fact = if cell == bytes { fact } else { self.body.any([fact]) };
            self.write_cell(id, fact, is_sure && bytes.start <= cell.start && cell.end <= bytes.end);
        }
    }

    /// Stores one element with the fact `stored`. `choices` is the fact of the guard and the address, if the store may
    /// be skipped or go elsewhere.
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

    /// Adds a store whose address, `target`, may be in private memory.
    pub(super) fn add_private_store(&mut self, op: Instruction<'a>, access: &Access<'a>, target: &PointsTo) {
        // If threads store to different places, or only some of them store, memory diverges even for a uniform value.
        let mut choices: Vec<Fact> = self.guard(op.guard()).into_iter().collect();
        if !target.is_exact() {
            for (position, source) in op.sources().enumerate() {
                let is_in_address = position == 0 || !access.elements.contains(&Some(source));
                if is_in_address {
                    choices.push(self.fact(source));
                }
            }
        }
        let choices = (!choices.is_empty()).then(|| self.body.any(choices));

        // In a copy loop, each element goes to its own place, so the fields of the copy stay apart.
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
                let stored = if part.is_estimate { self.annotated(*op, CauseKind::Limit, [stored]) } else { stored };
                if part.bytes.end.checked_sub(part.bytes.start) == Some(access.element_size) {
                    self.store_element(part.variable, &part.bytes, stored, choices);
                } else {
                    let fact = self.body.any(choices.into_iter().chain([stored]));
                    self.store(part.variable, &part.bytes, fact, false);
                }
            }
        }
    }

    /// Adds a load whose address, `target`, may be in private memory. Returns the facts of its results, given `inputs`,
    /// those of its sources.
    pub(super) fn add_private_load(
        &mut self,
        op: Instruction<'a>,
        access: &Access<'a>,
        target: &PointsTo,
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
                held.push(if part.is_estimate { self.annotated(*op, CauseKind::Limit, [fact]) } else { fact });
            }
            if target.elsewhere {
                held.push(self.result(op, results.len(), inputs));
            }
            // If the address can vary, the result depends on it too.
            results.push(if target.is_exact() { held[0] } else { self.body.any(inputs.iter().copied().chain(held)) });
        }
        results
    }
}
