//! The command line of the Tally compiler.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use isogloss::{Diagnostic, Diagnostics, Location, Renderer, Source};

const USAGE: &str = "\
usage: tally COMMAND FILE [--no-optimize]

  run        compile the program in memory, and run it
  build      make it an executable: the one that -o FILE names, or else one beside the source
  interpret  run it in the interpreter, which also finds leaks
  sil        print it as the front end builds it
  arc        print it with retains and releases
  llvm       print it as LLVM IR
  retains    count the retains that the optimiser saves";

enum Command {
    Run,
    Build { executable: PathBuf },
    Interpret,
    Sil,
    Arc,
    Llvm,
    Retains,
}

/// The command and its source file, unless the arguments are wrong.
fn read_command(arguments: &[OsString]) -> Option<(Command, &Path)> {
    let [name, path, rest @ ..] = arguments else { return None };
    let path = Path::new(path);
    let command = match (name.to_str()?, rest) {
        ("run", []) => Command::Run,
        ("build", [flag, executable]) if flag == "-o" => Command::Build { executable: executable.into() },
        ("build", []) => {
            Command::Build { executable: path.with_extension(if path.extension().is_some() { "" } else { "out" }) }
        }
        ("interpret", []) => Command::Interpret,
        ("sil", []) => Command::Sil,
        ("arc", []) => Command::Arc,
        ("llvm", []) => Command::Llvm,
        ("retains", []) => Command::Retains,
        _ => return None,
    };
    Some((command, path))
}

fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments.iter().any(|it| it == "--help") {
        return ExitCode::from(u8::from(print(USAGE).is_err()));
    }
    let optimizes = arguments.extract_if(.., |it| it == "--no-optimize").count() == 0;
    let Some((command, path)) = read_command(&arguments) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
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
fn execute(command: Command, source: &Source, optimizes: bool) -> Result<Diagnostics, Diagnostics> {
    let mut ir = tally::compile(source)?;
    if let Command::Sil = command {
        return print(&ir.to_string());
    }
    tally::lower(&mut ir)?;
    let before = tally::retains(&ir);
    if optimizes {
        tally::optimize(&mut ir)?;
    }
    let after = tally::retains(&ir);
    match command {
        Command::Run => tally::run(ir, stdout()).map(|()| Diagnostics::new()),
        Command::Build { executable } => tally::build(ir, &executable).map(|()| Diagnostics::new()),
        Command::Interpret => tally::interpret(&ir, stdout().lock()),
        Command::Sil | Command::Arc => print(&ir.to_string()),
        Command::Llvm => print(&tally::to_llvm(ir)?),
        Command::Retains => print(&format!("retains: {before} before, {after} after, {} saved", before - after)),
    }
}

fn print(text: &str) -> Result<Diagnostics, Diagnostics> {
    let failed = |why| Diagnostic::error(Location::UNKNOWN, format_args!("cannot print: {why}"));
    writeln!(stdout(), "{}", text.trim_end()).map_err(failed)?;
    Ok(Diagnostics::new())
}
