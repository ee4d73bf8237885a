//! A compiler for Tally, a small language with integers and counted objects.
//! `docs/guide/09-compiler.md` walks through it.
//!
//! ```
//! let source = isogloss::Source::new("six.tally", "fn main() { print(2 * 3); }");
//! let mut ir = tally::compile(&source)?;
//! tally::lower(&mut ir)?;
//! tally::optimize(&mut ir)?;
//! let mut output = Vec::new();
//! tally::run(ir, &mut output)?;
//! assert_eq!(output, b"6\n");
//! # Ok::<(), isogloss::Diagnostics>(())
//! ```

mod ast;
mod emit;
mod lexer;
mod native;
mod parser;

use std::io::Write;

use isogloss::arc::ops::Retain;
use isogloss::arc::passes::Optimize;
use isogloss::cf::ops::Assert;
use isogloss::passes::interpreter::{Machine, RunError, Trap};
use isogloss::passes::{Canonicalize, Cse, Pipeline};
use isogloss::sil::passes::ConvertSilToArc;
use isogloss::{Context, Diagnostic, Diagnostics, Ir, Op, Severity, Source, Verdict};
pub use native::{build, run, to_llvm};
use typed_arena::Arena;

/// Builds the `sil` of a program. It is the verifier that finds a use after a move.
pub fn compile(source: &Source) -> Result<Ir, Diagnostics> {
    let arena = Arena::new();
    let program = parser::parse(source, &arena)?;
    let mut ir = Ir::new(&Context::with_linked_dialects().expect("no two dialects have one name"));
    emit::program(&mut ir, &program)?;
    isogloss::verify(ir.root())?;
    Ok(ir)
}

/// Turns ownership into retains and releases.
pub fn lower(ir: &mut Ir) -> Verdict {
    Pipeline::new().with(ConvertSilToArc::default()).run(ir).map(drop)
}

/// Removes the retains and releases that change nothing.
pub fn optimize(ir: &mut Ir) -> Verdict {
    let simplify = Canonicalize::default;
    Pipeline::new().with(simplify()).with(Cse::default()).with(Optimize::default()).with(simplify()).run(ir).map(drop)
}

/// How many retains a lowered program has in its text.
pub fn retains(ir: &Ir) -> i32 {
    ir.root().walk().filter_map(Op::cast).map(Retain::count).sum()
}

/// Interprets a lowered program, and returns a warning for each object that a cycle has kept alive.
pub fn interpret(ir: &Ir, mut output: impl Write) -> Result<Diagnostics, Diagnostics> {
    let mut machine = Machine::new(ir.root());
    machine.supply("tally_print", |_, arguments| {
        writeln!(output, "{}", arguments[0]).map_err(|why| Trap::aborted(format_args!("cannot print: {why}")))?;
        Ok(Vec::new())
    });
    machine.call("tally_main", []).map_err(|error| explain(ir, &error))?;
    let Err(leaks) = machine.finish() else { return Ok(Diagnostics::new()) };
    Ok(leaks.into_iter().map(|leak| leak.with_severity(Severity::Warning)).collect())
}

/// The error to show for a failed run. If a run-time check failed, that is the check's own message and the backtrace,
/// with no mention of ops.
fn explain(ir: &Ir, error: &RunError) -> Diagnostic {
    let Some(check) = error.op().and_then(|op| ir.op(op).cast::<Assert>()) else { return error.diagnostic().clone() };
    let mut failure = Diagnostic::error(check.location().clone(), check.message().as_str().unwrap_or_default());
    for call in error.diagnostic().notes() {
        failure = failure.with_note(call.location().clone(), call.message());
    }
    failure
}
