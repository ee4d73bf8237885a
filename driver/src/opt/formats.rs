//! Which formats the input and the output have.

use std::path::Path;

use isogloss_ir::{Context, Diagnostic, Format, Source};

use super::Status;
use super::flags::Flags;

const MLIR: &str = "mlir";
/// How the first statement of MLIR text usually starts.
const MLIR_OPENINGS: [&str; 4] = ["module {", "module attributes", "\"builtin.module\"", "func.func "];

/// The endings of files that other tools expect to be binary, or assembly. MLIR text under such a name would be a mistake.
const UNWRITTEN_ENDINGS: [&str; 7] = ["bc", "mlirbc", "o", "obj", "so", "cubin", "s"];

/// `None` stands for MLIR text.
pub(super) struct Formats {
    pub(super) input: Option<&'static Format>,
    pub(super) output: Option<&'static Format>,
}

/// Why the run cannot start.
pub(super) struct Refusal {
    pub(super) status: Status,
    pub(super) message: String,
}

impl Refusal {
    pub(super) fn usage(message: String) -> Self {
        Self { status: Status::Usage, message }
    }
}

fn find(
    name: &str,
    flag: &str,
    known: impl Iterator<Item = &'static Format> + Clone,
) -> Result<Option<&'static Format>, Refusal> {
    let found = known.clone().find(|format| format.name() == name);
    if found.is_some() || name == MLIR {
        return Ok(found);
    }
    let choices: String = known.map(|format| format!("\n  {}: {}", format.name(), format.summary())).collect();
    Err(Refusal::usage(format!("{name:?} is no format for --{flag}; there are:\n  {MLIR}: MLIR text{choices}")))
}

fn ending(path: &Path) -> &str {
    path.extension().and_then(|ending| ending.to_str()).unwrap_or_default()
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| first.is_file() && second.canonicalize().is_ok_and(|second| first == second))
}

/// The format that the name of the output file asks for.
fn implied_output(
    context: &Context,
    flags: &Flags,
    input: Option<&'static Format>,
) -> Result<Option<&'static Format>, Refusal> {
    let (path, ending) = (&flags.output, ending(&flags.output));
    let named = context.formats().find(|format| format.has_extension(ending));
    // A source that is rewritten in place stays what it was, whatever it is called.
    let format = if is_same_file(&flags.input, path) { input } else { named };
    let unwritten = match format {
        Some(format) if !format.can_write() => format.summary().to_owned(),
        None if UNWRITTEN_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending)) => format!(".{ending} files"),
        _ => return Ok(format),
    };
    let message =
        format!("cannot write {path:?}: there is no writer for {unwritten}; --emit={MLIR} writes MLIR text there");
    Err(Refusal { status: Status::Failure, message })
}

impl Formats {
    pub(super) fn choose(context: &Context, flags: &Flags) -> Result<Self, Refusal> {
        let mut readable = context.formats().filter(|format| format.can_read());
        let input = match &flags.from {
            Some(name) => find(name, "from", readable)?,
            None => readable.find(|format| format.has_extension(ending(&flags.input))),
        };
        if let Some(format) = input.filter(|_| flags.split_input_file.is_some()) {
            return Err(Refusal::usage(format!("--split-input-file is for MLIR text, not for {}", format.name())));
        }
        let output = match &flags.emit {
            Some(name) => find(name, "emit", context.formats().filter(|format| format.can_write()))?,
            None if flags.run.is_some() => None,
            None => implied_output(context, flags, input)?,
        };
        Ok(Self { input, output })
    }

    /// For an input that could not be read: an error that says so, if it starts as another format does.
    pub(super) fn mistaken_input(&self, context: &Context, source: &Source) -> Option<Diagnostic> {
        let offset = first_statement(source.bytes());
        let starts_with =
            |openings: &[&str]| openings.iter().any(|it| source.bytes()[offset..].starts_with(it.as_bytes()));
        let (read_as, own_openings) =
            self.input.map_or(("MLIR text", &MLIR_OPENINGS[..]), |it| (it.summary(), it.openings()));
        if starts_with(own_openings) {
            return None;
        }
        let (name, summary) = match context.formats().find(|format| starts_with(format.openings())) {
            Some(format) => (format.name(), format.summary()),
            None => starts_with(&MLIR_OPENINGS).then_some((MLIR, "MLIR text"))?,
        };
        let message = format!("this looks like {summary}, but was read as {read_as}; say so with --from={name}");
        Some(Diagnostic::error(source.position(offset).into(), message))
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
        let length = rest.windows(end.len()).position(|window| window == end).map_or(rest.len(), |at| at + end.len());
        rest = rest[length..].trim_ascii_start();
    }
}
