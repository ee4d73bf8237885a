//! Readers and writers of formats other than MLIR's text.

use std::{fmt, io};

use crate::definitions::Context;
use crate::diagnostics::{Diagnostic, Diagnostics, Source};
use crate::ir::{Op, Reading};
use crate::values::Location;

type Read = fn(&Context, &Source) -> Result<Reading, Diagnostics>;
type Write = fn(Op<'_>, &mut (dyn io::Write + Send)) -> Result<(), WriteError>;

/// Why the writer of a [`Format`] stopped. `?` makes one from diagnostics and from an error of the output.
#[derive(Debug)]
pub enum WriteError {
    /// The format cannot express the IR.
    Refused(Diagnostics),
    /// The output failed.
    Io(io::Error),
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(errors) => errors.fmt(f),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for WriteError {}

impl From<Diagnostics> for WriteError {
    fn from(errors: Diagnostics) -> Self {
        Self::Refused(errors)
    }
}

impl From<Diagnostic> for WriteError {
    fn from(error: Diagnostic) -> Self {
        Self::Refused(error.into())
    }
}

impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// A kind of file that IR can be read from or written to: what `--from` and `--emit` name.
///
/// [`link_format!`](crate::link_format) lets [`Context::with_linked_dialects`] find one, and [`Context::add_format`]
/// adds one explicitly.
///
/// ```
/// use isogloss_ir::{Context, Format, Ir, Source};
///
/// static NAMES: Format = Format::new("names", "the name of each op").with_writer(|root, out| {
///     for op in root.walk() {
///         writeln!(out, "{}", op.name())?;
///     }
///     Ok(())
/// });
///
/// let mut context = Context::new();
/// context.add_format(&NAMES)?;
/// let names = context.format("names").unwrap();
/// assert_eq!(names.write(Ir::new(&context).root())?, b"builtin.module\n");
/// assert!(names.read(&context, &Source::new("list", "builtin.module")).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Format {
    name: &'static str,
    summary: &'static str,
    extensions: &'static [&'static str],
    openings: &'static [&'static str],
    magic: Option<&'static [u8]>,
    read: Option<Read>,
    write: Option<Write>,
}

impl Format {
    /// A format that can be neither read nor written yet. `summary` is one line for help texts.
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, extensions: &[], openings: &[], magic: None, read: None, write: None }
    }

    /// Sets the reader, and the [endings](Self::with_extensions) of the format's files.
    #[must_use]
    pub const fn with_reader(self, extensions: &'static [&'static str], read: Read) -> Self {
        Self { extensions, read: Some(read), ..self }
    }

    /// Sets the endings of its files, without their dot. They choose the format of an input or output that names none.
    #[must_use]
    pub const fn with_extensions(self, extensions: &'static [&'static str]) -> Self {
        Self { extensions, ..self }
    }

    /// Sets the texts that its files usually start with, after any white space and comments in the style of C. If another
    /// reader fails on such a file, the error names this format.
    #[must_use]
    pub const fn with_openings(self, openings: &'static [&'static str]) -> Self {
        Self { openings, ..self }
    }

    /// Makes it a binary format, whose files start with `magic`. The tool knows such an input by that, whatever it is called,
    /// and does not write such output to a terminal. `magic` may be empty.
    #[must_use]
    pub const fn binary(self, magic: &'static [u8]) -> Self {
        Self { magic: Some(magic), ..self }
    }

    /// Sets the writer. It is given verified IR, and an output that is buffered where that matters.
    #[must_use]
    pub const fn with_writer(self, write: Write) -> Self {
        Self { write: Some(write), ..self }
    }

    /// The name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it is, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Whether files with this ending, in upper or lower case, are of it.
    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
    }

    /// The texts that its files usually start with.
    pub fn openings(&self) -> &'static [&'static str] {
        self.openings
    }

    /// Whether it is [binary](Self::binary).
    pub fn is_binary(&self) -> bool {
        self.magic.is_some()
    }

    /// Whether it is binary and `source` starts with its magic number.
    pub fn recognizes(&self, source: &Source) -> bool {
        self.magic.is_some_and(|magic| !magic.is_empty() && source.bytes().starts_with(magic))
    }

    /// Whether it has a reader.
    pub fn can_read(&self) -> bool {
        self.read.is_some()
    }

    /// Whether it has a writer.
    pub fn can_write(&self) -> bool {
        self.write.is_some()
    }

    /// Reads `source`, and does not verify the IR. Having no reader is an error too.
    pub fn read(&self, context: &Context, source: &Source) -> Result<Reading, Diagnostics> {
        let read = self.read.ok_or_else(|| self.refusal(source.position(0).into(), "read"))?;
        if !self.is_binary() {
            source.check_is_text()?;
        }
        read(context, source)
    }

    /// Writes `root`, which must be verified, to `output`. Having no writer is an error too.
    ///
    /// The text is written as it is made, so after an error `output` may hold the start of a file.
    pub fn write_to(&self, root: Op<'_>, output: &mut (dyn io::Write + Send)) -> Result<(), WriteError> {
        let write = self.write.ok_or_else(|| self.refusal(root.location().clone(), "written"))?;
        write(root, output)
    }

    /// The bytes that [`write_to`](Self::write_to) writes.
    pub fn write(&self, root: Op<'_>) -> Result<Vec<u8>, Diagnostics> {
        let mut bytes = Vec::new();
        match self.write_to(root, &mut bytes) {
            Ok(()) => Ok(bytes),
            Err(WriteError::Refused(errors)) => Err(errors),
            Err(WriteError::Io(error)) => Err(Diagnostic::error(root.location().clone(), error).into()),
        }
    }

    fn refusal(&self, location: Location, done: &str) -> Diagnostic {
        Diagnostic::error(location, format_args!("the format '{}' cannot be {done}", self.name))
    }
}

/// An entry in the program's list of formats.
#[derive(Debug)]
pub struct LinkedFormat(pub &'static Format);

inventory::collect!(LinkedFormat);

/// Makes [`Context::with_linked_dialects`] find a `static` [`Format`].
#[macro_export]
macro_rules! link_format {
    ($format:path) => {
        $crate::__private::inventory::submit! { $crate::__private::LinkedFormat(&$format) }
    };
}
