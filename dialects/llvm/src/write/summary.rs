//! The summary for link-time optimization, which is only written while it is true.
//!
//! A summary lists what each symbol calls and refers to, and its hash keys the linker's cache. After any change to the
//! module it could make the linker drop a live symbol or reuse old code. So the reader notes a hash of the text that
//! the module gives, and the writer leaves the summary out if it has written another text. That loses nothing: LLVM
//! derives a summary from the module, and links a module without one as a whole.

use isogloss_ir::{Attribute, Op};

use super::Writer;
use crate::ops::Summary;

/// The 64-bit FNV-1a hash, which is the same on every machine and in every release.
fn fingerprint(text: &str) -> i64 {
    let mut hash: u64 = 0xCBF2_9CE4_8422_2325;
    for byte in text.bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    }
    hash as i64
}

/// The fingerprint for a summary of `module`, which has valid ops and no summary yet.
pub(crate) fn fingerprint_of(module: Op<'_>) -> i64 {
    fingerprint(&super::write(module).unwrap_or_default())
}

impl<'a> Writer<'a> {
    /// Ends the text, which is otherwise complete.
    pub(super) fn summary(&mut self, module: Op<'a>) {
        let mut summaries = module.children().filter_map(Op::cast::<Summary>);
        let Some(summary) = summaries.next() else { return };
        if let Some(second) = summaries.next() {
            self.enter(*second);
            self.fail("is the second summary of its module");
        }
        let is_current = summary.fingerprint() == fingerprint(&self.out);
        self.text_if(!self.out.is_empty(), "\n");
        if !is_current {
            self.text("; The module has changed, so its summary is left out. `opt -module-summary` makes a new one.\n");
            return;
        }
        for entry in summary.entries().iter().filter_map(Attribute::as_text) {
            self.text(entry.as_str().unwrap_or_default()).text("\n");
        }
    }
}
