//! Adds calls and returns to the divergence graph.
//!
//! A call is connected in one of three ways, from the most precise to the least:
//!
//! - If its callee is an instance that was [made for this call](InstanceKind::OneCall), its arguments and results are
//!   wired straight to the callee's.
//! - If the callee has a [summary](super::summaries), each result depends on the arguments that the summary lists.
//! - Otherwise all results share one fact. For a recursive call, that is the callee's. For an indirect or external
//!   call, it is a source.

use std::ops::Range;

use isogloss_ir::interfaces::Call as _;
use isogloss_ir::{BlockId, Op, Value};
use isogloss_passes::analysis::Fact;

use super::build::{CallSignature, CallSite, Edge};
use super::cells::CellId;
use super::function::{Absence, Builder};
use super::summaries::{Entry, Output, Port, Ports};
use super::{Cause, CauseKind};
use crate::analysis::callees::{Returned, Targets, returned_by};
use crate::analysis::pointers::{ALL_BYTES, InstanceId, InstanceKind};
use crate::ops::{Call, declaration_of};
use crate::types::Scalar;

/// The signature that a target of the indirect `call` must have.
fn signature_of_call<'a>(call: Call<'a>, module: Option<Op<'a>>) -> CallSignature {
    let size = |value: Value<'_>| match Scalar::of(value.ty()) {
        Some(scalar) => Some(scalar.width().div_ceil(8).into()),
        None => declaration_of(value)?.byte_size(),
    };
    let sizes = call.call_arguments().chain(call.returned()).map(size).collect();
    CallSignature { module: module.map(Op::id), parameters: call.arguments().len(), sizes }
}

impl<'a> Builder<'_, '_, 'a> {
    pub(super) fn add_call(&mut self, call: Call<'a>) {
        let Absence { mut skipped, mut missed } = self.absence(*call, call.guard());
        // If the pointer is divergent, each target is run by only some of the threads.
        if let Some(pointer) = call.pointer() {
            let pointer = self.fact(pointer);
            let chosen = self.annotated(*call, CauseKind::CallTarget, [pointer]);
            skipped.push(chosen);
            missed.push(chosen);
        }
        let site = CallSite { caller: self.id, call: call.id(), skipped: self.body.any(skipped) };
        let skipped = self.annotated(*call, CauseKind::Call, [site.skipped, self.entry.skipped]);
        let missed = self.body.any(missed.into_iter().chain([self.entry.missed]));

        let callee = self.program.callee(self.id, call);
        let ports = callee.and_then(|callee| self.facts.instances[callee].ports.clone());
        let outputs = match callee.zip(ports) {
            Some((callee, ports)) => {
                let entry = &self.facts.instances[callee].entry;
                self.facts.caller_edges.push(Edge { effect: entry.skipped, cause: skipped });
                self.facts.caller_edges.push(Edge { effect: entry.missed, cause: missed });
                self.facts.instances[callee].callers.push(site);
                self.connect_ports(call, callee, &ports)
            }
            None => {
                let result = self.connect_entry(call, skipped, missed);
                let results = call.outputs().len() + call.returned().len();
                (0..results).map(|position| (Port::passed(position, &ALL_BYTES), result)).collect()
            }
        };
        self.receive(call, outputs);
    }

    /// The fact of `bytes` of the argument at `position` of `call`.
    fn passed(&mut self, call: Call<'a>, position: usize, bytes: &Range<i64>) -> Option<Fact> {
        let argument = call.arguments().get(position)?;
        if self.instance.escaping_arguments.contains(&(call.id(), position)) {
            // The argument points into this thread's stack, but the callee is analysed as if it pointed to memory that
            // threads share. Calling the address divergent makes all loads through it divergent.
            return Some(self.source(Cause::new(*call, CauseKind::PrivateMemory)));
        }
        Some(match self.instance.variable(argument) {
            Some(variable) => self.load(*call, variable, bytes),
            None => self.fact(argument),
        })
    }

    /// Connects a recursive, indirect or external call, and returns one fact for all its results.
    fn connect_entry(&mut self, call: Call<'a>, skipped: Fact, missed: Fact) -> Fact {
        let mut arguments = Vec::new();
        for position in 0..call.arguments().len() {
            let fact = self.passed(call, position, &ALL_BYTES);
            arguments.push(self.annotated(*call, CauseKind::Argument, fact));
        }
        let own = Entry { skipped, missed, arguments, results: self.body.fact() };
        let targets = self.program.callees.targets(call);
        if matches!(targets, Targets::Unknown) {
            let signature_of_call = signature_of_call(call, self.instance.function().parent());
            let all = self
                .facts
                .indirect
                .entry(signature_of_call)
                .or_insert_with(|| Entry::new(&mut self.body, own.arguments.len()));
            self.facts.caller_edges.extend(all.called_with(&own));
        }
        for callee in targets.functions().iter().filter_map(|&function| self.program.pointers.root_of(function)) {
            let entry = &self.facts.instances[callee].entry;
            self.facts.caller_edges.extend(entry.called_with(&own));
            if matches!(targets, Targets::Direct(_)) {
                // The call is recursive. Caller and callee are summarised together, so these edges must be in the graph
                // before the summary is made.
                for (&formal, &actual) in entry.arguments.iter().zip(&own.arguments) {
                    self.body.depend(formal, actual);
                }
                return self.body.any([entry.results]);
            }
        }
        self.source(Cause::new(*call, CauseKind::Source))
    }

