//! The facts of a call.

use isogloss_ir::interfaces::Call as _;
use isogloss_ir::{Op, Value};
use isogloss_passes::analysis::Fact;
use rustc_hash::FxHashMap;

use super::build::{Program, Shape};
use super::function::Builder;
use super::interface::{Interface, Port};
use super::{Cause, CauseKind};
use crate::analysis::callees::Targets;
use crate::analysis::pointers::{ALL_BYTES, Place};
use crate::ops::{Call, declaration_of};
use crate::types::Scalar;

impl<'a> Program<'a> {
    /// What `call` runs, if that is one function whose summary is known.
    pub(super) fn summary_of(&self, call: Call<'a>) -> Option<&Interface> {
        self.interfaces.get(&self.callees.graph.callee(call.id())?).filter(|callee| callee.is_summarised)
    }
}

fn shape<'a>(call: Call<'a>, module: Option<Op<'a>>) -> Shape {
    let size = |value: Value<'_>| match Scalar::of(value.ty()) {
        Some(scalar) => Some(scalar.width().div_ceil(8).into()),
        None => declaration_of(value)?.byte_size(),
    };
    (module.map(Op::id), call.arguments().len(), call.call_arguments().chain(call.returned()).map(size).collect())
}

impl<'a> Builder<'_, '_, 'a> {
    pub(super) fn add_call(&mut self, call: Call<'a>) {
        let [mut skipped, mut missed] = self.absence(*call, call.guard());
        if let Some(pointer) = call.pointer() {
            let pointer = self.fact(pointer);
            let chosen = self.mark(*call, CauseKind::CallTarget, [pointer]);
            [&mut skipped, &mut missed].into_iter().for_each(|causes| causes.push(chosen));
        }
        let skipped = self.mark(*call, CauseKind::Call, skipped.into_iter().chain([self.interface.skipped]));
        let missed = self.body.any(missed.into_iter().chain([self.interface.missed]));
        let guard = self.guard(call.guard());

        let (targets, known) = (self.program.callees.targets(call), self.program.summary_of(call).is_some());
        let results = match targets {
            Targets::Direct(function) if known => {
                // It is lent out, so that the builder is free meanwhile.
                let callee = self.program.interfaces.remove(&function.id()).expect("its summary is known");
                self.program.descents.extend([(callee.skipped, skipped), (callee.missed, missed)]);
                let results = self.apply_summary(call, &callee, guard);
                self.program.interfaces.insert(function.id(), callee);
                results
            }
            targets => {
                let result = self.connect(call, targets, [skipped, missed]);
                let stored = self.body.any(guard.into_iter().chain([result]));
                for place in call.outputs().filter_map(|output| self.pointers.place_of(output)) {
                    self.store(place, &ALL_BYTES, stored, guard.is_none());
                }
                vec![result; call.results().len()]
            }
        };
        self.define(*call, results, guard, &call.kept().collect::<Vec<_>>());
    }

    /// What `call` passes in the bytes of `port`, which is not behind a pointer.
    fn passed(&mut self, call: Call<'a>, port: Port) -> Option<Fact> {
        let argument = call.arguments().get(port.position)?;
        Some(match self.pointers.place_of(argument).filter(|_| Scalar::of(argument.ty()).is_none()) {
            Some(place) => self.load(*call, place, &port.bytes()),
            None => self.fact(argument),
        })
    }

    /// Connects a call that is not told apart from the other calls of its targets, and returns the fact of its results.
    fn connect(&mut self, call: Call<'a>, targets: Targets<'a>, [skipped, missed]: [Fact; 2]) -> Fact {
        let mut passed = Vec::new();
        for position in 0..call.arguments().len() {
            let fact = self.passed(call, Port::direct(position, ALL_BYTES));
            passed.push(self.mark(*call, CauseKind::Argument, fact));
        }
        let Program { interfaces, indirect, descents, .. } = self.program;
        let callees = match &targets {
            Targets::Direct(function) => {
                // The two call each other, so they are summarised together, with these edges.
                let callee = &interfaces[&function.id()];
                descents.extend([(callee.skipped, skipped), (callee.missed, missed)]);
                callee.arguments.iter().zip(passed).for_each(|(&formal, actual)| self.body.depend(formal, actual));
                return self.body.any([callee.results]);
            }
            Targets::Listed(functions) => functions.iter().filter_map(|it| interfaces.get(&it.id())).collect(),
            Targets::Unknown => {
                let new = || Interface::new(&mut self.body, passed.len());
                vec![&*indirect.entry(shape(call, self.function.parent())).or_insert_with(new)]
            }
        };
        for callee in callees {
            descents.extend([(callee.skipped, skipped), (callee.missed, missed)]);
            descents.extend(callee.arguments.iter().copied().zip(passed.iter().copied()));
        }
        self.source(Cause::new(*call, CauseKind::Source))
    }

    /// Gives the outputs of `call` the causes that they have in `callee`, and returns the facts of its results.
    fn apply_summary(&mut self, call: Call<'a>, callee: &Interface, guard: Option<Fact>) -> Vec<Fact> {
        let mut lent = FxHashMap::<usize, Vec<Place>>::default();
        for &(position, place) in self.pointers.loans.get(&call.id()).into_iter().flatten() {
            lent.entry(position).or_default().push(place);
        }
        let lent_at = |port: Port| lent.get(&port.position).into_iter().flatten().copied();
        let inputs: Vec<Fact> = callee.inputs.keys().map(|_| self.mark(*call, CauseKind::Argument, [])).collect();
        let any_input = self.body.any(inputs.iter().copied());

        let (mut results, mut returned) = (Vec::new(), Vec::new());
        for (&port, output) in &callee.outputs {
            let causes =
                output.inputs.as_ref().map_or(vec![any_input], |list| list.iter().map(|&at| inputs[at]).collect());
            let own = output.source.map(|cause| self.source(cause));
            let fact = self.body.any(causes.into_iter().chain(own).chain(guard));
            if port.is_behind {
                lent_at(port).for_each(|place| self.store(place, &port.bytes(), fact, false));
            } else if port.position < callee.arguments.len() {
                returned.push((port, fact));
            } else {
                results.push(fact);
            }
        }
        // This comes after the stores, since the callee may load what it has stored.
        for ((&port, &formal), actual) in callee.inputs.iter().zip(inputs) {
            let causes: Vec<Fact> = match port.is_behind {
                true => lent_at(port).map(|place| self.load(*call, place, &port.bytes())).collect(),
                false => self.passed(call, port).into_iter().collect(),
            };
            causes.into_iter().for_each(|cause| self.body.depend(actual, cause));
            self.program.descents.push((formal, actual));
        }
        if let Some(place) = call.outputs().next().and_then(|output| self.pointers.place_of(output)) {
            let unwritten = self.body.fact();
            self.store(place, &ALL_BYTES, unwritten, guard.is_none());
            returned.into_iter().for_each(|(port, fact)| self.store(place, &port.bytes(), fact, false));
        } else if results.is_empty() {
            // One side has a variable where the other has a register.
            results.push(self.body.any(returned.into_iter().map(|(_, fact)| fact)));
        }
        if let (Some(place), &[fact]) = (call.outputs().next().and_then(|it| self.pointers.place_of(it)), &results[..])
        {
            self.store(place, &ALL_BYTES, fact, false);
        }
        results
    }
}
