//! The command line of `isogloss-reduce`.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use isogloss_ir::{Context, Diagnostics, Format, Ir, ParseOptions, PrintOptions, Renderer, Source};
use isogloss_verifier::verify;

use super::script::{Interruption, Script};
use super::{Progress, ReduceError, reduce_observed};
use crate::opt::dialects::DialectFlags;
use crate::opt::flags::read_flags;
use crate::opt::output::OutputFile;
use crate::opt::session::read_source;
use crate::opt::{file_error, uses_color};

/// The line of progress is rewritten at most this often.
const REFRESH: Duration = Duration::from_millis(100);

/// A shell reports a program that a signal has ended by this plus the number of the signal.
const SIGNAL_EXIT_BASE: u8 = 128;

/// Shrinks IR for as long as a test still passes on it, and prints the result.
///
/// Ctrl-C stops the search, and prints the best so far.
#[derive(Parser)]
#[command(name = "isogloss-reduce", version)]
struct Flags {
    /// The file to shrink, or - for standard input
    input: PathBuf,

    /// A program that is given the path of a candidate, and exits with 0 if that still shows the behaviour
    #[arg(long, value_name = "SCRIPT")]
    test: PathBuf,

    /// An argument for the test, which comes before the path
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    test_arg: Vec<OsString>,

    /// Stop a test after this long, and count it as failed
    #[arg(long, value_name = "SECONDS", value_parser = read_seconds)]
    timeout: Option<Duration>,

    /// The file to write, in place of standard output; its ending chooses the format
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Require one op at the top of the input, and do not put a module around it
    #[arg(long)]
    no_implicit_module: bool,

    /// Write the candidates and the result in generic form
    #[arg(long)]
    mlir_print_op_generic: bool,

    /// Write them with their locations
    #[arg(long)]
    mlir_print_debuginfo: bool,

    #[command(flatten)]
    dialects: DialectFlags,
}

fn read_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or_else(|| "it must be a positive number".into())
}

/// Runs `isogloss-reduce` on the arguments of the process, with all linked dialects.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     isogloss::reduce::main()
/// }
/// ```
pub fn main() -> ExitCode {
    match run(&read_flags()) {
        Ok(code) => code,
        Err(why) if why.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(why) => {
            let _ = writeln!(io::stderr(), "{}", crate::opt::dialects::error_text(&why));
            ExitCode::FAILURE
        }
    }
}

/// How the input is read, and the candidates are written.
struct Files<'a> {
    flags: &'a Flags,
    /// The format of the input; `None` for MLIR text.
    format: Option<&'static Format>,
}

impl Files<'_> {
    fn read(&self, context: &Context, source: &Source) -> Result<Ir, Diagnostics> {
        let reading = match self.format {
            Some(format) => format.read(context, source)?,
            None => ParseOptions::new().implicit_module(!self.flags.no_implicit_module).parse(context, source)?,
        };
        let ir = reading.into_ir();
        verify(ir.root()).map(|()| ir)
    }

    /// The input's format, if that is text and has a writer.
    fn written_format(&self) -> Option<&'static Format> {
        self.format.filter(|format| format.can_write() && !format.is_binary())
    }

    fn write(&self, ir: &Ir) -> Result<Vec<u8>, Diagnostics> {
        self.write_as(self.written_format(), ir)
    }

    /// The format that the ending of the output file names, or else that of the candidates.
    fn result_format(&self, context: &Context) -> io::Result<Option<&'static Format>> {
        let Some(path) = &self.flags.output else { return Ok(self.written_format()) };
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        match context.formats().find(|format| format.has_extension(extension)) {
            Some(format) if format.can_write() => Ok(Some(format)),
            Some(format) => {
                Err(io::Error::other(format!("cannot write {path:?}: there is no writer for {}", format.summary())))
            }
            None if extension.eq_ignore_ascii_case("mlir") => Ok(None),
            None => Ok(self.written_format()),
        }
    }

    fn write_as(&self, format: Option<&Format>, ir: &Ir) -> Result<Vec<u8>, Diagnostics> {
        if let Some(format) = format {
            return format.write(ir.root());
        }
        let options =
            PrintOptions::new().generic(self.flags.mlir_print_op_generic).debug_info(self.flags.mlir_print_debuginfo);
        Ok(options.assume_verified(true).to_string(ir.root()).into_bytes())
    }

    fn candidate_path(&self, folder: &Path) -> PathBuf {
        let extension = self.written_format().and(self.flags.input.extension());
        folder.join("candidate").with_extension(extension.unwrap_or("mlir".as_ref()))
    }
}

