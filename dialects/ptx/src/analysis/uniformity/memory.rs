//! The memory that each thread has for itself, cut into cells that are followed like registers.

use std::ops::Range;

use isogloss_ir::{BlockId, Op, Value};
use isogloss_passes::analysis::{DivergenceBody, Fact};
use isogloss_passes::ssa;

use super::function::Builder;
use super::interface::{Interface, Port};
use super::{Cause, CauseKind};
use crate::analysis::access::Access;
use crate::analysis::pointers::{ALL_BYTES, Place, Pointers, Variable};
use crate::attributes::StateSpace;
use crate::isa::Impact;
use crate::ops::{Func, Instruction};

/// The most cells of an object that some op reaches as a whole. Past that it is one cell, which bounds the cost of the op.
const CELL_LIMIT: usize = 128;

pub(super) struct Cell {
    pub(super) bytes: Range<i64>,
    pub(super) variable: ssa::Variable,
    pub(super) escapes: bool,
}

/// The cells of each variable of a [`Pointers`], in order. A lent one has none.
pub(super) struct Memory(Vec<Vec<Cell>>);

/// The bytes that `bytes` are, when counted from `place`.
fn bytes_at(pointers: &Pointers, place: Place, bytes: &Range<i64>) -> Range<i64> {
    let moved = place
        .offset
        .filter(|_| *bytes != ALL_BYTES)
        .and_then(|by| Some(bytes.start.checked_add(by)?..bytes.end.checked_add(by)?));
    moved.unwrap_or_else(|| pointers.objects[place.object].bytes.clone())
}

/// Whether a caller fills any of `bytes` of the argument at `position`.
fn is_passed(function: Func<'_>, position: usize, bytes: Range<i64>) -> bool {
    let size = function.signature().parameters().nth(position).map(|parameter| parameter.byte_size());
    size.is_some_and(|size| bytes.end > 0 && size.is_none_or(|size| i128::from(bytes.start) < size.into()))
}

impl Memory {
    /// `loans` are the bytes that calls reach through pointers. The cells of parameters become inputs of `interface`.
    pub(super) fn new(
        function: Func<'_>,
        pointers: &Pointers,
        loans: impl Iterator<Item = (Place, Range<i64>)>,
        body: &mut DivergenceBody<'_, '_>,
        interface: &mut Interface,
    ) -> Self {
        let mut reaches: Vec<_> = loans.map(|(place, bytes)| (place, bytes, true)).collect();
        for access in function.body().ops().filter_map(Op::cast::<Instruction>).filter_map(Access::of) {
            let Some(place) = pointers.place(&access) else { continue };
            let is_wide = place.offset.is_none() || access.space == Some(StateSpace::Param);
            reaches.extend(access.ranges(0).map(|bytes| (place, bytes, is_wide)));
        }
        let mut by_object = vec![(Vec::new(), false); pointers.objects.len()];
        for (place, bytes, is_wide) in reaches {
            let bytes = bytes_at(pointers, place, &bytes);
            by_object[place.object].0.extend([bytes.start, bytes.end]);
            by_object[place.object].1 |= is_wide;
        }
        let mut cuts = vec![vec![ALL_BYTES.start, ALL_BYTES.end]; pointers.variables.len()];
        for (object, (mut own, is_wide)) in pointers.objects.iter().zip(by_object) {
            own.sort_unstable();
            own.dedup();
            if own.len() > CELL_LIMIT && (is_wide || pointers.variables[object.variable] != Variable::Declared) {
                own.clear();
            }
            cuts[object.variable].extend(own.into_iter().chain([object.bytes.start]));
        }

        let (unwritten, mut variables) = (body.fact(), Vec::new());
        for (number, mut cuts) in cuts.into_iter().enumerate() {
            cuts.sort_unstable();
            cuts.dedup();
            let cell = |pair: &[i64]| {
                let initial = match pointers.variables[number] {
                    Variable::Lent(_) => return None,
                    Variable::Parameter(position) if is_passed(function, position, pair[0]..pair[1]) => {
                        interface.input(body, Port::direct(position, pair[0]..pair[1]))
                    }
                    _ => unwritten,
                };
                let object =
                    pointers.objects.partition_point(|it| (it.variable, it.bytes.start) <= (number, pair[0])) - 1;
                Some(Cell {
                    bytes: pair[0]..pair[1],
                    variable: body.declare(initial),
                    escapes: pointers.objects[object].escapes,
                })
            };
            variables.push(cuts.windows(2).filter_map(cell).collect());
        }
        Self(variables)
    }

