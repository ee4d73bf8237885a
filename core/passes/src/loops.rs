//! What a structured loop tells about itself: which regions repeat, how it counts, and what it carries.

use isogloss_ir::interfaces::KnownConstants;
use isogloss_ir::{Region, Sign, Value, interface};

/// An op that may run its regions many times, in turn or at once, and only while the op itself runs.
///
/// What uses no value of a repeated region may move from there to just before the op.
#[interface]
pub trait LoopLike<'a> {
    /// Whether `region`, which is one of its own, is part of the loop.
    fn repeats(&self, _region: Region<'a>) -> bool {
        true
    }

    /// Its counters, outermost first. The body runs once for each combination of their values. A loop that does not
    /// count, such as a `while`, has none.
    fn induction_variables(&self) -> Vec<InductionVariable<'a>> {
        Vec::new()
    }

    /// The values that one iteration hands to the next.
    fn carried_values(&self) -> Vec<CarriedValue<'a>> {
        Vec::new()
    }
}

impl<'a> LoopLikeOp<'a> {
    /// How many times the body runs, if that follows from what is `known` of the bounds and steps.
    pub fn trip_count(self, known: KnownConstants<'_, 'a>) -> Option<u128> {
        let counts: Vec<_> = self.induction_variables().iter().map(|counter| counter.trip_count(known)).collect();
        if counts.contains(&Some(0)) {
            return Some(0);
        }
        counts.into_iter().reduce(|product, count| product?.checked_mul(count?))?
    }
}

/// A bound or step of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopBound<'a> {
    /// A number in the op itself.
    Constant(i64),
    /// An operand.
    Value(Value<'a>),
    /// Something that the op computes from its operands, such as the least of several values.
    Computed,
}

/// A counter that goes from a lower bound up to, but not including, an upper bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InductionVariable<'a> {
    /// The block argument that holds it.
    pub value: Value<'a>,
    /// Its first value.
    pub lower: LoopBound<'a>,
    /// The value that it stays below.
    pub upper: LoopBound<'a>,
    /// What is added after each iteration. It is positive in a loop that runs.
    pub step: LoopBound<'a>,
    /// How it is compared with the upper bound.
    pub sign: Sign,
}

impl<'a> InductionVariable<'a> {
    /// How many values it takes, if that follows from what is `known` of the bounds and the step.
    pub fn trip_count(&self, known: KnownConstants<'_, 'a>) -> Option<u128> {
        if self.lower == self.upper && self.lower != LoopBound::Computed {
            return Some(0);
        }
        let number = |bound| match bound {
            LoopBound::Constant(value) => Some(i128::from(value)),
            LoopBound::Value(value) if self.sign == Sign::Signed => {
                known(value)?.as_integer()?.to_i64().map(i128::from)
            }
            LoopBound::Value(value) => known(value)?.as_integer()?.to_u64().map(i128::from),
            LoopBound::Computed => None,
        };
        let span = number(self.upper)? - number(self.lower)?;
        if span <= 0 {
            return Some(0);
        }
        let step = number(self.step)?;
        (step > 0).then(|| span.unsigned_abs().div_ceil(step.unsigned_abs()))
    }
}

/// A variable of a loop that each iteration may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CarriedValue<'a> {
    /// The operand that gives its value in the first iteration.
    pub initial: Value<'a>,
    /// The block argument that holds it.
    pub argument: Value<'a>,
    /// The operand of the terminator that gives its next value. Iterations that run in parallel have none.
    pub next: Option<Value<'a>>,
    /// The result of the loop that holds its last value, if there is one.
    pub result: Option<Value<'a>>,
}
