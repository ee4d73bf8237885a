//! Spreading work over the threads of rayon's pool.

use std::sync::{Mutex, PoisonError};

/// Each thread takes about this many turns, so that none is left alone with much at the end.
const TURNS_PER_THREAD: usize = 64;

/// How many threads share work.
pub(crate) fn count() -> usize {
    rayon_core::current_num_threads()
}

/// Applies `work` to each of `items` and keeps the order. The calling thread runs `meanwhile`, and then takes part.
pub(crate) fn map<T: Send, R: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
    meanwhile: &mut dyn FnMut(),
) -> Vec<R> {
    let mut slots = Vec::with_capacity(items.len());
    for item in items {
        slots.push((Some(item), None));
    }
    let turn = slots.len().div_ceil(TURNS_PER_THREAD * count()).max(1);
    let helpers = slots.len().min(count() - 1);
    let turns = Mutex::new(slots.chunks_mut(turn));
    let next_turn = || turns.lock().unwrap_or_else(PoisonError::into_inner).next();
    let take_turns = || {
        while let Some(slots) = next_turn() {
            for (item, result) in slots {
                *result = item.take().map(&work);
            }
        }
    };
    with_helpers(helpers, &take_turns, meanwhile);
    let mut results = Vec::with_capacity(slots.len());
    for (_, result) in slots {
        results.push(result.expect("each item had its turn"));
    }
    results
}

/// It is not generic, so that rayon is compiled once and not for each caller.
fn with_helpers(helpers: usize, work: &(dyn Fn() + Sync), meanwhile: &mut dyn FnMut()) {
    rayon_core::in_place_scope(|scope| {
        (0..helpers).for_each(|_| scope.spawn(|_| work()));
        meanwhile();
        work();
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_also_when_maps_nest() {
        for length in [0, 1, 2, 1000] {
            let mut calls = 0;
            let sum_below = |end| map((0..end).collect(), |number: usize| number, &mut || ()).into_iter().sum();
            let sums: Vec<usize> = map((0..length).collect(), sum_below, &mut || calls += 1);
            assert!(sums.into_iter().eq((0..length).map(|end| (0..end).sum())));
            assert_eq!(calls, 1);
        }
    }
}
