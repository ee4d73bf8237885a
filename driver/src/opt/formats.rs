//! Choosing the formats of the input and the output: by a flag if there is one, or else by the file's magic number or extension.

use std::io::Write;
use std::path::Path;

use isogloss_ir::{Context, Diagnostic, Diagnostics, Format, Op, Reading, Source, WriteError};

use super::Status;
use super::flags::Flags;

const MLIR: &str = "mlir";
/// How the first statement of MLIR text usually starts.
const MLIR_OPENINGS: [&str; 4] = ["module {", "module attributes", "\"builtin.module\"", "func.func "];

/// The extensions of files that other tools expect to be binary, or assembly. MLIR text under such a name would be a
/// mistake.
const BINARY_EXTENSIONS: [&str; 7] = ["bc", "mlirbc", "o", "obj", "so", "cubin", "s"];

/// The formats of a run. `None` stands for MLIR text.
pub(super) struct Formats {
    pub(super) input: Option<&'static Format>,
    pub(super) output: Option<&'static Format>,
}

/// Why the run cannot start.
pub(super) struct StartupError {
    pub(super) status: Status,
    pub(super) message: String,
}

impl StartupError {
    pub(super) fn usage(message: String) -> Self {
        Self { status: Status::Usage, message }
    }
}

/// The format called `name` among those that are `known` for the command-line `flag`.
fn find_format(
    name: &str,
    flag: &str,
    known: impl Iterator<Item = &'static Format> + Clone,
) -> Result<Option<&'static Format>, StartupError> {
    let found = known.clone().find(|format| format.name() == name);
    if found.is_some() || name == MLIR {
        return Ok(found);
    }
    let choices: String = known.map(|format| format!("\n  {}: {}", format.name(), format.summary())).collect();
    Err(StartupError::usage(format!("{name:?} is no format for --{flag}; there are:\n  {MLIR}: MLIR text{choices}")))
}

fn extension_of(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| first.is_file() && second.canonicalize().is_ok_and(|second| first == second))
}

/// The format that the name of the output file asks for.
fn implied_output(
    context: &Context,
    flags: &Flags,
    input: Option<&'static Format>,
) -> Result<Option<&'static Format>, StartupError> {
    let path = &flags.output;
    let extension = extension_of(path);
    // A source that is rewritten in place keeps its format, whatever it is called.
    let format = if is_same_file(&flags.input, path) {
        input
    } else {
        context.formats().find(|format| format.has_extension(extension))
    };
    let is_binary = BINARY_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    let unsupported = match format {
        Some(format) if !format.can_write() => format.summary().to_owned(),
        None if is_binary => format!(".{extension} files"),
        _ => return Ok(format),
    };
    let message =
        format!("cannot write {path:?}: there is no writer for {unsupported}; --emit={MLIR} writes MLIR text there");
    Err(StartupError { status: Status::Failure, message })
}

impl Formats {
    pub(super) fn choose(context: &Context, flags: &Flags) -> Result<Self, StartupError> {
        let mut readable = context.formats().filter(|format| format.can_read());
        let input = match &flags.from {
            Some(name) => find_format(name, "from", readable)?,
            None => readable.find(|format| format.has_extension(extension_of(&flags.input))),
        };
        if let Some(format) = input
            && !format.is_binary()
            && flags.split_input_file.is_some()
        {
            return Err(StartupError::usage(format!("--split-input-file is for MLIR text, not for {}", format.name())));
        }
        let output = match &flags.emit {
            #[cfg(feature = "bytecode")]
            None if let Some(format) = flags.bytecode.output() => Some(format),
            Some(name) => find_format(name, "emit", context.formats().filter(|format| format.can_write()))?,
            None if flags.prints_results() => None,
            None => implied_output(context, flags, input)?,
        };
        #[cfg(feature = "bytecode")]
        flags.bytecode.check(output).map_err(StartupError::usage)?;
        Ok(Self { input, output })
    }

    /// Lets the magic number of `source` choose its format, unless a flag has.
    pub(super) fn recognize(&mut self, context: &Context, flags: &Flags, source: &Source) {
        let format = context.formats().find(|format| format.can_read() && format.recognizes(source));
        if format.is_none() || flags.from.is_some() {
            return;
        }
        self.input = format;
        if self.output.is_none() && flags.emit.is_none() && is_same_file(&flags.input, &flags.output) {
            self.output = format;
        }
    }

    pub(super) fn has_binary_input(&self) -> bool {
        self.input.is_some_and(Format::is_binary)
    }

    /// If `source`, which could not be read, starts like a file of another format, an error that says so. That helps
    /// more than the errors of the wrong reader.
    pub(super) fn wrong_format_error(&self, context: &Context, source: &Source) -> Option<Diagnostic> {
        let offset = first_statement(source.bytes());
        let start = &source.bytes()[offset..];
        let starts_with = |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening.as_bytes()));
        let (read_as, own_openings) = match self.input {
            Some(format) => (format.summary(), format.openings()),
            None => ("MLIR text", &MLIR_OPENINGS[..]),
        };
        if starts_with(own_openings) {
            return None;
        }
        let (name, summary) = match context.formats().find(|format| starts_with(format.openings())) {
            Some(format) => (format.name(), format.summary()),
            None if starts_with(&MLIR_OPENINGS) => (MLIR, "MLIR text"),
            None => return None,
        };
        let message = format!("this looks like {summary}, but was read as {read_as}; say so with --from={name}");
        Some(Diagnostic::error(source.position(offset).into(), message))
    }
}

/// Reads `source` as `format`. Only bytecode can do without an `implicit_module`.
#[cfg_attr(not(feature = "bytecode"), expect(unused_variables))]
pub(super) fn read(
    format: &Format,
    context: &Context,
    source: &Source,
    implicit_module: bool,
) -> Result<Reading, Diagnostics> {
    #[cfg(feature = "bytecode")]
    if let Some(reading) = super::bytecode::read(format, context, source, implicit_module) {
        return reading;
    }
    format.read(context, source)
}

/// Writes `root` as `format`, with the options that `flags` have for it.
#[cfg_attr(not(feature = "bytecode"), expect(unused_variables))]
pub(super) fn write_to(
    format: &Format,
    flags: &Flags,
    root: Op<'_>,
    output: &mut (dyn Write + Send),
) -> Result<(), WriteError> {
    #[cfg(feature = "bytecode")]
    if let Some(outcome) = flags.bytecode.write(format, root, output) {
        return outcome;
    }
    format.write_to(root, output)
}

/// The bytes that [`write_to`] writes.
pub(super) fn write(format: &Format, flags: &Flags, root: Op<'_>) -> Result<Vec<u8>, Diagnostics> {
    let mut bytes = Vec::new();
    match write_to(format, flags, root, &mut bytes) {
        Ok(()) => Ok(bytes),
        Err(WriteError::Refused(errors)) => Err(errors),
        Err(WriteError::Io(error)) => Err(Diagnostic::error(root.location().clone(), error).into()),
    }
}

/// The offset after any white space and comments in the style of C.
fn first_statement(text: &[u8]) -> usize {
    let mut rest = text.trim_ascii_start();
    loop {
        let end: &[u8] = match rest {
            [b'/', b'/', ..] => b"\n",
            [b'/', b'*', ..] => b"*/",
            _ => return text.len() - rest.len(),
        };
        let comment_length = match rest.windows(end.len()).position(|window| window == end) {
            Some(position) => position + end.len(),
            None => rest.len(),
        };
        rest = rest[comment_length..].trim_ascii_start();
    }
}
