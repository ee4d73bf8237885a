//! Handing the text over in chunks.
//!
//! LLVM's parser needs the definition of a named struct before any use that needs its size, but the writer learns of a
//! struct only by writing a use of it. So it holds the text back, and puts the definitions of the new structs before
//! each chunk that it hands over. A module of one chunk thus has all its structs at the top, and none needs a second
//! walk over its ops.

use std::io;

use super::Writer;
use super::summary::Fingerprint;

/// A chunk ends with the first definition that makes it at least this long.
const CHUNK_BYTES: usize = 1 << 20;

/// Where the text goes.
pub(super) struct Output<'o> {
    sink: &'o mut (dyn io::Write + Send),
    /// Whether nothing has been handed over yet.
    pub(super) is_empty: bool,
    /// The hash of all that has been handed over, if that is wanted.
    pub(super) fingerprint: Option<Fingerprint>,
}

impl<'o> Output<'o> {
    pub(super) fn new(sink: &'o mut (dyn io::Write + Send)) -> Self {
        Self { sink, is_empty: true, fingerprint: None }
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        // Each group of definitions starts with an empty line, but the file does not.
        let text = if self.is_empty { text.strip_prefix('\n').unwrap_or(text) } else { text };
        self.is_empty &= text.is_empty();
        if let Some(fingerprint) = &mut self.fingerprint {
            fingerprint.add(text.as_bytes());
        }
        self.sink.write_all(text.as_bytes())
    }
}

impl Writer<'_> {
    /// Whether the text that is held back makes a chunk.
    pub(super) fn has_full_chunk(&self) -> bool {
        self.out.len() >= CHUNK_BYTES
    }

    /// Hands over `header`, the definitions of the structs that are new, and the text that was held back. It must be
    /// called between two definitions. After an error the text is of no use, and is dropped.
    pub(super) fn flush(&mut self, header: &str, output: &mut Output<'_>) -> io::Result<()> {
        let mut chunk = std::mem::take(&mut self.out);
        self.define_new_structs();
        if !self.errors.has_errors() {
            output.write(header)?;
            output.write(&self.out)?;
            output.write(&chunk)?;
        }
        // The large buffer is used again.
        chunk.clear();
        self.out = chunk;
        Ok(())
    }
}
