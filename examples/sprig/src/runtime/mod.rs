//! Running a compiled program: the functions that `runtime.ll` asks of its host.
//!
//! This module and its [`heap`] hold all of the compiler's `unsafe`. It rests on one promise: the compiler makes code that
//! checks each reference and index, keeps each object that it needs in a frame, and reports each store of a pointer.

mod heap;

use std::io::{self, Write};
use std::sync::Mutex;

use isogloss::machine::Jit;
use isogloss::{Diagnostic, Diagnostics, Ir, Location};

use self::heap::{Frame, FreeRange, Header, Heap, Word};
pub use self::heap::{HeapOptions, Statistics};
use crate::checks::Check;
use crate::emit::MAIN;

/// How much of the stack the calls of a program may take.
const STACK_BYTES: usize = 64 << 20;
/// The room beyond that. It is for the frames that are made before the next check, and for the functions of the host.
const SPARE_STACK_BYTES: usize = 32 << 20;

/// What the functions of the host share during a run.
struct Host<W> {
    heap: Heap,
    output: W,
    /// Why the program has stopped early.
    error: Option<Diagnostic>,
}

fn cannot(action: &str, why: &io::Error) -> Diagnostic {
    Diagnostic::error(Location::UNKNOWN, format_args!("cannot {action}: {why}"))
}

/// Compiles `ir`, which is in the `llvm` dialect, and runs it on a thread whose stack has a known size.
pub(crate) fn run(
    ir: &Ir,
    checks: &[Check],
    options: HeapOptions,
    output: impl Write + Send,
) -> Result<Statistics, Diagnostics> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES + SPARE_STACK_BYTES);
        let running = thread.spawn_scoped(scope, || run_here(ir, checks, options, output));
        running.map_err(|why| cannot("start a thread", &why))?.join().expect("the runtime does not panic")
    })
}

fn run_here(
    ir: &Ir,
    checks: &[Check],
    options: HeapOptions,
    output: impl Write + Send,
) -> Result<Statistics, Diagnostics> {
    let shared = Mutex::new(Host { heap: Heap::new(options), output, error: None });
    let host = || shared.lock().expect("the runtime does not panic");

    let allocate = |free: *mut FreeRange, frames: *mut Frame, header: u64| {
        // SAFETY: `runtime.ll` passes its own range, and the frames of the running functions.
        unsafe { host().heap.allocate(&mut *free, frames, Header(header as usize)) }.unwrap_or_default()
    };
    // SAFETY: the barrier passes an object in the heap.
    let remember = |object: *mut Word| unsafe { host().heap.remember(object) };
    let print = |number: i64| {
        let mut host = host();
        host.error = writeln!(host.output, "{number}").err().map(|why| cannot("print", &why));
        host.error.is_none()
    };
    let fail = |check: usize, first: i64, second: i64, third: i64| {
        host().error = Some(checks[check].error([first, second, third]));
    };

    let jit = Jit::new()
        .function("host.allocate", allocate)
        .function("host.remember", remember)
        .function("host.print", print)
        .function("host.fail", fail);
    // SAFETY: the module has no constructors, and its code keeps the promise above.
    unsafe {
        let module = jit.compile(ir.root())?;
        let main = module.address(MAIN).expect("each program has a main function");
        module.function::<(*const u8, usize), ()>("sprig.start")?.call((main.cast(), STACK_BYTES));
    }

    let mut host = host();
    let flush_error = host.output.flush().err().map(|why| cannot("print", &why));
    match host.error.take().or(flush_error) {
        Some(error) => Err(error.into()),
        None => Ok(host.heap.statistics()),
    }
}
