//! Telling that an input is not text at all, so that the error names that and not its first odd byte.

use crate::diagnostics::{Diagnostic, Source};

/// The first bytes of the binary files that a compiler writer has at hand, and what to say of each.
const SIGNATURES: [(&[u8], &str); 8] = [
    (b"BC\xC0\xDE", BITCODE),
    // The wrapper that Apple's targets put round it.
    (b"\xDE\xC0\x17\x0B", BITCODE),
    (b"ML\xEFR", "this is MLIR bytecode, but was read as text"),
    (b"\x7FELF", "this is an ELF file of machine code, and only text is read"),
    (b"\xFF\xFE\0\0", UTF_32),
    (b"\0\0\xFE\xFF", UTF_32),
    (b"\xFF\xFE", UTF_16),
    (b"\xFE\xFF", UTF_16),
];
const BITCODE: &str = "this is LLVM bitcode, and only text is read; `llvm-dis` makes a .ll file of it";
const UTF_16: &str = "this text is UTF-16; save it as UTF-8";
const UTF_32: &str = "this text is UTF-32; save it as UTF-8";

impl Source {
    /// An error if it starts as a binary format does, or is in a wide encoding.
    pub(crate) fn check_is_text(&self) -> Result<(), Diagnostic> {
        let signed = SIGNATURES.iter().find(|(signature, _)| self.bytes().starts_with(signature));
        // Without a byte-order mark, every other byte of ASCII in UTF-16 is zero.
        let zeros: Vec<bool> = self.bytes().iter().take(6).map(|&byte| byte == 0).collect();
        let is_wide = zeros.len() == 6 && zeros.windows(2).all(|pair| pair[0] != pair[1]);
        match signed.map(|&(_, message)| message).or(is_wide.then_some(UTF_16)) {
            Some(message) => Err(Diagnostic::error(self.position(0).into(), message)),
            None => Ok(()),
        }
    }
}