    /// The cells of `variable` that have any of `bytes`.
    pub(super) fn cells(&self, variable: usize, bytes: &Range<i64>) -> &[Cell] {
        let cells = &self.0[variable];
        let from = &cells[cells.partition_point(|cell| cell.bytes.end <= bytes.start)..];
        &from[..from.partition_point(|cell| cell.bytes.start < bytes.end)]
    }

    /// What `bytes` hold at this point of `block`; `None` if code that is not followed can change them.
    fn read(
        &self,
        body: &mut DivergenceBody<'_, '_>,
        block: BlockId,
        variable: usize,
        bytes: &Range<i64>,
    ) -> Option<Fact> {
        match self.cells(variable, bytes) {
            cells if cells.iter().any(|cell| cell.escapes) => None,
            [cell] if cell.bytes == *bytes => Some(body.read(cell.variable, block)),
            cells => {
                let held: Vec<_> = cells.iter().map(|cell| body.read(cell.variable, block)).collect();
                Some(body.any(held))
            }
        }
    }

    /// Puts `fact` into `bytes`. Unless `is_sure`, each byte may also stay as it was.
    fn write(
        &self,
        body: &mut DivergenceBody<'_, '_>,
        block: BlockId,
        (variable, bytes): (usize, &Range<i64>),
        fact: Fact,
        is_sure: bool,
    ) {
        for cell in self.cells(variable, bytes) {
            let is_covered = is_sure && bytes.start <= cell.bytes.start && cell.bytes.end <= bytes.end;
            let old = (!is_covered).then(|| body.read(cell.variable, block));
            let new = if is_covered && cell.bytes == *bytes { fact } else { body.any(old.into_iter().chain([fact])) };
            body.write(cell.variable, block, new);
        }
    }
}

impl<'a> Builder<'_, '_, 'a> {
    /// Returns the facts of the results.
    pub(super) fn add_private_access(
        &mut self,
        op: Instruction<'a>,
        access: &Access<'a>,
        place: Place,
        inputs: &[Fact],
    ) -> Vec<Fact> {
        let is_stored = |value: &Value<'a>| access.is_store && access.elements.contains(&Some(*value));
        let indices = op.sources().enumerate().filter(|(position, value)| *position == 0 || !is_stored(value));
        let mut address: Vec<Fact> = indices.map(|(position, _)| inputs[position]).collect();
        address.retain(|_| place.offset.is_none());
        let mut results = Vec::new();
        for (element, bytes) in access.elements.iter().zip(access.ranges(0)) {
            if access.is_store {
                let stored = element.map(|value| self.fact(value));
                let causes: Vec<Fact> = address.iter().copied().chain(self.guard(op.guard())).chain(stored).collect();
                let fact = stored.filter(|_| causes.len() == 1).unwrap_or_else(|| self.body.any(causes));
                self.store(place, &bytes, fact, place.offset.is_some() && op.guard().is_none());
            } else if element.is_some() {
                let held = self.load(*op, place, &bytes);
                results.push(match self.pointers.is_own(place.variable) {
                    true if address.is_empty() => held,
                    true => self.body.any(address.iter().copied().chain([held])),
                    // It may as well point to memory that the threads share.
                    false if op.facts().impact == Impact::Writes => self.changing(&[inputs, &[held]].concat()),
                    false => self.computed_by(op, results.len(), &[inputs, &[held]].concat()),
                });
            }
        }
        results
    }

    /// What `op` finds in `bytes`, counted from `place`.
    pub(super) fn load(&mut self, op: Op<'a>, place: Place, bytes: &Range<i64>) -> Fact {
        let bytes = bytes_at(self.pointers, place, bytes);
        match self.pointers.variables[place.variable] {
            Variable::Lent(position) => self.interface.input(&mut self.body, Port::behind(position, bytes)),
            _ => (self.memory.read(&mut self.body, self.block, place.variable, &bytes))
                .unwrap_or_else(|| self.source(Cause::new(op, CauseKind::PrivateMemory))),
        }
    }

    pub(super) fn store(&mut self, place: Place, bytes: &Range<i64>, fact: Fact, is_sure: bool) {
        let bytes = bytes_at(self.pointers, place, bytes);
        if let Variable::Lent(position) = self.pointers.variables[place.variable] {
            let output = self.interface.output(&mut self.body, Port::behind(position, bytes));
            self.body.skipped(self.block).into_iter().chain([fact]).for_each(|cause| self.body.depend(output, cause));
        } else {
            self.memory.write(&mut self.body, self.block, (place.variable, &bytes), fact, is_sure);
        }
    }
}