fn run(flags: &Flags) -> io::Result<ExitCode> {
    let mut context = flags.dialects.context()?;
    let source = read_source(&flags.input, &mut io::stdin())?;
    flags.dialects.offered()?.load_for(&mut context, source.bytes())?;
    let extension = flags.input.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let files = Files {
        flags,
        format: context
            .formats()
            .find(|format| format.can_read() && (format.recognizes(&source) || format.has_extension(extension))),
    };
    let report = |errors: Diagnostics| {
        let renderer = Renderer::new().source(&source).color(uses_color(&io::stderr()));
        errors
            .iter()
            .try_for_each(|error| io::stderr().write_all(renderer.render(error).as_bytes()))
            .map(|()| ExitCode::FAILURE)
    };
    let result_format = files.result_format(&context)?;
    // A writer that refuses the input must do so before the search.
    let check_writable = |ir: Ir| files.write(&ir).and_then(|_| files.write_as(result_format, &ir)).map(|_| ir);
    let ir = match files.read(&context, &source).and_then(check_writable) {
        Ok(ir) => ir,
        Err(errors) => return report(errors),
    };

    let interruption = Interruption::watch()?;
    // It is opened first, so that a wrong path does not waste a long search.
    let create = |path| OutputFile::create(path, false).map_err(|why| file_error("write", path, &why));
    let output = flags.output.as_deref().filter(|&path| path != "-").map(create).transpose()?;
    let best = search(ir, &files, &interruption)?;
    let text = match files.write_as(result_format, &best) {
        Ok(text) => text,
        Err(errors) => return report(errors),
    };
    match output {
        Some(mut file) => file.file().write_all(&text).and_then(|()| file.commit())?,
        None => io::stdout().write_all(&text)?,
    }
    let Some(signal) = interruption.signal() else { return Ok(ExitCode::SUCCESS) };
    let _ = writeln!(io::stderr(), "note: interrupted; the output is the best so far");
    Ok(ExitCode::from(SIGNAL_EXIT_BASE + signal))
}

/// The smallest IR that the script accepts, or the best so far after an interruption.
fn search(ir: Ir, files: &Files<'_>, interruption: &Interruption) -> io::Result<Ir> {
    let flags = files.flags;
    let script = Script { program: &flags.test, arguments: &flags.test_arg, timeout: flags.timeout, interruption };
    let folder = tempfile::Builder::new().prefix("isogloss-reduce-").tempdir()?;
    let path = files.candidate_path(folder.path());
    let failure = OnceCell::new();
    let is_interesting = |candidate: &Ir| {
        // A writer may refuse IR that is valid.
        let Ok(text) = files.write(candidate) else { return false };
        let written = std::fs::write(&path, text).map_err(|why| file_error("write", &path, &why));
        let verdict = written.and_then(|()| script.accepts(&path).map_err(|why| file_error("run", &flags.test, &why)));
        verdict.map_err(|why| failure.set(why)).unwrap_or(false)
    };
    let mut line = ProgressLine::new(ir.root().walk().count());
    let observe = |progress: &Progress<'_>| {
        line.show(progress);
        if interruption.signal().is_some() || failure.get().is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let outcome = reduce_observed(ir.clone(), is_interesting, observe);
    line.clear();
    match (outcome, failure.into_inner()) {
        (Ok(best), None) => Ok(best),
        (Ok(best), Some(why)) => {
            let _ = writeln!(io::stderr(), "warning: the search has ended early: {why}");
            Ok(best)
        }
        (Err(_), Some(why)) => Err(why),
        (Err(_), None) if interruption.signal().is_some() => Ok(ir),
        (Err(ReduceError::NotInteresting), None) => Err(io::Error::other(format!(
            "the test {:?} must exit with 0 for the input itself, but does not",
            flags.test
        ))),
        (Err(why), None) => Err(io::Error::other(why)),
    }
}

/// A line on standard error that is rewritten in place, if that is a terminal.
struct ProgressLine {
    original_ops: usize,
    is_terminal: bool,
    shown_at: Option<Instant>,
    width: usize,
}

impl ProgressLine {
    fn new(original_ops: usize) -> Self {
        Self { original_ops, is_terminal: io::stderr().is_terminal(), shown_at: None, width: 0 }
    }

    fn show(&mut self, progress: &Progress<'_>) {
        if self.is_terminal && self.shown_at.is_none_or(|shown_at| shown_at.elapsed() > REFRESH) {
            let Progress { ops, tests, step, .. } = progress;
            let line = format!("{ops} of {} ops left after {tests} tests; {step}", self.original_ops);
            self.width = self.width.max(line.len());
            self.shown_at = Some(Instant::now());
            let _ = write!(io::stderr(), "\r{line:0$}", self.width);
        }
    }

    fn clear(&self) {
        if self.shown_at.is_some() {
            let _ = write!(io::stderr(), "\r{:1$}\r", "", self.width);
        }
    }
}
