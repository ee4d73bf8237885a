//! Stepping the counters of a loop with several dimensions.

use isogloss_ir::Values;

use super::{Datum, Machine, Trap};

/// The values that one counter of type `index` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CounterRange {
    /// The first value.
    pub lower: i64,
    /// The value that it stays below.
    pub upper: i64,
    /// The distance between two values.
    pub step: i64,
}

/// The combinations of the counters of a loop, in the order in which the last counter changes fastest. `collect` makes
/// one from a range for each counter.
#[derive(Clone, Debug)]
pub struct IterationSpace(smallvec::SmallVec<[CounterRange; 4]>);

impl FromIterator<CounterRange> for IterationSpace {
    fn from_iter<I: IntoIterator<Item = CounterRange>>(ranges: I) -> Self {
        Self(ranges.into_iter().collect())
    }
}

impl IterationSpace {
    /// The counters of the first iteration, or `None` if there is none.
    ///
    /// # Errors
    /// If there is one, and a step is not positive.
    pub fn first(&self) -> Result<Option<Vec<Datum>>, Trap> {
        if self.0.iter().any(|range| range.lower >= range.upper) {
            return Ok(None);
        }
        if let Some(range) = self.0.iter().find(|range| range.step <= 0) {
            return Err(Trap::undefined(format_args!("runs with the step {}", range.step)));
        }
        Ok(Some(self.0.iter().map(|range| range.lower.into()).collect()))
    }

    /// The counters of the iteration after the one in which `counters` have their present values, if there is one.
    ///
    /// # Errors
    /// If a step would take a counter past the greatest `index`.
    pub fn next<'a>(&self, machine: &Machine<'a>, counters: Values<'a>) -> Result<Option<Vec<Datum>>, Trap> {
        let mut point: Vec<i64> = counters.map(|counter| machine.i64(counter)).collect::<Result<_, _>>()?;
        for (position, range) in self.0.iter().enumerate().rev() {
            let next = point[position].checked_add(range.step);
            point[position] = next.ok_or_else(|| Trap::undefined("makes its counter wrap"))?;
            if point[position] < range.upper {
                return Ok(Some(point.into_iter().map(Datum::from).collect()));
            }
            point[position] = range.lower;
        }
        Ok(None)
    }
}
