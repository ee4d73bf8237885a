//! The command line of `isogloss-opt`. With it, a tool for your own dialects is:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     isogloss::opt::main()
//! }
//! ```
//!
//! It knows every dialect and pass that is linked into the program.

#[cfg(feature = "bytecode")]
mod bytecode;
pub(crate) mod dialects;
mod dump;
mod expectations;
pub(crate) mod flags;
mod formats;
mod interrupts;
#[cfg(feature = "lsp-binary")]
mod language_server;
#[cfg(feature = "machine")]
mod machine;
pub(crate) mod output;
mod passes;
mod reproducer;
mod round_trip;
pub(crate) mod session;
mod timing;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;

#[cfg(feature = "lsp-binary")]
pub use self::language_server::language_server_main;

use flags::Flags;
use formats::{Formats, StartupError};
use isogloss_ir::{Context, separated};
use isogloss_passes::{PassRegistry, Pipeline};
use session::Session;

/// How a run of the tool ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The input is valid: exit code 0.
    Success,
    /// The input is invalid, or a file could not be read or written: exit code 1.
    Failure,
    /// The command line is wrong: exit code 2.
    Usage,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::Failure => 1,
            Status::Usage => 2,
        })
    }
}

/// The standard streams of one run.
pub struct Streams<'a> {
    input: &'a mut dyn Read,
    output: &'a mut (dyn Write + Send),
    errors: &'a mut (dyn Write + Send),
    color: bool,
    output_is_terminal: bool,
    /// Whether the process is there only for this run. It then handles signals, and does not spend time on freeing the
    /// IR.
    owns_process: bool,
}

impl std::fmt::Debug for Streams<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Streams").finish_non_exhaustive()
    }
}

impl<'a> Streams<'a> {
    /// Streams that are not a terminal, so that errors are not coloured.
    pub fn new(
        input: &'a mut dyn Read,
        output: &'a mut (dyn Write + Send),
        errors: &'a mut (dyn Write + Send),
    ) -> Self {
        Self { input, output, errors, color: false, output_is_terminal: false, owns_process: false }
    }
}

/// Runs the tool on the arguments and streams of the process, with all linked dialects.
pub fn main() -> ExitCode {
    let (mut input, mut output, mut errors) = (io::stdin(), io::stdout(), io::stderr());
    let color = uses_color(&errors);
    // The hook that ends the process must come after the one that names the pass.
    isogloss_passes::name_passes_in_panics();
    reproducer::exit_on_panic();
    let output_is_terminal = output.is_terminal();
    let streams =
        Streams { color, output_is_terminal, owns_process: true, ..Streams::new(&mut input, &mut output, &mut errors) };
    match Context::with_linked_dialects() {
        Ok(context) => run(context, std::env::args_os(), streams).into(),
        Err(why) => report_failure(streams.errors, why).into(),
    }
}

/// Runs the tool with the dialects of `context` and all linked passes. The first of `arguments` is the name of the
/// program.
///
/// ```
/// use isogloss::Context;
/// use isogloss::opt::{Status, Streams, run};
///
/// let (mut input, mut output, mut errors) = (&b"module @m {}"[..], Vec::new(), Vec::new());
/// let status = run(Context::new(), ["my-opt", "--cse"], Streams::new(&mut input, &mut output, &mut errors));
/// assert_eq!(status, Status::Success);
/// assert!(output.starts_with(b"module @m {"));
/// ```
pub fn run(context: Context, arguments: impl IntoIterator<Item = impl Into<OsString>>, streams: Streams<'_>) -> Status {
    match PassRegistry::linked() {
        Ok(passes) => run_with_passes(context, &passes, arguments, streams),
        Err(why) => report_failure(streams.errors, why),
    }
}

