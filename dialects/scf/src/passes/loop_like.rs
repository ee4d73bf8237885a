//! How the loops count and what they carry, for passes that work on any loop.

use isogloss_ir::{Region, Registry, Sign, Values};
use isogloss_passes::{CarriedValue, InductionVariable, LoopBound, LoopLike};
use isogloss_shaped::MixedIndex;

use crate::ops::{For, Forall, Parallel, While, block_of, terminator_of};

/// The values that start as `initial`, are the `arguments` of an iteration, and are yielded at the end of `last`.
fn carried<'a>(
    initial: Values<'a>,
    arguments: Values<'a>,
    last: Option<Region<'a>>,
    results: Option<Values<'a>>,
) -> Vec<CarriedValue<'a>> {
    let carry = |(position, (initial, argument))| CarriedValue {
        initial,
        argument,
        next: last.and_then(|region| terminator_of(region).operands().get(position)),
        result: results.as_ref().and_then(|results| results.get(position)),
    };
    initial.zip(arguments).enumerate().map(carry).collect()
}

impl<'a> LoopLike<'a> for For<'a> {
    fn induction_variables(&self) -> Vec<InductionVariable<'a>> {
        vec![self.induction_variable()]
    }

    fn carried_values(&self) -> Vec<CarriedValue<'a>> {
        carried(self.initial(), self.carried(), Some(self.body()), Some(self.results()))
    }
}

impl<'a> LoopLike<'a> for While<'a> {
    fn carried_values(&self) -> Vec<CarriedValue<'a>> {
        // The results are what the condition passes on, which need not be the carried values.
        carried(self.initial(), block_of(self.before()).arguments(), Some(self.after()), None)
    }
}

impl<'a> LoopLike<'a> for Forall<'a> {
    fn induction_variables(&self) -> Vec<InductionVariable<'a>> {
        let [lower, upper, steps] = self.bounds().map(|bounds| {
            bounds.iter().map(|bound| match bound {
                MixedIndex::Constant(number) => LoopBound::Constant(number),
                MixedIndex::Value(value) => LoopBound::Value(value),
            })
        });
        let count =
            |(((value, lower), upper), step)| InductionVariable { value, lower, upper, step, sign: Sign::Signed };
        self.counters().zip(lower).zip(upper).zip(steps).map(count).collect()
    }

    fn carried_values(&self) -> Vec<CarriedValue<'a>> {
        carried(self.outputs(), self.shared(), None, Some(self.results()))
    }
}

impl<'a> LoopLike<'a> for Parallel<'a> {
    fn induction_variables(&self) -> Vec<InductionVariable<'a>> {
        let [lower, upper, steps] =
            [self.lower_bounds(), self.upper_bounds(), self.steps()].map(|bounds| bounds.map(LoopBound::Value));
        let count =
            |(((value, lower), upper), step)| InductionVariable { value, lower, upper, step, sign: Sign::Signed };
        self.counters().zip(lower).zip(upper).zip(steps).map(count).collect()
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.attach::<dyn LoopLike, For>().attach::<dyn LoopLike, Forall>();
    registry.attach::<dyn LoopLike, Parallel>().attach::<dyn LoopLike, While>();
}
