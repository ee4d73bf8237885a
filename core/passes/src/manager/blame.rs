//! Naming the pass and the function when a pass fails or panics.
//!
//! A build may abort on a panic, so a panic cannot be caught and labelled on its way up. Instead each thread notes which
//! pass it runs on which op, and a panic hook reads that note.

use std::cell::RefCell;
use std::fmt;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Diagnostic, Diagnostics, Location, Op, OpName, Severity, SymbolRef, Text};
use rustc_hash::FxHashMap;

/// The op that a pass was at.
#[derive(Clone, Debug)]
struct Subject {
    name: OpName,
    symbol: Option<Text>,
    location: Location,
}

impl Subject {
    fn of(op: Op<'_>) -> Self {
        Self { name: op.name(), symbol: op.symbol_name().cloned(), location: op.location().clone() }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "'{}'", self.name)?;
        self.symbol.as_ref().map_or(Ok(()), |symbol| write!(f, " {}", SymbolRef::new(symbol)))
    }
}

/// Gives each error among `diagnostics`, which arose in or after running `pass` on `root`, an origin that names the pass
/// and the function.
pub(super) fn name_origins(diagnostics: Diagnostics, pass: &str, root: Op<'_>) -> Diagnostics {
    if !diagnostics.has_errors() {
        return diagnostics;
    }
    // A pass on a whole module does not say which function it was in, but the location of its error does.
    let mut ops_by_location: FxHashMap<&Location, Op<'_>> = FxHashMap::default();
    if root.has_trait::<SymbolTable>() {
        for op in root.walk().filter(|op| !op.location().is_unknown()) {
            ops_by_location.entry(op.location()).or_insert(op);
        }
    }
    let name_origin = |found: Diagnostic| {
        // An error of a pipeline within a pass has an origin already.
        if found.severity() != Severity::Error || found.origin().is_some() {
            return found;
        }
        let op = ops_by_location.get(found.location()).copied().unwrap_or(root);
        let mut around = std::iter::once(op).chain(op.ancestors());
        let subject = Subject::of(around.find(|op| op.cast::<CallableOp>().is_some()).unwrap_or(root));
        found.with_origin(subject.location.clone(), format_args!("the pass '{pass}' failed on {subject}"))
    };
    diagnostics.into_iter().map(name_origin).collect()
}

/// One pass at work on one op.
#[derive(Clone)]
struct Work {
    pass: &'static str,
    subject: Subject,
}

thread_local! {
    static ON_THIS_THREAD: RefCell<Option<Work>> = const { RefCell::new(None) };
}

/// The passes that are running anywhere in the process. A pass may hand work to threads that have no note.
fn running_passes() -> MutexGuard<'static, Vec<&'static str>> {
    static RUNNING: Mutex<Vec<&'static str>> = Mutex::new(Vec::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, the thread runs a pass on an op. It holds what the thread did before.
pub(super) struct RunNote(Option<Work>);

impl RunNote {
    pub(super) fn new(pass: &'static str, op: Op<'_>) -> Self {
        Self(ON_THIS_THREAD.replace(Some(Work { pass, subject: Subject::of(op) })))
    }
}

impl Drop for RunNote {
    fn drop(&mut self) {
        ON_THIS_THREAD.set(self.0.take());
    }
}

/// While this lives, a pass of an outermost pipeline runs, or the verifier after it.
pub(super) struct StageNote(&'static str);

impl StageNote {
    pub(super) fn new(pass: &'static str) -> Self {
        running_passes().push(pass);
        Self(pass)
    }
}

impl Drop for StageNote {
    fn drop(&mut self) {
        let mut running = running_passes();
        if let Some(position) = running.iter().position(|&pass| pass == self.0) {
            running.swap_remove(position);
        }
    }
}

/// The error for a panic on this thread, if a pass is running.
fn panic_error() -> Option<Diagnostic> {
    if let Ok(Some(Work { pass, subject })) = ON_THIS_THREAD.try_with(|work| work.borrow().clone()) {
        return Some(Diagnostic::error(
            subject.location.clone(),
            format_args!("the pass '{pass}' panicked on {subject}"),
        ));
    }
    let [pass] = running_passes()[..] else { return None };
    Some(Diagnostic::error(Location::UNKNOWN, format_args!("the panic came while the pass '{pass}' was running")))
}

/// From now on, a panic in a pass also prints on standard error which pass it was, and on which op it ran.
///
/// It adds to the panic hook that the process has, once. `isogloss-opt` calls it.
pub fn name_passes_in_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let earlier_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            earlier_hook(panic);
            if let Some(error) = panic_error() {
                eprintln!("{error}");
            }
        }));
    });
}