    /// Connects `call` to the inputs of `callee`, and returns the facts of its outputs at this call.
    fn connect_ports(&mut self, call: Call<'a>, callee: InstanceId, ports: &Ports) -> Vec<(Port, Fact)> {
        let kind = self.program.pointers.instances[callee].kind;
        let is_only_call = matches!(kind, InstanceKind::OneCall(_));
        let role = if kind == InstanceKind::Merged { CauseKind::Limit } else { CauseKind::Argument };
        let mut inputs = Vec::new();
        for (&port, &formal) in &ports.inputs {
            let given = match port {
                Port::Passed { position, start, end } => self.passed(call, position, &(start..end)),
                Port::Cell(cell) => Some(self.read_cell(cell)),
            };
            let actual = self.annotated(*call, role, given);
            if is_only_call {
                self.body.depend(formal, actual);
            } else {
                self.facts.caller_edges.push(Edge { effect: formal, cause: actual });
            }
            inputs.push(actual);
        }
        if is_only_call {
            return ports.outputs.iter().map(|(&port, output)| (port, output.fact)).collect();
        }
        let mut any_input = None;
        let mut outputs = Vec::new();
        for (&port, output) in &ports.outputs {
            let mut causes: Vec<Fact> = match &output.inputs {
                Some(positions) => positions.iter().map(|&position| inputs[position]).collect(),
                None => {
                    // Such outputs share one fact, to avoid an edge for each pair of input and output.
                    let all = any_input
                        .get_or_insert_with(|| self.annotated(*call, CauseKind::Limit, inputs.iter().copied()));
                    vec![*all]
                }
            };
            for &(scope, cause) in &output.sources {
                causes.push(self.source_in(scope, cause));
            }
            outputs.push((port, self.body.any(causes)));
        }
        outputs
    }

    /// Assigns the outputs of `call` to its result registers, its `.param` variables and the cells that it writes.
    fn receive(&mut self, call: Call<'a>, outputs: Vec<(Port, Fact)>) {
        let guard = self.guard(call.guard());
        let variables: Vec<_> = call.outputs().map(|output| self.instance.variable(output)).collect();
        // The call replaces the whole of each variable. Clear it first, since the outputs are then merged in piece by
        // piece.
        for &variable in variables.iter().flatten() {
            self.store(variable, &ALL_BYTES, self.unwritten, guard.is_none());
        }
        let mut results = vec![Vec::new(); call.returned().len()];
        for (port, fact) in outputs {
            let guarded = guard.map_or(fact, |guard| self.body.any([fact, guard]));
            match port {
                Port::Cell(cell) => self.write_cell(cell, guarded, guard.is_none()),
                Port::Passed { position, start, end } => {
                    if let Some(&Some(variable)) = variables.get(position) {
                        self.store(variable, &(start..end), guarded, false);
                    } else if let Some(causes) = results.get_mut(position) {
                        causes.push(fact);
                    }
                }
            }
        }
        let results = results.into_iter().map(|causes| self.body.any(causes)).collect();
        self.define(*call, results, guard, &call.kept().collect::<Vec<_>>());
    }

    /// Makes the outputs of the instance, once all its blocks have been added.
    pub(super) fn add_outputs(&mut self) {
        let function = self.instance.function();
        let returns: Vec<_> = self.instance.info.returns().filter_map(|ret| Some((ret.block()?.id(), ret))).collect();
        let blocks: Vec<BlockId> = returns.iter().map(|&(block, _)| block).collect();
        for (position, returned) in returned_by(function).into_iter().enumerate() {
            let mut pieces = Vec::new();
            match returned {
                Returned::Register(operand) => {
                    let edges: Vec<_> =
                        returns.iter().map(|&(block, ret)| (block, self.fact(ret.operand(operand)))).collect();
                    pieces.push((ALL_BYTES, self.body.returned(edges)));
                }
                Returned::Variable(handle) => {
                    let Some(variable) = self.instance.variable(handle) else { continue };
                    for id in self.program.cells.overlapping(variable, &ALL_BYTES) {
                        let cell = self.program.cells.get(id);
                        let fact = if cell.escapes {
                            self.source(Cause::new(*function, CauseKind::PrivateMemory))
                        } else {
                            self.cell_on_return(id, &blocks)
                        };
                        pieces.push((cell.bytes.clone(), fact));
                    }
                }
            }
            for (bytes, fact) in pieces {
                self.body.depend(self.entry.results, fact);
                self.ports.outputs.insert(Port::passed(position, &bytes), Output::new(fact));
            }
        }
        for cell in std::mem::take(&mut self.written_cells) {
            let fact = self.cell_on_return(cell, &blocks);
            self.ports.outputs.insert(Port::Cell(cell), Output::new(fact));
        }
    }

    /// The fact of what `cell` holds when the function returns from one of the `returning` blocks.
    fn cell_on_return(&mut self, cell: CellId, returning: &[BlockId]) -> Fact {
        let variable = self.variable_of(cell);
        let edges: Vec<_> = returning.iter().map(|&block| (block, self.body.read(variable, block))).collect();
        self.body.returned(edges)
    }
}
