//! What the ops on memrefs do in the interpreter.
//!
//! A structured op visits the points of its nest in the order of its loops, as the code that it is lowered to does. At
//! each point it reads the elements that its body uses, lets the machine run the body, and writes what that yields. The
//! place in the nest is kept in the machine, where `linalg.index` finds it.

use std::collections::HashMap;

use isogloss_ir::affine::AffineMap;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Float, FloatFormat, Op, OpId, separated};
use isogloss_memref::interpret::MemRef;
use isogloss_passes::interpreter::{Activation, Datum, Exit, Interpret, Machine, Outcome, State, Step, Trap};

use crate::StructuredOp;
use crate::ops::{Index, Softmax, Yield};

/// A structured op that is running.
struct Nest {
    maps: Vec<AffineMap>,
    extents: Vec<i64>,
    /// The counter of each loop.
    point: Vec<i64>,
}

/// The nests that are running. A body may call the function that it stands in, so an op can have one for each call.
#[derive(Default)]
struct Nests(HashMap<(Activation, OpId), Nest>);

impl State for Nests {}

impl Nest {
    /// Goes to the next point, if there is one.
    fn advance(&mut self) -> bool {
        let mut counters = self.point.iter().zip(&self.extents);
        let Some(raised) = counters.rposition(|(counter, extent)| counter + 1 < *extent) else { return false };
        self.point[raised] += 1;
        self.point[raised + 1..].fill(0);
        true
    }

    /// The indices of the current element of `operand`.
    fn indices(&self, operand: usize) -> Result<Vec<i64>, Trap> {
        let trap = |why| Trap::undefined(format_args!("cannot index operand #{operand}: {why}"));
        self.maps[operand].evaluate(&self.point).map_err(trap)
    }

    /// Enters the body at the current point.
    fn enter<'a>(self, op: StructuredOp<'a>, machine: &mut Machine<'a>) -> Outcome<'a> {
        let mut elements = Vec::with_capacity(op.operands().len());
        for (position, (operand, argument)) in op.operands().zip(op.body().arguments()).enumerate() {
            elements.push(if !operand.ty().is::<MemRefType>() {
                machine.get(operand)?
            } else if argument.is_used() {
                MemRef::of(machine, operand)?.read(machine, &self.indices(position)?)?
            } else {
                // The element need not have been written, and nothing looks at this.
                Datum::Poison(op.id())
            });
        }
        let key = (machine.activation(), op.id());
        machine.state::<Nests>().0.insert(key, self);
        Ok(Step::enter(op.region(0), elements))
    }
}

fn on_tensors() -> Trap {
    Trap::unsupported("works on tensors, so it needs bufferization before it can run; use memrefs")
}

pub(crate) fn start_nest<'a>(op: Op<'a>, machine: &mut Machine<'a>) -> Outcome<'a> {
    let op: StructuredOp<'a> = op.cast().expect("the op is structured");
    if op.is_on_tensors() {
        return Err(on_tensors());
    }
    let maps = op.operand_maps();
    let mut extents = Vec::new();
    for source in op.extent_sources(&maps) {
        extents.push(MemRef::of(machine, op.operand(source.operand))?.sizes()[source.dimension]);
    }
    check_sizes(op, machine, &maps, &extents)?;
    if extents.iter().any(|&extent| extent <= 0) {
        return Ok(Step::done());
    }
    Nest { maps, point: vec![0; extents.len()], extents }.enter(op, machine)
}

/// Checks that each dimension which is indexed by just a counter has the extent of that loop. The verifier can do so only
/// for static sizes.
fn check_sizes<'a>(
    op: StructuredOp<'a>,
    machine: &Machine<'a>,
    maps: &[AffineMap],
    extents: &[i64],
) -> Result<(), Trap> {
    for (position, (operand, map)) in op.operands().zip(maps).enumerate() {
        for (dimension, index) in map.results().enumerate() {
            let Some(counter) = index.as_dimension() else { continue };
            let (size, extent) = (MemRef::of(machine, operand)?.sizes()[dimension], extents[counter]);
            if size != extent {
                let fault = if size < extent { "goes out of bounds in" } else { "covers only a part of" };
                let place = format_args!("dimension {dimension} of operand #{position}, whose size is {size}");
                return Err(Trap::undefined(format_args!("{fault} {place}, with a loop of {extent} iterations")));
            }
        }
    }
    Ok(())
}

pub(crate) fn continue_nest<'a>(op: Op<'a>, machine: &mut Machine<'a>, exit: Exit<'a>) -> Outcome<'a> {
    let op: StructuredOp<'a> = op.cast().expect("the op is structured");
    let key = (machine.activation(), op.id());
    let mut nest = machine.state::<Nests>().0.remove(&key).expect("the op has entered its body");
    for ((output, element), position) in op.outputs().zip(exit.into_values()).zip(op.inputs().len()..) {
        MemRef::of(machine, output)?.write(machine, &nest.indices(position)?, element)?;
    }
    if nest.advance() { nest.enter(op, machine) } else { Ok(Step::done()) }
}

impl<'a> Interpret<'a> for Yield<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        machine.all(self.values()).map(Step::leave)
    }
}

impl<'a> Interpret<'a> for Index<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let key = self.parent().map(|parent| (machine.activation(), parent.id()));
        let nest = key.and_then(|key| machine.state::<Nests>().0.get(&key));
        let counter = nest.map(|nest| nest.point[self.dim() as usize]);
        counter.map(Step::result).ok_or_else(|| Trap::unsupported("runs only in an op of its own dialect"))
    }
}

impl<'a> Interpret<'a> for Softmax<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        if !self.operand_types().all(|ty| ty.is::<MemRefType>()) {
            return Err(on_tensors());
        }
        let format = self.input().ty().element_or_self().float_format();
        let format = format.ok_or_else(|| Trap::unsupported("runs only on floats"))?;
        let (input, output) = (MemRef::of(machine, self.input())?, MemRef::of(machine, self.output())?);
        if input.sizes() != output.sizes() {
            let (from, to) = (separated(input.sizes(), ", "), separated(output.sizes(), ", "));
            return Err(Trap::undefined(format_args!("has an input of the sizes [{from}] and an output of [{to}]")));
        }
        let dimension = self.dimension() as usize;
        input.for_each_index(|start| {
            if start[dimension] != 0 {
                return Ok(());
            }
            let mut indices = start.to_vec();
            let mut row = Vec::new();
            for index in 0..input.sizes()[dimension] {
                indices[dimension] = index;
                row.push(machine.inspect(&input.read(machine, &indices)?, "floats", Datum::as_float)?);
            }
            for (weight, index) in softmax(&row, format).zip(0..) {
                indices[dimension] = index;
                output.write(machine, &indices, weight.into())?;
            }
            Ok::<(), Trap>(())
        })?;
        Ok(Step::done())
    }
}

/// The weights of `row`. Each step is rounded to `format`, as in the code that the op is lowered to.
fn softmax(row: &[Float], format: FloatFormat) -> impl Iterator<Item = Float> {
    let greatest = Float::from_f64(format, row.iter().map(|x| x.to_f64()).fold(f64::NEG_INFINITY, f64::max));
    let powers: Vec<_> = row.iter().map(|&x| Float::from_f64(format, (x - greatest).to_f64().exp())).collect();
    let sum = powers.iter().fold(Float::from_f64(format, 0.0), |sum, &power| sum + power);
    powers.into_iter().map(move |power| power / sum)
}
