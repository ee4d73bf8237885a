//! The options of the printer, and its entry points.

use std::io;

use super::Listing;
use super::file::print_file;
use crate::ir::Op;

/// How to print IR as MLIR text. `Display` on [`Ir`](crate::Ir) and [`Op`] is the short way.
///
/// ```
/// use isogloss_ir::{Context, Ir, PrintOptions};
///
/// let ir = Ir::parse(&Context::new(), "module @m {}")?;
/// let text = PrintOptions::new().generic(true).to_string(ir.root());
/// assert!(text.starts_with(r#""builtin.module"() <{sym_name = "m"}>"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PrintOptions {
    pub(super) generic: bool,
    pub(super) debug_info: bool,
    pub(super) line_width: Option<usize>,
    pub(super) local_scope: bool,
    pub(super) assume_verified: bool,
}

impl PrintOptions {
    /// The custom form, with aliases and without locations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether every op is printed in generic form. An invalid op always is.
    #[must_use]
    pub fn generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Whether locations are printed.
    #[must_use]
    pub fn debug_info(self, debug_info: bool) -> Self {
        Self { debug_info, ..self }
    }

    /// Whether to leave out aliases and the resource section. An alias is still defined if the text of an unknown
    /// dialect names it, or if it stands for a dialect's attribute of more than 16 KiB.
    #[must_use]
    pub fn local_scope(self, local_scope: bool) -> Self {
        Self { local_scope, ..self }
    }

    /// The width at which long lines are wrapped, where their syntax allows it. The text reads back the same.
    #[must_use]
    pub fn line_width(self, line_width: Option<usize>) -> Self {
        Self { line_width, ..self }
    }

    /// Skips the check of each op before its print hook. If the IR is invalid after all, a hook may panic.
    #[must_use]
    pub fn assume_verified(self, assume_verified: bool) -> Self {
        Self { assume_verified, ..self }
    }

    /// The text of `op` and all that is nested in it, ending in a newline.
    pub fn to_string(&self, op: Op<'_>) -> String {
        print_file(self, op, None, None).listing.text
    }

    /// The text of `op`, together with the part of it that each block takes.
    pub fn listing(&self, op: Op<'_>) -> Listing {
        print_file(self, op, None, Some(Listing::default())).listing
    }

    /// Writes the text of `op` to `writer`, in large pieces.
    pub fn write(&self, op: Op<'_>, writer: &mut (dyn io::Write + Send)) -> io::Result<()> {
        print_file(self, op, Some(writer), None).outcome
    }
}
