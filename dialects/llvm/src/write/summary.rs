//! The summary for link-time optimization, which is only written while it is true.
//!
//! A summary lists what each symbol calls and refers to, and its hash keys the linker's cache. After any change to the
//! module it could make the linker drop a live symbol or reuse old code. So the reader notes a hash of the text that
//! the module gives, and the writer leaves the summary out if it has written another text. That loses nothing: LLVM
//! derives a summary from the module, and links a module without one as a whole.

use std::io;

use isogloss_ir::{Attribute, Op};

use super::Writer;
use super::output::Output;
use crate::ops::Summary;

/// The 64-bit FNV-1a hash of a text, which is the same on every machine and in every release.
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    /// That of the empty text.
    pub(super) fn new() -> Self {
        Self(0xCBF2_9CE4_8422_2325)
    }

    pub(super) fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        }
    }
}

impl io::Write for Fingerprint {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The fingerprint for a summary of `module`, which has valid ops and no summary yet.
pub(crate) fn fingerprint_of(module: Op<'_>) -> i64 {
    let mut fingerprint = Fingerprint::new();
    // If the module cannot be written now, it must change before it can be. Any fingerprint will then do.
    let _ = super::write_to(module, &mut fingerprint);
    fingerprint.0 as i64
}

impl<'a> Writer<'a> {
    /// The summary of `module`, if it has one.
    pub(super) fn find_summary(&mut self, module: Op<'a>) -> Option<Summary<'a>> {
        let mut summaries = module.children().filter_map(Op::cast::<Summary>);
        let summary = summaries.next()?;
        if let Some(second) = summaries.next() {
            self.enter(*second);
            self.fail("is the second summary of its module");
        }
        Some(summary)
    }

    /// Writes `summary`, once `output` has all the rest of the module.
    pub(super) fn summary(&mut self, summary: Summary<'a>, output: &Output<'_>) {
        self.text("\n");
        if output.fingerprint.as_ref().is_none_or(|written| written.0 as i64 != summary.fingerprint()) {
            self.text("; The module has changed, so its summary is left out. `opt -module-summary` makes a new one.\n");
            return;
        }
        for entry in summary.entries().iter().filter_map(Attribute::as_text) {
            self.text(entry.as_str().unwrap_or_default()).text("\n");
        }
    }
}
