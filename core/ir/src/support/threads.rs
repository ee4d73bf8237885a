//! A parallel `map` on the threads of rayon's pool.
//!
//! The items are cut into chunks, and each thread takes the next chunk from a shared iterator until none is left. Each
//! result is written next to its item, so the order is kept. The calling thread works too, so a `map` inside another
//! makes progress even if the whole pool is busy.

use std::sync::{Mutex, PoisonError};

/// Each thread gets about this many chunks, so that no thread is left with much work when the others have finished.
const CHUNKS_PER_THREAD: usize = 64;

/// How many threads share work.
pub(crate) fn count() -> usize {
    rayon_core::current_num_threads()
}

/// Applies `work` to each of `items` and keeps the order. The calling thread first runs `meanwhile`, and then takes
/// part.
pub(crate) fn map<T: Send, R: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
    meanwhile: &mut dyn FnMut(),
) -> Vec<R> {
    let mut slots = Vec::with_capacity(items.len());
    for item in items {
        slots.push(Slot { item: Some(item), result: None });
    }
    let chunk_length = slots.len().div_ceil(CHUNKS_PER_THREAD * count()).max(1);
    let helpers = slots.len().min(count() - 1);
    let chunks = Mutex::new(slots.chunks_mut(chunk_length));
    let next_chunk = || chunks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work_on_chunks = || {
        while let Some(chunk) = next_chunk() {
            for slot in chunk {
                slot.result = slot.item.take().map(&work);
            }
        }
    };
    with_helpers(helpers, &work_on_chunks, meanwhile);
    let mut results = Vec::with_capacity(slots.len());
    for slot in slots {
        results.push(slot.result.expect("each chunk was taken"));
    }
    results
}

/// An item until a thread takes it, and then its result.
struct Slot<T, R> {
    item: Option<T>,
    result: Option<R>,
}

/// Runs `work` on `helpers` threads of the pool and on this one. It is not generic, so that rayon is compiled only
/// once.
fn with_helpers(helpers: usize, work: &(dyn Fn() + Sync), meanwhile: &mut dyn FnMut()) {
    rayon_core::in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| work());
        }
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
