//! Running the ops that compute values.

use isogloss_ir::{Op, Value};
use isogloss_passes::interpreter::{Datum, Interpret, Machine, Outcome, Step, Trap, element_count};

use super::{outer_mask, value_of};
use crate::ops::{self, *};
use crate::semantics::{
    Accumulation, Rearrangement, Window, can_fuse, cast_bits, combine, fused_multiply_add, mask_elements,
    rearranging_ops,
};

macro_rules! interpret_by_rearranging {
    ($($view:ident)*) => { interpret_by!(rearrange: $($view)*); };
}

rearranging_ops!(interpret_by_rearranging);
interpret_by!(accumulate: Contract MultiReduction OuterProduct Reduction);

fn rearrange<'a>(op: Op<'a>, machine: &Machine<'a>) -> Outcome<'a> {
    for value in op.operands().chain(op.results()) {
        element_count(value.ty())?;
    }
    // An index that is poison makes the result poison.
    let position = op.cast::<Extract>().map(Extract::position).or(op.cast::<Insert>().map(Insert::position));
    for index in position.into_iter().flat_map(|position| position.values()) {
        machine.i64(index)?;
    }

    let mut results = Vec::new();
    for result in op.results() {
        let meaningless = || Trap::unsupported("has a value or a position that does not fit its vector");
        let rearrangement = Rearrangement::of(result, &|index| machine.i64(index).ok()).ok_or_else(meaningless)?;
        let mut elements = Vec::new();
        for position in 0..element_count(result.ty())? {
            elements.push(match rearrangement.element(position) {
                None => Datum::Poison(op.id()),
                Some(source) => match machine.get(source.value)? {
                    Datum::Vector(elements) => elements[source.position].clone(),
                    scalar_or_poison => scalar_or_poison,
                },
            });
        }
        results.push(value_of(result.ty(), elements));
    }
    Ok(Step::results(results))
}

fn accumulate<'a>(op: Op<'a>, machine: &Machine<'a>) -> Outcome<'a> {
    let accumulation = Accumulation::of(op).expect("only accumulating ops run this")?;
    let elements = accumulation.evaluate(outer_mask(op), &|value| machine.elements(value))?;
    Ok(Step::result(value_of(accumulation.result_type(), elements)))
}

impl<'a> Interpret<'a> for Scan<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (source, initial) = (self.source(), self.initial_value());
        if source.ty().element_or_self() != initial.ty().element_or_self() {
            return Err(Trap::unsupported("has an initial value with other elements than its source"));
        }
        let (inputs, initial) = (machine.elements(source)?, machine.elements(initial)?);
        let whole = Window::whole(source.ty());
        let along = self.reduction_dim() as usize;
        let axis = whole.axes[along];
        let starts = whole.select((0..whole.axes.len()).filter(|&other| other != along));

        let mut outputs = inputs.to_vec();
        let mut totals = Vec::new();
        for (start, initial) in starts.positions().zip(initial.iter()) {
            if !self.inclusive() {
                outputs[start] = initial.clone();
            }
            let mut previous = start;
            for _ in 1..axis.size {
                let current = previous + axis.stride;
                let term = &inputs[if self.inclusive() { current } else { previous }];
                outputs[current] = combine(self.kind(), &outputs[previous], term);
                previous = current;
            }
            totals.push(outputs[previous].clone());
        }
        Ok(Step::results([Datum::vector(outputs), Datum::vector(totals)]))
    }
}

impl<'a> Interpret<'a> for Fma<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        if !can_fuse(self.result().ty().element_or_self()) {
            return Err(Trap::unsupported("runs only on floats of at most 64 bits"));
        }
        machine.elementwise(*self, |machine| {
            let (lhs, rhs, acc) = (machine.get(self.lhs())?, machine.get(self.rhs())?, machine.get(self.acc())?);
            Ok(Step::result(fused_multiply_add(&lhs, &rhs, &acc)))
        })
    }
}

impl<'a> Interpret<'a> for BitCast<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let (from, to) = (self.source().ty(), self.result().ty());
        element_count(to)?;
        let elements = cast_bits(&machine.elements(self.source())?, from.element_or_self(), to.element_or_self());
        Ok(Step::result(Datum::vector(elements.ok_or_else(|| Trap::unsupported("runs only on numbers"))?)))
    }
}

impl<'a> Interpret<'a> for ops::Step<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        let count = element_count(self.result().ty())? as i64;
        Ok(Step::result(Datum::vector((0..count).map(Datum::from))))
    }
}

impl<'a> Interpret<'a> for VScale<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(1_i64))
    }
}

fn mask_within<'a>(bounds: &[i64], result: Value<'a>) -> Outcome<'a> {
    element_count(result.ty())?;
    Ok(Step::result(Datum::vector(mask_elements(result.ty(), bounds).map(Datum::from))))
}

impl<'a> Interpret<'a> for CreateMask<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        let bounds = self.bounds().map(|bound| machine.i64(bound)).collect::<Result<Vec<_>, _>>()?;
        mask_within(&bounds, self.result())
    }
}

impl<'a> Interpret<'a> for ConstantMask<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        mask_within(&self.bounds().integers().collect::<Vec<_>>(), self.result())
    }
}

impl<'a> Interpret<'a> for Mask<'a> {
    /// The masked op finds the mask itself.
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        if self.masked_op().is_some() {
            return Ok(Step::enter(self.body(), []));
        }
        if !self.passes_values_on() {
            return Err(Trap::unsupported("yields values that do not fit its results or its mask"));
        }
        let Some(passthru) = self.passthru() else { return Ok(Step::results(machine.all(self.end().operands())?)) };
        let (chosen, others) = (machine.elements(self.end().operand(0))?, machine.elements(passthru)?);
        let choose = |(position, bit): (usize, &Datum)| match bit.as_integer() {
            Some(bit) if bit.is_zero() => others[position].clone(),
            Some(_) => chosen[position].clone(),
            None => bit.clone(),
        };
        Ok(Step::result(Datum::vector(machine.elements(self.mask())?.iter().enumerate().map(choose))))
    }
}

impl<'a> Interpret<'a> for Yield<'a> {
    fn interpret(&self, machine: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::leave(machine.all(self.values())?))
    }
}