/// [`run`], with these passes alone.
pub fn run_with_passes(
    context: Context,
    passes: &PassRegistry,
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    streams: Streams<'_>,
) -> Status {
    let flags = match Flags::read(arguments.into_iter().map(Into::into), passes) {
        Ok(flags) => flags,
        Err(wrong) if wrong.use_stderr() => {
            let _ = write!(streams.errors, "{wrong}");
            return Status::Usage;
        }
        // clap reports `--help` and `--version` as errors too.
        Err(help) => return final_status(write!(streams.output, "{help}").map(|()| Status::Success), streams.errors),
    };
    let Streams { input, output, errors, color, output_is_terminal, owns_process } = streams;
    isogloss_passes::name_passes_in_panics();
    let outcome = if flags.show_dialects {
        flags.dialects.offered().and_then(|offered| offered.show(&mut { context }, output)).map(|()| Status::Success)
    } else if let Some(name) = &flags.port_dialect {
        port_dialect(name, &flags, output, owns_process)
    } else if flags.passes.list_passes {
        writeln!(output, "Passes:\n{}", separated(passes.iter(), "\n")).map(|()| Status::Success)
    } else {
        let context = flags.dialects.apply(context).threading(!flags.mlir_disable_threading);
        let (formats, pipeline) = match choose_formats_and_pipeline(&context, &flags, passes) {
            Ok(chosen) => chosen,
            Err(StartupError { status, message }) => {
                report_failure(errors, message);
                return status;
            }
        };
        if let Some(format) = formats.output.filter(|format| format.is_binary())
            && output_is_terminal
            && flags.output.as_os_str() == "-"
        {
            report_failure(errors, format_args!("{} is not written to a terminal; use -o or a pipe", format.summary()));
            return Status::Usage;
        }
        Session {
            context,
            flags: &flags,
            formats,
            pipeline,
            passes,
            reproducer: None,
            errors,
            color,
            owns_process,
            timer: timing::Timer::start(),
        }
        .run(input, output)
    };
    final_status(outcome, errors)
}

/// Writes the dialect `name` as Rust, to the file that the flags name or else to `output`.
fn port_dialect(name: &str, flags: &Flags, output: &mut dyn Write, owns_process: bool) -> io::Result<Status> {
    let source = flags.dialects.offered()?.port(name)?;
    let path = &flags.output;
    if path.as_os_str() == "-" {
        return output.write_all(source.as_bytes()).map(|()| Status::Success);
    }
    let write = || {
        let mut file = output::OutputFile::create(path, owns_process)?;
        file.file().write_all(source.as_bytes())?;
        file.commit()
    };
    write().map(|()| Status::Success).map_err(|why| file_error("write", path, &why))
}

fn choose_formats_and_pipeline(
    context: &Context,
    flags: &Flags,
    passes: &PassRegistry,
) -> Result<(Formats, Pipeline), StartupError> {
    let formats = Formats::choose(context, flags)?;
    #[cfg(feature = "machine")]
    flags.machine.check(formats.output).map_err(StartupError::usage)?;
    let pipeline = flags.passes.pipeline(context, passes).map_err(StartupError::usage)?;
    Ok((formats, pipeline))
}

/// The status of a run that may have ended with an I/O error, which this reports.
fn final_status(outcome: io::Result<Status>, errors: &mut dyn Write) -> Status {
    match outcome {
        Ok(status) => status,
        // The reader closed the pipe, as `head` does. That is no failure of this tool.
        Err(why) if why.kind() == io::ErrorKind::BrokenPipe => Status::Success,
        Err(why) => {
            let _ = writeln!(errors, "{}", dialects::error_text(&why));
            Status::Failure
        }
    }
}

fn report_failure(errors: &mut dyn Write, why: impl std::fmt::Display) -> Status {
    let _ = writeln!(errors, "error: {why}");
    Status::Failure
}

pub(crate) fn uses_color(stream: &impl IsTerminal) -> bool {
    let is_forbidden = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    stream.is_terminal() && !is_forbidden
}

/// Adds to the error `why` what was tried on which file.
pub(crate) fn file_error(action: &str, path: &std::path::Path, why: &io::Error) -> io::Error {
    io::Error::new(why.kind(), format!("cannot {action} {path:?}: {why}"))
}
