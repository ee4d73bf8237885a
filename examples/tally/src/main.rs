//! The command line of the Tally compiler.

#![forbid(unsafe_code)]

use std::io::{Write, stdout};
use std::process::ExitCode;

use isogloss::{Diagnostic, Diagnostics, Location, Renderer, Source};

const USAGE: &str = "\
usage: tally COMMAND FILE [--no-optimize]

  run      run the program in the interpreter
  sil      print it as the front end builds it
  arc      print it with retains and releases
  llvm     print it as LLVM IR
  retains  count the retains that the optimiser saves";

fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments.iter().any(|it| it == "--help") {
        return ExitCode::from(u8::from(print(USAGE).is_err()));
    }
    let optimizes = arguments.extract_if(.., |it| it == "--no-optimize").count() == 0;
    let (command, path) = match (arguments.first().and_then(|it| it.to_str()), &arguments[..]) {
        (Some(command @ ("run" | "sil" | "arc" | "llvm" | "retains")), [_, path]) => (command, path),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    let source = match std::fs::read(path) {
        Ok(contents) => Source::new(&path.to_string_lossy(), contents),
        Err(why) => {
            eprintln!("error: cannot read {}: {why}", path.display());
            return ExitCode::FAILURE;
        }
    };
    let diagnostics = execute(command, &source, optimizes).unwrap_or_else(|errors| errors);
    let renderer = Renderer::new().source(&source);
    for diagnostic in diagnostics.iter() {
        eprint!("{}", renderer.render(diagnostic));
    }
    ExitCode::from(u8::from(diagnostics.has_errors()))
}

/// Runs `command`. If it succeeds, it returns its warnings, and otherwise its errors.
fn execute(command: &str, source: &Source, optimizes: bool) -> Result<Diagnostics, Diagnostics> {
    let mut ir = tally::compile(source)?;
    if command == "sil" {
        return print(&ir.to_string());
    }
    tally::lower(&mut ir)?;
    let before = tally::retains(&ir);
    if optimizes {
        tally::optimize(&mut ir)?;
    }
    let after = tally::retains(&ir);
    match command {
        "run" => tally::run(&ir, stdout().lock()),
        "arc" => print(&ir.to_string()),
        "llvm" => print(&tally::to_llvm(ir)?),
        _ => print(&format!("retains: {before} before, {after} after, {} saved", before - after)),
    }
}

fn print(text: &str) -> Result<Diagnostics, Diagnostics> {
    let failed = |why| Diagnostic::error(Location::UNKNOWN, format_args!("cannot print: {why}"));
    writeln!(stdout(), "{}", text.trim_end()).map_err(failed)?;
    Ok(Diagnostics::new())
}
