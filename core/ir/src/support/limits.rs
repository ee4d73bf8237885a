//! The stated limits, and the way to recurse safely up to them.
//!
//! A deep recursion moves to a new thread with a large stack. The crate `stacker` switches stacks without a thread, but
//! it assembles its switch with the target's C compiler, and fails to build where there is none. It also adds 10 s of
//! CPU time to a clean build (version 0.1.25, with seven more crates). Real IR never nests deeply enough to start a
//! thread here.

/// How deep regions may nest in text, and how deep a type, attribute, location or affine expression may nest at all.
pub const NESTING_LIMIT: usize = 2000;

/// The most digits of a decimal integer literal. Conversion is quadratic, so longer numbers are written in hex.
pub(crate) const DECIMAL_DIGIT_LIMIT: usize = 100_000;

/// How many bytes the aliases and wide elements of a text of `length` bytes may stand for.
pub fn expansion_limit(length: usize) -> u64 {
    (256 << 20) + 256 * length as u64
}

/// How many levels run before the first new thread. They must fit the 2 MiB stack of an ordinary thread, and the frames
/// of a debug build are several times as large.
const LEVELS_ON_CALLER_STACK: usize = if cfg!(debug_assertions) { 48 } else { 160 };
/// How many levels run on each new thread, which has a stack of [`STACK_BYTES`].
const LEVELS_PER_STACK: usize = 512;
const STACK_BYTES: usize = 32 << 20;

/// Runs level `depth` of a recursion that passes through dialect hooks, and so cannot use an explicit stack.
///
/// Shallow levels run in place. Deep ones move to a new thread, so the size of the caller's stack does not matter.
/// The reader or writer of a [`Format`](crate::Format) can use it too, for up to [`NESTING_LIMIT`] levels.
#[inline]
pub fn with_stack<R: Send>(depth: usize, level: impl FnOnce() -> R + Send) -> R {
    if depth % LEVELS_PER_STACK == LEVELS_ON_CALLER_STACK { on_fresh_stack(level) } else { level() }
}

#[cold]
#[inline(never)]
fn on_fresh_stack<R: Send>(level: impl FnOnce() -> R + Send) -> R {
    let (mut level, mut outcome) = (Some(level), None);
    on_new_thread(&mut || outcome = level.take().map(|level| level()));
    outcome.expect("the level has run")
}

/// It is not generic, since the code that starts a thread is large.
fn on_new_thread(level: &mut (dyn FnMut() + Send)) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, level);
        let outcome = thread.expect("cannot start a thread for deeply nested IR").join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
