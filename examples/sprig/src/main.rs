//! The command line of the Sprig compiler.

#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use isogloss::{Diagnostic, Location, Renderer, Source, Verdict};
use sprig::{HeapOptions, Program, Stage, Statistics};

const USAGE: &str = "\
usage: sprig COMMAND FILE [FLAGS]

  run    compile the program in memory, and run it
  ir     print it as the front end builds it
  gc     print it in the gc dialect
  roots  print it with its roots
  llvm   print it as LLVM IR

  --no-optimize     skip the optimiser, and keep all write barriers
  --stress          collect at every allocation
  --heap-limit=MIB  stop once that much is reachable; by default 4096
  --statistics      say how often the collector ran";

enum Command {
    Run,
    Print(Stage),
}

struct Arguments {
    command: Command,
    path: PathBuf,
    optimizes: bool,
    heap: HeapOptions,
    shows_statistics: bool,
}

/// `None` if the command line is wrong.
fn read_arguments(mut words: Vec<OsString>) -> Option<Arguments> {
    let flags: Vec<OsString> = words.extract_if(.., |word| word.as_encoded_bytes().starts_with(b"--")).collect();
    let [name, path] = words.as_slice() else { return None };
    let command = match name.to_str()? {
        "run" => Command::Run,
        "ir" => Command::Print(Stage::Sprig),
        "gc" => Command::Print(Stage::Gc),
        "roots" => Command::Print(Stage::Roots),
        "llvm" => Command::Print(Stage::Llvm),
        _ => return None,
    };
    let mut arguments = Arguments {
        command,
        path: path.into(),
        optimizes: true,
        heap: HeapOptions::default(),
        shows_statistics: false,
    };
    for flag in flags {
        match flag.to_str()? {
            "--no-optimize" => arguments.optimizes = false,
            "--stress" => arguments.heap.stress = true,
            "--statistics" => arguments.shows_statistics = true,
            other => {
                let mebibytes: usize = other.strip_prefix("--heap-limit=")?.parse().ok()?;
                arguments.heap.limit = mebibytes.saturating_mul(1 << 20);
            }
        }
    }
    Some(arguments)
}

fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    if words.iter().any(|word| word == "--help") {
        return ExitCode::from(u8::from(print(USAGE).is_err()));
    }
    let Some(arguments) = read_arguments(words) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let source = match std::fs::read(&arguments.path) {
        Ok(contents) => Source::new(&arguments.path.to_string_lossy(), contents),
        Err(why) => {
            eprintln!("error: cannot read {}: {why}", arguments.path.display());
            return ExitCode::FAILURE;
        }
    };
    let Err(errors) = execute(&arguments, &source) else { return ExitCode::SUCCESS };
    let renderer = Renderer::new().source(&source);
    for error in errors.iter() {
        eprint!("{}", renderer.render(error));
    }
    ExitCode::FAILURE
}

fn execute(arguments: &Arguments, source: &Source) -> Verdict {
    let mut program = Program::new(source, arguments.optimizes)?;
    let Command::Print(stage) = arguments.command else {
        let Statistics { minor, major } = program.run(arguments.heap, stdout())?;
        if arguments.shows_statistics {
            eprintln!("collections: {minor} minor, {major} major");
        }
        return Ok(());
    };
    program.lower_to(stage)?;
    match stage {
        Stage::Llvm => print(&isogloss::llvm::write(program.ir().root())?),
        _ => print(&program.ir().to_string()),
    }
}

fn print(text: &str) -> Verdict {
    let failed = |why| Diagnostic::error(Location::UNKNOWN, format_args!("cannot print: {why}")).into();
    writeln!(stdout(), "{}", text.trim_end()).map_err(failed)
}
